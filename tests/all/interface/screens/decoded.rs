//! Editing a link as decoded text.

use crossterm::event::{KeyCode::*, KeyModifiers};
use fastrand::Rng;
use ratatui::style::Modifier;
use urlix::{
    convert::Options,
    tui::{StartupConfig, Theme},
};

use super::screen::Screen;

const PROMETHEUS: &str = "https://prom.example/graph?expr=up%7Bjob%3D~%22web.%2B%22%7D&tab=0";

/// Starts a decoded edit of `link`, with the cursor `distance` characters before its end.
fn start_edit(link: &str, distance: usize) -> Screen {
    let mut screen = Screen::new(80, 24, "");
    screen.paste_text(link).press_ctrl('r').press_keys(vec![Left; distance]);
    screen
}

#[test]
fn edit_changes_only_its_own_bytes() {
    let mut screen = start_edit(PROMETHEUS, 6);
    screen.assert_shows("your link, unchanged").type_text(" + 1").assert_shows("your link, with 1 change");
    screen.assert_shows("│https://prom.example/graph?expr=up{job=~\"web.+\"} + 1&tab=0");
    assert_eq!(screen.collect_styled_text(5, Modifier::REVERSED), "%20%2B%201");
    assert_eq!(screen.print_output(), PROMETHEUS.replace("&tab", "%20%2B%201&tab"));
}

#[test]
fn typed_text_uses_escaping_of_its_component() {
    for (link, distance, typed, expected) in [
        ("/s?q=a+b%21", 0, " c+d", "/s?q=a+b%21+c%2Bd"),
        ("/s?q=a%20b&r=c+d", 6, " #1", "/s?q=a%20b%20%231&r=c+d"),
        ("/s?q=%c3%a4", 0, "ü/", "/s?q=%c3%a4%c3%bc%2f"),
        ("/s?q=(a:1,b:%27x%27)", 1, ",c:(2)", "/s?q=(a:1,b:%27x%27,c:(2))"),
        ("/s?q=Tom%20", 0, "& Jerry", "/s?q=Tom%20%26%20Jerry"),
        ("/s?q=a%20b", 0, "&page=2&ids[]=x=y", "/s?q=a%20b&page=2&ids%5B%5D=x%3Dy"),
        ("/s?q=a%20b", 5, "n=1&", "/s?n=1&q=a%20b"),
        ("/s?q=%7B%7D", 1, "\"a&k=1\"", "/s?q=%7B%22a%26k%3D1%22%7D"),
        ("/s?q=a%20%26b", 0, "=1", "/s?q=a%20%26b%3D1"),
        ("https://a.example/a%20b?x=1", 4, "/c d?&k=", "https://a.example/a%20b/c%20d%3F%26k%3D?x=1"),
        ("https://a.example/a%20b", 0, "?q=1/2", "https://a.example/a%20b?q=1%2F2"),
        ("https://a.example/a%20b", 4, ":8080", "https://a.example:8080/a%20b"),
        ("https://a.example/#/p?q=a%20b", 0, "&n=#", "https://a.example/#/p?q=a%20b&n=%23"),
        ("/s?q=a%20b%20100%", 0, "20", "/s?q=a%20b%20100%2520"),
        ("a%2Fb%20c", 0, "/&k=", "a%2Fb%20c%2F%26k%3D"),
        ("user=kim%21", 0, " lee&n=1", "user=kim%21+lee&n=1"),
        ("curl 'https://a.example/?q=a%20b'", 1, " 'c", "curl 'https://a.example/?q=a%20b%20%27c'"),
        ("curl 'https://a.example/?q=a%20b'", 0, " -v", "curl 'https://a.example/?q=a%20b' -v"),
    ] {
        assert_eq!(start_edit(link, distance).type_text(typed).print_output(), expected, "typed into {link}");
        assert_eq!(start_edit(link, distance).paste_text(typed).print_output(), expected, "pasted into {link}");
    }
}

#[test]
fn delimiters_are_underlined_without_color() {
    let mut screen = start_edit("/a%2Fb?q=x%26y%3Dz&to=/c=d", 0);
    screen.app.theme = Theme { has_color: false, is_console: false };
    screen.assert_shows("│/a/b?q=x&y=z&to=/c=d");
    assert_eq!(screen.collect_styled_text(2, Modifier::UNDERLINED), "/?=&=");
}

#[test]
fn tab_shift_tab_and_clear_end_the_edit() {
    let expected = "/s?q=a%26b%2520c";
    let mut screen = start_edit("/s?q=a%26b%2520", 0);
    screen.type_text("c");
    screen.press_keys([BackTab]).assert_not_shown("your").assert_input("/s?q=a&b%20c").assert_shows("ENCODE");
    screen
        .press_ctrl('z')
        .press_ctrl('l')
        .assert_input("")
        .assert_not_shown("your")
        .press_ctrl('z')
        .assert_shows("with 1 change");
    screen.press_ctrl('r').assert_not_shown("your").assert_shows("DECODE").assert_input(expected);
    screen.press_ctrl('r').press_keys([Tab]).assert_not_shown("your").assert_shows("DECODE").assert_input(expected);
}

