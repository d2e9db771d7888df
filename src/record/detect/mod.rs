//! Format detection. At each record of the sample, the candidates that could start there are scored.
//!
//! The format of a line never changes once it is chosen, and detection blocks until any required line is read. A stall
//! in a pipe can therefore delay a result, but cannot change it.

mod detector;
mod list_candidate;
mod table_candidate;

use std::mem;

use self::detector::{Detector, select_best_format};
use super::{
    format::{Format, FormatHints, FormatOverride, Section},
    reader::{InputState, Reader},
    sample::{IncompleteInput, Sample, measure_sample},
    span::{RecordSpan, Syntax},
};
use crate::{
    formats::{markup, table::ruled},
    text::lines,
    uri::{is_absolute, scheme},
};

pub(crate) struct Detection {
    pub format: Format,
    /// If more text is needed, `format` is final only for this many bytes.
    #[cfg_attr(not(feature = "app"), expect(dead_code))]
    pub decided_len: Option<usize>,
}

impl Format {
    /// Detects the format of a complete `text`.
    pub fn detect(text: &[u8], hints: FormatHints) -> Self {
        detect_format(text, hints, InputState::Ended).format
    }
}

/// Detects the format of `text`. Unless `state` is `Ended`, `text` must end with a whole line.
pub(crate) fn detect_format(text: &[u8], hints: FormatHints, state: InputState) -> Detection {
    let full_sample_len = measure_sample(text);
    let state = if full_sample_len.is_some() { InputState::Ended } else { state };
    let sample =
        Sample { text: &text[..full_sample_len.unwrap_or(text.len())], is_complete: state == InputState::Ended };
    if hints.format_override == Some(FormatOverride::Whole)
        || hints.format_override.is_none() && hints.is_argument && is_one_data_uri(text)
    {
        return Detection { format: Format::WHOLE, decided_len: None };
    }
    let start = sample.text.trim_ascii_start();
    if start.is_empty() && !sample.is_complete {
        return Detection { format: Format::TEXT, decided_len: Some(0) };
    }
    if hints.format_override == Some(FormatOverride::Text) || hints.format_override.is_none() && start.starts_with(b"<")
    {
        let is_markup = markup::is_document(start);
        let awaits_end_tag = !is_markup && !sample.is_complete && markup::is_document(&[start, b"</"].concat());
        return Detection { format: Format::Text { is_markup }, decided_len: awaits_end_tag.then_some(0) };
    }
    let mut detector = Detector {
        sample,
        hints,
        state,
        reader: Reader::default(),
        previous_records: Vec::new(),
        sections: Vec::new(),
        current: Format::TEXT,
    };
    let result = detector.read_sections();
    // Leading blank lines have the format of the line below them.
    let decided_len =
        result.err().map(|IncompleteInput| if detector.is_at_first_record() { 0 } else { detector.reader.offset });
    Detection { format: detector.into_format(), decided_len }
}

/// The payload of a `data:` URI may contain spaces, quotes and other URLs.
fn is_one_data_uri(text: &[u8]) -> bool {
    scheme::has_data_scheme(text) && is_absolute(text) && lines::count_line_endings(text.trim_ascii_end()) == 0
}

impl<'a> Detector<'a> {
    fn read_sections(&mut self) -> Result<(), IncompleteInput> {
        while let Some(line) = self.sample.read_line(self.reader.offset)? {
            let line = &self.sample.text[line.text];
            if !line.trim_ascii().is_empty() {
                let format = self.choose_format(line)?;
                self.start_section(format);
            }
            let span = self.reader.read_record(&self.current, self.sample.text, self.state).ok_or(IncompleteInput)?;
            // The lines of an invalid document or command are not evidence for another format.
            if span.error.is_some() {
                break;
            }
            self.previous_records.push(&self.sample.text[span.text]);
        }
        Ok(())
    }

    /// Scores the candidates for the record that starts with `line`, and returns the format with the highest score.
    fn choose_format(&self, line: &'a [u8]) -> Result<Format, IncompleteInput> {
        match &self.current {
            Format::Table { table, .. } if self.continues_table(table)? => {
                return self.choose_format_within_table(table);
            }
            Format::List { .. } if self.continues_list(line) => return Ok(self.current.clone()),
            _ if self.starts_text_syntax(line)? => return Ok(Format::TEXT),
            _ => {}
        }
        let mut candidates = self.score_tables()?;
        if candidates.is_empty() {
            candidates.extend(self.score_list(line)?);
        }
        match select_best_format(candidates) {
            Some(format) => Ok(format),
            None => self.choose_fallback_format(line),
        }
    }

    /// Whether `line` starts JSON, a command, a request, a tag or a ruled table, all of which have the text format.
    fn starts_text_syntax(&self, line: &[u8]) -> Result<bool, IncompleteInput> {
        if is_absolute(line) {
            return Ok(false);
        }
        let is_forced = self.hints.format_override == Some(FormatOverride::Table);
        let span =
            self.reader.clone().read_record(&Format::TEXT, self.sample.text, self.state).ok_or(IncompleteInput)?;
        let RecordSpan { syntax, error, text, .. } = span;
        let is_ruled_table = syntax == Syntax::Row || ruled::is_rule(line);
        Ok(is_ruled_table || !is_forced && (syntax != Syntax::Text || error.is_some() || text.len() > line.len()))
    }

    fn start_section(&mut self, format: Format) {
        if format == self.current {
            return;
        }
        let finished = mem::replace(&mut self.current, format);
        if !self.is_at_first_record() {
            self.sections.push((self.reader.line_count, finished));
        }
    }

    fn into_format(mut self) -> Format {
        let is_comment = |record: &&[u8]| list_candidate::is_comment(record);
        let has_text = self.previous_records.iter().any(is_comment)
            || !matches!(self.current, Format::List { .. })
            || self.sections.iter().any(|(_, format)| !matches!(format, Format::List { .. }));
        for format in self.sections.iter_mut().map(|(_, format)| format).chain([&mut self.current]) {
            if let Format::List { has_layout, .. } = format {
                *has_layout = has_text;
            }
        }
        let into_section = |(end_line, format): (usize, Format)| Section { end_line, format: format.into() };
        self.sections.pop_if(|(_, format)| *format == self.current);
        if self.sections.is_empty() {
            return self.current;
        }
        Format::Sections { leading: self.sections.into_iter().map(into_section).collect(), last: self.current.into() }
    }
}
