//! A body with `Transfer-Encoding: chunked`: <https://www.rfc-editor.org/rfc/rfc9112#section-7.1>

use std::ops::Range;

use crate::{
    layer::{Concatenation, Edit, Escaping, RawChunk},
    text::lines,
};

pub(super) struct Chunk {
    /// The hexadecimal size that starts the chunk.
    size: Range<usize>,
    data: Range<usize>,
    /// The offset of the next chunk.
    end: usize,
}

pub(super) enum Framing {
    /// There are no chunk sizes. `curl -i` prints the header, but decodes the body.
    None,
    /// The chunks that have data, and the end of the last chunk's `0` line.
    Chunks(Vec<Chunk>, usize),
    /// The text ends before the last chunk.
    Incomplete,
    /// The sizes do not match the data, as after a conversion of line endings.
    Invalid,
}

/// Returns the number of digits and the size, if `line` starts a chunk.
fn parse_size(line: &[u8]) -> Option<(usize, usize)> {
    let digits = line.split(|&byte| byte == b';').next()?.trim_ascii_end();
    let size = usize::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    Some((digits.len(), size))
}

/// Parses the body that starts at `start` in `text`.
pub(super) fn parse_framing(text: &[u8], start: usize) -> Framing {
    let mut chunks = Vec::new();
    let mut offset = start;
    while let Some(line) = lines::find_line_at(text, offset) {
        let Some((digit_count, size)) = parse_size(&text[line.text.clone()]) else {
            return if chunks.is_empty() { Framing::None } else { Framing::Invalid };
        };
        if size == 0 {
            return Framing::Chunks(chunks, line.text.end);
        }
        let data = line.end..line.end.saturating_add(size);
        let Some(terminator) = lines::find_line_at(text, data.end) else { break };
        if !terminator.text.is_empty() {
            return Framing::Invalid;
        }
        chunks.push(Chunk { size: offset..offset + digit_count, data, end: terminator.end });
        offset = terminator.end;
    }
    Framing::Incomplete
}

/// Returns the data of `chunks`, which must not be empty.
pub(super) fn join_chunks(text: &[u8], chunks: &[Chunk]) -> Concatenation {
    Concatenation::new(text, chunks.iter().map(|chunk| RawChunk::new(chunk.data.clone(), Escaping::Plain)), b"")
}

/// Returns the edits that correct the sizes of `chunks` for the sorted `edits` of their data.
pub(super) fn update_sizes(chunks: &[Chunk], edits: &[Edit]) -> Vec<Edit> {
    let mut size_edits = Vec::new();
    for chunk in chunks {
        let first = edits.partition_point(|edit| edit.span.start < chunk.data.start);
        let chunk_edits = edits[first..].iter().take_while(|edit| edit.span.end <= chunk.data.end);
        let len_delta = chunk_edits.map(Edit::len_delta).sum();
        match chunk.data.len().saturating_add_signed(len_delta) {
            _ if len_delta == 0 => {}
            // A size of 0 would end the body.
            0 => size_edits.extend([chunk.size.start..chunk.data.start, chunk.data.end..chunk.end].map(Edit::removal)),
            size => size_edits.push(Edit::new(chunk.size.clone(), format!("{size:x}"))),
        }
    }
    size_edits
}
