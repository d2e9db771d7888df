//! Finds the matches of the patterns in a text. A regex is compiled only once the text can match it.

use std::{
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use regex::bytes::Regex;

use super::{
    RedactionPolicy,
    pattern_match::{MatchSpans, SecretLocation},
    patterns::{PATTERNS, SecretPattern},
    prefilter::Prefilter,
    random,
};
use crate::{
    codec::{
        find::iter_set_bits,
        set::{ALPHANUMERIC, AsciiSet},
    },
    layer::Escaping,
    uri::keys,
};

const KEY_BYTES: AsciiSet = ALPHANUMERIC.with(b"_.%[]-");

/// The maximum length of the part of a match before its key, which keeps the time linear.
const MAX_KEY_PREFIX_LEN: usize = 256;

#[rustfmt::skip]
const REGEX_MACROS: &[(&str, &str)] = &[
    // A quote, with any number of backslashes.
    ("<Q>", r#"(?:\\*["']+)"#),
    // The separator between two words of a command, or two items of an argument list.
    ("<GAP>", r#"(?:\\*["']?,\s*|(?:[ \t]|\\\r?\n)+)"#),
    // The text before a program's name, and the arguments between that name and its flag.
    ("<RUN>", r#"(?:^|[\s"'`|;&(=]|bin/|\./)"#),
    ("<ARGS>", r#"(?:\.exe)?(?:["']?,|\s)(?:(?:[^\n|;&"']|\\\r?\n|"[^"\n]*"|'[^'\n]*'|["'],)*?[\s"'])??"#),
];

pub(super) fn compile_regex(regex: &str) -> Regex {
    Regex::new(&expand_macros(regex)).expect("the patterns are valid")
}

fn expand_macros(regex: &str) -> String {
    REGEX_MACROS.iter().fold(format!("(?mR-u){regex}"), |regex, (name, expansion)| regex.replace(name, expansion))
}

/// A pattern whose regexes are compiled on first use. A pattern with a key is split there, since a regex that searched
/// for all secret stems would take a millisecond to compile.
struct CompiledPattern {
    /// The text before `<KEY>`, if the pattern has a key.
    prefix: Option<&'static str>,
    /// The text after `<KEY>`, or else the whole pattern.
    suffix: &'static str,
    prefix_regex: OnceLock<Regex>,
    suffix_regex: OnceLock<Regex>,
}

struct PatternSet {
    patterns: Vec<CompiledPattern>,
    /// Has a group for each pattern, and then one for the stems and one for the words of secret keys.
    prefilter: Prefilter,
    keyed_bits: u64,
    /// The patterns without literals, which are searched in every text.
    unfiltered_bits: u64,
}

static PATTERN_SET: LazyLock<PatternSet> = LazyLock::new(|| {
    let select_bits = |is_selected: fn(&SecretPattern) -> bool| {
        PATTERNS.iter().enumerate().map(|(index, pattern)| u64::from(is_selected(pattern)) << index).sum()
    };
    let literals = PATTERNS.iter().map(|pattern| pattern.literals);
    PatternSet {
        patterns: PATTERNS.iter().map(|pattern| CompiledPattern::new(pattern.regex)).collect(),
        prefilter: Prefilter::new(literals.chain([keys::SECRET_STEMS, keys::SECRET_WORDS])),
        keyed_bits: select_bits(|pattern| pattern.regex.contains("<KEY>")),
        unfiltered_bits: select_bits(|pattern| pattern.literals.is_empty()),
    }
});

impl CompiledPattern {
    fn new(regex: &'static str) -> Self {
        let (prefix, suffix) =
            regex.split_once("<KEY>").map_or((None, regex), |(prefix, suffix)| (Some(prefix), suffix));
        Self { prefix, suffix, prefix_regex: OnceLock::new(), suffix_regex: OnceLock::new() }
    }

    /// Returns the first match in `text` from `offset` on. For a pattern with a key, it must start at `offset`.
    fn match_suffix(&self, text: &[u8], offset: usize) -> Option<MatchSpans> {
        let (anchor, start) = if self.prefix.is_some() { (r"\A", offset) } else { ("", 0) };
        let regex = self.suffix_regex.get_or_init(|| compile_regex(&format!("{anchor}(?:{})", self.suffix)));
        // `captures_at` allocates even if there is no match.
        let whole = regex.find_at(&text[start..], offset - start)?;
        let last_group = match regex.captures_len() {
            1 => whole,
            _ => regex.captures_at(&text[start..], whole.start())?.iter().flatten().last()?,
        };
        let [whole, last_group] = [whole, last_group].map(|found| start + found.start()..start + found.end());
        Some(MatchSpans { whole, last_group, key: None })
    }

    /// Returns the match whose key ends with `word`, a run of `KEY_BYTES` in `text`. The key of a flag excludes the
    /// dashes that start the run.
    fn match_key(&self, text: &[u8], word: Range<usize>) -> Option<MatchSpans> {
        let suffix = self.match_suffix(text, word.end)?;
        let (start, key) = match self.prefix? {
            "" => (word.start, word),
            prefix => {
                let regex = self.prefix_regex.get_or_init(|| compile_regex(&format!(r"{prefix}([\w.%\[\]-]+)\z")));
                let captures = regex.captures_at(&text[..word.end], word.start.saturating_sub(MAX_KEY_PREFIX_LEN))?;
                (captures.get_match().start(), captures.get(1)?.range())
            }
        };
        Some(MatchSpans { whole: start..suffix.whole.end, key: Some(key), ..suffix })
    }
}

pub(super) struct PatternSearch<'a> {
    text: &'a [u8],
    policy: &'a RedactionPolicy,
    /// A bit for each pattern that may match.
    candidate_bits: u64,
    /// The runs of `KEY_BYTES` that may be secret keys, in order.
    key_words: Vec<Range<usize>>,
}

impl<'a> PatternSearch<'a> {
    pub fn new(text: &'a [u8], policy: &'a RedactionPolicy) -> Self {
        let set = &*PATTERN_SET;
        let mut key_words = Vec::new();
        let mut word_end = 0;
        let literal_bits = set.prefilter.find_groups(text, |group, offset| {
            if group >= PATTERNS.len() && offset >= word_end {
                let is_in_key = |byte: &&u8| KEY_BYTES.contains(**byte);
                let word_start = offset - text[..offset].iter().rev().take_while(is_in_key).count();
                word_end = offset + text[offset..].iter().take_while(is_in_key).count();
                if keys::has_secret_word(&Escaping::Percent.decode_span(text, word_start..word_end)) {
                    key_words.push(word_start..word_end);
                }
            }
        });
        let excluded_bits = u64::MAX << PATTERNS.len() | if key_words.is_empty() { set.keyed_bits } else { 0 };
        Self { text, policy, candidate_bits: (literal_bits | set.unfiltered_bits) & !excluded_bits, key_words }
    }

    /// Iterates over the indexes in `PATTERNS` of the patterns that may match.
    pub fn iter_candidate_patterns(&self) -> impl Iterator<Item = usize> {
        iter_set_bits(self.candidate_bits)
    }

    /// Returns the first match of `PATTERNS[index]` from `offset` on. Only the key of a match must follow `offset`,
    /// since one space can end the match for `--auth` and start the match for `--password`.
    pub fn find_match(&self, index: usize, offset: usize) -> Option<MatchSpans> {
        if matches!(PATTERNS[index].location, SecretLocation::Random) {
            let word = random::find_long_word(self.text, offset)?;
            return Some(MatchSpans { whole: word.clone(), last_group: word, key: None });
        }
        let pattern = &PATTERN_SET.patterns[index];
        if pattern.prefix.is_none() {
            return pattern.match_suffix(self.text, offset);
        }
        let is_secret = |key: Range<usize>| {
            key.start >= offset && self.policy.is_secret_key(&Escaping::Percent.decode_span(self.text, key))
        };
        self.key_words[self.key_words.partition_point(|word| word.end <= offset)..]
            .iter()
            .filter_map(|word| pattern.match_key(self.text, word.start.max(offset)..word.end))
            .find(|spans| spans.key.clone().is_some_and(is_secret))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use regex_automata::{Input, MatchKind, hybrid::dfa::DFA, nfa::thompson, util::syntax};

    use super::*;

    /// Whether `regex` matches any text in which the prefilter finds none of `literals`. The search covers all such
    /// texts, since it extends one text for each pair of a DFA state and a partial literal.
    fn matches_without_literal(regex: &str, literals: &[&str]) -> bool {
        let prefilter = Prefilter::new([literals].into_iter());
        let dfa = DFA::builder()
            .configure(DFA::config().match_kind(MatchKind::All).cache_capacity(1 << 28))
            .syntax(syntax::Config::new().utf8(false))
            .thompson(thompson::Config::new().utf8(false))
            .build(&expand_macros(regex))
            .unwrap();
        let cache = &mut dfa.create_cache();
        let prefixes: HashSet<_> = literals
            .iter()
            .flat_map(|literal| (0..literal.len()).map(|len| literal.as_bytes()[..len].to_ascii_lowercase()))
            .collect();
        let mut pending = vec![(dfa.start_state_forward(cache, &Input::new("")).unwrap(), Vec::new())];
        let mut visited = HashSet::new();
        while let Some((state, partial_literal)) = pending.pop() {
            if state.is_match() || dfa.next_eoi_state(cache, state).unwrap().is_match() {
                return true;
            }
            for byte in 0..=0x80 {
                let mut text = [&partial_literal[..], &[byte]].concat();
                if prefilter.find_groups(&text, |_, _| {}) == 0 {
                    text.make_ascii_lowercase();
                    while !prefixes.contains(&text) {
                        text.remove(0);
                    }
                    let next = (dfa.next_state(cache, state, byte).unwrap(), text);
                    pending.extend(visited.insert(next.clone()).then_some(next));
                }
            }
        }
        false
    }

    #[test]
    fn prefilter_misses_no_match() {
        for SecretPattern { regex, literals, .. } in PATTERNS.iter().filter(|pattern| !pattern.regex.is_empty()) {
            let regex = regex.replace("<KEY>", r"[\w.%\[\]-]+");
            assert!(!matches_without_literal(&regex, literals), "{regex}");
            assert!(matches_without_literal(&regex, &["absent"]), "{regex}");
        }
    }
}
