//! Reading an input's records in batches, sequentially or in parallel.

use std::time::Duration;

use super::{
    parallel::{self, Handoff, HandoffChain},
    sampler::FormatSampler,
    splitter::{JobState, RecordBatch, RecordSplitter, RetryPolicy, SpeculativeSplit},
};
use crate::{
    cli::{
        io::{
            CHUNK_SIZE,
            chunks::{Chunk, ChunkKind, ChunkReader},
            output::Output,
        },
        status::CliError,
    },
    record::{Format, InputState},
};

/// After a pipe has been idle for this long, an unclosed quote or tag is parsed as plain text.
const RECORD_TIMEOUT: Duration = Duration::from_secs(1);

type SequentialHandler<'a, S> = dyn FnMut(RecordBatch, &mut S, &mut Output) -> Result<(), CliError> + 'a;
type ParallelHandler<'a, S> = dyn Fn(RecordBatch, &mut S, &mut Output) -> Result<(), CliError> + Sync + 'a;

/// Passes each record of an input to a handler as soon as the record's format and its end are known.
pub struct BatchReader<S> {
    chunks: ChunkReader,
    buffer: Vec<u8>,
    sampler: FormatSampler,
    /// Whether `format` may still change.
    is_sampling: bool,
    format: Format,
    splitter: RecordSplitter,
    job_state: S,
    /// The timeout for the next read from a pipe.
    timeout: Option<Duration>,
    retry_on_timeout: RetryPolicy,
}

impl<S: JobState> BatchReader<S> {
    pub fn new(chunks: ChunkReader, sampler: FormatSampler) -> Self {
        Self {
            chunks,
            buffer: Vec::new(),
            sampler,
            is_sampling: true,
            format: Format::TEXT,
            splitter: RecordSplitter::default(),
            job_state: S::default(),
            timeout: None,
            retry_on_timeout: RetryPolicy::Now,
        }
    }

    pub fn for_each(mut self, output: &mut Output, handler: &mut SequentialHandler<S>) -> Result<(), CliError> {
        while self.process_next_chunk(output, handler)? {}
        Ok(())
    }

    /// Like `for_each`, but a large file is processed in parallel once its format is final.
    pub fn par_for_each(mut self, output: &mut Output, mut handler: &ParallelHandler<S>) -> Result<(), CliError> {
        while self.process_next_chunk(output, &mut handler)? {
            // Inside a long record such as a HAR, every speculative split would be discarded.
            let is_in_long_record = self.splitter.incomplete.len() > CHUNK_SIZE / 2;
            if !self.is_sampling && !is_in_long_record && self.chunks.input.is_large_file() {
                return self.process_remaining_chunks_in_parallel(output, handler);
            }
        }
        Ok(())
    }

    /// Waits for a chunk or a timeout, and calls `handler` with the records that are then complete. Returns false at
    /// the end of the input.
    fn process_next_chunk(
        &mut self,
        output: &mut Output,
        handler: &mut SequentialHandler<S>,
    ) -> Result<bool, CliError> {
        // A read error ends the input, and is returned after the buffered records have been processed.
        let read_result = self.chunks.read_chunk(&mut self.buffer, self.timeout);
        let has_ended = read_result.as_ref().map_or(true, |chunk| chunk.is_none() && self.chunks.has_ended());
        let mut chunk = read_result.iter().flatten().next().map(|chunk| (&self.buffer[chunk.span.clone()], chunk));
        let mut retry = match chunk {
            _ if has_ended => RetryPolicy::AtEnd,
            Some(_) => RetryPolicy::IfGrown,
            None => self.retry_on_timeout,
        };
        if self.is_sampling {
            let has_bom = self.chunks.input.has_bom();
            let status = match chunk {
                Some((_, Chunk { kind: ChunkKind::LongLine, .. })) => {
                    self.sampler.push_lines(b"", InputState::Ended, false)
                }
                _ => self.sampler.push_lines(chunk.map_or(b"", |(text, _)| text), retry.input_state(), has_bom),
            };
            if status.needs_bom && !output.is_terminal {
                output.write_text("\u{FEFF}");
            }
            self.splitter.incomplete.extend(status.released);
            self.format = status.format;
            self.is_sampling = !status.is_final;
            if self.is_sampling && chunk.is_some() {
                chunk = None;
                retry = RetryPolicy::Now;
            }
        }
        let mut process_batch = |batch: RecordBatch| handler(batch, &mut self.job_state, output);
        self.splitter.process_chunk::<S>(&self.format, chunk, retry, &mut process_batch)?;
        output.flush()?;
        if has_ended {
            self.job_state.flush(output);
        }
        let has_chunk = read_result?.is_some();
        self.update_timeout(!has_chunk && self.retry_on_timeout == RetryPolicy::AfterTimeout);
        Ok(!has_ended)
    }

