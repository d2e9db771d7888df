//! The states in which text in mixed scripts is edited. `terminal` and `screens` time the same states.

use fastrand::Rng;
use urlix::Mode;

use crate::inputs::{self, Generator, generate_mixed_scripts};

/// Each entry is a label, an input length in bytes and the latency budget per key in seconds.
pub const SIZES: [(&str, usize, f64); 3] =
    [("2 KB", 2000, 1e-3), ("100 KB", 100_000, 1.5e-3), ("1 MiB", (1 << 20) - 200, 4e-3)];

#[derive(Clone, Copy)]
pub enum Key {
    CtrlEnd,
    CtrlR,
    Down,
    End,
    Enter,
    F4,
    PageUp,
    Right,
}

pub struct EditingState {
    pub name: &'static str,
    pub text: String,
    /// The keys that lead to the state after `text` is opened.
    pub setup: &'static [Key],
    /// A text that the screen shows only in this state.
    pub caption: &'static str,
}

/// Returns the states for an input of about `len` bytes.
pub fn generate_states(rng: &mut Rng, len: usize) -> [EditingState; 5] {
    use Key::*;
    const PREFIX: &str = "https://a.example/?q=";
    // An output of `generator` is never truncated, since that could split an escape.
    let mut generate_value = |generator: Generator| {
        let mut value = String::new();
        while value.len() < len - 100 {
            value += &generator(rng);
        }
        value
    };
    let words = generate_value(generate_mixed_scripts);
    let link = PREFIX.to_owned() + &generate_value(|rng| encode(&generate_mixed_scripts(rng)));
    let members = generate_value(|rng| {
        encode(&format!(r#""{}":"{}","#, inputs::generate_token(rng), generate_mixed_scripts(rng)))
    });
    let json_link = format!("{PREFIX}%7B{}%7D", members.trim_end_matches("%2C"));
    let state = |name, text, setup, caption| EditingState { name, text, setup, caption };
    [
        state("Convert, mixed scripts", words.clone(), &[CtrlEnd, PageUp], "Input"),
        state("Convert, a typed URL", format!("{PREFIX}{words}"), &[CtrlEnd, PageUp], "a working URL"),
        state("Convert, a link as decoded text", link.clone(), &[CtrlR, CtrlEnd, PageUp], "your link"),
        state("Structure, the value editor", link, &[F4, End, Enter, PageUp], "Value of q"),
        state(
            "Structure, the JSON editor",
            json_link,
            &[F4, Down, Down, Down, Down, Enter, Down, Right, Right, Right],
            "Value of q",
        ),
    ]
}

fn encode(text: &str) -> String {
    urlix::encode(text, Mode::RFC3986).into()
}
