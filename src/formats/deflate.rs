//! Compressed bytes: gzip, zlib, and raw deflate as SAML sends it.

use std::{cell::Cell, io::Read};

use flate2::{Compression, bufread};

use crate::{codec::pad_with_zeros, text::Limit};

#[derive(Clone, Copy)]
pub(super) enum DeflateFormat {
    Gzip,
    Zlib,
    Raw,
}

impl DeflateFormat {
    /// Returns the format whose header `bytes` could start with.
    #[inline]
    pub fn detect_by_header(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [0x1F, 0x8B, 8, ..] => Some(Self::Gzip),
            [method, flags, ..] if method & 0x8F == 8 && u16::from_be_bytes([method, flags]) % 31 == 0 => {
                Some(Self::Zlib)
            }
            _ => has_block_header(bytes).then_some(Self::Raw),
        }
    }

    /// Like [`Self::detect_by_header`], but also checks the last byte. Encoders finish a block of fixed codes with at
    /// least seven zero bits, and mark a flush with two bytes of 0xFF. A short stream with neither is rejected.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        let has_invalid_end = matches!(*bytes, [first, .., 2..=0xFF] if first >> 1 & 3 == 1 && bytes.len() < 128 && !bytes.contains(&0xFF));
        Self::detect_by_header(bytes).filter(|format| !(matches!(format, Self::Raw) && has_invalid_end))
    }

    /// Inflates `bytes`, and subtracts the output length from `inflate_budget`. Returns `None` if the stream is invalid
    /// or has trailing data.
    pub fn inflate(self, mut bytes: &[u8], inflate_budget: &Cell<usize>) -> Result<Option<Vec<u8>>, Limit> {
        let reader: Box<dyn Read> = match self {
            Self::Gzip => Box::new(bufread::GzDecoder::new(&mut bytes)),
            Self::Zlib => Box::new(bufread::ZlibDecoder::new(&mut bytes)),
            Self::Raw => Box::new(bufread::DeflateDecoder::new(&mut bytes)),
        };
        let mut inflated = Vec::new();
        let result = reader.take(inflate_budget.get() as u64 + 1).read_to_end(&mut inflated);
        let remaining = inflate_budget.get().checked_sub(inflated.len());
        inflate_budget.set(remaining.unwrap_or(0));
        remaining.ok_or(Limit::Inflated)?;
        Ok((result.is_ok() && bytes.is_empty() && !inflated.is_empty()).then_some(inflated))
    }

    pub fn deflate(self, bytes: &[u8]) -> Vec<u8> {
        let level = Compression::default();
        let mut reader: Box<dyn Read> = match self {
            Self::Gzip => Box::new(bufread::GzEncoder::new(bytes, level)),
            Self::Zlib => Box::new(bufread::ZlibEncoder::new(bytes, level)),
            Self::Raw => Box::new(bufread::DeflateEncoder::new(bytes, level)),
        };
        let mut compressed = Vec::new();
        reader.read_to_end(&mut compressed).expect("a slice can be read, and a Vec takes any write");
        compressed
    }
}

/// Raw deflate has no magic number, and setting up an inflater for every token in a log would take most of the time.
/// So this checks the first block's header: <https://www.rfc-editor.org/rfc/rfc1951#section-3.2.3>
#[inline]
fn has_block_header(bytes: &[u8]) -> bool {
    let head = u128::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(|| pad_with_zeros(bytes)));
    let read_bits = |from: u32, count: u32| (head >> from) as u32 & ((1 << count) - 1);
    match read_bits(1, 2) {
        // Stored: a length, and its complement.
        0 => read_bits(8, 16) ^ read_bits(24, 16) == 0xFFFF,
        // Fixed codes: XML, JSON and URLs start with three ASCII characters, which have codes of eight bits.
        1 => {
            let read_code = |index: u32| (read_bits(3 + 8 * index, 8) as u8).reverse_bits();
            let is_text = |code: u8| matches!(code.wrapping_sub(0x30), b'\t' | b'\n' | b'\r' | b' '..=b'~');
            (0..3).all(|index| is_text(read_code(index)))
        }
        // Dynamic codes: the code lengths in the header must form a complete Huffman code.
        2 => {
            let mut lengths = (head >> 17) as u64 & ((1 << (3 * (read_bits(13, 4) + 4))) - 1);
            let mut code_space = 0;
            while lengths != 0 && code_space <= 128 {
                code_space += 128 >> (lengths & 7) & 127;
                lengths >>= 3;
            }
            code_space == 128
        }
        _ => false,
    }
}
