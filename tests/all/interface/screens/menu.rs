//! The menu.

use crossterm::event::KeyCode::*;

use super::screen::Screen;

#[test]
fn menu_filters_entries_and_shows_keys() {
    Screen::new(40, 12, "").press_keys([F(2)]).type_text("copy").assert_rows(
        1,
        &[
            "╭ Menu ────────────────────────────────╮",
            "│ > copy                               │",
            "│ copy the output               Ctrl+Y │",
        ],
    );
}

#[test]
fn menu_options_are_shown_and_applied() {
    let mut screen = Screen::new(100, 24, "ü\n~");
    screen
        .run_menu_entry("java-url")
        .run_menu_entry("latin1")
        .run_menu_entry("line by")
        .run_menu_entry("hex case")
        .run_menu_entry("repeat");
    screen.assert_shows("windows-1252  lines  repeat  lower  ENCODE").assert_shows("Output ─ java-urlencoder ─");
    assert_eq!(screen.press_keys([BackTab]).print_output(), "%fc\n~");
}

#[test]
fn unmappable_character_prevents_printing() {
    let mut screen = Screen::new(80, 24, "猫");
    assert_eq!(
        screen
            .run_menu_entry("latin1")
            .assert_shows("windows-1252 has no 猫")
            .press_ctrl('x')
            .assert_shows("The input cannot be converted")
            .effect,
        None
    );
}

#[test]
fn menu_reports_filter_without_matches() {
    Screen::new(80, 24, "").press_keys([F(2)]).type_text("zzz").assert_shows("│ No action matches.");
}
