//! Reading an input in chunks of complete lines.

use std::{ops::Range, time::Duration};

use super::source::{CHUNK_SIZE, Input, copy_to_mid_page, reject_compressed_input};
use crate::{
    cli::status::CliError,
    codec::line_ends::{LineStats, scan_lines},
    record::MAX_JSON_LEN,
    text::{MAX_LEN, lines},
};

pub struct ChunkReader {
    pub input: Input,
    /// The bytes that were read after the end of the last chunk.
    remainder: Vec<u8>,
    next_line: usize,
    is_in_long_line: bool,
    has_ended: bool,
    /// Whether the input starts like JSON, which has a higher line length limit. `None` before the first read.
    is_json: Option<bool>,
}

pub struct Chunk {
    /// The chunk's range in its buffer.
    pub span: Range<usize>,
    pub first_line: usize,
    pub kind: ChunkKind,
    pub has_cr_or_nul: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChunkKind {
    Lines,
    /// The start of a line that exceeds the length limit. The rest of that line is streamed, not buffered.
    LongLine,
    LongLineContinuation,
}

impl ChunkReader {
    pub fn new(input: Input) -> Self {
        Self { input, remainder: Vec::new(), next_line: 1, is_in_long_line: false, has_ended: false, is_json: None }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Reads the complete lines that are available into `buffer`. Returns `None` at the end of the input, or if no data
    /// arrives within `timeout`.
    pub fn read_chunk(&mut self, buffer: &mut Vec<u8>, timeout: Option<Duration>) -> Result<Option<Chunk>, CliError> {
        let start = copy_to_mid_page(&self.remainder, buffer).start;
        let mut buffered_len = self.remainder.len();
        let mut complete_len = lines::find_complete_lines_end(&self.remainder);
        while complete_len == 0
            && buffered_len <= self.max_buffered_len(&buffer[start..start + buffered_len])
            && !self.has_ended
        {
            if let Some(timeout) = timeout
                && self.input.poll_timed_out(timeout)?
            {
                self.remainder = buffer[start..start + buffered_len].to_vec();
                return Ok(None);
            }
            let len = self.input.read(buffer, start + buffered_len)?;
            if self.is_json.is_none() {
                reject_compressed_input(&buffer[start..start + buffered_len + len])?;
                self.is_json = Some(starts_like_json(&buffer[start..start + buffered_len + len]));
            }
            // The last buffered byte may be a CR that is only now known to end a line.
            let search_start = buffered_len.saturating_sub(1);
            buffered_len += len;
            complete_len = match lines::find_complete_lines_end(&buffer[start..][search_start..buffered_len]) {
                0 => 0,
                end => search_start + end,
            };
            self.has_ended = len == 0;
        }

        let buffer = &buffer[start..];
        let (kind, len) = match (self.is_in_long_line, complete_len) {
            (false, 0) if self.has_ended => (ChunkKind::Lines, buffered_len),
            (false, 0) => (ChunkKind::LongLine, buffered_len - 1),
            (false, _) => (ChunkKind::Lines, complete_len),
            (true, 0) => (ChunkKind::LongLineContinuation, buffered_len - usize::from(!self.has_ended)),
            (true, _) => (
                ChunkKind::LongLineContinuation,
                lines::find_line_at(&buffer[..buffered_len], 0).map_or(buffered_len, |line| line.end),
            ),
        };
        self.is_in_long_line = kind != ChunkKind::Lines && complete_len == 0;
        self.remainder.clear();
        self.remainder.extend_from_slice(&buffer[len..buffered_len]);
        let LineStats { terminator_count, has_cr_or_nul } = scan_lines(&buffer[..len], b'\n');
        let chunk = Chunk { span: start..start + len, first_line: self.next_line, kind, has_cr_or_nul };
        self.next_line += if has_cr_or_nul { lines::count_line_endings(&buffer[..len]) } else { terminator_count };
        Ok(Some(chunk).filter(|chunk| !chunk.span.is_empty()))
    }

    fn max_buffered_len(&self, line: &[u8]) -> usize {
        match self.is_in_long_line {
            true => CHUNK_SIZE,
            false if self.is_json == Some(true) || starts_like_json(line) => MAX_JSON_LEN + 1,
            false => MAX_LEN + 1,
        }
    }
}

fn starts_like_json(text: &[u8]) -> bool {
    matches!(text[..text.len().min(256)].trim_ascii_start(), [b'{' | b'[', ..])
}
