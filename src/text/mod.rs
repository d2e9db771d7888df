//! Text utilities: limits, lines, brackets and invisible characters.

pub(crate) mod brackets;
mod difference;
mod limit;
pub(crate) mod lines;
pub(crate) mod unicode;
pub(crate) mod word_index;

use std::ops::Range;

#[cfg(feature = "app")]
pub(crate) use difference::find_differing_bytes;
pub(crate) use difference::find_differing_chars;
pub use limit::{Limit, MAX_LAYERS, MAX_LEN};
pub(crate) use limit::{MAX_FINDINGS, MAX_TOTAL_DECODED_LEN};

use crate::codec::{
    class::{ByteClass, SetComplement},
    set::UNRESERVED,
};

/// Returns whether `text[span]` contains only ASCII letters, digits and `-._~`.
#[inline(always)]
pub(crate) fn is_unreserved(text: &[u8], span: Range<usize>) -> bool {
    !const { SetComplement::new(UNRESERVED) }.occurs_in_range(text, span)
}

/// Returns the range of `text` without leading and trailing ASCII whitespace.
#[inline]
pub(crate) fn find_trimmed_range(text: &[u8]) -> Range<usize> {
    let start = text.len() - text.trim_ascii_start().len();
    start..start + text.trim_ascii().len()
}
