//! Finds the range in which two texts differ.

use std::ops::Range;

use super::unicode;

/// Equal blocks are skipped with `memcmp`, which is many times faster than a loop over bytes.
const BLOCK_LEN: usize = 512;

/// Returns the ranges of `old` and `new` that remain without their common prefix and suffix.
#[cfg(feature = "app")]
pub(crate) fn find_differing_bytes(old: &[u8], new: &[u8]) -> (Range<usize>, Range<usize>) {
    let start = measure_common_prefix(old, new);
    let suffix_len = measure_common_suffix(&old[start..], &new[start..]);
    (start..old.len() - suffix_len, start..new.len() - suffix_len)
}

/// Like [`find_differing_bytes`], but the ranges do not split a UTF-8 character.
pub(crate) fn find_differing_chars(old: &[u8], new: &[u8]) -> (Range<usize>, Range<usize>) {
    let start = unicode::floor_char_boundary(old, measure_common_prefix(old, new));
    let end = unicode::ceil_char_boundary(old, old.len() - measure_common_suffix(&old[start..], &new[start..]));
    (start..end, start..new.len() - (old.len() - end))
}

fn measure_common_prefix(old: &[u8], new: &[u8]) -> usize {
    let len = BLOCK_LEN * count_equal(old.as_chunks::<BLOCK_LEN>().0, new.as_chunks().0);
    len + count_equal(&old[len..], &new[len..])
}

fn measure_common_suffix(old: &[u8], new: &[u8]) -> usize {
    let len = BLOCK_LEN * count_equal(old.rchunks_exact(BLOCK_LEN), new.rchunks_exact(BLOCK_LEN));
    len + count_equal(old.iter().rev().skip(len), new.iter().rev().skip(len))
}

fn count_equal<I: IntoIterator<Item: PartialEq>>(old: I, new: I) -> usize {
    old.into_iter().zip(new).take_while(|(old, new)| old == new).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_replaced_character_at_every_offset() {
        let old = "é".repeat(2 * BLOCK_LEN);
        for (start, _) in old.char_indices() {
            let new = [&old[..start], "ê\u{129}", &old[start + 2..]].concat();
            assert_eq!(find_differing_chars(old.as_bytes(), new.as_bytes()), (start..start + 2, start..start + 4));
        }
    }
}
