//! Repeated decoding, until the output no longer changes.

use memchr::{memchr, memchr_iter};

use super::{
    Problem,
    pass::{ChunkProblems, Codec, PerValueCodec},
};
use crate::{
    codec::{mode::Mode, units},
    text::{Limit, MAX_LAYERS, MAX_LEN},
};

/// Applies `outer_decoder` once, and then `inner_decoder` until a fixed point.
pub(super) struct RepeatingDecoder {
    outer_decoder: Box<dyn Codec>,
    inner_decoder: Box<dyn Codec>,
    scratch: Vec<u8>,
}

impl RepeatingDecoder {
    pub fn new(outer_decoder: Box<dyn Codec>, inner_decoder: Box<dyn Codec>) -> Self {
        Self { outer_decoder, inner_decoder, scratch: Vec::new() }
    }
}

impl Codec for RepeatingDecoder {
    fn convert(&mut self, text: &[u8], _: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        let start = output.len();
        self.outer_decoder.convert(text, true, output, problems);
        let decode = |layer: &[u8], inner: &mut Vec<u8>| {
            self.inner_decoder.convert(layer, true, inner, &mut ChunkProblems::default())
        };
        if let Err(limit) = decode_to_fixed_point(output, start, &mut self.scratch, decode) {
            problems.report_error(0, Problem::Limit(limit));
        }
    }
}

/// Repeated decoding with a legacy charset. The charset can be applied only once, so the outer layers are decoded
/// first.
pub(super) struct RepeatingCharsetDecoder {
    pub mode: Mode,
    pub charset_decoder: Box<dyn Codec>,
}

impl Codec for RepeatingCharsetDecoder {
    fn convert(&mut self, text: &[u8], _: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        problems.check_stray_percents(text, &self.mode);
        let mut innermost_layer = text.to_vec();
        let decode = |layer: &[u8], inner: &mut Vec<u8>| decode_outer_layer(layer, &self.mode, inner);
        if let Err(limit) = decode_to_fixed_point(&mut innermost_layer, 0, &mut Vec::new(), decode) {
            return problems.report_error(0, Problem::Limit(limit));
        }
        // Offsets in the innermost layer do not map to `text`, so its problems are reported at the start of the value.
        let mut inner_problems = ChunkProblems::default();
        self.charset_decoder.convert(&innermost_layer, true, output, &mut inner_problems);
        if let Some((_, problem)) = inner_problems.warning {
            problems.report_error_if_strict(0, problem);
        }
    }
}

/// Appends `text` to `output`, decoding only the bytes that can form another escape: `%`, hex digits, and the `u` of
/// `%uXXXX`.
fn decode_outer_layer(text: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    let can_form_escape =
        |byte: u8| byte == b'%' || byte.is_ascii_hexdigit() || byte == b'u' && mode.decodes_utf16_escapes();
    let mut consumed_len = 0;
    for offset in memchr_iter(b'%', text) {
        if let Some(byte) = units::decode_escape_at(text, offset)
            .filter(|&byte| can_form_escape(byte) && !mode.preserved_escapes.contains(byte))
        {
            output.extend_from_slice(&text[consumed_len..offset]);
            output.push(byte);
            consumed_len = offset + 3;
        }
    }
    output.extend_from_slice(&text[consumed_len..]);
}

/// Applies `decode` to `text[start..]` until it no longer changes, with `scratch` as a buffer. The caller decodes one
/// more layer, before or after.
fn decode_to_fixed_point(
    text: &mut Vec<u8>,
    start: usize,
    scratch: &mut Vec<u8>,
    mut decode: impl FnMut(&[u8], &mut Vec<u8>),
) -> Result<(), Limit> {
    for _ in 0..MAX_LAYERS {
        if memchr(b'%', &text[start..]).is_none() {
            return Ok(());
        }
        scratch.clear();
        decode(&text[start..], scratch);
        if *scratch == text[start..] {
            return Ok(());
        }
        text.truncate(start);
        text.extend_from_slice(scratch);
    }
    Err(Limit::Layers)
}

/// Decodes all values of a chunk in one kernel call, which is valid because decoding never adds or removes a separator.
/// After an error, decodes each value separately to locate the value that exceeds a limit.
pub(super) struct BatchedDecoder(pub PerValueCodec<RepeatingDecoder>);

impl Codec for BatchedDecoder {
    fn convert(&mut self, text: &[u8], is_last: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        if text.len() <= MAX_LEN && !self.0.separators.is_empty() {
            let start = output.len();
            let mut batch_problems = ChunkProblems::new(problems.is_strict);
            self.0.codec.convert(text, is_last, output, &mut batch_problems);
            if batch_problems.error.is_none() {
                return;
            }
            output.truncate(start);
        }
        self.0.convert(text, is_last, output, problems);
    }
}
