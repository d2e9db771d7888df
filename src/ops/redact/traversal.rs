//! The traversal of a record's values: each child is classified, and is then masked or searched for nested secrets.

use std::{borrow::Cow, mem, ops::Range};

use super::{
    MASK, QUOTED_MASK, RedactionPolicy, config, create_mask,
    field_cache::FieldCache,
    labels, merge_edits,
    patterns::{self, ParsedSpan},
    properties, random,
    secrecy::{Secrecy, SecrecyContext, is_in_rison},
    siblings::{DeferredChild, SiblingState},
    user_info,
};
use crate::{
    codec::class::ByteClass,
    formats::{
        Form,
        base64::BASE64,
        json, jsurl, jwt,
        plain::TextKind,
        request::{
            flags::{self, FlagRole},
            keywords::URL,
        },
        rison,
        url::find_route,
    },
    layer::{Child, ChildKind, Edit, Escaping, GroupLevel, Layer, LayerKind},
    text::Limit,
    uri::{Part, Parts, heuristics::is_base64, is_absolute, is_url, keys::PairRole},
    walk::{Value, search},
};

/// The `scan_` methods return edits of a value's decoded text, and the `mask_` methods edits of its parent's text.
#[derive(Clone, Copy)]
pub(super) struct SecretScanner<'a> {
    context: SecrecyContext<'a>,
    cache: Option<&'a FieldCache>,
}

impl<'a> SecretScanner<'a> {
    pub fn new(policy: &'a RedactionPolicy, cache: Option<&'a FieldCache>) -> Self {
        Self { context: SecrecyContext { policy, masks_all: policy.masks_all, has_secret_parent: false }, cache }
    }

    fn with_secret_parent(mut self, has_secret_parent: bool) -> Self {
        self.context.has_secret_parent = has_secret_parent;
        self
    }

    /// Finds the secrets within `value`, whose `key` is not secret.
    pub fn scan_value(self, value: &Value, key: &[u8]) -> Result<Vec<Edit>, Limit> {
        let text = value.text();
        let mask_whole = || Ok(vec![create_mask(0..text.len())]);
        value.check_depth()?;
        let edits = match value.layer.map(|layer| (layer, layer.kind())) {
            Some((_, LayerKind::BrokenJson)) => Vec::new(),
            Some((_, LayerKind::Token)) => return mask_whole(),
            Some((layer, LayerKind::Container)) => self.scan_text(value, layer, key)?,
            _ if value.is_short_unreserved() => Vec::new(),
            _ if jwt::is_token(text) || is_base64_with_pluses(value) => return mask_whole(),
            // A shell word is scanned as text, since `token==a` and `Key:a` are a program's own syntax.
            None if value.child.kind == ChildKind::Unnamed => self.scan_text(value, &TextKind::Value, key)?,
            _ if properties::is_connection_string(text) => self.scan_connection_string(value, key)?,
            _ => match self.scan_layers(value)? {
                Some(edits) => edits,
                None if random::is_random_secret(text, key, self.context.policy) => return mask_whole(),
                None if value.is_unreserved() && (!b".".occurs_in(text) || random::is_asset(text)) => Vec::new(),
                None => self.scan_text(value, search::get_text_layer(value), key)?,
            },
        };
        Ok(merge_edits(text, edits))
    }

    /// A connection string is text. With `&` or `%` it may also be a form, so both interpretations are masked.
    fn scan_connection_string(self, value: &Value, key: &[u8]) -> Result<Vec<Edit>, Limit> {
        let mut edits = self.scan_text(value, &TextKind::Value, key)?;
        if b"&%".occurs_in(value.text()) {
            edits.extend(self.scan_layers(value)?.unwrap_or_default());
        }
        Ok(edits)
    }

