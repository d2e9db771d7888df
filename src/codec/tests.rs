//! Tests the kernels against a naive oracle at every SIMD level that the CPU supports.

use std::{io::Write, marker::PhantomData, sync::LazyLock};

use fearless_simd::{Level, Simd, dispatch, u8x64};

use super::{
    blocks::{self, ByteLanes, Kernel, VectorWidth},
    decode::Decoder,
    encode::Encoder,
    line_ends::{CrlfNormalizer, LineStats, scan_lines_simd},
};
use crate::codec::{mode::Mode, set::AsciiSet};

fn encode_naively(input: &[u8], mode: &Mode) -> Vec<u8> {
    let encode_byte = |&byte: &u8| match byte {
        b' ' if mode.safe_set.contains(byte) => vec![mode.space_byte],
        _ if mode.safe_set.contains(byte) => vec![byte],
        _ if mode.is_lower_hex => format!("%{byte:02x}").into_bytes(),
        _ => format!("%{byte:02X}").into_bytes(),
    };
    input.iter().flat_map(encode_byte).collect()
}

fn decode_naively(input: &[u8], mode: &Mode) -> (Vec<u8>, bool) {
    let digit = |offset: usize| char::from(*input.get(offset)?).to_digit(16);
    let mut output = Vec::new();
    let mut has_stray = false;
    let mut offset = 0;
    while offset < input.len() {
        match (input[offset], digit(offset + 1).zip(digit(offset + 2)).map(|(high, low)| (high * 16 + low) as u8)) {
            (b'%', Some(value)) if !mode.preserved_escapes.contains(value) => {
                output.push(value);
                offset += 2;
            }
            (b'+', _) if mode.is_plus_space => output.push(b' '),
            (byte, value) => {
                has_stray |= byte == b'%' && value.is_none();
                output.push(byte);
            }
        }
        offset += 1;
    }
    (output, has_stray)
}

/// Returns the output of kernel `K` for `input`, and whether it found a stray `%`.
fn run_kernel<S: Simd, V: ByteLanes<S>, K: Kernel>(
    width: VectorWidth<S, V>,
    input: &[u8],
    settings: &K::Settings,
) -> (Vec<u8>, bool) {
    let mut output = b"<".to_vec();
    let (remainder, has_batch_stray) = blocks::run_batches::<S, V, K>(width, settings, input, &mut output);
    let has_remainder_stray = blocks::run_blocks::<S, V, K>(width, settings, remainder, &mut output);
    assert_eq!(output.remove(0), b'<');
    (output, has_batch_stray || has_remainder_stray)
}

fn assert_matches_oracle<S: Simd, V: ByteLanes<S>>(simd: S, input: &[u8], mode: &Mode) {
    let context = || format!("{simd:?}, {} lanes, {mode}: {}", V::LEN, input.escape_ascii());
    let width = VectorWidth::<S, V>(simd, PhantomData);
    let decode = match (mode.preserved_escapes != AsciiSet::EMPTY, mode.is_plus_space) {
        (false, false) => run_kernel::<S, V, Decoder<false, false>>,
        (false, true) => run_kernel::<S, V, Decoder<false, true>>,
        (true, false) => run_kernel::<S, V, Decoder<true, false>>,
        (true, true) => run_kernel::<S, V, Decoder<true, true>>,
    };
    assert_eq!(run_kernel::<S, V, Encoder>(width, input, mode).0, encode_naively(input, mode), "{}", context());
    let decode_and_check = match mode.is_plus_space {
        false => run_kernel::<S, V, Decoder<true, false, true>>,
        true => run_kernel::<S, V, Decoder<true, true, true>>,
    };
    let decoded = decode_naively(input, mode);
    assert_eq!(decode(width, input, mode).0, decoded.0, "{}", context());
    assert_eq!(decode_and_check(width, input, mode), decoded, "{}", context());
    let normalized =
        (0..input.len()).filter(|&offset| !input[offset..].starts_with(b"\r\n")).map(|offset| input[offset]);
    assert_eq!(
        run_kernel::<S, V, CrlfNormalizer>(width, input, &()).0,
        normalized.collect::<Vec<_>>(),
        "{}",
        context()
    );
    let terminator_count = input.iter().filter(|&&byte| byte == b'\n').count();
    let has_cr_or_nul = input.iter().any(|byte| b"\r\0".contains(byte));
    assert_eq!(scan_lines_simd(width, input, b'\n'), LineStats { terminator_count, has_cr_or_nul }, "{}", context());
    let first = input.iter().position(|&byte| encode_naively(&[byte], mode) != [byte]);
    assert_eq!(blocks::find_first_change(width, &Encoder::new(mode), input), first, "{}", context());
}

