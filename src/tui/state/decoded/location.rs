//! Finds the URL and the URL component that contain an offset of the encoded text.

use std::ops::Range;

use memchr::{memchr, memchr3_iter, memrchr};

use crate::{
    codec::units,
    text::lines,
    tui::state::find_url_in_line,
    uri::{Part, Parts, SchemeFamily, heuristics::starts_as_query, is_url},
};

/// The encoded text around an offset.
pub(super) enum EncodedToken {
    Url {
        range: Range<usize>,
        parts: Parts,
    },
    /// One encoded value, without a URL around it.
    Value(Range<usize>),
    /// Text that is not encoded, such as a flag in a curl command.
    Plain(Range<usize>),
}

impl EncodedToken {
    /// Returns the token of `text` that contains or ends at `offset`.
    pub fn find_token_at(text: &[u8], offset: usize) -> Self {
        let line = lines::find_line_containing(text, offset);
        let line_url = find_url_in_line(&text[line.clone()]).map(|url| line.start + url.start..line.start + url.end);
        let range = match line_url.filter(|url| (url.start..=url.end).contains(&offset)) {
            Some(url) => url,
            None => find_word(text, line.clone(), offset),
        };
        let token = &text[range.clone()];
        if find_url_in_line(token).is_some() || starts_as_query(token) || is_url(token) {
            Self::Url { parts: Parts::of(token), range }
        } else if range == line && !range.is_empty() || units::count_escapes(token) > 0 {
            Self::Value(range)
        } else {
            Self::Plain(range)
        }
    }

    fn range(&self) -> &Range<usize> {
        let (Self::Url { range, .. } | Self::Value(range) | Self::Plain(range)) = self;
        range
    }
}

/// Returns the word of `line` around `offset`, without the quotes or angle brackets that enclose it.
fn find_word(text: &[u8], line: Range<usize>, offset: usize) -> Range<usize> {
    let is_separator = |byte: &u8| byte.is_ascii_whitespace() || b"\"<>".contains(byte);
    let offset = offset.clamp(line.start, line.end);
    let start =
        text[line.start..offset].iter().rposition(is_separator).map_or(line.start, |index| line.start + index + 1);
    let end = text[offset..line.end].iter().position(is_separator).map_or(line.end, |len| offset + len);
    let is_quoted = end - start >= 2 && text[start] == b'\'' && text[end - 1] == b'\'';
    match () {
        () if !is_quoted => start..end,
        () if offset == start || offset == end => offset..offset,
        () => start + 1..end - 1,
    }
}

/// The URL component that contains an offset. The component determines how inserted text is escaped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UrlRole {
    /// The scheme, the host, the port, or the delimiters between them.
    Authority,
    /// The user name or the password.
    UserInfo(Part),
    Segment,
    /// A parameter's key, in the query, the fragment or a path segment.
    Key(Part),
    Value(Part),
    /// A fragment without parameters, or the route before them.
    Fragment,
}

/// Returns the role of `offset` in `url`, and the range of the segment, key or value that contains `offset`. An offset
/// between a part and a delimiter belongs to the part.
pub(super) fn find_role(url: &[u8], parts: &Parts, offset: usize) -> (UrlRole, Range<usize>) {
    let Some((part, range)) = parts.iter().find(|(part, range)| {
        // Text that is typed at the start of a bare query belongs to the query, not to its empty path.
        (range.start..=range.end).contains(&offset)
            && !(*part == Part::Path && parts.get(Part::Query) == Some(0..url.len()))
    }) else {
        return (UrlRole::Authority, offset..offset);
    };
    match (part, find_parameters(url, parts, part, offset).filter(|parameters| parameters.start <= offset)) {
        (_, Some(parameters)) => {
            let pair = find_delimited_range(url, parameters, get_separator(part), offset);
            match memchr(b'=', &url[pair.clone()]).map(|key_len| pair.start + key_len) {
                Some(equals) if offset > equals => (UrlRole::Value(part), equals + 1..pair.end),
                equals => (UrlRole::Key(part), pair.start..equals.unwrap_or(pair.end)),
            }
        }
        (Part::Path, _) => (UrlRole::Segment, find_delimited_range(url, range, b'/', offset)),
        (Part::User | Part::Password, _) => (UrlRole::UserInfo(part), range),
        (Part::Fragment, _) => (UrlRole::Fragment, range),
        _ => (UrlRole::Authority, range),
    }
}

/// Returns the delimiter between the parameters of `part`.
pub(super) fn get_separator(part: Part) -> u8 {
    if part == Part::Path { b';' } else { b'&' }
}

/// Returns the range of the parameters of `part`. In a path, those are the matrix parameters of the segment at `offset`.
fn find_parameters(url: &[u8], parts: &Parts, part: Part, offset: usize) -> Option<Range<usize>> {
    if part != Part::Path || parts.family == SchemeFamily::Data {
        return parts.find_parameters(url, part);
    }
    let segment = find_delimited_range(url, parts.path(), b'/', offset);
    Some(segment.start + memchr(b';', &url[segment.clone()])? + 1..segment.end)
}

/// Returns the subrange of `within` that contains `offset` and is bounded by `delimiter` bytes of `url`.
fn find_delimited_range(url: &[u8], within: Range<usize>, delimiter: u8, offset: usize) -> Range<usize> {
    let start = memrchr(delimiter, &url[within.start..offset]).map_or(within.start, |index| within.start + index + 1);
    start..memchr(delimiter, &url[offset..within.end]).map_or(within.end, |len| offset + len)
}

/// Returns the offsets of the URL delimiters in `text[within]`. Delimiter characters that are data are excluded.
pub fn find_delimiters(text: &[u8], within: Range<usize>) -> Vec<usize> {
    let mut delimiters = Vec::new();
    let mut offset = within.start;
    while offset < within.end {
        let token = EncodedToken::find_token_at(text, offset);
        if let EncodedToken::Url { range, parts } = &token {
            let visible = offset.saturating_sub(range.start)..within.end.min(range.end).saturating_sub(range.start);
            let found = find_url_delimiters(&text[range.clone()], parts, visible);
            delimiters.extend(found.into_iter().map(|delimiter| range.start + delimiter));
        }
        offset = token.range().end.max(offset) + 1;
    }
    delimiters
}

fn find_url_delimiters(url: &[u8], parts: &Parts, within: Range<usize>) -> Vec<usize> {
    let mut delimiters = Vec::new();
    let mut previous_end = 0;
    for (part, range) in parts.iter() {
        delimiters.extend(previous_end..range.start);
        previous_end = range.end;
        let start = range.start.max(within.start);
        let Some(visible) = url.get(start..range.end.min(within.end)) else { continue };
        if part == Part::Path {
            let is_delimiter = |&offset: &usize| match url[offset] {
                b'=' => find_role(url, parts, offset).0 == UrlRole::Key(part),
                b';' => find_parameters(url, parts, part, offset).is_some(),
                _ => true,
            };
            delimiters.extend(memchr3_iter(b'/', b';', b'=', visible).map(|index| start + index).filter(is_delimiter));
        } else if let Some(parameters) = parts.find_parameters(url, part) {
            let is_delimiter = |&offset: &usize| match url[offset] {
                b'?' => offset + 1 == parameters.start,
                b'&' => offset >= parameters.start,
                b'=' => find_role(url, parts, offset).0 == UrlRole::Key(part),
                _ => false,
            };
            delimiters.extend((start..start + visible.len()).filter(is_delimiter));
        }
    }
    delimiters.retain(|offset| within.contains(offset));
    delimiters
}
