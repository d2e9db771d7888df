//! `resolve`.

use std::ffi::OsString;

use url::Url;

use crate::{
    cli::{
        driver::{CommandError, ErrorOutput, FileArgs, RecordOrigin},
        io::output::{Output, WarningKind},
        status::CliResult,
    },
    layer::{Ambiguity, BoundaryPolicy},
    ops::resolve::{self, ResolveError},
    record::FormatHints,
    walk::{Document, SearchTarget, Walk, search},
};

#[derive(clap::Args)]
pub struct Args {
    /// The base URL for relative links
    #[arg(long, value_name = "URL", value_parser = resolve::parse_base)]
    base: Option<Url>,
    /// Order the parameters by key
    #[arg(long)]
    sort: bool,
    #[command(flatten)]
    files: FileArgs,
    /// Links, one per argument or line; with none, standard input is read
    #[arg(value_name = "URL")]
    urls: Vec<OsString>,
}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    let driver = args.files.to_line_driver(&args.urls, ErrorOutput::Record);
    driver.par_for_each(output, |located, output| {
        if located.record.is_blank() {
            output.write_line("");
            return Ok(());
        }
        // URL parsing removes tabs, which would concatenate a table's columns.
        let is_row =
            matches!(located.origin, RecordOrigin::Input(_)) && located.record.text.trim_ascii().contains(&b'\t');
        let (is_in_text, has_space) = classify_line(located.record.text);
        if is_row || is_in_text {
            return Err(CommandError::Record(
                "this is text with a URL in it; pipe it through `urlix extract` first".into(),
            ));
        }
        if has_space {
            let message = format!("{}; all of the line was read", Ambiguity::Space);
            located.warn_once(WarningKind::AmbiguousSpace, message, output)?;
        }
        let link = str::from_utf8(located.record.text).map_err(|_| CommandError::Record("this is not UTF-8".into()))?;
        let mut url = resolve::resolve_url(link, args.base.as_ref()).map_err(|error| match error {
            ResolveError::NoBase => CommandError::Record(format!("{error}; give one with --base")),
            _ => CommandError::Record(error.to_string()),
        })?;
        if args.sort {
            resolve::sort_query(&mut url);
        }
        output.write_line(url.as_str());
        Ok(())
    })
}

/// Returns whether `line` has text before its URL, which would be resolved as a relative path, and whether a space may
/// end the URL.
fn classify_line(line: &[u8]) -> (bool, bool) {
    let line = line.trim_ascii();
    let walk = Walk::default().with_boundary_policy(BoundaryPolicy::TEXT);
    let mut first_url_start = None;
    let document = Document::detect(line, FormatHints { format_override: None, is_argument: true }).with_mail_as_text();
    for span in document.iter_records().flatten() {
        search::visit_matches(&walk, &document.get_record(&span), SearchTarget::Urls, |url| {
            first_url_start.get_or_insert(url.span().start);
        });
    }
    let is_in_text =
        matches!(line[..first_url_start.unwrap_or(0)], [.., b' ' | b'\t' | b'"' | b'\'' | b'<' | b'(' | b'`']);
    (is_in_text, walk.ambiguity.get() == Some(Ambiguity::Space))
}
