//! Maps a character of the input to the corresponding bytes of the output.

use std::ops::Range;

use memchr::memchr_iter;

use crate::{
    Charset, Mode,
    codec::{self, units, utf16},
    convert::{Options, convert},
    text::unicode,
    tui::glyphs::glyph::Glyph,
};

/// The maximum number of characters by which a [`RangeMapping`] is extended on each side to reach a valid split offset.
const MAX_STEPS: usize = 64;
/// The maximum number of bytes to convert while extending a mapping. Each step converts the line's prefix, so long
/// lines get fewer steps.
const MAX_CONVERTED_BYTES: usize = 256 << 10;
/// The length of an escaped surrogate pair, such as `%uD83D%uDE00`.
const MAX_WIDE_ESCAPE_LEN: usize = 12;
/// A long prefix is converted in chunks of this length, whose output stays in the processor's cache.
const CHUNK_LEN: usize = 32 << 10;
/// The maximum number of output bytes that are aligned with the input in one step.
const MAX_BLOCK_LEN: usize = 8192;

/// The corresponding spans of one character in the input and in the output.
#[derive(Clone)]
pub struct RangeMapping {
    pub input: Range<usize>,
    pub output: Range<usize>,
}

/// A text and the result of converting it.
#[derive(Clone, Copy)]
pub struct Conversion<'a> {
    pub input: &'a str,
    pub output: &'a [u8],
    pub options: Options,
}

impl Conversion<'_> {
    /// Maps the character at `cursor` to the output, or the last character if `cursor` is at the end.
    ///
    /// In every mode, a character's output offset is the converted length of the preceding text. Where the input cannot
    /// be split, as inside a Punycode label, the spans are extended until it can.
    pub fn map_character(self, cursor: usize) -> Option<RangeMapping> {
        let Self { input, output, options } = self;
        let last = input.len().checked_sub(1)?;
        let unit = find_unit(input, cursor.min(last), &options)?;
        let mut locator = OutputLocator::new(unit.start, input, output, options);
        let step_count = (MAX_CONVERTED_BYTES / (unit.end - locator.line_start)).clamp(2, MAX_STEPS);

        let step_back = |offset: usize| Some(find_unit(input, offset.checked_sub(1)?, &options)?.start);
        let step_forward =
            |offset: usize| if offset < input.len() { Some(find_unit(input, offset, &options)?.end) } else { None };
        // If characters convert independently, each conversion can start at the previous split.
        let is_independent =
            options.charset == Charset::UTF_8 && !options.mode.is_whole_url() && !options.is_repeated_decoding();
        if is_independent {
            for offset in (locator.line_start..unit.start).step_by(CHUNK_LEN).skip(1) {
                let split = locator.find_nearest_split(find_unit(input, offset, &options)?.start, MAX_STEPS, step_back);
                (locator.line_start, locator.output_line_start) = split?;
            }
        }
        let (start, output_start) = locator.find_nearest_split(unit.start, step_count, step_back)?;
        if is_independent {
            (locator.line_start, locator.output_line_start) = (start, output_start);
        }
        let (end, output_end) = locator.find_nearest_split(unit.end, step_count, step_forward)?;
        Some(RangeMapping { input: start..end, output: output_start..output_end.max(output_start) })
    }
}

/// Maps offsets in one line of the input to offsets in the output.
struct OutputLocator<'a> {
    input: &'a [u8],
    output: &'a [u8],
    options: Options,
    line_start: usize,
    output_line_start: usize,
    /// The last input offset that [`Self::align_encoded_url`] has mapped, and its output offset.
    aligned: Option<(usize, usize)>,
}

impl<'a> OutputLocator<'a> {
    fn new(offset: usize, input: &'a str, output: &'a [u8], options: Options) -> Self {
        let mut locator =
            Self { input: input.as_bytes(), output, options, line_start: 0, output_line_start: 0, aligned: None };
        // If lines convert independently, the preceding lines need not be converted again.
        if let Some(separator) = options.separator() {
            let ends = memchr_iter(separator, &locator.input[..offset]).zip(memchr_iter(separator, output));
            if let Some((input_end, output_end)) = ends.last() {
                locator.line_start = input_end + 1;
                locator.output_line_start = output_end + 1;
            }
        }
        locator
    }

