//! Parameter lists whose delimiters are not those of a query.

use std::{iter, ops::Range};

use memchr::memchr_iter;

use super::make_parameter;
use crate::{
    layer::{Child, Edit, Escaping, KEY_LITERALS, NewValue, Step},
    uri::{Pair, Part},
};

/// The grammar of a list. Its delimiters match in any letter case.
pub(super) struct ListSyntax {
    pub part: Part,
    /// The delimiter before the first parameter.
    pub opener: &'static [u8],
    /// The delimiter between a key and its value.
    pub equals: &'static [u8],
    /// The delimiter between two parameters.
    pub separator: &'static [u8],
    pub escaping: Escaping,
    /// Parses the parameter at `start` in `text`, which ends where the list ends. Returns it with its end offset.
    pub parse_parameter: fn(&Self, text: &[u8], start: usize) -> (Child, usize),
}

impl ListSyntax {
    /// The `parse_parameter` of a list in which each separator ends a parameter.
    pub fn parse_pair(&self, text: &[u8], start: usize) -> (Child, usize) {
        let end = find_delimiter(text, start, self.separator);
        let key_end = find_delimiter(&text[..end], start, self.equals);
        (self.make_child(start..key_end, end), end)
    }

    /// Creates the parameter that starts with `key` and ends at `end`. It is a flag if `key.end` equals `end`.
    pub fn make_child(&self, key: Range<usize>, end: usize) -> Child {
        let value = (key.end < end).then(|| key.end + self.equals.len()..end);
        make_parameter(self.part, Pair { key, value }, self.escaping)
    }
}

/// Returns the offset of the first `delimiter` in `text` from `start` on, or `text.len()`.
pub(super) fn find_delimiter(text: &[u8], start: usize, delimiter: &[u8]) -> usize {
    let is_match = |&offset: &usize| {
        text.get(offset..offset + delimiter.len()).is_some_and(|bytes| bytes.eq_ignore_ascii_case(delimiter))
    };
    memchr_iter(delimiter[0], &text[start..]).map(|len| start + len).find(is_match).unwrap_or(text.len())
}

pub(super) struct ParameterList {
    pub syntax: &'static ListSyntax,
    /// The list's span in its URL, including the opener. An empty span is the insertion point for a new list.
    pub span: Range<usize>,
}

impl ParameterList {
    pub fn iter_parameters<'a>(&self, url: &'a [u8]) -> impl Iterator<Item = Child> + use<'a> {
        self.iter_entries(url).filter(|(_, span)| !span.is_empty()).map(|(parameter, _)| parameter)
    }

    /// Returns each entry of the list in `url` with its span. Consecutive separators enclose an empty entry.
    fn iter_entries<'a>(&self, url: &'a [u8]) -> impl Iterator<Item = (Child, Range<usize>)> + use<'a> {
        let syntax = self.syntax;
        let text = &url[..self.span.end];
        let mut start = self.span.start + syntax.opener.len();
        iter::from_fn(move || {
            if start > text.len() {
                return None;
            }
            let (parameter, end) = (syntax.parse_parameter)(syntax, text, start);
            let span = start..end;
            start = end + syntax.separator.len();
            Some((parameter, span))
        })
    }

    /// Returns the edit of `url` that appends `value` under the key of `step`.
    pub fn append_parameter(&self, url: &[u8], step: &Step, value: NewValue) -> Edit {
        let ListSyntax { opener, equals, separator, escaping, .. } = *self.syntax;
        let delimiter = match self.iter_entries(url).last() {
            None => opener,
            Some((_, last)) if last.is_empty() => b"",
            Some(_) => separator,
        };
        let key = escaping.escape_except(&step.key.prefix, b"", KEY_LITERALS.union(value.literals()));
        let raw = match value {
            NewValue::Raw(raw) => raw.to_vec(),
            _ => escaping.escape_except(value.bytes(), b"", value.literals()),
        };
        Edit::new(self.span.end..self.span.end, [delimiter, &key, equals, &raw].concat())
    }

    /// Returns the edits of `url` that remove those of the sorted `parameters` that are in this list. Each is removed
    /// with the preceding separator, leading ones with the following separator, and an emptied list with its opener.
    pub fn remove_parameters(&self, url: &[u8], parameters: &[Child]) -> Vec<Edit> {
        let separator_len = self.syntax.separator.len();
        let mut edits = Vec::new();
        let mut is_leading = true;
        for (parameter, span) in self.iter_entries(url) {
            if parameters.binary_search_by_key(&parameter.key.start, |selected| selected.key.start).is_err() {
                is_leading = false;
            } else if !is_leading {
                edits.push(Edit::removal(span.start - separator_len..span.end));
            } else if span.end < self.span.end {
                edits.push(Edit::removal(span.start..span.end + separator_len));
            } else {
                return vec![Edit::removal(self.span.clone())];
            }
        }
        edits
    }
}
