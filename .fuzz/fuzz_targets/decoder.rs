#![no_main]

#[allow(dead_code)]
#[path = "../../tests/all/conversion/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((settings, input)) = data.split_first_chunk() {
        invariants::assert_decode_matches_oracle(input);
        let options = invariants::build_options(*settings);
        invariants::assert_independent_of_chunking(input, options);
        invariants::assert_tolerates_api_misuse(input, options);
        invariants::assert_charset_matches_encoding_standard(input, options.charset);
    }
});
