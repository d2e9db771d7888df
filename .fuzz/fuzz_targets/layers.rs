#![no_main]

#[allow(dead_code)]
#[path = "../../tests/all/urls/invariants.rs"]
mod invariants;

#[allow(dead_code)]
#[path = "../../tests/all/urls/syntax_invariants.rs"]
mod syntax_invariants;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use syntax_invariants::Notation;

// Random bytes are seldom valid base64 or deflate, so the first byte selects a layer that wraps `payload`.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((kind, payload)) = data.split_first() else { return };
    let encode_base64 = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes).into_bytes();
    let wrap_in_string = |notation: Notation| {
        let text = String::from_utf8_lossy(payload);
        syntax_invariants::assert_notation_edits_match_reference(notation, &text);
        syntax_invariants::assert_nested_edits_match_json(notation, &text);
        notation.format_link(&[("a", &text)])
    };
    let text = match kind % 10 {
        0 => payload.to_vec(),
        1 => [b"{\"a\":", payload, b"}"].concat(),
        2 => encode_base64(payload),
        3 => encode_base64(&miniz_oxide::deflate::compress_to_vec(payload, 6)),
        4 => [&b"eyJhbGciOiJub25lIn0."[..], &encode_base64(payload), b".c2ln"].concat(),
        5 => [b"data:", payload].concat(),
        6 => [b"/?s=~(", payload, b")"].concat(),
        7 => [b"/?s=(", payload, b")"].concat(),
        8 => wrap_in_string(Notation::Jsurl),
        _ => wrap_in_string(Notation::Rison),
    };
    invariants::assert_selectors_match_nodes(&text);
    invariants::assert_nodes_are_editable(&text);
    invariants::assert_set_changes_only_its_value(&text);
    invariants::assert_extract_and_redact_invariants(&text);
});
