#![no_main]

#[allow(dead_code)]
#[path = "../../tests/all/urls/invariants.rs"]
mod invariants;

#[allow(dead_code)]
#[path = "../../tests/all/conversion/invariants.rs"]
mod conversion_invariants;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    invariants::assert_parts_cover_input(text);
    invariants::assert_url_mode_is_idempotent(text);
    invariants::assert_selectors_match_nodes(text);
    invariants::assert_set_changes_only_its_value(text);
    conversion_invariants::assert_url_mode_preserves_bytes(text);
    conversion_invariants::assert_decoded_url_round_trips(text);
    conversion_invariants::assert_unencoded_json_round_trips(&String::from_utf8_lossy(text));
    _ = urlix::url::unwrap(text);
});
