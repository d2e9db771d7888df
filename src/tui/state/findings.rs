//! The findings that a view shows: which kinds are relevant, and which finding is the current one.

use std::ops::Range;

use super::{MAX_LEN_PER_KEYSTROKE, index, record_ref::RecordRef};
use crate::{
    Charset,
    convert::{Options, convert},
    findings::{self, Finding, Kind},
    layer::{BoundaryPolicy, EditError},
    ops::check::Linter,
    record::{Format, RecordSpan, Syntax},
    text::Limit,
    tui::editor::MAX_EDITABLE_LEN,
    uri::is_absolute,
    walk::{Document, SearchTarget},
};

/// The maximum number of findings to report. Searching for more would add input latency.
pub const MAX_FINDINGS: usize = 999;
pub const NO_FINDINGS_MESSAGE: &str = "There are no findings.";

/// Findings, sorted by their offsets in the input.
#[derive(Default)]
pub struct Findings {
    pub all: Vec<Finding>,
    /// The limit that the search exceeded. `all` is then empty.
    pub limit: Option<Limit>,
}

impl Findings {
    /// Checks all of `text` in `format`. If `options` encode it, only the findings that remain in the output are kept.
    pub fn check_input(text: &str, format: &Format, options: &Options) -> Self {
        let mut findings = Self::check_text(text, format, options);
        if !options.is_decoding() && options.mode.is_whole_url() && !findings.all.is_empty() {
            // An unencoded value is split differently once it is encoded, so its `+` and `%` are no longer misread.
            let output = String::from_utf8_lossy_owned(convert(text.as_bytes(), *options).output);
            let remaining = Self::check_text(&output, format, options);
            findings.all.retain(|finding| remaining.has_kind(finding.kind) || output.len() > MAX_EDITABLE_LEN);
        }
        findings
    }

    /// Checks `text` in `format`. A URL or a request has the same findings as in Structure. Other text is checked for
    /// escapes only if the conversion with `options` interprets them.
    fn check_text(text: &str, format: &Format, options: &Options) -> Self {
        if text.len() > MAX_EDITABLE_LEN {
            return Self::default();
        }
        let document = Document::new(text.as_bytes(), format);
        let spans = || document.iter_records().flatten();
        let prefix = &text.as_bytes()[..text.len().min(MAX_LEN_PER_KEYSTROKE)];
        if is_absolute(prefix.trim_ascii_start())
            || spans().next().is_some_and(|span| matches!(span.syntax, Syntax::Command | Syntax::Http | Syntax::Log))
        {
            return Self::check_records(&document, spans(), Linter::default(), |kind| {
                is_relevant_in_url(kind, options) && !is_fixed_by_encoding(kind, options)
            });
        }
        if !interprets_escapes(options) {
            let mut all = findings::check_text(text);
            all.truncate(MAX_FINDINGS + 1);
            return Self { all, limit: None };
        }
        let (search, format) = choose_linter_and_format(text.as_bytes(), format.clone(), options);
        let document = Document::new(text.as_bytes(), &format);
        Self::check_records(&document, document.iter_records().flatten(), search, |kind| is_relevant(kind, options))
    }

    /// Checks `record` in `text`, and keeps the findings that start within `lines` and are relevant for `options`.
    pub fn check_lines(text: &[u8], record: &RecordRef, lines: Range<usize>, options: &Options) -> Self {
        let spans = Some(record.span.clone()).filter(|span| span.text.len() <= MAX_EDITABLE_LEN);
        let document = Document::new(text, &record.format);
        let mut findings = Self::check_records(&document, spans.into_iter(), Linter::default(), |kind| {
            is_relevant_in_url(kind, options)
        });
        findings.all.retain(|finding| lines.contains(&finding.range.start));
        findings
    }

