//! Keys that `redact` treats specially: those that only describe a secret, and headers whose value has parts.

use std::{iter, ops::Range};

use memchr::memchr;

use super::create_mask;
use crate::{
    formats::{Credentials, request::cookies},
    layer::Edit,
    uri::heuristics::is_one_of,
};

#[rustfmt::skip]
const COOKIE_ATTRIBUTES: &[&str] = &[
    "path", "domain", "expires", "max-age", "samesite", "priority", "version", "secure", "httponly", "partitioned",
];

/// Whether `key` is `code`, which is an OAuth secret in a URL, but a status or country code elsewhere.
pub(super) fn is_code(key: &[u8]) -> bool {
    key.eq_ignore_ascii_case(b"code")
}

/// Whether `key`, nested under a secret key, contains only metadata, such as a cookie's attributes.
pub(super) fn is_description(key: &[u8]) -> bool {
    is_one_of(key, &["name", "type", "path", "domain", "expires", "samesite", "comment"])
}

pub(super) fn is_header(key: &[u8]) -> bool {
    is_one_of(key, Credentials::HEADERS) || is_one_of(key, cookies::HEADERS)
}

/// Returns the secret spans in `value`, the value of the secret `key`. The scheme of `Authorization` and the names in
/// `Cookie` are excluded.
pub(super) fn find_secret_spans(key: &[u8], value: &[u8]) -> Vec<Range<usize>> {
    const SCHEMES: &[&str] =
        &["Bearer", "Basic", "Digest", "Token", "Negotiate", "NTLM", "OAuth", "DPoP", "AWS4-HMAC-SHA256"];
    let scheme_len = Credentials::measure_scheme(value);
    if !is_one_of(key, cookies::HEADERS) {
        let has_scheme = is_header(key) && is_one_of(value[..scheme_len].trim_ascii(), SCHEMES);
        return iter::once(if has_scheme { scheme_len } else { 0 }..value.len()).collect();
    }
    // Text that parses as a cookie name may be padded base64, and a comma may join a second `Set-Cookie` to the first.
    let is_set_cookie = key.eq_ignore_ascii_case(b"set-cookie");
    let is_attribute = |name: &[u8]| is_one_of(name, COOKIE_ATTRIBUTES);
    let find_secret = |(name, content): (Range<usize>, Range<usize>)| {
        let is_padding = name.len() >= 16 && value[content.clone()].iter().all(|&byte| byte == b'=');
        let label = if name.is_empty() { content.clone() } else { name.clone() };
        let is_exempt =
            is_set_cookie && name.start > 0 && is_attribute(&value[label]) && !value[content.clone()].contains(&b'=');
        (!is_exempt).then_some(if is_padding { name.start..content.end } else { content })
    };
    cookies::split_cookies(value, false).filter_map(find_secret).collect()
}

/// Masks the value of the secret `key`, which is at the span `value` of `text`.
pub(super) fn mask_value(key: &[u8], text: &[u8], value: Range<usize>) -> Vec<Edit> {
    find_secret_spans(key, &text[value.clone()])
        .into_iter()
        .map(|span| create_mask(span).shifted_by(value.start))
        .collect()
}

/// Returns the secret span in `login`, which is `user:password`. If the password is empty, the user is an API key.
pub(super) fn find_login_secret(login: &[u8]) -> Option<Range<usize>> {
    let colon = memchr(b':', login)?;
    Some(if colon + 1 == login.len() { 0..colon } else { colon + 1..login.len() })
}
