//! `extract`, `unwrap` and `clean`, which take no selector.

use std::ffi::OsString;

use serde::Serialize;

use crate::{
    cli::{
        driver::{AtomicFlag, CommandError, ErrorOutput, InputArgs, joined_input},
        io::output::Output,
        status::{CliError, CliResult, ExitStatus},
    },
    display::escape_invalid_utf8,
    layer::{BoundaryPolicy, splice_into},
    ops::{clean, redirectors},
    record::FormatOverride,
    walk::{SearchTarget, Walk, search},
};

#[derive(clap::Args)]
pub struct UrlArgs {
    #[command(flatten)]
    pub source: InputArgs,
    /// URLs, or text with URLs in it; with none, standard input is read
    #[arg(value_name = "URL")]
    pub urls: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct ExtractArgs {
    /// Print one JSON object per URL, with its position
    #[arg(long)]
    json: bool,
    /// Rejoin URLs that a terminal, a box or an email wrapped over lines
    #[arg(long)]
    join: bool,
    #[command(flatten)]
    input: UrlArgs,
}

#[derive(Serialize)]
struct ExtractedUrlJson<'a> {
    url: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    line: usize,
    start: usize,
    end: usize,
}

pub fn run_extract(ExtractArgs { json, join, input }: &ExtractArgs, output: &mut Output) -> CliResult {
    let has_url = AtomicFlag::default();
    let arguments = if *join { &input.urls.iter().map(joined_input::join_argument).collect() } else { &input.urls };
    let mut driver = input.source.to_record_driver(arguments, ErrorOutput::Nothing);
    if *join {
        driver.prepare_input = joined_input::enable_joining;
    } else if matches!(driver.format_override, None | Some(FormatOverride::Text)) {
        driver.prepare_input = joined_input::enable_wrap_warning;
        joined_input::warn_if_argument_is_wrapped(arguments);
    }
    let status = driver.par_for_each(output, |located, output| {
        let mut locator = located.line_locator();
        let walk = Walk::default().with_boundary_policy(BoundaryPolicy::TEXT);
        search::for_each_match(&walk, &located.record, SearchTarget::Urls, |url| {
            // The empty body of `curl -d ''` is a form without fields.
            if url.text().is_empty() {
                return Ok(());
            }
            has_url.set();
            if *json {
                let span = url.span();
                let (line, line_start) = locator.locate_line(span.start);
                output.write_json(&ExtractedUrlJson {
                    url: &escape_invalid_utf8(url.text()),
                    file: located.origin.file_name(),
                    line,
                    start: span.start - line_start,
                    end: span.end - line_start,
                });
            } else {
                output.write_line(url.text());
            }
            Ok::<_, CommandError>(output.flush_if_full()?)
        })
    })?;
    if status == ExitStatus::Success && !has_url.is_set() {
        Err(CliError::input("there is no URL in the input"))
    } else {
        Ok(status)
    }
}

pub fn run_unwrap(args: &UrlArgs, output: &mut Output) -> CliResult {
    args.source.to_record_driver(&args.urls, ErrorOutput::Record).par_for_each(output, |located, output| {
        let rewritten =
            search::rewrite_record(&located.record, BoundaryPolicy::TEXT, SearchTarget::Urls, |_, buffer| {
                Ok(redirectors::unwrap_redirects(buffer)?)
            })?;
        located.print_edited_record(&rewritten.edits, BoundaryPolicy::TEXT, output);
        Ok(())
    })
}

pub fn run_clean(args: &UrlArgs, output: &mut Output) -> CliResult {
    args.source.to_record_driver(&args.urls, ErrorOutput::Record).par_for_each(output, |located, output| {
        let rewritten =
            search::rewrite_record(&located.record, BoundaryPolicy::TEXT, SearchTarget::Urls, |_, buffer| {
                clean::clean_url(buffer)
            })?;
        splice_into(located.record.text, &rewritten.edits, output.buffer());
        located.print_line_ending(output);
        Ok(())
    })
}
