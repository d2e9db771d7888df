//! Locates the user, password, host and port of a URL, as the scheme's usual client does.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::{
    heuristics::{is_host_name, is_one_of, looks_like_authority, starts_with_port},
    scheme::SchemeFamily,
};
use crate::codec::class::ByteClass;

#[derive(Clone)]
pub(super) struct Authority {
    pub user: Option<Range<usize>>,
    pub password: Option<Range<usize>>,
    pub host: Range<usize>,
    pub port: Option<Range<usize>>,
    pub path_start: usize,
}

impl Authority {
    /// A fast path for the common case: returns the host's range if the authority at `start` in `url` is only `//host`.
    #[inline]
    pub fn parse_host_only(url: &[u8], start: usize, family: SchemeFamily) -> Option<Range<usize>> {
        if family != SchemeFamily::Web || !matches!(url[start..], [b'/', b'/', b'0'..=b'z', ..]) {
            return None;
        }
        let host = start + 2..b"/\\?#@:".find_from(url, start + 2);
        (!host.is_empty() && !matches!(url.get(host.end), Some(b'@' | b':'))).then_some(host)
    }

    /// Parses the authority of `url` by the rules of `family`. `start` is the offset after the scheme's colon, or 0.
    pub fn find(url: &[u8], start: usize, family: SchemeFamily) -> Option<Self> {
        match (family, &url[start..]) {
            (SchemeFamily::Web, rest) => {
                // Browsers accept any number of slashes, and ignore tabs and line breaks.
                let slashes = rest.iter().take_while(|byte| matches!(byte, b'/' | b'\\' | b'\t' | b'\n' | b'\r'));
                Some(Self::parse_as_browser(url, start + slashes.count()))
            }
            (SchemeFamily::File, [b'/' | b'\\', b'/' | b'\\', rest @ ..]) => Some(match rest {
                [b'A'..=b'Z' | b'a'..=b'z', b':' | b'|', after @ ..]
                    if after.first().is_none_or(is_browser_delimiter) =>
                {
                    Self::from_host(start + 2..start + 2)
                }
                _ => Self::parse_as_browser(url, start + 2),
            }),
            (SchemeFamily::Relative, [b'/', b'/', ..]) => Some(Self::parse_as_browser(url, 2)),
            (SchemeFamily::Relative, [b'/', ..]) => None,
            (SchemeFamily::Relative, _) => Self::parse_schemeless(url),
            (_, [b'/', b'/', ..]) => Self::parse_before_properties(url, start + 2)
                .or_else(|| Some(Self::parse_as_client(url, start + 2, family))),
            _ => None,
        }
    }

    fn from_host(host: Range<usize>) -> Self {
        Self { user: None, password: None, path_start: host.end, host, port: None }
    }

    fn parse_as_browser(url: &[u8], start: usize) -> Self {
        let end = url[start..].iter().position(is_browser_delimiter).map_or(url.len(), |len| start + len);
        Self::parse_range(url, start..end, false)
    }

    /// Parses forms such as `example.com/a`, `localhost:8080` and `git@example.com:team/app.git`.
    fn parse_schemeless(url: &[u8]) -> Option<Self> {
        let end = url.iter().position(is_browser_delimiter).unwrap_or(url.len());
        if end == 0 {
            return None;
        }
        if let Some(colon) = memchr(b':', &url[..end])
            && let Some(at_sign) = memrchr(b'@', &url[..colon])
            && is_host_name(&url[at_sign + 1..colon])
            && !starts_with_port(&url[colon + 1..])
        {
            return Some(Self { user: Some(0..at_sign), path_start: colon + 1, ..Self::from_host(at_sign + 1..colon) });
        }
        looks_like_authority(&url[..end], url.get(end) == Some(&b'/')).then(|| Self::parse_range(url, 0..end, false))
    }

