//! Quoting a word so that the shell does not interpret it.

use super::kind::Shell;
use crate::{codec::set::ALPHANUMERIC, text::unicode};

/// Returns a word that `shell` parses as exactly `bytes`, and that contains no literal control character.
pub fn quote_word(bytes: &[u8], shell: Shell) -> String {
    let is_plain = |byte: &u8| ALPHANUMERIC.with(b"-._/:@+,%").contains(*byte);
    if bytes.first().is_some_and(|&first| first != b'%') && bytes.iter().all(is_plain) {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let escape_as_hex = |bytes: &[u8]| -> String {
        let escape_byte =
            |byte| if shell == Shell::Fish { format!("'\\X{byte:02x}'") } else { format!("'$'\\x{byte:02x}''") };
        bytes.iter().map(escape_byte).collect()
    };
    let mut word = String::from("'");
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            word += &match character {
                '\'' => r"'\''".into(),
                // History expansion in bash has its own quoting rules.
                '!' if shell != Shell::Fish => r"'\!'".into(),
                '\\' if shell == Shell::Fish => r"\\".into(),
                _ if character.is_control() || unicode::is_terminal_unsafe(character) => {
                    escape_as_hex(character.to_string().as_bytes())
                }
                _ => character.to_string(),
            };
        }
        word += &escape_as_hex(chunk.invalid());
    }
    word + "'"
}
