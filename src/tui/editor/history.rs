//! Undo and redo. The textarea's own history is not used, because it takes two steps to undo a replacement and cannot
//! record that a swap also changed the direction.

use std::{collections::VecDeque, ops::Range};

/// Above this size, the oldest steps are dropped. The latest step is retained regardless of its size.
const MAX_HISTORY_BYTES: usize = 64 << 20;

/// The side effect of a step, in addition to its text change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    Edit,
    /// Text after the cursor was deleted, so an undo leaves the cursor before it.
    DeleteForward,
    /// The output became the input, and the direction changed.
    Swap,
    /// The step ended a decoded edit.
    EndDecodedEdit,
}

/// Replaces `range` with `text`. Applying a replacement turns it into its inverse, so one type serves undo and redo.
struct Replacement {
    range: Range<usize>,
    text: String,
    kind: StepKind,
}

#[derive(Default)]
pub struct History {
    undo_stack: VecDeque<Replacement>,
    redo_stack: Vec<Replacement>,
    /// The number of steps that have been dropped from the front of `undo_stack`.
    dropped_count: usize,
    /// The total size of `undo_stack` in bytes.
    size: usize,
    is_typing: bool,
}

/// The result of an undo or a redo.
pub struct HistoryStep {
    /// The range of the restored text.
    pub range: Range<usize>,
    pub kind: StepKind,
}

/// A range of an earlier text, and the range of its replacement in the current text.
#[derive(Clone)]
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl History {
    /// Replaces `range` of `text` with `new_text`. Consecutive insertions with `is_typed` are merged into one step.
    pub fn replace(&mut self, text: &mut String, range: Range<usize>, new_text: String, is_typed: bool) {
        let mut replacement = Replacement { range, text: new_text, kind: StepKind::Edit };
        replacement.apply(text);
        self.redo_stack.clear();
        let continues_typing = is_typed && self.is_typing && replacement.text.is_empty();
        match self.undo_stack.back_mut() {
            Some(last) if continues_typing && last.range.end == replacement.range.start => {
                last.range.end = replacement.range.end
            }
            _ => self.push_undo_step(replacement),
        }
        self.is_typing = is_typed;
    }

    pub fn set_last_kind(&mut self, kind: StepKind) {
        if let Some(last) = self.undo_stack.back_mut() {
            last.kind = kind;
        }
    }

    /// Makes the next typed character start a new step.
    pub fn end_typing_run(&mut self) {
        self.is_typing = false;
    }

    /// Returns the number of applied steps, including those that were dropped.
    pub fn depth(&self) -> usize {
        self.dropped_count + self.undo_stack.len()
    }

    /// Returns `text` with the last step reverted.
    pub fn get_previous_text(&self, text: &str) -> String {
        let Some(Replacement { range, text: other, .. }) = self.undo_stack.back() else { return text.into() };
        [&text[..range.start], other, &text[range.end..]].concat()
    }

    /// Returns the changes that the steps after `depth` made, sorted by offset. Adjacent or overlapping steps are
    /// merged.
    pub fn find_changes(&self, depth: usize) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
        for step in self.undo_stack.iter().skip(depth.saturating_sub(self.dropped_count)) {
            let removed = step.range.start..step.range.start + step.text.len();
            let first = changes.partition_point(|change| change.new.end < removed.start);
            let last = changes.partition_point(|change| change.new.start <= removed.end);
            // Maps an offset in the unchanged text that follows the first `count` changes.
            let map_to_old = |offset: usize, count: usize| {
                changes[..count].last().map_or(offset, |change| change.old.end + (offset - change.new.end))
            };
            let start =
                changes[first..last].first().map_or(removed.start, |change| change.new.start.min(removed.start));
            let end = changes[first..last].last().map_or(removed.end, |change| change.new.end.max(removed.end));
            let old = map_to_old(start, first)..map_to_old(end, last);
            let shift = |offset: usize| offset + step.range.len() - removed.len();
            for later in &mut changes[last..] {
                later.new = shift(later.new.start)..shift(later.new.end);
            }
            changes.splice(first..last, [Change { old, new: start..shift(end) }]);
        }
        changes
    }

    pub fn undo_or_redo(&mut self, text: &mut String, is_redo: bool) -> Option<HistoryStep> {
        let mut replacement = if is_redo { self.redo_stack.pop()? } else { self.pop_undo_step()? };
        replacement.apply(text);
        self.is_typing = false;
        let step = HistoryStep { range: replacement.range.clone(), kind: replacement.kind };
        if is_redo {
            self.push_undo_step(replacement);
        } else {
            self.redo_stack.push(replacement);
        }
        Some(step)
    }

    fn pop_undo_step(&mut self) -> Option<Replacement> {
        self.undo_stack.pop_back().inspect(|replacement| self.size -= replacement.size())
    }

    fn push_undo_step(&mut self, replacement: Replacement) {
        self.size += replacement.size();
        while self.size > MAX_HISTORY_BYTES
            && let Some(oldest) = self.undo_stack.pop_front()
        {
            self.size -= oldest.size();
            self.dropped_count += 1;
        }
        self.undo_stack.push_back(replacement);
    }
}

impl Replacement {
    fn size(&self) -> usize {
        size_of::<Self>() + self.text.len()
    }

    fn apply(&mut self, text: &mut String) {
        let range = self.range.clone();
        self.range.end = range.start + self.text.len();
        // A whole text may be very large, so it is moved and not copied.
        if range == (0..text.len()) {
            return std::mem::swap(text, &mut self.text);
        }
        let removed = text[range.clone()].to_owned();
        text.replace_range(range, &self.text);
        self.text = removed;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count_retained_steps(len: usize, count: usize) -> usize {
        let mut history = History::default();
        let mut text = "a".repeat(len);
        for _ in 0..count {
            history.replace(&mut text, 0..len, "b".repeat(len), false);
        }
        std::iter::from_fn(|| history.undo_or_redo(&mut text, false)).count()
    }

    #[test]
    fn size_limit_drops_oldest_steps() {
        assert_eq!(count_retained_steps(100, 5000), 5000);
        assert_eq!(count_retained_steps(1 << 20, 100), 63);
        assert_eq!(count_retained_steps(MAX_HISTORY_BYTES + 1, 2), 1);
    }
}
