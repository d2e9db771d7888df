//! Drawing primitives for lines, frames and scrollbars.

use std::{borrow::Cow, num::NonZeroU16, ops::Range};

use ratatui::{
    buffer::{Buffer, CellDiffOption, CellWidth},
    layout::{Position, Rect},
    style::{Color, Style},
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, Widget},
};

use super::layout::{self, get_row};
use crate::{
    Mode,
    display::{self, Role},
};

pub const SELECTED: Style = Style::new().fg(Color::Reset).not_dim().reversed();

/// The terminal's display capabilities.
#[derive(Clone, Copy)]
pub struct Theme {
    pub has_color: bool,
    /// The Linux console's fonts have square corners and few arrows.
    pub is_console: bool,
}

impl Default for Theme {
    fn default() -> Self {
        Self { has_color: true, is_console: false }
    }
}

impl Theme {
    pub fn from_environment() -> Self {
        Self {
            has_color: display::is_colour_enabled(),
            is_console: std::env::var_os("TERM").is_some_and(|name| name == "linux"),
        }
    }

    pub fn choose_symbol(self, default_symbol: &'static str, console_symbol: &'static str) -> &'static str {
        if self.is_console { console_symbol } else { default_symbol }
    }
}

/// The labels on a frame's border. All except the title are omitted if they do not fit.
#[derive(Clone, Copy, Default)]
pub struct FrameTitles<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    /// If set, the border lists the modes and highlights this one.
    pub mode: Option<Mode>,
    pub remark: &'a str,
    /// The left and right labels on the bottom border.
    pub footer: [&'a str; 2],
    pub is_focused: bool,
}

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
    pub cursor: Option<Position>,
}

