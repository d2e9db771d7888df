//! Text in base64, in either alphabet or in CloudFront's, and inflated if it was compressed.
//!
//! `eyJhIjoxfQ` has the child `base64`, whose value is `{"a":1}`.

use std::cell::Cell;

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
    prelude::*,
};
use memchr::{memchr2, memchr3};

use super::{deflate::DeflateFormat, json};
use crate::{
    codec::{class::ByteClass, pad_with_zeros},
    layer::{
        BoundaryPolicy, Child, ChildKind, ChildVisitor, Escaping, Keyword, KindFilter, Layer, LayerKind, LookupOptions,
        translate_bytes,
    },
    text::{Limit, unicode},
};

pub(crate) static BASE64: Keyword = Keyword::new("base64");

/// Shorter words decode to readable text by chance.
pub(crate) const MIN_LEN: usize = 11;

pub(crate) const URL_SAFE_DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
/// Inflating this many bytes proves that a value is compressed, so detection inflates no more.
const INFLATE_PROBE_LEN: usize = 1024;

const STANDARD_SYMBOLS: &[u8] = b"+=/";
const CLOUDFRONT_SYMBOLS: &[u8] = b"-_~";

static LENIENT: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(crate) struct Base64;

impl Layer for Base64 {
    fn kind(&self) -> LayerKind {
        LayerKind::Token
    }

    fn accepts_step(&self, kind: ChildKind) -> bool {
        kind == ChildKind::Keyword(&BASE64)
    }

    #[inline]
    fn visit_children(&self, text: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let is_selected = lookup.kinds.first().is_some();
        if !is_selected && !may_be_base64(text) {
            return Ok(false);
        }
        let Some(bytes) = decode_any_alphabet(text) else { return Ok(false) };
        let (decoded, escaping) = inflate_if_compressed(bytes, lookup)?;
        if !is_selected && !is_readable(&decoded) {
            return Ok(false);
        }
        visit(&Child { decoded: Some(decoded), ..Child::new(ChildKind::Keyword(&BASE64), 0..text.len(), escaping) })?;
        Ok(true)
    }
}

/// Whether `text` is base64 that `inspect` would decode, or would reject as too large.
pub(crate) fn is_encoded_text(text: &[u8]) -> bool {
    let lookup = LookupOptions {
        kinds: KindFilter::ALL,
        is_known: false,
        boundary_policy: BoundaryPolicy::WHOLE,
        inflate_budget: &Cell::new(INFLATE_PROBE_LEN),
    };
    Base64.visit_children(text, lookup, &mut |_| Ok(())).unwrap_or(true)
}

/// A space maps to `+`, because form decoding has converted an unescaped `+` in a query.
#[inline]
fn to_standard_alphabet(byte: u8) -> u8 {
    match byte {
        b'-' | b' ' => b'+',
        b'_' => b'/',
        _ => byte,
    }
}

/// Decodes the standard or the URL-safe alphabet, with or without padding and line breaks.
pub(crate) fn decode(text: &[u8]) -> Option<Vec<u8>> {
    let digits = text.iter().filter(|byte| !matches!(byte, b'\r' | b'\n')).map(|&byte| to_standard_alphabet(byte));
    LENIENT.decode(digits.collect::<Vec<_>>()).ok()
}

/// Like [`decode`], but also accepts CloudFront's alphabet.
pub(crate) fn decode_any_alphabet(text: &[u8]) -> Option<Vec<u8>> {
    decode_cloudfront(text).or_else(|| decode(text))
}

/// CloudFront pads with `_`, which is also a digit of the URL-safe alphabet. Without a `~`, only the decoded bytes
/// distinguish the two.
fn decode_cloudfront(text: &[u8]) -> Option<Vec<u8>> {
    let has_tilde = b"~".occurs_in(text);
    if !has_tilde && !text.ends_with(b"_") {
        return None;
    }
    let bytes = BASE64_STANDARD.decode(translate_bytes(text, CLOUDFRONT_SYMBOLS, STANDARD_SYMBOLS)).ok()?;
    (has_tilde || json::is_document(&bytes) || text.ends_with(b"__") && is_readable(&bytes)).then_some(bytes)
}

