#![no_main]

#[allow(dead_code)]
#[path = "../../tests/all/urls/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|text: &[u8]| invariants::assert_extract_and_redact_invariants(text));
