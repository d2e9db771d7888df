//! All parsers. [`LAYERS`] lists the layers that are detected in a decoded value. The other parsers handle records.

pub(crate) mod authorization;
pub(crate) mod base64;
pub(crate) mod data_uri;
pub(crate) mod deflate;
pub(crate) mod form;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod json_string;
pub(crate) mod jsurl;
pub(crate) mod jwt;
pub(crate) mod list;
pub(crate) mod markup;
pub(crate) mod notation;
pub(crate) mod plain;
mod progress;
pub(crate) mod request;
pub(crate) mod rison;
pub(crate) mod shell;
pub(crate) mod table;
pub(crate) mod url;

pub(crate) use self::{
    authorization::Credentials,
    data_uri::PAYLOAD as DATA,
    form::{Form, Multipart},
    progress::ParseStatus,
    url::Url,
};
use crate::layer::{ChildKind, Keyword, Layer};

/// The layers that are detected in a value, in detection order.
pub(crate) const LAYERS: [&dyn Layer; 7] =
    [&json::Json, &rison::Rison, &jsurl::Jsurl, &data_uri::DataUri, &Url, &jwt::Jwt, &base64::Base64];

/// The layers that are possible for a value with only letters, digits and `-._~`.
pub(crate) const LAYERS_IN_WORDS: [&dyn Layer; 2] = [&jwt::Jwt, &base64::Base64];

/// Whether `text` cannot be any layer but a URL, which is true of nearly all URLs. Base64 that starts with `/` decodes
/// to a byte of at least 0xFC, which starts neither text nor valid deflate.
#[inline]
pub(crate) fn can_only_be_url(text: &[u8]) -> bool {
    text.starts_with(b"https:") || text.starts_with(b"http:") || text.starts_with(b"/")
}

/// Returns the layer that accepts a step of this `kind`.
#[inline]
pub(crate) fn find_layer_for_step(kind: ChildKind) -> &'static dyn Layer {
    LAYERS.into_iter().find(|layer| layer.accepts_step(kind)).unwrap_or(&Url)
}

/// Like [`find_layer_for_step`], but also inspects `text`, since JSON, Rison and JSURL accept the same `kind` of step.
#[inline]
pub(crate) fn detect_layer_for_step(text: &[u8], kind: ChildKind) -> &'static dyn Layer {
    match kind.is_json() {
        true if rison::has_brackets(text) => &rison::Rison,
        true if jsurl::has_brackets(text) => &jsurl::Jsurl,
        _ => find_layer_for_step(kind),
    }
}

/// Every keyword that a selector can use.
pub(crate) fn iter_keywords() -> impl Iterator<Item = &'static Keyword> {
    let keywords = [&DATA, &url::DOMAIN].into_iter().chain(jwt::KEYWORDS).chain([&base64::BASE64]);
    keywords.chain(request::keywords::KEYWORDS)
}
