//! Common end-to-end workflows in the TUI.

use crossterm::event::{KeyCode::*, KeyModifiers};

use super::screen::Screen;

#[test]
fn pasted_link_shows_its_values_and_expiry() {
    let mut screen = Screen::new(80, 24, "");
    screen.paste_text("https://a.example/f?name=a%20b&X-Amz-Date=20231114T220000Z&X-Amz-Expires=900\n");
    screen
        .assert_shows("  name           a b")
        .assert_shows("  X-Amz-Expires  900  2023-11-14 22:15 UTC, expired 58 min ago");
}

#[test]
fn f9_compares_two_pasted_urls() {
    let mut screen = Screen::new(80, 24, "");
    screen
        .paste_text("https://a.example/?to=%2Fcb\n")
        .paste_text("https://a.example/?to=%2Fcb%2F\n")
        .assert_shows("F9 diff");
    screen.press_keys([F(9)]).assert_shows("query:to  /cb → /cb/");
}

#[test]
fn f12_copies_url_without_secrets() {
    let link = "https://ada:pw@a.example/?q=a%20b&token=abc";
    let mut screen = Screen::new(80, 24, "");
    screen.paste_text(link).assert_shows("F12 copy masked").press_keys([F(12)]).assert_input(link);
    assert_eq!(screen.clipboard(), "https://ada:REDACTED@a.example/?q=a%20b&token=REDACTED");
}

#[test]
fn filter_finds_request_in_long_log() {
    let mut log = "10.0.0.1 - - \"GET /items?page=2 HTTP/1.1\" 200 512\n".repeat(60_000);
    log += "10.0.0.2 - - \"GET /pay?order=needle%207 HTTP/1.1\" 500 0\n10.0.0.1 - - \"GET / HTTP/1.1\" 200 1";
    let mut screen = Screen::new(80, 24, &log);
    // Sends all keys before the search can finish.
    for key in [F(4), Char('/')].into_iter().chain("needle".chars().map(Char)) {
        screen.app.handle_event(crossterm::event::Event::Key(key.into()));
    }
    screen
        .assert_shows("Searching…")
        .press_keys([Enter])
        .assert_shows("Request on line 60,001")
        .assert_shows("│ order  needle 7");
}

#[test]
fn structure_edits_json_in_base64() {
    let mut screen = Screen::new(80, 24, "");
    // {"user":"ada"}, and then {"user":"adam"}
    screen.paste_text("https://a.example/?state=eyJ1c2VyIjoiYWRhIn0%3D").press_keys([F(4), End]);
    screen.press_keys([Enter]).type_text("m").press_keys([Enter]).type_text("c");
    assert_eq!(screen.clipboard(), "https://a.example/?state=eyJ1c2VyIjoiYWRhbSJ9");
}

const COMMAND: &str = "curl https://a.example/cart \\\n  -H 'Accept: a/b' -b 'sid=abc' \\\n  -d '{\"qty\":1}'";

const LOG: &str = "10.0.0.1 - - \"GET /a?page=500 HTTP/1.1\" 200 5
10.0.0.2 - - \"GET /robots.txt HTTP/1.1\" 500 0
10.0.0.3 - - \"GET /b?page=a%20b HTTP/1.1\" 503 0
10.0.0.4 - - \"GET /c?page=a%20b HTTP/1.1\" 200 500";

#[test]
fn menu_cleans_tracking_link() {
    let mut screen = Screen::new(80, 24, "https://a.example/?utm_source=x&q=a%20b");
    screen.press_keys([F(2)]).type_text("clean").press_keys([Enter]).press_with_modifiers(KeyModifiers::ALT, Char('c'));
    assert_eq!(screen.clipboard(), "https://a.example/?q=a%20b");
}

#[test]
fn structure_edits_body_of_command() {
    let mut screen = Screen::new(80, 24, COMMAND);
    screen.press_keys([F(4)]).assert_shows("POST").assert_shows("Accept").assert_shows("sid").assert_shows(".qty");
    screen
        .type_text("/qty")
        .press_keys([Enter, Enter])
        .press_ctrl('u')
        .type_text("2")
        .press_keys([Enter])
        .type_text("c");
    assert_eq!(screen.clipboard(), COMMAND.replace(":1", ":2"));
}

#[test]
fn masked_copy_lists_values_and_toggles_each_mask() {
    let mut screen = Screen::new(80, 24, "https://a.example/?q=x&token=abc&key=def");
    screen
        .press_keys([F(12)])
        .assert_shows("Copied")
        .assert_shows("masked  token  abc")
        .assert_shows("shown   q      x");
    screen.type_text("j ").assert_shows("Not copied yet").press_keys([Enter]);
    assert_eq!(screen.clipboard(), "https://a.example/?q=x&token=REDACTED&key=def");
    assert_eq!(screen.type_text("G y").clipboard(), "https://a.example/?q=REDACTED&token=REDACTED&key=def");
    screen.type_text("q").assert_shows("Output");
}

#[test]
fn filter_prints_failed_requests() {
    let lines: Vec<_> = LOG.lines().collect();
    for (filter, expected) in
        [("status=5*", &lines[1..3]), ("status=5* -robots", &lines[2..3]), ("page=500", &lines[..1])]
    {
        let mut screen = Screen::new(80, 24, LOG);
        assert_eq!(screen.press_keys([F(4)]).type_text("/").type_text(filter).print_output(), expected.join("\n"));
    }
}

#[test]
fn selecting_counted_value_filters_list() {
    let mut screen = Screen::new(80, 24, LOG);
    screen
        .press_keys([F(4), Enter, End, Up])
        .type_text("#")
        .assert_shows("Counts of url/query:page")
        .assert_shows("2 values");
    screen.assert_rows(2, &[&format!("│ 2 {} a b{:52}│", "■".repeat(19), "")]);
    screen.press_keys([Enter]).assert_shows("/ url/query:page=a%20b").assert_shows("2 of 4 requests");
    Screen::new(80, 24, LOG)
        .press_keys([F(4)])
        .type_text("#")
        .assert_shows("Counts of status")
        .assert_shows("3 values");
}

#[test]
fn wrapped_url_shows_hint_and_alt_j_joins_it() {
    let link = format!("https://a.example/login?code={}", "0123456789".repeat(8));
    let mut screen = Screen::new(80, 24, &format!("{}\n{}", &link[..80], &link[80..]));
    screen
        .press_keys([F(4)])
        .assert_shows("Alt+J joins")
        .press_with_modifiers(KeyModifiers::ALT, Char('j'))
        .assert_input(&format!("{link}\n"));
    assert_eq!(screen.type_text("c").assert_not_shown("Alt+J joins").clipboard(), link);
}
