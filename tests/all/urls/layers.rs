//! Gets, sets and redacts a value nested in random layers. The layers are built with other crates' encoders.

use std::io::{Read, Write};

use base64::{Engine, engine::GeneralPurpose, prelude::*};
use fastrand::Rng;
use flate2::{Compression, read, write};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};
use serde_json::{Value, json};
use urlix::url::{self, Selector};

const ALPHABETS: [GeneralPurpose; 4] =
    [BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD];

fn compress_text(text: &str, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = Vec::new();
    let level = Compression::new(rng.u32(..10));
    let mut writer: Box<dyn Write> = match rng.u8(..3) {
        0 => Box::new(write::DeflateEncoder::new(&mut bytes, level)),
        1 => Box::new(write::ZlibEncoder::new(&mut bytes, level)),
        _ => Box::new(write::GzEncoder::new(&mut bytes, level)),
    };
    writer.write_all(text.as_bytes()).unwrap();
    drop(writer);
    bytes
}

/// Wraps `text` in a random layer. Returns the result and the selector step for `text`. Layers with several values also
/// get a sibling named `mark`.
fn wrap_in_layer(text: &str, rng: &mut Rng) -> (String, &'static str) {
    let escaped = utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    let alphabet = &ALPHABETS[rng.usize(..4)];
    match rng.u8(..9) {
        0 => (format!("https://example.com/a%2fb?mark=%7e&v={escaped}#top"), "query:v"),
        1 => (
            format!("/cb#v={}&mark=1", form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()),
            "fragment:v",
        ),
        2 => (format!("https://example.com/go/{escaped}/mark"), "path@2"),
        3 => (json!({"mark": 1.5, "v": text}).to_string().replace('/', "\\/"), ".v"),
        4 => (json!([{"mark": null}, [text]]).to_string(), "[1][0]"),
        5 => (alphabet.encode(text), "base64"),
        6 => (alphabet.encode(compress_text(text, rng)), "base64"),
        7 => (format!("data:text/plain;base64,{}", BASE64_STANDARD.encode(text)), "data"),
        _ => {
            let [header, payload] = [json!({"alg": "HS256"}), json!({"v": text})]
                .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
            (format!("{header}.{payload}.c2ln"), "payload/.v")
        }
    }
}

fn wrap_in_layers(text: &str, rng: &mut Rng) -> (String, Selector) {
    let mut text = text.to_owned();
    let mut steps = Vec::new();
    for _ in 0..rng.usize(1..6) {
        let step;
        (text, step) = wrap_in_layer(&text, rng);
        steps.insert(0, step);
    }
    (text, steps.join("/").parse().unwrap())
}

fn collect_other_leaves(text: &[u8], excluded: &Selector) -> Vec<(String, Vec<u8>)> {
    let tree = url::Tree::of(text).unwrap();
    let leaves = (0..tree.nodes.len()).filter(|&index| !tree.has_children(index));
    let named = leaves.map(|index| (tree.selector(index).unwrap().to_string(), tree.nodes[index].value.clone()));
    named.filter(|(selector, _)| *selector != excluded.to_string()).collect()
}

#[test]
fn get_and_set_work_through_nested_layers() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let old = "some \"old\" text, ü & 100%";
        let new = "the new \\ text: c++ ~ 猫?\n";
        let (text, selector) = wrap_in_layers(old, rng);
        assert_eq!(url::get(text.as_bytes(), &selector).unwrap_or_default(), [old.as_bytes()], "{selector} of {text}");
        let tree = url::Tree::of(text.as_bytes()).unwrap();
        assert!(tree.nodes.iter().any(|node| node.value == old.as_bytes()), "{selector} of {text} is not in the tree");

        let edited = url::set(text.as_bytes(), &selector, new.as_bytes()).unwrap();
        assert_eq!(url::get(&edited, &selector).unwrap_or_default(), [new.as_bytes()], "{selector} of {text}");
        assert_eq!(
            collect_other_leaves(&edited, &selector),
            collect_other_leaves(text.as_bytes(), &selector),
            "{selector} of {text}"
        );
    }
}

#[test]
fn removing_json_members_matches_serde() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let members: Vec<_> =
            (0..rng.usize(1..6)).map(|n| (format!("{}{n}", rng.char('a'..='b')), json!([n, "x,"]))).collect();
        let mut object: serde_json::Map<_, _> = members.iter().cloned().collect();
        let mut choose_whitespace = || ["", " ", "\n  "][rng.usize(..3)];
        let raw_members: Vec<_> = members
            .iter()
            .map(|(key, value)| {
                format!("{}\"{key}\"{}:{value}{}", choose_whitespace(), choose_whitespace(), choose_whitespace())
            })
            .collect();
        let text = format!("{{{}}}", raw_members.join(","));
        object.retain(|key, _| !key.starts_with('a'));
        let edited = url::remove(text.as_bytes(), &".a*".parse().unwrap()).unwrap_or(text.clone().into());
        assert_eq!(serde_json::from_slice::<Value>(&edited).unwrap(), Value::Object(object), "{text}");
    }
}

