//! The Structure view.

use crossterm::event::KeyCode::*;
use ratatui::style::Modifier;

use super::screen::{JWT, LOGIN_URL, Screen};

/// Opens `LOGIN_URL` in Structure, and selects its innermost value.
fn open_login_url() -> Screen {
    let mut screen = Screen::new(100, 24, LOGIN_URL);
    screen.press_keys([F(4), End, Up]);
    screen
}

#[test]
fn url_is_shown_above_its_values() {
    Screen::new(40, 14, "https://a.example/?q=a%20b").press_keys([F(4), End]).assert_rows(
        1,
        &[
            "╭ URL ─────────────────────── 26 bytes ╮",
            "│https://a.example/?q=a%20b            │",
            "╰──────────────────────────────────────╯",
            "╭ Values ──────────────────────────────╮",
            "│  scheme  https                       │",
            "│  host    a.example                   │",
            "│  path    /                           │",
            "│  query                               │",
            "│  │ q     a b                         │",
            "╰──────────────────────────────────────╯",
            " urlix get query:q",
        ],
    );
}

#[test]
fn selected_value_is_highlighted_and_copied_decoded() {
    let mut screen = open_login_url();
    screen.assert_shows("│ │ │ q     c++").assert_shows("urlix get query:to/query:q");
    assert_eq!(screen.collect_styled_text(2, Modifier::REVERSED), "c%252B%252B");
    assert_eq!(screen.copy_bytes(), b"c++");
}

#[test]
fn edit_is_previewed_applied_and_undone() {
    let mut screen = open_login_url();
    screen
        .press_keys([Enter])
        .assert_shows("^U clear")
        .press_ctrl('u')
        .type_text("a b")
        .assert_shows("%3fq%3da%2520b&sig=a%2bb")
        .assert_shows("signature")
        .assert_input(LOGIN_URL);
    screen
        .press_keys([Enter])
        .assert_input(&LOGIN_URL.replace("c%252B%252B", "a%2520b"))
        .press_ctrl('z')
        .assert_input(LOGIN_URL);
}

#[test]
fn parameter_is_added_to_url_containing_selection() {
    open_login_url()
        .type_text("a")
        .type_text("q=&")
        .press_keys([Enter])
        .assert_input(&LOGIN_URL.replace("&sig", "%26q%3D%2526&sig"));
}

#[test]
fn left_collapses_ancestors_and_remove_deletes_subtree() {
    open_login_url()
        .press_keys([Left; 4])
        .assert_not_shown("│ │ host")
        .type_text("d")
        .assert_input("https://id.example/auth?sig=a%2bb");
}

#[test]
fn unwrapping_is_offered_only_for_a_redirector() {
    let mut screen = Screen::new(80, 24, "https://google.com/url?q=https://a.example/");
    screen
        .press_keys([F(4)])
        .assert_shows("u unwrap")
        .type_text("u")
        .assert_input("https://a.example/")
        .assert_not_shown("u unwrap");
    screen.type_text("u").assert_shows("Nothing to unwrap");
}

#[test]
fn findings_and_edits_are_limited_to_open_line() {
    let mut screen = Screen::new(80, 24, "/a%2520b\n?k=1");
    screen
        .press_keys([F(4), Enter])
        .assert_shows("URL on line 2")
        .assert_not_shown("warning")
        .press_keys([F(7), End, Enter])
        .type_text("2");
    assert_eq!(screen.print_output(), "/a%2520b\n?k=12");
}

#[test]
fn lone_cr_ends_its_line() {
    let mut screen = Screen::new(80, 24, "/a?k=1\r/b?k=2\r/c");
    screen
        .press_keys([Left; 4])
        .press_keys([F(4), Enter])
        .assert_shows("URL on line 2")
        .press_keys([End])
        .type_text("d")
        .assert_input("/a?k=1\r/b\r/c");
}

#[test]
fn pasted_line_break_is_not_inserted_into_url() {
    let mut screen = Screen::new(80, 24, "https://a.example/p");
    screen.press_keys([F(4), End, Enter]).paste_text("a\nb").press_keys([Enter]);
    assert!(!screen.app.input().contains('\n'));
    Screen::new(80, 24, "/p").press_keys([F(4), Enter]).paste_text("q\n").press_keys([Enter]).assert_input("/pq");
}

#[test]
fn edit_keeps_its_line_when_input_is_appended() {
    let mut screen = Screen::new(80, 24, "?k=1");
    screen.press_keys([F(4), Enter]).app.append_text("\n?k=2");
    screen.type_text("0").press_keys([Enter]).assert_input("?k=10\n?k=2");
}

