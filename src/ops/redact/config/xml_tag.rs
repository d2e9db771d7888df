//! Start and end tags of XML. The parser in `formats` parses only start tags, and does not track their nesting.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use crate::{ops::redact::pattern_search::compile_regex, uri::heuristics::is_one_of};

/// The elements that can follow `<key>` in a property list.
pub(super) const PLIST_VALUES: &[&str] =
    &["string", "data", "integer", "real", "date", "array", "dict", "true", "false"];

/// HTML elements that have no end tag.
const VOID_ELEMENTS: &[&str] = &["input", "meta", "img", "br", "hr"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TagKind {
    Start,
    End,
    Empty,
}

pub(super) struct XmlTag<'a> {
    pub kind: TagKind,
    /// Without its namespace prefix.
    pub name: &'a [u8],
    pub span: Range<usize>,
    text: &'a [u8],
}

impl<'a> XmlTag<'a> {
    /// Parses the tag whose `<` is at `start`. The search stops at the next `<`, which keeps the time linear.
    pub fn parse(text: &'a [u8], start: usize) -> Option<Self> {
        let is_end_tag = text[start..].starts_with(b"</");
        let name_start = start + 1 + usize::from(is_end_tag);
        let is_name_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._:-".contains(byte) || !byte.is_ascii();
        let name_end = name_start + text[name_start..].iter().take_while(is_name_byte).count();
        if name_end == name_start || !b">/ \t\r\n".contains(text.get(name_end)?) {
            return None;
        }
        let mut open_quote = None;
        let len = text[name_end..].iter().take_while(|&&byte| byte != b'<').position(|&byte| {
            if open_quote == Some(byte) {
                open_quote = None;
            } else if open_quote.is_none() && b"\"'".contains(&byte) {
                open_quote = Some(byte);
            }
            byte == b'>' && open_quote.is_none()
        })?;
        let span = start..name_end + len + 1;
        let name = text[name_start..name_end].rsplit(|&byte| byte == b':').next()?;
        let kind = if is_end_tag {
            TagKind::End
        } else if text[span.clone()].ends_with(b"/>") || is_one_of(name, VOID_ELEMENTS) {
            TagKind::Empty
        } else {
            TagKind::Start
        };
        Some(Self { kind, name, text: &text[span.clone()], span })
    }

    /// The key and the value span of each quoted attribute.
    pub fn iter_attributes(&self) -> impl Iterator<Item = (&'a [u8], Range<usize>)> {
        static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| compile_regex(r#"[\w.:-]+\s*=\s*(?:"[^"]*"|'[^']*')"#));
        ATTRIBUTE.find_iter(self.text).filter_map(|found| {
            let attribute = found.as_bytes();
            let key = attribute.split(|&byte| byte == b'=').next()?.trim_ascii();
            let quote_offset = attribute.iter().position(|byte| b"\"'".contains(byte))?;
            Some((key, self.span.start + found.start() + quote_offset + 1..self.span.start + found.end() - 1))
        })
    }
}
