//! Encodes text that is typed into a decoded link.
//!
//! Typed text is data of the part that it is typed in, escaped in that part's style. Only these become delimiters:
//! `&key=` outside quotes in parameters (`;key=` in matrix parameters), `=` in a key, `/` in a path segment, and
//! `?key=` in a URL without a query.

use std::{cell::LazyCell, ops::Range};

use memchr::{memchr_iter, memchr3_iter, memrchr};

use super::{
    Projection,
    location::{EncodedToken, UrlRole, find_role, get_separator},
};
use crate::{
    Charset, Mode,
    codec::{
        set::{AsciiSet, UNRESERVED},
        units,
    },
    convert::{Options, convert},
    layer::{Child, ChildKind, Escaping, KEY_LITERALS, find_literals},
    uri::{
        Part, Parts,
        quotes::{QUOTES, QuoteScanner, is_opening_quote},
    },
};

/// The maximum number of characters that are scanned for a key.
const MAX_KEY_LEN: usize = 256;

/// Returns the range of `encoded` to replace and its replacement, for typing `typed` over `range`. `changes` are the
/// ranges that earlier edits wrote, and `options` are the decoding options.
pub(super) fn encode_edit(
    encoded: &str,
    mut range: Range<usize>,
    typed: &str,
    changes: &[Range<usize>],
    options: Options,
) -> Result<(Range<usize>, String), String> {
    let bytes = encoded.as_bytes();
    let mut replacement = match EncodedToken::find_token_at(bytes, range.start) {
        _ if typed.is_empty() => String::new(),
        EncodedToken::Plain(_) => return Ok((range, typed.into())),
        EncodedToken::Value(value) => {
            let mode = if options.mode.is_whole_url() { Mode::RFC3986 } else { options.mode };
            let is_lower = uses_lower_hex(&bytes[value]).unwrap_or(mode.is_lower_hex);
            escape_text(typed, mode.escaping(b"%").lower_hex(is_lower), options.charset)?
        }
        EncodedToken::Url { range: url_range, parts } => {
            let url = &encoded[url_range.clone()];
            let start = range.start - url_range.start;
            let following = &url[range.end.min(url_range.end) - url_range.start..];
            let mut encoder = InsertionEncoder::new(url, &parts, start, options);
            // If `&key` was typed and escaped as data, a following `=` turns `&key` into a new parameter.
            if let Some(key_start) = find_typed_delimiter(bytes, range.start, changes).filter(|_| typed.contains('=')) {
                let retyped = Projection::decode(&encoded[key_start..range.start], &options).text().to_owned() + typed;
                let mut key_encoder = InsertionEncoder::new(url, &parts, key_start - url_range.start, options);
                let text = key_encoder.encode(&retyped, following)?;
                if text.starts_with(['&', ';', '?']) {
                    return Ok((key_start..range.end, text));
                }
            }
            encoder.encode(typed, following)?
        }
    };
    // A stray `%` before the edit must not form an escape with the hex digits that follow after the edit.
    if let Some(percent) = find_joined_percent(bytes, &range, &replacement) {
        replacement.insert_str(0, &format!("%25{}", &encoded[percent + 1..range.start]));
        range.start = percent;
    }
    Ok((range, replacement))
}

/// Returns the offset of the last escaped `&`, `;` or `?` before `offset`, in the range of `changes` at `offset`.
fn find_typed_delimiter(encoded: &[u8], offset: usize, changes: &[Range<usize>]) -> Option<usize> {
    let change = changes.iter().find(|change| change.start < offset && offset <= change.end)?;
    let search_start = change.start.max(offset.saturating_sub(3 * MAX_KEY_LEN));
    let is_delimiter = |&start: &usize| matches!(units::decode_escape_at(encoded, start), Some(b'&' | b';' | b'?'));
    (search_start..offset).rfind(is_delimiter)
}

fn find_joined_percent(encoded: &[u8], range: &Range<usize>, replacement: &str) -> Option<usize> {
    let search_start = range.start.saturating_sub("%uD83".len());
    let percent = search_start + memrchr(b'%', &encoded[search_start..range.start])?;
    let following = replacement.bytes().chain(encoded[range.end..].iter().copied()).take("uD83D".len());
    let joined: Vec<u8> = encoded[percent..range.start].iter().copied().chain(following).collect();
    let joined_len = if units::decode_escape_at(&joined, 0).is_some() {
        3
    } else {
        crate::codec::utf16::parse_code_unit_at(&joined, 0).map(|_| 6)?
    };
    (range.start - percent < joined_len).then_some(percent)
}

/// Encodes text that is inserted at one offset of a URL. `role` changes at each delimiter that the text adds.
struct InsertionEncoder<'a> {
    url: &'a str,
    parts: &'a Parts,
    options: Options,
    role: UrlRole,
    /// The range of the segment, key or value whose escaping style is copied. Empty after an inserted delimiter.
    style_range: Range<usize>,
    /// The encoded text of the current value up to the insertion point, which shows whether a quote is open.
    value_prefix: &'a str,
}

impl<'a> InsertionEncoder<'a> {
    fn new(url: &'a str, parts: &'a Parts, offset: usize, options: Options) -> Self {
        let (role, style_range) = find_role(url.as_bytes(), parts, offset);
        let value_prefix = &url[style_range.start..offset];
        Self { url, parts, options, role, style_range, value_prefix }
    }

