//! Encodes text as escaped bytes in a legacy charset.

use encoding_rs::{EncoderResult, UTF_16LE};

use crate::{
    codec::{escape, mode::Mode},
    convert::{
        Charset, Problem,
        pass::{ChunkProblems, Codec},
    },
};

pub(in crate::convert) struct CharsetEncoder {
    charset: Charset,
    mode: Mode,
    state: encoding_rs::Encoder,
}

impl CharsetEncoder {
    pub fn new(charset: Charset, mode: Mode) -> Self {
        Self { charset, mode, state: charset.0.new_encoder() }
    }

    /// Appends `text` to `output`. Characters that match `is_literal` are escaped as ASCII with `ascii_mode`. Each run
    /// of other characters is encoded in the charset and escaped with `charset_mode`, so that a trail byte cannot be
    /// mistaken for a literal character.
    pub fn encode_runs(
        &mut self,
        text: &str,
        is_literal: impl Fn(char) -> bool,
        RunModes { ascii_mode, charset_mode }: RunModes,
        is_last: bool,
        output: &mut Vec<u8>,
    ) -> Option<UnmappableChar> {
        let mut first_unmappable = None;
        let mut start = 0;
        loop {
            let middle = text[start..].find(&is_literal).map_or(text.len(), |len| start + len);
            let end = text[middle..].find(|character| !is_literal(character)).map_or(text.len(), |len| middle + len);
            let unmappable = self.encode(&text[start..middle], &charset_mode, is_last || middle < end, output);
            first_unmappable = first_unmappable.or(unmappable.map(|(offset, character)| (start + offset, character)));
            escape(&text.as_bytes()[middle..end], &ascii_mode, output);
            if end == text.len() {
                return first_unmappable;
            }
            start = end;
        }
    }

    /// Encodes `text` in the charset, and appends it to `output` escaped with `mode`. An unmappable character is
    /// written as `&#N;`, and the first such character is returned.
    fn encode(&mut self, text: &str, mode: &Mode, is_last: bool, output: &mut Vec<u8>) -> Option<UnmappableChar> {
        // The Encoding Standard has no UTF-16 encoder, and would write UTF-8.
        if self.charset.is_utf16() {
            let to_bytes = if self.charset.0 == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            escape(&text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>(), mode, output);
            return None;
        }
        let mut first_unmappable = None;
        let mut bytes = [0; 1024];
        let mut consumed_len = 0;
        loop {
            let (result, read_len, len) =
                self.state.encode_from_utf8_without_replacement(&text[consumed_len..], &mut bytes, is_last);
            escape(&bytes[..len], mode, output);
            consumed_len += read_len;
            match result {
                EncoderResult::InputEmpty => break,
                EncoderResult::OutputFull => {}
                EncoderResult::Unmappable(character) => {
                    let reference = format!("&#{};", u32::from(character));
                    escape(reference.as_bytes(), &Mode::RFC3986.lower_hex(mode.is_lower_hex), output);
                    first_unmappable = first_unmappable.or(text[..consumed_len].char_indices().next_back());
                }
            }
        }
        if is_last {
            self.state = self.charset.0.new_encoder();
        }
        first_unmappable
    }

    pub fn report_unmappable(&self, (offset, character): UnmappableChar, problems: &mut ChunkProblems) {
        let problem = Problem::Lacking(self.charset, character);
        if self.mode.writes_char_references {
            problems.report_warning(offset, problem)
        } else {
            problems.report_error(offset, problem)
        }
    }
}

/// The offset and value of a character that the charset cannot encode.
type UnmappableChar = (usize, char);

/// The two modes of [`CharsetEncoder::encode_runs`].
pub(in crate::convert) struct RunModes {
    pub ascii_mode: Mode,
    pub charset_mode: Mode,
}

impl Codec for CharsetEncoder {
    fn convert(&mut self, text: &[u8], is_last: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        let text = simdutf8::basic::from_utf8(text).expect("the converter validates an encoder's input as UTF-8");
        let mode = self.mode;
        let unmappable = if mode.escapes_whole_characters {
            let modes = RunModes { ascii_mode: mode, charset_mode: Mode::ALL.lower_hex(mode.is_lower_hex) };
            self.encode_runs(text, |character| mode.safe_set.contains_char(character), modes, is_last, output)
        } else {
            self.encode(text, &mode, is_last, output)
        };
        if let Some(unmappable) = unmappable {
            self.report_unmappable(unmappable, problems);
        }
    }
}
