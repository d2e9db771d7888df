//! Splits any text losslessly into the byte ranges of URL components.

use std::ops::Range;

use memchr::{memchr, memmem};

use super::{
    authority::Authority,
    heuristics::{is_one_of, starts_as_query},
    scheme::{self, SchemeFamily},
};
use crate::codec::class::{ByteClass, SplitRanges};

/// A part of a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Part {
    Scheme,
    User,
    Password,
    Host,
    Port,
    Path,
    Query,
    Fragment,
}

impl Part {
    /// All parts, in the order in which they occur in a URL.
    pub const EVERY: [Self; 8] =
        [Self::Scheme, Self::User, Self::Password, Self::Host, Self::Port, Self::Path, Self::Query, Self::Fragment];

    /// Returns the part's name in a selector.
    pub fn name(self) -> &'static str {
        static NAMES: [&str; 8] = ["scheme", "user", "password", "host", "port", "path", "query", "fragment"];
        NAMES[self as usize]
    }

    /// The delimiters within the part.
    pub(crate) fn delimiters(self) -> &'static [u8] {
        match self {
            Self::Path => b"/",
            Self::Query => b"&=",
            Self::Fragment => b"&=/?",
            _ => b"",
        }
    }
}

/// The byte ranges of a URL's parts. The bytes between the ranges are all delimiters.
///
/// ```
/// use urlix::url::{Part, Parts};
///
/// let parts = Parts::of(b"example.com:8080/a?b");
/// assert_eq!((parts.get(Part::Scheme), parts.get(Part::Port)), (None, Some(12..16)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    ranges: [Range<usize>; 8],
    /// Has bit `part as u8` set for each part that is present.
    presence_mask: u32,
    pub(crate) family: SchemeFamily,
}

impl Parts {
    /// Splits any text: absolute or relative, with or without a scheme, or a bare query such as `a=1&b=2`.
    #[inline]
    pub fn of(url: &[u8]) -> Self {
        let mut parts = Self::default();
        let mut start = 0;
        if let Some((len, family)) = scheme::parse_scheme(url) {
            parts.set_range(Part::Scheme, Some(0..len));
            parts.family = family;
            start = len + 1;
        } else if starts_as_query(url) {
            parts.set_range(Part::Path, Some(0..0));
            parts.set_query_and_fragment(url, 0);
            return parts;
        }
        if let Some(host) = Authority::parse_host_only(url, start, parts.family) {
            start = host.end;
            parts.set_range(Part::Host, Some(host));
        } else if let Some(authority) = Authority::find(url, start, parts.family) {
            parts.set_range(Part::User, authority.user);
            parts.set_range(Part::Password, authority.password);
            parts.set_range(Part::Host, Some(authority.host));
            parts.set_range(Part::Port, authority.port);
            start = authority.path_start;
            if parts.has_sql_server_properties(url, start) {
                parts.set_range(Part::Path, Some(start..url.len()));
                return parts;
            }
        }
        let path_end = b"?#".find_from(url, start);
        parts.set_range(Part::Path, Some(start..path_end));
        match url.get(path_end) {
            Some(b'?') => parts.set_query_and_fragment(url, path_end + 1),
            Some(_) => parts.set_range(Part::Fragment, Some(path_end + 1..url.len())),
            None => {}
        }
        parts
    }

    #[inline]
    fn set_range(&mut self, part: Part, range: Option<Range<usize>>) {
        if let Some(range) = range {
            self.ranges[part as usize] = range;
            self.presence_mask |= 1 << part as u8;
        }
    }

    #[inline]
    fn set_query_and_fragment(&mut self, url: &[u8], start: usize) {
        let end = memchr(b'#', &url[start..]).map_or(url.len(), |len| start + len);
        self.set_range(Part::Query, Some(start..end));
        self.set_range(Part::Fragment, (end < url.len()).then(|| end + 1..url.len()));
    }

    /// Returns the range of `part`, if it is present. The path is always present, but may be empty.
    #[inline]
    pub fn get(&self, part: Part) -> Option<Range<usize>> {
        (self.presence_mask >> part as u8 & 1 == 1).then(|| self.ranges[part as usize].clone())
    }

