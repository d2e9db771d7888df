//! Key bindings. One table defines each key's action and contexts, and all displayed key names come from a [`Keymap`].

mod action;
mod context;
mod key;
mod keymap;
mod table;

pub use self::{
    action::Action,
    context::Context,
    key::Key,
    keymap::{Binds, Keymap, ListedKey, list_default_keys},
    table::KeyGroup,
};
