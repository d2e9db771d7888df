//! Scans plain text for URLs, JSON, tags and JWTs. A search for byte pairs finds the candidate offsets.

use std::{cell::OnceCell, mem, ops::Range};

use memchr::{memchr, memchr_iter, memmem};

use super::{
    TextKind, detect_escaping,
    extent::{self, SuffixKind, UrlExtent},
};
use crate::{
    codec::{byte_pairs::BytePairMatcher, class::ByteClass},
    formats::{
        html,
        json::{self, BrokenJson, Json},
        json_string,
        jwt::{self, Jwt},
        markup::{self, MarkupPrefix, RawText, Tag},
    },
    layer::{BoundaryPolicy, Child, ChildKind, Escaping},
    uri::{heuristics::is_one_of, is_absolute, keys, request_line::is_method, scheme::SCHEME_CHARS},
};

pub(super) type ParseAnchor = fn(&mut TextScanner, offset: usize) -> Option<Child>;

type Predicate = fn(rest: &[u8]) -> bool;

/// Each row has the sets for the first and the second byte, and the parser to run at a match.
pub(super) const ANCHORS: [(&[u8], &[u8], ParseAnchor); 8] = [
    (b":", b"/\\]", |scanner, offset| scanner.parse_hierarchical_url(offset)),
    (b"oatslpnOATSLPN", b":", |scanner, offset| scanner.parse_opaque_url(offset + 1)),
    (b"wW", b".", |scanner, offset| scanner.parse_www_url(offset + 2)),
    (b" \t\n\"'=", b"/\\", |scanner, offset| scanner.parse_relative_url(offset + 1)),
    (b"]", b"(:", |scanner, offset| scanner.parse_markdown_link(offset)),
    (b"{[", b"\"\\{}. \t\r\n", |scanner, offset| {
        scanner.parse_defanged_host(offset).or_else(|| scanner.parse_json(offset))
    }),
    (b"<", markup::TAG_START_BYTES, |scanner, offset| scanner.parse_markup(offset)),
    (b"y", b"J", |scanner, offset| scanner.parse_jwt(offset.checked_sub(1)?)),
];

static PAIRS: BytePairMatcher = BytePairMatcher::new(&ANCHORS);

/// Schemes without `//`, and a predicate for the text after the colon. Settings such as `sms:true` and `xmpp:5222` are
/// not URLs.
const OPAQUE_SCHEMES: [(&[&str], Predicate); 3] = [
    (&["mailto", "data", "magnet"], |_| true),
    (&["sms", "tel"], |rest| {
        matches!(rest, [b'+' | b'*' | b'%' | b'?' | b'&', b'0'..=b'z', ..] | [b'0'..=b'9', b'0'..=b'9' | b'-', ..])
    }),
    (&["xmpp", "bitcoin"], |rest| {
        rest.iter()
            .find(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'+' | b'?'))
            .is_some_and(|&next| next.is_ascii_alphabetic() || next == b'@')
    }),
];

/// The maximum number of bytes examined before or after an offset. Without this limit, some inputs would take quadratic
/// time.
const MAX_LOOKAROUND: usize = 2048;

pub(crate) struct TextScanner<'a> {
    text: &'a [u8],
    boundary_policy: BoundaryPolicy,
    has_references: bool,
    offset: usize,
    last_match_end: usize,
    /// For each kind of candidate, the end of the last failed attempt. Text before that offset is not parsed again.
    retry_offsets: [usize; 4],
    first_angle: OnceCell<Option<usize>>,
}

enum CandidateKind {
    Path,
    Tag,
    Json,
    Token,
}

impl Iterator for TextScanner<'_> {
    type Item = Child;

    fn next(&mut self) -> Option<Child> {
        loop {
            let child = if self.offset == 0 && self.text.starts_with(b"/") {
                self.offset = 1;
                self.parse_relative_url(0)
            } else {
                let (offset, row) = PAIRS.find_next_pair(self.text, self.offset)?;
                self.offset = offset + 1;
                ANCHORS[row].2(self, offset)
            };
            if let Some(child) = child.filter(|child| !child.value.is_empty()) {
                self.offset = self.offset.max(child.value.end);
                self.last_match_end = child.value.end;
                return Some(child);
            }
        }
    }
}

impl<'a> TextScanner<'a> {
    pub fn new(text: &'a [u8], start: usize, boundary_policy: BoundaryPolicy) -> Self {
        Self {
            text,
            boundary_policy,
            has_references: false,
            offset: start,
            last_match_end: start,
            retry_offsets: [0; 4],
            first_angle: OnceCell::new(),
        }
    }

