//! Applying the rules at every layer, and applying their fixes.

use std::{collections::HashSet, ops::Range};

use super::{
    authority, characters, double_encoding, entity, escapes,
    finding::{Finding, Kind},
    mojibake, plus,
    report::FindingCollector,
    unencoded,
};
use crate::{
    codec::{
        class::ByteClass,
        find::find_first_non_member,
        has_stray_percent,
        set::{AsciiSet, QUERY},
    },
    formats::{DATA, Url, request::curl::Curl},
    layer::{ChildKind, Edit, EditError, GroupLevel, splice},
    record::Record,
    text::{Limit, MAX_FINDINGS, MAX_LAYERS, unicode},
    uri::{Part, Parts, placeholder},
    walk::{EditBuffer, SearchTarget, Value, Walk, escape_for_container, search},
};

/// The options of a check.
#[derive(Clone, Copy, Default)]
pub(crate) struct Linter<'a> {
    pub allowed: &'a [Kind],
    /// Whether to accept the characters that browsers send unescaped, or escape by themselves.
    pub is_for_browsers: bool,
    /// The check stops after this many findings. If it is `None`, more than [`MAX_FINDINGS`] are an error.
    pub max_findings: Option<usize>,
}

impl Linter<'_> {
    pub fn check_url(&self, walk: &Walk, url: &[u8]) -> Result<Vec<Finding>, Limit> {
        Limit::check_length_and_depth(url, 0)?;
        let mut report =
            FindingCollector { findings: Vec::new(), max_findings: self.max_findings.unwrap_or(MAX_FINDINGS + 1) };
        self.check_value(&walk.create_root(url), &mut report)?;
        if report.is_full() && self.max_findings.is_none() {
            return Err(Limit::Findings);
        }
        let mut findings = report.findings;
        findings.retain(|finding| !self.allowed.contains(&finding.kind));
        remove_findings_in_unencoded_values(&mut findings);
        findings.sort_by_key(|finding| (finding.range.start, finding.kind));
        // A character that is unescaped in several layers is found in each. The outermost finding is kept.
        findings.dedup_by(|later, earlier| (later.kind, &later.range) == (earlier.kind, &earlier.range));
        Ok(findings)
    }

    /// Returns the findings in the URLs of `record`, and the number of URLs. Ranges and fixes apply to the record's
    /// text.
    pub fn check_record(&self, record: &Record) -> Result<(Vec<Finding>, usize), EditError> {
        let walk = Walk::default();
        let mut findings = Vec::new();
        let mut url_count = 0;
        search::for_each_match(&walk, record, SearchTarget::Urls, |url| {
            url_count += 1;
            if findings.len() >= self.max_findings.unwrap_or(usize::MAX) {
                return Ok(());
            }
            for mut finding in self.check_with_placeholders(&walk, Some(url), url.text())? {
                let mut edit = finding.fix.map(|fix| Edit::new(finding.range.clone(), fix));
                if let Some(edit) = &mut edit {
                    escape_for_container(url, edit);
                }
                let edit = edit.and_then(|edit| url.map_edit_to_root(edit));
                finding.range =
                    edit.as_ref().map_or_else(|| url.map_span_to_root(finding.range), |edit| edit.span.clone());
                finding.fix = edit.and_then(|edit| String::from_utf8(edit.text).ok());
                findings.push(finding);
            }
            if findings.len() > MAX_FINDINGS { Err(EditError::from(Limit::Findings)) } else { Ok(()) }
        })?;
        findings.sort_by_key(|finding| finding.range.start);
        Ok((findings, url_count))
    }

    /// Checks `url`, the current text of the record's `value`. Placeholders are skipped, since their values are
    /// unknown.
    fn check_with_placeholders(&self, walk: &Walk, value: Option<&Value>, url: &[u8]) -> Result<Vec<Finding>, Limit> {
        let placeholders =
            value.filter(|_| b"${[".occurs_in(url)).map(|value| find_placeholders(value, url)).unwrap_or_default();
        if placeholders.is_empty() {
            return self.check_url(walk, url);
        }
        let mut masked = url.to_vec();
        placeholders.iter().for_each(|span| masked[span.clone()].fill(b'x'));
        let mut findings = self.check_url(walk, &masked)?;
        findings.retain_mut(|finding| {
            let has_placeholder = masked[finding.range.clone()] != url[finding.range.clone()];
            if has_placeholder {
                finding.remove_fix();
            }
            !has_placeholder || finding.kind == Kind::Unencoded
        });
        Ok(findings)
    }

    /// Applies to `buffer` the safe fixes, and all fixes of `requested_kinds`. Returns the remaining findings.
    pub fn fix_url(
        &self,
        walk: &Walk,
        buffer: &mut EditBuffer,
        requested_kinds: &[Kind],
    ) -> Result<Vec<Finding>, Limit> {
        let is_selected =
            |finding: &&Finding| requested_kinds.contains(&finding.kind) || !finding.is_guess && finding.is_fault();
        let mut findings = self.check_with_placeholders(walk, buffer.value, buffer.text())?;
        // One fix can reveal another problem: `%u200B` becomes an invisible character.
        for _ in 0..MAX_LAYERS {
            // These fixes add or remove delimiters, such as the `#` in `&#38;`, so the URL must be parsed again.
            let changes_delimiters = |finding: &&Finding| match finding.kind {
                Kind::HtmlEntity | Kind::Slashes | Kind::Unencoded => true,
                Kind::Unescaped => finding.is_guess,
                _ => false,
            };
            let delimiter_edits = collect_edits(findings.iter().filter(is_selected).filter(changes_delimiters));
            let all_edits = collect_edits(findings.iter().filter(is_selected));
            if !delimiter_edits.is_empty() {
                buffer.apply_edits_unchecked(delimiter_edits);
            } else if all_edits.is_empty() || buffer.apply_edits(&Url, all_edits).is_err() {
                break;
            }
            findings = self.check_with_placeholders(&Walk::default(), buffer.value, buffer.text())?;
        }
        Ok(findings)
    }

    fn check_value(&self, value: &Value, report: &mut FindingCollector) -> Result<(), Limit> {
        // A URL's own findings come before those in its values.
        let mut pending_check = Some(|report: &mut FindingCollector| self.check_syntax(value, report));
        let layer = value.for_each_child(|inner| {
            if let Some(check) = pending_check.take_if(|_| inner.child.kind.part().is_some()) {
                check(report);
            }
            if report.is_full() || matches!(inner.child.level, GroupLevel::Group | GroupLevel::Subgroup) {
                return Ok(());
            }
            if matches!(inner.child.kind, ChildKind::Parameter(_)) && !inner.has_unreserved_key() {
                check_decoded_value(&inner.key_as_value(), false, report)?;
            }
            if inner.is_short_unreserved() { Ok(()) } else { self.check_value(inner, report) }
        })?;
        let is_url = layer.is_some_and(|layer| layer.kind().is_url());
        if let Some(check) = pending_check.filter(|_| is_url) {
            check(report);
        }
        // A `data:` payload may contain any bytes, and the values in JSON or base64 are not percent-encoded.
        if is_url || value.child.escaping.mode().is_none() || value.child.kind == ChildKind::Keyword(&DATA) {
            return Ok(());
        }
        check_decoded_value(value, layer.is_some(), report)
    }

    /// Applies the rules for a whole URL to `value`.
    fn check_syntax(&self, value: &Value, report: &mut FindingCollector) {
        const ALWAYS_VALID: AsciiSet = QUERY.without(b"@").with(b"%");
        let url = value.text();
        let mut parts = Parts::of(url);
        if value.parent.is_none() && parts.path().start == url.len() {
            parts = authority::check_trailing_whitespace(value, parts, report);
        }
        let is_valid = authority::check_authority(value, &parts, report);
        entity::check_html_entities(value, &parts, report);
        if find_first_non_member(&ALWAYS_VALID, url) == url.len() && !has_stray_percent(url) {
            return;
        }
        if value.parent.is_none() {
            unencoded::check_unencoded_values(value, report);
        }
        let is_checked = |part: &Part| match part {
            Part::Host | Part::Port => is_valid,
            // A database driver does not percent-decode its properties, so a fix would change their values.
            Part::Path => parts.find_properties(url).is_none_or(|properties| properties.is_empty()),
            _ => true,
        };
        for part in parts.iter().map(|(part, _)| part).filter(is_checked) {
            escapes::check_percent_signs(value, &parts, part, report);
            // The unescaped characters of a nested URL are harmless, since the enclosing layer escapes them.
            if value.parent.is_none() && !self.allowed.contains(&Kind::Unescaped) {
                escapes::check_unescaped_characters(value, &parts, part, self.is_for_browsers, report);
            }
        }
    }
}

