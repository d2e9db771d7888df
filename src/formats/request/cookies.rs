//! The cookies in a `Cookie` or `Set-Cookie` header.

use std::{collections::HashSet, ops::Range, sync::Arc};

use crate::{
    codec::class::{ByteClass, SplitRanges},
    layer::{Child, ChildKind, Concatenation, Edit, EditError, Escaping, GroupLevel, RawChunk},
    uri::heuristics::is_one_of,
};

pub(crate) const HEADERS: &[&str] = &["cookie", "set-cookie"];

pub(super) fn is_header(part: &Child, text: &[u8]) -> bool {
    part.kind == ChildKind::Header && is_one_of(&part.decode_key(text), HEADERS)
}

pub(super) fn is_set_cookie(header: &Child, text: &[u8]) -> bool {
    header.decode_key(text).eq_ignore_ascii_case(b"set-cookie")
}

/// Returns the spans of each cookie's name and value in the header `value`. A cookie without `=` has an empty name. If
/// `is_set_cookie`, attributes are skipped.
pub(crate) fn split_cookies(value: &[u8], is_set_cookie: bool) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    // Only attributes follow the first pair of a `Set-Cookie`. Chrome joins several headers with line breaks.
    let starts_header = move |segment: &Range<usize>| segment.start == 0 || value[segment.start - 1] == b'\n';
    SplitRanges::new(*b";\n", value, 0..value.len())
        .filter(move |segment| !is_set_cookie || starts_header(segment))
        .filter_map(|segment| {
            let start = segment.end - value[segment.clone()].trim_ascii_start().len();
            let end = start + value[segment].trim_ascii().len();
            let equals_offset = b"=".find_in_range(value, start..end);
            (start < end).then_some(if equals_offset < end {
                (start..equals_offset, equals_offset + 1..end)
            } else {
                (start..start, start..end)
            })
        })
}

pub(super) fn parse_header(header: &Child, text: &[u8]) -> Vec<Child> {
    // In a HAR, the cookie's percent-encoding is nested in JSON escaping.
    let header =
        if matches!(header.escaping, Escaping::Plain) { header.clone() } else { unescape_header(header, text) };
    let shift_span = |span: Range<usize>| header.value.start + span.start..header.value.start + span.end;
    let make_cookie = |(key, value)| Child {
        key: shift_span(key),
        level: GroupLevel::InGroup,
        mapped_text: header.mapped_text.clone(),
        ..Child::new(ChildKind::Cookie, shift_span(value), Escaping::Percent)
    };
    split_cookies(&header.source(text)[header.value.clone()], is_set_cookie(&header, text)).map(make_cookie).collect()
}

fn unescape_header(header: &Child, text: &[u8]) -> Child {
    let mapped_text = Concatenation::new(text, [RawChunk::new(header.value.clone(), header.escaping)], b"");
    let implied_key = if is_set_cookie(header, text) { "Set-Cookie" } else { "Cookie" };
    Child::from_mapped_text(ChildKind::Header, Arc::new(mapped_text)).with_implied_key(implied_key)
}

/// Removes `cookies` from the `headers` of `text`. Returns the headers that would become empty, and the edits of the
/// other headers.
pub(super) fn remove_cookies(
    text: &[u8],
    headers: Vec<Child>,
    cookies: &[Child],
) -> Result<(Vec<Child>, Vec<Edit>), EditError> {
    let get_span = |cookie: &Child| cookie.map_span(cookie.value.clone());
    let removed_spans: HashSet<_> = cookies.iter().map(get_span).collect();
    let mut emptied_headers = Vec::new();
    let mut edits = Vec::new();
    for header in headers {
        let header_cookies = parse_header(&header, text);
        let Some(first_kept) = header_cookies.iter().position(|cookie| !removed_spans.contains(&get_span(cookie)))
        else {
            emptied_headers.extend((!header_cookies.is_empty()).then_some(header));
            continue;
        };
        let leading_span = (first_kept > 0).then(|| header_cookies[0].key.start..header_cookies[first_kept].key.start);
        let later_pairs = header_cookies[first_kept..]
            .array_windows()
            .filter(|[_, cookie]| removed_spans.contains(&get_span(cookie)));
        let spans =
            leading_span.into_iter().chain(later_pairs.map(|[previous, cookie]| previous.value.end..cookie.value.end));
        edits.extend(header_cookies[0].map_edits(spans.map(Edit::removal).collect())?);
    }
    Ok((emptied_headers, edits))
}
