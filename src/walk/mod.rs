//! Traversal of a value's nested layers, and mapping of edits back to the outermost text.

pub(crate) mod change;
mod context;
mod dependent;
mod document;
mod edit_buffer;
mod outer_escaping;
#[cfg(feature = "app")]
pub(crate) mod parsed_parts;
pub(crate) mod request_parts;
pub(crate) mod search;
mod selector;
pub(crate) mod targets;
mod tree;
mod tree_builder;
mod value;

pub(crate) use self::{
    context::Walk,
    dependent::add_dependent_edits,
    document::{Document, EncodedMail, LineError},
    edit_buffer::EditBuffer,
    outer_escaping::escape_for_container,
    search::{Match, RewriteError, SearchTarget},
    tree_builder::TreeBuilder,
    value::Value,
};
pub use self::{
    selector::{Selector, SelectorError},
    tree::{Node, Tree},
};
