//! Structure's list of several URLs.

use crossterm::event::KeyCode::*;

use super::screen::Screen;

const LOG: &str = "# started
10.0.0.1 \"GET /find?q=M%C3%BCnchen HTTP/1.1\" 200
10.0.0.2 \"GET /cart?item=3 HTTP/1.1\" 500 \"https://a.example/\"
10.0.0.3 \"GET /end?k=v HTTP/1.1\" 200";

fn open_log_list() -> Screen {
    let mut screen = Screen::new(40, 18, LOG);
    screen.press_keys([F(4)]);
    screen
}

#[test]
fn requests_are_listed_above_selected_values() {
    open_log_list().type_text("gj").assert_rows(
        1,
        &[
            "╭ Requests ──────────────── 3 requests ╮",
            "│ 2   200  GET      /find?q=München    │",
            "│ 3   500  GET      /cart?item=3       │",
            "│ 4   200  GET      /end?k=v           │",
            "╰──────────────────────────────────────╯",
            "╭ Values ──────────────────────────────╮",
        ],
    );
}

#[test]
fn enter_opens_record_and_esc_or_left_returns() {
    for return_key in [Esc, Left] {
        open_log_list()
            .type_text("Gk")
            .press_keys([Enter])
            .assert_shows("Request on line 3")
            .assert_shows("10.0.0.2")
            .press_keys([return_key])
            .assert_shows("3 requests");
    }
}

#[test]
fn filter_matches_decoded_raw_and_surrounding_text() {
    for (filter, url) in
        [("MÜNCHEN", "/find?q=M%C3%BCnchen"), ("%bc", "/find?q=M%C3%BCnchen"), ("0.2 500", "/cart?item=3")]
    {
        assert_eq!(
            open_log_list()
                .type_text("/")
                .type_text(filter)
                .assert_shows("1 of 3 requests")
                .press_keys([Enter])
                .type_text("c")
                .clipboard(),
            url
        );
    }
}

#[test]
fn filter_without_matches_shows_message_and_can_be_cleared() {
    open_log_list()
        .type_text("/nothing")
        .assert_shows("Nothing matches.")
        .press_keys([Enter])
        .type_text("d")
        .press_keys([Esc])
        .assert_shows("/cart")
        .assert_input(LOG);
}

#[test]
fn clearing_the_filter_keeps_the_selection() {
    assert_eq!(
        open_log_list().type_text("/cart").press_keys([Esc]).assert_shows("/find").type_text("c").clipboard(),
        "/cart?item=3"
    );
}

#[test]
fn edit_changes_only_the_open_url() {
    open_log_list()
        .type_text("gj")
        .press_keys([Enter, End, Up, Up, Enter])
        .type_text(" ")
        .press_keys([Enter])
        .assert_input(&LOG.replace("=3", "=3%20"));
}

#[test]
fn filter_applies_to_appended_partial_lines() {
    let mut screen = open_log_list();
    screen
        .type_text("/cart")
        .append_input("\nGET /ca")
        .assert_shows("1 of 4 URLs")
        .append_input("rt HTTP/1.1\n/b")
        .assert_shows("2 of 4 requests");
}

#[test]
fn truncated_json_is_reported() {
    Screen::new(80, 24, "{\"a\": [\n  \"https://a.example/\",")
        .press_keys([F(4)])
        .assert_shows("Line 1: the JSON that starts here is cut off");
}

#[test]
fn copy_includes_entire_command() {
    let command = "curl -X PUT https://a.example/";
    assert_eq!(
        Screen::new(80, 24, command).press_keys([F(4)]).assert_shows("copy command").type_text("c").clipboard(),
        command
    );
}
