//! Invariants of URL operations for arbitrary input, shared by the property tests and the fuzzers.

use std::sync::LazyLock;

use regex::Regex;
use urlix::{
    Mode,
    findings::{self, Kind, Severity},
    url::{self, EditError, Part, Parts, Selector, Tree},
};

pub fn assert_parts_cover_input(text: &[u8]) {
    let mut joined = Vec::new();
    let mut offset = 0;
    for (part, range) in Parts::of(text).iter() {
        let gap = &text[offset..range.start];
        let gaps: &[&[u8]] = match part {
            Part::Scheme => &[b""],
            Part::User => &[b"", b"//", b"://"],
            Part::Host => &[b"", b"//", b"://", b"@"],
            Part::Password | Part::Port => &[b":"],
            Part::Path => &[b"", b":"],
            Part::Query => &[b"", b"?"],
            Part::Fragment => &[b"#"],
        };
        let is_slashes = gap.iter().skip(1).all(|byte| b"/\\\t\n\r".contains(byte)) && gap.starts_with(b":");
        assert!(
            gaps.contains(&gap) || is_slashes && matches!(part, Part::User | Part::Host),
            "{part:?} of {}",
            text.escape_ascii()
        );
        joined.extend([gap, &text[range.clone()]].concat());
        offset = range.end;
    }
    assert_eq!(joined, text);
}

/// Whether `encoded` results from a malformed authority that is split differently once it is escaped.
fn has_reparsed_authority(encoded: &str) -> bool {
    let range = Parts::of(encoded.as_bytes()).get(Part::Password).unwrap_or_default();
    let (before, password) = (encoded[..range.start].to_ascii_lowercase(), &encoded[range]);
    // In `s://a[:]/b@c`, escaping the brackets exposes a colon, which then starts a password.
    before.contains("%5b") && password.contains(['/', '?', '#'])
        // In `sqlserver://a:b/c@d;e#f`, the `;` starts the properties only after the `/` is escaped.
        || before.contains("sqlserver:") && ["%2F", "%3F", "%23"].iter().any(|escape| password.contains(escape))
}

pub fn assert_url_mode_is_idempotent(text: &[u8]) {
    let encoded = urlix::encode(text, Mode::URL);
    if encoded.split_ascii_whitespace().any(has_reparsed_authority) {
        return;
    }
    assert_eq!(urlix::encode(&*encoded, Mode::URL), encoded, "from {}", text.escape_ascii());
    // Only the indentation, a method and a version are separated from a URL by white space.
    for finding in
        encoded.split_ascii_whitespace().flat_map(|word| findings::check(word.as_bytes()).unwrap_or_default())
    {
        assert!(
            finding.kind.severity() != Severity::Error || finding.kind == Kind::Invalid,
            "{finding:?} in {encoded}"
        );
    }
}

pub fn assert_selectors_match_nodes(text: &[u8]) {
    let Ok(tree) = Tree::of(text) else { return };
    for (index, node) in tree.nodes.iter().enumerate().take(100) {
        assert!(node.range.start <= node.range.end && node.range.end <= text.len());
        if let Some(selector) = tree.selector(index) {
            assert_eq!(selector.to_string().parse().as_ref(), Ok(&selector));
            assert_eq!(
                url::get(text, &selector).unwrap_or_default(),
                [&node.value[..]],
                "{selector} of {}",
                text.escape_ascii()
            );
        }
    }
}

pub fn assert_nodes_are_editable(text: &[u8]) {
    let tree = Tree::of(text).unwrap_or_default();
    for selector in (0..tree.nodes.len()).rev().take(4).filter_map(|index| tree.selector(index)) {
        assert_set_round_trips(text, &selector, b"a \"new\" value");
        assert_remove_preserves_other_values(text, &selector);
    }
}

