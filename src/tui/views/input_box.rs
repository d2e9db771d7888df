//! The framed input pane, shared by the views in which the input can be typed.

use ratatui::layout::Rect;

use crate::{
    display::Role,
    tui::{
        state::Session,
        widgets::{Canvas, FrameTitles, Pane, create_span, pane},
    },
};

pub fn update_scroll(session: &mut Session, area: Rect) {
    session.input.top =
        pane::scroll_to_target(session.text().as_bytes(), area, session.input.top, session.input.scroll_target());
}

/// Draws the input in `area` as the focused pane.
pub fn draw_input_box(session: &Session, area: Rect, canvas: &mut Canvas) {
    draw_frame(session, FrameTitles { is_focused: true, ..FrameTitles::default() }, area, canvas)
        .draw_in_box(area, canvas);
}

/// Draws the frame with `titles` around `area`. Returns the input's pane, to which the caller may add marks.
pub fn draw_frame<'a>(session: &'a Session, titles: FrameTitles, area: Rect, canvas: &mut Canvas) -> Pane<'a> {
    let title = match (session.input.is_growing, session.input.editor().is_read_only()) {
        (true, _) => "Input, still arriving",
        (_, true) => "Input, read-only",
        _ => "Input",
    };
    let inner_area = canvas.draw_frame(area, FrameTitles { title, ..titles });
    if session.text().is_empty() {
        canvas.draw_line(inner_area, 0, create_span(Role::Faint, "Type or paste text, or a URL"));
    }
    let pane = Pane::from_editor(session.input.editor(), session.input.top);
    let is_encoded = session.options().is_decoding() || session.options().mode.is_whole_url();
    Pane { is_encoded, cursor: pane.cursor.filter(|_| titles.is_focused), ..pane }
}

/// Returns the key bar's label for [`crate::tui::keys::Action::Flip`].
pub fn get_flip_label(session: &Session) -> &'static str {
    if session.options().is_decoding() { "encode" } else { "decode" }
}
