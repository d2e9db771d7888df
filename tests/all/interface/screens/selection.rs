//! A selection limits the conversion.

use crossterm::event::{KeyCode::*, KeyModifiers};

use super::screen::Screen;

fn select_left(screen: &mut Screen, character_count: usize) -> &mut Screen {
    (0..character_count).fold(screen, |screen, _| screen.press_with_modifiers(KeyModifiers::SHIFT, Left))
}

#[test]
fn output_is_whole_input_with_selection_converted() {
    let mut screen = Screen::new(80, 24, "open R&D now");
    select_left(screen.press_keys([Left; 4]), 3).assert_shows("only the selection is encoded");
    assert_eq!(screen.copy_bytes(), b"open R%26D now");
    assert_eq!(screen.print_output(), "open R%26D now");
}

#[test]
fn selection_in_url_is_one_value() {
    let mut screen = Screen::new(80, 24, "https://a.example/?to=/a b?x=1");
    assert_eq!(select_left(&mut screen, 8).copy_bytes(), b"https://a.example/?to=%2Fa%20b%3Fx%3D1");
    assert_eq!(
        select_left(screen.press_keys([End]).run_menu_entry("mode url"), 4).copy_bytes(),
        b"https://a.example/?to=/a b%3Fx%3D1"
    );
}

#[test]
fn swap_applies_selection_and_keeps_direction() {
    let mut screen = Screen::new(80, 24, "a/b c&d");
    select_left(&mut screen, 3).press_ctrl('r').assert_input("a/b c%26d").assert_shows("ENCODE").press_keys([Left; 6]);
    select_left(&mut screen, 3)
        .press_ctrl('r')
        .assert_input("a%2Fb c%26d")
        .press_ctrl('z')
        .press_ctrl('z')
        .assert_input("a/b c&d")
        .assert_shows("ENCODE");
}

#[test]
fn selection_is_decoded_alone() {
    assert_eq!(select_left(&mut Screen::new(80, 24, "a%20b%20c"), 4).copy_bytes(), b"a%20b c");
}
