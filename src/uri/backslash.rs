//! A backslash before `@`, as in `http://CORP\kim:pw@proxy`. Browsers parse the backslash as the end of the host, and
//! curl does not.

use memchr::{memchr, memchr3};

use super::{Part, Parts};

/// A backslash that makes parsers disagree about the host.
#[derive(Clone, Copy)]
pub(crate) struct AmbiguousBackslash {
    pub offset: usize,
    /// Whether the backslash is in a Windows logon name, `DOMAIN\user`, and so is part of the user name.
    pub is_in_logon_name: bool,
}

/// Returns the backslash that ends the host of `url` for a browser, if an `@` follows it before any `/`, `?` or `#`.
pub(crate) fn find_ambiguous_backslash(url: &[u8], parts: &Parts) -> Option<AmbiguousBackslash> {
    let offset = parts.path().start;
    let rest = url[offset..].strip_prefix(b"\\").filter(|_| parts.is_browser_url())?;
    let authority_rest = &rest[..memchr3(b'/', b'?', b'#', rest).unwrap_or(rest.len())];
    let user_info = &authority_rest[..memchr(b'@', authority_rest)?];
    let user = user_info.split(|&byte| byte == b':').next()?;
    let domain = &url[parts.get(Part::Host)?];
    let is_domain_alone = parts.get(Part::User).is_none() && parts.get(Part::Port).is_none();
    let is_in_logon_name = is_domain_alone && !domain.contains(&b'.') && !user.is_empty() && !user.contains(&b'\\');
    Some(AmbiguousBackslash { offset, is_in_logon_name })
}
