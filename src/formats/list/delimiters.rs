//! The delimiters at which a line of a list could be split into cells.

use crate::{
    codec::class::ByteClass,
    text::brackets::{self, BracketCounter},
    uri::{properties, scheme},
};

const CANDIDATES: [u8; 3] = *b",;|";

/// A set with one bit for each of `CANDIDATES`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Delimiters(pub(super) usize);

impl Delimiters {
    pub const NONE: Self = Self(0);
    pub(super) const SET_COUNT: usize = 1 << CANDIDATES.len();

    pub fn from_predicate(predicate: impl Fn(u8) -> bool) -> Self {
        Self((0..CANDIDATES.len()).filter(|&index| predicate(CANDIDATES[index])).map(|index| 1 << index).sum())
    }

    fn contains(self, byte: u8) -> bool {
        CANDIDATES.iter().position(|&candidate| candidate == byte).is_some_and(|index| self.0 & 1 << index != 0)
    }

    /// Returns the offset of the first delimiter in `line` that is outside balanced brackets, `&amp;` and `data:` URIs,
    /// and does not start a matrix parameter.
    pub fn find_in(self, line: &[u8]) -> Option<usize> {
        if !CANDIDATES.occurs_in(line) || scheme::has_data_scheme(line) {
            return None;
        }
        let is_balanced = brackets::are_balanced(line);
        let mut brackets = BracketCounter::default();
        let query = properties::find_query(line);
        let starts_parameter = |offset| !query.contains(&offset) && properties::starts_with_parameter(&line[offset..]);
        (0..line.len()).find(|&offset| {
            brackets.update_depths(line[offset]);
            let is_bracketed = is_balanced && brackets.depths != [0; 3];
            self.contains(line[offset])
                && !is_bracketed
                && !line[..=offset].ends_with(b"&amp;")
                && !starts_parameter(offset)
        })
    }
}
