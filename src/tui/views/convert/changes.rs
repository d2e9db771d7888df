//! Lists the distinct characters that the conversion changed, with the reason for each change.

use ratatui::text::Line;

use crate::{
    Charset,
    convert::Options,
    display::{self, Role, pad_to_width, sanitize_line},
    ops::reference::{CharacterClass, CharacterRow},
    text::unicode,
    tui::{
        state::mapping::{Conversion, RangeMapping},
        widgets::create_span,
    },
};

/// The maximum number of input bytes that are scanned for changes. Scanning more would add input latency.
const SAMPLE_LEN: usize = 2048;
const MAX_CHARACTERS: usize = 128;
const MAX_COLUMN_WIDTH: usize = 24;

/// An input character and its converted bytes.
#[derive(PartialEq)]
struct ChangedCharacter {
    from: Vec<u8>,
    to: Vec<u8>,
}

#[derive(Default)]
pub struct ChangedCharacters {
    rows: Vec<ChangedCharacter>,
    /// The index in `rows` of the character at the cursor.
    current: Option<usize>,
}

impl ChangedCharacter {
    fn new(mapping: &RangeMapping, conversion: Conversion) -> Option<Self> {
        let from = conversion.input.as_bytes().get(mapping.input.clone())?.to_vec();
        Some(Self { from, to: conversion.output.get(mapping.output.clone())?.to_vec() })
    }

    fn format_cells(&self, options: &Options) -> [String; 3] {
        let (plain, encoded) = if options.is_decoding() { (&self.to, &self.from) } else { (&self.from, &self.to) };
        let first = unicode::decode_first_char(plain);
        let displayed = match first {
            Some(' ') if plain.len() == 1 => "space".into(),
            Some(only) if only.len_utf8() == plain.len() => display::format_standalone_char(only),
            _ => sanitize_line(plain).into_owned(),
        };
        let reason = match first.map(CharacterRow) {
            None => format!("These bytes are not {}", options.charset),
            _ if encoded == b"+" => "Forms write a space as +".into(),
            _ if !plain.is_ascii() && !encoded.contains(&b'%') => "A host's name is written in Punycode".into(),
            _ if !plain.is_ascii() => describe_non_ascii(plain, encoded, options),
            Some(row) if options.is_decoding() && row.class() == CharacterClass::Unreserved => {
                "Safe anywhere, so it needed no escape".into()
            }
            Some(row) => row.escape_reason().into(),
        };
        let encoded = sanitize_line(encoded).into_owned();
        if options.is_decoding() { [encoded, displayed, reason] } else { [displayed, encoded, reason] }
    }
}

fn describe_non_ascii(plain: &[u8], encoded: &[u8], options: &Options) -> String {
    let is_utf8 = options.charset == Charset::UTF_8 && encoded.len() == 3 * plain.len() && !options.mode.is_utf16();
    match ["two", "three", "four"].get(plain.len().wrapping_sub(2)).filter(|_| is_utf8) {
        Some(count) => format!("Not ASCII, so its {count} UTF-8 bytes are escaped"),
        None => "Not ASCII, so it is escaped".into(),
    }
}

impl ChangedCharacters {
    /// Finds the characters that `conversion` changed in the first [`SAMPLE_LEN`] bytes and at `cursor`. The search stops
    /// once it has found `max_rows` of them and the one at `cursor`.
    pub fn find(conversion: Conversion, cursor: Option<&RangeMapping>, max_rows: usize) -> Self {
        let text = conversion.input.as_bytes();
        let at_cursor =
            cursor.and_then(|mapping| ChangedCharacter::new(mapping, conversion)).filter(|row| row.from != row.to);
        let mut seen = Vec::<&[u8]>::new();
        let mut rows = Vec::new();
        let mut offset = 0;
        while offset < text.len().min(SAMPLE_LEN) && seen.len() < MAX_CHARACTERS {
            // Characters of one script share their first bytes, so comparing the last byte rejects most of them.
            let is_repeated =
                |from: &&&[u8]| text.get(offset + from.len() - 1) == from.last() && text[offset..].starts_with(from);
            // When decoding, a stray `%` must not match the `%` that starts a later escape.
            if let Some(from) =
                seen.iter().filter(is_repeated).find(|&&from| from != b"%" || !conversion.options.is_decoding())
            {
                offset += from.len();
                continue;
            }
            let Some(mapping) = conversion.map_character(offset).filter(|mapping| mapping.input.end > offset) else {
                break;
            };
            seen.push(&text[mapping.input.clone()]);
            rows.extend(
                ChangedCharacter::new(&mapping, conversion)
                    .filter(|row| row.from != row.to && rows.last() != Some(row)),
            );
            if rows.len() >= max_rows && at_cursor.as_ref().is_none_or(|row| rows.contains(row)) {
                break;
            }
            offset = mapping.input.end;
        }
        let current = at_cursor.map(|at_cursor| {
            rows.iter().position(|row| *row == at_cursor).unwrap_or_else(|| {
                rows.push(at_cursor);
                rows.len() - 1
            })
        });
        Self { rows, current }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Returns up to `max_rows` lines, scrolled to include the row of the character at the cursor.
    pub fn format_lines(&self, options: &Options, max_rows: usize) -> Vec<Line<'static>> {
        let first = self.current.map_or(0, |current| (current + 1).saturating_sub(max_rows));
        let cells: Vec<_> =
            self.rows.iter().skip(first).take(max_rows).map(|change| change.format_cells(options)).collect();
        let width = |column: usize| {
            display::compute_column_width(
                cells.iter().map(|row| display::measure_width(&row[column])),
                MAX_COLUMN_WIDTH,
            )
        };
        let roles = if options.is_decoding() { [Role::Escape, Role::Strong] } else { [Role::Strong, Role::Escape] };
        let line = |(index, [from, to, reason]): (usize, &[String; 3])| {
            let is_current = Some(index) == self.current;
            Line::from(vec![
                create_span(Role::Strong, if is_current { "> " } else { "  " }),
                create_span(roles[0], pad_to_width(from, width(0)) + "  "),
                create_span(roles[1], pad_to_width(to, width(1)) + "  "),
                create_span(if is_current { Role::Plain } else { Role::Faint }, reason.clone()),
            ])
        };
        (first..).zip(&cells).map(line).collect()
    }
}
