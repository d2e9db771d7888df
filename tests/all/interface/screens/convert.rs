//! The Convert view.

use crossterm::event::KeyCode::*;
use ratatui::style::Modifier;

use super::screen::{JWT, LOGIN_URL, Screen};

const LINK: &str = "https://id.example/auth?to=https%3A%2F%2Fapp.example%2F%3Fx%3D1&scope=openid%20email";

#[test]
fn output_updates_on_each_key() {
    let mut screen = Screen::new(80, 12, "");
    screen.type_text("Preis: 5€ & mehr").press_keys([Left; 8]).assert_rows(
        0,
        &[
            " urlix  Convert  F4 Structure  F3 Table  F5 Encoders  F9 Diff   ENCODE · decode",
            "╭ Input ────────────────────────────────────────────────── 16 chars · 18 bytes ╮",
            "│Preis: 5€ & mehr                                                              │",
            "╰ Shift+arrows select a part to encode alone ──────────────────────────────────╯",
            "╭ Output ─ rfc3986  component  uri  form  path  url  all ──────────────────────╮",
            "│Preis%3A%205%E2%82%AC%20%26%20mehr                                            │",
            "╰ one value, safe anywhere ────────────────────────────── 34 chars · 8 escapes ╯",
            "  :      %3A        Would end a scheme, a user name or a host",
            "  space  %20        Would end the URL; forms write it as +",
            "> €      %E2%82%AC  Not ASCII, so its three UTF-8 bytes are escaped",
            "  &      %26        Would start a new parameter",
            " Tab decode  ⇧Tab mode  ^Y copy  ^X print  F1 help  ^R swap  F2 menu  ^Q quit",
        ],
    );
    assert_eq!([2, 5].map(|row| screen.collect_styled_text(row, Modifier::UNDERLINED)), ["€", "%E2%82%AC"]);
}

#[test]
fn pasted_url_shows_values_in_unused_rows() {
    Screen::new(60, 24, "").paste_text(LINK).assert_rows(
        1,
        &[
            "╭ Input ───────────────────────────── 84 chars · 7 escapes ╮",
            "│https://id.example/auth?to=https%3A%2F%2Fapp.example%2F%3F│",
            "│x%3D1&scope=openid%20email                                │",
            "╰──────────────────────────────────────────────────────────╯",
            "╭ Output ─ rfc3986  component  uri  form  path  url  all ──╮",
            "│https://id.example/auth?to=https://app.example/?x=1&scope=│",
            "│openid email                                              │",
            "╰ a + is left as it is ─────────────── 70 chars · 70 bytes ╯",
            "  host   id.example",
            "  to     https://app.example/?x=1",
            "    x    1",
            "  scope  openid email",
            "",
            " Decoded: it looks encoded. Ctrl+R edits it as text.",
            "",
        ],
    );
}

#[test]
fn values_update_on_each_key() {
    Screen::new(80, 24, "https://a.example/?k=")
        .type_text("v&n=2")
        .assert_rows(7, &["  host  a.example", "  k     v", "  n     2"]);
}

#[test]
fn long_url_reserves_value_rows_and_counts_hidden_values() {
    let query: String = (0..200).map(|number| format!("k{number}=a%20b&")).collect();
    let mut screen = Screen::new(80, 24, &format!("https://a.example/?{query}z=1"));
    screen.assert_shows("  k0    a b").assert_shows("more values").assert_shows("│https://a.example/?k0=a b&");
}

#[test]
fn prose_has_no_values() {
    Screen::new(80, 24, "is it?a=b or not")
        .assert_shows("  ?      %3F  Would start the query")
        .assert_not_shown("  a  b or not");
}

