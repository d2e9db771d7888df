//! SIMD search for two consecutive bytes that match a row of a small table.

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use super::{
    blocks::{ByteLanes, MIN_SEARCH_LANES, can_use_wide_vector},
    find::iter_set_bits,
    set::AsciiSet,
};

/// Matches up to 16 rows. Each row has a set for the first byte and a set for the second.
pub(crate) struct BytePairMatcher {
    tables: [ByteTable; 2],
    row_count: usize,
}

/// Maps a byte at one position of the pair to a bit mask of the rows that accept it.
struct ByteTable {
    by_byte: [u16; 256],
    /// Vector lookups are indexed by nibble. Combining both nibble tables with `all_bytes` gives few false positives.
    /// Rows that are eight apart share a bit.
    by_low_nibble: [u8; 16],
    by_high_nibble: [u8; 16],
    all_bytes: AsciiSet,
}

impl ByteTable {
    const EMPTY: Self =
        Self { by_byte: [0; 256], by_low_nibble: [0; 16], by_high_nibble: [0; 16], all_bytes: AsciiSet::EMPTY };

    const fn insert_row(&mut self, row: usize, mut bytes: &[u8]) {
        self.all_bytes = self.all_bytes.with(bytes);
        while let [byte, rest @ ..] = bytes {
            self.by_byte[*byte as usize] |= 1 << row;
            self.by_low_nibble[*byte as usize % 16] |= 1 << (row % 8);
            self.by_high_nibble[*byte as usize / 16] |= 1 << (row % 8);
            bytes = rest;
        }
    }

    #[inline(always)]
    fn find_candidate_rows<S: Simd, V: ByteLanes<S>>(&self, simd: S, bytes: &[u8]) -> V {
        let block = V::from_slice(simd, &bytes[..V::LEN]);
        let by_low = V::from_table(simd, &self.by_low_nibble).swizzle_dyn_within_blocks(block & 15);
        let by_high = V::from_table(simd, &self.by_high_nibble).swizzle_dyn_within_blocks(block >> 4);
        block.mask_outside(simd, &self.all_bytes).select(V::splat(simd, 0), by_low & by_high)
    }
}

impl BytePairMatcher {
    /// Builds a matcher from the two byte sets of each of `rows`. The third field is caller data, and is ignored.
    pub const fn new<T>(rows: &[(&[u8], &[u8], T)]) -> Self {
        Self { tables: [ByteTable::EMPTY; 2], row_count: 0 }.with_rows(rows)
    }

    pub const fn with_rows<T>(mut self, mut rows: &[(&[u8], &[u8], T)]) -> Self {
        while let [(first, second, _), rest @ ..] = rows {
            self.tables[0].insert_row(self.row_count, first);
            self.tables[1].insert_row(self.row_count, second);
            self.row_count += 1;
            rows = rest;
        }
        self
    }

    /// Returns the offset of the first matching pair in `text[offset..]`, relative to `text`, and the index of the
    /// first row that it matches.
    #[inline]
    pub fn find_next_pair(&self, text: &[u8], offset: usize) -> Option<(usize, usize)> {
        if offset + 1 >= text.len() {
            return None;
        }
        dispatch!(Level::new(), simd => self.find_next_pair_simd(simd, text, offset))
    }

    #[inline]
    pub fn find_iter(&self, text: &[u8], start: usize) -> impl Iterator<Item = (usize, usize)> {
        std::iter::successors(self.find_next_pair(text, start), |(offset, _)| self.find_next_pair(text, offset + 1))
    }

    #[inline(always)]
    fn find_next_pair_simd<S: Simd>(&self, simd: S, text: &[u8], offset: usize) -> Option<(usize, usize)> {
        if can_use_wide_vector::<S>(text.len() - 1) {
            self.find_next_pair_with_vector::<S, S::u8s>(simd, text, offset)
        } else if text.len() > MIN_SEARCH_LANES {
            self.find_next_pair_with_vector::<S, u8x32<S>>(simd, text, offset)
        } else {
            (offset..text.len() - 1).find_map(|offset| self.match_pair_at(text, offset))
        }
    }

    #[inline(always)]
    fn find_next_pair_with_vector<S: Simd, V: ByteLanes<S>>(
        &self,
        simd: S,
        text: &[u8],
        mut offset: usize,
    ) -> Option<(usize, usize)> {
        let last_start = text.len() - V::LEN - 1;
        while offset + 1 < text.len() {
            let start = offset.min(last_start);
            let first_rows: V = self.tables[0].find_candidate_rows(simd, &text[start..]);
            let second_rows: V = self.tables[1].find_candidate_rows(simd, &text[start + 1..]);
            let candidates = (!(first_rows & second_rows).mask_equal(simd, 0)).to_bitmask() >> (offset - start);
            for lane in iter_set_bits(candidates) {
                if let Some(found) = self.match_pair_at(text, offset + lane) {
                    return Some(found);
                }
            }
            offset += V::LEN;
        }
        None
    }

    #[inline(always)]
    fn match_pair_at(&self, text: &[u8], offset: usize) -> Option<(usize, usize)> {
        let rows =
            self.tables[0].by_byte[usize::from(text[offset])] & self.tables[1].by_byte[usize::from(text[offset + 1])];
        (rows != 0).then_some((offset, rows.trailing_zeros() as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_next_pair_matches_naive_search() {
        const ROWS: [(&[u8], &[u8], ()); 3] = [(b"a:", b"/\\", ()), (b"1j", b",", ()), (b":", b"/:", ())];
        let rows = [&ROWS[..], &[(&b"#"[..], &b"#"[..], ()); 5], &[(b",", b"1", ())]].concat();
        let matcher = BytePairMatcher::new(&rows[..2]).with_rows(&rows[2..]);
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..300 {
            let text: Vec<u8> = (0..len).map(|_| *random.choice(b"a:/\\1j,       \xE1").unwrap()).collect();
            let match_at = |offset: usize| {
                let next = text.get(offset + 1)?;
                Some((offset, rows.iter().position(|row| row.0.contains(&text[offset]) && row.1.contains(next))?))
            };
            for start in 0..=len {
                assert_eq!(matcher.find_next_pair(&text, start), (start..len).find_map(match_at));
            }
        }
    }
}
