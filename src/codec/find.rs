//! Finds the offsets of bytes in a set, with the widest available vectors.

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use super::{
    blocks::{ByteLanes, MIN_SEARCH_LANES, can_use_wide_vector},
    set::AsciiSet,
};

const WINDOW_LEN: usize = 64;

/// The 64 bytes at an offset in a text.
struct SearchWindow<'a, S> {
    simd: S,
    bytes: &'a [u8; WINDOW_LEN],
    /// Near the end of the text, `bytes` starts this many bytes before the offset, to stay in bounds.
    skipped_len: usize,
}

impl<'a, S: Simd> SearchWindow<'a, S> {
    /// `offset` must be less than `text.len()`. A `text` shorter than the window is copied to `scratch`.
    #[inline(always)]
    pub fn new(simd: S, text: &'a [u8], offset: usize, scratch: &'a mut Option<[u8; WINDOW_LEN]>) -> Self {
        let start = offset.min(text.len().saturating_sub(WINDOW_LEN));
        let bytes = match text[start..].first_chunk() {
            Some(bytes) => bytes,
            None => scratch.insert(pad_window(text)),
        };
        Self { simd, bytes, skipped_len: offset - start }
    }

    /// Returns a bit mask of the bytes that equal `byte`.
    #[inline(always)]
    pub fn mask_equal(&self, byte: u8) -> u64 {
        self.combine_masks(
            #[inline(always)]
            |block| block.mask_equal(self.simd, byte).to_bitmask(),
        ) >> self.skipped_len
    }

    #[inline(always)]
    fn combine_masks(&self, mask_block: impl Fn(S::u8s) -> u64) -> u64 {
        let mut bits = 0;
        for (index, block) in self.bytes.chunks_exact(S::u8s::LEN).enumerate() {
            bits |= mask_block(S::u8s::from_slice(self.simd, block)) << (index * S::u8s::LEN);
        }
        bits
    }
}

#[inline(never)]
fn pad_window(text: &[u8]) -> [u8; WINDOW_LEN] {
    let mut window = [0; WINDOW_LEN];
    window[..text.len()].copy_from_slice(text);
    window
}

/// Yields the indices of the set bits in ascending order.
#[inline(always)]
pub(crate) fn iter_set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(index)
    })
}

/// Returns every offset of either of `bytes` in `text`. A separate search per match would cause a branch misprediction
/// per match.
pub(crate) fn find_byte_offsets(bytes: [u8; 2], text: &[u8]) -> Vec<usize> {
    dispatch!(Level::new(), simd => find_byte_offsets_simd(simd, bytes, text))
}

#[inline(always)]
fn find_byte_offsets_simd<S: Simd>(simd: S, [first, second]: [u8; 2], text: &[u8]) -> Vec<usize> {
    let mut offsets = Vec::with_capacity(text.len() / WINDOW_LEN + 1);
    for base in (0..text.len()).step_by(WINDOW_LEN) {
        let mut scratch = None;
        let window = SearchWindow::new(simd, text, base, &mut scratch);
        let bits = window.mask_equal(first) | window.mask_equal(second);
        offsets.push(base + bits.trailing_zeros() as usize);
        offsets.truncate(offsets.len() - usize::from(bits == 0));
        for index in iter_set_bits(bits & bits.wrapping_sub(1)) {
            offsets.push(base + index);
        }
    }
    offsets
}

/// Returns the offset of the first byte of `text` outside `set`, or `text.len()`. This function is faster than an
/// inline search if `text` has about 48 bytes or more.
#[inline]
pub(crate) fn find_first_non_member(set: &AsciiSet, text: &[u8]) -> usize {
    dispatch!(Level::new(), simd => find_first_non_member_simd(simd, set, text))
}

#[inline(always)]
fn find_first_non_member_simd<S: Simd>(simd: S, set: &AsciiSet, text: &[u8]) -> usize {
    if can_use_wide_vector::<S>(text.len()) {
        find_first_non_member_with_vector::<S, S::u8s>(simd, set, text)
    } else if text.len() >= MIN_SEARCH_LANES {
        find_first_non_member_with_vector::<S, u8x32<S>>(simd, set, text)
    } else {
        text.iter().position(|&byte| !set.contains(byte)).unwrap_or(text.len())
    }
}

#[inline(always)]
fn find_first_non_member_with_vector<S: Simd, V: ByteLanes<S>>(simd: S, set: &AsciiSet, text: &[u8]) -> usize {
    let (mut start, last_start) = (0, text.len() - V::LEN);
    loop {
        let found = V::from_slice(simd, &text[start..start + V::LEN]).mask_outside(simd, set).to_bitmask();
        if found != 0 {
            return start + found.trailing_zeros() as usize;
        }
        if start == last_start {
            return text.len();
        }
        start = last_start.min(start + V::LEN);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_non_member_at_every_offset() {
        for (len, offset) in (0..140).flat_map(|len| (0..=len).map(move |offset| (len, offset))) {
            let text: Vec<u8> = (0..len).map(|index| if index < offset { b'a' } else { 0xE1 }).collect();
            assert_eq!(find_first_non_member(&AsciiSet::EMPTY.with(b"a"), &text), offset);
        }
    }

    #[test]
    fn window_mask_matches_naive_loop() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..200 {
            let text: Vec<u8> = (0..len).map(|_| *random.choice(b"a:/  \xE1").unwrap()).collect();
            for offset in 0..len {
                let window = || text[offset..].iter().take(WINDOW_LEN);
                let expected = window().rfold(0, |bits, &byte| bits << 1 | u64::from(byte == b'/'));
                let mask = dispatch!(Level::new(), simd => {
                    let mut scratch = None;
                    let window = SearchWindow::new(simd, &text, offset, &mut scratch);
                    window.mask_equal(b'/')
                });
                assert_eq!(mask, expected);
            }
        }
    }
}
