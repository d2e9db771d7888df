//! The reference table's columns.

use super::{Role, format_standalone_char};
use crate::{convert::Options, ops::reference::CharacterRow};

/// The title and style of each column. The empty title is replaced by the mode's name.
pub const REFERENCE_COLUMNS: [(&str, Role); 7] = [
    ("char", Role::Strong),
    ("escape", Role::Escape),
    ("", Role::Plain),
    ("code", Role::Faint),
    ("class", Role::Label),
    ("name", Role::Plain),
    ("in a URL", Role::Plain),
];

pub fn format_column_titles(options: &Options) -> [String; 7] {
    REFERENCE_COLUMNS.map(|(title, _)| if title.is_empty() { options.mode.name() } else { title }.into())
}

pub fn format_reference_cells(row: CharacterRow, options: Options) -> [String; 7] {
    [
        format_standalone_char(row.0),
        row.format_escapes(),
        row.format_encoded(options),
        row.format_code_point(),
        row.class().name().into(),
        row.name(),
        row.role().into(),
    ]
}
