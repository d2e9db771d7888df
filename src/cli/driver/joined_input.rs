//! Readers for `extract` that join line-wrapped URLs, or warn about them.

use std::{
    ffi::OsString,
    io::{self, BufRead, Cursor, Read},
    mem,
};

use super::located::RecordOrigin;
use crate::{
    cli::io::{Input, messages::print_message},
    formats::plain::wrapped,
    layer::{Edit, splice},
    record::{Format, FormatHints},
    text::{MAX_LEN, lines},
};

/// The number of bytes that are scanned for wrapped URLs. A terminal's scrollback is shorter, and scanning more would
/// slow down large files.
const MAX_SCANNED_LEN: usize = 1 << 20;

/// An incomplete URL up to this length is parsed again after each read. A longer URL is parsed again once the buffered
/// length has doubled.
const MAX_EAGER_RETRY_LEN: usize = 16 << 10;

pub fn join_argument(argument: &OsString) -> OsString {
    let text = argument.as_encoded_bytes();
    String::from_utf8(splice(text, &wrapped::join_wrapped_urls(text, 0).edits))
        .map_or_else(|_| argument.clone(), OsString::from)
}

pub fn warn_if_argument_is_wrapped(arguments: &[OsString]) {
    if let Some(index) = arguments.iter().position(|argument| join_argument(argument) != *argument) {
        warn_of_wrapped_url(&RecordOrigin::Argument.format_location(index + 1));
    }
}

fn warn_of_wrapped_url(location: &str) {
    print_message(format!("warning: {location}: a URL seems to go on in the next line; --join puts it together"));
}

pub fn enable_joining(input: &mut Input, _: RecordOrigin) {
    let source = mem::replace(&mut input.reader, Box::new(io::empty()));
    input.reader = Box::new(JoiningReader {
        source,
        pending: PendingLines::default(),
        output_buffer: Cursor::default(),
        has_ended: false,
    });
}

pub fn enable_wrap_warning(input: &mut Input, origin: RecordOrigin) {
    let source = mem::replace(&mut input.reader, Box::new(io::empty()));
    let file = origin.file_name().map(String::from);
    input.reader = Box::new(WrapWarningReader {
        source,
        pending: PendingLines::default(),
        file,
        lines_before: 0,
        remaining_scan_len: MAX_SCANNED_LEN,
    });
}

/// The most recent lines, which are buffered because a URL in them may continue on the next line.
#[derive(Default)]
struct PendingLines {
    text: Vec<u8>,
    wrap_column: usize,
    /// The length of `text` after it was last parsed.
    retained_len: usize,
}

impl PendingLines {
    /// Appends `chunk`, which is empty at the end of the input. Removes and returns the lines that are now final, with
    /// their edits.
    fn push_chunk(&mut self, chunk: &[u8]) -> (Vec<u8>, Vec<Edit>) {
        self.text.extend_from_slice(chunk);
        let is_final = chunk.is_empty() || self.retained_len > MAX_LEN;
        if !is_final && self.retained_len > MAX_EAGER_RETRY_LEN && self.text.len() < 2 * self.retained_len {
            return Default::default();
        }
        let len = if is_final { self.text.len() } else { lines::find_complete_lines_end(&self.text) };
        let mut joined = wrapped::join_wrapped_urls(&self.text[..len], self.wrap_column);
        let complete_len = if is_final { len } else { joined.final_len };
        joined.edits.retain(|edit| edit.span.start < complete_len);
        self.wrap_column = joined.wrap_column;
        self.retained_len = self.text.len() - complete_len;
        (self.text.drain(..complete_len).collect(), joined.edits)
    }
}

/// Buffers each line until the next line shows whether a URL wraps onto that line.
struct JoiningReader {
    source: Box<dyn Read + Send>,
    pending: PendingLines,
    output_buffer: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Read for JoiningReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.output_buffer.fill_buf()?.is_empty() && !self.has_ended {
            let len = self.source.read(buffer)?;
            let (text, edits) = self.pending.push_chunk(&buffer[..len]);
            self.output_buffer = Cursor::new(splice(&text, &edits));
            self.has_ended = len == 0;
        }
        self.output_buffer.read(buffer)
    }
}

/// Passes its input through without buffering, and warns about the first wrapped URL.
struct WrapWarningReader {
    source: Box<dyn Read + Send>,
    pending: PendingLines,
    file: Option<String>,
    lines_before: usize,
    remaining_scan_len: usize,
}

impl Read for WrapWarningReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        if self.remaining_scan_len > 0 {
            let (text, edits) = self.pending.push_chunk(&buffer[..len]);
            self.remaining_scan_len = self.remaining_scan_len.saturating_sub(len);
            if let Some(first) = edits.first() {
                self.remaining_scan_len = 0;
                // The longest row of a table often ends in a URL.
                if !Format::detect(&text, FormatHints::default()).has_table() {
                    let line = self.lines_before + lines::count_line_endings(&text[..first.span.start]) + 1;
                    warn_of_wrapped_url(&RecordOrigin::Input(self.file.as_deref()).format_location(line));
                }
            }
            self.lines_before += lines::count_line_endings(&text);
        }
        Ok(len)
    }
}
