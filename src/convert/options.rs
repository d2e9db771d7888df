//! The options of a conversion.

use crate::{codec::mode::Mode, convert::Charset};

/// Whether to encode or decode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// Text to escapes.
    #[default]
    Encode,
    /// Escapes to text.
    Decode,
}

impl Direction {
    /// Returns the opposite direction.
    #[must_use]
    pub fn flipped(self) -> Self {
        if self == Self::Encode { Self::Decode } else { Self::Encode }
    }
}

/// How the input divides into values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Framing {
    /// The whole input is one value.
    #[default]
    Whole,
    /// Each line is a value. A line ends at LF, CRLF or a lone CR, and must not contain an unescaped NUL.
    Lines,
    /// NUL separates the values, in the input and the output.
    Nul,
}

/// How the terminator (a line ending or NUL) at the end of the input is handled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// The terminator is converted like any other terminator in the input.
    #[default]
    Exact,
    /// The terminator is not part of the value, and the output ends with a terminator.
    Terminated,
    /// The terminator is not part of the value, and the output has no trailing terminator.
    Unterminated,
}

/// The settings of a [`Converter`](super::Converter).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Options {
    pub direction: Direction,
    pub mode: Mode,
    pub charset: Charset,
    pub framing: Framing,
    pub ending: Ending,
    /// Treats the input as bytes: it need not be UTF-8, and CR and NUL are data.
    pub binary: bool,
    /// Decodes repeatedly until the output no longer changes.
    pub repeat: bool,
    /// Makes a stray `%`, or decoded bytes that are invalid in the charset, an error.
    pub strict: bool,
}

impl Options {
    /// Returns the byte between values, or `None` for a single value. A URL cannot contain a line break, so mode `url`
    /// always has a separator.
    pub fn separator(&self) -> Option<u8> {
        match self.framing {
            Framing::Whole => self.mode.is_whole_url().then_some(b'\n'),
            Framing::Lines => Some(b'\n'),
            Framing::Nul => Some(0),
        }
    }

    /// Returns the byte that terminates the output.
    pub fn terminator(&self) -> u8 {
        self.separator().unwrap_or(b'\n')
    }

    pub(crate) fn is_decoding(&self) -> bool {
        self.direction == Direction::Decode
    }

    pub(crate) fn is_repeated_decoding(&self) -> bool {
        self.repeat && self.is_decoding()
    }

    /// Returns whether a value must be buffered whole before it is converted.
    pub(super) fn requires_whole_values(&self) -> bool {
        self.mode.is_whole_url() || self.is_repeated_decoding()
    }

    /// Whether the input is lines of text, which end at LF, CRLF or a lone CR.
    pub(super) fn is_line_based(&self) -> bool {
        !self.binary && self.separator() == Some(b'\n')
    }

    /// Returns whether an unescaped CRLF is a line ending, which is converted to LF.
    pub(super) fn normalizes_crlf(&self) -> bool {
        self.is_line_based() || !self.binary && self.is_decoding() && self.separator().is_none()
    }

    /// Returns the bytes that end a value after CRLF is normalized to LF.
    pub(super) fn separator_bytes(&self) -> &'static [u8] {
        match self.separator() {
            None => b"",
            Some(0) => b"\0",
            Some(_) if self.binary => b"\n",
            Some(_) => b"\n\r",
        }
    }

    /// Returns the mode with the separators excluded from conversion, so that one kernel call can convert many values.
    pub(super) fn framed_mode(&self) -> Mode {
        self.mode.keeping(self.separator_bytes())
    }
}