    pub fn with_references(self, has_references: bool) -> Self {
        Self { has_references, ..self }
    }

    /// Returns the text between the last match and `offset`, limited to its last [`MAX_LOOKAROUND`] bytes.
    fn get_preceding_text(&self, offset: usize) -> &'a [u8] {
        &self.text[self.last_match_end.max(offset.saturating_sub(MAX_LOOKAROUND)).min(offset)..offset]
    }

    /// Returns the run of bytes that satisfy `predicate` and end at `offset`.
    fn get_preceding_run(&self, offset: usize, predicate: impl Fn(u8) -> bool) -> &'a [u8] {
        let len = self.get_preceding_text(offset).iter().rev().take(256).take_while(|&&byte| predicate(byte)).count();
        &self.text[offset - len..offset]
    }

    /// Returns the URL that starts at `start`, if it ends after `prefix_end`.
    fn parse_url(&mut self, start: usize, prefix_end: usize) -> Option<Child> {
        let known_end = self.find_target_end(start);
        let UrlExtent { end, ambiguity, resume_offset } = known_end
            .map_or_else(|| extent::find_extent(self.text, start, self.boundary_policy), UrlExtent::unambiguous);
        let (end, ambiguity) = self.find_string_end(start..resume_offset).map_or((end, ambiguity), |end| (end, None));
        self.offset = self.offset.max(resume_offset);
        (end > prefix_end).then(|| extent::make_url(start..end, self.detect_url_escaping(start..end), ambiguity))
    }

    /// Returns the end of the request target at `start`. In a log, a target may contain spaces, so only ` HTTP/` is a
    /// reliable terminator.
    fn find_target_end(&self, start: usize) -> Option<usize> {
        if !self.follows_method(start) {
            return None;
        }
        let word_end = b" \n".find_from(self.text, start);
        let lookahead = &self.text[word_end..self.text.len().min(word_end + 256)];
        memmem::find(lookahead, b" HTTP/")
            .filter(|&len| !b"\"\n".occurs_in(&lookahead[..len]))
            .map(|len| word_end + len)
    }

    fn follows_method(&self, offset: usize) -> bool {
        self.get_preceding_text(offset).ends_with(b" ")
            && is_method(self.get_preceding_run(offset - 1, |byte| byte.is_ascii_alphanumeric()))
    }

    /// Returns the end of the quoted string that starts with `word`, if the text after the space continues the URL.
    fn find_string_end(&self, word: Range<usize>) -> Option<usize> {
        let quote = *self.text[..word.start].last().filter(|quote| b"\"'".contains(quote))?;
        let lookahead = self.text[word.end..self.text.len().min(word.end + MAX_LOOKAROUND)].strip_prefix(b" ")?;
        let end = word.end + 1 + lookahead[..memchr(quote, lookahead)?].trim_ascii_end().len();
        match extent::classify_after_space(self.text, word.clone(), end) {
            _ if end == word.end + 1 => None,
            SuffixKind::Url => Some(end),
            SuffixKind::Ambiguous => self.follows_link_key(word.start - 1).then_some(end),
            SuffixKind::Text => None,
        }
    }

    /// Whether a key such as `"url": ` or `requestUri=` ends at `offset`.
    fn follows_link_key(&self, offset: usize) -> bool {
        let delimiters = self.get_preceding_run(offset, |byte| b"\"\\:= ".contains(&byte));
        b":=".occurs_in(delimiters) && keys::is_link_key(self.get_preceding_text(offset - delimiters.len()))
    }

    fn detect_url_escaping(&self, span: Range<usize>) -> Escaping {
        let before = &self.text[..span.start];
        let url = &self.text[span.clone()];
        let after = &self.text[span.end..];
        let is_element = before.ends_with(b">") && after.starts_with(b"</");
        let follows_tag =
            || self.first_angle.get_or_init(|| memchr(b'<', self.text)).is_some_and(|angle| angle + 1 < span.start);
        let is_slack_link = || before.ends_with(b"<") && after.starts_with(b"|");
        match detect_escaping::detect_embedded_escaping(url) {
            Escaping::Plain if is_element || self.has_references && !has_bare_ampersand(url) => html::MARKUP,
            Escaping::Plain if has_reference(url) && (self.has_references || follows_tag() || is_slack_link()) => {
                html::MARKUP
            }
            escaping => escaping,
        }
    }

    /// Parses a URL such as `https://…` around `colon`. Its delimiters may be JSON-escaped or defanged.
    fn parse_hierarchical_url(&mut self, colon: usize) -> Option<Child> {
        let is_defanged = self.text[..colon].ends_with(b"[");
        let mut offset = colon + 1 + usize::from(is_defanged && self.text[colon + 1] == b']');
        for _ in 0..2 {
            offset = match *self.text.get(offset)? {
                b'/' => offset + 1,
                _ if let Some(('/', end)) = json_string::parse_escape(self.text, offset) => end,
                _ => return None,
            };
        }
        let end = colon - usize::from(is_defanged);
        let start = end - self.measure_scheme(end)?;
        let driver_prefix = [&b"jdbc:"[..], b"r2dbc:"]
            .into_iter()
            .find(|driver_prefix| self.get_preceding_text(start).ends_with(driver_prefix));
        self.parse_url(start - driver_prefix.map_or(0, <[u8]>::len), offset)
    }

    /// Returns the length of the scheme that ends at `end`. Letters directly before `http`, such as the `n` of `\n`,
    /// are excluded.
    fn measure_scheme(&self, end: usize) -> Option<usize> {
        for scheme in [&b"https"[..], b"http"] {
            if self.get_preceding_text(end).strip_suffix(scheme).is_some_and(|before| !before.ends_with(b"+")) {
                return Some(scheme.len());
            }
        }
        let run = self.get_preceding_run(end, |byte| SCHEME_CHARS.contains(byte));
        Some(run.len() - run.iter().position(u8::is_ascii_alphabetic)?)
    }

    fn parse_opaque_url(&mut self, colon: usize) -> Option<Child> {
        match self.text.get(colon + 1)? {
            // The `s:` of `https:` also matches this row of `ANCHORS`.
            b'/' => return self.parse_hierarchical_url(colon),
            b' ' => return None,
            _ => {}
        }
        let scheme = self.get_preceding_run(colon, |byte| byte.is_ascii_alphanumeric());
        let (_, is_valid) = OPAQUE_SCHEMES.iter().find(|(schemes, _)| is_one_of(scheme, schemes))?;
        let start = colon - scheme.len();
        let is_url = is_valid(&self.text[colon + 1..]) && is_absolute(&self.text[start..]);
        if is_url { self.parse_url(start, colon + 1) } else { None }
    }

    fn parse_www_url(&mut self, after_dot: usize) -> Option<Child> {
        let word = self.get_preceding_run(after_dot, |byte| byte.is_ascii_alphanumeric() || b".-@/\\".contains(&byte));
        let starts_name =
            self.text.get(after_dot).is_some_and(|&next| next.is_ascii_alphanumeric() || !next.is_ascii());
        let is_host = word.eq_ignore_ascii_case(b"www.") && starts_name;
        if is_host { self.parse_url(after_dot - word.len(), after_dot) } else { None }
    }

    /// Parses a host such as `example[.]com`, whose first `[` is at `bracket`.
    fn parse_defanged_host(&mut self, bracket: usize) -> Option<Child> {
        if !matches!(self.text[bracket..], [b'[', b'.', b']', next, ..] if next.is_ascii_alphanumeric()) {
            return None;
        }
        let name = self.get_preceding_run(bracket, |byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        if name.is_empty() { None } else { self.parse_url(bracket - name.len(), bracket) }
    }

    /// Parses the path at `start`, if it follows an HTTP method or a link key such as `"url"`, or has a query.
    fn parse_relative_url(&mut self, start: usize) -> Option<Child> {
        if !matches!(self.text[start..], [b'/', ..] | [b'\\', b'/', ..]) {
            return None;
        }
        let is_quoted = matches!(self.text[..start], [.., b'"' | b'\'']);
        let opening = start - usize::from(is_quoted);
        if self.follows_method(opening) || is_quoted && self.follows_link_key(opening) {
            return self.parse_url(start, start);
        }
        if self.is_skipped(CandidateKind::Path, start) {
            return None;
        }
        let offset = self.offset;
        let child = self.parse_url(start, start).filter(|child| extent::has_query(&self.text[child.value.clone()]));
        if child.is_none() {
            self.retry_offsets[CandidateKind::Path as usize] = mem::replace(&mut self.offset, offset);
        }
        child
    }

    /// Whether `start` is inside the last match, or inside text that already failed to parse as `candidate`.
    fn is_skipped(&self, candidate: CandidateKind, start: usize) -> bool {
        start < self.retry_offsets[candidate as usize].max(self.last_match_end)
    }

    /// Parses `[label](destination)`, or `[label]: destination` on its own line. `bracket` is the offset of the `]`.
    fn parse_markdown_link(&mut self, bracket: usize) -> Option<Child> {
        let is_inline = self.text[bracket + 1] == b'(';
        let is_definition =
            || matches!(self.text, [b'[', next, ..] if *next != b'^') && memchr(b']', self.text) == Some(bracket);
        if !is_inline && !is_definition() {
            return None;
        }
        let start = bracket + 2 + self.text[bracket + 2..].iter().take(4).take_while(|&&byte| byte == b' ').count();
        let span =
            markup::parse_link_destination(&self.text[..self.text.len().min(start + 4 * MAX_LOOKAROUND)], start)?;
        let url = &self.text[span.clone()];
        let after = self.text[span.end..].trim_ascii_start();
        let is_closed = matches!(after, [b'"' | b'\'' | b'(' | b'>', ..])
            || if is_inline { after.starts_with(b")") } else { after.is_empty() };
        if !is_closed || !b"/.#?:".occurs_in(url) {
            return None;
        }
        let escaping = if has_reference(url) {
            html::MARKUP
        } else if url.contains(&b'\\') {
            detect_escaping::MARKDOWN
        } else {
            detect_escaping::detect_embedded_escaping(url)
        };
        Some(extent::make_url(span, escaping, None))
    }

    /// Parses the object or array of objects at `start`, which may be inside a string. After invalid JSON, later
    /// candidates are skipped, since they could be nested in the invalid value.
    fn parse_json(&mut self, start: usize) -> Option<Child> {
        if self.is_skipped(CandidateKind::Json, start) {
            return None;
        }
        let (before, rest) = self.text.split_at(start);
        let object = rest.trim_prefix(b"[").trim_ascii_start().strip_prefix(b"{");
        match object.map(<[u8]>::trim_ascii_start) {
            Some([b'\\', b'"', ..]) if before.ends_with(b"\"") => {
                let span = start..json::find_string_end(self.text, start);
                return Some(Child {
                    layer: Some(&TextKind::Line),
                    ..Child::new(ChildKind::Unnamed, span, json_string::STRING)
                });
            }
            Some([b'"', ..]) => {}
            // The braces of `xargs -I{}` and of an empty function body are not an object.
            Some([b'}', ..]) if matches!(before, [] | [.., b'"' | b'\'']) => {}
            None if start == 0 && json::is_document(self.text) => {}
            _ => return None,
        }
        let len = json::measure_first_value(rest)
            .filter(|_| !json::starts_as_member(&self.text[..start.min(MAX_LOOKAROUND)]));
        if len.is_none() {
            self.retry_offsets[CandidateKind::Json as usize] = usize::MAX;
        }
        Some(match len {
            Some(len) => Child::from_region(start..start + len, &Json),
            None => Child::from_region(start..start + 1, &BrokenJson),
        })
    }

    fn parse_markup(&mut self, start: usize) -> Option<Child> {
        if self.is_skipped(CandidateKind::Tag, start) {
            return None;
        }
        self.retry_offsets[CandidateKind::Tag as usize] = match markup::parse_prefix(&self.text[start..]) {
            MarkupPrefix::Tag(len) => return Some(Child::from_region(start..start + len, &Tag)),
            MarkupPrefix::Raw(len) => return Some(Child::from_region(start..start + len, &RawText)),
            MarkupPrefix::Incomplete => usize::MAX,
            MarkupPrefix::None(len) => start + len,
        };
        None
    }

    fn parse_jwt(&mut self, start: usize) -> Option<Child> {
        if self.is_skipped(CandidateKind::Token, start) || self.text[start] != b'e' {
            return None;
        }
        let end = jwt::find_token_end(self.text, start);
        self.retry_offsets[CandidateKind::Token as usize] = end;
        jwt::is_token(&self.text[start..end]).then(|| Child::from_region(start..end, &Jwt))
    }
}

fn has_reference(url: &[u8]) -> bool {
    b";".occurs_in(url) && memchr_iter(b'&', url).any(|offset| html::parse_reference(url, offset).is_some())
}

fn has_bare_ampersand(url: &[u8]) -> bool {
    memchr_iter(b'&', url).any(|offset| html::parse_reference(url, offset).is_none())
}
