//! The TUI and the CLI produce the same bytes for the same input.

use crossterm::event::KeyCode::*;

use super::screen::{JWT, Screen};
use crate::command::{run_urlix, unpack_output};

/// Each line has one query parameter named `key`.
const LINES: [&str; 7] = [
    "https://ada:pw@a.example/a b?x=100%&amp;y=%2520&key=%7e+1&utm_source=z",
    r#"10.0.0.1 - - "GET /find?key=a|b&token=abc&gclid=1 HTTP/1.1" 200"#,
    r#"<a href="https://a.example/?fbclid=1&amp;key=[1]&amp;password=x">it</a>"#,
    r#"at 12:00 {"url":"https:\/\/a.example\/?key=%u20AC\u0026gclid=2","secret":"x"}"#,
    "curl 'https://google.com/url?key=1&q=https%3A%2F%2Fb.example%2F%3Futm_medium%3Dm' -H 'Cookie: a=b'",
    "(see hxxps://a[.]example/?key=100%&sig=abc&gclid=3)",
    "https://a.example/?key",
];

/// Runs urlix with `args` on `input`, and returns stdout without its trailing newline.
fn capture_stdout(args: &[&str], input: &str) -> String {
    let (output, ..) = unpack_output(run_urlix(args, input));
    output.trim_suffix('\n').to_owned()
}

#[test]
fn fix_redact_clean_and_unwrap_match_cli() {
    let all = format!("# 100% prose\r\nBearer {JWT}\r{}", LINES.join("\n"));
    for (entry, args) in [
        ("fix every", &["check", "--fix"][..]),
        ("redact:", &["redact"]),
        ("clean", &["clean"]),
        ("unwrap", &["unwrap"]),
    ] {
        assert_ne!(capture_stdout(args, &all), all);
        for input in LINES.into_iter().chain([all.as_str()]) {
            Screen::new(80, 24, input).run_menu_entry(entry).assert_input(&capture_stdout(args, input));
            Screen::new(80, 24, input)
                .press_keys([F(4)])
                .run_menu_entry(entry)
                .assert_input(&capture_stdout(args, input));
        }
    }
}

#[test]
fn masked_copy_matches_cli_redact() {
    for line in LINES {
        assert_eq!(Screen::new(80, 24, line).press_keys([F(12)]).clipboard(), capture_stdout(&["redact"], line));
    }
}

#[test]
fn set_and_remove_match_cli() {
    for line in &LINES[1..] {
        let select_parameter = || {
            let mut screen = Screen::new(80, 24, line);
            screen.press_keys([F(4)]).type_text("/key").press_keys([Enter]).assert_shows("query:key");
            screen
        };
        let value = "ä \"&/'$";
        select_parameter()
            .press_keys([Enter])
            .press_ctrl('u')
            .type_text(value)
            .press_keys([Enter])
            .assert_input(&capture_stdout(&["set", "query:key", value], line));
        select_parameter().type_text("d").assert_input(&capture_stdout(&["remove", "query:key"], line));
    }
}

#[test]
fn diff_matches_cli() {
    for pair in LINES.windows(2) {
        let input = pair.join("\n");
        let copied = Screen::new(80, 24, &input).press_keys([F(9), Enter]).press_ctrl('y').clipboard();
        assert_eq!(copied, capture_stdout(&["diff", "--exact"], &input) + "\n");
    }
}
