//! The context of one traversal, which creates its root values.

use std::{borrow::Cow, cell::Cell};

use super::Value;
use crate::{
    convert::Charset,
    layer::{Ambiguity, BoundaryPolicy, Child, ChildKind, Escaping, KindFilter, Layer, LookupOptions},
    record::Record,
    text::{Limit, MAX_LEN, MAX_TOTAL_DECODED_LEN},
};

/// The settings and the limits that all values of one walk share.
pub(crate) struct Walk {
    /// The charset in which values are displayed.
    pub(super) charset: Charset,
    boundary_policy: BoundaryPolicy,
    inflate_budget: Cell<usize>,
    memory_budget: Cell<usize>,
    /// The last ambiguous URL end that a search has encountered.
    pub ambiguity: Cell<Option<Ambiguity>>,
}

impl Default for Walk {
    fn default() -> Self {
        Self::with_charset(Charset::UTF_8)
    }
}

impl Walk {
    pub fn with_charset(charset: Charset) -> Self {
        Self {
            charset,
            boundary_policy: BoundaryPolicy::WHOLE,
            inflate_budget: MAX_LEN.into(),
            memory_budget: MAX_TOTAL_DECODED_LEN.into(),
            ambiguity: None.into(),
        }
    }

    pub fn with_inflate_limit(self, bytes: usize) -> Self {
        Self { inflate_budget: bytes.min(MAX_LEN).into(), ..self }
    }

    pub fn with_boundary_policy(self, boundary_policy: BoundaryPolicy) -> Self {
        Self { boundary_policy, ..self }
    }

    /// Creates the root value for `text`. If `layer` is `None`, the layer is detected from `text`.
    pub fn create_root_with_layer<'a>(&'a self, text: &'a [u8], layer: Option<&'static dyn Layer>) -> Value<'a> {
        let child = Child { layer, ..Child::new(ChildKind::Input, 0..text.len(), Escaping::Plain) };
        Value::new(Cow::Owned(child), None, self, text, 0)
    }

    pub fn create_record_root<'a>(&'a self, record: &Record<'a>) -> Value<'a> {
        let mut root = self.create_root_with_layer(record.text, record.tree_layer());
        root.layer = Some(record.layer());
        root
    }

    pub fn create_root<'a>(&'a self, text: &'a [u8]) -> Value<'a> {
        self.create_root_with_layer(text, None)
    }

    pub fn has_legacy_charset(&self) -> bool {
        self.charset != Charset::UTF_8
    }

    /// Subtracts `bytes` from the memory budget, or fails if the budget is exhausted.
    pub fn reserve_memory(&self, bytes: usize) -> Result<(), Limit> {
        self.memory_budget.set(self.memory_budget.get().checked_sub(bytes).ok_or(Limit::Size)?);
        Ok(())
    }

    pub(super) fn make_lookup<'k>(&'k self, kinds: KindFilter<'k>, is_known: bool) -> LookupOptions<'k> {
        LookupOptions { kinds, is_known, boundary_policy: self.boundary_policy, inflate_budget: &self.inflate_budget }
    }
}
