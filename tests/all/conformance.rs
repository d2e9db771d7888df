//! Conformance with web-platform-tests (WPT) and with the encoders of Node.js and Python.

use std::process::Command;

use serde_json::Value;
use urlix::{
    Mode,
    convert::{Options, convert},
    url::{self, Part, Parts},
};

use crate::{
    command::{run_urlix, run_with_stdin},
    urls::invariants,
};

/// Returns the test cases in `file`, one of WPT's `url/resources` files.
fn load_wpt_cases(file: &str) -> Vec<Value> {
    let directory = std::env::var("URLIX_WPT").expect("URLIX_WPT must be the directory of web-platform-tests data");
    let text = std::fs::read_to_string(format!("{directory}/{file}")).unwrap();
    let cases: Vec<Value> = serde_json::from_str(&text).unwrap();
    cases.into_iter().filter(Value::is_object).collect()
}

#[test]
#[ignore = "needs web-platform-tests data in URLIX_WPT"]
fn percent_encoding_matches_wpt() {
    let mut count = 0;
    for case in load_wpt_cases("percent-encoding.json") {
        for (label, expected) in case["output"].as_object().unwrap() {
            let options = Options {
                mode: "whatwg-special-query".parse().unwrap(),
                charset: label.parse().unwrap(),
                ..Options::default()
            };
            let converted = convert(case["input"].as_str().unwrap().as_bytes(), options);
            assert_eq!((str::from_utf8(&converted.output).ok(), converted.error), (expected.as_str(), None));
            count += 1;
        }
    }
    assert_eq!(count, 16);
}

#[test]
#[ignore = "needs web-platform-tests data in URLIX_WPT"]
fn urlencoded_parser_matches_wpt() {
    let cases = load_wpt_cases("urlencoded-parser.json");
    assert_eq!(cases.len(), 35);
    for case in cases {
        let query = case["input"].as_str().unwrap().as_bytes();
        let read_value = |range| String::from_utf8_lossy(&urlix::decode(&query[range], Mode::FORM)).into_owned();
        let pairs = url::pairs(query, 0..query.len())
            .map(|pair| vec![read_value(pair.key), read_value(pair.value.unwrap_or_default())]);
        assert_eq!(Value::from_iter(pairs), case["output"]);
    }
}

#[test]
#[ignore = "needs web-platform-tests data in URLIX_WPT"]
fn url_components_match_wpt() {
    let cases = load_wpt_cases("urltestdata.json");
    assert_eq!(cases.len(), 891);
    for case in cases {
        invariants::assert_parts_cover_input(case["input"].as_str().unwrap().as_bytes());
        let Some(href) = case["href"].as_str() else { continue };
        let parts = Parts::of(href.as_bytes());
        let names = ["protocol", "username", "password", "hostname", "port", "pathname", "search", "hash"];
        for (part, name) in Part::EVERY.into_iter().zip(names) {
            let actual = &href[parts.get(part).unwrap_or_default()];
            let expected = case[name].as_str().unwrap();
            let (actual, expected) = match part {
                Part::Scheme => (actual, expected.trim_end_matches(':')),
                Part::Query | Part::Fragment => (actual, expected.get(1..).unwrap_or_default()),
                // The standard serializes `/.` before a path that would otherwise be parsed as a host.
                Part::Path if actual.starts_with("/.//") => (&actual[2..], expected),
                _ => (actual, expected),
            };
            assert_eq!(actual, expected, "{name} of {href}");
        }
    }
}

/// Returns the `http` and `https` inputs that need no base URL. Leading and trailing spaces and control characters are
/// trimmed, because line-based input does not preserve them.
fn load_wpt_http_urls() -> Vec<(String, Value)> {
    let to_http_case = |case: Value| {
        let input = case["input"].as_str().unwrap().trim_matches(|end| end <= ' ').to_owned();
        let scheme = input.split(':').next().unwrap().to_ascii_lowercase();
        let depends_on_base = case["base"].as_str().is_some_and(|base| base.starts_with(&format!("{scheme}:")))
            && !input[scheme.len()..].starts_with("://");
        (["http", "https"].contains(&&*scheme) && input.contains(':') && !depends_on_base).then_some((input, case))
    };
    load_wpt_cases("urltestdata.json").into_iter().filter_map(to_http_case).collect()
}

#[test]
#[ignore = "needs web-platform-tests data in URLIX_WPT"]
fn hosts_match_wpt() {
    let valid_cases: Vec<_> = load_wpt_http_urls().into_iter().filter(|(_, case)| case["failure"].is_null()).collect();
    assert!(valid_cases.len() >= 167, "{}", valid_cases.len());
    for (input, case) in valid_cases {
        let host = url::get(input.as_bytes(), &"host".parse().unwrap()).unwrap_or_default().remove(0);
        let host = String::from_utf8(host).unwrap().replace(['\t', '\n', '\r'], "");
        // `get` does not normalize the host, so the test does.
        let normalized_host = ::url::Host::parse(&host).map_or(host.to_ascii_lowercase(), |host| host.to_string());
        assert_eq!(normalized_host, case["hostname"], "{input:?}");
    }
}

#[test]
#[ignore = "needs web-platform-tests data in URLIX_WPT"]
fn check_rejects_invalid_wpt_urls() {
    let invalid_cases: Vec<_> = load_wpt_http_urls().into_iter().filter(|(_, case)| case["failure"] == true).collect();
    assert!(invalid_cases.len() >= 167, "{}", invalid_cases.len());
    for (input, _) in invalid_cases {
        let status = run_urlix(&["check"], format!("/first\n{input}\n")).status;
        assert_eq!(status.code(), Some(1), "{input:?}");
    }
}

