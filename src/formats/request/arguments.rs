//! Parses the words of a curl or wget command into flags and their values.

use std::{ops::Range, sync::Arc};

use smallvec::SmallVec;

use super::flags::{self, FlagRole, Flags};
use crate::{
    codec::class::ByteClass,
    formats::shell::{
        lexer::{Dialect, Lexer, Token},
        prompt::looks_like_url,
    },
    layer::{Child, ChildKind, Concatenation, Escaping, MappedText},
};

/// The maximum number of short flags that are parsed from one word such as `-sSL`.
const MAX_CLUSTER_LEN: usize = 64;

#[derive(Clone)]
pub(super) struct Argument {
    pub role: FlagRole,
    /// The flag's long name. It is empty for an unknown flag and for a positional argument.
    pub name: &'static str,
    /// The flag as it is written, such as `-H`.
    pub flag: SmallVec<u8, 24>,
    pub word: Arc<Concatenation>,
    /// The value's span in `word`. For a switch, it is the span of the name.
    pub value: Range<usize>,
    /// The span of the flag, its value and the whitespace before them in the command.
    pub removal_span: Range<usize>,
}

impl Argument {
    pub fn text(&self) -> &[u8] {
        &self.word.text()[self.value.clone()]
    }

    /// Returns the value as a child of the request.
    pub fn to_child(&self, kind: ChildKind) -> Child {
        Child { mapped_text: Some(self.word.clone()), ..Child::new(kind, self.value.clone(), Escaping::Plain) }
    }
}

pub(super) struct Arguments {
    pub dialect: Dialect,
    pub is_wget: bool,
    pub items: Vec<Argument>,
    pub other_tokens: Vec<OtherToken>,
}

/// A token that does not affect the request.
pub(super) enum OtherToken {
    /// The target of a redirection, or a word that is neither a flag nor a URL.
    Word(Child),
    /// The span of any token that is not a word, such as a redirection operator.
    ShellSyntax(Range<usize>),
}

impl Arguments {
    pub fn parse(command: &[u8]) -> Self {
        let dialect = Dialect::detect(command);
        let mut parsed = Self { dialect, is_wget: false, items: Vec::new(), other_tokens: Vec::new() };
        let mut words = parsed.read_words(command).into_iter();
        let Some((_, program)) = words.next() else { return parsed };
        let flags = flags::find_program_flags(program.text()).unwrap_or_default();
        parsed.is_wget = flags::is_wget(program.text());
        parsed.items.reserve(words.len());
        let mut positionals = Vec::new();
        while let Some((removal_span, word)) = words.next() {
            let argument = Argument {
                role: FlagRole::Url,
                name: "",
                flag: SmallVec::new(),
                value: 0..word.text().len(),
                word,
                removal_span,
            };
            let needs_value = match argument.text() {
                [b'-', b'-', _, ..] => parsed.push_long_flag(argument, flags),
                [b'-', _, ..] if argument.text() != b"--" => parsed.push_short_flags(argument, flags),
                b"--" => continue,
                _ => {
                    positionals.push(argument);
                    continue;
                }
            };
            if needs_value && let Some(flag) = parsed.items.last_mut() {
                match words.next() {
                    Some((removal_span, word)) => {
                        flag.value = 0..word.text().len();
                        flag.removal_span.end = removal_span.end;
                        flag.word = word;
                    }
                    None => flag.role = FlagRole::Switch,
                }
            }
        }
        parsed.classify_positionals(positionals);
        let is_raw_query = |flag: &&mut Argument| flag.role == FlagRole::Query && flag.text().starts_with(b"+");
        for query in parsed.items.iter_mut().filter(is_raw_query) {
            query.role = FlagRole::RawQuery;
            query.value.start += 1;
        }
        parsed
    }

    /// Returns the words that the program receives. Each span includes the whitespace before its word.
    fn read_words(&mut self, command: &[u8]) -> Vec<(Range<usize>, Arc<Concatenation>)> {
        let mut words = Vec::with_capacity(32);
        let mut previous_end = 0;
        let mut is_redirection_target = false;
        for token in Lexer::new(command, 0, self.dialect) {
            let span = token.span();
            match token {
                Token::Word(word) if is_redirection_target => {
                    let target = Child::from_mapped_text(ChildKind::Unnamed, Arc::new(word.unquote(command)));
                    self.other_tokens.push(OtherToken::Word(target));
                }
                Token::Word(word) => words.push((previous_end..span.end, Arc::new(word.unquote(command)))),
                _ => self.other_tokens.push(OtherToken::ShellSyntax(span.clone())),
            }
            previous_end = span.end;
            is_redirection_target = matches!(command[span], [.., b'<' | b'>'] | [b'<', b'<', b'-']);
        }
        words
    }

