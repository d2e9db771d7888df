//! The library's top-level functions, which encode or decode one value.

use std::{borrow::Cow, fmt, str::Utf8Error};

use crate::codec::{self, mode::Mode};
#[cfg(feature = "url")]
use crate::convert::{Direction, convert_urls};

/// Appends the encoding of `input` to `output`.
///
/// ```
/// let mut output = b"q=".to_vec();
/// urlix::encode_into("5€ & mehr".as_bytes(), urlix::Mode::FORM, &mut output);
/// assert_eq!(output, b"q=5%E2%82%AC+%26+mehr");
/// ```
#[inline]
pub fn encode_into(input: &[u8], mode: Mode, output: &mut Vec<u8>) {
    #[cfg(feature = "url")]
    if mode.is_whole_url() {
        return convert_urls(input, &mode, Direction::Encode, output);
    }
    codec::encode(input, &mode, output);
}

/// Appends the decoding of `input` to `output`. It decodes one layer, does not validate UTF-8, and preserves a stray
/// `%`.
///
/// ```
/// let mut output = Vec::new();
/// urlix::decode_into(b"100%%20M%FCsli", urlix::Mode::RFC3986, &mut output);
/// assert_eq!(output, b"100% M\xFCsli");
/// ```
#[inline]
pub fn decode_into(input: &[u8], mode: Mode, output: &mut Vec<u8>) {
    #[cfg(feature = "url")]
    if mode.is_whole_url() {
        return convert_urls(input, &mode, Direction::Decode, output);
    }
    codec::decode(input, &mode, output);
}

/// Encodes `input` with `mode`. The result borrows `input` if nothing needs escaping.
pub fn encode<T: AsRef<[u8]> + ?Sized>(input: &T, mode: Mode) -> Cow<'_, str> {
    let input = input.as_ref();
    let is_unchanged = !mode.is_whole_url() && codec::find_first_byte_to_escape(input, &mode).is_none();
    let bytes = if is_unchanged { input.into() } else { convert_to_cow(input, mode, encode_into) };
    into_text(bytes).expect("a safe set contains only ASCII")
}

/// Decodes `input` with `mode`, to bytes that need not be UTF-8. The result borrows `input` if nothing needs decoding.
pub fn decode<T: AsRef<[u8]> + ?Sized>(input: &T, mode: Mode) -> Cow<'_, [u8]> {
    let input = input.as_ref();
    let is_unchanged = !mode.is_whole_url() && codec::find_first_byte_to_unescape(input, &mode).is_none();
    if is_unchanged { input.into() } else { convert_to_cow(input, mode, decode_into) }
}

/// Decodes `input` with `mode`, and returns an error if the result is not UTF-8.
///
/// ```
/// use urlix::Mode;
///
/// assert_eq!(urlix::decode_utf8("M%C3%BCsli", Mode::RFC3986)?, "Müsli");
/// assert!(urlix::decode_utf8("M%FCsli", Mode::RFC3986).is_err());
/// # Ok::<(), std::str::Utf8Error>(())
/// ```
pub fn decode_utf8<T: AsRef<[u8]> + ?Sized>(input: &T, mode: Mode) -> Result<Cow<'_, str>, Utf8Error> {
    into_text(decode(input, mode))
}

/// Decodes `input` with `mode`, and replaces invalid UTF-8 with U+FFFD.
///
/// ```
/// assert_eq!(urlix::decode_utf8_lossy("M%FCsli", urlix::Mode::RFC3986), "M\u{FFFD}sli");
/// ```
pub fn decode_utf8_lossy<T: AsRef<[u8]> + ?Sized>(input: &T, mode: Mode) -> Cow<'_, str> {
    match decode(input, mode) {
        Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
        Cow::Owned(bytes) => String::from_utf8_lossy_owned(bytes).into(),
    }
}

/// Returns an adapter that encodes `input` with `mode` while it is formatted, without allocating the whole result.
///
/// ```
/// use urlix::Mode;
///
/// let url = format!("https://example.com/?q={}", urlix::display("Tom & Jerry", Mode::FORM));
/// assert_eq!(url, "https://example.com/?q=Tom+%26+Jerry");
/// ```
pub fn display<T: AsRef<[u8]> + ?Sized>(input: &T, mode: Mode) -> Encoded<'_> {
    Encoded { input: input.as_ref(), mode }
}

/// The result of [`display`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Encoded<'a> {
    input: &'a [u8],
    mode: Mode,
}

impl fmt::Display for Encoded<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const CHUNK_LEN: usize = 4096;
        // Padding needs the total length, and a URL cannot be encoded in chunks.
        if formatter.width().is_some() || formatter.precision().is_some() || self.mode.is_whole_url() {
            return formatter.pad(&encode(self.input, self.mode));
        }
        let mut rest = self.input;
        while !rest.is_empty() {
            // A chunk must end at a character boundary, since `js-escape` encodes characters.
            let continuations = rest.iter().skip(CHUNK_LEN).take(3).take_while(|&byte| byte & 0xC0 == 0x80).count();
            let (chunk, after) = rest.split_at(rest.len().min(CHUNK_LEN + continuations));
            formatter.write_str(&encode(chunk, self.mode))?;
            rest = after;
        }
        Ok(())
    }
}

fn convert_to_cow(input: &[u8], mode: Mode, convert: impl Fn(&[u8], Mode, &mut Vec<u8>)) -> Cow<'_, [u8]> {
    let mut output = Vec::new();
    convert(input, mode, &mut output);
    if output == input { input.into() } else { output.into() }
}

fn into_text(bytes: Cow<'_, [u8]>) -> Result<Cow<'_, str>, Utf8Error> {
    match bytes {
        Cow::Borrowed(bytes) => str::from_utf8(bytes).map(Cow::from),
        Cow::Owned(bytes) => String::from_utf8(bytes).map(Cow::from).map_err(|error| error.utf8_error()),
    }
}
