//! A line of an access log, in the common or the combined format.
//!
//! `192.0.2.1 - - [time] "GET /a HTTP/1.1" 200 17 "referrer" "agent"`

use std::ops::Range;

use memchr::memrchr;

use super::{
    RequestParser, http_syntax,
    keywords::{METHOD, STATUS, URL},
    make_part,
};
use crate::{
    codec::{
        class::{ByteClass, SetComplement},
        set::DIGITS,
        units::parse_hex_digit,
    },
    formats::{json, plain::TextKind},
    layer::{Child, ChildKind, ChildVisitor, Escapes, Escaping, KindFilter, Unescaped},
    text::Limit,
    uri::is_absolute,
};

/// nginx writes `\x22`, and Apache `\"` too.
const FIELD_ESCAPING: Escaping =
    Escaping::Escapes(&Escapes { start_bytes: b"\\", parse_escape: parse_field_escape, escape: escape_field });

fn parse_field_escape(text: &[u8], offset: usize) -> Option<(Unescaped, usize)> {
    match text[offset + 1..] {
        [b'x', high, low, ..] => {
            Some((Unescaped::Byte(parse_hex_digit(high)? << 4 | parse_hex_digit(low)?), offset + 4))
        }
        [byte @ (b'"' | b'\\'), ..] => Some((Unescaped::Byte(byte), offset + 2)),
        _ => None,
    }
}

fn escape_field(text: &[u8], _: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(text.len());
    for &byte in text {
        match byte {
            b'"' | b'\\' | ..b' ' => escaped.extend(format!("\\x{byte:02X}").bytes()),
            _ => escaped.push(byte),
        }
    }
    escaped
}

struct LogFields {
    /// The content of the first quoted field.
    request: Range<usize>,
    /// The method and the target. `None` if the client sent no valid request, as in `"-" 408 0`.
    request_line: Option<(Range<usize>, Range<usize>)>,
    /// `None` in an unknown log format, where the number after the request may be a size.
    status: Option<Range<usize>>,
    /// The end offset of the size field, if that field follows the status.
    size_end: Option<usize>,
}

fn parse_fields(line: &[u8]) -> Option<LogFields> {
    let mut quote = b"\"".find_from(line, 0);
    // Apache writes an empty user as `""`.
    if line[quote..].starts_with(b"\"\" [") {
        quote = b"\"".find_from(line, quote + 2);
    }
    let prefix = &line[..quote];
    let method_len = line.get(quote + 1..)?.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    let has_method = method_len > 0 && line.get(quote + 1 + method_len) == Some(&b' ');
    if !has_method && !prefix.ends_with(b"] ") {
        return None;
    }
    let request = quote + 1..json::find_string_end(line, quote + 1);
    let number = parse_number(line, request.end + 1)?;
    let size_end = parse_number(line, number.end).map(|size| size.end);
    let request_line = has_method.then(|| parse_request_line(line, request.clone(), method_len)).flatten();
    let is_known_format = if request_line.is_some() {
        is_status_next(line, prefix, size_end)
    } else {
        size_end.is_some() && ends_with_time(prefix)
    };
    let status = Some(number).filter(|number| is_known_format && http_syntax::is_status(&line[number.clone()]));
    (request_line.is_some() || status.is_some()).then_some(LogFields { request, request_line, status, size_end })
}

fn parse_request_line(line: &[u8], request: Range<usize>, method_len: usize) -> Option<(Range<usize>, Range<usize>)> {
    let method = request.start..request.start + method_len;
    let target = method.end + 1..request.end - http_syntax::measure_protocol_suffix(&line[method.end + 1..request.end]);
    (target.end < request.end || line[target.start] == b'/').then_some((method, target))
}

/// Returns the field after the space at `offset`, if it is digits or `-`.
fn parse_number(line: &[u8], offset: usize) -> Option<Range<usize>> {
    let rest = line.get(offset..)?.strip_prefix(b" ")?;
    let len = if rest.starts_with(b"-") { 1 } else { rest.iter().take_while(|byte| byte.is_ascii_digit()).count() };
    (len > 0 && matches!(rest.get(len), None | Some(b' '))).then_some(offset + 1..offset + 1 + len)
}

/// Whether `line` has a format in which the status follows the request. `prefix` is the text before the request, and
/// `size_end` is the end of the second number after it.
fn is_status_next(line: &[u8], prefix: &[u8], size_end: Option<usize>) -> bool {
    match prefix.trim_ascii() {
        // A single number may be the size, so a second number is required.
        [.., b']'] => size_end.is_some(),
        [.., b'-'] => true,
        prefix => !prefix.contains(&b' ') || size_end.is_some_and(|end| has_combined_fields(line, end)),
    }
}

/// Whether `prefix` ends with a field such as `[01/Jan/2025:10:00:00 +0000]`, after other fields.
fn ends_with_time(prefix: &[u8]) -> bool {
    let last_field = memrchr(b'[', prefix).filter(|&start| start > 0).map(|start| &prefix[start..]);
    matches!(last_field, Some([b'[', b'0'..=b'9', time @ .., b']', b' ']) if time.contains(&b':'))
}

