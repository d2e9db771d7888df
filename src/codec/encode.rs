//! The encoder, for every mode and instruction set.
//!
//! ```text
//! escaped = lanes outside the mode's safe set
//! pairs   = (the byte, or its high digit if escaped; its low digit) for each lane
//! expand the pairs: a safe byte gives one byte, and an escaped byte gives `%` and both digits
//! ```

use fearless_simd::{i8x32, prelude::*, u8x16, u8x32};

use super::blocks::{ByteLanes, Kernel, mask_first_lanes};
use crate::codec::{mode::Mode, set::AsciiSet};

pub(super) struct Encoder {
    safe_set: AsciiSet,
    hex_digits: [u8; 16],
    space: u8,
}

impl Kernel for Encoder {
    type Settings = Mode;
    const MAX_EXPANSION: usize = 3;

    #[inline(always)]
    fn new(mode: &Mode) -> Self {
        Self { safe_set: mode.safe_set, hex_digits: *mode.hex_digits(), space: mode.space_byte }
    }

    #[inline(always)]
    fn mask_changes<S: Simd, V: ByteLanes<S>>(&self, simd: S, block: V) -> V::Mask {
        let escaped = block.mask_outside(simd, &self.safe_set);
        if self.space == b' ' { escaped } else { escaped | block.mask_equal(simd, b' ') }
    }

    #[inline(always)]
    fn convert_block<S: Simd, V: ByteLanes<S>>(
        &mut self,
        simd: S,
        [bytes, ..]: [V; 3],
        len: usize,
        output: &mut [u8],
    ) -> usize {
        let escaped = bytes.mask_outside(simd, &self.safe_set);
        let unescaped = bytes.replace_byte(simd, b' ', self.space);
        let digits = V::from_table(simd, &self.hex_digits);
        let high = digits.swizzle_dyn_within_blocks(bytes >> 4);
        let low = digits.swizzle_dyn_within_blocks(bytes & 15);
        let (first_bytes, bits) = (escaped.select(high, unescaped), escaped.to_bitmask());
        if V::HAS_COMPRESS {
            expand_by_compress(simd, first_bytes, escaped.select(low, V::splat(simd, NO_DIGIT)), output);
        } else {
            expand_by_table(simd, first_bytes.interleave(low), bits, output);
        }
        len + 2 * (bits & mask_first_lanes(len)).count_ones() as usize
    }
}

/// Expands `pairs` into `output` eight lanes at a time, with the shuffle that their bits in `escaped` select.
#[inline(always)]
fn expand_by_table<S: Simd, V: ByteLanes<S>>(simd: S, pairs: (V, V), escaped: u64, output: &mut [u8]) {
    for group in 0..V::LEN / 8 {
        let half = if group < V::LEN / 16 { &pairs.0 } else { &pairs.1 };
        let source = u8x16::from_slice(simd, &half.as_slice()[16 * group % V::LEN..][..16]);
        let bits = (escaped >> (8 * group)) as u8;
        let shuffle = u8x32::from_slice(simd, &EXPAND_SHUFFLES.0[usize::from(bits)]);
        let expanded = u8x32::block_splat(source).swizzle_dyn_within_blocks(shuffle);
        let percents = shuffle.bitcast::<i8x32<S>>().simd_lt(0);
        let offset = 8 * group + 2 * (escaped & ((1 << (8 * group)) - 1)).count_ones() as usize;
        percents.select(u8x32::splat(simd, b'%'), expanded).store_slice(&mut output[offset..][..32]);
    }
}

/// The sentinel that replaces the low digit of a safe byte. Output is always ASCII, so no output byte equals it.
const NO_DIGIT: u8 = 0x80;

/// Widens each lane to (low digit, first byte, low digit), and removes each [`NO_DIGIT`] with `compress`. `%` is less
/// than every digit, so `min` with [`TRIPLE_MAXIMA`] turns the leading digit into `%`.
#[inline(always)]
fn expand_by_compress<S: Simd, V: ByteLanes<S>>(simd: S, first_bytes: V, low_digits: V, output: &mut [u8]) {
    let mut offset = 0;
    for (shuffle, maxima) in TRIPLE_SHUFFLES.chunks_exact(V::LEN).zip(TRIPLE_MAXIMA.chunks_exact(V::LEN)) {
        let wide = first_bytes.concat_swizzle_dyn(low_digits, V::from_slice(simd, shuffle));
        let needed = wide.simd_lt(V::splat(simd, NO_DIGIT));
        wide.min(V::from_slice(simd, maxima)).compress(needed).store_slice(&mut output[offset..][..V::LEN]);
        offset += needed.to_bitmask().count_ones() as usize;
    }
}

// If built at run time, these tables would be written to the stack and loaded back for every block.
const TRIPLE_SHUFFLES: [u8; 3 * 64] = build_lane_table([64, 0, 64], 1);
const TRIPLE_MAXIMA: [u8; 3 * 64] = build_lane_table([b'%', u8::MAX, u8::MAX], 0);

/// Repeats `triple` for 64 lanes, adding `step` times the lane index to each byte.
const fn build_lane_table(triple: [u8; 3], step: u8) -> [u8; 3 * 64] {
    let (mut bytes, mut offset) = ([0; 3 * 64], 0);
    while offset < bytes.len() {
        bytes[offset] = triple[offset % 3] + (offset / 3) as u8 * step;
        offset += 1;
    }
    bytes
}

#[repr(align(64))]
struct ShuffleTable([[u8; 32]; 256]);

/// For each mask of eight lanes, the index into their pairs of each output byte. An index with the top bit set produces
/// `%`.
static EXPAND_SHUFFLES: ShuffleTable = {
    let (mut table, mut mask) = ([[0x80; 32]; 256], 0);
    while mask < 256 {
        let (mut lane, mut offset) = (0, 0);
        while lane < 8 {
            if mask >> lane & 1 == 1 {
                table[mask][offset + 1] = 2 * lane;
                table[mask][offset + 2] = 2 * lane + 1;
                offset += 3;
            } else {
                table[mask][offset] = 2 * lane;
                offset += 1;
            }
            lane += 1;
        }
        mask += 1;
    }
    ShuffleTable(table)
};
