//! Converting one input with every mode, to show how encoders differ.

use std::{
    hash::{BuildHasher, RandomState},
    ops::Range,
};

use crate::{
    codec::{self, mode::Mode, set::AsciiSet, units, utf16},
    convert::{Charset, Direction, Options, convert, find_last_host},
};

/// The results of all modes for one input.
#[derive(Debug, Default)]
pub struct ModeComparison {
    /// The distinct results, in the order of the mode table.
    pub groups: Vec<ModeGroup>,
    /// When decoding: the modes that can produce the input.
    pub possible_encoders: Vec<Mode>,
    /// When the decoded bytes are not UTF-8: their text in each likely charset.
    pub charset_candidates: Vec<(Charset, String)>,
}

/// Modes that give the same result.
#[derive(Debug)]
pub struct ModeGroup {
    pub modes: Vec<Mode>,
    pub output: Vec<u8>,
}

impl ModeComparison {
    /// Converts `input` with each mode. All other settings come from `options`.
    pub fn new(input: &[u8], options: Options) -> Self {
        Self { groups: iter_groups(input, options).collect(), ..Self::without_groups(input, options) }
    }

    /// Like [`Self::new`], but without the groups. For a large input, compute the groups lazily with [`iter_groups`].
    pub fn without_groups(input: &[u8], options: Options) -> Self {
        let mut comparison = Self::default();
        if options.is_decoding() {
            comparison.possible_encoders =
                Mode::every().filter(|&mode| is_possible_output(input, Options { mode, ..options })).collect();
            let bytes =
                codec::unescape_to_cow(input, if options.mode.is_plus_space { &Mode::FORM } else { &Mode::RFC3986 });
            if simdutf8::basic::from_utf8(&bytes).is_err() {
                comparison.charset_candidates = Charset::guess_decodings(&bytes, find_last_host(&bytes));
            }
        }
        comparison
    }
}

/// The distinct results, in the order of the mode table.
///
/// Their combined output can be 60 times as long as `input`. So modes are grouped by a keyed hash of their output, and
/// each output is recomputed when the iterator reaches it.
pub fn iter_groups(input: &[u8], options: Options) -> impl Iterator<Item = ModeGroup> {
    let convert_with = move |mode| convert(input, Options { mode, ..options }).output;
    let hasher = RandomState::new();
    let mut modes_by_hash: Vec<(u64, Vec<Mode>)> = Vec::new();
    for mode in Mode::every() {
        let hash = hasher.hash_one(convert_with(mode));
        match modes_by_hash.iter_mut().find(|(other, _)| *other == hash) {
            Some((_, modes)) => modes.push(mode),
            None => modes_by_hash.push((hash, vec![mode])),
        }
    }
    modes_by_hash.into_iter().map(move |(_, modes)| ModeGroup { output: convert_with(modes[0]), modes })
}

/// Whether `mode` encodes some text to `input`.
fn is_possible_output(input: &[u8], Options { mut mode, framing, .. }: Options) -> bool {
    let exact_options = |mode, direction| Options { mode, direction, framing, binary: true, ..Options::default() };
    // A mode that does not escape `%` can produce any text that it does not change.
    if mode.is_whole_url() || mode.safe_set.contains(b'%') {
        return convert(input, exact_options(mode, Direction::Encode)).output == input;
    }
    mode.preserved_escapes = AsciiSet::EMPTY;
    let text = convert(input, exact_options(mode, Direction::Decode)).output;
    convert(&text, exact_options(mode, Direction::Encode)).output == input
}

/// Returns the spans of `output` in which a character is escaped differently than in `baseline`.
pub fn find_differences<'a>(output: &'a [u8], baseline: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
    let expected = iter_character_spans(baseline).map(|span| &baseline[span]).chain(std::iter::repeat(&[][..]));
    let pairs = iter_character_spans(output).zip(expected);
    pairs.filter(|(span, expected)| output[span.clone()] != **expected).map(|(span, _)| span)
}

fn iter_character_spans(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let span_at = |offset| {
        utf16::decode_utf16_escape_at(text, offset)
            .map(|(_, end)| offset..end)
            .or(units::decode_unit_at(text, offset).map(|unit| unit.range))
    };
    std::iter::successors(span_at(0), move |last| span_at(last.end))
}
