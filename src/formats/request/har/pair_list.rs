//! A HAR's arrays of `{"name": …, "value": …}` objects, and their synchronization with the text they duplicate.

use std::{cell::Cell, collections::HashMap};

use smallvec::SmallVec;

use crate::{
    formats::{
        json::{self, Json},
        json_string,
    },
    layer::{
        BoundaryPolicy, Child, ChildKind, Edit, Escaping, KindFilter, Layer, LookupOptions, NewValue, compose_edits,
        splice,
    },
    uri::Part,
};

pub(super) struct PairItem {
    pub object: Child,
    pub name: Child,
    pub value: Child,
}

/// Returns the objects that have a name and a value in the array at `list_offset`.
pub(super) fn parse_items(text: &[u8], list_offset: usize) -> impl Iterator<Item = PairItem> {
    json::iter_children(text, list_offset).filter(|object| object.layer.is_some()).filter_map(|object| {
        let name = json::find_member(text, object.value.start, &["name"])?;
        let value = json::find_member(text, object.value.start, &["value"])?;
        Some(PairItem { object, name, value })
    })
}

/// Returns the edit of `list` that appends an object for each name and value.
pub(super) fn append_items<'a>(list: &[u8], pairs: impl IntoIterator<Item = (&'a [u8], &'a [u8])>) -> Edit {
    let end = list[..list.len() - 1].trim_ascii_end().len();
    let mut text = Vec::new();
    for (name, value) in pairs {
        if end > 1 || !text.is_empty() {
            text.extend(b", ");
        }
        let [name, value] = [name, value].map(|string| json_string::escape_text(string, b""));
        text.extend([&b"{\"name\": \""[..], &name, b"\", \"value\": \"", &value, b"\"}"].concat());
    }
    Edit::new(end..end, text)
}

/// A parameter or a cookie, in raw and in decoded form. A list may store either form.
pub(super) struct Pair {
    raw_key: Vec<u8>,
    raw_value: Vec<u8>,
    key: Vec<u8>,
    value: Vec<u8>,
}

impl Pair {
    pub fn from_child(child: &Child, text: &[u8]) -> Self {
        let source = child.source(text);
        Self {
            raw_key: source[child.key.clone()].to_vec(),
            raw_value: source[child.value.clone()].to_vec(),
            key: child.decode_key(text).into_owned(),
            value: child.decode_value(text).into_owned(),
        }
    }

    /// Returns the name and the value to store. JSON cannot contain decoded bytes that are not UTF-8.
    fn to_stored(&self, is_raw: bool) -> (&[u8], &[u8]) {
        let is_text = str::from_utf8(&self.key).is_ok() && str::from_utf8(&self.value).is_ok();
        if is_raw || !is_text { (&self.raw_key, &self.raw_value) } else { (&self.key, &self.value) }
    }
}

/// Returns the query parameters or form fields that `layer` finds in `text`.
pub(super) fn parse_pairs(layer: &dyn Layer, text: &[u8]) -> Vec<Pair> {
    let kind = ChildKind::Parameter(Part::Query);
    let lookup = LookupOptions {
        kinds: KindFilter(&[kind]),
        is_known: true,
        boundary_policy: BoundaryPolicy::WHOLE,
        inflate_budget: &Cell::new(0),
    };
    let mut pairs = Vec::new();
    _ = layer.visit_children(text, lookup, &mut |child| {
        if child.kind == kind {
            pairs.push(Pair::from_child(child, text));
        }
        Ok(())
    });
    pairs
}

/// The pairs and list items that share a key. Most keys occur once.
#[derive(Default)]
struct PairGroup<'a> {
    old: SmallVec<&'a Pair, 1>,
    /// Each pair has its index among all new pairs.
    new: SmallVec<(usize, &'a Pair), 1>,
    items: SmallVec<Box<PairItem>, 1>,
}

fn group_by_key<'a>(list: &[u8], old: &'a [Pair], new: &'a [Pair]) -> Vec<PairGroup<'a>> {
    let mut groups = HashMap::<&[u8], PairGroup>::new();
    for pair in old {
        groups.entry(&pair.key).or_default().old.push(pair);
    }
    for (index, pair) in new.iter().enumerate() {
        groups.entry(&pair.key).or_default().new.push((index, pair));
    }
    for item in parse_items(list, 0) {
        let name = item.name.decode_value(list);
        let key =
            [&*name, &*Escaping::Form.decode(&name)].into_iter().find_map(|key| Some(*groups.get_key_value(key)?.0));
        if let Some(key) = key {
            groups.entry(key).or_default().items.push(Box::new(item));
        }
    }
    groups.into_values().collect()
}

/// Whether `list` stores the values of its `pairs` percent-encoded. Returns `None` if no value has escapes.
pub(super) fn detect_raw_values(list: &[u8], pairs: &[Pair]) -> Option<bool> {
    let groups = group_by_key(list, pairs, &[]);
    let matches = groups.iter().flat_map(|group| group.old.iter().zip(&group.items));
    let escaped = matches.filter(|(pair, _)| pair.raw_value != pair.value);
    escaped.map(|(pair, item)| *item.value.decode_value(list) == pair.raw_value).max()
}

/// Returns the edits of `list` that apply the difference between the `old` and `new` pairs. If `is_raw`, pairs are
/// stored percent-encoded.
pub(super) fn update_list(list: &[u8], old: &[Pair], new: &[Pair], is_raw: bool) -> Vec<Edit> {
    let groups = group_by_key(list, old, new);
    // Some exporters leave the list empty. A list of only the added pairs would be misleading.
    let is_maintained = old.is_empty() || groups.iter().any(|group| !group.items.is_empty());
    let mut edits = Vec::new();
    let mut removed = Vec::new();
    let mut added = Vec::new();
    for PairGroup { old, mut new, mut items } in groups {
        let is_equal = |(old, (_, new)): (&&Pair, &(usize, &Pair))| old.raw_value == new.raw_value;
        if old.len() == new.len() && old.iter().zip(&new).all(is_equal) {
            continue;
        }
        let is_complete = items.len() == old.len();
        if is_complete {
            let suffix_len = old.iter().rev().zip(new.iter().rev()).take_while(|&pairs| is_equal(pairs)).count();
            items.truncate(items.len() - suffix_len);
            new.truncate(new.len() - suffix_len);
        }
        for (item, (_, pair)) in items.iter().zip(&new) {
            let (_, value) = pair.to_stored(is_raw);
            if *item.value.decode_value(list) != *value {
                edits.extend(Json.replace_child(list, &item.value, NewValue::Text(value)).unwrap_or_default());
            }
        }
        if is_maintained && is_complete {
            added.extend(new.iter().skip(items.len()).copied());
        }
        removed.extend(items.into_iter().skip(new.len()).map(|item| item.object));
    }
    removed.sort_by_key(|object| object.value.start);
    edits.extend(Json.remove_children(list, &removed).unwrap_or_default());
    edits.sort_by_key(|edit| edit.span.start);
    if added.is_empty() {
        return edits;
    }
    // Whether a new item needs a comma depends on the removals.
    added.sort_by_key(|(index, _)| *index);
    let edited_list = splice(list, &edits);
    let addition = append_items(&edited_list, added.iter().map(|(_, pair)| pair.to_stored(is_raw)));
    compose_edits(&edits, &edited_list, vec![addition])
}
