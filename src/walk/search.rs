//! Finding the URLs, JSON documents or requests in a record, and editing them in place.

use std::ops::Range;

use super::{
    Selector, Value, Walk,
    edit_buffer::{EditBuffer, finalize_edits},
};
use crate::{
    formats::{
        base64,
        json::JsonStrings,
        plain::{JwtScanner, TextKind},
        request::har::{Har, HarStrings},
    },
    layer::{
        Ambiguity, Boundary, BoundaryPolicy, Child, ChildKind, Edit, EditError, Escaping, GroupLevel, Keyword, Layer,
        LayerKind, Step, Validation, splice,
    },
    record::{Record, RecordError},
    text::find_trimmed_range,
};

/// The kind of value that a search matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SearchTarget {
    /// URLs and forms, also those inside JSON and requests.
    Urls,
    Json,
    Jwts,
    /// The entire record, as for a `base64` selector.
    Whole,
    Requests,
    /// The outermost values that `inspect` shows as trees: requests, URLs, JSON and tokens.
    Trees,
}

/// The callback for each match. It returns the edits of that value's text.
type Visitor<'a, E> = dyn FnMut(&Value) -> Result<Vec<Edit>, E> + 'a;

/// Calls `visit` for each `target` value in `record`, in order, within the limits of `walk`.
pub(crate) fn for_each_match<E: From<EditError>>(
    walk: &Walk,
    record: &Record,
    target: SearchTarget,
    mut visit: impl FnMut(&Value) -> Result<(), E>,
) -> Result<(), E> {
    collect_edits(walk, record, target, &mut |value| visit(value).map(|()| Vec::new())).map(drop)
}

/// Like [`for_each_match`], for a `visit` that cannot fail. An error in `record` ends the search silently.
pub(crate) fn visit_matches(walk: &Walk, record: &Record, target: SearchTarget, visit: impl FnMut(&Value)) {
    _ = for_each_match(walk, record, target, make_infallible(visit));
}

/// Like [`for_each_tree`], for a `visit` that cannot fail. An error in `record` ends the search silently.
pub(crate) fn visit_trees(walk: &Walk, record: &Record, visit: impl FnMut(&Value)) {
    _ = for_each_tree(walk, record, make_infallible(visit));
}

fn make_infallible(mut visit: impl FnMut(&Value)) -> impl FnMut(&Value) -> Result<(), EditError> {
    move |value| {
        visit(value);
        Ok(())
    }
}

/// Calls `visit` for each value that `selector` matches in `parent`, whose span indexes `input`.
pub(crate) fn select_values_in_match(parent: &Match, input: &[u8], selector: &Selector, mut visit: impl FnMut(&Value)) {
    let walk = Walk::default();
    let root = walk.create_root_with_layer(parent.text(input), parent.layer);
    let mut select = |value: &Value| {
        value.select_values(&selector.0, &mut |value| {
            visit(value);
            Ok(())
        })
    };
    if parent.is_request() {
        _ = search_value(&root, selector.search_target(), &mut |value| {
            select(value).map(|()| Vec::new()).map_err(EditError::from)
        });
    } else {
        _ = select(&root);
    }
}

/// Returns the number of `target` values in `record` under `boundary_policy`, up to the first error.
pub(crate) fn count_matches(record: &Record, boundary_policy: BoundaryPolicy, target: SearchTarget) -> usize {
    let mut count = 0;
    visit_matches(&Walk::default().with_boundary_policy(boundary_policy), record, target, |_| count += 1);
    count
}

fn collect_edits<E: From<EditError>>(
    walk: &Walk,
    record: &Record,
    target: SearchTarget,
    visit: &mut Visitor<E>,
) -> Result<Vec<Edit>, E> {
    match record.error.filter(|_| target == SearchTarget::Json) {
        Some(RecordError::InsideInvalidJson) => return Ok(Vec::new()),
        Some(error) if error.is_json_error() => return Err(EditError::BrokenJson.into()),
        _ => {}
    }
    let root = walk.create_record_root(record);
    match target {
        SearchTarget::Whole if record.is_blank() => Ok(Vec::new()),
        SearchTarget::Whole => {
            let whole =
                root.enter_child(Child::new(ChildKind::Input, find_trimmed_range(record.text), Escaping::Plain));
            Ok(whole.reescape(visit(&whole)?)?)
        }
        SearchTarget::Jwts => search_children(&root, &JwtScanner, target, visit),
        _ => search_value(&root, target, visit),
    }
}

