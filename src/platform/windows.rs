//! The platform's functions on Windows.

use std::{
    ffi::OsStr,
    fs::File,
    io,
    os::windows::process::CommandExt,
    path::Path,
    process::{Child, Command},
    time::Duration,
};

use crossterm::event::{self, Event, KeyCode, KeyModifiers};
use tempfile::TempDir;

use super::signal::Signal;

/// Windows stores the clipboard's text itself, so no owner process is needed.
pub const CLIPBOARD_NEEDS_OWNER: bool = false;

pub fn open_terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("CONOUT$")
}

pub fn has_desktop() -> bool {
    std::env::var_os("SSH_CONNECTION").is_none()
}

/// Does nothing. On Windows, a child process outlives its parent by default.
pub fn detach_process(_: &mut Command) {}

/// Does nothing. On Windows, Ctrl+C and resizes arrive as console events.
pub fn watch_signals(_: impl FnMut(Signal) -> bool + Send + 'static) -> io::Result<()> {
    Ok(())
}

pub const DEFAULT_EDITOR: &str = "notepad";

/// Creates a temporary directory in the user's profile, which other users cannot read.
pub fn create_private_directory() -> io::Result<TempDir> {
    TempDir::with_prefix("urlix-")
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

/// Starts `command` on the console. `command` is a line for `cmd`, which removes the outer quotes because of `/S`.
pub fn spawn_editor(command: &OsStr, path: &Path, _can_suspend: bool) -> io::Result<Child> {
    let mut shell = Command::new("cmd");
    shell.env("URLIX_FILE", path).raw_arg(format!(r#"/S /C "{} "%URLIX_FILE%"""#, command.display()));
    let input = File::options().read(true).write(true).open("CONIN$")?;
    shell.stdin(input).stdout(open_terminal()?).stderr(open_terminal()?).spawn()
}

/// Does nothing. The editor process is terminated only in response to a Unix signal, which Windows does not have.
pub fn terminate_process(_process_id: u32) {}

pub struct Keyboard;

impl Keyboard {
    /// Ignores `_max_paste_len`, because the console sends a paste as separate key events.
    pub fn open(_max_paste_len: usize) -> io::Result<Self> {
        Ok(Self)
    }

    /// Blocks until an event arrives, and returns it with any others that are queued.
    pub fn read_events(&mut self) -> io::Result<Vec<Event>> {
        let mut events = vec![event::read()?];
        while events.len() < 4096 && event::poll(Duration::ZERO)? {
            events.push(event::read()?);
        }
        // The console reports a key's release as well as its press.
        events.retain(|event| !event.is_key_release());
        Ok(events.into_iter().map(remove_alt_gr).collect())
    }
}

/// Removes the Ctrl and Alt modifiers from `event` if they represent AltGr, which the console reports as both.
fn remove_alt_gr(mut event: Event) -> Event {
    const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);
    if let Event::Key(key) = &mut event
        && key.modifiers.contains(ALT_GR)
        && matches!(key.code, KeyCode::Char(typed) if !typed.is_ascii_alphabetic())
    {
        key.modifiers -= ALT_GR;
    }
    event
}
