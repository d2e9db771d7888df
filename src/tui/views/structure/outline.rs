//! A URL's tree as a list of foldable rows.

use std::ops::Range;

use jiff::Timestamp;

use super::filter::RowFilter;
use crate::{
    Charset, display,
    layer::{ChildKind, Layer},
    ops::annotations::{self, Annotation},
    text::Limit,
    tui::{memo::Memo, state::Session, widgets::List},
    walk::{Match, Node, Selector, Tree, Walk},
};

/// For a larger tree, computing all notes is too slow, so they do not affect which nodes are initially folded.
const MAX_NODES_WITH_NOTES: usize = 512;

#[derive(Default)]
pub struct Outline {
    /// The link's text, without the escaping of the enclosing JSON or HTML.
    pub url: Vec<u8>,
    /// The link's layer, if its record determines one, as for a request.
    pub layer: Option<&'static dyn Layer>,
    pub tree: Tree,
    /// The limit that was exceeded while building the tree.
    pub limit: Option<Limit>,
    pub folded: Vec<bool>,
    /// The indices of the nodes that are hidden by neither a fold nor the filter.
    pub rows: Vec<usize>,
    pub list: List,
    pub filter: RowFilter,
    /// The pending result of the tree builder. [`Self::refresh`] moves it into `url`, `tree`, `limit` and `folded`.
    new_tree: Memo<OutlineKey, Option<Result<LinkTree, Limit>>>,
}

#[derive(PartialEq)]
struct OutlineKey {
    edit_revision: u64,
    span: Range<usize>,
    charset: Charset,
}

#[derive(Default)]
struct LinkTree {
    url: Vec<u8>,
    tree: Tree,
    /// Whether each node is initially folded, which is true if its children only repeat its value.
    folded: Vec<bool>,
}

impl LinkTree {
    fn new(url: &[u8], layer: Option<&'static dyn Layer>, charset: Charset, now: Timestamp) -> Result<Self, Limit> {
        let tree = Tree::from_root(&Walk::with_charset(charset).create_root_with_layer(url, layer))?;
        let len = tree.nodes.len();
        let notes =
            if len <= MAX_NODES_WITH_NOTES { annotations::annotate_tree(url, &tree, now) } else { vec![None; len] };
        let is_informative = display::mark_informative_nodes(&tree, &notes);
        let is_redundant =
            |node| tree.has_children(node) && !tree.iter_children(Some(node)).any(|child| is_informative[child]);
        Ok(Self { url: url.to_vec(), folded: (0..len).map(is_redundant).collect(), tree })
    }
}

impl Outline {
    /// Resets everything except the filter.
    pub fn reset(&mut self) {
        *self = Self { filter: std::mem::take(&mut self.filter), ..Self::default() };
    }

    /// Updates the tree for the link `matched`. With `in_background`, the tree of a long link is built on a worker, and
    /// the old tree is displayed until it finishes.
    pub fn refresh(&mut self, matched: &Match, in_background: bool, session: &Session) {
        let charset = session.options().charset;
        let now = session.settings.now();
        let key =
            OutlineKey { edit_revision: session.input.editor().edit_revision(), span: matched.span.clone(), charset };
        let workers = session.get_workers(matched.span.len()).filter(|_| in_background && !self.rows.is_empty());
        if workers.is_none() && !self.new_tree.is_current(&key) {
            // The old tree may be very large, so it is freed before the new one is built.
            self.tree = Tree::default();
        }
        self.layer = matched.layer;
        let matched = matched.clone();
        let build_tree =
            move |input: &str| Some(LinkTree::new(matched.text(input.as_bytes()), matched.layer, charset, now));
        self.new_tree.refresh_on_worker(workers, key, session.text(), build_tree);
        if let Some(link_tree) = self.new_tree.value_mut().take() {
            self.replace_tree(link_tree);
        }
    }

    /// Replaces the tree with `link_tree`. Preserves the selection, and also the folds if the node count is unchanged.
    fn replace_tree(&mut self, link_tree: Result<LinkTree, Limit>) {
        self.limit = link_tree.as_ref().err().copied();
        let LinkTree { url, tree, folded } = link_tree.unwrap_or_default();
        self.url = url;
        self.tree = tree;
        if self.folded.len() != folded.len() {
            self.folded = folded;
        }
        self.rebuild_rows(self.selected_index());
    }

