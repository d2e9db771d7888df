//! Detection of the initial direction, encode or decode.

use crossterm::event::KeyCode::*;
use urlix::tui::StartupConfig;

use super::screen::Screen;

#[test]
fn text_that_looks_encoded_opens_in_decode() {
    for text in ["a%20b", "M%FCller", "GET /a%2Fb HTTP/1.1", "https://a.example/?q=%D6%D0%CE%C4", "50% of a%20b%20c"] {
        Screen::new(80, 24, text).assert_shows("DECODE").assert_shows("it looks encoded");
        Screen::new(80, 24, "").paste_text(text).assert_shows("DECODE").assert_shows("it looks encoded");
    }
}

#[test]
fn other_percent_signs_open_in_encode() {
    for text in ["100%", "50%de rabais", "printf(\"%d %02x\")", "LIKE '%20%'", "https://a.example/"] {
        Screen::new(80, 24, "").paste_text(text).assert_shows("ENCODE");
    }
}

#[test]
fn paste_into_empty_input_redetects_direction() {
    Screen::new(80, 24, "a%20b").press_ctrl('l').paste_text("a b").assert_shows("ENCODE");
}

#[test]
fn appending_text_keeps_direction() {
    Screen::new(80, 24, "")
        .type_text("a%20b")
        .paste_text("%20c")
        .assert_shows("ENCODE")
        .assert_shows("already encoded. Tab decodes");
}

#[test]
fn explicit_direction_is_not_overridden() {
    Screen::new(80, 24, "").press_keys([Tab, Tab]).paste_text("a%20b").assert_shows("ENCODE");
    Screen::with_start(80, 24, StartupConfig { text: "a%20b".into(), has_direction: true, ..StartupConfig::default() })
        .assert_shows("ENCODE");
}

#[test]
fn only_first_paste_strips_one_trailing_newline() {
    Screen::new(80, 24, "").paste_text("secret\r\n").assert_input("secret").paste_text("\n").assert_input("secret\n");
    Screen::new(80, 24, "").paste_text("a\n\n").assert_input("a\n");
}
