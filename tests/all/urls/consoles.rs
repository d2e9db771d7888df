//! Matrix parameters, JDBC properties, JSURL, Rison and CloudWatch's fragments, against independent encoders.

use std::process::Command;

use fastrand::Rng;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use urlix::url::{self, Selector};

use super::syntax_invariants::{self, Notation};
use crate::{cases::run_cases, command::run_with_stdin};

#[test]
fn console_cases_pass() {
    run_cases(include_str!("../../cases/consoles.jsonl"));
}

/// Generates text from the delimiters and escapes of all the syntaxes.
fn generate_text(rng: &mut Rng) -> String {
    #[rustfmt::skip]
    const TOKENS: &[&str] = &[
        "a", "7", " ", "~", "(", ")", "'", "!", "*", "*20", "$", "$26", "$3F", "%", "%41", "+", "&", "=", ";", "/", "?",
        "#", "{", "}", "\"", "\\", "@", ":", "é", "猫", "🐈",
    ];
    (0..rng.usize(..7)).map(|_| *rng.choice(TOKENS).unwrap()).collect()
}

fn get_values(link: &[u8], selector: &str) -> Vec<String> {
    let values = url::get(link, &selector.parse().unwrap()).unwrap_or_default();
    values.into_iter().map(|value| String::from_utf8(value).unwrap()).collect()
}

/// Returns a link with `text` as one value, the selector of that value, and the selector of a sibling that is `1`.
fn generate_link(text: &str, rng: &mut Rng) -> (String, &'static str, &'static str) {
    let encode = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    let encode_twice = |text: &str| encode(text).replace('%', "$25");
    let jsurl_string: String = text.encode_utf16().map(|unit| format!("**{unit:04x}")).collect();
    let jsurl = format!("~(v~'{jsurl_string}~n~1)");
    let logs = "https://a.example/#logsV2:log-groups";
    match rng.u8(..8) {
        0 => (format!("https://a.example/x;v={}/y;n=1?q", encode(text)), "matrix:v", "matrix:n"),
        1 => (format!("jdbc:sqlserver://db;u=a;v={{ {} }};n=1", text.replace('}', "}}")), "matrix:v", "matrix:n"),
        2 => (format!("https://a.example/?s={jsurl}"), "query:s/.v", "query:s/.n"),
        3 => (format!("{logs}/log-group/{}$3Fn$3D1", encode_twice(text)), "fragment:log-group", "fragment:n"),
        4 => (format!("{logs}$3Fv$3D{}$26n$3D1", encode_twice(text)), "fragment:v", "fragment:n"),
        5 => (format!("{logs}$3Fs$3D{jsurl}"), "fragment:s/.v", "fragment:s/.n"),
        6 => (format!("{logs}$3Fs$3D{}", encode_twice(&jsurl)), "fragment:s/.v", "fragment:s/.n"),
        _ => (format!("https://a.example/#metricsV2:s={jsurl};n=1"), "fragment:s/.v", "fragment:n"),
    }
}

#[test]
fn get_set_and_remove_preserve_siblings() {
    for seed in 0..4000 {
        let rng = &mut Rng::with_seed(seed);
        let old = generate_text(rng);
        let new = generate_text(rng);
        let (link, name, sibling) = generate_link(&old, rng);
        let selector: Selector = name.parse().unwrap();
        // Spaces inside braces are part of a property.
        let expected = if link.starts_with("jdbc:") { format!(" {old} ") } else { old };
        assert_eq!(get_values(link.as_bytes(), name), [expected], "{link}");

        let edited = url::set(link.as_bytes(), &selector, new.as_bytes()).expect(&link);
        assert_eq!(get_values(&edited, name), [&*new], "{link}");
        assert_eq!(get_values(&edited, sibling), ["1"], "{new} in {link}");

        let removed = url::remove(&edited, &selector).expect(&link);
        assert!(get_values(&removed, name).is_empty(), "{new} in {link}");
        assert_eq!(get_values(&removed, sibling), ["1"], "{new} in {link}");
    }
}

#[test]
fn set_adds_no_query_after_sql_server_properties() {
    let actual = url::set(b"jdbc:sqlserver://db;encrypt=true", &"query:v".parse().unwrap(), b"1");
    assert_eq!(actual, Err(url::EditError::NoMatch("query:v".into())));
}

