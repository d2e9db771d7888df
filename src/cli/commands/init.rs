//! `init`: the key bindings for a shell or tmux.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Program {
    Bash,
    Zsh,
    Fish,
    Tmux,
}

impl Program {
    pub fn script(self) -> &'static str {
        match self {
            Self::Bash => include_str!("shell/init.bash"),
            Self::Zsh => include_str!("shell/init.zsh"),
            Self::Fish => include_str!("shell/init.fish"),
            Self::Tmux => include_str!("shell/init.tmux"),
        }
    }
}
