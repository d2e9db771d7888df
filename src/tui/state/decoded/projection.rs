//! The decoded form of a text, with a map between the offsets of the two.

use std::ops::Range;

use crate::{
    Charset,
    codec::{units, utf16},
    convert::Options,
    text::find_differing_chars,
};

/// The maximum length in bytes of one character in a legacy charset.
const MAX_CHARACTER_LEN: usize = 4;
/// The maximum length in bytes of one character's escapes, and so of the text that decides how a `%` is decoded.
const MAX_ESCAPED_LEN: usize = 3 * MAX_CHARACTER_LEN;

#[derive(Debug, Default, PartialEq)]
pub struct Projection {
    encoded: String,
    text: String,
    /// Each escaped character, in order. The text between them has the same length in both forms.
    escapes: Vec<EscapedCharacter>,
}

/// The end offset and length of one escaped character, in the encoded and the decoded text. Offsets fit in `u32`
/// because editable text is at most 1 MiB long.
#[derive(Clone, Copy, Debug, PartialEq)]
struct EscapedCharacter {
    encoded_end: u32,
    decoded_end: u32,
    encoded_len: u8,
    decoded_len: u8,
}

impl EscapedCharacter {
    fn encoded_range(self) -> Range<usize> {
        self.encoded_end as usize - usize::from(self.encoded_len)..self.encoded_end as usize
    }

    fn decoded_range(self) -> Range<usize> {
        self.decoded_end as usize - usize::from(self.decoded_len)..self.decoded_end as usize
    }
}

impl Projection {
    /// Makes this the projection of `encoded`, by decoding only the part that has changed. `options` must be the same in
    /// every call. Escapes that are invalid in `options.charset` or preserved by `options.mode` are copied.
    pub fn decode_changes(&mut self, encoded: &str, options: &Options) {
        let (old_range, new_range) = find_differing_chars(self.encoded.as_bytes(), encoded.as_bytes());
        let context_start = encoded.floor_char_boundary(new_range.start.saturating_sub(MAX_ESCAPED_LEN));
        let decoded_start = self.to_decoded_offset(context_start);
        let start = self.to_encoded_range(decoded_start..decoded_start).start;

        // Decoding stops after the change, at the first offset that is outside an escape in both versions.
        let to_old_offset = |offset: usize| offset + old_range.end - new_range.end;
        let is_synchronized = |offset: usize| offset >= new_range.end && !self.is_inside_escape(to_old_offset(offset));
        let mut text = String::new();
        let mut escapes = Vec::new();
        let mut end = start;
        while !is_synchronized(end) {
            let (offset, text_len) = (end, text.len());
            end = decode_next(encoded, offset, options, &mut text);
            if end - offset > 1 && encoded.as_bytes()[offset] == b'%' {
                escapes.push(EscapedCharacter {
                    encoded_end: end as u32,
                    decoded_end: (decoded_start + text.len()) as u32,
                    encoded_len: (end - offset) as u8,
                    decoded_len: (text.len() - text_len) as u8,
                });
            }
        }

        let old_end = to_old_offset(end);
        let decoded_end = self.to_decoded_offset(old_end);
        let [first, last] =
            [start, old_end].map(|offset| self.escapes.partition_point(|escape| escape.encoded_range().end <= offset));
        for escape in &mut self.escapes[last..] {
            escape.encoded_end = escape.encoded_end - old_end as u32 + end as u32;
            escape.decoded_end = escape.decoded_end - decoded_end as u32 + (decoded_start + text.len()) as u32;
        }
        self.escapes.splice(first..last, escapes);
        self.text.replace_range(decoded_start..decoded_end, &text);
        self.encoded.replace_range(old_range, &encoded[new_range]);
    }

    pub fn decode(encoded: &str, options: &Options) -> Self {
        let mut projection = Self::default();
        projection.decode_changes(encoded, options);
        projection
    }

