//! Splits an input into records. No other module keeps state between lines.

use std::{iter, sync::Arc};

use super::{
    format::Format,
    sample::{IncompleteInput, MAX_SAMPLE_LINES},
    span::{RecordError, RecordSpan, Syntax},
};
use crate::{
    formats::{
        ParseStatus, json,
        list::{self, ListLine},
        markup,
        request::{http, http_syntax, log},
        shell,
        table::{self, Table, ruled},
    },
    text::{MAX_LEN, find_trimmed_range, lines},
};

/// A JSON document may be longer than any other record.
pub(crate) const MAX_JSON_LEN: usize = 256 << 20;

/// Whether more text can follow the text that has been read.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "app"), expect(dead_code))]
pub(crate) enum InputState {
    Streaming,
    /// Reading from a pipe has timed out. A log line can contain an unmatched quote or `<`, so the reader stops waiting
    /// for the closing delimiter.
    TimedOut,
    Ended,
}

/// Splits a text into records. The text may grow between calls.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Reader {
    /// The offset of the next record.
    pub offset: usize,
    /// The number of lines before `offset`.
    pub line_count: usize,
    /// Records that start before this offset are limited to one line, since an earlier record was unterminated in that
    /// text.
    single_line_until: usize,
    /// Lines that start before this offset belong to invalid JSON, as do the indented lines after them.
    invalid_json_until: Option<usize>,
    /// The number of lines that `rebase` has dropped, capped at `MAX_SAMPLE_LINES`, after which the format is constant.
    dropped_lines: usize,
    /// The Markdown, psql or mysql table that the previous line belongs to.
    ruled_table: Option<Arc<Format>>,
}

/// The syntax, length and error of a record.
type ParsedRecord = (Syntax, usize, Option<RecordError>);

/// A line, and the text from its start on.
#[derive(Clone, Copy)]
struct Lookahead<'a> {
    line: &'a [u8],
    text: &'a [u8],
    state: InputState,
}

enum ParseResult {
    /// The line does not have the parser's syntax.
    NoMatch,
    Complete(usize),
    Unterminated,
}

