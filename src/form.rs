//! Parses and serializes the pairs of a query or a form body (`application/x-www-form-urlencoded`).
//!
//! ```
//! use urlix::form;
//!
//! let body = form::Builder::new().pair("q", "Tom & Jerry").pair("page", "2").finish();
//! assert_eq!(body, "q=Tom+%26+Jerry&page=2");
//!
//! let pairs: Vec<_> = form::parse(&body).collect();
//! assert_eq!(pairs, [("q".into(), "Tom & Jerry".into()), ("page".into(), "2".into())]);
//! ```

use std::{borrow::Cow, iter::FusedIterator};

use memchr::memchr;

use crate::{
    codec::{self, mode::Mode},
    value::{decode, decode_utf8_lossy},
};

/// Parses pairs as the URL Standard does: `+` is a space, a key with no `=` has an empty value, empty pairs are
/// skipped, and bytes that are not UTF-8 become U+FFFD. A leading `?` is part of the first key.
pub fn parse<T: AsRef<[u8]> + ?Sized>(input: &T) -> Pairs<'_> {
    Pairs { rest: input.as_ref() }
}

/// The result of [`parse`]. A key or value with nothing to decode is borrowed.
#[derive(Clone, Debug)]
#[must_use]
pub struct Pairs<'a> {
    rest: &'a [u8],
}

impl<'a> Pairs<'a> {
    /// Yields the pairs as owned strings.
    ///
    /// ```
    /// let map: std::collections::HashMap<String, String> = urlix::form::parse("a=1&b=2").into_owned().collect();
    /// assert_eq!(map["b"], "2");
    /// ```
    pub fn into_owned(self) -> impl Iterator<Item = (String, String)> {
        self.map(|(key, value)| (key.into_owned(), value.into_owned()))
    }

    /// Yields the pairs as decoded bytes. The value is `None` for a key that has no `=`.
    ///
    /// ```
    /// let mut pairs = urlix::form::parse("city=K%F6ln&debug").bytes();
    /// assert_eq!(pairs.next(), Some((b"city".into(), Some(b"K\xF6ln".into()))));
    /// assert_eq!(pairs.next(), Some((b"debug".into(), None)));
    /// ```
    pub fn bytes(mut self) -> impl Iterator<Item = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>)> {
        let decode_form = |raw| decode(raw, Mode::FORM);
        std::iter::from_fn(move || self.next_raw_pair().map(|(key, value)| (decode_form(key), value.map(decode_form))))
    }

    fn next_raw_pair(&mut self) -> Option<(&'a [u8], Option<&'a [u8]>)> {
        let start = self.rest.iter().position(|&byte| byte != b'&')?;
        let (pair, rest) = split_at_first_delimiter(b'&', &self.rest[start..]);
        self.rest = rest.unwrap_or_default();
        Some(split_at_first_delimiter(b'=', pair))
    }
}

fn split_at_first_delimiter(delimiter: u8, text: &[u8]) -> (&[u8], Option<&[u8]>) {
    match memchr(delimiter, text) {
        Some(offset) => (&text[..offset], Some(&text[offset + 1..])),
        None => (text, None),
    }
}

impl<'a> Iterator for Pairs<'a> {
    type Item = (Cow<'a, str>, Cow<'a, str>);

    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.next_raw_pair()?;
        Some((decode_utf8_lossy(key, Mode::FORM), decode_utf8_lossy(value.unwrap_or_default(), Mode::FORM)))
    }
}

impl FusedIterator for Pairs<'_> {}

/// Serializes pairs in insertion order.
///
/// ```
/// use urlix::{Mode, form::Builder};
///
/// let mut url = Builder::after("https://example.com/search?");
/// url.mode(Mode::RFC3986).pairs([("q", "green tea"), ("lang", "de")]).key("debug");
/// assert_eq!(url.finish(), "https://example.com/search?q=green%20tea&lang=de&debug");
/// ```
#[derive(Clone, Debug)]
pub struct Builder {
    text: Vec<u8>,
    mode: Mode,
    has_pairs: bool,
}

impl Builder {
    /// Creates an empty builder.
    pub fn new() -> Self {
        Self::after(String::new())
    }

    /// Creates a builder whose output starts with `prefix`, which is not escaped.
    pub fn after(prefix: impl Into<String>) -> Self {
        Self { text: prefix.into().into_bytes(), mode: Mode::FORM, has_pairs: false }
    }

    /// Encodes subsequent pairs with `mode` instead of [`Mode::FORM`]. `&=+%#` are escaped in every mode.
    pub fn mode(&mut self, mode: Mode) -> &mut Self {
        self.mode = mode.escaping(b"&=+%#");
        self
    }

    /// Adds `key=value`.
    pub fn pair(&mut self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> &mut Self {
        self.key(key);
        self.text.push(b'=');
        codec::encode(value.as_ref(), &self.mode, &mut self.text);
        self
    }

    /// Adds each pair.
    pub fn pairs(&mut self, pairs: impl IntoIterator<Item = (impl AsRef<[u8]>, impl AsRef<[u8]>)>) -> &mut Self {
        for (key, value) in pairs {
            self.pair(key, value);
        }
        self
    }

    /// Adds a key with no `=`.
    pub fn key(&mut self, key: impl AsRef<[u8]>) -> &mut Self {
        if self.has_pairs {
            self.text.push(b'&');
        }
        self.has_pairs = true;
        codec::encode(key.as_ref(), &self.mode, &mut self.text);
        self
    }

    /// Returns the serialized text, and leaves the builder empty.
    #[must_use]
    pub fn finish(&mut self) -> String {
        self.has_pairs = false;
        String::from_utf8(std::mem::take(&mut self.text)).expect("only ASCII follows the prefix")
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}
