//! A table with a delimiter, such as CSV. Each row is a layer of cells.

mod delimited;
mod row;
pub(crate) mod ruled;

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use self::delimited::{Cells, get_content};
use super::plain::TextKind;
use crate::{
    codec::{class::ByteClass, set::AsciiSet},
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escaping, Layer, LookupOptions, UNSAFE_IN_TEXT, Validation,
        splice,
    },
    text::Limit,
    uri::{heuristics::starts_as_query, is_absolute, is_key, keys},
};

pub(crate) use self::{
    delimited::{DELIMITERS, has_paired_quotes, split_cells},
    row::Row,
};

/// The column index of every cell in the header, so that a title is not masked as a value of its own column.
const HEADER_COLUMN: usize = usize::MAX;

const MAX_RULED_HEADER_LEN: usize = 8 << 10;

/// How the cells of a row are delimited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    /// As in CSV, with quotes.
    Delimited,
    /// By `|`, with padding. If `is_bordered`, a row also starts with `|`.
    Ruled { is_bordered: bool },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Table {
    pub delimiter: u8,
    /// The key of each column. The keys are empty if there is no header.
    pub titles: Vec<Vec<u8>>,
    pub has_secret_title: bool,
    /// The text of the header row.
    header: Option<Vec<u8>>,
    layout: Layout,
}

impl Table {
    pub(crate) fn without_header(first_row: &Row) -> Self {
        Self {
            delimiter: first_row.delimiter,
            titles: vec![Vec::new(); first_row.cells.len()],
            has_secret_title: false,
            header: None,
            layout: Layout::Delimited,
        }
    }

    /// If `first_row` ends in a delimiter and `header` does not, the table gets an untitled last column.
    pub(crate) fn with_header(header: &Row, first_row: Option<&Row>) -> Self {
        let mut titles: Vec<_> = header.cells.iter().map(|title| row::get_column_key(title).to_vec()).collect();
        if let Some(first_row) = first_row.filter(|row| row.has_column_count(titles.len())) {
            titles.resize(first_row.cells.len(), Vec::new());
        }
        Self {
            has_secret_title: titles.iter().any(|title| keys::is_secret_key(title)),
            titles,
            header: Some(header.text.to_vec()),
            ..Self::without_header(header)
        }
    }

    /// Returns the ruled table that `line` could be the header of. The caller must check that a rule follows.
    #[inline]
    pub(crate) fn from_ruled_header(line: &[u8]) -> Option<Self> {
        let content = line.trim_ascii();
        let is_single_title = || line.starts_with(b" ") && is_key(content) && keys::is_secret_key(content);
        let has_titles = memchr(b'|', line).is_some() || is_single_title();
        if !has_titles || content[0].is_ascii_digit() || line.len() > MAX_RULED_HEADER_LEN || ruled::is_rule(line) {
            return None;
        }
        let is_bordered = ruled::has_border(line);
        let header = ruled::parse_cells(line);
        // Without a border, the line is more likely from a log, and a streaming reader would block on the next
        // line.
        let is_candidate = is_bordered || header.has_known_title();
        let layout = Layout::Ruled { is_bordered };
        (is_candidate && !header.has_data()).then(|| Self { layout, ..Self::with_header(&header, None) })
    }

    pub(crate) fn column_count(&self) -> usize {
        self.titles.len()
    }

    pub(crate) fn has_header(&self) -> bool {
        self.header.is_some()
    }

    pub(crate) fn has_value_title(&self) -> bool {
        self.titles.iter().any(|title| row::is_value_title(title))
    }

    pub(crate) fn is_header_row(&self, row: &[u8]) -> bool {
        self.header.as_deref() == Some(row)
    }

    /// Whether `row` has one cell for each column, apart from an untitled or empty last column.
    pub(crate) fn matches_column_count(&self, row: &Row) -> bool {
        let has_untitled_end = self.has_header() && self.titles.last().is_some_and(Vec::is_empty);
        row.has_column_count(self.column_count()) || has_untitled_end && row.cells.len() + 1 == self.column_count()
    }

    pub(crate) fn is_ruled_separator(&self, line: &[u8]) -> bool {
        self.header.as_ref().is_some_and(|header| ruled::is_rule_under(header, line))
    }

    /// Whether `line` is a row of this ruled table. psql indents the rows of a single column instead of delimiting
    /// them.
    pub(crate) fn is_ruled_row(&self, line: &[u8]) -> bool {
        line.contains(&b'|') || self.column_count() == 1 && line.starts_with(b" ")
    }

    fn split_row(&self, row: &[u8]) -> Cells {
        match self.layout {
            Layout::Delimited => split_cells(row, self.delimiter).0,
            Layout::Ruled { is_bordered } => ruled::split_cells(row, is_bordered, Some(self.column_count())),
        }
    }

