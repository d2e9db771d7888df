//! Custom key bindings, and Esc followed by a key in the same read.

use crossterm::event::{KeyCode::*, KeyModifiers};
use urlix::tui::{Binds, Effect, Exit, Keymap, StartupConfig};

use super::screen::{LOGIN_URL, Screen};

fn start_with_bindings(binds: &str, text: &str) -> Screen {
    let mut keymap = Keymap::default();
    keymap.add_bindings(&binds.parse().unwrap());
    Screen::with_start(80, 24, StartupConfig { text: text.into(), keymap, ..StartupConfig::default() })
}

#[test]
fn custom_binding_overrides_default() {
    let mut screen = start_with_bindings("ctrl-e:print", "a b");
    assert!(matches!(screen.press_ctrl('e').effect, Some(Effect::Exit(Exit::Print(_)))));
}

#[test]
fn hints_and_help_show_custom_binding() {
    let mut screen = start_with_bindings("f9:flip,alt-u:undo,ctrl-f:fix", "https://a.example/a b%20");
    screen.assert_shows(" F9 encode ").assert_shows("Ctrl+F fix").press_ctrl('f').assert_shows("Alt+U undoes");
    screen.press_keys([F(1)]).assert_shows("F9, Tab    encode or decode");
}

#[test]
fn bound_letter_is_inserted_in_text_fields() {
    let mut screen = start_with_bindings("q:quit", "");
    screen.type_text("/q").assert_input("/q").press_keys([F(4)]).type_text("q");
    assert_eq!(screen.effect, Some(Effect::Exit(Exit::Quit)));
}

#[test]
fn invalid_binding_is_rejected() {
    for (binds, message) in [
        ("ctrl-e", "not KEY:ACTION"),
        ("hyper-e:print", "is not a key"),
        ("ctrl-e:pint", "is not an action; the actions are flip, next-mode"),
        ("ctrl-i:print", "cannot tell ctrl-i from another key"),
        ("s:swap", "is typed as text wherever swap applies"),
    ] {
        assert!(binds.parse::<Binds>().err().unwrap().contains(message), "{binds}");
    }
}

#[test]
fn unbound_alt_key_is_handled_as_esc_then_key() {
    let mut screen = Screen::new(80, 24, LOGIN_URL);
    screen
        .press_keys([F(4)])
        .press_with_modifiers(KeyModifiers::ALT, Char('x'))
        .assert_shows("Output")
        .assert_input(&format!("{LOGIN_URL}x"));
    screen
        .press_keys([F(3)])
        .press_with_modifiers(KeyModifiers::ALT | KeyModifiers::CONTROL, Char('l'))
        .assert_input("");
}

#[test]
fn every_alt_key_has_another_key_or_a_menu_entry() {
    let is_alt_only = |keys: &str| !keys.is_empty() && keys.split(", ").all(|key| key.starts_with("Alt+"));
    let titles: Vec<_> =
        urlix::tui::list_default_keys().into_iter().filter(|row| is_alt_only(&row.keys)).map(|row| row.title).collect();
    assert_eq!(titles.len(), 2);
    for title in titles {
        Screen::new(80, 24, "").press_keys([F(2)]).type_text(&title[..8]).assert_shows(title);
    }
}
