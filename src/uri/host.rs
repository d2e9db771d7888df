//! Encodes, displays and validates hosts.

use std::{borrow::Cow, net::Ipv4Addr, ops::Range};

use idna::AsciiDenyList;
use memchr::{memchr, memmem};
use unicode_security::{MixedScript, mixed_script::AugmentedScriptSet};
use url::Host;

use crate::codec::{
    self,
    class::{ByteClass, SetComplement},
    mode::Mode,
    set::{ALPHANUMERIC, AsciiSet, QUERY},
    units::{self, DecodedUnit},
};

/// Returns the bytes that `host` may contain unescaped. `query_set` is the safe set of a query.
#[inline]
pub(crate) fn select_safe_set(host: &[u8], query_set: AsciiSet) -> AsciiSet {
    // `%]` would become `%25]`, which parses as the zone ID `25`.
    let has_no_empty_zone = || memmem::find(host, b"%]").is_none();
    // An escape within the address would be parsed as a zone ID.
    let is_plain =
        || host.iter().take_while(|byte| !b"%]".contains(byte)).all(|&byte| query_set.with(b"[").contains(byte));
    if b"]".occurs_in(host) && host.contains(&b':') && has_no_empty_zone() && is_plain() {
        query_set.with(b"[]")
    } else {
        query_set
    }
}

/// Returns the offset of the `%` that starts an IPv6 zone ID, unless it is escaped as `%25`. That `%` never starts an
/// escape, even before two hex digits.
pub(crate) fn find_unescaped_zone(host: &[u8]) -> Option<usize> {
    let address = &host.strip_prefix(b"[")?[..memchr(b']', host)? - 1];
    let percent = memchr(b'%', address)? + 1;
    let is_escaped = host[percent..].starts_with(b"%25") && host.get(percent + 3) != Some(&b']');
    (!is_escaped).then_some(percent)
}

/// Appends `host` to `output`, with each non-ASCII label in Punycode, or percent-encoded if IDNA rejects it.
pub(crate) fn encode(host: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    let safe_set = select_safe_set(host, mode.safe_set);
    if host.iter().all(|&byte| safe_set.contains(byte)) {
        return output.extend_from_slice(host);
    }
    let with_escaped_zone =
        find_unescaped_zone(host).map(|percent| [&host[..percent], b"%25", &host[percent + 1..]].concat());
    for (index, label) in split_labels(with_escaped_zone.as_deref().unwrap_or(host)).enumerate() {
        output.extend((index > 0).then_some(b'.'));
        let punycode = if label.is_ascii() { None } else { idna::domain_to_ascii_cow(label, AsciiDenyList::STD3).ok() };
        let label = punycode.as_deref().filter(|punycode| !punycode.is_empty()).map_or(label, str::as_bytes);
        for DecodedUnit { range, .. } in units::iter_units(label) {
            // A `%` is escaped only if it is stray, in which case its unit is one byte long.
            let safe_set = if range.len() > 1 { safe_set.with(b"%") } else { safe_set };
            codec::escape(&label[range], &mode.with_safe_set(safe_set), output);
        }
    }
}

pub(super) fn split_labels(host: &[u8]) -> impl Iterator<Item = &[u8]> {
    host.split(|&byte| byte == b'.')
}

pub(super) fn decode_punycode_label(label: &[u8]) -> Option<String> {
    label.get(..4).filter(|prefix| prefix.eq_ignore_ascii_case(b"xn--"))?;
    let (readable, result) = idna::domain_to_unicode(str::from_utf8(label).ok()?);
    result.ok().map(|()| readable)
}

/// Returns whether `host` is ASCII with no escapes and no Punycode.
#[inline]
pub(crate) fn is_plain_ascii(host: &[u8]) -> bool {
    let mut offset = 0;
    loop {
        offset = const { SetComplement::new(ALPHANUMERIC.with(b"._")) }.find_from(host, offset);
        match host[offset..] {
            [] => return true,
            [b'-', b'-', ..] => return false,
            [b'-', ..] => offset += 1,
            _ => return false,
        }
    }
}

