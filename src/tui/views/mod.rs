//! The views, one per directory. To add one, implement [`View`], define its context and keys in `keys/`, and add an
//! entry to [`TABS`].

mod checker;
mod convert;
mod diff;
mod encoders;
mod finding_lines;
mod help;
mod input_box;
mod link_row;
mod menu;
mod note;
mod secrets;
mod structure;
mod table;
mod url_prompt;
mod value_text;
mod view;

pub use self::{
    help::HelpView,
    menu::MenuView,
    secrets::SecretsView,
    view::{KeyHint, View, edit_field_or_input},
};
use super::keys::Action;

/// A view that is listed in the header.
pub struct Tab {
    pub title: &'static str,
    pub action: Action,
    pub open: fn() -> Box<dyn View>,
}

/// The header's tabs. Esc in any other tab's view returns to the first tab.
pub static TABS: &[Tab] = &[
    Tab { title: "Convert", action: Action::Convert, open: || Box::new(convert::ConvertView::default()) },
    Tab { title: "Structure", action: Action::Structure, open: || Box::new(structure::StructureView::default()) },
    Tab { title: "Table", action: Action::Table, open: || Box::new(table::TableView::new()) },
    Tab { title: "Encoders", action: Action::Encoders, open: || Box::new(encoders::EncodersView::default()) },
    Tab { title: "Diff", action: Action::Diff, open: || Box::new(diff::DiffView::default()) },
];
