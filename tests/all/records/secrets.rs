//! The rule of `redact`: a value is masked in full if its own key, its parent key or its paired name is secret.

use std::{
    io::Write,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use fastrand::Rng;
use urlix::url;

use crate::command::{BINARY, run_urlix, unpack_output};

const SECRET_KEYS: &[&str] =
    &["password", "DB_PASSWORD", "apiKey", "client-secret", "PUBLIC_API_TOKEN", "MAX_PASSWORD", "credentials"];
const PUBLIC_KEYS: &[&str] = &["color", "REGION", "max_tokens", "public_key", "token_type", "sortOrder"];
const PAIR_KEYS: &[(&str, &str)] = &[
    ("name", "value"),
    ("key", "value"),
    ("Key", "Value"),
    ("ParameterKey", "ParameterValue"),
    ("TAG_KEY", "TAG_VALUE"),
];

/// How one syntax writes a document. In the templates, `«K»` is a key, `«V»` a value and `«F»` a list of fields.
struct Syntax {
    document: &'static str,
    entry: &'static str,
    entry_separator: &'static str,
    field: &'static str,
    field_separator: &'static str,
    /// An entry whose child `item` has the value. It is `None` if the syntax has no nesting.
    parent_entry: Option<&'static str>,
    /// Text that can be between two words of a value.
    word_separators: &'static [&'static str],
}

