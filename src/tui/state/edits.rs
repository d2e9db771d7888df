//! Edits of the input. Each edit is one undo step, and shows a warning if it invalidates a signature.

use std::ops::Range;

use super::{
    ActionResult, EditorRequest, Effect, Findings, MAX_INPUT_LEN, Notice, Reply, Session, TOO_LONG_MESSAGE, findings,
    operations::{self, OperationOutput},
    signature,
};
use crate::{
    convert::Direction,
    display::find_difference,
    findings::Kind,
    record::FormatHints,
    tui::{
        editor::{Editor, StepKind},
        keys::{Action, Context},
    },
    uri::is_absolute,
};

pub const READ_ONLY_MESSAGE: &str = "The input is over 1 MiB, so it is read-only.";

impl Session {
    /// Applies `edit` to the input's editor, and warns if it changed a signed URL or a JWT at the cursor.
    pub fn apply_edit(&mut self, edit: impl FnOnce(&mut Editor)) -> ActionResult {
        require_writable(&mut self.input.editor)?;
        self.input.has_untyped_text &= !self.text().is_empty();
        let signed = if self.input.has_untyped_text { self.find_signed_text(self.input.editor.cursor()) } else { None };
        edit(&mut self.input.editor);
        if let Some((start, before)) = signed {
            let offsets = [self.input.editor.cursor(), start.min(self.text().len())];
            let is_intact =
                offsets.iter().any(|&offset| self.find_signed_text(offset).is_some_and(|(_, after)| after == before));
            if !self.text().is_empty() && !is_intact {
                self.notify_of_edit("Changed signed text", true, Context::CONVERT);
            }
        }
        Ok(Reply::Handled)
    }

    fn find_signed_text(&mut self, offset: usize) -> Option<(usize, Vec<u8>)> {
        let span = signature::find_signed_span_at_offset(self, offset)?;
        Some((span.start, self.text().as_bytes()[span].to_vec()))
    }