#[test]
fn small_screen_shows_input_output_and_finding() {
    Screen::new(40, 10, "猫❤️\x1B\u{200B}a b").assert_rows(
        0,
        &[
            " urlix  Convert         ENCODE · decode",
            "╭ Input ─────────── 8 chars · 16 bytes ╮",
            "│猫❤️^[<200B>a b                       │",
            "╰──────────────────────────────────────╯",
            "╭ Output ─ rfc3986 ────────────────────╮",
            "│%E7%8C%AB%E2%9D%A4%EF%B8%8F%1B%E2%80  │",
            "│%8Ba%20b                              │",
            "╰ one value, safe anywhere ────────────╯",
            " warning: U+200B ZERO…  F7 guess  F6 2/2",
            " Tab decode  ⇧Tab mode  ^Y copy  F1 help",
        ],
    );
}

#[test]
fn half_width_katakana_is_not_truncated() {
    Screen::new(20, 12, "ﾊﾟｿｺﾝ ｶﾞx").assert_rows(2, &["│ﾊﾟｿｺﾝ ｶﾞx         │"]);
    Screen::new(20, 12, "?k=ﾊﾟｿｺﾝ").press_keys([F(4), End]).assert_shows("│  │ k    ﾊﾟｿｺﾝ    │");
}

#[test]
fn copying_escape_character_requires_confirmation() {
    for text in ["a%20%1B[201~id", "a%20%C2%9B201~id"] {
        let mut screen = Screen::new(80, 24, &format!("a%20a%20{text}"));
        assert_eq!(screen.press_ctrl('y').assert_shows("Not copied: the text contains ESC").effect, None);
        assert!(screen.copy_bytes().ends_with(b"201~id"));
        assert_eq!(screen.press_ctrl('y').type_text("x").press_ctrl('y').effect, None);
    }
}

#[test]
fn piped_input_is_shown_without_undo_entry() {
    let mut screen = Screen::new(80, 24, "");
    screen.app.append_text("GET /");
    screen.app.append_text("a%20b");
    screen.press_ctrl('z').assert_shows("│GET /a b").assert_shows("Nothing to undo");
}

#[test]
fn wide_screen_lays_out_panes_horizontally() {
    let rows = Screen::new(200, 50, "a b").render_rows();
    assert!(rows[2].starts_with("│a b") && rows[2].contains("││a%20b"));
}

#[test]
fn invalid_escapes_are_highlighted_and_valid_ones_decoded() {
    let mut screen = Screen::new(80, 24, "a%20100% %zz/M%FCx/%E2%82");
    screen.assert_shows("a 100% %zz/M<FC>x/<E2><82>").assert_shows("cut short").assert_shows("4/4");
    assert_eq!(screen.collect_styled_text(2, Modifier::UNDERLINED), "%%%FC%E2%82");
    assert_eq!(screen.copy_bytes(), b"a 100% %zz/M\xFCx/\xE2\x82");
    screen.press_ctrl('r').assert_shows("not UTF-8").assert_input("a%20100% %zz/M%FCx/%E2%82");
}

#[test]
fn cursor_highlight_maps_to_output_in_each_mode() {
    for (text, filter, decodes, left_count, highlights) in [
        ("a%E2%82%ACb", "mode all", true, 5, ["%E2%82%AC", "€"]),
        ("a%u20ACb", "js-escape", true, 3, ["%u20AC", "€"]),
        ("a%2520b", "repeat", true, 6, ["%25", ""]),
        ("//ä.example/é", "mode url", false, 1, ["é", "%C3%A9"]),
        ("/?q=c++ b", "mode url", false, 4, ["+", "%2B"]),
        ("//käse.example/", "mode url", false, 12, ["käse", "xn--kse-qla"]),
        ("x🇩🇪y", "mode form", false, 2, ["🇩🇪", "%F0%9F%87%A9%F0%9F%87%AA"]),
    ] {
        let mut screen = Screen::new(80, 9, "");
        screen.type_text(text);
        screen.run_menu_entry(filter).press_keys(decodes.then_some(Tab)).press_keys(vec![Left; left_count]);
        let actual = [2, 5].map(|row| screen.collect_styled_text(row, Modifier::UNDERLINED));
        assert!(actual[0].starts_with(highlights[0]) && actual[1].trim() == highlights[1], "{text}: {actual:?}");
    }
}

