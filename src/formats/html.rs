//! The character references of HTML and XML, such as `&amp;`.

use crate::{
    codec::{
        class::{ByteClass, SetComplement},
        set::ALPHANUMERIC,
    },
    layer::{Escapes, Escaping, Unescaped},
};

pub(crate) const MARKUP: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"&",
    parse_escape: |raw, offset| parse_reference(raw, offset).map(Unescaped::from_parsed_char),
    escape: escape_text,
});

/// The maximum length of a character reference after its `&`.
const MAX_REFERENCE_LEN: usize = 34;

pub(crate) fn parse_reference(raw: &[u8], offset: usize) -> Option<(char, usize)> {
    raw[offset..].strip_prefix(b"&")?;
    let window = offset + 1..raw.len().min(offset + 1 + MAX_REFERENCE_LEN);
    let end = const { SetComplement::new(ALPHANUMERIC.with(b"#")) }.find_in_range(raw, window.clone());
    if end >= window.end || raw[end] != b';' {
        return None;
    }
    let reference = str::from_utf8(&raw[offset..=end]).ok()?;
    if let Some(number) = reference.strip_prefix("&#") {
        return Some((parse_numeric_reference(&number[..number.len() - 1])?, end + 1));
    }
    let decoded = html_escape::decode_html_entities(reference);
    let mut characters = decoded.chars();
    characters.next().filter(|_| characters.next().is_none()).map(|character| (character, offset + reference.len()))
}

/// <https://html.spec.whatwg.org/#numeric-character-reference-end-state>
fn parse_numeric_reference(number: &str) -> Option<char> {
    let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
    match u32::from_str_radix(digits, radix).ok()? {
        0 => Some(char::REPLACEMENT_CHARACTER),
        code @ 0x80..=0x9F => encoding_rs::WINDOWS_1252.decode_without_bom_handling(&[code as u8]).0.chars().next(),
        code => Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)),
    }
}

/// Quotes are escaped too, so that the text is safe in any attribute.
fn escape_text(text: &[u8], _: &[u8]) -> Vec<u8> {
    let mut raw = Vec::with_capacity(text.len());
    for &byte in text {
        match byte {
            b'&' => raw.extend(b"&amp;"),
            b'<' => raw.extend(b"&lt;"),
            b'"' => raw.extend(b"&quot;"),
            b'\'' => raw.extend(b"&#39;"),
            _ => raw.push(byte),
        }
    }
    raw
}
