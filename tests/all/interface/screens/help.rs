//! The Help view.

use crossterm::event::KeyCode::*;

use super::screen::{LOGIN_URL, Screen};

#[test]
fn help_starts_with_keys_of_active_view() {
    Screen::new(80, 24, LOGIN_URL).press_keys([F(4), F(1)]).assert_rows(
        1,
        &[
            concat!(
                "╭ Help for Structure ───────────────────────────────────────────── urlix ",
                env!("CARGO_PKG_VERSION"),
                " ╮"
            ),
            "│ Enter      edit the value              F7         apply the suggested fix    │",
            "│ /          filter the rows             u          unwrap redirectors         │",
        ],
    );
}

#[test]
fn closing_help_restores_view_state() {
    for return_key in [Esc, F(1)] {
        Screen::new(80, 24, LOGIN_URL)
            .press_keys([F(4), Down, Enter])
            .type_text("x")
            .press_keys([F(1), return_key])
            .assert_shows("id.examplex");
    }
}

#[test]
fn help_lists_keys_and_modes_before_editing_keys() {
    let mut screen = Screen::new(80, 24, "");
    screen
        .press_keys([F(1)])
        .assert_shows("Ctrl+Q")
        .assert_shows("rfc3986")
        .assert_shows("every byte")
        .press_keys([PageDown])
        .assert_shows("Home, Ctrl+A")
        .assert_shows("Hold Shift");
}
