//! Structure: the input's URLs as a list, and the selected one as a tree whose values can be edited.

mod actions;
mod counts;
mod draw;
mod edit;
mod field;
mod field_actions;
mod filter;
mod focus;
mod json_layout;
mod outline;
mod state;
mod tree_pane;
mod urls;

use ratatui::layout::Rect;

use self::focus::Focus;
use super::view::{self, KeyHint, View};
use crate::tui::{
    editor::Editor,
    keys::{Action, Context, KeyGroup},
    state::{ActionResult, Exit, Printout, Reply, Session},
    widgets::Canvas,
};

pub use self::state::StructureView;

impl View for StructureView {
    fn context(&self) -> Context {
        match self.focus {
            Focus::Field(_) => Context::FIELD,
            _ if self.prompt.is_active() => Context::NEW_URL,
            Focus::Filter => Context::FILTER,
            Focus::Counts(_) => Context::COUNTS,
            Focus::Rows if self.is_listing => Context::LIST,
            Focus::Rows => Context::STRUCTURE,
        }
    }

    fn handle_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        let cancelled = self.cancelled.take_if(|_| !KeyGroup::Movement.contains(action));
        if let Some((field, row_index)) = cancelled.filter(|_| action == Action::Undo) {
            self.focus = field;
            self.outline.list.selected = row_index;
            return Ok(Reply::Handled);
        }
        let is_for_link = self.context().intersects(Context::STRUCTURE_OR_LIST) && !KeyGroup::Shared.contains(action);
        if is_for_link || action == Action::Diff {
            self.move_cursor_into_link(session);
        }
        // A movement can use the stale tree while a worker builds the new one. Other actions must wait for the worker.
        if let Some(current) = self.current.as_ref().filter(|_| is_for_link && !KeyGroup::Movement.contains(action)) {
            self.outline.refresh(&current.matched, false, session);
        }
        match self.context() {
            Context::FIELD => self.handle_field_action(action, session),
            _ if action == Action::Print && self.urls.filter.is_active() => {
                let records = self.urls.join_listed_records(session);
                if records.is_empty() {
                    Err("Nothing matches, so there is nothing to print.".into())
                } else {
                    Reply::exit(Exit::Print(Printout { input: records.into(), options: None }))
                }
            }
            _ if action == Action::Print => session.print_input(),
            Context::COUNTS => self.handle_counts_action(action),
            Context::NEW_URL => self.prompt.handle_action(action, session),
            Context::FILTER => self.handle_filter_action(action, session),
            Context::LIST => self.handle_list_action(action, session),
            _ => self.handle_tree_action(action, session),
        }
    }

    fn update(&mut self, session: &mut Session, area: Rect) {
        self.refresh(session);
        self.lay_out(session, area);
    }

    fn is_busy(&self, session: &Session) -> bool {
        self.urls.is_busy(session) || matches!(&self.focus, Focus::Counts(counts) if counts.is_busy())
    }

    fn release_caches(&mut self) {
        self.outline.reset();
        self.current = None;
    }

    fn draw(&self, session: &Session, canvas: &mut Canvas) {
        draw::draw_view(self, session, canvas);
    }

    fn key_hints(&self, session: &Session) -> Vec<KeyHint> {
        let mut key_hints = match self.context() {
            Context::FIELD if session.input.editor().is_read_only() => return Vec::new(),
            Context::FIELD if self.focus.field().is_some_and(|field| field.is_full_height) => {
                return vec![
                    (Action::Accept, "apply"),
                    (Action::Newline, "new line"),
                    (Action::ExternalEditor, "$EDITOR"),
                    (Action::Print, "print"),
                ];
            }
            Context::FIELD => {
                return vec![(Action::Accept, "apply"), (Action::DeleteToStart, "clear"), (Action::Print, "print")];
            }
            Context::NEW_URL => return self.prompt.key_hints(),
            Context::FILTER => {
                return vec![(Action::Accept, "open"), (Action::CopyUrl, "copy"), (Action::Print, "print")];
            }
            Context::COUNTS => return vec![(Action::Accept, "filter by it"), (Action::Copy, "copy")],
            Context::LIST => vec![(Action::Accept, "open"), (Action::Filter, "filter")],
            _ => vec![(Action::Accept, if session.input.editor().is_read_only() { "read" } else { "edit" })],
        };
        let is_command = self.current.as_ref().is_some_and(|current| session.index().is_in_command(current.index));
        key_hints.push((Action::CopyUrl, if is_command { "copy command" } else { "copy URL" }));
        if self.is_listing {
            key_hints.extend([(Action::Count, "count"), (Action::Diff, "diff"), (Action::Mark, "mark")]);
        } else if session.index().links.len() > 1 {
            key_hints.push((Action::Count, "count"));
        }
        let can_edit = !self.is_listing && !session.input.editor().is_read_only();
        let offers_editor = can_edit && self.tree_pane.text_area.is_some();
        // The editor's hint must not push the print hint off the key bar, so the print hint precedes it.
        let editor_hint_index = key_hints.len();
        if offers_editor {
            key_hints.push((Action::ExternalEditor, "$EDITOR"));
        }
        if can_edit {
            if self.current.as_ref().is_some_and(|current| current.is_redirector) {
                key_hints.push((Action::Unwrap, "unwrap"));
            }
            key_hints.extend([(Action::Remove, "remove"), (Action::Add, "add")]);
        }
        if self.urls.filter.is_active() {
            key_hints.insert(1, (Action::Print, "print these"));
        } else {
            key_hints.insert(if offers_editor { editor_hint_index } else { key_hints.len() }, (Action::Print, "print"));
        }
        if self.current.as_ref().is_some_and(|current| current.has_secrets) {
            key_hints.push((Action::CopyRedacted, "copy masked"));
        }
        if !self.is_listing {
            key_hints.extend([(Action::Filter, "filter"), (Action::Copy, "copy value"), (Action::Rename, "rename")]);
        }
        key_hints
    }

    fn focused_field_mut(&mut self) -> Option<&mut Editor> {
        if self.focus.is_filter() {
            return Some(&mut self.filter_mut().editor);
        }
        self.focus.field_mut().map(|field| &mut field.editor)
    }

    fn type_character(&mut self, character: char, session: &mut Session) -> ActionResult {
        match self.focused_field_mut() {
            None => self.prompt.type_character(character, session),
            field => view::edit_field_or_input(field, session, |editor| editor.type_character(character)),
        }
    }

    fn receive_saved_text(&mut self, saved: Result<String, String>, session: &mut Session) -> ActionResult {
        self.apply_saved_text(saved, session)
    }

    /// A paste outside a field is added to the input. The filters are cleared, so that the new link is visible.
    fn paste(&mut self, text: String, session: &mut Session) -> ActionResult {
        if let field @ Some(_) = self.focused_field_mut() {
            return view::paste_at_cursor(field, text, session);
        }
        let reply = self.prompt.paste(text, session)?;
        self.cancelled = None;
        self.focus = Focus::Rows;
        self.urls.filter.editor.clear();
        self.outline.filter.editor.clear();
        self.is_open = false;
        Ok(reply)
    }
}
