//! Code shared by the SIMD kernels: the vector trait, set lookups, and the loops over blocks.

use std::marker::PhantomData;

use fearless_simd::{prelude::*, u8x16};

use crate::codec::set::{AsciiSet, NIBBLE_BITS};

/// The minimum vector width of a search. Shorter text is searched one byte at a time.
pub(super) const MIN_SEARCH_LANES: usize = 32;

/// Returns whether the native vector of `S` is wider than [`MIN_SEARCH_LANES`], and at most `len` bytes wide.
#[inline(always)]
pub(super) fn can_use_wide_vector<S: Simd>(len: usize) -> bool {
    S::u8s::LEN > MIN_SEARCH_LANES && len >= S::u8s::LEN
}

/// A vector of 16, 32 or 64 bytes.
pub(super) trait ByteLanes<S: Simd>: SimdInt<S, Element = u8, Block = u8x16<S>, ByteVector = Self> {
    /// Only AVX-512, the only level with 64 lanes, has an instruction for `compress`.
    const HAS_COMPRESS: bool = Self::LEN == 64;

    #[inline(always)]
    fn from_table(simd: S, entries: &[u8; 16]) -> Self {
        Self::block_splat(u8x16::from_slice(simd, entries))
    }

    /// Returns a mask of the lanes whose byte is not in `set`.
    #[inline(always)]
    fn mask_outside(self, simd: S, set: &AsciiSet) -> Self::Mask {
        let row = Self::from_table(simd, &set.0).swizzle_dyn_within_blocks(self & 15);
        let bit = Self::from_table(simd, &NIBBLE_BITS).swizzle_dyn_within_blocks(self >> 4);
        (row & bit).simd_eq(Self::splat(simd, 0))
    }

    /// Replaces each lane that equals `from` with `to`.
    #[inline(always)]
    fn replace_byte(self, simd: S, from: u8, to: u8) -> Self {
        self ^ self.mask_equal(simd, from).select(Self::splat(simd, from ^ to), Self::splat(simd, 0))
    }

    #[inline(always)]
    fn mask_equal(self, simd: S, byte: u8) -> Self::Mask {
        self.simd_eq(Self::splat(simd, byte))
    }
}

impl<S: Simd, V: SimdInt<S, Element = u8, Block = u8x16<S>, ByteVector = V>> ByteLanes<S> for V {}

/// A SIMD level `S` and the vector type `V` to use with it.
#[derive(Clone, Copy)]
pub(super) struct VectorWidth<S, V>(pub S, pub PhantomData<V>);

/// Pairs `simd` with its widest vector type.
#[inline(always)]
pub(super) fn select_native_width<S: Simd>(simd: S) -> VectorWidth<S, S::u8s> {
    VectorWidth(simd, PhantomData)
}

/// A byte conversion that processes one vector-sized block at a time.
///
/// A kernel copies the settings that it needs, so that they can stay in registers while output is written.
pub(super) trait Kernel {
    type Settings;
    /// The maximum number of output bytes per input byte.
    const MAX_EXPANSION: usize;

    fn new(settings: &Self::Settings) -> Self;

    /// Returns a mask of the lanes of `block` that the conversion might change.
    fn mask_changes<S: Simd, V: ByteLanes<S>>(&self, simd: S, block: V) -> V::Mask;

    /// Converts the first `len` bytes of `block[0]` into `output`, and returns the number of bytes written. `block[1]`
    /// and `block[2]` are the same input, loaded one and two bytes later.
    fn convert_block<S: Simd, V: ByteLanes<S>>(
        &mut self,
        simd: S,
        block: [V; 3],
        len: usize,
        output: &mut [u8],
    ) -> usize;

    /// Returns how many bytes past its block the last `convert_block` consumed, and resets that count. The caller must
    /// skip those bytes.
    fn take_overrun(&mut self) -> usize {
        0
    }

    /// Returns whether any converted block contained a `%` that does not start an escape.
    fn has_stray_percent(&self) -> bool {
        false
    }
}

/// The number of bytes past its block that `convert_block` reads.
const LOOKAHEAD_LEN: usize = 2;
/// The loop checks for an unchanged run only between batches. A check per block would cause branch mispredictions.
const BATCH_LEN: usize = 1024;
const MIN_COPY_LEN: usize = 256;

/// The maximum number of bytes that decoding a short input writes past the end of its result.
pub(super) const OUTPUT_PADDING: usize = 2 * 64;

pub(super) const MIN_BATCH_INPUT_LEN: usize = BATCH_LEN + LOOKAHEAD_LEN;

