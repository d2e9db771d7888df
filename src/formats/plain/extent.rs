//! Finds the end of a URL in plain text.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr3_iter};

use crate::{
    codec::{
        class::{ByteClass, SetComplement},
        set::{AsciiSet, UNRESERVED},
    },
    formats::{Url, html, json_string},
    layer::{Ambiguity, Boundary, BoundaryPolicy, Child, ChildKind, Escaping},
    text::{brackets::BracketCounter, unicode},
    uri::{is_key, placeholder, properties, scheme::find_media_type_end},
};

/// Bytes that are part of a URL in any context.
const ALWAYS_IN_URL: AsciiSet = UNRESERVED.with(b"/?#@!*+=:%^");

/// Bytes that are treated as sentence punctuation at the end of a URL.
const TRAILING_PUNCTUATION: &[u8] = b".,;:!?*'|([{";

pub(crate) fn make_url(span: Range<usize>, escaping: Escaping, ambiguity: Option<Ambiguity>) -> Child {
    Child { layer: Some(&Url), ambiguity, ..Child::new(ChildKind::Input, span, escaping) }
}

pub(crate) struct UrlExtent {
    pub end: usize,
    pub ambiguity: Option<Ambiguity>,
    /// The offset at which the search for the next URL resumes.
    pub resume_offset: usize,
}

impl UrlExtent {
    pub fn unambiguous(end: usize) -> Self {
        Self { end, ambiguity: None, resume_offset: end }
    }
}

/// Finds the end of the URL at `start` in `text`. `boundary_policy` chooses among ambiguous ends.
pub(crate) fn find_extent(text: &[u8], start: usize, boundary_policy: BoundaryPolicy) -> UrlExtent {
    // Nothing in the media type of a `data:` URI, or in the braces of a JDBC property, ends the URL.
    let media_type_end = text[start..].strip_prefix(b"data:").and_then(find_media_type_end).map(|len| 5 + len);
    let min_end =
        start + media_type_end.or_else(|| properties::find_last_braced_property_end(&text[start..])).unwrap_or(0);
    if let [.., quote @ (b'"' | b'\'')] = text[..start] {
        let classify_byte = |offset: usize| if text[offset] == quote { ByteRole::Terminator } else { ByteRole::Quoted };
        let end = find_run_end(text, min_end, classify_byte);
        // In a CSV cell, a doubled quote is an escape and not a terminator.
        if text.get(end) == Some(&quote) && text.get(end + 1) != Some(&quote)
            || text[end..].starts_with(&[b'\\', quote])
        {
            return UrlExtent::unambiguous(end);
        }
    }
    // Slack uses `<url|label>`, and a row of a Markdown table starts with `|`.
    let ends_at_bar = matches!(text[..start], [.., b'<'] | [b'|', ..]);
    let mut brackets = BracketCounter::default();
    let mut has_punctuation = false;
    let mut separator = None;
    let max_end = find_run_end(text, min_end, |offset| {
        has_punctuation |= !matches!(text[offset], b'&' | ..=b' ');
        separator = separator.or_else(|| find_url_separator(text, start, offset));
        match text[offset] {
            _ if separator.is_some() && boundary_policy.boundary != Boundary::Furthest => ByteRole::Terminator,
            b'|' if ends_at_bar => ByteRole::Terminator,
            byte if !brackets.update_depths(byte) => ByteRole::Terminator,
            // A query may contain unencoded JSON.
            b'"' if brackets.depths[1..] != [0, 0] => ByteRole::Quoted,
            _ => ByteRole::Ordinary,
        }
    });
    if let Some((early_end, ambiguity)) = separator {
        return UrlExtent {
            end: boundary_policy.choose_end(early_end, max_end, true),
            ambiguity: Some(ambiguity),
            resume_offset: max_end,
        };
    }
    let is_enclosed = text[..start].ends_with(b"<") && matches!(text[max_end..], [b'>' | b'|', ..]);
    let end = if is_enclosed { max_end } else { trim_punctuation(text, start..max_end) };
    if !has_punctuation || is_enclosed || text[start..].starts_with(b"data:") {
        return UrlExtent::unambiguous(end);
    }
    let Some((early_end, ambiguity)) = find_first_ambiguity(text, start..end) else {
        return UrlExtent::unambiguous(end);
    };
    let is_likely = match ambiguity {
        Ambiguity::Cjk => get_previous_char(text, start).is_some_and(is_cjk),
        Ambiguity::Dash => !text[early_end..].starts_with("–".as_bytes()),
        _ => ambiguity == Ambiguity::Bracket,
    };
    UrlExtent {
        end: boundary_policy.choose_end(trim_punctuation(text, start..early_end), end, is_likely),
        ambiguity: Some(ambiguity),
        resume_offset: end,
    }
}

