//! The first lines of an input, from which its format is detected.

use crate::{
    formats::table::{self, Row},
    text::lines::{self, LineSpan},
};

pub(super) const MAX_SAMPLE_LINES: usize = 100;
const MAX_SAMPLE_BYTES: usize = 64 << 10;

/// Returns the length of the sample at the start of `text`, or `None` if `text` is shorter than a full sample.
pub(crate) fn measure_sample(text: &[u8]) -> Option<usize> {
    let head = &text[..text.len().min(MAX_SAMPLE_BYTES)];
    let last_line = lines::iter_lines(head).nth(MAX_SAMPLE_LINES - 1).filter(|line| line.end < MAX_SAMPLE_BYTES);
    if let Some(line) = last_line {
        return Some(line.end);
    }
    if head.len() < MAX_SAMPLE_BYTES {
        return None;
    }
    Some(match lines::find_complete_lines_end(head) {
        0 => MAX_SAMPLE_BYTES,
        len => len,
    })
}

/// The result depends on a line that has not been read yet.
pub(super) struct IncompleteInput;

/// Reading past the end of an incomplete sample is an error, so no result can depend on the buffered length.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub text: &'a [u8],
    pub is_complete: bool,
}

impl<'a> Sample<'a> {
    pub fn read_line(self, offset: usize) -> Result<Option<LineSpan>, IncompleteInput> {
        match lines::find_line_at(self.text, offset) {
            None if !self.is_complete => Err(IncompleteInput),
            line => Ok(line),
        }
    }

    /// Reads the row at `offset`, and moves `offset` past it. A quoted cell may span several lines.
    pub fn read_row(self, offset: &mut usize, delimiter: u8) -> Result<Option<Row<'a>>, IncompleteInput> {
        let Some(line) = self.read_line(*offset)? else { return Ok(None) };
        let mut end = line.text.end;
        if !table::has_paired_quotes(&self.text[line.text]) {
            let (cells, is_closed) = table::split_cells(&self.text[*offset..], delimiter);
            let row_end = *offset + cells[cells.len() - 1].end;
            if !is_closed && !self.is_complete {
                return Err(IncompleteInput);
            }
            if is_closed || table::has_paired_quotes(&self.text[*offset..row_end]) {
                end = row_end;
            }
        }
        let row = Row::parse(&self.text[*offset..end], delimiter);
        *offset = lines::find_line_at(self.text, end).map_or(end, |line| line.end);
        Ok(Some(row))
    }

    /// Reads up to `max_count` rows from `offset` on. Leading blank lines are skipped, and a later blank line ends the
    /// rows.
    pub fn read_rows(
        self,
        mut offset: usize,
        delimiter: u8,
        max_count: usize,
    ) -> Result<Vec<Row<'a>>, IncompleteInput> {
        let mut rows = Vec::new();
        while rows.len() < max_count
            && let Some(row) = self.read_row(&mut offset, delimiter)?
        {
            if !row.is_blank() {
                rows.push(row);
            } else if !rows.is_empty() {
                break;
            }
        }
        Ok(rows)
    }
}
