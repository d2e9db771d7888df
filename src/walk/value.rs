//! The traversal of nested layers. A value is decoded, and its offsets are mapped, lazily.

use std::{
    any::Any,
    borrow::Cow,
    cell::{Cell, OnceCell},
    iter,
    ops::Range,
    slice,
};

use super::Walk;
use crate::{
    codec::{self, mode::Mode, set::AsciiSet},
    convert::{Direction, Options, convert},
    formats::{self, LAYERS, LAYERS_IN_WORDS, base64, json, table::Table},
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escaping, GroupLevel, KindFilter, Layer, LayerKind,
        LookupOptions, OffsetMap, Step, get_style_sample,
    },
    text::{Limit, MAX_LAYERS, is_unreserved},
    uri::{Part, heuristics::starts_as_query},
};

/// The layer that was detected in a value, if any.
type DetectedLayer<'a> = Option<&'a dyn Layer>;

/// A value in a traversal, with a reference to its parent.
pub(crate) struct Value<'a> {
    /// Borrowed where possible, since a child is too large to copy cheaply.
    pub child: Cow<'a, Child>,
    pub parent: Option<&'a Value<'a>>,
    pub walk: &'a Walk,
    /// The value's layer, if the syntax determines it.
    pub layer: Option<&'a dyn Layer>,
    /// The decoded text of the parent.
    parent_text: &'a [u8],
    depth: usize,
    /// Whether the raw value is known to have no escapes to decode.
    is_known_literal: Cell<bool>,
    decoded: OnceCell<Vec<u8>>,
    offset_map: OnceCell<OffsetMap>,
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub(super) fn new(
        child: Cow<'a, Child>,
        parent: Option<&'a Self>,
        walk: &'a Walk,
        parent_text: &'a [u8],
        depth: usize,
    ) -> Self {
        let layer = child.layer;
        let is_known_literal = matches!(child.escaping, Escaping::Plain).into();
        Self {
            child,
            parent,
            walk,
            layer,
            parent_text,
            depth,
            is_known_literal,
            decoded: OnceCell::new(),
            offset_map: OnceCell::new(),
        }
    }

    #[inline(always)]
    pub fn enter_child(&'a self, child: Child) -> Self {
        Self::new(Cow::Owned(child), Some(self), self.walk, self.text(), self.depth + 1)
    }

    /// Creates the value of `child`. `text` must be `self.text()`, which the caller computes once for all children.
    #[inline(always)]
    fn enter_borrowed_child(&'a self, text: &'a [u8], child: &'a Child) -> Self {
        Self::new(Cow::Borrowed(child), Some(self), self.walk, text, self.depth + 1)
    }

    /// Returns the key as a separate value.
    #[inline]
    pub fn key_as_value(&self) -> Self {
        let child = Child::new(ChildKind::Unnamed, self.child.key.clone(), self.child.key_escaping());
        let child = Child { mapped_text: self.child.mapped_text.clone(), ..child };
        Self::new(Cow::Owned(child), self.parent, self.walk, self.parent_text, self.depth)
    }

    /// Returns the enclosing values, innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = &'a Value<'a>> + use<'a> {
        iter::successors(self.parent, |value| value.parent)
    }

    /// The layer that builds this value's tree. `None` for a URL or a token, which may be a `data:` URI or base64.
    pub fn tree_layer(&self) -> Option<&'static dyn Layer> {
        self.child.layer.filter(|layer| !matches!(layer.kind(), LayerKind::Url | LayerKind::Token))
    }

    /// Returns this value as a root, so that spans are relative to its start.
    pub fn as_root(&self) -> Value<'_> {
        self.walk.create_root_with_layer(self.text(), self.tree_layer())
    }

    pub fn kind(&self) -> Option<LayerKind> {
        self.layer.map(Layer::kind)
    }

    /// Whether the raw value has only letters, digits and `-._~`, as most values do.
    #[inline(always)]
    pub fn is_unreserved(&self) -> bool {
        let child = &*self.child;
        child.decoded.is_none()
            && child.kind != ChildKind::Input
            && is_unreserved(child.source(self.parent_text), child.value.clone())
    }

    /// Whether the raw value has only unreserved characters and is too short for base64, and so cannot contain a layer.
    #[inline]
    pub fn is_short_unreserved(&self) -> bool {
        self.child.value.len() < base64::MIN_LEN && self.is_unreserved()
    }

    /// Whether the raw key is absent or contains only unreserved characters.
    #[inline]
    pub fn has_unreserved_key(&self) -> bool {
        is_unreserved(self.child.source(self.parent_text), self.child.key.clone())
    }

    /// The value before decoding.
    #[inline]
    pub fn raw(&self) -> &[u8] {
        &self.child.source(self.parent_text)[self.child.value.clone()]
    }

    /// The decoded value.
    #[inline(always)]
    pub fn text(&self) -> &[u8] {
        match &self.child.decoded {
            Some(decoded) => decoded,
            None if self.is_known_literal.get() => self.raw(),
            None => self.decode_text(),
        }
    }

    fn decode_text(&self) -> &[u8] {
        if self.is_literal() {
            self.raw()
        } else {
            self.decoded.get_or_init(|| self.child.escaping.decode_to_vec(self.raw()))
        }
    }

    /// Whether the raw value has no escapes to decode.
    #[inline]
    fn is_literal(&self) -> bool {
        if !self.is_known_literal.get() && self.decoded.get().is_none() {
            let child = &*self.child;
            self.is_known_literal.set(child.escaping.is_literal(child.source(self.parent_text), child.value.clone()));
        }
        self.is_known_literal.get()
    }

    #[inline]
    pub fn key(&self) -> Cow<'_, [u8]> {
        match self.child.kind {
            ChildKind::Cell(column) => {
                let table = self.parent.and_then(|row| (row.layer? as &dyn Any).downcast_ref::<Table>());
                table.map_or(&[][..], |table| table.column_title(column)).into()
            }
            _ => self.child.decode_key(self.parent_text),
        }
    }

    /// Returns the text for display, decoded in the walk's charset. A whole path or query keeps its escaped delimiters.
    pub fn to_display_text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.write_display_text(b"", &mut text);
        text
    }

    /// Like [`Self::to_display_text`], but appends to `output`, and leaves the `keep_escaped` characters escaped too.
    #[inline]
    pub fn write_display_text(&self, keep_escaped: &[u8], output: &mut Vec<u8>) {
        match self.child.escaping.mode() {
            Some(mode) if !self.is_displayed_raw() => self.write_unescaped_text(mode, keep_escaped, output),
            Some(_) => output.extend_from_slice(self.raw()),
            _ => output.extend_from_slice(self.text()),
        }
    }

    /// Whether the display text is guaranteed to equal the raw value.
    #[inline]
    pub fn is_displayed_raw(&self) -> bool {
        self.child.decoded.is_none() && self.is_literal() && !self.walk.has_legacy_charset()
    }

    fn write_unescaped_text(&self, mode: &Mode, keep_escaped: &[u8], output: &mut Vec<u8>) {
        let raw = self.raw();
        let mode = mode.keeping(keep_escaped).keeping(self.delimiters());
        if self.is_in_legacy_charset() {
            let options =
                Options { direction: Direction::Decode, mode, charset: self.walk.charset, ..Options::default() };
            output.extend(convert(raw, options).output);
        } else {
            codec::unescape(raw, &mode, output);
        }
    }

    fn delimiters(&self) -> &'static [u8] {
        match self.child.kind {
            // An anchor, or a URL in a fragment, has no delimiters of its own.
            ChildKind::Part(Part::Fragment)
                if self.child.level != GroupLevel::Group && !starts_as_query(self.text()) =>
            {
                b""
            }
            ChildKind::Part(part) => part.delimiters(),
            _ => b"",
        }
    }

    /// Browsers encode a query in the page's charset, and the other parts in UTF-8.
    fn is_in_legacy_charset(&self) -> bool {
        let is_query = matches!(self.child.kind.part(), Some(Part::Query) | None);
        self.walk.has_legacy_charset() && (is_query || str::from_utf8(self.text()).is_err())
    }

    /// Detects the value's layer, calls `visit` for each of its children, and returns the layer.
    #[inline]
    pub fn for_each_child(
        &self,
        mut visit: impl FnMut(&Value) -> Result<(), Limit>,
    ) -> Result<DetectedLayer<'a>, Limit> {
        if !self.may_contain_layer() {
            return Ok(None);
        }
        let text = self.text();
        self.detect_layer(&mut |child| visit(&self.enter_borrowed_child(text, child)))
    }

    #[inline]
    pub fn may_contain_layer(&self) -> bool {
        self.child.kind == ChildKind::Input
            || self.layer.is_some()
            || self.child.may_contain_layer() && !self.is_short_unreserved()
    }

    fn detect_layer(&self, visit: &mut ChildVisitor) -> Result<DetectedLayer<'a>, Limit> {
        if self.check_depth().is_err() {
            return self.try_layers(&mut |_| Err(Limit::Layers));
        }
        self.try_layers(visit)
    }

    fn try_layers(&self, visit: &mut ChildVisitor) -> Result<DetectedLayer<'a>, Limit> {
        let text = self.text();
        let lookup = self.walk.make_lookup(KindFilter::ALL, false);
        // A URL may be a `data:` URI too.
        if let Some(layer) = self.layer.filter(|layer| layer.kind() != LayerKind::Url) {
            return Ok(layer.visit_children(text, LookupOptions { is_known: true, ..lookup }, visit)?.then_some(layer));
        }
        // The `=` in `Cache-Control: max-age=0` does not indicate a query.
        if self.child.kind == ChildKind::Header && starts_as_query(text) && !json::has_brackets(text) {
            return Ok(None);
        }
        let is_input = self.child.kind == ChildKind::Input || self.layer.is_some();
        let layers: &[&dyn Layer] = if self.is_unreserved() {
            &LAYERS_IN_WORDS
        } else if is_input && formats::can_only_be_url(text) {
            &[]
        } else {
            &LAYERS
        };
        for &layer in layers {
            if layer.visit_children(text, lookup, visit)? {
                return Ok(Some(layer));
            }
        }
        // Text that was passed as a URL is parsed as one, even if detection fails.
        let is_url =
            is_input && formats::Url.visit_children(text, LookupOptions { is_known: true, ..lookup }, visit)?;
        Ok(is_url.then_some(&formats::Url))
    }

    /// Calls `visit` for each child that `step` matches. Returns the number of children with the step's key, or `None`
    /// if the step does not apply to this value.
    #[inline]
    pub fn for_each_matching_child(&self, step: &Step, visit: &mut ChildVisitor) -> Result<Option<usize>, Limit> {
        let text = self.text();
        let mut same_key_count = 0;
        let mut visit_if_matching = |child: &Child| {
            self.check_depth()?;
            if !step.matches_child(child, text) {
                return Ok(());
            }
            same_key_count += 1;
            if step.occurrence.is_none_or(|occurrence| occurrence == same_key_count) { visit(child) } else { Ok(()) }
        };
        let layer = self.resolve_layer(step.kind);
        let is_known =
            self.get_known_layer(step.kind).is_some() || self.child.kind == ChildKind::Input && layer.kind().is_url();
        let lookup = self.walk.make_lookup(KindFilter(slice::from_ref(&step.kind)), is_known);
        Ok(layer.visit_children(text, lookup, &mut visit_if_matching)?.then_some(same_key_count))
    }

    /// Returns the layer that parses this value for a step of this `kind`.
    pub fn resolve_layer(&self, kind: ChildKind) -> &'a dyn Layer {
        self.get_known_layer(kind).unwrap_or_else(|| formats::detect_layer_for_step(self.text(), kind))
    }

    fn get_known_layer(&self, kind: ChildKind) -> DetectedLayer<'a> {
        self.layer.filter(|layer| layer.accepts_step(kind))
    }

    /// Parses the value as `layer`, and calls `visit` for each child.
    pub fn for_each_child_as(
        &self,
        layer: &dyn Layer,
        mut visit: impl FnMut(&Value) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        self.check_depth()?;
        let text = self.text();
        let lookup = self.walk.make_lookup(KindFilter::ALL, true);
        layer.visit_children(text, lookup, &mut |child| visit(&self.enter_borrowed_child(text, child)))?;
        Ok(())
    }

    /// Calls `visit` for each value that `steps` select.
    pub fn select_values(
        &self,
        steps: &[Step],
        visit: &mut dyn FnMut(&Value) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let [step, rest @ ..] = steps else { return visit(self) };
        let mut select_rest = |child: &Child| self.enter_borrowed_child(self.text(), child).select_values(rest, visit);
        self.for_each_matching_child(step, &mut select_rest)?;
        Ok(())
    }

    /// Returns the result of `map` for the first value that `steps` select.
    pub fn map_first_match<T>(&self, steps: &[Step], map: impl Fn(&Value) -> T) -> Option<T> {
        let mut first = None;
        _ = self.select_values(steps, &mut |value| {
            first.get_or_insert_with(|| map(value));
            Ok(())
        });
        first
    }

    /// The number of enclosing layers.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Fails if the value is nested too deeply for its children to be parsed.
    pub fn check_depth(&self) -> Result<(), Limit> {
        if self.depth > MAX_LAYERS { Err(Limit::Layers) } else { Ok(()) }
    }

    /// Maps edits of the decoded value to edits of its parent's text.
    pub fn reescape(&self, edits: Vec<Edit>) -> Result<Vec<Edit>, EditError> {
        self.reescape_except(edits, AsciiSet::EMPTY)
    }

    /// Like [`Self::reescape`], but does not percent-encode `literals`.
    pub fn reescape_except(&self, edits: Vec<Edit>, literals: AsciiSet) -> Result<Vec<Edit>, EditError> {
        let raw = self.child.escaping.reescape(self.raw(), self.text(), edits, literals);
        self.child.map_edits(raw.into_iter().map(|edit| edit.shifted_by(self.child.value.start)).collect())
    }

    /// Maps a span of the decoded value to the outermost text. A span inside base64 maps to all of the base64.
    #[inline]
    pub fn map_span_to_root(&self, span: Range<usize>) -> Range<usize> {
        let Some(parent) = self.parent else { return span };
        parent.map_span_to_root(self.child.map_span(self.map_span_to_source(span).unwrap_or(self.child.value.clone())))
    }

    /// The value's span in the outermost text.
    pub fn span(&self) -> Range<usize> {
        self.parent.map_or(self.child.value.clone(), |parent| {
            parent.map_span_to_root(self.child.map_span(self.child.value.clone()))
        })
    }

    /// The key's span in the outermost text.
    pub fn key_span(&self) -> Range<usize> {
        self.parent.map_or(self.child.key.clone(), |parent| {
            parent.map_span_to_root(self.child.map_span(self.child.key.clone()))
        })
    }

    /// Maps one edit of the decoded value to the outermost text. Returns `None` for a value inside base64.
    pub fn map_edit_to_root(&self, edit: Edit) -> Option<Edit> {
        let Some(parent) = self.parent else { return Some(edit) };
        let text = self.child.escaping.escape(&edit.text, get_style_sample(self.raw()));
        let source_edit = Edit::new(self.map_span_to_source(edit.span)?, text);
        let [edit] = self.child.map_edits(vec![source_edit]).ok()?.try_into().ok()?;
        parent.map_edit_to_root(edit)
    }

    fn map_span_to_source(&self, span: Range<usize>) -> Option<Range<usize>> {
        if self.child.escaping.is_opaque() {
            return None;
        }
        let raw = self.offset_map.get_or_init(|| OffsetMap::new(self.child.escaping, self.raw())).to_raw_span(&span);
        Some(self.child.value.start + raw.start..self.child.value.start + raw.end)
    }
}
