//! Finding the end of a value in text of unknown syntax. The value may be quoted, in brackets, a word or a phrase.

use std::{mem, ops::Range};

use super::{MASK, QUOTED_MASK, create_mask, labels, properties};
use crate::{
    codec::{class::ByteClass, set::UNRESERVED},
    layer::Edit,
    text::brackets::BracketCounter,
};

/// Unquoted values that are never secret.
const LITERALS: &[&[u8]] = &[b"true", b"false", b"null", b"None", b"True", b"False"];

/// Where an unquoted value ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueExtent {
    Word,
    /// At the end of its line or of the enclosing string, or at the next key or flag.
    Phrase,
    /// Like `Phrase`, but also at `, `, as in YAML's `{a: two words, b: c}`.
    Item,
    /// Like `Phrase`, but past other keys, as in a header's value.
    Line,
    /// At the end of its line, or at a comment.
    RestOfLine,
}

pub(super) struct QuotedString {
    /// The span of the opening quote, which may be tripled or escaped.
    quote: Range<usize>,
    pub content: Range<usize>,
    /// The offset after the closing quote. A string that is not closed ends with its line.
    pub end: usize,
}

/// Masks the value at `start` in `text`, which ends by `extent` if it is unquoted. In brackets that start with a
/// string, only the scalars are masked.
pub(super) fn mask_value(text: &[u8], start: usize, extent: ValueExtent) -> Vec<Edit> {
    // Go prints `[]string{"a"}`.
    let bracket = start + if text[start..].starts_with(b"[]string{") { "[]string".len() } else { 0 };
    let content = text.get(bracket + 1..).unwrap_or_default().trim_ascii_start();
    if matches!(text.get(bracket), Some(b'[' | b'{' | b'('))
        && matches!(content, [] | [b'"' | b'\'' | b'\\' | b'{' | b'[' | b']' | b'}' | b'#', ..])
    {
        let mut edits = Vec::new();
        mask_bracket_contents(text, bracket, 0, &mut edits);
        return edits;
    }
    let span = find_span(text, start, extent);
    // A number under a quoted key is in JSON or in source code, so its mask needs quotes.
    let has_quoted_key =
        matches!(text[..start].trim_ascii_end(), [key @ .., b':' | b','] if key.trim_ascii_end().ends_with(b"\""));
    match &text[span.clone()] {
        _ if span.start > start => vec![create_mask(span)],
        word if LITERALS.contains(&word) => Vec::new(),
        word if has_quoted_key && word.iter().all(u8::is_ascii_digit) => vec![Edit::new(span, QUOTED_MASK)],
        _ => vec![create_mask(span)],
    }
}

/// Returns the span of the value at `start` in `text`, without its quotes. `extent` applies if it is unquoted.
pub(super) fn find_span(text: &[u8], start: usize, extent: ValueExtent) -> Range<usize> {
    match parse_string(text, start) {
        Some(string) => string.content,
        None if extent == ValueExtent::RestOfLine => start..find_line_value_end(text, start),
        None => start..find_unquoted_end(text, start, extent),
    }
}

/// Parses the string that opens at `start`, up to the end of its line.
pub(super) fn parse_string(text: &[u8], start: usize) -> Option<QuotedString> {
    let start = start + usize::from(matches!(text[start..], [b'$' | b'b' | b'r' | b'u', b'\'' | b'"', ..]));
    let backslash_count = text[start..].iter().take(7).take_while(|&&byte| byte == b'\\').count();
    let quote_start = start + backslash_count;
    let quote_byte = *text.get(quote_start).filter(|byte| b"\"'`".contains(byte))?;
    let quote_count = match text[quote_start..].iter().take(4).take_while(|&&byte| byte == quote_byte).count() {
        // A CSV cell doubles its quotes.
        2 if text.get(start + 2).is_some_and(|&next| !is_separator(next)) => 2,
        3 => 3,
        _ => 1,
    };
    let quote = start..quote_start + quote_count;
    let (content_end, end) = match find_closing_quote(text, quote.end, &text[quote.clone()]) {
        Some(offset) => (offset, offset + quote.len()),
        None => [b"\r\n".find_from(text, quote.end); 2].into(),
    };
    Some(QuotedString { content: quote.end..content_end, quote, end })
}