impl Reader {
    /// Returns the records of a complete `text` that has this `format`.
    pub fn iter_records<'a>(format: &'a Format, text: &'a [u8]) -> impl Iterator<Item = RecordSpan> {
        let mut reader = Self::default();
        iter::from_fn(move || reader.next_record(format, text, true))
    }

    /// A reader for text that follows the sample.
    #[cfg(feature = "app")]
    pub fn after_sample() -> Self {
        Self { dropped_lines: MAX_SAMPLE_LINES, ..Self::default() }
    }

    /// Makes all offsets relative to the next record, so that the caller can drop the text before it.
    pub fn rebase(&mut self) {
        self.single_line_until = self.single_line_until.saturating_sub(self.offset);
        self.invalid_json_until = self.invalid_json_until.map(|until| until.saturating_sub(self.offset));
        self.dropped_lines = MAX_SAMPLE_LINES.min(self.dropped_lines + self.line_count);
        self.offset = 0;
        self.line_count = 0;
    }

    /// Returns the next record of `text`, or `None` if it may continue in later input. Unless `is_final`, `text` must
    /// end with a complete line.
    pub fn next_record(&mut self, format: &Format, text: &[u8], is_final: bool) -> Option<RecordSpan> {
        self.read_record(format, text, if is_final { InputState::Ended } else { InputState::Streaming })
    }

    /// Like [`Self::next_record`], but `state` can also report a timeout.
    pub fn read_record(&mut self, format: &Format, text: &[u8], state: InputState) -> Option<RecordSpan> {
        let first = lines::find_line_at(text, self.offset)?;
        let start = self.offset;
        let line = &text[first.text.clone()];
        let is_single_line = start < self.single_line_until;
        let lookahead = Lookahead {
            line,
            text: if is_single_line { &text[start..first.end] } else { &text[start..] },
            state: if is_single_line { InputState::Ended } else { state },
        };
        let section = format.find_leading_section(self.dropped_lines + self.line_count);
        let (syntax, len, error) =
            self.parse_record(section.map_or(format.last_section(), |section| section), lookahead).ok()?;
        let format = self.ruled_table.as_ref().filter(|_| syntax == Syntax::Row).or(section).cloned();
        let end = start + len;
        let last = if len > line.len() {
            lines::find_line_at(text, end).unwrap_or(lines::LineSpan { text: end..end, end })
        } else {
            first
        };
        let mut span = RecordSpan {
            text: start..last.text.end,
            end: last.end,
            line_number: self.line_count + 1,
            syntax,
            error,
            format,
        };
        if span.text.len() > MAX_LEN && syntax != Syntax::Json {
            span.error = Some(RecordError::LineTooLong);
        }
        self.line_count += 1 + if len > line.len() { lines::count_line_endings(&text[span.text.clone()]) } else { 0 };
        self.offset = span.end;
        Some(span)
    }

    fn parse_record(&mut self, format: &Format, lookahead: Lookahead) -> Result<ParsedRecord, IncompleteInput> {
        let line = lookahead.line;
        let single_line = |syntax, error| Ok((syntax, line.len(), error));
        if let Some(Format::Table { table, .. }) = self.ruled_table.as_deref() {
            if table.is_ruled_separator(line) {
                return single_line(Syntax::Text, None);
            }
            if table.is_ruled_row(line) {
                return single_line(Syntax::Row, None);
            }
            self.ruled_table = None;
        }
        match format {
            Format::List { line: ListLine::Whole, .. } => return single_line(Syntax::ListLine, None),
            _ if self.is_in_invalid_json(line) => {
                return single_line(Syntax::Text, Some(RecordError::InsideInvalidJson));
            }
            Format::List { .. } if list::starts_with_url(line) => return single_line(Syntax::ListLine, None),
            Format::Table { table, .. } => return self.parse_row(table, lookahead),
            _ => {}
        }
        let indent = find_trimmed_range(line).start;
        if matches!(line.get(indent), Some(b'{' | b'['))
            && let Some(record) = self.parse_json(lookahead, indent)?
        {
            return Ok(record);
        }
        if log::is_log_line(line) {
            return single_line(Syntax::Log, None);
        }
        if self.start_ruled_table(lookahead)? {
            return single_line(Syntax::Row, None);
        }
        if let Some(encoding) = http_syntax::parse_mail_encoding(line) {
            return single_line(Syntax::Text, Some(RecordError::EncodedMail(encoding)));
        }
        if let ParseResult::Complete(len) = self.run_parser(lookahead, http::find_message_end)? {
            return Ok((Syntax::Http, len, None));
        }
        match self.run_parser(lookahead, shell::find_command_end)? {
            ParseResult::Complete(len) => Ok((Syntax::Command, len, None)),
            ParseResult::Unterminated => {
                single_line(Syntax::Text, shell::has_known_program(line).then_some(RecordError::UnterminatedCommand))
            }
            ParseResult::NoMatch => self.parse_text(lookahead, matches!(format, Format::Text { is_markup: true })),
        }
    }

    /// Starts a ruled table if the line is its header, and returns whether it is.
    fn start_ruled_table(&mut self, lookahead: Lookahead) -> Result<bool, IncompleteInput> {
        let Some(table) = Table::from_ruled_header(lookahead.line) else { return Ok(false) };
        match lines::find_line_at(lookahead.text, 0).and_then(|line| lines::find_line_at(lookahead.text, line.end)) {
            None if lookahead.state != InputState::Ended => return Err(IncompleteInput),
            Some(next_line) if ruled::is_rule_under(lookahead.line, &lookahead.text[next_line.text.clone()]) => {
                self.ruled_table = Some(Format::from_table(table).into());
            }
            _ => {}
        }
        Ok(self.ruled_table.is_some())
    }

    /// Calls `parse` with the line and the text of `lookahead`, each truncated to `MAX_LEN`.
    fn run_parser(
        &mut self,
        lookahead: Lookahead,
        parse: impl FnOnce(&[u8], &[u8]) -> Option<ParseStatus>,
    ) -> Result<ParseResult, IncompleteInput> {
        let text = &lookahead.text[..lookahead.text.len().min(MAX_LEN)];
        let is_truncated = text.len() < lookahead.text.len();
        let status = parse(&lookahead.line[..lookahead.line.len().min(MAX_LEN)], text);
        count_parsed_bytes(match status {
            None => lookahead.line.len(),
            Some(ParseStatus::Complete(len)) => len,
            Some(ParseStatus::Incomplete(_)) => text.len(),
        });
        Ok(match status {
            None => ParseResult::NoMatch,
            Some(ParseStatus::Complete(len)) => ParseResult::Complete(len),
            Some(ParseStatus::Incomplete(None)) if lookahead.state == InputState::Streaming && !is_truncated => {
                return Err(IncompleteInput);
            }
            Some(ParseStatus::Incomplete(Some(_))) if lookahead.state != InputState::Ended && !is_truncated => {
                return Err(IncompleteInput);
            }
            Some(ParseStatus::Incomplete(Some(len))) if !is_truncated => ParseResult::Complete(len),
            Some(ParseStatus::Incomplete(_)) => {
                self.single_line_until = self.single_line_until.max(self.offset + text.len());
                ParseResult::Unterminated
            }
        })
    }

    fn parse_row(&mut self, table: &Table, lookahead: Lookahead) -> Result<ParsedRecord, IncompleteInput> {
        // Most rows close their quotes in their own line, and need not be parsed to find their end.
        if table::has_paired_quotes(lookahead.line) {
            return Ok((Syntax::Row, lookahead.line.len(), None));
        }
        // A quote that opens a cell is intentional, so the timeout does not apply.
        let state = if lookahead.state == InputState::Ended { InputState::Ended } else { InputState::Streaming };
        let mut is_plausible = false;
        let result = self.run_parser(Lookahead { state, ..lookahead }, |_, text| {
            let (cells, is_closed) = table::split_cells(text, table.delimiter);
            let last = cells[cells.len() - 1].clone();
            let is_cell_complete =
                !text[last.clone()].starts_with(b"\"") || table::has_paired_quotes(&text[last.clone()]);
            let is_well_quoted = |cell: &[u8]| cell.starts_with(b"\"") == cell.ends_with(b"\"");
            is_plausible =
                cells.len() == table.column_count() || cells.iter().all(|cell| is_well_quoted(&text[cell.clone()]));
            Some(if is_closed {
                ParseStatus::Complete(last.end)
            } else {
                ParseStatus::Incomplete(is_cell_complete.then_some(last.end))
            })
        });
        match result? {
            ParseResult::Complete(len) if is_plausible || len == lookahead.line.len() => {
                return Ok((Syntax::Row, len, None));
            }
            ParseResult::Complete(len) => self.single_line_until = self.offset + len,
            _ => {}
        }
        Ok((Syntax::Text, lookahead.line.len(), Some(RecordError::UnterminatedRow)))
    }

    /// Parses a line of plain text. If a tag or JSON opens in it, the record extends to the end of that tag or JSON.
    fn parse_text(&mut self, lookahead: Lookahead, is_markup: bool) -> Result<ParsedRecord, IncompleteInput> {
        if let ParseResult::Complete(len) =
            self.run_parser(lookahead, |line, text| markup::find_record_end(line, text, is_markup))?
            && len > lookahead.line.len()
        {
            return Ok((Syntax::Text, len, None));
        }
        let line = lookahead.line.trim_ascii_end();
        let bracket_count = line.iter().rev().take_while(|byte| b"{[".contains(byte)).count();
        let record = if bracket_count > 0 { self.parse_json(lookahead, line.len() - bracket_count)? } else { None };
        Ok(record.unwrap_or((Syntax::Text, lookahead.line.len(), None)))
    }

    /// Parses the JSON at `start` in the line. Invalid JSON gives a record with an error only if its first tokens
    /// clearly indicate JSON.
    fn parse_json(&mut self, lookahead: Lookahead, start: usize) -> Result<Option<ParsedRecord>, IncompleteInput> {
        let text = &lookahead.text[start..lookahead.text.len().min(MAX_JSON_LEN)];
        let is_truncated = start + text.len() < lookahead.text.len();
        let looks_like_json = matches!((text[0], text[1..].trim_ascii_start()), (_, [b'"', ..]) | (b'[', [b'{', ..]));
        // A log's lines often start with `[`, and building an error for each would be slow.
        if !looks_like_json && !matches!(lookahead.line.trim_ascii_end(), [.., b']' | b'}' | b'[' | b'{' | b',']) {
            return Ok(None);
        }
        let parsed = json::parse_first_value(text);
        count_parsed_bytes(parsed.unwrap_or_else(|error_offset| error_offset.unwrap_or(text.len())));
        let (error, invalid_len) = match parsed {
            Ok(len) => {
                let rest_of_line = lines::find_line_at(text, len).map_or(&[][..], |line| &text[line.text]);
                let is_standalone =
                    lookahead.line[..start].trim_ascii().is_empty() && rest_of_line.trim_ascii().is_empty();
                let is_inline = !is_standalone && start + len <= lookahead.line.len();
                let syntax = if is_standalone { Syntax::Json } else { Syntax::Text };
                return Ok((!is_inline).then_some((syntax, start + len, None)));
            }
            Err(None) if is_truncated => (RecordError::JsonTooLong, text.len()),
            Err(None) if lookahead.state != InputState::Ended => return Err(IncompleteInput),
            Err(None) => (RecordError::InvalidJson, text.len()),
            Err(Some(offset)) => (RecordError::InvalidJson, lines::find_line_containing(text, offset).start),
        };
        let until = self.offset + start + invalid_len;
        self.single_line_until = self.single_line_until.max(until);
        self.invalid_json_until = looks_like_json.then_some(until);
        Ok(looks_like_json.then_some((Syntax::Text, lookahead.line.len(), Some(error))))
    }

    fn is_in_invalid_json(&mut self, line: &[u8]) -> bool {
        let is_continuation = matches!(line, [b' ' | b'\t' | b'"' | b'}' | b']', ..]);
        self.invalid_json_until.take_if(|until| self.offset >= *until && !is_continuation);
        self.invalid_json_until.is_some()
    }
}

