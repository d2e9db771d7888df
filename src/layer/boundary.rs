//! The policy that decides where a URL ends when the surrounding text is ambiguous.

use std::fmt;

/// The reason that a URL has more than one possible end offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ambiguity {
    Space,
    /// A `,`, `;` or `|`.
    Delimiter(u8),
    Dash,
    Cjk,
    Bracket,
}

/// Resolves all ambiguous URL ends in a record in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BoundaryPolicy {
    pub boundary: Boundary,
    pub spaces: SpacePolicy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Boundary {
    Nearest,
    Likely,
    Furthest,
}

/// How a space is parsed on a line in a list of URLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpacePolicy {
    InUrl,
    EndUrl,
    /// The space is probably part of the URL, but may terminate it.
    Ambiguous,
}

impl BoundaryPolicy {
    pub const WHOLE: Self = Self { boundary: Boundary::Likely, spaces: SpacePolicy::InUrl };
    pub const TEXT: Self = Self { boundary: Boundary::Likely, spaces: SpacePolicy::EndUrl };
    pub const AMBIGUOUS_SPACES: Self = Self { boundary: Boundary::Likely, spaces: SpacePolicy::Ambiguous };

    pub fn with_boundary(self, boundary: Boundary) -> Self {
        Self { boundary, ..self }
    }

    /// Returns the end offset `nearest` or `furthest`. `is_nearest_likely` decides for [`Boundary::Likely`].
    pub fn choose_end(self, nearest: usize, furthest: usize, is_nearest_likely: bool) -> usize {
        if self.boundary == Boundary::Nearest || self.boundary == Boundary::Likely && is_nearest_likely {
            nearest
        } else {
            furthest
        }
    }
}

impl fmt::Display for Ambiguity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let location = match self {
            Self::Space => "at the space",
            Self::Delimiter(b',') => "at the comma",
            Self::Delimiter(b';') => "at the semicolon",
            Self::Delimiter(_) => "at the |",
            Self::Dash => "at the dash",
            Self::Cjk => "where the Chinese, Japanese or Korean text starts",
            Self::Bracket => "at the bracket that is never closed",
        };
        write!(formatter, "it is not clear whether this URL ends {location}")
    }
}