pub fn assert_set_changes_only_its_value(text: &[u8]) {
    let tree = Tree::of(text).unwrap_or_default();
    for (index, node) in tree.nodes.iter().enumerate().rev().take(4) {
        let Some(selector) = tree.selector(index) else { continue };
        let Ok(edited) = url::set(text, &selector, b"a \"new\" value") else { continue };
        let rest = edited.strip_prefix(&text[..node.range.start]);
        assert!(
            rest.is_some_and(|rest| rest.ends_with(&text[node.range.end..])),
            "{selector} of {} gives {}",
            text.escape_ascii(),
            edited.escape_ascii()
        );
    }
}

/// Returns the selector and value of each leaf. Selectors omit their indices, which change after a removal.
fn collect_leaves(text: &[u8]) -> Option<Vec<(String, Vec<u8>)>> {
    let tree = Tree::of(text).ok()?;
    let describe_leaf = |index: usize| {
        let selector = tree.selector(index).unwrap().to_string();
        (selector.replace(|character: char| "@0123456789".contains(character), ""), tree.nodes[index].value.clone())
    };
    let is_flag_or_nonempty = |&index: &usize| tree.nodes[index].is_flag || !tree.nodes[index].value.is_empty();
    Some(
        (0..tree.nodes.len())
            .filter(|&index| !tree.has_children(index))
            .filter(is_flag_or_nonempty)
            .map(describe_leaf)
            .collect(),
    )
}

pub fn assert_set_round_trips(text: &[u8], selector: &Selector, value: &[u8]) {
    let name = selector.to_string();
    let before = url::get(text, selector).unwrap_or_default();
    let context = format!("{name} of {} to {}", text.escape_ascii(), value.escape_ascii());
    let is_validated = ["scheme", "host", "port", "domain"].iter().any(|part| name.ends_with(part));
    match url::set(text, selector, value) {
        Ok(edited) => {
            let actual = url::get(&edited, selector).unwrap_or_default();
            let is_rooted = name.ends_with("path") && actual == [[b"/", value].concat()];
            let is_punycode = name.ends_with("host") && (!value.is_ascii() || value.contains(&b'%'));
            assert!(
                !actual.is_empty() && (actual.iter().all(|actual| actual == value) || is_rooted || is_punycode),
                "{context}"
            );
            assert_eq!(url::set(&edited, selector, &actual[0]).as_ref(), Ok(&edited), "{context}");
        }
        Err(EditError::NoMatch(_) | EditError::NoUrl(_)) => assert!(before.is_empty(), "{context}"),
        Err(EditError::Ambiguous(..)) => assert!(before.len() > 1 || name.contains(['/', '.', '[']), "{context}"),
        Err(EditError::Invalid(_)) => {
            let request_steps = ["method", "status", "url", "body", "header:", "cookie:", "flag:"];
            let has_settings = name.ends_with("path") && before.iter().any(|path| path.starts_with(b";"));
            // A JDBC property has no escape for a tab or a line break.
            let mut new_bytes = percent_encoding::percent_decode_str(&name).chain(value.iter().copied());
            let is_unescapable = name.contains("matrix:") && new_bytes.any(|byte| b"\t\r\n".contains(&byte));
            assert!(
                is_validated || has_settings || is_unescapable || request_steps.iter().any(|step| name.contains(step)),
                "{context}"
            )
        }
        // If the URL has a host, no parameter value can change how the other components are parsed.
        Err(EditError::Unfit(_)) => {
            let is_parameter = name.starts_with("query:") && !name.contains('/');
            assert!(!(is_parameter && text.starts_with(b"https://example.com/")), "{context}");
        }
        Err(error) => assert!(matches!(error, EditError::Limit(_)), "{context}"),
    }
}

