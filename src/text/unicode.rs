//! Unicode utilities: invisible characters, character names and UTF-8 boundaries.

use icu_properties::{
    PropertyNamesLong,
    props::{BinaryProperty, DefaultIgnorableCodePoint, EnumeratedProperty, GeneralCategory, Script},
};
use utf8_iter::ErrorReportingUtf8Chars;

use crate::codec::{
    class::{ByteClass, SetComplement},
    set::PRINTABLE,
};

/// Returns whether `character` has no glyph, or looks like an ASCII space.
pub(crate) fn is_invisible(character: char) -> bool {
    character.is_control() || character >= '\u{A0}' && (is_ignorable(character) || is_space_lookalike(character))
}

/// Returns whether a terminal would interpret `character` as a command, or reorder text because of it.
pub(crate) fn is_terminal_unsafe(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t') || is_bidi_control(character)
}

/// Matches bidirectional embeddings, overrides and isolates.
fn is_bidi_control(character: char) -> bool {
    matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Matches `Default_Ignorable_Code_Point`, the line and paragraph separators, and the interlinear annotation marks.
fn is_ignorable(character: char) -> bool {
    if character < '\u{300}' {
        return character == '\u{AD}';
    }
    matches!(character, '\u{2028}' | '\u{2029}' | '\u{FFF9}'..='\u{FFFB}')
        || DefaultIgnorableCodePoint::for_char(character)
}

pub(crate) fn is_space_lookalike(character: char) -> bool {
    matches!(character, '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{205F}')
}

/// Returns whether the invisible `character` has a legitimate function between `before` and `after`: joining or varying
/// an emoji, shaping a word in a cursive script, or setting the direction of right-to-left text.
pub(crate) fn is_required_in_context(before: Option<char>, character: char, after: Option<char>) -> bool {
    let is_shaped = |neighbour: char| matches!(neighbour, '\u{590}'..='\u{18AF}' | '\u{FB1D}'..='\u{FDFF}');
    let is_pictograph = |neighbour: char| matches!(neighbour, '©' | '®' | '\u{203C}'..='\u{2BFF}' | '\u{FE0F}' | '\u{1F000}'..='\u{1FAFF}');
    let is_tag = |neighbour: char| matches!(neighbour, '\u{E0020}'..='\u{E007E}');
    let is_adjacent_to_shaped = before.is_some_and(is_shaped) || after.is_some_and(is_shaped);
    match character {
        '\u{200D}' => is_adjacent_to_shaped || before.is_some_and(is_pictograph) && after.is_some_and(is_pictograph),
        '\u{200C}' | '\u{200E}' | '\u{200F}' | '\u{61C}' | '\u{34F}' | '\u{180B}'..='\u{180F}' => is_adjacent_to_shaped,
        // Thai, Lao, Myanmar and Khmer use U+200B as a word separator.
        '\u{200B}' => before.is_some_and(|before| matches!(before, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}')),
        '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}' => {
            after == Some('\u{20E3}') || before.is_some_and(|before| !before.is_ascii() && !is_invisible(before))
        }
        '\u{E0020}'..='\u{E007F}' => before.is_some_and(|before| before == '🏴' || is_tag(before)),
        _ => false,
    }
}

const CONTROL_NAMES: &str = "NULL,START OF HEADING,START OF TEXT,END OF TEXT,END OF TRANSMISSION,ENQUIRY,\
    ACKNOWLEDGE,BELL,BACKSPACE,TAB,LINE FEED,VERTICAL TAB,FORM FEED,CARRIAGE RETURN,SHIFT OUT,SHIFT IN,\
    DATA LINK ESCAPE,DEVICE CONTROL ONE,DEVICE CONTROL TWO,DEVICE CONTROL THREE,DEVICE CONTROL FOUR,\
    NEGATIVE ACKNOWLEDGE,SYNCHRONOUS IDLE,END OF TRANSMISSION BLOCK,CANCEL,END OF MEDIUM,SUBSTITUTE,ESCAPE,\
    FILE SEPARATOR,GROUP SEPARATOR,RECORD SEPARATOR,UNIT SEPARATOR";

/// Returns the Unicode name of `character`, or its category if it has no name.
pub(crate) fn lookup_name(character: char) -> String {
    if let Some(name) = unicode_names2::name(character) {
        return name.to_string();
    }
    match GeneralCategory::for_char(character) {
        GeneralCategory::Control if character == '\x7F' => "DELETE".into(),
        GeneralCategory::Control => CONTROL_NAMES.split(',').nth(character as usize).unwrap_or("C1 CONTROL").into(),
        GeneralCategory::PrivateUse => "PRIVATE USE".into(),
        GeneralCategory::Unassigned => "UNASSIGNED".into(),
        // Some scripts derive their names from the code point, and `unicode_names2` may implement an older Unicode
        // version.
        _ => {
            let script = PropertyNamesLong::new().get(Script::for_char(character)).unwrap_or_default();
            let kind = if script == "Tangut" { "IDEOGRAPH" } else { "CHARACTER" };
            format!("{} {kind}-{:04X}", script.to_uppercase().replace('_', " "), u32::from(character))
        }
    }
}

/// Formats `character` like `U+20AC EURO SIGN`.
pub(crate) fn describe_char(character: char) -> String {
    format!("U+{:04X} {}", u32::from(character), lookup_name(character))
}

pub(crate) fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// Returns the nearest UTF-8 character boundary in `text` at or before `offset`.
pub(crate) fn floor_char_boundary(text: &[u8], offset: usize) -> usize {
    let offset = offset.min(text.len());
    (offset.saturating_sub(3)..=offset).rfind(|&offset| is_char_boundary(text, offset)).unwrap_or(offset)
}

/// Returns the nearest UTF-8 character boundary in `text` at or after `offset`.
pub(crate) fn ceil_char_boundary(text: &[u8], offset: usize) -> usize {
    let offset = offset.min(text.len());
    (offset..=offset + 3).find(|&offset| is_char_boundary(text, offset)).unwrap_or(offset)
}

fn is_char_boundary(text: &[u8], offset: usize) -> bool {
    text.get(offset).is_none_or(|&byte| !is_continuation(byte))
}

#[inline]
pub(crate) fn is_printable_ascii(bytes: &[u8]) -> bool {
    !const { SetComplement::new(PRINTABLE) }.occurs_in(bytes)
}

#[inline]
pub(crate) fn push_char(character: char, text: &mut Vec<u8>) {
    text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// Counts the characters in `text`, which is assumed to be UTF-8.
pub(crate) fn count_chars(text: &[u8]) -> usize {
    // `u8` partial sums let the compiler vectorize the loop.
    let count = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(!is_continuation(byte))).sum::<u8>();
    text.chunks(224).map(|chunk| usize::from(count(chunk))).sum()
}

/// Returns the first character of `bytes`, or `None` if they do not start with valid UTF-8.
#[inline]
pub(crate) fn decode_first_char(bytes: &[u8]) -> Option<char> {
    ErrorReportingUtf8Chars::new(bytes).next()?.ok()
}
