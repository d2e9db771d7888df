//! A child value of a layer: its kind, spans and escaping.

use std::{
    borrow::Cow,
    hash::{Hash, Hasher},
    ops::Range,
    sync::Arc,
};

use super::{
    boundary::Ambiguity,
    edit::{Edit, EditError},
    escaping::Escaping,
    mapped_text::MappedText,
    traits::Layer,
};
use crate::{codec::set::AsciiSet, uri::Part};

/// The role of a value in its layer. A selector step matches on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ChildKind {
    /// A URL that was passed as input, or found in text.
    Input,
    /// A key, or other text that no selector can match.
    Unnamed,
    /// A table cell, with its zero-based column index.
    Cell(usize),
    Attribute,
    Header,
    Cookie,
    /// A flag of a command that does not set the method, the URL, a header or the body.
    Flag,
    Part(Part),
    /// A path segment, with its one-based index.
    Segment(usize),
    /// A parameter of the query or of the fragment, or a matrix parameter of the path.
    Parameter(Part),
    Member,
    /// An item of a JSON array, with its zero-based index.
    Item(usize),
    Keyword(&'static Keyword),
}

/// A selector step with a fixed name, such as `base64`.
#[derive(Debug, Eq)]
pub(crate) struct Keyword {
    pub step: &'static str,
    /// The label of its node in a tree.
    pub label: &'static str,
    pub may_contain_layer: bool,
    /// The reserved characters that need no percent-encoding in its value.
    pub legal_bytes: AsciiSet,
}

impl Keyword {
    /// Creates a keyword whose value may contain another layer.
    pub const fn new(step: &'static str) -> Self {
        Self { step, label: step, may_contain_layer: true, legal_bytes: AsciiSet::EMPTY }
    }

    /// Creates a keyword whose value is not searched for another layer.
    pub const fn new_leaf(step: &'static str) -> Self {
        Self { may_contain_layer: false, ..Self::new(step) }
    }
}

/// Each keyword is a static, so comparing addresses is enough.
impl PartialEq for Keyword {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Hash for Keyword {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.step.hash(hasher);
    }
}

/// How a child is nested in a tree. A query and its parameters are children of the same URL, but a tree shows the
/// parameters below the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroupLevel {
    Ungrouped,
    /// The parent of the `InGroup` children that follow it.
    Group,
    InGroup,
    /// A member of a group whose text is covered by the members that follow it: a segment with matrix parameters.
    Subgroup,
}

