//! A complete text with its format, for callers that do not stream.

use std::borrow::Cow;

use super::{
    EditBuffer, RewriteError, SearchTarget, Value, Walk,
    search::{self, RewriteResult},
};
use crate::{
    layer::{BoundaryPolicy, EditError},
    record::{Format, FormatHints, Reader, Record, RecordError, RecordSpan},
};

pub(crate) struct Document<'a> {
    text: &'a [u8],
    format: Cow<'a, Format>,
    stops_at_mail: bool,
}

/// The header that declares the rest of the text to be quoted-printable or base64. A URL after it may be split or
/// escaped, so it can be neither parsed nor edited reliably.
pub(crate) struct EncodedMail {
    pub header: RecordSpan,
    error: RecordError,
}

/// The error of the record that starts at `line_number`.
pub(crate) struct LineError {
    pub line_number: usize,
    pub error: RewriteError,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a [u8], format: &'a Format) -> Self {
        Self { text, format: Cow::Borrowed(format), stops_at_mail: true }
    }

    /// Creates a document whose format is detected from `text` and `hints`.
    pub fn detect(text: &'a [u8], hints: FormatHints) -> Self {
        Self { text, format: Cow::Owned(Format::detect(text, hints)), stops_at_mail: true }
    }

    /// Treats an encoded mail as ordinary text. This suits heuristics, but not output or edits.
    pub fn with_mail_as_text(self) -> Self {
        Self { stops_at_mail: false, ..self }
    }

    /// Iterates over the records. An encoded mail is an error, and the last item.
    pub fn iter_records(&self) -> impl Iterator<Item = Result<RecordSpan, EncodedMail>> {
        let mut spans = Reader::iter_records(&self.format, self.text);
        let mut is_finished = false;
        std::iter::from_fn(move || {
            if is_finished {
                return None;
            }
            let span = spans.next()?;
            match span.error {
                Some(error @ RecordError::EncodedMail(_)) if self.stops_at_mail => {
                    is_finished = true;
                    Some(Err(EncodedMail { header: span, error }))
                }
                _ => Some(Ok(span)),
            }
        })
    }

    pub fn get_record<'s>(&'s self, span: &'s RecordSpan) -> Record<'s> {
        span.to_record(self.text, &self.format)
    }

    /// Iterates over the result of `map` for each `target` value before any encoded mail. `boundary_policy` decides
    /// where a URL ends. Records are searched lazily, each up to its first error.
    pub fn map_matches<T>(
        &self,
        boundary_policy: BoundaryPolicy,
        target: SearchTarget,
        map: impl Fn(&Value) -> T,
    ) -> impl Iterator<Item = T> {
        self.iter_records().flatten().flat_map(move |span| {
            let walk = Walk::default().with_boundary_policy(boundary_policy);
            let mut results = Vec::new();
            search::visit_matches(&walk, &self.get_record(&span), target, |value| results.push(map(value)));
            results
        })
    }

    /// Calls `change` for each `target` value, and returns the edits of the whole text. `boundary_policy` decides where
    /// a URL ends. Fails at an encoded mail, or at the first record that cannot be rewritten.
    pub fn rewrite_matches(
        &self,
        boundary_policy: BoundaryPolicy,
        target: SearchTarget,
        mut change: impl FnMut(&Value, &mut EditBuffer) -> Result<(), EditError>,
    ) -> Result<RewriteResult, LineError> {
        let mut total = RewriteResult::default();
        for span in self.iter_records() {
            let span = span.map_err(|mail| LineError {
                line_number: mail.header.line_number,
                error: RewriteError::Record(mail.error),
            })?;
            let rewritten = search::rewrite_record(&self.get_record(&span), boundary_policy, target, &mut change)
                .map_err(|error| LineError { line_number: span.line_number, error })?;
            total.edits.extend(rewritten.edits.into_iter().map(|edit| edit.shifted_by(span.text.start)));
            total.changed_count += rewritten.changed_count;
            total.breaks_signature |= rewritten.breaks_signature;
        }
        Ok(total)
    }
}
