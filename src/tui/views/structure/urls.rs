//! The list of the input's URLs. The input's cursor determines the selection, so that all views share it.

use ratatui::layout::Rect;

use super::filter::RowFilter;
use crate::{
    display::{self, Role, format_quantity},
    record::Syntax,
    text::{MAX_LEN, lines},
    tui::{
        state::{SLICE_LEN, Session, index::Link},
        views::link_row,
        widgets::{Canvas, FrameTitles, List, layout, prose},
    },
};

#[derive(Default)]
pub struct UrlList {
    pub filter: RowFilter,
    list: List,
    /// The indices of the links that match the filter, among the first `checked_count`.
    matches: Vec<u32>,
    checked_count: usize,
    /// How many of the checked links cannot change when a pipe appends text.
    stable_count: usize,
    /// The cache key of `matches`.
    key: MatchesKey,
}

#[derive(Default, PartialEq)]
struct MatchesKey {
    edit_revision: u64,
    input_len: usize,
}

impl UrlList {
    pub fn refresh(&mut self, session: &mut Session) {
        session.read_links();
        let is_new_filter = self.filter.refresh();
        if is_new_filter && self.filter.is_active() {
            session.input.move_to(0);
        }
        let key = MatchesKey { edit_revision: session.input.editor().edit_revision(), input_len: session.text().len() };
        if is_new_filter || key != self.key {
            self.checked_count =
                if is_new_filter || key.edit_revision != self.key.edit_revision { 0 } else { self.stable_count };
            self.matches.truncate(self.matches.partition_point(|&index| (index as usize) < self.checked_count));
            self.key = key;
        }
        if self.filter.is_active() {
            self.filter_next_slice(session);
        }
        self.stable_count = self.checked_count.min(session.index().count_stable_links());
        let current = session.index().find_link_at_cursor(session.input.editor()).unwrap_or(0);
        let row = self.matches.partition_point(|&index| (index as usize) < current);
        self.list.selected =
            if self.filter.is_active() { row } else { current }.min(self.len(session).saturating_sub(1));
    }

    fn filter_next_slice(&mut self, session: &Session) {
        let links = &session.index().links;
        let mut remaining_bytes = if session.input.editor().is_read_only() { SLICE_LEN } else { usize::MAX };
        while self.checked_count < links.len() && remaining_bytes > 0 {
            let text = get_link_context(session.text().as_bytes(), links, self.checked_count);
            if self.filter.matches_link(&links[self.checked_count].matched, text, session.text().as_bytes()) {
                self.matches.push(self.checked_count as u32);
            }
            remaining_bytes = remaining_bytes.saturating_sub(text.len());
            self.checked_count += 1;
        }
    }

    pub fn is_busy(&self, session: &Session) -> bool {
        !session.index().is_complete() || self.filter.is_active() && self.checked_count < session.index().links.len()
    }

    fn len(&self, session: &Session) -> usize {
        if self.filter.is_active() { self.matches.len() } else { session.index().links.len() }
    }

    pub fn get_link_index(&self, row: usize, session: &Session) -> Option<usize> {
        (row < self.len(session)).then(|| if self.filter.is_active() { self.matches[row] as usize } else { row })
    }

    pub fn selected_link_index(&self, session: &Session) -> Option<usize> {
        self.get_link_index(self.list.selected, session)
    }

    /// Returns the source text of the matching records, joined by newlines. A HAR is one record, so its matching
    /// entries are returned instead.
    pub fn join_listed_records(&mut self, session: &mut Session) -> String {
        while self.is_busy(session) {
            self.refresh(session);
        }
        let record_index = session.index();
        let get_span = |index: usize| {
            let span = record_index.record_span(index);
            let matched = &record_index.links[index].matched;
            if span.syntax == Syntax::Json { matched.span.clone() } else { span.text.clone() }
        };
        let mut spans: Vec<_> = self.matches.iter().map(|&index| get_span(index as usize)).collect();
        spans.dedup();
        spans.into_iter().map(|span| &session.text()[span]).collect::<Vec<_>>().join("\n")
    }

    /// Moves the selection by `row_delta`. After a jump to the end of a growing list, the last row stays selected.
    pub fn move_selection(&mut self, row_delta: isize, session: &mut Session) {
        let row = self.list.selected.saturating_add_signed(row_delta).min(self.len(session).saturating_sub(1));
        if row_delta == isize::MAX && (session.input.is_growing || self.is_busy(session)) {
            session.input.move_to(usize::MAX);
        } else if let Some(index) = self.get_link_index(row, session) {
            session.input.move_to(session.index().links[index].matched.span.start);
        }
    }

    pub fn scroll(&mut self, height: usize, session: &Session) {
        self.list.scroll_into_view(self.len(session), height);
    }

    /// Draws the list's frame in `area`, and its rows in `body`.
    pub fn draw(&self, session: &Session, area: Rect, body: Rect, canvas: &mut Canvas) {
        let record_index = session.index();
        let len = self.len(session);
        let remark = self.format_count(session);
        canvas.draw_frame(
            area,
            FrameTitles {
                title: if session.index().are_requests() { "Requests" } else { "URLs" },
                remark: &remark,
                is_focused: true,
                ..FrameTitles::default()
            },
        );
        let visible = self.list.visible_range(len, body.height.into());
        let visible_links: Vec<_> = visible.clone().filter_map(|row| self.get_link_index(row, session)).collect();
        let digit_count = visible_links.last().map_or(0, |&last| record_index.links[last].line.to_string().len());
        for (row, &index) in visible_links.iter().enumerate() {
            link_row::draw_link_row(session, index, digit_count, layout::get_row(body, row), canvas);
        }
        if visible_links.is_empty() {
            let message = if self.is_busy(session) {
                "Searching…"
            } else {
                "Nothing matches. Use * for any text, as in status=5*."
            };
            canvas.draw_line(body, 0, prose::format_line(Role::Faint, message));
        } else {
            canvas.highlight_row(body, self.list.selected.saturating_sub(visible.start));
        }
        canvas.draw_scrollbar(area, visible, len);
    }

    /// Returns the link count for the frame, such as `3 of 12,345 URLs`.
    fn format_count(&self, session: &Session) -> String {
        let mut count_text = format_quantity(
            session.index().links.len(),
            if session.index().are_requests() { "request" } else { "URL" },
        );
        if session.index().is_full() {
            count_text = format!("the first {count_text}");
        }
        if self.filter.is_active() {
            count_text = format!("{} of {count_text}", display::format_number(self.matches.len()));
        }
        if self.is_busy(session) { count_text + " so far" } else { count_text }
    }
}

/// Returns the line of `text` around `links[index]`, bounded by the adjacent links. The filter searches this, so that
/// it also matches a request's time or status.
fn get_link_context<'a>(text: &'a [u8], links: &[Link], index: usize) -> &'a [u8] {
    let start = index.checked_sub(1).map_or(0, |before| links[before].matched.span.end);
    let end = links.get(index + 1).map_or(text.len(), |after| after.matched.span.start);
    let between = &text[start..end];
    let line = &between[lines::find_line_containing(between, links[index].matched.span.start - start)];
    &line[..line.len().min(MAX_LEN)]
}
