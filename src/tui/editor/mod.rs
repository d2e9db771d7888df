//! A text editor with a cursor, a selection and undo.
//!
//! Only word commands use `tui-textarea`. It counts code points, positions its cursor with 16-bit integers and
//! scans the whole text on each key, so the editor stores the exact text, the cursor and the selection itself.

mod command;
pub mod diff;
mod history;

use std::ops::Range;

use self::history::History;
pub use self::{command::Command, history::StepKind};
use super::keys::Action;
use crate::{display, text::unicode};

/// The maximum length of an editable text. A longer text is read-only.
pub const MAX_EDITABLE_LEN: usize = 1 << 20;

#[derive(Default)]
pub struct Editor {
    text: String,
    cursor: usize,
    anchor: Option<usize>,
    /// The screen column at which a run of vertical movements started, to which the cursor returns after a short row.
    goal_column: Option<usize>,
    history: History,
    revision: u64,
    append_count: u64,
    last_edit_start: usize,
}

impl Editor {
    pub fn new(text: String) -> Self {
        Self { cursor: text.len(), text, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    /// Returns a counter that is incremented on every change to the text.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Like [`Self::revision`], but not incremented by [`Self::append`].
    pub fn edit_revision(&self) -> u64 {
        self.revision - self.append_count
    }

    /// Returns the length of a prefix of the text that has not changed since the earlier `edit_revision`.
    pub fn get_unchanged_len(&self, edit_revision: u64) -> usize {
        if edit_revision + 1 == self.edit_revision() { self.last_edit_start } else { 0 }
    }

    pub fn is_read_only(&self) -> bool {
        self.text.len() > MAX_EDITABLE_LEN
    }

    pub fn selection(&self) -> Option<Range<usize>> {
        self.anchor
            .filter(|&anchor| anchor != self.cursor)
            .map(|anchor| anchor.min(self.cursor)..anchor.max(self.cursor))
    }

    /// Returns the selection's anchor, or the cursor if there is no selection.
    pub fn anchor(&self) -> usize {
        self.anchor.unwrap_or(self.cursor)
    }

    pub fn select_from(&mut self, anchor: usize) {
        self.anchor = Some(anchor);
    }

    pub fn move_to(&mut self, offset: usize) {
        self.anchor = None;
        self.goal_column = None;
        self.cursor = unicode::floor_char_boundary(self.text.as_bytes(), offset);
    }

    pub fn goal_column(&self) -> Option<usize> {
        self.goal_column
    }

    /// Moves to `offset` in another row, where `goal_column` may not exist. The start and the end of the text reset the
    /// column, since Ctrl+Home and Ctrl+End are vertical movements too.
    pub fn move_vertically(&mut self, offset: usize, goal_column: usize) {
        self.move_to(offset);
        self.goal_column = (1..self.text.len()).contains(&offset).then_some(goal_column);
    }

    pub fn insert(&mut self, text: String) {
        self.replace(self.selection().unwrap_or(self.cursor..self.cursor), text);
    }

    /// Appends `text` from a pipe, without an undo step. A cursor at the end stays at the end.
    pub fn append(&mut self, text: &str) {
        if self.cursor == self.text.len() && self.selection().is_none() {
            self.anchor = None;
            self.cursor += text.len();
        }
        self.text += text;
        self.append_count += 1;
        self.revision += 1;
    }

    /// Replaces `range` with `new_text` as one undo step, and moves the cursor to the end of `new_text`.
    pub fn replace(&mut self, range: Range<usize>, new_text: String) {
        self.replace_with_typing(range, new_text, false);
    }

    /// Changes the text to `new_text` in one undo step, which replaces only the range that differs.
    pub fn replace_difference(&mut self, new_text: &str) {
        let (range, replacement) = display::find_difference(&self.text, new_text);
        self.replace(range, replacement.into());
    }

    pub fn clear(&mut self) {
        self.replace(0..self.text.len(), String::new());
    }

    /// Replaces the contents with `text` in one undo step of `kind`.
    pub fn replace_all(&mut self, text: String, kind: StepKind) {
        let revision = self.revision;
        self.replace(0..self.text.len(), text);
        if self.revision != revision {
            self.history.set_last_kind(kind);
        }
    }

    /// Undoes a step, or redoes a step if `is_redo` is true. Returns the step's kind, or `None` if there is no step.
    pub fn undo_or_redo(&mut self, is_redo: bool) -> Option<StepKind> {
        let step = self.history.undo_or_redo(&mut self.text, is_redo)?;
        self.revision += 1;
        self.last_edit_start = step.range.start;
        self.move_to(if step.kind == StepKind::DeleteForward { step.range.start } else { step.range.end });
        Some(step.kind)
    }

    /// Returns the number of steps that have been applied and not undone.
    pub fn history_depth(&self) -> usize {
        self.history.depth()
    }

    /// Makes the next typed character start a new undo step, and returns the history depth.
    pub fn start_new_step(&mut self) -> usize {
        self.history.end_typing_run();
        self.history.depth()
    }

    /// Returns the text as it was before the last step.
    pub fn get_previous_text(&self) -> String {
        self.history.get_previous_text(&self.text)
    }

    /// Returns the ranges that differ from `original`, which was the text when the history had `depth` steps.
    pub fn find_changes(&self, original: &str, depth: usize) -> Vec<Range<usize>> {
        let changes = self.history.find_changes(depth).into_iter();
        changes
            .filter(|change| original.get(change.old.clone()) != self.text.get(change.new.clone()))
            .map(|change| change.new)
            .collect()
    }

    /// Performs `action` if it is a cursor movement or an edit.
    pub fn perform_action(&mut self, action: Action) {
        match Command::from_action(action, &self.text, self.cursor) {
            Some(Command::Move(offset)) => self.move_to(offset),
            Some(Command::Delete(range)) => self.replace(self.selection().unwrap_or(range), String::new()),
            Some(Command::Type(character)) => self.type_character(character),
            None => {}
        }
    }

    pub fn type_character(&mut self, character: char) {
        let range = self.selection().unwrap_or(self.cursor..self.cursor);
        self.replace_with_typing(range, character.into(), !character.is_whitespace());
    }

    /// Replaces `range` with `new_text`. With `is_typed`, the change is merged into the previous character's undo step.
    pub fn replace_with_typing(&mut self, range: Range<usize>, new_text: String, is_typed: bool) {
        if range.is_empty() && new_text.is_empty() {
            return;
        }
        self.last_edit_start = range.start;
        let end = range.start + new_text.len();
        let is_forward_deletion = new_text.is_empty() && range.start == self.cursor;
        self.history.replace(&mut self.text, range, new_text, is_typed);
        if is_forward_deletion {
            self.history.set_last_kind(StepKind::DeleteForward);
        }
        self.revision += 1;
        self.move_to(end);
    }
}