#[test]
fn matrix_edits_match_reference() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..3000 {
        let path: String = (0..rng.usize(..4))
            .map(|_| [*rng.choice(&[";a=", ";%61", ";b=", "/x;"]).unwrap(), &generate_text(rng)].concat())
            .collect();
        syntax_invariants::assert_matrix_edits_match_reference(path.as_bytes(), generate_text(rng).as_bytes());
    }
}

#[test]
fn jsurl_and_rison_edits_match_reference() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..500 {
        let text = [*rng.choice(&["", "/?k=", "https://b.example/?token="]).unwrap(), &generate_text(rng)].concat();
        for notation in [Notation::Jsurl, Notation::Rison] {
            syntax_invariants::assert_notation_edits_match_reference(notation, &text);
            syntax_invariants::assert_nested_edits_match_json(notation, &text);
        }
    }
}

fn generate_json(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(if depth == 0 {
        0..2
    } else if depth < 3 {
        0..6
    } else {
        2..6
    }) {
        0 => (0..rng.usize(..4)).map(|_| generate_json(rng, depth + 1)).collect(),
        1 => (0..rng.usize(..4)).map(|index| (format!("k{index} é"), generate_json(rng, depth + 1))).collect(),
        2 => json!(rng.i32(..)),
        3 => rng.choice([json!(null), json!(true), json!(false), json!(-0.25)]).unwrap(),
        _ => json!(generate_text(rng)),
    }
}

/// Appends the selector and the JSON pointer of each scalar in `value` to `leaves`.
fn collect_leaves(value: &Value, selector: String, pointer: String, leaves: &mut Vec<(String, String)>) {
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
            collect_leaves(item, format!("{selector}[{index}]"), format!("{pointer}/{index}"), leaves);
        }),
        Value::Object(members) => members.iter().for_each(|(key, member)| {
            collect_leaves(member, format!("{selector}.{key}"), format!("{pointer}/{key}"), leaves);
        }),
        _ => leaves.push((selector, pointer)),
    }
}

/// Serialises each of `documents` with npm's `jsurl`.
fn run_jsurl(documents: &[Value]) -> Vec<String> {
    const SCRIPT: &str = "const { stringify } = require(process.env.URLIX_JSURL);
        console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map(stringify)));";
    let output = run_with_stdin(Command::new("node").args(["-e", SCRIPT]), json!(documents).to_string().as_bytes());
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs Node, and the directory of npm's jsurl package in URLIX_JSURL"]
fn jsurl_matches_npm_package() {
    let rng = &mut Rng::with_seed(1);
    let documents: Vec<_> = (0..1500).map(|_| generate_json(rng, 0)).collect();
    let mut expected_documents = Vec::new();
    let mut actual_texts = Vec::new();
    for (document, text) in documents.iter().zip(run_jsurl(&documents)) {
        let link = format!("/?s={text}");
        let mut leaves = Vec::new();
        collect_leaves(document, "query:s/".into(), String::new(), &mut leaves);
        for (name, pointer) in leaves {
            let leaf = document.pointer(&pointer).unwrap();
            let expected = leaf.as_str().map_or_else(|| leaf.to_string(), String::from);
            assert_eq!(get_values(link.as_bytes(), &name), [expected], "{name} of {link}");

            let new = format!("x{}", generate_text(rng));
            let mut edited = document.clone();
            *edited.pointer_mut(&pointer).unwrap() = json!(new);
            expected_documents.push(edited);
            actual_texts.push(url::set(link.as_bytes(), &name.parse().unwrap(), new.as_bytes()).unwrap());

            let (parent, key) = pointer.rsplit_once('/').unwrap();
            let mut reduced = document.clone();
            match reduced.pointer_mut(parent).unwrap() {
                Value::Array(items) => _ = items.remove(key.parse().unwrap()),
                object => object.as_object_mut().unwrap().retain(|other, _| other != key),
            }
            expected_documents.push(reduced);
            actual_texts.push(url::remove(link.as_bytes(), &name.parse().unwrap()).unwrap());
        }
    }
    assert!(actual_texts.len() > 4000, "{}", actual_texts.len());
    for (actual, expected) in actual_texts.into_iter().zip(run_jsurl(&expected_documents)) {
        assert_eq!(String::from_utf8(actual).unwrap(), format!("/?s={expected}"));
    }
}