    /// Encodes `typed`. `following` is the rest of the URL, which may complete a `&key=`.
    fn encode(&mut self, typed: &str, following: &str) -> Result<String, String> {
        // A long value is decoded only if `typed` contains a possible delimiter.
        let (value_prefix, options) = (self.value_prefix, self.options);
        let is_quoted = LazyCell::new(|| mark_quoted_bytes(Projection::decode(value_prefix, &options).text(), typed));
        let can_add_query =
            self.parts.get(Part::Query).is_none() && (following.is_empty() || following.starts_with('#'));
        let mut encoded = String::new();
        let mut data_start = 0;
        for (offset, byte) in typed.bytes().enumerate() {
            let precedes_key = || starts_with_key(&typed[offset + 1..], following);
            let next_role = match (byte, self.role) {
                (_, UrlRole::Key(part) | UrlRole::Value(part))
                    if byte == get_separator(part) && precedes_key() && !is_quoted[offset] =>
                {
                    UrlRole::Key(part)
                }
                (b'=', UrlRole::Key(part)) => UrlRole::Value(part),
                (b'/', UrlRole::Segment | UrlRole::Authority) => UrlRole::Segment,
                (b'?', UrlRole::Segment | UrlRole::Authority | UrlRole::Value(Part::Path))
                    if can_add_query && precedes_key() && !is_quoted[offset] =>
                {
                    UrlRole::Key(Part::Query)
                }
                _ => continue,
            };
            encoded += &self.escape_data(&typed[data_start..offset])?;
            encoded.push(byte.into());
            data_start = offset + 1;
            self.role = next_role;
            self.style_range = 0..0;
        }
        Ok(encoded + &self.escape_data(&typed[data_start..])?)
    }

    fn escape_data(&self, text: &str) -> Result<String, String> {
        let url = self.url.as_bytes();
        let find_style = |kind, escaping| find_literals(url, &Child::new(kind, self.style_range.clone(), escaping));
        let literals = match self.role {
            UrlRole::Authority => AsciiSet::EMPTY.with(b":@[]"),
            UrlRole::UserInfo(part) => find_style(ChildKind::Part(part), Escaping::Percent),
            UrlRole::Segment => find_style(ChildKind::Segment(1), Escaping::Form),
            UrlRole::Key(part) => find_style(ChildKind::Parameter(part), Escaping::Form).union(KEY_LITERALS),
            UrlRole::Value(part) => find_style(ChildKind::Parameter(part), Escaping::Form),
            UrlRole::Fragment => find_style(ChildKind::Part(Part::Fragment), Escaping::Percent).without(b"+&=?"),
        };
        let is_lower = uses_lower_hex(&url[self.style_range.clone()]).or_else(|| uses_lower_hex(url));
        let base = if self.options.mode.is_utf16() { self.options.mode } else { Mode::RFC3986 };
        let mut mode = base
            .with_safe_set(UNRESERVED.union(literals))
            .lower_hex(is_lower.unwrap_or(self.options.mode.is_lower_hex));
        if self.uses_plus_for_space() {
            mode = mode.with_plus_as_space();
        }
        let charset = if self.role == UrlRole::Authority { Charset::UTF_8 } else { self.options.charset };
        escape_text(text, mode, charset)
    }

    /// Returns whether a space is encoded as `+`, based on the current value or else on the other parameters.
    fn uses_plus_for_space(&self) -> bool {
        let (UrlRole::Key(part) | UrlRole::Value(part)) = self.role else { return false };
        let parameters = self.parts.get(part).unwrap_or_default();
        let find_style = |range: Range<usize>| match &self.url[range] {
            text if text.contains('+') => Some(true),
            text => text.contains("%20").then_some(false),
        };
        let is_form_body = parameters == (0..self.url.len());
        self.options.mode.is_plus_space
            && part != Part::Path
            && find_style(self.style_range.clone()).or_else(|| find_style(parameters)).unwrap_or(is_form_body)
    }
}

/// Returns for each byte of `typed`, which follows `prefix`, whether it is inside a quoted string.
fn mark_quoted_bytes(prefix: &str, typed: &str) -> Vec<bool> {
    let text = [prefix.as_bytes(), typed.as_bytes()].concat();
    let mut quotes = QuoteScanner::new(&text);
    let mut is_quoted = vec![false; text.len()];
    for offset in memchr3_iter(QUOTES[0], QUOTES[1], QUOTES[2], &text) {
        if !is_quoted[offset] && is_opening_quote(&text, offset) {
            // An unterminated string extends to the end of `text`, since it is still being typed.
            is_quoted[offset..quotes.find_string_end(offset).unwrap_or(text.len())].fill(true);
        }
    }
    is_quoted.split_off(prefix.len())
}

/// Returns whether `typed`, continued by the encoded text `following`, starts with `key=`.
fn starts_with_key(typed: &str, following: &str) -> bool {
    let is_key_character = |character: char| character.is_alphanumeric() || "-._~[]$:".contains(character);
    let mut characters = typed.chars().chain(following.chars()).take(MAX_KEY_LEN);
    characters.next().is_some_and(is_key_character)
        && characters.find(|&character| !is_key_character(character)) == Some('=')
}

/// Returns whether the first hex letter in the escapes of `text` is lowercase, or `None` if there is no hex letter.
fn uses_lower_hex(text: &[u8]) -> Option<bool> {
    let escapes = memchr_iter(b'%', text).filter(|&offset| units::decode_escape_at(text, offset).is_some());
    escapes
        .flat_map(|offset| &text[offset + 1..offset + 3])
        .find(|digit| digit.is_ascii_alphabetic())
        .map(u8::is_ascii_lowercase)
}

fn escape_text(text: &str, mode: Mode, charset: Charset) -> Result<String, String> {
    if text.is_empty() {
        return Ok(String::new());
    }
    let converted = convert(text.as_bytes(), Options { mode, charset, ..Options::default() });
    match converted.error.or(converted.warning) {
        Some(error) => Err(format!("Nothing was changed: {}.", error.problem)),
        None => Ok(String::from_utf8_lossy_owned(converted.output)),
    }
}
