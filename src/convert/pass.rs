//! The [`Codec`] trait, which converts one chunk of input and reports its errors and warnings.

use super::{Problem, split_point::find_separators};
use crate::{
    codec::{mode::Mode, units, utf16},
    text::Limit,
};

/// An encoder or decoder for one mode and charset.
pub(super) trait Codec: Send + Sync {
    /// Appends the conversion of `text` to `output`, and reports to `problems`. `text` must not end inside an escape or
    /// a character. `is_last` is true if `text` is the last chunk of its value.
    fn convert(&mut self, text: &[u8], is_last: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems);
}

/// The errors and warnings of a chunk, each with its offset.
#[derive(Default)]
pub(super) struct ChunkProblems {
    /// The earliest fatal error.
    pub error: Option<(usize, Problem)>,
    /// The earliest warning.
    pub warning: Option<(usize, Problem)>,
    /// The errors that affect only their own value, and do not stop the stream.
    pub value_errors: Vec<(usize, Problem)>,
    /// The offset in the chunk of the text that the codec is converting.
    pub base_offset: usize,
    pub is_strict: bool,
}

impl ChunkProblems {
    pub fn new(is_strict: bool) -> Self {
        Self { is_strict, ..Self::default() }
    }

    pub fn report_error(&mut self, offset: usize, problem: Problem) {
        keep_earliest_problem(&mut self.error, self.base_offset + offset, problem);
    }

    pub fn report_warning(&mut self, offset: usize, problem: Problem) {
        keep_earliest_problem(&mut self.warning, self.base_offset + offset, problem);
    }

    /// Reports `problem` at `offset` as an error in strict mode, and otherwise as a warning.
    pub fn report_error_if_strict(&mut self, offset: usize, problem: Problem) {
        if self.is_strict { self.report_error(offset, problem) } else { self.report_warning(offset, problem) }
    }

    pub fn report_value_error(&mut self, offset: usize, problem: Problem) {
        self.value_errors.push((self.base_offset + offset, problem));
    }

    /// In strict mode, reports an error at the first `%` in `text` that does not start an escape of `mode`.
    pub fn check_stray_percents(&mut self, text: &[u8], mode: &Mode) {
        if !self.is_strict {
            return;
        }
        let mut utf16_escape_end = 0;
        for offset in units::find_stray_percents(text) {
            match utf16::decode_utf16_escape_at(text, offset) {
                Some((_, end)) if mode.decodes_utf16_escapes() => utf16_escape_end = end,
                _ if offset < utf16_escape_end => {}
                _ => return self.report_error(offset, Problem::StrayPercent),
            }
        }
    }
}

fn keep_earliest_problem(first: &mut Option<(usize, Problem)>, offset: usize, problem: Problem) {
    if first.as_ref().is_none_or(|(earlier, _)| offset < *earlier) {
        *first = Some((offset, problem));
    }
}

/// Calls `codec` on each value of a chunk, and copies the separators between the values.
pub(super) struct PerValueCodec<C> {
    pub codec: C,
    pub separators: &'static [u8],
    /// Whether values are buffered whole, and so are subject to the length limit.
    pub is_limited: bool,
}

impl<C: Codec> PerValueCodec<C> {
    fn convert_value(&mut self, value: &[u8], is_last: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        match Limit::check_length_and_depth(value, 0) {
            Err(limit) if self.is_limited => problems.report_error(0, Problem::Limit(limit)),
            _ => self.codec.convert(value, is_last, output, problems),
        }
    }
}

impl<C: Codec> Codec for PerValueCodec<C> {
    fn convert(&mut self, text: &[u8], is_last: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        let base_offset = problems.base_offset;
        let mut start = 0;
        for end in find_separators(text, self.separators) {
            self.convert_value(&text[start..end], true, output, problems);
            output.push(text[end]);
            start = end + 1;
            problems.base_offset = base_offset + start;
        }
        self.convert_value(&text[start..], is_last, output, problems);
        problems.base_offset = base_offset;
    }
}
