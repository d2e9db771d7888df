//! Opens, applies and cancels Structure's field, including edits made in the external editor.

use super::{actions::shorten_for_notice, edit::EditTarget, field::EditField, focus::Focus, state::StructureView};
use crate::{
    display,
    tui::{
        editor::MAX_EDITABLE_LEN,
        keys::{Action, Context},
        state::{ActionResult, Effect, Notice, Reply, Session},
    },
};

impl StructureView {
    /// Opens a field for the selected value, at full height if `is_full_height` is true or the value exceeds its row.
    pub fn open_value(&mut self, is_full_height: bool, session: &Session) -> Result<(), &'static str> {
        let selector = self.outline.selected_selector()?;
        let (target, text) = EditTarget::for_value(&self.outline, selector, session.options().charset)?;
        let is_long =
            text.contains('\n') || display::measure_width(&text) >= self.tree_pane.get_value_width(&self.outline);
        self.focus = EditField::new(target, text, is_full_height || is_long).into();
        Ok(())
    }

    pub fn handle_field_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        let Some(field) = self.focus.field_mut() else { return Ok(Reply::Unhandled) };
        if let Some(area) = self.tree_pane.text_area
            && let Some(row_delta) = action.row_delta(area.height.into())
        {
            let wrap = field.wrap_text(area.width);
            let cursor = field.editor.cursor();
            let column = field.editor.goal_column().unwrap_or_else(|| wrap.find_column(cursor));
            field.editor.move_vertically(wrap.move_offset_vertically(cursor, row_delta, column), column);
            return Ok(Reply::Handled);
        }
        match action {
            Action::ExternalEditor => {
                session.check_writable()?;
                return Ok(Reply::Effect(Effect::Edit(field.create_editor_request())));
            }
            Action::Accept | Action::Print if field.is_changed() => self.apply_field(session)?,
            Action::Back if field.is_changed() => {
                let undo = session.settings.keymap.format_key_name(Action::Undo, Context::STRUCTURE);
                session.notify(Notice::info(format!("Cancelled. {undo} brings the edit back.")));
                self.cancelled = Some((std::mem::take(&mut self.focus), self.outline.list.selected));
            }
            Action::Accept | Action::Print | Action::Back => {}
            _ => return Ok(Reply::Unhandled),
        }
        self.focus = Focus::Rows;
        if action == Action::Print { session.print_input() } else { Ok(Reply::Handled) }
    }

    /// Applies the text that the external editor saved. Text that cannot be applied stays in the field.
    pub fn apply_saved_text(&mut self, saved: Result<String, String>, session: &mut Session) -> ActionResult {
        let Some(field) = self.focus.field_mut() else { return Ok(Reply::Handled) };
        let saved = saved.and_then(|text| match text.len() {
            ..=MAX_EDITABLE_LEN => Ok(text),
            _ => Err("Nothing was changed: the value would be longer than 1 MiB.".into()),
        });
        match saved {
            Ok(text) => field.editor.replace_difference(&text),
            Err(message) if field.is_changed() => return Err(message),
            Err(message) => {
                self.focus = Focus::Rows;
                return Err(message);
            }
        }
        if !field.is_changed() {
            session.notify(Notice::info("Nothing was changed."));
        }
        self.refresh(session);
        self.handle_field_action(Action::Accept, session)
    }

    fn apply_field(&mut self, session: &mut Session) -> Result<(), String> {
        let Some(field) = self.focus.field_mut() else { return Ok(()) };
        let key = field.editor.text().split('=').next().unwrap_or_default().to_owned();
        let added_kind = if let EditTarget::New(_, kind, _) = field.target { Some(kind) } else { None };
        let description = match &field.target {
            EditTarget::Value(selector, _) | EditTarget::Raw(selector) => format!("Changed {selector}"),
            EditTarget::Key(selector, _) => format!("Renamed {selector}"),
            EditTarget::New(..) => format!("Added {}", shorten_for_notice(key.as_bytes())),
        };
        let pending_edit = field.get_pending_edit()?;
        self.apply_edit(pending_edit, &description, session)?;
        if let Some(kind) = added_kind {
            self.refresh(session);
            self.outline.select_last_matching(|node| node.step.kind == kind && node.step.key.prefix == key.as_bytes());
        }
        Ok(())
    }
}
