//! Finds the values of a text that a copy can mask.

use crate::{
    formats::{base64::BASE64, jwt},
    layer::{ChildKind, Edit, EditError, splice},
    ops::redact::{self, MASK, RedactionPolicy},
    record::FormatHints,
    uri::Part,
    walk::{Document, Tree, Walk, search},
};

/// The search for unmasked values stops at this count. Secrets are not limited.
const MAX_UNMASKED_COUNT: usize = 1000;

pub struct MaskableValue {
    pub label: Vec<u8>,
    pub mask: Edit,
    pub is_masked: bool,
}

/// Returns the secrets of `text`, followed by its other values. No two masks overlap.
pub fn find_maskable_values(text: &[u8]) -> Vec<MaskableValue> {
    let label_secret = |mask: Edit| MaskableValue {
        label: find_preceding_word(text, mask.span.start).to_vec(),
        mask,
        is_masked: true,
    };
    let mut masked: Vec<_> = redact::find_text_masks(text, FormatHints::default(), &RedactionPolicy::default())
        .into_iter()
        .map(label_secret)
        .collect();
    let mut unmasked = find_leaf_values(text);
    unmasked.sort_by_key(|leaf| leaf.mask.span.start);
    unmasked.dedup_by(|later, earlier| later.mask.span.start < earlier.mask.span.end);
    unmasked.retain(|leaf| {
        let next = masked.partition_point(|secret| secret.mask.span.end <= leaf.mask.span.start);
        let secret = masked.get_mut(next).filter(|secret| secret.mask.span.start < leaf.mask.span.end);
        let Some(secret) = secret else { return true };
        secret.label.clone_from(&leaf.label);
        false
    });
    masked.extend(unmasked);
    masked
}

pub fn apply_masks(text: &[u8], values: &[MaskableValue]) -> Vec<u8> {
    let mut masks: Vec<_> = values.iter().filter(|value| value.is_masked).map(|value| value.mask.clone()).collect();
    masks.sort_by_key(|mask| mask.span.start);
    splice(text, &masks)
}

fn find_preceding_word(text: &[u8], offset: usize) -> &[u8] {
    let window = &text[offset.saturating_sub(40)..offset];
    window
        .rsplit(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte))
        .find(|word| !word.is_empty())
        .unwrap_or_default()
}

/// Returns the innermost values that have a span in `text`. A value inside base64 has no such span, so the whole base64
/// string is returned instead.
fn find_leaf_values(text: &[u8]) -> Vec<MaskableValue> {
    let document = Document::detect(text, FormatHints::default()).with_mail_as_text();
    let mut leaves = Vec::new();
    for span in document.iter_records().flatten() {
        _ = search::for_each_tree(&Walk::default(), &document.get_record(&span), |root| {
            if leaves.len() >= MAX_UNMASKED_COUNT {
                return Ok(());
            }
            let tree = Tree::from_root(&root.as_root())?;
            let mut index = 0;
            while let Some(node) = tree.nodes.get(index) {
                let is_opaque = tree
                    .iter_children(Some(index))
                    .any(|child| tree.nodes[child].step.kind == ChildKind::Keyword(&BASE64))
                    || jwt::is_token(&node.value);
                if tree.has_children(index) && !is_opaque {
                    index += 1;
                    continue;
                }
                index = node.end;
                // A JSON number is masked as `0`, so that the JSON stays valid.
                let mask = Edit::new(node.range.clone(), if node.is_bare_json { b"0" } else { MASK });
                if let Some(mask) = root
                    .map_edit_to_root(mask)
                    .filter(|mask| !mask.span.is_empty() && node.step.kind != ChildKind::Part(Part::Scheme))
                {
                    leaves.push(MaskableValue {
                        label: [
                            if matches!(node.step.kind, ChildKind::Segment(_)) { &b"path"[..] } else { b"" },
                            &node.label(),
                        ]
                        .concat(),
                        mask: mask.shifted_by(span.text.start),
                        is_masked: false,
                    });
                }
            }
            Ok::<_, EditError>(())
        });
    }
    leaves
}
