//! Invariants that compare matrix parameters, JSURL and Rison with reference implementations, which share no code with
//! urlix. The property tests and the fuzzers share them.

use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};
use urlix::url::{self, EditError, Selector, Tree};

fn parse_selector(name: &str) -> Selector {
    name.parse().unwrap()
}

struct MatrixParameter {
    /// The range in the URL, including the leading `;`.
    range: Range<usize>,
    key_end: usize,
    key: Vec<u8>,
    value: Vec<u8>,
}

/// Returns the matrix parameters of the `https` URL `link`, and the offset at which a new one is inserted.
fn parse_matrix_parameters(link: &[u8]) -> (Vec<MatrixParameter>, usize) {
    let find_delimiter = |start: usize, delimiters: &[u8]| {
        start + link[start..].iter().take_while(|byte| !delimiters.contains(byte)).count()
    };
    let path_end = find_delimiter(0, b"?#");
    let mut insertion_offset = path_end;
    let mut parameters = Vec::new();
    for start in (0..path_end).filter(|&offset| link[offset] == b';') {
        let end = find_delimiter(start + 1, b";/\\?#");
        let key_end = find_delimiter(start + 1, b"=").min(end);
        let key = percent_decode(&link[start + 1..key_end]).collect();
        let value = percent_decode(&link[end.min(key_end + 1)..end]).collect();
        parameters.extend((end > start + 1).then_some(MatrixParameter { range: start..end, key_end, key, value }));
        insertion_offset = end;
    }
    (parameters, insertion_offset)
}