#[test]
fn paths_and_plain_urls_start_collapsed_and_values_are_annotated() {
    let mut screen = Screen::new(70, 24, "https://a.example/x/y?to=https://b.example/z&exp=1700007200");
    screen.press_keys([F(4)]).assert_rows(
        7,
        &[
            "│+ path    /x/y                                                      │",
            "│  query                                                             │",
            "│+ │ to    https://b.example/z                                       │",
            "│  │ exp   1700007200  2023-11-15 00:13 UTC, expires in 60 min       │",
        ],
    );
    screen.type_text("jjl").assert_shows("│ @2    y");
}

#[test]
fn selected_value_wraps_when_shown_and_edited() {
    let mut screen = Screen::new(30, 24, "?a=one-two-three-four-five-six-seven&b=2");
    screen.press_keys([F(4)]).assert_shows("│  │ a    one-two-three-four…│").type_text("j");
    let wrapped_rows =
        ["│  │ a    one-two-three-four-│", "│         five-six-seven     │", "│  │ b    2                  │"];
    screen.assert_rows(7, &wrapped_rows).press_keys([Enter]).assert_rows(5, &["│one-two-three-four-five-six-│"]);
    screen
        .press_keys([Up])
        .type_text("!")
        .press_keys([Enter])
        .assert_input("?a=one-t%21wo-three-four-five-six-seven&b=2");
}

#[test]
fn edit_preserves_escaping_of_unchanged_text() {
    let mut screen = Screen::new(80, 24, "?q=%41+b%2fc,d");
    screen.press_keys([F(4), End, Enter]).type_text("/").press_keys([Home]).type_text("ä").press_keys([Enter]);
    screen.assert_input("?q=%C3%A4%41+b%2fc,d%2F").assert_shows("Changed query:q.");
}

#[test]
fn digits_after_stray_percent_do_not_form_escape() {
    Screen::new(80, 24, "?q=100%")
        .press_keys([F(4), End, Enter])
        .type_text("41")
        .press_keys([Enter])
        .assert_input("?q=100%2541");
}

#[test]
fn text_typed_into_path_is_escaped_except_delimiters() {
    Screen::new(80, 24, "/a%2fb")
        .press_keys([F(4), Enter])
        .type_text("/c ä")
        .press_keys([Enter])
        .assert_input("/a%2fb/c%20%C3%A4");
}

#[test]
fn values_are_read_and_written_in_the_charset() {
    let mut screen = Screen::new(80, 24, "?q=M%fcller");
    screen
        .run_menu_entry("latin1")
        .press_keys([F(4), End])
        .assert_shows("│ q    Müller")
        .press_keys([Enter])
        .type_text("é")
        .press_keys([Enter]);
    screen
        .assert_input("?q=M%fcller%E9")
        .press_keys([Enter])
        .type_text("猫")
        .press_keys([Enter])
        .assert_shows("windows-1252 has no 猫");
}

