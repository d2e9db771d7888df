//! Adding dependent edits to edits that were made without the request parsers, such as the masks of `redact`.

use super::{SearchTarget, Walk, edit_buffer::finalize_edits, search};
use crate::{
    layer::{Edit, Validation},
    record::{Record, Syntax},
};

/// Adds to the sorted `edits` of `record` the dependent edits of its requests, such as a new `Content-Length`.
pub(crate) fn add_dependent_edits(record: &Record, edits: Vec<Edit>) -> Vec<Edit> {
    if edits.is_empty() || !matches!(record.syntax, Syntax::Http | Syntax::Json | Syntax::Command) {
        return edits;
    }
    let mut all_edits = Vec::with_capacity(edits.len());
    let mut pending = edits.into_iter().peekable();
    search::visit_matches(&Walk::default(), record, SearchTarget::Requests, |request| {
        let span = request.span();
        // The offsets in an unescaped request differ from the offsets in the record.
        let Some(layer) = request.layer.filter(|_| request.text().len() == span.len()) else { return };
        while let Some(edit) = pending.next_if(|edit| edit.span.start < span.start) {
            all_edits.push(edit);
        }
        let mut request_edits = Vec::new();
        while let Some(edit) = pending.next_if(|edit| edit.span.end <= span.end) {
            request_edits.push(edit.relative_to(span.start));
        }
        if !request_edits.is_empty()
            && let Ok(amended) = finalize_edits(layer, request.text(), request_edits.clone(), Validation::Skip)
        {
            request_edits = amended;
        }
        all_edits.extend(request_edits.into_iter().map(|edit| edit.shifted_by(span.start)));
    });
    all_edits.extend(pending);
    all_edits
}