/// Gets, sets to `value`, adds and removes matrix parameters in a URL that ends with `path`. Asserts every output byte.
pub fn assert_matrix_edits_match_reference(path: &[u8], value: &[u8]) {
    let link = [b"https://a.example/", path].concat();
    let (parameters, insertion_offset) = parse_matrix_parameters(&link);
    for key in [&b"a"[..]].into_iter().chain(parameters.last().map(|last| &last.key[..])) {
        let name = format!("matrix:{}", percent_encode(key, NON_ALPHANUMERIC));
        let context = format!("{name} of {} to {}", link.escape_ascii(), value.escape_ascii());
        let matches: Vec<_> = parameters.iter().filter(|parameter| parameter.key == key).collect();
        let expected_values: Vec<_> = matches.iter().map(|parameter| parameter.value.clone()).collect();
        assert_eq!(url::get(&link, &parse_selector(&name)).unwrap(), expected_values, "{context}");

        // The occurrence after the last match is added.
        for index in matches.len().saturating_sub(1)..=matches.len() {
            let selector = parse_selector(&format!("{name}@{}", index + 1));
            let edited = url::set(&link, &selector, value).expect(&context);
            let context = format!("{context} gives {}", edited.escape_ascii());
            let (edited_parameters, _) = parse_matrix_parameters(&edited);
            let actual = edited_parameters.iter().filter(|parameter| parameter.key == key).nth(index).expect(&context);
            assert_eq!(actual.value, value, "{context}");
            let (prefix_end, suffix_start, new_start) = match matches.get(index) {
                Some(old) => (old.key_end, old.range.end, actual.key_end),
                // A trailing `;` is reused.
                None if link[insertion_offset - 1] == b';' => {
                    (insertion_offset - 1, insertion_offset, actual.range.start)
                }
                None => (insertion_offset, insertion_offset, actual.range.start),
            };
            let expected = [&link[..prefix_end], &edited[new_start..actual.range.end], &link[suffix_start..]].concat();
            assert!(edited == expected, "{context}");
        }

        let mut expected = link.clone();
        matches.iter().rev().for_each(|parameter| _ = expected.drain(parameter.range.clone()));
        match url::remove(&link, &parse_selector(&name)) {
            Ok(edited) => assert!(edited == expected, "{context} gives {}", edited.escape_ascii()),
            Err(error) => assert!(matches!(error, EditError::NoMatch(_)) && matches.is_empty(), "{context}: {error}"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Notation {
    Json,
    Jsurl,
    Rison,
}

impl Notation {
    fn format_key(self, text: &str) -> String {
        let escape_jsurl_unit = |unit: u16| match u8::try_from(unit) {
            Ok(b'$') => "!".into(),
            Ok(byte @ (b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'-' | b'.')) => char::from(byte).to_string(),
            Ok(_) => format!("*{unit:02x}"),
            Err(_) => format!("**{unit:04x}"),
        };
        let is_rison_identifier = text.starts_with(|first| !matches!(first, '-' | '0'..='9'))
            && !text.bytes().any(|byte| byte.is_ascii_whitespace() || b"'!:(),*@$".contains(&byte));
        match self {
            Self::Json => serde_json::to_string(text).unwrap(),
            Self::Jsurl => text.encode_utf16().map(escape_jsurl_unit).collect(),
            Self::Rison if is_rison_identifier => text.into(),
            Self::Rison => format!("'{}'", text.replace('!', "!!").replace('\'', "!'")),
        }
    }

    /// Returns the canonical form of an object with the member `n`, followed by the string `members`.
    fn format_object(self, members: &[(&str, &str)]) -> String {
        let [opener, separator, colon, closer] = match self {
            Self::Json => ["{\"n\":1", ",", ":", "}"],
            Self::Jsurl => ["~(n~1", "~", "~'", ")"],
            Self::Rison => ["(n:1", ",", ":", ")"],
        };
        let format_member =
            |(key, value): &(&str, &str)| [separator, &self.format_key(key), colon, &self.format_key(value)].concat();
        [opener, &members.iter().map(format_member).collect::<String>(), closer].concat()
    }

    /// Returns a URL whose parameter `s` is the object of [`Self::format_object`].
    pub fn format_link(self, members: &[(&str, &str)]) -> Vec<u8> {
        // In text, an unescaped bracket or quote can make the URL's end ambiguous, and `redact` then masks more.
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
            .remove(b'~')
            .remove(b'*')
            .remove(b'!')
            .remove(b':')
            .remove(b'@')
            .remove(b'/')
            .remove(b'=');
        format!("https://a.example/?s={}&z=1", percent_encode(self.format_object(members).as_bytes(), ESCAPED)).into()
    }
}

fn get_strings(link: &[u8], name: &str) -> Vec<String> {
    let values = url::get(link, &parse_selector(name)).unwrap();
    values.into_iter().map(|value| String::from_utf8(value).unwrap()).collect()
}

/// Uses `text` as a string and as a key in `notation`. Asserts that each edit gives the canonical form of its result.
pub fn assert_notation_edits_match_reference(notation: Notation, text: &str) {
    let assert_object = |edited: Result<Vec<u8>, EditError>, members: &[(&str, &str)]| {
        let edited = edited.unwrap_or_else(|error| panic!("{text:?} in {notation:?}: {error}"));
        assert_eq!(get_strings(&edited, "query:s"), [notation.format_object(members)]);
    };
    let selector = parse_selector("query:s/.a");
    let members = [("a", text), ("b", "x")];
    let link = notation.format_link(&members);
    assert_eq!(get_strings(&link, "query:s/.a"), [text]);
    assert_object(url::set(&notation.format_link(&[("a", "x"), ("b", "x")]), &selector, text.as_bytes()), &members);
    assert_object(url::remove(&link, &selector), &members[1..]);

    let key = format!("{text}k");
    let selector = parse_selector(&format!("query:s/.{}", percent_encode(key.as_bytes(), NON_ALPHANUMERIC)));
    assert_object(url::set(&notation.format_link(&[]), &selector, text.as_bytes()), &[(&key, text)]);
    assert_object(url::remove(&notation.format_link(&[(&key, text), ("b", "x")]), &selector), &members[1..]);
}

/// Asserts that `set`, `remove` and `redact` have the same effect inside the string `text` in `notation` as in JSON.
pub fn assert_nested_edits_match_json(notation: Notation, text: &str) {
    let members = [("a", text), ("token", "x"), ("b", "/?password=x")];
    let links = [notation, Notation::Json].map(|notation| notation.format_link(&members));
    let get_members = |link: Vec<u8>| url::get(&link, &parse_selector("query:s/.*")).unwrap();
    let format_members =
        |link: Vec<u8>| Vec::from_iter(get_members(link).iter().map(|value| value.escape_ascii().to_string()));
    let context = links[0].escape_ascii().to_string();

    let [actual, expected] = links.each_ref().map(|link| format_members(url::redact(link)));
    assert!(actual.ends_with(&["REDACTED".into(), "/?password=REDACTED".into()]), "redact of {context}");
    assert_eq!(actual, expected, "redact of {context}");

    let tree = Tree::of(&links[1]).unwrap_or_default();
    let selectors = (0..tree.nodes.len()).rev().filter_map(|index| tree.selector(index));
    for selector in selectors.filter(|selector| selector.to_string().starts_with("query:s/.a")).take(2) {
        let [actual, expected] =
            links.each_ref().map(|link| url::set(link, &selector, b"it's (new)!").map(format_members));
        assert_eq!(actual, expected, "set {selector} of {context}");
        let [actual, expected] = links.each_ref().map(|link| url::remove(link, &selector).map(format_members));
        assert_eq!(actual, expected, "remove {selector} of {context}");
    }
}
