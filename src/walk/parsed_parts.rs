//! Parses a request once for several selectors, such as `method` and `url/path`.

use smallvec::SmallVec;

use super::{Selector, Value};
use crate::{
    formats::request::keywords::is_request_child,
    layer::{Child, ChildKind, ChildVisitor, KindFilter, Layer, LayerKind, LookupOptions},
    text::Limit,
};

/// A layer that replaces a request's parser, and visits the parts that it has stored.
#[derive(Default)]
pub(crate) struct ParsedParts(SmallVec<Child, 2>);

impl ParsedParts {
    /// Returns the kind of each selector's first step, if there are several `selectors` and all start with a keyword.
    /// Headers are excluded, since a selector for one changes how pseudo-headers are parsed.
    pub fn collect_kinds(selectors: &[Selector]) -> Option<Vec<ChildKind>> {
        let is_request_keyword = |kind| matches!(kind, ChildKind::Keyword(_)) && is_request_child(kind);
        let kinds: Vec<_> = selectors.iter().map(|selector| selector.0[0].kind).collect();
        (kinds.len() > 1 && kinds.iter().all(|&kind| is_request_keyword(kind))).then_some(kinds)
    }

    /// Stores the parts of `root` that have one of `kinds`, and becomes its layer. Does nothing unless `root` is a
    /// request.
    pub fn replace_layer<'a>(&'a mut self, root: &mut Value<'a>, kinds: &[ChildKind]) -> Result<(), Limit> {
        if let Some(layer) = root.layer.filter(|layer| layer.kind() == LayerKind::Request) {
            layer.visit_children(root.text(), root.walk.make_lookup(KindFilter(kinds), true), &mut |part| {
                self.0.push(part.clone());
                Ok(())
            })?;
            root.layer = Some(self);
        }
        Ok(())
    }
}

impl Layer for ParsedParts {
    fn accepts_step(&self, _: ChildKind) -> bool {
        true
    }

    fn kind(&self) -> LayerKind {
        LayerKind::Request
    }

    fn visit_children(&self, _: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        self.0.iter().try_for_each(visit).map(|()| true)
    }
}
