//! The desktop clipboard. On X11 and Wayland the contents are lost when the owning process exits, so a separate owner
//! process outlives the interface. This also prevents an unresponsive display server from blocking the interface.

use std::{
    env,
    io::{self, Read, Write},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use crate::platform;

/// The time after which the display server is considered unresponsive.
const DISPLAY_TIMEOUT: Duration = Duration::from_secs(2);

/// Spawns an owner process for `text`, and calls `on_success` if it confirms that the clipboard is set.
pub fn copy_text(text: &str, on_success: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("hold-clipboard").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    platform::detach_process(&mut command);
    let mut child = command.spawn()?;
    if let Some(mut input) = child.stdin.take() {
        // A write error needs no handling: the child then never confirms.
        _ = input.write_all(text.as_bytes());
    }
    thread::spawn(move || {
        if child.stdout.take().is_some_and(|mut response| response.read_exact(&mut [0]).is_ok()) {
            on_success();
        }
        _ = child.wait();
    });
    Ok(())
}

/// Runs the owner process: sets the clipboard from stdin, confirms with one byte, and exits when the clipboard changes.
pub fn hold_clipboard() -> io::Result<()> {
    let text = io::read_to_string(io::stdin())?;
    let (mut clipboard, text) = run_with_timeout(move || {
        let mut clipboard = arboard::Clipboard::new()?;
        clipboard.set_text(&text).map(|()| (clipboard, text))
    })?;
    // The interface may have exited already.
    _ = io::stdout().write_all(b"\n");
    // This polls because arboard's `wait` never returns after the display server has disconnected.
    while platform::CLIPBOARD_NEEDS_OWNER && clipboard.get_text().is_ok_and(|current_text| current_text == text) {
        thread::sleep(DISPLAY_TIMEOUT);
    }
    Ok(())
}

pub fn read_text() -> io::Result<String> {
    run_with_timeout(|| arboard::Clipboard::new()?.get_text())
}

/// Runs `operation` on a thread, which is abandoned after [`DISPLAY_TIMEOUT`].
fn run_with_timeout<T: Send + 'static>(
    operation: impl FnOnce() -> Result<T, arboard::Error> + Send + 'static,
) -> io::Result<T> {
    let (sender, response) = mpsc::channel();
    thread::spawn(move || _ = sender.send(operation()));
    response.recv_timeout(DISPLAY_TIMEOUT).map_err(|_| io::ErrorKind::TimedOut)?.map_err(io::Error::other)
}
