//! Finds the secret in or after one match of a pattern.

use std::ops::Range;

use memchr::{memchr, memmem};

use self::SecretLocation::*;
use super::{
    RedactionPolicy, config, create_mask, labels, properties, random, user_info,
    value_end::{
        self,
        ValueExtent::{self, Phrase, Word},
    },
};
use crate::{
    codec::{
        class::{ByteClass, SetComplement, SplitRanges},
        set::UNRESERVED,
    },
    layer::Edit,
    text::lines,
    uri::{heuristics::is_one_of, keys},
};

/// The location of the secret, relative to a pattern's match.
#[derive(Clone, Copy)]
pub(super) enum SecretLocation {
    /// The last capture group that matched.
    Group,
    /// The value that follows the match.
    NextValue(ValueExtent),
    /// The value that follows the match, if it is quoted.
    NextString,
    /// The value of the pair whose key is the group `key`.
    PairValue,
    /// The value up to the next `;`, if the match is in a connection string.
    Property,
    /// The value of a program's flag, unless it is a port mapping.
    Password,
    /// The text after this delimiter in the next word.
    AfterDelimiter(u8),
    Cookies,
    Bearer,
    Random,
    Credentials,
}

pub(super) struct MatchSpans {
    pub whole: Range<usize>,
    /// The last capture group that matched, or else the whole match.
    pub last_group: Range<usize>,
    pub key: Option<Range<usize>>,
}

pub(super) struct PatternMatch<'a> {
    pub text: &'a [u8],
    pub spans: MatchSpans,
    /// The key whose value is `text`, or empty.
    pub key: &'a [u8],
    pub policy: &'a RedactionPolicy,
}

