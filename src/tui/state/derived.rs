//! The caches that are derived from the input and the settings.

use std::ops::Range;

use super::{
    Session,
    decoded::Projection,
    index::RecordIndex,
    preview::{Preview, PreviewBuilder},
};
use crate::{convert::Options, tui::memo::Memo};

/// A cache key that changes whenever the input's text or the options do.
#[derive(Clone, Copy, PartialEq)]
pub struct ConversionKey {
    pub(super) revision: u64,
    pub(super) options: Options,
}

#[derive(PartialEq)]
struct PreviewKey {
    conversion: ConversionKey,
    scope: PreviewScope,
}

/// The part of the input that the preview converts.
#[derive(Clone, PartialEq)]
pub(super) enum PreviewScope {
    Whole,
    /// A read-only input, slice by slice. Text that a pipe appends continues the same preview.
    Slices,
    Selection(Range<usize>),
    /// The input is edited as decoded text, so the output is the editor's text itself.
    Unconverted,
}

#[derive(Default)]
pub struct DerivedState {
    pub index: RecordIndex,
    preview: Memo<PreviewKey, Preview>,
    /// Present while the preview of a read-only input is incomplete.
    builder: Option<PreviewBuilder>,
    pub(super) projection: Memo<Options, Projection>,
}

impl DerivedState {
    /// The output, as of the last call of [`Session::refresh_preview`].
    pub fn preview(&self) -> &Preview {
        self.preview.value()
    }

    /// The decoded text, as of the last call of [`Session::refresh_projection`].
    pub fn projection(&self) -> &Projection {
        self.projection.value()
    }

    pub fn drop_preview(&mut self) {
        self.preview.clear();
        self.builder = None;
    }
}

impl Session {
    pub fn get_conversion_key(&self) -> ConversionKey {
        ConversionKey { revision: self.input.editor.revision(), options: self.options() }
    }

    /// Updates Convert's output. For a read-only input, each call converts one slice.
    pub fn refresh_preview(&mut self) {
        let (options, scope) = self.get_output_source();
        self.advance_preview(options, scope, self.input.is_growing);
    }

    /// Returns whether the preview has unconverted input left.
    pub fn is_converting(&self) -> bool {
        self.derived
            .builder
            .as_ref()
            .is_some_and(|builder| !self.input.is_growing || builder.has_unread_input(self.text()))
    }

    /// Returns the options and the scope of Convert's output.
    pub(super) fn get_output_source(&self) -> (Options, PreviewScope) {
        match self.input.editor.selection() {
            _ if self.input.decoded_edit().is_some() => (self.options(), PreviewScope::Unconverted),
            Some(selection) if !self.input.editor.is_read_only() => {
                (self.settings.get_value_options(), PreviewScope::Selection(selection))
            }
            _ => (self.options(), PreviewScope::Whole),
        }
    }

    /// Converts all of `scope` with `options`. Returns an error message if the conversion fails.
    pub(super) fn complete_preview(&mut self, options: Options, scope: PreviewScope) -> Result<Preview, String> {
        self.advance_preview(options, scope.clone(), false);
        while self.derived.builder.is_some() {
            self.advance_preview(options, scope.clone(), false);
        }
        match &self.derived.preview().error {
            Some(error) => Err(format!("The input cannot be converted: {}.", error.problem)),
            None => Ok(self.derived.preview().clone()),
        }
    }

    fn advance_preview(&mut self, options: Options, mut scope: PreviewScope, may_grow: bool) {
        let editor = &self.input.editor;
        let text = editor.text();
        let mut conversion = ConversionKey { revision: editor.revision(), options };
        if editor.is_read_only() {
            conversion.revision = editor.edit_revision();
            scope = PreviewScope::Slices;
        }
        let DerivedState { preview, builder, .. } = &mut self.derived;
        if builder.is_none() && preview.value().input_counts.bytes != text.len() {
            // A pipe has appended text to a read-only input after the preview was completed.
            preview.clear();
        }
        preview.refresh(PreviewKey { conversion, scope: scope.clone() }, || {
            *builder = (scope == PreviewScope::Slices).then(|| PreviewBuilder::new(options));
            match scope {
                PreviewScope::Whole => Preview::convert_whole(text, options),
                PreviewScope::Slices => Preview::default(),
                PreviewScope::Selection(selection) => Preview::convert_selection(text, selection, options),
                PreviewScope::Unconverted => Preview::from_encoded(text),
            }
        });
        builder.take_if(|builder| builder.advance(preview.value_mut(), text, may_grow));
    }
}