#[rustfmt::skip]
const SYNTAXES: &[Syntax] = &[
    // JSON
    Syntax { document: "[«F»]\n", entry: "{«F»}", entry_separator: ",", field: r#""«K»":"«V»""#, field_separator: ",",
        parent_entry: Some(r#"{"«K»":{"item":["«V»"]}}"#), word_separators: &[" ", ", ", ";a=", "\\n"] },
    // YAML, in block style and in flow style
    Syntax { document: "env:\n«F»\n", entry: "  - «F»", entry_separator: "\n", field: "«K»: «V»", field_separator: "\n    ",
        parent_entry: Some("  - «K»:\n      item: «V»"), word_separators: &[" ", ", ", " -", " a="] },
    Syntax { document: "env:\n«F»\n", entry: "- {«F»}", entry_separator: "\n", field: "«K»: '«V»'", field_separator: ", ",
        parent_entry: Some("- «K»: {'item': '«V»'}"), word_separators: &[" ", ", ", "}"] },
    // TOML
    Syntax { document: "«F»\n", entry: "[[env]]\n«F»", entry_separator: "\n\n", field: "«K» = \"«V»\"", field_separator: "\n",
        parent_entry: Some("[app.«K»]\nitem = \"«V»\""), word_separators: &[" ", " # ", "\\\""] },
    // ini
    Syntax { document: "«F»\r\n", entry: "[env]\r\n«F»", entry_separator: "\r\n", field: "«K» = «V»", field_separator: "\r\n",
        parent_entry: Some("[«K»]\r\nitem=«V»"), word_separators: &[" ", ",", " a="] },
    // .env
    Syntax { document: "PORT=80\n«F»\n", entry: "«F»", entry_separator: "\n\n", field: "export «K»=\"«V»\"", field_separator: "\n",
        parent_entry: None, word_separators: &[" ", "#", "'"] },
    // XML elements, on one line and on several
    Syntax { document: "<env>«F»</env>\n", entry: "<item>«F»</item>", entry_separator: "", field: "<«K»>«V»</«K»>", field_separator: "",
        parent_entry: Some("<«K»><item>«V»</item></«K»>"), word_separators: &[" ", "&amp;", "\""] },
    Syntax { document: "<env>\n«F»\n</env>\n", entry: "<item>\n«F»\n</item>", entry_separator: "\n", field: "<«K»>«V»</«K»>", field_separator: "\n",
        parent_entry: Some("<«K»>\n<item>\n«V»\n</item>\n</«K»>"), word_separators: &[" ", ", "] },
    // XML attributes
    Syntax { document: "<env>\n«F»\n</env>\n", entry: "  <add «F»/>", entry_separator: "\n", field: "«K»=\"«V»\"", field_separator: " ",
        parent_entry: Some("  <«K»><add item=\"«V»\"/></«K»>"), word_separators: &[" ", ">", "'"] },
    // Query strings
    Syntax { document: "«F»\n", entry: "https://a.example/?page=2&«F»", entry_separator: "\n", field: "«K»=«V»", field_separator: "&",
        parent_entry: None, word_separators: &["+", "%26", "%2C"] },
];

/// A text, and the output that the rule requires for it.
#[derive(Default)]
struct Sample {
    input: String,
    expected: String,
}

/// Returns a key, a value for it, and the value after masking. The value is too short to look random.
fn generate_setting(rng: &mut Rng, word_separators: &[&str]) -> (&'static str, [String; 2]) {
    let value = format!("tea{}{}pot", rng.u8(..), rng.choice(word_separators).unwrap());
    if rng.bool() {
        (rng.choice(SECRET_KEYS).unwrap(), [value, "REDACTED".into()])
    } else {
        (rng.choice(PUBLIC_KEYS).unwrap(), [value.clone(), value])
    }
}

/// Returns an entry before and after masking. Its key is the value's own key, its parent key or its paired name.
fn generate_entry(rng: &mut Rng, syntax: &Syntax) -> [String; 2] {
    let (key, values) = generate_setting(rng, syntax.word_separators);
    let (name_key, value_key) = rng.choice(PAIR_KEYS).unwrap();
    let key_kind = rng.u8(..4);
    let fill = |template: &str, key: &str, value: &str| template.replace("«K»", key).replace("«V»", value);
    values.map(|value| {
        let name_field = fill(syntax.field, name_key, key);
        let value_field = fill(syntax.field, value_key, &value);
        let fields = match (key_kind, syntax.parent_entry) {
            (0, Some(template)) => return fill(template, key, &value),
            (0 | 1, _) => vec![fill(syntax.field, key, &value)],
            (2, _) => vec![name_field, value_field],
            _ => vec![value_field, name_field],
        };
        syntax.entry.replace("«F»", &fields.join(syntax.field_separator))
    })
}

fn generate_document(rng: &mut Rng, syntax: &Syntax) -> Sample {
    let entries: Vec<_> = (0..rng.usize(1..5)).map(|_| generate_entry(rng, syntax)).collect();
    let [input, expected] = [0, 1].map(|side| {
        let texts: Vec<_> = entries.iter().map(|entry| entry[side].as_str()).collect();
        syntax.document.replace("«F»", &texts.join(syntax.entry_separator))
    });
    Sample { input, expected }
}

fn assert_redacts(sample: &Sample) {
    let actual = String::from_utf8(url::redact(sample.input.as_bytes())).unwrap();
    assert!(actual == sample.expected, "input:\n{}\nexpected:\n{}\nactual:\n{actual}", sample.input, sample.expected);
}

#[test]
fn only_secret_values_are_masked_in_each_syntax_and_order() {
    let rng = &mut Rng::with_seed(1);
    for syntax in SYNTAXES {
        for _ in 0..200 {
            assert_redacts(&generate_document(rng, syntax));
        }
    }
}

#[test]
fn paired_table_columns_are_masked_in_either_order() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..200 {
        let delimiter = *rng.choice(&[",", ";", "\t", "|"]).unwrap();
        let is_value_first = rng.bool();
        let format_row = |name: &str, value: &str| {
            let cells = if is_value_first { [value, name] } else { [name, value] };
            cells.join(delimiter) + "\n"
        };
        let (name_title, value_title) = rng.choice(PAIR_KEYS).unwrap();
        let header = format_row(name_title, value_title);
        let mut sample = Sample { input: header.clone(), expected: header };
        for _ in 0..rng.usize(1..5) {
            let (name, [value, masked_value]) = generate_setting(rng, &[" ", "-"]);
            sample.input += &format_row(name, &value);
            sample.expected += &format_row(name, &masked_value);
        }
        assert_redacts(&sample);
    }
}

/// Returns blocks in which nearly every line depends on another one, between runs of log entries of any length.
fn generate_stream(block_count: usize) -> Sample {
    const LOG_ENTRY: &str = "2026-01-01 10:00:00 INFO started\n";
    let rng = &mut Rng::with_seed(3);
    let mut sample = Sample::default();
    for _ in 0..block_count {
        let line_count = rng.usize(..30);
        let log = LOG_ENTRY.repeat(rng.usize(..50));
        let masked_lines = "REDACTED\n".repeat(line_count);
        sample.input += &format!("TOKEN=\"a\n{}b\"\n", LOG_ENTRY.repeat(line_count));
        sample.expected += &format!("TOKEN=\"REDACTED\n{masked_lines}REDACTED\"\n");
        let filler = "  note: a line between the value and its name\n".repeat(line_count);
        let template =
            format!("- value: «V»\n{filler}  name: password\n[secrets]\ndb = «V»\n[app]\nvalue = kept\n{log}");
        sample.input += &template.replace("«V»", "tea pot");
        sample.expected += &template.replace("«V»", "REDACTED");
    }
    sample
}

#[test]
fn chunk_boundaries_of_a_large_file_change_no_mask() {
    let sample = generate_stream(3000);
    assert!(sample.input.len() > 5 << 20, "the file must be large enough to be processed in parallel");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &sample.input).unwrap();
    let (stdout, stderr, status) = unpack_output(run_urlix(&["redact", "-f", file.path().to_str().unwrap()], ""));
    assert_eq!((stderr.as_str(), status), ("", 0));
    assert_eq!(stdout.lines().zip(sample.expected.lines()).position(|(actual, expected)| actual != expected), None);
    assert_eq!(stdout.len(), sample.expected.len());
}

#[test]
fn pause_in_a_pipe_changes_no_mask() {
    let mut child = Command::new(BINARY).arg("redact").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let stdin = child.stdin.as_mut().unwrap();
    stdin.write_all(b"- value: \"a\n").unwrap();
    // This is longer than the timeout for an incomplete record.
    thread::sleep(Duration::from_millis(1300));
    stdin.write_all(b"    b\"\n  name: password\n").unwrap();
    assert_eq!(
        unpack_output(child.wait_with_output().unwrap()).0,
        "- value: \"REDACTED\n    REDACTED\"\n  name: password\n"
    );
}
