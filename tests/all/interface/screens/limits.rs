//! Inputs at and near the limits.

use crossterm::event::KeyCode::*;

use super::screen::Screen;

#[test]
fn input_over_one_mebibyte_is_read_only() {
    let text = format!("{}the end", "a line\n".repeat(200_000));
    let mut screen = Screen::new(80, 24, &text);
    screen
        .type_text("x")
        .assert_shows("The input is over 1 MiB")
        .press_keys([End])
        .assert_shows("the end")
        .press_ctrl('o')
        .press_keys([End, Up, Down])
        .assert_shows("end");
    assert!(screen.copy_bytes().ends_with(b"%0Athe%20end") && screen.app.input() == text);
    screen.press_ctrl('l').type_text("x").assert_input("x");
}

#[test]
fn mebibyte_of_combining_marks_opens_in_every_view() {
    let mut screen = Screen::new(80, 24, &format!("https://a.example/%20?q=e{}", "\u{301}".repeat(500_000)));
    screen
        .press_keys([End])
        .assert_shows("<0301>")
        .press_keys([F(4), End])
        .assert_shows("urlix get query:q")
        .press_keys([Enter])
        .assert_shows("apply");
    screen
        .press_keys([Esc, F(5)])
        .assert_shows("Results")
        .press_keys([F(3)])
        .paste_text(&"\u{301}".repeat(500_000))
        .assert_shows("COMBINING ACUTE");
}

#[test]
fn input_converted_in_chunks_is_printed_completely() {
    let mut screen = Screen::new(80, 24, &"猫 a".repeat(3_400_000));
    assert!(screen.assert_shows("13,600,000 escapes").print_output() == "%E7%8C%AB%20a".repeat(3_400_000));
    assert!(screen.press_keys([F(4)]).assert_shows("This URL is").print_output() == "猫 a".repeat(3_400_000));
}

#[test]
fn appending_to_long_input_matches_full_conversion() {
    let start = "a%20%E2%82%AC\n".repeat(100_000);
    let mut screen = Screen::new(80, 24, "");
    screen
        .append_input(&start)
        .append_input("last%E2%8")
        .press_keys([End])
        .assert_shows("│last<E2>%8")
        .append_input("2%AC")
        .assert_shows("│last€");
    assert_eq!(
        screen.assert_shows("400,003 escapes").copy_bytes(),
        format!("{}last€", "a €\n".repeat(100_000)).as_bytes()
    );
}

#[test]
fn structure_copies_read_only_input_but_rejects_edits() {
    let text = "/a?token=1\n".repeat(100_000);
    let mut screen = Screen::new(80, 24, &text);
    assert_eq!(screen.press_keys([F(4), Enter, End, F(12)]).clipboard(), "/a?token=REDACTED");
    screen
        .type_text("qd")
        .assert_shows("read-only")
        .run_menu_entry("redact:")
        .assert_shows("read-only")
        .press_keys([Enter])
        .assert_shows("read-only");
    screen.type_text("x").press_keys([Enter]).assert_input(&text);
}

#[test]
fn fix_in_long_input_ignores_stale_findings() {
    let rest = "\nhttps://a.example/%20".repeat(5000);
    let mut screen = Screen::new(80, 24, &format!("/?a=%2520{rest}"));
    screen.assert_shows("F7 guess").app.handle_event(crossterm::event::Event::Paste("/?b=%2521\n".into()));
    screen.app.handle_event(crossterm::event::Event::Key(Up.into()));
    screen.press_keys([F(7)]).assert_input(&format!("/?b=%21\n/?a=%2520{rest}"));
}

#[test]
fn consecutive_edits_of_long_url_use_updated_tree() {
    let start = format!("?{}a=1", "k=v&".repeat(20_000));
    let mut screen = Screen::new(80, 24, &format!("{start}&b=2&c=3"));
    screen.press_keys([F(4), End]).app.handle_event(crossterm::event::Event::Key(Delete.into()));
    screen
        .press_keys([Delete])
        .assert_input(&start)
        .assert_shows("Removed query:b (2)")
        .press_ctrl('z')
        .press_keys([End])
        .assert_shows("│ b  2");
}

#[test]
fn long_urls_are_compared() {
    let start = format!("?{}", "k=v&".repeat(20_000));
    Screen::new(80, 24, &format!("{start}z=1\n{start}z=2")).press_keys([F(9)]).assert_shows("query:z  1 → 2");
}
