//! Annotations of a URL's values, such as an expiry time or the destination of a redirector.

use std::{fmt, net::Ipv4Addr};

use jiff::{SignedDuration, Timestamp, civil, fmt::temporal::Pieces};
use memchr::memmem;

use super::redirectors;
use crate::{
    formats::base64,
    layer::ChildKind,
    uri::{Part, heuristics::is_one_of, host},
    walk::{EditBuffer, Node, Tree},
};

/// The keys of an expiry time in JWTs, CloudFront, older S3 links and Azure (`se`).
const EXPIRY_KEYS: &[&str] =
    &["exp", "expires", "expiry", "expire", "expiration", "expires_at", "expiresat", "expires_on", "se"];
#[rustfmt::skip]
const TIME_KEYS: &[&str] = &[
    "iat", "nbf", "ts", "t", "st", "skt", "ske", "created", "updated", "modified",
    "from", "to", "start", "end", "since", "until", "begin", "stop", "after", "before",
];
const TIME_KEY_SUFFIXES: &[&str] = &["time", "timestamp", "date", "_at", "At"];
/// In seconds since 1970. A smaller number is more often a count or an id.
const YEAR_2001: i64 = 1_000_000_000;
/// A larger number under a key such as `to` is more often a phone number.
const YEAR_2100: i64 = 4_102_444_800;
/// A non-expiring link often specifies the last day of 9999.
const YEAR_10000: i64 = 253_402_300_800;
const EPOCH: civil::DateTime = civil::date(1970, 1, 1).at(0, 0, 0, 0);
/// A longer URL is not unwrapped, since each redirector nested in it would be unwrapped again.
const MAX_UNWRAP_LEN: usize = 64 << 10;
/// The maximum number of nodes between two related parameters, such as `X-Amz-Expires` and `X-Amz-Date`.
const MAX_SIBLING_DISTANCE: usize = 64;

/// Information derived from a value. Times are in seconds since 1970.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Annotation {
    /// The IPv4 address of a host in an unusual numeric notation.
    Address(Ipv4Addr),
    /// The host mixes scripts.
    ConfusableHost,
    /// A Punycode host in Unicode.
    UnicodeHost(String),
    /// The destination of a redirector.
    Destination(String),
    Time(i64),
    Expiry(Expiry),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Expiry {
    time: i64,
    now: i64,
    /// Whether the link expires early, with the Azure delegation key that signed it.
    is_from_key: bool,
}

impl Annotation {
    /// Whether the link has expired, or its host is confusable.
    pub fn is_warning(&self) -> bool {
        match self {
            Self::Expiry(expiry) => expiry.is_past(),
            other => *other == Self::ConfusableHost,
        }
    }

    /// Formats the annotation for a narrow row, in which an expiry has no date.
    pub fn format_short_text(&self) -> String {
        match self {
            Self::Expiry(expiry) => expiry.to_string(),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Annotation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(formatter),
            Self::ConfusableHost => formatter.write_str("mixes scripts, and can pass for another host"),
            Self::UnicodeHost(host) => formatter.write_str(host),
            Self::Destination(url) => write!(formatter, "leads to {url}"),
            Self::Time(time) => formatter.write_str(&format_date(*time)),
            Self::Expiry(expiry) => write!(formatter, "{}, {expiry}", format_date(expiry.time)),
        }
    }
}

impl Expiry {
    fn is_past(self) -> bool {
        self.time <= self.now
    }
}

impl fmt::Display for Expiry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let duration = format_duration(self.time.abs_diff(self.now));
        let cause = if self.is_from_key { ", with its key (ske)" } else { "" };
        if self.is_past() {
            write!(formatter, "expired {duration} ago{cause}")
        } else {
            write!(formatter, "expires in {duration}{cause}")
        }
    }
}

/// Returns the annotation of each node of `tree`, the tree of `url`, at the time `now`.
pub(crate) fn annotate_tree(url: &[u8], tree: &Tree, now: Timestamp) -> Vec<Option<Annotation>> {
    (0..tree.nodes.len()).map(|index| annotate_node(url, tree, index, now)).collect()
}

pub(crate) fn annotate_node(url: &[u8], tree: &Tree, index: usize, now: Timestamp) -> Option<Annotation> {
    let node = &tree.nodes[index];
    match node.step.kind {
        ChildKind::Part(Part::Host) => {
            annotate_host(node.parent.map_or(url, |parent| &tree.nodes[parent].value), node.raw())
        }
        ChildKind::Parameter(_) | ChildKind::Member
            if node.value.first()?.is_ascii_digit() || node.step.key.prefix == b"Policy" =>
        {
            annotate_time(tree, index, now.as_second())
        }
        _ => None,
    }
}

