//! The tags of HTML and XML, and the destinations of Markdown's links.

use std::ops::Range;

use html5gum::{
    Error, Span, Tokenizer,
    emitters::callback::{CallbackEmitter, CallbackEvent},
};
use memchr::{memchr, memmem};

use super::{ParseStatus, Url, html, plain::TextKind};
use crate::{
    codec::set::{AsciiSet, UNRESERVED},
    layer::{Child, ChildKind, ChildVisitor, Escaping, Layer, LookupOptions},
    text::{Limit, find_trimmed_range, lines},
    uri::{heuristics::is_one_of, placeholder},
};

/// The bytes that may follow the `<` of a tag or a comment.
pub(crate) const TAG_START_BYTES: &[u8] = b"!abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Attributes whose value is always one URL.
const LINK_ATTRIBUTES: &[&str] = &["href", "src", "action", "xlink:href"];

/// The opening and closing delimiters of text in which character references are not decoded.
const RAW_TEXT_DELIMITERS: [(&str, &str); 7] = [
    ("<!--", "-->"),
    ("<![CDATA[", "]]>"),
    ("<script", "</script>"),
    ("<style", "</style>"),
    (DECLARATIONS[0], ">"),
    (DECLARATIONS[1], ">"),
    (DECLARATIONS[2], ">"),
];

/// The bytes in the name of a tag or an attribute.
const NAME_BYTES: AsciiSet = UNRESERVED.with(b":");

const DECLARATIONS: [&str; 3] = ["<!DOCTYPE", "<!doctype", "<!ENTITY"];

/// Attributes whose URL names a vocabulary, besides `xmlns` and `xmlns:PREFIX`. A prefix such as `xsi:` is ignored.
const IDENTIFIER_ATTRIBUTES: &[&str] =
    &["schemaLocation", "noNamespaceSchemaLocation", "namespace", "targetNamespace", "itemtype", "vocab"];

/// Whether a URL in `parent` is an identifier that programs compare byte for byte, such as an XML namespace.
///
/// `parent` has this `key` and `text`, and the URL, or the value that contains it, starts at `offset` in `text`.
pub(crate) fn is_identifier(parent: &Child, key: &[u8], text: &[u8], offset: usize) -> bool {
    if parent.kind == ChildKind::Attribute {
        return is_identifier_attribute(key);
    }
    let is_declaration = || {
        parent.layer.is_some()
            && DECLARATIONS.iter().any(|opener| text.starts_with(opener.as_bytes()))
            && memchr(b'>', text) == Some(text.len() - 1)
    };
    // An attribute may be quoted without its tag, as in the output of grep.
    let follows_attribute = || match &text[..offset] {
        [before @ .., b'=', b'"' | b'\''] => {
            let key_len = before.iter().rev().take_while(|&&byte| NAME_BYTES.contains(byte)).count();
            is_identifier_attribute(&before[before.len() - key_len..])
        }
        _ => false,
    };
    key == b"$schema" || is_declaration() || follows_attribute()
}

fn is_identifier_attribute(key: &[u8]) -> bool {
    let local_name = key.rsplit(|&byte| byte == b':').next().unwrap_or(key);
    key == b"xmlns" || key.starts_with(b"xmlns:") || is_one_of(local_name, IDENTIFIER_ATTRIBUTES)
}

/// The markup that a text starts with, and its length.
pub(crate) enum MarkupPrefix {
    Tag(usize),
    /// Raw text such as a comment or a script, including its delimiters.
    Raw(usize),
    /// The text ends inside the tag or the comment.
    Incomplete,
    /// No markup starts here. The value is the number of bytes that were examined.
    None(usize),
}

pub(crate) fn parse_prefix(text: &[u8]) -> MarkupPrefix {
    let Some((start, closer)) = find_raw_content(text) else { return read_tag(text, &mut |_, _| {}) };
    memmem::find(&text[start..], closer.as_bytes())
        .map_or(MarkupPrefix::Incomplete, |len| MarkupPrefix::Raw(start + len + closer.len()))
}

/// If `text` starts with raw text such as a comment or a script, returns its content offset and its closing delimiter.
fn find_raw_content(text: &[u8]) -> Option<(usize, &'static str)> {
    let (opener, closer) = RAW_TEXT_DELIMITERS.into_iter().find(|(opener, _)| text.starts_with(opener.as_bytes()))?;
    if !closer.starts_with('<') {
        return Some((opener.len(), closer));
    }
    let MarkupPrefix::Tag(len) = read_tag(text, &mut |_, _| {}) else { return None };
    (measure_tag_name(text) + 1 == opener.len() && !text[..len].ends_with(b"/>")).then_some((len, closer))
}

/// Finds the end of the record at the start of `text`, which continues past its first `line` while a tag is open. If
/// `is_markup`, an open comment or script also continues the record.
pub(crate) fn find_record_end(line: &[u8], text: &[u8], is_markup: bool) -> Option<ParseStatus> {
    let mut offset = memchr(b'<', line)?;
    let mut end = line.len();
    while let Some(start) = memchr(b'<', &text[offset.min(end)..end]).map(|len| offset + len) {
        let markup = if is_markup { parse_prefix(&text[start..]) } else { read_tag(&text[start..], &mut |_, _| {}) };
        offset = match markup {
            MarkupPrefix::Incomplete => return Some(ParseStatus::Incomplete(None)),
            MarkupPrefix::None(len) if start + len > end => break,
            MarkupPrefix::Tag(len) | MarkupPrefix::Raw(len) | MarkupPrefix::None(len) => start + len.max(1),
        };
        if offset > end {
            end = lines::find_line_at(text, offset).map_or(offset, |line| line.text.end);
        }
    }
    Some(ParseStatus::Complete(end))
}

