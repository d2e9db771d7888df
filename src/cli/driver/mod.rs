//! The driver that runs a command on each record of its arguments, its files or standard input.

mod batches;
pub mod joined_input;
mod located;
pub mod parallel;
mod sampler;
mod splitter;

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use memchr::memchr;

use self::{batches::BatchReader, sampler::FormatSampler, splitter::RecordBatch};
pub use self::{
    located::{CommandError, LocatedRecord, RecordOrigin},
    parallel::AtomicFlag,
    splitter::JobState,
};
use super::{
    io::{
        Input,
        chunks::{Chunk, ChunkKind, ChunkReader},
        messages::print_message,
        output::{Output, WarningKind},
    },
    status::{CliError, CliResult, ExitStatus},
};
use crate::{
    ops::redact::MASK,
    record::{Format, FormatHints, FormatOverride, MAX_JSON_LEN, Reader, RecordError},
    text::lines,
};

#[derive(clap::Args)]
pub struct FileArgs {
    /// Read this file (- for standard input); may be given several times
    #[arg(short = 'f', long = "file", value_name = "FILE")]
    pub paths: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct InputArgs {
    #[command(flatten)]
    pub files: FileArgs,
    /// Treat each line as one URL, including its spaces
    #[arg(long)]
    whole: bool,
    /// Treat the input as text with URLs in it
    #[arg(long, conflicts_with = "whole")]
    text: bool,
    /// Treat the input as a table whose cells are separated by commas, semicolons, tabs or |
    #[arg(long, conflicts_with_all = ["whole", "text"])]
    csv: bool,
}

/// What a command prints instead of its normal output for a record that fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ErrorOutput {
    Nothing,
    /// The unchanged record, so that no data is lost.
    Record,
    Mask,
}

/// A command's function for one record, with a `JobState` of type `S`.
trait Job<S>: FnMut(&LocatedRecord, &mut S, &mut Output) -> Result<(), CommandError> {}

impl<S, F: FnMut(&LocatedRecord, &mut S, &mut Output) -> Result<(), CommandError>> Job<S> for F {}

pub struct RecordDriver<'a> {
    arguments: &'a [OsString],
    files: &'a [PathBuf],
    pub format_override: Option<FormatOverride>,
    /// Called for each file or pipe before it is read.
    pub prepare_input: fn(&mut Input, RecordOrigin),
    error_output: ErrorOutput,
    pub has_errors: AtomicFlag,
}

impl FileArgs {
    pub fn to_record_driver<'a>(&'a self, arguments: &'a [OsString], error_output: ErrorOutput) -> RecordDriver<'a> {
        RecordDriver {
            arguments,
            files: &self.paths,
            format_override: None,
            prepare_input: |_, _| {},
            error_output,
            has_errors: AtomicFlag::default(),
        }
    }

    /// Returns a driver that treats each line as one record, whatever it contains.
    pub fn to_line_driver<'a>(&'a self, arguments: &'a [OsString], error_output: ErrorOutput) -> RecordDriver<'a> {
        RecordDriver { format_override: Some(FormatOverride::Whole), ..self.to_record_driver(arguments, error_output) }
    }
}

impl InputArgs {
    pub fn to_record_driver<'a>(&'a self, arguments: &'a [OsString], error_output: ErrorOutput) -> RecordDriver<'a> {
        let flags =
            [(self.whole, FormatOverride::Whole), (self.text, FormatOverride::Text), (self.csv, FormatOverride::Table)];
        RecordDriver {
            format_override: flags.into_iter().find_map(|(is_given, kind)| is_given.then_some(kind)),
            ..self.files.to_record_driver(arguments, error_output)
        }
    }
}

