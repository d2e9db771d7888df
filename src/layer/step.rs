//! A selector step, which identifies a value within one layer.

use std::fmt;

use memchr::memmem;

use super::{
    child::{Child, ChildKind},
    literals::{KEY_LITERALS, escape_except},
    traits::NewValue,
};
use crate::{
    codec::{self, mode::Mode, set::AsciiSet},
    uri::Part,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub kind: ChildKind,
    /// Empty if `kind` has no key.
    pub key: KeyPattern,
    /// The one-based index among children with equal keys: the `N` of `@N`.
    pub occurrence: Option<usize>,
}

/// A decoded key that may have `*` wildcards.
#[derive(Clone, Debug, Default, Eq)]
pub(crate) struct KeyPattern {
    pub prefix: Vec<u8>,
    /// The literal text after each `*`.
    pub after_wildcards: Vec<Vec<u8>>,
    /// The undecoded key, if it was parsed from a selector.
    raw: Option<Box<str>>,
}

/// Patterns that match the same keys are equal, however they were escaped.
impl PartialEq for KeyPattern {
    fn eq(&self, other: &Self) -> bool {
        self.prefix == other.prefix && self.after_wildcards == other.after_wildcards
    }
}

impl Step {
    pub fn new(kind: ChildKind) -> Self {
        Self { kind, key: KeyPattern::default(), occurrence: None }
    }

    pub fn with_key(kind: ChildKind, key: impl Into<Vec<u8>>, occurrence: Option<usize>) -> Self {
        Self { kind, key: KeyPattern { prefix: key.into(), ..KeyPattern::default() }, occurrence }
    }

    pub fn has_wildcards(&self) -> bool {
        !self.key.after_wildcards.is_empty()
    }

    /// Whether this step matches `child`, ignoring `@N`. `text` is the text of the child's layer.
    pub fn matches_child(&self, child: &Child, text: &[u8]) -> bool {
        match self.kind {
            kind if kind != child.kind => false,
            ChildKind::Header => self.key.matches_ignore_case(&child.decode_key(text)),
            kind => !kind.has_key() || self.key.matches(&child.decode_key(text)),
        }
    }

    /// Whether `@N` is absent, or selects the occurrence with index `same_key_count + 1`.
    pub fn is_next_occurrence(&self, same_key_count: usize) -> bool {
        self.occurrence.is_none_or(|occurrence| occurrence == same_key_count + 1)
    }

    /// Returns `key=value`. Both are escaped, unless `value` is raw.
    pub fn format_pair(&self, value: NewValue) -> Vec<u8> {
        let key = match &self.key.raw {
            Some(key) if value.is_raw() => escape_key_delimiters(key),
            _ => escape_except(&self.key.prefix, KEY_LITERALS.union(value.literals())),
        };
        let value =
            if value.is_raw() { value.bytes().to_vec() } else { escape_except(value.bytes(), value.literals()) };
        [key, value].join(&b'=')
    }

    /// Writes the step in selector syntax.
    pub fn write_to(&self, output: &mut impl fmt::Write) -> fmt::Result {
        match self.kind {
            ChildKind::Input | ChildKind::Unnamed | ChildKind::Cell(_) | ChildKind::Attribute => {
                output.write_str("the input")?
            }
            ChildKind::Header => self.key.write_with_prefix("header:", output)?,
            ChildKind::Cookie => self.key.write_with_prefix("cookie:", output)?,
            ChildKind::Flag => self.key.write_with_prefix("flag:", output)?,
            ChildKind::Part(part) => output.write_str(part.name())?,
            ChildKind::Segment(index) => write!(output, "path@{index}")?,
            ChildKind::Parameter(Part::Path) => self.key.write_with_prefix("matrix:", output)?,
            ChildKind::Parameter(part) => {
                output.write_str(part.name())?;
                self.key.write_with_prefix(":", output)?;
            }
            ChildKind::Member if self.key == KeyPattern::default() => output.write_str(".\"\"")?,
            ChildKind::Member => {
                output.write_char('.')?;
                self.key.write_escaped(&const { Mode::RFC3986.escaping(b".") }, output)?;
            }
            ChildKind::Item(index) => write!(output, "[{index}]")?,
            ChildKind::Keyword(keyword) => output.write_str(keyword.step)?,
        }
        self.occurrence.map_or(Ok(()), |occurrence| write!(output, "@{occurrence}"))
    }

    /// The separator between this step and the next. It is empty between two JSON steps, as in jq.
    pub fn get_separator(&self, next: &Self) -> &'static str {
        if self.kind.is_json() && next.kind.is_json() { "" } else { "/" }
    }
}

/// Escapes only the bytes with which the raw `key` would no longer match its selector.
fn escape_key_delimiters(key: &str) -> Vec<u8> {
    let escape_byte = |byte: u8| match byte {
        ..=b' ' | b'&' | b'=' | b'#' | b'+' => escape_except(&[byte], AsciiSet::EMPTY),
        _ => vec![byte],
    };
    key.bytes().flat_map(escape_byte).collect()
}

impl KeyPattern {
    /// Parses a key as it is written in a selector.
    pub fn parse(raw: &str) -> Self {
        let mut chunks =
            raw.split('*').map(|chunk| codec::unescape_to_cow(chunk.as_bytes(), &Mode::RFC3986).into_owned());
        Self { prefix: chunks.next().unwrap_or_default(), after_wildcards: chunks.collect(), raw: Some(raw.into()) }
    }

    #[inline]
    pub fn matches(&self, key: &[u8]) -> bool {
        // Not `==`: with AVX-512, `memcmp` takes a hundred times as long on an empty vector, whose address is invalid.
        let is_equal = |left: &[u8], right: &[u8]| left.len() == right.len() && left.iter().eq(right);
        let Some((suffix, middle)) = self.after_wildcards.split_last() else { return is_equal(key, &self.prefix) };
        let Some((head, rest)) = key.split_at_checked(self.prefix.len()) else { return false };
        let (mut rest, tail) = rest.split_at(rest.len().saturating_sub(suffix.len()));
        if !is_equal(head, &self.prefix) || !is_equal(tail, suffix) {
            return false;
        }
        for chunk in middle {
            let Some(offset) = memmem::find(rest, chunk) else { return false };
            rest = &rest[offset + chunk.len()..];
        }
        true
    }

    fn write_with_prefix(&self, prefix: &str, output: &mut impl fmt::Write) -> fmt::Result {
        output.write_str(prefix)?;
        self.write_escaped(&Mode::RFC3986, output)
    }

    pub fn matches_ignore_case(&self, key: &[u8]) -> bool {
        if self.after_wildcards.is_empty() {
            return key.eq_ignore_ascii_case(&self.prefix);
        }
        let after_wildcards = self.after_wildcards.iter().map(|chunk| chunk.to_ascii_lowercase()).collect();
        Self { prefix: self.prefix.to_ascii_lowercase(), after_wildcards, raw: None }.matches(&key.to_ascii_lowercase())
    }

    /// Writes the key to `output`, with all punctuation escaped in `mode` so that the selector can be pasted into a
    /// shell.
    fn write_escaped(&self, mode: &Mode, output: &mut impl fmt::Write) -> fmt::Result {
        match str::from_utf8(&self.prefix) {
            Ok(word) if self.prefix.iter().all(|&byte| mode.safe_set.contains(byte)) => output.write_str(word)?,
            _ => output.write_str(&codec::escape_to_string(&self.prefix, mode))?,
        }
        self.after_wildcards.iter().try_for_each(|chunk| write!(output, "*{}", codec::escape_to_string(chunk, mode)))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.write_to(formatter)
    }
}
