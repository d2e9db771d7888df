//! Detects the conversion direction and mode for an input text.

use std::ops::Range;

use crate::{
    Mode,
    codec::{
        self,
        find::find_first_non_member,
        set::{QUERY, UNRESERVED},
        units::{self, DecodedUnit, UnitValue},
    },
    convert::Direction,
    text::lines,
    tui::editor::MAX_EDITABLE_LEN,
    uri::{
        Part, Parts,
        heuristics::{is_base64, looks_like_authority},
        is_absolute, is_key, pairs, request_line, unencoded, url_line,
    },
};

/// The maximum number of input bytes that are sampled for detection.
const SAMPLE_LEN: usize = 16 << 10;
/// A word with at least this many escapes is never classified as a password.
const MIN_CONCLUSIVE_ESCAPE_COUNT: usize = 4;

pub(super) fn detect_direction(text: &[u8]) -> Direction {
    if is_encoded(text) { Direction::Decode } else { Direction::Encode }
}

pub(super) fn detect_mode(text: &[u8], direction: Direction) -> Mode {
    match direction {
        Direction::Encode
            if iter_sample_lines(text).all(|line| find_url_in_line(line).is_some()) && needs_escaping(text) =>
        {
            Mode::URL
        }
        Direction::Decode if is_form_encoded(text) => Mode::FORM,
        _ => Mode::RFC3986,
    }
}

/// Returns the range of the URL if `line` is one URL, with or without an HTTP method before it.
pub fn find_url_in_line(line: &[u8]) -> Option<Range<usize>> {
    let range = request_line::find_url(line);
    let url = &line[range.clone()];
    let parts = Parts::of(url);
    let has_method = !line[..range.start].trim_ascii().is_empty();
    let is_url = match parts.get(Part::Host).map(|host| &url[host]) {
        // The text is a sentence that starts with a URL.
        Some(host) if host.trim_ascii_end().contains(&b' ') => false,
        _ if is_absolute(url) => true,
        Some(_) => parts.path().start < url.len() && looks_like_authority(&url[..parts.path().start], false),
        None => {
            let has_parameter = parts.get(Part::Query).is_some_and(|query| url[query].contains(&b'='));
            matches!(url.first(), Some(b'/' | b'?')) && (has_method || has_parameter)
        }
    };
    is_url.then_some(range)
}

fn get_sample(text: &[u8]) -> &[u8] {
    &text[..text.len().min(SAMPLE_LEN)]
}

/// Yields the non-blank lines of the sample of `text`. A truncated last line is omitted, unless it is the only line.
fn iter_sample_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut sample = get_sample(text);
    if sample.len() < text.len()
        && let len @ 1.. = lines::find_complete_lines_end(sample)
    {
        sample = &sample[..len];
    }
    lines::iter_lines(sample).map(|line| &sample[line.text]).filter(|line| !line.trim_ascii().is_empty())
}

/// Returns whether mode `url` changes a URL in `text`. Also true for a request line, which is never a URL's value.
fn needs_escaping(text: &[u8]) -> bool {
    let mut encoded = Vec::new();
    lines::iter_lines(text).take_while(|line| line.end <= MAX_EDITABLE_LEN || line.text.start == 0).any(|line| {
        let line = &text[line.text];
        let line = &line[..line.len().min(MAX_EDITABLE_LEN)];
        if line.trim_ascii().contains(&b' ') {
            return true;
        }
        encoded.clear();
        _ = url_line::encode(line, &Mode::URL, &mut encoded);
        encoded != line
    })
}

/// Returns whether `text` consists of form bodies, or contains `+` signs that all encode spaces in URL queries.
fn is_form_encoded(text: &[u8]) -> bool {
    let has_only_spaces_as_plus = |line: &[u8]| match find_query(line) {
        Some(query) => {
            let is_base64_value = |value: Range<usize>| {
                line[value.clone()].contains(&b'+') && is_base64(&codec::unescape_to_cow(&line[value], &Mode::RFC3986))
            };
            !line[..query.start].contains(&b'+')
                && !line[query.end..].contains(&b'+')
                && !pairs(line, query).filter_map(|pair| pair.value).any(is_base64_value)
        }
        None => !line.contains(&b'+'),
    };
    let has_evidence = get_sample(text).contains(&b'+') || iter_sample_lines(text).next().is_some_and(is_form_body);
    has_evidence && iter_sample_lines(text).all(has_only_spaces_as_plus)
}

