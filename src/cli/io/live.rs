//! Reading a pipe on a background thread, so that a read can time out.

use std::{
    io::{self, BufRead, Cursor, Read},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

const CHUNK_SIZE: usize = 64 << 10;

const CHANNEL_CAPACITY: usize = 8;

pub struct BackgroundReader {
    receiver: Receiver<io::Result<Vec<u8>>>,
    received: Option<io::Result<Vec<u8>>>,
    current_chunk: Cursor<Vec<u8>>,
}

impl BackgroundReader {
    pub fn new(mut source: Box<dyn Read + Send>) -> io::Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(CHANNEL_CAPACITY);
        let read_all = move || {
            let mut buffer = vec![0; CHUNK_SIZE];
            loop {
                let chunk = source.read(&mut buffer).map(|len| buffer[..len].to_vec());
                let is_last =
                    chunk.as_ref().map_or_else(|error| error.kind() != io::ErrorKind::Interrupted, Vec::is_empty);
                if sender.send(chunk).is_err() || is_last {
                    break;
                }
            }
        };
        thread::Builder::new().spawn(read_all)?;
        Ok(Self { receiver, received: None, current_chunk: Cursor::default() })
    }

    /// Waits for data or the end of the input, and returns true if `timeout` elapsed first.
    pub fn poll_timed_out(&mut self, timeout: Duration) -> bool {
        if self.received.is_none() && self.current_chunk.position() == self.current_chunk.get_ref().len() as u64 {
            match self.receiver.recv_timeout(timeout) {
                Ok(chunk) => self.received = Some(chunk),
                Err(error) => return error == RecvTimeoutError::Timeout,
            }
        }
        false
    }
}

impl Read for BackgroundReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current_chunk.fill_buf()?.is_empty() {
            self.current_chunk = Cursor::new(
                self.received.take().or_else(|| self.receiver.recv().ok()).transpose()?.unwrap_or_default(),
            );
        }
        self.current_chunk.read(buffer)
    }
}
