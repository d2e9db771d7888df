//! A record with its location in an argument or a file.

use std::fmt::Display;

use memchr::memrchr2;

use crate::{
    cli::{
        io::output::{Output, WarningKind},
        status::CliError,
    },
    layer::{Ambiguity, BoundaryPolicy, Edit, EditError, splice_into},
    record::{Record, Syntax},
    text::{Limit, lines},
    walk::{RewriteError, SearchTarget, search},
};

#[derive(Clone, Copy)]
pub enum RecordOrigin<'a> {
    Argument,
    /// A file or standard input. The name is present only if there are several files.
    Input(Option<&'a str>),
}

pub struct LocatedRecord<'a> {
    pub record: Record<'a>,
    /// The line ending of the record's last line.
    pub line_ending: &'a [u8],
    /// The number of the record's first line, or of its argument, from 1.
    pub number: usize,
    pub origin: RecordOrigin<'a>,
    /// Whether the record is a whole argument. Such a record is treated as a single URL if the search finds no URL.
    pub is_whole_argument: bool,
}

/// An error from a command's job for one record.
pub enum CommandError {
    /// The message is reported, and processing continues with the next record.
    Record(String),
    Fatal(CliError),
}

impl From<CliError> for CommandError {
    fn from(error: CliError) -> Self {
        Self::Fatal(error)
    }
}

impl From<EditError> for CommandError {
    fn from(error: EditError) -> Self {
        Self::Record(error.to_string())
    }
}

impl From<RewriteError> for CommandError {
    fn from(error: RewriteError) -> Self {
        let hint = match error {
            RewriteError::Ambiguity(Ambiguity::Space) => "; pass --whole if it goes on, or --text if it ends there",
            RewriteError::Ambiguity(Ambiguity::Delimiter(_)) => {
                "; put the URL in quotes, or pass --csv for a table or --whole for one URL per line"
            }
            RewriteError::Ambiguity(_) => "; put the URL in quotes, or put a space after it",
            _ => "",
        };
        Self::Record(format!("{error}{hint}"))
    }
}

impl From<Limit> for CommandError {
    fn from(limit: Limit) -> Self {
        EditError::from(limit).into()
    }
}

impl<'a> RecordOrigin<'a> {
    pub fn file_name(self) -> Option<&'a str> {
        if let Self::Input(name) = self { name } else { None }
    }

    /// Formats a line or argument `number`, such as `line 3`.
    pub fn format_location(self, number: usize) -> String {
        match self {
            Self::Argument => format!("argument {number}"),
            Self::Input(None) => format!("line {number}"),
            Self::Input(Some(name)) => format!("{name}, line {number}"),
        }
    }
}

impl<'a> LocatedRecord<'a> {
    /// Returns the record, or its text as one URL if it is a whole argument with no match for `search_target`.
    pub fn to_searched_record(&self, search_target: SearchTarget) -> Record<'a> {
        let Record { text, syntax, .. } = self.record;
        let may_be_url = self.is_whole_argument
            && matches!(search_target, SearchTarget::Urls | SearchTarget::Trees)
            && !matches!(syntax, Syntax::Command | Syntax::Http | Syntax::Log);
        if may_be_url && search::count_matches(&self.record, BoundaryPolicy::WHOLE, search_target) == 0 {
            Record::from_url(text)
        } else {
            self.record
        }
    }

    /// Prints the record with `edits` applied. A line of a URL list is trimmed if it is a single URL under
    /// `boundary_policy`.
    pub fn print_edited_record(&self, edits: &[Edit], boundary_policy: BoundaryPolicy, output: &mut Output) {
        let text = self.record.text;
        let start = output.buffer().len();
        splice_into(text, edits, output.buffer());
        let leading_len = text.len() - text.trim_ascii_start().len();
        let trailing_len = text.len() - text.trim_ascii_end().len();
        if leading_len + trailing_len == 0 && self.line_ending == b"\n" || !self.record.may_be_trimmed(boundary_policy)
        {
            return self.print_line_ending(output);
        }
        let buffer = output.buffer();
        buffer.truncate(buffer.len() - trailing_len);
        buffer.drain(start..(start + leading_len).min(buffer.len()));
        buffer.push(b'\n');
    }

    /// Prints the record's line ending. A terminal gets LF, because a CR would be shown as an escape.
    pub fn print_line_ending(&self, output: &mut Output) {
        output.write_text(if output.is_terminal { b"\n" } else { self.line_ending });
    }

    /// Prints `message` with this record's location, unless a warning of this `kind` has been printed.
    pub fn warn_once(&self, kind: WarningKind, message: impl Display, output: &mut Output) -> Result<(), CliError> {
        if output.has_warned(kind) {
            return Ok(());
        }
        output.warn_once(kind, format!("warning: {}: {message}", self.format_location()))
    }

    pub fn warn_of_invalid_signature(&self, output: &mut Output) -> Result<(), CliError> {
        let message = "this is signed, and the edit makes its signature invalid";
        self.warn_once(WarningKind::InvalidSignature, message, output)
    }

    pub fn format_location(&self) -> String {
        self.origin.format_location(self.number)
    }

    pub fn line_locator(&self) -> LineLocator<'a> {
        LineLocator {
            text: self.record.text,
            line: self.number,
            counts_lines: !matches!(self.origin, RecordOrigin::Argument),
            line_start: 0,
            last_offset: 0,
        }
    }
}

/// Maps offsets in a record to line numbers. It is fastest if the offsets are ascending.
pub struct LineLocator<'a> {
    text: &'a [u8],
    line: usize,
    /// False for an argument, all of whose lines are reported with the argument's number.
    counts_lines: bool,
    line_start: usize,
    last_offset: usize,
}

impl LineLocator<'_> {
    /// Returns the number of the line that contains `offset`, and the offset at which that line starts.
    pub fn locate_line(&mut self, offset: usize) -> (usize, usize) {
        let between = &self.text[self.last_offset.min(offset)..self.last_offset.max(offset)];
        if let line_count @ 1.. = lines::count_line_endings(between) {
            let line_count = if self.counts_lines { line_count } else { 0 };
            self.line = if offset > self.last_offset { self.line + line_count } else { self.line - line_count };
            self.line_start = memrchr2(b'\n', b'\r', &self.text[..offset]).map_or(0, |end| end + 1);
        }
        self.last_offset = offset;
        (self.line, self.line_start)
    }
}
