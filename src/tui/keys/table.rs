//! The table of default key bindings.

use super::{Action, Context};

pub struct Binding {
    pub action: Action,
    pub contexts: Context,
    /// A space-separated list in `--bind` notation.
    pub keys: &'static str,
    pub title: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyGroup {
    /// Actions that only some views have.
    ViewSpecific,
    /// Actions that every view has.
    Shared,
    /// Cursor movements, which select with Shift. The menu lists neither these nor the editing keys.
    Movement,
    Editing,
}

/// Builds a table from rows of `action, contexts, keys, title;`. The contexts are flags joined with `|`, optionally
/// followed by `- FLAG` exclusions. A macro is needed because the operators of [`SecrecyContext`] are not `const`.
macro_rules! define_bindings {
    ($($action:ident, $($included:ident)|+ $(- $excluded:ident)*, $keys:literal, $title:literal;)*) => {
        &[$(Binding {
            action: Action::$action,
            contexts: Context::empty()$(.union(Context::$included))+$(.difference(Context::$excluded))*,
            keys: $keys,
            title: $title,
        }),*]
    };
}

static VIEW_SPECIFIC: &[Binding] = define_bindings! {
    Accept,          TABLE,                        "enter",     "insert the character";
    Accept,          STRUCTURE,                    "enter",     "edit the value";
    Accept,          LIST | FILTER,                "enter",     "open what is selected";
    Accept,          ENCODERS,                     "enter",     "adopt the row";
    Accept,          FIELD | NEW_URL,              "enter",     "apply the edit";
    Accept,          DIFF,                         "enter",     "show or hide escaping";
    Accept,          COUNTS,                       "enter",     "filter by the value";
    Accept,          SECRETS,                      "enter y",   "copy again";
    ToggleMask,      SECRETS,                      "space",     "mask or unmask the value";
    Accept,          MENU,                         "enter",     "run the action";
    Filter,          STRUCTURE_OR_LIST,            "/",         "filter the rows";
    ExternalEditor,  STRUCTURE,                    "e",         "edit it in $EDITOR";
    ExternalEditor,  FIELD,                        "ctrl-o",    "continue in $EDITOR";
    Add,             STRUCTURE,                    "a",         "add a parameter";
    Rename,          STRUCTURE,                    "r",         "rename the key";
    Remove,          STRUCTURE,                    "d delete",  "remove the value";
    Fold,            STRUCTURE,                    "left h",    "fold";
    Unfold,          STRUCTURE_OR_LIST,            "right l",   "unfold";
    Mark,            STRUCTURE_OR_LIST,            "m",         "mark the URL for Diff";
    Count,           STRUCTURE,                    "#",         "count its values";
    Count,           LIST,                         "#",         "count statuses or hosts";
    Flip,            CONVERT | ENCODERS,           "tab",       "encode or decode";
    NextMode,        CONVERT | TABLE | HELP,       "shift-tab", "next mode";
    Copy,            CONVERT,                      "ctrl-y",    "copy the output";
    Copy,            STRUCTURE | COUNTS,           "y ctrl-y",  "copy the value";
    Copy,            SECRETS,                      "ctrl-y",    "copy again";
    Copy,            TABLE,                        "ctrl-y",    "copy the escape";
    Copy,            ENCODERS,                     "ctrl-y",    "copy the row";
    Copy,            LIST,                         "y ctrl-y",  "copy the URL";
    Copy,            DIFF,                         "y ctrl-y",  "copy the differences";
    CopyUrl,         STRUCTURE_OR_LIST | DIFF,     "c alt-c",   "copy the URL or command";
    CopyUrl,         TEXT_INPUT - FIELD - MENU,    "alt-c",     "copy the URL or command";
    CopyRedacted,    URL_EDITORS,                  "f12 alt-y", "copy without secrets";
    Print,           CONVERT | TABLE,              "ctrl-x",    "leave and print the output";
    Print,           EDITABLE - CONVERTERS - MENU, "ctrl-x",    "leave and print the input";
    Print,           ENCODERS,                     "ctrl-x",    "leave and print the row";
    Swap,            CONVERT,                      "ctrl-r",    "edit the output";
    Focus,           CONVERT,                      "ctrl-o",    "focus the other pane";
    NextFinding,     URL_EDITORS,                  "f6 ctrl-n", "next finding";
    PreviousFinding, URL_EDITORS,                  "",          "previous finding";
    Fix,             URL_EDITORS,                  "f7",        "apply the suggested fix";
    FixAll,          URL_EDITORS,                  "",          "fix every safe finding";
    Redact,          URL_EDITORS,                  "",          "redact: mask the secrets";
    Clean,           URL_EDITORS,                  "",          "clean: remove tracking";
    Unwrap,          STRUCTURE_OR_LIST,            "u",         "unwrap redirectors";
    Unwrap,          CONVERT,                      "",          "unwrap redirectors";
    Join,            URL_EDITORS,                  "alt-j",     "join wrapped URLs";
    ExternalEditor,  CONVERT,                      "",          "edit in $EDITOR";
    SelectAll,       CONVERT,                      "",          "select all";
};

static SHARED: &[Binding] = define_bindings! {
    Paste,        EDITABLE,                  "ctrl-v",    "paste the clipboard";
    Clear,        EDITABLE,                  "ctrl-l",    "clear";
    Undo,         EDITABLE,                  "ctrl-z",    "undo";
    Redo,         EDITABLE,                  "f8",        "redo";
    ToggleLines,  VIEWS,                     "",          "line by line, on or off";
    ToggleRepeat, VIEWS,                     "",          "repeat decoding, on or off";
    ToggleLower,  VIEWS,                     "",          "hex case, upper or lower";
    Help,         TEXT_INPUT - MENU,         "f1",        "help";
    Help,         NAVIGATION,                "f1 ?",      "help";
    Menu,         VIEWS | MENU,              "f2 ctrl-p", "menu of every action";
    Table,        VIEWS,                     "f3 ctrl-t", "table of characters";
    Structure,    VIEWS,                     "f4 ctrl-s", "structure of a URL";
    Encoders,     VIEWS,                     "f5 ctrl-g", "compare the encoders";
    Diff,         VIEWS - STRUCTURE_OR_LIST, "f9",        "diff two URLs";
    Diff,         STRUCTURE_OR_LIST,         "= f9",      "diff with the marked URL";
    Convert,      VIEWS - CONVERT,           "",          "convert text";
    Back,         TEXT_INPUT,                "esc",       "go back, or cancel";
    Back,         NAVIGATION,                "esc q",     "go back";
    Quit,         ALL,                       "ctrl-q",    "leave, printing nothing";
    Cancel,       ALL,                       "ctrl-c",    "leave with status 130";
};

static MOVEMENT: &[Binding] = define_bindings! {
    Left,      TEXT_INPUT, "left ctrl-b",                "a character left";
    Right,     TEXT_INPUT, "right ctrl-f",               "a character right";
    WordLeft,  TEXT_INPUT, "ctrl-left alt-left alt-b",   "a word left";
    WordRight, TEXT_INPUT, "ctrl-right alt-right alt-f", "a word right";
    LineStart, TEXT_INPUT, "home ctrl-a",                "to the line's start";
    LineEnd,   TEXT_INPUT, "end ctrl-e",                 "to the line's end";
    Up,        TEXT_INPUT, "up",                         "a row up";
    Down,      TEXT_INPUT, "down",                       "a row down";
    PageUp,    ALL,        "page-up",                    "a page up";
    PageDown,  ALL,        "page-down",                  "a page down";
    Top,       TEXT_INPUT, "ctrl-home",                  "to the top";
    Bottom,    TEXT_INPUT, "ctrl-end",                   "to the bottom";
    Up,        NAVIGATION, "k up",                       "a row up";
    Down,      NAVIGATION, "j down",                     "a row down";
    Top,       NAVIGATION, "g home ctrl-home",           "to the first row";
    Bottom,    NAVIGATION, "G end ctrl-end",             "to the last row";
};

static EDITING: &[Binding] = define_bindings! {
    Newline,         TEXT_INPUT, "enter ctrl-j",                        "a newline";
    DeleteLeft,      TEXT_INPUT, "backspace ctrl-h",                    "delete to the left";
    DeleteRight,     TEXT_INPUT, "delete ctrl-d",                       "delete to the right";
    DeleteWordLeft,  TEXT_INPUT, "ctrl-w alt-backspace ctrl-backspace", "delete a word left";
    DeleteWordRight, TEXT_INPUT, "alt-d alt-delete ctrl-delete",        "delete a word right";
    DeleteToStart,   TEXT_INPUT, "ctrl-u",                              "delete to line start";
    DeleteToEnd,     TEXT_INPUT, "ctrl-k",                              "delete to line end";
};

impl KeyGroup {
    pub const ALL: [Self; 4] = [Self::ViewSpecific, Self::Shared, Self::Movement, Self::Editing];

    /// Returns the group's bindings that apply in any of `contexts`.
    pub fn iter_bindings(self, contexts: Context) -> impl Iterator<Item = &'static Binding> {
        [VIEW_SPECIFIC, SHARED, MOVEMENT, EDITING][self as usize]
            .iter()
            .filter(move |binding| binding.contexts.intersects(contexts))
    }

    pub fn contains(self, action: Action) -> bool {
        self.iter_bindings(Context::ALL).any(|binding| binding.action == action)
    }
}

/// Yields all default bindings. If two bindings share a key and a context, the first takes precedence.
pub fn iter_default_bindings() -> impl Iterator<Item = &'static Binding> {
    KeyGroup::ALL.into_iter().flat_map(|group| group.iter_bindings(Context::ALL))
}
