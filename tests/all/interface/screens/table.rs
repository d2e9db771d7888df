//! The Table view.

use crossterm::event::KeyCode::*;

use super::screen::Screen;

#[test]
fn mode_column_does_not_repeat_escape() {
    Screen::new(80, 24, "").run_menu_entry("mode form").press_keys([F(3)]).assert_rows(
        3,
        &[
            "│ char escape form    code   class      name               in a URL            │",
            "│      %20    +       U+0020 unsafe     SPACE              ends a URL in prose │",
            "│ !    %21    escaped U+0021 reserved   EXCLAMATION MARK   expands in a shell  │",
        ],
    );
}

#[test]
fn table_scrolls_by_page() {
    Screen::new(80, 24, "").press_keys([F(3), PageDown, PageDown]).assert_shows("QUESTION MARK      starts the query");
}

#[test]
fn table_filters_by_class() {
    Screen::new(80, 24, "")
        .press_keys([F(3)])
        .type_text("reserved")
        .assert_shows("18 characters")
        .assert_not_shown("unreserved");
}

#[test]
fn search_ranks_best_match_first() {
    let queries = "€=€ euro=€ %e2%82%ac=€ U+20AC=€ pipe=| hash=# backtick=` slash=/ backslash=\\ quote=\" caret=^ \
        dot=. dash=- 7c=| 0x2F=/ fc=ü underscore=_ star=* bell=\x07 newline=\n";
    for (query, expected) in queries.split(' ').map(|pair| pair.split_once('=').unwrap()) {
        Screen::new(80, 24, "").press_keys([F(3)]).type_text(query).press_keys([Enter]).assert_input(expected);
    }
}

#[test]
fn enter_inserts_escape_when_decoding() {
    Screen::new(80, 24, "5%20")
        .press_keys([F(3)])
        .type_text("euro")
        .press_keys([Enter])
        .assert_input("5%20%E2%82%AC")
        .assert_shows("│5 €");
}
