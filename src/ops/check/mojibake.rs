//! The rule `mojibake`: CESU-8, or UTF-8 that was decoded as Latin-1 and encoded again, as in `%C3%83%C2%9Cber`.

use encoding_rs::WINDOWS_1252;

use super::{
    characters::find_non_ascii_span,
    finding::Kind,
    report::{FindingCollector, Fix},
};
use crate::walk::Value;

/// Adds any mojibake in `value` to `report`, and returns whether mojibake was found.
pub(super) fn check_mojibake(value: &Value, report: &mut FindingCollector) -> bool {
    let Some(span) = find_non_ascii_span(value.text()) else { return false };
    let garbled = &value.text()[span.clone()];
    let Some(repaired) = str::from_utf8(garbled).map_or_else(|_| decode_cesu8(garbled), repair_latin1) else {
        return false;
    };
    let context_start = crate::text::unicode::ceil_char_boundary(value.text(), span.start.saturating_sub(8));
    let preview = [&value.text()[context_start..span.start], repaired.as_bytes(), &value.text()[span.end..]].concat();
    report.add_finding(value, Kind::Mojibake, span, Fix::Guess(repaired.into()), &preview[..preview.len().min(256)]);
    true
}

/// Returns the original text, if all of `garbled` is UTF-8 that was decoded as Latin-1 or windows-1252.
fn repair_latin1(garbled: &str) -> Option<String> {
    if !garbled.starts_with(|first| ('Â'..='ô').contains(&first)) {
        return None;
    }
    let to_byte = |character: char| {
        let encode_windows_1252 = || match WINDOWS_1252.encode(character.encode_utf8(&mut [0; 4])) {
            (bytes, _, false) => Some(bytes[0]),
            _ => None,
        };
        u8::try_from(character).ok().or_else(encode_windows_1252)
    };
    let text = String::from_utf8(garbled.chars().map(to_byte).collect::<Option<_>>()?).ok()?;
    // `ß“` and `É»` also convert to valid UTF-8, but to very rare letters.
    let is_rare = |character| matches!(character, '\u{180}'..'\u{300}' | '\u{700}'..'\u{900}');
    (!text.contains(is_rare)).then_some(text)
}

/// Decodes `bytes` as CESU-8, which is UTF-8 with each surrogate of a pair encoded separately.
fn decode_cesu8(mut bytes: &[u8]) -> Option<String> {
    let mut text = String::new();
    loop {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        text.push_str(valid);
        let [0xED, first, second, 0xED, third, fourth, rest @ ..] = &bytes[valid.len()..] else {
            return (valid.len() == bytes.len()).then_some(text);
        };
        let to_surrogate = |high: &u8, low: &u8| 0xD000 | u16::from(high & 0x3F) << 6 | u16::from(low & 0x3F);
        let are_continuation_bytes = [first, second, third, fourth].iter().all(|byte| matches!(byte, 0x80..0xC0));
        let character = char::decode_utf16([to_surrogate(first, second), to_surrogate(third, fourth)]).next()?.ok()?;
        if !are_continuation_bytes || character.len_utf16() != 2 {
            return None;
        }
        text.push(character);
        bytes = rest;
    }
}
