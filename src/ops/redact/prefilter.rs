//! Finds in one pass which patterns can match a text, so that no other regex is compiled or run.

use aho_corasick::{Anchored, automaton::Automaton, dfa::DFA};

pub(super) struct Prefilter {
    automaton: DFA,
    /// For each literal of `automaton`, the index of its group.
    literal_groups: Vec<usize>,
    /// For each byte, the bits of the groups in which it is a literal. Such literals are so frequent that reporting
    /// them as matches of `automaton` would double the time.
    byte_bits: [u64; 256],
}

impl Prefilter {
    /// Builds a search for up to 64 `groups` of literals, which ignores ASCII letter case.
    pub fn new<'a>(groups: impl Iterator<Item = &'a [&'a str]>) -> Self {
        let mut literals = Vec::new();
        let mut literal_groups = Vec::new();
        let mut byte_bits = [0; 256];
        for (index, group) in groups.enumerate() {
            for literal in group {
                match *literal.as_bytes() {
                    [byte] if !byte.is_ascii_alphabetic() => byte_bits[usize::from(byte)] |= 1 << index,
                    _ => {
                        literals.push(literal);
                        literal_groups.push(index);
                    }
                }
            }
        }
        let automaton = DFA::builder().ascii_case_insensitive(true).prefilter(false).build(literals);
        Self { automaton: automaton.expect("the literals are short"), literal_groups, byte_bits }
    }

    /// Returns a bit for each group that has a literal in `text`. Also calls `visit` for each literal of several bytes,
    /// with the index of its group and the offset of its last byte.
    #[inline]
    pub fn find_groups(&self, text: &[u8], mut visit: impl FnMut(usize, usize)) -> u64 {
        let mut state = self.automaton.start_state(Anchored::No).expect("the automaton is unanchored");
        let mut bits = 0;
        for (offset, &byte) in text.iter().enumerate() {
            bits |= self.byte_bits[usize::from(byte)];
            state = self.automaton.next_state(Anchored::No, state, byte);
            if self.automaton.is_match(state) {
                for index in 0..self.automaton.match_len(state) {
                    let group = self.literal_groups[self.automaton.match_pattern(state, index).as_usize()];
                    bits |= 1 << group;
                    visit(group, offset);
                }
            }
        }
        bits
    }
}