/// The source of a child's decoded key.
#[derive(Clone, Copy)]
pub(crate) enum KeySource {
    /// The span `Child::key`, in this escaping. A parameter's key has the escaping of its value instead.
    Span(&'static Escaping),
    /// The syntax implies the key: `User-Agent` for the value of curl's `-A`.
    Implied(&'static str),
}

#[derive(Clone)]
pub(crate) struct Child {
    pub kind: ChildKind,
    /// The span of the raw key. Without a key, the span is empty and starts at `value.start`.
    pub key: Range<usize>,
    pub value: Range<usize>,
    pub escaping: Escaping,
    pub level: GroupLevel,
    /// The decoded value, if parsing already decoded it (base64) or the syntax only implies it (curl's `GET`).
    pub decoded: Option<Vec<u8>>,
    /// The value's layer, if the syntax determines it. With `None`, the layer is detected from the decoded text.
    pub layer: Option<&'static dyn Layer>,
    /// The text that `key` and `value` index, if it is not the layer's text.
    pub mapped_text: Option<Arc<dyn MappedText>>,
    pub key_source: KeySource,
    pub ambiguity: Option<Ambiguity>,
}

impl ChildKind {
    /// Whether this kind is a member or an item of JSON or Rison.
    pub fn is_json(self) -> bool {
        matches!(self, Self::Member | Self::Item(_))
    }

    pub fn has_key(self) -> bool {
        matches!(self, Self::Parameter(_) | Self::Member | Self::Attribute | Self::Header | Self::Cookie | Self::Flag)
    }

    /// The part of a URL that this child is, or belongs to.
    pub fn part(self) -> Option<Part> {
        match self {
            Self::Part(part) | Self::Parameter(part) => Some(part),
            Self::Segment(_) => Some(Part::Path),
            _ => None,
        }
    }
}

impl Child {
    #[inline]
    pub fn new(kind: ChildKind, value: Range<usize>, escaping: Escaping) -> Self {
        Self {
            kind,
            key: value.start..value.start,
            value,
            escaping,
            level: GroupLevel::Ungrouped,
            decoded: None,
            layer: None,
            mapped_text: None,
            key_source: KeySource::Span(&Escaping::Plain),
            ambiguity: None,
        }
    }

    /// Creates an unnamed child at `span` that is parsed as `layer`.
    pub fn from_region(span: Range<usize>, layer: &'static dyn Layer) -> Self {
        Self { layer: Some(layer), ..Self::new(ChildKind::Unnamed, span, Escaping::Plain) }
    }

    /// Creates a child of this `kind` whose value is all of `mapped_text`.
    pub fn from_mapped_text(kind: ChildKind, mapped_text: Arc<dyn MappedText>) -> Self {
        let whole = Self::new(kind, 0..mapped_text.text().len(), Escaping::Plain);
        Self { mapped_text: Some(mapped_text), ..whole }
    }

    /// Returns the text that `key` and `value` index. `text` is the layer's text.
    pub fn source<'a>(&'a self, text: &'a [u8]) -> &'a [u8] {
        self.mapped_text.as_ref().map_or(text, |mapped_text| mapped_text.text())
    }

    /// Maps a `span` of [`Self::source`] to a span of the layer's text.
    pub fn map_span(&self, span: Range<usize>) -> Range<usize> {
        self.mapped_text.as_ref().map_or(span.clone(), |mapped_text| mapped_text.map_span(span))
    }

    /// Maps `edits` of [`Self::source`] to edits of the layer's text.
    pub fn map_edits(&self, edits: Vec<Edit>) -> Result<Vec<Edit>, EditError> {
        match &self.mapped_text {
            Some(mapped_text) => mapped_text.map_edits(edits),
            None => Ok(edits),
        }
    }

    /// Sets the key that the syntax implies. An empty `key` has no effect.
    pub fn with_implied_key(self, key: &'static str) -> Self {
        if key.is_empty() { self } else { Self { key_source: KeySource::Implied(key), ..self } }
    }

    pub fn has_implied_key(&self) -> bool {
        matches!(self.key_source, KeySource::Implied(_))
    }

    #[inline]
    pub fn key_escaping(&self) -> Escaping {
        match self.key_source {
            _ if matches!(self.kind, ChildKind::Parameter(_)) => self.escaping,
            KeySource::Span(escaping) => *escaping,
            KeySource::Implied(_) => Escaping::Plain,
        }
    }

    /// Returns the decoded key. `text` is the layer's text.
    #[inline]
    pub fn decode_key<'a>(&'a self, text: &'a [u8]) -> Cow<'a, [u8]> {
        match self.key_source {
            KeySource::Span(_) => self.key_escaping().decode_span(self.source(text), self.key.clone()),
            KeySource::Implied(key) => key.as_bytes().into(),
        }
    }

    /// Returns the unescaped value. `text` is the layer's text.
    pub fn decode_value<'a>(&'a self, text: &'a [u8]) -> Cow<'a, [u8]> {
        self.escaping.decode_span(self.source(text), self.value.clone())
    }

    /// Whether this child is a parameter with no `=`, or a flag with no value.
    pub fn is_flag(&self) -> bool {
        match self.kind {
            ChildKind::Parameter(_) => self.key.end == self.value.start,
            ChildKind::Flag => self.value.is_empty(),
            _ => false,
        }
    }

    /// Whether a traversal without a selector tries to detect a nested layer in the value.
    pub fn may_contain_layer(&self) -> bool {
        match self.kind {
            ChildKind::Part(part) => part == Part::Fragment && self.level != GroupLevel::Group,
            ChildKind::Keyword(keyword) => keyword.may_contain_layer,
            _ => true,
        }
    }
}
