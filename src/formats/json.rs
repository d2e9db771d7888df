//! JSON: object members and array items, with their order, duplicate keys and escaping preserved.
//!
//! `{"tags": ["a"]}` has the child `.tags`, which has the child `[0]`.

use std::ops::Range;

use memchr::memchr_iter;
use serde::de::IgnoredAny;

use super::{
    json_string::{STRING, escape_text},
    notation::{self, Notation},
};
use crate::{
    codec::class::ByteClass,
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escaping, KeySource, Layer, LayerKind, LookupOptions,
        NewValue, Step,
    },
    text::Limit,
};

pub(crate) struct Json;

const NOTATION: Notation =
    Notation { quote: b'"', is_value, format_string: |text| NOTATION.add_quotes(&escape_text(text, b"")) };

/// Whether `text` is exactly one object or array.
#[inline]
pub(crate) fn is_document(text: &[u8]) -> bool {
    has_brackets(text) && is_value(text)
}

#[inline]
pub(crate) fn has_brackets(text: &[u8]) -> bool {
    matches!(text.trim_ascii(), [b'{', .., b'}'] | [b'[', .., b']'])
}

/// Returns the length of the value at the start of `text`.
pub(crate) fn measure_first_value(text: &[u8]) -> Option<usize> {
    parse_first_value(text).ok()
}

/// Like [`measure_first_value`], but the error is the offset of the invalid byte, or `None` if the value is truncated.
pub(crate) fn parse_first_value(text: &[u8]) -> Result<usize, Option<usize>> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    match values.next().ok_or(None)? {
        Ok(_) => {
            let len = values.byte_offset();
            simdutf8::compat::from_utf8(&text[..len]).map(|_| len).map_err(|error| Some(error.valid_up_to()))
        }
        Err(error) => Err(find_error_offset(text, &error)),
    }
}

/// Returns the offset in `text` of the byte at which `error` occurred, or `None` if `text` is truncated.
pub(crate) fn find_error_offset(text: &[u8], error: &serde_json::Error) -> Option<usize> {
    if error.is_eof() {
        return None;
    }
    let previous_line_end = error.line().checked_sub(2).and_then(|index| memchr_iter(b'\n', text).nth(index));
    let line_start = previous_line_end.map_or(0, |end| end + 1);
    Some((line_start + error.column()).saturating_sub(1))
}

fn is_value(text: &[u8]) -> bool {
    simdutf8::basic::from_utf8(text).is_ok_and(|text| serde_json::from_str::<IgnoredAny>(text).is_ok())
}

/// Whether `child`, a member or an item, is a string.
pub(crate) fn is_string(child: &Child) -> bool {
    !matches!(child.escaping, Escaping::Plain)
}

impl Layer for Json {
    fn kind(&self) -> LayerKind {
        LayerKind::Json
    }

    fn accepts_step(&self, kind: ChildKind) -> bool {
        kind.is_json()
    }

    #[inline]
    fn visit_children(&self, text: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let is_json = lookup.is_known || is_document(text);
        if is_json {
            iter_children(text, 0).try_for_each(|child| visit(&child))?;
        }
        Ok(is_json)
    }

    fn replace_child(&self, text: &[u8], child: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        NOTATION.replace_child(text, child, value)
    }

    fn add_child(
        &self,
        text: &[u8],
        step: &Step,
        same_key_count: usize,
        value: NewValue,
    ) -> Result<Vec<Edit>, EditError> {
        NOTATION.add_child(text, iter_children(text, 0).last(), step, same_key_count, value)
    }

    fn remove_children(&self, text: &[u8], children: &[Child]) -> Result<Vec<Edit>, EditError> {
        Ok(notation::remove_children(text, children))
    }

    fn preserves_structure(&self, _: &[u8], _: &[Edit], new: &[u8]) -> bool {
        is_document(new)
    }
}

