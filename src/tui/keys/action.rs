//! The actions that keys and menu items trigger.

use clap::ValueEnum;

use crate::{Charset, Mode};

/// `--bind` names each action in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Action {
    Flip,
    NextMode,
    #[value(skip)]
    SetMode(Mode),
    #[value(skip)]
    AutomaticMode,
    #[value(skip)]
    SetCharset(Charset),
    ToggleLines,
    ToggleRepeat,
    ToggleLower,

    Copy,
    CopyUrl,
    CopyRedacted,
    Paste,
    Swap,
    Clear,
    Undo,
    Redo,
    SelectAll,
    Focus,
    NextFinding,
    PreviousFinding,
    Fix,
    FixAll,
    Redact,
    Clean,
    Unwrap,
    Join,
    ExternalEditor,

    /// Acts on the selected row or the open field, as Enter does.
    Accept,
    Fold,
    Unfold,
    Add,
    Rename,
    Remove,
    Filter,
    Mark,
    Count,
    ToggleMask,

    Convert,
    Structure,
    Table,
    Encoders,
    Diff,
    Help,
    Menu,
    Back,
    Print,
    Quit,
    Cancel,

    Left,
    Right,
    WordLeft,
    WordRight,
    LineStart,
    LineEnd,
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,

    Newline,
    DeleteLeft,
    DeleteRight,
    DeleteWordLeft,
    DeleteWordRight,
    DeleteToStart,
    DeleteToEnd,
}

impl Action {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// Returns the signed number of rows that the action moves down, where `page` is the number of rows per page.
    /// `isize::MIN` and `isize::MAX` mean the first and the last row.
    pub fn row_delta(self, page: usize) -> Option<isize> {
        let page = page.max(1).cast_signed();
        match self {
            Self::Up => Some(-1),
            Self::Down => Some(1),
            Self::PageUp => Some(-page),
            Self::PageDown => Some(page),
            Self::Top => Some(isize::MIN),
            Self::Bottom => Some(isize::MAX),
            _ => None,
        }
    }
}