    fn is_ragged(&self, row: &[u8]) -> bool {
        memchr_iter(self.delimiter, row).count() + 1 != self.column_count()
            && split_cells(row, self.delimiter).0.len() != self.column_count()
            && !self.matches_column_count(&Row::parse(row, self.delimiter))
    }

    /// Whether `row` is ragged and could equally be plain text, so that an edit must give the same result for both.
    pub(crate) fn is_ambiguous_row(&self, row: &[u8]) -> bool {
        if self.layout != Layout::Delimited || self.delimiter == b'\t' || !self.is_ragged(row) {
            return false;
        }
        // A ragged row may be a sentence, or may have an unquoted delimiter in its URL, as in `?ll=1,2&z=3`.
        let row = Row::parse(row, self.delimiter);
        let continues_query = |cell: &[u8]| starts_as_query(cell) && cell.contains(&b'=') && !cell.contains(&b' ');
        let has_split_url = row.cells.len() > self.column_count() && row.cells.iter().any(|cell| continues_query(cell));
        !row.has_url() || has_split_url
    }

    /// Whether `row` may also be a line of text, such as a footer or `| password | hunter2 |`.
    pub(crate) fn may_be_text(&self, row: &[u8]) -> bool {
        if self.is_header_row(row) {
            return self.layout != Layout::Delimited && ruled::parse_cells(row).is_secret_pair();
        }
        self.layout != Layout::Delimited || self.delimiter == b'|' && row.contains(&b' ') || self.is_ragged(row)
    }

    /// Returns the cells of `row` that unquoted delimiters may have shifted out of the columns whose title satisfies
    /// `is_secret`. If `is_unparsed`, the cells in those columns are included even if `row` has no extra cell.
    pub fn find_shifted_cells(
        &self,
        row: &[u8],
        is_unparsed: bool,
        is_secret: impl Fn(&[u8]) -> bool,
    ) -> Vec<Range<usize>> {
        if !self.has_secret_title || !is_unparsed && memchr_iter(self.delimiter, row).count() < self.column_count() {
            return Vec::new();
        }
        let cells = self.split_row(row);
        let extra_count = cells.len().saturating_sub(self.column_count());
        let Some(first_column) = self.titles.iter().position(|title| is_secret(title)) else { return Vec::new() };
        let last_column = self.titles.iter().rposition(|title| is_secret(title)).unwrap_or(first_column);
        if extra_count == 0 && !is_unparsed || self.is_header_row(row) {
            return Vec::new();
        }
        let mut secret_column = first_column;
        let mut spans = Vec::new();
        for (index, cell) in cells.into_iter().enumerate().skip(first_column) {
            if index <= last_column && is_secret(&self.titles[index]) {
                secret_column = index;
            }
            if index <= secret_column + extra_count {
                spans.push(get_content(row, cell).0);
            }
        }
        spans
    }

    /// The key of the cells in `column`.
    pub fn column_title(&self, column: usize) -> &[u8] {
        match self.titles.get(column) {
            Some(title) => title,
            None if column == HEADER_COLUMN => b"title",
            None => b"",
        }
    }
}

impl Layer for Table {
    fn unsafe_url_bytes(&self) -> AsciiSet {
        UNSAFE_IN_TEXT.with(&[self.delimiter])
    }

    fn visit_children(&self, row: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let cells = self.split_row(row);
        // Without a multi-column header, there is no evidence that a line of another width is a row.
        if cells.len() != self.column_count() && (!self.has_header() || self.column_count() == 1) {
            return visit(&Child::from_region(0..row.len(), &TextKind::Line)).map(|()| true);
        }
        let is_header = self.is_header_row(row);
        for (column, cell) in cells.into_iter().enumerate() {
            let kind = ChildKind::Cell(if is_header { HEADER_COLUMN } else { column });
            if self.layout == Layout::Delimited {
                let (span, escaping) = get_content(row, cell);
                visit(&Child::new(kind, span, escaping))?;
            } else {
                // A Markdown cell is text with its own escapes and tags, unless it is only a URL.
                let content = &row[cell.clone()];
                let may_be_url = is_absolute(content) || keys::is_link_key(self.column_title(column));
                let layer = (!may_be_url || b" \\<".occurs_in(content)).then_some(&TextKind::Line as &dyn Layer);
                visit(&Child { layer, ..Child::new(kind, cell, Escaping::Plain) })?;
            }
        }
        Ok(true)
    }

    fn amend_edits(&self, row: &[u8], edits: &mut Vec<Edit>, _: Validation) -> Result<(), EditError> {
        // An edit adds a delimiter only inside quotes. It may remove a delimiter from a line that is parsed as text.
        if self.split_row(&splice(row, edits)).len() <= self.split_row(row).len() {
            Ok(())
        } else {
            Err(EditError::Invalid("the new text would split its cell; put the cell in quotes first"))
        }
    }
}