    /// Returns the output offset for the input `offset`, or `None` if the prefix converts differently in isolation.
    fn map_offset(&mut self, offset: usize) -> Option<usize> {
        if offset == self.input.len() {
            return Some(self.output.len());
        }
        if let Some(output_offset) = self.align_encoded_url(offset) {
            return Some(output_offset);
        }
        let before = convert(self.input.get(self.line_start..offset)?, self.options).output;
        self.output[self.output_line_start..].starts_with(&before).then_some(self.output_line_start + before.len())
    }

    /// In mode `url`, whether a character is escaped depends on the text after it, so a prefix cannot be converted alone.
    /// Returns the output offset for `offset`, if each byte before it was either copied or escaped.
    fn align_encoded_url(&mut self, offset: usize) -> Option<usize> {
        if self.options.is_decoding() || !self.options.mode.is_whole_url() {
            return None;
        }
        let (mut input_offset, mut output_offset) =
            self.aligned.filter(|&(aligned, _)| aligned <= offset).unwrap_or((self.line_start, self.output_line_start));
        let mut max_len = MAX_BLOCK_LEN;
        while input_offset < offset {
            let len = max_len.min(offset - input_offset).min(self.output.len() - output_offset);
            let end = output_offset + len;
            let block_end = units::find_split_escape(self.output, end).map_or(end, |escape| escape.end);
            let block = &self.output[output_offset..block_end];
            let input = &self.input[input_offset..];
            let decoded = codec::unescape_to_cow(block, &Mode::RFC3986);
            if len > 0 && input.starts_with(block) {
                input_offset += len;
                output_offset += len;
            } else if len > 0 && input.starts_with(&decoded) {
                input_offset += decoded.len();
                output_offset += block.len();
            } else if len > 1 {
                // The block may have both copied and new escapes, so it is split.
                max_len = len / 2;
                continue;
            } else {
                return None;
            }
            max_len = MAX_BLOCK_LEN.min(2 * max_len);
        }
        self.aligned = Some((offset, output_offset));
        Some(output_offset)
    }

    fn find_nearest_split(
        &mut self,
        mut offset: usize,
        step_count: usize,
        step: impl Fn(usize) -> Option<usize>,
    ) -> Option<(usize, usize)> {
        for _ in 0..step_count {
            if let Some(output_offset) = self.map_offset(offset) {
                return Some((offset, output_offset));
            }
            offset = step(offset)?;
        }
        None
    }
}

/// Returns the range of the glyph at `offset` in `input`, or of one character's escapes if `options` decode.
fn find_unit(input: &str, offset: usize, options: &Options) -> Option<Range<usize>> {
    if options.is_decoding()
        && let Some(escapes) = find_escapes(input.as_bytes(), offset, options)
    {
        return Some(escapes);
    }
    Glyph::ending_at(input, unicode::ceil_char_boundary(input.as_bytes(), offset + 1)).map(Glyph::range)
}

fn find_escapes(input: &[u8], offset: usize, options: &Options) -> Option<Range<usize>> {
    if options.mode.decodes_utf16_escapes() {
        for start in (offset + 1).saturating_sub(MAX_WIDE_ESCAPE_LEN)..=offset {
            if let Some((_, end)) = utf16::decode_js_escape_at(input, start)
                && end > offset
            {
                return Some(start..end);
            }
        }
    }
    units::find_unit_containing(input, offset).filter(|unit| unit.is_escaped).map(|unit| unit.range)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convert::Direction;

    #[test]
    fn maps_character_after_long_prefix() {
        for (direction, mode, prefix, character, expected) in [
            (Direction::Encode, Mode::RFC3986, "猫 e\u{301}%", "ü", "%C3%BC"),
            (Direction::Decode, Mode::RFC3986, "%E7%8C%AB%a", "%C3%BC", "ü"),
            (Direction::Encode, Mode::URL, "猫 %z", "ü", "%C3%BC"),
            (Direction::Encode, Mode::URL, "猫 a%20%25", "ü", "%C3%BC"),
        ] {
            let before = format!("/?q={}", prefix.repeat(CHUNK_LEN / 2));
            let input = &format!("{before}{character}z");
            let options = Options { direction, mode, ..Options::default() };
            let output = &convert(input.as_bytes(), options).output;
            let mapping = Conversion { input, output, options }.map_character(before.len()).unwrap();
            assert_eq!(&input[mapping.input], character);
            assert_eq!(mapping.output, output.len() - expected.len() - 1..output.len() - 1);
        }
    }
}