    /// Yields the parts that are present, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Part, Range<usize>)> {
        Part::EVERY.iter().filter_map(|&part| Some((part, self.get(part)?)))
    }

    pub(crate) fn path(&self) -> Range<usize> {
        self.get(Part::Path).unwrap_or_default()
    }

    /// Whether the scheme of `url`, or a component of a compound scheme such as `jdbc:sqlserver`, is one of `names`.
    fn has_scheme_name(&self, url: &[u8], names: &[&str]) -> bool {
        url[self.get(Part::Scheme).unwrap_or_default()].split(|&byte| byte == b':').any(|name| is_one_of(name, names))
    }

    /// Whether the path at `path_start` in `url` is a list of SQL Server's properties, in which `?` and `#` are data.
    #[inline]
    pub(crate) fn has_sql_server_properties(&self, url: &[u8], path_start: usize) -> bool {
        url.get(path_start) == Some(&b';') && self.has_scheme_name(url, &["sqlserver"])
    }

    /// If `url` is a JDBC or SQL Server URL, returns the span of its properties from their first `;`. The span may be
    /// empty.
    pub(crate) fn find_properties(&self, url: &[u8]) -> Option<Range<usize>> {
        let path = self.path();
        self.has_scheme_name(url, &["jdbc", "sqlserver"]).then(|| b";".find_in_range(url, path.clone())..path.end)
    }

    /// Returns the range of the parameters in `part` of `url`: the whole query, or the parameters of a fragment such as
    /// `a=1&b=2` or `/route?a=1`.
    pub(crate) fn find_parameters(&self, url: &[u8], part: Part) -> Option<Range<usize>> {
        let range = self.get(part)?;
        if part != Part::Fragment {
            return (part == Part::Query).then_some(range);
        }
        let fragment = &url[range.clone()];
        if starts_as_query(fragment) { Some(range) } else { Some(range.start + memchr(b'?', fragment)? + 1..range.end) }
    }

    /// Returns whether browser rules apply, under which a backslash before the query is a slash.
    pub(crate) fn is_browser_url(&self) -> bool {
        matches!(self.family, SchemeFamily::Web | SchemeFamily::File)
            || self.family == SchemeFamily::Relative && self.requires_absolute_path()
    }

    /// Whether the path directly follows the host, and so must start with a slash. False for `git@example.com:app`.
    pub(crate) fn requires_absolute_path(&self) -> bool {
        self.get(Part::Port).or(self.get(Part::Host)).is_some_and(|last| last.end == self.path().start)
    }

    /// Returns whether `+` encodes a space in the parameters of `part` of `url`.
    #[inline]
    pub(crate) fn is_plus_space(&self, url: &[u8], part: Part) -> bool {
        let is_text_fragment = |fragment: Range<usize>| memmem::find(&url[fragment], b":~:").is_some();
        self.family.is_plus_space() && !(part == Part::Fragment && self.get(part).is_some_and(is_text_fragment))
    }

    /// Yields the ranges of the path segments of `url`. The path `/` has no segments.
    #[inline]
    pub(crate) fn iter_segments<'a>(&self, url: &'a [u8]) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let mut rest = self.path();
        let slashes = if self.is_browser_url() { *b"/\\" } else { *b"//" };
        rest.start += usize::from(url[rest.clone()].first().is_some_and(|first| slashes.contains(first)));
        rest.start += usize::from(rest.is_empty());
        SplitRanges::new(slashes, url, rest)
    }
}

/// The byte ranges of one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The text before the first `=`.
    pub key: Range<usize>,
    /// The text after the first `=`. It is `None` for `flag`, and empty for `flag=`.
    pub value: Option<Range<usize>>,
}

impl Pair {
    pub(crate) fn value_or_end(&self) -> Range<usize> {
        self.value.clone().unwrap_or(self.key.end..self.key.end)
    }
}

/// Yields the parameters in `range` of `url`. Only `&` separates them.
#[inline]
pub fn pairs(url: &[u8], range: Range<usize>) -> impl Iterator<Item = Pair> {
    PairIter { url, ranges: SplitRanges::new(*b"&", url, range) }
}

struct PairIter<'a> {
    url: &'a [u8],
    ranges: SplitRanges<'a, [u8; 1]>,
}

impl Iterator for PairIter<'_> {
    type Item = Pair;

    #[inline]
    fn next(&mut self) -> Option<Pair> {
        loop {
            let range = self.ranges.next()?;
            if !range.is_empty() {
                let equals_offset = b"=".find_in_range(self.url, range.clone());
                return Some(Pair {
                    key: range.start..equals_offset,
                    value: (equals_offset < range.end).then_some(equals_offset + 1..range.end),
                });
            }
        }
    }
}
