//! Standard error: messages, and the progress line for a large file.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Seek, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use crate::display;

static PROGRESS_IS_SHOWN: AtomicBool = AtomicBool::new(false);

/// Prints `message` immediately. A job that may run on a worker thread uses `Output::print_diagnostic` instead.
pub fn print_message(message: impl Display) {
    clear_progress();
    let line = format!("urlix: {}\n", display::sanitize_line(message.to_string().as_bytes()));
    _ = io::stderr().write_all(line.as_bytes());
}

pub struct ProgressLine {
    file: File,
    len: u64,
    next_update: Instant,
}

impl ProgressLine {
    pub fn new(file: File, len: u64) -> Self {
        Self { file, len, next_update: Instant::now() + Duration::from_millis(500) }
    }

    pub fn update(&mut self) {
        if Instant::now() >= self.next_update {
            self.next_update = Instant::now() + Duration::from_millis(200);
            let position = self.file.stream_position().unwrap_or(0).min(self.len);
            let line = format!("\rurlix: {}% of {} MB", position * 100 / self.len.max(1), self.len / 1_000_000);
            _ = io::stderr().write_all(line.as_bytes());
            PROGRESS_IS_SHOWN.store(true, Ordering::Relaxed);
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        clear_progress();
    }
}

fn clear_progress() {
    if PROGRESS_IS_SHOWN.swap(false, Ordering::Relaxed) {
        _ = write!(io::stderr(), "\r{:32}\r", "");
    }
}
