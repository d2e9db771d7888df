//! Standard output, which never passes a user's control characters to a terminal.

use std::{
    fmt::Display,
    fs::File,
    io::{self, IsTerminal, Write},
    mem,
    sync::Arc,
};

use serde::Serialize;

use super::{messages::print_message, ordered_writer::BlockSender};
use crate::{
    cli::status::CliError,
    display::{self, Role},
    platform,
    text::unicode,
};

/// `flush_if_full` flushes once the buffer has this many bytes.
const FLUSH_THRESHOLD: usize = 1 << 20;

/// A worker flushes once it has queued this many events.
const MAX_QUEUED_EVENTS: usize = 1024;

/// Buffered standard output, and the diagnostics that must be ordered relative to it.
pub struct Output {
    /// A duplicate of the handle, because `Stdout` would search every write for a newline.
    file: Arc<File>,
    /// On a worker thread, output goes to the `OrderedWriter` instead of `file`.
    sender: Option<BlockSender>,
    buffer: Vec<u8>,
    /// The length of the prefix of `buffer` that is already sanitized.
    sanitized_len: usize,
    pub is_terminal: bool,
    has_color: bool,
    /// One bit for each `WarningKind` that has been emitted.
    emitted_warnings: u8,
    /// Whether `start_section` has been called.
    has_section: bool,
}

/// A call on a worker's `Output` that the writer replays on its own `Output`, because the call writes to standard error
/// or depends on earlier tasks.
pub(super) enum OutputEvent {
    Diagnostic(String),
    Warning(WarningKind, String),
    SectionStart,
}

/// Each kind of warning is printed only for the first record that causes it.
#[derive(Clone, Copy)]
pub enum WarningKind {
    ParseError,
    AmbiguousSpace,
    InvalidSignature,
}

impl Output {
    pub fn open() -> Result<Self, CliError> {
        let file = platform::duplicate_stdout().map_err(to_write_error)?;
        let is_terminal = file.is_terminal();
        Ok(Self {
            file: file.into(),
            sender: None,
            buffer: Vec::new(),
            sanitized_len: 0,
            is_terminal,
            has_color: is_terminal && display::is_colour_enabled(),
            emitted_warnings: 0,
            has_section: false,
        })
    }

    /// Returns a copy with an empty buffer, which sends its output to `sender` if there is one.
    pub(super) fn duplicate(&self, sender: Option<BlockSender>) -> Self {
        Self { file: self.file.clone(), sender, buffer: Vec::new(), sanitized_len: 0, ..*self }
    }

    /// Bytes that are appended here are sanitized before they are written to a terminal.
    pub fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    pub fn write_text(&mut self, text: impl AsRef<[u8]>) {
        self.buffer.extend_from_slice(text.as_ref());
    }

    pub fn write_line(&mut self, text: impl AsRef<[u8]>) {
        self.write_text(text);
        self.buffer.push(b'\n');
    }

    #[inline]
    pub fn write_styled(&mut self, role: Role, text: &str) {
        if self.has_color { self.write_colored(role, text) } else { self.write_text(text) }
    }

    fn write_colored(&mut self, role: Role, text: &str) {
        self.sanitize_buffer();
        let style = role.style();
        self.write_text(format!("{style}{}{style:#}", display::sanitize_for_terminal(text.as_bytes())));
        self.sanitized_len = self.buffer.len();
    }

    #[inline]
    pub fn write_spaces(&mut self, count: usize) {
        // A fixed-size copy is inlined, whereas `resize` alone would call `memset`.
        let end = self.buffer.len() + count;
        self.buffer.extend_from_slice(&[b' '; 48]);
        self.buffer.resize(end, b' ');
    }

    /// Writes `value` as one line of JSON. A write error is not returned, because the next flush fails in the same way.
    pub fn write_json(&mut self, value: &impl Serialize) {
        write_json_line(value, self);
    }

    /// Writes an empty line, unless this is the first section of the whole output.
    pub fn start_section(&mut self) {
        if mem::replace(&mut self.has_section, true) {
            self.buffer.push(b'\n');
        } else {
            self.sanitize_buffer();
            if let Some(BlockSender { events, .. }) = &mut self.sender {
                events.push((self.buffer.len(), OutputEvent::SectionStart));
            }
        }
    }

    /// Prints `message` to standard error, after the buffered output.
    pub fn print_diagnostic(&mut self, message: impl Display) -> Result<(), CliError> {
        self.emit_diagnostic(message.to_string(), OutputEvent::Diagnostic)
    }

    /// Prints `message` to standard error, before the buffered output. A worker must not call this after another
    /// method that emits an event in the same block.
    pub fn print_diagnostic_before_buffer(&mut self, message: String) {
        match &mut self.sender {
            Some(sender) => sender.events.push((0, OutputEvent::Diagnostic(message))),
            None => print_message(message),
        }
    }