/// Tests the level's native width and 64 lanes, which runs the AVX-512 code path on any CPU.
fn assert_all_widths_match<S: Simd>(simd: S, input: &[u8], mode: &Mode) {
    simd.vectorize(|| assert_matches_oracle::<S, S::u8s>(simd, input, mode));
    simd.vectorize(|| assert_matches_oracle::<S, u8x64<S>>(simd, input, mode));
}

/// The supported SIMD levels. Unsupported levels are written directly to stderr, bypassing output capture.
static LEVELS: LazyLock<Vec<Level>> = LazyLock::new(|| {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let known = [
        ("SSE2", best.as_sse2().map(Level::Sse2)),
        ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("AVX2", best.as_avx2().map(Level::Avx2)),
        ("AVX-512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let known = [("the best level", Some(best))];
    let mut levels = Vec::new();
    for (name, level) in known {
        match level {
            Some(level) => levels.push(level),
            None => writeln!(std::io::stderr(), "note: this machine lacks {name}, so it is not tested").unwrap(),
        }
    }
    assert!(!levels.is_empty(), "no instruction level can be tried on {best:?}");
    levels
});

fn assert_all_levels_match(input: &[u8], mode: &Mode) {
    for &level in &*LEVELS {
        dispatch!(level, simd => assert_all_widths_match(simd, input, mode));
    }
}

#[test]
fn kernels_match_oracle_at_block_boundaries() {
    for len in 0..=132 {
        for offset in 0..=len {
            for chunk in ["%4a", "%2F+", "% é", "\r\r\n", "\0"] {
                let mut input = vec![b'a'; len];
                input.splice(offset..offset, chunk.bytes());
                assert_all_levels_match(&input[..len], &Mode::FORM.keeping(b"/"));
            }
        }
    }
}

#[test]
fn kernels_match_oracle_at_batch_and_run_boundaries() {
    for boundary in [256, 1024, 2048] {
        for offset in boundary - 4..boundary + 4 {
            for (first, suffix_len) in [(b'a', 0), (b' ', 1), (b' ', 2100), (b'a', 2100)] {
                for chunk in [b"%41", b"\r\r\n"] {
                    let input = [&[first][..], &vec![b'b'; offset - 1], chunk, &vec![b'c'; suffix_len]].concat();
                    assert_all_levels_match(&input, &Mode::FORM);
                }
            }
        }
    }
}

#[test]
fn line_count_does_not_overflow_lane_counters() {
    assert_all_levels_match(&[b'\n'; 40_000], &Mode::RFC3986);
}

#[test]
fn kernels_match_oracle_for_every_byte_and_mode() {
    let bytes: Vec<u8> = (0..=255).collect();
    for mode in Mode::every() {
        assert_all_levels_match(&bytes, &mode);
        assert_all_levels_match(&encode_naively(&bytes, &Mode::ALL.lower_hex(mode.is_plus_space)), &mode);
    }
}

#[test]
fn kernels_match_oracle_for_every_byte_pair_after_percent() {
    for high in 0..=255 {
        assert_all_levels_match(&(0..=255).flat_map(|low| [b'%', high, low]).collect::<Vec<_>>(), &Mode::RFC3986);
    }
}

#[test]
fn kernels_match_oracle_on_random_input() {
    let mut random = fastrand::Rng::with_seed(1);
    for mode in Mode::every() {
        for _ in 0..20 {
            let len = random.usize(..1500);
            let input: Vec<u8> = (0..len).map(|_| *random.choice(b"%%%+ 2Ff0ag/~\r\n\xC3\xFF").unwrap()).collect();
            assert_all_levels_match(&input, &mode);
        }
    }
}
