//! Finds unencoded values: values that were written without percent-encoding, as in `?q=Tom & Jerry&page=2`.
//!
//! A parameter's value or the payload of a `data:` URI is unencoded if it contains a space, or a double-quoted string
//! inside brackets. No encoder or browser emits either, so `+`, `&`, `#` and `%` can be data in such a value.

use std::{borrow::Cow, ops::Range};

use encoding_rs::Encoding;
use memchr::{memchr, memchr2};

use super::{
    Part, Parts, SchemeFamily,
    quotes::{QUOTES, QuoteScanner},
};
use crate::codec::{self, class::ByteClass, mode::Mode, units};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct UnencodedValue {
    /// Every `+`, `&` and `#` in this range is data.
    pub range: Range<usize>,
    /// Whether each `%` is data. Otherwise each `%` starts an escape.
    pub is_percent_data: bool,
    /// Whether a server would decode `+` in this value as a space.
    pub is_plus_space: bool,
    /// Whether a server would split this value at `&`. False in a `data:` URI.
    is_parameter: bool,
}

impl UnencodedValue {
    /// Returns the first character of the value that a server would misinterpret if `url` were sent unencoded.
    pub fn find_misinterpreted_character(&self, url: &[u8]) -> Option<char> {
        let value = &url[self.range.clone()];
        let is_misread = |&offset: &usize| match value[offset] {
            b'#' => true,
            b'&' => self.is_parameter,
            b'+' => self.is_plus_space,
            b'%' => self.is_percent_data && units::decode_escape_at(value, offset).is_some(),
            _ => false,
        };
        (0..value.len()).find(is_misread).map(|offset| value[offset].into())
    }

    /// Returns `mode`, changed to escape the delimiters that are data in this value.
    pub fn restrict_mode(&self, mode: &Mode) -> Mode {
        let unescaped = mode.safe_set.without(b"+&%");
        mode.with_safe_set(if self.is_percent_data { unescaped } else { unescaped.with(b"%") })
    }
}

/// Returns the unencoded values of `url` in order. `charset` is the encoding of the query's escaped bytes.
pub(crate) fn find_values(url: &[u8], charset: &'static Encoding) -> Vec<UnencodedValue> {
    if memchr2(b' ', b'"', url).is_none() {
        return Vec::new();
    }
    let parts = Parts::of(url);
    let mut parser = UnencodedValueParser { url, quotes: QuoteScanner::new(url), values: Vec::new() };
    if parts.family == SchemeFamily::Data {
        if let Some(comma) = memchr(b',', url) {
            let end = parser.find_value_end(comma + 1, false);
            parser.add_if_unencoded(comma + 1..end, encoding_rs::UTF_8, false, false);
        }
        return parser.values;
    }
    if let Some(query) = parts.get(Part::Query) {
        parser.parse_parameters(query.start, charset, parts.is_plus_space(url, Part::Query));
    }
    if parts.get(Part::Fragment).is_some()
        && let parts = split_url(url, &parser.values)
        && let Some(parameters) = parts.find_parameters(url, Part::Fragment)
    {
        parser.parse_parameters(parameters.start, encoding_rs::UTF_8, parts.is_plus_space(url, Part::Fragment));
    }
    parser.values
}

/// Splits `url` into its parts, treating a `#` in one of `values` as data.
pub(crate) fn split_url(url: &[u8], values: &[UnencodedValue]) -> Parts {
    Parts::of(&mask_number_signs(url, values))
}

pub(super) fn mask_number_signs<'a>(url: &'a [u8], values: &[UnencodedValue]) -> Cow<'a, [u8]> {
    let mut masked = Cow::from(url);
    for value in values {
        if b"#".occurs_in_range(url, value.range.clone()) {
            masked.to_mut()[value.range.clone()].iter_mut().filter(|byte| **byte == b'#').for_each(|byte| *byte = b'_');
        }
    }
    masked
}

struct UnencodedValueParser<'a> {
    url: &'a [u8],
    quotes: QuoteScanner<'a>,
    values: Vec<UnencodedValue>,
}

impl UnencodedValueParser<'_> {
    /// Parses the parameters from `start` to the `#` that ends them, or to the end of the URL.
    fn parse_parameters(&mut self, mut start: usize, charset: &'static Encoding, is_plus_space: bool) {
        loop {
            let mut end = b"=&#".find_from(self.url, start);
            if self.url.get(end) == Some(&b'=') {
                let value_start = end + 1;
                end = self.find_value_end(value_start, true);
                let is_unencoded = self.add_if_unencoded(value_start..end, charset, is_plus_space, true);
                // In an encoded value, a `#` starts the fragment even inside quotes.
                if !is_unencoded && b"#".occurs_in_range(self.url, value_start..end) {
                    return;
                }
            }
            if self.url.get(end) != Some(&b'&') {
                return;
            }
            start = end + 1;
        }
    }

    /// Returns the end offset of the value at `start`, assuming that the value is unencoded.
    fn find_value_end(&mut self, start: usize, is_parameter: bool) -> usize {
        let url = self.url;
        let find_candidate = |offset| [b'&', b'#', QUOTES[0], QUOTES[1], QUOTES[2]].find_from(url, offset);
        let mut offset = find_candidate(start);
        while let Some(&byte) = url.get(offset) {
            let next_offset = match byte {
                b'&' if is_parameter => {
                    let operator_len = if url[offset..].starts_with(b"&&") { 2 } else { 1 };
                    if url.get(offset + operator_len) != Some(&b' ') {
                        break;
                    }
                    offset + operator_len
                }
                b'#' if url[offset - 1] != b' ' && url.get(offset + 1) != Some(&b' ') => break,
                _ => self.quotes.find_string_end(offset).unwrap_or(offset + 1),
            };
            offset = find_candidate(next_offset);
        }
        offset
    }

    fn add_if_unencoded(
        &mut self,
        range: Range<usize>,
        charset: &'static Encoding,
        is_plus_space: bool,
        is_parameter: bool,
    ) -> bool {
        let value = &self.url[range.clone()];
        let is_unencoded = b" ".occurs_in_range(self.url, range.clone())
            || b"\"".occurs_in_range(self.url, range.clone()) && has_string_in_brackets(value);
        if is_unencoded {
            let is_percent_data = !has_only_valid_escapes(value, charset);
            self.values.push(UnencodedValue { range, is_percent_data, is_plus_space, is_parameter });
        }
        is_unencoded
    }
}

fn has_string_in_brackets(value: &[u8]) -> bool {
    let mut quotes = QuoteScanner::new(value);
    let mut depth = 0_usize;
    for (offset, byte) in value.iter().enumerate() {
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            b'"' if depth > 0 && quotes.find_string_end(offset).is_some() => return true,
            _ => {}
        }
    }
    false
}

/// Returns whether every `%` in `value` starts an escape, and the escapes decode to text in `charset`.
fn has_only_valid_escapes(value: &[u8], charset: &'static Encoding) -> bool {
    if !b"%".occurs_in(value) {
        return true;
    }
    if units::find_stray_percents(value).next().is_some() {
        return false;
    }
    // Unescaped text is UTF-8 whatever the charset is, so only ASCII runs with escapes are decoded in `charset`.
    let is_text = |character: char| !character.is_control() || character.is_ascii_whitespace();
    value.split(|byte| !byte.is_ascii()).filter(|chunk| chunk.contains(&b'%')).all(|chunk| {
        let bytes = codec::unescape_to_cow(chunk, &Mode::RFC3986);
        let text = charset.decode_without_bom_handling_and_without_replacement(&bytes);
        text.is_some_and(|text| text.chars().all(is_text))
    })
}
