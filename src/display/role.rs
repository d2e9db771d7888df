//! Semantic text styles, and detection of colour support.

use anstyle::AnsiColor;

use crate::findings::Severity;

/// The semantic role of a span of text, which determines its style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Strong,
    Faint,
    Escape,
    Delimiter,
    Label,
    Difference,
    Alert(Severity),
}

impl Role {
    /// Returns the role's style. Only palette colours are used, so that the terminal's theme keeps the text readable.
    /// Bold selects a colour's bright variant, and only bright red is readable on a light background.
    pub fn style(self) -> anstyle::Style {
        let plain = anstyle::Style::new();
        match self {
            Self::Plain => plain,
            Self::Strong => plain.bold(),
            Self::Faint => plain.dimmed(),
            Self::Escape | Self::Alert(Severity::Note) => AnsiColor::Cyan.on_default(),
            Self::Delimiter => AnsiColor::Magenta.on_default(),
            Self::Label => AnsiColor::Green.on_default(),
            Self::Difference => AnsiColor::Magenta.on_default().underline(),
            Self::Alert(Severity::Error) => AnsiColor::Red.on_default().bold(),
            Self::Alert(Severity::Warning) => AnsiColor::Yellow.on_default(),
        }
    }
}

/// Returns false if `NO_COLOR` is non-empty (<https://no-color.org>) or `TERM` is `dumb`.
pub fn is_colour_enabled() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) && !is_dumb_terminal()
}

pub fn is_dumb_terminal() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}
