//! Invariants of conversion for arbitrary input, shared by the property tests and the fuzzers.

use encoding_rs::{DecoderResult, Encoding};
use urlix::{
    Charset, Mode,
    convert::{Converter, Direction, Ending, Fault, Framing, Options, Problem, convert},
};

/// Derives every field of `Options` from three arbitrary bytes.
pub fn build_options([mode, flags, charset]: [u8; 3]) -> Options {
    let charsets = ["utf-8", "utf-8", "utf-8", "latin1", "shift_jis", "gb18030", "iso-2022-jp", "utf-16le"];
    Options {
        mode: Mode::every().nth(usize::from(mode) % 24).unwrap(),
        charset: charsets[usize::from(charset) % 8].parse::<Charset>().unwrap(),
        direction: if flags & 3 == 0 { Direction::Encode } else { Direction::Decode },
        framing: [Framing::Whole, Framing::Lines, Framing::Nul][usize::from(charset / 8) % 3],
        ending: [Ending::Exact, Ending::Terminated, Ending::Unterminated][usize::from(mode / 24) % 3],
        binary: flags & 12 == 0,
        repeat: flags & 48 == 0,
        strict: flags & 192 == 0,
    }
}

/// The output of a streaming conversion (`None` if it aborted), and the line, column and kind of each error.
#[derive(Debug, PartialEq)]
struct StreamResult {
    output: Option<Vec<u8>>,
    errors: Vec<(usize, Option<usize>, Option<Problem>)>,
}

/// Converts `input` with `options`, in chunks that end at `split_offsets`.
fn convert_in_chunks(input: &[u8], split_offsets: &[usize], options: Options) -> StreamResult {
    // A legacy charset's decoder may detect a malformed byte only in the next chunk, so only the line is deterministic.
    let is_exact = options.charset == Charset::UTF_8 || options.direction == Direction::Encode;
    let summarize_error = |Fault { place, problem }: &Fault| {
        // The diagnosis of invalid UTF-8 is a heuristic that depends on how many bytes have been received.
        let is_guess = match problem {
            Problem::NotInCharset(charset, _) => *charset == Charset::UTF_8,
            other => matches!(other, Problem::CutShort | Problem::Surrogate),
        };
        (place.line, is_exact.then_some(place.column), (is_exact && !is_guess).then(|| problem.clone()))
    };
    let mut converter = Converter::new(options);
    let mut output = Vec::new();
    let mut errors = Vec::new();
    let mut start = 0;
    for (end, is_last) in split_offsets.iter().map(|&offset| (offset, false)).chain([(input.len(), true)]) {
        let consumed = converter.feed(&input[start..end], is_last, &mut output);
        errors.extend(converter.value_errors().iter().map(summarize_error));
        match consumed {
            Ok(consumed) => start += consumed,
            Err(error) => {
                errors.push(summarize_error(&error));
                return StreamResult { output: None, errors };
            }
        }
    }
    StreamResult { output: Some(output), errors }
}

pub fn assert_independent_of_chunking(input: &[u8], options: Options) {
    let whole = convert_in_chunks(input, &[], options);
    let all_offsets: Vec<_> = (0..=input.len()).collect();
    for split_offsets in all_offsets.chunks(1).take(64).chain([&all_offsets[..]]) {
        assert_eq!(
            convert_in_chunks(input, split_offsets, options),
            whole,
            "{} split at {split_offsets:?}, {options:?}",
            input.escape_ascii()
        );
    }
}

/// Drops unconsumed bytes of `input`, and calls `feed` after an error or the last chunk. That may lose text, but
/// `feed` must not consume more bytes than it was given or modify earlier output.
pub fn assert_tolerates_api_misuse(input: &[u8], options: Options) {
    let mut converter = Converter::new(options);
    let mut output = b"before".to_vec();
    for (len, is_last) in
        [(input.len(), false), (input.len() / 2, false), (0, false), (input.len(), true), (input.len(), false)]
    {
        let consumed = converter.feed(&input[..len], is_last, &mut output).unwrap_or(0);
        assert!(consumed <= len && output.starts_with(b"before"));
    }
}

/// Asserts that decoding `bytes` in `charset` matches the Encoding Standard, except that malformed bytes are copied
/// instead of replaced with U+FFFD.
pub fn assert_charset_matches_encoding_standard(bytes: &[u8], charset: Charset) {
    let mut decoder = Encoding::for_label(charset.name().as_bytes()).unwrap().new_decoder_without_bom_handling();
    let mut expected = Vec::new();
    let mut is_valid = true;
    let mut offset = 0;
    loop {
        let mut text = String::with_capacity(4 * bytes.len() + 16);
        let (result, read) = decoder.decode_to_string_without_replacement(&bytes[offset..], &mut text, true);
        expected.extend(text.bytes());
        offset += read;
        let DecoderResult::Malformed(malformed_len, lookahead_len) = result else { break };
        expected
            .extend(&bytes[offset - usize::from(lookahead_len + malformed_len)..offset - usize::from(lookahead_len)]);
        is_valid = false;
    }
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    let decoded = convert(escaped.as_bytes(), Options { direction: Direction::Decode, charset, ..Options::default() });
    assert_eq!((decoded.output, decoded.warning.is_none()), (expected, is_valid), "{escaped} in {charset}");
}

pub fn assert_decode_matches_oracle(input: &[u8]) {
    assert_eq!(*urlix::decode(input, Mode::RFC3986), percent_encoding::percent_decode(input).collect::<Vec<_>>());
}

/// Each prefix ends where a value starts that may be unencoded.
const VALUE_PREFIXES: [&str; 3] = ["https://a.example/p%20q?k=", "https://a.example/#k=", "data:text/plain,"];

