//! Structure's state and layout.

use std::ops::Range;

use ratatui::layout::Rect;

use super::{filter::RowFilter, focus::Focus, outline::Outline, tree_pane::TreePane, urls::UrlList};
use crate::{
    ops::redirectors,
    text::{MAX_LEN, lines},
    tui::{
        editor::MAX_EDITABLE_LEN,
        state::{MAX_LEN_PER_KEYSTROKE, Session, index, operations, record_ref::RecordRef},
        views::{
            checker::{CheckScope, FindingsChecker},
            input_box,
            url_prompt::UrlPrompt,
        },
        widgets::{layout, pane},
    },
    walk::{EditBuffer, Match, Walk},
};

/// Below this height, only the focused pane is displayed.
const MIN_HEIGHT_FOR_BOTH_PANES: u16 = 9;

#[derive(Default)]
pub struct StructureView {
    pub urls: UrlList,
    /// Whether the selected link was opened. If not, an input with several links is displayed as a list.
    pub is_open: bool,
    pub is_listing: bool,
    pub focus: Focus,
    pub prompt: UrlPrompt,
    pub current: Option<CurrentLink>,
    pub outline: Outline,
    pub tree_pane: TreePane,
    pub checker: FindingsChecker,

    /// The cancelled field and its row index, for Undo to restore. Any other non-movement action discards them.
    pub cancelled: Option<(Focus, usize)>,
    pub line_top: usize,
    pub areas: StructureAreas,
}

/// The selected link.
pub struct CurrentLink {
    pub index: usize,
    pub matched: Match,
    /// The range of the input lines that contain the link.
    pub line: Range<usize>,
    pub is_redirector: bool,
    pub has_secrets: bool,
    pub record: RecordRef,
    edit_revision: u64,
}

#[derive(Clone, Copy, Default)]
pub struct StructureAreas {
    /// The area for the URL list, the selected link's source line, or the input.
    pub upper: Rect,
    pub list: Rect,
    pub values: Rect,
    pub filter: Rect,
    pub notes: Rect,
}

impl CurrentLink {
    /// Maps `range` of the link's text to a range of the input. The lengths differ if the link is escaped, as in JSON.
    pub fn map_range_to_input(&self, range: &Range<usize>, session: &Session) -> Range<usize> {
        if self.matched.is_raw() {
            return index::shift_range(range.clone(), self.matched.span.start);
        }
        let offset = self.record.span.text.start;
        let mut span = self.matched.span.clone();
        if self.record.span.text.len() <= MAX_EDITABLE_LEN {
            self.record.for_each_tree(&Walk::default(), session.text().as_bytes(), |value| {
                if offset + value.span().start == self.matched.span.start && range.end <= value.text().len() {
                    span = index::shift_range(value.map_span_to_root(range.clone()), offset);
                }
            });
        }
        span
    }
}

impl StructureView {
    pub fn filter(&self) -> &RowFilter {
        if self.is_listing { &self.urls.filter } else { &self.outline.filter }
    }

    pub fn filter_mut(&mut self) -> &mut RowFilter {
        if self.is_listing { &mut self.urls.filter } else { &mut self.outline.filter }
    }

    pub fn refresh(&mut self, session: &mut Session) {
        self.urls.refresh(session);
        let link_count = session.index().links.len();
        if link_count < 2 && !self.urls.is_busy(session) && self.urls.filter.is_active() {
            self.urls.filter.editor.clear();
            self.urls.refresh(session);
        }
        self.prompt.is_needed = link_count == 0 && !session.input.editor().is_read_only();
        if self.focus.is_filter() && self.prompt.is_active() {
            self.focus = Focus::Rows;
        }
        self.refresh_current(session);
        self.outline.refresh_filter();
        // While the filter is searching, `current` is `None`, so the list stays visible until a link matches.
        self.is_listing = link_count > 1 && !self.prompt.is_active() && (!self.is_open || self.current.is_none());
        match (&mut self.focus, &self.current) {
            (Focus::Field(field), Some(current)) => field.refresh(current, session),
            (Focus::Field(_) | Focus::Counts(_), None) => self.focus = Focus::Rows,
            (Focus::Counts(counts), _) => counts.refresh(&self.urls, session),
            _ => {}
        }

        let scope = match &self.current {
            Some(current) => CheckScope::Lines(current.record.clone(), current.line.clone()),
            None => CheckScope::Nothing,
        };
        self.checker.refresh(scope, session);
    }

