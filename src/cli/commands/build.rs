//! `build`.

use std::{ffi::OsString, path::PathBuf};

use serde::de::IgnoredAny;

use crate::{
    cli::{
        driver::{CommandError, ErrorOutput, FileArgs},
        io::{Input, messages::print_message, output::Output},
        mode_args::ModeArgs,
        status::{CliError, CliResult, ExitStatus},
    },
    formats::Url,
    layer::Layer,
    ops::build::QueryBuilder,
    text::{Limit, MAX_LEN, find_trimmed_range, lines},
};

const EXAMPLES: &str = "\
Examples:
  urlix build 'q=green tea' page=2
  urlix build -m form --base https://example.com/search 'q=a&b'
  echo '{\"id\": [1, 2]}' | urlix build --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Add the parameters to this URL
    #[arg(long, value_name = "URL")]
    base: Option<OsString>,
    /// Read JSON objects, and print a line for each
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mode_args: ModeArgs,
    /// Read this file (- for standard input)
    #[arg(short, long, conflicts_with = "pairs")]
    file: Option<PathBuf>,
    /// Pairs, split at the first =; with none, each line of standard input is one
    #[arg(value_name = "KEY=VALUE")]
    pairs: Vec<OsString>,
}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    if args.base().is_some_and(|base| Url.is_signed(base)) {
        print_message("warning: the base is signed, and adding parameters makes its signature invalid");
    }
    if args.json {
        return build_from_json(args, output);
    }
    let mut query = args.new_query();
    let mut status = ExitStatus::Success;
    for (number, pair) in (1..).zip(&args.pairs) {
        query
            .add_pair(pair.as_encoded_bytes())
            .map_err(|error| CliError::input(format!("argument {number}: {error}")))?;
    }
    if args.pairs.is_empty() {
        let files = FileArgs { paths: Vec::from_iter(args.file.clone()) };
        status = files.to_line_driver(&[], ErrorOutput::Nothing).for_each(output, |located, _| {
            if located.record.is_blank() {
                return Ok(());
            }
            query.add_pair(located.record.text).map_err(|error| CommandError::Record(error.to_string()))
        })?;
    }
    output.write_line(query.finish(args.base()));
    Ok(status)
}

impl Args {
    fn new_query(&self) -> QueryBuilder {
        QueryBuilder::new(self.mode_args.to_options(false, false))
    }

    fn base(&self) -> Option<&[u8]> {
        self.base.as_ref().map(|base| base.as_encoded_bytes())
    }
}

fn build_from_json(args: &Args, output: &mut Output) -> CliResult {
    let mut stream = JsonStream { args, line: 1, status: ExitStatus::Success };
    for text in &args.pairs {
        stream.line = 1;
        stream.feed_chunk(text.as_encoded_bytes(), true, output)?;
    }
    if args.pairs.is_empty() {
        Input::open(args.file.as_deref(), false)?
            .for_each_chunk(&[], output, |chunk, is_last, output| stream.feed_chunk(chunk, is_last, output))?;
    }
    Ok(stream.status)
}

/// A stream of JSON objects, each of which may span several lines.
struct JsonStream<'a> {
    args: &'a Args,
    line: usize,
    status: ExitStatus,
}

impl JsonStream<'_> {
    /// Prints a query for each complete object in `chunk`, and returns the number of bytes consumed.
    fn feed_chunk(&mut self, chunk: &[u8], is_last: bool, output: &mut Output) -> Result<usize, CliError> {
        let mut rest = chunk;
        loop {
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
            let (len, result) = match values.next() {
                None => return Ok(chunk.len() - rest.len()),
                Some(Ok(_)) => (values.byte_offset(), self.build_query(&rest[..values.byte_offset()])),
                Some(Err(_)) if rest.len() > MAX_LEN => {
                    return Err(CliError::input(format!("line {}: the JSON is {}", self.line, Limit::Length)));
                }
                Some(Err(error)) => {
                    // After a syntax error, parsing resumes at the next line that starts with `{`.
                    let value_start = find_trimmed_range(rest).start;
                    let next = lines::iter_lines(rest)
                        .find(|line| line.text.start > value_start && rest[line.text.start] == b'{');
                    if !is_last && (error.is_eof() || next.is_none()) {
                        return Ok(chunk.len() - rest.len());
                    }
                    let message = error.to_string();
                    (
                        next.map_or(rest.len(), |line| line.text.start),
                        Err(format!("this is not JSON: {}", message.split(" at line").next().unwrap_or_default())),
                    )
                }
            };
            match result {
                Ok(line) => output.write_line(line),
                Err(message) => {
                    let line = self.line + lines::count_line_endings(&rest[..find_trimmed_range(rest).start]);
                    output.print_diagnostic(format!("line {line}: {message}"))?;
                    self.status = ExitStatus::InputError;
                }
            }
            self.line += lines::count_line_endings(&rest[..len]);
            rest = &rest[len..];
        }
    }

    fn build_query(&self, object: &[u8]) -> Result<Vec<u8>, String> {
        let mut query = self.args.new_query();
        query.add_object(object).map_err(|error| error.to_string())?;
        Ok(query.finish(self.args.base()))
    }
}
