//! Random URLs embedded in text are extracted and edited, and all other bytes are preserved.

use fastrand::Rng;
use urlix::Mode;

use crate::command::{run_urlix, unpack_output};

type EscapeFn = fn(&str) -> String;

/// Each entry is the prefix and suffix around a URL, and the function that escapes the URL for that container.
const CONTAINERS: &[(&str, &str, EscapeFn)] = &[
    ("See ", ".", str::to_owned),
    ("see (", "), or don't", str::to_owned),
    ("<", "> and on", str::to_owned),
    ("[the docs](", " \"title\")", str::to_owned),
    ("**", "**", str::to_owned),
    ("请看", "。谢谢", str::to_owned),
    ("192.0.2.1 - - \"GET ", " HTTP/1.1\" 200 5\n", str::to_owned),
    ("open '", "' now", str::to_owned),
    ("7;\"", "\";200", str::to_owned),
    ("id\t", "\tOK", str::to_owned),
    ("| a | ", " | b |", str::to_owned),
    ("level=info url=", " took=3ms", str::to_owned),
    ("<a class=x href=\"", "\">it</a>", |url| url.replace('&', "&amp;")),
    ("<loc>", "</loc>", |url| url.replace('&', "&amp;")),
    ("{\"php\":\"", "\"}", |url| url.replace('/', "\\/")),
    ("{\"msg\":\"failed:\\n", "\\nretrying\"}", |url| url.replace('&', "\\u0026")),
    ("seen at ", " today", |url| url.replace("http", "hxxp").replace('.', "[.]")),
];

/// Returns a URL with the placeholders `VALUE`, for the value of `q`, and `PAIR`, for an optional `drop=…&`.
fn generate_url_template(rng: &mut Rng) -> String {
    let host = rng.choice(["example.com", "käse.example:8080", "[2001:db8::7]", "kim@192.0.2.7"]).unwrap();
    let path = rng.choice(["", "/", "/a_(b)", "/x%2fy/~z", "/c++/@v1", "/wiki/猫"]).unwrap();
    let last = rng.choice(["", "&ids[]=1", "#top", "&e=", "&r=%2F%3Fq%3D1"]).unwrap();
    format!("https://{host}{path}?n={}&PAIRq=VALUE{last}", rng.u16(..))
}

#[test]
fn embedded_urls_are_extracted_and_edited_in_place() {
    let rng = &mut Rng::with_seed(4);
    let new = "a b,c)'\"<d";
    let [mut text, mut urls, mut after_set, mut after_remove] = [const { String::new() }; 4];
    for _ in 0..3000 {
        for _ in 0..rng.usize(1..4) {
            let template = generate_url_template(rng);
            let (before, after, escape) = rng.choice(CONTAINERS).unwrap();
            let build_url = |pair: &str, value: &str| template.replace("PAIR", pair).replace("VALUE", value);
            urls += &(build_url("drop=x&", "old+1") + "\n");
            text += &format!("{before}{}{after} ", escape(&build_url("drop=x&", "old+1")));
            after_set +=
                &format!("{before}{}{after} ", escape(&build_url("drop=x&", &urlix::encode(new, Mode::RFC3986))));
            after_remove += &format!("{before}{}{after} ", escape(&build_url("", "old+1")));
        }
        let ending = rng.choice(["\n", "\r\n", "\r"]).unwrap();
        for lines in [&mut text, &mut after_set, &mut after_remove] {
            *lines += ending;
        }
    }
    for (args, expected) in [
        (&["extract"][..], &urls),
        (&["set", "query:q", new], &after_set),
        (&["remove", "query:drop"], &after_remove),
        (&["clean"], &text),
    ] {
        let (stdout, message, status) = unpack_output(run_urlix(args, &text));
        let collect_lines = |text: &str| text.split_inclusive(['\n', '\r']).map(String::from).collect::<Vec<_>>();
        assert_eq!(
            collect_lines(&stdout)
                .into_iter()
                .zip(collect_lines(expected))
                .find(|(actual, expected)| actual != expected),
            None,
            "{args:?}"
        );
        assert_eq!((stdout.len(), message.as_str(), status), (expected.len(), "", 0), "{args:?}");
    }
}

#[test]
fn large_file_keeps_its_order_and_its_line_numbers() {
    let directory = tempfile::TempDir::new().unwrap();
    let format_line = |number: usize, value: &str| match number % 20_000 {
        0 => "https://example.com/?a=1,2\n".to_owned(),
        _ => format!("{number} https://example.com/{number}?a={value} end\r\n"),
    };
    let collect_lines = |value| (1..=100_000).map(|number| format_line(number, value)).collect::<String>();
    let path = directory.path().join("log");
    std::fs::write(&path, collect_lines("old")).unwrap();

    let (stdout, messages, status) =
        unpack_output(run_urlix(&["set", "query:a", "new", "-f", path.to_str().unwrap()], ""));
    assert!(stdout == collect_lines("new"));
    let numbers: Vec<_> = messages.lines().map(|message| message.split(':').nth(1).unwrap()).collect();
    assert_eq!(
        (numbers, status),
        (vec![" line 20000", " line 40000", " line 60000", " line 80000", " line 100000"], 1)
    );
}

#[test]
fn large_file_keeps_parent_key_across_chunks() {
    let directory = tempfile::TempDir::new().unwrap();
    let format_block = |n: usize, [value, rejected_line]: [&str; 2]| {
        format!("{n} a\ntokens:\n{}{rejected_line}\n  - {value}\nb: c\n", format!("  - {value}\n").repeat(n % 7))
    };
    let build_text = |values| (0..60_000).map(|n| format_block(n, values)).collect::<String>();
    let path = directory.path().join("yaml");
    std::fs::write(&path, build_text(["x", "a line with a \0 in it"])).unwrap();
    assert!(unpack_output(run_urlix(&["redact", "-f", path.to_str().unwrap()], "")).0 == build_text(["REDACTED"; 2]));
}

#[test]
fn edited_json_argument_round_trips_through_bash() {
    let bodies = [
        r#"'{"a":1,"n":"it'\''s \"$5\"\n"}'"#,
        r#"$'{"a":1,"n":"it\'s \\"\x245\\"\\n"}'"#,
        r#""{\"a\":1,\"n\":\"it's \\\"\$5\\\"\\n\"}""#,
    ];
    let old = "it's \"$5\"\n";
    for body in bodies {
        let command = format!("curl -w '%{{http_code}}' -d {body} -H 'X: {{y}}'");
        assert_eq!(
            unpack_output(run_urlix(&["get", "--json", ".n", &command], "")).0,
            format!("{}\n", serde_json::json!(old))
        );
        for new in ["O'Neil's", "say \"hi\"", "C:\\temp\\", "$(echo a) `echo b` !!"] {
            let edited = unpack_output(run_urlix(&["set", ".a", new, ".b", new, &command], "")).0;
            let script = format!("curl() {{ printf %s \"$4\"; }}; {edited}");
            let sent = std::process::Command::new("bash").args(["-c", &script]).output().unwrap().stdout;
            let sent = serde_json::from_slice::<serde_json::Value>(&sent).ok();
            assert_eq!(sent, Some(serde_json::json!({"a": new, "n": old, "b": new})), "{edited}");
        }
    }
}
