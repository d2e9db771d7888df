#![no_main]

#[allow(dead_code)]
#[path = "../../tests/all/urls/invariants.rs"]
mod invariants;

#[allow(dead_code)]
#[path = "../../tests/all/urls/syntax_invariants.rs"]
mod syntax_invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [selector, value, text] = data.splitn(3, |&byte| byte == b'\t').collect::<Vec<_>>()[..]
        && let Ok(selector) = String::from_utf8_lossy(selector).parse()
    {
        invariants::assert_set_round_trips(text, &selector, value);
        invariants::assert_remove_preserves_other_values(text, &selector);
        syntax_invariants::assert_matrix_edits_match_reference(text, value);
    }
});
