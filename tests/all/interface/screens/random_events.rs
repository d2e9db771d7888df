//! Random events must not panic or render control characters, and undo must restore the empty input.

use crossterm::event::{Event, KeyCode::*, KeyModifiers};

use super::screen::{JWT, LOGIN_URL, Screen};

#[test]
fn random_keys_render_no_control_characters_and_can_be_undone() {
    let pastes = [
        LOGIN_URL,
        JWT,
        "GET /a/b?exp=1700000000&s=eyJrIjpbMSwiw6QiXX0%3D HTTP/1.1 <a href=\"/p?a=1&amp;b\">\n{\"u\":\"http:\\/\\/a.test\"}",
        "redact",
        "clean",
        "fix every",
        "猫❤️e\u{301}\u{202E}\x1B[2J\r\n",
        "%E2%82",
        "%FC%u20AC%25",
        "?a=1&a=%7B%22k%22:[1]%7D#/x?y",
        "  \n",
        "charset",
        "ﾊﾟ\u{FF9E}",
        "dialect",
    ];
    let keys = [Up, Down, Left, Right, Home, End, PageUp, PageDown, Enter, Enter, Tab, BackTab, Backspace, Delete, Esc];
    let modifiers = [
        KeyModifiers::NONE,
        KeyModifiers::NONE,
        KeyModifiers::NONE,
        KeyModifiers::SHIFT,
        KeyModifiers::CONTROL,
        KeyModifiers::ALT,
    ];
    let seed_count = std::env::var("URLIX_SEEDS").map_or(60, |count| count.parse().unwrap());
    for seed in 0..seed_count {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut screen = Screen::new(80, 24, "");
        for _ in 0..300 {
            match rng.u8(..20) {
                0 => screen.resize(rng.u16(1..130), rng.u16(1..40)),
                1 => screen.resize(rng.u16(1..12), rng.u16(1..8)),
                2..4 => _ = screen.send_event(Event::Paste(rng.choice(pastes).unwrap().into())),
                4..6 => _ = screen.press_keys([F(rng.choice([1, 2, 3, 4, 4, 4, 5, 6, 7, 8, 9, 9, 12]).unwrap())]),
                6..9 => _ = screen.press_ctrl(rng.lowercase()),
                9..12 => _ = screen.press_keys(rng.choice("adu%=&/ érmjkgGhlc".chars().collect::<Vec<_>>()).map(Char)),
                _ => _ = screen.press_with_modifiers(rng.choice(modifiers).unwrap(), rng.choice(keys).unwrap()),
            }
            let is_unsafe = |character: char| character.is_control() || character == '\u{202E}';
            assert!(
                !screen.render_buffer().content.iter().any(|cell| cell.symbol().contains(is_unsafe)),
                "seed {seed}"
            );
        }
        screen.press_keys([Esc; 8]);
        screen.resize(80, 24);
        for _ in 0..300 {
            if screen.press_ctrl('z').render_rows().concat().contains("No change is left") {
                screen.press_ctrl('r');
            }
        }
        screen.assert_input("");
    }
}
