//! The selection and scroll position of a list.

use std::ops::Range;

#[derive(Clone, Copy, Default)]
pub struct List {
    pub selected: usize,
    top: usize,
}

impl List {
    pub fn move_selection(&mut self, row_delta: isize) {
        self.selected = self.selected.saturating_add_signed(row_delta);
    }

    /// Clamps the selection to `len` rows, and scrolls it into a viewport of `height` rows.
    pub fn scroll_into_view(&mut self, len: usize, height: usize) {
        self.selected = self.selected.min(len.saturating_sub(1));
        let max_top = self.selected.min(len.saturating_sub(height));
        self.top = self.top.max((self.selected + 1).saturating_sub(height)).min(max_top);
    }

    pub fn visible_range(self, len: usize, height: usize) -> Range<usize> {
        self.top.min(len)..len.min(self.top + height)
    }
}