    /// Like `print_diagnostic`, but does nothing if a warning of this `kind` has been printed.
    pub fn warn_once(&mut self, kind: WarningKind, message: impl Display) -> Result<(), CliError> {
        if self.has_warned(kind) {
            return Ok(());
        }
        self.emitted_warnings |= 1 << kind as u8;
        self.emit_diagnostic(message.to_string(), |message| OutputEvent::Warning(kind, message))
    }

    /// On a worker, excludes the warnings of other workers. The writer discards the duplicates.
    pub fn has_warned(&self, kind: WarningKind) -> bool {
        self.emitted_warnings & (1 << kind as u8) != 0
    }

    fn emit_diagnostic(
        &mut self,
        message: String,
        to_event: impl FnOnce(String) -> OutputEvent,
    ) -> Result<(), CliError> {
        self.sanitize_buffer();
        let Some(BlockSender { events, .. }) = &mut self.sender else {
            self.flush()?;
            print_message(message);
            return Ok(());
        };
        events.push((self.buffer.len(), to_event(message)));
        // Sanitizing invalidates a caller's offsets into the buffer. After a flush, truncating to a stale offset is a
        // no-op.
        if self.is_terminal || events.len() >= MAX_QUEUED_EVENTS { self.flush() } else { Ok(()) }
    }

    #[inline]
    pub fn flush_if_full(&mut self) -> Result<(), CliError> {
        if self.buffer.len() >= FLUSH_THRESHOLD { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), CliError> {
        self.flush_with_result(None)
    }

    /// On a worker, assigns the following output to the task with `task_index`.
    pub fn start_task(&mut self, task_index: u64) {
        if let Some(sender) = &mut self.sender {
            sender.task_index = task_index;
        }
    }

    /// Flushes a worker's output, and sends the `result` of its task to the writer. Fails if the writer has stopped.
    pub fn finish_task(&mut self, result: Result<(), CliError>) -> Result<(), CliError> {
        self.flush_with_result(Some(result))
    }

    fn flush_with_result(&mut self, result: Option<Result<(), CliError>>) -> Result<(), CliError> {
        self.sanitize_buffer();
        self.sanitized_len = 0;
        if let Some(sender) = &mut self.sender {
            self.buffer = sender.send(mem::take(&mut self.buffer), result)?;
            return Ok(());
        }
        let written = self.file.write_all(&self.buffer);
        self.buffer.clear();
        written.map_err(to_write_error)
    }

    /// Writes a worker's `bytes` without copying them, and replays each of its `events` at its offset in `bytes`.
    pub(super) fn write_block(&mut self, bytes: &[u8], events: Vec<(usize, OutputEvent)>) -> Result<(), CliError> {
        let mut written_len = 0;
        for (offset, event) in events {
            self.file.write_all(&bytes[written_len..offset]).map_err(to_write_error)?;
            written_len = offset;
            match event {
                OutputEvent::Diagnostic(message) => print_message(message),
                OutputEvent::Warning(kind, message) => self.warn_once(kind, message)?,
                OutputEvent::SectionStart => {
                    self.start_section();
                    self.flush()?;
                }
            }
        }
        self.file.write_all(&bytes[written_len..]).map_err(to_write_error)
    }

    fn sanitize_buffer(&mut self) {
        if self.is_terminal {
            let unsanitized = self.buffer.split_off(self.sanitized_len);
            self.write_text(display::sanitize_for_terminal(&unsanitized).as_bytes());
            self.sanitized_len = self.buffer.len();
        }
    }
}

/// Writes terminal control characters as `\u` escapes, so that sanitizing does not change the JSON.
struct EscapingFormatter;

impl serde_json::ser::Formatter for EscapingFormatter {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, writer: &mut W, text: &str) -> io::Result<()> {
        let mut written_len = 0;
        if !unicode::is_printable_ascii(text.as_bytes()) {
            for (offset, unsafe_character) in
                text.char_indices().filter(|&(_, character)| unicode::is_terminal_unsafe(character))
            {
                write!(writer, "{}\\u{:04x}", &text[written_len..offset], u32::from(unsafe_character))?;
                written_len = offset + unsafe_character.len_utf8();
            }
        }
        writer.write_all(&text.as_bytes()[written_len..])
    }
}

fn to_write_error(error: io::Error) -> CliError {
    if error.kind() == io::ErrorKind::BrokenPipe {
        CliError::Closed
    } else {
        CliError::usage_or_io(format!("cannot write: {error}"))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_text(bytes);
        self.flush_if_full().map(|()| bytes.len()).map_err(|_| io::ErrorKind::Other.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn write_json_line(value: &impl Serialize, writer: &mut impl Write) {
    _ = value.serialize(&mut serde_json::Serializer::with_formatter(&mut *writer, EscapingFormatter));
    _ = writer.write_all(b"\n");
}