/// Returns the end of the span `url` of `text` without trailing punctuation and Markdown emphasis.
fn trim_punctuation(text: &[u8], url: Range<usize>) -> usize {
    let emphasis = text[..url.start].last().filter(|opener| matches!(opener, b'_' | b'~'));
    let is_prose = |byte: &&u8| TRAILING_PUNCTUATION.contains(byte) || Some(*byte) == emphasis;
    let end = url.end - text[url.clone()].iter().rev().take_while(is_prose).count();
    // A closing quote is part of the URL if the opening quote is, as in `?name='kim'`.
    let closes_quote =
        text[end..url.end].starts_with(b"'") && memchr_iter(b'\'', &text[url.start..end]).count() % 2 == 1;
    end + usize::from(closes_quote)
}

/// Returns the first offset in the last value of the span `url` of `text` at which the URL could end.
fn find_first_ambiguity(text: &[u8], url: Range<usize>) -> Option<(usize, Ambiguity)> {
    let text = &text[..url.end];
    let find_last = |predicate: &dyn Fn(usize) -> bool| url.clone().rfind(|&offset| predicate(offset));
    let starts_value =
        |offset: usize| b"&?".contains(&text[offset]) || text[offset] == b'#' && !text[..offset].ends_with(b"&");
    let mut offset =
        find_last(&starts_value).or_else(|| find_last(&|offset| text[offset] == b'/')).unwrap_or(url.start);
    let query = properties::find_query(&text[url.start..]);
    let mut openers = Vec::new();
    while offset < text.len() {
        match text[offset] {
            b'(' | b'[' | b'{' if placeholder::match_prefix(&text[offset..]).is_none() => openers.push(offset),
            b')' | b']' | b'}' => _ = openers.pop(),
            b';' if !query.contains(&(offset - url.start)) && properties::starts_with_parameter(&text[offset..]) => {}
            // A delimiter within balanced brackets belongs to the URL.
            _ if openers.is_empty()
                && let Some(ambiguity) = classify_ambiguity(text, offset) =>
            {
                return Some((offset, ambiguity));
            }
            _ => {}
        }
        offset += measure_url_char(text, offset).unwrap_or(1);
    }
    Some((*openers.first()?, Ambiguity::Bracket))
}

fn classify_ambiguity(text: &[u8], offset: usize) -> Option<Ambiguity> {
    match unicode::decode_first_char(&text[offset..])? {
        delimiter @ (',' | ';' | '|') => Some(Ambiguity::Delimiter(delimiter as u8)),
        '–' | '—' | '―' => Some(Ambiguity::Dash),
        character => (is_cjk(character) && text[..offset].last()?.is_ascii_alphanumeric()).then_some(Ambiguity::Cjk),
    }
}

/// If a second URL follows the character at `offset`, returns the start of the separator after the URL at `start`.
fn find_url_separator(text: &[u8], start: usize, offset: usize) -> Option<(usize, Ambiguity)> {
    let character = unicode::decode_first_char(&text[offset..])?;
    let after = &text[offset + character.len_utf8()..];
    if !after.starts_with(b"https://") && !after.starts_with(b"http://") {
        return None;
    }
    if is_cjk(character) {
        return Some((start + text[start..offset].iter().rposition(u8::is_ascii)? + 1, Ambiguity::Cjk));
    }
    Some((offset, classify_ambiguity(text, offset)?))
}

/// Whether `value` is several URLs separated only by a delimiter.
pub(crate) fn contains_second_url(value: &[u8]) -> bool {
    memchr3_iter(b',', b';', b'|', value).any(|offset| find_url_separator(value, 0, offset).is_some())
}

fn is_cjk(character: char) -> bool {
    matches!(character, '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}' | '\u{FF00}'..='\u{FFEF}')
}

fn get_previous_char(text: &[u8], offset: usize) -> Option<char> {
    unicode::decode_first_char(&text[unicode::floor_char_boundary(text, offset.checked_sub(1)?)..])
}

/// The classification of the text after the first space in a string that starts with a URL.
pub(super) enum SuffixKind {
    Url,
    Text,
    Ambiguous,
}