    /// Selects the URLs among the positional `words`. curl would fetch every word, but most non-URLs are values of
    /// unknown flags.
    fn classify_positionals(&mut self, words: Vec<Argument>) {
        let has_url = self.has_role(FlagRole::Url) || words.iter().any(|word| looks_like_url(word.text()));
        for (index, word) in words.into_iter().enumerate() {
            if looks_like_url(word.text()) || index == 0 && !has_url && !word.text().is_empty() {
                self.items.push(word);
            } else {
                self.other_tokens.push(OtherToken::Word(word.to_child(ChildKind::Unnamed)));
            }
        }
        self.items.sort_by_key(|argument| argument.removal_span.end);
    }

    pub fn has_role(&self, role: FlagRole) -> bool {
        self.items.iter().any(|argument| argument.role == role)
    }

    /// Adds `word`, which is `--name` or `--name=value`, as one of `flags`. Returns whether the next word is its value.
    /// For wget, a unique prefix of a long name matches too.
    fn push_long_flag(&mut self, word: Argument, flags: Flags) -> bool {
        let text = word.text();
        let len = text.len();
        let name = &text[2..b"=".find_from(text, 2)];
        let has_inline_value = 2 + name.len() < len;
        // curl's `--expand-data` is `--data` with variables.
        let known_flag = flags.iter().find(|(_, long, _)| long.as_bytes() == name.trim_prefix(b"expand-"));
        let known_flag = known_flag.or_else(|| {
            let mut candidates = flags.iter().filter(|(_, long, _)| self.is_wget && long.as_bytes().starts_with(name));
            candidates.next().filter(|_| candidates.next().is_none())
        });
        let (long, role) = known_flag.map_or(("", FlagRole::Switch), |&(_, long, role)| (long, role));
        let value = if role.takes_value() && has_inline_value { name.len() + 3..len } else { 2..len };
        self.items.push(Argument { role, name: long, flag: text[..2 + name.len()].into(), value, ..word });
        role.takes_value() && !has_inline_value
    }

    /// Adds the `flags` in `word`, a cluster such as `-sSL`. The last flag may have an inline value, as in `-sXPOST`.
    /// Returns whether the next word is that flag's value.
    fn push_short_flags(&mut self, word: Argument, flags: Flags) -> bool {
        let text = word.text();
        // wget's `-n` applies to all the letters after it: `-ncv` is `-nc -nv`.
        let mut prefix = None;
        for (offset, &letter) in text.iter().enumerate().skip(1).take(MAX_CLUSTER_LEN) {
            let starts_two_letters =
                |(short, ..): &(&str, &str, FlagRole)| short.len() == 2 && short.as_bytes()[0] == letter;
            if prefix.is_none() && offset + 1 < text.len() && flags.iter().any(starts_two_letters) {
                prefix = Some(offset);
                continue;
            }
            let flag: SmallVec<_, _> =
                (*b"-").into_iter().chain(prefix.map(|prefix| text[prefix])).chain([letter]).collect();
            let known_flag = flags.iter().find(|(short, ..)| *short.as_bytes() == flag[1..]);
            let (name, role) = known_flag.map_or(("", FlagRole::Switch), |&(_, long, role)| (long, role));
            let start = prefix.filter(|prefix| prefix + 2 == text.len()).unwrap_or(offset);
            let end = if role.takes_value() { text.len() } else { offset + 1 };
            let mut removal_span = word.word.map_span(start..end);
            if end == text.len() {
                removal_span.end = word.removal_span.end;
                if start == 1 {
                    removal_span.start = word.removal_span.start;
                }
            }
            let value = offset + usize::from(role.takes_value() && offset + 1 < end)..end;
            self.items.push(Argument { role, name, flag, value, removal_span, word: word.word.clone() });
            if role.takes_value() {
                return offset + 1 == end;
            }
        }
        false
    }
}