#[test]
#[ignore = "needs web-platform-tests data in URLIX_WPT"]
fn resolve_matches_wpt() {
    let mut count = 0;
    let mut differing = Vec::new();
    for case in load_wpt_cases("urltestdata.json") {
        let input = case["input"].as_str().unwrap();
        let base = case["base"].as_str();
        let resolved = url::resolve(input, base).ok();
        if resolved.as_deref() != case["href"].as_str() {
            // The `url` crate lags the standard for `file:`, unknown schemes and invalid Punycode.
            let expected = case["href"].as_str().expect(input);
            let is_web = ["http:", "https:", "ws:", "wss:", "ftp:"].iter().any(|scheme| expected.starts_with(scheme));
            assert!(
                !is_web || expected.contains("xn--") && resolved.is_none(),
                "{input:?} from {base:?} is {resolved:?}"
            );
            differing.push(input.to_owned());
        }
        // The command reads one URL per line, and copies blank lines unchanged.
        if !input.contains(['\0', '\n', '\r']) && !input.trim_ascii().is_empty() && resolved.is_some() {
            let base = base.map(|base| format!("--base={base}"));
            let args: Vec<_> = ["resolve"].into_iter().chain(base.as_deref()).chain(["--", input]).collect();
            assert_eq!(
                String::from_utf8(run_urlix(&args, "").stdout).ok(),
                resolved.map(|url| url + "\n"),
                "{input:?}"
            );
            count += 1;
        }
    }
    assert!(count > 500);
    assert!(differing.len() <= 52, "{differing:#?}");
}

/// Returns random NUL-terminated values.
fn generate_values() -> String {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut generate_char = || match rng.u8(..40) {
        0 => '\0',
        1..6 => rng.char('\u{80}'..'\u{800}'),
        6..9 => rng.char('\u{800}'..),
        _ => rng.char('\x01'..='\x7F'),
    };
    std::iter::once('a').chain((0..100_000).map(|_| generate_char())).chain(['\0']).collect()
}

fn assert_matches_peer(mode: &str, direction: &str, input: &[u8], peer: &mut Command) -> Vec<u8> {
    let actual = run_urlix(&[direction, "-0", "-m", mode], input);
    let expected = run_with_stdin(peer, input);
    assert!(
        expected.status.success() && actual.stdout == expected.stdout,
        "{direction} -m {mode}: {}",
        expected.stderr.escape_ascii()
    );
    actual.stdout
}

#[test]
#[ignore = "needs Node"]
fn modes_match_node() {
    let build_node_command = |function: &str| {
        let script =
            format!("process.stdout.write(fs.readFileSync(0, 'utf8').split('\\0').map({function}).join('\\0'))");
        let mut node = Command::new("node");
        node.args(["-e", &script]);
        node
    };
    let fully_encoded = run_urlix(&["encode", "-0", "-m", "all"], generate_values()).stdout;
    assert_matches_peer("uri", "decode", &fully_encoded, &mut build_node_command("decodeURI"));
    for (mode, encode, decode) in [
        ("component", "encodeURIComponent", "decodeURIComponent"),
        ("uri", "encodeURI", "decodeURI"),
        ("js-escape", "escape", "unescape"),
        ("form", "v => `${new URLSearchParams({v})}`.slice(2)", "v => new URLSearchParams('v=' + v).get('v')"),
    ] {
        let encoded =
            assert_matches_peer(mode, "encode", generate_values().as_bytes(), &mut build_node_command(encode));
        assert_matches_peer(mode, "decode", &encoded, &mut build_node_command(decode));
    }
}

#[test]
#[ignore = "needs Python"]
fn modes_match_python() {
    let build_python_command = |call: &str| {
        let script = format!(
            "import sys; from urllib.parse import *\n\
             sys.stdout.buffer.write('\\0'.join({call} for v in sys.stdin.buffer.read().decode().split('\\0')).encode())"
        );
        let mut python = Command::new("python3");
        python.args(["-c", &script]);
        python
    };
    for (mode, encode, decode) in [
        ("rfc3986", "quote(v, safe='')", "unquote(v)"),
        ("python-quote", "quote(v)", "unquote(v)"),
        ("python-quote-plus", "quote_plus(v)", "unquote_plus(v)"),
    ] {
        let encoded =
            assert_matches_peer(mode, "encode", generate_values().as_bytes(), &mut build_python_command(encode));
        assert_matches_peer(mode, "decode", &encoded, &mut build_python_command(decode));
    }
}

#[test]
#[ignore = "needs Python"]
fn build_matches_python_urlencode() {
    let values = generate_values();
    let values: Vec<_> = values.split('\0').collect();
    let build_object = |fields: &[&str; 4]| serde_json::json!({ format!("a{}", fields[0]): fields[1], "b": [fields[2], fields[3], 7] });
    let objects: String = values.as_chunks().0.iter().map(|fields| format!("{}\n", build_object(fields))).collect();
    let script = "import json, sys; from urllib.parse import urlencode\n\
                  for line in sys.stdin.buffer: print(urlencode(json.loads(line), doseq=True))";
    let expected = run_with_stdin(Command::new("python3").args(["-c", script]), objects.as_bytes());
    let actual = run_urlix(&["build", "--json", "-m", "python-quote-plus"], &objects);
    assert!(expected.status.success() && expected.stdout.len() > 100_000 && actual.stdout == expected.stdout);

    let round_tripped = run_urlix(
        &["get", "--json", "--whole", "query"],
        String::from_utf8(actual.stdout).unwrap().replace('\n', "\n?").trim_end_matches('?'),
    );
    assert!(run_urlix(&["build", "--json", "-m", "python-quote-plus"], round_tripped.stdout).stdout == expected.stdout);
}
