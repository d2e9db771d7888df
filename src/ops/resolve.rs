//! Resolving a link to the URL that a browser would request.

use url::{ParseError, Url};

use crate::{layer::Escaping, uri::pairs};

/// The error of [`resolve`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResolveError {
    /// The link is relative, and there is no base.
    #[error("this URL is relative, and needs a base")]
    NoBase,
    /// The base is not an absolute URL.
    #[error("the base is not a URL: {0}")]
    Base(String),
    /// The link is invalid under the URL Standard.
    #[error("no browser opens this: {0}")]
    Invalid(String),
}

/// Returns the URL that a browser would request for `link` on a page at `base`, normalised by the URL Standard.
///
/// ```
/// assert_eq!(urlix::url::resolve("../d e", Some("https://Example.com/a/b/c"))?, "https://example.com/a/d%20e");
/// # Ok::<(), urlix::url::ResolveError>(())
/// ```
pub fn resolve(link: &str, base: Option<&str>) -> Result<String, ResolveError> {
    let base = base.map(parse_base).transpose()?;
    resolve_url(link, base.as_ref()).map(String::from)
}

pub(crate) fn parse_base(base: &str) -> Result<Url, ResolveError> {
    Url::parse(base).map_err(|error| ResolveError::Base(error.to_string()))
}

pub(crate) fn resolve_url(link: &str, base: Option<&Url>) -> Result<Url, ResolveError> {
    // The `url` crate rejects `///host`, which a browser parses as `//host`.
    let without_slashes = link.trim_ascii_start().trim_start_matches(['/', '\\']);
    let has_extra_slashes = link.trim_ascii_start().len() - without_slashes.len() > 2;
    let parsed = match base {
        Some(base) if has_extra_slashes && base.is_special() && base.scheme() != "file" => {
            base.join(&format!("//{without_slashes}"))
        }
        _ => Url::options().base_url(base).parse(link),
    };
    parsed.map_err(|error| match error {
        ParseError::RelativeUrlWithoutBase => ResolveError::NoBase,
        _ => ResolveError::Invalid(error.to_string()),
    })
}

/// Sorts the parameters of `url` by their decoded keys. The sort is stable, and preserves their escaping.
pub(crate) fn sort_query(url: &mut Url) {
    let Some(query) = url.query() else { return };
    let mut pairs: Vec<_> =
        pairs(query.as_bytes(), 0..query.len()).map(|pair| (pair.key.clone(), pair.value_or_end().end)).collect();
    pairs.sort_by_cached_key(|(key, _)| Escaping::Form.decode(&query.as_bytes()[key.clone()]));
    let sorted: Vec<_> = pairs.into_iter().map(|(key, end)| &query[key.start..end]).collect();
    url.set_query(Some(&sorted.join("&")));
}
