//! Rison, a form of JSON that needs little escaping in a URL. Kibana's links use it. It has JSON's selectors.
//!
//! `(tags:!(a,'b c'),on:!t)` has the children `.tags` and `.on`, and `.tags` has `[0]` and `[1]`.

use std::ops::Range;

use super::{
    json::Json,
    notation::{self, Notation},
};
use crate::{
    codec::class::ByteClass,
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escapes, Escaping, KeySource, Layer, LayerKind, LookupOptions,
        NewValue, Step, Unescaped, prefix_bytes,
    },
    text::Limit,
};

pub(crate) struct Rison;

const NOTATION: Notation = Notation { quote: b'\'', is_value, format_string };

/// A string that contains one of these bytes needs quotes.
const RESERVED: &[u8] = b" \t\r\n\x0C'!:(),*@$";

/// The parser is recursive, so text with deeper nesting is not parsed as Rison.
const MAX_DEPTH: usize = 128;

/// A string within quotes, where `!` escapes itself and the quote.
static QUOTED: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"!",
    parse_escape: |raw, offset| Some((Unescaped::Byte(*raw.get(offset + 1)?), offset + 2)),
    escape: |text, _| prefix_bytes(text, b'!', b"!'"),
});

/// An unquoted string. An edit rewrites the entire string, since the new text may need quotes.
static BARE: Escaping = Escaping::Opaque(|text, _| format_string(text));

/// Whether `text` is exactly one object or list.
#[inline]
pub(crate) fn is_document(text: &[u8]) -> bool {
    has_brackets(text) && !is_url_in_brackets(text) && is_value(text)
}

#[inline]
pub(crate) fn has_brackets(text: &[u8]) -> bool {
    matches!(text, [b'(', .., b')'] | [b'!', b'(', .., b')'])
}

impl Layer for Rison {
    fn kind(&self) -> LayerKind {
        LayerKind::Json
    }

    fn accepts_step(&self, kind: ChildKind) -> bool {
        Json.accepts_step(kind)
    }

    #[inline]
    fn visit_children(&self, text: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        if !lookup.is_known && !is_document(text) {
            return Ok(false);
        }
        let mut result = Ok(true);
        for_each_entry(text, 0, 0, &mut |entry| {
            result = visit(&entry.into_child(text)).map(|()| true);
            result.is_ok()
        });
        result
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
        let mut last = None;
        for_each_entry(text, 0, 0, &mut |entry| {
            last = Some(entry.into_child(text));
            true
        });
        NOTATION.add_child(text, last, step, same_key_count, value)
    }

    fn remove_children(&self, text: &[u8], children: &[Child]) -> Result<Vec<Edit>, EditError> {
        Ok(notation::remove_children(text, children))
    }

    fn preserves_structure(&self, _: &[u8], _: &[Edit], new: &[u8]) -> bool {
        is_value(new)
    }
}

/// `(https://example.com)` parses as an object, but is a URL in parentheses.
fn is_url_in_brackets(text: &[u8]) -> bool {
    text[find_word_end(text, 1)..].starts_with(b"://")
}

/// Formats `text` as a string, quoted only if necessary.
fn format_string(text: &[u8]) -> Vec<u8> {
    let is_bare = !text.is_empty() && !starts_as_number(text) && find_word_end(text, 0) == text.len();
    if is_bare { text.to_vec() } else { NOTATION.add_quotes(&QUOTED.escape(text, b"")) }
}

fn starts_as_number(word: &[u8]) -> bool {
    matches!(word, [b'-' | b'0'..=b'9', ..])
}

fn is_value(text: &[u8]) -> bool {
    find_value_end(text, 0, 0) == Some(text.len())
}

fn find_word_end(text: &[u8], start: usize) -> usize {
    start + text[start..].iter().take_while(|byte| !RESERVED.contains(byte)).count()
}

fn find_value_end(text: &[u8], start: usize, depth: usize) -> Option<usize> {
    match text[start..] {
        [b'(', ..] | [b'!', b'(', ..] if depth < MAX_DEPTH => for_each_entry(text, start, depth + 1, &mut |_| true),
        [b'!', b't' | b'f' | b'n', ..] => Some(start + 2),
        _ => find_scalar_end(text, start),
    }
}

fn find_scalar_end(text: &[u8], start: usize) -> Option<usize> {
    if text.get(start) != Some(&b'\'') {
        let word = &text[start..find_word_end(text, start)];
        return (!word.is_empty() && (!starts_as_number(word) || notation::is_number(word, b"-.eE")))
            .then_some(start + word.len());
    }
    let mut offset = start + 1;
    loop {
        offset = b"'!".find_from(text, offset);
        match text[offset..] {
            [b'\'', ..] => return Some(offset + 1),
            [b'!', b'!' | b'\'', ..] => offset += 2,
            _ => return None,
        }
    }
}

/// Calls `visit` for each entry of the object or list at `start` in `text`, until `visit` returns false. `depth` is the
/// nesting depth. Returns the end offset if all entries are valid.
fn for_each_entry(text: &[u8], start: usize, depth: usize, visit: &mut dyn FnMut(Entry) -> bool) -> Option<usize> {
    let is_object = text[start] == b'(';
    let skip_delimiter = |delimiter: u8, offset: usize| (text.get(offset) == Some(&delimiter)).then_some(offset + 1);
    let mut offset = start + if is_object { 1 } else { 2 };
    let mut index = 0;
    while *text.get(offset)? != b')' {
        if index > 0 {
            offset = skip_delimiter(b',', offset)?;
        }
        let key = if is_object { Some(offset..find_scalar_end(text, offset)?) } else { None };
        let value_start = key.as_ref().map_or(Some(offset), |key| skip_delimiter(b':', key.end))?;
        offset = find_value_end(text, value_start, depth)?;
        if !visit(Entry { index, key, value: value_start..offset }) {
            return None;
        }
        index += 1;
    }
    Some(offset + 1)
}

/// A member or an item. Its spans include any quotes.
struct Entry {
    index: usize,
    key: Option<Range<usize>>,
    value: Range<usize>,
}

impl Entry {
    fn into_child(self, text: &[u8]) -> Child {
        let locate_string = |span: Range<usize>| match text[span.start] {
            b'\'' => (span.start + 1..span.end - 1, &QUOTED),
            _ => (span, &BARE),
        };
        let raw = &text[self.value.clone()];
        let is_string = !starts_as_number(raw) && !matches!(raw[0], b'(' | b'!');
        let (span, escaping) = if is_string { locate_string(self.value) } else { (self.value, &Escaping::Plain) };
        let layer = has_brackets(raw).then_some(&Rison as &dyn Layer);
        let item = Child { layer, ..Child::new(ChildKind::Item(self.index), span, *escaping) };
        match self.key.map(locate_string) {
            Some((key, escaping)) => {
                Child { kind: ChildKind::Member, key, key_source: KeySource::Span(escaping), ..item }
            }
            None => item,
        }
    }
}
