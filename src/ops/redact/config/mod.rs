//! The structure of text that has no parser, such as YAML, TOML, ini, .env and XML.
//!
//! Masking takes two passes. [`PairScanner`] finds the name-value pairs, which may require lookahead to later lines.
//! Then [`BlockMasker`] and [`ElementMasker`] mask what is under a secret key, name, section or element.

mod blocks;
mod elements;
mod fields;
mod line;
mod xml_tag;

use std::sync::LazyLock;

use memchr::memchr_iter;
use regex::bytes::Regex;

use self::{
    blocks::BlockMasker,
    elements::ElementMasker,
    fields::{PairResult, PairScanner},
};
use super::{RedactionPolicy, labels, pattern_search::compile_regex, patterns, random, value_end};
use crate::{
    codec::class::ByteClass,
    layer::{Edit, OffsetMap},
    text::lines,
};

pub(super) use self::line::{is_block_scalar_header, is_log_entry};

/// Offsets count from the start of the first text that was scanned.
#[derive(Default)]
pub(super) struct TextMasker {
    pub pairs: PairScanner,
    blocks: BlockMasker,
    elements: ElementMasker,
}

impl TextMasker {
    /// Whether the earlier text has no effect on later text.
    pub fn is_idle(&self) -> bool {
        self.pairs.is_idle() && self.blocks.is_idle() && self.elements.is_idle()
    }

    /// The second pass over `text`, which starts at `offset`. Adds masks to `edits`, and unmasks paired names.
    pub fn mask_text(&mut self, text: &[u8], offset: usize, policy: &RedactionPolicy, edits: &mut Vec<Edit>) {
        let results = self.pairs.take_results(offset..offset + text.len() + 1);
        let empty_line = text.is_empty().then_some(0..0);
        for span in lines::iter_lines(text).map(|line| line.text).chain(empty_line) {
            let get_secret_name = |value_start: usize| match results.get(&(span.start + value_start)) {
                Some(PairResult::SecretValue { name, .. }) => Some(&name[..]),
                _ => None,
            };
            let line_edits = self.blocks.mask_line(&text[span.clone()], &get_secret_name, policy);
            edits.extend(line_edits.into_iter().map(|edit| edit.shifted_by(span.start)));
        }
        let is_paired_secret = |tag_start| matches!(results.get(&tag_start), Some(PairResult::SecretElement));
        self.elements.mask_text(text, &is_paired_secret, policy, edits);

        let mut masked_end = 0;
        for (&start, result) in &results {
            if let PairResult::SecretValue { name, extent } = result
                && start >= masked_end
                && !is_block_scalar_header(&text[start..])
            {
                let value_edits = if labels::is_header(name) {
                    labels::mask_value(name, text, value_end::find_span(text, start, value_end::ValueExtent::Line))
                } else {
                    value_end::mask_value(text, start, *extent)
                };
                masked_end = value_edits.last().map_or(start, |edit| edit.span.end);
                edits.extend(value_edits);
            }
        }
        edits.retain(|edit| match results.get(&edit.span.start) {
            // A pattern may include the comma after the name.
            Some(&PairResult::Name { len }) if edit.span.len() <= len + 1 => {
                random::is_random_secret(&text[edit.span.clone()], b"", policy)
            }
            _ => true,
        });
    }

    /// Like [`Self::mask_text`], for a JSON document. The syntax of `json` is preserved unless `json` is inside a
    /// secret string.
    pub fn mask_json(&mut self, json: &[u8], offset: usize, policy: &RedactionPolicy, edits: &mut Vec<Edit>) {
        if self.blocks.is_in_string(json) {
            self.mask_text(json, offset, policy, edits);
        } else if self.blocks.contains_json(json) || !self.elements.is_idle() {
            value_end::mask_bracket_contents(json, 0, 0, edits);
        }
    }
}

/// Whether one line may contain a name with a value, or an element. Most lines need no further scan.
fn may_have_structure(line: &[u8]) -> bool {
    // With a literal as short as `</`, the regex's vector search would have many more false positives.
    static MARKER: LazyLock<Regex> = LazyLock::new(|| compile_regex(r#"(?i:value|content[\\"'&]|content ?[:=])|&lt;"#));
    let has_end_tag = || memchr_iter(b'<', line).any(|offset| line.get(offset + 1) == Some(&b'/'));
    line.len() >= "key=a value=b".len() && (MARKER.is_match(line) || has_end_tag())
}

/// Runs both passes over `text`, which is a complete document.
pub(super) fn mask_complete_text(text: &[u8], policy: &RedactionPolicy, edits: &mut Vec<Edit>) {
    if b"\n".occurs_in(text) || may_have_structure(text) {
        let mut masker = TextMasker::default();
        masker.pairs.scan_text(text, 0, policy);
        masker.pairs.close_scopes(0, policy);
        masker.mask_text(text, 0, policy, edits);
    }
}

/// Like [`mask_complete_text`], after decoding quotes that a log, a page or a shell has escaped.
pub(super) fn mask_escaped_text(raw: &[u8], policy: &RedactionPolicy, edits: &mut Vec<Edit>) {
    let decoded = patterns::ESCAPED_QUOTES.decode(raw);
    if decoded.len() == raw.len() {
        return;
    }
    let mut decoded_edits = Vec::new();
    mask_complete_text(&decoded, policy, &mut decoded_edits);
    if !decoded_edits.is_empty() {
        let map = OffsetMap::new(patterns::ESCAPED_QUOTES, raw);
        edits.extend(decoded_edits.into_iter().map(|edit| Edit::new(map.to_raw_span(&edit.span), edit.text)));
    }
}
