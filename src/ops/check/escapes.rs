//! The rules `stray-percent`, as in `100%`, `js-escape`, as in `%u20AC`, and `unescaped`, as in `/a b`.

use super::{
    finding::Kind,
    report::{FindingCollector, Fix},
};
use crate::{
    codec::{self, mode::Mode, set::QUERY, units, utf16},
    uri::{Part, Parts, SchemeFamily, backslash::find_ambiguous_backslash, escape, host},
    walk::Value,
};

pub(super) fn check_percent_signs(value: &Value, parts: &Parts, part: Part, report: &mut FindingCollector) {
    let span = parts.get(part).unwrap_or_default();
    let base = span.start;
    let text = &value.text()[span];
    let is_outermost = value.parent.is_none();
    if let Some(percent_offset) = host::find_unescaped_zone(text).filter(|_| part == Part::Host && is_outermost) {
        let start = base + percent_offset;
        return report.add_finding(value, Kind::StrayPercent, start..start + 1, Fix::Safe("%25".into()), b"");
    }
    let mut escape_end = 0;
    for offset in units::find_stray_percents(text).take(report.max_findings) {
        if let Some((character, end)) = utf16::decode_utf16_escape_at(text, offset) {
            let escapes = codec::escape_to_string(character.to_string().as_bytes(), &Mode::RFC3986).into_bytes();
            // JavaScript's `escape` does not use `%u` below U+0100, and `%u002E` would become a dot segment.
            let is_safe = is_outermost && character > 'ÿ' && part != Part::Host;
            let fix = if is_safe { Fix::Safe(escapes) } else { Fix::Guess(escapes) };
            report.add_finding(value, Kind::JsEscape, base + offset..base + end, fix, b"");
            escape_end = end;
        } else if offset >= escape_end && is_outermost {
            // Browsers strip tabs and line breaks, which may complete an escape.
            let has_line_break = text[offset + 1..].iter().take(2).any(|byte| b"\t\n\r".contains(byte));
            let fix = if has_line_break { Fix::Guess("%25".into()) } else { Fix::Safe("%25".into()) };
            report.add_finding(value, Kind::StrayPercent, base + offset..base + offset + 1, fix, b"");
        }
    }
}

pub(super) fn check_unescaped_characters(
    value: &Value,
    parts: &Parts,
    part: Part,
    is_for_browsers: bool,
    report: &mut FindingCollector,
) {
    let url = value.text();
    let span = parts.get(part).unwrap_or_default();
    let text = &url[span.clone()];
    if part == Part::Scheme {
        return check_backslashes(value, parts, report);
    }
    // Browsers strip tabs and line breaks.
    let strip_whitespace = || text.iter().copied().filter(|byte| !b"\t\n\r".contains(byte)).collect::<Vec<_>>();
    if part == Part::Host && !text.is_ascii() {
        let mut punycode = Vec::new();
        host::encode(&strip_whitespace(), &Mode::URL, &mut punycode);
        if !is_for_browsers {
            report.add_finding(value, Kind::Unescaped, span, Fix::Safe(punycode), text);
        }
        return;
    }

    let allowed = if part == Part::Host {
        host::select_safe_set(&strip_whitespace(), QUERY)
    } else {
        escape::select_safe_set(part, text, QUERY)
    };
    let allowed = allowed.with(if is_for_browsers { b"%[]|^{}" } else { b"%" });
    let needs_escape = |byte: u8| !allowed.contains(byte) && (byte.is_ascii() || !is_for_browsers);
    let mode = Mode::RFC3986.with_safe_set(allowed);
    let mut offset = span.start;
    if let Some(backslash) = find_ambiguous_backslash(url, parts).filter(|_| part == Part::Path) {
        // While the host is ambiguous, the rest of the path may be a user name and a password.
        let fix = if backslash.is_in_logon_name { "%5C" } else { "/" };
        let range = backslash.offset..backslash.offset + 1;
        return report.add_finding(value, Kind::Unescaped, range, Fix::Guess(fix.into()), b"\\@");
    }
    while let Some(len) = codec::find_first_byte_to_escape(&url[offset..span.end], &mode).filter(|_| !report.is_full())
    {
        let start = offset + len;
        let is_backslash = url[start] == b'\\';
        let run =
            url[start..span.end].iter().take_while(|&&byte| needs_escape(byte) && (byte == b'\\') == is_backslash);
        let end = start + run.count();
        offset = end.max(start + 1);
        let unescaped = &url[start..end];
        let to_slashes = || vec![b'/'; unescaped.len()];
        let to_escapes = || codec::escape_to_string(unescaped, &mode).into_bytes();
        // Browsers strip tabs and line breaks, and leading and trailing whitespace.
        let is_stripped = || {
            let is_outer_whitespace =
                end == url.len() && unescaped.last() <= Some(&b' ') || start == 0 && unescaped.first() <= Some(&b' ');
            is_outer_whitespace || unescaped.iter().any(|byte| b"\t\n\r".contains(byte))
        };
        let fix = match part {
            _ if unescaped.is_empty() => continue,
            Part::Path if is_backslash && parts.is_browser_url() => Fix::Safe(to_slashes()),
            Part::Path if is_backslash && parts.family == SchemeFamily::Relative => Fix::Guess(to_slashes()),
            _ if is_stripped() => Fix::Guess(to_escapes()),
            _ => Fix::Safe(to_escapes()),
        };
        report.add_finding(value, Kind::Unescaped, start..end, fix, unescaped);
    }
}

/// Reports backslashes after the scheme of `value`, as in `https:\\example.com`.
fn check_backslashes(value: &Value, parts: &Parts, report: &mut FindingCollector) {
    let Some((scheme, next)) = parts.get(Part::Scheme).zip(parts.get(Part::User).or(parts.get(Part::Host))) else {
        return;
    };
    let span = scheme.end + 1..next.start;
    let mut slashes = Vec::new();
    let raw = &value.text()[span.clone()];
    escape::append_delimiters(raw, &mut slashes);
    if slashes != raw {
        report.add_finding(value, Kind::Unescaped, span, Fix::Safe(slashes), raw);
    }
}
