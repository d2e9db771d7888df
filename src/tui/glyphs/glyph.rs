//! A glyph is the unit of drawing: a grapheme, or a placeholder such as `^[` for an invisible character.

use std::ops::Range;

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};
use unicode_width::UnicodeWidthChar;

use crate::{display, text::unicode};

/// The maximum length of a grapheme in bytes. The limit bounds the drawing time for pathological input.
const MAX_GRAPHEME_LEN: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlyphKind {
    Text,
    LineEnd,
    Hidden(char),
    /// A byte that is not UTF-8.
    Byte(u8),
}

#[derive(Clone, Copy)]
pub struct Glyph {
    pub start: usize,
    pub end: usize,
    pub width: usize,
    pub kind: GlyphKind,
}

impl GlyphKind {
    pub fn placeholder(self) -> Option<String> {
        match self {
            Self::Text | Self::LineEnd => None,
            Self::Hidden(character) => Some(display::format_placeholder(character)),
            Self::Byte(byte) => Some(format!("<{byte:02X}>")),
        }
    }
}

impl Glyph {
    #[inline]
    pub fn starting_at(text: &[u8], start: usize) -> Option<Self> {
        let byte = *text.get(start)?;
        let is_single_ascii = matches!(byte, b' '..=b'~') && text.get(start + 1).is_none_or(u8::is_ascii);
        Some(if is_single_ascii {
            Self { start, end: start + 1, width: 1, kind: GlyphKind::Text }
        } else {
            Self::from_complex_text(text, start)
        })
    }

    fn from_complex_text(text: &[u8], start: usize) -> Self {
        let with_placeholder = |kind: GlyphKind, len: usize| Self {
            start,
            end: start + len,
            width: kind.placeholder().map_or(1, |placeholder| placeholder.len()),
            kind,
        };
        let first = match unicode::decode_first_char(&text[start..]) {
            None => return with_placeholder(GlyphKind::Byte(text[start]), 1),
            Some('\n') => return with_placeholder(GlyphKind::LineEnd, 1),
            Some(first) => first,
        };
        let end = start + first.len_utf8();
        let (len, width) = if unicode::is_invisible(first) {
            (0, 0)
        } else if display::is_standalone(first, unicode::decode_first_char(&text[end..])) {
            (first.len_utf8(), first.width().unwrap_or(0))
        } else {
            let grapheme =
                find_visible_grapheme(&text[start..unicode::floor_char_boundary(text, start + MAX_GRAPHEME_LEN)]);
            (grapheme.len(), display::measure_width(grapheme))
        };
        if width == 0 {
            with_placeholder(GlyphKind::Hidden(first), first.len_utf8())
        } else {
            Self { start, end: start + len, width, kind: GlyphKind::Text }
        }
    }

    /// Returns the glyph of `text` that contains the byte before `end`.
    pub fn ending_at(text: &str, end: usize) -> Option<Self> {
        let window_start = unicode::ceil_char_boundary(text.as_bytes(), end.saturating_sub(4 * MAX_GRAPHEME_LEN));
        let mut cursor = GraphemeCursor::new(end - window_start, end - window_start, true);
        let start = window_start + cursor.prev_boundary(&text[window_start..end], 0).ok()??;
        iter_glyphs(text.as_bytes(), start).find(|glyph| glyph.end >= end)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// Returns the first grapheme of `bytes`, truncated before any invisible character that its script or emoji sequence
/// does not require. Such a character is then drawn as a placeholder.
fn find_visible_grapheme(bytes: &[u8]) -> &str {
    let find_valid_prefix = |_| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = simdutf8::basic::from_utf8(bytes).unwrap_or_else(find_valid_prefix);
    let grapheme = text.graphemes(true).next().unwrap_or_default();
    let is_unneeded = |&(offset, character): &(usize, char)| {
        unicode::is_invisible(character)
            && !unicode::is_required_in_context(
                text[..offset].chars().next_back(),
                character,
                text[offset..].chars().nth(1),
            )
    };
    &grapheme[..grapheme.char_indices().find(is_unneeded).map_or(grapheme.len(), |(offset, _)| offset)]
}

pub fn iter_glyphs(text: &[u8], start: usize) -> impl Iterator<Item = Glyph> {
    std::iter::successors(Glyph::starting_at(text, start), |last| Glyph::starting_at(text, last.end))
}
