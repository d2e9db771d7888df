//! Finding the innermost values in which two URLs differ.

use std::collections::HashMap;

use crate::{
    formats,
    formats::{Url, url::find_route},
    layer::{ChildKind, Escaping, GroupLevel, Layer},
    text::Limit,
    uri::Part,
    walk::{Node, Tree, Walk},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DifferenceKind {
    Changed,
    Added,
    Removed,
    /// The decoded values are equal, but their escaping or their order differs.
    Reescaped,
    /// Only the escaping differs, but in a signed URL, whose signature may cover the escaped bytes.
    ReescapedInSignedUrl,
}

impl DifferenceKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Reescaped | Self::ReescapedInSignedUrl => "respelled",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Difference {
    /// The part of the line or the request that differs, such as `body`. `None` for the first URL.
    pub location: Option<String>,
    /// Empty if the whole part differs.
    pub selector: String,
    pub kind: DifferenceKind,
    /// `None` for a missing value, and for a parameter without `=`.
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

impl Difference {
    /// Creates a difference of a whole part, which has no selector.
    pub(super) fn new(
        location: Option<String>,
        kind: DifferenceKind,
        old: Option<Vec<u8>>,
        new: Option<Vec<u8>>,
    ) -> Self {
        Self { location, selector: String::new(), kind, old, new }
    }
}

/// Compares the texts `old` and `new`. A layer that is `None` is detected from its text.
pub(super) fn diff_values(
    [(old, old_layer), (new, new_layer)]: [(&[u8], Option<&'static dyn Layer>); 2],
) -> Result<Vec<Difference>, Limit> {
    let walk = Walk::default();
    let old_tree = Tree::from_root(&walk.create_root_with_layer(old, old_layer))?;
    let new_tree = Tree::from_root(&walk.create_root_with_layer(new, new_layer))?;
    let mut diff = TreeDiff { old: &old_tree, new: &new_tree, differences: Vec::new() };
    diff.compare_children(None, None, is_signed_url(&old_tree, None, old) || is_signed_url(&new_tree, None, new));
    if diff.differences.is_empty() && old != new {
        return Ok(vec![Difference::new(None, DifferenceKind::Reescaped, Some(old.to_vec()), Some(new.to_vec()))]);
    }
    Ok(diff.differences)
}

struct TreeDiff<'a> {
    old: &'a Tree,
    new: &'a Tree,
    differences: Vec<Difference>,
}

impl TreeDiff<'_> {
    /// Pairs the children of the nodes `old` and `new` by their steps, and returns whether they are in the same order.
    /// `is_signed` is true inside a signed URL.
    fn compare_children(&mut self, old: Option<usize>, new: Option<usize>, is_signed: bool) -> bool {
        let (old_tree, new_tree) = (self.old, self.new);
        // A segment would repeat the differences of its matrix parameters.
        let skips_segments = old.zip(new).is_some_and(|(old, new)| self.has_matrix_parameters(old, new));
        let is_compared = |node: &Node| !(skips_segments && matches!(node.step.kind, ChildKind::Segment(_)));
        let mut unpaired: HashMap<_, _> = new_tree
            .iter_children(new)
            .filter(|&index| is_compared(&new_tree.nodes[index]))
            .map(|index| (get_pairing_key(&new_tree.nodes[index]), index))
            .collect();
        let mut counterparts = Vec::new();
        for index in old_tree.iter_children(old).filter(|&index| is_compared(&old_tree.nodes[index])) {
            match unpaired.remove(&get_pairing_key(&old_tree.nodes[index])) {
                Some(counterpart) => {
                    counterparts.push(counterpart);
                    self.compare_nodes(index, counterpart, is_signed);
                }
                None => self.report_unpaired_node(DifferenceKind::Removed, index),
            }
        }
        for index in
            new_tree.iter_children(new).filter(|&index| unpaired.contains_key(&get_pairing_key(&new_tree.nodes[index])))
        {
            self.report_unpaired_node(DifferenceKind::Added, index);
        }
        counterparts.is_sorted()
    }

    fn compare_nodes(&mut self, old: usize, new: usize, is_signed: bool) {
        let (old_node, new_node) = (&self.old.nodes[old], &self.new.nodes[new]);
        // A client normalises the scheme and the host, and does not send the fragment.
        let is_signed =
            is_signed && !matches!(old_node.step.kind.part(), Some(Part::Scheme | Part::Host | Part::Fragment));
        let escaping_kind = if is_signed { DifferenceKind::ReescapedInSignedUrl } else { DifferenceKind::Reescaped };
        let is_reescaped = old_node.raw() != new_node.raw();
        if is_equivalent(old_node, new_node) {
            if is_reescaped {
                self.report_pair(escaping_kind, old, new);
            }
        } else if self.differs_only_in_children(old, new) {
            let are_children_signed = is_signed
                || is_signed_url(self.old, Some(old), &old_node.value)
                || is_signed_url(self.new, Some(new), &new_node.value);
            let previous_count = self.differences.len();
            if !self.compare_children(Some(old), Some(new), are_children_signed) {
                self.report_pair(DifferenceKind::Reescaped, old, new);
            } else if self.differences.len() == previous_count && is_reescaped {
                self.report_pair(escaping_kind, old, new);
            }
        } else {
            self.report_pair(DifferenceKind::Changed, old, new);
        }
    }

    /// Whether the node `old` or the node `new` is a path with matrix parameters.
    fn has_matrix_parameters(&self, old: usize, new: usize) -> bool {
        [(self.old, old), (self.new, new)].into_iter().any(|(tree, index)| {
            tree.iter_children(Some(index)).any(|child| tree.nodes[child].step.kind == ChildKind::Parameter(Part::Path))
        })
    }

    /// Whether the nodes `old` and `new` differ only in their children.
    fn differs_only_in_children(&self, old: usize, new: usize) -> bool {
        let (old_node, new_node) = (&self.old.nodes[old], &self.new.nodes[new]);
        let (old_children, new_children) = (self.old.iter_children(Some(old)), self.new.iter_children(Some(new)));
        let first_children = old_children.clone().next().zip(new_children.clone().next());
        let kinds = first_children
            .map(|(old_child, new_child)| [self.old.nodes[old_child].step.kind, self.new.nodes[new_child].step.kind]);
        match (old_node.step.kind, kinds) {
            _ if old_node.level != new_node.level || old_node.is_bare_json != new_node.is_bare_json => false,
            (ChildKind::Part(Part::Query), _) => true,
            (ChildKind::Part(Part::Fragment), _) if old_node.level == GroupLevel::Group => {
                find_route(old_node.raw()) == find_route(new_node.raw())
            }
            (ChildKind::Part(Part::Path), Some([ChildKind::Keyword(_), ChildKind::Keyword(_)])) => {
                get_media_type(old_node) == get_media_type(new_node)
            }
            (ChildKind::Part(Part::Path), _) if self.has_matrix_parameters(old, new) => {
                differs_only_in_matrix_parameters(old_node, new_node)
            }
            // A path is compared as one value, unless only the values nested in its segments differ.
            (ChildKind::Part(Part::Path), Some(_)) => {
                let differs_only_inside = |(old_child, new_child): (usize, usize)| {
                    self.old.nodes[old_child].value == self.new.nodes[new_child].value
                        || self.differs_only_in_children(old_child, new_child)
                };
                old_node.value.starts_with(b"/") == new_node.value.starts_with(b"/")
                    && old_children.clone().count() == new_children.clone().count()
                    && old_children.zip(new_children).all(differs_only_inside)
            }
            (_, Some([old_kind, new_kind])) => {
                std::ptr::addr_eq(formats::find_layer_for_step(old_kind), formats::find_layer_for_step(new_kind))
                    && is_array_item(old_kind) == is_array_item(new_kind)
            }
            (_, None) => false,
        }
    }

    /// Reports the node at `index` as added or removed, according to `kind`. A query is reported parameter by
    /// parameter.
    fn report_unpaired_node(&mut self, kind: DifferenceKind, index: usize) {
        let tree = if kind == DifferenceKind::Added { self.new } else { self.old };
        let node = &tree.nodes[index];
        if node.step.kind == ChildKind::Part(Part::Query) && tree.has_children(index) {
            return tree.iter_children(Some(index)).for_each(|parameter| self.report_unpaired_node(kind, parameter));
        }
        let (old, new) = if kind == DifferenceKind::Added {
            (None, get_display_value(node))
        } else {
            (get_display_value(node), None)
        };
        self.differences.push(Difference { location: None, selector: format_selector(tree, index), kind, old, new });
    }

    fn report_pair(&mut self, kind: DifferenceKind, old: usize, new: usize) {
        let (old_node, new_node) = (&self.old.nodes[old], &self.new.nodes[new]);
        let [old_value, new_value] = [old_node, new_node].map(|node| match kind {
            DifferenceKind::Reescaped | DifferenceKind::ReescapedInSignedUrl => Some(node.raw().to_vec()),
            _ if may_display_identically(old_node, new_node) || may_display_identically(new_node, old_node) => {
                Some(node.raw().to_vec())
            }
            // Only the quotes distinguish the string "1" from the number.
            _ if old_node.is_bare_json != new_node.is_bare_json && !node.is_bare_json => {
                Some([b"\"", node.raw(), b"\""].concat())
            }
            _ => get_display_value(node),
        });
        let selector = if old_node.step.occurrence.is_some() {
            format_selector(self.old, old)
        } else {
            format_selector(self.new, new)
        };
        self.differences.push(Difference { location: None, selector, kind, old: old_value, new: new_value });
    }
}

/// Whether `text`, the value of the node at `index` or of the root, was parsed as a URL and has a signature.
fn is_signed_url(tree: &Tree, index: Option<usize>, text: &[u8]) -> bool {
    tree.iter_children(index).any(|child| tree.nodes[child].step.kind == ChildKind::Part(Part::Query))
        && Url.is_signed(text)
}

fn get_pairing_key(node: &Node) -> (ChildKind, &[u8], usize) {
    (node.step.kind, &node.step.key.prefix, node.step.occurrence.unwrap_or(1))
}

fn format_selector(tree: &Tree, index: usize) -> String {
    tree.selector(index).map(|selector| selector.to_string()).unwrap_or_default()
}

fn get_display_value(node: &Node) -> Option<Vec<u8>> {
    (!node.is_flag).then(|| node.value.clone())
}

/// Whether the different values `bytes` and `text` may be displayed identically, as the byte FF and the text `%FF` are.
fn may_display_identically(bytes: &Node, text: &Node) -> bool {
    str::from_utf8(&bytes.value).is_err() && text.value.contains(&b'%')
}

fn is_array_item(kind: ChildKind) -> bool {
    matches!(kind, ChildKind::Item(_))
}

fn is_equivalent(old: &Node, new: &Node) -> bool {
    /// Splits `path` after each `/` and `;`. Returns each decoded chunk, and whether it ends in a delimiter.
    fn decode_segments(path: &Node) -> impl Iterator<Item = (std::borrow::Cow<'_, [u8]>, bool)> {
        let is_delimiter = |byte: &u8| b"/;".contains(byte);
        let chunks = path.raw().split_inclusive(is_delimiter);
        chunks.map(move |chunk| (Escaping::Percent.decode(chunk), chunk.last().is_some_and(is_delimiter)))
    }
    match old.step.kind {
        ChildKind::Part(Part::Scheme | Part::Host) => old.value.eq_ignore_ascii_case(&new.value),
        ChildKind::Part(Part::Path) => decode_segments(old).eq(decode_segments(new)),
        // A query is compared by its parameters, since `+` may be a space in only one of the URLs.
        _ if old.level == GroupLevel::Group => old.raw() == new.raw() && old.value == new.value,
        _ => (&old.value, old.is_flag, old.is_bare_json) == (&new.value, new.is_flag, new.is_bare_json),
    }
}

/// Whether the paths `old` and `new` differ in one segment only, and there only after its name.
fn differs_only_in_matrix_parameters(old: &Node, new: &Node) -> bool {
    let [old_segments, new_segments] =
        [old, new].map(|path| path.raw().split(|&byte| byte == b'/').collect::<Vec<_>>());
    let changed: Vec<_> = old_segments.iter().zip(&new_segments).filter(|(old, new)| old != new).collect();
    let [(old_segment, new_segment)] = changed[..] else { return false };
    let [old_name, new_name] = [old_segment, new_segment].map(|segment| segment.split(|&byte| byte == b';').next());
    old_segments.len() == new_segments.len() && old_name == new_name
}

fn get_media_type(path: &Node) -> &[u8] {
    path.raw().split(|&byte| byte == b',').next().unwrap_or_default()
}