/// Returns the range of `line` in which a server decodes `+` as a space, if `line` is a form body or a URL.
fn find_query(line: &[u8]) -> Option<Range<usize>> {
    if is_form_body(line) {
        return Some(0..line.len());
    }
    let range = find_url_in_line(line)?;
    let url = &line[range.clone()];
    let parts = Parts::of(url);
    let query = parts.get(Part::Query).filter(|_| parts.is_plus_space(url, Part::Query))?;
    let has_typed_plus =
        unencoded::find_values(url, encoding_rs::UTF_8).iter().any(|value| url[value.range.clone()].contains(&b'+'));
    (!has_typed_plus).then_some(range.start + query.start..range.start + query.end)
}

fn is_form_body(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let is_form_key = |key: &[u8]| key.split(|byte| b"+$:".contains(byte)).all(|word| word.is_empty() || is_key(word));
    // A base64 padding `=` is not a key-value separator.
    let has_value = pairs(line, 0..line.len())
        .any(|pair| pair.value.is_some_and(|value| line[value].iter().any(|&byte| byte != b'=')));
    has_value && !line.contains(&b' ') && pairs(line, 0..line.len()).all(|pair| is_form_key(&line[pair.key]))
}

/// Returns whether `text` is percent-encoded, as opposed to a percentage, a format string, a password or a typed URL.
pub fn is_encoded(text: &[u8]) -> bool {
    let sample = get_sample(text).trim_ascii();
    let escape_count = units::count_escapes(sample);
    let stray_count = units::find_stray_percents(sample).count();
    let first_line = iter_sample_lines(sample).next().unwrap_or_default();
    let url = find_url_in_line(first_line).map(|range| &first_line[range]);
    if url.is_some_and(is_typed_url) {
        return false;
    }
    let is_word = !sample.iter().any(u8::is_ascii_whitespace);
    let has_url_prefix =
        url.is_some_and(|url| is_absolute(url) || find_first_non_member(&QUERY.with(b"%[]#"), url) == url.len());
    let could_be_password = is_word && !has_url_prefix && escape_count < MIN_CONCLUSIVE_ESCAPE_COUNT;
    let has_evidence = if escape_count == 0 {
        stray_count == 0 && has_words_joined_by_plus(sample) && is_form_encoded(sample)
    } else {
        // Legacy-charset escapes are not UTF-8, so the absence of spaces also distinguishes encoded text from prose.
        let is_text_escape = |unit: DecodedUnit| unit.is_escaped && unit.as_char().is_some_and(is_text_character);
        escape_count > stray_count && (!sample.contains(&b' ') || units::iter_units(sample).any(is_text_escape))
    };
    has_evidence && (!could_be_password || is_encoder_output(sample))
}

/// Returns whether `url` has non-ASCII text or an unencoded value without escapes. Encoders produce neither.
fn is_typed_url(url: &[u8]) -> bool {
    let values = unencoded::find_values(url, encoding_rs::UTF_8);
    !url.is_ascii() || values.iter().any(|value| value.is_percent_data || !url[value.range.clone()].contains(&b'%'))
}

fn has_words_joined_by_plus(text: &[u8]) -> bool {
    text.array_windows()
        .any(|[before, byte, after]| *byte == b'+' && before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric())
}

fn is_text_character(character: char) -> bool {
    !character.is_control() || character.is_ascii_whitespace()
}

