//! The mode that Convert detects from the text.

use crossterm::event::{KeyCode::*, KeyModifiers};
use urlix::tui::StartupConfig;

use super::screen::Screen;

const UNENCODED_URL: &str = "https://a.example/?q=Tom & Jerry&page=2";
const ENCODED_URL: &str = "https://a.example/?q=Tom%20%26%20Jerry&page=2";

fn copy_output(screen: &mut Screen) -> String {
    screen.press_ctrl('y').clipboard()
}

#[test]
fn typing_and_pasting_give_the_same_output() {
    for (text, expected) in [
        (UNENCODED_URL, ENCODED_URL),
        ("GET https://a.example/de?code=^808&city=München", "GET https://a.example/de?code=%5E808&city=M%C3%BCnchen"),
        ("https://a.example/?q=a%20b+c&n=Jö", "https://a.example/?q=a%20b+c&n=J%C3%B6"),
        ("GET /s?q=a HTTP/1.1", "GET /s?q=a HTTP/1.1"),
        ("example.com/green tea", "example.com/green%20tea"),
        ("/s?sql=a LIKE '%ab'", "/s?sql=a%20LIKE%20'%25ab'"),
        ("https://a.example/?q=1", "https%3A%2F%2Fa.example%2F%3Fq%3D1"),
        ("http://[::1]/", "http%3A%2F%2F%5B%3A%3A1%5D%2F"),
        ("x=1 + 2", "x%3D1%20%2B%202"),
        ("1.5/2 cups", "1.5%2F2%20cups"),
        ("https://a.example is down", "https%3A%2F%2Fa.example%20is%20down"),
        ("k7#Qm%4aZ&p!9@Lx", "k7%23Qm%254aZ%26p%219%40Lx"),
    ] {
        assert_eq!(copy_output(Screen::new(80, 24, "").type_text(text)), expected);
        assert_eq!(copy_output(Screen::new(80, 24, "").paste_text(text)), expected);
    }
}

#[test]
fn plus_is_decoded_only_where_it_is_a_space() {
    for (text, expected) in [
        ("name=Kim+Lee&city=New+York", "name=Kim Lee&city=New York"),
        ("https://a.example/?q=green+tea%21", "https://a.example/?q=green tea!"),
        ("https://a.example/c++?q=a+b%21", "https://a.example/c++?q=a+b!"),
        ("sig=q7+Lw/9+aGVsbG8gd29ybGQhIQ%3D%3D", "sig=q7+Lw/9+aGVsbG8gd29ybGQhIQ=="),
        ("mailto:kim@a.example?subject=c++%20tips", "mailto:kim@a.example?subject=c++ tips"),
    ] {
        assert_eq!(copy_output(Screen::new(80, 24, "").paste_text(text)), expected);
    }
}

#[test]
fn first_shift_tab_selects_rfc3986() {
    let mut screen = Screen::new(80, 24, UNENCODED_URL);
    screen.assert_shows("Shift+Tab makes it one value (rfc3986)").press_keys([BackTab]);
    assert_eq!(copy_output(&mut screen), "https%3A%2F%2Fa.example%2F%3Fq%3DTom%20%26%20Jerry%26page%3D2");
    assert_eq!(copy_output(screen.run_menu_entry("mode automatic")), ENCODED_URL);
    assert_eq!(copy_output(Screen::new(80, 24, "q=a+b%21").press_keys([BackTab])), "q=a+b!");
}

#[test]
fn mode_from_command_line_is_not_overridden() {
    let mut screen = Screen::with_start(
        80,
        24,
        StartupConfig { text: "/?q=a b".into(), has_mode: true, ..StartupConfig::default() },
    );
    assert_eq!(copy_output(&mut screen), "%2F%3Fq%3Da%20b");
}

#[test]
fn copied_url_is_never_unencoded() {
    let copy_url = |screen: &mut Screen| screen.press_with_modifiers(KeyModifiers::ALT, Char('c')).clipboard();
    assert_eq!(copy_url(&mut Screen::new(80, 24, UNENCODED_URL)), ENCODED_URL);
    assert_eq!(copy_url(Screen::new(80, 24, &format!("GET {UNENCODED_URL}")).press_keys([BackTab])), ENCODED_URL);
    assert_eq!(Screen::new(80, 24, UNENCODED_URL).press_keys([F(4)]).type_text("c").clipboard(), ENCODED_URL);
}

#[test]
fn masked_copy_of_typed_url_masks_the_whole_value() {
    let mut screen = Screen::new(80, 24, "https://a.example/?password=Tom & Jerry&n=1");
    assert_eq!(screen.press_keys([F(12)]).clipboard(), "https://a.example/?password=REDACTED&n=1");
}

#[test]
fn only_findings_that_remain_in_output_are_reported() {
    let mut screen = Screen::new(80, 24, "");
    screen
        .type_text("https://a.example/?q=sum(up{job=~\"a.+\"}[5m]) like '%ab'")
        .assert_not_shown("error")
        .assert_not_shown("warning");
    screen
        .assert_shows("  q     sum(up{job=~\"a.+\"}[5m]) like '%ab'")
        .type_text("&amp;n=1")
        .assert_shows("escaped for HTML");
}

#[test]
fn repeated_findings_share_one_row() {
    let rows =
        Screen::new(80, 24, "https://a.example/%20?a={|}^&b=[1]&c=%2520&d=%2520").press_keys([Home]).render_rows();
    assert_eq!(rows.iter().filter(|row| row.contains("must be escaped")).count(), 1);
    assert_eq!(rows.iter().filter(|row| row.ends_with("2 times")).count(), 1);
}