fn search_value<E: From<EditError>>(
    value: &Value,
    target: SearchTarget,
    visit: &mut Visitor<E>,
) -> Result<Vec<Edit>, E> {
    use LayerKind as Kind;
    if value.child.ambiguity.is_some() {
        value.walk.ambiguity.set(value.child.ambiguity);
    }

    let layer = value.layer.unwrap_or_else(|| get_text_layer(value));
    match (layer.kind(), target) {
        (Kind::Json, SearchTarget::Requests | SearchTarget::Trees) if Har::is_har(value.text()) => {
            search_children(value, &Har, target, visit)
        }
        (Kind::BrokenJson, SearchTarget::Json) => Err(EditError::BrokenJson.into()),
        (Kind::BrokenJson, _) => Ok(Vec::new()),
        (Kind::Url | Kind::Form, SearchTarget::Urls)
        | (Kind::Json, SearchTarget::Json)
        | (Kind::Token, SearchTarget::Jwts)
        | (Kind::Request, SearchTarget::Requests) => visit(value),
        (Kind::Container, _) | (Kind::Request, SearchTarget::Urls | SearchTarget::Json) => {
            search_children(value, layer, target, visit)
        }
        (_, SearchTarget::Trees) => visit(value),
        (Kind::Json, SearchTarget::Urls) if Har::is_har(value.text()) => {
            search_children(value, &HarStrings, target, visit)
        }
        (Kind::Json, SearchTarget::Urls) => search_children(value, &JsonStrings, target, visit),
        _ => Ok(Vec::new()),
    }
}

/// Whether a search must enter `value`. A group is searched through the children that follow it.
#[inline(always)]
fn may_contain_match(value: &Value) -> bool {
    value.child.level != GroupLevel::Group && value.layer.unwrap_or(&TextKind::Value).may_have_children(value.text())
}

/// Returns the text layer that parses `value` if the syntax determines no other layer.
pub(crate) fn get_text_layer(value: &Value) -> &'static TextKind {
    match TextKind::from_key(&value.key()) {
        TextKind::Value if matches!(value.child.kind, ChildKind::Cell(_)) => &TextKind::Cell,
        layer => layer,
    }
}

fn search_children<E: From<EditError>>(
    value: &Value,
    layer: &dyn Layer,
    target: SearchTarget,
    visit: &mut Visitor<E>,
) -> Result<Vec<Edit>, E> {
    let mut edits = Vec::new();
    let mut first_error = None;
    let result = value.for_each_child_as(layer, |child| {
        if first_error.is_none() && may_contain_match(child) {
            match search_value(child, target, visit) {
                Ok(child_edits) if child_edits.is_empty() => {}
                Ok(child_edits) => match child.reescape(child_edits) {
                    Ok(mapped_edits) => edits.extend(mapped_edits),
                    Err(error) => first_error = Some(error.into()),
                },
                Err(error) => first_error = Some(error),
            }
        }
        Ok(())
    });
    if let Some(error) = first_error {
        return Err(error);
    }
    result.map_err(EditError::from)?;
    if edits.is_empty() {
        return Ok(edits);
    }
    Ok(finalize_edits(layer, value.text(), edits, Validation::Strict)?)
}

/// The error of [`rewrite_record`].
#[derive(Debug, thiserror::Error)]
pub(crate) enum RewriteError {
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("{0}, so it was not edited")]
    Ambiguity(Ambiguity),
    #[error("{0}, so it is not edited")]
    Record(RecordError),
}

#[derive(Default)]
pub(crate) struct RewriteResult {
    /// The edits of the record's text.
    pub edits: Vec<Edit>,
    /// The number of matches that were changed.
    pub changed_count: usize,
    pub breaks_signature: bool,
}

