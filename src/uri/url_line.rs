//! Encodes and decodes one line in mode `url`. The line may be a request line, and may contain unencoded values.

use std::ops::Range;

use encoding_rs::Encoding;
use memchr::{memchr2, memchr3_iter};

use super::{
    Parts,
    backslash::find_ambiguous_backslash,
    escape::{self, PartCodec},
    request_line, unencoded,
};
use crate::codec::{self, mode::Mode};

/// Restoring escapes can expose another ambiguous value. After this many passes, the whole URL keeps its escapes.
const MAX_RESTORE_PASSES: usize = 8;

/// An error in the host of an encoded URL. The offset is relative to the start of the line.
#[derive(Debug)]
pub(crate) enum HostError {
    /// IDNA rejects the host, so it was only percent-encoded.
    Invalid(usize),
    /// Parsers disagree about the host, because a backslash precedes `@`.
    Ambiguous(usize),
}

/// Appends `line` to `output`, with its URL percent-encoded as UTF-8.
pub(crate) fn encode(line: &[u8], mode: &Mode, output: &mut Vec<u8>) -> Result<(), HostError> {
    encode_with(line, mode, encoding_rs::UTF_8, output, |_, range, mode, output| {
        codec::escape(&line[range], mode, output)
    })
}

/// Like [`encode`], for a query in `charset`. `escape` converts ranges of `line`.
pub(crate) fn encode_with(
    line: &[u8],
    mode: &Mode,
    charset: &'static Encoding,
    output: &mut Vec<u8>,
    mut escape: impl PartCodec,
) -> Result<(), HostError> {
    let Range { start, end } = request_line::find_url(line);
    let url = &line[start..end];
    let values = unencoded::find_values(url, charset);
    let mut masked = unencoded::mask_number_signs(url, &values);
    let mut parts = Parts::of(&masked);
    let mut result = Ok(());
    match find_ambiguous_backslash(url, &parts) {
        Some(backslash) if backslash.is_in_logon_name => {
            // The password may contain backslashes too.
            let user_info = masked.to_mut()[backslash.offset..].iter_mut().take_while(|byte| **byte != b'@');
            user_info.filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'_');
            parts = Parts::of(&masked);
        }
        Some(backslash) => result = Err(HostError::Ambiguous(start + backslash.offset)),
        None => {}
    }
    output.extend_from_slice(&line[..start]);
    let encoded = escape::encode_with(url, &parts, &values, mode, output, |part, range: Range<usize>, mode, output| {
        escape(part, start + range.start..start + range.end, mode, output);
    });
    output.extend_from_slice(&line[end..]);
    encoded.map_err(|error| HostError::Invalid(start + error.offset)).and(result)
}

/// Appends `line` to `output`, with its URL decoded such that [`encode`] produces an equivalent URL.
pub(crate) fn decode(line: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    decode_with(line, mode, encoding_rs::UTF_8, output, |_, range, mode, output| {
        escape::unescape_readable(&line[range], mode, output);
    });
}

/// Like [`decode`], for a query in `charset`. `unescape` converts ranges of `line`.
pub(crate) fn decode_with(
    line: &[u8],
    mode: &Mode,
    charset: &'static Encoding,
    output: &mut Vec<u8>,
    mut unescape: impl PartCodec,
) {
    let Range { start, end } = request_line::find_url(line);
    output.extend_from_slice(&line[..start]);
    let output_start = output.len();
    escape::decode_with(&line[start..end], mode, output, |part, range: Range<usize>, mode, output| {
        unescape(part, start + range.start..start + range.end, mode, output);
    });
    if memchr2(b' ', b'"', &output[output_start..]).is_some() {
        let decoded = output.split_off(output_start);
        output.extend(fix_ambiguous_values(&line[start..end], decoded, charset));
    }
    output.extend_from_slice(&line[end..]);
}

/// Edits `decoded`, the decoded form of `original`, so that re-encoding produces a URL equivalent to `original`. A `+`
/// in an unencoded value becomes a space. Any other ambiguous value has its escapes restored.
fn fix_ambiguous_values(original: &[u8], mut decoded: Vec<u8>, charset: &'static Encoding) -> Vec<u8> {
    let original_chunks = split_at_delimiters(original);
    // These values were unencoded in `original`, so encoding already treats their delimiters as data.
    let mut is_final = vec![false; original_chunks.len()];
    for value in unencoded::find_values(original, charset) {
        is_final[find_overlapping_chunks(&original_chunks, &value.range)].fill(true);
    }
    for _ in 0..MAX_RESTORE_PASSES {
        let chunks = split_at_delimiters(&decoded);
        if chunks.len() != original_chunks.len() {
            // Delimiters were decoded because of `--escape`, which is irreversible.
            return decoded;
        }
        let mut is_changed = false;
        let mut ambiguous_ranges = Vec::new();
        for value in unencoded::find_values(&decoded, charset) {
            let is_typed = is_final[find_overlapping_chunks(&chunks, &value.range)].contains(&true);
            let has_delimiter = memchr2(b'&', b'#', &decoded[value.range.clone()]).is_some();
            match value.find_misinterpreted_character(&decoded) {
                Some('+') if !is_typed && !has_delimiter => {
                    decoded[value.range].iter_mut().filter(|byte| **byte == b'+').for_each(|byte| *byte = b' ');
                    is_changed = true;
                }
                Some(_) => ambiguous_ranges.push(value.range),
                None => {}
            }
        }
        let url_range = request_line::find_url(&decoded);
        ambiguous_ranges
            .extend([0..url_range.start, url_range.end..decoded.len()].into_iter().filter(|range| !range.is_empty()));

        let mut is_restored = vec![false; chunks.len()];
        for index in ambiguous_ranges.iter().flat_map(|range| find_overlapping_chunks(&chunks, range)) {
            if !is_final[index] {
                is_final[index] = true;
                is_restored[index] = true;
                is_changed = true;
            }
        }
        if !is_changed {
            return decoded;
        }
        let select_chunk = |index: usize| {
            if is_restored[index] { &original[original_chunks[index].clone()] } else { &decoded[chunks[index].clone()] }
        };
        decoded = (0..chunks.len()).flat_map(select_chunk).copied().collect();
    }
    original.to_vec()
}

/// Splits `url` into ranges after each `?`, `&` and `#`. By default, decoding never produces these delimiters.
fn split_at_delimiters(url: &[u8]) -> Vec<Range<usize>> {
    let mut start = 0;
    let ends = memchr3_iter(b'?', b'&', b'#', url).map(|offset| offset + 1).chain([url.len()]);
    ends.map(|end| std::mem::replace(&mut start, end)..end).collect()
}

/// Returns the indices of the `chunks` that overlap `range`.
fn find_overlapping_chunks(chunks: &[Range<usize>], range: &Range<usize>) -> Range<usize> {
    chunks.partition_point(|chunk| chunk.end <= range.start)..chunks.partition_point(|chunk| chunk.start < range.end)
}
