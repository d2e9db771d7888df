//! The Encoders view.

use crossterm::event::KeyCode::*;
use ratatui::style::Modifier;
use urlix::{Mode, convert::Options, tui::StartupConfig};

use super::screen::Screen;

#[test]
fn equal_results_are_grouped_and_differences_highlighted() {
    let mut screen = Screen::new(60, 24, "a b~*");
    screen.press_keys([F(5), Down, Down]).assert_rows(
        9,
        &[
            "│> a+b%7E*                                                 ┃",
            "│    form, java-urlencoder, dotnet-webutility              ┃",
        ],
    );
    assert_eq!(screen.collect_styled_text(9, Modifier::UNDERLINED), "+%7E*");
}

#[test]
fn whatwg_modes_are_not_listed() {
    Screen::new(200, 50, "a b~*/é")
        .press_keys([F(5)])
        .assert_not_shown("whatwg")
        .press_keys([Tab])
        .assert_not_shown("whatwg");
}

#[test]
fn copy_print_and_enter_use_selected_row() {
    let mut screen = Screen::new(80, 24, "a b~*");
    assert_eq!(screen.press_keys([F(5), Down, Down]).copy_bytes(), b"a+b%7E*");
    assert_eq!(screen.print_output(), "a+b%7E*");
    assert_eq!(screen.press_keys([Enter]).assert_shows("Output").copy_bytes(), b"a+b%7E*");
}

#[test]
fn selected_row_matches_copied_text() {
    let options = Options { mode: Mode::RFC3986.keeping(b"/"), ..Options::default() };
    let mut screen = Screen::with_start(
        80,
        24,
        StartupConfig { text: "a /".into(), options, has_mode: true, ..StartupConfig::default() },
    );
    assert_eq!(screen.press_keys([F(5)]).assert_shows("> a%20/").copy_bytes(), b"a%20/");
}

#[test]
fn invalid_utf8_lists_candidate_charsets() {
    let mut screen = Screen::new(80, 36, "%D6%D0%CE%C4");
    screen.press_keys([F(7)]).assert_shows("charset Shift_JIS").assert_shows("any encoder but dotnet-httputility");
    assert_eq!(screen.press_keys([Enter]).assert_shows("GBK").copy_bytes(), "中文".as_bytes());
}