    fn check_records(
        document: &Document,
        spans: impl Iterator<Item = RecordSpan>,
        search: Linter,
        is_included: impl Fn(Kind) -> bool,
    ) -> Self {
        let allowed: Vec<_> =
            Kind::every().filter(|kind| search.allowed.contains(kind) || !is_included(*kind)).collect();
        let (search, mut all) =
            (Linter { max_findings: Some(MAX_FINDINGS + 1), allowed: &allowed, ..search }, Vec::new());
        for span in spans {
            match search.check_record(&document.get_record(&span)) {
                Ok((record_findings, _)) => all.extend(record_findings.into_iter().map(|mut finding| {
                    finding.range = index::shift_range(finding.range, span.text.start);
                    finding
                })),
                Err(EditError::Limit(limit)) => return Self { all: Vec::new(), limit: Some(limit) },
                Err(_) => {}
            }
            if all.len() > MAX_FINDINGS {
                break;
            }
        }
        Self { all, limit: None }
    }

    /// Shifts the findings after an edit, so that their underlines stay aligned until the next search finishes. The
    /// edit ended at `cursor` and made the text `len_delta` bytes longer.
    pub fn shift_after_edit(&mut self, cursor: usize, len_delta: isize) {
        let edit_start = cursor.saturating_sub(len_delta.max(0).unsigned_abs());
        for Finding { range, .. } in self.all.iter_mut().filter(|finding| finding.range.start >= edit_start) {
            *range = range.start.saturating_add_signed(len_delta)..range.end.saturating_add_signed(len_delta);
        }
    }

    pub fn has_kind(&self, kind: Kind) -> bool {
        self.all.iter().any(|finding| finding.kind == kind)
    }

    pub fn find_current_finding(&self, cursor: usize) -> Option<&Finding> {
        self.find_current_index(cursor).map(|index| &self.all[index])
    }

    /// Returns the index of the finding to fix: the finding at `cursor`, or else the next, or else the last.
    pub fn find_current_index(&self, cursor: usize) -> Option<usize> {
        let at_cursor = self.all.iter().rposition(|finding| finding.range.contains(&cursor));
        let next = self.all.iter().position(|finding| finding.range.end >= cursor);
        at_cursor.or(next).or(self.all.len().checked_sub(1))
    }

    /// Returns the start of the finding after `cursor`, or before it unless `is_forward`. Wraps around at the ends.
    pub fn find_adjacent_start(&self, cursor: usize, is_forward: bool) -> Option<usize> {
        let starts = || self.all.iter().map(|finding| finding.range.start);
        if is_forward {
            starts().find(|&start| start > cursor).or(starts().next())
        } else {
            starts().rfind(|&start| start < cursor).or(starts().next_back())
        }
    }
}

/// Returns the linter and the format for checking `text`, whose detected format is `format`. If `options` interpret
/// escapes and `text` has no URL, it is parsed as one value, like an argument of `check`, but spaces are not reported.
pub fn choose_linter_and_format(text: &[u8], format: Format, options: &Options) -> (Linter<'static>, Format) {
    let document = Document::new(text, &format).with_mail_as_text();
    let has_url = || document.map_matches(BoundaryPolicy::WHOLE, SearchTarget::Urls, |_| ()).next().is_some();
    if !interprets_escapes(options) || has_url() {
        return (Linter::default(), format);
    }
    (Linter { allowed: &[Kind::Unescaped, Kind::Unencoded, Kind::Invalid], ..Linter::default() }, Format::WHOLE)
}

fn interprets_escapes(options: &Options) -> bool {
    options.is_decoding() || options.mode.is_whole_url()
}

/// Returns false if the conversion with `options` already handles findings of `kind`.
fn is_relevant(kind: Kind, options: &Options) -> bool {
    match kind {
        Kind::NotUtf8 => expects_utf8(options),
        Kind::JsEscape => !options.mode.decodes_utf16_escapes(),
        Kind::DoubleEncoded => !options.is_repeated_decoding(),
        _ => !is_fixed_by_encoding(kind, options),
    }
}

fn is_fixed_by_encoding(kind: Kind, options: &Options) -> bool {
    !options.is_decoding() && matches!(kind, Kind::StrayPercent | Kind::Unescaped | Kind::Unencoded)
}

fn is_relevant_in_url(kind: Kind, options: &Options) -> bool {
    kind != Kind::NotUtf8 || expects_utf8(options)
}

fn expects_utf8(options: &Options) -> bool {
    options.charset == Charset::UTF_8 && !options.mode.is_utf16()
}
