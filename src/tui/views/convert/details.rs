//! Draws the rows below Convert's panes: the values or the changed characters, and then the notes.

use std::iter;

use ratatui::text::Line;

use super::{state::ConvertView, summary::SummaryRow};
use crate::{
    convert::Problem,
    display::{self, Role, format_quantity},
    findings::{Kind, Severity},
    tui::{
        glyphs::wrap::WrappedText,
        keys::{Action, Context, KeyGroup},
        state::Session,
        views::{note, value_text},
        widgets::{Canvas, create_span, prose},
    },
};

/// The maximum width of the key column, after which the values are aligned.
const MAX_KEY_WIDTH: usize = 28;
/// The minimum length at which a nested value gets [`ValuePriority::LongestNestedValue`].
const MIN_QUERY_LEN: usize = 16;

pub fn draw_details(view: &ConvertView, session: &Session, canvas: &mut Canvas) {
    let lines =
        if session.text().is_empty() { format_view_hints(session) } else { format_values_and_notes(view, session) };
    canvas.draw_lines(view.areas.below, lines);
}

/// Returns one line per other view, with its key binding and title. The lines are shown when the input is empty.
fn format_view_hints(session: &Session) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for binding in KeyGroup::Shared.iter_bindings(Context::CONVERT) {
        if matches!(binding.action, Action::Table | Action::Structure | Action::Encoders | Action::Diff) {
            let key = session.settings.keymap.format_key_name(binding.action, Context::CONVERT);
            lines.push(prose::format_line(Role::Faint, &format!(" {key}  {}", binding.title)));
        }
    }
    lines
}

fn format_values_and_notes(view: &ConvertView, session: &Session) -> Vec<Line<'static>> {
    let width = usize::from(view.areas.below.width);
    let height = usize::from(view.areas.below.height);
    let summary = view.summary.value();
    let (values, hosts) =
        if view.shows_values() { (&summary.values[..], &summary.hosts[..]) } else { Default::default() };
    // One row is always reserved for a value's warning or a redirect's destination.
    let is_redirect = hosts.len() > 1;
    let has_warning = values.iter().any(|value| get_priority(value) == ValuePriority::Warning);
    let notes_height =
        height.saturating_sub(values.len() + hosts.len() + view.changes.len()).max(view.areas.notes_height.into());
    let notes = format_note_lines(
        view,
        session,
        width,
        notes_height.min(height.saturating_sub((has_warning || is_redirect).into())),
    );

    let free_rows = height.saturating_sub(notes.len());
    let hosts = &hosts[usize::from(is_redirect && free_rows < 2)..];
    let keys = values
        .iter()
        .take(free_rows)
        .filter_map(|value| Some(2 * value.depth + display::measure_width(value.key.as_ref()?)));
    let column = display::compute_column_width(keys, MAX_KEY_WIDTH.min(width / 3));
    let column = hosts.iter().map(|(label, _)| label.len()).fold(column, usize::max);
    let mut lines = format_host_lines(hosts, column, width, free_rows.saturating_sub(has_warning.into()));
    lines.extend(format_value_lines(values, if lines.is_empty() { 0 } else { column }, width, free_rows - lines.len()));
    lines.extend(view.changes.format_lines(&session.derived.preview().options, free_rows - lines.len()));
    if !lines.is_empty() && lines.len() + notes.len() < height {
        lines.push(Line::default());
    }
    lines.extend(notes);
    lines
}

