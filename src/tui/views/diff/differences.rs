//! The scrollable list of differences. Character-level diffs are slow, so they are computed only for visible rows.

use std::{borrow::Cow, cell::OnceCell};

use ratatui::{layout::Rect, text::Span};

use crate::{
    display::{self, DiffRow, Role},
    ops::diff::Difference,
    tui::{
        glyphs::wrap::WrappedText,
        widgets::{Canvas, Pane, create_span, get_style, layout},
    },
};

/// The maximum width of the selector column. A wider selector is drawn on a separate row.
const MAX_SELECTOR_WIDTH: usize = 40;
const MARGIN_WIDTH: usize = 3;

#[derive(Default)]
pub struct DifferenceList {
    entries: Vec<(Difference, OnceCell<DiffRow>)>,
    pub body: Rect,
    selector_width: usize,
    top: ScreenRow,
}

#[derive(Clone, Copy, Default)]
struct ScreenRow {
    entry: usize,
    /// The row's offset in the entry's text, or `None` for the separate row of a wide selector.
    start: Option<usize>,
}

impl DifferenceList {
    pub fn new(differences: Vec<Difference>) -> Self {
        Self { entries: differences.into_iter().map(|entry| (entry, OnceCell::new())).collect(), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Returns the differences in the output format of `urlix diff`.
    pub fn format_text(&self) -> String {
        let column = self.measure_selectors(MAX_SELECTOR_WIDTH);
        let format_line = |(entry, _): &(Difference, _)| {
            format!(
                "{}  {}\n",
                display::pad_to_width(&display::format_diff_label(entry), column),
                display::format_diff_row(entry, false).text
            )
        };
        self.entries.iter().map(format_line).collect()
    }

    fn measure_selectors(&self, max_width: usize) -> usize {
        display::compute_column_width((0..self.len()).map(|entry| self.format_label(entry).len()), max_width)
    }

    pub fn lay_out(&mut self, body: Rect) {
        if self.body != body {
            self.body = body;
            self.selector_width = self.measure_selectors(MAX_SELECTOR_WIDTH.min(usize::from(body.width) / 2));
            self.top = self.get_first_row(self.top.entry);
        }
        let unused_rows = usize::from(body.height) - self.iter_visible_rows().count();
        self.scroll(-unused_rows.cast_signed());
    }

    pub fn scroll(&mut self, row_delta: isize) {
        let Some(last) = self.len().checked_sub(1) else { return };
        self.top = match row_delta {
            isize::MIN => self.get_first_row(0),
            isize::MAX => self.get_last_row(last),
            _ => {
                let step = |&row: &ScreenRow| {
                    if row_delta < 0 { self.find_previous_row(row) } else { self.find_next_row(row) }
                };
                std::iter::successors(Some(self.top), step)
                    .take(row_delta.unsigned_abs() + 1)
                    .last()
                    .unwrap_or(self.top)
            }
        };
    }

    pub fn draw(&self, area: Rect, canvas: &mut Canvas) {
        let mut last = self.top.entry;
        for (y, ScreenRow { entry, start }) in self.iter_visible_rows().enumerate() {
            let row = layout::get_row(self.body, y);
            last = entry;
            if start == self.get_first_row(entry).start {
                canvas.draw_line(row, 0, vec![Span::raw(" "), create_span(Role::Label, self.format_label(entry))]);
            }
            if let Some(top) = start {
                let DiffRow { text, highlights: marks } = self.get_diff_row(entry);
                let marks = marks.iter().map(|(range, role)| (range.clone(), get_style(*role))).collect();
                let pane = Pane { text: text.as_bytes(), top, marks, is_plain: true, ..Pane::default() };
                pane.draw(layout::indent_area(row, self.selector_width + MARGIN_WIDTH), canvas);
            }
        }
        canvas.draw_scrollbar(area, self.top.entry..last + 1, self.len());
    }

    fn iter_visible_rows(&self) -> impl Iterator<Item = ScreenRow> {
        let first = (self.len() > 0).then_some(self.top);
        std::iter::successors(first, |&row| self.find_next_row(row)).take(self.body.height.into())
    }

    fn find_next_row(&self, ScreenRow { entry, start }: ScreenRow) -> Option<ScreenRow> {
        let wrap = self.wrap_entry(entry);
        match start.map_or(Some(0), |start| wrap.find_next_row(start)).filter(|&next| next < wrap.text.len()) {
            Some(next) => Some(ScreenRow { entry, start: Some(next) }),
            None => (entry + 1 < self.len()).then(|| self.get_first_row(entry + 1)),
        }
    }

    fn find_previous_row(&self, ScreenRow { entry, start }: ScreenRow) -> Option<ScreenRow> {
        match start {
            _ if start == self.get_first_row(entry).start => entry.checked_sub(1).map(|entry| self.get_last_row(entry)),
            Some(start @ 1..) => {
                Some(ScreenRow { entry, start: Some(self.wrap_entry(entry).find_row_above(start, 1)) })
            }
            _ => Some(self.get_first_row(entry)),
        }
    }

    fn get_first_row(&self, entry: usize) -> ScreenRow {
        let is_wide = entry < self.len() && self.format_label(entry).len() > self.selector_width;
        ScreenRow { entry, start: (!is_wide).then_some(0) }
    }

    fn get_last_row(&self, entry: usize) -> ScreenRow {
        let wrap = self.wrap_entry(entry);
        ScreenRow { entry, start: Some(wrap.find_row_above(wrap.text.len() - 1, 0)) }
    }

    fn format_label(&self, entry: usize) -> Cow<'_, str> {
        display::format_diff_label(&self.entries[entry].0)
    }

    fn get_diff_row(&self, entry: usize) -> &DiffRow {
        let (difference, row) = &self.entries[entry];
        row.get_or_init(|| display::format_diff_row(difference, true))
    }

    fn wrap_entry(&self, entry: usize) -> WrappedText<'_> {
        let width = usize::from(self.body.width).saturating_sub(self.selector_width + MARGIN_WIDTH);
        WrappedText::new(self.get_diff_row(entry).text.as_bytes(), width)
    }
}
