//! Tracks the nesting depth of brackets.

pub(crate) fn are_balanced(text: &[u8]) -> bool {
    let mut brackets = BracketCounter::default();
    text.iter().all(|&byte| brackets.update_depths(byte)) && brackets.depths == [0; 3]
}

/// The nesting depths of `()`, `[]` and `{}`.
#[derive(Default)]
pub(crate) struct BracketCounter {
    pub depths: [usize; 3],
}

impl BracketCounter {
    /// Updates the depths for `byte`. Returns false if it is an unmatched closing bracket.
    pub fn update_depths(&mut self, byte: u8) -> bool {
        if let Some(kind) = b"([{".iter().position(|&opener| opener == byte) {
            self.depths[kind] += 1;
        } else if let Some(kind) = b")]}".iter().position(|&closer| closer == byte) {
            let Some(depth) = self.depths[kind].checked_sub(1) else { return false };
            self.depths[kind] = depth;
        }
        true
    }
}
