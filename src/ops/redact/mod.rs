//! Masking secrets. A value is secret by its own key, its parent key or section, its paired name, or a pattern match.
//!
//! `traversal` applies these rules to parsed values, `config` to the structure of configuration files, and `patterns`
//! to other text. `redactor` combines them for the records of an input.

mod config;
mod field_cache;
mod labels;
mod pairing;
mod pattern_match;
mod pattern_search;
mod patterns;
mod prefilter;
mod properties;
mod random;
mod redactor;
mod secrecy;
mod siblings;
mod traversal;
mod user_info;
mod value_end;

use std::{cmp::Reverse, ops::Range};

use crate::{
    layer::{Edit, KeyPattern},
    record::{FormatHints, RecordError},
    uri::keys,
    walk::{Document, EncodedMail},
};

pub(crate) use self::{field_cache::FieldCache, redactor::Redactor};

pub(crate) const MASK: &[u8] = b"REDACTED";

/// The mask for a JSON number, quoted so that the JSON stays valid.
const QUOTED_MASK: &[u8] = b"\"REDACTED\"";

/// The maximum ratio of decompressed bytes to the length of a record. It bounds the time for a whole input.
const MAX_INFLATION: usize = 32;

/// The user's options for which values to mask.
#[derive(Clone, Default)]
pub(crate) struct RedactionPolicy {
    pub masks_all: bool,
    /// Keys whose values are kept. Secrets in a URL or in JSON within such a value are still masked.
    pub kept_keys: Vec<KeyPattern>,
    /// Whether to keep UUIDs and hex hashes that are not under a secret key.
    pub keeps_ids: bool,
}

impl RedactionPolicy {
    fn is_kept_key(&self, key: &[u8]) -> bool {
        self.kept_keys.iter().any(|kept| kept.matches_ignore_case(key))
    }

    fn is_secret_key(&self, key: &[u8]) -> bool {
        keys::is_secret_key(key) && !self.is_kept_key(key)
    }
}

/// Returns the sorted masks that `policy` requires in `text`, whose format is detected with `hints`. An overlong line
/// and the body of an encoded mail are masked whole.
pub(crate) fn find_text_masks(text: &[u8], hints: FormatHints, policy: &RedactionPolicy) -> Vec<Edit> {
    let document = Document::detect(text, hints);
    let cache = FieldCache::default();
    let mut redactor = Redactor::default();
    let mut all_edits = Vec::new();
    let mut offset = 0;
    let emit = &mut |slice: &[u8], edits: Vec<Edit>| {
        all_edits.extend(edits.into_iter().map(|edit| edit.shifted_by(offset)));
        offset += slice.len();
    };
    for record in document.iter_records() {
        let (span, masked_span) = match record {
            Err(EncodedMail { header, .. }) => (header.text.start..text.len(), header.end..text.len()),
            Ok(span) if span.error == Some(RecordError::LineTooLong) => (span.text.start..span.end, span.text),
            Ok(span) => {
                redactor.feed_record(&document.get_record(&span), &text[span.text.end..span.end], policy, &cache, emit);
                continue;
            }
        };
        redactor.flush(emit);
        let mask = create_mask(masked_span).relative_to(span.start);
        let slice = &text[span];
        emit(slice, merge_edits(slice, vec![mask]));
    }
    redactor.flush(emit);
    all_edits
}

fn create_mask(span: Range<usize>) -> Edit {
    Edit::new(span, MASK)
}

/// Sorts the `edits` of `text`, merges those that overlap, and removes those that change nothing.
fn merge_edits(text: &[u8], mut edits: Vec<Edit>) -> Vec<Edit> {
    if edits.is_empty() {
        return edits;
    }
    edits.sort_by_key(|edit| (edit.span.start, Reverse(edit.span.end), edit.text == MASK));
    edits.dedup_by(|later, earlier| {
        let overlaps = later.span.start < earlier.span.end;
        // Overlapping edits become one plain mask, since one of them may be base64 that was encoded again.
        let is_covered = later == earlier || later.span.end <= earlier.span.end && earlier.text == QUOTED_MASK;
        if overlaps && !is_covered {
            *earlier = create_mask(earlier.span.start..earlier.span.end.max(later.span.end));
        }
        overlaps
    });
    edits.retain(|edit| !edit.span.is_empty() && text[edit.span.clone()] != edit.text);
    edits
}
