//! Classifying the children of a parsed value by their siblings.

use std::ops::Range;

use super::{
    pairing::{self, MAX_NAME_LEN, Pairing, PairingResult},
    secrecy::is_in_rison,
};
use crate::{
    formats::json,
    layer::{Child, ChildKind, Escaping},
    uri::keys::{PairKey, PairRole},
    walk::Value,
};

#[derive(Default)]
pub(super) struct SiblingState {
    pub previous_segment: Range<usize>,
    /// The spans of the strings of an array.
    pub string_items: Vec<Range<usize>>,
    /// The offsets of the words of a command that are neither flags nor their values.
    pub positional_offsets: Vec<usize>,
    /// A field's id is its index in `deferred`. A `name` needs no result, so its id is `None`.
    pairing: Pairing<Option<usize>>,
    deferred: Vec<DeferredChild>,
    has_password_type: bool,
    /// Whether the children are a Kibana filter, whose `key` is a name even without a value.
    is_filter: bool,
}

/// A child that can only be classified once all of its siblings are known.
pub(super) struct DeferredChild {
    pub child: Child,
    pub role: PairRole,
    /// For a value, its name. A secret name takes precedence.
    pub name: Vec<u8>,
    /// For a key, whether it names a value.
    pub is_name: bool,
}

impl SiblingState {
    /// Adds the child `value` with the decoded `key`. Returns true if its classification is deferred until
    /// [`Self::take_deferred_children`].
    pub fn push_child(&mut self, value: &Value, key: &[u8]) -> bool {
        let child = &value.child;
        match child.kind {
            ChildKind::Item(_) if json::is_string(child) => self.string_items.push(child.value.clone()),
            ChildKind::Unnamed if child.mapped_text.is_some() => {
                self.positional_offsets.push(child.map_span(child.value.clone()).start);
            }
            // The cells of a header are the keys themselves.
            ChildKind::Cell(_) if key == value.text().trim_ascii() => {}
            ChildKind::Member | ChildKind::Attribute | ChildKind::Parameter(_) | ChildKind::Cell(_) => {
                return self.push_field(value, key);
            }
            _ => {}
        }
        false
    }

    fn push_field(&mut self, value: &Value, key: &[u8]) -> bool {
        self.has_password_type |= key == b"type" && value.text().eq_ignore_ascii_case(b"password");
        self.is_filter |= value.child.kind == ChildKind::Member && matches!(key, b"params" | b"field" | b"negate");
        // A Kibana filter stores the value of its `key` in `params`.
        let key = if key == b"params" && is_in_rison(value) { b"value" } else { key };
        let Some(pair_key) = PairKey::parse(key) else { return false };
        let role = pair_key.role;
        let id = (role != PairRole::Name).then_some(self.deferred.len());
        if id.is_some() {
            let is_name = false;
            self.deferred.push(DeferredChild { child: (*value.child).clone(), role, name: Vec::new(), is_name });
        }
        let report = &mut |id: &Option<usize>, paired: PairingResult| record_result(&mut self.deferred, *id, paired);
        if role == PairRole::Value {
            self.pairing.push_value(id, pair_key, report);
        } else {
            let is_short = value.text().len() <= MAX_NAME_LEN;
            let name = Escaping::Percent.decode(if is_short { value.text().trim_ascii() } else { b"" });
            self.pairing.push_name(id, pair_key, &name, report);
        }
        id.is_some()
    }

    /// Returns the deferred children of `parent`, with the results of pairing.
    pub fn take_deferred_children(&mut self, parent: &Value) -> Vec<DeferredChild> {
        let mut deferred = std::mem::take(&mut self.deferred);
        std::mem::take(&mut self.pairing).finish_scope(&mut |id, paired| record_result(&mut deferred, *id, paired));
        for entry in &mut deferred {
            if entry.role == PairRole::Value && self.has_password_type && !pairing::is_secret_name(&entry.name) {
                entry.name = b"password".to_vec();
            }
            if entry.role == PairRole::Key {
                let value = parent.enter_child(entry.child.clone());
                let is_parameter = matches!(entry.child.kind, ChildKind::Parameter(_));
                entry.is_name |= self.is_filter && *value.key() == *b"key";
                let is_container = entry.child.kind == ChildKind::Member && value.layer.is_some();
                entry.is_name &= !is_container && (!is_parameter || pairing::is_parameter_name(value.text()));
            }
        }
        deferred
    }
}

fn record_result(deferred: &mut [DeferredChild], index: Option<usize>, paired: PairingResult) {
    let Some(entry) = index.map(|index| &mut deferred[index]) else { return };
    match paired {
        PairingResult::Name => entry.is_name = true,
        PairingResult::ValueOf(name) if !pairing::is_secret_name(&entry.name) => name.clone_into(&mut entry.name),
        PairingResult::ValueOf(_) => {}
    }
}
