//! Searches short text for a class of bytes. For a word or a URL component, a call to `memchr` costs more than the
//! search, so these functions are inlined and use the baseline SIMD level.

use std::ops::Range;

use fearless_simd::{Level, i8x16, prelude::*, u8x16};

use super::{blocks::pad_with_zeros, set::AsciiSet};

/// `dispatch!` would move each search into a non-inlined function, where the class is no longer a compile-time
/// constant.
#[inline(always)]
fn select_baseline_level() -> impl Simd {
    cfg_select! {
        target_arch = "x86_64" => Level::baseline().as_sse2().expect("x86-64 has SSE2"),
        target_arch = "aarch64" => Level::baseline().as_neon().expect("AArch64 has NEON"),
        _ => fearless_simd::Fallback::new(),
    }
}

/// A set of bytes to search for: an array, as in `b"?#".find_from(url, 0)`, or the [`SetComplement`] of a set.
pub(crate) trait ByteClass {
    /// Returns a bit mask of the lanes of `block` that are in the class.
    fn mask_members<S: Simd>(&self, simd: S, block: u8x16<S>) -> u64;

    /// Returns the offset of the first member in `text` at or after `offset`, or `text.len()` if there is none.
    #[inline(always)]
    fn find_from(&self, text: &[u8], offset: usize) -> usize {
        self.find_in_range(text, offset..text.len())
    }

    /// Returns the offset of the first member in `text[start..end]`, or `end` if there is none. Loading bytes after
    /// `end` is faster than padding a short range, so `text` should be the whole buffer.
    #[inline(always)]
    fn find_in_range(&self, text: &[u8], Range { mut start, end }: Range<usize>) -> usize {
        let simd = select_baseline_level();
        loop {
            let rest = &text[start..];
            let found = match (rest.first_chunk::<16>(), text.last_chunk::<16>()) {
                (Some(block), _) => self.mask_members(simd, u8x16::from_slice(simd, block)),
                (_, Some(last)) => self.mask_members(simd, u8x16::from_slice(simd, last)) >> (16 - rest.len()),
                (_, None) => self.mask_members(simd, u8x16::from_slice(simd, &load_short_text(rest).to_le_bytes())),
            };
            if found != 0 {
                return end.min(start + found.trailing_zeros() as usize);
            }
            start += 16;
            if start >= end {
                return end;
            }
        }
    }

    /// Returns a bit mask of the members in the 64 bytes of `text` at `start_offset`, without branching on their
    /// offsets.
    #[inline(always)]
    fn mask_window(&self, text: &[u8], start_offset: usize) -> u64 {
        let simd = select_baseline_level();
        let Some(last_start) = text.len().checked_sub(16) else {
            let found = self.mask_members(simd, u8x16::from_slice(simd, &load_short_text(text).to_le_bytes()));
            return (found & ((1 << text.len()) - 1)) >> start_offset;
        };
        let mut mask = 0;
        for offset in [0, 16, 32, 48] {
            let start = last_start.min(start_offset + offset);
            let found = self.mask_members(simd, u8x16::from_slice(simd, &text[start..][..16]));
            mask |= found >> (start_offset + offset - start).min(16) << offset;
        }
        mask
    }

    #[inline(always)]
    fn occurs_in_range(&self, text: &[u8], span: Range<usize>) -> bool {
        self.find_in_range(text, span.clone()) < span.end
    }

    #[inline(always)]
    fn occurs_in(&self, text: &[u8]) -> bool {
        self.occurs_in_range(text, 0..text.len())
    }
}

/// Splits a range of `text` at the members of `class`. It yields at least one segment, unless the range's start exceeds
/// its end.
pub(crate) struct SplitRanges<'a, C> {
    class: C,
    text: &'a [u8],
    /// After the last segment, `rest.start` exceeds `rest.end`.
    rest: Range<usize>,
    /// The unvisited members in the 64 bytes at `window_start`.
    mask: u64,
    window_start: usize,
}

