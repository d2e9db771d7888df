//! The result of parsing a record from input that may be incomplete.

/// The result of parsing a record at the start of a text.
pub(crate) enum ParseStatus {
    /// The record is complete. The value is its length without the final line ending.
    Complete(usize),
    /// The text ends inside the record. At the end of the input, the record has this length, or is invalid if the
    /// length is `None`.
    Incomplete(Option<usize>),
}
