//! Detects whether a decoded value is itself a URL, a path or a query, whose escapes form a nested layer.

use memchr::memchr;

use super::{
    heuristics::{looks_like_authority, starts_with_port},
    is_absolute, is_base64_data,
};
use crate::codec::{class::ByteClass, set::UNRESERVED};

pub(crate) fn is_url(value: &[u8]) -> bool {
    let offset = b"/?=: ".find_from(value, 0);
    if offset == value.len() {
        return false;
    }
    let (head, rest) = (&value[..offset], &value[offset + 1..]);
    let has_url_syntax = match value[offset] {
        b'/' | b'?' => matches!(head, b"" | b"." | b"..") || looks_like_authority(head, true) || has_query(value),
        b':' => {
            is_absolute(value)
                || is_base64_data(value)
                || starts_with_port(rest) && rest.contains(&b'/') && looks_like_authority(head, true)
        }
        // Neither base64's padding nor `cn=kim,dc=org` is a query.
        b'=' => is_key(head) && !rest.is_empty() && (rest.contains(&b'&') || !rest.contains(&b'=')),
        _ => false,
    };
    // Only a `data:` URI may contain line breaks, in wrapped base64.
    has_url_syntax && (!b"\n\r".occurs_in(value) || head.eq_ignore_ascii_case(b"data"))
}

pub(crate) fn is_key(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(|&byte| const { UNRESERVED.with(b"[]%") }.contains(byte))
}

/// Returns whether `text` has a query such as `search?q=` before its first space.
fn has_query(text: &[u8]) -> bool {
    let address = text.split(|&byte| byte == b' ').next().unwrap_or_default();
    memchr(b'?', address).is_some_and(|question_mark| address[question_mark..].contains(&b'='))
}
