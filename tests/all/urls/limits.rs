//! Resource limits and I/O edge cases of the URL commands.

use std::io::Write;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use flate2::{Compression, write::DeflateEncoder};
use urlix::Mode;

use crate::command::{run_bash, run_urlix, unpack_output};

#[track_caller]
fn assert_limit_error(args: &[&str], input: &str, limit: &str) {
    let (stdout, message, status) = unpack_output(run_urlix(args, input));
    assert!(stdout.is_empty() && message.contains(limit) && status == 1, "{message}");
}

#[test]
fn url_over_decoded_size_limit_is_rejected() {
    let mut url = "/a".repeat(500_000) + "?b";
    for _ in 0..30 {
        url = format!("/?{}={url}", "k".repeat(250));
    }
    assert_limit_error(&["inspect", "--json"], &url, "384 MiB");
}

#[test]
fn url_over_finding_limit_is_rejected() {
    assert_limit_error(&["check"], &format!("/{}", "%".repeat(16_000_000)), "100,000 findings");
}

#[test]
fn command_over_word_limit_is_rejected() {
    assert_limit_error(
        &["get", "method"],
        &format!("curl https://a.example {}", "-k ".repeat(100_000)),
        "100,000 words",
    );
}

#[test]
fn inflate_limit_applies_per_line() {
    let mut deflater = DeflateEncoder::new(Vec::new(), Compression::default());
    deflater.write_all("<a> ".repeat(2 << 20).as_bytes()).unwrap();
    let url = format!("https://example.com/?s={}", BASE64_URL_SAFE_NO_PAD.encode(deflater.finish().unwrap()));
    assert_eq!(run_urlix(&["get", "query:s/base64"], &url).stdout.len(), (8 << 20) + 1);

    let line = format!("see {url} {url} {url}");
    assert_limit_error(&["check"], &line, "16 MiB once inflated");
    assert!(
        unpack_output(run_urlix(&["redact"], &line)).0
            == format!("see{}", " https://example.com/?s=REDACTED".repeat(3))
    );
}

#[test]
fn value_over_limit_is_fully_masked() {
    let long = format!("?a=1\n?token=abc&b={}\n?b=2\n", "x".repeat(17 << 20));
    assert_eq!(unpack_output(run_urlix(&["redact"], long)).0, "?a=1\nREDACTED\n?b=2\n");

    let deep = (0..40).fold("?token=abc".to_owned(), |inner, _| format!("?a={}", urlix::encode(&inner, Mode::RFC3986)));
    let (stdout, _, status) = unpack_output(run_urlix(&["redact", &deep], ""));
    assert!(stdout.ends_with("REDACTED\n") && !stdout.contains("abc") && status == 0, "{stdout}");
}

#[test]
fn each_layer_is_searched_for_secrets_once() {
    let nested = (0..28).fold("harmless text".to_owned(), |inner, _| BASE64_URL_SAFE_NO_PAD.encode(inner));
    assert_eq!(unpack_output(run_urlix(&["redact"], format!("?a={nested}"))).0, "?a=REDACTED");
}

#[test]
fn input_file_equal_to_output_is_rejected() {
    for command in ["encode -f f", "redact <f"] {
        let script = format!("cd $(mktemp -d); echo 'a b' >f; urlix {command} >>f; echo $?; cat f; rm -r $PWD");
        let (stdout, message, _) = run_bash(&script);
        assert!(stdout == "2\na b\n" && message.contains("also the output"), "{stdout}{message}");
    }
}

#[test]
fn check_keeps_failure_status_on_broken_pipe() {
    assert_eq!(run_bash("yes '/a b' | urlix check | head -1 >/dev/null; echo ${PIPESTATUS[1]}").0, "1\n");
}

#[test]
fn findings_in_several_files_name_their_file() {
    let script = "cd $(mktemp -d); echo /ok >a; printf 'url\\n/100%%' >b; urlix check -f a -f b; echo $?; rm -r $PWD";
    let (stdout, message, _) = run_bash(script);
    assert!(stdout.starts_with("b:2:5: error[stray-percent]") && stdout.ends_with("\n1\n"), "{stdout}");
    assert_eq!(message, "urlix: 1 line contains no URL\n");
}

#[test]
fn lone_utf16_surrogate_is_rejected_with_line_number() {
    let units = "\u{FEFF}?a=1\r\n?a=".encode_utf16().chain([0xD83D]).chain("x\r\n".encode_utf16());
    let file: Vec<_> = units.flat_map(u16::to_le_bytes).collect();
    let (stdout, message, status) = unpack_output(run_urlix(&["get", "query:a"], &file));
    assert!(stdout == "1\n" && message.contains("line 2") && message.contains("surrogate") && status == 1, "{message}");
    assert_eq!(unpack_output(run_urlix(&["encode"], &file)).2, 1);
}
