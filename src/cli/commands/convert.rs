//! `encode` and `decode`.

use std::{ffi::OsString, ops::Range, path::PathBuf};

use clap::Args;

use crate::{
    Mode,
    cli::{
        CliError, CliResult, ExitStatus,
        driver::parallel::{self, Handoff, HandoffChain},
        io::{Input, output::Output},
        mode_args::ModeArgs,
    },
    convert::{Converter, Ending, Fault, Framing, Options, Problem},
};

#[derive(Args)]
pub struct ConvertArgs {
    #[command(flatten)]
    mode_args: ModeArgs,
    /// Convert each line separately
    #[arg(short, long)]
    lines: bool,
    /// Separate values with NUL, in the input and the output
    #[arg(short = '0', long, conflicts_with = "lines")]
    null: bool,
    /// Treat the input as raw bytes: do not check UTF-8, and do not drop or add line ends
    #[arg(long)]
    binary: bool,
    /// Print no newline after the last result
    #[arg(short, long)]
    no_newline: bool,
    /// Read this file (- for standard input)
    #[arg(short, long, conflicts_with = "text")]
    file: Option<PathBuf>,
    /// Values; with none, standard input is read
    text: Vec<OsString>,
}

#[derive(Args)]
pub struct DecodeArgs {
    #[command(flatten)]
    convert_args: ConvertArgs,
    /// Decode repeatedly until nothing changes, at most 32 times
    #[arg(long)]
    repeat: bool,
    /// Fail on a stray % or on a result that is not UTF-8
    #[arg(long)]
    strict: bool,
}

pub fn format_help() -> String {
    let modes: String = Mode::every().map(|mode| format!("  {mode:<26}{}\n", mode.purpose())).collect();
    format!(
        "Modes:\n{modes}\nExamples:\n  urlix encode -m form 'green tea'\n  urlix encode -l -f names.txt\n  \
         urlix decode --charset latin1 M%FCnchen\n  urlix decode --repeat a%252520b"
    )
}

pub fn run_encode(args: &ConvertArgs, output: &mut Output) -> CliResult {
    run_conversion(args, args.mode_args.to_options(false, args.lines), output)
}

pub fn run_decode(args: &DecodeArgs, output: &mut Output) -> CliResult {
    let DecodeArgs { ref convert_args, repeat, strict } = *args;
    let options = Options { repeat, strict, ..convert_args.mode_args.to_options(true, convert_args.lines) };
    run_conversion(convert_args, options, output)
}

fn run_conversion(args: &ConvertArgs, mut options: Options, output: &mut Output) -> CliResult {
    options.binary = args.binary;
    if args.null {
        options.framing = Framing::Nul;
    }
    let mut reporter = ErrorReporter { status: ExitStatus::Success, has_warned: false, argument: None };
    if args.text.is_empty() {
        convert_stream(args, options, &mut reporter, output)?;
    } else {
        convert_arguments(args, options, &mut reporter, output)?;
    }
    Ok(reporter.status)
}

fn convert_stream(
    args: &ConvertArgs,
    options: Options,
    reporter: &mut ErrorReporter,
    output: &mut Output,
) -> Result<(), CliError> {
    let ending = match (args.binary, args.no_newline) {
        (true, _) => Ending::Exact,
        (false, true) => Ending::Unterminated,
        (false, false) => Ending::Terminated,
    };
    let options = Options { ending, ..options };
    let mut converter = Converter::new(options);
    let mut input = Input::open(args.file.as_deref(), args.binary)?;
    let mut remainder = Vec::new();
    if input.is_large_file() {
        remainder = convert_chunks_in_parallel(&mut input, options, &mut converter, reporter, output)?;
    }
    input.for_each_chunk(&remainder, output, |chunk, is_last, output| {
        reporter.feed_converter(&mut converter, chunk, is_last, output)
    })
}

