//! The formats that an input can have. `detect` chooses among them.

use std::{path::Path, sync::Arc};

use crate::{
    formats::{list::ListLine, table::Table},
    uri::heuristics::is_one_of,
};

/// A format that the user specifies instead of the detected one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FormatOverride {
    Table,
    /// Each line is one URL.
    Whole,
    Text,
}

impl FormatOverride {
    /// The format that the file extension of `path` implies.
    pub fn from_extension(path: &Path) -> Option<Self> {
        is_one_of(path.extension()?.as_encoded_bytes(), &["csv", "tsv"]).then_some(Self::Table)
    }
}

/// Metadata about an input that affects format detection.
#[derive(Clone, Copy, Default)]
pub(crate) struct FormatHints {
    pub format_override: Option<FormatOverride>,
    /// An argument of one line is never a table row.
    pub is_argument: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Table {
        table: Table,
        /// Another format that matches the sample equally well. It may have an alternative of its own.
        alternative: Option<Box<Format>>,
    },
    List {
        line: ListLine,
        /// Whether the input has a heading, comments or other text. The whitespace around its URLs is then kept.
        has_layout: bool,
    },
    Text {
        is_markup: bool,
    },
    /// The format changes within the first lines, as it does below the title of a report. Sections do not nest.
    Sections {
        leading: Vec<Section>,
        last: Box<Format>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    /// The index of the first line after the section.
    pub end_line: usize,
    pub format: Arc<Format>,
}

impl Format {
    pub const WHOLE: Self = Self::List { line: ListLine::Whole, has_layout: false };
    pub const TEXT: Self = Self::Text { is_markup: false };

    pub(super) fn from_table(table: Table) -> Self {
        Self::Table { table, alternative: None }
    }

    /// Appends `format` to the chain of alternatives. Only a table has alternatives.
    pub(super) fn push_alternative(&mut self, format: Self) {
        let Self::Table { alternative, .. } = self else { return };
        match alternative.as_deref_mut() {
            Some(next @ Self::Table { .. }) => next.push_alternative(format),
            _ => *alternative = Some(Box::new(format)),
        }
    }

    /// The format of the last section, which continues to the end of the input.
    #[inline]
    pub fn last_section(&self) -> &Self {
        if let Self::Sections { last, .. } = self { last } else { self }
    }

    /// The format of the line at `line_index`, unless that line is in the last section.
    #[inline]
    pub(super) fn find_leading_section(&self, line_index: usize) -> Option<&Arc<Self>> {
        let Self::Sections { leading, .. } = self else { return None };
        leading.iter().find(|section| line_index < section.end_line).map(|section| &section.format)
    }

    #[cfg(feature = "app")]
    pub fn has_table(&self) -> bool {
        match self {
            Self::Sections { leading, last } => {
                last.has_table() || leading.iter().any(|section| section.format.has_table())
            }
            _ => matches!(self, Self::Table { .. }),
        }
    }
}
