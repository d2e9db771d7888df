//! Convert: the input, its live output, and below them the URL's values or the characters that changed.

mod areas;
mod changes;
mod details;
mod panes;
mod state;
mod summary;

use ratatui::layout::Rect;

use self::summary::UrlSummary;
use super::view::{self, KeyHint, View};
use crate::tui::{
    keys::{Action, Context, KeyGroup},
    state::{ActionResult, Reply, Session},
    widgets::Canvas,
};

pub use self::state::ConvertView;

impl View for ConvertView {
    fn context(&self) -> Context {
        Context::CONVERT
    }

    fn handle_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        if self.move_by_rows(action, session) {
            return Ok(Reply::Handled);
        }
        let is_for_editor = KeyGroup::Movement.contains(action) || KeyGroup::Editing.contains(action);
        match action {
            _ if is_for_editor && session.input.decoded_edit().is_some() => {
                return session.perform_decoded_action(action);
            }
            Action::Undo => return session.check_decoded_undo(),
            Action::Copy => return session.copy_output(),
            Action::CopyRedacted => return Ok(Reply::Mask(session.get_text_to_mask()?)),
            Action::Swap => return session.swap_input_and_output(),
            Action::ExternalEditor => return session.request_external_edit(),
            Action::Focus => self.toggle_focus(session),
            Action::SelectAll => session.input.select_all(),
            Action::NextFinding | Action::PreviousFinding | Action::Fix => {
                return session.handle_finding_action(
                    self.checker.wait_for_findings(session),
                    action,
                    Context::CONVERT,
                );
            }
            _ => return session.run_operation(action, Context::CONVERT),
        }
        Ok(Reply::Handled)
    }

    fn update(&mut self, session: &mut Session, area: Rect) {
        self.refresh(session, area.height.into());
        self.lay_out(session, area);
    }

    fn is_busy(&self, session: &Session) -> bool {
        session.is_converting()
    }

    fn draw(&self, session: &Session, canvas: &mut Canvas) {
        panes::draw_input(self, session, canvas);
        panes::draw_output(self, session, canvas);
        details::draw_details(self, session, canvas);
    }

    fn key_hints(&self, session: &Session) -> Vec<KeyHint> {
        let is_decoded_edit = session.input.decoded_edit().is_some();
        let is_decoding = session.options().is_decoding() && !is_decoded_edit;
        let mut hints = vec![
            (Action::Flip, if is_decoding { "encode" } else { "decode" }),
            (Action::NextMode, "mode"),
            (Action::Copy, "copy"),
            (Action::Print, "print"),
            (Action::Help, "help"),
        ];
        if session.text().is_empty() {
            hints.push((Action::Paste, "paste"));
            return hints;
        }
        let UrlSummary { has_url, has_secrets, is_pair, is_command, .. } = *self.summary.value();
        let has_selection = session.derived.preview().selection.is_some();
        let is_output_url = is_decoded_edit || session.is_encoding_urls();
        let copy_url = (Action::CopyUrl, if is_command { "copy command" } else { "copy URL" });
        let contextual_hints = [
            (has_selection, (Action::Swap, "apply")),
            (is_decoded_edit, (Action::Undo, "undo")),
            (is_pair, (Action::Diff, "diff")),
            (has_url && !is_output_url && !is_decoding, copy_url),
            (has_secrets, (Action::CopyRedacted, "copy masked")),
            (is_decoding && !has_selection, (Action::Swap, "edit")),
            (has_url && is_decoding, copy_url),
            (!is_decoding && !has_selection && !is_decoded_edit && !has_url, (Action::Swap, "swap")),
        ];
        hints.extend(contextual_hints.into_iter().filter(|(applies, _)| *applies).map(|(_, hint)| hint));
        hints
    }

    fn type_character(&mut self, character: char, session: &mut Session) -> ActionResult {
        match session.input.decoded_edit() {
            Some(_) => session.type_decoded_character(character),
            None => view::edit_field_or_input(None, session, |editor| editor.type_character(character)),
        }
    }

    fn paste(&mut self, text: String, session: &mut Session) -> ActionResult {
        session.paste(text, session.input.decoded_edit().is_some())
    }
}