/// Calls `change` for each `target` value in `record`. If a URL's end is ambiguous, every possible end must give the
/// same result as `boundary_policy`.
pub(crate) fn rewrite_record(
    record: &Record,
    boundary_policy: BoundaryPolicy,
    target: SearchTarget,
    mut change: impl FnMut(&Value, &mut EditBuffer) -> Result<(), EditError>,
) -> Result<RewriteResult, RewriteError> {
    let mut rewrite_with_policy = |record: &Record, boundary_policy| {
        let walk = Walk::default().with_boundary_policy(boundary_policy);
        let mut changed_count = 0;
        let mut breaks_signature = false;
        let edits = collect_edits(&walk, record, target, &mut |value| {
            let mut buffer = EditBuffer::from_value(value);
            change(value, &mut buffer)?;
            changed_count += usize::from(buffer.is_changed());
            breaks_signature |= buffer.breaks_signature;
            Ok::<_, EditError>(buffer.into_edits())
        });
        edits.map(|edits| (RewriteResult { edits, changed_count, breaks_signature }, walk.ambiguity.get()))
    };
    let (likely, ambiguity) = rewrite_with_policy(record, boundary_policy)?;
    if let Some(error) = record.error.filter(|error| !error.is_json_error() && !likely.edits.is_empty()) {
        return Err(RewriteError::Record(error));
    }
    for (alternative, delimiter) in record.iter_alternatives() {
        let edited =
            rewrite_with_policy(&alternative, boundary_policy).map(|(other, _)| splice(record.text, &other.edits));
        if !edited.is_ok_and(|edited| edited == splice(record.text, &likely.edits)) {
            return Err(RewriteError::Ambiguity(Ambiguity::Delimiter(delimiter)));
        }
    }
    let Some(ambiguity) = ambiguity else { return Ok(likely) };
    let expected = splice(record.text, &likely.edits);
    for boundary in [Boundary::Nearest, Boundary::Furthest] {
        let result = rewrite_with_policy(record, boundary_policy.with_boundary(boundary));
        if !result.is_ok_and(|(other, _)| splice(record.text, &other.edits) == expected) {
            return Err(RewriteError::Ambiguity(ambiguity));
        }
    }
    Ok(likely)
}

/// A search result that borrows nothing, so that it can be stored.
#[derive(Clone)]
pub(crate) struct Match {
    pub span: Range<usize>,
    /// The layer that parses the match, if the layer cannot be detected from the text.
    pub layer: Option<&'static dyn Layer>,
    /// The decoded text, if that differs from the input at `span`.
    decoded: Option<Box<[u8]>>,
}

impl Match {
    /// Stores `value`, whose record starts at `offset` in `input`.
    pub fn from_value(value: &Value, input: &[u8], offset: usize) -> Self {
        let span = value.span();
        let span = offset + span.start..offset + span.end;
        let is_raw = std::ptr::eq(value.text(), &input[span.clone()]) || *value.text() == input[span.clone()];
        Self { span, layer: value.tree_layer(), decoded: (!is_raw).then(|| value.text().into()) }
    }

    pub fn text<'a>(&'a self, input: &'a [u8]) -> &'a [u8] {
        self.decoded.as_deref().unwrap_or(&input[self.span.clone()])
    }

    /// Returns the first value of a `keyword` such as `method` in the request's `text`.
    pub fn find_keyword_value(&self, text: &[u8], keyword: &'static Keyword) -> Option<Vec<u8>> {
        Walk::default()
            .create_root_with_layer(text, self.layer)
            .map_first_match(&[Step::new(ChildKind::Keyword(keyword))], |value| value.text().to_vec())
    }

    pub fn is_raw(&self) -> bool {
        self.decoded.is_none()
    }

    pub fn is_request(&self) -> bool {
        self.layer.is_some_and(|layer| layer.kind() == LayerKind::Request)
    }
}

/// Calls `visit` for each value that `inspect` displays for `record`. If no value matches, the whole record is decoded
/// as base64.
pub(crate) fn for_each_tree<E: From<EditError>>(
    walk: &Walk,
    record: &Record,
    mut visit: impl FnMut(&Value) -> Result<(), E>,
) -> Result<(), E> {
    let mut has_match = false;
    for_each_match(walk, record, SearchTarget::Trees, |value| {
        has_match = true;
        visit(value)
    })?;
    if has_match || !base64::is_encoded_text(record.text.trim_ascii()) {
        Ok(())
    } else {
        for_each_match(walk, record, SearchTarget::Whole, visit)
    }
}
