//! Formats messages as lines. Messages may quote the user's text, so control characters are replaced by placeholders.

use ratatui::text::Line;

use super::canvas::create_span;
use crate::{
    display::{self, Role},
    text::unicode,
};

/// Messages are truncated to this many bytes, which is more than a screen can display.
const MAX_MESSAGE_LEN: usize = 2048;

/// Formats `text` as one line in the style of `role`, with a left margin.
pub fn format_line(role: Role, text: &str) -> Line<'static> {
    create_span(role, format!(" {}", sanitize_text(text))).into()
}

/// Formats `text` in the style of `role`, wrapped at `width`.
pub fn format_paragraph(role: Role, text: &str, width: usize) -> Vec<Line<'static>> {
    wrap_text(text, width.saturating_sub(1)).iter().map(|row| format_line(role, row)).collect()
}

pub fn wrap_text(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&sanitize_text(text), options).into_iter().map(String::from).collect()
}

/// Returns `text` with placeholders for control characters, truncated to [`MAX_MESSAGE_LEN`].
pub fn sanitize_text(text: &str) -> String {
    sanitize_prefix(text.as_bytes(), MAX_MESSAGE_LEN)
}

/// Returns up to `max_len` bytes of `text` as one line, with placeholders for control characters and `…` if truncated.
pub fn sanitize_prefix(text: &[u8], max_len: usize) -> String {
    let end = unicode::floor_char_boundary(text, max_len);
    display::sanitize_line(&text[..end]).into_owned() + if end < text.len() { "…" } else { "" }
}
