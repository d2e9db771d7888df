//! Quoted strings in an unencoded value, such as JSON or an OData filter.

use memchr::memchr2_iter;

use crate::text::unicode;

pub(crate) const QUOTES: [u8; 3] = *b"\"'`";

/// Finds quoted strings from left to right in linear time.
pub(crate) struct QuoteScanner<'a> {
    text: &'a [u8],
    /// For each of [`QUOTES`], whether a search has reached the end of `text` without finding a closing quote.
    is_exhausted: [bool; 3],
}

impl<'a> QuoteScanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, is_exhausted: [false; 3] }
    }

    /// Returns the offset after the closing quote, if a terminated string starts at `offset`.
    pub fn find_string_end(&mut self, offset: usize) -> Option<usize> {
        let quote = self.text[offset];
        let quote_index = QUOTES.iter().position(|&known| known == quote)?;
        if self.is_exhausted[quote_index] || !is_opening_quote(self.text, offset) {
            return None;
        }
        let content = &self.text[offset + 1..];
        let mut escaped_index = None;
        for index in memchr2_iter(quote, b'\\', content) {
            if escaped_index == Some(index) {
                continue;
            }
            if content[index] == quote {
                return Some(offset + index + 2);
            }
            escaped_index = Some(index + 1);
        }
        self.is_exhausted[quote_index] = true;
        None
    }
}

/// Returns whether the byte at `offset` is a quote that can open a string, unlike those in `O'Brien` and `5"`.
pub(crate) fn is_opening_quote(text: &[u8], offset: usize) -> bool {
    let previous = offset
        .checked_sub(1)
        .and_then(|last| unicode::decode_first_char(&text[unicode::floor_char_boundary(text, last)..]));
    QUOTES.contains(&text[offset])
        && !previous.is_some_and(|character| character.is_alphanumeric() || character == '\\')
}