    /// Finds the secrets in a URL, JSON or a request, also inside base64. Returns `None` for any other value.
    fn scan_layers(self, value: &Value) -> Result<Option<Vec<Edit>>, Limit> {
        let text = value.text();
        let mut edits = Vec::new();
        let mut siblings = SiblingState::default();
        let mut base64_result = None;
        // The `:` and `@` in Rison and JSON are not part of a malformed authority, so tabs replace those values.
        let mut text_without_documents = Cow::from(text);
        let mut visit = |child: &Value| {
            if matches!(child.child.kind, ChildKind::Parameter(_) | ChildKind::Part(Part::Query | Part::Fragment))
                && child.child.mapped_text.is_none()
                && (rison::is_document(child.text()) || json::has_brackets(child.text()))
            {
                text_without_documents.to_mut()[child.child.value.clone()].fill(b'\t');
            }
            if child.child.kind == ChildKind::Keyword(&BASE64) {
                base64_result = Some(self.mask_base64(child)?);
                return Ok(());
            }
            self.visit_child(child, &mut siblings, &mut edits)
        };
        // A setting such as `PASSWORD=a#b` has no fragment.
        let is_setting = matches!(value.child.kind, ChildKind::Member | ChildKind::Item(_) | ChildKind::Cell(_))
            && value.layer.is_none()
            && Form::is_form(text)
            && is_url(text);
        let layer = if is_setting {
            value.for_each_child_as(&Form, visit).map(|()| Some(&Form as &dyn Layer))?
        } else {
            value.for_each_child(&mut visit)?
        };
        let Some(layer) = layer else { return Ok(None) };
        self.mask_deferred_children(value, &mut siblings, &mut edits);

        let policy = self.context.policy;
        let is_flat_array = layer.kind() == LayerKind::Json && text.starts_with(b"[") && !b"{[".occurs_in(&text[1..]);
        if is_flat_array || is_setting {
            let to_parsed_span = |span| ParsedSpan { span, may_be_key: true };
            let parsed_spans: Vec<_> = siblings.string_items.into_iter().map(to_parsed_span).collect();
            patterns::find_masks(text, &parsed_spans, b"", policy, &mut edits);
        } else if !siblings.positional_offsets.is_empty() {
            // An unknown flag may take a secret, which is then parsed as a positional argument.
            let mut candidates = Vec::new();
            patterns::find_masks(text, &[], b"", policy, &mut candidates);
            siblings.positional_offsets.sort_unstable();
            candidates.retain(|edit| siblings.positional_offsets.binary_search(&edit.span.start).is_ok());
            edits.append(&mut candidates);
        } else if value.child.kind == ChildKind::Keyword(&URL) && !is_url(text) {
            // curl accepts any word as a URL.
            self.scan_unparsed_text(text, &mut edits);
        } else if layer.kind() == LayerKind::Url && b"@; ".occurs_in(text) {
            self.scan_authority(&text_without_documents, &mut edits);
        }
        Ok(base64_result.unwrap_or(Some(edits)))
    }

    /// A malformed URL can have a password or a driver's properties in the text that is parsed as a host and a port.
    fn scan_authority(self, url: &[u8], edits: &mut Vec<Edit>) {
        if Parts::of(url).iter().next().is_none_or(|(part, _)| part == Part::Path) {
            return;
        }
        edits.extend(user_info::find_passwords(url).into_iter().map(create_mask));
        let before_query = &url[..b"?".find_from(url, 0)];
        if b"; ".occurs_in(before_query) {
            self.scan_unparsed_text(before_query, edits);
        }
    }

    /// Finds the secrets in `text` without parsing any URL or JSON in it.
    fn scan_unparsed_text(self, text: &[u8], edits: &mut Vec<Edit>) {
        patterns::find_masks(text, &[], b"", self.context.policy, edits);
        config::mask_complete_text(text, self.context.policy, edits);
    }

    /// Finds the secrets in the URLs, JSON and tags that `layer` finds in `value`, and in the plain text between them.
    /// `key` is the key of `value`.
    fn scan_text(self, value: &Value, layer: &dyn Layer, key: &[u8]) -> Result<Vec<Edit>, Limit> {
        let text = value.text();
        let mut edits = Vec::new();
        let mut parsed_spans = Vec::new();
        let mut siblings = SiblingState::default();
        let mut is_fully_parsed = false;
        value.for_each_child_as(layer, |inner| {
            let child = &inner.child;
            let kind = inner.kind();
            if child.ambiguity.is_some() {
                value.walk.ambiguity.set(child.ambiguity);
            }
            // A table with a header has keys of its own, and so have a tag and a multipart form.
            is_fully_parsed |= child.kind.has_key()
                || matches!(child.kind, ChildKind::Cell(_)) && (!inner.key().is_empty() || !b"\t".occurs_in(text));
            // An apparent URL without a scheme may be a setting.
            let is_ambiguous_url =
                kind == Some(LayerKind::Url) && !is_absolute(inner.text()) && !inner.text().starts_with(b"/");
            if !is_ambiguous_url && kind != Some(LayerKind::BrokenJson) {
                let may_be_key = kind.is_none_or(|kind| kind == LayerKind::Container);
                parsed_spans.push(ParsedSpan { span: child.map_span(child.value.clone()), may_be_key });
            }
            self.visit_child(inner, &mut siblings, &mut edits)
        })?;
        self.mask_deferred_children(value, &mut siblings, &mut edits);

        is_fully_parsed |= matches!(&parsed_spans[..], [only] if only.span == (0..text.len()));
        if !is_fully_parsed {
            parsed_spans.sort_by_key(|parsed| parsed.span.start);
            patterns::find_masks(text, &parsed_spans, key, self.context.policy, &mut edits);
            config::mask_escaped_text(text, self.context.policy, &mut edits);
        }
        // The structure of a record's own text is handled by `Redactor`, which tracks the adjacent records.
        if value.parent.is_some() && (!is_fully_parsed || b"\n".occurs_in(text)) {
            config::mask_complete_text(text, self.context.policy, &mut edits);
        }
        Ok(edits)
    }