/// Returns the offset at which `quote` closes the string whose content continues at `start`, or `None` if the line ends
/// first.
pub(super) fn find_closing_quote(text: &[u8], start: usize, quote: &[u8]) -> Option<usize> {
    /// How shells, SQL and YAML write a quote inside a string.
    const EMBEDDED_QUOTES: [&[u8]; 4] = [br"'\''", br#"'"'"'"#, b"''", b"\"\""];
    let quote_byte = *quote.last()?;
    let mut offset = start;
    loop {
        offset = [quote_byte, b'\\', b'\n', b'\r'].find_from(text, offset);
        let rest = &text[offset..];
        let embedded_quote = EMBEDDED_QUOTES
            .into_iter()
            .find(|embedded| offset > start && embedded[..1] == *quote && rest.starts_with(embedded));
        offset += match (rest, embedded_quote) {
            ([] | [b'\n' | b'\r', ..], _) => return None,
            (_, Some(embedded)) => embedded.len(),
            _ if rest.starts_with(quote) => return Some(offset),
            ([b'\\', b'\\' | b'"' | b'\'', ..], _) => 2,
            _ => 1,
        };
    }
}

/// Returns the opening quote of the string at `start`, if the string continues after `line`.
pub(super) fn find_open_quote(line: &[u8], start: usize) -> Option<Vec<u8>> {
    let string = parse_string(line, start)?;
    let quote = &line[string.quote];
    // In a shell, YAML and TOML, a backslash does not escape a single quote.
    let is_closed = string.end > string.content.end || quote == b"'" && line[string.content].ends_with(b"\\'");
    (!is_closed).then(|| quote.to_vec())
}

pub(super) fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b",;)]}|>".contains(&byte)
}

/// Whether `text` starts with `key=`.
pub(super) fn starts_with_pair(text: &[u8]) -> bool {
    let len = text.iter().take(64).take_while(|&&byte| const { UNRESERVED.with(b"%[]") }.contains(byte)).count();
    len > 0 && text[len - 1] != b'.' && text.get(len) == Some(&b'=')
}

/// Returns the end of a value that extends to the end of its line, excluding any comment, separator or line
/// continuation.
fn find_line_value_end(text: &[u8], start: usize) -> usize {
    let line = &text[start..b"\r\n".find_from(text, start)];
    if line.starts_with(b"# ") {
        return start;
    }
    let comment_start = line.array_windows().position(|pair| matches!(pair, [b' ' | b'\t', b'#']));
    let value = line[..comment_start.unwrap_or(line.len())].trim_ascii_end();
    start + value.trim_suffix(b"\\").trim_ascii_end().trim_suffix(b",").trim_suffix(b";").len()
}

