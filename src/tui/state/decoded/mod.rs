//! Editing encoded text as decoded text, without loss.
//!
//! The editor stores the encoded text, on which all other views, the findings and undo operate. Convert draws the
//! decoded [`Projection`], and maps each cursor movement and edit back to the encoded text.

mod location;
mod projection;
mod typing;

use std::ops::Range;

pub use self::{location::find_delimiters, projection::Projection};
use super::{ActionResult, Notice, Reply, Session, check_size_limit};
use crate::{
    Mode,
    convert::{Direction, Options},
    tui::{
        editor::{Command, Editor, MAX_EDITABLE_LEN, StepKind, diff},
        keys::{Action, Context},
    },
};

pub struct DecodedEdit {
    /// False after a step that ended the edit. Undoing that step reactivates the edit.
    pub(super) is_active: bool,
    /// The encoded text and the editor's history depth at the start of the edit.
    original: String,
    history_depth: usize,
    /// The mode that decodes the text. It is fixed, so that an edit cannot change how `+` is shown.
    mode: Mode,
}

impl DecodedEdit {
    /// Returns the ranges of `editor`'s text that differ from the original. A deletion has an empty range.
    pub fn find_changes(&self, editor: &Editor) -> Vec<Range<usize>> {
        editor.find_changes(&self.original, self.history_depth)
    }
}

impl Session {
    /// Returns the options that decode the editor's text, or `None` if no decoded edit is active.
    pub fn get_projection_options(&self) -> Option<Options> {
        let mode = self.input.decoded_edit()?.mode;
        Some(Options { direction: Direction::Decode, mode, charset: self.options().charset, ..Options::default() })
    }

    pub fn refresh_projection(&mut self) {
        let Some(options) = self.get_projection_options() else { return self.derived.projection.clear() };
        self.derived.projection.refresh(options, Projection::default);
        self.derived.projection.value_mut().decode_changes(self.input.editor.text(), &options);
    }

    /// Returns whether the input's length and charset allow a decoded edit. ISO-2022-JP and UTF-16 do not, because
    /// their characters cannot be escaped independently.
    pub(super) fn can_edit_decoded(&self) -> bool {
        (1..=MAX_EDITABLE_LEN).contains(&self.text().len()) && self.options().charset.0.is_ascii_compatible()
    }

    /// Starts a decoded edit of the text that was `original` before the editor's last `step_count` steps.
    pub(super) fn start_decoded_edit(&mut self, original: String, step_count: usize) {
        let history_depth = self.input.editor.start_new_step() - step_count;
        let mode = self.settings.get_decode_mode(self.text());
        self.input.decoded_edit = Some(DecodedEdit { is_active: true, original, history_depth, mode });
        self.input.top = 0;
    }

    /// Starts a decoded edit that includes the editor's last step, so that Convert's output remains a valid link.
    pub(super) fn track_last_step(&mut self) {
        if self.input.decoded_edit().is_none() && !self.is_encoding_urls() && self.can_edit_decoded() {
            self.start_decoded_edit(self.input.editor.get_previous_text(), 1);
        }
    }

    /// Ends the decoded edit if `can_edit_decoded` is false, or if a step that preceded the edit has been undone.
    pub(super) fn validate_decoded_edit(&mut self) {
        let is_possible = self.can_edit_decoded();
        let depth = self.input.editor.history_depth();
        self.input.decoded_edit.take_if(|edit| depth < edit.history_depth || edit.is_active && !is_possible);
    }

    /// Rejects an undo past the start of the decoded edit, so that an extra key press cannot change the copied text.
    pub fn check_decoded_undo(&self) -> ActionResult {
        let depth = self.input.editor.history_depth();
        if self.input.decoded_edit().is_some_and(|edit| edit.history_depth == depth) {
            let swap = self.settings.keymap.format_key_name(Action::Swap, Context::CONVERT);
            return Err(format!("No change is left to undo. {swap} shows the encoded text."));
        }
        Ok(Reply::Unhandled)
    }

    pub fn end_decoded_edit(&mut self) {
        self.input.decoded_edit = None;
    }

    /// Ends the decoded edit, and leaves the encoded text as the input to decode.
    pub(super) fn show_encoded_text(&mut self) {
        self.end_decoded_edit();
        if !self.options().is_decoding() {
            self.settings.choose_direction(Direction::Decode);
        }
    }

    /// Ends the decoded edit, and leaves the decoded text as the input to encode.
    pub(super) fn keep_decoded_text(&mut self) {
        self.refresh_projection();
        let projection = self.derived.projection();
        if projection.has_undecoded_escapes() {
            // As plain text, these escapes would be encoded a second time.
            return self.show_encoded_text();
        }
        let cursor = projection.to_decoded_offset(self.input.editor.cursor());
        self.replace_decoded_text(projection.text().into());
        self.input.move_to(cursor);
        self.settings.choose_direction(Direction::Encode);
        self.notify_of_lost_escaping();
    }

