//! The interface's I/O: the terminal, keyboard input, signals and the clipboard.

mod backend;
mod bursts;
pub mod clipboard;
mod desktop;
mod emulator;
pub mod events;
mod external_editor;
mod multiplexer;
mod screen;
mod tmux;
mod tty;

pub use self::{
    desktop::hold_clipboard,
    emulator::find_intercepted_keys,
    events::LoopMessage,
    external_editor::ExternalEditor,
    multiplexer::Multiplexer,
    screen::{Screen, run_on_alternate_screen},
    tty::Tty,
};
