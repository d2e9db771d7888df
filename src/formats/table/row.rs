//! A row with unescaped cells, and the heuristics that distinguish a header from data and from prose.

use std::borrow::Cow;

use memchr::memmem;

use super::delimited::{DELIMITERS, get_content, split_cells};
use crate::{
    codec::class::ByteClass,
    formats::list,
    text::lines,
    uri::{
        heuristics::{is_one_of, starts_as_query},
        is_key, keys,
    },
};

const MAX_TITLE_LEN: usize = 64;
const MAX_TITLE_WORDS: usize = 6;

/// In a header with a space after each delimiter, a longer title is more likely a clause.
const MAX_SPACED_TITLE_WORDS: usize = 3;

/// A title with one of these words is a clause, as in `Enter your password, then press OK`.
const CLAUSE_WORDS: &[&str] =
    &["a", "the", "your", "my", "our", "is", "and", "or", "then", "to", "please", "hi", "not"];

pub(crate) struct Row<'a> {
    pub text: &'a [u8],
    pub delimiter: u8,
    pub cells: Vec<Cow<'a, [u8]>>,
}

impl<'a> Row<'a> {
    pub fn parse(text: &'a [u8], delimiter: u8) -> Self {
        let unescape_cell = |cell| {
            let (span, escaping) = get_content(text, cell);
            escaping.decode(&text[span])
        };
        Self { text, delimiter, cells: split_cells(text, delimiter).0.into_iter().map(unescape_cell).collect() }
    }

    fn iter_values(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.iter().map(|cell| cell.trim_ascii()).filter(|cell| !cell.is_empty())
    }

    pub fn count_lines(&self) -> usize {
        lines::count_line_endings(self.text) + 1
    }

    pub fn is_blank(&self) -> bool {
        self.cells.len() == 1 && self.text.trim_ascii().is_empty()
    }

    /// Whether no cell after the first has a value.
    pub fn is_padding(&self) -> bool {
        self.cells[1..].iter().all(|cell| cell.trim_ascii().is_empty())
    }

    pub fn is_bordered(&self) -> bool {
        self.delimiter == b'|' && self.text.trim_ascii_start().starts_with(b"|")
    }

    /// Whether the row has `column_count` cells, or one more because of a trailing delimiter.
    pub fn has_column_count(&self, column_count: usize) -> bool {
        matches!(self.cells.get(column_count..), Some([]))
            || column_count > 1
                && matches!(self.cells.get(column_count..), Some([last]) if last.trim_ascii().is_empty())
    }

    pub fn matches_column_count(&self, above: &Self) -> bool {
        self.has_column_count(above.cells.len()) || above.has_column_count(self.cells.len())
    }

    pub fn has_url(&self) -> bool {
        self.iter_values().any(starts_with_url)
    }

    /// Whether any cell contains `://`. In contrast, `has_url` requires a URL at the start of a cell.
    pub fn contains_url(&self) -> bool {
        contains_scheme(self.text)
    }

    pub fn count_recognized_cells(&self) -> usize {
        let is_recognized = |cell: &&[u8]| starts_with_url(cell) || is_known_title(cell) && !DELIMITERS.occurs_in(cell);
        self.iter_values().filter(is_recognized).count()
    }

    /// Whether a space follows each delimiter, as it does in prose.
    pub fn is_spaced(&self) -> bool {
        let mut later_values = self.cells[1..].iter().filter(|cell| !cell.trim_ascii().is_empty()).peekable();
        self.delimiter != b'\t' && later_values.peek().is_some() && later_values.all(|cell| cell.starts_with(b" "))
    }

    /// Whether a delimiter is followed by a space, or is the comma of a number such as `1,234`.
    pub fn is_prose(&self) -> bool {
        let splits_number = |[before, after]: &[Cow<[u8]>; 2]| {
            let digit_count = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
            digit_count == 3 && before.last().is_some_and(u8::is_ascii_digit) && before.contains(&b' ')
        };
        self.is_spaced() || self.delimiter == b',' && self.cells.array_windows().any(splits_number)
    }

    /// Whether a space and a clause follow a delimiter.
    pub fn is_sentence(&self) -> bool {
        self.cells[1..].iter().any(|cell| cell.starts_with(b" ") && is_clause(cell))
    }

    pub fn has_only_names(&self) -> bool {
        self.iter_values().all(is_key)
    }

    pub fn has_known_title(&self) -> bool {
        self.iter_values().any(is_known_title)
    }

    /// Whether the row can be a header, regardless of whether its titles are known.
    pub fn is_header(&self) -> bool {
        let has_titles = self.iter_values().count() >= self.cells.len().min(2);
        let has_short_titles =
            || self.is_spaced() && self.iter_values().all(is_short_title) && !self.text.ends_with(b".");
        has_titles && !self.has_data() && !self.is_secret_pair() && (!self.is_prose() || has_short_titles())
    }

    pub fn is_header_of(&self, row: &Self) -> bool {
        self.is_header() && (!self.is_spaced() || row.is_spaced())
    }