/// Returns `prefix` followed by the first line of `rest`.
fn join_first_line(prefix: &str, rest: &[u8]) -> Vec<u8> {
    prefix.bytes().chain(rest.iter().copied().take_while(|byte| !b"\r\n".contains(byte))).collect()
}

/// Returns whether `encoded` consists of the bytes of `text` in order, each either copied or percent-encoded.
fn is_escaped_copy(text: &[u8], encoded: &[u8]) -> bool {
    // `%25` in `encoded` may stand for `%` or for `%25`, so every possible remainder is tracked.
    let mut remainders = vec![encoded];
    for &byte in text {
        let forms = [&[byte][..], percent_encoding::percent_encode_byte(byte).as_bytes()];
        remainders = remainders.iter().flat_map(|rest| forms.map(|form| rest.strip_prefix(form))).flatten().collect();
        remainders.sort_by_key(|rest| rest.len());
        remainders.dedup_by_key(|rest| rest.len());
    }
    remainders.iter().any(|rest| rest.is_empty())
}

/// Asserts that mode `url` turns a URL whose first value starts `rest` into a valid fixed point, and loses no byte.
pub fn assert_url_mode_preserves_bytes(rest: &[u8]) {
    for prefix in VALUE_PREFIXES {
        let typed = join_first_line(prefix, rest);
        let encoded = urlix::encode(&typed, Mode::URL);
        let context = format!("{} gives {encoded}", typed.escape_ascii());
        assert!(is_escaped_copy(&typed, encoded.as_bytes()), "{context}");
        assert!(fluent_uri::Uri::parse(strip_http_version(&encoded)).is_ok(), "{context}");
        assert_eq!(urlix::encode(&*encoded, Mode::URL), encoded, "{context}");
    }
}

/// Returns `line` without the trailing ` HTTP/1.1` of a request line, which mode `url` copies.
fn strip_http_version(line: &str) -> &str {
    line.rsplit_once(" HTTP/").map_or(line, |(url, _)| url)
}

/// Asserts that a server reads unencoded JSON with the string `text` as typed, after mode `url` has encoded it.
pub fn assert_unencoded_json_round_trips(text: &str) {
    let json = serde_json::json!({ "k": text }).to_string();
    let decode = |part: &str| percent_encoding::percent_decode_str(part).collect::<Vec<u8>>();
    // A `%` is data, unless every `%` starts an escape and the escapes decode to text.
    let has_only_escapes = json.len() - decode(&json).len() == 2 * json.matches('%').count();
    let is_text =
        |text: &String| text.chars().all(|character| !character.is_control() || character.is_ascii_whitespace());
    let unescaped = String::from_utf8(decode(&json)).ok().filter(|_| has_only_escapes);
    // The documentation does not say which applies if the value has both escapes and a literal control character.
    if unescaped.is_some() && json.contains('%') && !is_text(&json) {
        return;
    }
    let expected = unescaped.filter(is_text).unwrap_or(json.clone());

    let encoded = urlix::encode(&format!("https://a.example/?k={json}&n=a+b#k={json}&n=1"), Mode::URL).into_owned();
    let url = url::Url::parse(&encoded).unwrap();
    let parameters: Vec<_> = url.query_pairs().map(|(key, value)| format!("{key}: {value}")).collect();
    assert_eq!(parameters, [format!("k: {expected}"), "n: a b".into()], "{encoded}");
    let parameters: Vec<_> = url.fragment().unwrap().replace('+', " ").split('&').map(decode).collect();
    assert_eq!(parameters, [format!("k={expected}").as_bytes(), b"n=1"], "{encoded}");

    let encoded = urlix::encode(&format!("data:,{json}#top"), Mode::URL).into_owned();
    let (data, fragment) = encoded.split_once('#').unwrap();
    assert_eq!((decode(data), fragment), (format!("data:,{expected}").into(), "top"), "{encoded}");
}

type DecodedUrl = (Vec<u8>, Vec<Vec<Vec<u8>>>, Option<Vec<u8>>);

/// Returns the path, the parameters and the fragment that a server or a page reads from `text`.
fn parse_and_decode_url(text: &str) -> DecodedUrl {
    let url = url::Url::parse(text).unwrap();
    let decode = |part: &str| percent_encoding::percent_decode_str(part).collect::<Vec<u8>>();
    let parse_pair = |pair: &str| pair.replace('+', " ").splitn(2, '=').map(decode).collect();
    let query = url.query().unwrap_or_default();
    // The `?` of a `data:` URI is part of its payload, which has no parameters.
    let parameters =
        if url.scheme() == "data" { vec![vec![decode(query)]] } else { query.split('&').map(parse_pair).collect() };
    (decode(url.path()), parameters, url.fragment().map(decode))
}

/// Asserts that decoding a URL whose first value starts `rest`, and encoding it again, preserves its meaning.
pub fn assert_decoded_url_round_trips(rest: &[u8]) {
    for prefix in VALUE_PREFIXES {
        let encoded = urlix::encode(&join_first_line(prefix, rest), Mode::URL).into_owned();
        let decoded = urlix::decode_utf8(&encoded, Mode::URL).unwrap();
        let expected = parse_and_decode_url(&encoded);
        let actual = parse_and_decode_url(&urlix::encode(&*decoded, Mode::URL));
        assert_eq!((actual.0, actual.1), (expected.0, expected.1), "{encoded} was decoded to {decoded}");
        // A page may read `+` in the fragment's parameters as a space.
        let normalize =
            |fragment: Option<Vec<u8>>| fragment.map(|bytes| String::from_utf8_lossy(&bytes).replace('+', " "));
        assert_eq!(normalize(actual.2), normalize(expected.2), "{encoded} was decoded to {decoded}");
    }
}
