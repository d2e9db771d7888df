//! A line in a list of URLs. Unlike a URL in text, it may be relative, and may contain spaces and trailing punctuation.

mod classify;
mod delimiters;

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2_iter};

use super::plain::{TextKind, TextScanner, detect_escaping, extent, visit_without_ansi};
use crate::{
    codec::{
        class::ByteClass,
        find::find_first_non_member,
        set::{AsciiSet, PRINTABLE},
    },
    layer::{
        Ambiguity, Boundary, BoundaryPolicy, Child, ChildKind, ChildVisitor, Escaping, Layer, LookupOptions,
        SpacePolicy,
    },
    text::{Limit, find_trimmed_range, unicode},
    uri::{heuristics::starts_as_query, is_absolute, is_key},
};

pub(crate) use self::classify::{UrlShape, detect_url_shape};
pub(crate) use self::delimiters::Delimiters;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListLine {
    Url,
    /// Most lines contain these delimiters, so the list could be a table with no header.
    UrlOrRow(Delimiters),
    /// The entire line is one URL, regardless of its content.
    Whole,
}

/// The URL that a line starts with.
struct LeadingUrl {
    shape: UrlShape,
    /// The span up to a tab or a box-drawing character.
    cell: Range<usize>,
    /// If a space may end the URL, the offset from which to search for that space.
    ambiguous_from: Option<usize>,
}

/// Returns the offset of the last `&key=` in `cell`, if the text after the first space continues the query of
/// `first_word`.
fn find_query_continuation(cell: &[u8], first_word: &[u8]) -> Option<usize> {
    let rest = &cell[first_word.len()..];
    let has_second_url = || {
        rest.split(|&byte| byte == b' ').any(|word| word.starts_with(b"/") || word.contains(&b'?'))
            || rest.split(|byte| b" \"'(<".contains(byte)).any(is_absolute)
    };
    let starts_pair =
        |pair: &[u8]| pair[b"=& ".find_from(pair, 0)..].starts_with(b"=") && is_key(&pair[..b"=".find_from(pair, 0)]);
    let offset = memchr_iter(b'&', rest).rfind(|&offset| starts_pair(&rest[offset + 1..]))?;
    (first_word.contains(&b'?') && !has_second_url()).then_some(first_word.len() + offset)
}

/// Returns the URL at the start of `line`. If `is_forced`, any text up to a tab is accepted as a URL.
fn find_leading_url(line: &[u8], is_forced: bool) -> Option<LeadingUrl> {
    let start = find_trimmed_range(line).start;
    let text = line.trim_ascii();
    let plain_len = find_first_non_member(&const { PRINTABLE.without(b" ") }, text);
    let ends_cell = |&offset: &usize| {
        text[offset] == b'\t'
            || !is_forced && unicode::decode_first_char(&text[offset..]).is_some_and(extent::is_box_drawing)
    };
    // Every box-drawing character starts with the byte 0xE2.
    let mut candidates = memchr2_iter(b'\t', 0xE2, &text[plain_len..]).map(|index| plain_len + index);
    let cell = text[..candidates.find(ends_cell).unwrap_or(text.len())].trim_ascii_end();
    let word = &cell[..b" ".find_from(cell, plain_len.min(cell.len()))];
    let make_result =
        |shape, ambiguous_from| Some(LeadingUrl { shape, cell: start..start + cell.len(), ambiguous_from });
    if is_forced || cell.is_empty() {
        return make_result(UrlShape::Absolute, None).filter(|_| !cell.is_empty());
    }
    let Some(shape) = detect_url_shape(text, word.len()) else {
        return make_result(UrlShape::FileName, None).filter(|_| classify::is_file_name(text));
    };
    if cell.len() == word.len() {
        return make_result(shape, None);
    }
    let is_form = shape == UrlShape::Relative && starts_as_query(word);
    let is_plain_path = matches!(word[0], b'/' | b'.') && !b"?#".occurs_in(word);
    if !is_form && !is_plain_path {
        let search_start = find_query_continuation(cell, word).unwrap_or(0);
        let ambiguous_from = cell[search_start..].contains(&b' ').then_some(start + search_start);
        return make_result(shape, ambiguous_from).filter(|_| word[0] != b'#');
    }
    // `/a b` and `q=green tea` are URLs, but a command or a log's `key=value` pairs are not.
    let is_pair = |word: &[u8]| memchr(b'=', word).is_some_and(|len| is_key(&word[..len]));
    let is_flag = |word: &[u8]| matches!(word, [b'-', b'-' | b'a'..=b'z', ..]);
    let scan_start = if is_form && !word.contains(&b'&') { 0 } else { word.len() };
    let is_text = cell[word.len()..].split(|&byte| byte == b' ').any(|word| is_pair(word) || is_flag(word))
        || TextScanner::new(cell, scan_start, BoundaryPolicy::TEXT).any(|child| child.kind == ChildKind::Input);
    make_result(shape, None).filter(|_| !is_text)
}

