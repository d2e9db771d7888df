//! Checks the screens and key bindings in the manual against the TUI.

use crossterm::event::{
    KeyCode::{BackTab, Down, End, Enter, F, Left},
    KeyModifiers,
};
use regex::Regex;

use super::screens::screen::Screen;

#[test]
fn documented_keys_match_keymap() {
    let page = include_str!("../../../docs/interface.md");
    let (_, table) = page.split_once("| Keys | Action | Name | Where |\n|---|---|---|---|\n").unwrap();
    let listed: Vec<_> = table.lines().take_while(|line| line.starts_with('|')).collect();
    let build_row = |key: &urlix::tui::ListedKey| {
        format!("| {} | {} | `{}` | {} |", key.keys, key.title, key.action, key.contexts).replace("|  |", "| |")
    };
    let bound: Vec<_> = urlix::tui::list_default_keys().iter().map(build_row).collect();
    assert!(listed == bound, "the table is\n{}", bound.join("\n"));
}

/// Presses the key `name`, given in the manual's notation, such as `Ctrl+U`.
fn press_named_key(screen: &mut Screen, name: &str) {
    match name {
        "Shift+Tab" => screen.press_keys([BackTab]),
        "Enter" => screen.press_keys([Enter]),
        "End" => screen.press_keys([End]),
        "Down" => screen.press_keys([Down]),
        "Ctrl+Left" => screen.press_with_modifiers(KeyModifiers::CONTROL, Left),
        "Left" => screen.press_keys([Left]),
        "Ctrl+Shift+Left" => screen.press_with_modifiers(KeyModifiers::CONTROL | KeyModifiers::SHIFT, Left),
        "Space" => screen.type_text(" "),
        _ => match name.strip_prefix("Ctrl+") {
            Some(letter) => screen.press_ctrl(letter.to_lowercase().parse().unwrap()),
            None => screen.press_keys([F(name.strip_prefix('F').unwrap().parse().unwrap())]),
        },
    };
}

/// A comment above each screen has its size and its steps: `<!-- 80x12: type "a b", press "F4" -->`.
#[test]
fn documented_screens_match_rendered_screens() {
    let example = Regex::new(r"<!-- (\d+)x(\d+): (.*) -->\n```screen\n((?s:.*?))\n```").unwrap();
    let step = Regex::new(r#"(\w+) "([^"]*)""#).unwrap();
    let mut mismatches = Vec::new();
    for page in [include_str!("../../../README.md"), include_str!("../../../docs/interface.md")] {
        assert_eq!(example.find_iter(page).count(), page.matches("```screen").count().max(1));
        for (_, [width, height, steps, expected]) in example.captures_iter(page).map(|captures| captures.extract()) {
            let mut screen = Screen::new(width.parse().unwrap(), height.parse().unwrap(), "");
            for (_, [verb, text]) in step.captures_iter(steps).map(|captures| captures.extract()) {
                match verb {
                    "type" => _ = screen.type_text(text),
                    "paste" => _ = screen.paste_text(text),
                    _ => press_named_key(&mut screen, text),
                }
            }
            let actual = screen.render_rows().join("\n");
            if actual != expected {
                mismatches.push(format!("<!-- {width}x{height}: {steps} -->\n```screen\n{actual}\n```"));
            }
        }
    }
    assert!(mismatches.is_empty(), "the screens are\n{}", mismatches.join("\n"));
}
