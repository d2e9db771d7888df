//! The reference table, computed from the codec's own sets.

use std::{fmt::Write, sync::LazyLock};

use memchr::{memchr, memmem, memrchr};

use super::punctuation::{PUNCTUATION, Punctuation};
use crate::{
    codec::{
        self,
        mode::Mode,
        set::{RESERVED, UNRESERVED},
    },
    convert::{Direction, Options, convert},
    text::unicode,
};

/// A search by name stops at this many rows.
const MAX_MATCHES: usize = 500;

/// The class of a character in RFC 3986.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CharacterClass {
    /// Allowed unescaped everywhere.
    Unreserved,
    /// A delimiter in some component.
    Reserved,
    /// Any other printable ASCII character. It must always be escaped.
    Unsafe,
    /// An ASCII control character.
    Control,
    NonAscii,
}

impl CharacterClass {
    const ALL: [Self; 5] = [Self::Unreserved, Self::Reserved, Self::Unsafe, Self::Control, Self::NonAscii];

    pub fn name(self) -> &'static str {
        ["unreserved", "reserved", "unsafe", "control", "non-ASCII"][self as usize]
    }
}

/// The row of one character in the reference table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CharacterRow(pub char);

impl CharacterRow {
    /// Percent-encodes the character's UTF-8 bytes, even if it is unreserved.
    pub fn format_escapes(self) -> String {
        codec::escape_to_string(self.0.to_string().as_bytes(), &Mode::ALL)
    }

    /// Formats the code point, such as `U+20AC`.
    pub fn format_code_point(self) -> String {
        format!("U+{:04X}", u32::from(self.0))
    }

    /// The Unicode name.
    pub fn name(self) -> String {
        unicode::lookup_name(self.0)
    }

    pub fn class(self) -> CharacterClass {
        match self.0 {
            character if UNRESERVED.contains_char(character) => CharacterClass::Unreserved,
            character if RESERVED.contains_char(character) => CharacterClass::Reserved,
            ' '..='~' => CharacterClass::Unsafe,
            '\0'..='\x7F' => CharacterClass::Control,
            _ => CharacterClass::NonAscii,
        }
    }

    /// A short description of the character's role in or around a URL.
    pub fn role(self) -> &'static str {
        self.find_punctuation().map_or("", |(_, role, _)| role)
    }

    /// A sentence that explains why the character is escaped.
    pub(crate) fn escape_reason(self) -> &'static str {
        match (self.find_punctuation(), self.class()) {
            (Some((.., reason)), _) => reason,
            (_, CharacterClass::Control) => "A control; browsers drop or escape it, and logs hide it",
            (_, CharacterClass::NonAscii) => "Not ASCII, so its bytes are escaped",
            _ => "Safe anywhere, but this mode escapes it too",
        }
    }

    fn find_punctuation(self) -> Option<Punctuation> {
        PUNCTUATION.iter().copied().find(|entry| entry.0 == self.0)
    }

    /// Common names of the character that its Unicode name does not contain.
    fn aliases(self) -> &'static str {
        match self.0 {
            '|' => "PIPE BAR",
            '#' => "HASH POUND SHARP",
            '`' => "BACKTICK BACKQUOTE",
            '/' => "SLASH FORWARD",
            '\\' => "BACKSLASH",
            '"' => "QUOTE QUOTES DOUBLE",
            '\'' => "QUOTE QUOTES SINGLE TICK",
            '^' => "CARET HAT",
            '.' => "DOT PERIOD POINT",
            '-' => "DASH MINUS",
            '_' => "UNDERSCORE",
            '*' => "STAR",
            '!' => "BANG",
            '&' => "AND",
            '(' | ')' => "PAREN PARENS PARENTHESES",
            '{' | '}' => "BRACE BRACES",
            '[' | ']' => "BRACKETS",
            '<' | '>' => "ANGLE BRACKET BRACKETS",
            ' ' => "BLANK",
            '\n' => "NEWLINE LF",
            '\r' => "CR",
            '\0' => "NUL",
            '\x1B' => "ESC",
            '\u{A0}' => "NBSP",
            _ => "",
        }
    }

    /// Encodes the character with the mode and the charset of `options`. Returns `None` if the charset cannot represent
    /// the character.
    pub fn encode(self, options: Options) -> Option<String> {
        let options = Options {
            direction: Direction::Encode,
            mode: options.mode,
            charset: options.charset,
            ..Options::default()
        };
        // In mode `url` the result depends on the component, so the most common component, the query, is used.
        let prefix = if options.separator().is_some() { "?" } else { "" };
        let converted = convert(format!("{prefix}{}", self.0).as_bytes(), options);
        converted.error.is_none().then(|| String::from_utf8_lossy(&converted.output[prefix.len()..]).into_owned())
    }

    /// Formats the result of [`Self::encode`] for a table cell: `kept`, the escapes, or a dash.
    pub fn format_encoded(self, options: Options) -> String {
        match self.encode(options) {
            Some(encoded) if encoded.chars().eq([self.0]) => "kept".into(),
            encoded => encoded.unwrap_or_else(|| "-".into()),
        }
    }
}

