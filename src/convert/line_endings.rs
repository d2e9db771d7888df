//! Normalizes the line endings in a chunk of a stream.

use memchr::{memchr, memrchr};

use super::{Options, Place};
use crate::{codec::line_ends, text::unicode};

pub(super) struct NormalizedChunk<'a> {
    /// The chunk with each CRLF line ending replaced by LF. A lone CR becomes LF when encoding, and is preserved when
    /// decoding.
    pub text: &'a [u8],
    /// The bytes that end a line in `text`.
    pub line_ends: &'static [u8],
    /// The offset of the first NUL, if NUL is invalid in this framing.
    pub first_nul: Option<usize>,
    /// The number of terminators in `text`, if they are all the same byte.
    line_count: Option<usize>,
}

impl<'a> NormalizedChunk<'a> {
    pub fn new(text: &'a [u8], options: &Options, scratch: &'a mut Vec<u8>) -> Self {
        let stats = line_ends::scan_lines(text, options.terminator());
        let line_ends = if options.terminator() == 0 { b"\0" } else { b"\n" };
        let unchanged = Self { text, line_ends, first_nul: None, line_count: Some(stats.terminator_count) };
        if !stats.has_cr_or_nul || !options.normalizes_crlf() {
            return unchanged;
        }

        scratch.clear();
        line_ends::normalize_crlf(text, scratch);
        if !options.is_line_based() || !line_ends::scan_lines(scratch, b'\n').has_cr_or_nul {
            return Self { text: scratch, ..unchanged };
        }

        if !options.is_decoding() {
            for byte in scratch.iter_mut().filter(|byte| **byte == b'\r') {
                *byte = b'\n';
            }
        }
        Self { text: scratch, line_ends: options.separator_bytes(), first_nul: memchr(0, scratch), line_count: None }
    }

    /// Returns the location after the chunk, given that it begins at `start`.
    pub fn compute_end_location(&self, start: Place) -> Place {
        let Some(count) = self.line_count else { return start.advance_over(self.text, self.line_ends) };
        let last_end = if count == 0 { None } else { memrchr(self.line_ends[0], self.text) };
        match last_end {
            Some(end) => Place { line: start.line + count, column: 1 + unicode::count_chars(&self.text[end + 1..]) },
            None => Place { column: start.column + unicode::count_chars(self.text), ..start },
        }
    }
}