impl Canvas<'_> {
    /// Draws `line` at index `row` of `area`, truncated with `…` if it does not fit.
    pub fn draw_line<'a>(&mut self, area: Rect, row: usize, line: impl Into<Line<'a>>) {
        let line = line.into();
        let area = get_row(area, row);
        if area.is_empty() {
            return;
        }
        let is_truncated = measure_line(&line) > area.width.into();
        let mut remaining_area = Rect { width: area.width - u16::from(is_truncated), ..area };
        for span in &line {
            if !self.write_text(&mut remaining_area, &span.content, line.style.patch(span.style)) {
                break;
            }
        }
        if is_truncated {
            remaining_area.width += 1;
            self.write_text(&mut remaining_area, "… ", Style::new());
        }
    }

    /// Draws `text` in `style` at the start of `remaining_area`, and removes the used cells from that area. Returns
    /// whether all of `text` fit.
    pub fn write_text(&mut self, remaining_area: &mut Rect, text: &str, style: Style) -> bool {
        for (symbol, width) in display::iter_symbols(text) {
            if width > remaining_area.width.into() {
                return false;
            }
            let Some(cells) = NonZeroU16::new(width as u16).filter(|_| !symbol.contains(char::is_control)) else {
                continue;
            };
            let symbol = match symbol {
                "↵" => self.theme.choose_symbol("↵", "¶"),
                "⇥" => self.theme.choose_symbol("⇥", "→"),
                _ => symbol,
            };
            // ratatui counts two cells for a half-width sound mark, and would hide the character after it.
            let diff = if symbol.cell_width() == cells.get() {
                CellDiffOption::None
            } else {
                CellDiffOption::ForcedWidth(cells)
            };
            self.buffer[(remaining_area.x, remaining_area.y)].set_symbol(symbol).set_style(style).set_diff_option(diff);
            for x in remaining_area.x + 1..remaining_area.x + cells.get() {
                self.buffer[(x, remaining_area.y)].reset();
            }
            *remaining_area = layout::indent_area(*remaining_area, width);
        }
        true
    }

    /// Draws as many of `lines` as fit in `area`.
    pub fn draw_lines<'a>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'a>>) {
        for (row, line) in lines.into_iter().take(area.height.into()).enumerate() {
            self.draw_line(area, row, line);
        }
    }

    /// Draws `line` right-aligned in the first row of `area`.
    pub fn draw_line_right_aligned(&mut self, area: Rect, line: Line) {
        let gap = usize::from(area.width).saturating_sub(measure_line(&line));
        self.draw_line(layout::indent_area(area, gap), 0, line);
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
    }

    /// Draws a border with `titles` around `area`, and returns the inner area.
    pub fn draw_frame(&mut self, area: Rect, titles: FrameTitles) -> Rect {
        let inner_area = layout::get_inner_area(area);
        if inner_area == area {
            return area;
        }
        let corners = if self.theme.is_console { BorderType::Plain } else { BorderType::Rounded };
        let border = get_style(if titles.is_focused { Role::Escape } else { Role::Faint });
        Block::bordered().border_type(corners).border_style(border).render(area, self.buffer);

        let mut heading = format_caption(if titles.is_focused { Role::Strong } else { Role::Plain }, titles.title);
        if !titles.subtitle.is_empty() {
            heading.extend([Span::styled("─", border), create_span(Role::Label, format!(" {} ", titles.subtitle))]);
        }
        if let Some(mode) = titles.mode {
            heading.push_span(Span::styled("─", border));
            heading
                .extend(format_mode_tabs(mode, usize::from(inner_area.width).saturating_sub(measure_line(&heading))));
        }
        self.draw_border_row(Rect { y: area.y, height: 1, ..inner_area }, heading, titles.remark);
        let [left, right] = titles.footer;
        let left = if display::measure_width(left) + 2 <= inner_area.width.into() { left } else { "" };
        self.draw_border_row(
            Rect { y: inner_area.bottom(), height: 1, ..inner_area },
            format_caption(Role::Faint, left),
            right,
        );
        inner_area
    }

    fn draw_border_row(&mut self, row: Rect, left: Line, remark: &str) {
        let remark = format_caption(Role::Faint, remark);
        if measure_line(&left) + measure_line(&remark) < row.width.into() {
            self.draw_line_right_aligned(row, remark);
        }
        self.draw_line(row, 0, left);
    }

    /// Draws a scrollbar for the `visible` range of `total` items on the right border of `area`, unless all are
    /// visible.
    pub fn draw_scrollbar(&mut self, area: Rect, visible: Range<usize>, total: usize) {
        let track = layout::get_inner_area(area);
        if track != area && visible.len() < total {
            let map_to_row = |offset: usize| (offset as u64 * u64::from(track.height) / total as u64) as u16;
            let start = map_to_row(visible.start).min(track.height - 1);
            for row in start..map_to_row(visible.end).clamp(start + 1, track.height) {
                self.buffer[(track.right(), track.y + row)].set_symbol(self.theme.choose_symbol("┃", "█"));
            }
        }
    }

    pub fn highlight_row(&mut self, area: Rect, row: usize) {
        self.buffer.set_style(get_row(area, row), SELECTED);
    }
}

/// Formats `text` as a border label in the style of `role`, without inheriting the border's style.
fn format_caption(role: Role, text: &str) -> Line<'static> {
    if text.is_empty() {
        Line::default()
    } else {
        Line::from(create_span(role, format!(" {text} "))).style(Style::reset())
    }
}

/// Returns tabs for the main modes with `current` highlighted, or only `current` if they exceed `available_width`.
fn format_mode_tabs(current: Mode, available_width: usize) -> Line<'static> {
    let format_current_tab = || Span::styled(format!(" {current} "), get_style(Role::Escape).bold().reversed());
    let format_tab = |mode: Mode| {
        if mode.has_same_id(current) { format_current_tab() } else { create_span(Role::Faint, format!(" {mode} ")) }
    };
    let all_tabs = Line::from_iter(Mode::MAIN.map(format_tab));
    let is_main = Mode::MAIN.iter().any(|mode| mode.has_same_id(current));
    if is_main && measure_line(&all_tabs) <= available_width { all_tabs } else { format_current_tab().into() }
}

pub fn measure_line(line: &Line) -> usize {
    line.iter().map(|span| display::measure_width(&span.content)).sum()
}

pub fn create_span<'a>(role: Role, text: impl Into<Cow<'a, str>>) -> Span<'a> {
    Span::styled(text, get_style(role))
}

pub fn get_style(role: Role) -> Style {
    role.style().into()
}
