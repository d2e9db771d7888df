//! Prompts for a URL when the input has too few URLs for Structure or Diff.

use super::view::KeyHint;
use crate::tui::{
    keys::{Action, KeyGroup},
    state::{ActionResult, Reply, Session},
};

#[derive(Default)]
pub struct UrlPrompt {
    /// Whether the view has too few URLs.
    pub is_needed: bool,
    /// An incomplete URL already counts as a URL, so this keeps the prompt open until the user presses Enter or Esc.
    is_typing: bool,
}

impl UrlPrompt {
    pub fn is_active(&self) -> bool {
        self.is_needed || self.is_typing
    }

    pub fn key_hints(&self) -> Vec<KeyHint> {
        vec![if self.is_needed { (Action::Paste, "paste") } else { (Action::Accept, "done") }]
    }

    pub fn handle_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        match action {
            Action::Accept | Action::Back if !self.is_needed => self.is_typing = false,
            Action::Accept => return session.add_lines(String::new()),
            Action::Undo | Action::Redo | Action::Clear => {
                self.is_typing = false;
                return Ok(Reply::Unhandled);
            }
            _ => {
                self.is_typing |= KeyGroup::Editing.contains(action) || KeyGroup::Movement.contains(action);
                return Ok(Reply::Unhandled);
            }
        }
        Ok(Reply::Handled)
    }

    /// Inserts `character`. The first character of a new URL starts a new line.
    pub fn type_character(&mut self, character: char, session: &mut Session) -> ActionResult {
        let is_first = !std::mem::replace(&mut self.is_typing, true);
        if is_first && !session.text().is_empty() {
            return session.add_lines(character.into());
        }
        session.apply_edit(|input| input.type_character(character))
    }

    pub fn paste(&self, text: String, session: &mut Session) -> ActionResult {
        if self.is_typing { session.paste(text, false) } else { session.paste_lines(text) }
    }
}
