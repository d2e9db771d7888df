//! Collects findings, and maps their ranges and fixes to the outermost URL.

use std::ops::Range;

use super::finding::{Finding, Kind};
use crate::{layer::Edit, walk::Value};

/// The replacement for the range of a finding.
pub(super) enum Fix {
    None,
    /// The fix preserves the meaning of the URL.
    Safe(Vec<u8>),
    /// The fix changes the meaning to what was probably intended.
    Guess(Vec<u8>),
}

pub(super) struct FindingCollector {
    pub findings: Vec<Finding>,
    pub max_findings: usize,
}

impl FindingCollector {
    pub fn is_full(&self) -> bool {
        self.findings.len() >= self.max_findings
    }

    /// Adds a finding of `kind` with `fix`, at `span` in the decoded text of `value`. Its message describes `subject`.
    pub fn add_finding(&mut self, value: &Value, kind: Kind, span: Range<usize>, fix: Fix, subject: &[u8]) {
        if self.is_full() {
            return;
        }
        let (text, is_guess) = match fix {
            Fix::None => (None, false),
            Fix::Safe(text) => (Some(text), false),
            Fix::Guess(text) => (Some(text), true),
        };
        let unescaped_fix = text.clone().unwrap_or_default();
        let edit = text.and_then(|text| value.map_edit_to_root(Edit::new(span.clone(), text)));
        let fix = edit.and_then(|edit| String::from_utf8(edit.text).ok());
        let is_guess = is_guess && fix.is_some();
        self.findings.push(Finding {
            kind,
            range: value.map_span_to_root(span),
            fix,
            is_guess,
            subject: subject.to_vec(),
            unescaped_fix,
        });
    }

    /// Like [`Self::add_finding`], but `span` is in the raw text of `value`.
    pub fn add_raw_finding(&mut self, value: &Value, kind: Kind, span: Range<usize>, fix: Fix, subject: &[u8]) {
        let start = value.child.value.start;
        if let Some(parent) = value.parent {
            self.add_finding(parent, kind, start + span.start..start + span.end, fix, subject);
        }
    }
}
