//! `set` and `remove`.

use std::ffi::OsString;

use crate::{
    cli::{
        driver::{AtomicFlag, ErrorOutput, InputArgs},
        io::output::Output,
        mode_args::parse_ascii,
        selector_args,
        status::{CliError, CliResult, ExitStatus},
    },
    codec::set::AsciiSet,
    layer::{BoundaryPolicy, EditError, LayerKind, NewValue, compose_edits, splice},
    record::{Record, Syntax},
    walk::{
        RewriteError, SearchTarget, Selector,
        change::{Change, change_selected_values, sort_selectors_for_removal},
        request_parts::{change_request_part, ignore_no_match, may_match_request_part},
        search::{self, RewriteResult},
        targets::TargetFilter,
    },
};

#[derive(clap::Args)]
#[command(override_usage = "urlix set [OPTIONS] <SELECTOR VALUE>... [URL]...", after_help = selector_args::format_help())]
pub struct SetArgs {
    /// Do not escape the values or a new key. Use this to set a whole query
    #[arg(long)]
    raw: bool,
    /// Do not percent-encode these ASCII characters
    #[arg(long, value_name = "CHARS", value_parser = parse_ascii, allow_hyphen_values = true, conflicts_with = "raw")]
    keep: Option<String>,
    #[command(flatten)]
    source: InputArgs,
    /// Pairs of a selector and its new value, followed by URLs or text. A missing key is added
    #[arg(value_name = "SELECTOR", allow_negative_numbers = true)]
    selectors: Vec<OsString>,
    #[arg(last = true, hide = true)]
    urls: Vec<OsString>,
}

#[derive(clap::Args)]
#[command(override_usage = "urlix remove [OPTIONS] <SELECTOR>... [URL]...", after_help = selector_args::format_help())]
pub struct RemoveArgs {
    #[command(flatten)]
    selection: selector_args::SelectorArgs,
}

pub fn run_set(args: &SetArgs, output: &mut Output) -> CliResult {
    let parsed = selector_args::parse_args(&args.selectors, &args.urls, true)?;
    let new_values = parsed.values.iter().map(|value| match &args.keep {
        Some(characters) => NewValue::TextWithLiterals(value, AsciiSet::EMPTY.with(characters.as_bytes())),
        None if args.raw => NewValue::Raw(value),
        None => NewValue::Text(value),
    });
    let changes = parsed.selectors.into_iter().zip(new_values.map(Change::Set)).collect();
    EditJob { changes, has_matched: AtomicFlag::default() }.run(&args.source, &parsed.urls, output)
}

pub fn run_remove(args: &RemoveArgs, output: &mut Output) -> CliResult {
    let mut parsed = args.selection.parse()?;
    sort_selectors_for_removal(&mut parsed.selectors);
    let changes = parsed.selectors.into_iter().map(|selector| (selector, Change::Remove)).collect();
    EditJob { changes, has_matched: AtomicFlag::default() }.run(&args.selection.source, &parsed.urls, output)
}

struct EditJob<'a> {
    changes: Vec<(Selector, Change<'a>)>,
    has_matched: AtomicFlag,
}

impl EditJob<'_> {
    fn run(&self, source: &InputArgs, urls: &[OsString], output: &mut Output) -> CliResult {
        let has_lines = AtomicFlag::default();
        let driver = source.to_record_driver(urls, ErrorOutput::Record);
        let status = driver.par_for_each(output, |located, output| {
            has_lines.set();
            let rewritten = self.rewrite_record(&located.to_searched_record(self.changes[0].0.search_target()))?;
            located.print_edited_record(&rewritten.edits, BoundaryPolicy::WHOLE, output);
            if rewritten.breaks_signature {
                located.warn_of_invalid_signature(output)?;
            }
            Ok(())
        })?;
        let is_empty_set = !has_lines.is_set() && matches!(self.changes[0].1, Change::Set(_));
        if status == ExitStatus::Success && !self.has_matched.is_set() && !is_empty_set {
            let names: Vec<_> = self.changes.iter().map(|(selector, _)| selector.to_string()).collect();
            return Err(CliError::input(EditError::NoMatch(names.join(" or "))));
        }
        Ok(status)
    }

    fn rewrite_record(&self, record: &Record) -> Result<RewriteResult, RewriteError> {
        let mut rewritten = self.rewrite_values(record)?;
        let request_changes: Vec<_> =
            self.changes.iter().filter(|(selector, _)| may_match_request_part(record, selector)).collect();
        if request_changes.is_empty() {
            return Ok(rewritten);
        }
        let text = splice(record.text, &rewritten.edits);
        let edited_record = Record { text: &text, ..*record };
        let in_requests = search::rewrite_record(
            &edited_record,
            BoundaryPolicy::AMBIGUOUS_SPACES,
            SearchTarget::Requests,
            |request, buffer| {
                for (selector, operation) in &request_changes {
                    if change_request_part(request, buffer, selector, *operation)? {
                        self.has_matched.set();
                    }
                }
                Ok(())
            },
        )?;
        rewritten.edits = compose_edits(&rewritten.edits, &text, in_requests.edits);
        rewritten.breaks_signature |= in_requests.breaks_signature;
        Ok(rewritten)
    }

    /// Applies `changes` to each value in `record` that matches the selectors' search target.
    fn rewrite_values(&self, record: &Record) -> Result<RewriteResult, RewriteError> {
        let targets = TargetFilter::new(record);
        search::rewrite_record(
            record,
            BoundaryPolicy::AMBIGUOUS_SPACES,
            self.changes[0].0.search_target(),
            |value, buffer| {
                let is_whole_record =
                    value.parent.is_none_or(|parent| parent.parent.is_none() && record.syntax == Syntax::ListLine)
                        && value.kind() != Some(LayerKind::Request);
                for (selector, operation) in &self.changes {
                    let is_removal = matches!(operation, Change::Remove);
                    if !is_removal && !targets.contains(value, selector) {
                        continue;
                    }
                    let result = change_selected_values(value.walk, buffer, selector, *operation);
                    let must_match = is_whole_record && !is_removal && !selector.has_wildcards();
                    let has_match = if must_match { result.map(|()| true) } else { ignore_no_match(result) };
                    if has_match? {
                        self.has_matched.set();
                    }
                }
                Ok(())
            },
        )
    }
}
