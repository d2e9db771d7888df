//! The escaping schemes of values: decoding, escaping, and mapping decoded offsets and edits back to the raw text.

use std::{borrow::Cow, ops::Range};

use super::{
    edit::{Edit, splice},
    literals::escape_except,
};
use crate::{
    codec::{
        self,
        class::{ByteClass, SplitRanges},
        mode::Mode,
        set::AsciiSet,
        units,
    },
    text::unicode,
};

#[derive(Clone, Copy)]
pub(crate) enum Escaping {
    /// No escaping.
    Plain,
    Percent,
    /// Percent escapes, with `+` for a space.
    Form,
    Escapes(&'static Escapes),
    /// An encoding such as base64, in which a decoded byte has no raw offset. An edit encodes the whole `text` again,
    /// in the style of the `old` raw value.
    Opaque(fn(text: &[u8], old: &[u8]) -> Vec<u8>),
}

/// The decoded value of one escape sequence.
#[derive(Clone, Copy)]
pub(crate) enum Unescaped {
    Char(char),
    Byte(u8),
}

/// Parses the escape sequence at `offset` in `raw`, and returns its decoded value and its end offset.
type ParseEscape = fn(raw: &[u8], offset: usize) -> Option<(Unescaped, usize)>;

impl Unescaped {
    pub fn from_parsed_char((character, end): (char, usize)) -> (Self, usize) {
        (Self::Char(character), end)
    }

    fn len(self) -> usize {
        if let Self::Char(character) = self { character.len_utf8() } else { 1 }
    }
}

/// An escaping scheme that replaces individual characters with escape sequences.
pub(crate) struct Escapes {
    /// The bytes that an escape can start with.
    pub start_bytes: &'static [u8],
    pub parse_escape: ParseEscape,
    /// Escapes `text` in the style of the surrounding raw text `old`.
    pub escape: fn(text: &[u8], old: &[u8]) -> Vec<u8>,
}

impl Escapes {
    fn iter_escapes<'a>(&'a self, raw: &'a [u8]) -> impl Iterator<Item = (Unescaped, Range<usize>)> {
        let mut offset = 0;
        std::iter::from_fn(move || {
            loop {
                let start = self.find_start_byte(raw, offset..raw.len())?;
                offset = start + 1;
                if let Some((unescaped, end)) = (self.parse_escape)(raw, start) {
                    offset = end;
                    return Some((unescaped, start..end));
                }
            }
        })
    }

    #[inline(always)]
    fn find_start_byte(&self, text: &[u8], span: Range<usize>) -> Option<usize> {
        match *self.start_bytes {
            [] => None,
            [only] => Some([only].find_in_range(text, span.clone())).filter(|&start| start < span.end),
            [a, b, c, d] => Some([a, b, c, d].find_in_range(text, span.clone())).filter(|&start| start < span.end),
            _ => span.into_iter().find(|&offset| self.start_bytes.contains(&text[offset])),
        }
    }

    #[inline(never)]
    fn has_escape(&self, text: &[u8], span: Range<usize>) -> bool {
        self.find_start_byte(text, span.clone()).is_some() && self.iter_escapes(&text[span]).next().is_some()
    }

    fn decode(&self, raw: &[u8]) -> Vec<u8> {
        let mut text = Vec::new();
        let mut copied_len = 0;
        for (unescaped, escape) in self.iter_escapes(raw) {
            text.extend_from_slice(&raw[copied_len..escape.start]);
            match unescaped {
                Unescaped::Char(character) => unicode::push_char(character, &mut text),
                Unescaped::Byte(byte) => text.push(byte),
            }
            copied_len = escape.end;
        }
        text.extend_from_slice(&raw[copied_len..]);
        text
    }
}

