//! The editor.

use crossterm::event::{Event, KeyCode::*, KeyModifiers};

use super::screen::Screen;

#[test]
fn readline_keys_edit_graphemes_and_selections() {
    let mut screen = Screen::new(40, 12, "one two 🇩🇪");
    screen
        .press_keys([Backspace])
        .assert_input("one two ")
        .press_ctrl('w')
        .assert_input("one ")
        .press_ctrl('j')
        .type_text("x/y")
        .press_ctrl('a')
        .press_ctrl('d');
    screen
        .assert_input("one \n/y")
        .press_ctrl('k')
        .assert_input("one \n")
        .press_keys([Up])
        .press_ctrl('e')
        .press_ctrl('u')
        .assert_input("\n")
        .press_ctrl('z');
    screen.press_with_modifiers(KeyModifiers::SHIFT | KeyModifiers::CONTROL, Left).type_text("1").assert_input("1\n");
}

#[test]
fn up_moves_by_screen_row_in_long_line() {
    let mut screen = Screen::new(42, 12, &"a".repeat(100_000));
    screen.press_ctrl('e').press_keys([Up]).type_text("é").assert_shows("aéa").assert_shows("%C3%A9").press_ctrl('k');
    assert_eq!(screen.app.input(), "a".repeat(100_000 - 40) + "é");
}

#[test]
fn clear_swap_and_paste_are_undone() {
    let mut screen = Screen::new(80, 24, "a\rb");
    screen
        .send_event(Event::Paste("\t\r\n\r\x1B[A".into()))
        .assert_input("a\rb\t\n\n\x1B[A")
        .press_ctrl('z')
        .assert_input("a\rb");
    screen
        .press_ctrl('r')
        .assert_input("a%0Db")
        .assert_shows("DECODE")
        .press_ctrl('l')
        .assert_input("")
        .type_text("typed")
        .press_ctrl('z')
        .press_ctrl('z');
    screen
        .assert_input("a%0Db")
        .press_ctrl('z')
        .assert_input("a\rb")
        .assert_shows("ENCODE")
        .run_menu_entry("redo")
        .assert_input("a%0Db")
        .assert_shows("DECODE");
}

#[test]
fn shift_selects_across_rows() {
    let mut screen = Screen::new(40, 12, "ab\ncd\nef");
    screen
        .press_with_modifiers(KeyModifiers::SHIFT, Up)
        .press_with_modifiers(KeyModifiers::SHIFT, Left)
        .press_keys([Delete])
        .assert_input("ab\nc");
}

#[test]
fn editing_key_returns_focus_to_input() {
    let mut screen = Screen::new(40, 12, "ab");
    screen.press_ctrl('o').press_keys([Home]).type_text("c").press_keys([Home]).type_text("d").assert_input("dabc");
}

#[test]
fn undo_returns_cursor_to_where_the_deletion_started() {
    let mut screen = Screen::new(40, 12, "abc def");
    screen.press_keys([Home]).press_ctrl('k').press_ctrl('z').type_text("1").assert_input("1abc def");
    screen.press_keys([Delete]).press_ctrl('z').type_text("2").assert_input("12abc def");
    screen.press_keys([End, Backspace]).press_ctrl('z').type_text("3").assert_input("12abc def3");
}

#[test]
fn vertical_movement_keeps_its_column_across_a_short_line() {
    let mut screen = Screen::new(40, 20, "first line\nab\nthird line");
    screen.press_keys([Left, Up, Up]).type_text("1").assert_input("first lin1e\nab\nthird line");
    screen.press_keys([Down, Left, Down]).type_text("2").assert_input("first lin1e\nab\nt2hird line");
}