    /// Chooses the timeout for the next read. `has_timed_out` is true if the last read waited for `RECORD_TIMEOUT`.
    fn update_timeout(&mut self, has_timed_out: bool) {
        let incomplete_len = self.splitter.incomplete.len();
        if incomplete_len > self.splitter.parsed_len {
            // An incomplete record is parsed again once the pipe has been idle for about as long as parsing it takes.
            self.timeout = Some(Duration::from_nanos(10 * incomplete_len as u64).min(RECORD_TIMEOUT));
            self.retry_on_timeout = RetryPolicy::Now;
        } else {
            let has_buffered_text = self.is_sampling || incomplete_len > 0;
            self.timeout = (has_buffered_text && !has_timed_out).then_some(RECORD_TIMEOUT);
            self.retry_on_timeout = RetryPolicy::AfterTimeout;
        }
    }

    fn process_remaining_chunks_in_parallel(
        self,
        output: &mut Output,
        handler: &ParallelHandler<S>,
    ) -> Result<(), CliError> {
        let Self { mut chunks, format, splitter, job_state, .. } = self;
        let mut splitters = HandoffChain::new(splitter);
        let mut job_states = HandoffChain::new(job_state);
        let read_task = |buffer: &mut Vec<u8>| {
            let Some(chunk) = chunks.read_chunk(buffer, None)? else { return Ok(None) };
            Ok(Some(ChunkTask { chunk, splitter: splitters.add_task(), job_state: job_states.add_task() }))
        };
        let run_task =
            |buffer: &[u8], task: ChunkTask<S>, output: &mut Output| task.run(buffer, &format, output, handler);
        parallel::run_tasks(output, read_task, || run_task)?;

        let mut job_state = job_states.into_value()?;
        let mut process_batch = |batch: RecordBatch| handler(batch, &mut job_state, output);
        splitters.into_value()?.process_chunk::<S>(&format, None, RetryPolicy::AtEnd, &mut process_batch)?;
        job_state.flush(output);
        Ok(())
    }
}

/// One chunk of a large file, with the state that passes from the previous chunk to the next.
struct ChunkTask<S> {
    chunk: Chunk,
    splitter: Handoff<RecordSplitter>,
    job_state: Handoff<S>,
}

impl<S: JobState> ChunkTask<S> {
    /// Splits the chunk in `buffer` speculatively, validates the result with the previous task's splitter, and sends
    /// the splitter to the next task before calling `handler`. Normally only the validation is sequential.
    fn run(
        self,
        buffer: &[u8],
        format: &Format,
        output: &mut Output,
        handler: &ParallelHandler<S>,
    ) -> Result<(), CliError> {
        let text = &buffer[self.chunk.span.clone()];
        let chunk = Some((text, &self.chunk));
        let speculation = (self.chunk.kind == ChunkKind::Lines).then(|| SpeculativeSplit::new(format, text));
        let mut splitter = self.splitter.receive()?;

        // The previous task's state is awaited only if this chunk depends on it, and as late as possible.
        let mut job_state = (!splitter.leaves_state).then(S::default);
        let mut process_batch = |batch: RecordBatch| {
            let job_state = match &mut job_state {
                Some(job_state) => job_state,
                None => job_state.insert(self.job_state.receive()?),
            };
            handler(batch, job_state, output)
        };
        if speculation.is_some() {
            let pending =
                splitter.split_records::<S>(format, chunk, RetryPolicy::IfGrown, speculation, &mut process_batch)?;
            self.splitter.send(splitter);
            process_batch(pending.as_batch(format))?;
        } else {
            splitter.process_chunk::<S>(format, chunk, RetryPolicy::AtEnd, &mut process_batch)?;
            self.splitter.send(splitter);
        }
        self.job_state.send(job_state.unwrap_or_default());
        Ok(())
    }
}
