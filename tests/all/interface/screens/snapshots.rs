//! Snapshots of the Convert view at a small, a default and a large terminal size.

use crossterm::event::{KeyCode::*, KeyModifiers};

use super::screen::Screen;

fn assert_snapshots(name: &str, prepare: impl Fn(&mut Screen) -> &mut Screen) {
    for (width, height) in [(40, 10), (80, 24), (160, 45)] {
        let rows = prepare(&mut Screen::new(width, height, "")).render_rows();
        insta::assert_snapshot!(format!("{name}_{width}x{height}"), rows.join("\n"));
    }
}

#[test]
fn typed_url() {
    assert_snapshots("typed_url", |screen| {
        screen.type_text("https://prom.example/query?query=up{job=~\"api.+\"} > 0&step=5")
    });
}

#[test]
fn selected_word() {
    assert_snapshots("selected_word", |screen| {
        screen
            .type_text("open /team/ of Müller")
            .press_with_modifiers(KeyModifiers::SHIFT | KeyModifiers::CONTROL, Left)
    });
}

#[test]
fn form_body() {
    assert_snapshots("form_body", |screen| screen.paste_text("name=Kim+Lee&note=tea+%26+cake"));
}

#[test]
fn decoded_edit() {
    assert_snapshots("decoded_edit", |screen| {
        screen.paste_text("https://prom.example/graph?expr=up%7Bjob%3D~%22web.%2B%22%7D&tab=0");
        screen.press_ctrl('r').press_keys([Left; 6]).type_text(" + 1")
    });
}
