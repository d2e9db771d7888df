//! The state of format detection, and the ranking of candidates.

use std::cmp::Reverse;

use crate::record::{
    format::{Format, FormatHints},
    reader::{InputState, Reader},
    sample::Sample,
};

/// A format that could start at the current line.
pub(super) struct FormatCandidate {
    pub format: Format,
    pub score: Score,
}

/// The fields are compared in declaration order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    pub has_header: bool,
    /// The number of nearby lines that have the candidate's column count.
    pub matching_lines: usize,
    /// The number of cells in the first two rows that start with a URL or are a known title.
    pub recognized_cells: usize,
    /// A delimiter before a space is more often punctuation, as in `Tea | Shop`.
    pub is_unspaced: bool,
    /// A tab is never part of a title or a URL.
    pub is_tab_delimited: bool,
}

pub(super) struct Detector<'a> {
    pub sample: Sample<'a>,
    pub hints: FormatHints,
    pub state: InputState,
    /// `reader.offset` is the start of the current line.
    pub reader: Reader,
    /// The records before the current line, including blank records.
    pub previous_records: Vec<&'a [u8]>,
    /// The finished sections, each with the index of the line after it.
    pub sections: Vec<(usize, Format)>,
    pub current: Format,
}

impl Detector<'_> {
    pub fn is_at_first_record(&self) -> bool {
        self.previous_records.iter().all(|record| record.trim_ascii().is_empty())
    }

    pub fn is_below_blank_line(&self) -> bool {
        self.previous_records.last().is_some_and(|record| record.trim_ascii().is_empty())
    }
}

/// Returns the format with the highest score. Of two tied tables, the narrower becomes the alternative of the wider.
pub(super) fn select_best_format(mut candidates: Vec<FormatCandidate>) -> Option<Format> {
    let count_columns =
        |format: &Format| if let Format::Table { table, .. } = format { table.column_count() } else { 0 };
    candidates.sort_by_key(|candidate| Reverse((candidate.score, count_columns(&candidate.format))));
    let mut ranked = candidates.into_iter();
    let mut best = ranked.next()?;
    for tied in ranked.filter(|candidate| candidate.score == best.score) {
        best.format.push_alternative(tied.format);
    }
    Some(best.format)
}
