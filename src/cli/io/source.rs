//! A file or standard input, read as it arrives.

use std::{
    fs::File,
    io::{self, IsTerminal, Read},
    mem,
    ops::Range,
    path::Path,
    sync::{Arc, OnceLock},
    time::Duration,
};

use same_file::Handle;

use super::{live::BackgroundReader, messages::ProgressLine, output::Output, transcode::Utf8Reader};
use crate::{cli::status::CliError, platform};

/// The read size in bytes, chosen so that a chunk and its output fit in the L2 cache.
pub const CHUNK_SIZE: usize = 128 << 10;

pub struct Input {
    pub reader: Box<dyn Read + Send>,
    pub(super) name: String,
    /// A duplicate handle and the length, if the input is a regular file.
    pub regular_file: Option<(File, u64)>,
    progress: Option<ProgressLine>,
    /// Replaces `reader` after the first read with a timeout from a pipe.
    background_reader: Option<BackgroundReader>,
    has_bom: Arc<OnceLock<bool>>,
}

impl Input {
    /// Opens `path`, or standard input for `None` or `-`. Unless `is_binary`, a BOM is dropped, and UTF-16 with a BOM
    /// is transcoded to UTF-8.
    pub fn open(path: Option<&Path>, is_binary: bool) -> Result<Self, CliError> {
        let path = path.filter(|path| *path != Path::new("-"));
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        let file =
            path.map_or_else(platform::duplicate_stdin, File::open).map_err(|error| to_read_error(&name, &error))?;
        let len = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        let clone_regular_file = || file.try_clone().ok().zip(len);

        let handles =
            clone_regular_file().and_then(|(file, _)| Handle::from_file(file).ok().zip(Handle::stdout().ok()));
        if handles.is_some_and(|(input, output)| input == output) {
            return Err(CliError::usage_or_io(format!("{name} is also the output; write to another file")));
        }
        let shows_progress = !io::stdout().is_terminal() && io::stderr().is_terminal();
        let progress = clone_regular_file().filter(|_| shows_progress).map(|(file, len)| ProgressLine::new(file, len));
        let regular_file = clone_regular_file();
        let has_bom = Arc::default();
        Ok(Self {
            reader: if is_binary { Box::new(file) } else { Box::new(Utf8Reader::new(file, Arc::clone(&has_bom))) },
            name,
            regular_file,
            progress,
            background_reader: None,
            has_bom,
        })
    }

    /// Whether a BOM was dropped from the text that has been read.
    pub fn has_bom(&self) -> bool {
        self.has_bom.get() == Some(&true)
    }

    /// Reads up to `CHUNK_SIZE` bytes into `buffer` at offset `buffered_len`, and returns the byte count, which is 0 at
    /// the end of the input.
    pub(super) fn read(&mut self, buffer: &mut Vec<u8>, buffered_len: usize) -> Result<usize, CliError> {
        buffer.resize(buffer.len().max(buffered_len + CHUNK_SIZE), 0);
        if let Some(progress) = &mut self.progress {
            progress.update();
        }
        loop {
            let reader: &mut dyn Read = if let Some(background_reader) = &mut self.background_reader {
                background_reader
            } else {
                &mut self.reader
            };
            match reader.read(&mut buffer[buffered_len..buffered_len + CHUNK_SIZE]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => return read.map_err(|error| to_read_error(&self.name, &error)),
            }
        }
    }

    /// Waits for data or the end of the input, and returns true if `timeout` elapsed first. A regular file never times
    /// out.
    pub(super) fn poll_timed_out(&mut self, timeout: Duration) -> Result<bool, CliError> {
        if self.regular_file.is_none() && self.background_reader.is_none() {
            let reader = mem::replace(&mut self.reader, Box::new(io::empty()));
            self.background_reader =
                Some(BackgroundReader::new(reader).map_err(|error| to_read_error(&self.name, &error))?);
        }
        Ok(self.background_reader.as_mut().is_some_and(|background_reader| background_reader.poll_timed_out(timeout)))
    }

    /// Whether the input is a regular file that is large enough for parallel processing. Its reads do not block for
    /// long.
    pub fn is_large_file(&self) -> bool {
        self.regular_file.as_ref().is_some_and(|&(_, len)| len > 8 * CHUNK_SIZE as u64)
    }

    /// Copies `remainder` into `buffer`, reads a chunk after it, and returns the range of both.
    pub fn read_chunk_after_remainder(
        &mut self,
        remainder: &[u8],
        buffer: &mut Vec<u8>,
    ) -> Result<Range<usize>, CliError> {
        let copied = copy_to_mid_page(remainder, buffer);
        Ok(copied.start..copied.end + self.read(buffer, copied.end)?)
    }

    /// Calls `consume` with the available bytes and whether they are the last, and flushes `output` before each read.
    /// `consume` returns the number of bytes that it consumed, and the rest is prepended to the next chunk. `prefix` is
    /// prepended to the first chunk.
    pub fn for_each_chunk(
        mut self,
        prefix: &[u8],
        output: &mut Output,
        mut consume: impl FnMut(&[u8], bool, &mut Output) -> Result<usize, CliError>,
    ) -> Result<(), CliError> {
        let mut buffer = Vec::new();
        let Range { start, mut end } = copy_to_mid_page(prefix, &mut buffer);
        loop {
            let len = self.read(&mut buffer, end)?;
            end += len;
            let consumed_len = consume(&buffer[start..end], len == 0, output)?;
            output.flush()?;
            if len == 0 {
                return Ok(());
            }
            if consumed_len > 0 {
                buffer.copy_within(start + consumed_len..end, start);
                end -= consumed_len;
            }
        }
    }
}

/// Copies `remainder` into `buffer` so that it ends in the middle of a page. On AMD processors, reading a file into the
/// start of a page is five times as slow.
pub(super) fn copy_to_mid_page(remainder: &[u8], buffer: &mut Vec<u8>) -> Range<usize> {
    const PAGE: usize = 4096;
    buffer.reserve((PAGE + remainder.len() + CHUNK_SIZE).saturating_sub(buffer.len()));
    let start = (PAGE / 2).wrapping_sub(buffer.as_ptr().addr() + remainder.len()) % PAGE;
    buffer.resize(buffer.len().max(start + remainder.len()), 0);
    buffer[start..start + remainder.len()].copy_from_slice(remainder);
    start..start + remainder.len()
}

pub(super) fn to_read_error(name: &str, error: &io::Error) -> CliError {
    match error.kind() {
        io::ErrorKind::InvalidData => CliError::input(error),
        _ => CliError::usage_or_io(format!("cannot read {name}: {error}")),
    }
}

/// Fails if `start` begins with the magic number of a compression format.
pub fn reject_compressed_input(start: &[u8]) -> Result<(), CliError> {
    let (format, program) = match start {
        [0x1F, 0x8B, 8, ..] => ("gzip", "gzip -dc"),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => ("zstd", "zstd -dc"),
        [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => ("xz", "xz -dc"),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', b'S', b'Y', ..] => ("bzip2", "bzip2 -dc"),
        [b'P', b'K', 3, 4, ..] => ("zip", "unzip -p"),
        _ => return Ok(()),
    };
    Err(CliError::input(format!("the input is compressed with {format}; pipe it through `{program}` first")))
}
