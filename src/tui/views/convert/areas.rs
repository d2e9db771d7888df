//! Convert's layout. Each pane's height fits its text, and the remaining rows display values and notes.

use ratatui::layout::Rect;

use crate::tui::widgets::{layout, pane};

/// The minimum width at which the input and output panes are laid out side by side.
const MIN_SIDE_BY_SIDE_WIDTH: u16 = 120;
const BORDER_ROWS: u16 = 2;
/// The minimum number of rows available to the two panes together, regardless of the value count.
const MIN_PANE_ROWS: u16 = 10;

#[derive(Clone, Copy, Default)]
pub struct ConvertAreas {
    pub input: Rect,
    pub output: Rect,
    pub below: Rect,
    /// The number of rows of `below` that are reserved for notes.
    pub notes_height: u16,
}

impl ConvertAreas {
    pub fn new(area: Rect, [input_text, output_text]: [&[u8]; 2], has_values: bool, change_count: usize) -> Self {
        let notes_height = layout::get_notes_height(area);
        let free_rows = area.height - notes_height;
        // The panes are limited to half of the height, so that a long URL does not hide its own values.
        let half_height = (area.height / 2).max(MIN_PANE_ROWS).min(free_rows);
        let change_rows = change_count.min(usize::from(free_rows - half_height)) as u16;
        let (panes_area, _) =
            layout::split_top_rows(area, if has_values { half_height } else { free_rows - change_rows });
        let measure_height =
            |text, area: Rect| area.height.min(pane::wrap_in_box(text, area).count_rows(area.height) + BORDER_ROWS);

        let (input, output) = if area.width >= MIN_SIDE_BY_SIDE_WIDTH {
            let left = Rect { width: panes_area.width / 2, ..panes_area };
            let right = layout::indent_area(panes_area, left.width.into());
            let height = measure_height(input_text, left).max(measure_height(output_text, right));
            (Rect { height, ..left }, Rect { height, ..right })
        } else {
            let output_height = measure_height(output_text, panes_area);
            let input_share = (panes_area.height / 2).max(panes_area.height - output_height);
            let (input, rest) =
                layout::split_top_rows(panes_area, measure_height(input_text, panes_area).min(input_share));
            (input, layout::split_top_rows(rest, output_height).0)
        };
        let (_, below) = layout::split_top_rows(area, output.bottom() - area.y);
        Self { input, output, below, notes_height }
    }
}
