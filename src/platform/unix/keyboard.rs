//! Reads keys and pastes from the terminal.
//!
//! crossterm's reader is not used, for four reasons. It cannot recover from a paste whose end marker is lost. It emits
//! a key's sequence as text if an ESC prefixes it. It busy-loops on a closed terminal. It also needs `poll`, which
//! macOS does not support for `/dev/tty`.
//!
//! termina 0.4's `Parser` fails the first two: it buffers a paste until the end marker, and it parses `ESC ESC [ D` as
//! Esc followed by the text `[D`.

use std::{
    fs::File,
    io::{self, Read},
    time::{Duration, Instant},
};

use crossterm::event::{Event, KeyCode, KeyModifiers};
use memchr::memmem;

use super::keys::{self, ESC, KeyToken};

const PASTE_END: &[u8] = b"\x1B[201~";
/// A command key that arrives after this idle time is treated as typed, and ends an unterminated paste.
const PASTE_TIMEOUT: Duration = Duration::from_millis(200);
/// A read of this length may be truncated by the terminal's buffer, so a trailing ESC may start a sequence.
const FULL_PACKET_LEN: usize = 1000;

pub struct Keyboard {
    terminal: File,
    parser: KeyParser,
}

impl Keyboard {
    /// Opens `/dev/tty` for reading. Pastes are truncated to `max_paste_len` bytes.
    pub fn open(max_paste_len: usize) -> io::Result<Self> {
        Ok(Self { terminal: File::open("/dev/tty")?, parser: KeyParser::new(max_paste_len) })
    }

    /// Blocks until bytes arrive, and returns the events that they complete.
    pub fn read_events(&mut self) -> io::Result<Vec<Event>> {
        let mut packet = [0; 4096];
        let start = Instant::now();
        match self.terminal.read(&mut packet) {
            Ok(0) => Err(io::Error::other("the terminal has closed")),
            Ok(len) => Ok(self.parser.feed(&packet[..len], start.elapsed() >= PASTE_TIMEOUT)),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }
}

struct KeyParser {
    /// The bytes of an incomplete event.
    pending: Vec<u8>,
    paste: Option<Vec<u8>>,
    max_paste_len: usize,
}

impl KeyParser {
    fn new(max_paste_len: usize) -> Self {
        Self { pending: Vec::new(), paste: None, max_paste_len }
    }

    fn feed(&mut self, packet: &[u8], follows_timeout: bool) -> Vec<Event> {
        let mut events = Vec::new();
        // A paste whose end marker was lost must not consume a command key, such as the one that quits.
        if follows_timeout && self.paste.is_some() && is_command_key(packet) {
            let rest = std::mem::take(&mut self.pending);
            self.add_to_paste(&rest);
            events.extend(self.end_paste());
        }
        let mut bytes = std::mem::take(&mut self.pending);
        bytes.extend_from_slice(packet);
        let mut rest = &bytes[..];
        while let Some(len) = self.parse_token(rest, packet.len() >= FULL_PACKET_LEN, &mut events) {
            rest = &rest[len..];
        }
        self.pending = rest.to_vec();
        events
    }

    /// Parses one key or chunk of a paste from `bytes` into `events`. Returns the number of bytes consumed, or `None`
    /// if more are needed. If `may_continue` is true, a trailing ESC is treated as incomplete.
    fn parse_token(&mut self, bytes: &[u8], may_continue: bool, events: &mut Vec<Event>) -> Option<usize> {
        if self.paste.is_some() {
            if let Some(end) = memmem::find(bytes, PASTE_END) {
                self.add_to_paste(&bytes[..end]);
                events.extend(self.end_paste());
                return Some(end + PASTE_END.len());
            }
            // The last bytes stay pending, since they may be the start of the end marker.
            let len = bytes.len().checked_sub(PASTE_END.len()).filter(|&len| len > 0)?;
            self.add_to_paste(&bytes[..len]);
            return Some(len);
        }
        if matches!(bytes, [ESC] | [ESC, ESC]) && may_continue {
            return None;
        }
        let (token, len) = keys::parse(bytes)?;
        match token {
            KeyToken::Key(key) => events.push(Event::Key(key)),
            KeyToken::PasteStart => self.paste = Some(Vec::new()),
            KeyToken::Unknown => {}
        }
        Some(len)
    }

    fn add_to_paste(&mut self, bytes: &[u8]) {
        if let Some(paste) = &mut self.paste {
            paste.extend_from_slice(&bytes[..bytes.len().min(self.max_paste_len - paste.len())]);
        }
    }