#[test]
fn findings_that_encoding_fixes_appear_only_in_structure() {
    let mut screen = Screen::new(80, 24, "postgres://kim:p@ss@db.example/a b");
    screen
        .assert_shows("ENCODE")
        .assert_not_shown("error")
        .assert_shows("  @      %40")
        .press_keys([F(4)])
        .assert_shows("/2");
    Screen::new(80, 24, "50% a b").assert_not_shown("F7");
}

#[test]
fn long_paste_shows_start_host_and_redirect_target() {
    let target = format!("https://shop.example/{}/end", "long/".repeat(14));
    let link = format!("https://www.google.com/url?q={target}&usg={}", "x".repeat(1500));
    let mut screen = Screen::new(80, 24, "");
    screen.paste_text(&link).assert_shows("│https://www.google.com/url").assert_shows("  host      www.google.com");
    screen
        .assert_shows("  leads to  https://shop.example/long/")
        .assert_shows("            ng/long/long/long/long//end");
    assert_eq!(screen.render_rows().iter().rposition(|row| row.starts_with('╰')), Some(11));
    screen.type_text("y").assert_shows("xxy");
    Screen::new(40, 10, &link).assert_shows("  leads to  https://shop.example/");
}

#[test]
fn truncated_redirect_target_ends_with_ellipsis() {
    let build_url = |len: usize| format!("https://www.google.com/url?q=https://shop.example/{}", "x".repeat(len));
    Screen::new(40, 10, &build_url(60)).assert_shows("  leads to  https://shop.example/xxxxxx…");
    Screen::new(40, 10, &build_url(7)).assert_shows("  leads to  https://shop.example/xxxxxxx");
    Screen::new(80, 60, &build_url(1500)).assert_shows("x…");
}

#[test]
fn decoding_explains_each_escape_once() {
    Screen::new(80, 24, "a%20b%20%C3%BC").assert_rows(
        7,
        &[
            "  %20     space  Would end the URL; forms write it as +",
            "> %C3%BC  ü      Not ASCII, so its two UTF-8 bytes are escaped",
        ],
    );
}

#[test]
fn fix_applies_to_finding_at_cursor() {
    let mut screen = Screen::new(80, 24, "https://a.example/a b?x=1&amp;y=%20");
    screen
        .press_keys([Home, F(6), F(6), F(7)])
        .assert_input("https://a.example/a b?x=1&y=%20")
        .assert_shows("Ctrl+Z undoes");
    screen.press_ctrl('z').run_menu_entry("fix every").assert_input("https://a.example/a%20b?x=1&y=%20");
}

#[test]
fn findings_treat_cr_as_line_terminator() {
    Screen::new(80, 24, "https://a.example/%20\rhttps://b.example/").assert_not_shown("F7");
}

#[test]
fn long_finding_wraps_to_second_row() {
    let mut screen = Screen::new(42, 24, "a%2520b");
    screen.assert_rows(9, &[" warning: this was encoded more than once;", "   encoded once it is %20  F7 guess"]);
}

#[test]
fn log_line_shows_request_values() {
    let line = r#"10.0.0.1 - - "GET /find?q=green%20tea&ts=1700000000 HTTP/1.1" 200"#;
    Screen::new(80, 24, line)
        .assert_shows("  green tea")
        .assert_shows("  1700000000  2023-11-14 22:13 UTC")
        .assert_shows("  status  200");
}

#[test]
fn multiline_command_shows_url_and_header_values() {
    let command = format!("curl 'https://a.example/?k=v' \\\n  -H 'Authorization: Bearer {JWT}' \\\n  --compressed");
    let mut screen = Screen::new(80, 40, "");
    screen.paste_text(&command).assert_shows(" https://a.example/?k=v").assert_shows("    k            v");
    screen.assert_shows("  1700000000  2023-11-14 22:13 UTC, expired 60 min ago");
}

