//! Draws the tree's rows. The selected value wraps over as many rows as it needs, and is edited in place.

use jiff::Timestamp;
use ratatui::{layout::Rect, style::Style, text::Line};

use super::{edit::EditTarget, field::EditField, outline::Outline};
use crate::{
    display::{self, Role, TreeRow, pad_to_width},
    ops::annotations::Annotation,
    tui::{
        glyphs::wrap::WrappedText,
        views::{note, value_text},
        widgets::{Canvas, SELECTED, create_span, layout},
    },
};

/// The maximum width of the label column, after which the values are aligned.
const MAX_LABEL_WIDTH: usize = 28;
/// The width of the fold marker before a label, and of the gap after it.
const MARGIN: usize = 2;
pub const MAX_BYTES_PER_CELL: usize = 4;
const PROMPT: &str = "+ key=value";

#[derive(Default)]
pub struct TreePane {
    pub body: Rect,
    label_width: usize,
    /// The number of visible outline rows.
    pub page_size: usize,
    /// The area of the selected row, including its label and its note.
    selected_area: Rect,
    /// The part of `selected_area` for the wrapped value or the field.
    pub text_area: Option<Rect>,
}

impl TreePane {
    pub fn lay_out(&mut self, outline: &mut Outline, field: Option<&mut EditField>, is_focused: bool, now: Timestamp) {
        match &field {
            Some(field) if field.is_full_height => self.text_area = Some(self.body),
            _ => self.lay_out_rows(outline, field.as_deref(), is_focused, now),
        }
        if let (Some(field), Some(area)) = (field, self.text_area) {
            let wrap = field.wrap_text(area.width);
            field.top = wrap.scroll_to_target(field.top, Some(field.editor.cursor()), area.height.into());
        }
    }

    fn lay_out_rows(&mut self, outline: &mut Outline, field: Option<&EditField>, is_focused: bool, now: Timestamp) {
        let width = usize::from(self.body.width);
        let height = usize::from(self.body.height);
        let selected = outline.list.selected;
        let nearby_rows = outline.rows.iter().take(selected + height).skip(selected.saturating_sub(height));
        let label_ends = nearby_rows.map(|&node| build_row(outline, node, MAX_LABEL_WIDTH).label_end());
        self.label_width = display::compute_column_width(label_ends, MAX_LABEL_WIDTH.min(width / 3));

        let selected_layout = outline.selected_index().filter(|_| is_focused).and_then(|node| match &field {
            Some(field) => Some(self.lay_out_field(&build_row(outline, node, width), field)),
            None => self.lay_out_value(&build_row(outline, node, width * height), outline.compute_note(node, now)),
        });
        // A URL with no values has no selected row, but the field for adding one still needs a row.
        let selected_layout = selected_layout
            .or(field.as_ref().map(|_| TextLayout { start_column: PROMPT.len() + MARGIN, ..TextLayout::SINGLE_ROW }));
        let row_count = selected_layout
            .as_ref()
            .map_or(1, |text_layout| text_layout.row_offset + text_layout.row_count + text_layout.note_row_count)
            .min(height);
        self.page_size = height + 1 - row_count.max(1);
        outline.list.scroll_into_view(outline.rows.len(), self.page_size);

        let first_visible = outline.list.visible_range(outline.rows.len(), self.page_size).start;
        let rows_above = outline.list.selected.saturating_sub(first_visible);
        let (_, remaining_area) = layout::split_top_rows(self.body, rows_above as u16);
        (self.selected_area, _) = layout::split_top_rows(remaining_area, row_count as u16);
        self.text_area = selected_layout.map(|text_layout| {
            let (_, area) = layout::split_top_rows(
                self.selected_area,
                text_layout.row_offset.min(row_count.saturating_sub(1)) as u16,
            );
            let (area, _) =
                layout::split_bottom_rows(area, if area.height > 1 { text_layout.note_row_count as u16 } else { 0 });
            layout::indent_area(area, text_layout.start_column)
        });
    }

    /// Returns the number of cells that the selected row has for its value.
    pub fn get_value_width(&self, outline: &Outline) -> usize {
        let width = usize::from(self.body.width);
        let start =
            outline.selected_index().map_or(0, |node| self.compute_value_column(&build_row(outline, node, width)));
        width.saturating_sub(start)
    }

    fn compute_value_column(&self, row: &TreeRow) -> usize {
        self.label_width.max(row.label_end()) + 2 * MARGIN
    }

    fn lay_out_field(&self, row: &TreeRow, field: &EditField) -> TextLayout {
        let start = match field.target {
            EditTarget::New(..) => PROMPT.len() + MARGIN,
            EditTarget::Key(..) => MARGIN + 2 * row.depth,
            EditTarget::Value(..) | EditTarget::Raw(_) => self.compute_value_column(row),
        };
        let text_layout = self.lay_out_text(field.editor.text(), start, true);
        TextLayout { row_offset: text_layout.row_offset + usize::from(field.is_new()), ..text_layout }
    }

