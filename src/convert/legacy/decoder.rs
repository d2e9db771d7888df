//! Decodes escaped bytes in a legacy charset to UTF-8.
//!
//! The fast path passes a batch through the kernel and then the charset's decoder. A batch whose result depends on
//! which bytes were escaped is decoded byte by byte.

use super::byte_decoder::{ByteDecoder, DecodedSequence, SourceByte};
use crate::{
    codec::{self, mode::Mode, units, utf16},
    convert::{
        Charset, Options, Problem,
        pass::{ChunkProblems, Codec},
    },
    text::unicode,
};

/// The minimum length of a batch other than the last. It is also roughly the number of bytes that take the slow path
/// after one error.
const BATCH_LEN: usize = 2048;

pub(in crate::convert) struct CharsetDecoder {
    charset: Charset,
    mode: Mode,
    byte_decoder: ByteDecoder,
    /// Whether unescaped bytes are decoded with the charset even if they are valid UTF-8.
    binary: bool,
    /// The unescaped bytes that end a value, in addition to LF.
    separators: &'static [u8],
    batch: Vec<u8>,
}

impl CharsetDecoder {
    pub fn new(options: &Options) -> Self {
        Self {
            charset: options.charset,
            mode: options.framed_mode(),
            byte_decoder: ByteDecoder::new(options.charset),
            binary: options.binary,
            // A NUL in a line is a separate error, and is not part of a character.
            separators: if options.is_line_based() { b"\r\0" } else { options.separator_bytes() },
            batch: Vec::new(),
        }
    }

    /// Decodes the URL component `text` into `output`, preserving the escapes of malformed bytes and invisible
    /// characters. Returns the offset of the first malformed byte.
    pub fn decode_url_component(&mut self, text: &[u8], mode: &Mode, output: &mut Vec<u8>) -> Option<usize> {
        let mut writer = DecodedTextWriter { mode, is_readable: true, output, first_malformed: None };
        self.decode_bytewise(text, 0, text.len(), &mut writer);
        self.byte_decoder.finish_value(&mut |decoded| writer.write_sequence(decoded));
        writer.first_malformed
    }

    /// Decodes `batch` into `output` if it is valid and has no unescaped non-ASCII text. Returns true if `batch` was
    /// decoded.
    ///
    /// A preserved escape needs no check: if it encodes a trail byte, its `%` makes the batch invalid.
    fn try_decode_batch(&mut self, batch: &[u8], output: &mut Vec<u8>) -> bool {
        if !self.charset.0.is_ascii_compatible() || !(self.binary || batch.is_ascii()) {
            return false;
        }
        self.batch.clear();
        if !self.mode.decodes_utf16_escapes() {
            codec::unescape(batch, &self.mode, &mut self.batch);
        } else if codec::unescape_and_detect_stray_percent(batch, &self.mode, &mut self.batch) {
            // The kernel reports `%u` as a stray `%`.
            return false;
        }
        let Some(text) = self.charset.0.decode_without_bom_handling_and_without_replacement(&self.batch) else {
            return false;
        };
        output.extend_from_slice(text.as_bytes());
        true
    }

    /// Decodes `text` from `offset` to `end`, or to the end of a character that spans `end`. Returns the offset after
    /// the last consumed byte.
    fn decode_bytewise(&mut self, text: &[u8], mut offset: usize, end: usize, writer: &mut DecodedTextWriter) -> usize {
        let mode = writer.mode;
        let is_ascii_compatible = self.charset.0.is_ascii_compatible();
        // Java writes its safe characters as ASCII, even in UTF-16.
        let is_unescaped_ascii_literal =
            is_ascii_compatible || mode.escapes_whole_characters && self.charset.is_utf16();
        while offset < end {
            let mut byte = SourceByte::parse_at(text, offset);
            let is_unescaped = !byte.is_escaped();
            if is_unescaped && byte.value == b'+' && mode.is_plus_space {
                byte.value = b' ';
            }

            if let Some((character, len)) = self.match_unicode_char(&byte, text, mode) {
                self.byte_decoder.finish_character(&mut |decoded| writer.write_sequence(decoded));
                unicode::push_char(character, writer.output);
                offset += len;
                continue;
            }
            let is_literal = if is_unescaped { is_unescaped_ascii_literal } else { is_ascii_compatible };
            if byte.value.is_ascii() && is_literal && self.byte_decoder.is_between_characters() {
                writer.write_byte(&byte);
            } else if is_unescaped && (byte.value == b'\n' || self.separators.contains(&byte.value)) {
                // An unescaped LF ends a line, although in UTF-16 it would be half of a code unit.
                self.byte_decoder.finish_value(&mut |decoded| writer.write_sequence(decoded));
                writer.output.push(byte.value);
            } else {
                self.byte_decoder.push_byte(byte, &mut |decoded| writer.write_sequence(decoded));
            }
            offset += byte.raw().len();
        }
        offset
    }