/// Returns the rows for `query`: a character, an escape, two hex digits, a code point, a class, or words of a name or a
/// role. An empty `query` matches all of ASCII and Latin-1. Among the matches for a word, ASCII comes first.
pub fn search_characters(query: &str) -> Vec<CharacterRow> {
    let latin1_rows = (' '..='~').chain('\u{A0}'..='ÿ').chain('\0'..' ').chain('\x7F'..'\u{A0}').map(CharacterRow);
    let words = query.trim().to_uppercase();
    if query.is_empty() {
        return latin1_rows.collect();
    }
    if let Some(class) = CharacterClass::ALL.into_iter().find(|class| class.name().eq_ignore_ascii_case(&words)) {
        return latin1_rows.filter(|row| row.class() == class).collect();
    }
    if let Some(digits) = words.strip_prefix("U+") {
        let exact = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32).map(CharacterRow);
        let prefix_matches =
            latin1_rows.filter(|row| row.format_code_point().starts_with(&words) && Some(*row) != exact);
        return exact.into_iter().chain(prefix_matches).collect();
    }
    if query.len() > 1 && query.starts_with('%') {
        let decoded = codec::unescape_to_cow(words.as_bytes(), &Mode::RFC3986);
        let is_valid = codec::units::find_stray_percents(words.as_bytes()).next().is_none();
        return match str::from_utf8(&decoded).ok().filter(|_| is_valid) {
            Some(text) => text.chars().map(CharacterRow).collect(),
            None => latin1_rows.filter(|row| row.format_escapes().starts_with(&words)).collect(),
        };
    }
    let by_name = if query.chars().count() > 1 && !words.is_empty() {
        search_characters_by_name(&words, latin1_rows)
    } else {
        Vec::new()
    };
    let is_name = query.len() > 1 && query.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ' || c == '-');
    if by_name.is_empty() && !is_name { query.chars().take(MAX_MATCHES).map(CharacterRow).collect() } else { by_name }
}

/// A line for each named character: the character, a space and its name. Built when first needed.
static NAMES: LazyLock<String> = LazyLock::new(|| {
    // The names of ideographs and Hangul syllables are algorithmic, and `unicode_names2::character` finds them.
    let characters = ('Ā'..'\u{3400}').chain('\u{4DC0}'..'\u{4E00}').chain('\u{A000}'..'\u{AC00}');
    let characters =
        characters.chain('\u{FB00}'..'\u{17000}').chain('\u{1B000}'..'\u{20000}').chain('\u{E0000}'..'\u{E0200}');
    let mut names = String::new();
    for (character, name) in characters.filter_map(|character| Some((character, unicode_names2::name(character)?))) {
        _ = writeln!(names, "{character} {name}");
    }
    names
});

/// Initializes `NAMES` eagerly, so that the first search does not block on it.
pub fn build_name_index() {
    LazyLock::force(&NAMES);
}

fn search_characters_by_name(words: &str, latin1_rows: impl Iterator<Item = CharacterRow>) -> Vec<CharacterRow> {
    let starts_word = |text: &str, word: &str| text.split([' ', ',']).any(|candidate| candidate.starts_with(word));
    let matches_words = |text: &str| words.split_whitespace().all(|word| starts_word(text, word));
    let longest_word = words.split_whitespace().max_by_key(|word| word.len()).unwrap_or_default();

    let mut rows: Vec<_> = latin1_rows
        .filter(|row| matches_words(&format!("{} {} {}", row.name(), row.aliases(), row.role().to_uppercase())))
        .collect();
    let names = NAMES.as_str();
    let needle = format!(" {longest_word}");
    let mut lines: Vec<&str> = Vec::new();
    for offset in memmem::find_iter(names.as_bytes(), &needle) {
        let start = memrchr(b'\n', &names.as_bytes()[..offset]).map_or(0, |end| end + 1);
        let line = &names[start..offset + memchr(b'\n', &names.as_bytes()[offset..]).unwrap_or(0)];
        if lines.last() != Some(&line) && matches_words(line) {
            lines.push(line);
        }
        if lines.len() == MAX_MATCHES {
            break;
        }
    }
    // The shortest name is the best match: EURO SIGN before EURO-CURRENCY SIGN.
    lines.sort_by_key(|line| line.len());
    rows.extend(lines.iter().filter_map(|line| line.chars().next()).map(CharacterRow));

    let by_name = unicode_names2::character(words).map(CharacterRow);
    let by_byte = parse_hex_byte(words).map(|byte| CharacterRow(byte.into()));
    for exact in by_name.into_iter().chain(by_byte) {
        if !rows.contains(&exact) {
            rows.push(exact);
        }
    }
    let is_exact = |row: CharacterRow| Some(row) == by_name || row.aliases().split(' ').any(|alias| alias == words);
    rows.sort_by_key(|&row| (Some(row) != by_byte, !row.0.is_ascii(), !is_exact(row)));
    rows
}

/// Parses a byte such as `7C` or `0X7C`.
fn parse_hex_byte(word: &str) -> Option<u8> {
    let digits = word.trim_prefix("0X");
    let is_byte = digits.len() == 2 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    u8::from_str_radix(digits, 16).ok().filter(|_| is_byte)
}
