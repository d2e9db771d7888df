//! A charset decoder that consumes one byte at a time, and tracks the raw form of each byte.

use encoding_rs::{DecoderResult, ISO_2022_JP};

use crate::{codec::units, convert::Charset};

/// A literal or escaped input byte.
#[derive(Clone, Copy)]
pub(super) struct SourceByte {
    pub value: u8,
    /// The offset in the current chunk, or 0 for a byte from an earlier chunk.
    pub offset: usize,
    escape: Option<[u8; 3]>,
}

impl SourceByte {
    #[inline]
    pub fn parse_at(text: &[u8], offset: usize) -> Self {
        match units::decode_escape_at(text, offset) {
            Some(value) => Self { value, offset, escape: text[offset..].first_chunk().copied() },
            None => Self { value: text[offset], offset, escape: None },
        }
    }

    pub fn is_escaped(&self) -> bool {
        self.escape.is_some()
    }

    pub fn raw(&self) -> &[u8] {
        self.escape.as_ref().map_or(std::slice::from_ref(&self.value), |escape| escape)
    }
}

/// A result of the decoder, with the source bytes that produced it.
pub(super) enum DecodedSequence<'a> {
    Text(&'a str, &'a [SourceByte]),
    Malformed(&'a [SourceByte]),
}

pub(super) struct ByteDecoder {
    charset: Charset,
    state: encoding_rs::Decoder,
    /// The bytes that the decoder has consumed but not yet emitted.
    pending: Vec<SourceByte>,
}

impl ByteDecoder {
    pub fn new(charset: Charset) -> Self {
        Self { charset, state: charset.0.new_decoder_without_bom_handling(), pending: Vec::new() }
    }

    /// Returns whether no character is partially decoded. An ISO-2022-JP shift sequence is not part of a character.
    #[inline]
    pub fn is_between_characters(&self) -> bool {
        self.pending.is_empty() || self.charset.0 == ISO_2022_JP && self.pending.len() == 3
    }

    pub fn start_chunk(&mut self) {
        for byte in &mut self.pending {
            byte.offset = 0;
        }
    }

    /// Decodes `byte`, and calls `visit` with each result. The decoder is not reset after malformed bytes, so that it
    /// keeps its shift state.
    pub fn push_byte(&mut self, byte: SourceByte, visit: &mut impl FnMut(DecodedSequence)) {
        loop {
            let (is_consumed, is_valid) = self.run_decoder(Some(byte), false, visit);
            if !is_valid {
                // The decoder may have read past the malformed bytes, and buffered a character.
                self.run_decoder(None, false, visit);
            }
            if is_consumed {
                return;
            }
        }
    }

    /// Ends the value: flushes pending bytes to `visit`, and resets the decoder.
    pub fn finish_value(&mut self, visit: &mut impl FnMut(DecodedSequence)) {
        while !self.run_decoder(None, true, visit).1 {}
        self.state = self.charset.0.new_decoder_without_bom_handling();
        self.pending.clear();
    }

    /// Reports an incomplete character as malformed. Call it before writing a character that bypasses the charset.
    pub fn finish_character(&mut self, visit: &mut impl FnMut(DecodedSequence)) {
        if !self.is_between_characters() {
            self.finish_value(visit);
        }
    }

    /// Calls the decoder once. Returns whether it consumed `byte`, and whether the input was valid.
    fn run_decoder(
        &mut self,
        byte: Option<SourceByte>,
        is_last: bool,
        visit: &mut impl FnMut(DecodedSequence),
    ) -> (bool, bool) {
        let mut buffer = [0; 16];
        let value = byte.map(|byte| byte.value);
        let (result, read_len, len) =
            self.state.decode_to_utf8_without_replacement(value.as_slice(), &mut buffer, is_last);
        let is_consumed = read_len == 1;
        if is_consumed {
            self.pending.extend(byte);
        }
        if len > 0 {
            let text = str::from_utf8(&buffer[..len]).expect("a decoder writes UTF-8");
            // A buffered character is one byte long, and the next character may already be pending.
            let used_len =
                if is_consumed || self.charset.is_utf16() { self.pending.len() } else { self.pending.len().min(1) };
            let shift_len = if self.charset.0 == ISO_2022_JP && used_len > 3 { 3 } else { 0 };
            visit(DecodedSequence::Text(text, &self.pending[shift_len..used_len]));
            self.pending.drain(..used_len);
        }
        let DecoderResult::Malformed(malformed_len, lookahead_len) = result else { return (is_consumed, true) };
        let end = self.pending.len().saturating_sub(lookahead_len.into());
        visit(DecodedSequence::Malformed(&self.pending[end.saturating_sub(malformed_len.into())..end]));
        self.pending.drain(..end);
        (is_consumed, false)
    }
}
