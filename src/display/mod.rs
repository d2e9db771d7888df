//! Formatting that the CLI and the TUI share.

mod columns;
mod diff_row;
mod encoders;
mod reference_row;
mod role;
mod sanitize;
mod tree_row;
mod xml;

pub use self::{
    columns::*, diff_row::*, encoders::*, reference_row::*, role::*, sanitize::*, tree_row::*, xml::indent_xml,
};
