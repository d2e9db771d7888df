//! The text widget, with wrapping, syntax colors, highlighted ranges and placeholders for invisible characters.

use std::ops::Range;

use ratatui::{
    layout::{Position, Rect},
    style::Style,
};

use super::{
    canvas::{Canvas, create_span, get_style},
    layout,
};
use crate::{
    codec::{set::RESERVED, units::decode_escape_at, utf16},
    display::Role,
    findings::Severity,
    tui::{
        editor::Editor,
        glyphs::{
            glyph::{Glyph, GlyphKind, iter_glyphs},
            wrap::WrappedText,
        },
    },
};

type Mark = (Range<usize>, Style);

#[derive(Default)]
pub struct Pane<'a> {
    pub text: &'a [u8],
    pub top: usize,
    /// Whether `%XX` in the text is colored as an escape.
    pub is_encoded: bool,
    /// Whether delimiters are left uncolored.
    pub is_plain: bool,
    /// See [`WrappedText::keeps_words`].
    pub keeps_words: bool,
    /// Styled ranges of `text`. Later marks are drawn over earlier marks.
    pub marks: Vec<Mark>,
    pub cursor: Option<usize>,
}

impl<'a> Pane<'a> {
    pub fn from_editor(editor: &'a Editor, top: usize) -> Self {
        let marks = editor.selection().map(|selection| (selection, Style::new().reversed())).into_iter().collect();
        let cursor = (!editor.is_read_only()).then(|| editor.cursor());
        Self { text: editor.text().as_bytes(), top, marks, cursor, ..Self::default() }
    }

    /// Draws the text inside the frame at `area`, and a scrollbar on its border.
    pub fn draw_in_box(self, area: Rect, canvas: &mut Canvas) {
        let top = self.top;
        let len = self.text.len();
        let end = self.draw(layout::get_inner_area(area), canvas);
        canvas.draw_scrollbar(area, top..end, len);
    }

    /// Draws as much of the text as fits in `area`, and returns the end offset of the drawn text.
    pub fn draw(mut self, area: Rect, canvas: &mut Canvas) -> usize {
        let wrap = WrappedText { text: self.text, width: area.width.into(), keeps_words: self.keeps_words };
        let rows: Vec<_> = wrap.iter_rows(self.top.min(self.text.len())).take(usize::from(area.height) + 1).collect();
        let get_row_start = |row: usize| rows.get(row).copied().unwrap_or(self.text.len());
        let end = get_row_start(area.height.into());
        self.marks.retain(|(range, _)| range.end > self.top && range.start < end);

        for (y, (row, &start)) in (area.top()..area.bottom()).zip(rows.iter().enumerate()).filter(|_| !area.is_empty())
        {
            let row_end = get_row_start(row + 1);
            let marks: Vec<_> =
                self.marks.iter().filter(|(range, _)| range.end > start && range.start < row_end).collect();
            let mut x = area.x;
            for glyph in iter_glyphs(&self.text[..row_end], start) {
                if self.cursor.is_some_and(|cursor| glyph.range().contains(&cursor)) {
                    canvas.cursor = Some(Position { x, y });
                }
                self.draw_glyph(glyph, &marks, Rect { x, y, width: area.right() - x, height: 1 }, canvas);
                x = area.right().min(x.saturating_add(glyph.width as u16));
            }
            if self.cursor == Some(self.text.len()) && rows.last() == Some(&start) {
                canvas.cursor = Some(Position { x: x.min(area.right() - 1), y });
            }
        }
        end
    }

    fn draw_glyph(&self, glyph: Glyph, marks: &[&Mark], mut area: Rect, canvas: &mut Canvas) {
        let base_style = match glyph.kind {
            GlyphKind::Text if self.is_encoded && self.is_in_escape(glyph.start) => get_style(Role::Escape),
            GlyphKind::Text if !self.is_plain && RESERVED.contains(self.text[glyph.start]) => {
                get_style(Role::Delimiter)
            }
            GlyphKind::Text => Style::new(),
            GlyphKind::LineEnd => get_style(Role::Faint),
            GlyphKind::Hidden(_) => Style::new().reversed(),
            GlyphKind::Byte(_) => get_style(Role::Alert(Severity::Error)).reversed(),
        };
        let marks = marks.iter().filter(|(range, _)| range.start < glyph.end && glyph.start < range.end);
        let style = marks.fold(base_style, |style, (_, mark)| style.patch(*mark));
        let placeholder = glyph.kind.placeholder();
        let symbol = match glyph.kind {
            GlyphKind::LineEnd => "↵",
            _ => {
                placeholder.as_deref().unwrap_or_else(|| str::from_utf8(&self.text[glyph.range()]).unwrap_or_default())
            }
        };
        if symbol.len() == 1 && !area.is_empty() {
            canvas.buffer[(area.x, area.y)].set_symbol(symbol).set_style(style);
        } else {
            canvas.write_text(&mut area, symbol, style);
        }
    }

    fn is_in_escape(&self, offset: usize) -> bool {
        let percent_offset =
            (offset.saturating_sub(5)..=offset).rfind(|&percent_offset| self.text[percent_offset] == b'%');
        percent_offset.is_some_and(|percent_offset| {
            offset - percent_offset < 3 && decode_escape_at(self.text, percent_offset).is_some()
                || utf16::parse_code_unit_at(self.text, percent_offset).is_some()
        })
    }
}

/// Returns `text` wrapped at the inner width of the frame at `area`.
pub fn wrap_in_box(text: &[u8], area: Rect) -> WrappedText<'_> {
    WrappedText::new(text, layout::get_inner_area(area).width.into())
}

/// Returns the first row of `text` to draw in the frame at `area`: the row nearest to `top` that keeps `target`
/// visible.
pub fn scroll_to_target(text: &[u8], area: Rect, top: usize, target: Option<usize>) -> usize {
    wrap_in_box(text, area).scroll_to_target(top, target, layout::count_inner_rows(area))
}

/// Splits `area` into a small frame for `text`, a frame for a list below it, and the rows for notes.
pub fn split_text_and_list(text: &[u8], area: Rect) -> [Rect; 3] {
    let (main, notes) = layout::split_bottom_rows(area, layout::get_notes_height(area));
    let (largest, _) = layout::split_top_rows(main, (main.height / 3).clamp(3, 10));
    let (text_box, list) =
        layout::split_top_rows(main, largest.height.min(wrap_in_box(text, largest).count_rows(largest.height) + 2));
    [text_box, list, notes]
}

/// Draws `prompt` and `editor` in `row`, scrolled to the cursor. If `editor` is empty, draws the placeholder `example`.
pub fn draw_filter_row(editor: &Editor, prompt: &str, example: &str, row: Rect, canvas: &mut Canvas) {
    let example = if editor.text().is_empty() { example } else { "" };
    canvas.draw_line(row, 0, vec![create_span(Role::Escape, prompt), create_span(Role::Faint, example)]);
    let area = layout::indent_area(row, prompt.len());
    // Three cells are reserved for the cursor, since an escape under it is never split.
    let mut available_width = usize::from(area.width).saturating_sub(3);
    let before = std::iter::successors(Glyph::ending_at(editor.text(), editor.cursor()), |glyph| {
        Glyph::ending_at(editor.text(), glyph.start)
    });
    let visible_starts = before.take_while(|glyph| glyph.kind != GlyphKind::LineEnd).map_while(|glyph| {
        available_width = available_width.checked_sub(glyph.width)?;
        Some(glyph.start)
    });
    Pane::from_editor(editor, visible_starts.last().unwrap_or(editor.cursor())).draw(area, canvas);
}
