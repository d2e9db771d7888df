//! SIMD passes for line-based streams: counting line terminators and normalizing CRLF.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    blocks::{ByteLanes, Kernel, VectorWidth, mask_first_lanes, select_native_width},
    decode::pack_lanes,
    run_kernel,
};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct LineStats {
    pub terminator_count: usize,
    pub has_cr_or_nul: bool,
}

pub(crate) fn scan_lines(text: &[u8], terminator: u8) -> LineStats {
    dispatch!(Level::new(), simd => scan_lines_simd(select_native_width(simd), text, terminator))
}

#[inline(always)]
pub(super) fn scan_lines_simd<S: Simd, V: ByteLanes<S>>(
    VectorWidth(simd, _): VectorWidth<S, V>,
    text: &[u8],
    terminator: u8,
) -> LineStats {
    let (blocks, rest) = text.split_at(text.len() - text.len() % V::LEN);
    let mut terminator_count = rest.iter().filter(|&&byte| byte == terminator).count();
    // A lane becomes zero after a NUL or a CR.
    let mut minimum = V::splat(simd, 0xFF);
    // Each lane's counter is a `u8`, so the counters are summed every 255 blocks, before they can overflow.
    for group in blocks.chunks(255 * V::LEN) {
        let mut counts = V::splat(simd, 0);
        for block in group.chunks_exact(V::LEN) {
            let block = V::from_slice(simd, block);
            counts += block.mask_equal(simd, terminator).select(V::splat(simd, 1), V::splat(simd, 0));
            minimum = minimum.min(block.min(block ^ b'\r'));
        }
        terminator_count += counts.as_slice().iter().map(|&count| usize::from(count)).sum::<usize>();
    }
    LineStats {
        terminator_count,
        has_cr_or_nul: minimum.mask_equal(simd, 0).any_true() || rest.contains(&b'\r') || rest.contains(&0),
    }
}

/// Appends `text` to `output`, with each CRLF replaced by LF.
pub(crate) fn normalize_crlf(text: &[u8], output: &mut Vec<u8>) {
    run_kernel::<CrlfNormalizer>(&(), text, output);
}

pub(super) struct CrlfNormalizer;

impl Kernel for CrlfNormalizer {
    type Settings = ();
    const MAX_EXPANSION: usize = 1;

    fn new((): &()) -> Self {
        Self
    }

    #[inline(always)]
    fn mask_changes<S: Simd, V: ByteLanes<S>>(&self, simd: S, block: V) -> V::Mask {
        block.mask_equal(simd, b'\r')
    }

    #[inline(always)]
    fn convert_block<S: Simd, V: ByteLanes<S>>(
        &mut self,
        simd: S,
        [bytes, next, _]: [V; 3],
        len: usize,
        output: &mut [u8],
    ) -> usize {
        let cr_before_lf = bytes.mask_equal(simd, b'\r') & next.mask_equal(simd, b'\n');
        pack_lanes(simd, bytes, !cr_before_lf.to_bitmask() & mask_first_lanes(len), output)
    }
}
