//! The rules by which bytes are escaped.

use std::fmt;

use crate::codec::set::AsciiSet;

/// Which characters are escaped, and how.
///
/// ```
/// use urlix::Mode;
///
/// let mode: Mode = "python-quote".parse()?;
/// assert_eq!(urlix::encode("a/b:c~", mode.escaping(b"~").lower_hex(true)), "a/b%3ac%7e");
/// # Ok::<(), urlix::UnknownMode>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// Bytes that encoding does not escape.
    pub(crate) safe_set: AsciiSet,
    /// Bytes whose escapes are not decoded.
    pub(crate) preserved_escapes: AsciiSet,
    /// The encoding of a space, if `safe_set` contains it.
    pub(crate) space_byte: u8,
    pub(crate) is_plus_space: bool,
    pub(crate) is_lower_hex: bool,
    /// Whether a character that the charset cannot encode is written as `&#N;`, as browsers do.
    pub(crate) writes_char_references: bool,
    /// Whether every byte of a multibyte character is escaped, including a trail byte in the ASCII range.
    pub(crate) escapes_whole_characters: bool,
    has_utf16_escapes: bool,
    is_utf16: bool,
    /// Identifies the predefined mode that this mode derives from. The builder methods preserve the ID.
    pub(crate) id: u8,
    name: &'static str,
    purpose: &'static str,
}

impl Mode {
    pub(crate) const fn new(id: u8, name: &'static str, purpose: &'static str, safe_set: AsciiSet) -> Self {
        Self {
            safe_set,
            preserved_escapes: AsciiSet::EMPTY,
            space_byte: b' ',
            is_plus_space: false,
            is_lower_hex: false,
            writes_char_references: false,
            escapes_whole_characters: false,
            has_utf16_escapes: false,
            is_utf16: false,
            id,
            name,
            purpose,
        }
    }

    /// Returns the name that `from_str` accepts.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// Returns a short description.
    pub const fn purpose(self) -> &'static str {
        self.purpose
    }

    /// Excludes the ASCII `characters` from conversion: encoding does not escape them, and decoding preserves their
    /// escapes.
    #[must_use]
    pub const fn keeping(mut self, characters: &[u8]) -> Self {
        if AsciiSet::EMPTY.with(characters).contains(b' ') {
            self.space_byte = b' ';
        }
        self.safe_set = self.safe_set.with(characters);
        self.preserved_escapes = self.preserved_escapes.with(characters);
        self
    }

    /// Includes the ASCII `characters` in conversion: encoding escapes them, and decoding decodes their escapes.
    #[must_use]
    pub const fn escaping(mut self, characters: &[u8]) -> Self {
        self.safe_set = self.safe_set.without(characters);
        self.preserved_escapes = self.preserved_escapes.without(characters);
        self
    }

    /// Writes `%c3%bc` instead of `%C3%BC` if `lower` is true.
    #[must_use]
    pub const fn lower_hex(mut self, lower: bool) -> Self {
        self.is_lower_hex = lower;
        self
    }

    /// Returns whether `self` and `other` derive from the same predefined mode.
    pub(crate) fn has_same_id(self, other: Self) -> bool {
        self.id == other.id
    }

    /// Returns whether escapes such as `%u20AC` are decoded.
    pub(crate) fn decodes_utf16_escapes(self) -> bool {
        self.has_utf16_escapes
    }

    /// Returns whether escapes represent UTF-16 code units, so that `%E9` is `é` and not a byte.
    pub(crate) fn is_utf16(self) -> bool {
        self.is_utf16
    }

    pub(crate) const fn with_preserved_escapes(mut self, preserved_escapes: AsciiSet) -> Self {
        self.preserved_escapes = preserved_escapes;
        self
    }

    pub(crate) const fn with_safe_set(mut self, safe_set: AsciiSet) -> Self {
        self.safe_set = safe_set;
        self
    }

    pub(crate) const fn hex_digits(&self) -> &'static [u8; 16] {
        if self.is_lower_hex { b"0123456789abcdef" } else { b"0123456789ABCDEF" }
    }

    pub(crate) const fn with_plus_as_space(mut self) -> Self {
        self.safe_set = self.safe_set.with(b" ");
        self.space_byte = b'+';
        self.is_plus_space = true;
        self
    }

    pub(crate) const fn with_utf16_units(mut self) -> Self {
        self.is_utf16 = true;
        self.with_utf16_escapes()
    }

    pub(crate) const fn with_utf16_escapes(mut self) -> Self {
        self.has_utf16_escapes = true;
        self
    }

    pub(crate) const fn with_whole_character_escapes(mut self) -> Self {
        self.escapes_whole_characters = true;
        self
    }

    pub(crate) const fn with_char_references(mut self) -> Self {
        self.writes_char_references = true;
        self
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name)
    }
}
