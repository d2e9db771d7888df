//! Splits a CSV row into cells.

use std::ops::Range;

use memchr::memchr_iter;
use smallvec::SmallVec;

use crate::{
    codec::class::ByteClass,
    layer::{Escapes, Escaping, Unescaped, prefix_bytes},
};

pub(crate) const DELIMITERS: [u8; 4] = *b"\t;|,";

const QUOTED: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"\"",
    parse_escape: |text, offset| text[offset..].starts_with(b"\"\"").then_some((Unescaped::Byte(b'"'), offset + 2)),
    escape: |text, _| prefix_bytes(text, b'"', b"\""),
});

pub(crate) type Cells = SmallVec<Range<usize>, 16>;

/// Splits the first row of `text` at `delimiter`. Returns its cells, with their quotes, and whether a line ending
/// terminates the row.
pub(crate) fn split_cells(text: &[u8], delimiter: u8) -> (Cells, bool) {
    let mut cells = Cells::new();
    let mut start = 0;
    // A BOM and blank lines before the row are part of its first cell.
    let mut offset = text.len() - text.trim_prefix("\u{FEFF}".as_bytes()).len();
    offset += text[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    loop {
        // A doubled quote closes the quoted text and opens it again.
        while text.get(offset) == Some(&b'"') {
            offset = text.len().min(b"\"".find_from(text, offset + 1) + 1);
        }
        let end = [delimiter, b'\r', b'\n'].find_from(text, offset);
        cells.push(start..end);
        if text.get(end) != Some(&delimiter) {
            return (cells, end < text.len());
        }
        start = end + 1;
        offset = start;
    }
}

pub(crate) fn has_paired_quotes(text: &[u8]) -> bool {
    memchr_iter(b'"', text).count().is_multiple_of(2)
}

/// Returns the span of `cell` in `row` without its quotes, and its escaping.
pub(super) fn get_content(row: &[u8], cell: Range<usize>) -> (Range<usize>, Escaping) {
    if let [b'"', .., b'"'] = row[cell.clone()] {
        (cell.start + 1..cell.end - 1, QUOTED)
    } else {
        (cell, Escaping::Plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_cells_matches_the_csv_crate() {
        let read_rows = |text: &str| -> Vec<csv::StringRecord> {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).from_reader(text.as_bytes()).records().flatten().collect()
        };
        let tokens = ["a", "text of over 16 bytes", " ", ",", ",", "\"", "\"", "\"\"", "\n", "\r\n", ";"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let prefix = rng.choice(["a", ",", "\"", "\u{FEFF}\"", "\r\n\""]).unwrap();
            let text = (0..rng.usize(..10)).fold(prefix.to_owned(), |text, _| text + rng.choice(tokens).unwrap());
            let (cells, is_closed) = split_cells(text.as_bytes(), b',');
            let unquoted = cells.iter().map(|cell| match &text[cell.clone()] {
                "" => String::new(),
                raw => read_rows(raw)[0][0].to_owned(),
            });
            assert_eq!(read_rows(&text)[0], unquoted.collect::<Vec<_>>(), "{text:?}");
            assert_eq!(is_closed, read_rows(&format!("{text}a")).len() > 1, "{text:?}");
        }
    }
}
