//! An index of a table's words by their first two letters, so that a lookup skips most rows.

use crate::codec::find::iter_set_bits;

/// For the first and the second position, maps a case-insensitive letter to a bit mask of the rows that have a word
/// with that letter there. Non-letter bytes share the letters' buckets.
pub(crate) struct PrefixIndex([[u64; 32]; 2]);

impl PrefixIndex {
    pub const EMPTY: Self = Self([[0; 32]; 2]);

    /// Creates an index with one row for each of `words`.
    pub const fn from_words(words: &[&str]) -> Self {
        let mut index = Self::EMPTY;
        let mut row = 0;
        while row < words.len() {
            index.insert_row(row, &[words[row]]);
            row += 1;
        }
        index
    }

    pub const fn insert_row(&mut self, row: usize, mut words: &[&str]) {
        while let [word, rest @ ..] = words {
            self.0[0][compute_bucket(word.as_bytes(), 0)] |= 1 << row;
            // Any byte may follow a word of one letter.
            let mut bucket = 0;
            while bucket < 32 {
                if word.len() < 2 || bucket == compute_bucket(word.as_bytes(), 1) {
                    self.0[1][bucket] |= 1 << row;
                }
                bucket += 1;
            }
            words = rest;
        }
    }

    /// Yields, in ascending order, the rows that may have a word that is a prefix of `text`.
    #[inline]
    pub fn find_candidate_rows(&self, text: &[u8]) -> impl Iterator<Item = usize> + use<> {
        iter_set_bits(self.0[0][compute_bucket(text, 0)] & self.0[1][compute_bucket(text, 1)])
    }
}

const fn compute_bucket(word: &[u8], offset: usize) -> usize {
    if offset < word.len() { word[offset] as usize % 32 } else { 0 }
}
