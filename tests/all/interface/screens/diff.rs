//! The Diff view.

use crossterm::event::KeyCode::*;
use ratatui::style::Modifier;

use super::screen::Screen;

#[test]
fn differing_characters_are_highlighted() {
    let mut screen = Screen::new(50, 24, "https://a.test/?to=%2Fcb&n=1\nhttps://a.test/?to=%2Fcb%2F&m=2");
    screen.press_keys([F(9)]).assert_rows(
        1,
        &[
            "╭ URLs ──────────────────────────────────────────╮",
            "│ 1   https://a.test/?to=%2Fcb&n=1               │",
            "│ 2   https://a.test/?to=%2Fcb%2F&m=2            │",
            "╰────────────────────────────────────────────────╯",
            "╭ Differences ───────────────────────── 3 values ╮",
            "│ query:to  /cb → /cb/                           │",
            "│ query:n   removed: 1                           │",
            "│ query:m   added: 2                             │",
        ],
    );
    assert_eq!(screen.collect_styled_text(6, Modifier::UNDERLINED), "/");
}

#[test]
fn single_url_prompts_for_second() {
    let open_prompt = || {
        let mut screen = Screen::new(80, 24, "/a?k=1");
        screen.press_keys([F(9)]).assert_shows("Paste or type the other URL.");
        screen
    };
    open_prompt().paste_text("/a?k=2").assert_shows("query:k  1 → 2").assert_input("/a?k=1\n/a?k=2");
    open_prompt().type_text("/a?k=2").assert_shows("query:k  1 → 2").assert_input("/a?k=1\n/a?k=2");
}

#[test]
fn two_urls_on_one_line_are_compared() {
    Screen::new(80, 24, "https://a.test/x https://a.test/y").press_keys([F(9)]).assert_shows("path  /x → /y");
}

#[test]
fn marked_url_is_diff_base_and_esc_returns_to_list() {
    let mut screen = Screen::new(80, 24, "/a?k=1\n/a?k=2\n/a?k=3\n/a?k=4");
    screen
        .press_keys([F(4)])
        .type_text("km")
        .assert_shows(" 3 ● /a?k=3")
        .type_text("k=")
        .assert_shows("query:k  3 → 2");
    screen.press_keys([Esc]).type_text("G=").assert_shows("query:k  3 → 4");
}

#[test]
fn escaping_differences_are_collapsed_until_enter() {
    let mut screen = Screen::new(80, 24, "/?k=a+b\n/?k=a%20b");
    screen
        .press_keys([F(9)])
        .assert_shows("Both sides mean the same.")
        .assert_shows("1 value differs only in escaping, case or order; Enter shows how.");
    screen.press_keys([Enter]).assert_shows("query:k  respelled: a+b → a%20b");
}

#[test]
fn long_values_wrap_and_scroll() {
    let long = "x".repeat(400);
    let mut screen = Screen::new(40, 10, &format!("/?a={long}1&z=1\n/?a={long}2&z=2"));
    screen
        .press_keys([F(9)])
        .assert_shows("query:a  xxx")
        .assert_not_shown("query:z")
        .type_text("G")
        .assert_shows("xx2")
        .assert_shows("query:z  1 → 2");
    screen.type_text("k").assert_not_shown("query:z").type_text("g").assert_shows("query:a");
}

#[test]
fn both_urls_can_be_typed() {
    Screen::new(80, 24, "")
        .press_keys([F(9)])
        .type_text("/a")
        .press_keys([Enter])
        .assert_input("/a\n")
        .type_text("/b")
        .assert_shows("path  /a → /b");
}

#[test]
fn two_pasted_commands_are_compared_by_their_first_urls() {
    let format_command =
        |id| format!("curl 'https://a.test/?id={id}&token=x' \\\n  -H 'Referer: https://b.test/' --compressed");
    let mut screen = Screen::new(80, 24, "");
    screen
        .paste_text(&format_command(1))
        .assert_shows("Alt+C copy command")
        .paste_text(&format_command(2))
        .press_keys([F(9)])
        .assert_shows("query:id  1 → 2");
}

#[test]
fn two_commands_are_compared_with_their_bodies_and_headers() {
    let format_command = |name| format!("curl https://a.test/ \\\n -H 'To: {name}' -d 'u={name}' -e https://b.test/");
    let mut screen = Screen::new(80, 24, "");
    screen.paste_text(&format_command("kim")).paste_text(&format_command("ada")).press_keys([F(9)]);
    screen
        .assert_shows("body query:u  kim → ada")
        .assert_shows("-H to         kim → ada")
        .assert_shows("2 values")
        .assert_shows("3   POST     https://a.test/");
}