/// Whether `sample` is the start of an HTML or XML document.
pub(crate) fn is_document(sample: &[u8]) -> bool {
    let start = sample.trim_ascii_start();
    let has_end_tag = || memmem::find(sample, b"</").or(memmem::find(sample, b"/>")).is_some();
    matches!(start, [b'<', b'!' | b'?', ..])
        || start.starts_with(b"<") && !matches!(parse_prefix(start), MarkupPrefix::None(_)) && has_end_tag()
}

fn measure_tag_name(tag: &[u8]) -> usize {
    tag[1..].iter().take_while(|&&byte| NAME_BYTES.contains(byte)).count()
}

/// Parses the start tag at the start of `text`, and calls `visit_attribute` with the spans of each name and value.
fn read_tag(text: &[u8], visit_attribute: &mut dyn FnMut(Range<usize>, Range<usize>)) -> MarkupPrefix {
    match text[1 + measure_tag_name(text)..] {
        _ if !text.get(1).is_some_and(u8::is_ascii_alphabetic) => return MarkupPrefix::None(1),
        [b'>', ..] => return MarkupPrefix::Tag(measure_tag_name(text) + 2),
        [b'/', b'>', ..] | [b' ' | b'\t' | b'\r' | b'\n', ..] | [] => {}
        _ => return MarkupPrefix::None(1),
    }
    let mut name = 0..0;
    let emitter = CallbackEmitter::new(|event: CallbackEvent, span: Span<usize>| {
        match event {
            CallbackEvent::AttributeName { .. } => name = span.start..span.end,
            CallbackEvent::AttributeValue { .. } => visit_attribute(name.clone(), span.start..span.end),
            CallbackEvent::CloseStartTag { .. } => return Some(MarkupPrefix::Tag(span.end)),
            // Browsers tolerate these errors, but in plain text they show that the `<` did not open a tag.
            CallbackEvent::Error(
                Error::UnexpectedSolidusInTag
                | Error::UnexpectedCharacterInAttributeName
                | Error::UnexpectedEqualsSignBeforeAttributeName,
            ) => return Some(MarkupPrefix::None(span.start.saturating_sub(1))),
            _ => {}
        }
        None
    });
    Tokenizer::new_with_emitter(text, emitter).flatten().next().unwrap_or(MarkupPrefix::Incomplete)
}

/// A start tag, whose children are the values of its attributes.
pub(crate) struct Tag;

impl Layer for Tag {
    fn visit_children(&self, tag: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let mut result = Ok(true);
        read_tag(tag, &mut |name, value| {
            if result.is_ok() {
                result = visit(&make_attribute(tag, name, value)).map(|()| true);
            }
        });
        result
    }
}

fn make_attribute(tag: &[u8], key: Range<usize>, mut value: Range<usize>) -> Child {
    let is_link = is_one_of(&tag[key.clone()], LINK_ATTRIBUTES);
    let is_quoted = matches!(tag[value.start - 1], b'"' | b'\'');
    if is_link {
        let link = find_trimmed_range(&tag[value.clone()]);
        value = value.start + link.start..value.start + link.end;
    }
    let url = &tag[value.clone()];
    let is_code =
        url.starts_with(b"javascript:") || matches!(url, [] | [b'{' | b'<' | b'$' | b'"' | b'\'' | b'+' | b'\\', ..]);
    // Programs print objects as `<Response url=…>`, and do not escape the unquoted values.
    let escaping = if is_link || is_quoted { html::MARKUP } else { Escaping::Plain };
    Child { key, layer: (is_link && !is_code).then_some(&Url), ..Child::new(ChildKind::Attribute, value, escaping) }
}

/// A comment, CDATA, a declaration, a script or a style sheet.
pub(crate) struct RawText;

impl Layer for RawText {
    fn visit_children(&self, text: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let Some((start, closer)) = find_raw_content(text) else { return Ok(false) };
        if closer.starts_with('<') {
            visit(&Child::from_region(0..start, &Tag))?;
        }
        visit(&Child::from_region(start..text.len() - closer.len(), &TextKind::Line)).map(|()| true)
    }
}

/// Returns the span of the Markdown link destination at `start` in `text`. See
/// <https://spec.commonmark.org/0.31.2/#link-destination>.
pub(crate) fn parse_link_destination(text: &[u8], start: usize) -> Option<Range<usize>> {
    if text.get(start) == Some(&b'<') {
        return Some(start + 1..start + memchr(b'>', &text[start..])?);
    }
    let mut offset = start;
    let mut paren_depth = 0_u8;
    loop {
        match text[offset..] {
            [b'\\', next, ..] if next.is_ascii_punctuation() => offset += 1,
            [b'(', ..] if paren_depth == 32 => return None,
            [b'(', ..] => paren_depth += 1,
            [b')', ..] if paren_depth > 0 => paren_depth -= 1,
            [] | [b')' | ..=b' ', ..] => return Some(start..offset),
            _ => offset += placeholder::match_prefix(&text[offset..]).map_or(0, |len| len - 1),
        }
        offset += 1;
    }
}
