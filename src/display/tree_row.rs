//! A URL's tree and its findings, as rows of text.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{measure_width, sanitize_line};
use crate::{
    formats::url::find_route,
    layer::{ChildKind, GroupLevel},
    ops::{annotations::Annotation, check::Finding},
    text::{MAX_LAYERS, unicode},
    uri::{Part, host},
    walk::{Node, Tree},
};

/// A node of a URL's tree as a line of text.
pub struct TreeRow<'a> {
    pub index: usize,
    pub depth: usize,
    pub label: Cow<'a, str>,
    label_width: usize,
    pub value: Cow<'a, str>,
    /// Whether the node's children are displayed in the following rows.
    pub has_child_rows: bool,
}

impl TreeRow<'_> {
    pub fn indent_guides(&self) -> &'static str {
        static GUIDES: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| "│ ".repeat(2 * MAX_LAYERS + 4));
        &GUIDES[..GUIDES.len().min(self.depth * "│ ".len())]
    }

    pub fn label_end(&self) -> usize {
        2 * self.depth + self.label_width
    }
}

/// Formats the node at `index` in `tree`, with at most `max_len` bytes of its value. The value of a query is omitted
/// unless `is_folded` is true, since its child rows show it.
#[inline]
pub fn format_tree_row(tree: &Tree, index: usize, is_folded: bool, max_len: usize) -> TreeRow<'_> {
    let node = &tree.nodes[index];
    let has_child_rows = tree.has_children(index) && !is_folded;
    let value = match (node.step.kind, &node.value[..]) {
        (ChildKind::Part(Part::Query), _) if has_child_rows => "".into(),
        (ChildKind::Header, _) if has_child_rows && node.step.key.prefix == b"cookie" => "".into(),
        (ChildKind::Part(Part::Fragment), list)
            if has_child_rows && node.level == GroupLevel::Group && find_route(list).is_empty() =>
        {
            "".into()
        }
        _ if node.is_flag => "".into(),
        (_, []) => "\"\"".into(),
        (ChildKind::Part(Part::Host), name) if host::is_confusable(name) => {
            String::from_utf8_lossy(&host::normalize_name(name).unwrap_or_default()).into_owned().into()
        }
        (_, value) => sanitize_prefix(value, max_len),
    };
    let label = match node.step.kind {
        ChildKind::Part(part) => part.name().into(),
        _ => match node.label() {
            Cow::Borrowed(label) => sanitize_prefix(label, max_len),
            Cow::Owned(label) => sanitize_prefix(&label, max_len).into_owned().into(),
        },
    };
    let label_width = if matches!(node.step.kind, ChildKind::Part(_)) { label.len() } else { measure_width(&label) };
    TreeRow { index, depth: node.depth, label_width, label, value, has_child_rows }
}

#[inline]
fn sanitize_prefix(text: &[u8], max_len: usize) -> Cow<'_, str> {
    sanitize_line(if text.len() <= max_len { text } else { &text[..unicode::floor_char_boundary(text, max_len)] })
}

/// Returns, for each node of `tree`, whether it adds information to its parent's value. A path segment does not, nor
/// does a nested URL's scheme, host or path, unless it has an annotation or an informative child.
pub fn mark_informative_nodes(tree: &Tree, annotations: &[Option<Annotation>]) -> SmallVec<bool, 32> {
    let duplicates_parent = |node: &Node| match node.step.kind {
        ChildKind::Segment(_) => true,
        ChildKind::Part(Part::Scheme | Part::Host | Part::Port | Part::Path) => node.parent.is_some(),
        _ => false,
    };
    let mut informative: SmallVec<_, _> = tree.nodes.iter().map(|_| false).collect();
    let mut next_informative = usize::MAX;
    for (index, (node, is_informative)) in tree.nodes.iter().zip(&mut informative).enumerate().rev() {
        *is_informative = !duplicates_parent(node) || annotations[index].is_some() || next_informative < node.end;
        if *is_informative {
            next_informative = index;
        }
    }
    informative
}

/// Yields the rows of the informative nodes of `tree`. A nested URL's parameters are shown as its direct children.
pub fn iter_informative_rows<'a>(
    tree: &'a Tree,
    annotations: &[Option<Annotation>],
) -> impl Iterator<Item = TreeRow<'a>> + use<'a> {
    let informative = mark_informative_nodes(tree, annotations);
    // The end index of the subtree of each ancestor row.
    let mut ancestor_ends = SmallVec::<usize, 8>::new();
    tree.nodes.iter().enumerate().filter_map(
        #[inline]
        move |(index, node)| {
            let is_nested_query = node.level == GroupLevel::Group
                && node.parent.is_some()
                && node.step.kind == ChildKind::Part(Part::Query);
            if !informative[index] || is_nested_query {
                return None;
            }
            while ancestor_ends.last().is_some_and(|&end| end <= index) {
                ancestor_ends.pop();
            }
            let is_folded = !tree.iter_children(Some(index)).any(|child| informative[child]);
            let row = TreeRow { depth: ancestor_ends.len(), ..format_tree_row(tree, index, is_folded, usize::MAX) };
            ancestor_ends.push(node.end);
            Some(row)
        },
    )
}

/// Formats the severity and kind of `finding`, as in `warning[not-utf8]`.
pub fn format_finding_tag(finding: &Finding) -> String {
    format!("{}[{}]", finding.kind.severity().name(), finding.kind.name())
}