/// A prefilter on the first bytes of `text`. Nearly every long word is tried as base64, so most must be rejected before
/// decoding.
#[inline]
pub(crate) fn may_be_base64(text: &[u8]) -> bool {
    const VALUES: [u8; 256] = {
        let mut values = [u8::MAX; 256];
        let mut value = 0;
        while value < 64 {
            values[URL_SAFE_DIGITS[value] as usize] = value as u8;
            value += 1;
        }
        (values[b'+' as usize], values[b' ' as usize], values[b'/' as usize]) = (62, 62, 63);
        values
    };
    if text.len() < MIN_LEN {
        return false;
    }
    let decode_digit = |digit: &u8| VALUES[usize::from(*digit)];
    // The unused bits of the last digit must be zero. With line breaks, the length does not determine those bits.
    let unused_bits = [0, 63, 15, 3][text.len() % 4];
    if matches!(decode_digit(&text[text.len() - 1]), last @ ..64 if last & unused_bits != 0) && !b"\r\n".occurs_in(text)
    {
        return false;
    }
    let pack_digits =
        |digits: &[u8]| digits.iter().fold(0, |bits, digit| bits << 6 | u64::from(decode_digit(digit) & 63));
    if text[..8].iter().fold(0, |all, digit| all | decode_digit(digit)) >= 64 {
        return false;
    }
    let first = pack_digits(&text[..8]);
    if could_start_text(first) {
        return true;
    }
    let second = pack_digits(&pad_with_zeros(&text[..text.len().min(16)])[8..]);
    DeflateFormat::detect_by_header(&(u128::from(first) << 80 | u128::from(second) << 32).to_be_bytes()).is_some()
}

/// Whether six big-endian `bytes` have no control characters and match the bit patterns of UTF-8.
#[inline]
fn could_start_text(bytes: u64) -> bool {
    let high = bytes & 0x8080_8080_8080;
    let (leads, continuations) = (high & bytes << 1, high & !(bytes << 1));
    let is_well_formed = (leads >> 8 & !continuations) | (continuations & !(high >> 8)) == 0;
    is_well_formed && bytes.to_be_bytes()[2..].iter().all(|&byte| byte >= b' ' || byte.is_ascii_whitespace())
}

/// Whether bytes are UTF-8 with no control characters other than white space.
pub(super) fn is_readable(bytes: &[u8]) -> bool {
    let is_unsafe = |character| unicode::is_terminal_unsafe(character) && character != '\r';
    unicode::is_printable_ascii(bytes) || str::from_utf8(bytes).is_ok_and(|text| !text.chars().any(is_unsafe))
}

fn inflate_if_compressed(bytes: Vec<u8>, lookup: LookupOptions) -> Result<(Vec<u8>, Escaping), Limit> {
    if let Some(format) = DeflateFormat::detect(&bytes)
        .or(lookup.kinds.first().map(|_| DeflateFormat::Raw))
        .filter(|_| !is_readable(&bytes))
        && let Some(inflated) = format.inflate(&bytes, lookup.inflate_budget)?
    {
        let encode: fn(&[u8], &[u8]) -> Vec<u8> = match format {
            DeflateFormat::Gzip => |text, old| encode_in_same_style(&DeflateFormat::Gzip.deflate(text), old, true),
            DeflateFormat::Zlib => |text, old| encode_in_same_style(&DeflateFormat::Zlib.deflate(text), old, true),
            DeflateFormat::Raw => |text, old| encode_in_same_style(&DeflateFormat::Raw.deflate(text), old, true),
        };
        return Ok((inflated, Escaping::Opaque(encode)));
    }
    Ok((bytes, Escaping::Opaque(|text, old| encode_in_same_style(text, old, false))))
}

/// Encodes `bytes` with the alphabet and padding of `old`. If `old` determines only one of these, the standard alphabet
/// implies padding and the URL-safe alphabet no padding. If `old` determines neither, `is_compressed` selects the
/// standard form, as in SAML.
fn encode_in_same_style(bytes: &[u8], old: &[u8], is_compressed: bool) -> Vec<u8> {
    if decode_cloudfront(old).is_some() {
        return translate_bytes(BASE64_STANDARD.encode(bytes).as_bytes(), STANDARD_SYMBOLS, CLOUDFRONT_SYMBOLS);
    }
    let is_standard = match (memchr3(b'+', b'/', b' ', old), memchr2(b'-', b'_', old)) {
        (None, None) => None,
        (standard, _) => Some(standard.is_some()),
    };
    let digit_count = old.iter().filter(|byte| !matches!(byte, b'\r' | b'\n')).count();
    let is_padded = old.trim_ascii_end().ends_with(b"=").then_some(true).or((digit_count % 4 > 0).then_some(false));
    let fallback = is_standard.or(is_padded).unwrap_or(is_compressed);
    let engine = match (is_standard.unwrap_or(fallback), is_padded.unwrap_or(fallback)) {
        (true, true) => BASE64_STANDARD,
        (true, false) => BASE64_STANDARD_NO_PAD,
        (false, true) => BASE64_URL_SAFE,
        (false, false) => BASE64_URL_SAFE_NO_PAD,
    };
    engine.encode(bytes).into_bytes()
}
