//! The keys that known terminal emulators do not send with their default settings.

use std::env;

/// On macOS, Option with a letter types a character, such as `ç` for Option+C.
const OPTION_KEYS: &str = "alt-b alt-c alt-d alt-f alt-j alt-y";
const VS_CODE_KEYS: &str = "f1 f3 f5 ctrl-q";
/// The Ctrl keys that VS Code intercepts, except on macOS, where it uses Command instead. Over SSH, the client's OS is
/// unknown and is assumed not to be macOS.
const VS_CODE_CONTROL_KEYS: &str = "ctrl-p ctrl-e ctrl-g";

/// Returns lists of the keys that this terminal intercepts, in `--bind` notation.
pub fn find_intercepted_keys() -> Vec<&'static str> {
    let program = env::var("TERM_PROGRAM").unwrap_or_default();
    // Unlike `TERM_PROGRAM`, iTerm2's `LC_TERMINAL` usually passes through SSH and tmux.
    let is_iterm = env::var("LC_TERMINAL").is_ok_and(|name| name == "iTerm2");
    let is_macos = cfg!(target_os = "macos") || is_iterm || matches!(&*program, "Apple_Terminal" | "iTerm.app");
    let is_vs_code = program == "vscode";
    let lists = [(is_macos, OPTION_KEYS), (is_vs_code, VS_CODE_KEYS), (is_vs_code && !is_macos, VS_CODE_CONTROL_KEYS)];
    lists.into_iter().filter(|(applies, _)| *applies).map(|(_, keys)| keys).collect()
}
