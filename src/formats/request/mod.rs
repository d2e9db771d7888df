//! A request's method, status, URL, headers, cookies and body, in any supported syntax.

mod arguments;
pub(crate) mod cookies;
pub(crate) mod curl;
mod curl_field;
mod effects;
pub(crate) mod flags;
pub(crate) mod har;
pub(crate) mod http;
pub(crate) mod http_syntax;
mod joined;
pub(crate) mod keywords;
pub(crate) mod log;

use std::ops::Range;

use self::keywords::{BODY, METHOD, STATUS, URL};
use super::{
    Credentials, Form, Multipart, Url,
    json::{self, Json},
};
use crate::{
    codec::{class::ByteClass, set::UNRESERVED},
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escaping, GroupLevel, Keyword, KindFilter, Layer, LayerKind,
        LookupOptions, NewValue, Step, Validation, replace_value,
    },
    text::Limit,
    uri::{heuristics::is_one_of, is_absolute},
};

/// The parser for one request syntax: HTTP, curl, HAR or access log.
pub(crate) trait RequestParser: Sync + 'static {
    /// Calls `visit` for each part of the request in `text`, in order. Parts that `kinds` excludes may be skipped.
    fn visit_parts(&self, text: &[u8], kinds: KindFilter, visit: &mut ChildVisitor) -> Result<(), Limit>;

    /// Returns the edit of `text` that adds the header `name` with `value`.
    fn add_header(&self, _text: &[u8], _name: &[u8], _value: &[u8]) -> Result<Edit, EditError> {
        Err(EditError::Invalid("headers and cookies cannot be added to a log line"))
    }

    /// Returns the edits that remove `parts`.
    fn remove_parts(&self, _text: &[u8], _parts: &[Child]) -> Result<Vec<Edit>, EditError> {
        Err(EditError::Invalid("headers and cookies cannot be removed from a log line"))
    }

    /// Returns the edits that set `part` to `value`.
    fn replace_part(&self, text: &[u8], part: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        replace_value(text, part, value)
    }

    /// Rejects `edits` that the syntax cannot express.
    fn validate_edits(&self, _text: &[u8], _edits: &[Edit]) -> Result<(), EditError> {
        Ok(())
    }

    /// Adds the edits that depend on the sorted `edits`, such as a new `Content-Length`.
    fn add_dependent_edits(&self, _text: &[u8], _edits: &mut Vec<Edit>) {}

    /// Whether an edited request still has valid syntax.
    fn is_valid(&self, _text: &[u8]) -> bool {
        true
    }
}

pub(crate) struct Request<P>(pub P);

/// Returns the child at `span` that `keyword` selects, such as the method.
fn make_part(keyword: &'static Keyword, span: Range<usize>, escaping: Escaping) -> Child {
    Child::new(ChildKind::Keyword(keyword), span, escaping)
}

/// Returns the child for the request target at `span` of `text`. For `OPTIONS` or `CONNECT`, it need not be a URL.
fn make_target(text: &[u8], span: Range<usize>, escaping: Escaping) -> Child {
    let is_url = matches!(text[span.clone()], [b'/', ..] | [b'\\', b'/', ..]) || is_absolute(&text[span.clone()]);
    Child { layer: is_url.then_some(&Url), ..make_part(&URL, span, escaping) }
}

fn detect_body_layer(body: &[u8]) -> Option<&'static dyn Layer> {
    match body {
        _ if json::is_document(body) => Some(&Json),
        _ if Multipart::is_multipart(body) => Some(&Multipart),
        _ => (Form::is_form(body) || is_percent_encoded(body)).then_some(&Form),
    }
}

/// Whether all of `body` is one percent-encoded text, such as that of `--data-urlencode` without a name.
fn is_percent_encoded(body: &[u8]) -> bool {
    body.iter().all(|&byte| const { UNRESERVED.with(b"%+") }.contains(byte)) && body.contains(&b'%')
}

/// Visits `header`, a child of `text`, and then any cookies in it.
fn visit_header(header: &Child, text: &[u8], visit: &mut ChildVisitor) -> Result<(), Limit> {
    let name = header.decode_key(text);
    if is_one_of(&name, cookies::HEADERS) {
        visit(&Child { level: GroupLevel::Group, ..header.clone() })?;
        cookies::parse_header(header, text).iter().try_for_each(visit)
    } else if is_one_of(&name, Credentials::HEADERS) {
        visit(&Child { layer: Some(&Credentials), ..header.clone() })
    } else {
        visit(header)
    }
}

impl<P: RequestParser> Request<P> {
    /// Returns the `Cookie` and `Set-Cookie` headers of the request in `text`.
    fn find_cookie_headers(&self, text: &[u8]) -> Result<Vec<Child>, Limit> {
        let mut headers = Vec::new();
        self.0.visit_parts(text, KindFilter(&[ChildKind::Header]), &mut |part| {
            headers.extend(cookies::is_header(part, text).then(|| part.clone()));
            Ok(())
        })?;
        Ok(headers)
    }

