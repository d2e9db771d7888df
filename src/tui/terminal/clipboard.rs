//! Clipboard access through the desktop, tmux, GNU screen or OSC 52, with a notice that names the method.

use std::{
    io::{self, Write},
    sync::mpsc::Sender,
    thread,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use crossterm::event::Event;

use super::{
    desktop,
    events::LoopMessage,
    multiplexer::{self, Multiplexer},
    tmux,
    tty::Tty,
};
use crate::{display::format_quantity, platform, tui::state::Notice};

/// Some terminals drop an OSC 52 sequence of more than 100,000 characters, which is this many bytes before base64.
const MAX_RELIABLE_LEN: usize = 75_000;
/// The maximum length of a copy. A longer text would block the terminal for too long.
const MAX_LEN: usize = 16 << 20;
/// The maximum payload of one device control string. GNU screen would print a longer payload as text.
const SCREEN_CHUNK_LEN: usize = 76;
const THROUGH_TMUX: &str = "as OSC 52; an outer tmux needs set-clipboard on";
const TMUX_ONLY: &str = "to tmux's buffer only";

/// Sends `text` to the clipboard through `tty`, and returns a notice of the result. If there is a desktop, `text` is
/// also copied to its clipboard, and a second notice follows through `sender`. Success notices start with `prefix`.
/// Notices about a failed or unreliable copy suggest `print_key`.
pub fn copy_text(text: &[u8], tty: Tty, print_key: &str, prefix: &str, sender: Sender<LoopMessage>) -> Notice {
    let advice = format!("{print_key} leaves and prints it.");
    if text.len() > MAX_LEN {
        return Notice::error(format!("Not copied: the text is over 16 MiB. {advice}"));
    }
    let size = format_quantity(text.len(), "byte");
    let method = send_to_terminal(text, tty);
    if platform::has_desktop()
        && let Ok(text) = str::from_utf8(text)
    {
        let suffix = method.map(|method| format!(", and sent {method}")).unwrap_or_default();
        let copied = Notice::info(format!("{prefix}Copied {size} to the desktop's clipboard{suffix}"));
        _ = desktop::copy_text(text, move || _ = sender.send(LoopMessage::Notice(copied)));
    }
    match method {
        None => Notice::error(format!("Not copied: this terminal has no clipboard. {advice}")),
        Some(TMUX_ONLY) => {
            Notice::warning(format!("{prefix}Sent {size} {TMUX_ONLY}, since tmux reaches no clipboard here"))
        }
        Some(method) if text.len() > MAX_RELIABLE_LEN => {
            Notice::warning(format!("{prefix}Sent {size} {method}; some terminals drop a copy this large. {advice}"))
        }
        Some(method) => Notice::info(format!("{prefix}Sent {size} {method}")),
    }
}

/// Writes `text` to tmux or `tty`, and returns a description of the method. No terminal confirms success.
fn send_to_terminal(text: &[u8], mut tty: Tty) -> Option<&'static str> {
    if let Some(is_forwarded) = tmux::copy_text(text) {
        return Some(if is_forwarded { "to tmux's buffer and on to the terminal" } else { TMUX_ONLY });
    }
    let sequence = format!("\x1B]52;c;{}\x07", BASE64_STANDARD.encode(text)).into_bytes();
    let (bytes, method) = match (Multiplexer::Screen.may_be_running(), Multiplexer::Tmux.may_be_running()) {
        (true, false) => (wrap_for_gnu_screen(&sequence), "through GNU screen to the terminal (OSC 52)"),
        // Either multiplexer may be running, and each ignores the sequence for the other, so both are sent.
        (true, true) => ([wrap_for_gnu_screen(&sequence), sequence].concat(), THROUGH_TMUX),
        (false, true) => (sequence, THROUGH_TMUX),
        (false, false) if multiplexer::get_terminal_name() == "linux" => return None,
        (false, false) => (sequence, "to the terminal's clipboard (OSC 52)"),
    };
    tty.write_all(&bytes).ok().map(|()| method)
}

/// Wraps `sequence` in device control strings, which GNU screen forwards to its terminal.
fn wrap_for_gnu_screen(sequence: &[u8]) -> Vec<u8> {
    sequence.chunks(SCREEN_CHUNK_LEN).flat_map(|chunk| [b"\x1BP", chunk, b"\x1B\\"].concat()).collect()
}

/// Reads the desktop's clipboard, or else tmux's buffer, on a thread. The result comes through `sender`.
pub fn request_paste(sender: Sender<LoopMessage>) {
    thread::spawn(move || {
        _ = sender.send(match read_desktop_clipboard().or_else(|message| tmux::read_buffer().ok_or(message)) {
            Ok(text) => LoopMessage::Events(vec![Event::Paste(text)], None),
            Err(message) => {
                LoopMessage::Notice(Notice::warning(format!("{message}; use the terminal's own paste key.")))
            }
        });
    });
}

fn read_desktop_clipboard() -> Result<String, &'static str> {
    if !platform::has_desktop() {
        return Err("There is no local clipboard");
    }
    desktop::read_text().map_err(|error| match error.kind() {
        io::ErrorKind::TimedOut => "The display does not answer",
        _ => "The desktop's clipboard gave no text",
    })
}
