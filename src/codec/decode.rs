//! The decoder, for every mode and instruction set.
//!
//! ```text
//! load the block at offsets 0, 1 and 2
//! escapes = lanes with `%` and two hex digits, except the mode's preserved escapes
//! put each escape's value in its lane, and remove the two lanes after it
//! ```

use fearless_simd::{prelude::*, u8x16};

use super::blocks::{ByteLanes, Kernel, VectorWidth, for_each_block, mask_first_lanes};
use crate::codec::{mode::Mode, set::AsciiSet};

/// The const parameters remove unneeded work and branches from the loop at compile time.
pub(super) struct Decoder<const PRESERVES_ESCAPES: bool, const IS_PLUS_SPACE: bool, const DETECTS_STRAYS: bool = false>
{
    preserved_escapes: AsciiSet,
    /// A mask of the lanes of the next block that contain digits of this block's last escape.
    carry: u64,
    stray_mask: u64,
}

impl<const PRESERVES_ESCAPES: bool, const IS_PLUS_SPACE: bool, const DETECTS_STRAYS: bool> Kernel
    for Decoder<PRESERVES_ESCAPES, IS_PLUS_SPACE, DETECTS_STRAYS>
{
    type Settings = Mode;
    const MAX_EXPANSION: usize = 1;

    #[inline(always)]
    fn new(mode: &Mode) -> Self {
        Self { preserved_escapes: mode.preserved_escapes, carry: 0, stray_mask: 0 }
    }

    #[inline(always)]
    fn mask_changes<S: Simd, V: ByteLanes<S>>(&self, simd: S, block: V) -> V::Mask {
        let percents = block.mask_equal(simd, b'%');
        if IS_PLUS_SPACE { percents | block.mask_equal(simd, b'+') } else { percents }
    }

    #[inline(always)]
    fn convert_block<S: Simd, V: ByteLanes<S>>(
        &mut self,
        simd: S,
        [mut bytes, high, low]: [V; 3],
        len: usize,
        output: &mut [u8],
    ) -> usize {
        let (high, low) = (decode_hex_digits(simd, high), decode_hex_digits(simd, low));
        let values = (high << 4 | 0x0F) & low;
        let percents = bytes.mask_equal(simd, b'%');
        let mut escapes = percents & (high & low).simd_ge(V::splat(simd, 0xF0));
        if DETECTS_STRAYS {
            self.stray_mask |= (percents ^ escapes).to_bitmask();
        }
        if PRESERVES_ESCAPES {
            escapes &= values.mask_outside(simd, &self.preserved_escapes);
        }
        if IS_PLUS_SPACE {
            bytes = bytes.replace_byte(simd, b'+', b' ');
        }
        let bits = escapes.to_bitmask();
        // Escapes never overlap, so multiplying by 0b110 gives the mask of the two lanes after each `%`.
        let digits = bits.wrapping_mul(6) + self.carry;
        self.carry = digits.checked_shr(V::LEN as u32).unwrap_or(bits >> 63 | bits >> 62);
        pack_lanes(simd, escapes.select(values, bytes), !digits & mask_first_lanes(len), output)
    }

    #[inline(always)]
    fn take_overrun(&mut self) -> usize {
        std::mem::take(&mut self.carry).count_ones() as usize
    }

    #[inline(always)]
    fn has_stray_percent(&self) -> bool {
        self.stray_mask != 0
    }
}

/// Returns whether `input` contains a `%` that does not start an escape.
#[inline(always)]
pub(super) fn has_stray_percent<S: Simd, V: ByteLanes<S>>(
    VectorWidth(simd, _): VectorWidth<S, V>,
    input: &[u8],
) -> bool {
    let stray = for_each_block(
        simd,
        input,
        #[inline(always)]
        |_, _, [bytes, high, low]: [V; 3]| {
            let lacks_digits =
                (decode_hex_digits(simd, high) & decode_hex_digits(simd, low)).simd_lt(V::splat(simd, 0xF0));
            (bytes.mask_equal(simd, b'%') & lacks_digits).any_true().then_some(())
        },
    );
    stray.is_some()
}

/// Maps each hex digit in `bytes` to `0xF0` plus its value, and any other byte to less than `0xF0`.
#[inline(always)]
fn decode_hex_digits<S: Simd, V: ByteLanes<S>>(simd: S, bytes: V) -> V {
    // Each addition maps the highest digit (`9` or `f`) to 0xFF, and wraps larger bytes. Subtracting 1 before folding
    // case aligns `A` to a multiple of 32, so that no other byte maps to the values just below `A`'s.
    let digit = (bytes + (0xFF - b'9')).saturating_sub(V::splat(simd, 6));
    let letter = ((bytes - 1) | 0x20) + (0xFF - b'e');
    digit.max(letter)
}

/// Writes the lanes of `bytes` that `lane_mask` selects contiguously to `output`, and returns their count.
#[inline(always)]
pub(super) fn pack_lanes<S: Simd, V: ByteLanes<S>>(simd: S, bytes: V, lane_mask: u64, output: &mut [u8]) -> usize {
    if V::HAS_COMPRESS {
        bytes.compress(V::Mask::from_bitmask(simd, lane_mask)).store_slice(&mut output[..V::LEN]);
    } else {
        for group in 0..V::LEN / 8 {
            let source = u8x16::from_slice(simd, &bytes.as_slice()[group / 2 * 16..][..16]);
            let bits = (lane_mask >> (8 * group)) as u8;
            let shuffle = u8x16::from_slice(simd, &PACK_SHUFFLES[group % 2][8 * usize::from(bits)..][..16]);
            let offset = (lane_mask & ((1 << (8 * group)) - 1)).count_ones() as usize;
            output[offset..][..8].copy_from_slice(&source.swizzle_dyn_within_blocks(shuffle).as_slice()[..8]);
        }
    }
    lane_mask.count_ones() as usize
}

/// For each half of a 16-lane vector and each 8-bit mask, the indices of the selected lanes. A 16-byte load also reads
/// the next entry, whose half of the result is ignored.
static PACK_SHUFFLES: [[u8; 8 * 257]; 2] = {
    let (mut table, mut entry) = ([[0; 8 * 257]; 2], 0);
    while entry < 512 {
        let (half, mask) = (entry / 256, entry % 256);
        let (mut lane, mut offset) = (0, 8 * mask);
        while lane < 8 {
            table[half][offset] = (8 * half + lane) as u8;
            offset += mask >> lane & 1;
            lane += 1;
        }
        entry += 1;
    }
    table
};
