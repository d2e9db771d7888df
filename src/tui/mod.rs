//! The full-screen interface. Each module imports only those before it in this list: `memo`, `keys`, `glyphs`,
//! `editor`, `widgets`, `state`, `views`, `bars`, `app`, `terminal`, `run`.

mod app;
mod bars;
mod editor;
mod glyphs;
mod keys;
mod memo;
mod run;
mod state;
mod terminal;
mod views;
mod widgets;

pub use self::{
    app::App,
    keys::{Action, Binds, Keymap, ListedKey, list_default_keys},
    run::{PipeReceiver, run},
    state::{EditorRequest, Effect, Exit, MAX_INPUT_LEN, ModeOverrides, Printout, StartupConfig},
    terminal::{Multiplexer, Screen, Tty, find_intercepted_keys, hold_clipboard, run_on_alternate_screen},
    widgets::Theme,
};
