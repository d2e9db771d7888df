//! Sets of ASCII bytes, including those that the standards define.

/// A bit set of ASCII bytes, laid out for a vector lookup: the low nibble selects an element, and the high nibble a
/// bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AsciiSet(pub [u8; 16]);

/// The set of each byte alone. A union with it stays in registers, unlike a store to one element.
static SINGLETONS: [AsciiSet; 256] = {
    let mut sets = [AsciiSet::EMPTY; 256];
    let mut byte = 0;
    while byte < 128 {
        sets[byte].0[byte % 16] = get_nibble_bit(byte as u8);
        byte += 1;
    }
    sets
};

impl AsciiSet {
    pub const EMPTY: Self = Self([0; 16]);

    const fn from_range(first: u8, last: u8) -> Self {
        let (mut set, mut byte) = (Self::EMPTY, first);
        while byte <= last {
            set = set.with(&[byte]);
            byte += 1;
        }
        set
    }

    /// Adds `bytes`, ignoring any that are not ASCII.
    pub const fn with(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self = self.union(SINGLETONS[*byte as usize]);
            bytes = rest;
        }
        self
    }

    pub const fn without(self, bytes: &[u8]) -> Self {
        self.difference(Self::EMPTY.with(bytes))
    }

    pub const fn union(self, other: Self) -> Self {
        Self((u128::from_ne_bytes(self.0) | u128::from_ne_bytes(other.0)).to_ne_bytes())
    }

    pub const fn difference(self, other: Self) -> Self {
        Self((u128::from_ne_bytes(self.0) & !u128::from_ne_bytes(other.0)).to_ne_bytes())
    }

    pub const fn intersection(self, other: Self) -> Self {
        Self((u128::from_ne_bytes(self.0) & u128::from_ne_bytes(other.0)).to_ne_bytes())
    }

    #[inline]
    pub const fn contains(&self, byte: u8) -> bool {
        self.0[(byte & 15) as usize] & get_nibble_bit(byte) != 0
    }

    pub fn contains_char(&self, character: char) -> bool {
        u8::try_from(character).is_ok_and(|byte| self.contains(byte))
    }
}

/// The bit for each high nibble. It is zero for non-ASCII bytes.
pub(crate) const NIBBLE_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

#[inline]
const fn get_nibble_bit(byte: u8) -> u8 {
    NIBBLE_BITS[(byte >> 4) as usize]
}

pub(crate) const CONTROLS: AsciiSet = AsciiSet::from_range(0, 0x1F).with(b"\x7F");
pub(crate) const PRINTABLE: AsciiSet = AsciiSet::from_range(b' ', b'~');
pub(crate) const DIGITS: AsciiSet = AsciiSet::from_range(b'0', b'9');
pub(crate) const LOWER: AsciiSet = AsciiSet::from_range(b'a', b'z');
pub(crate) const UPPER: AsciiSet = AsciiSet::from_range(b'A', b'Z');
pub(crate) const ALPHANUMERIC: AsciiSet = DIGITS.union(LOWER).union(UPPER);

/// <https://www.rfc-editor.org/rfc/rfc3986#section-2.3>
pub(crate) const UNRESERVED: AsciiSet = ALPHANUMERIC.with(b"-._~");
/// <https://www.rfc-editor.org/rfc/rfc3986#section-2.2>
pub(crate) const RESERVED: AsciiSet = AsciiSet::EMPTY.with(b":/?#[]@!$&'()*+,;=");
/// The bytes that a query or fragment may contain unescaped: <https://www.rfc-editor.org/rfc/rfc3986#section-3.4>
pub(crate) const QUERY: AsciiSet = UNRESERVED.union(RESERVED).without(b"#[]");