/// Appends the conversion of each full batch of `input` to `output`. Returns the unconverted remainder, and whether
/// there was a stray `%`.
///
/// Safe code cannot write to spare capacity, so `output` is first extended with zeros. `convert_block` stores whole
/// vectors, so it needs more capacity than its result uses.
#[inline(always)]
pub(super) fn run_batches<'a, S: Simd, V: ByteLanes<S>, K: Kernel>(
    VectorWidth(simd, _): VectorWidth<S, V>,
    settings: &K::Settings,
    mut input: &'a [u8],
    output: &mut Vec<u8>,
) -> (&'a [u8], bool) {
    let mut kernel = K::new(settings);
    let block_capacity = (K::MAX_EXPANSION + 1) * V::LEN;
    // A power of two, so that one cheap `%` lets the compiler remove the bounds check of each block.
    let batch_capacity = (K::MAX_EXPANSION * BATCH_LEN).next_power_of_two();
    let mut written = output.len();
    while let Some(batch) = input.first_chunk::<MIN_BATCH_INPUT_LEN>() {
        if scan_unchanged_groups::<S, V>(simd, &kernel, &input[..MIN_COPY_LEN], |_| ()) == MIN_COPY_LEN {
            output.truncate(written);
            let run_len = scan_unchanged_groups::<S, V>(simd, &kernel, input, |group| output.extend_from_slice(group));
            (input, written) = (&input[run_len..], output.len());
            continue;
        }
        output.resize(output.len().max(written + batch_capacity + block_capacity), 0);
        let batch_output = &mut output[written..][..batch_capacity + block_capacity];
        let mut batch_written = 0;
        for index in 0..BATCH_LEN / V::LEN {
            let block_input = &batch[index * V::LEN..];
            let block = [
                V::from_slice(simd, &block_input[..V::LEN]),
                V::from_slice(simd, &block_input[1..][..V::LEN]),
                V::from_slice(simd, &block_input[2..][..V::LEN]),
            ];
            batch_written += kernel.convert_block(
                simd,
                block,
                V::LEN,
                &mut batch_output[batch_written % batch_capacity..][..block_capacity],
            );
        }
        written += batch_written;
        input = &input[BATCH_LEN + kernel.take_overrun()..];
    }
    output.truncate(written);
    (input, kernel.has_stray_percent())
}

/// Appends the conversion of `input` to `output`, and returns whether there was a stray `%`. Unlike [`run_batches`], it
/// avoids calls to `memset` and `memcpy`, which are only faster for long input.
#[inline(always)]
pub(super) fn run_blocks<S: Simd, V: ByteLanes<S>, K: Kernel>(
    VectorWidth(simd, _): VectorWidth<S, V>,
    settings: &K::Settings,
    input: &[u8],
    output: &mut Vec<u8>,
) -> bool {
    let mut kernel = K::new(settings);
    let block_capacity = (K::MAX_EXPANSION + 1) * V::LEN;
    let mut written = output.len();
    for_each_block(
        simd,
        input,
        #[inline(always)]
        |_, len, block: [V; 3]| {
            output.extend_from_slice(&[0; 4 * 64][..block_capacity]);
            written += kernel.convert_block(simd, block, len, &mut output[written..written + block_capacity]);
            output.truncate(written);
            None::<()>
        },
    );
    kernel.has_stray_percent()
}

/// Calls `visit` with the offset, length and vectors of each block of `input`, until it returns `Some`. Lanes past the
/// end of `input` are zero.
#[inline(always)]
pub(super) fn for_each_block<S: Simd, V: ByteLanes<S>, T>(
    simd: S,
    input: &[u8],
    mut visit: impl FnMut(usize, usize, [V; 3]) -> Option<T>,
) -> Option<T> {
    let mut rest = input;
    while rest.len() > V::LEN {
        let block = V::from_slice(simd, &rest[..V::LEN]);
        let shifted_by_one = V::from_slice(simd, &rest[1..=V::LEN]);
        let shifted_by_two = V::slide::<1>(shifted_by_one, V::splat(simd, rest.get(V::LEN + 1).copied().unwrap_or(0)));
        if let Some(found) = visit(input.len() - rest.len(), V::LEN, [block, shifted_by_one, shifted_by_two]) {
            return Some(found);
        }
        rest = &rest[V::LEN..];
    }
    if rest.is_empty() {
        return None;
    }
    let block: V = load_last_block(simd, input, rest.len());
    let zeros = V::splat(simd, 0);
    visit(input.len() - rest.len(), rest.len(), [block, V::slide::<1>(block, zeros), V::slide::<2>(block, zeros)])
}