#[test]
fn standalone_jwt_is_expanded_but_typed_json_is_not() {
    Screen::new(80, 24, "").paste_text(JWT).assert_shows("  .sub  ada");
    Screen::new(80, 24, "").type_text(r#"{"k":1}"#).assert_not_shown(".k");
}

#[test]
fn small_screen_prioritizes_expiry() {
    let link = "https://a.example/?a=1&b=%20&c=3&d=4&Expires=1700000000&e=5";
    Screen::new(40, 10, link).assert_rows(8, &["  Expires  17000000…  expired 60 min ago"]);
}

#[test]
fn second_pasted_url_starts_new_line_unless_it_is_a_value() {
    let paste_after =
        |first: &str| Screen::new(80, 24, "").paste_text(first).paste_text("https://b.test/").app.input().to_owned();
    assert_eq!(paste_after("https://a.test/?k=dg=="), "https://a.test/?k=dg==\nhttps://b.test/");
    assert_eq!(paste_after("https://a.test/?next="), "https://a.test/?next=https://b.test/");
}

#[test]
fn heuristic_fix_is_labeled_and_excluded_from_fix_all() {
    let mut screen = Screen::new(80, 24, "https://a.example/?a=%2520&b=%2520");
    screen
        .assert_shows("F7 guess")
        .run_menu_entry("fix every")
        .assert_shows("No finding has a safe fix. F7 applies a guess")
        .press_keys([Home, F(7)]);
    screen.assert_shows("Fixed double-encoded by a guess").assert_input("https://a.example/?a=%20&b=%2520");
}

#[test]
fn text_around_url_has_no_findings() {
    Screen::new(80, 24, "100% of [them] saw https://a.example/%20 today").assert_not_shown("error");
}

#[test]
fn editing_signed_text_warns_about_signature() {
    let warning = "the signature is now invalid";
    Screen::new(80, 24, LOGIN_URL).type_text("x").assert_shows(warning);
    Screen::new(80, 24, LOGIN_URL).press_keys([F(5), Backspace]).assert_shows(warning);
    Screen::new(80, 24, LOGIN_URL).run_menu_entry("redact:").assert_shows(warning);
    Screen::new(80, 24, &format!("Bearer {JWT}")).press_keys([Left, Left, Backspace]).assert_shows(warning);
    Screen::new(80, 24, "https://a.example/?a=%2520&sig=1").press_keys([F(7)]).assert_shows(warning);
    Screen::new(80, 24, "https://a.example/?a=%20[&sig=1").run_menu_entry("fix every").assert_shows(warning);
}

#[test]
fn typing_new_url_or_after_signed_url_does_not_warn() {
    Screen::new(80, 24, LOGIN_URL)
        .type_text(" ")
        .assert_not_shown("signature")
        .type_text("is it")
        .assert_not_shown("signature");
    Screen::new(80, 24, "").type_text("https://a.example/?sig=abc").assert_not_shown("signature");
}

#[test]
fn redact_clean_and_unwrap_are_one_undo_step_each() {
    let text = "see https://google.com/url?q=https://a.example/%3Fgclid%3D1%26token%3Dabc now";
    let mut screen = Screen::new(80, 24, text);
    screen
        .run_menu_entry("unwrap")
        .assert_shows("Unwrapped 1 URL. Ctrl+Z")
        .assert_input("see https://a.example/?gclid=1&token=abc now");
    screen.run_menu_entry("clean").assert_shows("Cleaned 1 URL").assert_input("see https://a.example/?token=abc now");
    screen
        .run_menu_entry("redact:")
        .assert_shows("Masked 1 secret")
        .assert_input("see https://a.example/?token=REDACTED now");
    screen.press_ctrl('z').press_ctrl('z').press_ctrl('z').assert_input(text);
}

#[test]
fn parameters_take_priority_over_nested_values() {
    let link = "https://a.example/?list=%5B1,2,3,4,5,6,7,8,9%5D&last=1";
    Screen::new(60, 18, link).assert_shows("  last  ").assert_not_shown("[8]").assert_shows("more values");
}