    /// Adds the masks of the child `value` to `edits`, unless `siblings` defers it.
    fn visit_child(self, value: &Value, siblings: &mut SiblingState, edits: &mut Vec<Edit>) -> Result<(), Limit> {
        let child = &value.child;
        let previous_count = edits.len();
        match child.kind {
            ChildKind::Part(Part::Scheme | Part::Host | Part::Port) => {}
            ChildKind::Keyword(word) if !word.may_contain_layer && value.is_short_unreserved() => {}
            ChildKind::Part(Part::Fragment) if child.level == GroupLevel::Group => edits.extend(self.mask_route(value)),
            ChildKind::Part(_) if child.level == GroupLevel::Group => {}
            // A cookie is masked with its header, where attributes can be distinguished from cookies.
            ChildKind::Cookie if child.level == GroupLevel::InGroup => {}
            ChildKind::Segment(_) => {
                let url = value.parent.map_or(&[][..], Value::text);
                let previous = &url[mem::replace(&mut siblings.previous_segment, child.value.clone())];
                edits.extend(self.mask_value(value, previous, self.context.classify_segment(value, previous)));
            }
            _ => {
                let key = value.key();
                // The key of a malformed parameter may itself contain a secret.
                if matches!(child.kind, ChildKind::Parameter(_))
                    && (child.is_flag() || !value.has_unreserved_key() && b"=:".occurs_in(&key))
                {
                    edits.extend(self.mask_value(&value.key_as_value(), b"", Secrecy::Unknown));
                }
                if siblings.push_child(value, &key) {
                    return value.walk.reserve_memory(size_of::<DeferredChild>());
                }
                edits.extend(self.mask_field(value, &key));
            }
        }
        let added_count = edits.len() - previous_count;
        if added_count > 0 { value.walk.reserve_memory(added_count * 2 * size_of::<Edit>()) } else { Ok(()) }
    }

    /// Masks a child that depends on no sibling. The top-level fields of a record are cached.
    fn mask_field(self, value: &Value, key: &[u8]) -> Vec<Edit> {
        let compute = || self.mask_value(value, key, self.context.classify_value(value, key));
        match self.cache {
            Some(cache) if value.depth() == 1 => cache.get_or_compute(value, key, compute),
            _ => compute(),
        }
    }

    fn mask_deferred_children(self, parent: &Value, siblings: &mut SiblingState, edits: &mut Vec<Edit>) {
        for entry in siblings.take_deferred_children(parent) {
            let value = parent.enter_child(entry.child.clone());
            let own_key = value.key();
            // With `--all`, a name such as `Cookie` must not preserve parts of its value.
            let has_name = entry.role == PairRole::Value && !entry.name.is_empty() && !self.context.masks_all;
            let key = if has_name { &entry.name[..] } else { &own_key[..] };
            edits.extend(self.mask_value(&value, key, self.context.classify_deferred_child(&value, &entry)));
        }
    }

    /// Masks the route before a fragment's parameters, which is not a child of the URL.
    fn mask_route(self, fragment: &Value) -> Vec<Edit> {
        let Some(url) = fragment.parent else { return Vec::new() };
        let start = fragment.child.value.start;
        let route = Child::new(ChildKind::Unnamed, start..start + find_route(fragment.raw()).len(), Escaping::Percent);
        self.mask_value(&url.enter_child(route), b"", Secrecy::Unknown)
    }

    /// Masks the secrets in `decoded` and re-encodes them if it is a URL or JSON. Other base64 is masked whole if it
    /// contains a secret.
    fn mask_base64(self, decoded: &Value) -> Result<Option<Vec<Edit>>, Limit> {
        let edits = self.scan_value(decoded, b"")?;
        if json::is_document(decoded.text()) || is_url(decoded.text()) {
            return Ok(Some(map_edits_to_parent(decoded, edits)));
        }
        Ok((!edits.is_empty()).then(|| vec![create_mask(decoded.child.value.clone())]))
    }