    /// Parses the authority at `start` in `url` if a semicolon ends it, as in `sqlserver://db:1433;databaseName=app`.
    fn parse_before_properties(url: &[u8], start: usize) -> Option<Self> {
        let end = b"/?#".find_from(url, start);
        let first_semicolon = start + memchr(b';', &url[start..end])?;
        // JDBC has no user before the host. In other schemes, a semicolon before an `@` may be in a user name or a
        // password.
        let has_properties =
            url[..start].split(|&byte| byte == b':').any(|name| is_one_of(name, &["jdbc", "sqlserver"]));
        let host_start = if has_properties && is_property(&url[first_semicolon + 1..]) {
            start
        } else {
            start + find_last_at_sign_outside_values(&url[start..]).unwrap_or(0)
        };
        let semicolon = host_start + memchr(b';', url.get(host_start..end)?)?;
        // Without a property after it, a semicolon is a legal character of an opaque host.
        if !has_properties && !is_property(&url[semicolon + 1..]) {
            return None;
        }
        let authority = Self::parse_range(url, start..semicolon, true);
        authority.find_non_numeric_port(url).is_none().then_some(authority)
    }

    /// Parses the authority at `start` in `url` as RFC 3986 does, except that a password may contain unescaped
    /// delimiters.
    fn parse_as_client(url: &[u8], start: usize, family: SchemeFamily) -> Self {
        let parse_through = |offset: usize| {
            let end = url[offset..].iter().position(|byte| b"/?#".contains(byte)).map_or(url.len(), |len| offset + len);
            Self::parse_range(url, start..end, true)
        };
        let mut authority = parse_through(start);
        let may_contain_password = authority.password.is_some() || authority.port.is_some();
        if matches!(family, SchemeFamily::Database | SchemeFamily::Libpq)
            && may_contain_password
            && url.get(start) != Some(&b'[')
            && let Some(at_sign) = find_last_at_sign_outside_values(&url[start..])
        {
            authority = parse_through(start + at_sign);
        }
        // In `db://kim:p/ss@host`, the non-numeric port shows that the password continues past the `/`.
        let Some(port) = authority.find_non_numeric_port(url) else { return authority };
        let rest = &url[port.end..];
        let (Some(first), Some(last)) = (memchr(b'@', rest), memrchr(b'@', rest)) else { return authority };
        let nearest = parse_through(port.end + first);
        if nearest.find_non_numeric_port(url).is_none() { nearest } else { parse_through(port.end + last) }
    }

    fn find_non_numeric_port(&self, url: &[u8]) -> Option<Range<usize>> {
        self.port.clone().filter(|port| !url[port.clone()].iter().all(u8::is_ascii_digit))
    }

    fn parse_range(url: &[u8], range: Range<usize>, allows_host_list: bool) -> Self {
        let mut authority = Self::from_host(range.clone());
        let start = range.start;
        if let Some(at_sign) = memrchr(b'@', &url[range.clone()]).map(|len| start + len) {
            let colon = memchr(b':', &url[start..at_sign]).map(|len| start + len);
            authority.user = Some(start..colon.unwrap_or(at_sign));
            authority.password = colon.map(|colon| colon + 1..at_sign);
            authority.host.start = at_sign + 1;
        }
        // A colon in an IPv6 address or in a database's host list does not start the port.
        let host = &url[authority.host.clone()];
        let is_list = allows_host_list && host.contains(&b',');
        let is_in_brackets = |colon: usize| host[..colon].contains(&b'[') && host[colon..].contains(&b']');
        if let Some(colon) = memrchr(b':', host).filter(|&colon| !is_in_brackets(colon) && !is_list) {
            authority.host.end = authority.host.start + colon;
            authority.port = Some(authority.host.end + 1..range.end);
        }
        authority
    }
}

/// Whether `text` starts with `name=`.
fn is_property(text: &[u8]) -> bool {
    memchr(b'=', text).is_some_and(|name_len| name_len > 0 && is_host_name(&text[..name_len]))
}

fn is_browser_delimiter(byte: &u8) -> bool {
    matches!(byte, b'/' | b'\\' | b'?' | b'#')
}

/// Returns the offset of the last `@` before the first query parameter's value.
pub(crate) fn find_last_at_sign_outside_values(text: &[u8]) -> Option<usize> {
    let first_value =
        memchr(b'?', text).and_then(|question_mark| Some(question_mark + memchr(b'=', &text[question_mark..])?));
    memrchr(b'@', &text[..first_value.unwrap_or(text.len())])
}