/// Returns the members or items of the object or array at `offset` in `text`, which is assumed to be valid.
pub(crate) fn iter_children(text: &[u8], offset: usize) -> impl Iterator<Item = Child> {
    let mut delimiter_offset = skip_whitespace(text, offset);
    let is_object = text.get(delimiter_offset) == Some(&b'{');
    (0..).map_while(move |index| {
        let (key, value_start) = parse_entry_start(text, delimiter_offset, is_object)?;
        let (value, end) = parse_value(text, value_start)?;
        delimiter_offset = skip_whitespace(text, end);
        Some(if is_object { make_member(key, value) } else { Child { kind: ChildKind::Item(index), ..value } })
    })
}

/// Returns the member at the nonempty `path` of keys in the valid object at `offset` in `text`.
pub(crate) fn find_member(text: &[u8], offset: usize, path: &[&str]) -> Option<Child> {
    let (key, value_start) = find_member_start(text, offset, path)?;
    Some(make_member(key, parse_value(text, value_start)?.0))
}

/// Like [`find_member`], but returns only the offset of the value, which saves a pass over a large container.
pub(crate) fn find_value_offset(text: &[u8], offset: usize, path: &[&str]) -> Option<usize> {
    Some(find_member_start(text, offset, path)?.1)
}

fn find_member_start(text: &[u8], offset: usize, path: &[&str]) -> Option<(Range<usize>, usize)> {
    path.iter().try_fold((0..0, skip_whitespace(text, offset)), |(_, mut delimiter_offset), expected_key| {
        if text.get(delimiter_offset) != Some(&b'{') {
            return None;
        }
        loop {
            let (key, value_start) = parse_entry_start(text, delimiter_offset, true)?;
            if *STRING.decode_span(text, key.clone()) == *expected_key.as_bytes() {
                return Some((key, value_start));
            }
            delimiter_offset = skip_whitespace(text, parse_value(text, value_start)?.1);
        }
    })
}

/// Returns the key's span and the value's offset of the entry that follows the opening bracket or the comma at
/// `delimiter_offset`. The key is empty unless `is_object`.
#[inline(always)]
fn parse_entry_start(text: &[u8], delimiter_offset: usize, is_object: bool) -> Option<(Range<usize>, usize)> {
    let start = skip_whitespace(text, delimiter_offset + 1);
    if !matches!(text.get(delimiter_offset)?, b'{' | b'[' | b',') || matches!(text.get(start)?, b'}' | b']') {
        return None;
    }
    if !is_object {
        return Some((start..start, start));
    }
    let key_end = find_string_end(text, start + 1);
    let colon_offset = skip_whitespace(text, key_end + 1);
    Some((start + 1..key_end, skip_whitespace(text, colon_offset + 1)))
}

/// Returns the value at `start` as an unnamed child, and the offset after its closing quote or bracket.
#[inline(always)]
fn parse_value(text: &[u8], start: usize) -> Option<(Child, usize)> {
    Some(match text.get(start)? {
        b'"' => {
            let end = find_string_end(text, start + 1);
            (Child::new(ChildKind::Unnamed, start + 1..end, STRING), end + 1)
        }
        b'{' | b'[' => {
            let end = find_container_end(text, start)?;
            (Child::from_region(start..end, &Json), end)
        }
        _ => {
            let end = b",]} \t\r\n".find_from(text, start);
            (Child::new(ChildKind::Unnamed, start..end, Escaping::Plain), end)
        }
    })
}

#[inline(always)]
fn make_member(key: Range<usize>, value: Child) -> Child {
    Child { kind: ChildKind::Member, key, key_source: KeySource::Span(&STRING), ..value }
}

#[inline(always)]
fn skip_whitespace(text: &[u8], offset: usize) -> usize {
    text.len() - text.get(offset..).unwrap_or_default().trim_ascii_start().len()
}

