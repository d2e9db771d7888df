//! One record of an input: a line, or the lines of one row, command, message, tag or JSON document.

use std::{iter, ops::Range, sync::Arc};

use super::format::Format;
use crate::{
    formats::{
        json::Json,
        plain::TextKind,
        request::{Request, http::Http, log::Log},
        shell::CommandLine,
    },
    layer::{BoundaryPolicy, Layer},
    text::Limit,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Text,
    ListLine,
    Row,
    Json,
    Command,
    Http,
    Log,
}

/// The reason why a record is parsed as plain text, or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum RecordError {
    #[error("the JSON that starts here is cut off or not valid")]
    InvalidJson,
    #[error("the JSON that starts here is longer than the limit of 256 MiB")]
    JsonTooLong,
    #[error("this line is part of JSON that does not parse")]
    InsideInvalidJson,
    #[error("a quote or a here-document in this command is never closed, or not within 16 MiB")]
    UnterminatedCommand,
    #[error("a quote in this row is never closed")]
    UnterminatedRow,
    #[error("this line is {}", Limit::Length)]
    LineTooLong,
    #[error("the rest of the input is an email in {0}; decode the email first")]
    EncodedMail(&'static str),
}

impl RecordError {
    pub fn is_json_error(self) -> bool {
        matches!(self, Self::InvalidJson | Self::JsonTooLong | Self::InsideInvalidJson)
    }
}

/// The location and the syntax of a record in its input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RecordSpan {
    /// The span of the record without its final line ending.
    pub text: Range<usize>,
    /// The offset of the next record.
    pub end: usize,
    /// The one-based number of the record's first line.
    pub line_number: usize,
    pub syntax: Syntax,
    pub error: Option<RecordError>,
    /// The record's format, or `None` for the format of the input's last section.
    pub(super) format: Option<Arc<Format>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub text: &'a [u8],
    pub syntax: Syntax,
    pub error: Option<RecordError>,
    pub format: &'a Format,
}

impl RecordSpan {
    pub fn to_record<'a>(&'a self, input: &'a [u8], format: &'a Format) -> Record<'a> {
        let format = self.format.as_deref().unwrap_or(format.last_section());
        Record { text: &input[self.text.clone()], syntax: self.syntax, error: self.error, format }
    }
}

impl<'a> Record<'a> {
    /// Returns a record in which the entire `text` is one URL, regardless of its content.
    pub fn from_url(text: &'a [u8]) -> Self {
        Self { text, syntax: Syntax::ListLine, error: None, format: const { &Format::WHOLE } }
    }

    pub fn layer(&self) -> &'a dyn Layer {
        match (self.syntax, self.format) {
            (Syntax::ListLine, Format::List { line, .. }) => line,
            (Syntax::Row, Format::Table { table, .. }) => table,
            (Syntax::Command, _) => &CommandLine,
            (Syntax::Text, Format::Text { is_markup: true }) => &TextKind::Markup,
            _ => self.tree_layer().unwrap_or(&TextKind::Line),
        }
    }

    /// Returns the layer, if the entire record is one JSON document or one request.
    pub fn tree_layer(&self) -> Option<&'static dyn Layer> {
        match self.syntax {
            Syntax::Json => Some(&Json),
            Syntax::Http => Some(&Request(Http)),
            Syntax::Log => Some(&Request(Log)),
            _ => None,
        }
    }

    /// Returns this row in each alternative format, with the ambiguous delimiter. An edit must have the same result in
    /// all of them.
    pub fn iter_alternatives(&self) -> impl Iterator<Item = (Self, u8)> {
        let find_alternative = |record: &Self| {
            let (Syntax::Row, Format::Table { table, alternative }) = (record.syntax, record.format) else {
                return None;
            };
            let format = match alternative {
                Some(format) => format,
                None if table.is_ambiguous_row(record.text) => const { &Format::TEXT },
                None => return None,
            };
            Some((Self { format, ..*record }, table.delimiter))
        };
        iter::successors(find_alternative(self), move |(record, _)| find_alternative(record))
    }

    /// Returns this row as plain text, if that interpretation is possible. `redact` masks the secrets of both
    /// interpretations.
    pub fn as_plain_text(&self) -> Option<Self> {
        let (Syntax::Row, Format::Table { table, .. }) = (self.syntax, self.format) else { return None };
        table.may_be_text(self.text).then_some(Self { syntax: Syntax::Text, format: const { &Format::TEXT }, ..*self })
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_ascii().is_empty()
    }

    /// Whether the record is blank or a single URL, in a list whose whitespace is insignificant.
    pub fn may_be_trimmed(&self, boundary_policy: BoundaryPolicy) -> bool {
        let Format::List { line, has_layout: false } = self.format else { return false };
        self.is_blank() || self.syntax == Syntax::ListLine && line.is_single_url(self.text, boundary_policy)
    }
}