/// Whether the referrer and the user agent of the combined format follow the size that ends at `size_end`.
fn has_combined_fields(line: &[u8], size_end: usize) -> bool {
    let Some(rest) = line[size_end..].strip_prefix(b" \"") else { return false };
    let (referrer, rest) = rest.split_at(json::find_string_end(rest, 0));
    let Some(rest) = rest.strip_prefix(b"\" \"") else { return false };
    if matches!(referrer, [] | [b'-']) || is_absolute(referrer) {
        return true;
    }
    // Clients send any text as the referrer, but with a third field the first is more likely the server name.
    let has_third_field = rest[json::find_string_end(rest, 0)..].starts_with(b"\" \"");
    !has_third_field && !is_other_field(referrer)
}

/// Whether `field` is an address, a duration or a user agent, which custom formats log in the referrer's position.
fn is_other_field(field: &[u8]) -> bool {
    let (head, tail) = field.split_at(b"/".find_from(field, 0));
    let is_address = !head.is_empty()
        && tail.is_empty()
        && head.iter().all(|byte| byte.is_ascii_hexdigit() || b".:, ".contains(byte));
    let is_product = matches!(tail, [b'/', b'0'..=b'9', ..]) && !head.is_empty() && !b".:".occurs_in(head);
    is_address && head.iter().any(u8::is_ascii_digit) || is_product
}

pub(crate) fn is_log_line(line: &[u8]) -> bool {
    parse_fields(line).is_some()
}

pub(crate) struct Log;

impl RequestParser for Log {
    fn visit_parts(&self, line: &[u8], kinds: KindFilter, visit: &mut ChildVisitor) -> Result<(), Limit> {
        let Some(LogFields { request, request_line, status, size_end }) = parse_fields(line) else { return Ok(()) };
        let make_method = |method| make_part(&METHOD, method, Escaping::Plain);
        let make_url = |target| super::make_target(line, target, FIELD_ESCAPING);
        let make_status = |status| make_part(&STATUS, status, Escaping::Plain);
        if let [ChildKind::Keyword(keyword)] = kinds.0 {
            let child = match request_line {
                Some((method, _)) if **keyword == METHOD => Some(make_method(method)),
                Some((_, target)) if **keyword == URL => Some(make_url(target)),
                _ => status.filter(|_| **keyword == STATUS).map(make_status),
            };
            return child.as_ref().map_or(Ok(()), visit);
        }
        // The timestamp, the protocol and the size have been validated, so they cannot contain a nested value.
        visit(&Child::from_region(0..find_timestamp(line, request.start - 1), &TextKind::Line))?;
        if let Some((method, target)) = request_line {
            visit(&make_method(method))?;
            visit(&make_url(target))?;
        } else {
            visit(&Child::new(ChildKind::Unnamed, request.clone(), FIELD_ESCAPING))?;
        }
        if let Some(status) = status.clone() {
            visit(&make_status(status))?;
        }
        let is_combined = status.is_some() && size_end.is_some_and(|end| has_combined_fields(line, end));
        let offset = status.map_or(request.end + 1, |status| size_end.unwrap_or(status.end));
        visit_trailing_fields(line, offset, if is_combined { &["Referer", "User-Agent"] } else { &[] }, visit)
    }
}

/// Visits the text from `offset` on. Its first quoted fields are the headers in `header_names`.
fn visit_trailing_fields(
    line: &[u8],
    mut offset: usize,
    header_names: &[&'static str],
    visit: &mut ChildVisitor,
) -> Result<(), Limit> {
    let mut header_names = header_names.iter();
    while let Some((field, escaping)) = find_next_field(line, offset) {
        if field.start > offset + 2 {
            visit(&Child::from_region(offset..field.start - 1, &TextKind::Line))?;
        }
        offset = field.end + 1;
        match header_names.next() {
            _ if line[field.clone()] == *b"-" => {}
            Some(implied_key) => visit(&Child::new(ChildKind::Header, field, escaping).with_implied_key(implied_key))?,
            None => visit(&Child::new(ChildKind::Unnamed, field, escaping))?,
        }
    }
    if offset < line.len() { visit(&Child::from_region(offset..line.len(), &TextKind::Line)) } else { Ok(()) }
}

/// Returns the offset of the timestamp before the request's opening `quote` in `line`, or `quote` if there is no
/// timestamp in the standard format.
fn find_timestamp(line: &[u8], quote: usize) -> usize {
    let start = quote.saturating_sub("[17/May/2015:10:05:03 +0000] ".len());
    match &line[start..quote] {
        [b'[', _, _, b'/', _, _, _, b'/', rest @ .., b']', b' ']
            if !const { SetComplement::new(DIGITS.with(b": +-")) }.occurs_in(rest) =>
        {
            start
        }
        _ => quote,
    }
}

/// Returns the content and the escaping of the first quoted field from `offset` on in `line`. The search stops at JSON
/// that a server appended.
fn find_next_field(line: &[u8], offset: usize) -> Option<(Range<usize>, Escaping)> {
    let start = b"\"{".find_from(line, offset) + 1;
    if line.get(start - 1) != Some(&b'"') {
        return None;
    }
    // With `escape=none`, nginx does not escape the quotes in a body.
    if matches!(line[start..], [b'{' | b'[', ..])
        && let Some(len) = json::measure_first_value(&line[start..])
        && line.get(start + len) == Some(&b'"')
    {
        return Some((start..start + len, Escaping::Plain));
    }
    let end = json::find_string_end(line, start);
    (end < line.len()).then_some((start..end, FIELD_ESCAPING))
}