/// Returns the span of the valid value at `start` in `text`, if that is an object or an array.
pub(crate) fn find_container_span(text: &[u8], start: usize) -> Option<Range<usize>> {
    parse_value(text, start).filter(|(value, _)| value.layer.is_some()).map(|(value, _)| value.value)
}

/// Returns the end offset of the valid object or array that starts at `offset` in `text`.
fn find_container_end(text: &[u8], mut offset: usize) -> Option<usize> {
    let mut depth = 0;
    loop {
        match text.get(offset)? {
            b'"' => offset = find_string_end(text, offset + 1),
            b'{' | b'[' => depth += 1,
            _ if depth == 1 => return Some(offset + 1),
            _ => depth -= 1,
        }
        offset = b"\"{}[]".find_from(text, text.len().min(offset + 1));
    }
}

/// Whether `line` starts with `"key":`, and so is part of a larger document.
pub(crate) fn starts_as_member(line: &[u8]) -> bool {
    let Some(key) = line.trim_ascii_start().strip_prefix(b"\"") else { return false };
    key.get(find_string_end(key, 0) + 1..).is_some_and(|after| after.trim_ascii_start().starts_with(b":"))
}

/// Returns the offset of the closing quote of the string whose content starts at `offset`, or `text.len()` if the
/// string is unterminated.
pub(crate) fn find_string_end(text: &[u8], mut offset: usize) -> usize {
    loop {
        offset = b"\"\\".find_from(text, offset);
        if text.get(offset) != Some(&b'\\') {
            return offset;
        }
        offset = text.len().min(offset + 2);
    }
}

/// The first bracket of JSON that does not parse.
pub(crate) struct BrokenJson;

impl Layer for BrokenJson {
    fn kind(&self) -> LayerKind {
        LayerKind::BrokenJson
    }

    fn visit_children(&self, _: &[u8], _: LookupOptions, _: &mut ChildVisitor) -> Result<bool, Limit> {
        Ok(true)
    }
}

/// A valid document as a flat list of its strings and keys, at any depth.
pub(crate) struct JsonStrings;

impl Layer for JsonStrings {
    fn visit_children(&self, text: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        iter_strings(text).try_for_each(|string| visit(&string)).map(|()| true)
    }
}

/// The strings and keys in `text`, which is valid JSON or a slice of it that starts outside a string.
pub(crate) fn iter_strings(text: &[u8]) -> impl Iterator<Item = Child> {
    let mut previous = 0..0;
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = b"\"".find_from(text, offset.min(text.len())) + 1;
        if start >= text.len() {
            return None;
        }
        let span = start..find_string_end(text, start);
        let key = if text[offset..start - 1].trim_ascii() == b":" { previous.clone() } else { start..start };
        previous = span.clone();
        offset = span.end + 1;
        Some(make_member(key, Child::new(ChildKind::Unnamed, span, STRING)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iter_children_matches_serde_and_tolerates_invalid_json() {
        let tokens = ["[", "]", "{", "}", ",", "\"a\":", "\"]\\\"\"", "\"", "\\", "1", "null", " ", "[]", "{}"];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut valid_count = 0;
        for _ in 0..200_000 {
            let content: String = (0..rng.usize(..7)).map(|_| rng.choice(tokens).unwrap()).collect();
            let text = format!("[{content}]");
            let children: Vec<_> = iter_children(text.as_bytes(), 0).collect();
            if let Ok(items) = serde_json::from_str::<Vec<serde_json::Value>>(&text) {
                let parse_child = |child: &Child| {
                    serde_json::from_str::<serde_json::Value>(&text[notation::get_entry_span(child)]).unwrap()
                };
                assert_eq!(children.iter().map(parse_child).collect::<Vec<_>>(), items, "{text}");
                valid_count += usize::from(items.len() > 1);
            }
            iter_children(format!("{{{content}").as_bytes(), 0).for_each(drop);
        }
        assert!(valid_count > 100);
    }
}
