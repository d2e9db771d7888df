//! Formats a value and its annotation on one row.

use ratatui::text::Span;

use crate::{
    display::{self, Role, measure_width},
    findings::Severity,
    ops::annotations::Annotation,
    tui::widgets::{create_span, prose},
};

const GAP: &str = "  ";
/// A note is abbreviated before its value is truncated to less than this width.
const MIN_VALUE_WIDTH: usize = 12;

/// Fits `value` and `note` into `available_width` cells, by truncating `value` and then omitting the note's date.
pub fn format_value_with_note(value: &str, note: Option<&Annotation>, available_width: usize) -> Vec<Span<'static>> {
    let Some(note) = note else { return vec![create_span(Role::Plain, value.to_owned())] };
    let is_warning = note.is_warning();
    let note = format_note(note, available_width.saturating_sub(measure_width(value).min(MIN_VALUE_WIDTH) + GAP.len()));
    let min_value_width = if is_warning { 0 } else { MIN_VALUE_WIDTH.max(available_width / 2) };
    let value = display::truncate_to_width(
        value,
        available_width.saturating_sub(measure_width(&note.content) + GAP.len()).max(min_value_width),
    );
    let gap = if value.is_empty() { "" } else { GAP };
    vec![create_span(Role::Plain, format!("{value}{gap}")), note]
}

pub fn format_note(note: &Annotation, available_width: usize) -> Span<'static> {
    let role = if note.is_warning() { Role::Alert(Severity::Warning) } else { Role::Escape };
    let text = note.to_string();
    create_span(
        role,
        prose::sanitize_text(&if measure_width(&text) <= available_width { text } else { note.format_short_text() }),
    )
}
