//! Records from a file, a pipe and the TUI, including malformed records.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use base64::prelude::*;
use fastrand::Rng;
use flate2::{Compression, write::GzEncoder};
use urlix::url;

use crate::{
    command::{BINARY, run_urlix, unpack_output},
    interface::screens::screen::Screen,
};

const RECORDS: &[&str] = &[
    "see URL, or not\n",
    "{\n  \"a\": {\n    \"url\": \"URL\"\n  }\n}\n",
    "{\"url\":\"URL\"}\r\n",
    "curl -H 'A: b' \\\n  'URL' \\\n  -d 'two\nlines'\n",
    "GET URL HTTP/1.1\nHost: a.example\nCookie: a=b\n\n",
    "192.0.2.1 - - [01/Jan/2026:00:00:00 +0000] \"GET URL HTTP/1.1\" 200 5 \"-\" \"-\"\n",
    "<a\n  href=\"URL\">it</a>\n",
    "tokens:\n  - a\n  - b\nnext: URL\n",
];

fn generate_mixed_records(count: usize) -> String {
    let rng = &mut Rng::with_seed(1);
    let generate_record =
        |n| rng.choice(RECORDS).unwrap().replace("URL", &format!("https://a.example/{n}?token=1&gclid=2"));
    (0..count).map(generate_record).collect()
}

#[test]
fn parallel_file_output_matches_pipe_output() {
    let text = generate_mixed_records(30_000);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    for args in [&["extract", "--json"][..], &["clean"], &["redact"], &["get", "method", "url"]] {
        let from_file = unpack_output(run_urlix(&[args, &["-f", file.path().to_str().unwrap()]].concat(), ""));
        assert!(from_file == unpack_output(run_urlix(args, &text)), "{args:?}");
    }
    assert!(unpack_output(run_urlix(&["clean"], &text)).0 == text.replace("&gclid=2", ""));
}

#[test]
fn tui_and_library_match_pipe_output() {
    let text = generate_mixed_records(200);
    let [cleaned, masked] = ["clean", "redact"].map(|command| unpack_output(run_urlix(&[command], &text)).0);
    Screen::new(80, 24, &text).run_menu_entry("clean").assert_input(&cleaned);
    Screen::new(80, 24, &text).run_menu_entry("redact:").assert_input(&masked);
    assert_eq!(url::redact(text.as_bytes()), masked.as_bytes());
    assert_eq!(url::extract(text.as_bytes()).len(), 200);
}

#[test]
fn open_pipe_flushes_each_record_and_times_out_incomplete_one() {
    let mut child = Command::new(BINARY)
        .arg("extract")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut results = BufReader::new(child.stdout.take().unwrap()).lines();
    for (n, record) in RECORDS.iter().chain(&["curl 'URL\n"]).enumerate() {
        let url = format!("https://a.example/{n}");
        child.stdin.as_mut().unwrap().write_all(record.replace("URL", &url).as_bytes()).unwrap();
        assert_eq!(results.next().unwrap().unwrap(), url);
    }
    child.wait().unwrap();
}

/// `unclosed_records_are_parsed_in_linear_time` bounds the parsing work for the same inputs.
#[test]
fn unclosed_records_are_copied_unchanged() {
    for opener in ["{\"a\": [\n", "[\n", "curl $(\n", "curl -d <<END\n", "<a b=c\n", "<!--\n", "x {\n"] {
        let text = opener.repeat(20_000);
        assert!(unpack_output(run_urlix(&["clean"], &text)).0 == text, "{opener}");
    }
}

#[test]
fn invalid_input_error_states_cause() {
    let mut gzipped = GzEncoder::new(Vec::new(), Compression::default());
    gzipped.write_all(b"https://a.example/\n").unwrap();
    let truncated_json = "{\n  \"id\": 1,\n";
    let open_quote = "curl 'https://a.example/?id=1\n";
    for (selector, input, cause, expected_stdout) in [
        (".id", truncated_json.into(), "JSON is cut off", truncated_json),
        ("query:id", open_quote.into(), "never closed", open_quote),
        ("query:id", gzipped.finish().unwrap(), "gzip", ""),
        ("query:id", "Content-Transfer-Encoding: quoted-printable\n\nhttps://a.example/?id=3D1\n".into(), "mail", ""),
    ] {
        let (stdout, message, status) = unpack_output(run_urlix(&["remove", selector], input));
        assert!(message.contains(cause), "{message}");
        assert_eq!((stdout.as_str(), status), (expected_stdout, 1));
    }
}

#[test]
fn library_returns_a_limit_as_an_error() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![b'a'; 17 << 20]).unwrap();
    let link = format!("?a={}", BASE64_URL_SAFE_NO_PAD.encode(encoder.finish().unwrap()));
    assert!(url::get(link.as_bytes(), &"query:a/base64".parse().unwrap()).is_err());
}