    fn end_paste(&mut self) -> Option<Event> {
        Some(Event::Paste(String::from_utf8_lossy_owned(self.paste.take()?)))
    }
}

/// Returns whether `packet` is exactly one key that pasted text would not contain, such as Ctrl+C.
fn is_command_key(packet: &[u8]) -> bool {
    let Some((KeyToken::Key(key), len)) = keys::parse(packet) else { return false };
    let is_text = matches!((key.code, key.modifiers), (KeyCode::Char(_), KeyModifiers::NONE));
    len == packet.len() && !is_text && !matches!(packet, b"\n" | b"\r" | b"\t")
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEvent;

    use super::*;

    fn create_key(code: KeyCode, modifiers: KeyModifiers) -> Event {
        Event::Key(KeyEvent::new(code, modifiers))
    }

    #[test]
    fn paste_is_independent_of_packet_boundaries() {
        let bytes = "\x1B[200~ü\x03\x1B[A\x1B[201~é".as_bytes();
        // A lone ESC at the very start is the Esc key.
        for split_offset in 2..bytes.len() {
            let mut parser = KeyParser::new(100);
            let events =
                [parser.feed(&bytes[..split_offset], false), parser.feed(&bytes[split_offset..], false)].concat();
            assert_eq!(
                events,
                [Event::Paste("ü\x03\x1B[A".into()), create_key(KeyCode::Char('é'), KeyModifiers::NONE)]
            );
        }
    }

    #[test]
    fn timeout_ends_paste_only_with_command_key() {
        let mut parser = KeyParser::new(100);
        for packet in ["\x1B[200~a", "b", "\r", "\x11c"] {
            assert_eq!(parser.feed(packet.as_bytes(), true), []);
        }
        let expected = [Event::Paste("ab\r\x11c".into()), create_key(KeyCode::Char('c'), KeyModifiers::CONTROL)];
        assert_eq!(parser.feed(b"\x03", true), expected);
    }

    #[test]
    fn paste_is_truncated_to_max_len() {
        assert_eq!(KeyParser::new(3).feed(b"\x1B[200~abcdefghijk\x1B[201~", false), [Event::Paste("abc".into())]);
    }

    #[test]
    fn parses_the_sequences_of_each_terminal() {
        use KeyCode::*;
        const NONE: KeyModifiers = KeyModifiers::NONE;
        for (sequences, code, modifiers) in [
            ("\x1B[A \x1BOA", Up, NONE),
            ("\x1B[H \x1BOH \x1B[1~ \x1B[7~", Home, NONE),
            ("\x1B[F \x1BOF \x1B[4~ \x1B[8~", End, NONE),
            ("\x1BOP \x1B[11~ \x1B[[A", F(1), NONE),
            ("\x1B[15~ \x1B[[E", F(5), NONE),
            ("\x1B[17~", F(6), NONE),
            ("\x1B[24~", F(12), NONE),
            ("\x1B[Z", BackTab, NONE),
            ("\x1B[1;6D", Left, KeyModifiers::CONTROL | KeyModifiers::SHIFT),
            ("\x1B[1;3D \x1B[1;9D \x1B\x1B[D \x1B\x1BOD", Left, KeyModifiers::ALT),
            ("\x1B[1;10C \x1B\x1B[c \x1B\x1B[1;2C", Right, KeyModifiers::ALT | KeyModifiers::SHIFT),
            ("\x1B[1;5D \x1BOd", Left, KeyModifiers::CONTROL),
            ("\x1B[1;5A \x1BOa", Up, KeyModifiers::CONTROL),
            ("\x1B[1;2B \x1B[b", Down, KeyModifiers::SHIFT),
            ("\x1B[1;2H \x1B[7$", Home, KeyModifiers::SHIFT),
            ("\x1B[3;5~ \x1B[3^", Delete, KeyModifiers::CONTROL),
            ("\x1B[1;6F \x1B[8@", End, KeyModifiers::CONTROL | KeyModifiers::SHIFT),
            ("\x1B\x1BOS \x1B\x1B[14~ \x1B\x1B[[D", F(4), KeyModifiers::ALT),
            ("\x1B[3;3~ \x1B\x1B[3~", Delete, KeyModifiers::ALT),
            ("\x1B\x7F", Backspace, KeyModifiers::ALT),
            ("\x19 \x1B[121;5u \x1B[27;5;121~", Char('y'), KeyModifiers::CONTROL),
        ] {
            for sequence in sequences.split(' ') {
                assert_eq!(
                    KeyParser::new(0).feed(sequence.as_bytes(), false),
                    [create_key(code, modifiers)],
                    "{sequence:?}"
                );
            }
        }
    }

    #[test]
    fn esc_is_a_key_unless_it_prefixes_a_key_sequence() {
        let esc = create_key(KeyCode::Esc, KeyModifiers::NONE);
        for (bytes, expected) in [
            ("\x1B", vec![esc.clone()]),
            ("\x1B\x1B", vec![esc.clone(), esc.clone()]),
            ("\x1B\x1Bc", vec![esc.clone(), create_key(KeyCode::Char('c'), KeyModifiers::ALT)]),
            ("\x1B\x1B\x1B[D", vec![esc.clone(), create_key(KeyCode::Left, KeyModifiers::ALT)]),
            ("\x1B\x1B[200~a\x1B[201~", vec![esc.clone(), Event::Paste("a".into())]),
        ] {
            assert_eq!(KeyParser::new(1).feed(bytes.as_bytes(), false), expected, "{bytes:?}");
        }
    }

    #[test]
    fn unknown_sequences_produce_no_event() {
        assert_eq!(KeyParser::new(0).feed(b"\x1B[?1;2c\xFF\x1B[@\x1B[99^\x1B\x1B[E", false), []);
    }

    #[test]
    fn alt_prefix_is_parsed_across_a_full_packet() {
        let sequence = b"\x1B\x1B[D";
        for split_offset in 1..sequence.len() {
            let mut parser = KeyParser::new(0);
            let full_packet = [&[b'a'; FULL_PACKET_LEN], &sequence[..split_offset]].concat();
            assert_eq!(parser.feed(&full_packet, false).len(), FULL_PACKET_LEN);
            assert_eq!(parser.feed(&sequence[split_offset..], false), [create_key(KeyCode::Left, KeyModifiers::ALT)]);
        }
    }

    #[test]
    fn truncated_sequence_does_not_consume_control_key() {
        for start in ["\x1B[", "\x1B[1;", "\x1BO", "\x1B[[", "\x1B\x1B["] {
            let events = KeyParser::new(0).feed(format!("{start}\x03").as_bytes(), false);
            assert_eq!(events, [create_key(KeyCode::Char('c'), KeyModifiers::CONTROL)], "{start:?}");
        }
    }
}