    /// Lays out the value of `row` for wrapping. Returns `None` if the value and `note` fit on one row.
    fn lay_out_value(&self, row: &TreeRow, note: Option<Annotation>) -> Option<TextLayout> {
        let start = self.compute_value_column(row);
        let needed_width = display::measure_width(&row.value)
            + note.as_ref().map_or(0, |note| display::measure_width(&note.to_string()) + MARGIN);
        if start + needed_width <= self.body.width.into() && !row.value.contains('\n') {
            return None;
        }
        let mut text_layout = self.lay_out_text(&row.value, start, false);
        text_layout.note_row_count = note.is_some().into();
        // A value with visible children is limited to half of the height, so that the children stay visible.
        if row.has_child_rows {
            text_layout.row_count = text_layout.row_count.min(usize::from(self.body.height).div_ceil(2));
        }
        Some(text_layout)
    }

    fn lay_out_text(&self, text: &str, start: usize, has_cursor: bool) -> TextLayout {
        let width = usize::from(self.body.width);
        let needs_separate_row = start > width / 2 && start + text.len() >= width;
        let start = if needs_separate_row { (2 * MARGIN).min(width / 2) } else { start };
        let available_width = width.saturating_sub(start);
        let height = self.body.height;
        let row_count = if has_cursor {
            WrappedText::new(text.as_bytes(), available_width).count_rows(height).into()
        } else {
            value_text::wrap_value(text, available_width, height.into()).len()
        };
        TextLayout {
            start_column: start,
            row_offset: needs_separate_row.into(),
            row_count: row_count.max(1),
            note_row_count: 0,
        }
    }

    pub fn draw(
        &self,
        outline: &Outline,
        field: Option<&EditField>,
        is_focused: bool,
        now: Timestamp,
        canvas: &mut Canvas,
    ) {
        let mut rest = self.body;
        for index in outline.list.visible_range(outline.rows.len(), self.page_size) {
            let is_selected = is_focused && index == outline.list.selected;
            let area;
            (area, rest) = layout::split_top_rows(rest, if is_selected { self.selected_area.height } else { 1 });
            let node = outline.rows[index];
            let row = build_row(outline, node, area.area() as usize);
            let note = outline.compute_note(node, now);
            let mut line = self.format_label(outline, &row, is_selected && field.is_none());
            let Some(text_area) = self.text_area.filter(|_| is_selected && !field.is_some_and(EditField::is_new))
            else {
                let available_width = usize::from(area.width).saturating_sub(self.compute_value_column(&row));
                line.extend(note::format_value_with_note(
                    &value_text::join_lines(&row.value),
                    note.as_ref(),
                    available_width,
                ));
                canvas.draw_line(area, 0, line);
                continue;
            };
            canvas.draw_line(area, 0, line);
            if field.is_none() {
                draw_wrapped_value(&row.value, note, text_area, area, canvas);
            }
        }
        if let (Some(field), Some(area)) = (field, self.text_area) {
            if field.is_new() {
                // The field for a new value is below the selected row, if the height allows.
                let (_, below) = layout::split_top_rows(self.selected_area, (area.y > self.selected_area.y).into());
                canvas.clear(below);
                canvas.draw_line(below, 0, create_span(Role::Strong, PROMPT));
            }
            canvas.clear(area);
            canvas.buffer.set_style(area, Style::new().underlined());
            field.draw(area, canvas);
        }
    }

    fn format_label(&self, outline: &Outline, row: &TreeRow, is_selected: bool) -> Line<'static> {
        let marker = if outline.folded[row.index] { "+ " } else { "  " };
        let is_in_url = outline.tree.nodes[row.index].step.kind.part().is_some();
        let label = pad_to_width(&row.label, self.label_width.saturating_sub(2 * row.depth)) + " ";
        let mut spans = vec![
            create_span(Role::Strong, marker),
            create_span(Role::Faint, row.indent_guides()),
            create_span(if is_in_url { Role::Label } else { Role::Delimiter }, label),
        ];
        if is_selected {
            for span in &mut spans {
                span.style = SELECTED;
            }
        }
        spans.push(" ".into());
        spans.into()
    }
}

/// The position and height of wrapped text within the selected row's area.
struct TextLayout {
    start_column: usize,
    /// The number of rows above the text, such as a separate row for a long label.
    row_offset: usize,
    row_count: usize,
    note_row_count: usize,
}

impl TextLayout {
    const SINGLE_ROW: Self = Self { start_column: 0, row_offset: 0, row_count: 1, note_row_count: 0 };
}

fn build_row(outline: &Outline, node: usize, cell_count: usize) -> TreeRow<'_> {
    let max_len = MAX_BYTES_PER_CELL * cell_count;
    let mut row = display::format_tree_row(&outline.tree, node, outline.folded[node], max_len);
    row.value = value_text::format_value(&outline.tree, &row, max_len).into();
    row
}

/// Draws `value` in `text_area`, and `note` in the remaining rows of `area`. A truncated value ends with `…`; it can be
/// scrolled in the edit field.
fn draw_wrapped_value(value: &str, note: Option<Annotation>, text_area: Rect, area: Rect, canvas: &mut Canvas) {
    canvas.clear(text_area);
    canvas.draw_lines(
        text_area,
        value_text::wrap_value(value, text_area.width.into(), text_area.height.into()).into_iter().map(Line::from),
    );
    if let Some(note) = note {
        let row = Rect { y: text_area.bottom(), height: area.bottom() - text_area.bottom(), ..text_area };
        canvas.draw_line(row, 0, note::format_note(&note, row.width.into()));
    }
}
