//! The one writer to which worker threads send their output and diagnostics.
//!
//! It has no thread of its own: the worker that sends a block also writes every block that is next in task order.
//! Waking a writer thread costs about 10 µs for each chunk, which slows the fastest commands by a quarter.

use std::{
    mem,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
};

use super::output::{Output, OutputEvent};
use crate::cli::status::CliError;

/// A worker can fill one buffer while the other is queued. This bounds both the queue and a worker's memory.
const BUFFERS_PER_WORKER: usize = 2;

/// All or part of the output of one task.
struct OutputBlock {
    task_index: u64,
    worker_index: usize,
    /// Already sanitized, if standard output is a terminal.
    bytes: Vec<u8>,
    /// Each event with the offset in `bytes` at which it occurred, in ascending order.
    events: Vec<(usize, OutputEvent)>,
    /// The task's result, if this is its last block.
    result: Option<Result<(), CliError>>,
}

/// Writes blocks in the order of their tasks, up to the first error.
#[derive(Clone)]
pub struct OrderedWriter(Arc<Mutex<WriterState>>);

struct WriterState {
    output: Output,
    /// The index of the first task that has not been written completely.
    next_task: u64,
    /// The blocks of later tasks, in the order of their arrival.
    queue: Vec<OutputBlock>,
    /// For each worker, the channel that returns its buffers.
    buffer_senders: Vec<SyncSender<Vec<u8>>>,
    error: Option<CliError>,
}

impl OrderedWriter {
    /// `output` must be flushed, and must not be used until it has been passed to `finish`.
    pub fn new(output: &Output) -> Self {
        let output = output.duplicate(None);
        let state = WriterState { output, next_task: 0, queue: Vec::new(), buffer_senders: Vec::new(), error: None };
        Self(Arc::new(Mutex::new(state)))
    }

    /// Returns an `Output` that sends its blocks to this writer.
    pub fn add_worker(&self) -> Output {
        let (buffer_sender, buffer_receiver) = mpsc::sync_channel(BUFFERS_PER_WORKER);
        let mut state = self.lock();
        let worker_index = state.buffer_senders.len();
        state.buffer_senders.push(buffer_sender);
        state.output.duplicate(Some(BlockSender {
            writer: self.clone(),
            worker_index,
            task_index: 0,
            events: Vec::new(),
            // The `Output` has one buffer of its own.
            free_buffers: vec![Vec::new(); BUFFERS_PER_WORKER - 1],
            buffer_receiver,
        }))
    }

    /// Updates `output` with the warnings and sections that were written, and returns the first error.
    pub fn finish(self, output: &mut Output) -> Result<(), CliError> {
        let mut state = self.lock();
        mem::swap(output, &mut state.output);
        state.error.take().map_or(Ok(()), Err)
    }

    fn lock(&self) -> MutexGuard<'_, WriterState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl WriterState {
    /// Queues `block` and writes the blocks that are next in task order. Fails if the writer has stopped.
    fn push_block(&mut self, block: OutputBlock) -> Result<(), CliError> {
        if self.error.is_none() {
            self.queue.push(block);
            if let Err(error) = self.write_ready_blocks() {
                self.stop(error);
            }
        }
        if self.error.is_none() { Ok(()) } else { Err(CliError::Closed) }
    }

    fn write_ready_blocks(&mut self) -> Result<(), CliError> {
        while let Some(index) = self.queue.iter().position(|block| block.task_index == self.next_task) {
            let OutputBlock { worker_index, mut bytes, events, result, .. } = self.queue.remove(index);
            self.output.write_block(&bytes, events)?;
            if let Some(result) = result {
                result?;
                self.next_task += 1;
            }
            bytes.clear();
            _ = self.buffer_senders[worker_index].send(bytes);
        }
        Ok(())
    }

    fn stop(&mut self, error: CliError) {
        self.error.get_or_insert(error);
        // Disconnecting wakes the workers that are waiting for a buffer.
        self.buffer_senders.clear();
    }
}

/// A worker's connection to the writer.
pub(super) struct BlockSender {
    writer: OrderedWriter,
    worker_index: usize,
    pub task_index: u64,
    /// The events for the next block.
    pub events: Vec<(usize, OutputEvent)>,
    /// A stack, because the buffer that was returned last is most likely to be in the cache.
    free_buffers: Vec<Vec<u8>>,
    buffer_receiver: Receiver<Vec<u8>>,
}

impl BlockSender {
    /// Sends `bytes` and `events`, with the task's `result` if it has ended. Returns an empty buffer, and blocks if all
    /// of this worker's buffers are queued.
    pub fn send(&mut self, bytes: Vec<u8>, result: Option<Result<(), CliError>>) -> Result<Vec<u8>, CliError> {
        let events = mem::take(&mut self.events);
        let block = OutputBlock { task_index: self.task_index, worker_index: self.worker_index, bytes, events, result };
        self.writer.lock().push_block(block)?;
        self.free_buffers.extend(self.buffer_receiver.try_iter());
        self.free_buffers.pop().or_else(|| self.buffer_receiver.recv().ok()).ok_or(CliError::Closed)
    }
}

impl Drop for BlockSender {
    fn drop(&mut self) {
        // The other workers would otherwise wait forever for this worker's task.
        if thread::panicking() {
            self.writer.lock().stop(CliError::Closed);
        }
    }
}