/// Loads the last `len` bytes of `input`, padded with zeros. To avoid a branch on `len`, each 16-byte subvector is
/// loaded from the nearest in-bounds offset and then shifted.
#[inline(always)]
fn load_last_block<S: Simd, V: ByteLanes<S>>(simd: S, input: &[u8], len: usize) -> V {
    let mut vector = V::splat(simd, 0);
    let Some(last_start) = input.len().checked_sub(16) else {
        let first_subvector_mask = V::from_slice(simd, &LANE_INDICES[..V::LEN]).simd_lt(V::splat(simd, 16));
        return first_subvector_mask.select(V::from_table(simd, &pad_with_zeros(input)), vector);
    };
    for (index, subvector) in vector.as_mut_slice().as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let target_start = input.len() - len + 16 * index;
        let start = target_start.min(last_start);
        let loaded = u8x16::from_slice(simd, &input[start..][..16]);
        let lanes = u8x16::from_slice(simd, &LANE_INDICES[(target_start - start) % 64..][..16]);
        loaded.swizzle_dyn_precise(lanes).store_slice(subvector);
    }
    vector
}

static LANE_INDICES: [u8; 80] = {
    let (mut indices, mut lane) = ([0; 80], 0);
    while lane < 80 {
        indices[lane] = lane as u8;
        lane += 1;
    }
    indices
};

/// Pads `bytes`, whose length must be at most 16, with zeros.
#[inline(always)]
pub(crate) fn pad_with_zeros(bytes: &[u8]) -> [u8; 16] {
    let joined = match bytes.first_chunk().zip(bytes.last_chunk()) {
        Some((first, last)) => {
            u128::from(u64::from_le_bytes(*first)) | u128::from(u64::from_le_bytes(*last)) << (8 * (bytes.len() - 8))
        }
        None => match bytes.first_chunk().zip(bytes.last_chunk()) {
            Some((first, last)) => {
                u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (bytes.len() - 4))
            }
            None => bytes.iter().rfold(0, |joined, &byte| joined << 8 | u64::from(byte)),
        }
        .into(),
    };
    joined.to_le_bytes()
}

/// Calls `visit` with each leading group of blocks in `input` that `kernel` does not change, and returns their total
/// length.
#[inline(always)]
fn scan_unchanged_groups<S: Simd, V: ByteLanes<S>>(
    simd: S,
    kernel: &impl Kernel,
    input: &[u8],
    mut visit: impl FnMut(&[u8]),
) -> usize {
    let mut len = 0;
    for group in input.chunks_exact(4 * V::LEN.max(32)) {
        let mut changes = V::Mask::splat(simd, false);
        for block in group.chunks_exact(V::LEN) {
            changes |= kernel.mask_changes(simd, V::from_slice(simd, block));
        }
        if changes.any_true() {
            break;
        }
        visit(group);
        len += group.len();
    }
    len
}

/// Returns the offset of the first byte of `input` that `kernel` might change.
#[inline(always)]
pub(super) fn find_first_change<S: Simd, V: ByteLanes<S>>(
    VectorWidth(simd, _): VectorWidth<S, V>,
    kernel: &impl Kernel,
    input: &[u8],
) -> Option<usize> {
    let start = scan_unchanged_groups::<S, V>(simd, kernel, input, |_| ());
    let found = for_each_block(
        simd,
        &input[start..],
        #[inline(always)]
        |offset, _, [block, ..]: [V; 3]| Some(offset + find_first_lane(kernel.mask_changes(simd, block))?),
    );
    found.map(|offset| start + offset).filter(|&offset| offset < input.len())
}

/// Returns the offset of the first `%` in `input` whose next byte is at least `min_byte`.
#[inline(always)]
pub(super) fn find_percent_before<S: Simd, V: ByteLanes<S>>(
    VectorWidth(simd, _): VectorWidth<S, V>,
    input: &[u8],
    min_byte: u8,
) -> Option<usize> {
    for_each_block(
        simd,
        input,
        #[inline(always)]
        |offset, _, [block, shifted, _]: [V; 3]| {
            Some(offset + find_first_lane(block.mask_equal(simd, b'%') & shifted.simd_ge(V::splat(simd, min_byte)))?)
        },
    )
}

#[inline(always)]
fn find_first_lane<S: Simd>(mask: impl SimdMask<S>) -> Option<usize> {
    Some(mask.to_bitmask()).filter(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
}

/// Returns a bit mask of the first `len` lanes, for `len` from 1 to 64.
#[inline(always)]
pub(super) fn mask_first_lanes(len: usize) -> u64 {
    u64::MAX >> (64 - len)
}
