//! Looks up the members of a HAR entry.

use std::ops::Range;

use super::pair_list::parse_items;
use crate::{
    formats::json,
    layer::{Child, ChildKind},
};

pub(super) const MESSAGE_KEYS: [&str; 2] = ["request", "response"];

/// Returns the span of the object or array at `path` in the object at `offset`.
pub(super) fn find_container(text: &[u8], offset: usize, path: &[&str]) -> Option<Range<usize>> {
    json::find_container_span(text, json::find_value_offset(text, offset, path)?)
}

/// Chrome, unlike the specification, does not percent-decode `queryString` and `params`.
pub(super) fn is_from_chrome(entry: &[u8]) -> bool {
    json::find_value_offset(entry, 0, &["_initiator"]).is_some()
}

/// Returns the items of the array at `list_offset` in `text`, as children of this `kind`.
pub(super) fn list_children(text: &[u8], list_offset: Option<usize>, kind: ChildKind) -> impl Iterator<Item = Child> {
    let items = list_offset.into_iter().flat_map(|offset| parse_items(text, offset));
    items.map(move |item| Child { key: item.name.value, ..Child::new(kind, item.value.value, item.value.escaping) })
}
