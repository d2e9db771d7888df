//! `check`.

use std::{
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

use serde::Serialize;

use super::links::UrlArgs;
use crate::{
    cli::{
        driver::{AtomicFlag, CommandError, ErrorOutput, LocatedRecord},
        io::{messages::print_message, output::Output},
        status::{CliError, CliResult},
    },
    codec::class::ByteClass,
    display::{self, Role},
    layer::{BoundaryPolicy, splice},
    ops::check::{Finding, Kind, Linter, Severity},
    record::Record,
    text::{
        lines,
        unicode::{ceil_char_boundary, count_chars},
    },
    walk::{SearchTarget, search},
};

/// The maximum number of bytes that a snippet shows before a finding, and of the finding itself.
const CONTEXT_LEN: usize = 28;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object per line
    #[arg(long)]
    json: bool,
    /// Print the input with safe fixes applied. Name kinds, or pass all, to also apply fixes that could change the meaning
    #[arg(long, value_name = "KIND", num_args = 0.., require_equals = true, value_delimiter = ',')]
    #[arg(value_parser = parse_kinds, conflicts_with = "json")]
    fix: Option<Vec<FindingKinds>>,
    /// Ignore these kinds of problem. Each message names its kind, such as double-encoded
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = parse_kind)]
    allow: Vec<Kind>,
    /// Accept the characters that browsers send as they are or escape by themselves: []|^{} and non-ASCII
    #[arg(long)]
    browser: bool,
    #[command(flatten)]
    input: UrlArgs,
}

#[derive(Clone)]
struct FindingKinds(Vec<Kind>);

fn parse_kind(name: &str) -> Result<Kind, String> {
    let names = || Kind::every().map(Kind::name).collect::<Vec<_>>().join(", ");
    Kind::every().find(|kind| kind.name() == name).ok_or_else(|| format!("the kinds are {}", names()))
}

fn parse_kinds(name: &str) -> Result<FindingKinds, String> {
    if name == "all" {
        Ok(FindingKinds(Kind::iter_errors_and_warnings().collect()))
    } else {
        Ok(FindingKinds(vec![parse_kind(name)?]))
    }
}

#[derive(Serialize)]
struct FindingJson<'a> {
    kind: &'a str,
    severity: &'a str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    line: usize,
    start: usize,
    end: usize,
    fix: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    guess: bool,
}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    let linter = Linter { allowed: &args.allow, is_for_browsers: args.browser, max_findings: None };
    let requested_kinds =
        args.fix.as_ref().map(|lists| lists.iter().flat_map(|kinds| kinds.0.clone()).collect::<Vec<_>>());
    let error_output = if requested_kinds.is_some() { ErrorOutput::Record } else { ErrorOutput::Nothing };
    let driver = args.input.source.to_record_driver(&args.input.urls, error_output);
    let lines_without_url = AtomicUsize::new(0);

    let status = driver.par_for_each(output, |located, output| {
        let record = located.to_searched_record(SearchTarget::Urls);
        let count_if_empty = |url_count: usize| {
            if url_count == 0 && !record.is_blank() {
                lines_without_url.fetch_add(1 + lines::count_line_endings(record.text), Ordering::Relaxed);
            }
        };
        let Some(requested_kinds) = &requested_kinds else {
            let (findings, url_count) = linter.check_record(&record)?;
            count_if_empty(url_count);
            if findings.iter().any(Finding::is_fault) {
                driver.has_errors.set();
            }
            return Ok(print_findings(located, &findings, args.json, output)?);
        };
        fix_record(&LocatedRecord { record, ..*located }, linter, requested_kinds, &driver.has_errors, output)
            .map(count_if_empty)
    })?;
    if let count @ 1.. = lines_without_url.into_inner() {
        let verb = if count == 1 { "contains" } else { "contain" };
        print_message(format!("{} {verb} no URL", display::format_quantity(count, "line")));
    }
    Ok(status)
}

