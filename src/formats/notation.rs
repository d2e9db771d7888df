//! Editing the members and items of JSON, Rison and JSURL, which have the same data model.

use std::ops::Range;

use super::json;
use crate::layer::{Child, ChildKind, Edit, EditError, Escaping, NewValue, Step, replace_value};

/// A notation with quoted strings, `:` after a key and `,` between entries.
pub(super) struct Notation {
    pub quote: u8,
    /// Whether the text is exactly one value.
    pub is_value: fn(&[u8]) -> bool,
    /// Formats the text as a string literal, with escapes and quotes.
    pub format_string: fn(&[u8]) -> Vec<u8>,
}

impl Notation {
    pub fn add_quotes(&self, raw: &[u8]) -> Vec<u8> {
        [&[self.quote], raw, &[self.quote]].concat()
    }

    /// Returns the edits of `text` that set `child` to `value`. A string stays a string. Any other child becomes a
    /// string, unless `value` is a valid non-string value such as a number.
    pub fn replace_child(&self, text: &[u8], child: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        let new = value.bytes();
        let needs_quotes =
            !value.is_raw() && !json::is_string(child) && (!(self.is_value)(new) || new.starts_with(&[self.quote]));
        if needs_quotes {
            Ok(vec![Edit::new(child.value.clone(), (self.format_string)(new))])
        } else {
            replace_value(text, child, value)
        }
    }

    /// Returns the edits of `text` that add `value` under `step`, after the `last` child.
    pub fn add_child(
        &self,
        text: &[u8],
        last: Option<Child>,
        step: &Step,
        same_key_count: usize,
        value: NewValue,
    ) -> Result<Vec<Edit>, EditError> {
        let is_object = matches!(text.trim_ascii_start(), [b'{' | b'(', ..]);
        let item_count = match last.as_ref().map(|last| last.kind) {
            Some(ChildKind::Item(index)) => index + 1,
            _ => 0,
        };
        check_new_step(step, is_object, item_count, same_key_count)?;
        let mut entry = if last.is_some() { b",".to_vec() } else { Vec::new() };
        if is_object {
            entry.extend((self.format_string)(&step.key.prefix));
            entry.push(b':');
        }
        entry.extend(if value.is_raw() { self.add_quotes(value.bytes()) } else { (self.format_string)(value.bytes()) });
        let end = last.map_or(text.trim_ascii_end().len() - 1, |last| get_entry_span(&last).end);
        Ok(vec![Edit::new(end..end, entry)])
    }
}

/// Fails unless `step` is a new member of an object, or the item that follows the `item_count` items of an array.
pub(super) fn check_new_step(
    step: &Step,
    is_object: bool,
    item_count: usize,
    same_key_count: usize,
) -> Result<(), EditError> {
    match step.kind {
        ChildKind::Member if is_object && step.is_next_occurrence(same_key_count) => Ok(()),
        ChildKind::Item(index) if !is_object && index == item_count => Ok(()),
        _ => Err(EditError::NoMatch(step.to_string())),
    }
}

/// Returns the edits of `text` that remove `children`, which are separated by commas.
pub(super) fn remove_children(text: &[u8], children: &[Child]) -> Vec<Edit> {
    remove_entries(text, children.iter().map(get_entry_span), b',')
}

/// Returns the edits of `text` that remove the entries at `spans`, each with the preceding `separator`. Leading entries
/// are removed with the following separator instead.
pub(super) fn remove_entries(text: &[u8], spans: impl Iterator<Item = Range<usize>>, separator: u8) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut is_leading = true;
    for Range { start, end } in spans {
        let before = text[..start].trim_ascii_end();
        is_leading &= !before.ends_with(&[separator]) || edits.last().is_some_and(|last: &Edit| last.span.end == start);
        let next = text[end..].trim_ascii_start().strip_prefix(&[separator]).map(<[u8]>::trim_ascii_start);
        edits.push(Edit::removal(match next {
            _ if !is_leading => before.len() - 1..end,
            Some(next) => start..text.len() - next.len(),
            None => start..end,
        }));
    }
    edits
}

/// Returns the span of `child`, including its key and its quotes.
pub(super) fn get_entry_span(child: &Child) -> Range<usize> {
    let get_quote_len = |escaping| usize::from(matches!(escaping, Escaping::Escapes(_)));
    let (first, escaping) = if child.kind == ChildKind::Member {
        (&child.key, child.key_escaping())
    } else {
        (&child.value, child.escaping)
    };
    first.start - get_quote_len(escaping)..child.value.end + get_quote_len(child.escaping)
}

/// Whether `word` is a decimal number. `symbols` are the non-digits that the notation allows in a number.
pub(super) fn is_number(word: &[u8], symbols: &[u8]) -> bool {
    matches!(word, [b'-' | b'0'..=b'9', ..])
        && word.iter().all(|byte| byte.is_ascii_digit() || symbols.contains(byte))
        && str::from_utf8(word).is_ok_and(|word| word.parse::<f64>().is_ok())
}
