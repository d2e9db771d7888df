//! Line wrapping that lays out only the text near an offset, so that its cost does not grow with the text. A row is
//! identified by the offset at which it starts.

use memchr::{memchr, memrchr};

use super::glyph::{Glyph, GlyphKind, iter_glyphs};
use crate::{codec::units::decode_escape_at, text::unicode};

/// A very long line has a forced break every `SECTION_LEN` bytes, so layout scans back at most two sections.
const SECTION_LEN: usize = 8192;

#[derive(Clone, Copy)]
pub struct WrappedText<'a> {
    pub text: &'a [u8],
    pub width: usize,
    /// Whether a full row ends after its last space, if it has one.
    pub keeps_words: bool,
}

impl<'a> WrappedText<'a> {
    pub fn new(text: &'a [u8], width: usize) -> Self {
        Self { text, width, keeps_words: false }
    }

    /// Returns the row after the row at `start`. If the last row is full, an empty row for the cursor follows it.
    pub fn find_next_row(self, start: usize) -> Option<usize> {
        let mut column = 0;
        let mut word_start = None;
        let section_end = self.find_section_start(start / SECTION_LEN + 1);
        for glyph in iter_glyphs(self.text, start) {
            let is_escape = self.text[glyph.start] == b'%' && decode_escape_at(self.text, glyph.start).is_some();
            // An escape is never split across rows.
            let required_width = if is_escape { 3 } else { glyph.width };
            if column > 0 && column + required_width > self.width {
                return word_start.or(Some(glyph.start));
            }
            // Indentation is not a break, since it would leave a blank row.
            if self.keeps_words
                && self.text[glyph.start] == b' '
                && !self.text[start..glyph.end].trim_ascii_start().is_empty()
            {
                word_start = Some(glyph.end);
            }
            column += glyph.width;
            if glyph.kind == GlyphKind::LineEnd {
                return Some(glyph.end);
            }
            if (glyph.start + 1..=glyph.end).contains(&section_end) && self.has_forced_break(start / SECTION_LEN + 1) {
                return Some(section_end);
            }
        }
        (column > 0 && column >= self.width).then_some(self.text.len())
    }

    pub fn iter_rows(self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), move |&row| self.find_next_row(row))
    }

    /// Returns the number of rows, up to `max_count`.
    pub fn count_rows(self, max_count: u16) -> u16 {
        self.iter_rows(0).take(max_count.into()).count() as u16
    }

    pub fn iter_row_glyphs(self, start: usize) -> impl Iterator<Item = Glyph> {
        iter_glyphs(&self.text[..self.find_next_row(start).unwrap_or(self.text.len())], start)
    }

    /// Returns the row that is `count` rows above the one containing `offset`, or the first row.
    pub fn find_row_above(self, offset: usize, mut count: usize) -> usize {
        let mut offset = offset.min(self.text.len());
        loop {
            let rows: Vec<_> =
                self.iter_rows(self.find_layout_start(offset)).take_while(|&row| row <= offset).collect();
            if count < rows.len() || rows[0] == 0 {
                return rows[(rows.len() - 1).saturating_sub(count)];
            }
            offset = rows[0] - 1;
            count -= rows.len();
        }
    }

    /// Returns the row that is `count` rows below the one containing `offset`, clamped to the text. A negative `count`
    /// moves up. `isize::MIN` and `isize::MAX` select the first and the last row.
    pub fn find_relative_row(self, offset: usize, count: isize) -> usize {
        match count {
            isize::MIN => return 0,
            isize::MAX => return self.find_row_above(self.text.len(), 0),
            _ => {}
        }
        let start = self.find_row_above(offset, count.min(0).unsigned_abs());
        self.iter_rows(start).take(count.max(0).unsigned_abs().saturating_add(1)).last().unwrap_or(start)
    }

    pub fn find_column(self, offset: usize) -> usize {
        let glyphs = self.iter_row_glyphs(self.find_row_above(offset, 0));
        glyphs.take_while(|glyph| glyph.end <= offset).map(|glyph| glyph.width).sum()
    }

    /// Returns the offset at `column` in the row that is `count` rows below `offset` (above if negative). Moving past the
    /// first or last row returns the start or end of the text.
    pub fn move_offset_vertically(self, offset: usize, count: isize, column: usize) -> usize {
        let to = self.find_relative_row(offset, count);
        if to == self.find_row_above(offset, 0) || matches!(count, isize::MIN | isize::MAX) {
            return if count < 0 { 0 } else { self.text.len() };
        }
        let mut end_column = 0;
        let mut last = to;
        for glyph in self.iter_row_glyphs(to) {
            end_column += glyph.width;
            last = glyph.start;
            if end_column > column {
                return last;
            }
        }
        if self.find_next_row(to).is_none() { self.text.len() } else { last }
    }

    /// Returns the first row of a viewport of `height` rows: the one nearest to `top` that keeps `target` visible and
    /// leaves no rows unused.
    pub fn scroll_to_target(self, top: usize, target: Option<usize>, height: usize) -> usize {
        let last = height.saturating_sub(1);
        let top = self.find_row_above(target.map_or(top, |target| target.min(top)), 0);
        match (self.iter_rows(top).nth(last + 1), target) {
            (Some(hidden), Some(target)) if target >= hidden => self.find_row_above(target, last),
            (None, _) if top > 0 => self.find_row_above(self.text.len(), last),
            _ => top,
        }
    }

    /// Returns the nearest offset at or before `offset` that is known to start a row without laying out earlier text.
    fn find_layout_start(self, offset: usize) -> usize {
        let section = offset / SECTION_LEN - usize::from(self.find_section_start(offset / SECTION_LEN) > offset);
        let from = if self.has_forced_break(section) {
            self.find_section_start(section)
        } else {
            section.saturating_sub(1) * SECTION_LEN
        };
        memrchr(b'\n', &self.text[from..offset]).map_or(from, |end| from + end + 1)
    }

    fn find_section_start(self, section: usize) -> usize {
        let offset = section * SECTION_LEN;
        if offset == 0 || offset >= self.text.len() { offset } else { unicode::ceil_char_boundary(self.text, offset) }
    }

    fn has_forced_break(self, section: usize) -> bool {
        section > 0 && memchr(b'\n', &self.text[(section - 1) * SECTION_LEN..section * SECTION_LEN]).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forward_and_backward_layout_agree() {
        let mut random = fastrand::Rng::with_seed(2);
        for (width, line_len) in [(1, 50), (7, 30_000), (40, 9000), (78, 200)] {
            let fragments = ["a", " ", "%E2", "猫", "❤️", "\t", "e\u{301}", "🇩🇪"];
            let mut choose_fragment =
                || if random.usize(..line_len / 3) == 0 { "\n" } else { random.choice(fragments).unwrap() };
            let text: String = (0..12_000).map(|_| choose_fragment()).collect();
            let wrap = WrappedText { text: text.as_bytes(), width, keeps_words: width < 50 };
            let rows: Vec<_> = wrap.iter_rows(0).collect();
            for index in (0..rows.len()).step_by(rows.len() / 60).chain([rows.len() - 1]) {
                assert_eq!(wrap.find_row_above(rows[index], 0), rows[index]);
                assert_eq!(wrap.find_row_above(rows[index], 25), rows[index.saturating_sub(25)]);
                let widths: Vec<_> = wrap.iter_row_glyphs(rows[index]).map(|glyph| glyph.width).collect();
                assert!(widths.len() == 1 || widths.iter().sum::<usize>() <= width);
            }
        }
    }
}
