//! Selectors: `host`, `path@2`, `query:redirect_uri/query:next@2`, `query:state/base64/.tags[1]`.

use std::{fmt, str::FromStr};

use super::search::SearchTarget;
use crate::{
    convert::{Charset, Options, convert},
    formats::{self, jwt::Jwt, request::keywords},
    layer::{ChildKind, Escaping, KeyPattern, Layer, Step},
    text::{Limit, MAX_LAYERS},
    uri::Part,
};

/// A path of steps to a value, through any number of nested layers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector(pub(crate) Vec<Step>);

/// The error of parsing a [`Selector`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SelectorError {
    /// A step with invalid syntax or an unknown name.
    #[error(
        "`{0}` is not a selector; use scheme, user, password, host, domain, port, path, path@N, query, query:KEY, \
         query:KEY@N, fragment, fragment:KEY, matrix:KEY, .KEY, [N], base64, header, payload, data, method, status, url, \
         header:NAME, cookie:NAME, flag:NAME or body, joined by / (write / @ % * in a KEY as %2F %40 %25 %2A)"
    )]
    Step(String),
    /// The number of steps exceeds the nesting limit.
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl Selector {
    pub(crate) fn has_wildcards(&self) -> bool {
        self.0.iter().any(Step::has_wildcards)
    }

    /// The kind of value that the first step applies to.
    pub(crate) fn search_target(&self) -> SearchTarget {
        match self.0[0].kind {
            kind if keywords::is_request_child(kind) => SearchTarget::Requests,
            kind if kind.is_json() => SearchTarget::Json,
            kind if Jwt.accepts_step(kind) => SearchTarget::Jwts,
            kind if kind == ChildKind::Keyword(&formats::base64::BASE64) => SearchTarget::Whole,
            _ => SearchTarget::Urls,
        }
    }

    /// Converts the keys of parameters to a legacy charset, so that they match a URL in that charset.
    pub(crate) fn with_charset(mut self, charset: Charset) -> Self {
        let keys =
            self.0.iter_mut().filter(|step| matches!(step.kind, ChildKind::Parameter(_))).map(|step| &mut step.key);
        for chunk in keys.flat_map(|key| key.after_wildcards.iter_mut().chain([&mut key.prefix])) {
            let raw = convert(chunk, Options { charset, ..Options::default() });
            if raw.error.is_none() {
                *chunk = Escaping::Percent.decode(&raw.output).into_owned();
            }
        }
        self
    }
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, SelectorError> {
        let mut steps = Vec::new();
        for chunk in text.split('/') {
            let parsed = if chunk.starts_with(['.', '[']) {
                parse_json_steps(chunk)
            } else {
                parse_step(chunk).map(|step| vec![step])
            };
            steps.extend(parsed.ok_or_else(|| SelectorError::Step(chunk.into()))?);
        }
        if steps.len() > MAX_LAYERS + 1 { Err(Limit::Layers.into()) } else { Ok(Self(steps)) }
    }
}

/// Splits `key@2` into the key and the occurrence. Returns `None` if the occurrence is not a positive number.
fn split_occurrence(text: &str) -> Option<(&str, Option<usize>)> {
    match text.split_once('@') {
        Some((text, number)) => Some((text, Some(number.parse().ok().filter(|&occurrence| occurrence > 0)?))),
        None => Some((text, None)),
    }
}

fn parse_step(text: &str) -> Option<Step> {
    if let Some(keyword) = formats::iter_keywords().find(|keyword| keyword.step == text) {
        return Some(Step::new(ChildKind::Keyword(keyword)));
    }
    let (text, occurrence) = split_occurrence(text)?;
    let (name, key) = text.split_once(':').map_or((text, None), |(name, key)| (name, Some(key)));
    let keyed_kind = match name {
        "matrix" => Some(ChildKind::Parameter(Part::Path)),
        "header" => Some(ChildKind::Header),
        "cookie" => Some(ChildKind::Cookie),
        "flag" => Some(ChildKind::Flag),
        _ => None,
    };
    if let Some((kind, key)) = keyed_kind.zip(key) {
        return Some(Step { kind, key: KeyPattern::parse(key), occurrence });
    }
    match (Part::EVERY.into_iter().find(|part| part.name() == name)?, key, occurrence) {
        (part, None, None) => Some(Step::new(ChildKind::Part(part))),
        (Part::Path, None, Some(occurrence)) => Some(Step::new(ChildKind::Segment(occurrence))),
        (part @ (Part::Query | Part::Fragment), Some(key), occurrence) => {
            Some(Step { kind: ChildKind::Parameter(part), key: KeyPattern::parse(key), occurrence })
        }
        _ => None,
    }
}

/// Parses steps such as `.a.b[0]`. `.[0]` equals `[0]`, and `.""` is the empty key.
fn parse_json_steps(mut text: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while !text.is_empty() {
        if let Some(rest) = text.strip_prefix('[').or(text.strip_prefix(".[")) {
            let index;
            (index, text) = rest.split_once(']')?;
            steps.push(Step::new(ChildKind::Item(index.parse().ok()?)));
        } else {
            let rest = text.strip_prefix('.')?;
            let key;
            (key, text) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            let (key, occurrence) = split_occurrence(key).filter(|(key, _)| !key.is_empty())?;
            let key = KeyPattern::parse(if key == "\"\"" { "" } else { key });
            steps.push(Step { kind: ChildKind::Member, key, occurrence });
        }
    }
    Some(steps)
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut last: Option<&Step> = None;
        for step in &self.0 {
            write!(formatter, "{}{step}", last.map_or("", |last| last.get_separator(step)))?;
            last = Some(step);
        }
        Ok(())
    }
}
