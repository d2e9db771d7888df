//! A reader that strips a BOM and transcodes UTF-16 to UTF-8.

use std::{
    io::{self, BufRead, Cursor, Read},
    sync::{Arc, OnceLock},
};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::text::lines;

const CHUNK_SIZE: usize = 64 << 10;

/// Input without a BOM is unchanged. Malformed UTF-16 is an error, whereas `encoding_rs_io` would silently write
/// U+FFFD.
pub struct Utf8Reader<R> {
    source: R,
    /// The bytes that have been read from `source` but not yet returned.
    output_buffer: Cursor<Vec<u8>>,
    state: State,
    /// Whether the input starts with a BOM. The first read sets it, possibly on another thread.
    has_bom: Arc<OnceLock<bool>>,
}

enum State {
    AtStart,
    Utf8,
    Utf16 { decoder: Decoder, line: usize },
    Ended,
    Malformed { line: usize },
}

impl<R: Read> Utf8Reader<R> {
    pub fn new(source: R, has_bom: Arc<OnceLock<bool>>) -> Self {
        Self { source, output_buffer: Cursor::default(), state: State::AtStart, has_bom }
    }

    fn read_chunk(&mut self) -> io::Result<Vec<u8>> {
        let mut chunk = vec![0; CHUNK_SIZE];
        let len = self.source.read(&mut chunk)?;
        chunk.truncate(len);
        Ok(chunk)
    }

    fn detect_encoding(&mut self) -> io::Result<()> {
        let mut head = self.read_chunk()?;
        // A read from a pipe may end inside the BOM.
        while let [0xEF] | [0xEF, 0xBB] | [0xFE | 0xFF] = head[..]
            && self.source.by_ref().take(1).read_to_end(&mut head)? > 0
        {}
        let (encoding, bom_len) = Encoding::for_bom(&head).unwrap_or((UTF_8, 0));
        self.has_bom.get_or_init(|| bom_len > 0);
        if encoding == UTF_8 {
            self.state = if head.is_empty() { State::Ended } else { State::Utf8 };
            self.output_buffer = Cursor::new(head);
            self.output_buffer.consume(bom_len);
        } else {
            self.state = State::Utf16 { decoder: encoding.new_decoder_without_bom_handling(), line: 1 };
            self.decode_utf16(&head[bom_len..], false);
        }
        Ok(())
    }

    fn decode_utf16(&mut self, chunk: &[u8], is_last: bool) {
        let State::Utf16 { decoder, line } = &mut self.state else { return };
        let mut text = vec![0; 2 * chunk.len() + 8];
        let (result, _, len) = decoder.decode_to_utf8_without_replacement(chunk, &mut text, is_last);
        text.truncate(len);
        // A final CR is not counted, because the next chunk may start with its LF.
        *line += lines::count_line_endings(text.trim_suffix(b"\r"));
        self.output_buffer = Cursor::new(text);
        match result {
            DecoderResult::Malformed(..) => self.state = State::Malformed { line: *line },
            _ if is_last => self.state = State::Ended,
            _ => {}
        }
    }
}

impl<R: Read> Read for Utf8Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.output_buffer.fill_buf()?.is_empty() {
            match self.state {
                State::AtStart => self.detect_encoding()?,
                State::Utf8 => return self.source.read(buffer),
                State::Utf16 { .. } => {
                    let chunk = self.read_chunk()?;
                    self.decode_utf16(&chunk, chunk.is_empty());
                }
                State::Ended => return Ok(0),
                State::Malformed { line } => {
                    let message =
                        format!("line {line}: this UTF-16 contains half of a character, such as a lone surrogate");
                    return Err(io::Error::new(io::ErrorKind::InvalidData, message));
                }
            }
        }
        self.output_buffer.read(buffer)
    }
}
