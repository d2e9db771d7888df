//! Invariants of shell commands, with bash as the oracle for the arguments that curl receives.

use std::{
    io::{Read, Write},
    net::TcpListener,
    thread,
    time::Duration,
};

use fastrand::Rng;
use urlix::{Mode, encode};

use super::METACHARACTER_VALUES;
use crate::command::{run_bash, run_urlix, unpack_output};

type Words = Vec<String>;

/// Returns curl arguments in random order. `<q>`, `<h>`, `<c>`, `<b>` and `<s>` are placeholders for values.
fn generate_request(rng: &mut Rng) -> Words {
    let mut flags = [
        &["https://a.example/<q>"][..],
        &["-H", "X-Note: <h>"],
        &["-b", "lang=<c>"],
        &["--data-raw", "{\"b\":<b>,\"n\":1}"],
        &["-u", "kim:<s>"],
        &["-sS"],
        &["-x", "http://proxy.example:3128"],
    ];
    rng.shuffle(&mut flags);
    flags.concat().into_iter().map(String::from).collect()
}

fn fill_placeholders(words: &Words, placeholder: &str, value: &str) -> Words {
    let fill = |word: &String| {
        let defaults = [("<q>", ""), ("<h>", "old"), ("<c>", "old"), ("<b>", "\"old\""), ("<s>", "hunter2")];
        defaults
            .into_iter()
            .fold(word.replace(placeholder, value), |word, (placeholder, old)| word.replace(placeholder, old))
    };
    words.iter().map(fill).collect()
}

/// Formats `words` as a curl command, with random quoting styles and line continuations.
fn format_command(words: &Words, rng: &mut Rng) -> String {
    let mut quote_word = |word: &String| {
        let quoted = match rng.u8(..4) {
            0 if !word.contains([' ', '{']) => word.clone(),
            1 => format!("\"{}\"", word.replace('"', "\\\"")),
            2 => format!("$'{word}'"),
            _ => format!("'{word}'"),
        };
        format!("{}{quoted}", rng.choice([" ", " \\\n  "]).unwrap())
    };
    format!("curl{}\n", words.iter().map(&mut quote_word).collect::<String>())
}

fn capture_arguments(script: &str) -> Vec<Words> {
    let (stdout, message, _) = run_bash(&format!("curl() {{ printf '%s\\0' \"$@\"; printf '\\1'; }}\n{script}"));
    assert_eq!(message, "");
    stdout.split_terminator('\u{1}').map(|words| words.split_terminator('\0').map(String::from).collect()).collect()
}

fn generate_script(seed: u64) -> (Vec<Words>, String) {
    let rng = &mut Rng::with_seed(seed);
    let requests: Vec<_> = (0..60).map(|_| generate_request(rng)).collect();
    let script = requests.iter().map(|words| format_command(&fill_placeholders(words, "<q>", ""), rng)).collect();
    (requests, script)
}

#[test]
fn quoting_or_wrapping_a_command_changes_no_result() {
    let selectors = ["get", "method", "url/host", "header:x-note", "cookie:lang", "body/.b"];
    assert_eq!(
        unpack_output(run_urlix(&selectors, generate_script(1).1)).0,
        "POST\ta.example\told\told\told\n".repeat(60)
    );
}

#[test]
fn edit_changes_only_one_bash_argument() {
    let (requests, script) = generate_script(2);
    for new in METACHARACTER_VALUES {
        let escaped = encode(new, Mode::RFC3986);
        for (args, placeholder, value) in [
            (&["set", "query:a", "1", "query:q", new][..], "<q>", format!("?a=1&q={escaped}")),
            (&["set", "header:x-note", new], "<h>", new.to_string()),
            (&["set", "cookie:lang", new], "<c>", escaped.to_string()),
            (&["set", "body/.b", new], "<b>", serde_json::json!(new).to_string()),
        ] {
            let expected: Vec<_> = requests.iter().map(|words| fill_placeholders(words, placeholder, &value)).collect();
            assert_eq!(capture_arguments(&unpack_output(run_urlix(args, &script)).0), expected, "{args:?}");
        }
    }
}

