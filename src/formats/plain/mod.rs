//! Plain text, and the URLs, JSON, tags and JWTs that it contains.

mod ansi;
pub(crate) mod detect_escaping;
pub(crate) mod extent;
mod scan;
#[cfg(feature = "app")]
pub(crate) mod wrapped;

use std::ops::Range;

use memchr::memmem;

use self::extent::SuffixKind;
use super::{
    jwt::{self, Jwt},
    shell::{self, CommandLine},
};
use crate::{
    codec::{byte_pairs::BytePairMatcher, class::ByteClass},
    layer::{Ambiguity, BoundaryPolicy, Child, ChildVisitor, Layer, LookupOptions},
    text::{Limit, find_trimmed_range},
    uri::{is_absolute, keys},
};

pub(crate) use self::{ansi::visit_without_ansi, scan::TextScanner};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextKind {
    Line,
    /// A line of HTML or XML, in which text between tags has character references too.
    Markup,
    /// A string, a shell word or a header value. Its end is known, so the entire value may be one URL.
    Value,
    /// The value of a link key such as `url`, so the URL may be a path or contain spaces.
    Link,
    /// A cell in a column whose title is not a link key.
    Cell,
}

impl Layer for TextKind {
    /// Searches `text` once for the start of a URL, a command or an ANSI sequence. Most fields of a log have none.
    #[inline]
    fn may_have_children(&self, text: &[u8]) -> bool {
        static ALL_PAIRS: BytePairMatcher = BytePairMatcher::new(&scan::ANCHORS)
            .with_rows(&ansi::SEQUENCE_PAIRS)
            .with_rows(&shell::prompt::PROGRAM_PAIRS);
        let value = text.trim_ascii_start();
        value.starts_with(b"/")
            || has_syntax_byte(text) && (is_absolute(value) || ALL_PAIRS.find_next_pair(text, 0).is_some())
    }

    fn visit_children(&self, text: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        if !has_syntax_byte(text) || visit_without_ansi(text, self.as_static(), visit)? {
            return Ok(true);
        }
        if !matches!(self, Self::Line | Self::Markup) {
            if let Some(url) = self.find_leading_url(text, lookup.boundary_policy) {
                let end = url.value.end;
                visit(&url)?;
                TextScanner::new(text, end, lookup.boundary_policy).try_for_each(|child| visit(&child))?;
                return Ok(true);
            }
            if shell::is_command(text) {
                return visit(&Child::from_region(0..text.len(), &CommandLine)).map(|()| true);
            }
        }
        TextScanner::new(text, 0, lookup.boundary_policy)
            .with_references(*self == Self::Markup)
            .try_for_each(|child| visit(&child))
            .map(|()| true)
    }
}

fn has_syntax_byte(text: &[u8]) -> bool {
    b"/:.{<\x1B".occurs_in(text)
}

impl TextKind {
    pub fn from_key(key: &[u8]) -> &'static Self {
        if keys::is_link_key(key) { &Self::Link } else { &Self::Value }
    }

    fn as_static(self) -> &'static Self {
        &[Self::Line, Self::Markup, Self::Value, Self::Link, Self::Cell][self as usize]
    }

    /// Returns the URL at the start of the value `text`, if the end of the value determines the end of the URL.
    fn find_leading_url(self, text: &[u8], boundary_policy: BoundaryPolicy) -> Option<Child> {
        let value_span = find_trimmed_range(text);
        let value = text.trim_ascii();
        let is_path = value.starts_with(b"/") && (self != Self::Value || extent::has_query(value));
        if !is_path && !is_absolute(value) {
            return None;
        }
        let start = value_span.start;
        let word_len = extent::measure_first_word(value);
        let make_child = |span: Range<usize>, ambiguity| {
            extent::make_url(span.clone(), detect_escaping::detect_standalone_escaping(&text[span]), ambiguity)
        };
        if extent::contains_second_url(value) {
            return None;
        }
        if word_len == value.len() {
            return Some(make_child(value_span, None));
        }
        let word = start..start + word_len;
        match extent::classify_after_space(text, word.clone(), value_span.end) {
            SuffixKind::Text => None,
            SuffixKind::Url => Some(make_child(value_span, None)),
            SuffixKind::Ambiguous if self == Self::Link => Some(make_child(value_span, None)),
            SuffixKind::Ambiguous if self == Self::Cell => Some(make_child(
                start..boundary_policy.choose_end(word.end, value_span.end, true),
                Some(Ambiguity::Space),
            )),
            SuffixKind::Ambiguous => None,
        }
    }
}

/// The JWTs in any text. No syntax escapes their characters, so the text need not be parsed.
pub(crate) struct JwtScanner;

impl Layer for JwtScanner {
    fn visit_children(&self, text: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let mut offset = 0;
        while let Some(start) = memmem::find(&text[offset..], b"eyJ").map(|len| offset + len) {
            offset = jwt::find_token_end(text, start);
            if jwt::is_token(&text[start..offset]) {
                visit(&Child::from_region(start..offset, &Jwt))?;
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::walk::Walk;

    #[test]
    fn may_have_children_is_true_for_every_text_with_children() {
        let tokens = "curl ,wget ,xh ,https ,urn:,tel:,a.example,/,a,?b=1, ,\u{A0},\x1B[0m,<a>,{\"a\":1},[1],www.,:,\t";
        let tokens: Vec<_> = tokens.split(',').collect();
        let mut rng = fastrand::Rng::with_seed(1);
        let mut skipped_count = 0;
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(1..5)).map(|_| *rng.choice(&tokens).unwrap()).collect();
            for kind in [TextKind::Line, TextKind::Markup, TextKind::Value, TextKind::Link, TextKind::Cell] {
                if !kind.may_have_children(text.as_bytes()) {
                    let walk = Walk::default();
                    walk.create_root(text.as_bytes()).for_each_child_as(&kind, |_| panic!("{text:?}")).unwrap();
                    skipped_count += 1;
                }
            }
        }
        assert!(skipped_count > 10_000);
    }
}