    /// Matches a character at `byte` in `text` that bypasses the charset: unescaped UTF-8, or `%u20AC`. Returns the
    /// character and its raw length.
    #[inline]
    fn match_unicode_char(&self, byte: &SourceByte, text: &[u8], mode: &Mode) -> Option<(char, usize)> {
        match byte.value {
            _ if byte.is_escaped() => None,
            b'%' if mode.decodes_utf16_escapes() => {
                let (character, end) = utf16::decode_utf16_escape_at(text, byte.offset)?;
                (!mode.preserved_escapes.contains_char(character)).then_some((character, end - byte.offset))
            }
            0x80.. if !self.binary && self.byte_decoder.is_between_characters() => {
                unicode::decode_first_char(&text[byte.offset..]).map(|character| (character, character.len_utf8()))
            }
            _ => None,
        }
    }
}

impl Codec for CharsetDecoder {
    fn convert(&mut self, text: &[u8], is_last: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        let mode = self.mode;
        let mut writer = DecodedTextWriter { mode: &mode, is_readable: false, output, first_malformed: None };
        self.byte_decoder.start_chunk();
        let mut offset = 0;
        while offset < text.len() {
            if !self.byte_decoder.is_between_characters() {
                offset = self.decode_bytewise(text, offset, offset + 1, &mut writer);
                continue;
            }
            let end = find_batch_end(text, offset);
            offset = if self.try_decode_batch(&text[offset..end], writer.output) {
                end
            } else {
                self.decode_bytewise(text, offset, end, &mut writer)
            };
        }
        if is_last {
            self.byte_decoder.finish_value(&mut |decoded| writer.write_sequence(decoded));
        }
        if let Some(offset) = writer.first_malformed {
            problems.report_error_if_strict(offset, Problem::NotInCharset(self.charset, None));
        }
        problems.check_stray_percents(text, &mode);
    }
}

/// Returns the end of the batch at `start` in `text`. The batch ends before a byte below `b'0'`, which is not a trail
/// byte in any charset.
fn find_batch_end(text: &[u8], start: usize) -> usize {
    let is_split_point =
        |offset: usize| units::decode_byte_at(text, offset).is_some_and(|(byte, _)| byte < b'0' && byte != b'%');
    (start + BATCH_LEN..text.len()).find(|&offset| is_split_point(offset)).unwrap_or(text.len())
}

/// Writes decoded text, or the raw bytes where escapes must be preserved.
struct DecodedTextWriter<'a> {
    mode: &'a Mode,
    /// Whether the escapes of malformed bytes and invisible characters are preserved.
    is_readable: bool,
    output: &'a mut Vec<u8>,
    first_malformed: Option<usize>,
}

impl DecodedTextWriter<'_> {
    fn write_sequence(&mut self, decoded: DecodedSequence) {
        match decoded {
            DecodedSequence::Text(text, bytes) if self.must_stay_escaped(text, bytes) => self.write_raw_bytes(bytes),
            DecodedSequence::Text(text, _) => self.output.extend_from_slice(text.as_bytes()),
            DecodedSequence::Malformed(bytes) => {
                self.first_malformed.get_or_insert(bytes.first().map_or(0, |byte| byte.offset));
                if self.is_readable {
                    return self.write_raw_bytes(bytes);
                }
                for byte in bytes {
                    self.write_byte(byte);
                }
            }
        }
    }

    fn must_stay_escaped(&self, text: &str, bytes: &[SourceByte]) -> bool {
        match *text.as_bytes() {
            [ascii] => {
                self.mode.preserved_escapes.contains(ascii)
                    && bytes.iter().any(|byte| byte.value == ascii && byte.is_escaped())
            }
            _ => self.is_readable && text.contains(unicode::is_invisible) && bytes.iter().any(SourceByte::is_escaped),
        }
    }

    #[inline]
    fn write_byte(&mut self, byte: &SourceByte) {
        if self.mode.preserved_escapes.contains(byte.value) {
            self.output.extend_from_slice(byte.raw());
        } else {
            self.output.push(byte.value);
        }
    }

    fn write_raw_bytes(&mut self, bytes: &[SourceByte]) {
        for byte in bytes {
            self.output.extend_from_slice(byte.raw());
        }
    }
}
