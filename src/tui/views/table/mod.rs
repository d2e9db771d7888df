//! Table: the reference table of characters, with an incremental filter.

mod draw;

use std::thread;

use ratatui::layout::Rect;

use super::view::{KeyHint, View};
use crate::{
    ops::reference::{self, CharacterRow},
    tui::{
        editor::Editor,
        keys::{Action, Context},
        state::{ActionResult, Reply, Session},
        widgets::{Canvas, Picker, layout},
    },
};

/// The number of rows for the filter and the column titles.
const HEADER_ROW_COUNT: usize = 2;

pub struct TableView {
    picker: Picker<CharacterRow>,
    area: Rect,
    note_area: Rect,
}

impl TableView {
    pub fn new() -> Self {
        // Build the name index in the background, so that it is ready when the user has typed a word.
        thread::spawn(reference::build_name_index);
        Self { picker: Picker::default(), area: Rect::ZERO, note_area: Rect::ZERO }
    }

    fn page_size(&self) -> usize {
        layout::count_inner_rows(self.area).saturating_sub(HEADER_ROW_COUNT)
    }

    fn selected_row(&self) -> Result<CharacterRow, &'static str> {
        self.picker.selected().copied().ok_or("No character matches.")
    }
}

impl View for TableView {
    fn context(&self) -> Context {
        Context::TABLE
    }

    fn handle_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        if let Some(row_delta) = action.row_delta(self.page_size()) {
            self.picker.list.move_selection(row_delta);
            return Ok(Reply::Handled);
        }
        match action {
            Action::Copy => Reply::copy(self.selected_row()?.format_escapes().into_bytes()),
            Action::Accept => {
                let row = self.selected_row()?;
                match session.input.decoded_edit() {
                    Some(_) => session.type_decoded_character(row.0)?,
                    None if session.options().is_decoding() => session.insert(row.format_escapes())?,
                    None => session.insert(row.0.to_string())?,
                };
                Ok(Reply::Run(Action::Convert))
            }
            _ => Ok(Reply::Unhandled),
        }
    }

    fn update(&mut self, _: &mut Session, area: Rect) {
        (self.area, self.note_area) = layout::split_bottom_rows(area, layout::get_notes_height(area).min(1));
        self.picker.update(self.page_size(), reference::search_characters);
    }

    fn draw(&self, session: &Session, canvas: &mut Canvas) {
        draw::draw_table(&self.picker, session.options(), self.area, canvas);
        canvas.draw_lines(self.note_area, self.picker.selected().map(|&row| draw::format_note(row)));
    }

    fn key_hints(&self, _: &Session) -> Vec<KeyHint> {
        vec![(Action::Accept, "insert"), (Action::Copy, "copy"), (Action::NextMode, "mode")]
    }

    fn focused_field_mut(&mut self) -> Option<&mut Editor> {
        Some(&mut self.picker.filter)
    }
}
