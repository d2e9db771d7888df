//! Masking the content of XML elements that are secret by their name, an ancestor, or a paired name.

use std::ops::Range;

use memchr::memmem;

use super::xml_tag::{PLIST_VALUES, TagKind, XmlTag};
use crate::{
    codec::class::ByteClass,
    layer::Edit,
    ops::redact::{RedactionPolicy, create_mask, labels},
    text::{find_trimmed_range, lines},
    uri::{
        heuristics::is_one_of,
        keys::{PairKey, PairRole},
    },
};

/// Deeper elements share the secrecy of their ancestor at this depth.
const MAX_DEPTH: usize = 64;
/// The maximum number of bytes searched for the end tag, if a start tag may be a placeholder such as `<token>`.
const MAX_END_TAG_DISTANCE: usize = 4096;

/// The opening and closing delimiters of a comment, which is kept, and of a CDATA section, which is text.
const COMMENT: (&[u8], &[u8]) = (b"<!--", b"-->");
const CDATA: (&[u8], &[u8]) = (b"<![CDATA[", b"]]>");

#[derive(Clone, Copy, PartialEq, Eq)]
enum ContentSecrecy {
    /// All text and attributes below the element are secret.
    Secret,
    /// The element has a secret `name` attribute, so its own text and its `value` descendants are secret.
    Named,
    /// The element's own text is kept.
    Public,
}

#[derive(Default)]
pub(super) struct ElementMasker {
    /// The outermost secret element and its open descendants.
    open_elements: Vec<(Vec<u8>, ContentSecrecy)>,
    follows_blank_line: bool,
}

impl ElementMasker {
    pub fn is_idle(&self) -> bool {
        self.open_elements.is_empty()
    }

    /// `is_paired_secret` tells whether the element at an offset is the value of a secret name.
    pub fn mask_text(
        &mut self,
        text: &[u8],
        is_paired_secret: &dyn Fn(usize) -> bool,
        policy: &RedactionPolicy,
        edits: &mut Vec<Edit>,
    ) {
        // An unindented paragraph shows that the open tag was a placeholder in prose.
        if self.follows_blank_line && !matches!(text, [] | [b' ' | b'\t' | b'<', ..]) {
            self.open_elements.clear();
        }
        self.follows_blank_line = !self.is_idle() && text.trim_ascii().is_empty();
        let mut content_start = 0;
        let mut offset = b"<".find_from(text, 0);
        while offset < text.len() {
            if let Some(tag) = XmlTag::parse(text, offset) {
                self.mask_content(text, content_start..offset, edits);
                self.visit_tag(text, &tag, is_paired_secret(offset), policy, edits);
                content_start = tag.span.end;
            } else if let Some(delimiters) =
                [COMMENT, CDATA].into_iter().find(|pair| text[offset..].starts_with(pair.0))
                && !self.is_idle()
            {
                self.mask_content(text, content_start..offset, edits);
                let start = offset + delimiters.0.len();
                let end = memmem::find(&text[start..], delimiters.1).map_or(text.len(), |len| start + len);
                if delimiters == CDATA {
                    self.mask_content(text, start..end, edits);
                }
                content_start = text.len().min(end + delimiters.1.len());
            }
            offset = b"<".find_from(text, content_start.max(offset + 1));
        }
        self.mask_content(text, content_start..text.len(), edits);
    }

    /// Masks each line of the text at `span`, if the innermost open element is secret.
    fn mask_content(&self, text: &[u8], span: Range<usize>, edits: &mut Vec<Edit>) {
        if self.open_elements.last().is_none_or(|(_, content)| *content == ContentSecrecy::Public) {
            return;
        }
        let content = &text[span.clone()];
        for line in lines::iter_lines(content).map(|line| line.text) {
            let line_text = &content[line.clone()];
            if !matches!(line_text.trim_ascii(), b"" | b"true" | b"false" | b"+" | b"-") {
                edits.push(create_mask(find_trimmed_range(line_text)).shifted_by(span.start + line.start));
            }
        }
    }

    fn visit_tag(
        &mut self,
        text: &[u8],
        tag: &XmlTag,
        is_paired_secret: bool,
        policy: &RedactionPolicy,
        edits: &mut Vec<Edit>,
    ) {
        if tag.kind == TagKind::End {
            // An end tag that matches no open element closes a common ancestor of `open_elements`.
            let index = self.open_elements.iter().rposition(|(name, _)| name == tag.name);
            return self.open_elements.truncate(index.unwrap_or(0));
        }
        let content = self.classify_element(text, tag, is_paired_secret, policy);
        if content == ContentSecrecy::Secret {
            let attributes =
                tag.iter_attributes().filter(|(key, _)| !is_structural_attribute(key) && !policy.is_kept_key(key));
            edits.extend(attributes.map(|(_, span)| create_mask(span)));
        }
        let is_open = !self.is_idle() || content != ContentSecrecy::Public && is_element(text, tag);
        if tag.kind == TagKind::Start && is_open && self.open_elements.len() < MAX_DEPTH {
            self.open_elements.push((tag.name.to_vec(), content));
        }
    }

    fn classify_element(
        &self,
        text: &[u8],
        tag: &XmlTag,
        is_paired_secret: bool,
        policy: &RedactionPolicy,
    ) -> ContentSecrecy {
        let is_secret_name =
            |(key, span): (&[u8], Range<usize>)| is_one_of(key, &["name", "key"]) && policy.is_secret_key(&text[span]);
        let is_secret = is_paired_secret
            || policy.is_secret_key(tag.name)
            || self.has_open_element(ContentSecrecy::Secret)
                && !labels::is_description(tag.name)
                && !policy.is_kept_key(tag.name)
            || self.has_open_element(ContentSecrecy::Named)
                && (is_value_key(tag.name) || is_one_of(tag.name, PLIST_VALUES));
        if is_secret {
            ContentSecrecy::Secret
        } else if tag.kind == TagKind::Start && tag.iter_attributes().any(is_secret_name) {
            ContentSecrecy::Named
        } else {
            ContentSecrecy::Public
        }
    }

    fn has_open_element(&self, content: ContentSecrecy) -> bool {
        self.open_elements.iter().any(|(_, open_content)| *open_content == content)
    }
}

fn is_value_key(key: &[u8]) -> bool {
    PairKey::parse(key).is_some_and(|key| key.role == PairRole::Value)
}

/// Whether an attribute identifies or describes its element, and so is not masked inside a secret element.
fn is_structural_attribute(key: &[u8]) -> bool {
    labels::is_description(key)
        || is_one_of(key, &["key", "id", "class"])
        || key.starts_with(b"xml")
        || key.starts_with(b"xsi:")
}

/// Whether a start tag opens an element, unlike the placeholder in `login <token>` and the type in `Vec<Token>`.
fn is_element(text: &[u8], tag: &XmlTag) -> bool {
    let before = text[..tag.span.start].trim_ascii_end();
    let after = &text[tag.span.end..];
    let starts_line = matches!(before, [] | [b'+' | b'-']) || b"\r\n".occurs_in(&text[before.len()..tag.span.start]);
    let precedes_prose = after.starts_with(b" ") && !matches!(after.trim_ascii_start(), [] | [b'<', ..]);
    if (starts_line || text[..tag.span.start].ends_with(b">")) && !precedes_prose {
        return true;
    }
    let window = &after[..after.len().min(MAX_END_TAG_DISTANCE)];
    let is_end_tag = |offset| XmlTag::parse(window, offset).is_some_and(|end_tag| end_tag.name == tag.name);
    memmem::find_iter(window, b"</").any(is_end_tag)
}