    fn validate_edits(&self, text: &[u8], edits: &[Edit]) -> Result<(), EditError> {
        // A server would parse `//a.example/b` as a path.
        let inserts_host = |edit: &Edit| {
            edit.span.is_empty() && edit.text.starts_with(b"//") && text[edit.span.end..].starts_with(b"/")
        };
        if edits.iter().any(inserts_host) {
            return Err(EditError::Invalid("this request names only a path; its host is in header:host"));
        }
        self.0.validate_edits(text, edits)
    }
}

impl<P: RequestParser> Layer for Request<P> {
    fn accepts_step(&self, kind: ChildKind) -> bool {
        keywords::is_request_child(kind)
    }

    fn kind(&self) -> LayerKind {
        LayerKind::Request
    }

    fn visit_children(&self, text: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let mut visit_part = |part: &Child| match part.kind {
            ChildKind::Header if lookup.kinds.includes_headers() => visit_header(part, text, visit),
            ChildKind::Keyword(keyword) if *keyword == BODY && lookup.kinds.includes_keyword(&BODY) => {
                visit(&Child { layer: detect_body_layer(&part.decode_value(text)), ..part.clone() })
            }
            _ => visit(part),
        };
        self.0.visit_parts(text, lookup.kinds, &mut visit_part).map(|()| true)
    }

    fn replace_child(&self, text: &[u8], part: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        validate_value(part.kind, value)?;
        self.0.replace_part(text, part, value)
    }

    fn add_child(
        &self,
        text: &[u8],
        step: &Step,
        same_key_count: usize,
        value: NewValue,
    ) -> Result<Vec<Edit>, EditError> {
        if !matches!(step.kind, ChildKind::Header | ChildKind::Cookie)
            || step.occurrence.is_some_and(|nth| nth != same_key_count + 1)
        {
            return Err(EditError::NoMatch(step.to_string()));
        }
        validate_value(step.kind, value)?;
        if !http_syntax::is_token(&step.key.prefix) {
            return Err(EditError::Invalid("the name of a header or a cookie cannot contain spaces or separators"));
        }
        if step.kind == ChildKind::Header {
            return Ok(vec![self.0.add_header(text, &step.key.prefix, value.bytes())?]);
        }
        let pair = step.format_pair(value);
        let new_header = self.0.add_header(text, b"Cookie", &pair)?;
        match self.find_cookie_headers(text)?.iter().find(|header| !cookies::is_set_cookie(header, text)) {
            Some(header) => {
                header.map_edits(vec![Edit::new(header.value.end..header.value.end, [b"; ", &pair[..]].concat())])
            }
            None => Ok(vec![new_header]),
        }
    }

    fn remove_children(&self, text: &[u8], parts: &[Child]) -> Result<Vec<Edit>, EditError> {
        match parts.first().map(|part| part.kind) {
            Some(ChildKind::Cookie) => {
                let (mut whole_parts, mut edits) =
                    cookies::remove_cookies(text, self.find_cookie_headers(text)?, parts)?;
                // A HAR lists cookies outside the headers too.
                whole_parts.extend(parts.iter().filter(|cookie| cookie.level == GroupLevel::Ungrouped).cloned());
                edits.extend(self.0.remove_parts(text, &whole_parts)?);
                Ok(edits)
            }
            Some(ChildKind::Header | ChildKind::Flag) if parts.iter().all(|part| part.decoded.is_none()) => {
                self.0.remove_parts(text, parts)
            }
            _ => Err(EditError::Invalid("only a request's headers, cookies and flags can be removed")),
        }
    }

    fn preserves_structure(&self, _: &[u8], _: &[Edit], new: &[u8]) -> bool {
        self.0.is_valid(new)
    }

    fn amend_edits(&self, text: &[u8], edits: &mut Vec<Edit>, validation: Validation) -> Result<(), EditError> {
        if validation == Validation::Strict {
            self.validate_edits(text, edits)?;
        }
        if !edits.is_empty() {
            self.0.add_dependent_edits(text, edits);
        }
        Ok(())
    }
}

/// Rejects a `value` that is invalid for a part of this `kind`.
fn validate_value(kind: ChildKind, value: NewValue) -> Result<(), EditError> {
    let text = value.bytes();
    let is_escaped_later = kind == ChildKind::Cookie && !value.is_raw();
    Err(EditError::Invalid(match kind {
        _ if kind == ChildKind::Keyword(&METHOD) && !http_syntax::is_token(text) => {
            "a method is one word, such as POST"
        }
        _ if kind == ChildKind::Keyword(&STATUS) && !http_syntax::is_status(text) => "a status is three digits",
        _ if kind != ChildKind::Keyword(&BODY) && !is_escaped_later && b"\r\n".occurs_in(text) => {
            "only a request's body can contain a line break"
        }
        _ => return Ok(()),
    }))
}
