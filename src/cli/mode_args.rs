//! The flags that choose a mode and a charset.

use clap::Args;

use crate::{
    Charset, Mode,
    convert::{Direction, Framing, Options},
};

#[derive(Args)]
pub struct ModeArgs {
    /// rfc3986, component, uri, form, path, url, all, or a dialect [default: rfc3986]
    #[arg(short, long)]
    mode: Option<Mode>,
    /// Do not encode or decode these ASCII characters
    #[arg(long, value_name = "CHARS", value_parser = parse_ascii, allow_hyphen_values = true)]
    keep: Option<String>,
    /// Also encode or decode these ASCII characters
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    escape: Option<String>,
    /// Write hex digits in lower case
    #[arg(long)]
    lower: bool,
    /// The charset of the escaped bytes, such as latin1 or shift_jis
    #[arg(long, value_name = "LABEL", default_value = "utf-8")]
    charset: Charset,
}

pub(super) fn parse_ascii(text: &str) -> Result<String, &'static str> {
    if text.is_ascii() { Ok(text.into()) } else { Err("only ASCII characters can be left unescaped") }
}

impl ModeArgs {
    pub fn has_mode(&self) -> bool {
        self.mode.is_some()
    }

    pub fn to_overrides(&self) -> crate::tui::ModeOverrides {
        let [keep, escape] = [&self.keep, &self.escape].map(|characters| characters.clone().unwrap_or_default());
        crate::tui::ModeOverrides { keep, escape, lower: self.lower }
    }

    pub fn to_options(&self, decode: bool, lines: bool) -> Options {
        Options {
            direction: if decode { Direction::Decode } else { Direction::Encode },
            mode: self.to_overrides().apply_to(self.mode.unwrap_or_default()),
            charset: self.charset,
            framing: if lines { Framing::Lines } else { Framing::Whole },
            ..Options::default()
        }
    }
}
