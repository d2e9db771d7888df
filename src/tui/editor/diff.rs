//! Finds the smallest replacements that turn one text into another.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::history::Change;
use crate::display;

/// After this timeout, the rest of a diff is approximated. The result is correct, but may not be minimal.
const DIFF_TIMEOUT: Duration = Duration::from_millis(50);

/// Returns the ranges in which `old` and `new` differ, in order. Edits that are far apart stay separate changes.
pub fn find_changes(old: &str, new: &str) -> Vec<Change> {
    let (old_range, new_middle) = display::find_difference(old, new);
    let start = old_range.start;
    let old_tokens = split_words(&old[old_range]);
    let new_tokens = split_words(new_middle);
    let [old_offsets, new_offsets] = [&old_tokens, &new_tokens].map(|tokens| list_offsets(tokens, start));
    let mut changes = Vec::new();
    for Change { old: old_indices, new: new_indices } in diff_tokens(&old_tokens, &new_tokens) {
        let old_range = old_offsets[old_indices.start]..old_offsets[old_indices.end];
        let new_range = new_offsets[new_indices.start]..new_offsets[new_indices.end];
        for (old_part, new_part) in display::align_changes(&old[old_range.clone()], &new[new_range.clone()]) {
            changes.push(Change {
                old: old_range.start + old_part.start..old_range.start + old_part.end,
                new: new_range.start + new_part.start..new_range.start + new_part.end,
            });
        }
    }
    changes
}

/// Returns the ranges of indices at which the tokens `old` and `new` differ.
pub fn diff_tokens(old: &[&str], new: &[&str]) -> Vec<Change> {
    let operations = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + DIFF_TIMEOUT));
    let tuples = operations.iter().map(|operation| operation.as_tag_tuple());
    tuples.filter(|(tag, ..)| *tag != DiffTag::Equal).map(|(_, old, new)| Change { old, new }).collect()
}

/// Splits `text` into runs of letters and digits, and single other characters.
fn split_words(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let word_len = text.find(|character: char| !character.is_alphanumeric()).unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(word_len.max(first.len_utf8()));
        tokens.push(token);
    }
    tokens
}

/// Returns the start offset of each of `tokens`, beginning at `start`, followed by the last token's end offset.
fn list_offsets(tokens: &[&str], start: usize) -> Vec<usize> {
    let mut offsets = vec![start];
    for token in tokens {
        offsets.push(offsets[offsets.len() - 1] + token.len());
    }
    offsets
}