impl Escaping {
    /// The codec mode for this escaping, or `None` if it is not percent-encoding.
    #[inline]
    pub fn mode(self) -> Option<&'static Mode> {
        match self {
            Self::Percent => Some(&Mode::RFC3986),
            Self::Form => Some(&Mode::FORM),
            _ => None,
        }
    }

    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Opaque(_))
    }

    /// Whether `span` of `text` contains no escape sequence, and so needs no decoding.
    #[inline(always)]
    pub fn is_literal(self, text: &[u8], span: Range<usize>) -> bool {
        match self {
            Self::Plain | Self::Opaque(_) => true,
            Self::Percent | Self::Form => {
                let space = if matches!(self, Self::Form) { b'+' } else { b'%' };
                ![b'%', space].occurs_in_range(text, span)
            }
            Self::Escapes(escapes) => !escapes.has_escape(text, span),
        }
    }

    /// Decodes `raw`. An opaque encoding is returned unchanged, since its layer sets `Child::decoded`.
    #[inline(always)]
    pub fn decode(self, raw: &[u8]) -> Cow<'_, [u8]> {
        self.decode_span(raw, 0..raw.len())
    }

    #[inline(always)]
    pub fn decode_span(self, text: &[u8], span: Range<usize>) -> Cow<'_, [u8]> {
        if self.is_literal(text, span.clone()) { text[span].into() } else { self.decode_to_vec(&text[span]).into() }
    }

    pub fn decode_to_vec(self, raw: &[u8]) -> Vec<u8> {
        match (self, self.mode()) {
            (Self::Escapes(escapes), _) => escapes.decode(raw),
            (_, Some(mode)) => codec::unescape_to_vec(raw, mode),
            (_, None) => raw.to_vec(),
        }
    }

    /// Escapes `text`, to be inserted into `old` or to replace it.
    pub fn escape(self, text: &[u8], old: &[u8]) -> Vec<u8> {
        self.escape_except(text, old, AsciiSet::EMPTY)
    }

    /// Like [`Self::escape`], but does not percent-encode `literals`.
    pub fn escape_except(self, text: &[u8], old: &[u8], literals: AsciiSet) -> Vec<u8> {
        match self {
            Self::Plain => text.to_vec(),
            Self::Percent | Self::Form => escape_except(text, literals),
            Self::Escapes(&Escapes { escape, .. }) | Self::Opaque(escape) => escape(text, old),
        }
    }

    /// Maps edits of the decoded `text` to edits of `raw`, without percent-encoding `literals`.
    pub fn reescape(self, raw: &[u8], text: &[u8], edits: Vec<Edit>, literals: AsciiSet) -> Vec<Edit> {
        if edits.is_empty() || matches!(self, Self::Plain) {
            return edits;
        }
        if self.is_opaque() {
            let new_text = splice(text, &edits);
            let new_raw = self.escape(&new_text, raw);
            // An unquoted string that needs no quotes after the edits is not rewritten, so outer escapes are preserved.
            return if raw == text && new_raw == new_text { edits } else { vec![Edit::new(0..raw.len(), new_raw)] };
        }
        // A percent escape has three bytes, so the text after this limit cannot affect the edits.
        let limit = edits.iter().map(|edit| 3 * edit.span.end).max().filter(|_| self.mode().is_some());
        let map = OffsetMap::new(self, limit.and_then(|limit| raw.get(..limit)).unwrap_or(raw));
        let sample = get_style_sample(raw);
        let map_edit =
            |edit: Edit| Edit::new(map.to_raw_span(&edit.span), self.escape_except(&edit.text, sample, literals));
        edits.into_iter().map(map_edit).collect()
    }
}

/// Returns a prefix of `raw` from which to infer its escaping style, such as `\/` for each slash. Searching all of
/// `raw` for each edit would be slow.
pub(crate) fn get_style_sample(raw: &[u8]) -> &[u8] {
    &raw[..raw.len().min(2048)]
}

/// Returns `text` with `prefix` inserted before each of the `special` bytes.
pub(crate) fn prefix_bytes(text: &[u8], prefix: u8, special: &[u8]) -> Vec<u8> {
    text.iter().flat_map(|byte| special.contains(byte).then_some(prefix).into_iter().chain([*byte])).collect()
}

/// Maps offsets in decoded text to offsets in its escaped form.
pub(crate) struct OffsetMap {
    /// The end of each escape sequence, as (decoded offset, raw offset).
    escape_ends: Vec<(usize, usize)>,
}

impl OffsetMap {
    pub fn new(escaping: Escaping, raw: &[u8]) -> Self {
        let mut escape_ends = Vec::new();
        let mut removed_len = 0;
        let mut push_escape = |escape: Range<usize>, decoded_len: usize| {
            removed_len += escape.len() - decoded_len;
            escape_ends.push((escape.end - removed_len, escape.end));
        };
        if let Escaping::Escapes(escapes) = escaping {
            escapes.iter_escapes(raw).for_each(|(unescaped, escape)| push_escape(escape, unescaped.len()));
        } else if escaping.mode().is_some() {
            // Escapes are often adjacent, and a call to `memchr` for each would be slow.
            let segment_ends = SplitRanges::new(*b"%", raw, 0..raw.len()).map(|segment| segment.end);
            let escape_offsets = segment_ends.filter(|&offset| units::decode_escape_at(raw, offset).is_some());
            escape_offsets.for_each(|offset| push_escape(offset..offset + 3, 1));
        }
        Self { escape_ends }
    }

    pub fn to_raw_span(&self, span: &Range<usize>) -> Range<usize> {
        self.to_raw_offset(span.start)..self.to_raw_offset(span.end)
    }

    fn to_raw_offset(&self, offset: usize) -> usize {
        let escape_count = self.escape_ends.partition_point(|&(decoded_end, _)| decoded_end <= offset);
        let (decoded_end, raw_end) = self.escape_ends[..escape_count].last().unwrap_or(&(0, 0));
        raw_end + (offset - decoded_end)
    }
}

/// Returns `text` with each `old` byte replaced by `new`.
pub(crate) fn replace_byte(text: &[u8], old: u8, new: &[u8]) -> Vec<u8> {
    text.split(|&byte| byte == old).collect::<Vec<_>>().join(new)
}

/// Returns `text` with each byte of `old` replaced by the byte at the same index in `new`.
pub(crate) fn translate_bytes(text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    text.iter().map(|byte| old.iter().position(|old| old == byte).map_or(*byte, |index| new[index])).collect()
}
