//! A `data:` URI, which is a URL whose path ends in a payload.
//!
//! `data:text/plain;base64,aGk=` has the children `scheme`, `path` and `data`, whose value is `hi`.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
    prelude::BASE64_STANDARD,
};
use memchr::memchr;

use super::Url;
use crate::{
    codec::set::QUERY,
    layer::{Child, ChildKind, ChildVisitor, Escaping, GroupLevel, Keyword, Layer, LayerKind, LookupOptions},
    text::Limit,
    uri::{Part, has_data_scheme, is_absolute, is_base64_data},
};

pub(crate) static PAYLOAD: Keyword = Keyword { legal_bytes: QUERY, ..Keyword::new("data") };

pub(crate) struct DataUri;

impl Layer for DataUri {
    fn accepts_step(&self, kind: ChildKind) -> bool {
        kind == ChildKind::Keyword(&PAYLOAD)
    }

    fn kind(&self) -> LayerKind {
        LayerKind::Url
    }

    #[inline]
    fn visit_children(&self, uri: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let Some(payload) = parse_payload(uri, lookup.kinds.first().is_some()) else { return Ok(false) };
        if lookup.kinds.first().is_some() {
            return visit(&payload).map(|()| true);
        }
        // The payload replaces the segments and the query as the path's child.
        Url.visit_children(uri, LookupOptions { is_known: true, ..lookup }, &mut |child| match child.kind {
            ChildKind::Part(Part::Path) => visit(child).and_then(|()| visit(&payload)),
            ChildKind::Part(Part::Query) | ChildKind::Parameter(Part::Query) | ChildKind::Segment(_) => Ok(()),
            _ => visit(child),
        })
    }
}

/// <https://fetch.spec.whatwg.org/#data-url-processor>
#[inline]
fn parse_payload(uri: &[u8], is_selected: bool) -> Option<Child> {
    if !has_data_scheme(uri) {
        return None;
    }
    let end = memchr(b'#', uri).unwrap_or(uri.len());
    let comma = memchr(b',', &uri[..end])?;
    let is_base64 = is_base64_data(uri);
    // Prose such as `data: a, b` is parsed as a URI only if `is_selected`.
    if !is_selected && !is_base64 && !is_absolute(uri) {
        return None;
    }
    let mut payload = Child {
        level: GroupLevel::InGroup,
        ..Child::new(ChildKind::Keyword(&PAYLOAD), comma + 1..end, Escaping::Percent)
    };
    if !is_base64 {
        return Some(payload);
    }
    if let Some(decoded) = decode_forgiving_base64(&Escaping::Percent.decode(&uri[comma + 1..end])) {
        payload.escaping = Escaping::Opaque(|bytes, _| BASE64_STANDARD.encode(bytes).into_bytes());
        payload.decoded = Some(decoded);
    } else {
        // Browsers reject invalid base64, so no selector matches the payload. `redact` must still visit it.
        payload.kind = ChildKind::Unnamed;
    }
    Some(payload)
}

/// <https://infra.spec.whatwg.org/#forgiving-base64-decode>
fn decode_forgiving_base64(text: &[u8]) -> Option<Vec<u8>> {
    static FORGIVING: GeneralPurpose = GeneralPurpose::new(
        &alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true),
    );
    let digits: Vec<_> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    FORGIVING.decode(&digits).ok().filter(|_| digits.len().is_multiple_of(4) || !digits.ends_with(b"="))
}
