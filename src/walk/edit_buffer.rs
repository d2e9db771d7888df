//! The buffer that accumulates and verifies the edits of one value.

use std::borrow::Cow;

use super::{
    Value,
    outer_escaping::{escape_final_punctuation, escape_for_container},
};
use crate::{
    layer::{Edit, EditError, Layer, LayerKind, Validation, compose_edits, splice},
    uri::placeholder,
};

/// The error for edits that would change how the unedited text is parsed.
pub(crate) struct StructureError;

/// Returns `text` with `edits` applied, if `layer` parses the unedited bytes as before.
pub(super) fn splice_checked(layer: &dyn Layer, text: &[u8], edits: &[Edit]) -> Result<Vec<u8>, StructureError> {
    let edited = splice(text, edits);
    if layer.preserves_structure(text, edits, &edited) { Ok(edited) } else { Err(StructureError) }
}

/// Lets `layer` amend or reject the `edits` of its `text`, and sorts them.
pub(super) fn finalize_edits(
    layer: &dyn Layer,
    text: &[u8],
    mut edits: Vec<Edit>,
    validation: Validation,
) -> Result<Vec<Edit>, EditError> {
    // curl joins a body or a URL from arguments at any position in the command, so the edits may be unsorted.
    edits.sort_by_key(|edit| edit.span.start);
    layer.amend_edits(text, &mut edits, validation)?;
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    if edits.is_sorted_by(|previous, next| previous.span.end <= next.span.start) {
        Ok(edits)
    } else {
        Err(EditError::Invalid("two edits of this text overlap"))
    }
}

pub(crate) struct EditBuffer<'a> {
    text: Cow<'a, [u8]>,
    /// The value that is being edited, if it is part of a record.
    pub value: Option<&'a Value<'a>>,
    /// All applied changes, as edits of the original text.
    edits: Vec<Edit>,
    /// Whether a change has invalidated a signature.
    pub breaks_signature: bool,
}

impl<'a> EditBuffer<'a> {
    /// Creates a buffer for a `url` that is not part of a record.
    pub fn new(url: &'a [u8]) -> Self {
        Self { text: url.into(), value: None, edits: Vec::new(), breaks_signature: false }
    }

    pub fn from_value(value: &'a Value<'a>) -> Self {
        Self { value: Some(value), ..Self::new(value.text()) }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The value's layer, if the syntax determines it and it is neither a URL nor a token.
    pub fn layer(&self) -> Option<&'static dyn Layer> {
        self.value?.tree_layer()
    }

    pub fn is_changed(&self) -> bool {
        !self.edits.is_empty()
    }

    pub fn into_text(self) -> Cow<'a, [u8]> {
        self.text
    }

    pub fn into_edits(self) -> Vec<Edit> {
        self.edits
    }

    /// Whether `edits` would split a placeholder in a URL that is part of a record.
    pub fn splits_placeholder(&self, edits: &[Edit]) -> bool {
        self.value.and_then(Value::kind) == Some(LayerKind::Url)
            && placeholder::is_split_by(&self.text, edits.iter().map(|edit| edit.span.clone()))
    }

    /// Applies the sorted, non-overlapping `edits`, unless `layer` would then parse the unedited bytes differently.
    pub fn apply_edits(&mut self, layer: &dyn Layer, mut edits: Vec<Edit>) -> Result<(), StructureError> {
        if edits.is_empty() {
            return Ok(());
        }
        self.escape_for_container(&mut edits);
        if let Some(value) = self.value
            && let Some(last) = edits.last_mut()
            && last.span.end == self.text.len()
        {
            escape_final_punctuation(value, last);
        }
        let text = splice_checked(layer, &self.text, &edits)?;
        self.breaks_signature |= layer.is_signed(&self.text);
        self.commit_edits(text, edits);
        Ok(())
    }

    /// Applies `edits` without verification, because they are meant to change how the URL is parsed.
    pub fn apply_edits_unchecked(&mut self, mut edits: Vec<Edit>) {
        self.escape_for_container(&mut edits);
        self.commit_edits(splice(&self.text, &edits), edits);
    }

    fn escape_for_container(&self, edits: &mut [Edit]) {
        if let Some(value) = self.value {
            edits.iter_mut().filter(|edit| !edit.text.is_empty()).for_each(|edit| escape_for_container(value, edit));
        }
    }

    fn commit_edits(&mut self, text: Vec<u8>, edits: Vec<Edit>) {
        self.edits = if self.edits.is_empty() { edits } else { compose_edits(&self.edits, &self.text, edits) };
        self.text = text.into();
    }
}