/// Returns whether `word`, which has few escapes, scores as an encoder's output and not as a random password.
fn is_encoder_output(word: &[u8]) -> bool {
    let is_form = is_form_body(word);
    let literals: Vec<_> =
        units::iter_units(word).filter(|unit| !unit.is_escaped).map(|unit| word[unit.range.start]).collect();
    // Single-case identifiers also mix letters and digits, but generated passwords use both letter cases.
    let has_mixed_case = literals.iter().any(u8::is_ascii_lowercase) && literals.iter().any(u8::is_ascii_uppercase);
    let has_lower_case_key = word.iter().take_while(|&&byte| byte != b'=').all(|byte| !byte.is_ascii_uppercase());
    let mut evidence = 0_isize;
    let mut previous = None;
    for unit in units::iter_units(word) {
        evidence += match unit.value {
            UnitValue::StrayPercent => return false,
            // Trailing base64 padding cancels the negative score of the preceding characters.
            UnitValue::Char('=') if unit.is_escaped && unit.range.end == word.len() && evidence < 0 => -evidence + 1,
            UnitValue::Char(character) if unit.is_escaped => score_escape(character),
            // A legacy-charset letter, escaped with uppercase hex digits as by most encoders.
            UnitValue::Byte(0xC0..) if !word[unit.range.clone()].iter().any(u8::is_ascii_lowercase) => 1,
            UnitValue::Byte(_) => -1,
            UnitValue::Char('+') if is_form => has_lower_case_key.into(),
            UnitValue::Char('=' | '&') if is_form => 0,
            UnitValue::Char(character) => score_literal(previous.filter(|_| has_mixed_case), character),
        };
        previous = unit.as_char().filter(|_| !unit.is_escaped);
    }
    evidence > 0
}

/// Returns the score of an escaped `character`. A positive score indicates encoded text.
fn score_escape(character: char) -> isize {
    match character {
        _ if !character.is_ascii() => 6,
        ' ' => 3,
        '/' | ':' | '@' | '=' | '&' | '+' | ',' | '%' | '\n' => 2,
        _ if UNRESERVED.contains_char(character) || !is_text_character(character) => -2,
        _ => 1,
    }
}

/// Returns the score of an unescaped `character` after `previous`. A negative score indicates a password.
fn score_literal(previous: Option<char>, character: char) -> isize {
    match (previous, character) {
        (Some('a'..='z' | '0'..='9'), 'A'..='Z')
        | (Some('0'..='9'), 'a'..='z')
        | (Some('a'..='z' | 'A'..='Z'), '0'..='9') => -1,
        _ if UNRESERVED.contains_char(character) || character == '/' => 0,
        _ => -2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_most_5_in_10000_random_passwords_are_decoded() {
        let alphanumeric: String = ('0'..='9').chain('a'..='z').chain('A'..='Z').collect();
        let printable_symbols: String = ('!'..='~').filter(char::is_ascii_punctuation).collect();
        let random = &mut fastrand::Rng::with_seed(28);
        for symbols in ["!@#$%^&*", "!@#$%^&*()-_=+", &printable_symbols] {
            let alphabet = format!("{alphanumeric}{symbols}").into_bytes();
            for len in [8, 12, 16, 24, 32, 64] {
                let mut generate_password =
                    || Vec::from_iter((0..len).map(|_| alphabet[random.usize(..alphabet.len())]));
                let decoded_count = (0..40_000).filter(|_| is_encoded(&generate_password())).count();
                assert!(decoded_count <= 20, "{decoded_count} of 40,000 with length {len} and symbols {symbols}");
            }
        }
    }

    #[test]
    fn short_encoded_values_are_decoded() {
        #[rustfmt::skip]
        let values = [
            "a%20b", "M%FCller", "kim%40example.com", "Hello%20World", "caf%C3%A9", "dGVzdDE3Yg%3D%3D", "YWJjZGU%3D",
            "%2Fhome%2Fkim", "C%2B%2B", "100%25", "a%2520b", "q=green+tea", "name=Kim+Lee&city=New+York", "p%40ssw0rd",
            "user1%40example.com", "2024-05-01T10%3A00%3A00Z", "%61%62%63%64", "/s?q=a%20b", "Report%202024.pdf",
            "token=aB3dE9fG%2BhI1jK%3D", "id=a1b2c3d4e5&next=%2Fcart", "/files/a1b2c3d4/my%20file", "Hello%2C%20world!",
        ];
        let missed: Vec<_> = values.iter().filter(|value| !is_encoded(value.as_bytes())).collect();
        assert!(missed.is_empty(), "{missed:?}");
    }
}