/// Keeps one finding for each unencoded value. Other findings in its range are side effects of the missing encoding.
fn remove_findings_in_unencoded_values(findings: &mut Vec<Finding>) {
    let is_unencoded = |finding: &Finding| finding.kind == Kind::Unencoded;
    let ranges: Vec<_> =
        findings.iter().filter(|finding| is_unencoded(finding)).map(|finding| finding.range.clone()).collect();
    findings.retain(|finding| {
        let next_range = ranges.get(ranges.partition_point(|range| range.end <= finding.range.start));
        is_unencoded(finding) || next_range.is_none_or(|range| finding.range.end <= range.start)
    });
}

fn find_placeholders(value: &Value, url: &[u8]) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = placeholder::find_placeholder_spans(url).collect();
    if Curl::expands_globs(&value.child) {
        // A bracket that the command escapes is literal.
        let raw_patterns: HashSet<_> = Curl::find_globs(value.raw()).map(|span| &value.raw()[span]).collect();
        spans.extend(Curl::find_globs(url).filter(|span| raw_patterns.contains(&url[span.clone()])));
    }
    spans
}

/// Applies the rules for decoded text to `value`. `has_layer` is true if `value` has nested values.
fn check_decoded_value(value: &Value, has_layer: bool, report: &mut FindingCollector) -> Result<(), Limit> {
    if value.is_unreserved() {
        return Ok(());
    }
    if !unicode::is_printable_ascii(value.text()) && !mojibake::check_mojibake(value, report) {
        characters::check_unicode(value, report);
    }
    plus::check_plus_signs(value, report);
    if has_layer { Ok(()) } else { double_encoding::check_double_encoding(value, report) }
}

/// Converts the fixes of the sorted `findings` to edits. A fix that overlaps an earlier one is skipped.
fn collect_edits<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for finding in findings {
        if let Some(fix) = &finding.fix
            && edits.last().is_none_or(|last| last.span.end <= finding.range.start)
        {
            edits.push(Edit::new(finding.range.clone(), fix.as_str()));
        }
    }
    edits
}

/// Returns `text` with the fixes of the sorted `findings` applied. A fix that overlaps an earlier one is skipped.
pub fn apply<'a>(text: &[u8], findings: impl IntoIterator<Item = &'a Finding>) -> Vec<u8> {
    splice(text, &collect_edits(findings))
}
