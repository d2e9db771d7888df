#![no_main]

#[allow(dead_code)]
#[path = "../../tests/all/urls/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    invariants::assert_fixes_resolve_findings(text);
    invariants::assert_matches_whatwg_parser(&[b"https:", text].concat());
    _ = urlix::findings::check_text(&String::from_utf8_lossy(text));
});
