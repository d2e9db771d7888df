//! Rejoins URLs that a terminal, a text box or an email client wrapped across lines.

use std::{iter, mem, ops::Range};

use memchr::memrchr;
use unicode_width::UnicodeWidthChar;

use super::{TextScanner, ansi, extent};
use crate::{
    codec::class::ByteClass,
    layer::{Boundary, BoundaryPolicy, ChildKind, Edit},
    text::{lines, unicode},
};

pub(crate) struct RejoinResult {
    /// The edits that move each URL's continuations to its first line. They leave spaces, so line numbers do not
    /// change.
    pub edits: Vec<Edit>,
    /// The lines before this offset are final, regardless of later input.
    pub final_len: usize,
    /// The column at which the text is wrapped.
    pub wrap_column: usize,
}

/// Joins the wrapped URLs in `text`. The wrap column is the width of its widest line, and at least `min_wrap_column`.
pub(crate) fn join_wrapped_urls(text: &[u8], min_wrap_column: usize) -> RejoinResult {
    let (line_starts, mut rows): (Vec<_>, Vec<_>) =
        lines::iter_lines(text).map(|line| (line.text.start, split_cells(text, line.text))).unzip();
    let wrap_column = rows.iter().flatten().map(|cell| cell.columns.end).fold(min_wrap_column, usize::max);
    let mut edits = Vec::new();
    let mut last_joined_row = 0;
    let mut final_len = 0;
    for row in 0..rows.len() {
        if row > last_joined_row {
            final_len = line_starts[row];
        }
        for first in mem::take(&mut rows[row]).into_iter().filter(|cell| !cell.is_moved) {
            let below = rows[row + 1..].iter_mut().map_while(|cells| {
                let index = cells.binary_search_by_key(&first.left_border, |cell| cell.left_border).ok()?;
                Some(&mut cells[index]).filter(|cell| cell.right_border == first.right_border)
            });
            let segments = take_continuations(text, &first, below, wrap_column);
            if !segments.is_empty() {
                last_joined_row = last_joined_row.max(row + segments.len());
                let rest: Vec<_> = segments.iter().flat_map(|segment| strip_ansi(text, segment.clone())).collect();
                edits.push(Edit::new(first.last_word.end..first.last_word.end, rest));
                edits.extend(segments.into_iter().map(|segment| Edit::new(segment.clone(), vec![b' '; segment.len()])));
            }
        }
    }
    edits.sort_by_key(|edit| edit.span.start);
    RejoinResult { edits, final_len, wrap_column }
}

/// The words of one line between two borders, or of the entire line if it has no borders.
#[derive(Clone, Default)]
struct Cell {
    first_word: Range<usize>,
    last_word: Range<usize>,
    columns: Range<usize>,
    /// The column after the left border. `right_border` is the column of the right border.
    left_border: usize,
    right_border: Option<usize>,
    /// Whether the cell contains only a continuation of a URL from an earlier line.
    is_moved: bool,
}

impl Cell {
    fn is_one_word(&self) -> bool {
        self.first_word == self.last_word
    }

    /// Whether the first character of `below` would not fit in this cell of `text`. Without a right border, the cell
    /// ends at `wrap_column`.
    fn is_full(&self, text: &[u8], below: &Self, wrap_column: usize) -> bool {
        // A box has equal left and right padding.
        let padding = self.columns.start.min(below.columns.start) - self.left_border;
        let wrap_column = self.right_border.map_or(wrap_column, |border| border - padding);
        let next = unicode::decode_first_char(&text[below.first_word.clone()]).and_then(char::width).unwrap_or(1);
        // Two lines that end in the same column indicate the wrap column.
        self.columns.end + next > wrap_column || below.is_one_word() && below.columns.end == self.columns.end
    }
}

/// Returns the spans in `text` that continue the URL at the end of `first`. `cells` are the cells below `first`, and
/// those that are consumed entirely are marked as moved.
fn take_continuations<'a>(
    text: &[u8],
    first: &Cell,
    cells: impl Iterator<Item = &'a mut Cell>,
    wrap_column: usize,
) -> Vec<Range<usize>> {
    let mut segments = Vec::new();
    let mut above = first.clone();
    let mut is_in_angle_brackets = false;
    for cell in cells {
        let last_angle = text[above.last_word.clone()].iter().rfind(|byte| b"<>".contains(byte));
        is_in_angle_brackets = last_angle.map_or(is_in_angle_brackets, |&angle| angle == b'<');
        let is_enclosed = is_in_angle_brackets && (cell.is_one_word() || text[cell.first_word.clone()].contains(&b'>'));
        let is_as_wide_as_first =
            !segments.is_empty() && above.columns.end == first.columns.end && !is_in_angle_brackets;
        if !is_enclosed && !is_as_wide_as_first && !above.is_full(text, cell, wrap_column) {
            break;
        }
        let word = strip_ansi(text, above.last_word.clone());
        let segment = strip_ansi(text, cell.first_word.clone());
        if starts_new_url(&word, &segment)
            || !is_enclosed && starts_unrelated_text(text, first, cell, &segment)
            || segments.is_empty() && !is_url_continued(&word, &segment)
        {
            break;
        }
        segments.push(cell.first_word.clone());
        cell.is_moved = cell.is_one_word();
        if !cell.is_moved || segment.contains(&b'>') {
            break;
        }
        above = cell.clone();
    }
    segments
}

fn find_urls(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    TextScanner::new(text, 0, BoundaryPolicy::TEXT.with_boundary(Boundary::Furthest))
        .filter(|child| child.kind == ChildKind::Input)
        .map(|url| url.value)
}

