//! The index of the input's records and links. A link is anything that Structure can list: a URL, a request, a JSON
//! value or a JWT.
//!
//! The input is split into records once, and only as far as a caller needs. Searching them for links is a second step,
//! which Convert skips.

use std::{ops::Range, sync::Arc};

use super::{SLICE_LEN, input::Input, record_ref::RecordRef};
use crate::{
    Charset, Mode,
    convert::{Options, convert},
    formats::request::keywords::URL,
    layer::LayerKind,
    record::{Format, Reader, Record, RecordError, RecordSpan, Syntax, measure_sample},
    text::lines,
    tui::{
        editor::{Editor, MAX_EDITABLE_LEN},
        memo::Memo,
    },
    uri::scheme::has_data_scheme,
    walk::{Match, Walk, search},
};

/// Used to reserve capacity. Few logs have fewer bytes per link.
const ESTIMATED_BYTES_PER_LINK: usize = 32;

const MAX_LINKS: usize = 4_000_000;

pub struct Link {
    /// The match, whose span is relative to the start of the whole input.
    pub matched: Match,
    /// The 1-based line number.
    pub line: u32,
    /// An index into [`RecordIndex::records`].
    record: u32,
}

/// The cache key of the detected format.
#[derive(PartialEq)]
struct FormatKey {
    sample: Vec<u8>,
    /// Set for a `data:` URI, whose format also depends on the text after the sample.
    edit_revision: Option<u64>,
}

/// The reader's state before the line of the last edit. It depends only on the first `text_len` bytes of the input.
#[derive(Clone, Default)]
struct Checkpoint {
    text_len: usize,
    reader: Reader,
    error: Option<(usize, RecordError)>,
}

#[derive(Default)]
pub struct RecordIndex {
    pub links: Vec<Link>,
    /// The link that the user marked as Diff's first side.
    pub marked: Option<usize>,
    /// The first error in splitting the input into records, such as broken JSON, and its line number.
    pub error: Option<(usize, RecordError)>,
    format: Memo<FormatKey, Option<Arc<Format>>>,
    /// The records that are not blank. Past the first MiB, a searched record is kept only if it has links.
    records: Vec<RecordSpan>,
    /// The number of `records` that have been searched for links.
    searched_count: usize,
    /// Positioned after the last complete record. Later records are read again when a pipe appends text.
    reader: Reader,
    checkpoint: Checkpoint,
    /// The input's edit revision and length at the last refresh.
    edit_revision: Option<u64>,
    input_len: usize,
    /// The length of the prefix that has been split into records.
    read_len: usize,
}

impl RecordIndex {
    /// Discards the entries that an edit or appended text has invalidated in `input`.
    pub(super) fn refresh(&mut self, input: &Input) {
        let text = input.editor.text().as_bytes();
        let edit_revision = Some(input.editor.edit_revision());
        let is_edited = self.edit_revision != edit_revision;
        if !is_edited && self.input_len == text.len() {
            return;
        }
        let key = FormatKey {
            sample: text[..measure_sample(text).unwrap_or(text.len())].to_vec(),
            edit_revision: edit_revision.filter(|_| has_data_scheme(text)),
        };
        let is_new_format = self.format.refresh(key, || Some(Format::detect(text, input.hints).into()));
        if is_new_format || is_edited {
            let unchanged_len = self.edit_revision.map_or(0, |revision| input.editor.get_unchanged_len(revision));
            self.rewind_to_edit(&text[..if is_new_format || input.editor.is_read_only() { 0 } else { unchanged_len }]);
        } else {
            self.discard_incomplete_records();
            self.error.take_if(|(line, _)| *line > self.reader.line_count);
        }
        self.edit_revision = edit_revision;
        self.input_len = text.len();
    }

    /// Keeps only the records that are complete in `unchanged`, the text before an edit. The next edit is usually in the
    /// same line, so they are then not read again.
    fn rewind_to_edit(&mut self, unchanged: &[u8]) {
        let whole_lines = &unchanged[..lines::find_complete_lines_end(unchanged)];
        if whole_lines.len() < self.checkpoint.text_len {
            self.checkpoint = Checkpoint::default();
        }
        Checkpoint { reader: self.reader, error: self.error, .. } = self.checkpoint.clone();
        self.discard_incomplete_records();
        let format = self.format();
        while let Some(record) = self.reader.next_record(&format, whole_lines, false) {
            self.add_record(whole_lines, record);
        }
        self.checkpoint = Checkpoint { text_len: whole_lines.len(), reader: self.reader.clone(), error: self.error };
    }

    fn discard_incomplete_records(&mut self) {
        self.links.truncate(self.count_stable_links());
        self.records.truncate(self.count_stable_records());
        self.searched_count = self.searched_count.min(self.records.len());
        self.read_len = self.reader.offset;
    }

