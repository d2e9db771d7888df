//! Parses keys in `--bind` notation, and formats them for display.

use std::{fmt, str::FromStr};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The code, `--bind` name and display name of each named key.
const NAMED_KEYS: [(KeyCode, &str, &str); 16] = [
    (KeyCode::Enter, "enter", "Enter"),
    (KeyCode::Tab, "tab", "Tab"),
    (KeyCode::BackTab, "shift-tab", "Shift+Tab"),
    (KeyCode::Esc, "esc", "Esc"),
    (KeyCode::Char(' '), "space", "Space"),
    (KeyCode::Backspace, "backspace", "Backspace"),
    (KeyCode::Delete, "delete", "Delete"),
    (KeyCode::Insert, "insert", "Insert"),
    (KeyCode::Left, "left", "Left"),
    (KeyCode::Right, "right", "Right"),
    (KeyCode::Up, "up", "Up"),
    (KeyCode::Down, "down", "Down"),
    (KeyCode::Home, "home", "Home"),
    (KeyCode::End, "end", "End"),
    (KeyCode::PageUp, "page-up", "PgUp"),
    (KeyCode::PageDown, "page-down", "PgDn"),
];

/// A key code with Ctrl or Alt. Shift is excluded, because it either is part of the character or extends a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
}

impl Key {
    /// Returns the character that the key inserts when it is unbound.
    pub fn character(self) -> Option<char> {
        self.code.as_char().filter(|_| self.modifiers.is_empty())
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        Self { code: event.code, modifiers: event.modifiers - KeyModifiers::SHIFT }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(notation: &str) -> Result<Self, String> {
        let (modifiers, name) = match notation.split_once('-') {
            Some(("ctrl", name)) => (KeyModifiers::CONTROL, name),
            Some(("alt", name)) => (KeyModifiers::ALT, name),
            _ => (KeyModifiers::NONE, notation),
        };
        let code = parse_key_code(name)
            .ok_or_else(|| format!("'{notation}' is not a key; write one like ctrl-e, alt-x, f9, shift-tab or q"))?;
        if modifiers == KeyModifiers::CONTROL && !supports_control_modifier(code) {
            return Err(format!("terminals cannot tell {notation} from another key"));
        }
        Ok(Self { code, modifiers })
    }
}

fn parse_key_code(name: &str) -> Option<KeyCode> {
    if let Some((code, ..)) = NAMED_KEYS.iter().find(|(_, notation, _)| *notation == name) {
        return Some(*code);
    }
    if let Ok(character) = name.parse::<char>() {
        return (!character.is_control()).then_some(KeyCode::Char(character));
    }
    let number = name.strip_prefix('f')?.parse().ok()?;
    (1..=12).contains(&number).then_some(KeyCode::F(number))
}

/// Returns whether terminals distinguish Ctrl with `code` from other keys. Ctrl+I arrives as Tab, Ctrl+M as Enter, and
/// Ctrl with most non-letters as the character alone.
fn supports_control_modifier(code: KeyCode) -> bool {
    match code {
        KeyCode::Char('i' | 'm') | KeyCode::Enter | KeyCode::Tab | KeyCode::BackTab | KeyCode::Esc => false,
        KeyCode::Char(character) => character.is_ascii_lowercase() || character == ' ',
        _ => true,
    }
}

/// Formats the key as `Ctrl+Y`, or as `^Y` with `{:#}`.
impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let is_short = formatter.alternate();
        formatter.write_str(match self.modifiers {
            KeyModifiers::CONTROL if is_short => "^",
            KeyModifiers::CONTROL => "Ctrl+",
            KeyModifiers::ALT => "Alt+",
            _ => "",
        })?;
        match (self.code, NAMED_KEYS.iter().find(|(code, ..)| *code == self.code)) {
            (KeyCode::BackTab, _) if is_short => formatter.write_str("⇧Tab"),
            (KeyCode::Left, _) if is_short => formatter.write_str("←"),
            (_, Some((.., name))) => formatter.write_str(name),
            (KeyCode::Char(letter), _) if !self.modifiers.is_empty() => {
                write!(formatter, "{}", letter.to_ascii_uppercase())
            }
            (code, _) => write!(formatter, "{code}"),
        }
    }
}
