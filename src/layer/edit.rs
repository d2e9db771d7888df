//! Byte-range edits: a span and its replacement text.

use std::ops::Range;

use crate::text::{Limit, find_differing_chars};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub span: Range<usize>,
    pub text: Vec<u8>,
}

impl Edit {
    pub fn new(span: Range<usize>, text: impl Into<Vec<u8>>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn removal(span: Range<usize>) -> Self {
        Self::new(span, [])
    }

    /// Returns the smallest edit on character boundaries that transforms `old` into `new`.
    pub fn from_difference(old: &[u8], new: &[u8]) -> Self {
        let (old_range, new_range) = find_differing_chars(old, new);
        Self::new(old_range, &new[new_range])
    }

    /// The change in the text's length, in bytes.
    pub fn len_delta(&self) -> isize {
        self.text.len().cast_signed() - self.span.len().cast_signed()
    }

    /// Subtracts `offset` from both ends of the span.
    pub fn relative_to(self, offset: usize) -> Self {
        Self { span: self.span.start - offset..self.span.end - offset, ..self }
    }

    /// Adds `offset` to both ends of the span.
    pub fn shifted_by(self, offset: usize) -> Self {
        Self { span: offset + self.span.start..offset + self.span.end, ..self }
    }
}

/// Returns `text` with `edits` applied. `edits` must be sorted and must not overlap.
pub(crate) fn splice(text: &[u8], edits: &[Edit]) -> Vec<u8> {
    let added_len: usize = edits.iter().map(|edit| edit.text.len()).sum();
    let mut output = Vec::with_capacity(text.len() + added_len);
    splice_into(text, edits, &mut output);
    output
}

/// Like [`splice`], but appends to `output`.
pub(crate) fn splice_into(text: &[u8], edits: &[Edit], output: &mut Vec<u8>) {
    let mut copied_len = 0;
    for edit in edits {
        output.extend_from_slice(&text[copied_len..edit.span.start]);
        output.extend_from_slice(&edit.text);
        copied_len = edit.span.end;
    }
    output.extend_from_slice(&text[copied_len..]);
}

/// The error of an edit of a URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The selector matches no value, and no value can be added for it.
    #[error("nothing matches {0}")]
    NoMatch(String),
    /// Several values have this key, and the selector has no `@N` index.
    #[error("{0} matches {1} values; choose one with @1 to @{1}")]
    Ambiguous(String, usize),
    /// The next step requires a URL, JSON or base64, but this value has none of these formats.
    #[error("{0} contains no URL, JSON or base64 that the rest of the selector applies to")]
    NoUrl(String),
    /// The new value is not valid for this part.
    #[error("{0}")]
    Invalid(&'static str),
    /// The edit would change how the rest of the URL is parsed.
    #[error("this edit of {0} would change other parts of the URL")]
    Unfit(String),
    /// The JSON is truncated or invalid, so an inner member could be parsed as a top-level member.
    #[error("this JSON is cut off or not valid, so selectors cannot be used on it")]
    BrokenJson,
    /// The URL exceeds a limit.
    #[error("the URL is {0}")]
    Limit(#[from] Limit),
}

impl EditError {
    pub(crate) const PLACEHOLDER: Self = Self::Invalid("the edit would cut a placeholder, such as ${NAME}, in two");
}

/// Composes two lists of edits into one. `first` produced the text `middle`, and `second` applies to `middle`.
pub(crate) fn compose_edits(first: &[Edit], middle: &[u8], second: Vec<Edit>) -> Vec<Edit> {
    let mut first = first.iter().peekable();
    let mut second = second.into_iter().peekable();
    let mut composed = Vec::new();
    let mut len_delta = 0;
    let get_middle_start = |edit: &Edit, len_delta: isize| edit.span.start.wrapping_add_signed(len_delta);
    loop {
        let first_start = first.peek().map(|edit| get_middle_start(edit, len_delta));
        let second_start = second.peek().map(|edit| edit.span.start);
        let Some(start) = first_start.into_iter().chain(second_start).min() else { return composed };
        let old_start = start.wrapping_add_signed(-len_delta);
        let mut end = start;
        let mut second_edits = Vec::new();
        // Adjacent or overlapping edits of both lists are merged into one.
        loop {
            if let Some(edit) = first.next_if(|edit| get_middle_start(edit, len_delta) <= end) {
                end = end.max(get_middle_start(edit, len_delta) + edit.text.len());
                len_delta += edit.len_delta();
            } else if let Some(edit) = second.next_if(|edit| edit.span.start <= end) {
                end = end.max(edit.span.end);
                second_edits.push(edit.relative_to(start));
            } else {
                break;
            }
        }
        let old_end = end.wrapping_add_signed(-len_delta);
        composed.push(Edit::new(old_start..old_end, splice(&middle[start..end], &second_edits)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generate_edits(rng: &mut fastrand::Rng, len: usize) -> Vec<Edit> {
        let mut offsets: Vec<_> = (0..2 * rng.usize(..4)).map(|_| rng.usize(..=len)).collect();
        offsets.sort_unstable();
        offsets.chunks(2).map(|span| Edit::new(span[0]..span[1], vec![rng.u8(b'A'..=b'Z'); rng.usize(..3)])).collect()
    }

    #[test]
    fn composed_edits_equal_sequential_edits() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let text = b"abcdefghij";
        for _ in 0..20_000 {
            let first = generate_edits(rng, text.len());
            let middle = splice(text, &first);
            let second = generate_edits(rng, middle.len());
            assert_eq!(splice(text, &compose_edits(&first, &middle, second.clone())), splice(&middle, &second));
        }
    }
}
