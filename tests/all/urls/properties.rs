//! Seeded property tests of parsing, editing and fixing URLs.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use urlix::{
    Mode,
    findings::{self, Kind},
    url::{self, Selector},
};

use super::invariants;
use crate::strategies::{create_seeded_config, edge_case_text};

fn selector_strategy() -> impl Strategy<Value = Selector> {
    #[rustfmt::skip]
    const STEPS: &[&str] = &[
        "scheme", "user", "password", "host", "port", "path", "path@1", "path@2", "query", "query:a", "query:a@2",
        "query:b", "query:", "fragment", "fragment:a", "query:*", "domain",
    ];
    vec(select(STEPS), 1..3).prop_map(|steps| steps.join("/").parse().unwrap())
}

/// Escapes `text` as a query value, choosing randomly among the valid escapings of each byte.
fn escape_randomly(text: &str, rng: &mut fastrand::Rng) -> String {
    let escape_byte = |byte: u8| match (byte, rng.u8(..4)) {
        (b' ', 0) => "+".into(),
        (b'!'..=b'~', 0 | 1) if !b"%&#+".contains(&byte) => char::from(byte).to_string(),
        (_, 2) => format!("%{byte:02x}"),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(escape_byte).collect()
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn parts_and_tree_invariants_apply_to_any_text(text in edge_case_text()) {
        invariants::assert_parts_cover_input(text.as_bytes());
        invariants::assert_selectors_match_nodes(text.as_bytes());
        invariants::assert_nodes_are_editable(text.as_bytes());
        invariants::assert_set_changes_only_its_value(text.as_bytes());
    }

    #[test]
    fn mode_url_is_idempotent_and_leaves_no_error(text in edge_case_text()) {
        invariants::assert_url_mode_is_idempotent(text.as_bytes());
    }

    #[test]
    fn mode_url_satisfies_a_strict_parser(
        start in select(&["https://example.com", "http://käse.example:8080", "db://kim:p@ss@[::1]"][..]),
        delimiter in select(&["/", "?", "#"][..]),
        rest in edge_case_text(),
    ) {
        let text = format!("{start}{delimiter}{}", rest.replace(['\n', '\r'], ""));
        let encoded = urlix::encode(&text, Mode::URL);
        prop_assert!(fluent_uri::Uri::parse(&*encoded).is_ok(), "{}", encoded);
    }

    #[test]
    fn set_round_trips_and_remove_preserves_other_values(text in edge_case_text(), selector in selector_strategy(), value in edge_case_text()) {
        for text in [format!("https://example.com/?a=1&b=%2F%3Fa%3D{text}"), text] {
            invariants::assert_set_round_trips(text.as_bytes(), &selector, value.as_bytes());
            invariants::assert_remove_preserves_other_values(text.as_bytes(), &selector);
        }
    }

    #[test]
    fn fix_and_url_mode_preserve_whatwg_parse_result(
        start in select(&["https://", "https://example.com", "http:\\\\käse.example", "HTTP:/a@", "ws:", "ftp://u:p@h:21/"][..]),
        rest in edge_case_text(),
    ) {
        invariants::assert_matches_whatwg_parser(format!("{start}{rest}").as_bytes());
    }

    #[test]
    fn extract_and_redact_accept_any_text(tokens in vec((edge_case_text(), select(&[
        " ", "\"", "'", "token=", "password: ", "href=\"", "](", "GET /", " HTTP/1.1", "-d ", "{\"key\":", "}", "www.", "\\/",
        "Zq3vX8mT1bLw0RyK7nPd", "eyJwdyI6ImFiYyJ9", "Cookie: ", "[.]", ",", "<", ">",
    ][..])), 0..5)) {
        invariants::assert_extract_and_redact_invariants(tokens.iter().flat_map(|(text, token)| [token, text.as_str()]).collect::<String>().as_bytes());
    }

    #[test]
    fn set_changes_no_other_byte(depth in 1..5_usize, old in edge_case_text(), new in edge_case_text(), seed: u64) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut before = String::new();
        let mut value = old.replace(['\r', '\n'], "");
        let mut after = String::new();
        let is_unchanged = value == new;
        let mut expected_value = new.clone();
        for _ in 0..depth {
            before = format!("https://a.example/~x%2f?s=a+b&flag&k={}", escape_randomly(&before, rng));
            value = escape_randomly(&value, rng);
            after = format!("{}&e=&t=%7e#top", escape_randomly(&after, rng));
            let old_value = format!("{}{value}{}", before.split_once("&k=").unwrap().1, after.rsplit_once("&e=").unwrap().0);
            let literals: Vec<u8> = old_value.bytes().filter(|byte| b":/?@!$'()*,;=".contains(byte)).collect();
            expected_value = urlix::encode(&expected_value, Mode::RFC3986.keeping(&literals)).into_owned();
        }
        let selector = vec!["query:k"; depth].join("/").parse().unwrap();
        let edited = url::set(format!("{before}{value}{after}").as_bytes(), &selector, new.as_bytes()).unwrap();
        let expected = format!("{before}{}{after}", if is_unchanged { value } else { expected_value });
        prop_assert_eq!(String::from_utf8(edited).unwrap(), expected);
    }

    #[test]
    fn fix_is_idempotent_and_resolves_findings(text in edge_case_text()) {
        invariants::assert_fixes_resolve_findings(text.as_bytes());
        invariants::assert_fixes_resolve_findings(format!("https://example.com/{text}").as_bytes());
    }

    #[test]
    fn fix_removes_its_finding(
        invalid_values in vec(select(&[
            "100%", "a b", "x%2520y", "x%252520y", "1&amp;n=2", "%u20AC", "a%E2%80%8Bb", "a%E2%80%AEb", "u%CC%88",
            "q7+Lw/9+aGVsbG8gd29ybGQhIQ==",
        ][..]), 1..5),
        is_nested: bool,
        chosen: Index,
    ) {
        let mut text = format!("https://example.com/?k={}", invalid_values.join("&k="));
        if is_nested {
            text = format!("/go?plain=a%2520b&to={}", urlix::encode(&text, Mode::RFC3986));
        }
        let original_findings = findings::check(text.as_bytes()).unwrap();
        let finding = chosen.get(&original_findings);
        let after = findings::check(&findings::apply(text.as_bytes(), [finding])).unwrap();
        let list_kinds = |original_findings: &[findings::Finding]| original_findings.iter().map(|finding| finding.kind).collect::<Vec<Kind>>();
        let mut expected = list_kinds(&original_findings);
        expected.remove(chosen.index(original_findings.len()));
        prop_assert_eq!(list_kinds(&after), expected, "{}", text);
    }
}

