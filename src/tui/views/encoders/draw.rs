//! Draws the Encoders view.

use ratatui::{layout::Rect, text::Line};

use super::choices::{EncoderChoice, EncoderChoices};
use crate::{
    display::Role,
    ops::compare::find_differences,
    text::unicode,
    tui::widgets::{Canvas, FrameTitles, Pane, create_span, get_style, layout, prose},
};

/// One row for a result's text, and one for the modes that produce it.
const ROWS_PER_RESULT: usize = 2;
const MARGIN: usize = 2;

/// Returns the number of results that fit in the frame at `area`.
pub fn get_page_size(area: Rect) -> usize {
    (layout::count_inner_rows(area) / ROWS_PER_RESULT).max(1)
}

pub fn draw_results(choices: &EncoderChoices, is_encoded: bool, area: Rect, canvas: &mut Canvas) {
    let title = if choices.is_sample { "Results, for the first 8 KiB" } else { "Results" };
    let remark = format!("{} distinct", choices.rows.len());
    let body = canvas.draw_frame(area, FrameTitles { title, remark: &remark, ..FrameTitles::default() });
    let Some(baseline) = choices.rows.iter().find(|choice| choice.is_current) else { return };

    let visible = choices.list.visible_range(choices.rows.len(), get_page_size(area));
    for (index, choice) in choices.rows[visible.clone()].iter().enumerate() {
        let is_selected = visible.start + index == choices.list.selected;
        let row = layout::get_row(body, ROWS_PER_RESULT * index);
        let text_area = layout::indent_area(row, MARGIN);
        let pane =
            Pane { is_encoded, ..highlight_differences(&choice.output, &baseline.output, text_area.width.into()) };
        let marker = create_span(Role::Strong, if is_selected { ">" } else { " " });
        canvas.draw_line(row, 0, vec![marker, create_span(Role::Faint, if pane.top > 0 { "…" } else { " " })]);
        pane.draw(text_area, canvas);

        canvas.draw_line(body, ROWS_PER_RESULT * index + 1, create_span(Role::Faint, format_caption(choice)));
        if is_selected {
            canvas.highlight_row(body, ROWS_PER_RESULT * index + 1);
        }
    }
    canvas.draw_scrollbar(area, visible, choices.rows.len());
}

fn format_caption(choice: &EncoderChoice) -> String {
    format!("    {}{}", if choice.is_current { "current: " } else { "" }, choice.names)
}

/// Returns a pane for `text` with its differences from `baseline` highlighted. If the first difference is beyond
/// `width`, the pane is scrolled to it.
fn highlight_differences<'a>(text: &'a [u8], baseline: &[u8], width: usize) -> Pane<'a> {
    let mut differences = find_differences(text, baseline).peekable();
    let top = match differences.peek() {
        Some(first) if first.end > width => unicode::ceil_char_boundary(text, first.start.saturating_sub(width / 3)),
        _ => 0,
    };
    let visible = differences.take_while(|range| range.start < top + 4 * width);
    Pane { text, top, marks: visible.map(|range| (range, get_style(Role::Difference))).collect(), ..Pane::default() }
}

/// Returns the input's possible encoders, or else the selected row's modes if its caption is truncated at `width`.
pub fn format_note(choices: &EncoderChoices, width: usize) -> Vec<Line<'static>> {
    let truncated = choices.selected().filter(|choice| format_caption(choice).len() + MARGIN > width);
    match choices.possible_encoders.as_ref().or(truncated.map(|choice| &choice.names)) {
        Some(sentence) => prose::format_paragraph(Role::Plain, sentence, width),
        None => Vec::new(),
    }
}
