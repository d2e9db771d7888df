//! Locates and classifies invalid UTF-8 in decoded output.

use memchr::memmem;

use super::{
    Charset, Options, Problem,
    pass::ChunkProblems,
    split_point::{self, find_separators},
};
use crate::{
    codec::{
        self,
        units::{self, DecodedUnit, UnitValue},
    },
    uri::{Part, Parts},
};

/// The maximum number of bytes on each side of the error that charset detection uses.
const CONTEXT_LEN: usize = 512;

/// Reports the first invalid UTF-8 in `decoded` to `problems`, at the corresponding offset in `raw`.
pub(super) fn check_utf8(raw: &[u8], decoded: &[u8], options: &Options, problems: &mut ChunkProblems) {
    let Err(error) = simdutf8::compat::from_utf8(decoded) else { return };
    let error_offset = error.valid_up_to();
    let is_in_line = |byte: &&u8| !matches!(byte, b'\n' | b'\r' | 0);
    let before = decoded[..error_offset].iter().rev().take(CONTEXT_LEN).take_while(is_in_line).count();
    let after = decoded[error_offset..].iter().take(CONTEXT_LEN).take_while(is_in_line).count();
    let problem = classify_error(&decoded[error_offset - before..error_offset + after], before);
    problems.report_error_if_strict(find_raw_offset(raw, &decoded[..error_offset], options), problem);
}

/// Classifies the invalid UTF-8 at `error_offset` in `line`.
fn classify_error(line: &[u8], error_offset: usize) -> Problem {
    let (before, rest) = line.split_at(error_offset);
    if let [0xED, 0xA0..=0xBF, 0x80..=0xBF, ..] = rest {
        return Problem::Surrogate;
    }
    if is_truncated_char(before, rest) {
        return Problem::CutShort;
    }
    let ascii_before = before.iter().rev().take(64).take_while(|byte| byte.is_ascii()).count();
    let decodings = Charset::guess_decodings(&line[error_offset - ascii_before..], find_last_host(before));
    Problem::NotInCharset(Charset::UTF_8, decodings.first().map(|(charset, _)| *charset))
}

/// Returns whether `rest` starts with a truncated character in otherwise valid UTF-8. A single byte, as in `caf\xE9`,
/// is more likely Latin-1, unless `before` contains multibyte characters.
fn is_truncated_char(before: &[u8], rest: &[u8]) -> bool {
    let (start, after) = rest.split_at(rest.iter().take_while(|byte| !byte.is_ascii()).count());
    let is_incomplete = |bytes: &[u8]| str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none());
    let is_rest_valid = str::from_utf8(after).is_ok() || is_incomplete(after) && after.len() > CONTEXT_LEN / 2;
    is_incomplete(start) && is_rest_valid && (start.len() > 1 || !before.is_ascii())
}

/// Returns the host of the last URL that starts in `text`.
pub(crate) fn find_last_host(text: &[u8]) -> Option<&[u8]> {
    let from_slashes = &text[memmem::rfind(text, b"://")? + 1..];
    Some(&from_slashes[Parts::of(from_slashes).get(Part::Host)?])
}

/// Returns the offset in `raw` of the invalid bytes that follow `valid_prefix` in the decoded text.
fn find_raw_offset(raw: &[u8], valid_prefix: &[u8], options: &Options) -> usize {
    let separators = options.separator_bytes();
    let preceding_value_count = find_separators(valid_prefix, separators).count();
    let value_start = find_separators(raw, separators).take(preceding_value_count).last().map_or(0, |end| end + 1);
    let value = &raw[value_start..];
    let value = &value[..find_separators(value, separators).next().unwrap_or(value.len())];
    let valid_len = valid_prefix.len() - find_separators(valid_prefix, separators).next_back().map_or(0, |end| end + 1);

    let mode = options.mode;
    if mode.is_utf16() {
        // These escapes decode to whole characters, so only unescaped bytes can be invalid.
        return value_start + str::from_utf8(value).err().map_or(0, |error| error.valid_up_to());
    }
    let is_kernel_exact = !mode.decodes_utf16_escapes() && !mode.is_whole_url();
    let skipped = if is_kernel_exact { skip_valid_prefix(value, valid_len, options) } else { 0 };
    let are_escapes_valid = mode.is_whole_url() && !options.strict;
    let is_invalid =
        |unit: &DecodedUnit| matches!(unit.value, UnitValue::Byte(_)) && !(unit.is_escaped && are_escapes_valid);
    // If the invalid bytes appear only after repeated decoding, the start of their value is reported.
    value_start + units::iter_units(&value[skipped..]).find(is_invalid).map_or(0, |unit| skipped + unit.range.start)
}

/// Returns the length of a prefix of `raw` that decodes to slightly less than `len` bytes. Decoding with the kernel is
/// faster than iterating over units.
fn skip_valid_prefix(raw: &[u8], mut len: usize, options: &Options) -> usize {
    let mode = options.framed_mode();
    let mut decoded = Vec::new();
    let mut consumed_len = 0;
    while len > 64 && consumed_len + 64 < raw.len() {
        let rest = &raw[consumed_len..];
        let chunk_len = split_point::find_split_point(&rest[..len.min(rest.len()).min(4096)], options);
        decoded.clear();
        codec::unescape(&rest[..chunk_len], &mode, &mut decoded);
        consumed_len += chunk_len;
        len -= decoded.len();
    }
    consumed_len
}