    /// Whether a delimiter is the `;` of `&amp;`.
    pub fn splits_entity(&self) -> bool {
        self.delimiter == b';' && self.cells.iter().any(|cell| cell.ends_with(b"&amp"))
    }

    /// Whether any cell cannot be a title: a URL, code, or a leading number other than a year.
    pub(super) fn has_data(&self) -> bool {
        let has_call = |cell: &[u8]| cell.array_windows().any(|pair| matches!(pair, [b'(', b'"' | b'\'']));
        let is_code = |cell: &[u8]| contains_scheme(cell) || has_call(cell) || strip_annotation(cell).contains(&b'{');
        let is_assignment = |(index, cell): (usize, &[u8])| {
            strip_annotation(cell).contains(&b'=') && (index == 0 || self.is_spaced() || keys::is_secret_key(cell))
        };
        let is_number = |cell: &[u8]| {
            let is_year = matches!(cell, [b'1', b'9', _, _] | [b'2', b'0', _, _]);
            cell[0].is_ascii_digit() && !cell.iter().any(u8::is_ascii_lowercase) && !is_year
        };
        self.has_url()
            || self.iter_values().any(is_code)
            || self.iter_values().enumerate().any(is_assignment)
            || self.iter_values().next().is_some_and(is_number)
    }

    /// Whether the row is more likely a secret key and its value than two titles, as `password,hunter2` is.
    pub(super) fn is_secret_pair(&self) -> bool {
        let [key, value] = self.iter_values().collect::<Vec<_>>()[..] else { return false };
        // Lines such as `password | abc` are more often pairs than a table, unless a rule follows.
        let is_value = value.iter().any(u8::is_ascii_digit) || self.delimiter == b'|' && self.is_spaced();
        keys::is_secret_key(key) && is_value && !is_known_title(value)
    }

    /// Whether the row has the titles of the columns that `above` only groups, as in `Details,,Values`.
    pub fn is_second_header_under(&self, above: &Self) -> bool {
        let has_merged_cells = above.iter_values().count() < self.iter_values().count();
        let has_secret_title =
            self.iter_values().skip(1).any(|title| is_known_title(title) && keys::is_secret_key(title));
        self.has_known_title() && has_merged_cells || has_secret_title && self.iter_values().all(is_short_title)
    }
}

fn contains_scheme(text: &[u8]) -> bool {
    memmem::find(text, b"://").is_some()
}

fn starts_with_url(cell: &[u8]) -> bool {
    !cell.is_empty() && !starts_as_query(cell) && list::detect_url_shape(cell, b" ".find_from(cell, 0)).is_some()
}

/// Returns `title` without a byte order mark, Markdown emphasis, a final colon, or an annotation such as `(required)`.
fn strip_annotation(title: &[u8]) -> &[u8] {
    let title = title.trim_prefix("\u{FEFF}".as_bytes());
    // An unquoted delimiter may have truncated the annotation before its closing bracket.
    let has_annotation =
        matches!(title.trim_ascii_end().trim_suffix(b":"), [.., b')' | b']']) || !b")]".occurs_in(title);
    let name = if has_annotation { &title[..b"([".find_from(title, title.len().min(1))] } else { title };
    let is_content = |byte: &u8| !b" \t*`:#?\"'".contains(byte);
    let start = name.iter().position(is_content).unwrap_or(name.len());
    let end = name.iter().rposition(is_content).map_or(start, |last| last + 1);
    &name[start..end]
}

/// Returns the key of the cells under `title`. An annotation is kept only if it makes the title a secret key.
pub(super) fn get_column_key(title: &[u8]) -> &[u8] {
    let name = strip_annotation(title);
    if keys::is_secret_key(title) && !keys::is_secret_key(name) { title.trim_ascii() } else { name }
}

/// Whether `key` is the title of the second column in a table of `name,value` pairs.
pub(super) fn is_value_title(key: &[u8]) -> bool {
    keys::split_words(key).last().is_some_and(|word| word.eq_ignore_ascii_case(b"value"))
}

fn split_words(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Whether `title` is a name that affects how its column is parsed or masked.
fn is_known_title(title: &[u8]) -> bool {
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-./,;|#'&()[]".contains(byte);
    let is_word = |word: &[u8]| word.iter().all(is_name_byte) && !matches!(word, [b'-', _, ..]);
    let name = strip_annotation(title);
    if name.len() > MAX_TITLE_LEN || split_words(name).count() > MAX_TITLE_WORDS || !split_words(name).all(is_word) {
        return false;
    }
    let key = get_column_key(title);
    keys::is_secret_key(key) || keys::is_link_key(key) || is_value_title(key)
}

fn is_clause(text: &[u8]) -> bool {
    split_words(text).count() > 1 && split_words(text).any(|word| is_one_of(word, CLAUSE_WORDS))
}

fn is_short_title(title: &[u8]) -> bool {
    let name = strip_annotation(title);
    split_words(name).count() <= MAX_SPACED_TITLE_WORDS && !is_clause(name) && !b":!".occurs_in(name)
}
