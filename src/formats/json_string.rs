//! The escapes inside a JSON string, such as `\/` and `\u0026`.

use memchr::memmem;

use crate::{
    codec::units::parse_hex_digit,
    layer::{Escapes, Escaping, Unescaped},
};

pub(crate) const STRING: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"\\",
    parse_escape: |raw, offset| parse_escape(raw, offset).map(Unescaped::from_parsed_char),
    escape: escape_text,
});

/// Parses the escape at `offset` in `raw`, and returns its character and its end offset. A lone surrogate is not a
/// character, so its escape is left undecoded.
pub(crate) fn parse_escape(raw: &[u8], offset: usize) -> Option<(char, usize)> {
    let character = match raw[offset..].strip_prefix(b"\\")?.first()? {
        b'b' => '\u{8}',
        b'f' => '\u{C}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        &same @ (b'"' | b'\\' | b'/') => same.into(),
        _ => {
            let parse_code_unit = |offset: usize| {
                let digits = raw.get(offset..offset + 6)?.strip_prefix(b"\\u")?;
                digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | u16::from(parse_hex_digit(digit)?)))
            };
            let character =
                char::decode_utf16([offset, offset + 6].into_iter().map_while(parse_code_unit)).next()?.ok()?;
            return Some((character, offset + 6 * character.len_utf16()));
        }
    };
    Some((character, offset + 2))
}

/// Escapes `text` for a string. PHP also escapes `/` and Go also escapes `&`, so these are escaped if `old` escapes
/// them.
pub(crate) fn escape_text(text: &[u8], old: &[u8]) -> Vec<u8> {
    let is_used = |escape: &[u8]| memmem::find(old, escape).is_some();
    let (escapes_slash, escapes_ampersand) = (is_used(b"\\/"), is_used(b"\\u0026"));
    let mut raw = Vec::with_capacity(text.len());
    for &byte in text {
        match byte {
            b'"' | b'\\' => raw.extend([b'\\', byte]),
            b'\n' => raw.extend(b"\\n"),
            b'/' if escapes_slash => raw.extend(b"\\/"),
            b'&' if escapes_ampersand => raw.extend(b"\\u0026"),
            ..b' ' => raw.extend(format!("\\u{byte:04x}").bytes()),
            _ => raw.push(byte),
        }
    }
    raw
}
