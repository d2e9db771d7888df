//! Seeded property tests of encoding and decoding.

use std::borrow::Cow;

use encoding_rs::Encoding;
use proptest::{collection::vec, prelude::*, sample::select};
use urlix::{
    Charset, Mode,
    convert::{Direction, Ending, Framing, Options, Problem, convert},
};

use super::invariants;
use crate::strategies::{create_seeded_config, edge_case_text};

/// Excludes the modes that do not escape `%`, and `js-escape`, which requires UTF-8 input.
fn list_lossless_modes() -> Vec<Mode> {
    let is_lossy = |mode: &Mode| [Mode::URL, Mode::JS_ESCAPE].contains(mode) || mode.name().starts_with("whatwg-");
    Mode::every().filter(|mode| !is_lossy(mode)).collect()
}

/// Lead bytes, trail bytes, digits, ISO-2022 shift sequences and UTF-16 surrogate bytes.
#[rustfmt::skip]
const LEGACY_CHARSET_TOKENS: &[&[u8]] = &[
    b"a", b"0", b" ", b"%", b"$", b"(", b"J", b"\0", b"\n", b"\x1B", b"\x1B$B", b"\x1B(B", b"\x1B(I", b"\x1B(J",
    b"\x81", b"\x83", b"\x88b", b"\x8F", b"\xA4", b"\xB0", b"\xD8", b"\xDC", b"\xFF",
];

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn bytes_round_trip_in_lossless_modes(bytes in vec(any::<u8>(), 0..200), mode in select(list_lossless_modes())) {
        let encoded = urlix::encode(&bytes, mode);
        prop_assert_eq!(urlix::decode(&*encoded, mode), bytes.as_slice());
    }

    #[test]
    fn output_contains_only_unreserved_bytes_and_escapes(bytes in vec(any::<u8>(), 0..200)) {
        let encoded = urlix::encode(&bytes, Mode::RFC3986);
        let is_unreserved = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c));
        prop_assert!(encoded.split('%').all(is_unreserved));
        prop_assert!(encoded.split('%').skip(1).all(|rest| u8::from_str_radix(&rest[..2], 16).is_ok()));
    }

    #[test]
    fn text_with_nothing_to_convert_is_borrowed(text in "[a-z0-9._-]{0,200}") {
        prop_assert!(matches!(urlix::encode(&text, Mode::FORM), Cow::Borrowed(borrowed) if borrowed == text));
        prop_assert!(matches!(urlix::decode(&text, Mode::FORM), Cow::Borrowed(borrowed) if borrowed == text.as_bytes()));
    }

    #[test]
    fn text_round_trips_through_js_escape(text in any::<String>()) {
        let encoded = urlix::encode(&text, Mode::JS_ESCAPE);
        prop_assert_eq!(urlix::decode(&*encoded, Mode::JS_ESCAPE), text.as_bytes());
    }

    #[test]
    fn mappable_text_round_trips_in_every_charset(
        text in "[ -~äßЖя猫カ한€]{0,12}",
        charset in select(Charset::every().collect::<Vec<_>>()),
        mode in select(&[Mode::RFC3986, Mode::URI, Mode::PATH, Mode::JAVA_URLENCODER][..]),
    ) {
        let options = Options { charset, mode, ..Options::default() };
        let encoded = convert(text.as_bytes(), options);
        let encoding = Encoding::for_label(charset.name().as_bytes()).unwrap();
        let unmappable = text.chars().find(|character| encoding.encode(&character.to_string()).2);
        prop_assert_eq!(encoded.error.map(|error| error.problem), unmappable.map(|c| Problem::Lacking(charset, c)));
        if unmappable.is_none() {
            let decoded = convert(&encoded.output, Options { direction: Direction::Decode, ..options });
            prop_assert_eq!((decoded.output, decoded.warning), (text.into_bytes(), None));
        }
    }

    #[test]
    fn malformed_bytes_are_copied_unchanged(tokens in vec(select(LEGACY_CHARSET_TOKENS), 0..10)) {
        for label in ["shift_jis", "euc-jp", "iso-2022-jp", "gb18030", "big5", "utf-16le", "windows-1253"] {
            invariants::assert_charset_matches_encoding_standard(&tokens.concat(), label.parse().unwrap());
        }
    }

    #[test]
    fn batch_conversion_matches_per_line_conversion(lines in vec(edge_case_text(), 1..4), settings in any::<[u8; 3]>()) {
        let options = Options { framing: Framing::Lines, ending: Ending::Exact, ..invariants::build_options(settings) };
        let lines: Vec<_> = lines.iter().map(|line| line.replace(['\r', '\n'], "") + "\n").collect();
        let per_line_output: Vec<_> = lines.iter().flat_map(|line| convert(line.as_bytes(), options).output).collect();
        prop_assert!(convert(lines.concat().repeat(60).as_bytes(), options).output == per_line_output.repeat(60));
    }

    #[test]
    fn converter_tolerates_api_misuse(text in edge_case_text(), settings in any::<[u8; 3]>()) {
        invariants::assert_tolerates_api_misuse(text.as_bytes(), invariants::build_options(settings));
    }

    #[test]
    fn decoding_matches_percent_encoding(text in edge_case_text()) {
        invariants::assert_decode_matches_oracle(text.as_bytes());
    }

    #[test]
    fn output_is_independent_of_chunk_boundaries(text in edge_case_text(), settings in any::<[u8; 3]>()) {
        invariants::assert_independent_of_chunking(text.as_bytes(), invariants::build_options(settings));
    }
}
