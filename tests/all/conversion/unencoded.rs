//! Mode `url` on values that were typed without encoding. The `url` crate is the independent parser.

use fastrand::Rng;
use serde_json::json;
use urlix::Mode;

use super::invariants;

const WORDS: [&str; 16] =
    ["a", "tea", "R&D", "c++", "#fff", "50%", "%ab", "&k=", "ü", "猫", " ", " & ", "?", "=", "\\", "a && b"];

fn generate_text(rng: &mut Rng, extra_word: &str) -> String {
    let mut choose_word = || if rng.u8(..8) == 0 { extra_word } else { WORDS[rng.usize(..WORDS.len())] };
    [choose_word(), choose_word(), choose_word()].concat()
}

fn generate_value(rng: &mut Rng) -> String {
    match rng.u8(..4) {
        0 => json!({ "k": generate_text(rng, "\""), "n": [1, generate_text(rng, "'")] }).to_string(),
        1 => format!("sum(up{{job=~{}}}) + 1", json!(generate_text(rng, "\""))),
        2 => format!("name eq '{}'", generate_text(rng, "''").replace('\\', "/")),
        _ => json!([generate_text(rng, "\n")]).to_string(),
    }
}

#[test]
fn shared_cases_pass() {
    crate::cases::run_cases(include_str!("../../cases/unencoded.jsonl"));
}

#[test]
fn unencoded_values_round_trip_through_url_crate() {
    let rng = &mut Rng::with_seed(28);
    for _ in 0..5000 {
        let expected: Vec<_> = (0..rng.usize(1..4)).map(|index| (format!("k{index}"), generate_value(rng))).collect();
        let query: Vec<_> = expected.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let typed = format!("https://a.example/p?{}#top", query.join("&"));
        let encoded = urlix::encode(&typed, Mode::URL);
        let url = url::Url::parse(&encoded).unwrap();
        assert_eq!(url.query_pairs().into_owned().collect::<Vec<_>>(), expected, "{typed}");
        assert_eq!(url.fragment(), Some("top"), "{typed}");
        assert_eq!(urlix::encode(&*encoded, Mode::URL), encoded);
    }
}

#[test]
fn encoding_preserves_bytes_and_round_trips_decoded_url() {
    #[rustfmt::skip]
    let tokens = [
        "a", "k=", "&", "&k=", "&&", "+", "%20", "%20", "%22", "%22", "'", "%7B", "%7D", "(", "%2B", "%26", "%23", "#",
        "%25", "%", "%FC", "%C3%BC", "%0A", "%01", "%5C", "%60", "HTTP/1.1", " ", "\"", "?",
    ];
    let rng = &mut Rng::with_seed(28);
    for _ in 0..30_000 {
        let query: String = (0..rng.usize(1..12)).map(|_| tokens[rng.usize(..tokens.len())]).collect();
        invariants::assert_url_mode_preserves_bytes(query.as_bytes());
        invariants::assert_decoded_url_round_trips(query.as_bytes());
    }
}

#[test]
fn json_strings_round_trip_in_query_fragment_and_data_uri() {
    let rng = &mut Rng::with_seed(28);
    for _ in 0..2000 {
        invariants::assert_unencoded_json_round_trips(&generate_text(rng, "%20\""));
    }
}