/// Formats `hosts` with labels padded to `column` cells, wrapped at `width` over at most `max_rows` rows.
fn format_host_lines(
    hosts: &[(&'static str, String)],
    column: usize,
    width: usize,
    max_rows: usize,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (label, text) in hosts {
        let wrap = WrappedText::new(text.as_bytes(), width.saturating_sub(column + 4));
        let starts = wrap.iter_rows(0).take_while(|&start| start < text.len()).take(max_rows - lines.len());
        // The last row contains all remaining text, which the canvas truncates with `…` if it is too wide.
        let bounds: Vec<_> = starts.chain([text.len()]).collect();
        for &[start, end] in bounds.array_windows() {
            let label = format!("  {:column$}  ", if start == 0 { label } else { "" });
            lines.push(Line::from(vec![
                create_span(Role::Label, label),
                create_span(Role::Strong, text[start..end].to_owned()),
            ]));
        }
    }
    lines
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ValuePriority {
    Warning,
    /// In a link to a cloud console, the longest nested value is usually the search query.
    LongestNestedValue,
    HasNote,
    Plain,
    NestedContainer,
}

fn get_priority(value: &SummaryRow) -> ValuePriority {
    match &value.note {
        Some(note) if note.is_warning() => ValuePriority::Warning,
        Some(_) => ValuePriority::HasNote,
        None if value.depth > 0 && value.has_child_rows => ValuePriority::NestedContainer,
        None => ValuePriority::Plain,
    }
}

/// Returns the `values` that fit in `max_rows`, each with its key indented by the number of its visible ancestors.
/// Among values of equal [`ValuePriority`], the most deeply nested are dropped first.
fn select_visible_values(values: &[SummaryRow], max_rows: usize) -> Vec<(Option<String>, &SummaryRow)> {
    let nested_leaves = values.iter().enumerate().filter(|(_, value)| value.depth > 0 && !value.has_child_rows);
    let longest = nested_leaves.max_by_key(|(_, value)| value.text.len());
    let longest_index = longest.filter(|(_, value)| value.text.len() >= MIN_QUERY_LEN).map(|(index, _)| index);
    let mut indices: Vec<_> = (0..values.len()).collect();
    indices.sort_by_key(|&index| {
        let priority = get_priority(&values[index]);
        let is_promoted = longest_index == Some(index) && priority == ValuePriority::Plain;
        (if is_promoted { ValuePriority::LongestNestedValue } else { priority }, values[index].depth)
    });
    indices.truncate(if values.len() > max_rows && max_rows > 2 { max_rows - 1 } else { max_rows });

    let mut visible = Vec::new();
    let mut ancestor_depths = Vec::new();
    for (index, value) in values.iter().enumerate() {
        ancestor_depths.retain(|&depth| depth < value.depth);
        if indices.contains(&index) {
            visible.push((value.key.as_ref().map(|key| "  ".repeat(ancestor_depths.len()) + key), value));
            ancestor_depths.push(value.depth);
        }
    }
    visible
}

fn format_value_lines(values: &[SummaryRow], min_column: usize, width: usize, max_rows: usize) -> Vec<Line<'static>> {
    let visible = select_visible_values(values, max_rows);
    let keys = visible.iter().filter_map(|(key, _)| key.as_deref());
    let column =
        display::compute_column_width(keys.map(display::measure_width), MAX_KEY_WIDTH.min(width / 3)).max(min_column);
    let is_expandable = |value: &SummaryRow| {
        let is_long = value.text.contains('\n') || display::measure_width(&value.text) + column + 4 > width;
        is_long && !value.has_child_rows && value.note.is_none()
    };
    // Long values share the free rows. One row is reserved as a separator between the values and the notes.
    let mut free_rows = max_rows.saturating_sub(values.len() + 1);
    let mut expandable_count = visible.iter().filter(|(_, value)| is_expandable(value)).count();
    let mut lines = Vec::new();
    for (key, value @ SummaryRow { text, note, .. }) in &visible {
        let Some(key) = key else {
            lines.push(prose::format_line(Role::Faint, text));
            continue;
        };
        let key = format!("  {}  ", display::pad_to_width(key, column));
        let key_width = display::measure_width(&key);
        let value_width = width.saturating_sub(key_width);
        let extra_rows = if is_expandable(value) { free_rows.div_ceil(expandable_count) } else { 0 };
        expandable_count -= usize::from(is_expandable(value));
        if extra_rows == 0 {
            let spans = note::format_value_with_note(&value_text::join_lines(text), note.as_ref(), value_width);
            lines.push(Line::from_iter([create_span(Role::Label, key)].into_iter().chain(spans)));
            continue;
        }
        let rows = value_text::wrap_value(text, value_width, extra_rows + 1);
        free_rows -= rows.len().saturating_sub(1);
        let prefixes = iter::once(key).chain(iter::repeat(" ".repeat(key_width)));
        lines.extend(
            prefixes.zip(rows).map(|(prefix, row)| Line::from(vec![create_span(Role::Label, prefix), row.into()])),
        );
    }
    if visible.len() < values.len() && lines.len() < max_rows {
        lines.push(prose::format_line(
            Role::Faint,
            &format!(" and {}", format_quantity(values.len() - visible.len(), "more value")),
        ));
    }
    lines
}

/// Returns the notes in order of importance: errors and warnings, findings, and a remark on the direction.
fn format_note_lines(view: &ConvertView, session: &Session, width: usize, max_rows: usize) -> Vec<Line<'static>> {
    let (preview, keymap) = (session.derived.preview(), &session.settings.keymap);
    let mut lines = Vec::from_iter(view.checker.get_wrapped_url_warning(session));
    for (error, severity) in [(&preview.error, Severity::Error), (&preview.warning, Severity::Warning)] {
        // A warning that duplicates a finding is omitted.
        let has_finding = |problem: &Problem| {
            matches!(problem, Problem::NotInCharset(..) | Problem::CutShort | Problem::Surrogate)
                && view.checker.findings().has_kind(Kind::NotUtf8)
        };
        if let Some(error) = error.as_ref().filter(|error| severity == Severity::Error || !has_finding(&error.problem))
        {
            lines.push(prose::format_line(Role::Alert(severity), &format!("{}: {error}", severity.name())));
        }
    }

    let remarks =
        Vec::from_iter(describe_direction(view, session).map(|remark| prose::format_line(Role::Faint, &remark)));
    let free_rows = max_rows.saturating_sub(lines.len() + remarks.len()).max(1);
    lines.extend(view.checker.findings().format_lines(
        session.input.editor().cursor(),
        (keymap, Context::CONVERT),
        width,
        free_rows,
    ));
    lines.extend(remarks);
    lines.truncate(max_rows);
    lines
}

/// Returns a remark if the direction was detected as decoding, or if the input would be double-encoded.
fn describe_direction(view: &ConvertView, session: &Session) -> Option<String> {
    let key_name = |action| session.settings.keymap.format_key_name(action, Context::CONVERT);
    let options = session.options();
    if session.input.decoded_edit().is_some() || session.derived.preview().selection.is_some() {
        return None;
    }
    if options.is_decoding() {
        let is_detected = session.settings.is_direction_detected(session.input.editor());
        let swap = key_name(Action::Swap);
        let has_copy_key = !session.settings.keymap.find_keys(Action::CopyUrl, Context::CONVERT).is_empty();
        let copy_tip = if has_copy_key && view.summary.value().has_url {
            format!(" {} copies it encoded.", key_name(Action::CopyUrl))
        } else {
            String::new()
        };
        let remarks = [
            format!("Decoded: it looks encoded. {swap} edits it as text.{copy_tip}"),
            format!("Decoded: it looks encoded. {swap} edits it as text."),
            format!("Decoded. {swap} edits it as text."),
        ];
        let is_editable = !session.input.editor().is_read_only();
        let remark = remarks.into_iter().find(|remark| is_editable && remark.len() < view.areas.below.width.into());
        return is_detected.then(|| remark.unwrap_or("Decoded: it looks encoded.".into()));
    }
    let escapes_percent = !options.mode.is_whole_url() && !options.mode.safe_set.contains(b'%');
    (escapes_percent && view.summary.value().is_encoded)
        .then(|| format!("This is already encoded. {} decodes it.", key_name(Action::Flip)))
}
