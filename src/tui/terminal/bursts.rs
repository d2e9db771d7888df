//! Reassembles pastes. A terminal without bracketed paste sends a paste as a burst of key events.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use crate::tui::state::MAX_INPUT_LEN;

/// The minimum number of consecutive key events that is treated as a paste.
const MIN_BURST_KEY_COUNT: usize = 64;
/// These characters remain key events at a burst's start or end, since the user may type them around a paste.
const TAB_AND_ENTER: [char; 2] = ['\t', '\r'];

#[derive(Default)]
pub struct BurstDetector {
    /// The characters of the latest consecutive key events that could be pasted text.
    pending_text: String,
}

impl BurstDetector {
    pub fn is_in_burst(&self) -> bool {
        self.pending_text.chars().nth(MIN_BURST_KEY_COUNT - 1).is_some()
    }

    /// Consumes `packet`, the events of one read, and returns those that are ready. A burst is buffered until it ends.
    pub fn feed(&mut self, packet: Vec<Event>) -> Vec<Event> {
        let mut ready = Vec::new();
        for event in packet {
            match to_pasted_character(&event) {
                Some(character) => self.push(character),
                None => {
                    ready.extend(self.finish());
                    ready.push(event);
                }
            }
        }
        if !self.is_in_burst() {
            ready.extend(self.finish());
        }
        ready
    }

    fn push(&mut self, character: char) {
        if character == '\n' && self.pending_text.ends_with('\r') {
            self.pending_text.pop();
        }
        // The session rejects a longer paste, so the rest need not be stored.
        if self.pending_text.len() <= MAX_INPUT_LEN {
            self.pending_text.push(character);
        }
    }

    pub fn finish(&mut self) -> Vec<Event> {
        let is_burst = self.is_in_burst();
        let pending_text = std::mem::take(&mut self.pending_text);
        let text = pending_text.trim_matches(TAB_AND_ENTER);
        if !is_burst || text.is_empty() {
            return pending_text.chars().map(to_key_event).collect();
        }
        let start = pending_text.len() - pending_text.trim_start_matches(TAB_AND_ENTER).len();
        let mut events: Vec<_> = pending_text[..start].chars().map(to_key_event).collect();
        events.push(Event::Paste(text.into()));
        events.extend(pending_text[start + text.len()..].chars().map(to_key_event));
        events
    }
}

/// Returns the character that produces `event` in an unbracketed paste.
fn to_pasted_character(event: &Event) -> Option<char> {
    let key = event.as_key_event()?;
    match (key.code, key.modifiers - KeyModifiers::SHIFT) {
        (KeyCode::Char(character), KeyModifiers::NONE) => Some(character),
        (KeyCode::Char('j'), KeyModifiers::CONTROL) => Some('\n'),
        (KeyCode::Enter, KeyModifiers::NONE) => Some('\r'),
        (KeyCode::Tab, KeyModifiers::NONE) => Some('\t'),
        _ => None,
    }
}

fn to_key_event(character: char) -> Event {
    Event::Key(match character {
        '\n' => KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL),
        '\r' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        _ => KeyCode::Char(character).into(),
    })
}
