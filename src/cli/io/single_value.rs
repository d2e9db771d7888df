//! Reading one value into memory, from an argument, a file or standard input.

use std::{ffi::OsString, io::Read, path::PathBuf};

use super::source::{Input, to_read_error};
use crate::{cli::status::CliError, convert::Problem, text::lines};

#[derive(clap::Args)]
pub struct SingleValueArgs {
    /// Read this file (- for standard input)
    #[arg(short, long, conflicts_with = "text")]
    pub file: Option<PathBuf>,
    /// The input; with none, a pipe is read
    pub text: Option<OsString>,
}

/// Reads `value` as UTF-8, and strips one final line ending unless it is an argument. Fails with `too_long_message` if
/// the text exceeds `limit` bytes.
pub fn read_text(value: &SingleValueArgs, limit: usize, too_long_message: &str) -> Result<String, CliError> {
    let mut bytes = value.text.as_ref().map(|text| text.as_encoded_bytes().to_vec()).unwrap_or_default();
    if value.text.is_none() {
        let input = Input::open(value.file.as_deref(), false)?;
        // Allow for a BOM and a CRLF, which are not part of the value.
        let max_file_len = limit as u64 + 5;
        if input.regular_file.is_some_and(|(_, len)| len > max_file_len) {
            return Err(CliError::input(too_long_message));
        }
        input.reader.take(max_file_len).read_to_end(&mut bytes).map_err(|error| to_read_error(&input.name, &error))?;
        if bytes.pop_if(|last| *last == b'\n').is_some() {
            bytes.pop_if(|last| *last == b'\r');
        }
    }
    if bytes.len() > limit {
        return Err(CliError::input(too_long_message));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = 1 + lines::count_line_endings(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        CliError::input(format!("line {line}: {}; `urlix encode --binary` takes any bytes", Problem::NotText))
    })
}