    /// Replaces the whole input with `text` and deactivates the decoded edit. Undoing the step reactivates the edit.
    pub(super) fn replace_decoded_text(&mut self, text: String) {
        self.input.editor.replace_all(text, StepKind::EndDecodedEdit);
        self.input.decoded_edit.iter_mut().for_each(|edit| edit.is_active = false);
    }

    pub(super) fn notify_of_lost_escaping(&mut self) {
        let undo = self.settings.keymap.format_key_name(Action::Undo, Context::CONVERT);
        self.notify(Notice::warning(format!(
            "The input is now plain text, without its original escapes. {undo} undoes."
        )));
    }

    /// Performs `action` on the decoded text if `action` is a cursor movement or an edit.
    pub fn perform_decoded_action(&mut self, action: Action) -> ActionResult {
        self.refresh_projection();
        let projection = self.derived.projection();
        let cursor = projection.to_decoded_offset(self.input.editor.cursor());
        match Command::from_action(action, projection.text(), cursor) {
            Some(Command::Move(offset)) => {
                let range = projection.to_encoded_range(offset..offset);
                self.input.move_to(if offset > cursor { range.end } else { range.start });
                Ok(Reply::Handled)
            }
            Some(Command::Delete(range)) => {
                let range = self.get_decoded_selection().unwrap_or(range);
                self.replace_decoded_range(range, "", false)
            }
            Some(Command::Type(character)) => self.type_decoded_character(character),
            None => Ok(Reply::Unhandled),
        }
    }

    pub fn type_decoded_character(&mut self, character: char) -> ActionResult {
        self.insert_decoded_text(&character.to_string(), !character.is_whitespace())
    }

    /// Inserts `text` in the decoded text. If `is_typed` is true, merges it into the previous character's undo step.
    pub fn insert_decoded_text(&mut self, text: &str, is_typed: bool) -> ActionResult {
        self.refresh_projection();
        let cursor = self.derived.projection().to_decoded_offset(self.input.editor.cursor());
        self.replace_decoded_range(self.get_decoded_selection().unwrap_or(cursor..cursor), text, is_typed)
    }

    /// Changes the decoded text to `saved`, and re-encodes only the ranges that differ. If `saved` cannot be encoded in
    /// the link's charset, `saved` replaces the input as plain text, so that no edit is lost.
    pub(super) fn apply_saved_decoded_text(&mut self, saved: String) -> ActionResult {
        let Some(options) = self.get_projection_options() else { return Ok(Reply::Unhandled) };
        let projection = self.derived.projection();
        let mut encoded = self.text().to_owned();
        // The last change is applied first, so that the offsets of the others stay valid.
        for change in diff::find_changes(projection.text(), &saved).into_iter().rev() {
            let range = projection.to_encoded_range(change.old);
            let is_whole_text = range == (0..encoded.len());
            match typing::encode_edit(&encoded, range, &saved[change.new], &[], options) {
                Ok((range, replacement)) if !is_whole_text => encoded.replace_range(range, &replacement),
                _ => {
                    self.replace_decoded_text(saved);
                    self.settings.detect_direction(&self.input.editor);
                    self.notify_of_lost_escaping();
                    return Ok(Reply::Handled);
                }
            }
        }
        self.apply_edit(|editor| editor.replace_difference(&encoded))
    }

    /// Returns the selection as a range of the decoded text.
    pub fn get_decoded_selection(&self) -> Option<Range<usize>> {
        Some(self.derived.projection().to_decoded_range(&self.input.editor.selection()?))
    }

    fn replace_decoded_range(&mut self, range: Range<usize>, text: &str, is_typed: bool) -> ActionResult {
        let (Some(edit), Some(options)) = (self.input.decoded_edit(), self.get_projection_options()) else {
            return Ok(Reply::Unhandled);
        };
        let range = self.derived.projection().to_encoded_range(range);
        if range == (0..self.text().len()) {
            // The edit replaces the whole link, so no URL component remains to determine the escaping of `text`.
            self.replace_decoded_text(text.into());
            self.settings.detect_direction(&self.input.editor);
            return Ok(Reply::Handled);
        }
        let changes = edit.find_changes(&self.input.editor);
        let (range, encoded) = typing::encode_edit(self.text(), range, text, &changes, options)?;
        check_size_limit(&self.input.editor, &encoded)?;
        if self.text().len() - range.len() + encoded.len() > MAX_EDITABLE_LEN {
            return Err("Nothing was changed: the link would be longer than 1 MiB.".into());
        }
        self.apply_edit(|editor| editor.replace_with_typing(range, encoded, is_typed))
    }
}
