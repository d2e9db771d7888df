//! The pairing rule: which name belongs to which value, as in `{"name": "password", "value": "x"}`.
//!
//! Each syntax feeds the fields of one object, tag, row, query or block to a [`Pairing`], in input order.

use std::collections::VecDeque;

use super::labels;
use crate::uri::keys::{self, PairKey, PairRole};

/// The maximum length of a name, in bytes.
pub(super) const MAX_NAME_LEN: usize = 128;
/// A field is paired only with this many preceding name and value fields, which keeps the time linear.
const MAX_FIELD_COUNT: usize = 64;

/// The result of pairing for one field.
pub(super) enum PairingResult<'a> {
    /// The field is the name of a value, so its own key, such as `key`, does not make it secret.
    Name,
    /// The field is the value of this name. A value can have several names.
    ValueOf(&'a [u8]),
}

/// Receives the id of a field and its result.
pub(super) type ReportResult<'a, Id> = dyn FnMut(&Id, PairingResult) + 'a;

pub(super) fn is_secret_name(name: &[u8]) -> bool {
    labels::is_code(name) || keys::is_secret_key(name)
}

struct PairingField<Id> {
    id: Id,
    key: PairKey,
    /// The text of a name field. It is empty for a value field.
    name: Vec<u8>,
    is_paired: bool,
}

impl<Id> PairingField<Id> {
    /// Whether the field would be masked for its own key alone, but is kept if it names a value.
    fn is_exemptible(&self) -> bool {
        self.key.role == PairRole::Key && !self.key.is_credential()
    }
}

pub(super) struct Pairing<Id> {
    fields: VecDeque<PairingField<Id>>,
    /// The secret name for values that are not paired with a name.
    fallback_name: Option<Vec<u8>>,
    /// True after a sequence such as name, value, value. Each later value may belong to the name before or after it.
    is_order_ambiguous: bool,
}

impl<Id> Default for Pairing<Id> {
    fn default() -> Self {
        Self { fields: VecDeque::new(), fallback_name: None, is_order_ambiguous: false }
    }
}

impl<Id> Pairing<Id> {
    /// Creates the pairing of a nested block, whose unnamed values belong to a secret name of `self`.
    pub fn create_nested_pairing(&self) -> Self {
        let own_name = self.fields.iter().rfind(|field| is_secret_name(&field.name)).map(|field| &field.name);
        Self { fallback_name: own_name.or(self.fallback_name.as_ref()).cloned(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub fn push_name(&mut self, id: Id, key: PairKey, name: &[u8], report: &mut ReportResult<Id>) {
        // A repeated key starts the next entry of a flat list.
        if self.fields.iter().any(|field| field.key == key) {
            self.fields.retain(|field| field.key != key && !(field.is_paired && key.is_name_for(&field.key)));
        }
        let name = if name.len() <= MAX_NAME_LEN { name.to_vec() } else { Vec::new() };
        let mut name_field = PairingField { id, key, name, is_paired: false };
        for value_field in &mut self.fields {
            pair_fields(&mut name_field, value_field, report);
        }
        self.push_field(name_field);
    }

    pub fn push_value(&mut self, id: Id, key: PairKey, report: &mut ReportResult<Id>) {
        if let Some(index) = self.fields.iter().rposition(|field| field.key == key && field.is_paired) {
            self.start_next_entry(index);
        }
        let mut value_field = PairingField { id, key, name: Vec::new(), is_paired: false };
        for name_field in &mut self.fields {
            pair_fields(name_field, &mut value_field, report);
        }
        value_field.is_paired &= !self.is_order_ambiguous;
        self.push_field(value_field);
    }

    /// Removes the paired value at `index`, whose key is repeated, and its names unless the next value may share them.
    fn start_next_entry(&mut self, index: usize) {
        let Some(previous) = self.fields.remove(index) else { return };
        let is_previous_name = |field: &PairingField<Id>| field.key.is_name_for(&previous.key);
        self.is_order_ambiguous |= self.fields.iter().take(index).any(is_previous_name);
        if !self.is_order_ambiguous {
            let secret_field = self.fields.iter().find(|field| is_previous_name(field) && is_secret_name(&field.name));
            self.fallback_name = secret_field.map(|field| field.name.clone());
            self.fields.retain(|field| !is_previous_name(field));
        }
    }

    fn push_field(&mut self, field: PairingField<Id>) {
        if self.fields.len() == MAX_FIELD_COUNT {
            self.fields.pop_front();
        }
        self.fields.push_back(field);
    }

    /// Removes the complete pairs, at a separator between two entries of a flat list.
    pub fn remove_complete_pairs(&mut self) {
        self.fields.retain(|field| !field.is_paired);
    }

    /// The fields whose masks depend on a later field, with their roles.
    pub fn iter_unresolved_fields(&self) -> impl Iterator<Item = (&Id, PairRole)> {
        let is_unresolved = |field: &&PairingField<Id>| {
            !field.is_paired && (field.key.role == PairRole::Value || field.is_exemptible())
        };
        self.fields.iter().filter(is_unresolved).map(|field| (&field.id, field.key.role))
    }

    /// Ends the scope, and reports each unpaired, unqualified value as the value of `fallback_name`.
    pub fn finish_scope(self, report: &mut ReportResult<Id>) {
        let Some(name) = &self.fallback_name else { return };
        for field in &self.fields {
            if !field.is_paired && field.key.role == PairRole::Value && field.key.qualifier.is_empty() {
                report(&field.id, PairingResult::ValueOf(name));
            }
        }
    }
}

/// Reports two fields as a pair, if the key of `name_field` names the key of `value_field`.
fn pair_fields<Id>(
    name_field: &mut PairingField<Id>,
    value_field: &mut PairingField<Id>,
    report: &mut ReportResult<Id>,
) {
    if !name_field.key.is_name_for(&value_field.key) {
        return;
    }
    report(&value_field.id, PairingResult::ValueOf(&name_field.name));
    value_field.is_paired = true;
    if name_field.key.has_qualifier_of(&value_field.key) {
        name_field.is_paired = true;
        if name_field.is_exemptible() {
            report(&name_field.id, PairingResult::Name);
        }
    }
}

/// Whether a `key` parameter can be a name. In `?key=abc123&value=20`, it is more likely an API key.
pub(super) fn is_parameter_name(text: &[u8]) -> bool {
    is_secret_name(text) || !text.iter().any(u8::is_ascii_digit)
}