fn find_unquoted_end(text: &[u8], start: usize, extent: ValueExtent) -> usize {
    let is_header = extent == ValueExtent::Line;
    let is_collection = matches!(text[start..], [b'[' | b'{', ..]);
    let mut brackets = BracketCounter::default();
    // A cookie's value may have quotes of its own.
    let mut is_in_quotes = false;
    let is_value_end = |&offset: &usize| {
        let after = &text[offset + 1..];
        let precedes_separator =
            after.first().is_none_or(|&next| is_separator(next) || b"\"'".contains(&next) || after.starts_with(b"/>"));
        match text[offset] {
            b'\n' | b'\r' | b'\t' => true,
            b' ' | b',' if is_collection && brackets.depths != [0; 3] => false,
            b' ' => {
                extent == ValueExtent::Word
                    || !is_header && starts_with_pair(after)
                    || matches!(
                        after,
                        [b'-', b'-' | b'a'..=b'z', ..]
                            | [b'.', b'/', ..]
                            | [b'#' | b'|' | b'=', b' ', ..]
                            | [b'&', b'&', ..]
                            | [b'\\']
                            | [b'\\', b'\n' | b'\r', ..]
                    )
            }
            b'"' | b'\'' | b'`' => {
                let is_inner_quote = mem::replace(&mut is_in_quotes, false);
                is_in_quotes = !is_inner_quote && is_header && text[..offset].ends_with(b"=") && !precedes_separator;
                precedes_separator && !is_inner_quote
            }
            b'\\' => {
                matches!(after, [] | [b'\n' | b'\r' | b'"' | b'\'', ..])
                    || is_header && matches!(after, [b'r' | b'n', ..])
            }
            b',' if offset == start || extent == ValueExtent::Item && after.starts_with(b" ") => true,
            b';' if extent != ValueExtent::Word && !is_header && properties::starts_with_property(after) => true,
            b',' | b';' | b'&' if starts_with_pair(after) => !is_header,
            b',' | b';' => {
                after.is_empty()
                    || extent == ValueExtent::Word && matches!(after, [b' ' | b'"' | b'\'', ..])
                    || matches!(after, [b'\n' | b'\r', ..])
            }
            b'<' => after.starts_with(b"/") || after.starts_with(b"br"),
            byte => !brackets.update_depths(byte) && precedes_separator,
        }
    };
    let end = (start..text.len()).find(is_value_end).unwrap_or(text.len());
    start + text[start..end].trim_ascii_end().len()
}

/// Masks the scalars from `offset` on, but not their keys, until `depth` open brackets and any that open here have
/// closed. Returns the bracket depth at the end of `text`.
pub(super) fn mask_bracket_contents(text: &[u8], mut offset: usize, mut depth: usize, edits: &mut Vec<Edit>) -> usize {
    let mut key = &b""[..];
    while offset < text.len() {
        let Some((content, end)) = parse_scalar(text, offset) else {
            match text[offset] {
                b'[' | b'{' | b'(' => depth += 1,
                b']' | b'}' | b')' if depth <= 1 => return 0,
                b']' | b'}' | b')' => depth -= 1,
                b'#' => offset = b"\n".find_from(text, offset),
                b'\\' if text.get(offset + 1).is_some_and(u8::is_ascii_alphabetic) => offset += 1,
                _ => {}
            }
            offset += 1;
            continue;
        };
        if matches!(text[end..].trim_ascii_start(), [b':' | b'=', ..]) {
            key = &text[content];
        } else if !labels::is_description(mem::take(&mut key)) {
            let is_quoted = content.start > offset;
            let replacement =
                if is_quoted { Some(MASK) } else { choose_word_mask(&text[content.clone()], &text[end..]) };
            edits.extend(replacement.map(|replacement| Edit::new(content, replacement)));
        }
        offset = end;
    }
    depth
}

/// Returns the content and the end of the string or the unquoted word at `start`, inside brackets.
fn parse_scalar(text: &[u8], start: usize) -> Option<(Range<usize>, usize)> {
    if let Some(string) = parse_string(text, start) {
        return Some((string.content, string.end));
    }
    let is_word_byte = |byte: &&u8| !byte.is_ascii_whitespace() && !b",:=[]{}()\"'`\\".contains(byte);
    let end = start + text[start..].iter().take_while(is_word_byte).count();
    (end > start && text[start] != b'#').then_some((start..end, end))
}

/// Returns the mask of an unquoted `word` in brackets. Literals, fractions, operators, types and functions get `None`.
fn choose_word_mask(word: &[u8], after: &[u8]) -> Option<&'static [u8]> {
    if str::from_utf8(word).is_ok_and(|word| word.parse::<f64>().is_ok()) {
        return word.trim_prefix(b"-").iter().all(u8::is_ascii_digit).then_some(QUOTED_MASK);
    }
    let is_code = matches!(after, [b'(' | b'{', ..]) || word.iter().all(u8::is_ascii_punctuation);
    (!is_code && !LITERALS.contains(&word)).then_some(MASK)
}
