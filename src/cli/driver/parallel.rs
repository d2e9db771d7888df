//! A pool of worker threads for a large file. Its output is in the same order as that of a sequential run.

use std::{
    mem,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
};

use crate::cli::{
    io::{ordered_writer::OrderedWriter, output::Output},
    status::CliError,
};

/// Only one thread reads at a time, so further threads would be idle.
const MAX_WORKERS: usize = 16;

/// Runs each task that `read_task` returns, and writes the output of the tasks to `output` in the order in which they
/// were read. Nothing is written after the first error.
///
/// `read_task` fills the buffer of the worker that will run the task, so that the data is in that core's cache.
/// `new_worker` is called once on each thread, and returns the function that runs a task.
pub fn run_tasks<Task, Worker>(
    output: &mut Output,
    read_task: impl FnMut(&mut Vec<u8>) -> Result<Option<Task>, CliError> + Send,
    new_worker: impl Fn() -> Worker + Sync,
) -> Result<(), CliError>
where
    Worker: FnMut(&[u8], Task, &mut Output) -> Result<(), CliError>,
{
    output.flush()?;
    let writer = OrderedWriter::new(output);
    let source = Mutex::new(TaskSource { read_task, next_index: 0, has_ended: false });
    let next_task = |buffer: &mut Vec<u8>| source.lock().ok()?.read_next_task(buffer);
    let run_worker = || {
        let mut output = writer.add_worker();
        let mut buffer = Vec::new();
        let mut run_task = new_worker();
        while let Some((task_index, task)) = next_task(&mut buffer) {
            output.start_task(task_index);
            let result = task.and_then(|task| run_task(&buffer, task, &mut output));
            if output.finish_task(result).is_err() {
                break;
            }
        }
    };
    thread::scope(|scope| {
        let worker_count = thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
        let try_spawn = |_: &usize| thread::Builder::new().spawn_scoped(scope, run_worker).is_ok();
        // The calling thread runs tasks only if no thread can be spawned. The workers read its stack and heap, and its
        // stores would invalidate their cache lines.
        if (0..worker_count).filter(try_spawn).count() == 0 {
            run_worker();
        }
    });
    writer.finish(output)
}

/// Numbers the tasks, and does not call `read_task` again after it has returned `None` or an error.
struct TaskSource<F> {
    read_task: F,
    next_index: u64,
    has_ended: bool,
}

impl<Task, F: FnMut(&mut Vec<u8>) -> Result<Option<Task>, CliError>> TaskSource<F> {
    fn read_next_task(&mut self, buffer: &mut Vec<u8>) -> Option<(u64, Result<Task, CliError>)> {
        if self.has_ended {
            return None;
        }
        let task = (self.read_task)(buffer).transpose();
        self.has_ended = !matches!(task, Some(Ok(_)));
        let task_index = self.next_index;
        self.next_index += 1;
        Some((task_index, task?))
    }
}

/// Passes a value from each task to the next, for the part of the work that must be sequential.
pub struct HandoffChain<T> {
    /// Receives the value from the last task that was added.
    last: Receiver<T>,
}

/// One task's link in a [`HandoffChain`].
pub struct Handoff<T> {
    previous: Receiver<T>,
    next: SyncSender<T>,
}

impl<T> HandoffChain<T> {
    pub fn new(initial_value: T) -> Self {
        let (sender, last) = mpsc::sync_channel(1);
        _ = sender.send(initial_value);
        Self { last }
    }

    pub fn add_task(&mut self) -> Handoff<T> {
        let (next, receiver) = mpsc::sync_channel(1);
        Handoff { previous: mem::replace(&mut self.last, receiver), next }
    }

    /// Returns the value that the last task sent.
    pub fn into_value(self) -> Result<T, CliError> {
        self.last.recv().map_err(|_| CliError::Closed)
    }
}

impl<T> Handoff<T> {
    /// Waits for the previous task's value. Fails if that task failed, in which case the writer stops at its error.
    pub fn receive(&self) -> Result<T, CliError> {
        self.previous.recv().map_err(|_| CliError::Closed)
    }

    /// Never blocks. The next task need not receive `value`.
    pub fn send(self, value: T) {
        _ = self.next.send(value);
    }
}

/// A boolean that any worker can set.
#[derive(Default)]
pub struct AtomicFlag(AtomicBool);

impl AtomicFlag {
    #[inline]
    pub fn set(&self) {
        // A store for every record would cause contention on the cache line.
        if !self.is_set() {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
