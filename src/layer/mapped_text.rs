//! Text that is assembled from several spans of a layer, such as a shell word from its quoted parts.

use std::{mem, ops::Range};

use smallvec::SmallVec;

use super::{
    edit::{Edit, EditError},
    escaping::{Escaping, OffsetMap, get_style_sample},
};

/// A text that is assembled from a layer's bytes, and can map its spans and edits back to that layer.
pub(crate) trait MappedText: Send + Sync {
    fn text(&self) -> &[u8];

    /// Maps a `span` of the assembled text to a span of the layer's text.
    fn map_span(&self, span: Range<usize>) -> Range<usize>;

    /// Maps `edits` of the assembled text to edits of the layer's text.
    fn map_edits(&self, edits: Vec<Edit>) -> Result<Vec<Edit>, EditError>;

    /// Whether the text contains syntax that a shell interprets, such as a variable or an unquoted `&`.
    fn has_shell_syntax(&self) -> bool;
}

/// A span of a layer's text with a single escaping.
#[derive(Clone)]
pub(crate) struct RawChunk {
    pub span: Range<usize>,
    pub escaping: Escaping,
    /// Whether a shell expands the chunk, as with `$HOME`. A placeholder is not decoded.
    pub is_placeholder: bool,
}

impl RawChunk {
    pub fn new(span: Range<usize>, escaping: Escaping) -> Self {
        Self { span, escaping, is_placeholder: false }
    }
}

/// Chunks that are decoded and concatenated. Edits never modify the bytes between them, such as quotes.
pub(crate) struct Concatenation {
    text: SmallVec<u8, 24>,
    chunks: SmallVec<DecodedChunk, 1>,
    /// The raw text to write if an edit empties the text. An unquoted shell word would otherwise disappear.
    empty_replacement: &'static [u8],
    pub has_shell_syntax: bool,
}

struct DecodedChunk {
    raw: RawChunk,
    decoded_span: Range<usize>,
    /// If the chunk has escapes: its offset map, and a sample of its escaping style for new text.
    escapes: Option<Box<(OffsetMap, Vec<u8>)>>,
}

impl Concatenation {
    /// Decodes and concatenates the `chunks` of `layer_text`. `chunks` must not be empty.
    pub fn new(
        layer_text: &[u8],
        chunks: impl IntoIterator<Item = RawChunk>,
        empty_replacement: &'static [u8],
    ) -> Self {
        let mut text = SmallVec::new();
        let decode_chunk = |chunk: RawChunk| {
            let start = text.len();
            let raw = &layer_text[chunk.span.clone()];
            let escaping = if chunk.is_placeholder { Escaping::Plain } else { chunk.escaping };
            text.extend_from_slice_copy(&escaping.decode(raw));
            let has_escapes = text.len() - start != raw.len();
            let escapes =
                has_escapes.then(|| Box::new((OffsetMap::new(escaping, raw), get_style_sample(raw).to_vec())));
            DecodedChunk { raw: chunk, decoded_span: start..text.len(), escapes }
        };
        let chunks = chunks.into_iter().map(decode_chunk).collect();
        Self { text, chunks, empty_replacement, has_shell_syntax: false }
    }

    fn find_overlapping_chunks(&self, span: &Range<usize>) -> Range<usize> {
        find_overlapping(&self.chunks, |chunk| &chunk.decoded_span, span)
    }
}

impl DecodedChunk {
    fn map_span(&self, span: &Range<usize>) -> Range<usize> {
        let overlap = clamp_to_part(span, &self.decoded_span);
        let raw = self.escapes.as_ref().map_or(overlap.clone(), |escapes| escapes.0.to_raw_span(&overlap));
        self.raw.span.start + raw.start..self.raw.span.start + raw.end
    }

    fn map_edit(&self, span: &Range<usize>, text: &[u8]) -> Result<Edit, EditError> {
        let overlap = clamp_to_part(span, &self.decoded_span);
        let mut raw = self.raw.escaping.escape(text, self.escapes.as_ref().map_or(&[], |escapes| &escapes.1));
        if self.raw.is_placeholder && overlap.len() < self.decoded_span.len() {
            if overlap != (0..0) && overlap.start < self.decoded_span.len() {
                return Err(EditError::PLACEHOLDER);
            }
            // A letter directly after `$NAME` would become part of the name.
            if overlap.start > 0 && matches!(text, [b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z', ..]) {
                raw.splice(0..0, *b"\"\"");
            }
        }
        Ok(Edit::new(self.map_span(span), raw))
    }
}

impl MappedText for Concatenation {
    fn has_shell_syntax(&self) -> bool {
        self.has_shell_syntax
    }

    fn text(&self) -> &[u8] {
        &self.text
    }

    fn map_span(&self, span: Range<usize>) -> Range<usize> {
        let chunks = &self.chunks[self.find_overlapping_chunks(&span)];
        chunks[0].map_span(&span).start..chunks[chunks.len() - 1].map_span(&span).end
    }

    fn map_edits(&self, edits: Vec<Edit>) -> Result<Vec<Edit>, EditError> {
        let mut mapped_edits = Vec::new();
        for edit in &edits {
            let mut new_text = &edit.text[..];
            for chunk in &self.chunks[self.find_overlapping_chunks(&edit.span)] {
                mapped_edits.push(chunk.map_edit(&edit.span, mem::take(&mut new_text))?);
            }
        }
        let removed_len: usize = edits.iter().map(|edit| edit.span.len()).sum();
        if removed_len == self.text.len()
            && edits.iter().all(|edit| edit.text.is_empty())
            && let Some(first) = mapped_edits.first_mut()
        {
            first.text = self.empty_replacement.into();
        }
        Ok(mapped_edits)
    }
}

/// Returns the indices of the `parts` whose `get_span` overlaps `span`. An empty span between two parts belongs to the
/// first, so the result is never empty.
pub(crate) fn find_overlapping<T>(
    parts: &[T],
    get_span: impl Fn(&T) -> &Range<usize>,
    span: &Range<usize>,
) -> Range<usize> {
    let first = parts.partition_point(|part| get_span(part).end < span.start + usize::from(!span.is_empty()));
    let first = first.min(parts.len() - 1);
    first..parts.partition_point(|part| get_span(part).start < span.end).max(first + 1)
}

/// Returns the intersection of `span` and `part`, relative to `part.start`.
pub(crate) fn clamp_to_part(span: &Range<usize>, part: &Range<usize>) -> Range<usize> {
    let clamp = |offset: usize| offset.clamp(part.start, part.end) - part.start;
    clamp(span.start)..clamp(span.end)
}