impl RecordDriver<'_> {
    /// Runs `job` on each record in order, on this thread. A record that fails is reported with its location, and
    /// processing continues.
    pub fn for_each(
        &self,
        output: &mut Output,
        mut job: impl FnMut(&LocatedRecord, &mut Output) -> Result<(), CommandError>,
    ) -> CliResult {
        let job = |located: &LocatedRecord, (): &mut (), output: &mut Output| job(located, output);
        self.process_inputs(output, job, |batches, origin, output, job| {
            batches.for_each(output, &mut |batch, state, output| self.process_batch(batch, state, origin, output, job))
        })
    }

    /// Like `for_each`, but runs `job` on several threads for a large file. The output keeps its order.
    pub fn par_for_each(
        &self,
        output: &mut Output,
        job: impl Fn(&LocatedRecord, &mut Output) -> Result<(), CommandError> + Sync,
    ) -> CliResult {
        self.par_for_each_with_state(output, |located, (): &mut (), output| job(located, output))
    }

    pub fn par_for_each_with_state<S: JobState>(
        &self,
        output: &mut Output,
        job: impl Fn(&LocatedRecord, &mut S, &mut Output) -> Result<(), CommandError> + Sync,
    ) -> CliResult {
        self.process_inputs(output, &job, |batches, origin, output, _| {
            batches.par_for_each(output, &|batch, state, output| {
                self.process_batch(batch, state, origin, output, &mut &job)
            })
        })
    }

    /// Runs `job` on the arguments, or else calls `process_file` with `job` for each file or for standard input.
    fn process_inputs<S: JobState, J: Job<S>>(
        &self,
        output: &mut Output,
        mut job: J,
        process_file: impl Fn(BatchReader<S>, RecordOrigin, &mut Output, &mut J) -> Result<(), CliError>,
    ) -> CliResult {
        let mut process_path = |path: Option<&Path>| {
            let name = path.filter(|_| self.files.len() > 1).map(|path| path.display().to_string());
            let origin = RecordOrigin::Input(name.as_deref());
            process_file(self.open_input(path, origin)?, origin, output, &mut job)
        };
        let result = match (self.arguments, self.files) {
            ([], []) => process_path(None),
            ([], files) => files.iter().try_for_each(|path| process_path(Some(path))),
            (_, []) => self.process_arguments(output, &mut job),
            ([first, ..], _) => {
                Err(CliError::usage_or_io(format!("-f cannot be used with the argument {}", first.display())))
            }
        };
        match result.and_then(|()| output.flush()) {
            Ok(()) | Err(CliError::Closed) if self.has_errors.is_set() => Ok(ExitStatus::InputError),
            result => result.map(|()| ExitStatus::Success),
        }
    }

    fn process_arguments<S: JobState>(&self, output: &mut Output, job: &mut dyn Job<S>) -> Result<(), CliError> {
        for (number, argument) in (1..).zip(self.arguments) {
            if Path::new(argument).is_file() {
                print_message(format!("warning: {} is read as a URL; to read the file, pass -f", argument.display()));
            }
            let text = [argument.as_encoded_bytes(), b"\n"].concat();
            let mut state = S::default();
            let format =
                Format::detect(&text, FormatHints { format_override: self.format_override, is_argument: true });
            let is_whole_argument = lines::count_line_endings(&text) == 1 && self.format_override.is_none();
            for span in Reader::iter_records(&format, &text) {
                let record = span.to_record(&text, &format);
                let line_ending = &text[span.text.end..span.end];
                let located =
                    LocatedRecord { record, line_ending, number, origin: RecordOrigin::Argument, is_whole_argument };
                self.process_record(&located, &mut state, output, job)?;
            }
            state.flush(output);
        }
        Ok(())
    }

    fn open_input<S: JobState>(&self, path: Option<&Path>, origin: RecordOrigin) -> Result<BatchReader<S>, CliError> {
        let hints = FormatHints {
            format_override: self.format_override.or(path.and_then(FormatOverride::from_extension)),
            is_argument: false,
        };
        let mut input = Input::open(path, false)?;
        (self.prepare_input)(&mut input, origin);
        Ok(BatchReader::new(ChunkReader::new(input), FormatSampler::new(hints, self.error_output)))
    }

    fn process_batch<S: JobState>(
        &self,
        batch: RecordBatch,
        state: &mut S,
        origin: RecordOrigin,
        output: &mut Output,
        job: &mut impl Job<S>,
    ) -> Result<(), CliError> {
        let (text, spans, format, lines_before, may_have_nul) = match batch {
            RecordBatch::Records { text, spans, format, lines_before, may_have_nul } => {
                (text, spans, format, lines_before, may_have_nul)
            }
            RecordBatch::LongLine(text, chunk) => {
                state.flush(output);
                return self.reject_long_line(text, chunk, origin, output);
            }
        };
        for span in spans {
            let record = span.to_record(text, format);
            let number = lines_before + span.line_number;
            // A file without a final newline must not be concatenated with the next file.
            let line_ending =
                if span.text.end == span.end && self.files.len() > 1 { b"\n" } else { &text[span.text.end..span.end] };
            let located = LocatedRecord { record, line_ending, number, origin, is_whole_argument: false };
            if may_have_nul && memchr(0, record.text).is_some() {
                let message = "this contains a NUL, as UTF-16 without a BOM does; save the input as UTF-8";
                if number == 1 {
                    return Err(CliError::input(format!("{}: {message}", located.format_location())));
                }
                state.flush(output);
                self.reject_record(&located, message, output.buffer().len(), output)?;
            } else {
                self.process_record(&located, state, output, job)?;
            }
        }
        Ok(())
    }

    fn process_record<S: JobState>(
        &self,
        located: &LocatedRecord,
        state: &mut S,
        output: &mut Output,
        job: &mut (impl Job<S> + ?Sized),
    ) -> Result<(), CliError> {
        if matches!(located.record.error, Some(RecordError::EncodedMail(_) | RecordError::LineTooLong)) {
            state.flush(output);
        }
        let start = output.buffer().len();
        let result = match located.record.error {
            None | Some(RecordError::InsideInvalidJson) => job(located, state, output),
            Some(error @ RecordError::EncodedMail(_)) => {
                Err(CliError::input(format!("{}: {error}", located.format_location())).into())
            }
            Some(error @ RecordError::LineTooLong) => Err(CommandError::Record(error.to_string())),
            Some(error) => job(located, state, output).and_then(|()| {
                Ok(located.warn_once(
                    WarningKind::ParseError,
                    format!("{error}, so it is read as plain text"),
                    output,
                )?)
            }),
        };
        match result {
            Ok(()) => output.flush_if_full(),
            Err(CommandError::Fatal(error)) => Err(error),
            Err(CommandError::Record(message)) => self.reject_record(located, &message, start, output),
        }
    }

    /// Reports `message` for `located`, and replaces the buffered output from offset `start` as `error_output`
    /// specifies.
    fn reject_record(
        &self,
        located: &LocatedRecord,
        message: &str,
        start: usize,
        output: &mut Output,
    ) -> Result<(), CliError> {
        if self.error_output != ErrorOutput::Nothing {
            output.buffer().truncate(start);
        }
        self.report_error(located.format_location(), message, output)?;
        if self.error_output != ErrorOutput::Nothing {
            output.write_text(if self.error_output == ErrorOutput::Mask { MASK } else { located.record.text });
            located.print_line_ending(output);
        }
        Ok(())
    }

    fn reject_long_line(
        &self,
        text: &[u8],
        chunk: &Chunk,
        origin: RecordOrigin,
        output: &mut Output,
    ) -> Result<(), CliError> {
        if chunk.kind == ChunkKind::LongLine {
            let error = if text.len() >= MAX_JSON_LEN { RecordError::JsonTooLong } else { RecordError::LineTooLong };
            self.report_error(origin.format_location(chunk.first_line), &error.to_string(), output)?;
        }
        match (self.error_output, chunk.kind) {
            (ErrorOutput::Record, _) => output.write_text(text),
            (ErrorOutput::Mask, ChunkKind::LongLine) => output.write_line(MASK),
            _ => {}
        }
        Ok(())
    }

    fn report_error(&self, location: String, message: &str, output: &mut Output) -> Result<(), CliError> {
        self.has_errors.set();
        output.print_diagnostic(format!("{location}: {message}"))
    }
}
