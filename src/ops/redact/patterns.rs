//! The table of patterns that find secrets in plain text.

use std::{cell::LazyCell, ops::Range};

use super::{
    RedactionPolicy,
    pattern_match::{
        PatternMatch,
        SecretLocation::{self, *},
    },
    pattern_search::PatternSearch,
    value_end::ValueExtent::{Phrase, Word},
};
use crate::{
    formats::{html, shell::quoting::Quoting},
    layer::{Edit, Escapes, Escaping, OffsetMap, Unescaped},
};

/// A span that a parser has handled, and that the patterns must skip.
pub(super) struct ParsedSpan {
    pub span: Range<usize>,
    /// Whether it may be the key of a value that follows it, as a word or a tag may.
    pub may_be_key: bool,
}

pub(crate) struct SecretPattern {
    /// A test checks that the manual lists `name` with `example`, and that `example` is masked.
    #[cfg_attr(not(test), expect(dead_code))]
    name: &'static str,
    #[cfg_attr(not(test), expect(dead_code))]
    example: &'static str,
    /// May contain the macros of `pattern_search`, and one `<KEY>` outside any group, which matches a secret key. It is
    /// empty for `Random`, whose matches are runs of one byte class.
    pub regex: &'static str,
    /// Every match contains one of these literals, ignoring case. A test verifies this against `regex`.
    pub literals: &'static [&'static str],
    pub location: SecretLocation,
}

const fn define_pattern(
    name: &'static str,
    example: &'static str,
    regex: &'static str,
    literals: &'static [&'static str],
    location: SecretLocation,
) -> SecretPattern {
    SecretPattern { name, example, regex, literals, location }
}