#[test]
fn characters_stripped_by_browsers_do_not_invalidate_host() {
    for url in [
        "https:%2\ta4",
        "https:[\t::1]",
        "https://a.example/%4\n1",
        "https://a.example\x01",
        "https://käse.example:80 \x02",
    ] {
        invariants::assert_matches_whatwg_parser(url.as_bytes());
    }
}

#[test]
fn redacting_malformed_json_changes_only_masked_values() {
    for text in ["\"tokens\": [\n  \"a\"b,\n]\n", "[\n  \"--token\",[\n  \"--token\",\n  a \"-v\"\n]\n"] {
        invariants::assert_extract_and_redact_invariants(text.as_bytes());
    }
}

#[test]
fn extract_skips_empty_body() {
    assert_eq!(url::extract(b"curl -d '' https://a.example/"), [b"https://a.example/"]);
}

#[test]
fn redacted_indented_json_is_valid_and_has_no_secrets() {
    use serde_json::{Value, json};
    fn generate_value(rng: &mut fastrand::Rng, depth: usize, is_secret: bool) -> Value {
        let secrets = [json!("s3cr"), json!("a s3cr: b"), json!("x\"s3cr\\"), json!("[s3cr"), json!(7_770_777)];
        let others = [json!("a b: c"), json!("{"), json!("-v"), json!(null), json!({"name": "pw", "value": "s3cr"})];
        match rng.u8(..3 + depth as u8 * 2) {
            0 | 1 if depth < 4 => Value::from_iter((0..rng.usize(..5)).map(|_| {
                let key = rng.choice(["password", "tokens", "api key", "a", "url", "x y"]).unwrap();
                (key, generate_value(rng, depth + 1, is_secret || key.len() > 3))
            })),
            2 if depth < 4 => (0..rng.usize(..4)).map(|_| generate_value(rng, depth + 1, is_secret)).collect(),
            _ => rng.choice(if is_secret { secrets } else { others }).unwrap(),
        }
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let text = format!("{:#}", generate_value(&mut rng, 0, false));
        let masked = String::from_utf8(url::redact(text.as_bytes())).unwrap();
        assert!(!masked.contains("s3cr") && !masked.contains("777"), "{masked}");
        assert!(serde_json::from_str::<Value>(&masked).is_ok(), "{masked}");
        invariants::assert_extract_and_redact_invariants(text.as_bytes());
    }
}

#[test]
fn url_mode_does_not_treat_stray_percent_as_zone_id() {
    invariants::assert_url_mode_is_idempotent(b"//[::1%]/");
}

#[test]
fn host_preserves_escape_that_completes_raw_utf8_sequence() {
    assert_eq!(urlix::encode(b"//\x90\xC8%80/", Mode::URL), "//%90%C8%80/");
}
