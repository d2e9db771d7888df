//! Invariants of JSON, tables and tags: results are independent of formatting, and an edit changes only its value.

use fastrand::Rng;
use serde_json::{Value, json};
use urlix::{Mode, encode};

use super::METACHARACTER_VALUES;
use crate::command::run_successfully;

fn build_url(value: &str) -> String {
    format!("https://a.example/?q={}&n=1", encode(value, Mode::RFC3986))
}

/// Returns an object at nesting level `depth`. Every level has the same scalar keys, and optional nested values.
fn generate_object(rng: &mut Rng, depth: usize) -> Value {
    let mut object =
        json!({"id": rng.u8(..), "url": build_url("old"), "note": rng.choice(METACHARACTER_VALUES).unwrap()});
    if depth < 3 && rng.bool() {
        object["a"] = self::generate_object(rng, depth + 1);
    }
    if depth < 3 && rng.bool() {
        object["z"] = (0..rng.usize(..3)).map(|_| self::generate_object(rng, depth + 1)).collect();
    }
    object
}

fn parse_documents(text: &str) -> Vec<Value> {
    serde_json::Deserializer::from_str(text).into_iter().map(Result::unwrap).collect()
}

#[test]
fn indenting_json_changes_no_result() {
    let rng = &mut Rng::with_seed(1);
    let objects: Vec<_> = (0..200).map(|_| generate_object(rng, 0)).collect();
    let compact: String = objects.iter().map(|object| format!("{object}\n")).collect();
    let indented: String = objects.iter().map(|object| format!("{object:#}\n")).collect();
    let ids: String = objects.iter().map(|object| format!("{}\n", object["id"])).collect();
    for text in [&compact, &indented, &indented.replace('\n', "\r\n")] {
        assert_eq!(run_successfully(&["get", ".id"], text), ids);
        assert_eq!(run_successfully(&["extract"], text), run_successfully(&["extract"], &compact));
        let mut expected = objects.clone();
        expected.iter_mut().for_each(|object| _ = object.as_object_mut().unwrap().remove("id"));
        assert_eq!(parse_documents(&run_successfully(&["remove", ".id"], text)), expected);
        for new in METACHARACTER_VALUES {
            let mut expected = objects.clone();
            expected.iter_mut().for_each(|object| object["note"] = json!(new));
            assert_eq!(parse_documents(&run_successfully(&["set", ".note", new], text)), expected);
            let expected = parse_documents(&compact.replace(&build_url("old"), &build_url(new)));
            assert_eq!(parse_documents(&run_successfully(&["set", "query:q", new], text)), expected);
        }
    }
}

#[test]
fn redacting_json_preserves_keys_and_structure() {
    fn erase_scalars(value: &Value) -> Value {
        match value {
            Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), erase_scalars(value))).collect(),
            Value::Array(items) => items.iter().map(erase_scalars).collect(),
            Value::String(_) | Value::Number(_) => json!(""),
            other => other.clone(),
        }
    }
    let rng = &mut Rng::with_seed(2);
    let mut generate_with_secrets =
        |_| json!({"tokens": [generate_object(rng, 1), true, null], "pin": 7_770_777, "b": generate_object(rng, 1)});
    let objects: Vec<_> = (0..200).map(&mut generate_with_secrets).collect();
    let masked =
        run_successfully(&["redact"], &objects.iter().map(|object| format!("{object:#}\n")).collect::<String>());
    assert!(!masked.contains("7770777"));
    assert!(parse_documents(&masked).iter().map(erase_scalars).eq(objects.iter().map(erase_scalars)));
}

fn format_table(rows: &[[String; 4]], delimiter: char, mut should_force_quotes: impl FnMut() -> bool) -> String {
    let mut format_cell = |text: &String| {
        let is_quoted = text.contains([delimiter, '"', '\n']) || should_force_quotes();
        if is_quoted { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.clone() }
    };
    rows.iter().map(|row| row.each_ref().map(&mut format_cell).join(&delimiter.to_string()) + "\n").collect()
}

fn parse_table(text: &str, delimiter: char) -> Vec<[String; 4]> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter as u8).has_headers(false).from_reader(text.as_bytes());
    reader.records().map(|row| row.map(|row| [0, 1, 2, 3].map(|column| row[column].to_owned())).unwrap()).collect()
}

#[test]
fn quoting_a_cell_changes_no_result_and_an_edit_keeps_every_column() {
    let rng = &mut Rng::with_seed(3);
    let notes: Vec<_> =
        (0..300).map(|_| *rng.choice(&[METACHARACTER_VALUES, &["two\nlines", ""]].concat()).unwrap()).collect();
    let build_rows = |value: &str, password: &str| -> Vec<_> {
        let build_row = |note: &&str| [note.to_string(), build_url(value), password.to_owned(), note.to_string()];
        [["Note (1)", "Where?", "password", "Note (2)"].map(String::from)]
            .into_iter()
            .chain(notes.iter().map(build_row))
            .collect()
    };
    for delimiter in [',', ';', '\t'] {
        for quote_probability in [0.0, 0.5, 1.0] {
            let text = format_table(&build_rows("old", "hunter2"), delimiter, || rng.f32() < quote_probability);
            assert_eq!(run_successfully(&["extract"], &text), (build_url("old") + "\n").repeat(notes.len()));
            assert_eq!(parse_table(&run_successfully(&["redact"], &text), delimiter), build_rows("old", "REDACTED"));
            for new in METACHARACTER_VALUES {
                assert_eq!(
                    parse_table(&run_successfully(&["set", "query:q", new], &text), delimiter),
                    build_rows(new, "hunter2")
                );
            }
        }
    }
}

#[test]
fn wrapping_a_tag_changes_no_result() {
    let rng = &mut Rng::with_seed(4);
    let mut generate_tag = |_| {
        let [first_gap, second_gap, third_gap] = [(); 3].map(|()| *rng.choice(&[" ", "\n", "\r\n    "]).unwrap());
        let quote = ['"', '\''][rng.usize(..2)];
        format!("<a{first_gap}title=\"1 > 0\"{second_gap}href={quote}LINK{quote}{third_gap}class=x>it</a>\n")
    };
    let tags: String = (0..300).map(&mut generate_tag).collect();
    let format_page = |value| tags.replace("LINK", &build_url(value).replace('&', "&amp;"));
    assert_eq!(run_successfully(&["extract"], &format_page("old")), (build_url("old") + "\n").repeat(300));
    for new in METACHARACTER_VALUES {
        assert_eq!(run_successfully(&["set", "query:q", new], &format_page("old")), format_page(new));
    }
}
