//! The header and the key bar.

use crossterm::event::KeyCode::*;
use ratatui::style::{Color, Modifier};
use urlix::tui::{Keymap, Multiplexer, StartupConfig};

use super::screen::{LOGIN_URL, Screen};

#[test]
fn header_highlights_active_view() {
    assert_eq!(Screen::new(80, 24, "").press_keys([F(3)]).collect_styled_text(0, Modifier::REVERSED), " Table ");
}

#[test]
fn header_shows_mode_and_direction_only_where_applicable() {
    let mut screen = Screen::new(80, 24, LOGIN_URL);
    screen
        .press_keys([F(4)])
        .assert_rows(0, &[" urlix  Convert  Structure  F3 Table  F5 Encoders  F9 Diff"])
        .assert_not_shown("rfc3986");
    screen.press_keys([F(3)]).assert_shows("Table ─ rfc3986  component").assert_not_shown("DECODE");
}

#[test]
fn key_bar_has_fixed_keys_before_contextual_ones() {
    for (text, direction, rest) in [
        ("", "decode", "^V paste  F2 menu  ^Q quit"),
        ("a b", "decode", "^R swap  F2 menu  ^Q quit"),
        ("https://a.example/", "decode", "Alt+C copy URL  ^Q quit"),
        ("https://a.example/a b", "decode", "F2 menu  ^Q quit"),
        ("https://a.example/%20", "encode", "^R edit  F2 menu  ^Q quit"),
        (LOGIN_URL, "encode", "F12 copy masked  ^Q quit"),
        ("http://a.test\nhttp://b.test", "decode", "F9 diff  F2 menu  ^Q quit"),
    ] {
        let expected = format!(" Tab {direction}  ⇧Tab mode  ^Y copy  ^X print  F1 help  {rest}");
        assert_eq!(Screen::new(80, 24, text).render_key_bar(), expected);
    }
}

#[test]
fn key_bar_shows_menu_when_f1_is_intercepted() {
    let mut keymap = Keymap::default();
    keymap.add_intercepted_keys("f1");
    let screen = Screen::with_start(40, 10, StartupConfig { keymap, ..StartupConfig::default() });
    assert_eq!(screen.render_key_bar(), " Tab decode  ⇧Tab mode  ^Y copy  F2 menu");
}

#[test]
fn keys_reserved_by_zellij_are_not_shown() {
    let mut keymap = Keymap::default();
    keymap.add_intercepted_keys(Multiplexer::Zellij.intercepted_keys());
    let mut screen = Screen::with_start(80, 40, StartupConfig { keymap, ..StartupConfig::default() });
    assert_eq!(
        screen.render_key_bar(),
        " Tab decode  ⇧Tab mode  ^Y copy  ^X print  F1 help  ^V paste  F2 menu  ^C quit"
    );
    screen
        .press_keys([F(1)])
        .assert_shows("Ctrl+C")
        .assert_not_shown("Ctrl+Q")
        .assert_not_shown("Ctrl+P")
        .press_keys([F(2)])
        .assert_not_shown("Ctrl+Q");
}

#[test]
fn console_theme_uses_no_color_or_unsupported_glyphs() {
    let mut screen = Screen::new(80, 24, "a%\n/b");
    screen.app.theme = urlix::tui::Theme { has_color: false, is_console: true };
    screen.press_keys([Tab]).assert_shows("┌ Input").assert_shows("S-Tab").assert_not_shown("↵");
    assert!(screen.render_buffer().content.iter().all(|cell| cell.fg == Color::Reset && cell.bg == Color::Reset));
}

#[test]
fn smallest_screen_shows_copy_key_in_every_view() {
    for view in [Null, F(3), F(4), F(5), F(9), F(12)] {
        let bar =
            Screen::new(40, 10, "https://a.example/?a=1\nhttps://a.example/?a=2").press_keys([view]).render_key_bar();
        assert!(bar.contains("copy"), "{view}: {bar}");
    }
}

#[test]
fn smallest_screen_shows_edit_key_in_structure() {
    assert_eq!(Screen::new(40, 10, LOGIN_URL).press_keys([F(4)]).render_key_bar(), " Enter edit  c copy URL  F2 menu");
}
