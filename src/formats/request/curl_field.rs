//! A `name=content` argument that curl encodes: `--data-urlencode`, `--url-query`, `-F` or `--form-string`.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::{arguments::Argument, flags::FlagRole};
use crate::{
    codec::{self, class::ByteClass, mode::Mode},
    formats::{json, shell::quoting::unescape_one_of},
    layer::{Escapes, Escaping, prefix_bytes},
    uri::heuristics::is_one_of,
};

/// The content of `-F name="…"`.
const QUOTED: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"\\",
    parse_escape: |text, offset| unescape_one_of(b"\\\"", text, offset),
    escape: |text, _| prefix_bytes(text, b'\\', b"\\\""),
});

/// curl percent-encodes all but the unreserved characters, and encodes a space as `+`.
const CONTENT_MODE: Mode = Mode::RFC3986.with_plus_as_space();

pub(super) struct CurlField<'a> {
    text: &'a [u8],
    role: FlagRole,
    name: Range<usize>,
    /// The content's span, without quotes and options such as `;type=`.
    content: Range<usize>,
    /// Text of `-F` between the content and the options, such as `;b` in `x=a;b`. curl does not send it.
    pub ignored: Range<usize>,
    is_quoted: bool,
}

impl<'a> CurlField<'a> {
    /// Returns `None` if curl sends `argument` verbatim.
    pub fn parse(argument: &'a Argument) -> Option<Self> {
        let role = argument.role;
        if !matches!(role, FlagRole::Field | FlagRole::Query | FlagRole::Part | FlagRole::RawPart) {
            return None;
        }
        let text = argument.text();
        let (name, start) = memchr(b'=', text).map_or((0..0, 0), |equals| (0..equals, equals + 1));
        let mut field =
            Self { text, role, name, content: start..text.len(), ignored: text.len()..text.len(), is_quoted: false };
        if role == FlagRole::Part {
            let start = text.len() - text[start..].trim_ascii_start().len();
            let quoted = find_quoted_content(text, start);
            field.is_quoted = quoted.is_some();
            field.content =
                quoted.unwrap_or(start..start + text[start..b";".find_from(text, start)].trim_ascii_end().len());
            let end = field.content.end + usize::from(field.is_quoted);
            field.ignored = end..find_options(text, end);
        }
        Some(field)
    }

    fn is_multipart(&self) -> bool {
        matches!(self.role, FlagRole::Part | FlagRole::RawPart)
    }

    fn is_file(&self) -> bool {
        self.role == FlagRole::Part && matches!(self.text[self.name.end..], [b'=', b'@' | b'<', ..])
    }

    /// Appends the field to `output` as a form-encoded pair.
    pub fn encode(&self, output: &mut Vec<u8>) {
        // curl assumes that the name in a form is already encoded.
        let name_literals: &[u8] = if self.is_multipart() { b"[]$" } else { b"[]$%+:,/@" };
        codec::escape(&self.text[self.name.clone()], &Mode::RFC3986.keeping(name_literals), output);
        if !self.name.is_empty() {
            output.push(b'=');
        }
        let escaping = if self.is_quoted { QUOTED } else { Escaping::Plain };
        codec::escape(&escaping.decode(&self.text[self.content.clone()]), &CONTENT_MODE, output);
    }

    /// Returns the name to write for the encoded `key`.
    pub fn format_name(&self, key: &[u8]) -> Vec<u8> {
        if self.is_multipart() { Escaping::Form.decode_to_vec(key) } else { key.to_vec() }
    }

    /// Returns the argument with which curl sends `name` and `value`. Ignored text is dropped, since it was most likely
    /// meant as a part of the old value.
    pub fn format_replacement(&self, name: &[u8], value: &[u8]) -> Vec<u8> {
        let prefix = if self.text.contains(&b'=') { &self.text[self.name.end..self.content.start] } else { b"=" };
        let content = match value {
            _ if self.is_quoted => [&QUOTED.escape(value, b"")[..], b"\""].concat(),
            [b'@' | b'<', ..] if self.is_file() => value.to_vec(),
            _ => self.format_content(value),
        };
        [name, prefix, &content, &self.text[self.ignored.end..]].concat()
    }

    /// Returns the content of a new field with the same flag, quoted if `-F` would not send `value` verbatim.
    pub fn format_content(&self, value: &[u8]) -> Vec<u8> {
        let has_syntax = matches!(value, [b'@' | b'<' | b'(' | b'"', ..]) || value.contains(&b';');
        if self.role == FlagRole::Part && (has_syntax || value.trim_ascii() != value) {
            [b"\"", &QUOTED.escape(value, b"")[..], b"\""].concat()
        } else {
            value.to_vec()
        }
    }
}

/// Returns the offset of the first option of `-F` from `start` on, or the length of `text`.
fn find_options(text: &[u8], start: usize) -> usize {
    let starts_option = |&semicolon: &usize| {
        let rest = text[semicolon + 1..].trim_ascii_start();
        let name_len = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        rest.get(name_len) == Some(&b'=') && is_one_of(&rest[..name_len], &["type", "filename", "headers", "encoder"])
    };
    memchr_iter(b';', &text[start..]).map(|len| start + len).find(starts_option).unwrap_or(text.len())
}

/// Returns the span inside the quotes that open at `start`. For curl, an unterminated quote is data.
fn find_quoted_content(text: &[u8], start: usize) -> Option<Range<usize>> {
    if text.get(start) != Some(&b'"') {
        return None;
    }
    let end = json::find_string_end(text, start + 1);
    (end < text.len()).then_some(start + 1..end)
}
