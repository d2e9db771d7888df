//! JSURL, a form of JSON that needs no percent-encoding. CloudWatch's links use it. It has JSON's selectors.
//!
//! `~(tags~(~'a~'b*20c)~n~2)` has the children `.tags` and `.n`. The grammar is that of
//! <https://www.npmjs.com/package/jsurl>.

use std::ops::Range;

use super::{json, notation};
use crate::{
    codec::{class::ByteClass, units::parse_hex_digit},
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escapes, Escaping, KeySource, Layer, LayerKind, LookupOptions,
        NewValue, Step, Unescaped, replace_value,
    },
    text::Limit,
};

pub(crate) struct Jsurl;

/// The parser recurses, so text with deeper nesting is not parsed as JSURL.
const MAX_DEPTH: usize = 128;

/// The escaping of a string or a key.
static STRING: Escaping =
    Escaping::Escapes(&Escapes { start_bytes: b"*!", parse_escape, escape: |text, _| escape_text(text) });

/// Whether `text` is delimited like an object or an array.
#[inline]
pub(crate) fn has_brackets(text: &[u8]) -> bool {
    matches!(text, [b'~', b'(', .., b')'])
}

impl Layer for Jsurl {
    fn kind(&self) -> LayerKind {
        LayerKind::Json
    }

    fn accepts_step(&self, kind: ChildKind) -> bool {
        kind.is_json()
    }

    #[inline]
    fn visit_children(&self, text: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        if !(lookup.is_known || has_brackets(text) && is_value(text)) {
            return Ok(false);
        }
        let mut result = Ok(());
        for_each_entry(text, 0, 0, &mut |entry| {
            result = visit(&entry.into_child(text));
            result.is_ok()
        });
        result.map(|()| true)
    }

    /// A string stays a string. Any other child becomes a string, unless `value` is a scalar or a container.
    fn replace_child(&self, text: &[u8], child: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        if json::is_string(child) || value.is_raw() {
            return replace_value(text, child, value);
        }
        let new = value.bytes();
        let literal = match new {
            _ if is_scalar(new) => [b"~", new].concat(),
            _ if has_brackets(new) && is_value(new) => new.to_vec(),
            _ => format_string(new),
        };
        Ok(vec![Edit::new(get_literal_span(child), literal)])
    }

    fn add_child(
        &self,
        text: &[u8],
        step: &Step,
        same_key_count: usize,
        value: NewValue,
    ) -> Result<Vec<Edit>, EditError> {
        let mut child_count = 0;
        for_each_entry(text, 0, 0, &mut |_| {
            child_count += 1;
            true
        });
        notation::check_new_step(step, is_object(text), child_count, same_key_count)?;
        let key = escape_text(&step.key.prefix);
        let literal = if value.is_raw() { [b"~'", value.bytes()].concat() } else { format_string(value.bytes()) };
        let separator: &[u8] = if is_object(text) && child_count > 0 { b"~" } else { b"" };
        let end = text.len() - 1;
        // The first item replaces the `~` of the empty array `~(~)`.
        let start = if child_count == 0 { "~(".len() } else { end };
        Ok(vec![Edit::new(start..end, [separator, &key, &literal].concat())])
    }

    fn remove_children(&self, text: &[u8], children: &[Child]) -> Result<Vec<Edit>, EditError> {
        if is_object(text) {
            let members = children.iter().map(|member| member.key.start..member.value.end);
            return Ok(notation::remove_entries(text, members, b'~'));
        }
        let removed_len: usize = children.iter().map(|item| get_literal_span(item).len()).sum();
        if removed_len + "~()".len() == text.len() {
            return Ok(vec![Edit::new(0..text.len(), "~(~)")]);
        }
        Ok(children.iter().map(get_literal_span).map(Edit::removal).collect())
    }

    /// An object whose first key becomes empty would parse as an array.
    fn preserves_structure(&self, old: &[u8], _: &[Edit], new: &[u8]) -> bool {
        is_value(new) && is_object(old) == is_object(new)
    }
}

/// Returns the span of the value of `child`, including its `~` and any quote.
fn get_literal_span(child: &Child) -> Range<usize> {
    let prefix = match child.layer {
        Some(_) => "",
        None if json::is_string(child) => "~'",
        None => "~",
    };
    child.value.start - prefix.len()..child.value.end
}