/// Classifies the text between `word`, the span of a URL up to a space, and `end`, the end of its string in `text`.
pub(super) fn classify_after_space(text: &[u8], word: Range<usize>, end: usize) -> SuffixKind {
    let Some(rest) = text[word.end..end].strip_prefix(b" ") else { return SuffixKind::Text };
    let starts_pair = |segment: &[u8]| memchr(b'=', segment).is_some_and(|len| is_key(&segment[..len]));
    let authority = text[word].splitn(3, |&byte| byte == b'/').nth(2).filter(|rest| !rest.contains(&b'/'));
    let has_split_password =
        authority.is_some_and(|start| start.contains(&b':')) && rest[..measure_first_word(rest)].contains(&b'@');
    if b"<>\\\t\n\r".occurs_in(rest)
        || rest.windows(2).any(|pair| matches!(pair, b":/" | b" /"))
        || rest.starts_with(b"/")
    {
        SuffixKind::Text
    } else if has_split_password || rest.split(|byte| b"&?".contains(byte)).skip(1).any(starts_pair) {
        SuffixKind::Url
    } else {
        SuffixKind::Ambiguous
    }
}

/// Returns the length of the first word of `value`. A space in a placeholder does not end it.
pub(super) fn measure_first_word(value: &[u8]) -> usize {
    let mut offset = 0;
    loop {
        offset = b" \t\n\r<>${".find_from(value, offset);
        match value.get(offset) {
            Some(b'$' | b'{') => offset += placeholder::match_prefix(&value[offset..]).unwrap_or(1),
            _ => return offset,
        }
    }
}

/// Whether `path` has a parameter in its query or its fragment, as `/cb#access_token=…` has.
pub(super) fn has_query(path: &[u8]) -> bool {
    b"=".occurs_in_range(path, b"?#".find_from(path, 0)..path.len())
}

/// How the surrounding text treats a byte that may or may not belong to the URL.
enum ByteRole {
    Terminator,
    /// A `"` is part of the URL here.
    Quoted,
    Ordinary,
}

/// Returns the end of the URL bytes from `offset` on in `text`. `classify_byte` is called with the offset of each byte
/// that is not in `ALWAYS_IN_URL`.
fn find_run_end(text: &[u8], mut offset: usize, mut classify_byte: impl FnMut(usize) -> ByteRole) -> usize {
    loop {
        offset = const { SetComplement::new(ALWAYS_IN_URL) }.find_from(text, offset);
        let Some(&byte) = text.get(offset) else { return offset };
        let len = placeholder::match_prefix(&text[offset..]).or_else(|| match (classify_byte(offset), byte) {
            (ByteRole::Terminator, _) => None,
            (ByteRole::Quoted, b'"') => Some(1),
            _ => measure_url_char(text, offset),
        });
        let Some(len) = len else { return offset };
        offset += len;
    }
}

/// Returns the length of the character or escape at `offset` in `text`, or `None` if it terminates a URL.
fn measure_url_char(text: &[u8], offset: usize) -> Option<usize> {
    if let Some(len) = placeholder::match_prefix(&text[offset..]) {
        return Some(len);
    }
    let (character, end) = match text[offset] {
        b'&' => {
            html::parse_reference(text, offset).filter(|&(decoded, _)| decoded != '\'').unwrap_or(('&', offset + 1))
        }
        b'\\' => match text.get(offset + 1)? {
            b'\\' | b'\'' | ..=b' ' => return None,
            b'b' | b'f' => ('\\', offset + 1),
            _ => json_string::parse_escape(text, offset).unwrap_or(('\\', offset + 1)),
        },
        _ => unicode::decode_first_char(&text[offset..])
            .map_or(('?', offset + 1), |character| (character, offset + character.len_utf8())),
    };
    (!is_url_terminator(character)).then_some(end - offset)
}

fn is_url_terminator(character: char) -> bool {
    let is_punctuation = matches!(
        character,
        '"' | '<' | '>' | '`' | '«' | '»' | '‘' | '“' | '”' | '„' | '…' | '\u{FEFF}' | '、' | '。' | '〈'
            ..='】' | '！' | '（' | '）' | '，' | '：' | '；' | '？'
    );
    is_punctuation || is_box_drawing(character) || character.is_whitespace() || character.is_control()
}

pub(crate) fn is_box_drawing(character: char) -> bool {
    matches!(character, '\u{2500}'..='\u{259F}')
}
