//! Indents and highlights JSON in the value editor, and restores the original white space when the edit is applied.

use std::ops::Range;

use ratatui::style::Style;

use crate::{
    display::Role,
    formats::json,
    tui::{editor::diff::diff_tokens, widgets::get_style},
};

const INDENT: &str = "  ";
/// Deeper levels are not indented further, so that the text grows at most linearly.
const MAX_INDENT_DEPTH: usize = 16;

/// Returns the ranges of the strings, punctuation and literals of `text`, which need not be valid.
fn iter_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let ends_literal = |byte: &u8| byte.is_ascii_whitespace() || b"{}[],:\"".contains(byte);
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = bytes.len() - bytes[end..].trim_ascii_start().len();
        end = match bytes.get(start)? {
            b'"' => bytes.len().min(json::find_string_end(bytes, start + 1) + 1),
            byte if ends_literal(byte) => start + 1,
            _ => bytes[start..].iter().position(ends_literal).map_or(bytes.len(), |len| start + len),
        };
        Some(start..end)
    })
}

/// Returns the valid `document` with each member and item on a line of its own.
pub fn indent_json(document: &str) -> String {
    let mut indented = String::new();
    let mut depth = 0;
    let mut previous = "";
    for token in iter_tokens(document).map(|range| &document[range]) {
        let follows_opening = matches!(previous, "{" | "[");
        let is_closing = matches!(token, "}" | "]");
        depth = depth + usize::from(follows_opening) - usize::from(is_closing);
        if follows_opening != is_closing || previous == "," {
            indented.push('\n');
            indented += &INDENT.repeat(depth.min(MAX_INDENT_DEPTH));
        } else if previous == ":" {
            indented.push(' ');
        }
        indented += token;
        previous = token;
    }
    indented
}

/// Returns the tokens of `edited` with the white space of `original`. New tokens follow the original's style.
pub fn restore_white_space(original: &str, edited: &str) -> String {
    let ranges: Vec<_> = iter_tokens(original).collect();
    let old_tokens: Vec<_> = ranges.iter().map(|range| &original[range.clone()]).collect();
    let new_tokens: Vec<_> = iter_tokens(edited).map(|range| &edited[range]).collect();
    let get_start = |index: usize| ranges.get(index).map_or(original.len(), |range| range.start);
    let get_gap_after = |index: usize| &original[ranges[index].end..get_start(index + 1)];
    let [comma_gap, colon_gap] =
        [",", ":"].map(|delimiter| old_tokens.iter().position(|&token| token == delimiter).map(get_gap_after));

    let mut restored = String::new();
    let mut copied_len = 0;
    for change in diff_tokens(&old_tokens, &new_tokens) {
        restored += &original[copied_len..get_start(change.old.start)];
        let is_one_for_one = change.old.len() == change.new.len();
        for (index, &token) in new_tokens[change.new].iter().enumerate() {
            restored += token;
            restored += match token {
                _ if is_one_for_one => get_gap_after(change.old.start + index),
                "," => comma_gap.or(colon_gap).unwrap_or_default(),
                ":" => colon_gap.or(comma_gap).unwrap_or_default(),
                _ => "",
            };
        }
        copied_len = get_start(change.old.end);
    }
    restored + &original[copied_len..]
}

/// The offset and message of a JSON syntax error.
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

/// Returns the first JSON syntax error in `text`. A single line without an outer bracket is accepted as plain text.
pub fn find_syntax_error(text: &str) -> Option<SyntaxError> {
    let trimmed = text.trim();
    if !trimmed.starts_with(['{', '[']) && !trimmed.ends_with(['}', ']']) && !trimmed.contains('\n') {
        return None;
    }
    let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
    let offset = json::find_error_offset(text.as_bytes(), &error).unwrap_or(text.len());
    // The line comes first, since a narrow screen truncates the message.
    let description = error.to_string();
    let (reason, location) = description.rsplit_once(" at line ").unwrap_or((&description, ""));
    let message = format!("Not valid JSON at line {location}: {reason}.");
    Some(SyntaxError { offset: text.floor_char_boundary(offset), message })
}

/// Returns the styles of the tokens of `text` that overlap `visible`.
pub fn highlight_json(text: &str, visible: Range<usize>) -> Vec<(Range<usize>, Style)> {
    // A string cannot span lines, so tokenizing can start at any line.
    let line_start = text[..text.floor_char_boundary(visible.start)].rfind('\n').map_or(0, |end| end + 1);
    let tokens = iter_tokens(&text[line_start..]).map(|range| line_start + range.start..line_start + range.end);
    let get_role = |range: &Range<usize>| match text.as_bytes()[range.start] {
        b'"' if text[range.end..].trim_start().starts_with(':') => Role::Delimiter,
        b'"' => Role::Label,
        b'{' | b'}' | b'[' | b']' | b',' | b':' => Role::Plain,
        _ => Role::Escape,
    };
    let visible_tokens =
        tokens.skip_while(|range| range.end <= visible.start).take_while(|range| range.start < visible.end);
    visible_tokens.map(|range| (range.clone(), get_style(get_role(&range)))).collect()
}