#[rustfmt::skip]
pub(super) const PATTERNS: &[SecretPattern] = &[
    define_pattern("A key and its value", "password: hunter2", r"<KEY>(?:<Q>\]?|\*\*|</\w+>)?[ \t]*(?:=>|:=|==?|:)(?:\*\*|</\w+>)?(?:[ \t]|\\\r?\n)*", &[":", "="], PairValue),
    define_pattern("A property of a connection string", "Server=db;Password=two hunter2;Encrypt=true", r"<KEY> ?= ?", &["="], Property),
    define_pattern("A value after a type, or after an old value", r#"password: string = "hunter2""#, r#"<KEY>(?:: \w+ = |[ \t]*= "[^"\n]*" -> )"#, &[" = ", " -> "], NextString),
    define_pattern("A flag", "--api-key hunter2", r#"(?:^|[\s"'\[])--?<KEY><GAP>"#, &["-"], NextValue(Word)),
    define_pattern("A setting", "git config github.token hunter2", r#"\b(?:config(?:ure)?(?: --\w+| set)*|set(?: -\w+)*|setx|setenv|proxy_set_header) +(?:\S*[/:])?<KEY> +"#, &["config", "set"], NextValue(Word)),
    define_pattern("A variable in a Dockerfile", "ENV API_TOKEN hunter2", r"^(?:ENV|ARG) +<KEY> +", &["ENV", "ARG"], NextValue(Phrase)),
    define_pattern("A line of .netrc or redis.conf", "login kim password hunter2", r"(?:\blogin \S+ password|^\s*(?:password|requirepass|masterauth)) +(\S+)(?:\s*$| +account)|\blogin \S+ password +(\S+)", &["password", "requirepass", "masterauth"], Group),
    define_pattern("Two arguments", r#"setHeader("X-Api-Key", "hunter2")"#, r"[(\[]\s*<Q><KEY><Q>,\s*", &["(", "["], NextString),
    define_pattern("A cookie in source code", r#"new Cookie("visit", "hunter2")"#, r#"Cookie\(<Q>[^"'\n]*<Q>,\s*"#, &["Cookie("], NextString),
    define_pattern("A row of a Markdown table", "| password | hunter2 |", r"^\| *[*`]*<KEY>[*`]* *\| *([^|\n]*[^|\s]) *\|", &["|"], Group),
    define_pattern("OAuth's code in a form", "grant_type=a&code=hunter2", r#"&code=([^&\s"']+)|\bcode=([^&\s"']+)&"#, &["code="], Group),
    define_pattern("An error that names a token", "InvalidTokenError: hunter2", r"(?:Token|Credentials?|Password)(?:Error|Exception): (\w\S*)$", &["Error", "Exception"], Group),
    define_pattern("A bearer token", "sent Bearer hunter2", r"\bBearer +([\w.~+/-]+=*)", &["Bearer"], Bearer),
    define_pattern("A login for curl", "-u kim:hunter2", r#"(?:^|[\s"'])(?:-[sSLkvfiO]*[uU]|--user|--proxy-user|--cert)(?:<GAP>|=)"#, &["u ", "u\t", "u\\", "u\"", "u'", "u,", "u=", "--user", "--proxy-user", "--cert"], AfterDelimiter(b':')),
    define_pattern("Cookies for curl", "-b sid=hunter2", r#"(?:^|[\s"'])-b<GAP>"#, &["-b"], Cookies),
    define_pattern("A cookie that curl stores", r#"* Added cookie sid="hunter2""#, r"(?:Added|Replaced) cookie [^\s=]+=", &[" cookie "], NextValue(Word)),
    define_pattern("A tab-separated line of a cookie jar", "a.example\tFALSE\t/\tTRUE\t0\tsid\thunter2", r"^\S+\t(?:TRUE|FALSE)\t\S*\t(?:TRUE|FALSE)\t\d+\t\S*\t(.+)", &["\t"], Group),
    define_pattern("-p of MySQL and 7-Zip", "mysql -phunter2", r"<RUN>(?:mysql(?:dump|admin)?|mariadb(?:-dump)?|7z)<ARGS>-p", &["mysql", "mariadb", "7z"], Password),
    define_pattern("-p of sshpass, MongoDB and login commands", "docker login -p hunter2", r"<RUN>(?:sshpass|mongo(?:sh|dump|restore)?|(?:docker|podman|registry|az|acr|oc) login)<ARGS>-p<GAP>?", &["sshpass", "mongo", " login"], Password),
    define_pattern("-P of sqlcmd, Mosquitto, IPMI and zip", "zip -P hunter2", r"<RUN>(?:sqlcmd|mosquitto_[ps]ub|ipmitool|zip|unzip)<ARGS>-P<GAP>?", &["sqlcmd", "mosquitto", "ipmitool", "zip"], Password),
    define_pattern("The password flags of Redis and LDAP", "redis-cli -a hunter2", r"<RUN>(?:(?:redis|valkey)-cli<ARGS>-a|ldap(?:search|modify|add)<ARGS>-w)<GAP>", &["-cli", "ldap"], Password),
    define_pattern("HTTPie", "http -a kim:hunter2", r"<RUN>(?:https?|xh)<ARGS>-a<GAP>", &["-a"], AfterDelimiter(b':')),
    define_pattern("Samba", "smbclient -U kim%hunter2", r"<RUN>smbclient<ARGS>-U<GAP>?", &["smbclient"], AfterDelimiter(b'%')),
    define_pattern("SQL", "IDENTIFIED BY 'hunter2'", r"\b(?i:password|identified(?: with \S+)? by) +", &["password", "identified"], NextString),
    define_pattern("A private key on one line", r"-----BEGIN PRIVATE KEY-----\nhunter2\n-----END", r"PRIVATE KEY-----(?:\\n| )*(.+?)(?:\\n| )*-----END", &["PRIVATE KEY"], Group),
    define_pattern("A user and a password", "kim:hunter2@db.example", r":\S*@", &["@"], Credentials),
    define_pattern("A random word", "Zq3vX8mThunter2w0RyK7nPd", "", &[], Random),
];

/// Decodes the quote escapes of logs, HTML and shells. Only masks are written back, and they need no escaping.
pub(super) const ESCAPED_QUOTES: Escaping =
    Escaping::Escapes(&Escapes { start_bytes: b"\\^&`", parse_escape: decode_escape, escape: |word, _| word.to_vec() });

fn decode_escape(text: &[u8], offset: usize) -> Option<(Unescaped, usize)> {
    match text[offset..] {
        [b'\\', b'x' | b'u', ..] => (Quoting::AnsiC.escapes().parse_escape)(text, offset),
        [b'^', b'\\', b'^', b'"', ..] => Some((Unescaped::Byte(b'"'), offset + 4)),
        [b'^', next, ..] if next.is_ascii_punctuation() || text[..offset].ends_with(b"^%") => {
            Some((Unescaped::Byte(next), offset + 2))
        }
        [b'`', b'"', ..] => Some((Unescaped::Byte(b'"'), offset + 2)),
        _ => html::parse_reference(text, offset).map(Unescaped::from_parsed_char),
    }
}

/// Adds the masks that the patterns find in `raw`, outside the sorted `parsed_spans`. `raw` may be the value of `key`.
pub(super) fn find_masks(
    raw: &[u8],
    parsed_spans: &[ParsedSpan],
    key: &[u8],
    policy: &RedactionPolicy,
    edits: &mut Vec<Edit>,
) {
    if parsed_spans.iter().any(|parsed| parsed.span == (0..raw.len()) && !parsed.may_be_key) {
        return;
    }
    let text = &*ESCAPED_QUOTES.decode(raw);
    let map = LazyCell::new(|| OffsetMap::new(ESCAPED_QUOTES, raw));
    let find_parsed = |offset: usize| {
        let raw_offset = map.to_raw_span(&(offset..offset)).start;
        let index = parsed_spans.partition_point(|parsed| parsed.span.end <= raw_offset);
        parsed_spans.get(index).filter(|parsed| parsed.span.start <= raw_offset)
    };
    let search = PatternSearch::new(text, policy);
    for pattern_index in search.iter_candidate_patterns() {
        let location = PATTERNS[pattern_index].location;
        let mut offset = 0;
        while let Some(spans) = search.find_match(pattern_index, offset) {
            let match_span = spans.whole.clone();
            offset = match_span.end;
            let starts_with_delimiter = !text[match_span.start].is_ascii_alphanumeric() && match_span.len() > 1;
            let start =
                spans.key.as_ref().map_or(match_span.start + usize::from(starts_with_delimiter), |key| key.start);
            let enclosing = find_parsed(start);
            let is_enclosed = |offset: usize| {
                enclosing.zip(find_parsed(offset)).is_some_and(|(enclosing, other)| enclosing.span == other.span)
            };
            let is_parsed = match location {
                // A space ends a JDBC URL in text, but not the value of its property.
                Property => false,
                _ if enclosing.is_some_and(|parsed| !parsed.may_be_key) => true,
                Group => false,
                _ => is_enclosed(match_span.end.min(text.len() - 1)),
            };
            if is_parsed {
                continue;
            }
            for edit in (PatternMatch { text, spans, key, policy }).find_masks(location) {
                offset = offset.max(edit.span.end);
                let is_handled = match location {
                    Random | Credentials => find_parsed(edit.span.start).is_some(),
                    Property => {
                        is_enclosed(edit.span.end - 1)
                            || enclosing.is_some() && !text[edit.span.clone()].contains(&b' ')
                    }
                    _ => is_enclosed(edit.span.start),
                };
                if !is_handled {
                    edits.push(Edit::new(map.to_raw_span(&edit.span), edit.text));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ops::redact::random, uri::keys};

    #[test]
    fn each_pattern_masks_its_example() {
        for (index, SecretPattern { name, example, .. }) in PATTERNS.iter().enumerate() {
            let masked = crate::url::redact(example.as_bytes());
            assert!(
                PatternSearch::new(example.as_bytes(), &RedactionPolicy::default()).find_match(index, 0).is_some(),
                "{name}"
            );
            assert!(example.contains("hunter2") && !String::from_utf8(masked).unwrap().contains("hunter2"), "{name}");
        }
    }

    #[test]
    fn manual_lists_all_patterns_and_secret_keys() {
        let page = include_str!("../../../docs/secrets.md");
        for SecretPattern { name, example, .. } in PATTERNS {
            let row = format!("| {name} | `{}` |", example.replace('|', "\\|").replace('\t', " "));
            assert!(page.contains(&row), "{row}");
        }
        let row_count =
            page.split("## Patterns").nth(1).unwrap().split("\n## ").next().unwrap().matches("\n| ").count();
        assert_eq!(row_count, PATTERNS.len() + 1);
        let prefix_words = keys::METADATA_PREFIXES.iter().flat_map(|(prefixes, subjects)| [*prefixes, *subjects]);
        let lists = [
            keys::SECRET_STEMS,
            keys::SECRET_WORDS,
            keys::METADATA_SUFFIXES,
            keys::CREDENTIAL_QUALIFIERS,
            random::ID_WORDS,
        ];
        for word in lists.into_iter().chain(prefix_words).flatten() {
            assert!(page.contains(&format!("`{word}`")), "{word}");
        }
    }
}
