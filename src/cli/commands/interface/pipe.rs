//! Reading the interface's input, which may continue to arrive after the interface has started.

use std::{
    io::{self, Read},
    sync::{
        Arc, OnceLock,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use crate::{
    cli::{
        CliError, ExitStatus,
        io::{Input, reject_compressed_input},
    },
    convert::Problem,
    text::lines,
    tui::{MAX_INPUT_LEN, PipeReceiver},
};

pub const TOO_LONG_MESSAGE: &str =
    "the input is over the interface's limit of 256 MiB; `urlix encode -f FILE` takes any size";
/// If a pipe has not ended within this time, the interface starts with the partial input.
const INITIAL_READ_TIMEOUT: Duration = Duration::from_millis(100);
const CHUNK_SIZE: usize = 256 << 10;

pub struct InitialInput {
    /// The text that has been read so far.
    pub text: String,
    pub receiver: Option<PipeReceiver>,
    /// Set by the reader thread if reading fails.
    pub read_error: SharedError,
}

#[derive(Clone, Default)]
pub struct SharedError(Arc<OnceLock<(ExitStatus, String)>>);

impl SharedError {
    pub fn get(&self) -> Option<CliError> {
        self.0.get().map(|(status, message)| CliError::Failed(*status, message.clone()))
    }
}

impl InitialInput {
    pub fn from_text(text: String) -> Self {
        Self { text, receiver: None, read_error: SharedError::default() }
    }

    pub fn read(input: Input) -> Result<Self, CliError> {
        let Some((_, len)) = input.regular_file else { return Self::read_in_background(input.reader) };
        // Allow for a BOM and a CRLF, which are not part of the value.
        if len > MAX_INPUT_LEN as u64 + 5 {
            return Err(CliError::input(TOO_LONG_MESSAGE));
        }
        let mut text = String::new();
        read_text_chunks(input.reader, |chunk| text += chunk)?;
        Ok(Self::from_text(text))
    }

    fn read_in_background(reader: Box<dyn Read + Send>) -> Result<Self, CliError> {
        let (sender, receiver) = mpsc::channel();
        let read_error = SharedError::default();
        let SharedError(error_slot) = read_error.clone();
        thread::spawn(move || {
            if let Err(CliError::Failed(status, message)) =
                read_text_chunks(reader, |chunk| _ = sender.send(Ok(chunk.to_owned())))
            {
                _ = error_slot.set((status, message.clone()));
                _ = sender.send(Err(message));
            }
        });

        let mut text = String::new();
        let deadline = Instant::now() + INITIAL_READ_TIMEOUT;
        while let Some(timeout) = deadline.checked_duration_since(Instant::now()) {
            match receiver.recv_timeout(timeout) {
                Ok(Ok(chunk)) => text += &chunk,
                Ok(Err(message)) => return Err(read_error.get().unwrap_or(CliError::input(message))),
                Err(RecvTimeoutError::Disconnected) => return Ok(Self::from_text(text)),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Ok(Self { text, receiver: Some(receiver), read_error })
    }
}

/// Calls `consume` with each chunk of text from `reader`. One final line ending is stripped.
fn read_text_chunks(mut reader: impl Read, mut consume: impl FnMut(&str)) -> Result<(), CliError> {
    let mut buffer = vec![0; CHUNK_SIZE];
    let mut buffered_len = 0;
    let mut total_len = 0;
    let mut line = 1;
    loop {
        let len = match reader.read(&mut buffer[buffered_len..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map_err(|error| CliError::usage_or_io(format!("cannot read the input: {error}")))?,
        };
        let is_last = len == 0;
        let bytes = &buffer[..buffered_len + len];
        if total_len == 0 {
            reject_compressed_input(bytes)?;
        }
        let (valid, is_invalid) = find_utf8_prefix(bytes, is_last);
        let text = strip_line_ending(valid, is_last);
        total_len += text.len();
        if total_len > MAX_INPUT_LEN {
            return Err(CliError::input(TOO_LONG_MESSAGE));
        }
        if !text.is_empty() {
            consume(text);
        }
        if is_invalid {
            line += lines::count_line_endings(valid.as_bytes());
            let hint = "`urlix encode --binary` takes any bytes";
            return Err(CliError::input(format!("line {line}: {}; {hint}", Problem::NotText)));
        }
        if is_last {
            return Ok(());
        }
        line += lines::count_line_endings(text.as_bytes());
        let remainder = text.len()..bytes.len();
        buffered_len = remainder.len();
        buffer.copy_within(remainder, 0);
    }
}

/// Returns the valid UTF-8 prefix of `bytes`, and whether the rest is invalid. An incomplete character is invalid only
/// if `is_last`.
fn find_utf8_prefix(bytes: &[u8], is_last: bool) -> (&str, bool) {
    match str::from_utf8(bytes) {
        Ok(text) => (text, false),
        Err(error) => {
            let valid = str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default();
            (valid, is_last || error.error_len().is_some())
        }
    }
}

/// Strips a final line ending from `text`. Unless `is_last`, also strips a final CR, which may start a CRLF.
fn strip_line_ending(text: &str, is_last: bool) -> &str {
    match text.strip_suffix('\n') {
        Some(line) => line.trim_suffix('\r'),
        None if is_last => text,
        None => text.trim_suffix('\r'),
    }
}
