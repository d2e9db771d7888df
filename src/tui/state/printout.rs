//! The text to print on exit. It is converted in chunks, since it can be several times as large as the input.

use crate::{
    convert::{Converter, Options},
    text::unicode,
};

const CHUNK_LEN: usize = 256 << 10;

#[derive(Debug, PartialEq, Eq)]
pub struct Printout {
    pub input: Vec<u8>,
    /// The conversion options, or `None` to print `input` unchanged.
    pub options: Option<Options>,
}

impl Printout {
    pub fn iter_chunks(&self) -> Box<dyn Iterator<Item = Vec<u8>> + '_> {
        match self.options {
            Some(options) => Box::new(convert_in_chunks(&self.input, options)),
            None => Box::new(split_into_chunks(&self.input)),
        }
    }
}

/// Splits `text` at character boundaries, so that the caller can sanitize each chunk independently.
fn split_into_chunks(mut text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let chunk;
        (chunk, text) = text.split_at(unicode::floor_char_boundary(text, CHUNK_LEN));
        (!chunk.is_empty()).then(|| chunk.into())
    })
}

/// Converts `input` with `options`. An error ends the iteration, but the session rejects such an input beforehand.
fn convert_in_chunks(input: &[u8], options: Options) -> impl Iterator<Item = Vec<u8>> {
    let mut converter = Converter::new(options);
    // The converter does not consume an incomplete character or line, so `consumed_len` may be less than `offered_len`.
    let mut consumed_len = 0;
    let mut offered_len = 0;
    let mut is_last = false;
    std::iter::from_fn(move || {
        if is_last {
            return None;
        }
        offered_len = input.len().min(offered_len + CHUNK_LEN);
        is_last = offered_len == input.len();
        let mut chunk = Vec::new();
        consumed_len += converter.feed(&input[consumed_len..offered_len], is_last, &mut chunk).ok()?;
        Some(chunk)
    })
}