    pub fn format(&self) -> Arc<Format> {
        self.format.value().clone().unwrap_or_else(|| Format::TEXT.into())
    }

    fn count_stable_records(&self) -> usize {
        self.records.partition_point(|record| record.end <= self.reader.offset)
    }

    /// Returns how many links are in complete records, which appended text cannot change.
    pub fn count_stable_links(&self) -> usize {
        let record_count = self.count_stable_records();
        self.links.partition_point(|link| (link.record as usize) < record_count)
    }

    /// Reads the records that start before `end_offset`, scanning at most `max_len` bytes of `text`.
    fn read_records(&mut self, text: &[u8], end_offset: usize, max_len: usize) {
        if self.read_len >= end_offset.min(text.len()) {
            return;
        }
        let format = self.format();
        let whole_lines = &text[..lines::find_complete_lines_end(&text[..max_len.min(text.len())])];
        while self.reader.offset < end_offset
            && let Some(record) = self.reader.next_record(&format, whole_lines, false)
        {
            self.add_record(text, record);
        }
        if self.reader.offset < end_offset && text.len() <= max_len {
            let mut reader = self.reader.clone();
            while let Some(record) = reader.next_record(&format, text, true) {
                self.add_record(text, record);
            }
        }
    }

    fn add_record(&mut self, text: &[u8], record: RecordSpan) {
        self.read_len = record.end;
        let is_first_mail =
            matches!(record.error, Some(RecordError::EncodedMail(_))) && self.find_mail_line().is_none();
        if let Some(error) = record.error.filter(|_| self.error.is_none() || is_first_mail) {
            self.error = Some((record.line_number, error));
        }
        if !text[record.text.clone()].trim_ascii().is_empty() {
            self.records.push(record);
        }
    }

    /// Returns the number of the line after which the input is an encoded mail, which cannot be searched.
    fn find_mail_line(&self) -> Option<usize> {
        self.error.filter(|(_, error)| matches!(error, RecordError::EncodedMail(_))).map(|(line, _)| line)
    }

    /// Returns the last record that starts at or before `offset`, or `None` if `offset` is past the first MiB.
    pub(super) fn find_record(&mut self, input: &Input, offset: usize) -> Option<RecordRef> {
        self.refresh(input);
        if offset > MAX_EDITABLE_LEN {
            return None;
        }
        self.read_records(input.editor.text().as_bytes(), offset + 1, MAX_EDITABLE_LEN);
        let span = self.records[..self.records.partition_point(|record| record.text.start <= offset)].last()?;
        Some(RecordRef { span: span.clone(), format: self.format() })
    }

    /// Searches for links in the whole `input` if it is editable, and otherwise in its next slice.
    pub(super) fn read_links(&mut self, input: &Input) {
        self.refresh(input);
        if self.is_complete() {
            return;
        }
        let text = input.editor.text().as_bytes();
        if self.links.capacity() == 0 {
            // Reallocating a long list as it grows would add input latency.
            self.links.reserve((text.len() / ESTIMATED_BYTES_PER_LINK).min(MAX_LINKS));
            self.records.reserve(self.links.capacity());
        }
        let end_offset = if input.editor.is_read_only() { self.reader.offset + SLICE_LEN } else { text.len() };
        self.read_records(text, end_offset, usize::MAX);
        let format = self.format();
        let mail_line = self.find_mail_line().unwrap_or(usize::MAX);
        for record in self.records.split_off(self.searched_count) {
            let link_count = self.links.len();
            if record.line_number <= mail_line {
                self.add_links(text, &format, &record);
            }
            if self.links.len() > link_count || record.text.start <= MAX_EDITABLE_LEN {
                self.records.push(record);
            }
        }
        self.searched_count = self.records.len();
        if self.is_complete() {
            self.marked.take_if(|marked| *marked >= self.links.len());
        }
    }

    /// Adds the links of `span`, which is about to become the last of `records`.
    fn add_links(&mut self, text: &[u8], format: &Format, span: &RecordSpan) {
        let mut line = span.line_number;
        let mut counted_len = span.text.start;
        let is_too_long = span.error == Some(RecordError::LineTooLong);
        let record =
            if is_too_long { Record::from_url(&text[span.text.clone()]) } else { span.to_record(text, format) };
        search::visit_trees(&Walk::default(), &record, |value| {
            let matched = Match::from_value(value, text, span.text.start);
            line += lines::count_line_endings(&text[counted_len.min(matched.span.start)..matched.span.start]);
            counted_len = counted_len.max(matched.span.start);
            if self.links.len() < MAX_LINKS {
                self.links.push(Link { matched, line: line as u32, record: self.records.len() as u32 });
            }
        });
    }

