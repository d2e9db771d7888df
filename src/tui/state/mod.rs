//! The state that all views share: the input, the settings, and what is derived from the two.

pub mod decoded;
mod derived;
mod detect;
mod edits;
mod effect;
pub mod findings;
pub mod index;
mod input;
pub mod mapping;
mod notice;
pub mod operations;
mod output;
mod preview;
mod printout;
pub mod record_ref;
mod settings;
pub mod signature;

use self::{derived::DerivedState, index::RecordIndex, input::Input, record_ref::RecordRef, settings::Settings};
use super::memo::Workers;
use crate::convert::Options;

pub use self::{
    derived::ConversionKey,
    detect::{find_url_in_line, is_encoded},
    edits::{READ_ONLY_MESSAGE, check_size_limit, require_writable},
    effect::{ActionResult, EditorRequest, Effect, Exit, Reply},
    findings::Findings,
    notice::Notice,
    preview::{Preview, TextCounts},
    printout::Printout,
    settings::{ModeOverrides, StartupConfig},
};

pub const MAX_INPUT_LEN: usize = 256 << 20;
/// The maximum length of text that is parsed on every keystroke. Longer text is skipped, or parsed on a worker.
pub const MAX_LEN_PER_KEYSTROKE: usize = 32 << 10;
/// The number of bytes of a read-only input that are processed before the event loop polls for keys again.
pub const SLICE_LEN: usize = 256 << 10;
pub const TOO_LONG_MESSAGE: &str = "Nothing was changed: the text would be longer than 256 MiB.";

pub struct Session {
    pub input: Input,
    pub settings: Settings,
    pub derived: DerivedState,
    pub notice: Option<Notice>,
    /// Without workers, all work is done on the calling thread.
    pub workers: Option<Workers>,
}

impl Session {
    pub fn new(mut start: StartupConfig) -> Self {
        let input = Input::new(std::mem::take(&mut start.text), start.file.as_deref());
        let mut settings = Settings::new(start);
        settings.detect_direction(input.editor());
        Self { input, settings, derived: DerivedState::default(), notice: None, workers: None }
    }

    pub fn text(&self) -> &str {
        self.input.editor().text()
    }

    pub fn options(&self) -> Options {
        self.settings.options()
    }

    /// The input's records and links, as of the last call of [`Self::read_links`].
    pub fn index(&self) -> &RecordIndex {
        &self.derived.index
    }

    /// Updates the detected mode and the input's format. Must run before the views update.
    pub fn refresh_derived_state(&mut self) {
        self.validate_decoded_edit();
        self.settings.detect_mode(self.input.editor());
        self.derived.index.refresh(&self.input);
    }

    /// Searches for links in the whole input if it is editable, and otherwise in its next slice.
    pub fn read_links(&mut self) {
        self.derived.index.read_links(&self.input);
    }

    pub fn find_record(&mut self, offset: usize) -> Option<RecordRef> {
        self.derived.index.find_record(&self.input, offset)
    }

    pub fn notify(&mut self, notice: Notice) {
        self.notice = Some(notice);
    }

    /// Returns the workers if processing `len` bytes would add input latency. A read-only input is too large to copy to
    /// a worker.
    pub fn get_workers(&self, len: usize) -> Option<&Workers> {
        self.workers.as_ref().filter(|_| len > MAX_LEN_PER_KEYSTROKE && !self.input.editor().is_read_only())
    }

    /// Appends `text` from a pipe.
    pub fn append(&mut self, text: &str) {
        // The first chunk may be too short to detect the direction, so detection is repeated while the input is short.
        let is_untouched = self.text().is_empty() || self.settings.is_direction_detected(self.input.editor());
        let should_detect = is_untouched && self.input.is_short();
        self.input.append(text);
        if should_detect {
            self.settings.detect_direction(self.input.editor());
        }
    }
}
