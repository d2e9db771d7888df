//! A list with an incremental filter.

use ratatui::layout::Rect;

use super::{canvas::Canvas, layout, list::List, pane};
use crate::{text::unicode, tui::editor::Editor};

/// The filter is truncated to this many bytes, so that a large paste does not slow down the search.
const MAX_FILTER_LEN: usize = 2048;

pub struct Picker<T> {
    pub filter: Editor,
    pub rows: Vec<T>,
    pub list: List,
    filter_revision: Option<u64>,
}

impl<T> Default for Picker<T> {
    fn default() -> Self {
        Self { filter: Editor::default(), rows: Vec::new(), list: List::default(), filter_revision: None }
    }
}

impl<T> Picker<T> {
    pub fn update(&mut self, height: usize, search: impl FnOnce(&str) -> Vec<T>) {
        if self.filter_revision != Some(self.filter.revision()) {
            self.filter_revision = Some(self.filter.revision());
            let filter = self.filter.text();
            self.rows = search(&filter[..unicode::floor_char_boundary(filter.as_bytes(), MAX_FILTER_LEN)]);
            self.list = List::default();
        }
        self.list.scroll_into_view(self.rows.len(), height);
    }

    pub fn selected(&self) -> Option<&T> {
        self.rows.get(self.list.selected)
    }

    /// Draws the filter, with the placeholder `example`, in the first row of `area`. Returns the remaining area.
    pub fn draw_filter(&self, example: &str, area: Rect, canvas: &mut Canvas) -> Rect {
        let (row, rest) = layout::split_top_rows(area, 1);
        pane::draw_filter_row(&self.filter, " > ", example, row, canvas);
        rest
    }
}