    /// Masks `value`, which is under `key`, according to `secrecy`. A value that exceeds a limit is masked whole.
    fn mask_value(self, value: &Value, key: &[u8], secrecy: Secrecy) -> Vec<Edit> {
        let text = value.text();
        let kind = value.child.kind;
        let is_implied_header = kind == ChildKind::Header && value.child.decoded.is_some();
        if text.is_empty() || text == MASK || is_implied_header {
            return Vec::new();
        }
        let is_json_child = matches!(kind, ChildKind::Member | ChildKind::Item(_));
        let is_unquoted = is_json_child && !json::is_string(&value.child);
        let is_container = is_unquoted && value.layer.is_some();
        let mask_whole =
            || vec![Edit::new(0..text.len(), if is_unquoted { format_mask_literal(value) } else { MASK.into() })];
        let is_integer = || text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-'));
        let edits = match secrecy {
            Secrecy::Secret if is_container => self.with_secret_parent(true).scan_value(value, b""),
            Secrecy::Secret if is_unquoted && is_integer() => Ok(mask_whole()),
            _ if is_unquoted && !is_container => return Vec::new(),
            Secrecy::Secret if kind == ChildKind::Flag && flags::find_role(key) == Some(FlagRole::Login) => {
                Ok(self.scan_login(text))
            }
            Secrecy::Secret => Ok(self.scan_secret(key, text)),
            Secrecy::Kept => self.scan_kept_value(value),
            Secrecy::Unknown if is_json_child && !is_container => self.with_secret_parent(false).scan_value(value, key),
            Secrecy::Unknown => self.scan_value(value, key),
        };
        map_edits_to_parent(value, merge_edits(text, edits.unwrap_or_else(|_| mask_whole())))
    }

    /// Masks the value of a secret `key`, except the cookies that the user keeps.
    fn scan_secret(self, key: &[u8], text: &[u8]) -> Vec<Edit> {
        let policy = self.context.policy;
        let is_kept_cookie = |span: &Range<usize>| {
            let Some(before) = text[..span.start].strip_suffix(b"=") else { return false };
            before.rsplit(|byte| b"; \n".contains(byte)).next().is_some_and(|name| policy.is_kept_key(name))
        };
        let spans = labels::find_secret_spans(key, text).into_iter();
        spans.filter(|span| policy.kept_keys.is_empty() || !is_kept_cookie(span)).map(create_mask).collect()
    }

    /// Finds the secrets that are nested in a kept value.
    fn scan_kept_value(mut self, value: &Value) -> Result<Vec<Edit>, Limit> {
        self.context.masks_all = false;
        let mut edits = self.with_secret_parent(false).scan_layers(value)?.unwrap_or_default();
        edits.retain(|edit| edit.span != (0..value.text().len()) || edit.text != MASK);
        Ok(edits)
    }

    /// Masks `user:password`, in which the user may be an API key too.
    fn scan_login(self, login: &[u8]) -> Vec<Edit> {
        let user = 0..b":".find_from(login, 0);
        let is_user_secret = random::is_random_secret(&login[user.clone()], b"", self.context.policy);
        labels::find_login_secret(login).into_iter().chain(is_user_secret.then_some(user)).map(create_mask).collect()
    }
}

/// Maps edits of a value to edits of its parent. If the parent's syntax cannot represent `edits`, the whole value is
/// masked.
fn map_edits_to_parent(value: &Value, edits: Vec<Edit>) -> Vec<Edit> {
    if edits.is_empty() {
        return edits;
    }
    value
        .reescape(edits)
        .or_else(|_| value.reescape(vec![create_mask(0..value.text().len())]))
        .unwrap_or_else(|_| vec![create_mask(value.child.map_span(value.child.value.clone()))])
}

/// Whether a value is random base64 whose `+` signs were decoded to spaces, which split it into words.
fn is_base64_with_pluses(value: &Value) -> bool {
    let raw = value.raw();
    if raw.len() < random::MIN_RANDOM_LEN || !matches!(value.child.escaping, Escaping::Form) || !b"+".occurs_in(raw) {
        return false;
    }
    let with_pluses = Escaping::Percent.decode(raw);
    is_base64(&with_pluses) && random::is_random(&with_pluses)
}

/// Returns the mask as a string literal that can replace `value`, a number or a container in JSON, Rison or JSURL.
fn format_mask_literal(value: &Value) -> Vec<u8> {
    match value.parent {
        _ if is_in_rison(value) => MASK.into(),
        // The `~` before a number is outside its span.
        Some(parent) if jsurl::has_brackets(parent.text()) => {
            [if value.layer.is_some() { &b"~'"[..] } else { b"'" }, MASK].concat()
        }
        _ => QUOTED_MASK.into(),
    }
}
