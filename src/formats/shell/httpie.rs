//! Finds the request URL in an HTTPie or xh command: `http [FLAGS] [METHOD] URL [ITEM]...`

use super::prompt::get_program_name;

const PROGRAMS: [&str; 3] = ["http", "https", "xh"];

/// The flags of either program whose value is the next word.
#[rustfmt::skip]
const VALUE_FLAGS: &[&str] = &[
    "-a", "--auth", "-A", "--auth-type", "--bearer", "--boundary", "--cert", "--cert-key", "--cert-key-pass",
    "--ciphers", "--default-scheme", "--format-options", "-P", "--history-print", "--http-version", "--interface",
    "--max-headers", "--max-redirects", "-o", "--output", "--pretty", "-p", "--print", "--proxy", "--raw", "--resolve",
    "--response-charset", "--response-mime", "--session", "--session-read-only", "--ssl", "-s", "--style", "--timeout",
    "--verify",
];

/// The state of the search: the expected role of the next word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UrlSearch {
    /// The program is not HTTPie or xh, or the URL has been found.
    Inactive,
    Argument,
    FlagValue,
}

impl UrlSearch {
    /// The state after a command's first word.
    pub fn from_program(word: &[u8]) -> Self {
        let is_httpie = PROGRAMS.iter().any(|name| name.as_bytes() == get_program_name(word));
        if is_httpie { Self::Argument } else { Self::Inactive }
    }

    /// Consumes `word`, and returns whether it is the requested URL.
    pub fn feed_word(&mut self, word: &[u8]) -> bool {
        let is_method = word != b"localhost" && word.iter().all(u8::is_ascii_alphabetic);
        match self {
            Self::FlagValue => *self = Self::Argument,
            Self::Argument if VALUE_FLAGS.iter().any(|flag| flag.as_bytes() == word) => *self = Self::FlagValue,
            Self::Argument if !word.starts_with(b"-") && !is_method => {
                *self = Self::Inactive;
                return true;
            }
            Self::Argument | Self::Inactive => {}
        }
        false
    }
}
