//! Classifies a line as a URL, a form or a file name.

use memchr::{memchr, memchr2, memrchr};

use crate::{
    codec::{class::ByteClass, units},
    formats::plain::TextScanner,
    layer::{BoundaryPolicy, ChildKind},
    text::unicode,
    uri::{
        heuristics::{has_file_extension, looks_like_authority},
        is_absolute, is_key, scheme,
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UrlShape {
    Absolute,
    /// Relative, but unambiguous: `/a`, `example.com/a`, `a=1&b=2`.
    Relative,
    /// A file name such as `docs/a.html`, which is treated as a URL only in a list.
    FileName,
}

/// Returns the shape of the first `word_len` bytes of `line`, if they can only be a URL.
#[inline]
pub(crate) fn detect_url_shape(line: &[u8], word_len: usize) -> Option<UrlShape> {
    let word = &line[..word_len];
    if is_absolute(word)
        || word.ends_with(b";") && is_absolute(line)
        || word.starts_with(b"hxxp")
        || word.starts_with(b"http//")
        || word.starts_with(b"https//")
    {
        return Some(UrlShape::Absolute);
    }
    let (head, rest) = word.split_at(b"/?#=&\"'<([{,;".find_in_range(line, 0..word_len));
    let is_relative = match rest {
        // A source code comment.
        [b'/', b'/' | b'*'] | [b'/', b'*', ..] | [b'/', b'/', b'/' | b'!'] if head.is_empty() => false,
        [b'#', fragment @ ..] if head.is_empty() => fragment.starts_with(b"/") || is_form(fragment),
        [b'/' | b'?' | b'#', ..] if matches!(head, b"" | b"." | b"..") => true,
        [b'/' | b'?', ..] if head.contains(&b':') => looks_like_authority(head, true),
        [b'/' | b'?', ..] => {
            looks_like_authority(head, true) || memchr(b'?', rest).is_some_and(|offset| rest[offset..].contains(&b'='))
        }
        [b'=' | b'&' | b'[', ..] => is_form(word),
        _ => head.starts_with(b"www."),
    };
    is_relative.then_some(UrlShape::Relative)
}

/// Whether `word` is a form such as `a=1&b=2`. Settings such as `key="value"`, `PORT=80` and a spreadsheet's `sep=,`
/// are not.
fn is_form(word: &[u8]) -> bool {
    let Some(equals_offset) = memchr(b'=', word) else { return false };
    let key = word[..equals_offset].rsplit(|&byte| byte == b'&').next().unwrap_or_default();
    let value = &word[equals_offset + 1..];
    let is_setting = !key.iter().any(u8::is_ascii_lowercase)
        && key.iter().any(u8::is_ascii_uppercase)
        && (!word.contains(&b'&') || is_absolute(value))
        || key == b"sep" && value.len() < 2;
    is_key(key) && !key.starts_with(b"-") && !is_setting && !matches!(value, [b'"' | b'\'', ..])
}

/// Whether `line` looks like a file name or a relative reference, and contains no other URL.
pub(super) fn is_file_name(line: &[u8]) -> bool {
    const MAX_WORDS: usize = 4;
    if b"\t\"<>`".occurs_in(line) {
        return false;
    }
    let has_shape = if !b" ".occurs_in(line) {
        let extension = memrchr(b'.', line).map_or(&[][..], |dot| &line[dot + 1..]);
        let is_extension = extension.len() <= 5
            && extension.iter().all(u8::is_ascii_alphanumeric)
            && extension.iter().any(u8::is_ascii_alphabetic);
        let has_escape = || (0..line.len()).any(|offset| units::decode_escape_at(line, offset).is_some());
        let has_text_after = |offset: usize| offset + 1 < line.len();
        line.contains(&b'/')
            || is_extension
            || memchr(b'?', line).is_some_and(has_text_after)
            || scheme::parse_scheme(line).is_some_and(|(colon, _)| has_text_after(colon) && line[colon + 1] != b':')
            || looks_like_authority(line, false)
            || has_escape()
    } else {
        let path = || &line[..memchr2(b'?', b'#', line).unwrap_or(line.len())];
        let is_sentence = || line.windows(2).any(|pair| matches!(pair, [b',' | b':' | b'.' | b';', b' ']));
        line.split(|&byte| byte == b' ').nth(MAX_WORDS).is_none() && has_file_extension(path()) && !is_sentence()
    };
    let starts_as_name =
        unicode::decode_first_char(line).is_none_or(char::is_alphanumeric) || b"_%~.".contains(&line[0]);
    has_shape
        && (starts_as_name || looks_like_authority(line, false))
        && !TextScanner::new(line, 0, BoundaryPolicy::TEXT).any(|child| child.kind == ChildKind::Input)
}