impl<'a, C: ByteClass> SplitRanges<'a, C> {
    #[inline(always)]
    pub fn new(class: C, text: &'a [u8], span: Range<usize>) -> Self {
        Self {
            mask: class.mask_window(text, span.start.min(text.len())),
            window_start: span.start,
            class,
            text,
            rest: span,
        }
    }
}

impl<C: ByteClass> Iterator for SplitRanges<'_, C> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        if self.rest.start > self.rest.end {
            return None;
        }
        while self.mask == 0 && self.window_start + 64 < self.rest.end {
            self.window_start += 64;
            self.mask = self.class.mask_window(self.text, self.window_start);
        }
        let segment = self.rest.start..self.rest.end.min(self.window_start + self.mask.trailing_zeros() as usize);
        self.mask &= self.mask.wrapping_sub(1);
        self.rest.start = segment.end + 1;
        Some(segment)
    }
}

#[inline(never)]
fn load_short_text(text: &[u8]) -> u128 {
    u128::from_le_bytes(pad_with_zeros(text))
}

impl<const N: usize> ByteClass for [u8; N] {
    #[inline(always)]
    fn mask_members<S: Simd>(&self, simd: S, block: u8x16<S>) -> u64 {
        let mut found = block.simd_eq(self[0]);
        for &byte in &self[1..] {
            found |= block.simd_eq(u8x16::splat(simd, byte));
        }
        found.to_bitmask()
    }
}

/// The bytes outside a set, including all non-ASCII bytes. Create it in a `const`, so that it compiles to comparisons.
pub(crate) struct SetComplement {
    /// The first byte and the length of each run of consecutive bytes in the set.
    runs: [(u8, u8); 12],
    run_count: usize,
}

impl SetComplement {
    pub const fn new(set: AsciiSet) -> Self {
        let (mut runs, mut run_count, mut byte) = ([(0, 0); 12], 0, 0);
        while byte < 0x80 {
            if set.contains(byte) {
                if byte == 0 || !set.contains(byte - 1) {
                    runs[run_count].0 = byte;
                    run_count += 1;
                }
                runs[run_count - 1].1 += 1;
            }
            byte += 1;
        }
        Self { runs, run_count }
    }
}

impl ByteClass for SetComplement {
    #[inline(always)]
    fn mask_members<S: Simd>(&self, simd: S, block: u8x16<S>) -> u64 {
        let mut inside = <u8x16<S> as SimdBase<S>>::Mask::splat(simd, false);
        for &(first, len) in &self.runs[..self.run_count] {
            // SSE2 only has signed comparisons, so the run is biased to start at `i8::MIN`.
            let biased = (block + (0x80 - first)).bitcast::<i8x16<S>>();
            inside |= if len == 1 { block.simd_eq(first) } else { biased.simd_lt((0x80 + len).cast_signed()) };
        }
        inside.to_bitmask() ^ 0xFFFF
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::set::UNRESERVED;

    #[test]
    fn search_and_split_match_naive_versions_in_every_range() {
        const RESERVED: SetComplement = SetComplement::new(UNRESERVED);
        let mut random = fastrand::Rng::with_seed(1);
        for len in (0..200).cycle().take(600) {
            let byte = |_| if random.u8(..24) == 0 { random.u8(..) } else { *random.choice(b"a-Z9~_.\0").unwrap() };
            let text: Vec<u8> =
                (0..len).map(byte).map(|byte| if byte == 0 && len % 3 > 0 { b'z' } else { byte }).collect();
            for (start, end) in (0..=len).map(|start| (start, random.usize(start..=len))) {
                let first =
                    |is_member: fn(u8) -> bool| (start..end).find(|&offset| is_member(text[offset])).unwrap_or(end);
                assert_eq!(RESERVED.find_in_range(&text, start..end), first(|byte| !UNRESERVED.contains(byte)));
                assert_eq!(b"~\0".find_in_range(&text, start..end), first(|byte| byte == b'~' || byte == 0));
                let segments = SplitRanges::new(*b"~\0", &text, start..end).map(|segment| &text[segment]);
                assert!(segments.eq(text[start..end].split(|&byte| byte == b'~' || byte == 0)));
            }
        }
    }
}