/// Whether a URL starts in `word` and would extend into `segment`.
fn is_url_continued(word: &[u8], segment: &[u8]) -> bool {
    find_urls(&[word, segment].concat()).any(|url| url.start < word.len() && url.end > word.len())
}

/// Whether `segment`, which follows `word`, starts a new URL. These do not: `ps://a` after `htt`, a path, `www.a` after
/// `https://`, and the value of a key.
fn starts_new_url(word: &[u8], segment: &[u8]) -> bool {
    let is_split_scheme =
        |scheme: &[u8]| (1..6).any(|len| word.ends_with(&scheme[..len]) && segment.starts_with(&scheme[len..]));
    let is_host = segment.starts_with(b"www.") && (word.ends_with(b"//") || word.ends_with(b"%2F"));
    !(segment.starts_with(b"/") || is_host || is_split_scheme(b"https://") || is_split_scheme(b"http://"))
        && find_urls(segment).next().is_some_and(|url| !b"=/".occurs_in(&segment[..url.start]))
}

/// Whether `cell`, whose first word is `segment`, looks like a prompt, a sentence or the log line after `first`. If so,
/// the URL reached the wrap column by coincidence.
fn starts_unrelated_text(text: &[u8], first: &Cell, cell: &Cell, segment: &[u8]) -> bool {
    let is_prompt = segment == b"$" || segment.contains(&b'@') && matches!(segment, [.., b'$' | b'#']);
    let is_json = segment.starts_with(b"{\"");
    let is_bullet = matches!(segment, b"#" | b"%" | b"-" | b"*" | b"//");
    let is_label = segment.starts_with(b"[") && !segment.contains(&b'=');
    let is_capitalised =
        matches!(segment, [b'A'..=b'Z', rest @ ..] if rest.len() > 2 && rest.iter().all(u8::is_ascii_lowercase));
    let is_similar = |(left, right): (&u8, &u8)| left == right || left.is_ascii_digit() && right.is_ascii_digit();
    let first_word = &text[first.first_word.clone()];
    let is_next_row =
        !first.is_one_word() && first_word.len() == segment.len() && iter::zip(first_word, segment).all(is_similar);
    is_prompt || is_json || !cell.is_one_word() && (is_bullet || is_label || is_capitalised || is_next_row)
}

/// Returns each character in `span` of `text` with its byte range, skipping ANSI sequences.
fn iter_visible_chars(text: &[u8], span: Range<usize>) -> impl Iterator<Item = (char, Range<usize>)> {
    let text = &text[..span.end];
    let mut offset = span.start;
    iter::from_fn(move || {
        while *text.get(offset)? == ansi::ESC
            && let Some((end, _)) = ansi::parse_sequence(text, offset)
        {
            offset = end;
        }
        let start = offset;
        let character = unicode::decode_first_char(&text[offset..]).unwrap_or('?');
        offset += character.len_utf8();
        Some((character, start..offset))
    })
}

fn strip_ansi(text: &[u8], span: Range<usize>) -> Vec<u8> {
    iter_visible_chars(text, span).flat_map(|(_, char_span)| &text[char_span]).copied().collect()
}

/// The fast path for a `line` of printable ASCII without borders, in which each byte is one column.
fn parse_ascii_cell(text: &[u8], line: Range<usize>) -> Option<Cell> {
    let start = line.clone().find(|&offset| text[offset] != b' ')?;
    let end = line.start + text[line.clone()].trim_ascii_end().len();
    Some(Cell {
        first_word: start..b" ".find_in_range(text, start..end),
        last_word: memrchr(b' ', &text[start..end]).map_or(start, |space| start + space + 1)..end,
        columns: start - line.start..end - line.start,
        ..Cell::default()
    })
}

fn split_cells(text: &[u8], line: Range<usize>) -> Vec<Cell> {
    if unicode::is_printable_ascii(&text[line.clone()]) && !b"|>".occurs_in(&text[line.clone()]) {
        return parse_ascii_cell(text, line).into_iter().collect();
    }
    let mut cells = Vec::new();
    let mut cell = Cell::default();
    let mut column = 0;
    let mut is_in_ascii_box = false;
    for (character, char_span) in iter_visible_chars(text, line.clone()) {
        let start = column;
        column += if character == '\t' { 8 - column % 8 } else { character.width().unwrap_or(0) };
        let is_leading = cells.is_empty() && cell.last_word.is_empty();
        let after = &text[char_span.end..line.end];
        is_in_ascii_box |= is_leading && character == '|' && after.trim_ascii_end().ends_with(b"|");
        let is_border = match character {
            '|' => is_in_ascii_box && (is_leading || after.trim_ascii_start().is_empty()),
            // `>` is the prefix of a quoted line in an email.
            '>' => is_leading && matches!(after, [b' ' | b'>', ..]),
            _ => extent::is_box_drawing(character),
        };
        if is_border {
            let closed = mem::replace(&mut cell, Cell { left_border: column, ..Cell::default() });
            cells.extend((!closed.last_word.is_empty()).then_some(Cell { right_border: Some(start), ..closed }));
        } else if !character.is_whitespace() {
            if cell.last_word.is_empty() {
                cell.first_word.start = char_span.start;
                cell.last_word.start = char_span.start;
                cell.columns.start = start;
            } else if start > cell.columns.end {
                cell.last_word.start = char_span.start;
            }
            cell.last_word.end = char_span.end;
            cell.columns.end = column;
            if cell.last_word.start == cell.first_word.start {
                cell.first_word.end = char_span.end;
            }
        }
    }
    cells.extend((!cell.last_word.is_empty()).then_some(cell));
    cells
}