    fn refresh_current(&mut self, session: &Session) {
        let index = self.urls.selected_link_index(session);
        if index != self.current.as_ref().map(|current| current.index) {
            self.outline.reset();
            self.current = None;
        }
        let Some(index) = index else { return };
        let matched = &session.index().links[index].matched;
        self.outline.refresh(matched, self.focus.field().is_none(), session);
        let edit_revision = session.input.editor().edit_revision();
        if let Some(current) = &self.current
            && current.edit_revision == edit_revision
            && current.matched.span == matched.span
        {
            return;
        }

        let text = session.text().as_bytes();
        let url = matched.text(text);
        let is_short =
            url.len() <= MAX_LEN_PER_KEYSTROKE && (1..MAX_LEN_PER_KEYSTROKE).contains(&self.outline.tree.nodes.len());
        let mut buffer = EditBuffer::new(url);
        self.current = Some(CurrentLink {
            index,
            matched: matched.clone(),
            line: if url.len() > MAX_LEN {
                matched.span.clone()
            } else {
                lines::find_line_containing(text, matched.span.start).start
                    ..lines::find_line_containing(text, matched.span.end).end
            },
            is_redirector: is_short && redirectors::unwrap_redirects(&mut buffer).is_ok() && buffer.is_changed(),
            has_secrets: is_short && operations::has_secrets(url),
            record: session.index().get_record(index),
            edit_revision,
        });
    }

    /// Returns the selected link's source line and the range to highlight. During an edit, returns the line's preview.
    pub fn get_source_line<'a>(&'a self, session: &'a Session) -> (&'a [u8], Option<Range<usize>>) {
        let Some(current) = &self.current else { return (b"", None) };
        if let Some((line, new)) = self.focus.field().and_then(|field| field.preview.as_ref()) {
            return (line, Some(new.clone()));
        }
        let map_to_line = |range: Range<usize>| range.start - current.line.start..range.end - current.line.start;
        let selected =
            self.outline.selected_range().map(|range| map_to_line(current.map_range_to_input(&range, session)));
        (&session.text().as_bytes()[current.line.clone()], selected)
    }

    pub fn lay_out(&mut self, session: &mut Session, area: Rect) {
        let is_editor_open = self.focus.field().is_some_and(|field| field.is_full_height);
        let has_filter = !is_editor_open && (self.focus.is_filter() || self.filter().is_active());
        let (text, highlight) =
            if self.prompt.is_active() { (session.text().as_bytes(), None) } else { self.get_source_line(session) };
        let [mut upper, values, notes] = pane::split_text_and_list(text, area);
        let panes_area = upper.union(values);

        if self.is_listing {
            let needed_height = session.index().links.len() + 2 + usize::from(has_filter);
            let max_height = usize::from(panes_area.height / 2 + 1);
            upper.height = if panes_area.height < MIN_HEIGHT_FOR_BOTH_PANES {
                panes_area.height
            } else {
                needed_height.min(max_height) as u16
            };
        } else if panes_area.height < MIN_HEIGHT_FOR_BOTH_PANES && !self.prompt.is_active() {
            upper.height = 0;
        }
        if is_editor_open {
            upper.height = upper.height.min((panes_area.height / 8).clamp(3, 6));
        }
        let (upper, values) = layout::split_top_rows(panes_area, upper.height);
        let target = highlight.map(|range| if self.focus.field().is_some() { range.end } else { range.start });
        self.line_top = pane::scroll_to_target(text, upper, self.line_top, target);

        let focused = layout::get_inner_area(if self.is_listing { upper } else { values });
        let (filter, rows) = layout::split_top_rows(focused, has_filter.into());
        self.areas = StructureAreas { upper, list: rows, values, filter, notes };
        self.tree_pane.body = if self.is_listing { layout::get_inner_area(values) } else { rows };
        if let Focus::Counts(counts) = &mut self.focus {
            counts.scroll(panes_area);
        }
        let is_focused = self.has_focus_on_values();
        self.tree_pane.lay_out(&mut self.outline, self.focus.field_mut(), is_focused, session.settings.now());
        if self.is_listing {
            self.urls.scroll(rows.height.into(), session);
        } else if self.prompt.is_active() {
            input_box::update_scroll(session, upper);
        }
    }

    pub fn has_focus_on_values(&self) -> bool {
        !self.is_listing && !self.prompt.is_active()
    }
}
