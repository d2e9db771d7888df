//! Input generators and the seeded configuration that the randomized tests share.

use fastrand::Rng;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "https://", "//", "mailto:", "example.com", "käse.de", "xn--kse-qla", "[::1]", "localhost", ":80", "a", "b", "41",
    "/", "?", "#", "&", "=", ":", "@", "+", " ", ".", "%", "%2", "%25", "%2F", "%3F", "%3d", "%26", "%20", "%0A", "%C3",
    "%A9", "%E2%82%AC", "%FC", "%83J", "%u20AC", "%uD83D", "%uDC08", "é", "猫", "🐈", "\u{200B}", "\u{308}", "\r", "\n",
    "\0", "amp;", "[", "\\",
];

pub fn edge_case_text() -> impl Strategy<Value = String> {
    vec(select(TOKENS), 0..14).prop_map(|tokens| tokens.concat())
}

pub fn create_seeded_config() -> ProptestConfig {
    ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

pub fn choose_one<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}