#[cfg(not(test))]
fn count_parsed_bytes(_: usize) {}

#[cfg(test)]
use self::tests::count_parsed_bytes;

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::record::FormatHints;

    thread_local! {
        static PARSED_BYTES: Cell<usize> = const { Cell::new(0) };
    }

    pub fn count_parsed_bytes(len: usize) {
        PARSED_BYTES.update(|count| count + len);
    }

    #[test]
    fn unclosed_records_are_parsed_in_linear_time() {
        const LINE_COUNT: usize = 2000;
        let openers = ["{\"a\": [", "[", "curl $(", "curl -d <<END", "<a b=c", "<!--", "x {", "1,\"a\",\"b"];
        for opener in openers {
            let header = if opener.starts_with('1') { "id,url,note\n" } else { "" };
            let text = header.to_owned() + &format!("{opener}\n").repeat(LINE_COUNT);
            let format = Format::detect(text.as_bytes(), FormatHints::default());
            PARSED_BYTES.set(0);
            assert_eq!(Reader::iter_records(&format, text.as_bytes()).last().map(|span| span.end), Some(text.len()));
            let passes = PARSED_BYTES.get() as f64 / text.len() as f64;
            assert!((0.5..=8.0).contains(&passes), "{opener}: {passes} passes over the input");
        }
    }
}
