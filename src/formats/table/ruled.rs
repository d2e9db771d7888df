//! Markdown, psql and mysql tables: `|` tables with a rule line under the header. They can start anywhere in a text.

use std::borrow::Cow;

use memchr::memchr_iter;

use super::{delimited::Cells, row::Row};
use crate::text::find_trimmed_range;

/// Whether `line` is a rule such as `|---|:-:|`, `----+----` or `+----+`. It may be quoted with `>`.
pub(crate) fn is_rule(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=+|:> \t".contains(byte))
        && line.iter().any(|byte| b"-=".contains(byte))
        && line.iter().any(|byte| b"+|".contains(byte))
}

/// Whether `rule` underlines `header`. Without a `|` in `header`, only psql's rule of equal or greater width matches.
pub(crate) fn is_rule_under(header: &[u8], rule: &[u8]) -> bool {
    if header.contains(&b'|') {
        return is_rule(rule);
    }
    rule.len() >= header.len() && rule.iter().all(|&byte| byte == b'-')
}

pub(super) fn has_border(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"|")
}

pub(super) fn parse_cells(header: &[u8]) -> Row<'_> {
    let cells =
        split_cells(header, has_border(header), None).into_iter().map(|cell| Cow::from(&header[cell])).collect();
    Row { text: header, delimiter: b'|', cells }
}

/// Returns the cells of `row` without their padding, and without the outer borders if `is_bordered`. A `|` with no
/// preceding space is data if that gives `column_count` cells.
pub(super) fn split_cells(row: &[u8], is_bordered: bool, column_count: Option<usize>) -> Cells {
    let padded_cells = split_at_bars(row, is_bordered, |before| before.last().is_none_or(u8::is_ascii_whitespace));
    if column_count == Some(padded_cells.len()) {
        return padded_cells;
    }
    split_at_bars(row, is_bordered, |before| !before.ends_with(b"\\"))
}

/// Splits `row` at each `|` for whose preceding text `is_delimiter` returns true.
fn split_at_bars(row: &[u8], is_bordered: bool, is_delimiter: fn(&[u8]) -> bool) -> Cells {
    let mut cells = Cells::new();
    let mut start = 0;
    for end in memchr_iter(b'|', row).filter(|&offset| is_delimiter(&row[..offset])).chain([row.len()]) {
        let content = find_trimmed_range(&row[start..end]);
        let is_outside_border = is_bordered && content.is_empty() && (start == 0 || end == row.len());
        if !is_outside_border {
            cells.push(start + content.start..start + content.end);
        }
        start = end + 1;
    }
    cells
}
