//! Escapes of UTF-16 code units: JavaScript's `escape`, and `%u20AC`. All other input is passed to the kernels.

use super::{
    escape, find_percent_before, unescape_and_detect_stray_percent,
    units::{decode_escape_at, parse_hex_digit},
};
use crate::codec::mode::Mode;

/// Appends the encoding of `input` to `output`. A byte that is invalid UTF-8 is encoded as the code unit of the same
/// value.
pub(super) fn encode(mut input: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    while !input.is_empty() {
        let (ascii, rest) = input.split_at(count_leading_ascii(input));
        let (non_ascii, rest) = rest.split_at(rest.iter().take_while(|byte| !byte.is_ascii()).count());
        escape(ascii, mode, output);
        for chunk in non_ascii.utf8_chunks() {
            for unit in chunk.valid().encode_utf16().chain(chunk.invalid().iter().map(|&byte| byte.into())) {
                push_code_unit(unit, mode, output);
            }
        }
        input = rest;
    }
}

fn count_leading_ascii(text: &[u8]) -> usize {
    let prefix_len = 64 * text.as_chunks::<64>().0.iter().take_while(|chunk| chunk.is_ascii()).count();
    prefix_len + text[prefix_len..].iter().take_while(|byte| byte.is_ascii()).count()
}

fn push_code_unit(unit: u16, mode: &Mode, output: &mut Vec<u8>) {
    let digit = |nibble: u8| mode.hex_digits()[usize::from(nibble & 15)];
    match unit.to_be_bytes() {
        [0, low] => output.extend([b'%', digit(low >> 4), digit(low)]),
        [high, low] => output.extend([b'%', b'u', digit(high >> 4), digit(high), digit(low >> 4), digit(low)]),
    }
}

/// Appends the decoding of `input` to `output`, and returns whether `input` contains a stray `%`.
pub(super) fn decode(input: &[u8], mode: &Mode, output: &mut Vec<u8>) -> bool {
    // The kernel cannot decode `%u`, nor `%80` and above where they are code units and not bytes.
    let min_byte = if mode.is_utf16() { b'8' } else { b'u' };
    let mut has_stray = false;
    let mut decoded_end = 0;
    let mut search_start = 0;
    while let Some(len) = find_percent_before(&input[search_start..], min_byte) {
        let offset = search_start + len;
        search_start = offset + 1;
        if let Some((character, end)) = decode_js_escape_at(input, offset)
            && !mode.preserved_escapes.contains_char(character)
        {
            has_stray |=
                decoded_end < offset && unescape_and_detect_stray_percent(&input[decoded_end..offset], mode, output);
            output.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            decoded_end = end;
            search_start = end;
        }
    }
    unescape_and_detect_stray_percent(&input[decoded_end..], mode, output) || has_stray
}

/// Decodes an escape at `offset` in `text` that JavaScript's `unescape` treats differently from other decoders. Returns
/// the character and its end offset.
#[inline]
pub(crate) fn decode_js_escape_at(text: &[u8], offset: usize) -> Option<(char, usize)> {
    match decode_escape_at(text, offset) {
        Some(byte) => (!byte.is_ascii()).then_some((byte.into(), offset + 3)),
        None => decode_utf16_escape_at(text, offset),
    }
}

/// Decodes the `%uXXXX` escape or surrogate pair at `offset` in `text`. Returns the character and its end offset.
pub(crate) fn decode_utf16_escape_at(text: &[u8], offset: usize) -> Option<(char, usize)> {
    let units = [offset, offset + 6].into_iter().map_while(|offset| parse_code_unit_at(text, offset));
    let character = char::decode_utf16(units).next()?.ok()?;
    Some((character, offset + 6 * character.len_utf16()))
}

/// Returns the value of the `%uXXXX` escape at `offset` in `text`.
pub(crate) fn parse_code_unit_at(text: &[u8], offset: usize) -> Option<u16> {
    let digits = text.get(offset..offset + 6)?.strip_prefix(b"%u")?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | u16::from(parse_hex_digit(digit)?)))
}
