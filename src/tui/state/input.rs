//! The input's editor, origin and scroll position.

use std::path::Path;

use super::decoded::DecodedEdit;
use crate::{
    record::{FormatHints, FormatOverride},
    tui::editor::Editor,
};

/// An input longer than this opens with the cursor at the start. Any other input opens with the cursor at the end.
const MAX_SHORT_LEN: usize = 2048;

pub struct Input {
    pub(super) editor: Editor,
    /// The offset of the first row that the input's pane shows.
    pub top: usize,
    /// Whether a pipe is still appending to the input.
    pub is_growing: bool,
    pub(super) hints: FormatHints,
    /// `Some` while a decoded edit is active or can be reactivated by an undo.
    pub(super) decoded_edit: Option<DecodedEdit>,
    /// Whether any of the input was loaded or pasted. Typed text cannot have a valid signature.
    pub(super) has_untyped_text: bool,
    /// The editor's revision after the last paste.
    pub(super) paste_revision: u64,
    /// The editor's revision after the text was loaded, or pasted into an empty input.
    pub(super) load_revision: u64,
}

impl Input {
    /// Creates an input with `text`. `file` is the source path, whose extension may determine the format.
    pub(super) fn new(text: String, file: Option<&Path>) -> Self {
        let mut input = Self {
            has_untyped_text: !text.is_empty(),
            editor: Editor::new(text),
            top: 0,
            is_growing: false,
            hints: FormatHints { format_override: file.and_then(FormatOverride::from_extension), is_argument: true },
            decoded_edit: None,
            paste_revision: 0,
            load_revision: 0,
        };
        input.rewind_if_long();
        input
    }

    pub fn editor(&self) -> &Editor {
        &self.editor
    }

    /// Use this only to move the cursor. Edits must use [`super::Session::apply_edit`], which checks for a signature.
    pub fn editor_mut(&mut self) -> &mut Editor {
        &mut self.editor
    }

    /// Returns the active decoded edit, if any.
    pub fn decoded_edit(&self) -> Option<&DecodedEdit> {
        self.decoded_edit.as_ref().filter(|edit| edit.is_active)
    }

    pub fn move_to(&mut self, offset: usize) {
        self.editor.move_to(offset);
    }

    pub fn select_all(&mut self) {
        self.editor.move_to(usize::MAX);
        self.editor.select_from(0);
    }

    pub(super) fn is_short(&self) -> bool {
        self.editor.text().len() <= MAX_SHORT_LEN
    }

    pub fn rewind_if_long(&mut self) {
        if !self.is_short() {
            self.editor.move_to(0);
            self.top = 0;
        }
    }

    /// Returns whether the panes are scrolled to the start although the cursor is at the end. This is the case after a
    /// load or a first paste, until the next movement or edit, or the start of a decoded edit.
    pub fn is_scrolled_to_start(&self) -> bool {
        self.load_revision == self.editor.revision()
            && self.editor.cursor() == self.editor.text().len()
            && !self.editor.is_read_only()
            && self.decoded_edit().is_none()
    }

    /// Returns the offset that the input pane keeps visible. A read-only input has no cursor, so it scrolls
    /// automatically only when positioned at its end.
    pub fn scroll_target(&self) -> Option<usize> {
        if self.is_scrolled_to_start() {
            return Some(0);
        }
        let cursor = self.editor.cursor();
        (!self.editor.is_read_only() || cursor == self.editor.text().len()).then_some(cursor)
    }

    pub(super) fn append(&mut self, text: &str) {
        self.editor.append(text);
        self.is_growing = true;
        self.has_untyped_text = true;
    }
}