    /// Returns whether the link search has finished.
    pub fn is_complete(&self) -> bool {
        self.read_len == self.input_len && self.searched_count == self.records.len() || self.is_full()
    }

    /// Marks the link at `index` for Diff, or removes its mark. Returns whether it is now marked.
    pub fn toggle_mark(&mut self, index: usize) -> bool {
        self.marked = (self.marked != Some(index)).then_some(index);
        self.marked.is_some()
    }

    /// Returns whether the first and the last link are requests.
    pub fn are_requests(&self) -> bool {
        [self.links.first(), self.links.last()]
            .into_iter()
            .all(|link| link.is_some_and(|link| link.matched.is_request()))
    }

    pub fn is_full(&self) -> bool {
        self.links.len() == MAX_LINKS
    }

    pub fn record_span(&self, index: usize) -> &RecordSpan {
        &self.records[self.links[index].record as usize]
    }

    pub fn is_in_command(&self, index: usize) -> bool {
        self.record_span(index).syntax == Syntax::Command
    }

    /// Returns the shell command that contains the link at `index`, or else the link's encoded URL.
    pub fn get_url_or_command(&self, index: usize, input: &[u8], charset: Charset) -> Result<Vec<u8>, String> {
        if self.is_in_command(index) {
            let command = input[self.record_span(index).text.clone()].trim_ascii();
            return Ok(command.trim_prefix(b"$ ").to_vec());
        }
        let matched = &self.links[index].matched;
        let text = matched.text(input);
        match matched.is_request().then(|| matched.find_keyword_value(text, &URL)).flatten() {
            Some(url) => encode_url(&url, charset),
            None if matched.layer.is_none_or(|layer| layer.kind() == LayerKind::Url) => encode_url(text, charset),
            None => Ok(text.to_vec()),
        }
    }

    pub fn get_record(&self, index: usize) -> RecordRef {
        RecordRef { span: self.record_span(index).clone(), format: self.format() }
    }

    /// Returns the indices of the links that share a record with the link at `index`.
    pub fn find_links_in_same_record(&self, index: usize) -> Range<usize> {
        let record = self.links[index].record;
        self.links.partition_point(|link| link.record < record)
            ..self.links.partition_point(|link| link.record <= record)
    }

    /// Returns the index of the link at the cursor of `input`, or of the next link in the same record, or else of the
    /// nearest preceding link.
    pub fn find_link_at_cursor(&self, input: &Editor) -> Option<usize> {
        let cursor = input.cursor();
        let next = self.links.partition_point(|link| link.matched.span.end < cursor);
        let is_in_cursor_record = next < self.links.len() && self.record_span(next).text.start <= cursor;
        Some(if is_in_cursor_record { next } else { next.saturating_sub(1) }).filter(|&index| index < self.links.len())
    }
}

/// Encodes `url` in mode `url` and `charset`. The interface never copies an unencoded URL.
pub(super) fn encode_url(url: &[u8], charset: Charset) -> Result<Vec<u8>, String> {
    let converted = convert(url, Options { mode: Mode::URL, charset, ..Options::default() });
    match converted.error {
        Some(error) => Err(format!("Not copied: {}.", error.problem)),
        None => Ok(converted.output),
    }
}

pub fn shift_range(range: Range<usize>, offset: usize) -> Range<usize> {
    range.start + offset..range.end + offset
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn index_after_edits_equals_new_index() {
        let list_entries = |index: &mut RecordIndex, input: &Input| {
            index.read_links(input);
            let records: Vec<_> =
                index.records.iter().map(|record| (record.text.clone(), record.line_number)).collect();
            let links: Vec<_> = index.links.iter().map(|link| (link.matched.span.clone(), link.record)).collect();
            (records, links, index.error.map(|(line, _)| line))
        };
        let random = &mut fastrand::Rng::with_seed(1);
        #[rustfmt::skip]
        let fragments = [
            "\n", "\n", "\r", "https://a.example/?a=1", " ", "curl ", "'", "\\\n", "{\"a\":", "1}", "<a href=", ">",
            "GET /a HTTP/1.1\n", "Host: a\n", "| a | b |\n", "|---|---|\n", "Content-Transfer-Encoding: base64\n",
        ];
        // The edits follow the sample, so that the format stays the same.
        let sample = "text\n".repeat(100);
        for _ in 0..100 {
            let mut input = Input::new(sample.clone(), None);
            let mut index = RecordIndex::default();
            for _ in 0..40 {
                let len = input.editor.text().len();
                match random.u8(..8) {
                    0 => _ = input.editor.undo_or_redo(false),
                    1 => input.editor.move_to(random.usize(sample.len()..=len)),
                    _ => input.editor.insert(random.choice(fragments).unwrap().into()),
                }
                assert!(list_entries(&mut index, &input) == list_entries(&mut RecordIndex::default(), &input));
            }
        }
    }
}
