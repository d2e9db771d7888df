//! The syntax of one line of a configuration file: its indentation, section header, key and value.

use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use crate::{
    codec::class::ByteClass,
    ops::redact::pattern_search::compile_regex,
    uri::{heuristics::is_one_of, keys::CREDENTIAL_QUALIFIERS},
};

/// Words that may precede the name of a variable.
const DECLARATIONS: &[&str] = &["export", "declare", "readonly", "local", "set", "ENV", "ARG"];

/// The start of an assignment: `key:`, `"key" =`, `export KEY=` or ini's `two words =`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(&format!(
        r#"\A(?:[{{\[]?(?:(?:{})(?: -\w+)? )?(?:<Q>([^"'\\]+)<Q>|((?i:(?:{}) )?[\w.-][\w./-]*))[ \t]*(?::(?:[ \t]+|$)|=[ \t]*)|([\w.-]+(?: [\w.-]+){{1,3}}) +=(?: +|$))"#,
        DECLARATIONS.join("|"),
        CREDENTIAL_QUALIFIERS.join("|")
    ))
});

pub(super) struct ConfigLine<'a> {
    /// Without trailing white space.
    pub text: &'a [u8],
    /// The offset of the content, after any indentation, list markers and diff marker.
    pub column: usize,
}

pub(super) struct Assignment<'a> {
    pub key: &'a [u8],
    pub value_start: usize,
}

impl<'a> ConfigLine<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let mut column = usize::from(matches!(text, [b'+' | b'-', next, ..] if *next != b'-'));
        while let [b' ' | b'\t', ..] | [b'-', b' ', ..] = text[column..] {
            column += 1;
        }
        let text = text.trim_ascii_end();
        Self { text, column: column.min(text.len()) }
    }

    pub fn content(&self) -> &'a [u8] {
        &self.text[self.column..]
    }

    /// Whether the line starts an item of a YAML list, such as `- a` or a lone `-`.
    pub fn is_list_item(&self) -> bool {
        self.text[..self.column].ends_with(b"- ") || self.content() == b"-"
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.content(), [b'#' | b';', ..])
    }

    pub fn parse_assignment(&self) -> Option<Assignment<'a>> {
        let captures = ASSIGNMENT.captures(self.content())?;
        let key = captures.iter().skip(1).flatten().next()?.as_bytes();
        Some(Assignment { key, value_start: self.column + captures.get_match().end() })
    }

    /// Returns the name in a section header, such as `[a.b]`, `[[a]]` or `[a "b"]`.
    pub fn parse_section(&self) -> Option<&'a [u8]> {
        let content = self.content().strip_prefix(b"[")?.trim_prefix(b"[");
        let name_len = b"]".find_from(content, 0);
        let name = content[..name_len].trim_ascii();
        let rest = content[name_len..].strip_prefix(b"]")?.trim_prefix(b"]").trim_ascii_start();
        let is_name = name.first().is_some_and(|first| !first.is_ascii_digit()) && !b",[".occurs_in(name);
        (is_name && !self.is_list_item() && matches!(rest, [] | [b'#' | b';', ..])).then_some(name)
    }
}

/// Whether `text` is one line that starts like a log entry: a word or a date, and then a digit or an uppercase letter.
pub(in crate::ops::redact) fn is_log_entry(text: &[u8]) -> bool {
    let (first_word, rest) = text.split_at(b" ".find_from(text, 0));
    let has_next_field =
        matches!(rest, [b' ', b' ', b'0'..=b'9', ..] | [b' ', b'0'..=b'9' | b'A'..=b'Z' | b'[' | b'-', ..]);
    if !has_next_field || b"\r\n".occurs_in(text) {
        return false;
    }
    match first_word {
        [] => false,
        [b'0'..=b'9', ..] => true,
        [b'[', ..] => ConfigLine::new(text).parse_section().is_none(),
        _ => {
            first_word.iter().all(u8::is_ascii_alphabetic)
                && !is_one_of(first_word, CREDENTIAL_QUALIFIERS)
                && !is_one_of(first_word, DECLARATIONS)
                && memmem::find(&rest[..rest.len().min(32)], b" =").is_none()
        }
    }
}

/// Whether `value` is a YAML block scalar header, such as `|`, `>-` or `!!binary |`.
pub(in crate::ops::redact) fn is_block_scalar_header(value: &[u8]) -> bool {
    let value = &value[..b"#\r\n".find_in_range(value, 0..value.len().min(64))];
    let indicator = value.trim_ascii().rsplit(|&byte| byte == b' ').next().unwrap_or_default();
    matches!(indicator, [b'|' | b'>', style @ ..] if style.iter().all(|byte| b"+-123456789".contains(byte)))
        && (value.starts_with(indicator) || matches!(value, [b'!' | b'&', ..]))
}
