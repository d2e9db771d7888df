//! The result types of action handlers.

use std::rc::Rc;

use super::printout::Printout;
use crate::tui::keys::Action;

/// An action's reply, or an error message for the user.
pub type ActionResult = Result<Reply, String>;

pub enum Reply {
    Handled,
    /// The action should be passed to the next handler.
    Unhandled,
    /// This action should run next.
    Run(Action),
    /// This text should be copied with its secrets masked.
    Mask(Vec<u8>),
    Effect(Effect),
}

impl Reply {
    pub fn exit(exit: Exit) -> ActionResult {
        Ok(Self::Effect(Effect::Exit(exit)))
    }

    /// Returns the effect that copies `text`. Rejects an empty `text`, which would only clear the clipboard.
    pub fn copy(text: impl Into<Rc<Vec<u8>>>) -> ActionResult {
        let text = text.into();
        if text.is_empty() { Err("There is nothing to copy.".into()) } else { Ok(Self::Effect(Effect::Copy(text))) }
    }
}

/// An action's request for I/O, which the event loop performs.
#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Copy(Rc<Vec<u8>>),
    Paste,
    Edit(EditorRequest),
    Exit(Exit),
}

/// A text to open in `$VISUAL` or `$EDITOR`.
#[derive(Debug, PartialEq, Eq)]
pub struct EditorRequest {
    pub text: String,
    /// The extension of the file, from which the editor chooses its syntax colors.
    pub extension: &'static str,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Exit {
    Print(Printout),
    Quit,
    Cancel,
}
