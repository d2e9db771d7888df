//! Draws one link of the input as a list row.

use std::borrow::Cow;

use ratatui::layout::Rect;

use crate::{
    Mode, codec,
    display::{self, Role},
    formats::request::keywords::{METHOD, STATUS, URL},
    text::unicode,
    tui::{
        state::Session,
        widgets::{Canvas, create_span},
    },
    walk::Match,
};

/// The maximum escaped length of a character that is one cell wide.
const MAX_BYTES_PER_CELL: usize = 12;

/// Draws the link at `index` in `row`: its line number padded to `digit_count`, its Diff mark and its URL. The URL is
/// decoded, except for escaped delimiters.
pub fn draw_link_row(session: &Session, index: usize, digit_count: usize, row: Rect, canvas: &mut Canvas) {
    let link = &session.index().links[index];
    let text = link.matched.text(session.text().as_bytes());
    let url = if link.matched.is_request() { format_request_line(&link.matched, text).into() } else { Cow::from(text) };
    let url = &url[..unicode::floor_char_boundary(&url, MAX_BYTES_PER_CELL * usize::from(row.width))];
    let readable = codec::unescape_to_cow(url, &const { Mode::RFC3986.keeping(b"%/?#&=+@:") });
    let mark = if session.index().marked == Some(index) { canvas.theme.choose_symbol(" ● ", " * ") } else { "   " };
    let line = vec![
        create_span(Role::Faint, format!(" {:>digit_count$}", link.line)),
        create_span(Role::Delimiter, mark),
        create_span(Role::Plain, display::sanitize_line(&readable)),
    ];
    canvas.draw_line(row, 0, line);
}

/// Formats the request `matched`, whose source is `text`, as in `500  GET      /a`.
fn format_request_line(matched: &Match, text: &[u8]) -> Vec<u8> {
    let [status, method, url] =
        [&STATUS, &METHOD, &URL].map(|keyword| matched.find_keyword_value(text, keyword).unwrap_or_default());
    let status = if status.is_empty() { String::new() } else { format!("{}  ", status.escape_ascii()) };
    let prefix = format!("{status}{:<7}  ", method.escape_ascii().to_string());
    if prefix.trim().is_empty() && url.is_empty() { text.to_vec() } else { [prefix.as_bytes(), &url].concat() }
}