    fn is_inside_escape(&self, encoded_offset: usize) -> bool {
        !self.to_decoded_range(&(encoded_offset..encoded_offset)).is_empty()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_undecoded_escapes(&self) -> bool {
        self.find_undecoded_escapes(0..self.text.len()).next().is_some()
    }

    /// Returns the ranges of the undecoded escapes that overlap the range `within` of the decoded text.
    pub fn find_undecoded_escapes(&self, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.escapes.partition_point(|escape| escape.decoded_range().end <= within.start);
        let ranges = self.escapes[first..].iter().map(|escape| escape.decoded_range());
        ranges
            .take_while(move |range| range.start < within.end)
            .filter(|range| range.len() == 3 && self.text.as_bytes()[range.start] == b'%')
    }

    /// Maps the encoded `offset` to the decoded text. An offset inside an escape maps to the start of its character.
    pub fn to_decoded_offset(&self, offset: usize) -> usize {
        self.map_offset(offset, EscapedCharacter::encoded_range, EscapedCharacter::decoded_range).start
    }

    /// Maps the encoded `range` to the decoded text, extended to whole characters.
    pub fn to_decoded_range(&self, range: &Range<usize>) -> Range<usize> {
        self.to_decoded_offset(range.start)
            ..self.map_offset(range.end, EscapedCharacter::encoded_range, EscapedCharacter::decoded_range).end
    }

    /// Maps the decoded `range` to the encoded text, extended to whole escapes.
    pub fn to_encoded_range(&self, range: Range<usize>) -> Range<usize> {
        let map = |offset| self.map_offset(offset, EscapedCharacter::decoded_range, EscapedCharacter::encoded_range);
        map(range.start).start..map(range.end).end
    }

    /// Returns an empty range at the mapped `offset`, or the range of the escaped character that `offset` is inside.
    fn map_offset(
        &self,
        offset: usize,
        from: fn(EscapedCharacter) -> Range<usize>,
        to: fn(EscapedCharacter) -> Range<usize>,
    ) -> Range<usize> {
        let next = self.escapes.partition_point(|&escape| from(escape).end <= offset);
        if let Some(&escape) = self.escapes.get(next).filter(|&&escape| from(escape).start < offset) {
            return to(escape);
        }
        let previous = next.checked_sub(1).map(|index| self.escapes[index]);
        let mapped = previous.map_or(offset, |escape| to(escape).end + (offset - from(escape).end));
        mapped..mapped
    }
}

/// Appends the literal or escaped character at `offset` in `encoded` to `text`, and returns its end offset.
fn decode_next(encoded: &str, offset: usize, options: &Options, text: &mut String) -> usize {
    let bytes = encoded.as_bytes();
    if bytes[offset] == b'%'
        && let Some(end) = decode_character(bytes, offset, options, text)
    {
        return end;
    }
    let is_undecoded = units::decode_escape_at(bytes, offset).is_some();
    let end = if is_undecoded { offset + 3 } else { encoded.ceil_char_boundary(offset + 1) };
    text.push_str(if bytes[offset] == b'+' && options.mode.is_plus_space { " " } else { &encoded[offset..end] });
    end
}

/// Appends the character whose escapes start at `offset` in `encoded` to `text`, and returns their end offset.
fn decode_character(encoded: &[u8], offset: usize, options: &Options, text: &mut String) -> Option<usize> {
    let Options { mode, charset, .. } = options;
    let wide_escape = match () {
        () if mode.is_utf16() => utf16::decode_js_escape_at(encoded, offset),
        () if mode.decodes_utf16_escapes() => utf16::decode_utf16_escape_at(encoded, offset),
        () => None,
    };
    if let Some((character, end)) = wide_escape {
        text.push(character);
        return Some(end);
    }
    let first_byte = units::decode_escape_at(encoded, offset).filter(|&byte| !mode.preserved_escapes.contains(byte))?;
    if first_byte.is_ascii() || *charset == Charset::UTF_8 {
        let unit = units::decode_unit_at(encoded, offset)?;
        text.push(unit.as_char()?);
        return Some(unit.range.end);
    }
    // A trail byte may be an unescaped letter, as in Shift_JIS's `%83J`.
    let mut bytes = [0; MAX_CHARACTER_LEN];
    let mut end = offset;
    for len in 1..=MAX_CHARACTER_LEN {
        encoded.get(end).filter(|byte| byte.is_ascii())?;
        (bytes[len - 1], end) = units::decode_byte_at(encoded, end)?;
        if let Some(decoded) = charset.0.decode_without_bom_handling_and_without_replacement(&bytes[..len]) {
            text.push_str(&decoded);
            return Some(end);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mode;

    #[test]
    fn updating_equals_decoding_from_scratch() {
        let random = &mut fastrand::Rng::with_seed(1);
        let fragments =
            ["%", "4", "J", "+", "é", "%20", "%83", "%C3", "%A9", "%F0%9F%98", "%81%30%81%30", "%uD83D", "%uDE00"];
        for mode in Mode::every() {
            for charset in ["utf-8", "shift_jis", "gb18030"] {
                let options = Options { mode, charset: charset.parse().unwrap(), ..Options::default() };
                let mut encoded = String::new();
                let mut projection = Projection::default();
                for _ in 0..200 {
                    let start = encoded.floor_char_boundary(random.usize(..=encoded.len()));
                    let end = encoded.floor_char_boundary(start + random.usize(..9));
                    let inserted: String = (0..random.usize(..4)).map(|_| random.choice(fragments).unwrap()).collect();
                    encoded.replace_range(start..end, &inserted);
                    projection.decode_changes(&encoded, &options);
                    assert_eq!(projection, Projection::decode(&encoded, &options));
                }
            }
        }
    }
}