/// Parses `host` as a browser does: a name becomes lowercase Punycode, and a number becomes an IPv4 address.
pub(crate) fn parse_as_browser(host: &[u8]) -> Option<Host> {
    let mut text = str::from_utf8(host).ok()?.replace(['\t', '\n', '\r'], "");
    // Browsers do not support IPv6 zone IDs, but other clients do.
    if let Some(percent) = text.find('%').filter(|_| text.starts_with('[') && text.ends_with(']')) {
        text.replace_range(percent.., "]");
    }
    Host::parse(&text).ok()
}

pub(crate) fn is_valid(host: &[u8]) -> bool {
    let name = host.trim_suffix(b".");
    let last_label = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    is_plain_ascii(host) && last_label.first().is_some_and(u8::is_ascii_alphabetic) || parse_as_browser(host).is_some()
}

/// Returns the address of a `host` such as `3221225985` or `0xC0.0.2.1`, or `None` if it is in dotted decimal form.
pub(crate) fn parse_obfuscated_ipv4(host: &[u8]) -> Option<Ipv4Addr> {
    if host.first()?.is_ascii_alphabetic() {
        return None;
    }
    let Host::Ipv4(address) = parse_as_browser(host)? else { return None };
    (address.to_string().as_bytes() != host).then_some(address)
}

/// Returns the domain name that a browser would resolve for `host`, without a trailing dot.
pub(crate) fn normalize_name(host: &[u8]) -> Option<Cow<'_, [u8]>> {
    if is_plain_ascii(host) && !host.iter().any(u8::is_ascii_uppercase) {
        return Some(host.trim_suffix(b".").into());
    }
    let Host::Domain(mut name) = parse_as_browser(host)? else { return None };
    name.truncate(name.trim_suffix('.').len());
    Some(name.into_bytes().into())
}

/// Returns the range of the registrable domain in `host`, or `None` for an IP address.
pub(crate) fn find_registrable_domain(host: &[u8]) -> Option<Range<usize>> {
    let name = normalize_name(host)?;
    if split_labels(&name).last()?.first()?.is_ascii_digit() {
        return None;
    }
    let label_count = split_labels(psl::domain(&name)?.as_bytes()).count();
    let end = host.trim_suffix(b".").len();
    let dots: Vec<_> = memchr::memchr_iter(b'.', &host[..end]).collect();
    // If a dot was escaped or is a non-ASCII equivalent, the labels cannot be matched to the original text.
    if dots.len() + 1 != split_labels(&name).count() {
        return None;
    }
    Some(dots.len().checked_sub(label_count).map_or(0, |dot| dots[dot] + 1)..end)
}

/// Returns `host` in Unicode, if it has a Punycode or non-ASCII label.
fn to_unicode(host: &[u8]) -> Option<String> {
    if is_plain_ascii(host) {
        return None;
    }
    let name = normalize_name(host).filter(|name| memmem::find(name, b"xn--").is_some())?;
    Some(idna::domain_to_unicode(str::from_utf8(&name).ok()?).0)
}

/// Like [`to_unicode`], but returns `None` if a label mixes scripts, as in a homograph attack.
pub(crate) fn to_safe_unicode(host: &[u8]) -> Option<String> {
    to_unicode(host).filter(|name| !name.split('.').any(mixes_scripts))
}

pub(crate) fn is_confusable(host: &[u8]) -> bool {
    to_unicode(host).is_some_and(|name| name.split('.').any(mixes_scripts))
}

/// Returns whether `label` fails the "highly restrictive" level of UTS 39, which allows only Chinese, Japanese and
/// Korean to be mixed with Latin.
fn mixes_scripts(label: &str) -> bool {
    let non_ascii_scripts = AugmentedScriptSet::for_str(&label.replace(|character: char| character.is_ascii(), ""));
    !(label.is_single_script() || non_ascii_scripts.hanb || non_ascii_scripts.jpan || non_ascii_scripts.kore)
}

/// Returns whether `host` needs neither escaping nor Punycode conversion.
pub(super) fn is_encoded(host: &[u8]) -> bool {
    let safe_set = select_safe_set(host, QUERY);
    host.iter().all(|&byte| safe_set.contains(byte))
}
