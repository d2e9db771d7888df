//! Draws the Table view.

use ratatui::{layout::Rect, text::Line};

use crate::{
    convert::Options,
    display::{self, REFERENCE_COLUMNS, Role, pad_to_width},
    ops::reference::CharacterRow,
    text::unicode,
    tui::widgets::{Canvas, FrameTitles, Picker, create_span, prose},
};

type RowTexts = [String; REFERENCE_COLUMNS.len()];

const ESCAPE_COLUMN: usize = 1;
const MODE_COLUMN: usize = 2;
const NAME_COLUMN: usize = 5;
const PURPOSE_COLUMN: usize = 6;
const PURPOSE_WIDTH: usize = 21;

pub fn draw_table(picker: &Picker<CharacterRow>, options: Options, area: Rect, canvas: &mut Canvas) {
    let count = display::format_quantity(picker.rows.len(), "character");
    let titles = FrameTitles {
        title: "Table",
        mode: Some(options.mode),
        footer: ["", &count],
        is_focused: true,
        ..FrameTitles::default()
    };
    let inner_area = canvas.draw_frame(area, titles);
    let body = picker.draw_filter("Filter: €, euro, pipe, 7c, %C3%BC, U+00FC, reserved", inner_area, canvas);

    let visible = picker.list.visible_range(picker.rows.len(), usize::from(body.height).saturating_sub(1));
    let mut rows = vec![display::format_column_titles(&options)];
    rows.extend(picker.rows[visible.clone()].iter().map(|&row| format_cells(row, options)));
    let widths = compute_column_widths(&rows, body.width.into());
    canvas.draw_lines(body, rows.iter().enumerate().map(|(index, cells)| format_line(cells, &widths, index == 0)));
    if picker.rows.is_empty() {
        canvas.draw_line(body, 1, prose::format_line(Role::Faint, "No character matches."));
    } else {
        canvas.highlight_row(body, 1 + picker.list.selected.saturating_sub(visible.start));
    }
    canvas.draw_scrollbar(area, visible, picker.rows.len());
}

/// Returns the cells of `row` for `options`. The mode column is "escaped" where it would repeat the escape column.
fn format_cells(row: CharacterRow, options: Options) -> RowTexts {
    let mut cells = display::format_reference_cells(row, options);
    if cells[MODE_COLUMN].eq_ignore_ascii_case(&cells[ESCAPE_COLUMN]) {
        cells[MODE_COLUMN] = "escaped".into();
    }
    cells
}

/// Returns the widths that fit `rows` in `available_width`, except for the last column. A width of 0 hides a column.
fn compute_column_widths(rows: &[RowTexts], available_width: usize) -> [usize; PURPOSE_COLUMN] {
    // The minimum widths keep the columns stable while scrolling through ASCII and Latin-1.
    let (min_widths, gap) = if available_width < 100 { ([4, 6, 7, 6, 10], 1) } else { ([6, 9, 9, 7, 10], 2) };
    // A narrow screen displays only the character, its escape, its name and its purpose.
    let column_count = if available_width < 56 { MODE_COLUMN } else { NAME_COLUMN };
    let mut widths = [0; PURPOSE_COLUMN];
    for column in 0..column_count {
        let max_width = rows.iter().map(|cells| display::measure_width(&cells[column])).max().unwrap_or(0);
        widths[column] = max_width.max(min_widths[column]) + gap;
    }
    widths[NAME_COLUMN] = available_width.saturating_sub(widths.iter().sum::<usize>() + PURPOSE_WIDTH).clamp(18, 44);
    widths
}

fn format_line(cells: &RowTexts, widths: &[usize; PURPOSE_COLUMN], is_header: bool) -> Line<'static> {
    let mut line = Line::from(" ");
    for (column, cell) in cells.iter().enumerate() {
        // A long name may extend into an empty purpose column, and is otherwise truncated.
        let text = match column {
            PURPOSE_COLUMN => cell.clone(),
            NAME_COLUMN if cells[PURPOSE_COLUMN].is_empty() => cell.clone(),
            NAME_COLUMN => {
                pad_to_width(&display::truncate_to_width(cell, widths[NAME_COLUMN] - 1), widths[NAME_COLUMN])
            }
            _ if widths[column] == 0 => continue,
            _ => pad_to_width(cell, widths[column]),
        };
        line.push_span(create_span(if is_header { Role::Faint } else { REFERENCE_COLUMNS[column].1 }, text));
    }
    line
}

/// Formats the character of `row` with its untruncated name.
pub fn format_note(row: CharacterRow) -> Line<'static> {
    let mut line = prose::format_line(Role::Strong, &display::format_standalone_char(row.0));
    line.push_span(create_span(Role::Plain, format!("  {}", unicode::describe_char(row.0))));
    line.push_span(create_span(Role::Faint, format!("   {}", row.role())));
    line
}
