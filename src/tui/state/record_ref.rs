//! A reference to one record of the input.

use std::sync::Arc;

use crate::{
    record::{Format, Record, RecordSpan},
    walk::{Value, Walk, search},
};

/// A record's position and format. It does not borrow the input, so it can be stored or sent to a thread.
#[derive(Clone, PartialEq)]
pub struct RecordRef {
    pub span: RecordSpan,
    pub format: Arc<Format>,
}

impl RecordRef {
    pub fn record<'a>(&'a self, input: &'a [u8]) -> Record<'a> {
        self.span.to_record(input, &self.format)
    }

    /// Calls `visit` for each URL, request, JSON value or JWT in the record. Values that exceed a limit are skipped.
    pub fn for_each_tree(&self, walk: &Walk, input: &[u8], visit: impl FnMut(&Value)) {
        search::visit_trees(walk, &self.record(input), visit);
    }
}
