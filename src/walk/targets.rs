//! Which of a record's URLs or JSON documents `set` changes.

use std::{cell::OnceCell, iter, slice};

use super::{
    Value, Walk,
    search::{self, SearchTarget},
    selector::Selector,
};
use crate::{
    formats::{
        markup,
        request::{
            har::Har,
            keywords::{BODY, URL},
        },
    },
    layer::{BoundaryPolicy, ChildKind, Keyword, LayerKind, Step},
    record::{Record, Syntax},
    uri::{Part, Parts, heuristics::is_one_of},
};

/// Schemes whose URIs have no query, so that `?key=value` would become part of their data.
const SCHEMES_WITHOUT_QUERY: &[&str] = &["data", "tel", "urn", "blob", "about", "cid", "javascript"];

/// The type of a record, which determines whether `set` changes URLs other than the request's URL.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TargetScope {
    /// A command that makes a request. No other URL is changed.
    Command,
    /// An HTTP request or a HAR. In other URLs, existing parameters are changed.
    Message,
    /// A log line. In other URLs, any existing value is changed.
    Log,
    /// There is no request, so every URL is changed.
    Text,
}

/// Selects the targets of `set` in one record. Each property of the record is computed only if it is needed.
pub(crate) struct TargetFilter<'a> {
    record: &'a Record<'a>,
    scope: OnceCell<TargetScope>,
    document_count: OnceCell<usize>,
}

impl<'a> TargetFilter<'a> {
    pub fn new(record: &'a Record) -> Self {
        Self { record, scope: OnceCell::new(), document_count: OnceCell::new() }
    }

    /// Whether `set` applies `selector` to `value`, which a search has found.
    pub fn contains(&self, value: &Value, selector: &Selector) -> bool {
        match value.kind() {
            Some(LayerKind::Url | LayerKind::Form) => self.contains_url(value, &selector.0[0]),
            // A missing member is added only to a body, or to a record's only document.
            Some(LayerKind::Json) => {
                has_keyword(value, &BODY)
                    || value.parent.is_none()
                    || (self.record.syntax != Syntax::Command || self.resolve_scope() == TargetScope::Text)
                        && self.has_one_document()
                    || has_selector_match(value, &selector.0)
            }
            _ => true,
        }
    }

    fn contains_url(&self, url: &Value, step: &Step) -> bool {
        let has_match = || has_selector_match(url, slice::from_ref(step));
        let targets_form = || url.parent.is_some_and(|request| is_only_in_form(request, step));
        if has_keyword(url, &URL) {
            return !targets_form() && (step.kind != ChildKind::Part(Part::Host) || has_match());
        }
        if has_keyword(url, &BODY) {
            return targets_form()
                || self.resolve_scope() == TargetScope::Text && step.kind.part() == Some(Part::Query) && has_match();
        }
        match self.resolve_scope() {
            TargetScope::Command => false,
            TargetScope::Message => step.kind.has_key() && has_match(),
            TargetScope::Log => has_match(),
            // A command in a string, such as a script in `package.json`.
            TargetScope::Text if url.ancestors().any(has_requested_url) => false,
            TargetScope::Text => self.can_add_value(url, step) || has_match(),
        }
    }

    fn can_add_value(&self, url: &Value, step: &Step) -> bool {
        match step.kind {
            // A relative URL in a document does not get a host.
            ChildKind::Part(Part::Host) => self.record.syntax == Syntax::ListLine,
            _ if is_identifier(url) => false,
            ChildKind::Parameter(Part::Path) => can_have_parameters(url),
            _ => step.kind.part() != Some(Part::Query) || can_have_parameters(url) && !has_properties(url.text()),
        }
    }

    fn resolve_scope(&self) -> TargetScope {
        *self.scope.get_or_init(|| match self.record.syntax {
            Syntax::Log => TargetScope::Log,
            Syntax::Json if Har::is_har(self.record.text) => TargetScope::Message,
            Syntax::Http if is_request_message(&Walk::default().create_record_root(self.record)) => {
                TargetScope::Message
            }
            Syntax::Command if makes_request(self.record) => TargetScope::Command,
            _ => TargetScope::Text,
        })
    }

    fn has_one_document(&self) -> bool {
        let count_documents = || search::count_matches(self.record, BoundaryPolicy::WHOLE, SearchTarget::Json);
        *self.document_count.get_or_init(count_documents) == 1
    }
}

fn makes_request(command: &Record) -> bool {
    let mut has_url = false;
    search::visit_matches(&Walk::default(), command, SearchTarget::Urls, |url| {
        has_url |= has_keyword(url, &URL) || url.ancestors().any(|parent| parent.kind() == Some(LayerKind::Request));
    });
    has_url
}

/// Whether `message` is a request. A lower-case `host:` without a request line is more likely a key of YAML.
pub(super) fn is_request_message(message: &Value) -> bool {
    let find_header_key = |name: &str| {
        message.map_first_match(&[Step::with_key(ChildKind::Header, name, None)], |header| header.key().to_vec())
    };
    has_requested_url(message)
        || find_header_key("host").is_some_and(|key| key == b"Host")
        || find_header_key(":authority").is_some()
}

fn has_requested_url(request: &Value) -> bool {
    request.kind() == Some(LayerKind::Request) && has_selector_match(request, &[Step::new(ChildKind::Keyword(&URL))])
}

/// Whether `step` matches a parameter that is in the form of `request` but not in its URL.
pub(super) fn is_only_in_form(request: &Value, step: &Step) -> bool {
    let has_parameter = |part| has_selector_match(request, &[Step::new(ChildKind::Keyword(part)), step.clone()]);
    step.kind == ChildKind::Parameter(Part::Query)
        && request.kind() == Some(LayerKind::Request)
        && has_form(request)
        && has_parameter(&BODY)
        && !has_parameter(&URL)
}

/// Whether the body of `request` is a URL-encoded or a multipart form.
pub(super) fn has_form(request: &Value) -> bool {
    let is_form = |body: &Value| body.layer.is_some_and(|layer| layer.accepts_step(ChildKind::Parameter(Part::Query)));
    request.map_first_match(&[Step::new(ChildKind::Keyword(&BODY))], is_form) == Some(true)
}

fn is_identifier(url: &Value) -> bool {
    iter::once(url).chain(url.ancestors()).zip(url.ancestors()).any(|(value, parent)| {
        let offset = value.child.map_span(value.child.value.clone()).start;
        markup::is_identifier(&parent.child, &parent.key(), parent.text(), offset)
    })
}

fn can_have_parameters(url: &Value) -> bool {
    let text = url.text();
    let is_origin = url.parent.is_some_and(|parent| {
        parent.child.kind == ChildKind::Header
            && is_one_of(&parent.key(), &["origin", "access-control-allow-origin", "host"])
    });
    let parts = Parts::of(text);
    let is_opaque = parts.get(Part::Scheme).is_some_and(|scheme| is_one_of(&text[scheme], SCHEMES_WITHOUT_QUERY));
    !(text.starts_with(b"#") || is_opaque || is_origin)
}

/// Whether properties directly follow the host of `url`. A query would become part of the last property.
fn has_properties(url: &[u8]) -> bool {
    let parts = Parts::of(url);
    parts.get(Part::Host).is_some() && url[parts.path()].starts_with(b";")
}

fn has_keyword(value: &Value, keyword: &'static Keyword) -> bool {
    value.child.kind == ChildKind::Keyword(keyword)
}

fn has_selector_match(value: &Value, steps: &[Step]) -> bool {
    value.map_first_match(steps, |_| ()).is_some()
}