/// Asserts that removing a top-level `selector` from `text` deletes its subtree and preserves every other value.
pub fn assert_remove_preserves_other_values(text: &[u8], selector: &Selector) {
    let name = selector.to_string();
    let before = url::get(text, selector).unwrap_or_default();
    let context = format!("{name} of {}", text.escape_ascii());
    let edited = match url::remove(text, selector) {
        Ok(edited) => edited,
        Err(EditError::NoMatch(_)) => return assert!(before.is_empty(), "{context}"),
        Err(_) => {
            return assert!(
                !name.starts_with("query:") || !text.starts_with(b"https://example.com/") || name.contains('/')
            );
        }
    };
    assert!(!before.is_empty(), "{context}");
    let is_top_parameter =
        name.starts_with("query:") && !name.contains(['/', '@', '*']) && !name.contains(char::is_numeric);
    if let (true, Some(mut expected), Some(actual)) = (is_top_parameter, collect_leaves(text), collect_leaves(&edited))
    {
        assert!(url::get(&edited, selector).unwrap_or_default().is_empty(), "{context}");
        let is_data = text.to_ascii_lowercase().starts_with(b"data:");
        // Without its query, a relative path may be JSON, Rison, JSURL, a JWT or base64.
        let is_document =
            matches!(edited.trim_ascii(), [b'{', .., b'}'] | [b'[', .., b']'] | [b'(' | b'!' | b'~', .., b')'])
                || actual.first().is_some_and(|(first, _)| first.starts_with("header") || first.starts_with("base"));
        let is_url = !is_document && expected.iter().any(|(leaf_selector, _)| leaf_selector.starts_with("query"));
        let is_removed = |leaf_selector: &str| {
            leaf_selector.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let is_other_leaf =
            |(leaf_selector, _): &(String, Vec<u8>)| !is_removed(leaf_selector) && leaf_selector != "query";
        expected.retain(is_other_leaf);
        let has_long_key = text.len() > 256;
        assert!(
            is_data || !is_url || has_long_key || actual.into_iter().filter(is_other_leaf).eq(expected),
            "{context}"
        );
    }
}

pub fn assert_fixes_resolve_findings(text: &[u8]) {
    let Ok(all_findings) = findings::check(text) else { return };
    for finding in all_findings.iter().take(20) {
        assert!(!finding.range.is_empty() && finding.range.end <= text.len() && !finding.message().is_empty());
        let Some(fix) = &finding.fix else { continue };
        assert_ne!(fix.as_bytes(), &text[finding.range.clone()], "{finding:?} in {}", text.escape_ascii());
    }
    let Ok((fixed, rest)) = findings::fix(text) else { return };
    assert_eq!(findings::fix(&fixed).unwrap().0, fixed, "from {}", text.escape_ascii());
    // Without a scheme, a fix may be rejected because the path would then be parsed as a host.
    let is_unfixed = |finding: &&findings::Finding| finding.fix.is_some() && !finding.is_guess && finding.is_fault();
    let unfixed = rest.iter().find(is_unfixed).filter(|_| text.starts_with(b"https://example.com/"));
    assert_eq!(unfixed, None, "{} to {}", text.escape_ascii(), fixed.escape_ascii());
}

/// The host, decoded path segments and decoded query parameters, according to the WHATWG parser.
type DecodedUrl = (Option<String>, Vec<Vec<u8>>, Vec<(String, String)>);

fn parse_and_decode_url(text: &[u8]) -> Option<DecodedUrl> {
    let url = ::url::Url::parse(str::from_utf8(text).ok()?).ok()?;
    let segments = url.path_segments()?.map(|segment| percent_encoding::percent_decode_str(segment).collect());
    Some((url.host_str().map(String::from), segments.collect(), url.query_pairs().into_owned().collect()))
}

/// Uses the `url` crate as the oracle. `text` must have a special scheme, such as `https`.
pub fn assert_matches_whatwg_parser(text: &[u8]) {
    let context = text.escape_ascii().to_string();
    let Ok(all_findings) = findings::check(text) else { return };
    let is_invalid = all_findings.iter().any(|finding| finding.kind == Kind::Invalid);
    let Some(before) = parse_and_decode_url(text) else {
        let has_zone = url::get_raw(text, &"host".parse().unwrap()).unwrap_or_default()[0].starts_with(b"[");
        return assert!(is_invalid || has_zone || str::from_utf8(text).is_err(), "{context} passes");
    };
    assert!(!is_invalid, "{context}");
    let trimmed = str::from_utf8(text).unwrap().trim_end_matches(|end| end <= ' ');
    let host =
        String::from_utf8(url::get_raw(trimmed.as_bytes(), &"host".parse().unwrap()).unwrap_or_default().remove(0))
            .unwrap();
    let host = ::url::Host::parse(&host.replace(['\t', '\n', '\r'], "")).map(|host| host.to_string());
    assert_eq!(host.ok(), before.0, "{context}");

    // The fixes for `&amp;` and `%u20AC` intentionally change the parse result, because browsers misinterpret them.
    let contains = |substring: &str| context.contains(substring);
    if !(contains("amp") || contains("#38") || contains("#038") || contains("#x26") || contains("%u")) {
        assert_eq!(parse_and_decode_url(&findings::fix(text).unwrap().0).as_ref(), Some(&before), "--fix of {context}");
    }
    // Mode `url` encodes tabs, line breaks and trailing whitespace, whereas a browser strips them.
    let has_dropped_bytes = text.iter().any(|byte| b"\t\n\r".contains(byte)) || text.last() <= Some(&b' ');
    // It also interprets unencoded values, logon names and request lines differently from a browser.
    let is_unencoded_input = |finding: &findings::Finding| {
        finding.kind == Kind::Unencoded || finding.is_guess && finding.fix.as_deref() == Some("%5C")
    };
    if !has_dropped_bytes && !all_findings.iter().any(is_unencoded_input) && !contains(" HTTP/") {
        assert_eq!(
            parse_and_decode_url(urlix::encode(text, Mode::URL).as_bytes()),
            Some(before),
            "mode url of {context}"
        );
    }
}

/// Asserts that arbitrary `text` causes no panic, no extracted URL of impossible length, and no change outside a mask.
pub fn assert_extract_and_redact_invariants(text: &[u8]) {
    // curl escapes what `--url-query` adds, which can make it three times as long.
    for extracted in url::extract(text) {
        assert!(
            (1..=3 * text.len()).contains(&extracted.len()),
            "{} in {}",
            extracted.escape_ascii(),
            text.escape_ascii()
        );
    }
    let masked = url::redact(text);
    // Base64 is re-encoded, which hides its masks. A masked number gains quotes, which may be escaped.
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_%\\".contains(byte);
    let may_contain_base64 = text.split(|byte| !is_base64(byte)).any(|word| word.len() >= 11);
    // A mask may span a line continuation, a colour code or several curl `-d` arguments. The syntax between its
    // segments is preserved.
    let count_occurrences = |expected: &[u8; 2]| text.array_windows().filter(|pair| *pair == expected).count();
    let may_span_segments =
        count_occurrences(b"\\\n") > 0 || count_occurrences(b"\x1B[") > 0 || count_occurrences(b"-d") > 1;
    let decode_latin1 = |text: &[u8]| text.iter().copied().map(char::from).collect::<String>();
    // Each enclosing layer escapes the first byte of an escape again.
    static QUOTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i-u)[%*$](25|2a|24)*(22|27|5c)|&quot;|["'\\^]"#).unwrap());
    let strip_quotes = |text: &[u8]| QUOTE.replace_all(&decode_latin1(text), "").into_owned();
    // A curl field without a name gains an `=`, which curl does not send.
    let has_curl_field =
        ["-F", "--form", "--data-urlencode", "--url-query"].iter().any(|flag| decode_latin1(text).contains(flag));
    let normalize = |text: &[u8]| if has_curl_field { strip_quotes(text).replace('=', "") } else { strip_quotes(text) };
    // A mask may end inside `&quot;`, so the texts are also compared with their quotes.
    let is_preserved = may_contain_base64
        || may_span_segments
        || differs_only_in_masks(&decode_latin1(text), &decode_latin1(&masked))
        || differs_only_in_masks(&normalize(text), &normalize(&masked));
    assert!(is_preserved, "{} gives {}", text.escape_ascii(), masked.escape_ascii());
}

fn differs_only_in_masks(text: &str, masked: &str) -> bool {
    let [first, between @ .., last] = &masked.split("REDACTED").collect::<Vec<_>>()[..] else { return text == masked };
    let Some(inner) = text.strip_circumfix(first, last) else { return false };
    between.iter().try_fold(inner, |rest, substring| Some(rest.split_once(substring)?.1)).is_some()
}
