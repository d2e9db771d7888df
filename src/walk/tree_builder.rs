//! Building a tree from the values of a traversal.

use smallvec::SmallVec;

use super::{
    tree::{Node, Tree},
    value::Value,
};
use crate::{
    formats::{json, request::keywords},
    layer::{ChildKind, GroupLevel, LayerKind, Step},
    text::Limit,
};

/// A node with a longer key has no children, since each child's selector would repeat the key.
const MAX_PARENT_KEY_LEN: usize = 256;

/// The limit on both the capacity of a pooled buffer and the number of pooled buffers.
const MAX_POOL_SIZE: usize = 1024;

/// Builds trees in sequence, and reuses the buffers of the previous tree.
#[derive(Default)]
pub(crate) struct TreeBuilder {
    pub tree: Tree,
    /// Whether to omit short path segments, which `inspect` does not print.
    pub is_brief: bool,
    buffer_pool: BufferPool,
}

#[derive(Default)]
struct BufferPool(Vec<Vec<u8>>);

impl BufferPool {
    #[inline]
    fn recycle_buffer(&mut self, buffer: &mut Vec<u8>) {
        if (1..MAX_POOL_SIZE).contains(&buffer.capacity()) && self.0.len() < MAX_POOL_SIZE {
            self.0.push(std::mem::take(buffer));
        }
    }

    #[inline]
    fn copy_bytes(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut copy = self.0.pop().unwrap_or_default();
        copy.clear();
        copy.extend_from_slice(bytes);
        copy
    }
}

/// The position in the tree at which nodes are added.
#[derive(Clone, Copy, Default)]
struct TreePosition {
    depth: usize,
    parent: Option<usize>,
    /// The approximate length of the parent's selector.
    selector_len: usize,
}

impl TreeBuilder {
    pub fn build(&mut self, root: &Value) -> Result<&Tree, Limit> {
        if root.kind() != Some(LayerKind::Json) {
            Limit::check_length_and_depth(root.text(), 0)?;
        }
        self.truncate_nodes(0);
        self.add_children(root, TreePosition::default())?;
        Ok(&self.tree)
    }

    /// Keeps the first `len` nodes, and returns the buffers of the other nodes to the pool.
    fn truncate_nodes(&mut self, len: usize) {
        for node in self.tree.nodes[len..].iter_mut().rev() {
            if let Some(raw) = &mut node.raw {
                self.buffer_pool.recycle_buffer(raw);
            }
            self.buffer_pool.recycle_buffer(&mut node.step.key.prefix);
            self.buffer_pool.recycle_buffer(&mut node.value);
        }
        self.tree.nodes.truncate(len);
    }

    fn add_children(&mut self, value: &Value, position: TreePosition) -> Result<(), Limit> {
        let mut group = None;
        let mut keyed_indices = SmallVec::<_, 8>::new();
        let mut add_child = |child_value: &Value| {
            let child = &*child_value.child;
            if child.kind == ChildKind::Unnamed
                || self.is_brief && matches!(child.kind, ChildKind::Segment(_)) && child_value.is_short_unreserved()
            {
                return Ok(());
            }
            let is_grouped = matches!(child.level, GroupLevel::InGroup | GroupLevel::Subgroup);
            if !is_grouped {
                self.close_group(group.take());
            }
            let index = self.tree.nodes.len();
            if child.level == GroupLevel::Group {
                group = Some(index);
            }
            if child.kind.has_key() {
                keyed_indices.push(index);
            }
            self.add_node(child_value, TreePosition { depth: position.depth + usize::from(is_grouped), ..position })
        };
        if value.kind() == Some(LayerKind::Request) {
            // The parts of a command can be in any order, so each sort rank takes one pass.
            for rank in 0..3 {
                let has_rank = |part: &Value| keywords::get_sort_rank(part.child.kind) == rank;
                value.for_each_child(|part| if has_rank(part) { add_child(part) } else { Ok(()) })?;
            }
        } else {
            value.for_each_child(add_child)?;
        }
        self.close_group(group);
        if keyed_indices.len() > 1 {
            self.number_duplicate_keys(&mut keyed_indices);
        }
        Ok(())
    }

    fn add_node(&mut self, value: &Value, position: TreePosition) -> Result<(), Limit> {
        let index = self.tree.nodes.len();
        let child = &*value.child;
        let range = value.span();
        let has_key = child.kind.has_key();
        let mut key = if has_key { self.buffer_pool.copy_bytes(&value.key()) } else { Vec::new() };
        if child.kind == ChildKind::Header {
            key.make_ascii_lowercase();
        }
        // The value is written into the node after the push, since moving a freshly written node is slow.
        self.tree.nodes.push(Node {
            depth: position.depth,
            is_flag: child.is_flag(),
            step: Step::with_key(child.kind, key, None),
            level: child.level,
            is_bare_json: child.kind.is_json() && !json::is_string(child),
            key_range: if has_key { value.key_span() } else { range.start..range.start },
            range,
            parent: position.parent,
            end: index + 1,
            raw: None,
            display_key: match child.kind {
                ChildKind::Header => Some(value.key().into_owned()),
                ChildKind::Parameter(_) => {
                    value.walk.has_legacy_charset().then(|| value.key_as_value().to_display_text())
                }
                _ => None,
            },
            value: self.buffer_pool.copy_bytes(b""),
        });
        let node = &mut self.tree.nodes[index];
        value.write_display_text(b"", &mut node.value);
        if !value.is_displayed_raw() && node.value != value.raw() {
            node.raw = Some(self.buffer_pool.copy_bytes(value.raw()));
        }
        let selector_len = position.selector_len + child.key.len() + "query:/".len();
        let raw_len = node.raw.as_ref().map_or(0, Vec::len);
        value.walk.reserve_memory(size_of::<Node>() + node.value.len() + raw_len + selector_len)?;

        if child.key.len() <= MAX_PARENT_KEY_LEN && child.level != GroupLevel::Group && value.may_contain_layer() {
            self.add_children(value, TreePosition { depth: position.depth + 1, parent: Some(index), selector_len })?;
            self.tree.nodes[index].end = self.tree.nodes.len();
        }
        Ok(())
    }

    fn close_group(&mut self, group: Option<usize>) {
        let Some(group) = group else { return };
        // A single segment would duplicate its path.
        if self.tree.nodes.len() == group + 2 && self.tree.nodes[group + 1].step.kind == ChildKind::Segment(1) {
            self.truncate_nodes(group + 1);
        }
        self.tree.nodes[group].end = self.tree.nodes.len();
    }

    /// Sets `Step::occurrence` of those nodes at `keyed_indices` that share their kind and key with another node.
    fn number_duplicate_keys(&mut self, keyed_indices: &mut [usize]) {
        let nodes = &mut self.tree.nodes;
        keyed_indices.sort_unstable_by_key(|&index| {
            let Step { kind, key, .. } = &nodes[index].step;
            let part = kind.part().map(|part| part as u8);
            (part, *kind == ChildKind::Header, *kind == ChildKind::Cookie, &key.prefix, index)
        });
        let mut occurrences = Vec::new();
        for duplicates in keyed_indices.chunk_by(|&a, &b| nodes[a].step == nodes[b].step) {
            if duplicates.len() > 1 {
                occurrences.extend(duplicates.iter().copied().zip(1..));
            }
        }
        for (index, occurrence) in occurrences {
            nodes[index].step.occurrence = Some(occurrence);
        }
    }
}
