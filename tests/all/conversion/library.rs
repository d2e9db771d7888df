//! Compares the core library with `percent-encoding` and `form_urlencoded`.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};
use proptest::{collection::vec, option, prelude::*, sample::select};
use urlix::{Mode, form};

use crate::strategies::{create_seeded_config, edge_case_text};

const RFC3986: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn display_agrees_with_percent_encoding(bytes in vec(any::<u8>(), 0..200)) {
        prop_assert_eq!(urlix::display(&bytes, Mode::RFC3986).to_string(), percent_encode(&bytes, RFC3986).to_string());
    }

    #[test]
    fn decoding_to_text_agrees_with_percent_encoding(text in edge_case_text()) {
        let expected = || percent_decode(text.as_bytes());
        prop_assert_eq!(urlix::decode_utf8(&text, Mode::RFC3986), expected().decode_utf8());
        prop_assert_eq!(urlix::decode_utf8_lossy(&text, Mode::RFC3986), expected().decode_utf8_lossy());
    }

    #[test]
    fn parsing_agrees_with_form_urlencoded(tokens in vec(edge_case_text(), 0..4)) {
        let text = tokens.join("&");
        let expected: Vec<_> = form_urlencoded::parse(text.as_bytes()).into_owned().collect();
        prop_assert_eq!(form::parse(&text).into_owned().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn building_agrees_with_form_urlencoded(pairs in vec(("\\PC{1,6}", option::of(edge_case_text())), 0..5)) {
        let mut actual = form::Builder::after("/ü?");
        let mut expected = form_urlencoded::Serializer::for_suffix("/ü?".to_owned(), "/ü?".len());
        for (key, value) in &pairs {
            if let Some(value) = value {
                actual.pair(key, value);
                expected.append_pair(key, value);
            } else {
                actual.key(key);
                expected.append_key_only(key);
            }
        }
        prop_assert_eq!(actual.finish(), expected.finish());
    }

    #[test]
    fn pairs_round_trip_in_every_byte_mode(
        pairs in vec((edge_case_text(), vec(any::<u8>(), 0..20)), 0..4),
        mode in select(Mode::every().filter(|&mode| mode != Mode::JS_ESCAPE).collect::<Vec<_>>()),
    ) {
        let text = form::Builder::new().mode(mode).pairs(pairs.clone()).finish();
        let expected: Vec<_> = pairs.iter().map(|(key, value)| (key.as_bytes().into(), Some(value.into()))).collect();
        prop_assert_eq!(form::parse(&text).bytes().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn display_does_not_split_characters_of_long_text() {
    for offset in 0..4 {
        let text = "a".repeat(offset) + &"🐈".repeat(3000);
        let expected = "a".repeat(offset) + &"%uD83D%uDC08".repeat(3000);
        assert!(urlix::display(&text, Mode::JS_ESCAPE).to_string() == expected);
    }
}

#[test]
fn display_supports_padding_and_url_mode() {
    assert_eq!(format!("{:>7}", urlix::display("a b", Mode::RFC3986)), "  a%20b");
    assert_eq!(urlix::display("//käse.example/ü", Mode::URL).to_string(), "//xn--kse-qla.example/%C3%BC");
}

#[test]
fn pairs_with_nothing_to_decode_are_borrowed() {
    assert!(matches!(form::parse("a=1").next(), Some((Cow::Borrowed("a"), Cow::Borrowed("1")))));
}

#[test]
fn mode_names_are_unique() {
    for mode in Mode::every() {
        assert_eq!(mode.name().to_uppercase().parse::<Mode>().unwrap(), mode);
    }
    assert_eq!(Mode::every().count(), 24);
}
