//! The quoting styles of shells, each with its own escapes.

use memchr::memmem;

use crate::{
    codec::units::parse_hex_digit,
    layer::{Escapes, Escaping, Unescaped, prefix_bytes, replace_byte},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    Bare,
    Single,
    Double,
    /// `$'…'`
    AnsiC,
    FishBare,
    FishSingle,
    FishDouble,
    /// cmd outside quotes, or between `^"` and `^"`.
    Carets,
    CmdDouble,
}

impl Quoting {
    pub fn escaping(self) -> Escaping {
        Escaping::Escapes(self.escapes())
    }

    pub fn escapes(self) -> &'static Escapes {
        match self {
            Self::Bare => &Escapes { start_bytes: b"\\", parse_escape: unescape_bare, escape: escape_bare },
            Self::Single => &Escapes { start_bytes: b"", parse_escape: |_, _| None, escape: escape_single },
            Self::Double => &Escapes {
                start_bytes: b"\\",
                parse_escape: |text, offset| unescape_one_of(b"\"\\$`", text, offset),
                escape: escape_double,
            },
            Self::AnsiC => &Escapes { start_bytes: b"\\", parse_escape: unescape_ansi_c, escape: escape_ansi_c },
            Self::FishBare => &Escapes { start_bytes: b"\\", parse_escape: unescape_fish, escape: escape_bare },
            Self::FishSingle => &Escapes {
                start_bytes: b"\\",
                parse_escape: |text, offset| unescape_one_of(b"'\\", text, offset),
                escape: escape_ansi_c,
            },
            Self::FishDouble => &Escapes {
                start_bytes: b"\\",
                parse_escape: |text, offset| unescape_one_of(b"\"\\$", text, offset),
                escape: escape_double,
            },
            Self::Carets => &Escapes { start_bytes: b"^", parse_escape: unescape_carets, escape: escape_carets },
            Self::CmdDouble => {
                &Escapes { start_bytes: b"^\\\"", parse_escape: unescape_cmd_double, escape: escape_cmd_double }
            }
        }
    }

    /// Whether the shell performs expansions such as `$NAME` in this quoting style.
    pub fn expands_variables(self) -> bool {
        matches!(self, Self::Bare | Self::Double | Self::FishBare | Self::FishDouble)
    }
}

type Escape = Option<(Unescaped, usize)>;

/// Parses the backslash at `offset` in `text` as an escape, if one of the `escaped` bytes follows it.
pub(crate) fn unescape_one_of(escaped: &[u8], text: &[u8], offset: usize) -> Escape {
    text.get(offset + 1).filter(|next| escaped.contains(next)).map(|&next| (Unescaped::Byte(next), offset + 2))
}

fn unescape_bare(text: &[u8], offset: usize) -> Escape {
    Some((Unescaped::Byte(*text.get(offset + 1)?), offset + 2))
}

fn unescape_ansi_c(text: &[u8], offset: usize) -> Escape {
    // An escaped NUL is not decoded, since it terminates the word in only some shells.
    let parse_number = |start: usize, radix: u32, max_digits: usize| {
        let digits = text[start..].iter().take(max_digits).map_while(|&digit| char::from(digit).to_digit(radix));
        let (number, end) = digits.fold((0, start), |(number, end), digit| (number * radix + digit, end + 1));
        (number > 0).then_some((number, end))
    };
    let to_byte = |(number, end): (u32, usize)| Some((Unescaped::Byte(number.try_into().ok()?), end));
    let to_char = |(number, end): (u32, usize)| Some((Unescaped::Char(number.try_into().ok()?), end));
    match *text.get(offset + 1)? {
        b'0'..=b'7' => to_byte(parse_number(offset + 1, 8, 3)?),
        b'x' => to_byte(parse_number(offset + 2, 16, 2)?),
        b'u' => to_char(parse_number(offset + 2, 16, 4)?),
        b'U' => to_char(parse_number(offset + 2, 16, 8)?),
        letter => {
            let index = br#"abefnrtv\'"?"#.iter().position(|&known| known == letter)?;
            Some((Unescaped::Byte(b"\x07\x08\x1B\x0C\n\r\t\x0B\\'\"?"[index]), offset + 2))
        }
    }
}

