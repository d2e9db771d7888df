//! Finds shell and template placeholders in a URL.

use std::ops::Range;

use memchr::{memchr2_iter, memmem};

/// Bounds the search for a closing delimiter, which would otherwise take quadratic time.
const MAX_PLACEHOLDER_LEN: usize = 256;

/// Returns the length of the `${…}`, `$(…)`, `{{…}}` or `{%…%}` at the start of `text`.
pub(crate) fn match_prefix(text: &[u8]) -> Option<usize> {
    let closer: &[u8] = match text {
        [b'$', b'{', b'{', ..] | [b'{', b'{', ..] => b"}}",
        [b'$', b'{', ..] => b"}",
        [b'$', b'(', ..] => b")",
        [b'{', b'%', b' ' | b'-', ..] => b"%}",
        _ => return None,
    };
    Some(2 + memmem::find(&text[2..text.len().min(MAX_PLACEHOLDER_LEN)], closer)? + closer.len())
}

/// Yields the range of each placeholder in `text`: the forms that [`match_prefix`] matches, and `$NAME`.
pub(crate) fn find_placeholder_spans(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut previous_end = 0;
    memchr2_iter(b'$', b'{', text).filter_map(move |start| {
        if start < previous_end {
            return None;
        }
        let name = text[start + 1..].iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let match_variable = || Some(1 + name.count()).filter(|&len| len > 1 && text[start] == b'$');
        previous_end = start + match_prefix(&text[start..]).or_else(match_variable)?;
        Some(start..previous_end)
    })
}

/// Returns whether one of the sorted `spans` starts or ends inside a bracketed placeholder in `text`.
pub(crate) fn is_split_by(text: &[u8], spans: impl Iterator<Item = Range<usize>>) -> bool {
    let mut boundaries = spans.flat_map(|span| [span.start, span.end]).peekable();
    find_placeholder_spans(text).filter(|span| match_prefix(&text[span.start..]).is_some()).any(|span| {
        while boundaries.next_if(|&boundary| boundary <= span.start).is_some() {}
        boundaries.peek().is_some_and(|&boundary| boundary < span.end)
    })
}
