//! Edits of requests: every copy of a value changes, and the framing stays valid.

use fastrand::Rng;
use serde_json::{Value, json};
use urlix::{Mode, decode, encode};

use crate::command::{run_urlix, unpack_output};

const SECRET: &str = "hunter2";

type Pairs = Vec<(&'static str, String)>;

/// Sequences of command lines, each of which must remove every occurrence of `SECRET`.
const SCRUBBERS: [&[&[&str]]; 3] = [
    &[&["redact"]],
    &[&["remove", "query:token", "query:next/query:token"], &["remove", "cookie:token", "cookie:next"]],
    &[&["remove", "url/query:token", "url/query:next", "body/query:token", "body/query:next", "header:cookie"]],
];

#[test]
fn edit_cases_pass() {
    crate::cases::run_cases(include_str!("../../cases/edits.jsonl"));
}

/// Returns ordinary pairs in random order, with `SECRET` under `token` and in the URL under `next`.
fn generate_pairs(rng: &mut Rng) -> Pairs {
    let suffix = rng.choice(["", " x", "/ü", "&=", "\"\\"]).unwrap();
    let mut pairs = vec![
        ("token", format!("{SECRET}{suffix}")),
        ("token", SECRET.into()),
        ("next", format!("/account?token={SECRET}")),
        ("n", "1".into()),
        ("q[]", format!("tea{suffix}")),
    ];
    rng.shuffle(&mut pairs);
    pairs.truncate(rng.usize(3..=5));
    pairs
}

fn escape_text(text: &str) -> String {
    encode(text, Mode::RFC3986).into_owned()
}

fn join_pairs(pairs: &Pairs, separator: &str) -> String {
    let encoded: Vec<_> =
        pairs.iter().map(|(key, value)| format!("{}={}", escape_text(key), escape_text(value))).collect();
    encoded.join(separator)
}

fn format_list(pairs: &Pairs, is_raw: bool) -> Value {
    let store = |text: &str| if is_raw { escape_text(text) } else { text.into() };
    pairs.iter().map(|(key, value)| json!({"name": store(key), "value": store(value)})).collect()
}

fn generate_entry(rng: &mut Rng) -> Value {
    let [query, form, cookies] = [(); 3].map(|()| generate_pairs(rng));
    let is_chrome = rng.bool();
    let target = format!("/p?{}", join_pairs(&query, "&"));
    let body = join_pairs(&form, "&");
    let mut entry = json!({
        "request": {
            "method": "POST",
            "url": format!("https://a.example{target}"),
            "headers": [
                {"name": ":path", "value": target},
                {"name": "content-length", "value": body.len().to_string()},
                {"name": "cookie", "value": join_pairs(&cookies, "; ")},
            ],
            "queryString": format_list(&query, is_chrome),
            "cookies": format_list(&cookies, true),
            "postData": {"text": body, "params": format_list(&form, is_chrome)},
        },
        "response": {"status": 200},
    });
    if is_chrome {
        entry["_initiator"] = json!({"type": "other"});
    }
    entry
}

fn generate_message(rng: &mut Rng) -> String {
    let [query, form, cookies] = [(); 3].map(|()| generate_pairs(rng));
    let line_end = rng.choice(["\n", "\r\n"]).unwrap();
    let target = format!("/p?{}", join_pairs(&query, "&"));
    let start_line =
        if rng.bool() { format!("POST {target} HTTP/1.1") } else { format!(":method: POST\n:path: {target}") };
    let cookie = join_pairs(&cookies, rng.choice(["; ", ";\n ", ";\n\t"]).unwrap());
    let format_field =
        |(key, value): &(&str, String)| format!("--b\nContent-Disposition: form-data; name=\"{key}\"\n\n{value}\n");
    let body =
        if rng.bool() { join_pairs(&form, "&") } else { form.iter().map(format_field).collect::<String>() + "--b--" };
    let body = body.replace('\n', line_end);
    let head = format!("{start_line}\nCookie: {cookie}\nContent-Length: {}\n\n", body.len());
    head.replace('\n', line_end) + &body
}

fn run_scrubber(runs: &[&[&str]], input: &str) -> String {
    let output = runs.iter().fold(input.to_owned(), |text, args| {
        let (stdout, stderr, status) = unpack_output(run_urlix(args, &text));
        assert!(status == 0 || stderr.contains("nothing matches"), "{args:?}: {stderr}\n{text}");
        stdout
    });
    assert!(!output.contains(SECRET), "{runs:?}:\n{output}");
    output
}

/// Asserts that `list` has the pairs of `form`, in the same order.
fn assert_list_matches(list: &Value, form: &str, is_raw: bool) {
    let load = |text: &str| {
        if is_raw { text.into() } else { String::from_utf8(decode(text, Mode::FORM).into_owned()).unwrap() }
    };
    let pairs = form.split(['&', ';']).filter_map(|pair| pair.trim().split_once('='));
    let expected: Value = pairs.map(|(key, value)| json!({"name": load(key), "value": load(value)})).collect();
    assert_eq!(*list, expected, "{form}");
}

#[test]
fn scrubbing_har_changes_every_copy() {
    let rng = &mut Rng::with_seed(1);
    let har = json!({"log": {"entries": (0..100).map(|_| generate_entry(rng)).collect::<Value>()}});
    for input in [format!("{har}"), format!("{har:#}")] {
        for runs in SCRUBBERS {
            let output: Value = serde_json::from_str(&run_scrubber(runs, &input)).unwrap();
            let entries = output["log"]["entries"].as_array().unwrap();
            assert_eq!(entries.len(), 100);
            for entry in entries {
                let request = &entry["request"];
                let is_chrome = entry.get("_initiator").is_some();
                let get_header = |index: usize| request["headers"][index]["value"].as_str().unwrap_or_default();
                let target = request["url"].as_str().unwrap().trim_start_matches("https://a.example");
                let body = request["postData"]["text"].as_str().unwrap();
                assert_eq!(get_header(0), target);
                assert_eq!(get_header(1), body.len().to_string());
                assert_list_matches(&request["queryString"], target.trim_start_matches("/p?"), is_chrome);
                assert_list_matches(&request["postData"]["params"], body, is_chrome);
                assert_list_matches(&request["cookies"], get_header(2), true);
            }
        }
    }
}

#[test]
fn scrubbing_http_message_keeps_content_length_correct() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..30 {
        let message = generate_message(rng);
        for runs in SCRUBBERS {
            let output = run_scrubber(runs, &message);
            let (head, body) = output.split_once("\r\n\r\n").or(output.split_once("\n\n")).unwrap();
            assert!(head.ends_with(&format!("Content-Length: {}", body.len())), "{runs:?}:\n{output}");
        }
    }
}
