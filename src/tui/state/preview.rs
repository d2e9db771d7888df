//! The preview of the output: its bytes, counts and errors.

use std::{ops::Range, rc::Rc};

use super::{
    SLICE_LEN,
    mapping::{Conversion, RangeMapping},
};
use crate::{
    codec::units,
    convert::{Converted, Converter, Fault, Options, convert},
    text::{MAX_LEN, unicode},
};

/// The preview's output is truncated at this length. Printing converts the input again, without a limit.
const MAX_OUTPUT_LEN: usize = 256 << 20;

#[derive(Clone, Default)]
pub struct Preview {
    pub output: Rc<Vec<u8>>,
    /// Whether the output exceeds [`MAX_OUTPUT_LEN`].
    pub is_truncated: bool,
    pub error: Option<Fault>,
    pub warning: Option<Fault>,
    /// The options that produced the output.
    pub options: Options,
    /// The selection's ranges in the input and the output, if only the selection was converted.
    pub selection: Option<RangeMapping>,
    pub input_counts: TextCounts,
    pub output_counts: TextCounts,
}

#[derive(Clone, Copy, Default)]
pub struct TextCounts {
    pub chars: usize,
    pub bytes: usize,
    /// Counted only on the side that is encoded.
    pub escapes: usize,
}

impl TextCounts {
    pub fn from_plain_text(text: &str) -> Self {
        let mut counts = Self::default();
        counts.add(text.as_bytes(), false);
        counts
    }

    fn add(&mut self, text: &[u8], is_encoded: bool) {
        self.chars += unicode::count_chars(text);
        self.bytes += text.len();
        if is_encoded {
            self.escapes += units::count_escapes(text);
        }
    }
}

impl Preview {
    /// Converts all of `input` with `options`. Conversion continues after errors, so that one invalid character does
    /// not leave the pane empty.
    pub(super) fn convert_whole(input: &str, options: Options) -> Self {
        Self::new(input, convert(input.as_bytes(), options), options)
    }

    /// Converts only the `selection` of `input`, and copies the text around it.
    pub(super) fn convert_selection(input: &str, selection: Range<usize>, options: Options) -> Self {
        let bytes = input.as_bytes();
        let mut converted = convert(&bytes[selection.clone()], options);
        let output_range = selection.start..selection.start + converted.output.len();
        converted.output = [&bytes[..selection.start], &converted.output, &bytes[selection.end..]].concat();
        Self {
            selection: Some(RangeMapping { input: selection, output: output_range }),
            ..Self::new(input, converted, options)
        }
    }

    /// Uses `input`, which is already encoded, as the output.
    pub(super) fn from_encoded(input: &str) -> Self {
        Self::new(input, Converted { output: input.into(), ..Converted::default() }, Options::default())
    }

    fn new(input: &str, Converted { output, error, warning }: Converted, options: Options) -> Self {
        let mut preview = Self { error, warning, options, ..Self::default() };
        preview.input_counts.add(input.as_bytes(), options.is_decoding());
        preview.output_counts.add(&output, !options.is_decoding());
        preview.output = Rc::new(output);
        preview
    }

    /// Returns the part of `input` that was converted, with its result.
    pub fn get_conversion<'a>(&'a self, input: &'a str) -> Conversion<'a> {
        let options = self.options;
        match self.selection.clone() {
            Some(selection) => {
                Conversion { input: &input[selection.input], output: &self.output[selection.output], options }
            }
            None => Conversion { input, output: &self.output, options },
        }
    }

    fn extend(&mut self, chunk: &[u8], options: &Options) {
        self.output_counts.add(chunk, !options.is_decoding());
        self.is_truncated = self.output_counts.bytes > MAX_OUTPUT_LEN;
        if !self.is_truncated {
            Rc::make_mut(&mut self.output).extend_from_slice(chunk);
        }
    }
}

/// Builds a preview incrementally, so that a long or growing input does not add input latency.
pub struct PreviewBuilder {
    options: Options,
    converter: Converter,
    /// The number of input bytes that the converter has consumed, and the number that have been passed to it.
    consumed_len: usize,
    offered_len: usize,
    /// The length and counts of the output prefix that further input cannot change.
    stable: (usize, TextCounts),
}

impl PreviewBuilder {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            converter: Converter::new(options),
            consumed_len: 0,
            offered_len: 0,
            stable: Default::default(),
        }
    }

    pub fn has_unread_input(&self, input: &str) -> bool {
        self.offered_len < input.len()
    }

    /// Converts the next slice of `text` into `preview`. `may_grow` means that a pipe may still append to `text`.
    /// Returns whether `preview` is complete.
    pub fn advance(&mut self, preview: &mut Preview, text: &str, may_grow: bool) -> bool {
        if may_grow && !self.has_unread_input(text) {
            return false;
        }
        let input = text.as_bytes();
        let options = self.options;
        let end = input.len().min(self.offered_len + SLICE_LEN);
        let is_last = end == input.len() && !may_grow;
        preview.options = options;
        preview.input_counts.add(&input[self.offered_len..end], false);
        if options.is_decoding() {
            // An escape may have started in the previous slice.
            preview.input_counts.escapes += units::count_escapes(&input[self.offered_len.saturating_sub(2)..end]);
        }
        self.offered_len = end;
        if preview.error.is_some() {
            return is_last;
        }

        Rc::make_mut(&mut preview.output).truncate(self.stable.0);
        preview.output_counts = self.stable.1;
        let mut chunk = Vec::new();
        match self.converter.feed(&input[self.consumed_len..end], is_last, &mut chunk) {
            Ok(len) => self.consumed_len += len,
            Err(error) => preview.error = Some(error),
        }
        preview.error = self.converter.value_errors().first().cloned().or(preview.error.take());
        if preview.error.is_some() && input.len() <= MAX_LEN {
            *preview = Preview::convert_whole(text, options);
            self.offered_len = input.len();
            return !may_grow;
        }
        preview.warning = preview.warning.take().or(self.converter.take_warning());
        preview.extend(&chunk, &options);
        self.stable = (preview.output.len(), preview.output_counts);
        if end == input.len() && !is_last && preview.error.is_none() {
            preview.extend(&convert(&input[self.consumed_len..], options).output, &options);
        }
        is_last
    }
}
