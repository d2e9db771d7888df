//! A histogram of one selector's values in the listed records.

use std::{cmp::Reverse, collections::HashMap};

use ratatui::{layout::Rect, text::Line};

use super::urls::UrlList;
use crate::{
    display::{Role, format_number, format_quantity},
    tui::{
        state::{SLICE_LEN, Session},
        widgets::{Canvas, FrameTitles, List, create_span, layout, prose},
    },
    walk::{Selector, search},
};

const MAX_BARS: usize = 1000;

pub struct ValueCounts {
    pub selector: Selector,
    pub list: List,
    counts_by_value: HashMap<Vec<u8>, usize>,
    /// The index of the next list row to count. `None` once counting has finished.
    next_row: Option<usize>,
    /// The most frequent values with their counts, in descending order.
    bars: Vec<(Vec<u8>, usize)>,
    distinct_count: usize,
}

impl ValueCounts {
    pub fn new(selector: Selector) -> Self {
        Self {
            selector,
            list: List::default(),
            counts_by_value: HashMap::new(),
            next_row: Some(0),
            bars: Vec::new(),
            distinct_count: 0,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.next_row.is_some()
    }

    pub fn selected_value(&self) -> Result<&[u8], &'static str> {
        self.bars.get(self.list.selected).map(|(value, _)| &value[..]).ok_or("No value is selected.")
    }

    /// Counts the values in the next slice of `urls`.
    pub fn refresh(&mut self, urls: &UrlList, session: &Session) {
        let Some(row) = &mut self.next_row else { return };
        let mut remaining_bytes = if session.input.editor().is_read_only() { SLICE_LEN } else { usize::MAX };
        while let Some(index) = urls.get_link_index(*row, session) {
            if remaining_bytes == 0 {
                return;
            }
            let matched = &session.index().links[index].matched;
            search::select_values_in_match(matched, session.text().as_bytes(), &self.selector, |value| {
                *self.counts_by_value.entry(value.text().to_vec()).or_default() += 1
            });
            remaining_bytes = remaining_bytes.saturating_sub(matched.span.len());
            *row += 1;
        }
        if !urls.is_busy(session) {
            self.next_row = None;
            self.distinct_count = self.counts_by_value.len();
            self.bars = self.counts_by_value.drain().collect();
            let compare = |(left, left_count): &(Vec<u8>, usize), (right, right_count): &(Vec<u8>, usize)| {
                (Reverse(left_count), left).cmp(&(Reverse(right_count), right))
            };
            if self.bars.len() > MAX_BARS {
                self.bars.select_nth_unstable_by(MAX_BARS, compare);
                self.bars.truncate(MAX_BARS);
            }
            self.bars.sort_unstable_by(compare);
        }
    }

    pub fn scroll(&mut self, area: Rect) {
        self.list.scroll_into_view(self.bars.len(), layout::count_inner_rows(area));
    }

    pub fn draw(&self, area: Rect, canvas: &mut Canvas) {
        let title = format!("Counts of {}", self.selector);
        let remark = format_quantity(self.distinct_count, "value");
        let remark = if self.is_busy() { "" } else { &remark };
        let body =
            canvas.draw_frame(area, FrameTitles { title: &title, remark, is_focused: true, ..FrameTitles::default() });
        let Some(&(_, max_count)) = self.bars.first() else {
            let message = if self.is_busy() { "Counting…" } else { "Nothing in the list has this part." };
            return canvas.draw_line(body, 0, prose::format_line(Role::Faint, message));
        };
        let digit_count = format_number(max_count).len();
        let max_bar_width = usize::from(body.width / 4);
        let block = canvas.theme.choose_symbol("■", "#");
        let visible = self.list.visible_range(self.bars.len(), body.height.into());
        let format_bar = |(value, count): &(Vec<u8>, usize)| {
            Line::from(vec![
                create_span(Role::Plain, format!(" {:>digit_count$} ", format_number(*count))),
                create_span(
                    Role::Escape,
                    format!("{:max_bar_width$}", block.repeat((count * max_bar_width).div_ceil(max_count))),
                ),
                create_span(Role::Plain, format!(" {}", prose::sanitize_prefix(value, 4 * usize::from(body.width)))),
            ])
        };
        canvas.draw_lines(body, self.bars[visible.clone()].iter().map(format_bar));
        canvas.highlight_row(body, self.list.selected - visible.start);
        canvas.draw_scrollbar(area, visible, self.bars.len());
    }
}
