//! Splitting chunks of lines into batches of records.

use std::{borrow::Cow, iter, mem};

use crate::{
    cli::{
        io::{
            chunks::{Chunk, ChunkKind},
            output::Output,
        },
        status::CliError,
    },
    record::{Format, InputState, MAX_JSON_LEN, Reader, Record, RecordSpan},
    text::MAX_LEN,
};

/// The maximum number of records in a batch. An unterminated record may be split into millions of one-line records.
const MAX_BATCH_LEN: usize = 64 << 10;

/// With a factor of 2, the failed attempts would parse a large JSON document up to twice more.
const RETRY_GROWTH_FACTOR: usize = 8;

/// The state that a job keeps from one record of an input to the next.
pub trait JobState: Default + Send {
    /// After this many consecutive records that do not affect the next, the state is equivalent to the default. A batch
    /// that follows them need not wait for the previous batch.
    const RESET_DISTANCE: usize = 1;

    fn affects_next(_record: &Record) -> bool {
        false
    }

    /// Writes the records that the job has buffered.
    fn flush(&mut self, _output: &mut Output) {}
}

impl JobState for () {}

pub enum RecordBatch<'a> {
    Records {
        text: &'a [u8],
        spans: &'a [RecordSpan],
        format: &'a Format,
        /// The number of input lines before `text`.
        lines_before: usize,
        may_have_nul: bool,
    },
    /// Part of a line that exceeds the length limit.
    LongLine(&'a [u8], &'a Chunk),
}

/// Finds the records in consecutive chunks, and buffers a record that continues in the next chunk.
#[derive(Default)]
pub struct RecordSplitter {
    reader: Reader,
    /// The text from the start of the incomplete record.
    pub incomplete: Vec<u8>,
    /// The number of input lines before `incomplete`.
    lines_before: usize,
    /// The length of `incomplete` when it was last parsed.
    pub parsed_len: usize,
    /// Whether the next batch depends on the `JobState` of the previous one.
    pub leaves_state: bool,
}

/// A chunk's records, on the assumption that the chunk starts at a record boundary, as it nearly always does.
pub struct SpeculativeSplit {
    spans: Vec<RecordSpan>,
    /// The reader's state after `spans`.
    reader: Reader,
}

impl SpeculativeSplit {
    pub fn new(format: &Format, text: &[u8]) -> Self {
        let mut reader = Reader::after_sample();
        let spans = read_spans(&mut reader, format, text, InputState::Streaming);
        Self { spans, reader }
    }
}

/// A text and its unprocessed records.
pub struct PendingRecords<'a> {
    text: Cow<'a, [u8]>,
    spans: Vec<RecordSpan>,
    lines_before: usize,
    may_have_nul: bool,
}

impl PendingRecords<'_> {
    pub fn as_batch<'a>(&'a self, format: &'a Format) -> RecordBatch<'a> {
        RecordBatch::Records {
            text: &self.text,
            spans: &self.spans,
            format,
            lines_before: self.lines_before,
            may_have_nul: self.may_have_nul,
        }
    }
}

fn read_spans(reader: &mut Reader, format: &Format, text: &[u8], state: InputState) -> Vec<RecordSpan> {
    iter::from_fn(|| reader.read_record(format, text, state)).take(MAX_BATCH_LEN).collect()
}

/// When to parse the incomplete record again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RetryPolicy {
    /// Retry once the text has grown by `RETRY_GROWTH_FACTOR`, so that the total parsing time is linear in its length.
    IfGrown,
    Now,
    /// Retry immediately, because a read from a pipe has timed out.
    AfterTimeout,
    /// Retry immediately, and treat the buffered text as the end of the input.
    AtEnd,
}

impl RetryPolicy {
    pub fn input_state(self) -> InputState {
        match self {
            Self::IfGrown | Self::Now => InputState::Streaming,
            Self::AfterTimeout => InputState::TimedOut,
            Self::AtEnd => InputState::Ended,
        }
    }
}

impl RecordSplitter {
    /// Adds `lines`, and returns the last batch of the records that are then complete. Earlier batches are passed to
    /// `process_batch`. `speculation` is used if `lines` does start at a record boundary, and discarded otherwise.
    pub fn split_records<'a, S: JobState>(
        &mut self,
        format: &Format,
        lines: Option<(&'a [u8], &Chunk)>,
        retry: RetryPolicy,
        speculation: Option<SpeculativeSplit>,
        process_batch: &mut dyn FnMut(RecordBatch) -> Result<(), CliError>,
    ) -> Result<PendingRecords<'a>, CliError> {
        let mut pending = PendingRecords {
            text: Cow::default(),
            spans: Vec::new(),
            lines_before: self.lines_before,
            may_have_nul: true,
        };
        let speculation = speculation.filter(|_| self.incomplete.is_empty() && self.reader == Reader::after_sample());
        match lines {
            Some((text, chunk)) if self.incomplete.is_empty() => {
                pending.text = text.into();
                pending.lines_before = chunk.first_line - 1;
                pending.may_have_nul = chunk.has_cr_or_nul;
            }
            _ => {
                self.incomplete.extend_from_slice(lines.map_or(&[], |(text, _)| text));
                if retry == RetryPolicy::IfGrown
                    && self.incomplete.len() < (RETRY_GROWTH_FACTOR * self.parsed_len).min(MAX_JSON_LEN + MAX_LEN)
                {
                    return Ok(pending);
                }
                pending.text = mem::take(&mut self.incomplete).into();
            }
        }
        let state = retry.input_state();
        if let Some(speculation) = speculation {
            pending.spans = speculation.spans;
            self.reader = speculation.reader;
        } else {
            pending.spans = read_spans(&mut self.reader, format, &pending.text, state);
        }
        loop {
            if !pending.spans.is_empty() {
                let affects_next = |span: &RecordSpan| S::affects_next(&span.to_record(&pending.text, format));
                self.leaves_state = pending.spans.len() < S::RESET_DISTANCE
                    || pending.spans.iter().rev().take(S::RESET_DISTANCE).any(affects_next);
            }
            if pending.spans.len() < MAX_BATCH_LEN {
                break;
            }
            process_batch(pending.as_batch(format))?;
            pending.spans = read_spans(&mut self.reader, format, &pending.text, state);
        }
        self.incomplete = if self.reader.offset == 0 {
            mem::take(&mut pending.text).into_owned()
        } else {
            pending.text[self.reader.offset..].to_vec()
        };
        self.lines_before = pending.lines_before + self.reader.line_count;
        self.parsed_len = self.incomplete.len();
        self.reader.rebase();
        Ok(pending)
    }

    /// Adds `chunk`, which is `None` after a timeout or at the end of the input, and calls `process_batch` with the
    /// records that are then complete.
    pub fn process_chunk<S: JobState>(
        &mut self,
        format: &Format,
        chunk: Option<(&[u8], &Chunk)>,
        retry: RetryPolicy,
        process_batch: &mut dyn FnMut(RecordBatch) -> Result<(), CliError>,
    ) -> Result<(), CliError> {
        let long_line = chunk.filter(|(_, chunk)| chunk.kind != ChunkKind::Lines);
        let retry = if long_line.is_some() { RetryPolicy::AtEnd } else { retry };
        let pending =
            self.split_records::<S>(format, chunk.filter(|_| long_line.is_none()), retry, None, process_batch)?;
        process_batch(pending.as_batch(format))?;
        long_line.map_or(Ok(()), |(text, chunk)| process_batch(RecordBatch::LongLine(text, chunk)))
    }
}
