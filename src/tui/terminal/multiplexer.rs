//! Detects a terminal multiplexer, which intercepts some keys and affects clipboard access.

use std::env;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Multiplexer {
    Tmux,
    Screen,
    Zellij,
}

impl Multiplexer {
    pub const ALL: [Self; 3] = [Self::Tmux, Self::Screen, Self::Zellij];

    /// Returns whether the environment indicates this multiplexer. `TERM` is also checked, because `ssh` and `sudo`
    /// preserve it but drop the multiplexer's own variable. Both tmux and GNU screen may set `TERM` to `screen` or
    /// `screen-256color`. Only GNU screen uses names like `screen.xterm`.
    pub fn may_be_running(self) -> bool {
        let name = get_terminal_name();
        match self {
            Self::Tmux => {
                is_variable_set("TMUX") || name.starts_with("tmux") || has_ambiguous_name() && !is_variable_set("STY")
            }
            Self::Screen => {
                is_variable_set("STY")
                    || name.starts_with("screen.")
                    || has_ambiguous_name() && !is_variable_set("TMUX")
            }
            Self::Zellij => is_variable_set("ZELLIJ"),
        }
    }

    /// The keys that the multiplexer intercepts with its default settings.
    pub fn intercepted_keys(self) -> &'static str {
        match self {
            Self::Tmux => "ctrl-b",
            Self::Screen => "ctrl-a",
            Self::Zellij => "ctrl-b ctrl-g ctrl-h ctrl-n ctrl-o ctrl-p ctrl-q ctrl-s ctrl-t alt-f alt-left alt-right",
        }
    }
}

fn has_ambiguous_name() -> bool {
    let name = get_terminal_name();
    name == "screen" || name.starts_with("screen-")
}

pub fn get_terminal_name() -> String {
    env::var("TERM").unwrap_or_default()
}

pub fn is_variable_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}
