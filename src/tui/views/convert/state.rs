//! Convert's derived state, layout and scrolling.

use std::ops::Range;

use ratatui::layout::Rect;

use super::{areas::ConvertAreas, changes::ChangedCharacters, summary::UrlSummary};
use crate::{
    text::lines,
    tui::{
        keys::Action,
        memo::Memo,
        state::{ConversionKey, Session, mapping::RangeMapping},
        views::checker::{CheckScope, FindingsChecker},
        widgets::{layout, pane},
    },
};

#[derive(Default)]
pub struct ConvertView {
    pub areas: ConvertAreas,
    pub output_top: usize,
    pub checker: FindingsChecker,
    pub summary: Memo<SummaryKey, UrlSummary>,
    /// The ranges of the selection or of the character at the cursor, in the input pane and in the output.
    pub mapping: Option<RangeMapping>,
    /// The changed characters, which are shown when the summary has no values.
    pub changes: ChangedCharacters,
    /// During a decoded edit, the ranges of the output that differ from the original.
    pub edited_ranges: Vec<Range<usize>>,
    /// `Some` while the output pane has the focus. An edit or a cursor movement returns the focus to the input.
    output_focus: Option<InputState>,
}

#[derive(PartialEq)]
pub struct SummaryKey {
    conversion: ConversionKey,
    /// The range of the line at the cursor if `is_from_output` is true, and otherwise of the record at the cursor.
    range: Option<Range<usize>>,
    is_from_output: bool,
}

#[derive(PartialEq)]
struct InputState {
    revision: u64,
    cursor: usize,
}

impl InputState {
    fn new(session: &Session) -> Self {
        Self { revision: session.input.editor().revision(), cursor: session.input.editor().cursor() }
    }
}

/// Returns the text of the input's pane: the input, or its decoded form during a decoded edit.
pub fn get_input_text(session: &Session) -> &str {
    if session.input.decoded_edit().is_some() { session.derived.projection().text() } else { session.text() }
}

/// Maps `offset` in the input to the corresponding offset in the input pane's text.
pub fn map_offset_to_pane(session: &Session, offset: usize) -> usize {
    if session.input.decoded_edit().is_some() { session.derived.projection().to_decoded_offset(offset) } else { offset }
}

impl ConvertView {
    pub fn is_output_focused(&self) -> bool {
        self.output_focus.is_some()
    }

    pub fn toggle_focus(&mut self, session: &Session) {
        self.output_focus = if self.is_output_focused() { None } else { Some(InputState::new(session)) };
    }

    pub fn refresh(&mut self, session: &mut Session, max_rows: usize) {
        session.refresh_preview();
        session.refresh_projection();
        self.output_focus.take_if(|state| *state != InputState::new(session));
        self.checker.refresh(CheckScope::Input, session);
        self.refresh_summary(session);

        let editor = session.input.editor();
        let preview = session.derived.preview();
        self.changes = ChangedCharacters::default();
        self.mapping = None;
        self.edited_ranges.clear();
        if let Some(edit) = session.input.decoded_edit() {
            self.edited_ranges = edit.find_changes(editor);
        } else if preview.selection.is_some() {
            self.mapping = preview.selection.clone();
            self.changes = ChangedCharacters::find(preview.get_conversion(editor.text()), None, max_rows);
        } else if !editor.is_read_only() {
            let conversion = preview.get_conversion(editor.text());
            self.mapping = conversion.map_character(editor.cursor());
            if self.summary.value().values.is_empty() {
                self.changes = ChangedCharacters::find(conversion, self.mapping.as_ref(), max_rows);
            }
        }
    }

    fn refresh_summary(&mut self, session: &mut Session) {
        let conversion = session.get_conversion_key();
        let cursor = session.input.editor().cursor();
        if session.is_encoding_urls()
            && session.input.decoded_edit().is_none()
            && !session.input.editor().is_read_only()
        {
            let text = session.text().as_bytes();
            let line = lines::find_line_containing(text, cursor.min(text.trim_ascii_end().len()));
            let key = SummaryKey { conversion, range: Some(line.clone()), is_from_output: true };
            self.summary.refresh(key, || UrlSummary::from_typed_url(&text[line], session));
        } else {
            let record = session.find_record(cursor);
            let key = SummaryKey {
                conversion,
                range: record.as_ref().map(|record| record.span.text.clone()),
                is_from_output: false,
            };
            self.summary.refresh(key, || UrlSummary::from_input(record, session));
        }
    }

    /// Returns whether the rows below the panes list values instead of changed characters.
    pub fn shows_values(&self) -> bool {
        !self.summary.value().values.is_empty() && self.changes.is_empty()
    }

    pub fn lay_out(&mut self, session: &mut Session, area: Rect) {
        let input = get_input_text(session).as_bytes();
        let output = &session.derived.preview().output;
        self.areas = ConvertAreas::new(area, [input, output], self.shows_values(), self.changes.len());

        let target = session.input.scroll_target();
        let output_target = match &self.mapping {
            _ if self.is_output_focused() => None,
            _ if session.input.is_scrolled_to_start() || session.input.decoded_edit().is_some() => target,
            Some(mapping) => Some(mapping.output.end.saturating_sub(1).max(mapping.output.start)),
            None => target.filter(|&offset| offset == session.text().len()).map(|_| output.len()),
        };
        self.output_top = pane::scroll_to_target(output, self.areas.output, self.output_top, output_target);
        let input_target = target.map(|offset| map_offset_to_pane(session, offset));
        session.input.top = pane::scroll_to_target(input, self.areas.input, session.input.top, input_target);
    }

    /// Moves the cursor by rows, or scrolls a pane without a cursor. Returns whether `action` is a vertical movement.
    pub fn move_by_rows(&mut self, action: Action, session: &mut Session) -> bool {
        let only_scrolls = self.is_output_focused() || session.input.editor().is_read_only();
        let action = match action {
            Action::LineStart if only_scrolls => Action::Top,
            Action::LineEnd if only_scrolls => Action::Bottom,
            other => other,
        };
        let area = if self.is_output_focused() { self.areas.output } else { self.areas.input };
        let Some(row_count) = action.row_delta(layout::count_inner_rows(area)) else { return false };

        let input = pane::wrap_in_box(get_input_text(session).as_bytes(), area);
        if self.is_output_focused() {
            self.output_top = pane::wrap_in_box(&session.derived.preview().output, area)
                .find_relative_row(self.output_top, row_count);
        } else if only_scrolls {
            session.input.top = input.find_relative_row(session.input.top, row_count);
            session.input.move_to(if action == Action::Bottom { usize::MAX } else { session.input.top });
            if action == Action::Top {
                self.output_top = 0;
            }
        } else {
            let cursor = map_offset_to_pane(session, session.input.editor().cursor());
            let column = session.input.editor().goal_column().unwrap_or_else(|| input.find_column(cursor));
            let mut offset = input.move_offset_vertically(cursor, row_count, column);
            if session.input.decoded_edit().is_some() {
                offset = session.derived.projection().to_encoded_range(offset..offset).start;
            }
            session.input.editor_mut().move_vertically(offset, column);
        }
        true
    }
}