impl PatternMatch<'_> {
    pub fn find_masks(&self, location: SecretLocation) -> Vec<Edit> {
        let text = self.text;
        let match_span = self.spans.whole.clone();
        let group = self.spans.last_group.clone();
        let matched_key = &text[self.spans.key.clone().unwrap_or_default()];
        let find_word = || value_end::find_span(text, match_span.end, Word);
        let opens_string = || {
            value_end::parse_string(text, match_span.end)
                .map(|string| string.content)
                .is_some_and(|content| !content.is_empty() && !value_end::is_separator(text[content.start]))
        };

        match location {
            Group => vec![create_mask(group)],
            NextValue(_) if matches!(text[find_word()], [b'-', b'-' | b'a'..=b'z', ..]) => Vec::new(),
            NextValue(extent) if labels::is_header(matched_key) => {
                labels::mask_value(matched_key, text, value_end::find_span(text, match_span.end, extent))
            }
            NextValue(extent) => value_end::mask_value(text, match_span.end, extent),
            NextString if opens_string() => value_end::mask_value(text, match_span.end, Word),
            PairValue => self.mask_pair_value(matched_key),
            Property if !labels::is_header(matched_key) => {
                properties::find_value(text, match_span.start, match_span.end).map(create_mask).into_iter().collect()
            }
            Password => {
                let word = find_word();
                let is_secret = is_password(&text[match_span.end..], &text[word.clone()])
                    && (opens_string() || word.start == match_span.end);
                if is_secret { vec![create_mask(word)] } else { Vec::new() }
            }
            AfterDelimiter(delimiter) => {
                find_login_secret(text, match_span.end, delimiter).map(create_mask).into_iter().collect()
            }
            Cookies if text[find_word()].contains(&b'=') => labels::mask_value(b"cookie", text, find_word()),
            Bearer if !is_prose_after_bearer(&text[group.clone()], text.get(group.end)) => vec![create_mask(group)],
            // In `stackBounds=Rect(…)` the word is a key.
            Random
                if text[match_span.clone()].ends_with(b"=")
                    && text.get(match_span.end).is_some_and(u8::is_ascii_alphabetic) =>
            {
                Vec::new()
            }
            Random => self.mask_random_word(match_span),
            Credentials => {
                let start =
                    text[..match_span.start].iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
                let word = start..b" \t\r\n".find_from(text, match_span.end);
                user_info::find_passwords(&text[word])
                    .into_iter()
                    .map(|span| create_mask(span).shifted_by(start))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn mask_pair_value(&self, key: &[u8]) -> Vec<Edit> {
        let text = self.text;
        let match_span = self.spans.whole.clone();
        let before = &text[..match_span.start];
        let separator = &text[match_span.start + key.len()..match_span.end];
        let after = &text[match_span.end..];
        // `auth.example.com:443`, `Token.java:42` and `Token::new` are not pairs, and YAML's `|` is not a value.
        let is_port_or_line_number = key.contains(&b'.') && after.first().is_some_and(u8::is_ascii_digit);
        let is_path = after.starts_with(b":") || after.starts_with(b"//");
        if separator == b":" && (is_port_or_line_number || is_path) || config::is_block_scalar_header(after) {
            return Vec::new();
        }
        // Go prints its headers as `map[Authorization:[…]]`.
        let key = key.rsplit(|&byte| byte == b'[').next().unwrap_or(key);
        if labels::is_header(key) {
            let bracket_len = usize::from(matches!(after, [b'[', b'A'..=b'Z' | b'a'..=b'z', ..]));
            let value = value_end::find_span(text, match_span.end + bracket_len, ValueExtent::Line);
            if value.start > match_span.end || !matches!(after, [b'[' | b'{', ..]) {
                return labels::mask_value(key, text, value);
            }
        }
        // If the key starts a line or a string, the value extends to the end of that line or string.
        let line_prefix =
            before[before.len().saturating_sub(64)..].rsplit(|byte| b"\n\r".contains(byte)).next().unwrap_or_default();
        let mut words = line_prefix.split(|byte| b" \t+-*>".contains(byte)).filter(|word| !word.is_empty());
        let starts_line = words
            .all(|word| word.starts_with(b"<") || is_one_of(word, keys::CREDENTIAL_QUALIFIERS) || word == b"export");
        let follows_quote = matches!(before, [.., b'"' | b'\'']);
        let is_phrase = (starts_line || follows_quote) && !b"\"'".occurs_in(separator);
        value_end::mask_value(text, match_span.end, if is_phrase { Phrase } else { Word })
    }

    /// Masks `word` if it is a random secret. In a path, each segment is also checked, with the preceding text as its
    /// key.
    fn mask_random_word(&self, word: Range<usize>) -> Vec<Edit> {
        let text = self.text;
        let is_secret = |span: &Range<usize>| {
            let name_end =
                const { SetComplement::new(UNRESERVED) }.find_in_range(text, word.end..text.len().min(word.end + 32));
            let before = &text[span.start.saturating_sub(32)..span.start];
            let key = if before.iter().any(u8::is_ascii_alphabetic) { before } else { self.key };
            let is_number = text[span.clone()].iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-'))
                && text[..span.start].ends_with(b".");
            let is_asset = span.end == word.end && random::is_asset(text[span.start..name_end].trim_suffix(b"."));
            let is_kept = !self.policy.kept_keys.is_empty()
                && key
                    .rsplit(|&byte| !UNRESERVED.contains(byte))
                    .find(|word| !word.is_empty())
                    .is_some_and(|key| self.policy.is_kept_key(key));
            !is_number && !is_asset && !is_kept && random::is_random_secret(&text[span.clone()], key, self.policy)
        };
        // A random word that is not secret is exempt, and so are its segments.
        if random::is_random(&text[word.clone()]) {
            return if is_secret(&word) { vec![create_mask(word)] } else { Vec::new() };
        }
        let segments = SplitRanges::new(*b"/", text, word.clone());
        let long_segments = segments.filter(|segment| (random::MIN_RANDOM_LEN..word.len()).contains(&segment.len()));
        long_segments.filter(is_secret).map(create_mask).collect()
    }
}

/// Returns the span of the secret in the word at `offset` in `text`, in which `delimiter` separates user and password.
fn find_login_secret(text: &[u8], offset: usize, delimiter: u8) -> Option<Range<usize>> {
    let word = value_end::find_span(text, offset, Word);
    let login = &text[word.clone()];
    let Some(user_len) = memchr(delimiter, login) else {
        // HTTPie accepts a bearer token instead of a login.
        return memmem::find(&text[lines::find_line_containing(text, offset)], b"bearer").map(|_| word);
    };
    let start = word.start + user_len + 1;
    if is_port_mapping(login) || login.starts_with(b"+") || text[start..].starts_with(b"//") {
        return None;
    }
    let is_quoted = word.start > offset;
    let password = if is_quoted { start..word.end } else { value_end::find_span(text, start, Word) };
    // Without a password, the user is an API key.
    Some(if password.is_empty() { word.start..start - 1 } else { password })
}

fn is_port_mapping(value: &[u8]) -> bool {
    value.trim_suffix(b"/tcp").iter().all(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.'))
}

/// Whether `value`, the argument of `-p`, is a password. `after_flag` is all the text after the flag. Returns false for
/// Docker's `-p 3306:3306` and Go's `-password`.
fn is_password(after_flag: &[u8], value: &[u8]) -> bool {
    !(value.contains(&b':') && is_port_mapping(value)
        || after_flag.starts_with(b"assword")
        || matches!(after_flag, [b'|' | b';' | b'&' | b'<' | b'>' | b'-', ..]))
}

/// Whether `word`, followed by the byte `next`, is prose as in "Missing Bearer token", or a parameter as in `Bearer
/// error="…"`.
fn is_prose_after_bearer(word: &[u8], next: Option<&u8>) -> bool {
    let word = word.trim_suffix(b".");
    is_one_of(word, &["token", "tokens", "auth", "authentication", "scheme", "header", "prefix"])
        || word.ends_with(b"=") && next.is_some_and(|&next| !value_end::is_separator(next) && word.len() < 20)
}
