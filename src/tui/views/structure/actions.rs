//! Structure's action handlers.

use super::{
    counts::ValueCounts,
    edit::{self, EditTarget, PendingEdit},
    field::EditField,
    focus::Focus,
    state::{CurrentLink, StructureView},
};
use crate::{
    display,
    formats::request::keywords::STATUS,
    layer::{ChildKind, Edit, Step},
    tui::{
        keys::{Action, Context},
        state::{ActionResult, Notice, Reply, Session, operations::NOT_UTF8_MESSAGE},
        widgets::prose,
    },
    uri::Part,
    walk::{Selector, change::Change},
};

/// The maximum display width of a key or a value in a notice.
const MAX_QUOTED_WIDTH: usize = 24;

impl StructureView {
    pub fn handle_filter_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        match action {
            Action::Accept => {
                self.focus = Focus::Rows;
                self.is_open = true;
            }
            Action::Back => self.clear_filter(session),
            Action::CopyUrl => return self.handle_link_action(action, Context::FILTER, session),
            _ if self.move_selection(action, session) => {}
            _ => return Ok(Reply::Unhandled),
        }
        Ok(Reply::Handled)
    }

    pub fn handle_list_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        if self.move_selection(action, session) {
            return Ok(Reply::Handled);
        }
        match action {
            Action::Accept | Action::Unfold => self.is_open = true,
            Action::Count => {
                let matched = &self.require_current_link()?.matched;
                let has_status = matched.find_keyword_value(matched.text(session.text().as_bytes()), &STATUS).is_some();
                let kind = if has_status { ChildKind::Keyword(&STATUS) } else { ChildKind::Part(Part::Host) };
                self.focus = Focus::Counts(Box::new(ValueCounts::new(Selector(vec![Step::new(kind)]))));
            }
            Action::Copy => return self.handle_link_action(Action::CopyUrl, Context::LIST, session),
            _ => return self.handle_link_action(action, Context::LIST, session),
        }
        Ok(Reply::Handled)
    }

    pub fn handle_tree_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        self.is_open = true;
        let charset = session.options().charset;
        let has_list = session.index().links.len() > 1;
        match action {
            _ if self.move_selection(action, session) => {}
            Action::Fold => self.is_open = self.outline.fold() || self.filter().is_active(),
            Action::Unfold => self.outline.unfold(),
            Action::Back if has_list && !self.filter().is_active() => self.is_open = false,
            Action::Accept => self.open_value(false, session)?,
            Action::ExternalEditor => {
                session.check_writable()?;
                self.open_value(true, session)?;
                return self.handle_field_action(action, session);
            }
            Action::Rename => {
                let label = self.outline.selected_node()?.label();
                let (target, text) = EditTarget::for_key(self.outline.selected_selector()?, &label, charset)?;
                self.focus = EditField::new(target, text, false).into();
            }
            Action::Add => {
                let target = EditTarget::for_new_sibling(self.outline.selected_selector().ok(), charset)?;
                self.focus = EditField::new(target, String::new(), false).into();
            }
            Action::Remove => return self.remove_selected_value(session),
            Action::Count => self.focus = Focus::Counts(Box::new(ValueCounts::new(self.outline.selected_selector()?))),
            Action::Copy => return Reply::copy(self.outline.selected_node()?.value.clone()),
            _ => return self.handle_link_action(action, Context::STRUCTURE, session),
        }
        Ok(Reply::Handled)
    }

    pub fn handle_counts_action(&mut self, action: Action) -> ActionResult {
        let Focus::Counts(counts) = &mut self.focus else { return Ok(Reply::Unhandled) };
        match action {
            Action::Accept => {
                self.urls.filter.add_condition(&counts.selector, counts.selected_value()?);
                self.focus = Focus::Rows;
                self.is_open = false;
            }
            Action::Copy => return Reply::copy(counts.selected_value()?.to_vec()),
            Action::Back => self.focus = Focus::Rows,
            _ => match action.row_delta(self.areas.list.height.into()) {
                Some(row_delta) => counts.list.move_selection(row_delta),
                None => return Ok(Reply::Unhandled),
            },
        }
        Ok(Reply::Handled)
    }

    /// Handles the actions that are the same in the list and in the tree.
    fn handle_link_action(&mut self, action: Action, context: Context, session: &mut Session) -> ActionResult {
        match action {
            Action::Filter => self.focus = Focus::Filter,
            Action::Back if self.filter().is_active() => self.clear_filter(session),
            Action::CopyUrl => return Reply::copy(self.get_url_or_command(session)?),
            Action::CopyRedacted => return Ok(Reply::Mask(self.get_url_or_command(session)?)),
            Action::Mark => {
                if session.derived.index.toggle_mark(self.require_current_link()?.index) {
                    let diff = session.settings.keymap.format_key_name(Action::Diff, context);
                    session.notify(Notice::info(format!("Marked. Press {diff} on another URL to compare the two.")));
                }
            }
            Action::NextFinding | Action::PreviousFinding => {
                session.handle_finding_action(self.checker.wait_for_findings(session), action, context)?;
                if let Some(current) = &self.current {
                    self.outline.select_last_matching(|node| {
                        current.map_range_to_input(&node.range, session).contains(&session.input.editor().cursor())
                    });
                }
            }
            Action::Fix => {
                let reply = session.handle_finding_action(self.checker.wait_for_findings(session), action, context)?;
                // A fix leaves the cursor after the new text, which may be just outside the link.
                session.input.move_to(session.input.editor().cursor().saturating_sub(1));
                return Ok(reply);
            }
            _ => return session.run_operation(action, context),
        }
        Ok(Reply::Handled)
    }

    fn get_url_or_command(&self, session: &Session) -> Result<Vec<u8>, String> {
        let index = self.require_current_link()?.index;
        session.index().get_url_or_command(index, session.text().as_bytes(), session.options().charset)
    }

    fn require_current_link(&self) -> Result<&CurrentLink, &'static str> {
        self.current.as_ref().ok_or("No URL is selected.")
    }

    /// Moves the input's cursor into the selected link, so that the link stays selected.
    pub fn move_cursor_into_link(&self, session: &mut Session) {
        if let Some(CurrentLink { matched, .. }) = &self.current
            && !matched.span.contains(&session.input.editor().cursor())
        {
            session.input.move_to(matched.span.start);
        }
    }

    /// Moves the selection if `action` is a vertical movement, and otherwise returns false.
    fn move_selection(&mut self, action: Action, session: &mut Session) -> bool {
        let Some(row_delta) = action.row_delta(self.areas.list.height.into()) else { return false };
        if self.is_listing {
            self.urls.move_selection(row_delta, session);
            return true;
        }
        self.outline.list.move_selection(row_delta);
        self.outline.list.scroll_into_view(self.outline.rows.len(), self.tree_pane.body.height.into());
        // The input's cursor follows the selection, so that the nearest finding becomes the current one.
        if let (Some(current), Some(range)) = (&self.current, self.outline.selected_range()) {
            session.input.move_to(current.map_range_to_input(&range, session).start.min(current.matched.span.end - 1));
        }
        true
    }

    fn clear_filter(&mut self, session: &mut Session) {
        self.move_cursor_into_link(session);
        self.filter_mut().editor.clear();
        self.focus = Focus::Rows;
        self.is_open = !self.is_listing;
    }

    fn remove_selected_value(&mut self, session: &mut Session) -> ActionResult {
        session.check_writable()?;
        let selector = self.outline.selected_selector()?;
        let pending_edit =
            edit::compute_change(session.text().as_bytes(), self.require_current_link()?, &selector, Change::Remove)?;
        let value = &self.outline.selected_node()?.value;
        let value = if value.is_empty() { String::new() } else { format!(" ({})", shorten_for_notice(value)) };
        self.apply_edit(pending_edit, &format!("Removed {selector}{value}"), session)
    }

    pub fn apply_edit(&mut self, pending_edit: PendingEdit, description: &str, session: &mut Session) -> ActionResult {
        let start = self.require_current_link()?.matched.span.start;
        let Edit { span, text } = pending_edit.edit;
        if !span.is_empty() || !text.is_empty() {
            session.replace(span, String::from_utf8(text).map_err(|_| NOT_UTF8_MESSAGE)?)?;
            session.input.move_to(start);
            session.notify_of_edit(description, pending_edit.breaks_signature, Context::STRUCTURE);
        }
        Ok(Reply::Handled)
    }
}

pub fn shorten_for_notice(text: &[u8]) -> String {
    display::truncate_to_width(&prose::sanitize_prefix(text, 8 * MAX_QUOTED_WIDTH), MAX_QUOTED_WIDTH).into_owned()
}
