//! Detecting the format of a file or a pipe while its first lines arrive.

use super::ErrorOutput;
use crate::{
    record::{Detection, Format, FormatHints, InputState, detect_format, measure_sample},
    text::{find_trimmed_range, lines},
};

pub struct FormatSampler {
    hints: FormatHints,
    /// `Nothing` implies that the command does not copy its input to its output.
    error_output: ErrorOutput,
    text: Vec<u8>,
    /// The length of the prefix of `text` that has been passed to the command.
    released_len: usize,
}

pub struct SampleStatus {
    pub format: Format,
    /// Whether `format` is final for the whole input.
    pub is_final: bool,
    /// Whether the output must start with a BOM. It is true at most once, before any text is released.
    pub needs_bom: bool,
    /// The lines whose format has become final.
    pub released: Vec<u8>,
}

impl FormatSampler {
    pub fn new(hints: FormatHints, error_output: ErrorOutput) -> Self {
        Self { hints, error_output, text: Vec::new(), released_len: 0 }
    }

    /// Adds `lines` to the sample. If the result is final, `released` excludes `lines`, which may be large.
    pub fn push_lines(&mut self, lines: &[u8], state: InputState, has_bom: bool) -> SampleStatus {
        let previous_len = self.text.len();
        // `sample_len` needs to see the line that crosses its byte limit.
        let sampled_len =
            measure_sample(lines).and_then(|len| lines::find_line_at(lines, len)).map_or(lines.len(), |line| line.end);
        self.text.extend_from_slice(&lines[..sampled_len.min(1 << 20)]);
        let Detection { format, decided_len } = detect_format(&self.text, self.hints, state);
        // Excel reads a table as UTF-8 only if it starts with a BOM.
        let may_need_bom = has_bom && self.error_output != ErrorOutput::Nothing && self.released_len == 0;
        let end = match decided_len {
            None => previous_len,
            Some(_) if may_need_bom && !format.has_table() => 0,
            Some(len) => self.limit_to_trimmed_lines(&format, len),
        };
        let released = self.text[self.released_len..end.max(self.released_len)].to_vec();
        self.released_len += released.len();
        let is_final = decided_len.is_none();
        let needs_bom = may_need_bom && format.has_table() && (is_final || self.released_len > 0);
        SampleStatus { format, is_final, needs_bom, released }
    }

    /// Limits `decided_len` to the lines that need no trimming. An edit trims the lines of a list unless a later line
    /// is a comment or text, so such lines are buffered until `format` is final.
    fn limit_to_trimmed_lines(&self, format: &Format, decided_len: usize) -> usize {
        if self.error_output != ErrorOutput::Record
            || !matches!(format.last_section(), Format::List { has_layout: false, .. })
        {
            return decided_len;
        }
        let text = &self.text[..decided_len];
        let is_trimmed = |line: &lines::LineSpan| {
            find_trimmed_range(&text[line.text.clone()]).len() == line.text.len()
                && text[line.text.end..line.end] == *b"\n"
        };
        lines::iter_lines(text).find(|line| !is_trimmed(line)).map_or(decided_len, |line| line.text.start)
    }
}
