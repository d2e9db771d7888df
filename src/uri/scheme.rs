//! Parses schemes, and groups them by the parsing rules of their clients.

use memchr::memchr;

use super::heuristics::{is_one_of, starts_with_port};
use crate::codec::set::{ALPHANUMERIC, AsciiSet};

pub(crate) const SCHEME_CHARS: AsciiSet = ALPHANUMERIC.with(b"+-.");

const WEB_SCHEMES: &[&str] = &["https", "http", "ws", "wss", "ftp"];
const LIBPQ_SCHEMES: &[&str] = &["postgres", "postgresql"];
const MESSAGE_SCHEMES: &[&str] = &["mailto", "sms", "tel", "xmpp"];
/// Other schemes without `//` that are common enough to distinguish from prose and from `host:port`.
const OPAQUE_SCHEMES: &[&str] = &["urn", "magnet", "geo", "bitcoin"];
/// A driver may follow the name, as in `mysql+pymysql`.
#[rustfmt::skip]
const DATABASE_SCHEMES: &[&str] = &[
    "postgres", "postgresql", "cockroachdb", "redshift", "mysql", "mysql2", "mariadb", "mssql", "sqlserver", "oracle",
    "db2", "snowflake", "clickhouse", "cassandra", "couchbase", "mongodb", "neo4j", "bolt", "redis", "rediss", "valkey",
    "amqp", "amqps", "kafka", "mqtt", "mqtts", "nats", "pulsar", "stomp", "smtp", "smtps",
];

/// The kind of client that uses a URL, which determines how the URL is parsed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SchemeFamily {
    /// There is no scheme.
    #[default]
    Relative,
    /// A browser URL that requires a host.
    Web,
    /// A browser URL whose host is optional.
    File,
    /// A database or message broker URL, whose password is often unescaped.
    Database,
    /// Like `Database`, but `+` is literal, as in PostgreSQL's client.
    Libpq,
    /// A mail, chat or phone URL, in which `+` is literal.
    Message,
    Data,
    Opaque,
    Other,
}

impl SchemeFamily {
    #[inline]
    pub fn from_scheme(scheme: &[u8]) -> Self {
        let subprotocol = || scheme.rsplit(|&byte| byte == b':').next().unwrap_or(scheme);
        let product = || subprotocol().split(|&byte| byte == b'+').next().unwrap_or(scheme);
        match scheme {
            _ if is_one_of(scheme, WEB_SCHEMES) => Self::Web,
            _ if scheme.eq_ignore_ascii_case(b"file") => Self::File,
            _ if scheme.eq_ignore_ascii_case(b"data") => Self::Data,
            _ if is_one_of(scheme, MESSAGE_SCHEMES) => Self::Message,
            _ if is_one_of(scheme, OPAQUE_SCHEMES) => Self::Opaque,
            _ if is_one_of(scheme, LIBPQ_SCHEMES) => Self::Libpq,
            _ if is_one_of(product(), DATABASE_SCHEMES) => Self::Database,
            _ => Self::Other,
        }
    }

    pub fn is_plus_space(self) -> bool {
        !matches!(self, Self::Libpq | Self::Message | Self::Data)
    }
}

pub(crate) fn is_scheme(name: &[u8]) -> bool {
    name.first().is_some_and(u8::is_ascii_alphabetic) && name.iter().all(|&byte| SCHEME_CHARS.contains(byte))
}

/// Returns the length and the family of the scheme at the start of `url`.
#[inline]
pub(crate) fn parse_scheme(url: &[u8]) -> Option<(usize, SchemeFamily)> {
    if url.starts_with(b"https:") {
        Some((5, SchemeFamily::Web))
    } else if url.starts_with(b"http:") {
        Some((4, SchemeFamily::Web))
    } else if url.first()?.is_ascii_alphabetic() {
        parse_non_http_scheme(url)
    } else {
        None
    }
}

fn parse_non_http_scheme(url: &[u8]) -> Option<(usize, SchemeFamily)> {
    let len = url.iter().position(|&byte| !SCHEME_CHARS.contains(byte))?;
    let name = &url[..len];
    let rest = url[len..].strip_prefix(b":")?;
    let family = SchemeFamily::from_scheme(name);
    if starts_with_port(rest) && !matches!(family, SchemeFamily::Web | SchemeFamily::Message | SchemeFamily::Opaque) {
        return None;
    }
    // `jdbc:postgresql://host/db` includes the driver name in the scheme.
    if is_one_of(name, &["jdbc", "r2dbc"])
        && let Some(driver_len) = rest.iter().position(|&byte| !SCHEME_CHARS.contains(byte))
        && rest[driver_len..].starts_with(b"://")
    {
        return Some((len + 1 + driver_len, SchemeFamily::Database));
    }
    Some((len, family))
}

/// Returns whether `text` starts with a scheme, and cannot be prose or `host:port`.
#[inline]
pub(crate) fn is_absolute(text: &[u8]) -> bool {
    let Some((len, family)) = parse_scheme(text) else { return false };
    let rest = &text[len + 1..];
    match family {
        SchemeFamily::Web | SchemeFamily::Message | SchemeFamily::Opaque => rest.first() != Some(&b' '),
        SchemeFamily::File => matches!(rest, [b'/' | b'\\', ..]),
        SchemeFamily::Data => find_media_type_end(rest).is_some(),
        _ => rest.starts_with(b"//"),
    }
}

pub(crate) fn has_data_scheme(text: &[u8]) -> bool {
    text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case(b"data:"))
}

/// Returns whether `text` is a `data:` URI with a base64 payload. `;base64,` is sufficient, so the media type is not
/// validated.
pub(crate) fn is_base64_data(text: &[u8]) -> bool {
    let last_parameter = || text[..memchr(b',', text)?].rsplit(|&byte| byte == b';').next();
    has_data_scheme(text) && last_parameter().is_some_and(|last| last.trim_ascii().eq_ignore_ascii_case(b"base64"))
}

/// Returns the offset of the comma if `text` starts like `text/plain; charset=utf-8;base64,`. The type is optional.
pub(crate) fn find_media_type_end(text: &[u8]) -> Option<usize> {
    let mut may_be_space = false;
    let is_allowed = |&&byte: &&u8| {
        may_be_space = byte == b';' || may_be_space && byte == b' ';
        may_be_space || const { SCHEME_CHARS.with(b"/=_%") }.contains(byte)
    };
    let len = text.iter().take_while(is_allowed).count();
    (text.get(len) == Some(&b',') && (len == 0 || text[0] == b';' || text[..len].contains(&b'/'))).then_some(len)
}
