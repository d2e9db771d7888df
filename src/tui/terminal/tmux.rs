//! Copying and pasting through the `tmux` command. By default tmux does not forward a program's OSC 52.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use super::multiplexer::is_variable_set;

/// Copies `text` to tmux's buffer. Returns whether tmux forwarded `text` to the terminal, or `None` outside tmux.
pub fn copy_text(text: &[u8]) -> Option<bool> {
    // `-w` requires tmux 3.2.
    if run_command(&["load-buffer", "-w", "-"], text).is_some() {
        return Some(can_set_clipboard().unwrap_or(false));
    }
    run_command(&["load-buffer", "-"], text).map(|_| false)
}

pub fn read_buffer() -> Option<String> {
    run_command(&["save-buffer", "-"], b"").filter(|text| !text.is_empty())
}

/// Returns whether the terminal has the clipboard capability `Ms`. `load-buffer -w` succeeds even without it.
fn can_set_clipboard() -> Option<bool> {
    let client = run_command(&["display-message", "-p", "#{client_name}"], b"")?;
    let client = Some(client.trim_end()).filter(|name| !name.is_empty())?;
    Some(run_command(&["show-messages", "-T", "-t", client], b"")?.contains(" Ms: (string) "))
}

/// Runs tmux with `arguments` and with `input` on stdin. Returns its stdout if it succeeds.
fn run_command(arguments: &[&str], input: &[u8]) -> Option<String> {
    if !is_variable_set("TMUX") {
        return None;
    }
    let mut command = Command::new("tmux");
    let mut tmux =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    // A write error is reflected in tmux's exit status.
    _ = tmux.stdin.take()?.write_all(input);
    let output = tmux.wait_with_output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}
