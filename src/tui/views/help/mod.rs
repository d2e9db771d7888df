//! Help: the keys of the view that it was opened from, and the purpose of each mode.

mod page;

use ratatui::{layout::Rect, text::Line};

use super::view::{KeyHint, View};
use crate::tui::{
    keys::{Action, Context},
    state::{ActionResult, Reply, Session},
    widgets::{Canvas, FrameTitles, layout},
};

pub struct HelpView {
    /// The context whose keys Help lists.
    subject: Context,
    lines: Vec<Line<'static>>,
    top: usize,
    area: Rect,
}

impl HelpView {
    pub fn new(subject: Context) -> Self {
        Self { subject, lines: Vec::new(), top: 0, area: Rect::ZERO }
    }
}

impl View for HelpView {
    fn context(&self) -> Context {
        Context::HELP
    }

    fn handle_action(&mut self, action: Action, _: &mut Session) -> ActionResult {
        let Some(row_delta) = action.row_delta(layout::count_inner_rows(self.area)) else {
            return Ok(Reply::Unhandled);
        };
        self.top = self.top.saturating_add_signed(row_delta);
        Ok(Reply::Handled)
    }

    fn update(&mut self, session: &mut Session, area: Rect) {
        self.area = area;
        self.lines = page::format_page(self.subject, session, layout::get_inner_area(area).width.into());
        self.top = self.top.min(self.lines.len().saturating_sub(layout::count_inner_rows(area)));
    }

    fn draw(&self, _: &Session, canvas: &mut Canvas) {
        let title = format!("Help for {}", self.subject.format_names());
        let remark = concat!("urlix ", env!("CARGO_PKG_VERSION"));
        let body = canvas
            .draw_frame(self.area, FrameTitles { title: &title, remark, is_focused: true, ..FrameTitles::default() });
        canvas.draw_lines(body, self.lines[self.top..].iter().cloned());
        let end = self.lines.len().min(self.top + usize::from(body.height));
        canvas.draw_scrollbar(self.area, self.top..end, self.lines.len());
    }

    fn key_hints(&self, _: &Session) -> Vec<KeyHint> {
        let has_more = self.top + layout::count_inner_rows(self.area) < self.lines.len();
        if has_more { vec![(Action::PageDown, "more")] } else { Vec::new() }
    }
}