#[test]
fn undo_stops_at_the_original_link() {
    let mut screen = start_edit(PROMETHEUS, 0);
    screen
        .type_text("1")
        .press_keys([Backspace])
        .assert_shows("unchanged")
        .type_text("2")
        .press_ctrl('z')
        .press_ctrl('z')
        .press_ctrl('z')
        .assert_shows("unchanged");
    assert_eq!(screen.press_ctrl('z').assert_shows("No change is left").print_output(), PROMETHEUS);
}

#[test]
fn returning_from_structure_prints_encoded_url() {
    let mut screen = Screen::new(80, 24, PROMETHEUS);
    screen
        .press_keys([F(4), End, Enter])
        .type_text(" 1")
        .press_keys([Enter, Esc])
        .assert_shows("your link, with 1 change");
    assert_eq!(screen.print_output(), format!("{PROMETHEUS}%201"));
}

#[test]
fn unmappable_character_is_rejected() {
    let options = Options { charset: "latin1".parse().unwrap(), ..Options::default() };
    let mut screen =
        Screen::with_start(80, 24, StartupConfig { text: "/?q=M%FCnchen".into(), options, ..StartupConfig::default() });
    screen
        .press_ctrl('r')
        .assert_shows("│/?q=München")
        .type_text("ß猫")
        .assert_shows("has no 猫")
        .assert_input("/?q=M%FCnchen%DF");
}

/// The model is a list of each character's encoded bytes, in which a typed character is `None`.
#[test]
fn random_edits_preserve_other_bytes_and_undo_restores_original() {
    #[rustfmt::skip]
    let alphabets: [(&str, &str, &[&str]); 4] = [
        ("utf-8", "rfc3986", &["%FC", "%c3%bc", "%E7%8C%AB", "%F0%9F%90%88", "猫", "+"]),
        ("utf-8", "form", &["%FF", "%c3%a4", "+", "+"]),
        ("shift_jis", "form", &["%83J", "%94%4c", "%B1", "+"]),
        ("utf-8", "js-escape", &["%u20AC", "%uD83D%uDC08", "%E9"]),
    ];
    let rng = &mut Rng::with_seed(28);
    for round in 0..200 {
        let (charset, mode, charset_units) = alphabets[round % alphabets.len()];
        let units =
            [charset_units, &["x", "7", "&", "=", "/", "%26", "%2b", "%2F", "%25", "%20", "%0A", "%22"]].concat();
        let mut model: Vec<_> = (0..rng.usize(1..20)).map(|_| Some(units[rng.usize(..units.len())])).collect();
        let original = format!("/?k={}", model.iter().flatten().copied().collect::<String>());
        let options = Options { charset: charset.parse().unwrap(), mode: mode.parse().unwrap(), ..Options::default() };
        let start = StartupConfig {
            text: original.clone(),
            options,
            has_mode: true,
            has_direction: true,
            ..StartupConfig::default()
        };
        let mut screen = Screen::with_start(60, 16, start);
        assert_eq!(screen.press_keys([Tab]).press_ctrl('r').copy_bytes(), original.as_bytes());

        let mut cursor = model.len();
        let mut edit_count = 0;
        for _ in 0..25 {
            match rng.u8(..6) {
                0 | 1 if cursor > 0 => (_, cursor) = (screen.press_keys([Left]), cursor - 1),
                2 if cursor < model.len() => (_, cursor) = (screen.press_keys([Right]), cursor + 1),
                3 if cursor > 0 => {
                    screen.press_keys([Backspace]);
                    cursor -= 1;
                    model.remove(cursor);
                    edit_count += 1;
                }
                _ => {
                    screen.type_text(["a", "2", " ", "+", "%", "#", "猫", "\""][rng.usize(..8)]);
                    model.insert(cursor, None);
                    cursor += 1;
                    edit_count += 1;
                }
            }
        }
        let one_character = r"(?:[a2+]|(?:%[0-9A-Fa-f]{2}){1,3}L?|%u732[Bb])";
        let pattern: String = model.iter().map(|unit| unit.map_or(one_character.into(), regex::escape)).collect();
        let output = String::from_utf8(screen.copy_bytes()).unwrap();
        assert!(
            regex::Regex::new(&format!(r"^/\?k={pattern}$")).unwrap().is_match(&output),
            "{original} became {output}"
        );

        while edit_count > 0 && screen.app.input() != original {
            screen.press_with_modifiers(KeyModifiers::CONTROL, Char('z'));
            edit_count -= 1;
        }
        assert_eq!(screen.copy_bytes(), original.as_bytes());
    }
}

#[test]
fn starting_an_edit_scrolls_to_the_cursor() {
    let mut screen = Screen::new(40, 10, "");
    screen.paste_text(&format!("https://a.example/?q={}#end", "a%20".repeat(100)));
    screen.assert_not_shown("#end").press_ctrl('r').assert_shows("#end");
}
