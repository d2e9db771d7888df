//! A JSON Web Token. Its signature is never checked.
//!
//! `eyJhbGciOiJub25lIn0.e30.` has the children `header`, `payload` and `signature`.

use std::ops::Range;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use memchr::memchr_iter;

use super::{
    base64::{decode, is_readable},
    json,
};
use crate::{
    codec::{
        class::{ByteClass, SetComplement},
        set::ALPHANUMERIC,
    },
    layer::{Child, ChildKind, ChildVisitor, Escaping, Keyword, Layer, LayerKind, LookupOptions},
    text::Limit,
};

static HEADER: Keyword = Keyword { label: "JWT header", ..Keyword::new("header") };
static PAYLOAD: Keyword = Keyword { label: "JWT payload", ..Keyword::new("payload") };
static SIGNATURE: Keyword = Keyword { label: "JWT signature", ..Keyword::new_leaf("signature") };

pub(super) static KEYWORDS: [&Keyword; 3] = [&HEADER, &PAYLOAD, &SIGNATURE];

const PART_ESCAPING: Escaping = Escaping::Opaque(|text, _| BASE64_URL_SAFE_NO_PAD.encode(text).into_bytes());

pub(crate) struct Jwt;

impl Layer for Jwt {
    fn kind(&self) -> LayerKind {
        LayerKind::Token
    }

    fn accepts_step(&self, kind: ChildKind) -> bool {
        matches!(kind, ChildKind::Keyword(keyword) if KEYWORDS.contains(&keyword))
    }

    #[inline]
    fn visit_children(&self, text: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let Some(([header, payload, signature], decoded)) = split_token(text) else { return Ok(false) };
        // RFC 7516, section 9: an encrypted token has more parts, and `enc` in its header.
        let is_encrypted =
            b".".occurs_in(&text[signature.clone()]) && json::find_member(&decoded, 0, &["enc"]).is_some();
        visit(&Child { decoded: Some(decoded), ..Child::new(ChildKind::Keyword(&HEADER), header, PART_ESCAPING) })?;
        // If the payload is encrypted or binary, all text after the header is treated as the signature.
        let is_text = |decoded: &Vec<u8>| !is_encrypted && (is_readable(decoded) || json::is_document(decoded));
        let Some(decoded) = decode(&text[payload.clone()]).filter(is_text) else {
            visit(&Child::new(ChildKind::Keyword(&SIGNATURE), payload.start..signature.end, Escaping::Plain))?;
            return Ok(true);
        };
        visit(&Child { decoded: Some(decoded), ..Child::new(ChildKind::Keyword(&PAYLOAD), payload, PART_ESCAPING) })?;
        visit(&Child::new(ChildKind::Keyword(&SIGNATURE), signature, Escaping::Plain))?;
        Ok(true)
    }

    fn is_signed(&self, text: &[u8]) -> bool {
        !text.ends_with(b".")
    }
}

#[inline]
pub(crate) fn is_token(text: &[u8]) -> bool {
    split_token(text).is_some()
}

/// Returns the spans of the three parts of `text`, and the decoded header.
#[inline]
fn split_token(text: &[u8]) -> Option<([Range<usize>; 3], Vec<u8>)> {
    // A header starts with `{`, which base64 encodes as `e` followed by `y`, `w` or `3`.
    let [b'e', b'y' | b'w' | b'3', ..] = text else { return None };
    split_at_dots(text)
}

fn split_at_dots(text: &[u8]) -> Option<([Range<usize>; 3], Vec<u8>)> {
    let mut dots = memchr_iter(b'.', text);
    let (first, second) = (dots.next()?, dots.next()?);
    let has_alphabet = text.iter().all(|&byte| const { ALPHANUMERIC.with(b"-_.+/=") }.contains(byte));
    let header = decode(&text[..first]).filter(|header| has_alphabet && json::is_document(header))?;
    Some(([0..first, first + 1..second, second + 1..text.len()], header))
}

/// Returns the offset of the first byte of `text` from `start` on that cannot be part of a token.
pub(crate) fn find_token_end(text: &[u8], start: usize) -> usize {
    const { SetComplement::new(ALPHANUMERIC.with(b"-_.")) }.find_from(text, start)
}
