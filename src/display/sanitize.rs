//! Replaces characters that are unsafe or invisible in a terminal.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use crate::{
    codec::{self, mode::Mode},
    text::unicode,
};

/// Decides whether to escape a character, given the text before and after it.
type EscapePredicate = fn(&str, char, &str) -> bool;

/// Percent-encodes the control characters, bidi overrides and invalid UTF-8 in `bytes`.
pub fn sanitize_for_terminal(bytes: &[u8]) -> Cow<'_, str> {
    escape_if(bytes, |_, character, _| unicode::is_terminal_unsafe(character))
}

/// Sanitizes `bytes` for one line of a listing: line breaks and unnecessary invisible characters are also escaped.
#[inline]
pub fn sanitize_line(bytes: &[u8]) -> Cow<'_, str> {
    escape_if(bytes, |before, character, after| {
        unicode::is_invisible(character)
            && !unicode::is_required_in_context(before.chars().next_back(), character, after.chars().next())
    })
}

/// Percent-encodes only the invalid UTF-8 in `bytes`, for JSON output.
pub fn escape_invalid_utf8(bytes: &[u8]) -> Cow<'_, str> {
    escape_if(bytes, |_, _, _| false)
}

#[inline]
fn escape_if(bytes: &[u8], should_escape: EscapePredicate) -> Cow<'_, str> {
    match as_visible_str(bytes) {
        Some(text) => text.into(),
        None => escape_matching_chars(bytes, should_escape).into(),
    }
}

fn as_visible_str(bytes: &[u8]) -> Option<&str> {
    let text = str::from_utf8(bytes).ok()?;
    (unicode::is_printable_ascii(bytes) || !text.chars().any(unicode::is_invisible)).then_some(text)
}

fn escape_matching_chars(bytes: &[u8], should_escape: EscapePredicate) -> String {
    let mut output = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let text = chunk.valid();
        for (offset, character) in text.char_indices() {
            let end = offset + character.len_utf8();
            if should_escape(&text[..offset], character, &text[end..]) {
                output += &codec::escape_to_string(&text.as_bytes()[offset..end], &Mode::ALL);
            } else {
                output.push(character);
            }
        }
        output += &codec::escape_to_string(chunk.invalid(), &Mode::ALL);
    }
    output
}

/// Returns a short, visible placeholder for `character`, such as `^[` or `<200B>`.
pub fn format_placeholder(character: char) -> String {
    match u8::try_from(character) {
        Ok(control @ (..b' ' | 0x7F)) => format!("^{}", char::from(control ^ 0x40)),
        _ => format!("<{:04X}>", u32::from(character)),
    }
}

/// Formats `character` for display in isolation, as in the reference table. A zero-width mark is drawn on `◌`.
pub fn format_standalone_char(character: char) -> String {
    match character.to_string() {
        _ if unicode::is_invisible(character) => format_placeholder(character),
        text if text.width() == 0 => format!("◌{text}"),
        text => text,
    }
}