/// Converts chunks of `input` in parallel for as long as they are independent, and returns the bytes that were read
/// after the last one. A chunk with an error or a warning is converted again by `converter`, which knows its line
/// number.
fn convert_chunks_in_parallel(
    input: &mut Input,
    options: Options,
    converter: &mut Converter,
    reporter: &mut ErrorReporter,
    output: &mut Output,
) -> Result<Vec<u8>, CliError> {
    let splitter = Converter::new(options);
    let mut remainder = Vec::new();
    let mut handoffs = HandoffChain::new((converter, reporter));
    let read_task = |buffer: &mut Vec<u8>| {
        let read = input.read_chunk_after_remainder(&remainder, buffer)?;
        let has_ended = read.len() == remainder.len();
        let len = if has_ended { 0 } else { splitter.find_parallel_split_point(&buffer[read.clone()]) };
        let span = read.start..read.start + len;
        remainder = buffer[span.end..read.end].to_vec();
        Ok((len > 0).then(|| ConvertTask { span, handoff: handoffs.add_task() }))
    };
    let new_worker = || {
        let mut speculative = Converter::new(options);
        move |buffer: &[u8], task: ConvertTask, output: &mut Output| {
            let chunk = &buffer[task.span];
            let is_valid = speculative.convert_chunk_speculatively(chunk, output.buffer());
            let (converter, reporter) = task.handoff.receive()?;
            if is_valid {
                converter.commit_speculation(&speculative);
            } else {
                output.buffer().clear();
                let result = converter.feed_complete_chunk(chunk, false, output.buffer());
                reporter.report_errors(converter, result, output)?;
            }
            task.handoff.send((converter, reporter));
            Ok(())
        }
    };
    parallel::run_tasks(output, read_task, new_worker)?;
    Ok(remainder)
}

struct ConvertTask<'a> {
    /// The chunk's range in the worker's buffer.
    span: Range<usize>,
    handoff: Handoff<(&'a mut Converter, &'a mut ErrorReporter)>,
}

fn convert_arguments(
    args: &ConvertArgs,
    options: Options,
    reporter: &mut ErrorReporter,
    output: &mut Output,
) -> Result<(), CliError> {
    for (number, text) in (1..).zip(&args.text) {
        reporter.argument = (args.text.len() > 1).then_some(number);
        reporter.feed_converter(&mut Converter::new(options), text.as_encoded_bytes(), true, output)?;
        if number < args.text.len() || !(args.no_newline || args.binary) {
            output.write_text([options.terminator()]);
        }
    }
    Ok(())
}

/// Prints a converter's errors and its first warning, and tracks the exit status.
struct ErrorReporter {
    status: ExitStatus,
    has_warned: bool,
    /// The number of the argument that is being converted, if there are several.
    argument: Option<usize>,
}

impl ErrorReporter {
    fn feed_converter(
        &mut self,
        converter: &mut Converter,
        input: &[u8],
        is_last: bool,
        output: &mut Output,
    ) -> Result<usize, CliError> {
        let result = converter.feed(input, is_last, output.buffer());
        self.report_errors(converter, result, output)
    }

    fn report_errors<T>(
        &mut self,
        converter: &mut Converter,
        result: Result<T, Fault>,
        output: &mut Output,
    ) -> Result<T, CliError> {
        if let Some(warning) = converter.take_warning().filter(|_| !self.has_warned) {
            output.print_diagnostic_before_buffer(format!("warning: {}", self.format_error(&warning)));
            self.has_warned = true;
        }
        for error in converter.value_errors() {
            output.print_diagnostic_before_buffer(self.format_error(error));
            self.status = ExitStatus::InputError;
        }
        result.map_err(|error| CliError::input(self.format_error(&error)))
    }

    /// Formats `error`, with a hint about the flag that avoids it.
    fn format_error(&self, error: &Fault) -> String {
        let argument = self.argument.map(|number| format!("argument {number}, ")).unwrap_or_default();
        let hint = match error.problem {
            Problem::NotText => "; --binary encodes its bytes as they are".into(),
            Problem::Nul => "; -0 splits at NUL, and --binary takes it as data".into(),
            Problem::NotInCharset(_, Some(likely)) => format!("; try --charset {likely}"),
            Problem::NotInCharset(..) => "; try another --charset".into(),
            _ => String::new(),
        };
        format!("{argument}{error}{hint}")
    }
}
