//! Conversion errors and their locations.

use std::fmt;

use super::{Charset, split_point::find_separators};
use crate::text::{Limit, unicode};

/// An error or warning, and its location in the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}, column {}: {problem}", place.line, place.column)]
#[allow(missing_docs)]
pub struct Fault {
    pub place: Place,
    pub problem: Problem,
}

/// The kind of an error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// Input to encode that is not UTF-8.
    NotText,
    /// A `%` that is not followed by two hex digits.
    StrayPercent,
    /// Decoded bytes that are invalid in the first charset. The second is the detected charset, if any.
    NotInCharset(Charset, Option<Charset>),
    /// Decoded UTF-8 with a truncated character, at the end of the input or before ASCII.
    CutShort,
    /// A UTF-16 surrogate that was encoded as if it were a character, as CESU-8 does.
    Surrogate,
    /// An unescaped NUL in line-based input.
    Nul,
    /// In mode `url`, a host that IDNA rejects.
    BadHost,
    /// A character that the charset cannot encode.
    Lacking(Charset, char),
    /// A value that must be buffered whole exceeds a limit.
    Limit(Limit),
    /// In mode `url`, a backslash before `@`, which makes browsers and other clients find different hosts.
    AmbiguousHost,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotText => formatter.write_str("the input is not UTF-8 (perhaps Latin-1, or no text at all)"),
            Self::StrayPercent => formatter.write_str("this % is not followed by two hex digits"),
            Self::NotInCharset(charset, None) => write!(formatter, "the decoded bytes are not {charset}"),
            Self::NotInCharset(charset, Some(likely)) => {
                write!(formatter, "the decoded bytes are not {charset}, and may be {likely}")
            }
            Self::CutShort => formatter.write_str("the decoded bytes are not UTF-8: this character is cut short"),
            Self::Surrogate => {
                formatter.write_str("the decoded bytes are not UTF-8: a surrogate was encoded on its own, as in CESU-8")
            }
            Self::Nul => formatter.write_str("a line contains a NUL (the input may be UTF-16 without a BOM)"),
            Self::BadHost => formatter.write_str("this host has no valid form in Punycode, so it is only escaped"),
            Self::AmbiguousHost => formatter.write_str(
                "browsers end the host at this backslash and curl does not; write / to end it, or %5C in a user name",
            ),
            Self::Lacking(charset, character) => {
                write!(formatter, "{charset} has no {character} ({})", unicode::describe_char(*character))
            }
            Self::Limit(limit) => write!(formatter, "the value is {limit}"),
        }
    }
}

/// A location in the input. `line` and `column` are 1-based, and `column` counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    /// Returns the location after `text`, in which each byte of `line_ends` terminates a line.
    pub(super) fn advance_over(self, text: &[u8], line_ends: &[u8]) -> Self {
        let Some(last) = find_separators(text, line_ends).next_back() else {
            return Self { column: self.column + unicode::count_chars(text), ..self };
        };
        // `memchr_iter` has a vectorized `count`, but `memchr2_iter` does not.
        let line_count: usize = line_ends.iter().map(|&end| memchr::memchr_iter(end, text).count()).sum();
        Self { line: self.line + line_count, column: 1 + unicode::count_chars(&text[last + 1..]) }
    }
}
