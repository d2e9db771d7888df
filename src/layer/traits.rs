//! The trait that every layer implements.

use std::{any::Any, cell::Cell};

use super::{
    boundary::BoundaryPolicy,
    child::{Child, ChildKind, Keyword},
    edit::{Edit, EditError},
    literals::find_literals,
    step::Step,
};
use crate::{codec::set::AsciiSet, text::Limit};

/// The callback for each child. It takes a reference because a child is too large to copy cheaply.
pub(crate) type ChildVisitor<'a> = dyn FnMut(&Child) -> Result<(), Limit> + 'a;

/// The parameters of [`Layer::visit_children`].
#[derive(Clone, Copy)]
pub(crate) struct LookupOptions<'a> {
    /// The child kinds that selectors request, if any. The layer may then skip other children, and accept text that it
    /// would not detect otherwise. Only a request is asked for several kinds.
    pub kinds: KindFilter<'a>,
    /// Whether the text is known to have the layer's format, so that detection is skipped.
    pub is_known: bool,
    pub boundary_policy: BoundaryPolicy,
    /// The remaining number of bytes that may be inflated.
    pub inflate_budget: &'a Cell<usize>,
}

/// The child kinds that a lookup needs. An empty list means all kinds.
#[derive(Clone, Copy)]
pub(crate) struct KindFilter<'a>(pub &'a [ChildKind]);

impl KindFilter<'_> {
    pub const ALL: Self = Self(&[]);

    #[inline]
    pub fn first(self) -> Option<ChildKind> {
        self.0.first().copied()
    }

    #[inline(always)]
    pub fn includes(self, kind: ChildKind) -> bool {
        self.0.is_empty() || self.0.iter().any(|requested| kind.eq(requested))
    }

    #[inline(always)]
    pub fn includes_keyword(self, keyword: &'static Keyword) -> bool {
        self.includes(ChildKind::Keyword(keyword))
    }

    /// Whether headers must be parsed. This is also true for a lookup of cookies, since headers contain them.
    #[inline]
    pub fn includes_headers(self) -> bool {
        self.includes(ChildKind::Header) || self.includes(ChildKind::Cookie)
    }
}

/// The categories of layer that a search distinguishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayerKind {
    Url,
    /// A URL-encoded request body.
    Form,
    /// JSON, Rison or JSURL.
    Json,
    /// The start of JSON that does not parse.
    BrokenJson,
    /// A JWT or base64.
    Token,
    Request,
    /// Plain text, a row or a command line, in which the other kinds are found.
    Container,
}

impl LayerKind {
    /// Whether the layer's text is a URL or a part of one.
    pub fn is_url(self) -> bool {
        matches!(self, Self::Url | Self::Form)
    }
}

/// The value that an edit writes.
#[derive(Clone, Copy)]
pub(crate) enum NewValue<'a> {
    Text(&'a [u8]),
    /// Text, and characters that must not be percent-encoded in it.
    TextWithLiterals(&'a [u8], AsciiSet),
    /// The value is already escaped for its layer.
    Raw(&'a [u8]),
}

impl<'a> NewValue<'a> {
    pub fn bytes(self) -> &'a [u8] {
        let (Self::Text(bytes) | Self::TextWithLiterals(bytes, _) | Self::Raw(bytes)) = self;
        bytes
    }

    /// Whether the value is already escaped.
    pub fn is_raw(self) -> bool {
        matches!(self, Self::Raw(_))
    }

    /// The characters that the caller has exempted from percent-encoding.
    pub fn literals(self) -> AsciiSet {
        if let Self::TextWithLiterals(_, literals) = self { literals } else { AsciiSet::EMPTY }
    }
}

pub(crate) const UNSAFE_IN_TEXT: AsciiSet = AsciiSet::EMPTY.with(b" \"'<>`$\\|");

/// Whether [`Layer::amend_edits`] rejects the edits that the syntax of a request cannot express.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Validation {
    Strict,
    /// For the masks of `redact`, which are applied unconditionally.
    Skip,
}

pub(crate) trait Layer: Any + Sync {
    /// Whether a child of this layer could have this `kind`.
    fn accepts_step(&self, _kind: ChildKind) -> bool {
        false
    }

    fn kind(&self) -> LayerKind {
        LayerKind::Container
    }

    /// The bytes that an edit must escape in a URL within this layer. Unescaped, they would terminate the URL or run as
    /// shell code.
    fn unsafe_url_bytes(&self) -> AsciiSet {
        UNSAFE_IN_TEXT
    }

    /// A quick check that is true for every `text` with children, so that a search can skip the others.
    fn may_have_children(&self, _text: &[u8]) -> bool {
        true
    }

    /// Calls `visit` for the children of `text` that `lookup` requests, in order. Returns whether `text` has this
    /// layer's format.
    fn visit_children(&self, text: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit>;

    /// Returns the edits of `text` that set `child` to `value`.
    fn replace_child(&self, text: &[u8], child: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        replace_value(text, child, value)
    }

    /// Returns the edits of `text` that add `value` under `step`. `same_key_count` children already have the step's
    /// key.
    fn add_child(
        &self,
        _text: &[u8],
        step: &Step,
        _same_key_count: usize,
        _value: NewValue,
    ) -> Result<Vec<Edit>, EditError> {
        Err(EditError::NoMatch(step.to_string()))
    }

    /// Returns the edits of `text` that remove `children` and their delimiters.
    fn remove_children(&self, _text: &[u8], _children: &[Child]) -> Result<Vec<Edit>, EditError> {
        Err(EditError::Invalid("this value cannot be removed; remove the one that contains it"))
    }

    /// Whether the bytes of `old` outside `edits` parse the same in `new`.
    fn preserves_structure(&self, _old: &[u8], _edits: &[Edit], _new: &[u8]) -> bool {
        true
    }

    /// Adds the edits that depend on the sorted `edits` of `text`, such as a new `Content-Length`, or rejects them.
    fn amend_edits(&self, _text: &[u8], _edits: &mut Vec<Edit>, _validation: Validation) -> Result<(), EditError> {
        Ok(())
    }

    /// Whether a signature covers `text`, so that any edit invalidates the signature.
    fn is_signed(&self, _text: &[u8]) -> bool {
        false
    }
}

/// Returns the edits of `text` that set `child` to `value`, escaped in the style of the old value.
pub(crate) fn replace_value(text: &[u8], child: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
    let raw = if value.is_raw() {
        value.bytes().to_vec()
    } else {
        let literals = find_literals(text, child).union(value.literals());
        child.escaping.escape_except(value.bytes(), &child.source(text)[child.value.clone()], literals)
    };
    child.map_edits(vec![Edit::new(child.value.clone(), raw)])
}
