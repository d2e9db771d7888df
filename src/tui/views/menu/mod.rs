//! The menu. It lists every action of the underlying view, so that each is usable even if its key is intercepted.

mod items;

use ratatui::layout::{Constraint, Rect};

use self::items::MenuItem;
use super::view::{KeyHint, View};
use crate::{
    display::{self, Role},
    tui::{
        editor::Editor,
        keys::{Action, Context},
        state::{ActionResult, Reply, Session},
        widgets::{Canvas, FrameTitles, Picker, create_span, get_style, layout, prose},
    },
};

const NO_MATCH_MESSAGE: &str = "No action matches.";

pub struct MenuView {
    /// The context whose actions the menu lists.
    subject: Context,
    picker: Picker<MenuItem>,
    area: Rect,
}

impl MenuView {
    pub fn new(subject: Context) -> Self {
        Self { subject, picker: Picker::default(), area: Rect::ZERO }
    }

    fn page_size(&self) -> usize {
        layout::count_inner_rows(self.area).saturating_sub(1)
    }
}

impl View for MenuView {
    fn context(&self) -> Context {
        Context::MENU
    }

    fn handle_action(&mut self, action: Action, _: &mut Session) -> ActionResult {
        if action == Action::Accept {
            return Ok(Reply::Run(self.picker.selected().ok_or(NO_MATCH_MESSAGE)?.action));
        }
        let Some(row_delta) = action.row_delta(self.page_size()) else { return Ok(Reply::Unhandled) };
        self.picker.list.move_selection(row_delta);
        Ok(Reply::Handled)
    }

    fn update(&mut self, session: &mut Session, area: Rect) {
        self.area = area.centered(Constraint::Max(72), Constraint::Max(18));
        self.picker.update(self.page_size(), |filter| {
            items::find_matching_items(filter, self.subject, &session.settings.keymap)
        });
    }

    fn draw(&self, _: &Session, canvas: &mut Canvas) {
        canvas.buffer.set_style(canvas.buffer.area, get_style(Role::Faint).not_reversed().not_bold());
        canvas.clear(self.area);
        let inner_area =
            canvas.draw_frame(self.area, FrameTitles { title: "Menu", is_focused: true, ..FrameTitles::default() });
        let body = self.picker.draw_filter("An action, a mode, a dialect or a charset", inner_area, canvas);

        let Picker { rows, list, .. } = &self.picker;
        let visible = list.visible_range(rows.len(), body.height.into());
        for (index, item) in rows[visible.clone()].iter().enumerate() {
            let row = layout::get_row(body, index);
            let keys = if item.keys.is_empty() { String::new() } else { format!(" {} ", item.keys) };
            let title_area = Rect { width: row.width.saturating_sub(display::measure_width(&keys) as u16), ..row };
            canvas.draw_line(title_area, 0, prose::format_line(Role::Plain, &item.title));
            canvas.draw_line_right_aligned(row, create_span(Role::Faint, keys).into());
        }
        if rows.is_empty() {
            canvas.draw_line(body, 0, prose::format_line(Role::Faint, NO_MATCH_MESSAGE));
        } else {
            canvas.highlight_row(body, list.selected.saturating_sub(visible.start));
        }
        canvas.draw_scrollbar(self.area, visible, rows.len());
    }

    fn key_hints(&self, _: &Session) -> Vec<KeyHint> {
        vec![(Action::Accept, "run")]
    }

    fn focused_field_mut(&mut self) -> Option<&mut Editor> {
        Some(&mut self.picker.filter)
    }
}