    pub fn refresh_filter(&mut self) {
        if self.filter.refresh() {
            self.rebuild_rows(self.selected_index().filter(|_| !self.filter.is_active()));
        }
    }

    pub fn compute_note(&self, node: usize, now: Timestamp) -> Option<Annotation> {
        annotations::annotate_node(&self.url, &self.tree, node, now)
    }

    pub fn selected_index(&self) -> Option<usize> {
        self.rows.get(self.list.selected).copied()
    }

    pub fn selected_node(&self) -> Result<&Node, &'static str> {
        self.selected_index().map(|node| &self.tree.nodes[node]).ok_or("No value is selected.")
    }

    pub fn selected_selector(&self) -> Result<Selector, &'static str> {
        self.selected_index().and_then(|node| self.tree.selector(node)).ok_or("No value is selected.")
    }

    /// Returns the selected value's range in `url`, or its key's range if the value is empty.
    pub fn selected_range(&self) -> Option<Range<usize>> {
        let node = self.selected_node().ok()?;
        Some(if node.range.is_empty() { &node.key_range } else { &node.range }.clone())
    }

    /// Selects the last visible node that satisfies `predicate`. Among nested nodes, that is the innermost.
    pub fn select_last_matching(&mut self, predicate: impl Fn(&Node) -> bool) {
        if let Some(row) = self.rows.iter().rposition(|&node| predicate(&self.tree.nodes[node])) {
            self.list.selected = row;
        }
    }

    /// Folds the selected node, or selects its parent if the node is a leaf or folded. Returns false if neither
    /// applies.
    pub fn fold(&mut self) -> bool {
        let Some(node) = self.selected_index() else { return false };
        if self.tree.has_children(node) && !self.folded[node] {
            self.folded[node] = true;
            self.rebuild_rows(Some(node));
            return true;
        }
        let is_shallower = |&other: &usize| self.tree.nodes[other].depth < self.tree.nodes[node].depth;
        let parent = self.rows[..self.list.selected].iter().rposition(is_shallower);
        self.list.selected = parent.unwrap_or(self.list.selected);
        parent.is_some()
    }

    /// Unfolds the selected node, or moves to its first child if it is already unfolded.
    pub fn unfold(&mut self) {
        let Some(node) = self.selected_index().filter(|&node| self.tree.has_children(node)) else { return };
        if self.folded[node] {
            self.folded[node] = false;
            self.rebuild_rows(Some(node));
        } else {
            self.list.move_selection(1);
        }
    }

    /// Recomputes `rows`, and selects the node at index `selected` or else the filter's best match. The ancestors of
    /// that node are unfolded.
    fn rebuild_rows(&mut self, selected: Option<usize>) {
        let (kept, best) = self.apply_filter();
        let nodes = &self.tree.nodes;
        let selected = selected.or(best).unwrap_or(0).min(nodes.len().saturating_sub(1));
        self.rows.clear();
        let mut index = 0;
        while let Some(node) = nodes.get(index) {
            self.folded[index] &= !(index + 1..node.end).contains(&selected);
            let is_kept = kept.get(index).is_none_or(|&is_kept| is_kept);
            if is_kept {
                self.rows.push(index);
            }
            index = if is_kept && !self.folded[index] { index + 1 } else { node.end };
        }
        self.list.selected = self.rows.partition_point(|&row| row < selected).min(self.rows.len().saturating_sub(1));
    }

    /// Returns which nodes the filter keeps, and the best match. It keeps the matching nodes, their ancestors, and
    /// everything under a matching key. The best match is the first key, or else the first value.
    fn apply_filter(&mut self) -> (Vec<bool>, Option<usize>) {
        if !self.filter.is_active() {
            return (Vec::new(), None);
        }
        let nodes = &self.tree.nodes;
        let mut kept = vec![false; nodes.len()];
        let mut first_key = None;
        let mut first_value = None;
        let mut next_kept = usize::MAX;
        for (index, node) in nodes.iter().enumerate().rev() {
            let contains_match = next_kept < node.end;
            if !matches!(node.step.kind, ChildKind::Segment(_)) && self.filter.matches(&node.label()) {
                kept[index..node.end].fill(true);
                first_key = Some(index);
            } else if !contains_match && self.filter.matches(&node.value) {
                first_value = Some(index);
            } else if !contains_match {
                continue;
            }
            kept[index] = true;
            next_kept = index;
        }
        (kept, first_key.or(first_value))
    }
}
