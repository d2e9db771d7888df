//! Long values: how the trees show them, the full-height editor, and the requests for an external editor.

use crossterm::event::KeyCode::*;
use ratatui::style::Modifier;
use urlix::{Mode, tui::Effect};

use super::screen::Screen;

const PANES: &str =
    r#"{"a":{"queries":[{"expr":"sum(\n  rate(errors[5m])\n)","refId":"A"}],"range":{"from":"now-1h","to":"now"}}}"#;

fn build_link(value: &str) -> String {
    format!("https://grafana.example/explore?orgId=1&panes={}", urlix::encode(value, Mode::RFC3986))
}

/// Opens `link` in Structure, and selects the row that has `label`.
fn select_row(link: &str, label: &str) -> Screen {
    let mut screen = Screen::new(80, 24, link);
    screen.press_keys([F(4)]);
    for _ in 0..20 {
        if screen.render_rows().iter().any(|row| row.starts_with(" urlix get") && row.ends_with(label)) {
            return screen;
        }
        screen.press_keys([Down]);
    }
    panic!("no {label} in\n{}", screen.render_rows().join("\n"));
}

/// Completes the pending request for the external editor with the result of `edit`.
fn save_in_editor(screen: &mut Screen, edit: impl FnOnce(&str) -> Result<String, String>) -> &mut Screen {
    let Some(Effect::Edit(request)) = screen.effect.take() else { panic!("no editor was requested") };
    screen.app.receive_saved_text(edit(&request.text));
    screen
}