fn unescape_fish(text: &[u8], offset: usize) -> Escape {
    match text[offset + 1..] {
        [b'X', high, low, ..] => {
            Some((Unescaped::Byte(parse_hex_digit(high)? << 4 | parse_hex_digit(low)?), offset + 4))
        }
        [b'0'..=b'7' | b'x' | b'X' | b'u' | b'U' | b'c', ..] => unescape_ansi_c(text, offset),
        _ => unescape_ansi_c(text, offset).or_else(|| unescape_bare(text, offset)),
    }
}

fn unescape_carets(text: &[u8], offset: usize) -> Escape {
    let (byte, len) = match text[offset + 1..] {
        // The backslash is for the program that cmd starts.
        [b'\\', b'^', next @ (b'"' | b'\\'), ..] => (next, 4),
        [b'"', b'^', b'"', ..] => (b'"', 4),
        [b'\n', b'\n', ..] => (b'\n', 3),
        [b'\r', b'\n', b'\r', b'\n', ..] => (b'\n', 5),
        [next, ..] => (next, 2),
        [] => return None,
    };
    Some((Unescaped::Byte(byte), offset + len))
}

/// Older browsers wrote carets inside plain quotes too.
fn unescape_cmd_double(text: &[u8], offset: usize) -> Escape {
    match text[offset..] {
        [b'"' | b'\\', b'"', ..] => Some((Unescaped::Byte(b'"'), offset + 2)),
        [b'^', next, ..] if next != b'"' => unescape_carets(text, offset),
        _ => None,
    }
}

/// Escapes `text` for use outside quotes. `?` and `=` are escaped only if `old` escapes them.
fn escape_bare(text: &[u8], old: &[u8]) -> Vec<u8> {
    let already_escaped = b"?=".iter().filter(|&&byte| memmem::find(old, &[b'\\', byte]).is_some());
    let special: Vec<u8> = b" \t&;|<>()!*$`'\"\\#{}[]".iter().chain(already_escaped).copied().collect();
    replace_byte(&prefix_bytes(text, b'\\', &special), b'\n', b"'\n'")
}

fn escape_single(text: &[u8], _: &[u8]) -> Vec<u8> {
    replace_byte(text, b'\'', br"'\''")
}

/// At a prompt, bash expands `!` even in double quotes.
fn escape_double(text: &[u8], _: &[u8]) -> Vec<u8> {
    replace_byte(&prefix_bytes(text, b'\\', b"\"\\$`"), b'!', br#""\!""#)
}

fn escape_ansi_c(text: &[u8], _: &[u8]) -> Vec<u8> {
    replace_byte(&replace_byte(&prefix_bytes(text, b'\\', b"\\'"), b'\n', br"\n"), b'\r', br"\r")
}

fn escape_carets(text: &[u8], old: &[u8]) -> Vec<u8> {
    let doubles_quotes = memmem::find(old, b"^\"^\"").is_some();
    let mut escaped = Vec::new();
    for (offset, &byte) in text.iter().enumerate() {
        // A caret after each `%` prevents variable expansion in cmd.
        let starts_name = text[..offset].ends_with(b"%") && byte.is_ascii_alphanumeric();
        match byte {
            // Windows halves backslashes only before a quote.
            b'\\' if !matches!(text.get(offset + 1), None | Some(b'"' | b'\\')) => escaped.extend(b"^\\"),
            b'"' if doubles_quotes => escaped.extend(b"^\"^\""),
            b'"' | b'\\' => escaped.extend([b'^', b'\\', b'^', byte]),
            b'\n' => escaped.extend(b"^\n\n"),
            _ if starts_name || b"^&|<>!#$@[]{}%".contains(&byte) => escaped.extend([b'^', byte]),
            _ => escaped.push(byte),
        }
    }
    escaped
}

fn escape_cmd_double(text: &[u8], old: &[u8]) -> Vec<u8> {
    if old.contains(&b'^') {
        escape_carets(text, old)
    } else {
        prefix_bytes(text, if memmem::find(old, b"\\\"").is_some() { b'\\' } else { b'"' }, b"\"")
    }
}
