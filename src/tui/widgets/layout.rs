//! Functions that split screen areas.

use ratatui::layout::{Margin, Rect};

/// Returns the number of rows that a view in `area` reserves for notes.
pub fn get_notes_height(area: Rect) -> u16 {
    match area.height {
        ..3 => 0,
        3..12 => 1,
        12..18 => 2,
        18..34 => 3,
        _ => 5,
    }
}

/// Returns the row of `area` at index `row`, or an empty area if `row` is out of range.
pub fn get_row(area: Rect, row: usize) -> Rect {
    let (_, rest) = split_top_rows(area, row.try_into().unwrap_or(u16::MAX));
    split_top_rows(rest, 1).0
}

/// Returns `area` without its first `width` columns.
pub fn indent_area(area: Rect, width: usize) -> Rect {
    let width = width.min(area.width.into()) as u16;
    Rect { x: area.x + width, width: area.width - width, ..area }
}

/// Splits `area` into its upper part and its last `height` rows.
pub fn split_bottom_rows(area: Rect, height: u16) -> (Rect, Rect) {
    split_top_rows(area, area.height.saturating_sub(height))
}

/// Splits `area` into its first `height` rows and the rest.
pub fn split_top_rows(area: Rect, height: u16) -> (Rect, Rect) {
    let top = Rect { height: height.min(area.height), ..area };
    (top, Rect { y: top.bottom(), height: area.height - top.height, ..area })
}

/// Returns `area` without its border. A very small frame has no border, so its whole `area` is returned.
pub fn get_inner_area(area: Rect) -> Rect {
    if area.width < 8 || area.height < 3 { area } else { area.inner(Margin::new(1, 1)) }
}

pub fn count_inner_rows(area: Rect) -> usize {
    get_inner_area(area).height.into()
}
