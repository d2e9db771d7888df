//! Measures, truncates and pads text for terminal columns.

use std::borrow::Cow;

use icu_properties::props::{EnumeratedProperty, GraphemeClusterBreak, IndicConjunctBreak};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::unicode;

/// These marks are part of the preceding half-width katakana's grapheme, but terminals draw each in its own cell.
const SOUND_MARKS: [char; 2] = ['\u{FF9E}', '\u{FF9F}'];

/// Returns whether `character` is a whole grapheme if `next` follows it. If this returns false, it may still be one.
#[inline]
pub fn is_standalone(character: char, next: Option<char>) -> bool {
    let is_base = |character| {
        let property = GraphemeClusterBreak::for_char(character);
        matches!(property, GraphemeClusterBreak::Other | GraphemeClusterBreak::LV | GraphemeClusterBreak::LVT)
    };
    is_base(character)
        && next.is_none_or(is_base)
        && IndicConjunctBreak::for_char(character) != IndicConjunctBreak::Linker
}

/// Splits `text` into the symbols that a terminal draws, each with its width in cells.
pub fn iter_symbols(mut text: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut grapheme_len = 0;
    std::iter::from_fn(move || {
        if grapheme_len == 0 {
            let mut characters = text.chars();
            let first = characters.next()?;
            grapheme_len = match is_standalone(first, characters.next()) {
                true => first.len_utf8(),
                false => text.graphemes(true).next()?.len(),
            };
        }
        let next_mark = text[..grapheme_len].match_indices(SOUND_MARKS).find(|&(offset, _)| offset > 0);
        let symbol;
        (symbol, text) = text.split_at(next_mark.map_or(grapheme_len, |(offset, _)| offset));
        grapheme_len -= symbol.len();
        Some((symbol, if symbol.starts_with(SOUND_MARKS) { 1 } else { symbol.width() }))
    })
}

/// Returns the width of `text` in terminal cells.
#[inline]
pub fn measure_width(text: &str) -> usize {
    if unicode::is_printable_ascii(text.as_bytes()) { text.len() } else { measure_non_ascii_width(text) }
}

fn measure_non_ascii_width(text: &str) -> usize {
    // Each letter from À to ʿ is one cell wide, so most text needs no grapheme segmentation.
    if text.bytes().all(|byte| byte < 0xCB && byte != 0xC2) {
        return text.chars().count();
    }
    iter_symbols(text).map(|(_, width)| width).sum()
}

/// Truncates `text` to `max_width` cells, including a trailing `…` if it is too wide.
pub fn truncate_to_width(text: &str, max_width: usize) -> Cow<'_, str> {
    if measure_width(text) <= max_width {
        return text.into();
    }
    let mut len = 0;
    let mut used_width = 0;
    for (symbol, width) in iter_symbols(text) {
        used_width += width;
        if used_width >= max_width {
            break;
        }
        len += symbol.len();
    }
    if max_width == 0 { "".into() } else { format!("{}…", &text[..len]).into() }
}

/// Appends spaces to `text` until it is `min_width` cells wide.
pub fn pad_to_width(text: &str, min_width: usize) -> String {
    format!("{text}{}", " ".repeat(min_width.saturating_sub(measure_width(text))))
}

/// Returns the largest of `widths` that is at most `max_width`. Wider cells overflow the column.
pub fn compute_column_width(widths: impl Iterator<Item = usize>, max_width: usize) -> usize {
    widths.filter(|&width| width <= max_width).max().unwrap_or(0)
}

/// Formats `number` with thousands separators, as in `12,345`.
pub fn format_number(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Formats `number` with the singular or plural of `noun`, as in `1 byte` and `12,345 bytes`.
pub fn format_quantity(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", format_number(number), if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn standalone_characters_are_whole_graphemes() {
        for character in '\0'..='\u{1FFFF}' {
            for [first, next] in
                ['a', 'क', '가', '각', '👍'].into_iter().flat_map(|other| [[character, other], [other, character]])
            {
                let is_whole = || String::from_iter([first, next]).graphemes(true).count() == 2;
                assert!(!is_standalone(first, Some(next)) || is_whole(), "{first:?} before {next:?}");
            }
        }
    }
}