#[test]
fn key_is_renamed() {
    Screen::new(80, 24, "?a=%7e&b")
        .press_keys([F(4), Down])
        .type_text("r&")
        .press_keys([Enter])
        .assert_input("?a%26=%7e&b");
    Screen::new(80, 24, r#"{"k": 1}"#)
        .press_keys([F(4)])
        .type_text("r\"")
        .press_keys([Enter])
        .assert_input(r#"{"k\"": 1}"#);
}

#[test]
fn member_is_added_to_enclosing_object() {
    Screen::new(80, 24, r#"{"k":[1]}"#)
        .press_keys([F(4), End])
        .type_text("an=v")
        .press_keys([Enter])
        .assert_input(r#"{"k":[1],"n":"v"}"#);
}

#[test]
fn edit_preserves_escaping_of_container() {
    for (text, edited) in [
        (r#"<a href="/p?a=1&amp;b=2">"#, r#"<a href="/p?a=1&amp;b=2&amp;c=%2F">"#),
        (r#"{"u":"https:\/\/a.test\/?a=1\u0026b=2"}"#, r#"{"u":"https:\/\/a.test\/?a=1\u0026b=2\u0026c=%2F"}"#),
    ] {
        Screen::new(80, 24, text).press_keys([F(4), End]).type_text("ac=/").press_keys([Enter]).assert_input(edited);
    }
}

#[test]
fn editing_jwt_claim_warns_about_signature() {
    let mut screen = Screen::new(80, 24, JWT);
    screen
        .press_keys([F(4)])
        .type_text("/sub")
        .press_keys([Enter, Enter])
        .type_text("m")
        .assert_shows("The signature will become invalid.");
    screen.press_keys([Enter]).assert_shows("Changed payload/.sub: the signature is now invalid").assert_shows("adam");
}

#[test]
fn remove_reports_removed_value() {
    let mut screen = Screen::new(80, 24, "?a=1&q=green+tea");
    screen.press_keys([F(4), End]).type_text("d").assert_shows(" Removed query:q (green tea). Ctrl+Z undoes.");
}

#[test]
fn slash_filters_values_without_changing_input() {
    let link = "https://a.example/p?a=1&redirect=%2Fb%3Fc%3D2&z=3";
    let mut screen = Screen::new(40, 24, link);
    screen.press_keys([F(4)]).type_text("/redir").assert_input(link).assert_rows(
        6,
        &[
            "│ / redir                              │",
            "│  query                               │",
            "│  │ redirect  /b?c=2                  │",
        ],
    );
    screen
        .assert_not_shown("│ z")
        .press_keys([Enter, Esc])
        .assert_shows("│ z")
        .assert_shows("urlix get query:redirect");
}

#[test]
fn typing_into_an_empty_view_fills_the_input() {
    let mut screen = Screen::new(80, 24, "");
    screen
        .press_keys([F(4)])
        .type_text("https://a.example/d?add=1")
        .assert_input("https://a.example/d?add=1")
        .assert_shows("│ add   1");
    screen.press_keys([Enter, End]).type_text("d").assert_input("https://a.example/d");
}

#[test]
fn paste_appends_to_input() {
    Screen::new(80, 24, "/a?k=1")
        .press_keys([F(4)])
        .paste_text("/d?d=2\n")
        .assert_input("/a?k=1\n/d?d=2")
        .assert_shows("│ d    2");
}

#[test]
fn key_burst_with_unbound_letter_is_treated_as_paste() {
    let mut screen = Screen::new(80, 24, LOGIN_URL);
    assert!(!screen.app.is_paste("docs/a.html"));
    screen.press_keys([F(4)]);
    let runs = ["docs/a.html", "https://a.test", "jjjd", "/redir", "ak=v"];
    assert_eq!(runs.map(|run| screen.app.is_paste(run)), [true, true, false, false, false]);
}

#[test]
fn editing_jwt_warns_about_signature() {
    let link = format!("?t={JWT}");
    let warning = "the signature is now invalid";
    Screen::new(80, 24, &link).press_keys([F(4), Down, Enter, Backspace, Enter]).assert_shows(warning);
    Screen::new(80, 24, &link).press_keys([F(4), Enter, Backspace, Enter]).assert_shows(warning);
    Screen::new(80, 24, &link)
        .press_keys([F(4), Enter])
        .type_text("&a=1")
        .press_keys([Enter])
        .assert_shows("Changed query. ");
}

#[test]
fn undo_restores_cancelled_edit() {
    let mut screen = Screen::new(80, 24, "?k=1");
    screen
        .press_keys([F(4), End, Enter])
        .type_text("23")
        .press_keys([Esc])
        .assert_input("?k=1")
        .press_ctrl('z')
        .press_keys([Enter])
        .assert_input("?k=123");
}

#[test]
fn added_parameter_is_reported_and_selected() {
    Screen::new(80, 24, "/p?a=1")
        .press_keys([F(4)])
        .type_text("an=2")
        .press_keys([Enter])
        .assert_shows("Added n.")
        .assert_shows("get query:n");
}

#[test]
fn new_parameter_is_typed_below_the_selected_row() {
    let mut screen = Screen::new(80, 24, "https://a.test/?a=1&last=2");
    screen.press_keys([F(4), End]).type_text("ac=3").assert_shows("last  2").assert_shows("+ key=value  c=3");
}

#[test]
fn xml_is_shown_indented() {
    let xml = format!("<a><b>{}</b><c><d/></c></a>", "x".repeat(50));
    let link = format!("?s={}", urlix::encode(&xml, urlix::Mode::RFC3986));
    Screen::new(80, 24, &link)
        .press_keys([F(4), End])
        .assert_shows("   <b>xxx")
        .assert_shows("             <d/>")
        .assert_shows(" </a>  ");
}

#[test]
fn indented_xml_has_no_line_break_marks() {
    let xml = format!("<a><b>{}</b><c>{}</c></a>", "x".repeat(40), "y".repeat(40));
    let link = format!("https://a.example/?xml={}", urlix::encode(&xml, urlix::Mode::RFC3986));
    for width in 50..=80 {
        let mut screen = Screen::new(width, 24, &link);
        screen
            .press_keys([F(4), End])
            .assert_shows("<a> ")
            .assert_shows("   <c>yyy")
            .assert_shows(" </a>")
            .assert_not_shown("↵");
        // A line that exactly fills its row is not followed by an empty row.
        let rows = screen.render_rows();
        let second_child = rows.iter().position(|row| row.contains("   <c>")).unwrap();
        assert!(rows[second_child - 1].contains('>'), "{}", rows.join("\n"));
    }
}