#[test]
fn trees_summarize_expanded_containers_and_show_line_breaks() {
    let mut screen = select_row(&build_link(PANES), "query:panes");
    screen.assert_shows("{1}").assert_shows("[1]").assert_shows("sum(↵  rate(errors[5m])↵)");
    screen.assert_not_shown(r#""refId""#).assert_not_shown("%0A");
    screen.press_keys([Left]).assert_shows(r#"{"a":{"queries""#);
}

#[test]
fn matrix_parameters_are_shown_once_and_can_be_edited() {
    let link = "https://logs.example/logs/query;query=a%3D1+2;range=1H";
    let mut screen = select_row(link, "matrix:query");
    assert_eq!(screen.render_rows().iter().filter(|row| row.contains("a=1+2")).count(), 1);
    screen
        .assert_shows("/logs/query;…")
        .type_text("ab=c d")
        .press_keys([Enter])
        .assert_input(&format!("{link};b=c%20d"));

    let mut screen = Screen::new(80, 24, link);
    screen.press_ctrl('r').type_text(" /x; y;n=1?p=2");
    screen.assert_input(&format!("{link}%20%2Fx%3B%20y;n=1?p=2"));
}

#[test]
fn selected_value_is_shown_with_real_line_breaks() {
    let mut screen = select_row(&build_link(PANES), ".expr");
    let rows = screen.render_rows();
    let first = rows.iter().position(|row| row.contains(".expr") && row.contains("sum(")).unwrap();
    assert!(rows[first + 1].contains("   rate(errors[5m]) "), "{}", rows.join("\n"));
    screen.assert_not_shown("↵");
}

#[test]
fn convert_gives_free_rows_to_long_values() {
    let document = format!("<a>{}</a>", (1..=20).map(|index| format!("<b>item {index}</b>")).collect::<String>());
    let link = format!("https://id.example/sso?request={}", urlix::encode(&document, Mode::RFC3986));
    Screen::new(160, 45, &link).assert_shows("    <b>item 1</b>").assert_shows("    <b>item 20</b>");
    Screen::new(80, 12, &link).assert_not_shown("    <b>item 20</b>");
}

#[test]
fn multiline_value_opens_at_full_height_and_rewrites_only_the_changed_word() {
    let link = build_link(PANES).replace("%5B5m%5D", "%5b5m%5d");
    let mut screen = select_row(&link, ".expr");
    screen.press_keys([Enter]).assert_shows("Value of .expr").assert_shows("│  rate(errors[5m])↵");
    screen.assert_not_shown("refId  ").assert_shows("^J new line");
    screen.press_keys([Up, Home, Right, Right]).type_text("i").press_keys([Enter]);
    screen.assert_input(&link.replace("rate", "irate"));
}

#[test]
fn json_is_indented_in_the_editor_and_keeps_its_white_space() {
    for value in [PANES.to_owned(), PANES.replace("\":", "\": ").replace(",\"", ", \"")] {
        let link = build_link(&value);
        let mut screen = select_row(&link, "query:panes");
        screen.press_keys([Enter]).assert_shows("│    \"queries\": [↵").press_keys([Enter]).assert_input(&link);
        screen.press_keys([Enter, End]).press_ctrl('j').type_text("  \"b\" : 2,").press_keys([Enter]);
        let member = if value == PANES { r#"{"b":2,"# } else { r#"{"b": 2, "# };
        screen.assert_input(&build_link(&value.replacen('{', member, 1)));
    }
}

#[test]
fn invalid_json_is_marked_and_kept_but_not_applied() {
    let link = build_link(PANES);
    let mut screen = select_row(&link, "query:panes");
    screen
        .press_keys([Enter, Down, End])
        .type_text("x")
        .assert_shows("Not valid JSON at line 2 column 9: key must be a string.");
    let row = screen.render_rows().iter().position(|row| row.contains("\"a\": {x")).unwrap();
    assert_eq!(screen.collect_styled_text(row as u16, Modifier::REVERSED), "x");
    screen.press_keys([PageDown, Enter]).assert_input(&link).assert_shows("line 2 ╮");
    screen.press_keys([Delete]).assert_not_shown("Not valid JSON");
}

#[test]
fn smallest_screen_shows_line_of_json_error() {
    let mut screen = select_row(&build_link(PANES), "query:panes");
    screen.press_keys([Enter, Down, End]).type_text("x").resize(40, 10);
    screen.assert_shows("Not valid JSON at line 2");
}

#[test]
fn editor_wraps_between_words_and_moves_by_those_rows() {
    let mut screen = select_row(&build_link(&"one two three ".repeat(6)), "query:panes");
    screen.press_keys([Enter]).resize(40, 10);
    screen.assert_rows(2, &["│one two three one two three one two   │", "│three one two three one two three one │"]);
    screen.press_keys([Home, Down]).type_text("X").assert_shows("│Xthree one");
}

#[test]
fn json_without_its_opening_brace_is_not_applied() {
    let link = build_link(PANES);
    select_row(&link, "query:panes")
        .press_keys([Enter, Delete, Enter])
        .assert_shows("Not valid JSON")
        .assert_input(&link);
}

#[test]
fn cancelled_edit_can_be_restored_after_moving() {
    let link = build_link(PANES);
    let mut screen = select_row(&link, ".expr");
    screen.press_keys([Enter]).type_text("x").press_keys([Esc, Up, Up]).press_ctrl('z').assert_shows("Value of .expr");
    screen.press_keys([Enter]).assert_input(&build_link(&PANES.replace("\\n)", "\\n)x")));
}

#[test]
fn convert_keeps_the_query_when_not_all_values_fit() {
    Screen::new(80, 20, &build_link(PANES)).assert_shows("sum(↵  rate(errors[5m])↵)").assert_shows("more value");
}

#[test]
fn external_edit_keeps_the_escapes_between_distant_changes() {
    let padding = "%7e".repeat(3000);
    let link = format!("https://a.example/?q=first%20{padding}%20last&x=1");
    let mut screen = select_row(&link, "query:q");
    save_in_editor(screen.type_text("e"), |text| Ok(text.replace("first", "1 & 2").replace("last", "end")));
    screen.assert_input(&format!("https://a.example/?q=1%20%26%202%20{padding}%20end&x=1"));
    screen.press_ctrl('z').assert_input(&link);
}

#[test]
fn invalid_json_from_the_external_editor_stays_in_the_field() {
    let link = build_link(PANES);
    let mut screen = select_row(&link, "query:panes");
    save_in_editor(screen.type_text("e"), |text| Ok(text.replace("\"now\"", "today")));
    screen.assert_input(&link).assert_shows("Not valid JSON").assert_shows("\"to\": today");
    save_in_editor(screen.press_ctrl('o'), |_| Err("failed".into())).assert_shows("\"to\": today");
    save_in_editor(screen.press_ctrl('o'), |text| Ok(text.replace("today", "\"today\"")));
    screen.assert_input(&build_link(&PANES.replace("\"now\"", "\"today\"")));
}

#[test]
fn external_edit_of_a_decoded_link_is_lossless_and_one_undo_step() {
    let link = "https://a.example/?q=a%2fb+c&keep=%7e&n=1";
    let mut screen = Screen::new(80, 24, link);
    screen.run_menu_entry("$EDITOR");
    save_in_editor(&mut screen, |text| Ok(text.replace("b c", "b d#").replace("n=1", "n=1&m=2")));
    screen.assert_input("https://a.example/?q=a%2fb+d%23&keep=%7e&n=1&m=2");
    screen.press_ctrl('z').assert_input(link);
}

#[test]
fn random_edits_of_indented_json_give_minified_json() {
    let mut rng = fastrand::Rng::with_seed(31);
    for _ in 0..40 {
        let mut document: serde_json::Value = serde_json::from_str(PANES).unwrap();
        let pointer = rng.choice(["/a", "/a/queries", "/a/queries/0/expr", "/a/range/to", "/a/range"]).unwrap();
        let replacement = rng.choice([r#"{"x":[1,{}],"y":"a, b: \" ]"}"#, "[]", "null", r#"" é ""#]).unwrap();
        *document.pointer_mut(pointer).unwrap() = serde_json::from_str(replacement).unwrap();
        let mut screen = select_row(&build_link(PANES), "query:panes");
        save_in_editor(screen.type_text("e"), |_| Ok(format!("{document:#}")));
        screen.assert_input(&build_link(&document.to_string()));
    }
}

#[test]
fn preview_highlights_whole_escapes() {
    let mut screen = select_row("https://a.example/?q=a%22%C3%A9", "query:q");
    screen.press_keys([Enter, Left, Left]).type_text(" >");
    assert_eq!(screen.collect_styled_text(2, ratatui::style::Modifier::REVERSED), "%20%3E");
    screen.press_keys([Backspace, Backspace, End, Backspace]).type_text("è");
    assert_eq!(screen.collect_styled_text(2, ratatui::style::Modifier::REVERSED), "%C3%A8");
}
