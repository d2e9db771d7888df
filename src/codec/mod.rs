//! Percent-encoding and decoding of bytes, independent of URL structure.

mod blocks;
pub(crate) mod byte_pairs;
pub(crate) mod class;
mod decode;
mod encode;
pub(crate) mod find;
pub(crate) mod line_ends;
pub(crate) mod mode;
pub(crate) mod modes;
pub(crate) mod set;
#[cfg(test)]
mod tests;
pub(crate) mod units;
pub(crate) mod utf16;

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};

pub(crate) use self::blocks::pad_with_zeros;
use self::{
    blocks::{Kernel, MIN_BATCH_INPUT_LEN, OUTPUT_PADDING, select_native_width},
    decode::Decoder,
    encode::Encoder,
    set::AsciiSet,
};
use crate::codec::mode::Mode;

/// Appends the encoding of `input` to `output`. `mode` selects whether bytes or UTF-16 code units are escaped.
#[inline]
pub(crate) fn encode(input: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    if mode.is_utf16() { utf16::encode(input, mode, output) } else { escape(input, mode, output) }
}

/// Appends the decoding of `input` to `output`, including `%uXXXX` escapes if `mode` supports them.
#[inline]
pub(crate) fn decode(input: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    if mode.decodes_utf16_escapes() { _ = utf16::decode(input, mode, output) } else { unescape(input, mode, output) }
}

/// Like [`decode`], but slightly slower, and returns whether `input` contains a stray `%`.
pub(crate) fn decode_and_detect_stray_percent(input: &[u8], mode: &Mode, output: &mut Vec<u8>) -> bool {
    if mode.decodes_utf16_escapes() {
        utf16::decode(input, mode, output)
    } else {
        unescape_and_detect_stray_percent(input, mode, output)
    }
}

/// Appends `input` to `output`, escaping each byte outside the safe set of `mode`.
#[inline]
pub(crate) fn escape(input: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    run_kernel::<Encoder>(mode, input, output);
}

/// Appends `input` to `output`, decoding each `%XX` escape that `mode` does not preserve.
#[inline]
pub(crate) fn unescape(input: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    match (mode.preserved_escapes != AsciiSet::EMPTY, mode.is_plus_space) {
        (false, false) => run_kernel::<Decoder<false, false>>(mode, input, output),
        (false, true) => run_kernel::<Decoder<false, true>>(mode, input, output),
        (true, false) => run_kernel::<Decoder<true, false>>(mode, input, output),
        (true, true) => run_kernel::<Decoder<true, true>>(mode, input, output),
    };
}

/// Like [`unescape`], but slightly slower, and returns whether `input` contains a stray `%`.
pub(crate) fn unescape_and_detect_stray_percent(input: &[u8], mode: &Mode, output: &mut Vec<u8>) -> bool {
    if mode.is_plus_space {
        run_kernel::<Decoder<true, true, true>>(mode, input, output)
    } else {
        run_kernel::<Decoder<true, false, true>>(mode, input, output)
    }
}

/// Returns the offset of the first byte of `input` that [`escape`] changes in `mode`.
pub(crate) fn find_first_byte_to_escape(input: &[u8], mode: &Mode) -> Option<usize> {
    dispatch!(Level::new(), simd => blocks::find_first_change(select_native_width(simd), &Encoder::new(mode), input))
}

/// Returns the offset of the first byte of `input` that [`unescape`] might change in `mode`.
#[inline]
pub(crate) fn find_first_byte_to_unescape(input: &[u8], mode: &Mode) -> Option<usize> {
    if mode.is_plus_space { memchr::memchr2(b'%', b'+', input) } else { memchr::memchr(b'%', input) }
}

/// Like [`unescape`], but returns the result, and borrows `input` if it has nothing to decode.
pub(crate) fn unescape_to_cow<'a>(input: &'a [u8], mode: &Mode) -> Cow<'a, [u8]> {
    if find_first_byte_to_unescape(input, mode).is_none() { input.into() } else { unescape_to_vec(input, mode).into() }
}

pub(crate) fn unescape_to_vec(input: &[u8], mode: &Mode) -> Vec<u8> {
    let mut output = Vec::with_capacity(input.len() + OUTPUT_PADDING);
    unescape(input, mode, &mut output);
    output
}

/// Like [`escape`], but returns the result.
pub(crate) fn escape_to_string(input: &[u8], mode: &Mode) -> String {
    let mut output = Vec::new();
    escape(input, mode, &mut output);
    String::from_utf8(output).expect("a safe set contains only ASCII")
}

/// Returns whether `input` contains a `%` that does not start an escape.
pub(crate) fn has_stray_percent(input: &[u8]) -> bool {
    dispatch!(Level::new(), simd => decode::has_stray_percent(select_native_width(simd), input))
}

/// Returns the offset of the first `%` in `input` whose next byte is at least `min_byte`.
fn find_percent_before(input: &[u8], min_byte: u8) -> Option<usize> {
    dispatch!(Level::new(), simd => blocks::find_percent_before(select_native_width(simd), input, min_byte))
}

/// Runs kernel `K` on `input`. Short input uses a separate function, which avoids the register saves and setup of the
/// batch loop.
#[inline(always)]
fn run_kernel<K: Kernel>(settings: &K::Settings, input: &[u8], output: &mut Vec<u8>) -> bool {
    if input.len() < MIN_BATCH_INPUT_LEN {
        run_kernel_short::<K>(settings, input, output)
    } else {
        run_kernel_long::<K>(settings, input, output)
    }
}

#[inline(never)]
fn run_kernel_short<K: Kernel>(settings: &K::Settings, input: &[u8], output: &mut Vec<u8>) -> bool {
    dispatch!(Level::new(), simd => blocks::run_blocks::<_, _, K>(select_native_width(simd), settings, input, output))
}

#[inline(never)]
fn run_kernel_long<K: Kernel>(settings: &K::Settings, input: &[u8], output: &mut Vec<u8>) -> bool {
    let (remainder, has_stray) = dispatch!(Level::new(), simd => {
        blocks::run_batches::<_, _, K>(select_native_width(simd), settings, input, output)
    });
    run_kernel_short::<K>(settings, remainder, output) || has_stray
}
