//! The trait that every view implements.

use ratatui::layout::Rect;

use crate::tui::{
    editor::Editor,
    keys::{Action, Context},
    state::{self, ActionResult, Reply, Session},
    widgets::Canvas,
};

/// An action to show in the key bar, with its label.
pub type KeyHint = (Action, &'static str);

pub trait View {
    /// Returns the context for key lookup.
    fn context(&self) -> Context;

    /// Handles the view's own actions, and returns [`Reply::Unhandled`] for the rest.
    fn handle_action(&mut self, action: Action, session: &mut Session) -> ActionResult;

    /// Computes the view's content, layout and scroll position. This runs after every event, so slow results must be
    /// cached.
    fn update(&mut self, session: &mut Session, area: Rect);

    /// Draws the state from the last [`Self::update`]. Only the visible rows should be laid out.
    fn draw(&self, session: &Session, canvas: &mut Canvas);

    /// Returns the hints for the key bar, in descending priority.
    fn key_hints(&self, session: &Session) -> Vec<KeyHint>;

    /// Returns the filter or field that receives typed text instead of the input.
    fn focused_field_mut(&mut self) -> Option<&mut Editor> {
        None
    }

    /// Returns whether incremental work is pending. The event loop then calls [`Self::update`] repeatedly between keys.
    fn is_busy(&self, _session: &Session) -> bool {
        false
    }

    /// Frees recomputable data before another view replaces this one.
    fn release_caches(&mut self) {}

    fn type_character(&mut self, character: char, session: &mut Session) -> ActionResult {
        edit_field_or_input(self.focused_field_mut(), session, |editor| editor.type_character(character))
    }

    fn paste(&mut self, text: String, session: &mut Session) -> ActionResult {
        paste_at_cursor(self.focused_field_mut(), text, session)
    }

    /// Receives the text that the external editor saved, or an error message.
    fn receive_saved_text(&mut self, saved: Result<String, String>, session: &mut Session) -> ActionResult {
        session.apply_saved_text(saved?)
    }
}

/// Applies `edit` to `field`, or to the input of `session` if `field` is `None`.
pub fn edit_field_or_input(
    field: Option<&mut Editor>,
    session: &mut Session,
    edit: impl FnOnce(&mut Editor),
) -> ActionResult {
    let Some(field) = field else { return session.apply_edit(edit) };
    edit(state::require_writable(field)?);
    Ok(Reply::Handled)
}

/// Pastes `text` into `field`, or into the input of `session`. A field contains one value, so a final newline is
/// removed.
pub fn paste_at_cursor(field: Option<&mut Editor>, mut text: String, session: &mut Session) -> ActionResult {
    let Some(field) = field else { return session.paste(text, false) };
    if text.ends_with('\n') {
        text.pop();
    }
    state::check_size_limit(field, &text)?;
    edit_field_or_input(Some(field), session, |field| field.insert(text))
}