pub(crate) fn starts_with_url(line: &[u8]) -> bool {
    line.starts_with(b"https://") || find_leading_url(line, false).is_some()
}

impl ListLine {
    /// Whether `line` is one URL under `boundary_policy`, apart from surrounding whitespace.
    pub fn is_single_url(self, line: &[u8], boundary_policy: BoundaryPolicy) -> bool {
        find_leading_url(line, self == Self::Whole).is_some_and(|url| {
            url.cell.len() == line.trim_ascii().len()
                && (url.ambiguous_from.is_none() || boundary_policy.spaces != SpacePolicy::EndUrl)
        })
    }

    fn as_static(self) -> &'static Self {
        static ROWS: [ListLine; Delimiters::SET_COUNT] = {
            let mut rows = [ListLine::Url; Delimiters::SET_COUNT];
            let mut index = 0;
            while index < rows.len() {
                rows[index] = ListLine::UrlOrRow(Delimiters(index));
                index += 1;
            }
            rows
        };
        match self {
            Self::Url => &Self::Url,
            Self::UrlOrRow(delimiters) => &ROWS[delimiters.0],
            Self::Whole => &Self::Whole,
        }
    }
}

impl Layer for ListLine {
    fn unsafe_url_bytes(&self) -> AsciiSet {
        AsciiSet::EMPTY
    }

    fn visit_children(
        &self,
        line: &[u8],
        LookupOptions { boundary_policy, .. }: LookupOptions,
        visit: &mut ChildVisitor,
    ) -> Result<bool, Limit> {
        if *self != Self::Whole && visit_without_ansi(line, self.as_static(), visit)? {
            return Ok(true);
        }
        // `extract` and `clean` skip a line whose shape is `UrlShape::FileName`.
        let is_accepted =
            |url: &LeadingUrl| url.shape != UrlShape::FileName || boundary_policy.spaces != SpacePolicy::EndUrl;
        let Some(LeadingUrl { mut cell, ambiguous_from, .. }) =
            find_leading_url(line, *self == Self::Whole).filter(is_accepted)
        else {
            return TextScanner::new(line, 0, boundary_policy).try_for_each(|child| visit(&child)).map(|()| true);
        };
        let mut ambiguity = None;
        let mut resume_offset = cell.end;
        let mut escaping = if *self == Self::Whole {
            Escaping::Plain
        } else {
            detect_escaping::detect_standalone_escaping(&line[cell.clone()])
        };
        let row_delimiter = match self {
            Self::UrlOrRow(delimiters) => delimiters.find_in(&line[cell.clone()]).map(|offset| cell.start + offset),
            _ => None,
        };
        if let Some(search_start) = ambiguous_from {
            ambiguity = Some(Ambiguity::Space);
            if !includes_spaces(line, &cell, boundary_policy) {
                let extent = extent::find_extent(line, search_start, boundary_policy);
                resume_offset = extent.resume_offset.min(cell.end);
                cell.end = extent.end.min(cell.end);
                ambiguity = extent.ambiguity.filter(|_| boundary_policy.spaces == SpacePolicy::EndUrl).or(ambiguity);
                escaping = detect_escaping::detect_embedded_escaping(&line[cell.clone()]);
            }
        }
        if let Some(offset) = row_delimiter.filter(|&offset| offset <= cell.end) {
            ambiguity = Some(Ambiguity::Delimiter(line[offset]));
            if boundary_policy.boundary == Boundary::Nearest {
                cell.end = offset;
                resume_offset = offset;
            }
        }
        if !cell.is_empty() {
            visit(&extent::make_url(cell, escaping, ambiguity))?;
        }
        if *self != Self::Whole && resume_offset < line.len() {
            visit(&Child::from_region(resume_offset..line.len(), &TextKind::Line))?;
        }
        Ok(true)
    }
}

/// Whether the URL in the span `cell` of `line` extends across spaces under `boundary_policy`.
fn includes_spaces(line: &[u8], cell: &Range<usize>, boundary_policy: BoundaryPolicy) -> bool {
    match (boundary_policy.spaces, boundary_policy.boundary) {
        (SpacePolicy::EndUrl, _) | (SpacePolicy::Ambiguous, Boundary::Nearest) => false,
        (SpacePolicy::Ambiguous, Boundary::Furthest) => true,
        _ => !line[cell.clone()].split(|byte| b" \"".contains(byte)).skip(1).any(is_absolute),
    }
}
