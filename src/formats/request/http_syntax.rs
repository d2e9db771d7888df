//! The HTTP grammar that messages, access logs and curl commands share.

use std::ops::Range;

use crate::codec::{class::ByteClass, set::UNRESERVED};

pub(super) fn is_status(word: &[u8]) -> bool {
    matches!(word, [b'1'..=b'9', b'0'..=b'9', b'0'..=b'9'])
}

/// <https://www.rfc-editor.org/rfc/rfc9110#section-5.6.2>
pub(super) fn is_token(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(|&byte| const { UNRESERVED.with(b"!#$%&'*+^`|") }.contains(byte))
}

/// Returns the length of a suffix such as ` HTTP/1.1` in `line`, or 0.
pub(super) fn measure_protocol_suffix(line: &[u8]) -> usize {
    match line {
        [.., b' ', b'H', b'T', b'T', b'P', b'/', _, b'.', _] => 9,
        [.., b' ', b'H', b'T', b'T', b'P', b'/', _] => 7,
        _ => 0,
    }
}

/// Returns the spans of the name and the value, if the span `line` of `text` is `Name: value`.
pub(super) fn split_header(text: &[u8], line: Range<usize>) -> Option<(Range<usize>, Range<usize>)> {
    // The name of an HTTP/2 pseudo-header starts with a colon.
    let start = line.start + usize::from(text[line.clone()].starts_with(b":"));
    let colon = b": ".find_in_range(text, start..line.end);
    let value = text[colon..line.end].strip_prefix(b":").filter(|_| is_token(&text[start..colon]))?.trim_ascii_start();
    let value_start = line.end - value.len();
    Some((line.start..colon, value_start..value_start + value.trim_ascii_end().len()))
}

/// Returns the encoding that the email header `line` declares, if URLs cannot be parsed in that encoding.
pub(crate) fn parse_mail_encoding(line: &[u8]) -> Option<&'static str> {
    let (name, value) = line.split_at_checked("Content-Transfer-Encoding:".len())?;
    if !name.eq_ignore_ascii_case(b"Content-Transfer-Encoding:") {
        return None;
    }
    ["quoted-printable", "base64"]
        .into_iter()
        .find(|encoding| value.trim_ascii().eq_ignore_ascii_case(encoding.as_bytes()))
}
