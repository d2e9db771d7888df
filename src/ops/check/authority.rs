//! The rules `invalid`, as in `https://example.com:99999/`, `confusable`, as in `https://xn--exmple-4nf.com/`, and
//! `slashes`.

use super::{
    finding::Kind,
    report::{FindingCollector, Fix},
};
use crate::{
    uri::{Part, Parts, SchemeFamily, host},
    walk::Value,
};

/// Checks the authority in the `parts` of the URL `value`. Returns false if it is a web or file URL that browsers
/// reject.
pub(super) fn check_authority(value: &Value, parts: &Parts, report: &mut FindingCollector) -> bool {
    let url = value.text();
    if let Some(span) = parts.get(Part::Host).filter(|span| host::is_confusable(&url[span.clone()])) {
        let name = host::normalize_name(&url[span.clone()]).unwrap_or_default();
        report.add_finding(value, Kind::Confusable, span, Fix::None, &name);
    }
    // A nested URL is only data, and may be a pattern, so it is never reported as invalid.
    if value.parent.is_some() {
        return true;
    }
    let Some((span, message)) = find_authority_error(url, parts) else {
        check_slash_count(value, parts, report);
        return true;
    };
    report.add_finding(value, Kind::Invalid, span, Fix::None, message.as_bytes());
    false
}

/// Browsers ignore extra slashes in `http:///example.com`, whereas RFC 3986 parses an empty host.
fn check_slash_count(value: &Value, parts: &Parts, report: &mut FindingCollector) {
    let (SchemeFamily::Web, Some(scheme), Some(host)) = (parts.family, parts.get(Part::Scheme), parts.get(Part::Host))
    else {
        return;
    };
    let slashes = scheme.end + 1..parts.get(Part::User).map_or(host.start, |user| user.start);
    if slashes.len() != 2 {
        report.add_finding(
            value,
            Kind::Slashes,
            scheme.end..slashes.end,
            Fix::Guess("://".into()),
            &value.text()[host],
        );
    }
}

/// Reports the spaces and control characters after the host of `value`, which browsers strip. Returns `parts` without
/// them.
pub(super) fn check_trailing_whitespace(value: &Value, parts: Parts, report: &mut FindingCollector) -> Parts {
    let url = value.text();
    let end = url.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
    if end == url.len() || !matches!(parts.family, SchemeFamily::Web | SchemeFamily::File) {
        return parts;
    }
    report.add_finding(value, Kind::Unescaped, end..url.len(), Fix::Guess(Vec::new()), &url[end..]);
    Parts::of(&url[..end])
}

fn find_authority_error(url: &[u8], parts: &Parts) -> Option<(std::ops::Range<usize>, &'static str)> {
    if let Some(typo) = [&b"http//"[..], b"https//"].iter().find(|typo| url.starts_with(typo)) {
        return Some((0..typo.len(), "its scheme lacks a colon"));
    }
    let span = parts.get(Part::Host).filter(|_| matches!(parts.family, SchemeFamily::Web | SchemeFamily::File))?;
    let is_valid_port = |port: &[u8]| {
        let mut digits =
            port.iter().filter(|byte| !b"\t\n\r".contains(byte)).map(|&byte| char::from(byte).to_digit(10));
        digits.try_fold(0_u16, |number, digit| number.checked_mul(10)?.checked_add(digit? as u16)).is_some()
    };
    match (parts.family, parts.get(Part::Port)) {
        (SchemeFamily::File, port) if port.is_some() || parts.get(Part::User).is_some() => {
            Some((0..parts.path().start, "a file's URL takes no user and no port"))
        }
        (SchemeFamily::File, _) if span.is_empty() => None,
        _ if span.is_empty() => Some((0..parts.path().start, "it has no host")),
        _ if !host::is_valid(&url[span.clone()]) => Some((span, "its host is neither a name nor an address")),
        (_, Some(port)) if !is_valid_port(&url[port.clone()]) => {
            Some((port, "its port is not a number from 0 to 65535"))
        }
        _ => None,
    }
}