fn annotate_host(url: &[u8], raw: &[u8]) -> Option<Annotation> {
    if let Some(address) = host::parse_obfuscated_ipv4(raw) {
        return Some(Annotation::Address(address));
    }
    let is_plain = host::is_plain_ascii(raw);
    if !is_plain && host::is_confusable(raw) {
        return Some(Annotation::ConfusableHost);
    }
    let mut buffer = EditBuffer::new(url);
    if url.len() <= MAX_UNWRAP_LEN && redirectors::unwrap_redirects(&mut buffer).is_ok() && buffer.is_changed() {
        return Some(Annotation::Destination(String::from_utf8_lossy(buffer.text()).into_owned()));
    }
    if is_plain {
        return None;
    }
    host::to_safe_unicode(raw).filter(|unicode| unicode.as_bytes() != raw).map(Annotation::UnicodeHost)
}

fn annotate_time(tree: &Tree, index: usize, now: i64) -> Option<Annotation> {
    let node = &tree.nodes[index];
    let key = &node.step.key.prefix[..];
    let value = &node.value[..];
    let expiry = if is_one_of(key, &["X-Amz-Expires", "X-Goog-Expires"]) {
        let date = find_sibling(tree, index, &[&key[..key.len() - "Expires".len()], b"Date"].concat())?;
        let lifetime: u32 = str::from_utf8(value).ok()?.parse().ok()?;
        parse_time(&date.value, YEAR_10000)?.checked_add(lifetime.into())?
    } else if key == b"Policy" {
        parse_policy_expiry(value)?
    } else if is_one_of(key, EXPIRY_KEYS) {
        parse_time(value, YEAR_10000)?
    } else {
        let has_suffix = |suffix: &&str| {
            let key_suffix = &key[key.len().saturating_sub(suffix.len())..];
            key_suffix == suffix.as_bytes() || suffix.len() > 2 && key_suffix.eq_ignore_ascii_case(suffix.as_bytes())
        };
        let is_time_key = || is_one_of(key, TIME_KEYS) || TIME_KEY_SUFFIXES.iter().any(has_suffix);
        // A date with dashes is already readable.
        let needs_formatting = value.len() >= "2e9".len() && !value.contains(&b'-');
        if !needs_formatting || !is_time_key() {
            return None;
        }
        return parse_time(value, YEAR_2100).map(Annotation::Time);
    };
    // An Azure link also expires when the delegation key that signed it does.
    let key_expiry =
        (key == b"se").then(|| parse_time(&find_sibling(tree, index, b"ske")?.value, YEAR_10000)).flatten();
    let earlier = key_expiry.filter(|&earlier| earlier < expiry);
    Some(Annotation::Expiry(Expiry { time: earlier.unwrap_or(expiry), now, is_from_key: earlier.is_some() }))
}

fn find_sibling<'a>(tree: &'a Tree, index: usize, key: &[u8]) -> Option<&'a Node> {
    let neighbours =
        &tree.nodes[index.saturating_sub(MAX_SIBLING_DISTANCE)..tree.nodes.len().min(index + MAX_SIBLING_DISTANCE)];
    neighbours
        .iter()
        .find(|node| node.parent == tree.nodes[index].parent && node.step.key.prefix.eq_ignore_ascii_case(key))
}

/// Parses `value` to seconds since 1970. It is an ISO 8601 time such as `20240102T230000Z`, in UTC by default, or a
/// Unix time before `limit` in any unit from seconds to nanoseconds. `Timestamp` cannot represent the end of 9999.
fn parse_time(value: &[u8], limit: i64) -> Option<i64> {
    let text = str::from_utf8(value).ok()?;
    if let Ok(number) = text.parse::<f64>() {
        let in_seconds = [1.0, 1e3, 1e6, 1e9].map(|per_second| (number / per_second) as i64);
        return in_seconds.into_iter().find(|seconds| (YEAR_2001..limit).contains(seconds));
    }
    let pieces = Pieces::parse(text).ok()?;
    let offset = pieces.to_numeric_offset().map_or(0, |offset| offset.seconds());
    let local_time = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Some(local_time.duration_since(EPOCH).as_secs() - i64::from(offset))
}

/// CloudFront's policy is JSON in base64.
fn parse_policy_expiry(value: &[u8]) -> Option<i64> {
    let policy = base64::decode_any_alphabet(value)?;
    let rest = &policy[memmem::find(&policy, b"DateLessThan")?..];
    parse_time(rest.split(|byte| !byte.is_ascii_digit()).find(|digits| !digits.is_empty())?, YEAR_10000)
}

fn format_date(seconds: i64) -> String {
    EPOCH.saturating_add(SignedDuration::from_secs(seconds)).strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// Formats `seconds` in one unit, such as `41 min`, `2 h` or `3 years`.
fn format_duration(seconds: u64) -> String {
    const UNITS: [(u64, &str); 5] =
        [(31_557_600, "years"), (2_629_800, "months"), (86_400, "days"), (3600, "h"), (60, "min")];
    let (size, name) = UNITS.into_iter().find(|(size, _)| seconds >= 2 * size).unwrap_or((1, "s"));
    format!("{} {name}", seconds / size)
}