#[test]
fn redacted_command_keeps_its_arguments() {
    let (requests, script) = generate_script(3);
    let mask_secrets = |words: &Words| {
        fill_placeholders(&words.iter().map(|word| word.replace("<c>", "<s>")).collect(), "<s>", "REDACTED")
    };
    assert_eq!(
        capture_arguments(&unpack_output(run_urlix(&["redact"], script)).0),
        requests.iter().map(mask_secrets).collect::<Vec<_>>()
    );
}

#[test]
fn command_over_word_limit_is_reported_and_copied_unchanged() {
    let command = format!("curl https://a.example/?gclid=1{}\n", " -v".repeat(100_000));
    let (stdout, message, status) = unpack_output(run_urlix(&["clean"], &command));
    assert!(stdout == command && message.contains("line 1") && status == 1, "{message}");
}

/// Runs `command` against a loopback server in place of `URL`. Returns the command as run, and the request it sent.
fn capture_request(command: &str) -> (String, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let command = command.replace("URL", &format!("http://{}/p", listener.local_addr().unwrap()));
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.set_read_timeout(Some(Duration::from_millis(200))).unwrap();
        let mut request = Vec::new();
        // The client keeps the connection open, so reading ends with the timeout.
        _ = stream.read_to_end(&mut request);
        stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        String::from_utf8(request).unwrap()
    });
    let (_, stderr, status) = run_bash(&format!("no_proxy=127.0.0.1 {command}"));
    assert_eq!(status, 0, "{command}: {stderr}");
    (command, server.join().unwrap())
}

#[test]
#[ignore = "needs curl 7.87 or later, and wget"]
fn command_is_parsed_as_the_request_that_it_sends() {
    let selectors = ["get", "--json", "method", "url/query", "body/query:a", "header:x-a", "header:referer"];
    for command in [
        "curl URL -F 'a= hi ;type=text/plain'",
        r#"curl URL -F 'a="x;\"y\\" ;type=text/plain'"#,
        r#"curl URL -F 'a="x' --form-string 'a="@y;z"'"#,
        "curl 'URL?x=1#f' -G -d a=1 --data-urlencode 'b=c d&'",
        "curl URL -G -F a=b",
        "curl URL -G -d a=1 --url-query b=2",
        "curl 'URL?#f' --url-query +b=x%20y --url-query 'c=d e' --url-query =f=g",
        "curl URL -H 'X-A;' -e one -e 'two;auto'",
        "curl URL -H 'X-A:' -H 'Referer: one' -e two",
        "wget -nvc -O /dev/null --max-redirect 0 --post-data a=1 --post-d=a=2 --header 'X-A:' URL",
    ] {
        let (command, request) = capture_request(command);
        let (expected, _, status) = unpack_output(run_urlix(&selectors, &request));
        assert_eq!(status, 0, "{request}");
        assert_eq!(unpack_output(run_urlix(&selectors, &command)).0, expected, "{command}");
    }
}

#[test]
#[ignore = "needs curl"]
fn curl_sends_the_multipart_value_that_was_set() {
    for value in METACHARACTER_VALUES.iter().chain(&["@file", "<file", "(x", " padded ", "\"quoted\""]) {
        for command in ["curl -F 'a=1;type=text/plain' URL", "curl -F 'a=\"1\"' URL", "curl -F b=1 URL"] {
            let edited = unpack_output(run_urlix(&["set", "body/query:a", value, command], "")).0;
            let (_, request) = capture_request(&edited);
            assert!(request.contains(&format!("\r\n\r\n{value}\r\n--")), "{edited}{request}");
        }
    }
}

#[test]
#[ignore = "needs curl and wget"]
fn every_flag_with_a_value_in_the_help_consumes_one() {
    let help_scripts = [
        ("curl", r"curl --help all | grep -oP -- '--[\w.-]+(?= [<\[])'"),
        ("wget", r"wget --help | grep -oP -- '--(?!backups)[\w-]+(?==)'"),
    ];
    for (program, script) in help_scripts {
        let flags: Vec<_> = run_bash(script).0.lines().filter(|flag| *flag != "--url").map(String::from).collect();
        assert!(flags.len() > 60, "{script}");
        for flag in flags {
            let command = format!("{program} {flag} /value https://a.example/");
            assert_eq!(
                unpack_output(run_urlix(&["get", "url/host", "url/path", &command], "")).0,
                "a.example\t/\n",
                "{command}"
            );
        }
    }
}