/// Returns whether `secret` occurs in any recursive decoding of a substring of `text`. `depth` is the recursion depth.
/// This oracle shares no code with urlix.
fn contains_secret(text: &[u8], secret: &str, depth: usize) -> bool {
    if text.windows(secret.len()).any(|window| window == secret.as_bytes()) {
        return true;
    }
    let mut decodings: Vec<Vec<u8>> =
        vec![percent_decode(text).collect(), String::from_utf8_lossy(text).replace("\\/", "/").into()];
    decodings.retain(|decoding| decoding != text);
    // Tries base64 once no escapes remain. Each alphabet is tried separately, as the other's symbols may be delimiters.
    for symbols in [&b"+/"[..], b"-_", b""].into_iter().filter(|_| decodings.is_empty()).collect::<Vec<_>>() {
        for word in
            text.split(|byte| !byte.is_ascii_alphanumeric() && !symbols.contains(byte)).filter(|word| word.len() > 8)
        {
            let Some(bytes) =
                [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD].iter().find_map(|alphabet| alphabet.decode(word).ok())
            else {
                continue;
            };
            let inflaters: [Box<dyn Read>; 3] = [
                Box::new(read::DeflateDecoder::new(&bytes[..])),
                Box::new(read::ZlibDecoder::new(&bytes[..])),
                Box::new(read::GzDecoder::new(&bytes[..])),
            ];
            let texts: Vec<_> =
                inflaters.into_iter().filter_map(|inflater| std::io::read_to_string(inflater).ok()).collect();
            decodings.extend(texts.into_iter().chain(String::from_utf8(bytes).ok()).map(String::into_bytes));
        }
    }
    decodings.sort();
    decodings.dedup();
    depth < 24 && decodings.iter().any(|decoding| contains_secret(decoding, secret, depth + 1))
}

#[test]
fn redact_masks_secrets_in_nested_layers() {
    #[rustfmt::skip]
    const SECRET_TEMPLATES: &[&str] = &[
        "https://example.com/?page=2&access_token=SECRET&n=1", "user=kim&Password=SECRET", "{\"apiKey\": \"SECRET\", \"n\": 1}",
        "postgres://kim:SECRET@db.example/app", "https://kim:a/SECRET@db.example/", "kim:SECRET@db.example", "/cb#id_token=SECRET",
        "Authorization: Bearer SECRET", "Cookie: a=1; sid=SECRET", "{\"credentials\":{\"a\":[\"SECRET\"]}}", "see client_secret=SECRET here",
        "jdbc:sqlserver://db:1433;user=kim;password=SECRET;x=1", "<password>SECRET</password>", "https://example.com/a;jsessionid=SECRET",
        "https://example.com/reset/RANDOM?x=1", "?k=RANDOM", "/cb#/welcome/RANDOM?a=1", "{\"note\": \"use RANDOM now\"}", "?RANDOM",
    ];
    const CONTAINERS: &[&str] = &[
        "TEXT",
        "curl 'TEXT' -v",
        "192.0.2.1 - - \"GET / HTTP/1.1\" 200 \"TEXT\" \"-\"",
        "see TEXT, or not",
        "a\tTEXT\tb",
    ];
    let mut detectable_count = 0;
    let mut leaked = Vec::new();
    for seed in 0..2500 {
        let rng = &mut Rng::with_seed(seed);
        let template = rng.choice(SECRET_TEMPLATES).unwrap();
        let secret: String =
            (0..if template.contains("RANDOM") { 24 } else { 7 }).map(|_| rng.alphanumeric()).collect();
        let mut text = template.replace("SECRET", &secret).replace("RANDOM", &secret);
        if seed % 8 > 0 {
            text = wrap_in_layers(&text, rng).0;
        }
        let line = rng.choice(CONTAINERS).unwrap().replace("TEXT", &text);
        detectable_count += usize::from(contains_secret(line.as_bytes(), &secret, 0));

        let masked = url::redact(line.as_bytes());
        leaked.extend(contains_secret(&masked, &secret, 0).then(|| format!("seed {seed}: {secret} in {line}")));
    }
    assert!(leaked.is_empty(), "{}", leaked.join("\n"));
    assert!(
        detectable_count > 2400,
        "the search for leaks found only {detectable_count} secrets before they were masked"
    );
}

#[test]
fn random_tokens_have_low_false_negative_rate() {
    let rng = &mut Rng::with_seed(5);
    let base62 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    for alphabet in [base62, &format!("{base62}-_"), &base62[..52], &base62[26..], "0123456789abcdef"] {
        for (len, max_missed) in [(20, 20), (32, 1)] {
            let mut token =
                || (0..len).map(|_| char::from(*rng.choice(alphabet.as_bytes()).unwrap())).collect::<String>();
            let missed =
                (0..2000).filter(|_| url::redact(format!("?k={}", token()).as_bytes()) != b"?k=REDACTED").count();
            assert!(missed <= max_missed, "{missed} of 2,000 tokens of {len} characters from {alphabet}");
        }
    }
}
