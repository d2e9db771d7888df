//! A cache of recent fields without secrets, so that the repeated user agents, referrers and paths of a log are scanned
//! once.

use std::{cell::RefCell, hash::BuildHasher, ops::Range};

use foldhash::HashMap;

use crate::{formats::json, layer::ChildKind, walk::Value};

const MAX_FIELD_COUNT: usize = 14 << 10;
const MAX_TOTAL_LEN: usize = 2 << 20;
const MAX_FIELD_LEN: usize = 512;

/// A cache that is emptied when it is full. It must be used with one policy only.
#[derive(Default)]
pub(crate) struct FieldCache(RefCell<CachedFields>);

#[derive(Default)]
struct CachedFields {
    by_hash: HashMap<u64, CachedField>,
    /// The key and then the text of each field.
    bytes: Vec<u8>,
}

struct CachedField {
    /// The field's kind, and whether it is a JSON string.
    kind: (ChildKind, bool),
    key: Range<usize>,
    text_end: usize,
}

impl FieldCache {
    /// Returns the result of `compute`, or skips the call if an empty result is cached for `field` and `key`.
    pub(super) fn get_or_compute<T>(&self, field: &Value, key: &[u8], compute: impl FnOnce() -> Vec<T>) -> Vec<T> {
        let kind = (field.child.kind, json::is_string(&field.child));
        let text = field.text();
        if key.len() + text.len() > MAX_FIELD_LEN {
            return compute();
        }
        // Only top-level fields are cached, so `compute` does not use the cache.
        let CachedFields { by_hash, bytes } = &mut *self.0.borrow_mut();
        let hash = by_hash.hasher().hash_one((key, text));
        let is_equal = |cached: &CachedField| {
            cached.kind == kind && bytes[cached.key.clone()] == *key && bytes[cached.key.end..cached.text_end] == *text
        };
        if by_hash.get(&hash).is_some_and(is_equal) {
            return Vec::new();
        }
        let edits = compute();
        if edits.is_empty() {
            if by_hash.len() == MAX_FIELD_COUNT || bytes.len() > MAX_TOTAL_LEN {
                by_hash.clear();
                bytes.clear();
            }
            let start = bytes.len();
            bytes.extend_from_slice(key);
            bytes.extend_from_slice(text);
            by_hash.insert(hash, CachedField { kind, key: start..start + key.len(), text_end: bytes.len() });
        }
        edits
    }
}
