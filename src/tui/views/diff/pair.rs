//! Selects the two links that Diff compares.

use std::ops::Range;

use crate::{
    layer::EditError,
    ops::diff::{self, DiffSide, Difference},
    text::Limit,
    tui::state::{Session, record_ref::RecordRef},
    walk::{Match, Walk},
};

#[derive(Clone)]
pub struct LinkPair {
    pub links: [usize; 2],
    matches: [Match; 2],
    /// The links' records, if whole records are compared and not only the links.
    records: Option<[RecordRef; 2]>,
}

impl LinkPair {
    /// Selects the pair. The first side is the marked link, or else the input's first link. The second is the link at
    /// the cursor, or else a link adjacent to the first. Links in different records are compared as whole records, as
    /// in `urlix diff`, unless a link is marked and either record contains several links.
    pub fn from_session(session: &Session) -> Option<Self> {
        let record_index = session.index();
        if record_index.links.is_empty() {
            return None;
        }
        let first = record_index.marked.filter(|&marked| marked < record_index.links.len()).unwrap_or(0);
        let link_at_cursor = record_index.find_link_at_cursor(session.input.editor());
        let find_link_outside = |excluded: Range<usize>| {
            let candidates = [link_at_cursor, Some(excluded.end), excluded.start.checked_sub(1)];
            candidates
                .into_iter()
                .flatten()
                .find(|index| *index < record_index.links.len() && !excluded.contains(index))
        };
        let first_record_links = record_index.find_links_in_same_record(first);
        let is_compared_alone =
            |index: usize| record_index.marked.is_some() && record_index.find_links_in_same_record(index).len() > 1;
        let (pair, is_whole) = match find_link_outside(first_record_links)
            .filter(|&second| !is_compared_alone(first) && !is_compared_alone(second))
        {
            Some(second) => ([first, record_index.find_links_in_same_record(second).start], true),
            None => ([first, find_link_outside(first..first + 1)?], false),
        };
        let records = is_whole.then(|| pair.map(|index| record_index.get_record(index)));
        Some(Self { links: pair, matches: pair.map(|index| record_index.links[index].matched.clone()), records })
    }

    pub fn spans(&self) -> [Range<usize>; 2] {
        [0, 1].map(|index| {
            self.records.as_ref().map_or(&self.matches[index].span, |records| &records[index].span.text).clone()
        })
    }

    pub fn compare(&self, text: &[u8]) -> Result<Vec<Difference>, Limit> {
        diff::compare_sides(&self.build_side(0, text)?, &self.build_side(1, text)?)
    }

    fn build_side(&self, index: usize, text: &[u8]) -> Result<DiffSide, Limit> {
        let matched = &self.matches[index];
        let mut side = DiffSide::default();
        let Some(records) = &self.records else {
            return DiffSide::from_value(&Walk::default().create_root_with_layer(matched.text(text), matched.layer));
        };
        match side.add_record(&records[index].record(text)) {
            Err(EditError::Limit(limit)) => Err(limit),
            _ => Ok(side),
        }
    }
}
