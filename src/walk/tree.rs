//! A value's layers, collected into a tree.

use std::{borrow::Cow, ops::Range};

use super::{Value, Walk, selector::Selector, tree_builder::TreeBuilder};
use crate::{
    layer::{ChildKind, GroupLevel, Step},
    text::Limit,
};

/// The parts of a URL and all nested values, in pre-order: parents before their children.
///
/// ```
/// let tree = urlix::url::Tree::of(b"/login?next=%2Fcart%3Fitem%3Dc%252B%252B")?;
/// let last = tree.nodes.len() - 1;
/// assert_eq!(tree.selector(last).unwrap().to_string(), "query:next/query:item");
/// assert_eq!(tree.nodes[last].value, b"c++");
/// # Ok::<(), urlix::url::Limit>(())
/// ```
#[derive(Debug, Default)]
pub struct Tree {
    /// The nodes, in document order.
    pub nodes: Vec<Node>,
}

/// One value in a [`Tree`].
#[derive(Debug)]
pub struct Node {
    /// The number of ancestors of the node.
    pub depth: usize,
    /// The value, decoded once per layer. A whole path, query or fragment keeps the escapes of its own delimiters.
    pub value: Vec<u8>,
    /// The value's byte range in the outermost URL. For a value inside base64, this is the range of all the base64.
    pub range: Range<usize>,
    /// Whether the node is a parameter with no `=`.
    pub is_flag: bool,
    pub(crate) step: Step,
    pub(crate) level: GroupLevel,
    /// Whether the node is a JSON value other than a string.
    pub(crate) is_bare_json: bool,
    /// Like `range`, for the key.
    pub(crate) key_range: Range<usize>,
    /// The index of the node whose value this node was parsed from.
    pub(crate) parent: Option<usize>,
    /// The index of the first node after this node's descendants.
    pub(crate) end: usize,
    /// The value before decoding, if it differs from `value`.
    pub(super) raw: Option<Vec<u8>>,
    /// The displayed key, if it differs from the step's key: in a legacy charset, or in a header's original case.
    pub(super) display_key: Option<Vec<u8>>,
}

impl Node {
    /// Returns a part name, a segment number, a decoded key, or a JSON member or index.
    pub fn label(&self) -> Cow<'_, [u8]> {
        let key = self.display_key.as_ref().unwrap_or(&self.step.key.prefix);
        match self.step.kind {
            ChildKind::Part(part) => part.name().as_bytes().into(),
            ChildKind::Segment(index) => format!("@{index}").into_bytes().into(),
            ChildKind::Member => [b".", &key[..]].concat().into(),
            ChildKind::Item(index) => format!("[{index}]").into_bytes().into(),
            ChildKind::Keyword(keyword) => keyword.label.as_bytes().into(),
            ChildKind::Flag if !key.starts_with(b"-") => [b"--", &key[..]].concat().into(),
            _ => key.into(),
        }
    }

    pub(crate) fn raw(&self) -> &[u8] {
        self.raw.as_ref().unwrap_or(&self.value)
    }
}

impl Tree {
    /// Parses `url` and its nested layers. Any text is accepted.
    pub fn of(url: &[u8]) -> Result<Self, Limit> {
        Self::from_root(&Walk::default().create_root(url))
    }

    pub(crate) fn from_root(root: &Value) -> Result<Self, Limit> {
        let mut builder = TreeBuilder::default();
        builder.build(root)?;
        Ok(builder.tree)
    }

    /// Returns the selector of the node at `index`, or `None` if `index` is out of bounds.
    pub fn selector(&self, index: usize) -> Option<Selector> {
        let chain = std::iter::successors(Some(self.nodes.get(index)?), |node| Some(&self.nodes[node.parent?]));
        let mut steps: Vec<_> = chain.map(|node| node.step.clone()).collect();
        steps.reverse();
        Some(Selector(steps))
    }

    /// Appends the selector of the node at `index` to `text`, without allocating a [`Selector`].
    pub(crate) fn write_selector(&self, index: usize, text: &mut String) {
        let node = &self.nodes[index];
        if let Some(parent) = node.parent {
            self.write_selector(parent, text);
            text.push_str(self.nodes[parent].step.get_separator(&node.step));
        }
        _ = node.step.write_to(text);
    }

    /// Whether the node at `index` has children.
    pub fn has_children(&self, index: usize) -> bool {
        self.nodes[index].end > index + 1
    }

    /// Returns the indices of the children of `parent`, or of the top-level nodes if `parent` is `None`.
    pub(crate) fn iter_children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        let (first, end) = parent.map_or((0, self.nodes.len()), |parent| (parent + 1, self.nodes[parent].end));
        let check_bounds = move |index: usize| (index < end).then_some(index);
        std::iter::successors(check_bounds(first), move |&index| check_bounds(self.nodes[index].end))
    }
}
