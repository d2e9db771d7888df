//! The actions that use the output: copying it, printing it, and making it the input.

use std::rc::Rc;

use super::{
    ActionResult, Exit, Preview, Printout, Reply, Session, TOO_LONG_MESSAGE, derived::PreviewScope,
    detect::find_url_in_line, index::encode_url,
};
use crate::{
    convert::Options,
    text::lines,
    tui::{
        editor::StepKind,
        keys::{Action, Context},
    },
};

impl Session {
    /// Copies the URL or command at the cursor, or the whole input if it has no URL.
    pub fn copy_url(&mut self) -> ActionResult {
        self.read_links();
        let editor = &self.input.editor;
        let text = editor.text().as_bytes();
        let link = self.index().find_link_at_cursor(editor);
        // A typed URL may contain spaces and quotes, at which the link search would truncate it.
        let line = &text[lines::find_line_containing(text, editor.cursor())];
        let is_typed = self.is_encoding_urls() || line.len() == text.len();
        let charset = self.options().charset;
        let url = match (find_url_in_line(line).filter(|_| is_typed), link) {
            (Some(range), _) => encode_url(line[range].trim_ascii_end(), charset)?,
            (None, Some(index)) => self.index().get_url_or_command(index, text, charset)?,
            (None, None) => text.to_vec(),
        };
        Reply::copy(url)
    }

    /// Returns whether the output is the input's URLs with their illegal characters escaped.
    pub fn is_encoding_urls(&self) -> bool {
        let (options, scope) = self.get_output_source();
        scope == PreviewScope::Whole && !options.is_decoding() && options.mode.is_whole_url()
    }

    /// Returns the source text for a masked copy. For a typed URL, returns the output, because value boundaries are
    /// unambiguous only after encoding.
    pub fn get_text_to_mask(&mut self) -> Result<Vec<u8>, String> {
        if self.is_encoding_urls() && !self.input.editor.is_read_only() {
            return Ok(self.complete_output()?.output.to_vec());
        }
        Ok(self.text().into())
    }

    fn complete_output(&mut self) -> Result<Preview, String> {
        let (options, scope) = self.get_output_source();
        self.complete_preview(options, scope)
    }

    pub fn copy_output(&mut self) -> ActionResult {
        Reply::copy(self.complete_output()?.output)
    }

    pub fn print_output(&mut self) -> ActionResult {
        match self.get_output_source() {
            (options, PreviewScope::Whole) => self.print_conversion(options),
            _ => Reply::exit(Exit::Print(Printout { input: self.complete_output()?.output.to_vec(), options: None })),
        }
    }

    /// Copies the whole input, converted with `options`.
    pub fn copy_conversion(&mut self, options: Options) -> ActionResult {
        Reply::copy(self.complete_preview(options, PreviewScope::Whole)?.output)
    }

    /// Exits, and prints the whole input converted with `options`.
    pub fn print_conversion(&mut self, options: Options) -> ActionResult {
        self.complete_preview(options, PreviewScope::Whole)?;
        self.exit_and_print(Some(options))
    }

    pub fn print_input(&mut self) -> ActionResult {
        self.exit_and_print(None)
    }

    fn exit_and_print(&mut self, options: Option<Options>) -> ActionResult {
        self.derived.drop_preview();
        Reply::exit(Exit::Print(Printout { input: self.text().into(), options }))
    }

    /// Replaces the input with the output, and flips the direction unless only a selection was converted.
    pub fn swap_input_and_output(&mut self) -> ActionResult {
        match self.get_output_source() {
            (_, PreviewScope::Unconverted) => self.show_encoded_text(),
            (_, PreviewScope::Selection(selection)) => self.apply_selection(selection)?,
            (options, _) if options.is_decoding() && self.can_edit_decoded() => {
                self.start_decoded_edit(self.text().into(), 0)
            }
            (options, _) => {
                let output = self.take_output_text()?;
                self.input.editor.replace_all(output, StepKind::Swap);
                self.settings.flip_direction();
                if options.is_decoding() {
                    self.notify_of_lost_escaping();
                }
            }
        }
        Ok(Reply::Handled)
    }

    fn apply_selection(&mut self, selection: std::ops::Range<usize>) -> Result<(), String> {
        let output = self.take_output_text()?;
        let converted = &output[selection.start..output.len() - (self.text().len() - selection.end)];
        self.apply_edit(|editor| editor.replace(selection, converted.into())).map(drop)
    }

    fn take_output_text(&mut self) -> Result<String, String> {
        let Preview { output, is_truncated: is_cut, .. } = self.complete_output()?;
        if is_cut {
            return Err(TOO_LONG_MESSAGE.into());
        }
        self.derived.drop_preview();
        String::from_utf8(Rc::unwrap_or_clone(output)).map_err(|_| {
            let key = self.settings.keymap.format_key_name(Action::Encoders, Context::CONVERT);
            format!("The output is not UTF-8, so it cannot become the input. {key} lists charsets.")
        })
    }
}