/// Prints `located` with the safe fixes and those for `requested_kinds` applied, reports the findings that remain, and
/// returns its number of URLs.
fn fix_record(
    located: &LocatedRecord,
    linter: Linter,
    requested_kinds: &[Kind],
    has_errors: &AtomicFlag,
    output: &mut Output,
) -> Result<usize, CommandError> {
    let mut has_unfixed_errors = false;
    let mut url_count = 0;
    let rewritten =
        search::rewrite_record(&located.record, BoundaryPolicy::WHOLE, SearchTarget::Urls, |url, buffer| {
            url_count += 1;
            has_unfixed_errors |= linter.fix_url(url.walk, buffer, requested_kinds)?.iter().any(Finding::is_fault);
            Ok(())
        })?;
    located.print_edited_record(&rewritten.edits, BoundaryPolicy::WHOLE, output);
    if has_unfixed_errors {
        let text = splice(located.record.text, &rewritten.edits);
        let text = if located.record.may_be_trimmed(BoundaryPolicy::WHOLE) { text.trim_ascii() } else { &text };
        let fixed = LocatedRecord { record: Record { text, ..located.record }, ..*located };
        let (findings, _) = linter.check_record(&fixed.record)?;
        for (FindingLocation { label, .. }, finding) in
            locate_findings(&fixed, &findings).filter(|(_, finding)| finding.is_fault())
        {
            has_errors.set();
            let hint = if finding.is_guess {
                format!("; --fix={} fixes it, but could change the meaning", finding.kind.name())
            } else {
                String::new()
            };
            let tag = display::format_finding_tag(finding);
            output.print_diagnostic(format!("{label}{tag}: {}{hint}", finding.message()))?;
        }
    }
    if rewritten.breaks_signature {
        located.warn_of_invalid_signature(output)?;
    }
    Ok(url_count)
}

struct FindingLocation {
    /// `FILE:LINE:COLUMN: `
    label: String,
    line: usize,
    line_start: usize,
}

fn locate_findings<'a>(
    located: &LocatedRecord,
    findings: &'a [Finding],
) -> impl Iterator<Item = (FindingLocation, &'a Finding)> {
    let mut locator = located.line_locator();
    let mut column = 1;
    let mut counted_len = 0;
    findings.iter().map(move |finding| {
        let (line, line_start) = locator.locate_line(finding.range.start);
        if line_start > counted_len {
            column = 1;
            counted_len = line_start;
        }
        column += count_chars(&located.record.text[counted_len..finding.range.start]);
        counted_len = finding.range.start;
        let file = located.origin.file_name().map(|name| format!("{name}:")).unwrap_or_default();
        (FindingLocation { label: format!("{file}{line}:{column}: "), line, line_start }, finding)
    })
}

fn print_findings(
    located: &LocatedRecord,
    findings: &[Finding],
    json: bool,
    output: &mut Output,
) -> Result<(), CliError> {
    for (FindingLocation { label, line, line_start }, finding) in locate_findings(located, findings) {
        let span = finding.range.start - line_start..finding.range.end - line_start;
        let severity = finding.kind.severity();
        if json {
            output.write_json(&FindingJson {
                kind: finding.kind.name(),
                severity: severity.name(),
                message: finding.message(),
                file: located.origin.file_name(),
                line,
                start: span.start,
                end: span.end,
                fix: finding.fix.as_deref(),
                guess: finding.is_guess,
            });
        } else {
            output.write_styled(Role::Strong, &label);
            output.write_styled(Role::Alert(severity), &display::format_finding_tag(finding));
            output.write_line(format!(": {}", display::sanitize_line(finding.message().as_bytes())));
            if output.is_terminal {
                let rest = &located.record.text[line_start..];
                let end = b"\r\n".find_in_range(rest, span.end..rest.len().min(span.end + CONTEXT_LEN));
                print_snippet(&rest[..end], &span, severity, output);
            }
        }
        output.flush_if_full()?;
    }
    Ok(())
}

/// Prints the part of `text` around `span`, with `span` underlined.
fn print_snippet(text: &[u8], span: &Range<usize>, severity: Severity, output: &mut Output) {
    let start = span.start;
    let end = span.end.min(ceil_char_boundary(text, start + CONTEXT_LEN));
    let context_start = ceil_char_boundary(text, start.saturating_sub(CONTEXT_LEN)).min(start);
    let context_end = ceil_char_boundary(text, end + CONTEXT_LEN / 2);
    let before = format!(
        "  {}{}",
        if context_start > 0 { "…" } else { "" },
        display::sanitize_line(&text[context_start..start])
    );
    let highlighted = display::sanitize_line(&text[start..end]);
    output.write_text(&before);
    output.write_styled(Role::Alert(severity), &highlighted);
    output.write_line(format!(
        "{}{}",
        display::sanitize_line(&text[end..context_end]),
        if context_end < text.len() { "…" } else { "" }
    ));
    output.write_text(" ".repeat(display::measure_width(&before)));
    output.write_styled(Role::Alert(severity), &"^".repeat(display::measure_width(&highlighted).max(1)));
    output.write_line("");
}
