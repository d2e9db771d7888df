//! The part of Structure that has the keyboard focus.

use super::{counts::ValueCounts, field::EditField};

#[derive(Default)]
pub enum Focus {
    /// The rows of the list if it is visible, and otherwise those of the tree.
    #[default]
    Rows,
    /// The filter of the list if it is visible, and otherwise that of the tree.
    Filter,
    Field(Box<EditField>),
    Counts(Box<ValueCounts>),
}

impl Focus {
    pub fn is_filter(&self) -> bool {
        matches!(self, Self::Filter)
    }

    pub fn field(&self) -> Option<&EditField> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }

    pub fn field_mut(&mut self) -> Option<&mut EditField> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }
}

impl From<EditField> for Focus {
    fn from(field: EditField) -> Self {
        Self::Field(Box::new(field))
    }
}
