//! The conversion options and the keymap. The direction and the mode are detected until the user sets them.

use std::{path::PathBuf, time::SystemTime};

use jiff::Timestamp;

use super::detect;
use crate::{
    Mode,
    convert::{Direction, Framing, Options},
    tui::{
        editor::Editor,
        keys::{Action, Keymap},
        memo::Memo,
    },
};

/// The input and the settings that the interface starts with.
#[derive(Default)]
pub struct StartupConfig {
    pub text: String,
    pub options: Options,
    pub overrides: ModeOverrides,
    /// Whether the user set the direction in `options`. If false, the direction is detected from `text`.
    pub has_direction: bool,
    /// Whether the user set the mode in `options`. If false, the mode is detected from `text`.
    pub has_mode: bool,
    pub keymap: Keymap,
    /// A fixed time to use for notes such as "expired", instead of the clock.
    pub time: Option<SystemTime>,
    /// The source path of `text`. The path's extension may determine the input's format.
    pub file: Option<PathBuf>,
}

/// The values of `--keep`, `--escape` and `--lower`, which apply to every mode.
#[derive(Default)]
pub struct ModeOverrides {
    pub keep: String,
    pub escape: String,
    pub lower: bool,
}

impl ModeOverrides {
    pub fn apply_to(&self, mode: Mode) -> Mode {
        mode.keeping(self.keep.as_bytes()).escaping(self.escape.as_bytes()).lower_hex(mode.is_lower_hex || self.lower)
    }
}

#[derive(PartialEq)]
struct ModeKey {
    revision: u64,
    direction: Direction,
    has_selection: bool,
}

pub struct Settings {
    pub keymap: Keymap,
    /// The options in effect, whether they were chosen or detected.
    options: Options,
    overrides: ModeOverrides,
    is_direction_chosen: bool,
    is_mode_chosen: bool,
    /// The editor's revision when the direction was detected from its text.
    direction_revision: Option<u64>,
    detected_mode: Memo<ModeKey, Mode>,
    time: Option<SystemTime>,
}

impl Settings {
    pub(super) fn new(config: StartupConfig) -> Self {
        Self {
            keymap: config.keymap,
            options: config.options,
            overrides: config.overrides,
            is_direction_chosen: config.has_direction,
            is_mode_chosen: config.has_mode,
            direction_revision: None,
            detected_mode: Memo::default(),
            time: config.time,
        }
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub fn overrides(&self) -> &ModeOverrides {
        &self.overrides
    }

    pub fn now(&self) -> Timestamp {
        self.time.unwrap_or_else(SystemTime::now).try_into().unwrap_or_default()
    }

    /// Returns whether the direction was detected from the current revision of `editor`.
    pub fn is_direction_detected(&self, editor: &Editor) -> bool {
        self.direction_revision == Some(editor.revision())
    }

    /// Returns whether mode `url` or `form` was detected. The next mode is then `rfc3986`.
    pub fn is_mode_detected(&self) -> bool {
        !self.is_mode_chosen && !self.options.mode.has_same_id(Mode::RFC3986)
    }

    pub(super) fn detect_direction(&mut self, editor: &Editor) {
        if !self.is_direction_chosen {
            self.options.direction = detect::detect_direction(editor.text().as_bytes());
            self.direction_revision = Some(editor.revision());
        }
    }

    pub(super) fn detect_mode(&mut self, editor: &Editor) {
        if self.is_mode_chosen {
            return;
        }
        let direction = self.options.direction;
        let key = ModeKey { revision: editor.revision(), direction, has_selection: editor.selection().is_some() };
        self.detected_mode.refresh(key, || match direction {
            Direction::Encode if editor.selection().is_some() => Mode::RFC3986,
            _ => detect::detect_mode(editor.text().as_bytes(), direction),
        });
        self.options.mode = self.overrides.apply_to(*self.detected_mode.value());
    }

    /// Returns the mode in which `text` would be decoded.
    pub(super) fn get_decode_mode(&self, text: &str) -> Mode {
        if self.is_mode_chosen {
            return self.options.mode;
        }
        self.overrides.apply_to(detect::detect_mode(text.as_bytes(), Direction::Decode))
    }

    /// Returns the options that convert a text as one value, even if the mode is `url`.
    pub(super) fn get_value_options(&self) -> Options {
        let mode = self.options.mode;
        Options {
            mode: if mode.is_whole_url() { self.overrides.apply_to(Mode::RFC3986) } else { mode },
            ..self.options
        }
    }

    pub(super) fn choose_direction(&mut self, direction: Direction) {
        self.options.direction = direction;
        self.is_direction_chosen = true;
        self.direction_revision = None;
    }

    pub(super) fn flip_direction(&mut self) {
        self.choose_direction(self.options.direction.flipped());
    }

    fn choose_mode(&mut self, mode: Mode) {
        self.options.mode = self.overrides.apply_to(mode);
        self.is_mode_chosen = true;
    }

    /// Handles the actions that change an option. Returns whether `action` is one of them.
    pub fn handle_action(&mut self, action: Action) -> bool {
        match action {
            Action::Flip => self.flip_direction(),
            Action::NextMode if self.is_mode_detected() => self.choose_mode(Mode::RFC3986),
            Action::NextMode => {
                let current = Mode::MAIN.iter().position(|mode| mode.has_same_id(self.options.mode));
                self.choose_mode(Mode::MAIN[current.map_or(0, |index| (index + 1) % Mode::MAIN.len())]);
            }
            Action::SetMode(mode) => self.choose_mode(mode),
            Action::AutomaticMode => self.is_mode_chosen = false,
            Action::SetCharset(charset) => self.options.charset = charset,
            Action::ToggleLines if self.options.framing == Framing::Lines => self.options.framing = Framing::Whole,
            Action::ToggleLines => self.options.framing = Framing::Lines,
            Action::ToggleRepeat => self.options.repeat = !self.options.repeat,
            Action::ToggleLower => {
                self.overrides.lower = !self.options.mode.is_lower_hex;
                self.options.mode = self.options.mode.lower_hex(self.overrides.lower);
            }
            _ => return false,
        }
        true
    }
}
