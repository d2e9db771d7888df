//! The rules `invisible`, as in `a%E2%80%8Bb`, `decomposed`, as in `u%CC%88`, and `not-utf8`, as in `M%FCnchen`.

use std::ops::Range;

use unicode_normalization::{
    UnicodeNormalization,
    char::{compose, is_combining_mark},
};

use super::{
    finding::{Finding, Kind},
    report::{FindingCollector, Fix},
};
use crate::{
    layer::ChildKind,
    text::{MAX_FINDINGS, unicode},
    uri::{Part, Parts},
    walk::{Value, Walk},
};

/// The maximum number of combining marks composed per letter. Natural-language text never exceeds this count.
const MAX_COMBINING_MARKS: usize = 30;

/// Returns the findings in unencoded `text`: invisible and decomposed characters.
pub fn check_text(text: &str) -> Vec<Finding> {
    let mut report = FindingCollector { findings: Vec::new(), max_findings: MAX_FINDINGS };
    check_characters(&Walk::default().create_root(text.as_bytes()), text, &mut report);
    report.findings
}

pub(super) fn check_unicode(value: &Value, report: &mut FindingCollector) {
    match str::from_utf8(value.text()) {
        Ok(text) => check_characters(value, text, report),
        // If the charset is unknown, characters cannot be classified as invisible or decomposed.
        Err(_) => report_invalid_utf8(value, report),
    }
}

/// Returns the span from the first non-ASCII byte of `text` to the last.
pub(super) fn find_non_ascii_span(text: &[u8]) -> Option<Range<usize>> {
    let is_non_ascii = |byte: &u8| !byte.is_ascii();
    Some(text.iter().position(is_non_ascii)?..text.iter().rposition(is_non_ascii)? + 1)
}

/// The finding's subject is the top-level domain, which helps to guess the charset, a slash and a sample of `value`.
fn report_invalid_utf8(value: &Value, report: &mut FindingCollector) {
    let text = value.text();
    let url = value.parent.map_or(&[][..], Value::text);
    let Some(span) = find_non_ascii_span(text) else { return };
    let head = &url[..url.len().min(512)];
    let host = &head[Parts::of(head).get(Part::Host).unwrap_or_default()];
    let top_level_domain = host.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let sample = &text[span.start.saturating_sub(16)..text.len().min(span.start + 240)];
    report.add_finding(value, Kind::NotUtf8, span, Fix::None, &[top_level_domain, b"/", sample].concat());
}

fn check_characters(value: &Value, text: &str, report: &mut FindingCollector) {
    let is_multiline = value.parent.is_none() || matches!(value.child.kind, ChildKind::Parameter(_));
    // An anchor that was made from a heading with an emoji often keeps that emoji's joiners.
    let is_anchor = value.child.kind == ChildKind::Part(Part::Fragment);
    // Below U+0300, no character combines, and only control characters and the soft hyphen are invisible.
    let is_candidate = |byte: &u8| matches!(byte, ..b' ' | 0x7F | 0xC2 | 0xCC..);
    let mut offset = 0;
    while let Some(len) = text.as_bytes()[offset..].iter().position(is_candidate).filter(|_| !report.is_full()) {
        let start = offset + len;
        let previous = text[..start].chars().next_back();
        let mut rest = text[start..].chars();
        let Some(character) = rest.next() else { break };
        offset = start + character.len_utf8();
        let is_line_break = matches!(character, '\t' | '\n' | '\r');
        // An unescaped line break is reported by the rule `unescaped`.
        let is_unescaped = || value.map_span_to_root(start..offset).len() == 1;
        if matches!(character, '\u{3400}'..='\u{D7A3}') || is_line_break && (is_multiline || is_unescaped()) {
            continue;
        }
        if unicode::is_invisible(character) {
            let is_ordinary = unicode::is_space_lookalike(character)
                || unicode::is_required_in_context(previous, character, rest.next());
            if !is_ordinary && !is_anchor {
                let subject = &text.as_bytes()[start..offset];
                report.add_finding(value, Kind::Invisible, start..offset, Fix::Guess(Vec::new()), subject);
            }
        } else if let Some(base) = previous.filter(|&base| compose(base, character).is_some()) {
            let marks = rest.take(MAX_COMBINING_MARKS).take_while(|&mark| is_combining(mark));
            offset += marks.map(char::len_utf8).sum::<usize>();
            let span = start - base.len_utf8()..offset;
            let composed: String = text[span.clone()].nfc().collect();
            if composed != text[span.clone()] {
                report.add_finding(
                    value,
                    Kind::Decomposed,
                    span,
                    Fix::Guess(composed.clone().into()),
                    composed.as_bytes(),
                );
            }
        }
    }
}

/// Whether `character` is a combining mark, or the final consonant of a Hangul syllable.
fn is_combining(character: char) -> bool {
    is_combining_mark(character) && !unicode::is_invisible(character) || matches!(character, '\u{11A8}'..='\u{11C2}')
}
