//! Splits text into lines. A line ends at LF, CRLF or a lone CR.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter, memrchr2};

use crate::codec::find::find_byte_offsets;

/// The location of a line in its input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LineSpan {
    /// The range of the line without its terminator.
    pub text: Range<usize>,
    /// The offset of the next line.
    pub end: usize,
}

impl LineSpan {
    #[inline]
    fn from_content(input: &[u8], text: Range<usize>) -> Self {
        let ending_len = match input[text.end..] {
            [] => 0,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        Self { end: text.end + ending_len, text }
    }
}

/// Returns the line of `text` that starts at `start`, or `None` at the end of `text`.
#[inline]
pub(crate) fn find_line_at(text: &[u8], start: usize) -> Option<LineSpan> {
    let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
    Some(LineSpan::from_content(text, start..start + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())))
}

/// Yields each line of `text`. The last line may be unterminated.
pub(crate) fn iter_lines(text: &[u8]) -> impl Iterator<Item = LineSpan> {
    const BATCH_LEN: usize = 16 << 10;
    let find_endings =
        |(index, batch)| find_byte_offsets(*b"\n\r", batch).into_iter().map(move |offset| index * BATCH_LEN + offset);
    let mut ends = text.chunks(BATCH_LEN).enumerate().flat_map(find_endings);
    let mut start = 0;
    std::iter::from_fn(move || {
        if start == text.len() {
            return None;
        }
        let mut end = ends.next().unwrap_or(text.len());
        // Skip the LF of the previous line's CRLF.
        if end < start {
            end = ends.next().unwrap_or(text.len());
        }
        let line = LineSpan::from_content(text, start..end);
        start = line.end;
        Some(line)
    })
}

/// Returns the range of the line of `text` that contains `offset`, without its terminator.
pub(crate) fn find_line_containing(text: &[u8], offset: usize) -> Range<usize> {
    let is_inside_crlf = offset > 0 && text[offset - 1..].starts_with(b"\r\n");
    let offset = offset - usize::from(is_inside_crlf);
    let start = memrchr2(b'\n', b'\r', &text[..offset]).map_or(0, |end| end + 1);
    start..memchr2(b'\n', b'\r', &text[offset..]).map_or(text.len(), |len| offset + len)
}

pub(crate) fn count_line_endings(text: &[u8]) -> usize {
    if memchr(b'\r', text).is_none() {
        return memchr_iter(b'\n', text).count();
    }
    memchr2_iter(b'\n', b'\r', text).filter(|&offset| !text[offset..].starts_with(b"\r\n")).count()
}

/// Returns the length of the complete lines in `chunk`. A trailing CR is excluded, since an LF may follow it.
pub(crate) fn find_complete_lines_end(chunk: &[u8]) -> usize {
    memrchr2(b'\n', b'\r', chunk.trim_suffix(b"\r")).map_or(0, |end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &[u8] = b"a\r\nb\rc\n\nd";

    #[test]
    fn lf_crlf_and_cr_each_end_one_line() {
        let actual: Vec<_> = iter_lines(TEXT).map(|line| (line.text, line.end)).collect();
        assert_eq!(actual, [(0..1, 3), (3..4, 5), (5..6, 7), (7..7, 8), (8..9, 9)]);
        assert_eq!(count_line_endings(TEXT), 4);
    }

    #[test]
    fn finds_containing_line_for_every_offset() {
        for line in iter_lines(TEXT) {
            for offset in line.text.start..line.end {
                assert_eq!(find_line_containing(TEXT, offset), line.text);
            }
        }
    }

    #[test]
    fn complete_lines_never_end_inside_crlf() {
        assert_eq!([2, 3, 5, 6].map(|len| find_complete_lines_end(&TEXT[..len])), [0, 3, 3, 5]);
    }
}
