//! The text that may surround a URL on its line: indentation, an HTTP method and an HTTP version.

use std::ops::Range;

use memchr::memrchr;

#[rustfmt::skip]
const METHODS: &[&str] = &[
    "GET", "POST", "HEAD", "PUT", "DELETE", "PATCH", "OPTIONS", "PROPFIND", "TRACE", "CONNECT", "QUERY"
];

pub(crate) fn is_method(word: &[u8]) -> bool {
    METHODS.iter().any(|method| method.as_bytes() == word)
}

/// Returns the range of the URL in `line`, such as that of `/a` in `  GET /a HTTP/1.1`.
pub(crate) fn find_url(line: &[u8]) -> Range<usize> {
    let mut start = count_blanks(line);
    let word_end = start + line[start..].iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    if line.get(word_end) == Some(&b' ') && is_method(&line[start..word_end]) {
        start = word_end + count_blanks(&line[word_end..]);
    }
    let tail_start = start.max(line.len().saturating_sub(" HTTP/1.1".len()));
    let version_offset = memrchr(b' ', &line[tail_start..]).map(|space| tail_start + space);
    start..version_offset.filter(|&space| is_http_version(&line[space + 1..])).unwrap_or(line.len())
}

fn count_blanks(text: &[u8]) -> usize {
    text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

fn is_http_version(word: &[u8]) -> bool {
    matches!(word.strip_prefix(b"HTTP/"), Some([b'0'..=b'9'] | [b'0'..=b'9', b'.', b'0'..=b'9']))
}
