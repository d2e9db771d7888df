//! Finds value separators, and the offsets at which a stream can be split into chunks.

use super::{Ending, Options};
use crate::{
    codec::{units, utf16},
    text::unicode,
};

/// Yields the offsets in `text` of the bytes in `separators`, which must have at most two elements.
pub(super) fn find_separators<'a>(text: &'a [u8], separators: &[u8]) -> memchr::Memchr2<'a> {
    match separators.first().zip(separators.last()) {
        Some((&first, &last)) => memchr::memchr2_iter(first, last, text),
        None => memchr::memchr2_iter(0, 0, &[]),
    }
}

/// Returns the length of the longest prefix of `input` whose conversion does not depend on later input.
pub(super) fn find_split_point(input: &[u8], options: &Options) -> usize {
    let mut end = input.len();
    if options.is_decoding() {
        end = find_complete_escapes_end(input, options.mode.decodes_utf16_escapes());
    }
    end = find_complete_chars_end(&input[..end], options.is_decoding());
    if input[..end].ends_with(b"\r") { end - 1 } else { find_end_before_deferred_terminator(&input[..end], options) }
}

/// Returns the length of `input` without a trailing terminator that may be the stream's last. The terminator is
/// deferred only if `options` would treat the last terminator differently, so that complete lines are otherwise output
/// immediately.
pub(super) fn find_end_before_deferred_terminator(input: &[u8], options: &Options) -> usize {
    let is_data = !options.is_decoding() && options.separator().is_none();
    let must_defer = options.ending == Ending::Unterminated || options.ending == Ending::Terminated && is_data;
    if must_defer { strip_terminator(input, options).len() } else { input.len() }
}

pub(super) fn strip_terminator<'a>(input: &'a [u8], options: &Options) -> &'a [u8] {
    match input.strip_suffix(&[options.terminator()]) {
        Some([line @ .., b'\r']) if options.terminator() == b'\n' && !options.binary => line,
        Some(value) => value,
        None if options.is_line_based() => input.trim_suffix(b"\r"),
        None => input,
    }
}

fn find_complete_escapes_end(input: &[u8], has_utf16_escapes: bool) -> usize {
    let tail_start = input.len().saturating_sub(5);
    let is_incomplete = |offset: usize| match &input[offset + 1..] {
        [b'u', digits @ ..] => has_utf16_escapes && digits.iter().all(u8::is_ascii_hexdigit),
        digits => digits.len() < 2 && digits.iter().all(u8::is_ascii_hexdigit),
    };
    let end =
        (tail_start..input.len()).find(|&offset| input[offset] == b'%' && is_incomplete(offset)).unwrap_or(input.len());
    let is_high_surrogate =
        |&offset: &usize| has_utf16_escapes && matches!(utf16::parse_code_unit_at(input, offset), Some(0xD800..0xDC00));
    end.checked_sub(6).filter(is_high_surrogate).unwrap_or(end)
}

fn find_complete_chars_end(input: &[u8], decodes_escapes: bool) -> usize {
    let byte_before = |end: usize| {
        if decodes_escapes {
            units::decode_byte_before(input, end)
        } else {
            end.checked_sub(1).map(|offset| (input[offset], offset))
        }
    };
    let backwards = std::iter::successors(byte_before(input.len()), |&(_, start)| byte_before(start));
    match (1..=3).zip(backwards).find(|(_, (byte, _))| !unicode::is_continuation(*byte)) {
        Some((available_len, (lead, start))) if lead.leading_ones() > available_len => start,
        _ => input.len(),
    }
}
