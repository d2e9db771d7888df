//! Draws the Structure view.

use ratatui::text::Line;

use super::{
    focus::Focus,
    state::{CurrentLink, StructureView},
};
use crate::{
    display::{self, Role},
    findings::Severity,
    tui::{
        keys::Context,
        state::Session,
        views::input_box,
        widgets::{Canvas, FrameTitles, Pane, SELECTED, prose},
    },
};

const MAX_TITLE_LEN: usize = 64;

pub fn draw_view(view: &StructureView, session: &Session, canvas: &mut Canvas) {
    let areas = view.areas;
    if let Focus::Counts(counts) = &view.focus {
        return counts.draw(areas.upper.union(areas.values), canvas);
    }
    if view.prompt.is_active() {
        input_box::draw_input_box(session, areas.upper, canvas);
    } else if view.is_listing {
        view.urls.draw(session, areas.upper, areas.list, canvas);
    } else {
        draw_source_line(view, session, canvas);
    }
    draw_values(view, session, canvas);
    if !areas.filter.is_empty() {
        let example = if view.is_listing { "words, -word, status=5*, host=*.org" } else { "a key or a value" };
        view.filter().draw(example, view.focus.is_filter(), areas.filter, canvas);
    }
    canvas.draw_lines(areas.notes, format_notes(view, session));
}

fn draw_source_line(view: &StructureView, session: &Session, canvas: &mut Canvas) {
    let (text, highlight) = view.get_source_line(session);
    let mut title = view.current.as_ref().map_or("URL".into(), |current| format_title(current, session));
    let mut pane = Pane { text, top: view.line_top, is_encoded: true, ..Pane::default() };
    if view.focus.field().is_some_and(|field| field.preview.is_some()) {
        title += ", after the edit";
    } else if let Some(current) = &view.current {
        pane.marks.extend(view.checker.findings().iter_marks(current.line.start));
    }
    pane.marks.extend(highlight.map(|range| (range, SELECTED)));
    let remark = display::format_quantity(text.len(), "byte");
    canvas.draw_frame(view.areas.upper, FrameTitles { title: &title, remark: &remark, ..FrameTitles::default() });
    pane.draw_in_box(view.areas.upper, canvas);
}

fn format_title(current: &CurrentLink, session: &Session) -> String {
    let line_number = session.index().links[current.index].line;
    let is_only_link = session.index().links.len() == 1 && line_number == 1;
    let kind = if current.matched.is_request() { "Request" } else { "URL" };
    if is_only_link { kind.into() } else { format!("{kind} on line {}", display::format_number(line_number as usize)) }
}

fn draw_values(view: &StructureView, session: &Session, canvas: &mut Canvas) {
    let outline = &view.outline;
    let tree_pane = &view.tree_pane;
    let is_focused = view.has_focus_on_values();
    if let Some(field) = view.focus.field().filter(|field| field.is_full_height) {
        let label = outline.selected_node().map(|node| prose::sanitize_prefix(&node.label(), MAX_TITLE_LEN));
        let title = format!("Value of {}", label.unwrap_or_default());
        let text = field.editor.text();
        let line_number = 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..field.editor.cursor()]).count();
        let remark = format!("line {line_number}");
        canvas.draw_frame(
            view.areas.values,
            FrameTitles { title: &title, remark: &remark, is_focused, ..FrameTitles::default() },
        );
        let visible = field.draw(tree_pane.body, canvas);
        return canvas.draw_scrollbar(view.areas.values, visible, text.len());
    }
    canvas.draw_frame(view.areas.values, FrameTitles { title: "Values", is_focused, ..FrameTitles::default() });
    if outline.rows.is_empty() && !view.is_listing || outline.limit.is_some() {
        let message = match outline.limit {
            Some(limit) => format!("This URL is {limit}."),
            None if view.current.is_some() => "No value matches.".into(),
            None if view.urls.is_busy(session) => "Searching…".into(),
            None if session.text().is_empty() => "Paste or type a URL, a log, a command or a JWT.".into(),
            None => "There is no URL in the input.".into(),
        };
        canvas.draw_lines(tree_pane.body, prose::format_paragraph(Role::Faint, &message, tree_pane.body.width.into()));
    }
    tree_pane.draw(outline, view.focus.field(), is_focused, session.settings.now(), canvas);
    canvas.draw_scrollbar(
        view.areas.values,
        outline.list.visible_range(outline.rows.len(), tree_pane.page_size),
        outline.rows.len(),
    );
}

/// Returns the lines below the tree: errors, warnings, findings and, if a row is free, the `urlix get` command for the
/// selected value.
fn format_notes(view: &StructureView, session: &Session) -> Vec<Line<'static>> {
    let width = usize::from(view.areas.notes.width);
    let height = usize::from(view.areas.notes.height);
    let mut lines = match view.focus.field().map(|field| &field.result) {
        // After Enter, the notice already displays the error.
        Some(Err(error)) if session.notice.as_ref().is_none() => {
            prose::format_paragraph(Role::Alert(Severity::Error), error, width)
        }
        Some(Ok(edited)) if edited.breaks_signature => {
            prose::format_paragraph(Role::Alert(Severity::Warning), "The signature will become invalid.", width)
        }
        None if !view.prompt.is_active() => {
            let keys = (&session.settings.keymap, Context::STRUCTURE);
            view.checker.findings().format_lines(
                session.input.editor().cursor(),
                keys,
                width,
                height.saturating_sub(1).max(1),
            )
        }
        _ => Vec::new(),
    };
    if view.focus.field().is_none() {
        lines.splice(..0, view.checker.get_wrapped_url_warning(session));
    }
    if let Some((line, error)) = session.index().error.filter(|_| lines.is_empty() && !view.prompt.is_active()) {
        lines = prose::format_paragraph(Role::Alert(Severity::Warning), &format!("Line {line}: {error}."), width);
    }
    if lines.len() < height
        && view.has_focus_on_values()
        && let Ok(selector) = view.outline.selected_selector()
    {
        lines.insert(0, prose::format_line(Role::Faint, &format!("urlix get {selector}")));
    }
    lines
}
