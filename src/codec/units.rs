//! Decodes escaped text one character at a time, with the source range of each.

use std::ops::Range;

/// The decoded value of a [`DecodedUnit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnitValue {
    Char(char),
    /// A byte that is not part of a valid UTF-8 sequence.
    Byte(u8),
    /// A `%` that does not start an escape.
    StrayPercent,
}

/// One decoded character or invalid byte, and its `range` in the escaped text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DecodedUnit {
    pub range: Range<usize>,
    pub value: UnitValue,
    pub is_escaped: bool,
}

impl DecodedUnit {
    pub fn as_char(&self) -> Option<char> {
        if let UnitValue::Char(character) = self.value { Some(character) } else { None }
    }
}

#[inline]
pub(crate) fn parse_hex_digit(byte: u8) -> Option<u8> {
    const VALUES: [u8; 256] = {
        let mut values = [0xFF; 256];
        let mut value = 0;
        while value < 16 {
            values[b"0123456789abcdef"[value] as usize] = value as u8;
            values[b"0123456789ABCDEF"[value] as usize] = value as u8;
            value += 1;
        }
        values
    };
    Some(VALUES[usize::from(byte)]).filter(|&value| value < 16)
}

/// Returns the value of the `%XX` escape at `offset` in `text`.
#[inline]
pub(crate) fn decode_escape_at(text: &[u8], offset: usize) -> Option<u8> {
    let &[b'%', high, low] = text.get(offset..offset + 3)? else { return None };
    Some(parse_hex_digit(high)? << 4 | parse_hex_digit(low)?)
}

/// Returns the literal or escaped byte at `offset` in `text`, and its end offset.
#[inline]
pub(crate) fn decode_byte_at(text: &[u8], offset: usize) -> Option<(u8, usize)> {
    decode_escape_at(text, offset).map(|value| (value, offset + 3)).or_else(|| Some((*text.get(offset)?, offset + 1)))
}

/// Returns the literal or escaped byte that ends at `end` in `text`, and its start offset.
pub(crate) fn decode_byte_before(text: &[u8], end: usize) -> Option<(u8, usize)> {
    let escaped = end.checked_sub(3).and_then(|start| Some((decode_escape_at(text, start)?, start)));
    escaped.or_else(|| end.checked_sub(1).map(|start| (text[start], start)))
}

#[inline]
pub(crate) fn decode_unit_at(text: &[u8], start: usize) -> Option<DecodedUnit> {
    let (first, end) = decode_byte_at(text, start)?;
    let is_escaped = end - start > 1;
    let (value, end) = match first {
        b'%' if !is_escaped => (UnitValue::StrayPercent, end),
        ..0x80 => (UnitValue::Char(first.into()), end),
        _ => decode_utf8_sequence(text, first, end).unwrap_or((UnitValue::Byte(first), end)),
    };
    Some(DecodedUnit { range: start..end, value, is_escaped })
}

fn decode_utf8_sequence(text: &[u8], lead: u8, mut end: usize) -> Option<(UnitValue, usize)> {
    let mut bytes = [lead; 4];
    let bytes = bytes.get_mut(..lead.leading_ones() as usize)?;
    for byte in &mut bytes[1..] {
        (*byte, end) = decode_byte_at(text, end)?;
    }
    Some((UnitValue::Char(str::from_utf8(bytes).ok()?.chars().next()?), end))
}

/// Returns the range of the escape in `text` that starts before `offset` and ends after it.
pub(crate) fn find_split_escape(text: &[u8], offset: usize) -> Option<Range<usize>> {
    let start = (offset.saturating_sub(2)..offset).find(|&start| decode_escape_at(text, start).is_some())?;
    Some(start..start + 3)
}

/// Returns the unit of `text` whose range contains `offset`.
pub(crate) fn find_unit_containing(text: &[u8], offset: usize) -> Option<DecodedUnit> {
    let start = find_split_escape(text, offset).map_or(offset, |escape| escape.start);
    let candidate_starts = std::iter::successors(Some(start), |&end| Some(decode_byte_before(text, end)?.1));
    candidate_starts
        .take(4)
        .filter_map(|start| decode_unit_at(text, start))
        .filter(|unit| unit.range.end > offset)
        .last()
}

/// Returns the decoded characters before and after `unit` in `text`.
pub(crate) fn find_adjacent_chars(text: &[u8], unit: &DecodedUnit) -> (Option<char>, Option<char>) {
    let before = unit.range.start.checked_sub(1).and_then(|offset| find_unit_containing(text, offset)?.as_char());
    (before, decode_unit_at(text, unit.range.end).and_then(|after| after.as_char()))
}

pub(crate) fn iter_units(text: &[u8]) -> impl Iterator<Item = DecodedUnit> {
    std::iter::successors(decode_unit_at(text, 0), |unit| decode_unit_at(text, unit.range.end))
}

/// Yields the offset of each `%` that does not start an escape.
pub(crate) fn find_stray_percents(text: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'%', text).filter(|&offset| decode_escape_at(text, offset).is_none())
}

#[cfg(feature = "app")]
pub(crate) fn count_escapes(text: &[u8]) -> usize {
    // Branchless code and `u8` partial sums let the compiler vectorize the loop.
    let is_hex = |byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6);
    let chunks_from = |skipped: usize| text.get(skipped..).unwrap_or_default().chunks(224);
    let count = |((percents, highs), lows): ((&[u8], &[u8]), &[u8])| {
        let triples = percents.iter().zip(highs).zip(lows);
        triples.map(|((&percent, &high), &low)| u8::from((percent == b'%') & is_hex(high) & is_hex(low))).sum::<u8>()
    };
    chunks_from(0).zip(chunks_from(1)).zip(chunks_from(2)).map(|chunks| usize::from(count(chunks))).sum()
}
