//! The platform's functions on Linux, macOS and other Unix systems.

mod editor;
mod keyboard;
mod keys;

use std::{env, fs::File, io, os::unix::process::CommandExt, process::Command, thread};

use signal_hook::{consts::*, iterator::Signals, low_level::emulate_default_handler};

pub use self::{editor::*, keyboard::Keyboard};
use super::signal::Signal;

/// Whether the clipboard's owner process must keep running. X11 and Wayland request the text from it on each paste.
pub const CLIPBOARD_NEEDS_OWNER: bool = !cfg!(target_os = "macos");

/// The environment variables that a process needs to start and to connect to the display server.
const DISPLAY_VARIABLES: [&str; 6] =
    ["DISPLAY", "XAUTHORITY", "HOME", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "LD_LIBRARY_PATH"];

pub fn open_terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

pub fn has_desktop() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") || cfg!(target_os = "macos") && !is_set("SSH_CONNECTION")
}

/// Configures `command` to outlive the terminal. The child runs in `/`, so that it keeps no directory in use. Most of
/// its environment is cleared, since it may contain secrets: the shell's key binding stores the whole command line
/// there.
pub fn detach_process(command: &mut Command) {
    let variables = env::vars_os().filter(|(name, _)| DISPLAY_VARIABLES.iter().any(|needed| name == needed));
    command.env_clear().envs(variables).current_dir("/").process_group(0);
}

/// Calls `handle` for each signal on a separate thread. If `handle` returns true, the signal's default action runs.
pub fn watch_signals(mut handle: impl FnMut(Signal) -> bool + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH])?;
    thread::spawn(move || {
        for number in signals.forever() {
            let signal = match number {
                SIGINT | SIGQUIT => Signal::Interrupt,
                SIGTSTP => Signal::Suspend,
                SIGCONT => Signal::Continue,
                SIGWINCH => Signal::Resize,
                _ => Signal::Terminate,
            };
            if handle(signal) {
                _ = emulate_default_handler(number);
            }
        }
    });
    Ok(())
}
