//! Limits on the size and nesting depth of a value.

/// The maximum length in bytes of a URL, or of any other value that must be buffered whole.
pub const MAX_LEN: usize = 16 << 20;
/// The maximum nesting depth of URLs within URLs, or of repeated escaping.
pub const MAX_LAYERS: usize = 32;
/// The maximum total length in bytes of all decoded values of one input.
pub(crate) const MAX_TOTAL_DECODED_LEN: usize = 384 << 20;
pub(crate) const MAX_FINDINGS: usize = 100_000;

/// A limit that the input exceeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// More than [`MAX_LEN`] bytes.
    #[error("longer than the limit of 16 MiB")]
    Length,
    /// More than [`MAX_LAYERS`] layers.
    #[error("deeper than the limit of 32 layers")]
    Layers,
    /// The compressed values inflate to more than [`MAX_LEN`] bytes in total.
    #[error("past the limit of 16 MiB once inflated")]
    Inflated,
    /// The decoded values and their selectors total more than 384 MiB.
    #[error("past the limit of 384 MiB once unfolded")]
    Size,
    /// More than 100,000 findings.
    #[error("past the limit of 100,000 findings")]
    Findings,
    /// A curl or wget command has more than 100,000 words.
    #[error("past the limit of 100,000 words in a command")]
    Words,
}

impl Limit {
    pub(crate) fn check_length_and_depth(text: &[u8], depth: usize) -> Result<(), Self> {
        match (text.len() > MAX_LEN, depth > MAX_LAYERS) {
            (true, _) => Err(Self::Length),
            (_, true) => Err(Self::Layers),
            _ => Ok(()),
        }
    }
}