    pub fn check_writable(&mut self) -> Result<(), &'static str> {
        require_writable(&mut self.input.editor).map(drop)
    }

    pub fn insert(&mut self, text: String) -> ActionResult {
        check_size_limit(&self.input.editor, &text)?;
        self.apply_edit(|input| input.insert(text))
    }

    pub fn clear(&mut self) {
        match self.input.decoded_edit() {
            Some(_) => self.replace_decoded_text(String::new()),
            None => self.input.editor.clear(),
        }
        self.settings.detect_direction(&self.input.editor);
    }

    /// Undoes a step of the input, or redoes a step if `is_redo` is true. Returns whether a step was available.
    pub fn undo_or_redo(&mut self, is_redo: bool) -> bool {
        let was_empty = self.text().is_empty();
        let Some(kind) = self.input.editor.undo_or_redo(is_redo) else { return false };
        match kind {
            StepKind::Swap => self.settings.flip_direction(),
            StepKind::EndDecodedEdit => self.input.decoded_edit.iter_mut().for_each(|edit| edit.is_active = !is_redo),
            StepKind::Edit | StepKind::DeleteForward => {}
        }
        if was_empty {
            self.settings.detect_direction(&self.input.editor);
        }
        true
    }

    /// Handles the actions that change an option. Returns whether `action` is one of them.
    pub fn change_setting(&mut self, action: Action) -> bool {
        match action {
            _ if self.input.decoded_edit().is_none() => {}
            Action::Flip => {
                self.show_encoded_text();
                return true;
            }
            Action::NextMode | Action::SetMode(_) => {
                self.keep_decoded_text();
                self.settings.detect_mode(&self.input.editor);
            }
            _ => {}
        }
        self.settings.handle_action(action)
    }

    /// Pastes `text` at the cursor. A paste into an empty input is treated like a file: its final newline is removed,
    /// and the direction is detected. With `is_decoded`, the cursor is in the decoded text.
    pub fn paste(&mut self, mut text: String, is_decoded: bool) -> ActionResult {
        let is_first = self.text().is_empty();
        if is_first && text.ends_with('\n') {
            text.pop();
        }
        let is_addition = self.input.editor.selection().is_none();
        if self.needs_separate_line(&text) {
            text.insert(0, '\n');
        } else if is_decoded {
            return self.insert_decoded_text(&text, false);
        }
        self.insert(text)?;
        self.input.has_untyped_text = true;
        self.input.paste_revision = self.input.editor.revision();
        if is_first {
            self.settings.detect_direction(&self.input.editor);
            self.input.load_revision = self.input.editor.revision();
        } else if self.input.editor.cursor() == self.text().len() && is_addition {
            self.notify_of_addition();
        }
        Ok(Reply::Handled)
    }

    /// Returns whether `pasted` is a second URL or command at the end of the input. Returns false if the existing text
    /// ends where a value is expected, as in `?next=`.
    fn needs_separate_line(&self, pasted: &str) -> bool {
        let (before, after) = self.text().split_at(self.input.editor.cursor());
        if !after.is_empty() || self.input.editor.selection().is_some() || self.input.editor.is_read_only() {
            return false;
        }
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        let last = word.rsplit(['?', '&', '#']).next().unwrap_or_default();
        let expects_value = last.is_empty() || last.split_once('=').is_some_and(|(_, value)| value.is_empty());
        let are_urls = is_absolute(word.as_bytes()) && is_absolute(pasted.as_bytes());
        let are_commands = self.input.paste_revision == self.input.editor.revision()
            && before.contains("://")
            && pasted.contains("://");
        (are_urls || are_commands) && !expects_value
    }

    /// Notifies the user that a paste was appended to existing text, unless there is already a signature warning.
    fn notify_of_addition(&mut self) {
        let clear = self.settings.keymap.format_key_name(Action::Clear, Context::CONVERT);
        self.notice.get_or_insert(Notice::info(format!("Pasted after the existing text. {clear} clears the input.")));
    }

    /// Like [`Self::add_lines`], but also notifies the user that the existing text was kept.
    pub fn paste_lines(&mut self, text: String) -> ActionResult {
        let is_first = self.text().is_empty();
        let reply = self.add_lines(text)?;
        if !is_first {
            self.notify_of_addition();
        }
        Ok(reply)
    }

    /// Appends `text` to the input on a new line.
    pub fn add_lines(&mut self, text: String) -> ActionResult {
        if self.text().is_empty() {
            return self.paste(text, false);
        }
        let line_end = if self.text().ends_with(['\n', '\r']) { "" } else { "\n" };
        let end = self.text().len();
        self.replace(end..end, format!("{line_end}{}", text.trim_suffix('\n')))?;
        self.input.has_untyped_text = true;
        Ok(Reply::Handled)
    }

    pub fn replace(&mut self, range: Range<usize>, text: String) -> ActionResult {
        check_size_limit(&self.input.editor, &text)?;
        require_writable(&mut self.input.editor)?.replace(range, text);
        Ok(Reply::Handled)
    }

    /// Requests the external editor for Convert's input. An input that is being decoded is edited as decoded text.
    pub fn request_external_edit(&mut self) -> ActionResult {
        self.check_writable()?;
        if self.input.decoded_edit().is_none() && self.options().is_decoding() && self.can_edit_decoded() {
            self.start_decoded_edit(self.text().into(), 0);
        }
        self.refresh_projection();
        Ok(Reply::Effect(Effect::Edit(EditorRequest { text: self.get_visible_input().into(), extension: "txt" })))
    }

    /// Makes `saved` the text of Convert's input pane, in one undo step.
    pub fn apply_saved_text(&mut self, saved: String) -> ActionResult {
        if saved.len() > MAX_INPUT_LEN {
            return Err(TOO_LONG_MESSAGE.into());
        }
        if saved == self.get_visible_input() {
            self.notify(Notice::info("Nothing was changed."));
            return Ok(Reply::Handled);
        }
        if self.text().is_empty() {
            return self.paste(saved, false);
        }
        self.notify_of_edit("Changed the input", false, Context::CONVERT);
        match self.input.decoded_edit() {
            Some(_) => self.apply_saved_decoded_text(saved),
            None => self.apply_edit(|editor| editor.replace_difference(&saved)),
        }
    }

    fn get_visible_input(&self) -> &str {
        if self.input.decoded_edit().is_some() { self.derived.projection().text() } else { self.text() }
    }

    /// Handles `action` if it selects or fixes one of `current_findings`. `context` selects the key names in notices.
    pub fn handle_finding_action(
        &mut self,
        current_findings: &Findings,
        action: Action,
        context: Context,
    ) -> ActionResult {
        match action {
            Action::NextFinding | Action::PreviousFinding => {
                let start =
                    current_findings.find_adjacent_start(self.input.editor.cursor(), action == Action::NextFinding);
                self.input.move_to(start.ok_or(findings::NO_FINDINGS_MESSAGE)?);
                Ok(Reply::Handled)
            }
            Action::Fix => self.apply_fix(current_findings, context),
            _ => Ok(Reply::Unhandled),
        }
    }

    /// Handles `action` if it rewrites the whole input. `context` selects the key names in notices.
    pub fn run_operation(&mut self, action: Action, context: Context) -> ActionResult {
        match action {
            Action::FixAll => {
                let options = self.options();
                let fix_key = self.settings.keymap.format_key_name(Action::Fix, context);
                self.rewrite_input(|text, hints| operations::fix_findings(text, hints, &options, &fix_key), context)
            }
            Action::Redact => self.rewrite_input(operations::redact_secrets, context),
            Action::Clean => self.rewrite_input(operations::clean_urls, context),
            Action::Join => self.rewrite_input(|text, _| operations::join_wrapped_urls(text), context),
            Action::Unwrap => self.rewrite_input(operations::unwrap_redirectors, context),
            _ => Ok(Reply::Unhandled),
        }
    }

    fn apply_fix(&mut self, current_findings: &Findings, context: Context) -> ActionResult {
        let finding =
            current_findings.find_current_finding(self.input.editor.cursor()).ok_or(findings::NO_FINDINGS_MESSAGE)?;
        let Some(fix) = finding.fix.clone() else {
            if finding.kind != Kind::NotUtf8 {
                return Err("This finding has no automatic fix. Edit the text by hand.".into());
            }
            self.settings.choose_direction(Direction::Decode);
            return Ok(Reply::Run(Action::Encoders));
        };
        // `&amp;` was written after the URL was signed, so fixing it restores the signed text.
        let was_signed = finding.kind != Kind::HtmlEntity && self.find_signed_text(finding.range.start).is_some();
        self.replace(finding.range.clone(), fix)?;
        let qualifier = if finding.is_guess { " by a guess" } else { "" };
        self.notify_of_edit(&format!("Fixed {}{qualifier}", finding.kind.name()), was_signed, context);
        Ok(Reply::Handled)
    }

    /// Replaces the input with the output of `operation`, and keeps the cursor on the same link.
    fn rewrite_input(
        &mut self,
        operation: impl FnOnce(&[u8], FormatHints) -> Result<OperationOutput, String>,
        context: Context,
    ) -> ActionResult {
        require_writable(&mut self.input.editor)?;
        let OperationOutput { text, description, breaks_signature } =
            operation(self.text().as_bytes(), self.input.hints)?;
        self.read_links();
        let editor = &self.input.editor;
        let link = self.index().find_link_at_cursor(editor).filter(|_| editor.cursor() < editor.text().len());
        let (range, replacement) = find_difference(self.text(), &text);
        self.replace(range, replacement.into())?;
        self.read_links();
        let link = link.and_then(|index| self.index().links.get(index));
        self.input.move_to(link.map_or(usize::MAX, |link| link.matched.span.start));
        self.notify_of_edit(&description, breaks_signature, context);
        Ok(Reply::Handled)
    }

    /// Displays `description` of the last step with the undo key for `context`, as a warning if `was_signed`. After a
    /// step in Structure, Convert displays the edited link.
    pub fn notify_of_edit(&mut self, description: &str, was_signed: bool, context: Context) {
        if context.intersects(Context::STRUCTURE_OR_LIST) {
            self.track_last_step();
        }
        let undo = self.settings.keymap.format_key_name(Action::Undo, context);
        self.notice = Some(if was_signed {
            Notice::warning(format!("{description}: the signature is now invalid. {undo} undoes."))
        } else {
            Notice::info(format!("{description}. {undo} undoes."))
        });
    }
}

pub fn require_writable(editor: &mut Editor) -> Result<&mut Editor, &'static str> {
    if editor.is_read_only() { Err(READ_ONLY_MESSAGE) } else { Ok(editor) }
}

pub fn check_size_limit(editor: &Editor, text: &str) -> Result<(), &'static str> {
    if editor.text().len() + text.len() > MAX_INPUT_LEN { Err(TOO_LONG_MESSAGE) } else { Ok(()) }
}
