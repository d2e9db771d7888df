//! Parses the key sequences of xterm, and their variants in rxvt, PuTTY and the Linux console.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub const ESC: u8 = 0x1B;
/// The maximum number of parameter bytes in a key's control sequence.
const MAX_PARAMETER_LEN: usize = 32;

pub enum KeyToken {
    Key(KeyEvent),
    PasteStart,
    Unknown,
}

impl KeyToken {
    fn from_code(code: impl Into<Option<KeyCode>>) -> Self {
        code.into().map_or(Self::Unknown, |code| Self::Key(code.into()))
    }

    fn from_char(character: char) -> Self {
        let from_control = |letter| Self::from_code(KeyCode::Char(letter)).with_modifiers(KeyModifiers::CONTROL);
        match character {
            '\r' => Self::from_code(KeyCode::Enter),
            '\t' => Self::from_code(KeyCode::Tab),
            '\x1B' => Self::from_code(KeyCode::Esc),
            '\x7F' => Self::from_code(KeyCode::Backspace),
            '\0' => from_control(' '),
            '\x01'..='\x1A' => from_control(char::from(character as u8 - 1 + b'a')),
            '\x1C'..='\x1F' => Self::Unknown,
            _ => Self::from_code(KeyCode::Char(character)),
        }
    }

    /// Returns the key whose sequence ends in `letter`.
    fn from_final_byte(letter: u8) -> Self {
        Self::from_code(match letter {
            b'A' => KeyCode::Up,
            b'B' => KeyCode::Down,
            b'C' => KeyCode::Right,
            b'D' => KeyCode::Left,
            b'F' => KeyCode::End,
            b'H' => KeyCode::Home,
            b'P'..=b'S' => KeyCode::F(letter - b'P' + 1),
            b'Z' => KeyCode::BackTab,
            _ => return Self::Unknown,
        })
    }

    /// Returns the key whose sequence is `ESC [ number ~`.
    fn from_number(number: u32) -> Self {
        const FUNCTION_KEYS: [u32; 12] = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24];
        Self::from_code(match number {
            1 | 7 => Some(KeyCode::Home),
            2 => Some(KeyCode::Insert),
            3 => Some(KeyCode::Delete),
            4 | 8 => Some(KeyCode::End),
            5 => Some(KeyCode::PageUp),
            6 => Some(KeyCode::PageDown),
            _ => FUNCTION_KEYS.iter().position(|&known| known == number).map(|index| KeyCode::F(index as u8 + 1)),
        })
    }

    fn with_modifiers(mut self, modifiers: KeyModifiers) -> Self {
        if let Self::Key(key) = &mut self {
            key.modifiers |= modifiers;
        }
        self
    }
}

/// Parses the first token, and returns it with its length. Returns `None` if the token is incomplete.
pub fn parse(bytes: &[u8]) -> Option<(KeyToken, usize)> {
    match bytes {
        [] | [ESC, b'O'] | [ESC, b'[', b'['] => None,
        [ESC, ESC, b'[' | b'O', ..] => parse_alt_prefix(bytes),
        [ESC] | [ESC, ESC, ..] => Some((KeyToken::from_code(KeyCode::Esc), 1)),
        [ESC, b'[', b'[', letter @ b'A'..=b'E', ..] => Some((KeyToken::from_code(KeyCode::F(letter - b'A' + 1)), 4)),
        [ESC, b'[', letter @ b'a'..=b'd', ..] => Some((decode_rxvt_arrow(*letter, KeyModifiers::SHIFT), 3)),
        [ESC, b'O', letter @ b'a'..=b'd', ..] => Some((decode_rxvt_arrow(*letter, KeyModifiers::CONTROL), 3)),
        [ESC, b'[', rest @ ..] => parse_control_sequence(rest).map(|(token, len)| (token, len + 2)),
        [ESC, b'O', letter @ b'@'..=b'~', ..] => Some((KeyToken::from_final_byte(*letter), 3)),
        [ESC, b'O', ..] => Some((KeyToken::Unknown, 2)),
        [ESC, ..] => parse_alt_prefix(bytes),
        _ => parse_character(bytes),
    }
}

/// Parses an ESC and the key after it as that key with Alt. Before a paste, the ESC is the Esc key.
fn parse_alt_prefix(bytes: &[u8]) -> Option<(KeyToken, usize)> {
    Some(match parse(&bytes[1..])? {
        (KeyToken::PasteStart, _) => (KeyToken::from_code(KeyCode::Esc), 1),
        (token, len) => (token.with_modifiers(KeyModifiers::ALT), len + 1),
    })
}

fn parse_character(bytes: &[u8]) -> Option<(KeyToken, usize)> {
    let head = &bytes[..bytes.len().min(4)];
    if let Some(character) = head.utf8_chunks().next()?.valid().chars().next() {
        return Some((KeyToken::from_char(character), character.len_utf8()));
    }
    let invalid_len = str::from_utf8(head).err()?.error_len()?;
    Some((KeyToken::Unknown, invalid_len))
}

/// Parses the `bytes` after `ESC [`: numeric parameters separated by `;`, and a final byte.
fn parse_control_sequence(bytes: &[u8]) -> Option<(KeyToken, usize)> {
    let len = bytes.iter().take(MAX_PARAMETER_LEN).take_while(|byte| matches!(byte, b'0'..=b'?')).count();
    let final_byte = *bytes.get(len)?;
    if !final_byte.is_ascii_graphic() {
        return Some((KeyToken::Unknown, len));
    }
    let parameters = String::from_utf8_lossy(&bytes[..len]);
    let numbers: Vec<u32> = parameters.split(';').map(|number| number.parse().unwrap_or(0)).collect();
    let token = match (final_byte, &numbers[..]) {
        (b'~', [200]) => KeyToken::PasteStart,
        (b'~', &[27, _, code]) | (b'u', &[code @ 1..=u32::MAX, ..]) => {
            char::from_u32(code).map_or(KeyToken::Unknown, KeyToken::from_char)
        }
        (b'~', &[number, ..]) => KeyToken::from_number(number),
        // rxvt encodes the modifiers in the final byte.
        (b'$', &[number]) => KeyToken::from_number(number).with_modifiers(KeyModifiers::SHIFT),
        (b'^', &[number]) => KeyToken::from_number(number).with_modifiers(KeyModifiers::CONTROL),
        (b'@', &[number]) => KeyToken::from_number(number).with_modifiers(KeyModifiers::CONTROL | KeyModifiers::SHIFT),
        _ => KeyToken::from_final_byte(final_byte),
    };
    let modifiers = decode_modifiers(numbers.get(1).copied().unwrap_or(1));
    Some((token.with_modifiers(modifiers), len + 1))
}

/// Decodes an arrow key with `modifiers`, which rxvt sends as the arrow's final `letter` in lowercase.
fn decode_rxvt_arrow(letter: u8, modifiers: KeyModifiers) -> KeyToken {
    KeyToken::from_final_byte(letter.to_ascii_uppercase()).with_modifiers(modifiers)
}

/// Decodes xterm's modifier `number`, which is 1 plus a bit mask. Mask 8 is Meta, which iTerm2 sends for Option.
fn decode_modifiers(number: u32) -> KeyModifiers {
    let bits = [(1, KeyModifiers::SHIFT), (2 | 8, KeyModifiers::ALT), (4, KeyModifiers::CONTROL)];
    bits.into_iter().filter(|(bit, _)| number.saturating_sub(1) & bit != 0).map(|(_, modifier)| modifier).collect()
}
