//! Reading and editing the values in a URL. An edit preserves every other byte.
//!
//! ```
//! use urlix::url::{self, Selector};
//!
//! let link = b"https://example.com/?next=%2Fsearch%3Fq%3Dtea&sig=a%2bb";
//! let selector: Selector = "query:next/query:q".parse()?;
//! assert_eq!(url::get(link, &selector)?,  [b"tea"]);
//! let edited = url::set(link, &selector, b"c++")?;
//! assert_eq!(edited, b"https://example.com/?next=%2Fsearch%3Fq%3Dc%252B%252B&sig=a%2bb");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::borrow::Cow;

use crate::{
    layer::{BoundaryPolicy, NewValue, splice},
    ops::{clean, redact, redirectors},
    record::FormatHints,
    walk::{
        Document, EditBuffer, SearchTarget, Value, Walk,
        change::{Change, change_selected_values},
    },
};

pub use crate::{
    layer::EditError,
    ops::resolve::{ResolveError, resolve},
    text::{Limit, MAX_LAYERS, MAX_LEN},
    uri::{Pair, Part, Parts, pairs},
    walk::{Node, Selector, SelectorError, Tree},
};

/// Returns every value in `url` that `selector` matches, decoded once for each layer.
///
/// A whole path, query or fragment keeps the escapes of its own delimiters.
pub fn get(url: &[u8], selector: &Selector) -> Result<Vec<Vec<u8>>, Limit> {
    collect_matches(url, selector, |value| value.to_display_text())
}

/// Returns every value in `url` that `selector` matches, without decoding the escapes of the value's own layer.
pub fn get_raw(url: &[u8], selector: &Selector) -> Result<Vec<Vec<u8>>, Limit> {
    collect_matches(url, selector, |value| value.raw().to_vec())
}

fn collect_matches(
    url: &[u8],
    selector: &Selector,
    extract_value: impl Fn(&Value) -> Vec<u8>,
) -> Result<Vec<Vec<u8>>, Limit> {
    let mut values = Vec::new();
    Limit::check_length_and_depth(url, 0)?;
    Walk::default().create_root(url).select_values(&selector.0, &mut |value| {
        values.push(extract_value(value));
        Ok(())
    })?;
    Ok(values)
}

/// Returns `url` with the value at `selector` replaced by `value`. A missing key or part is added.
///
/// A reserved character stays unescaped if it is legal in that part, is not a delimiter of the value, and is unescaped
/// in the old value. A whole path, query or fragment keeps its own delimiters, and a host is written in Punycode.
pub fn set(url: &[u8], selector: &Selector, value: &[u8]) -> Result<Vec<u8>, EditError> {
    apply_change(url, selector, Change::Set(NewValue::Text(value)))
}

/// Like [`set`], but `raw` is already escaped for its own layer, such as a whole query.
pub fn set_raw(url: &[u8], selector: &Selector, raw: &[u8]) -> Result<Vec<u8>, EditError> {
    apply_change(url, selector, Change::Set(NewValue::Raw(raw)))
}

/// Returns `url` without the values that `selector` matches, and without their delimiters.
pub fn remove(url: &[u8], selector: &Selector) -> Result<Vec<u8>, EditError> {
    apply_change(url, selector, Change::Remove)
}

fn apply_change(url: &[u8], selector: &Selector, operation: Change) -> Result<Vec<u8>, EditError> {
    let mut buffer = EditBuffer::new(url);
    change_selected_values(&Walk::default(), &mut buffer, selector, operation)?;
    Ok(buffer.into_text().into_owned())
}

/// Returns the encoded destination of `url`, through any number of known redirectors. Any other URL is returned
/// unchanged.
///
/// ```
/// let link = b"https://www.google.com/url?q=https%3A%2F%2Fexample.com%2Fa%2520b";
/// assert_eq!(*urlix::url::unwrap(link)?, *b"https://example.com/a%20b");
/// # Ok::<(), urlix::url::Limit>(())
/// ```
pub fn unwrap(url: &[u8]) -> Result<Cow<'_, [u8]>, Limit> {
    let mut buffer = EditBuffer::new(url);
    redirectors::unwrap_redirects(&mut buffer)?;
    Ok(buffer.into_text())
}

/// Like [`unwrap`], and then removes the tracking parameters, unless the URL is signed.
///
/// ```
/// assert_eq!(*urlix::url::clean(b"https://example.com/?utm_source=a&id=7")?, *b"https://example.com/?id=7");
/// # Ok::<(), urlix::url::EditError>(())
/// ```
pub fn clean(url: &[u8]) -> Result<Cow<'_, [u8]>, EditError> {
    let mut buffer = EditBuffer::new(url);
    clean::clean_url(&mut buffer)?;
    Ok(buffer.into_text())
}

/// Returns `text`, such as a URL, a command or a log, with `REDACTED` for each secret at any layer.
///
/// ```
/// assert_eq!(urlix::url::redact(b"curl 'https://example.com/?token=abc'"), b"curl 'https://example.com/?token=REDACTED'");
/// ```
pub fn redact(text: &[u8]) -> Vec<u8> {
    splice(text, &redact::find_text_masks(text, FormatHints::default(), &redact::RedactionPolicy::default()))
}

/// Returns the URLs in `text`, without the escaping of the enclosing format. The body of an encoded mail is skipped.
///
/// ```
/// assert_eq!(urlix::url::extract(br#"<a href="/p?a=1&amp;b=2">"#), [b"/p?a=1&b=2"]);
/// ```
pub fn extract(text: &[u8]) -> Vec<Vec<u8>> {
    let document = Document::detect(text, FormatHints::default());
    let urls = document.map_matches(BoundaryPolicy::TEXT, SearchTarget::Urls, |url| url.text().to_vec());
    urls.filter(|url| !url.is_empty()).collect()
}