/// Parses the escape at `offset`: `!` for `$`, `*e9` for a Latin-1 character, or `**732b` for a UTF-16 code unit.
fn parse_escape(raw: &[u8], offset: usize) -> Option<(Unescaped, usize)> {
    let parse_code_unit = |start: usize, prefix: &[u8], digit_count: usize| {
        let digits = raw.get(start..)?.strip_prefix(prefix)?.get(..digit_count)?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | u16::from(parse_hex_digit(digit)?)))
    };
    let (character, len) = match raw[offset..] {
        [b'!', ..] => ('$', 1),
        [b'*', b'*', ..] => {
            let units = [offset, offset + 6].into_iter().map_while(|start| parse_code_unit(start, b"**", 4));
            let character = char::decode_utf16(units).next()?.ok()?;
            (character, 6 * character.len_utf16())
        }
        // This is the second `*` of a lone surrogate, whose escape is left undecoded.
        _ if raw[..offset].ends_with(b"*") => return None,
        _ => (char::from_u32(parse_code_unit(offset, b"*", 2)?.into())?, 3),
    };
    Some((Unescaped::Char(character), offset + len))
}

fn escape_text(text: &[u8]) -> Vec<u8> {
    let mut raw = Vec::with_capacity(text.len());
    for unit in String::from_utf8_lossy(text).encode_utf16() {
        match u8::try_from(unit) {
            Ok(b'$') => raw.push(b'!'),
            Ok(byte) if byte.is_ascii_alphanumeric() || b"_-.".contains(&byte) => raw.push(byte),
            Ok(byte) => raw.extend(format!("*{byte:02x}").bytes()),
            Err(_) => raw.extend(format!("**{unit:04x}").bytes()),
        }
    }
    raw
}

fn format_string(text: &[u8]) -> Vec<u8> {
    [b"~'", &escape_text(text)[..]].concat()
}

/// Whether `container`, which starts with an object or an array, starts with an object.
fn is_object(container: &[u8]) -> bool {
    !container.starts_with(b"~(~")
}

/// Whether `word` is a number, a boolean or null.
fn is_scalar(word: &[u8]) -> bool {
    matches!(word, b"true" | b"false" | b"null") || notation::is_number(word, b"+-.eE")
}

fn is_value(text: &[u8]) -> bool {
    find_value_end(text, 0, 0) == Some(text.len())
}

fn find_word_end(text: &[u8], start: usize) -> usize {
    b"~)".find_from(text, start)
}

fn find_value_end(text: &[u8], start: usize, depth: usize) -> Option<usize> {
    match text[start..] {
        [b'~', b'(', ..] if depth < MAX_DEPTH => for_each_entry(text, start, depth + 1, &mut |_| true),
        [b'~', b'\'', ..] => Some(find_word_end(text, start + 2)),
        [b'~', ..] => Some(find_word_end(text, start + 1)).filter(|&end| is_scalar(&text[start + 1..end])),
        _ => None,
    }
}

/// Calls `visit` for each entry of the object or array at `start`, until `visit` returns false. Returns the container's
/// end offset if all entries are valid.
fn for_each_entry(text: &[u8], start: usize, depth: usize, visit: &mut dyn FnMut(Entry) -> bool) -> Option<usize> {
    if text[start..].starts_with(b"~(~)") {
        return Some(start + "~(~)".len());
    }
    let has_keys = is_object(&text[start..]);
    let mut offset = start + "~(".len();
    let mut index = 0;
    while *text.get(offset)? != b')' {
        let mut key = None;
        if has_keys {
            if index > 0 {
                text.get(offset).filter(|&&separator| separator == b'~')?;
                offset += 1;
            }
            let key_end = find_word_end(text, offset);
            key = Some(offset..key_end);
            offset = key_end;
        }
        let literal = offset..find_value_end(text, offset, depth)?;
        offset = literal.end;
        if !visit(Entry { index, key, literal }) {
            return None;
        }
        index += 1;
    }
    Some(offset + 1)
}

/// A member or an item.
struct Entry {
    index: usize,
    key: Option<Range<usize>>,
    /// The value's span, including its `~` and any quote.
    literal: Range<usize>,
}

impl Entry {
    fn into_child(self, text: &[u8]) -> Child {
        let Range { start, end } = self.literal;
        let kind = ChildKind::Item(self.index);
        let item = match text[start + 1] {
            b'(' => Child { layer: Some(&Jsurl), ..Child::new(kind, start..end, Escaping::Plain) },
            b'\'' => Child::new(kind, start + 2..end, STRING),
            _ => Child::new(kind, start + 1..end, Escaping::Plain),
        };
        match self.key {
            Some(key) => Child { kind: ChildKind::Member, key, key_source: KeySource::Span(&STRING), ..item },
            None => item,
        }
    }
}
