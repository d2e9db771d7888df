//! The fragments of CloudWatch's console.
//!
//! `#logsV2:log-groups/log-group/$252Fecs/log-events$3Fstart$3D-60` has the parameters `log-group`, `log-events` and
//! `start`. The console percent-encodes each value, encodes the result and the query's delimiters again, and writes `$`
//! for `%`. Its other pages have fragments such as `#metricsV2:graph=~();query=~'a`.

use std::ops::Range;

use memchr::memmem;

use super::list::{ListSyntax, ParameterList, find_delimiter};
use crate::{
    codec::{
        class::ByteClass,
        set::AsciiSet,
        units::{decode_escape_at, parse_hex_digit},
    },
    layer::{Child, Escapes, Escaping, JSURL_LITERALS, Unescaped, escape_except, replace_byte},
    uri::Part,
};

const LOGS_PREFIX: &[u8] = b"logsV2:";
const CLASSIC_PREFIXES: [&[u8]; 4] = [b"logs-insights:", b"metricsV2:", b"logEventViewer:", b"logStream:"];

/// The keys that are valid only in the route.
pub(super) const ROUTE_KEYS: [&[u8]; 2] = [b"log-group", b"log-events"];

static ROUTE: ListSyntax = ListSyntax {
    part: Part::Fragment,
    opener: b"/",
    equals: b"/",
    separator: b"/",
    escaping: Escaping::Escapes(&Escapes { start_bytes: b"$%", parse_escape, escape: escape_text }),
    parse_parameter: parse_segment_pair,
};

static QUERY: ListSyntax = ListSyntax {
    part: Part::Fragment,
    opener: b"$3F",
    equals: b"$3D",
    separator: b"$26",
    escaping: Escaping::Escapes(&Escapes { start_bytes: b"$%+", parse_escape, escape: escape_text }),
    parse_parameter: ListSyntax::parse_pair,
};

static CLASSIC: ListSyntax = ListSyntax {
    part: Part::Fragment,
    opener: b":",
    equals: b"=",
    separator: b";",
    escaping: Escaping::Percent,
    parse_parameter: ListSyntax::parse_pair,
};

/// Whether `fragment` writes `$` for `%`. A fragment with a literal `?` has ordinary parameters.
#[inline]
pub(super) fn is_logs_fragment(fragment: &[u8]) -> bool {
    fragment.starts_with(LOGS_PREFIX) && !b"?".occurs_in(fragment)
}

/// Returns the lists at the span `fragment` of `url`, or no lists if the fragment is not CloudWatch's.
#[inline]
pub(super) fn find_lists(url: &[u8], fragment: Range<usize>) -> Vec<ParameterList> {
    let Range { start, end } = fragment;
    if is_logs_fragment(&url[start..end]) {
        let query_start = find_delimiter(&url[..end], start, QUERY.opener);
        let route_start = find_delimiter(&url[..query_start], start, ROUTE.opener);
        return vec![
            ParameterList { syntax: &ROUTE, span: route_start..query_start },
            ParameterList { syntax: &QUERY, span: query_start..end },
        ];
    }
    match CLASSIC_PREFIXES.into_iter().find(|prefix| url[start..end].starts_with(prefix)) {
        Some(prefix) if !url[start + prefix.len()..end].starts_with(b"?") => {
            vec![ParameterList { syntax: &CLASSIC, span: start + prefix.len() - CLASSIC.opener.len()..end }]
        }
        _ => Vec::new(),
    }
}

/// Returns the delimiter between the key and the value of `parameter`, if it is in a list with `$` escapes.
pub(super) fn find_equals(parameter: &Child) -> Option<&'static [u8]> {
    let is_own_syntax = |syntax: &&ListSyntax| match (syntax.escaping, parameter.escaping) {
        (Escaping::Escapes(own), Escaping::Escapes(other)) => std::ptr::eq(own, other),
        _ => false,
    };
    [&ROUTE, &QUERY].into_iter().find(is_own_syntax).map(|syntax| syntax.equals)
}

/// Parses `key/value` at `start` in the route.
fn parse_segment_pair(syntax: &ListSyntax, route: &[u8], start: usize) -> (Child, usize) {
    let key_end = b"/".find_from(route, start);
    let end = b"/".find_from(route, route.len().min(key_end + 1));
    (syntax.make_child(start..key_end, end), end)
}

/// Parses the escape at `offset`: a byte that is encoded twice as `$252F`, or once as `$2F` or `%2F`, or a `+`.
fn parse_escape(raw: &[u8], offset: usize) -> Option<(Unescaped, usize)> {
    let parse_byte =
        |start: usize| Some(parse_hex_digit(*raw.get(start)?)? << 4 | parse_hex_digit(*raw.get(start + 1)?)?);
    let (byte, len) = match raw[offset..] {
        [b'+', ..] => (b' ', 1),
        [b'%', ..] => (decode_escape_at(raw, offset)?, 3),
        [b'$', b'2', b'5', ..] if let Some(byte) = parse_byte(offset + 3) => (byte, 5),
        _ => (parse_byte(offset + 1)?, 3),
    };
    Some((Unescaped::Byte(byte), offset + len))
}

/// Encodes `text` twice. Older links also encode JSURL's delimiters, so these are encoded if `old` encodes them.
fn escape_text(text: &[u8], old: &[u8]) -> Vec<u8> {
    let encodes_jsurl = memmem::find(old, b"$257E").is_some();
    let encoded = if encodes_jsurl {
        replace_byte(&escape_except(text, AsciiSet::EMPTY.with(b"*")), b'~', b"%7E")
    } else {
        escape_except(text, JSURL_LITERALS)
    };
    replace_byte(&encoded, b'%', b"$25")
}
