//! Detects the `;key=value` of a matrix parameter or a JDBC property in text that is not parsed yet.

use std::ops::Range;

use super::{is_key, placeholder};
use crate::codec::class::ByteClass;

/// The limits on lookahead, which keep the parsing time linear in the text's length.
const MAX_KEY_LEN: usize = 64;
const MAX_PROPERTIES_LEN: usize = 1024;

/// Whether `text` starts with `;key=`.
pub(crate) fn starts_with_parameter(text: &[u8]) -> bool {
    let Some(rest) = text[..text.len().min(MAX_KEY_LEN)].strip_prefix(b";") else { return false };
    let key_len = b"=".find_from(rest, 0);
    key_len < rest.len() && is_key(&rest[..key_len])
}

/// Returns the span from the `?` of `url` to its `#`, in which `;key=` is not a matrix parameter.
pub(crate) fn find_query(url: &[u8]) -> Range<usize> {
    b"?#".find_from(url, 0)..b"#".find_from(url, 0)
}

/// If the value at `start` begins with `{`, returns the offset of the closing `}`, or `text.len()` if it is unclosed.
pub(crate) fn find_closing_brace(text: &[u8], start: usize) -> Option<usize> {
    let value = &text[start..];
    let is_placeholder = placeholder::match_prefix(value).is_some_and(|len| matches!(value[len..], [] | [b';', ..]));
    if !value.starts_with(b"{") || is_placeholder {
        return None;
    }
    let mut offset = b"}".find_from(text, start);
    while text[offset..].starts_with(b"}}") {
        offset = b"}".find_from(text, offset + 2);
    }
    Some(offset)
}

/// If `text` starts with a JDBC or SQL Server URL, returns the end offset of its last property in braces.
#[inline]
pub(crate) fn find_last_braced_property_end(text: &[u8]) -> Option<usize> {
    if !text.starts_with(b"jdbc:") && !text.starts_with(b"sqlserver:") {
        return None;
    }
    let window = &text[..text.len().min(MAX_PROPERTIES_LEN)];
    let line = &window[..b"\r\n".find_from(window, 0)];
    let mut end = None;
    loop {
        let offset = b"{ \t\"'<>".find_from(line, end.unwrap_or(0));
        match find_closing_brace(line, offset) {
            Some(closing) if closing < line.len() && line[..offset].ends_with(b"=") => end = Some(closing + 1),
            _ => return end,
        }
    }
}
