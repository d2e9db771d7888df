//! Formats a difference between two URLs as a row of text, with the changed characters highlighted.

use std::{borrow::Cow, ops::Range};

use similar::{Algorithm, DiffTag, capture_diff_slices, diff_ratio};
use unicode_normalization::UnicodeNormalization;
use unicode_security::is_potential_mixed_script_confusable_char;

use super::{Role, format_quantity, sanitize_line};
use crate::{
    codec::{self, mode::Mode},
    layer::{Edit, splice},
    ops::diff::{Difference, DifferenceKind},
    text::find_differing_chars,
};

/// The maximum length for character alignment, which takes quadratic time. Longer ranges are highlighted whole.
const MAX_ALIGNED_LEN: usize = 600;
/// Below this similarity ratio, common characters are coincidental, so the whole range is highlighted.
const MIN_SIMILARITY: f32 = 0.6;

#[derive(Default)]
pub struct DiffRow {
    pub text: String,
    /// Ranges of `text`, in ascending order.
    pub highlights: Vec<(Range<usize>, Role)>,
}

impl DiffRow {
    fn push(&mut self, text: &str, highlights: impl IntoIterator<Item = Range<usize>>, role: Role) {
        let start = self.text.len();
        self.highlights.extend(highlights.into_iter().map(|span| (start + span.start..start + span.end, role)));
        self.text += text;
    }

    fn push_highlighted(&mut self, text: &str, role: Role) {
        self.push(text, Some(0..text.len()), role);
    }
}

pub fn format_diff_label(difference: &Difference) -> Cow<'_, str> {
    match (&difference.location, &*difference.selector) {
        (None, "") => "(all)".into(),
        (None, selector) => selector.into(),
        (Some(location), "") => location.into(),
        (Some(location), selector) => format!("{location} {selector}").into(),
    }
}

/// Formats `difference` like `/cb → /cb/`, `added: n1` or `removed: none`. If `highlights_changes` is true, the changed
/// characters are highlighted.
pub fn format_diff_row(difference: &Difference, highlights_changes: bool) -> DiffRow {
    let format_value = |value: &Option<Vec<u8>>| match value.as_deref() {
        None => "(no value)".into(),
        Some([]) => "\"\"".into(),
        Some(value) => sanitize_line(value).into_owned(),
    };
    let [old, new] = escape_lookalikes([format_value(&difference.old), format_value(&difference.new)]);
    let mut row = DiffRow::default();
    match difference.kind {
        DifferenceKind::Added | DifferenceKind::Removed => {
            row.push_highlighted(&format!("{}: ", difference.kind.name()), Role::Faint);
            row.push_highlighted(if difference.kind == DifferenceKind::Added { &new } else { &old }, Role::Difference);
        }
        DifferenceKind::Changed | DifferenceKind::Reescaped | DifferenceKind::ReescapedInSignedUrl => {
            if difference.kind != DifferenceKind::Changed {
                row.push_highlighted("respelled: ", Role::Faint);
            }
            let [old_spans, new_spans] =
                if highlights_changes { find_changed_spans(&old, &new) } else { Default::default() };
            row.push(&old, old_spans, Role::Difference);
            row.push_highlighted(" → ", Role::Faint);
            row.push(&new, new_spans, Role::Difference);
            if difference.kind == DifferenceKind::ReescapedInSignedUrl {
                row.push_highlighted(" (in a signed URL)", Role::Faint);
            }
        }
    }
    row
}

/// If the two `texts` would look identical, escapes the spaces or letters in which they differ.
fn escape_lookalikes(texts: [String; 2]) -> [String; 2] {
    if !are_confusable(texts[0].trim_matches(' '), texts[1].trim_matches(' ')) {
        return texts;
    }
    let spans = find_changed_spans(&texts[0], &texts[1]);
    [0, 1].map(|side| {
        let text = texts[side].as_bytes();
        let escape = |span: &Range<usize>| {
            Edit::new(span.clone(), codec::escape_to_string(&text[span.clone()], &Mode::RFC3986).into_bytes())
        };
        String::from_utf8_lossy_owned(splice(text, &spans[side].iter().map(escape).collect::<Vec<_>>()))
    })
}

/// Returns whether `old` and `new` differ only in Unicode normalization, or in homoglyphs of Latin letters.
fn are_confusable(old: &str, new: &str) -> bool {
    let is_homoglyph = |foreign: char, latin: char| {
        latin.is_ascii_alphabetic() && !foreign.is_ascii() && is_potential_mixed_script_confusable_char(foreign)
    };
    old.nfc().zip(new.nfc()).all(|(old, new)| old == new || is_homoglyph(old, new) || is_homoglyph(new, old))
        && old.nfc().count() == new.nfc().count()
}

pub fn format_equivalent_count(count: usize) -> String {
    let verb = if count == 1 { "differs" } else { "differ" };
    format!("{} {verb} only in escaping, case or order", format_quantity(count, "value"))
}

/// Returns the ranges that were deleted from `old` and those that were inserted in `new`.
pub fn find_changed_spans(old: &str, new: &str) -> [Vec<Range<usize>>; 2] {
    let (old_spans, new_spans): (Vec<_>, Vec<_>) = align_changes(old, new).into_iter().unzip();
    [old_spans, new_spans].map(|spans| spans.into_iter().filter(|span| !span.is_empty()).collect())
}

/// Returns the range of `old` and the slice of `new` that remain without their common prefix and suffix.
pub fn find_difference<'a>(old: &str, new: &'a str) -> (Range<usize>, &'a str) {
    let (old_range, new_range) = find_differing_chars(old.as_bytes(), new.as_bytes());
    (old_range, &new[new_range])
}

/// Returns each changed range of `old`, paired with the range of `new` that replaces it.
pub fn align_changes(old: &str, new: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let middles = find_differing_chars(old.as_bytes(), new.as_bytes());
    let start = middles.0.start;
    let suffix_len = old.len() - middles.0.end;
    if middles.0.len().max(middles.1.len()) > MAX_ALIGNED_LEN {
        return vec![middles];
    }
    let split_chars = |text: &str| -> (Vec<usize>, Vec<char>) {
        let middle = &text[start..text.len() - suffix_len];
        middle.char_indices().map(|(offset, character)| (start + offset, character)).unzip()
    };
    let (mut old_offsets, old_characters) = split_chars(old);
    let (mut new_offsets, new_characters) = split_chars(new);
    let operations = capture_diff_slices(Algorithm::Myers, &old_characters, &new_characters);
    if diff_ratio(&operations, old_characters.len(), new_characters.len()) < MIN_SIMILARITY {
        return vec![middles];
    }
    old_offsets.push(middles.0.end);
    new_offsets.push(middles.1.end);
    operations
        .iter()
        .map(|operation| operation.as_tag_tuple())
        .filter(|(tag, ..)| *tag != DiffTag::Equal)
        .map(|(_, old, new)| {
            (old_offsets[old.start]..old_offsets[old.end], new_offsets[new.start]..new_offsets[new.end])
        })
        .collect()
}
