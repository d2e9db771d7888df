//! Connection strings, such as `Server=db;User Id=kim;Password=two words`, in which only `;` ends a value.

use std::ops::Range;

use super::value_end;
use crate::{codec::class::ByteClass, uri::properties::find_closing_brace};

/// The maximum number of bytes searched for the end of a value, which keeps the time linear.
const MAX_VALUE_LEN: usize = 512;
const MAX_KEY_LEN: usize = 40;

/// Whether `text` starts with `Key=`. The key may contain spaces, and may have one leading space.
pub(super) fn starts_with_property(text: &[u8]) -> bool {
    let text = text.trim_prefix(b" ");
    let is_key_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b" ._-".contains(byte);
    let measure_key = || text.iter().take(MAX_KEY_LEN).take_while(is_key_byte).count();
    text.first().is_some_and(u8::is_ascii_alphabetic) && text.get(measure_key()) == Some(&b'=')
}

/// Whether `text` starts with two properties.
pub(super) fn is_connection_string(text: &[u8]) -> bool {
    starts_with_property(text) && text.get(b";".find_from(text, 0) + 1..).is_some_and(starts_with_property)
}

/// Returns the span of the value at `value_start`, if it and its key at `key_start` are part of a connection string.
pub(super) fn find_value(text: &[u8], key_start: usize, value_start: usize) -> Option<Range<usize>> {
    if value_end::parse_string(text, value_start).is_some() {
        return None;
    }
    let window = &text[..text.len().min(value_start + MAX_VALUE_LEN)];
    let line_end = b"\r\n".find_from(window, value_start);
    let mut end = value_start;
    // ODBC and JDBC quote a value with braces.
    if let Some(closing) = find_closing_brace(&window[..line_end], value_start).filter(|&closing| closing < line_end) {
        end = closing + window[closing..line_end].array_windows().position(|pair| pair == b"};").unwrap_or(0);
        if end == closing && text[..key_start].ends_with(b";") {
            return Some(value_start..closing + 1);
        }
    }
    let is_value_end = |&offset: &usize| match &window[offset..line_end] {
        [b';'] | [b';', b'"' | b'\'' | b'<', ..] | [b'<', b'/', ..] => true,
        [b';', rest @ ..] => starts_with_property(rest),
        [b'"' | b'\''] | [b'\\', b'"', ..] => true,
        [b'"' | b'\'', next, ..] => value_end::is_separator(*next) || *next == b'/',
        _ => false,
    };
    let end = (end..line_end).find(is_value_end).unwrap_or(line_end);
    let span = value_start..value_start + text[value_start..end].trim_ascii_end().len();
    let precedes_property = text[end..].strip_prefix(b";").is_some_and(starts_with_property);
    // With another kind of separator, the text may be a log entry or a query, so two adjacent properties are required.
    let has_other_pair =
        span.clone().any(|offset| b" &".contains(&text[offset]) && value_end::starts_with_pair(&text[offset + 1..]));
    let neighbour_count = usize::from(precedes_property) + usize::from(follows_property(&text[..key_start]));
    (neighbour_count > usize::from(has_other_pair)).then_some(span)
}

/// Whether `before`, the text before the last word of a key, ends with `Key=value;`.
fn follows_property(before: &[u8]) -> bool {
    let window = &before[before.len().saturating_sub(MAX_VALUE_LEN)..];
    let line = window.rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    let Some(semicolon) = line.iter().rposition(|&byte| byte == b';') else { return false };
    let key_prefix = &line[semicolon + 1..];
    let is_key_prefix =
        key_prefix.len() < 16 && key_prefix.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b' ');
    is_key_prefix && line[..semicolon].contains(&b'=')
}
