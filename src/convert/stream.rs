//! Converts a stream in chunks, and tracks its terminator and the locations of errors.

use memchr::memrchr;

use super::{
    Charset, Ending, Fault, Options, Place, Problem, factory,
    line_endings::NormalizedChunk,
    not_utf8,
    pass::{ChunkProblems, Codec},
    split_point::{self, find_separators},
};
use crate::text::{Limit, MAX_LEN, lines};

/// Converts a stream chunk by chunk. The output does not depend on the chunk boundaries.
///
/// ```
/// use urlix::convert::{Converter, Direction, Options};
///
/// let mut converter = Converter::new(Options { direction: Direction::Decode, ..Options::default() });
/// let mut output = Vec::new();
/// assert_eq!(converter.feed(b"5%E2%8", false, &mut output)?, 1);
/// converter.feed(b"%E2%82%AC", true, &mut output)?;
/// assert_eq!(output, "5€".as_bytes());
/// # Ok::<(), urlix::convert::Fault>(())
/// ```
pub struct Converter {
    options: Options,
    codec: Box<dyn Codec>,
    location: Place,
    /// The length of the prefix of the next input that is known to contain no complete value.
    searched_len: usize,
    needs_terminator: bool,
    warning: Option<Fault>,
    has_warned: bool,
    value_errors: Vec<Fault>,
    /// The buffer for a chunk whose line endings must be normalized.
    scratch: Vec<u8>,
}

/// The result of [`convert`].
#[derive(Debug, Default)]
pub struct Converted {
    /// The output, which is partial and only suitable for display if there is an error.
    pub output: Vec<u8>,
    /// The first error.
    pub error: Option<Fault>,
    /// The first warning.
    pub warning: Option<Fault>,
}

/// Converts all of `input` with `options`, continuing after errors.
pub fn convert(input: &[u8], options: Options) -> Converted {
    let mut converter = Converter::new(options);
    let mut output = Vec::new();
    let error = converter.convert_chunk(input, true, &mut output).err();
    Converted { output, error: converter.value_errors.into_iter().next().or(error), warning: converter.warning }
}

impl Converter {
    /// Creates a converter for a new stream.
    pub fn new(mut options: Options) -> Self {
        // UTF-16 would corrupt a URL's delimiters, so browsers use UTF-8 instead.
        if options.mode.is_whole_url() && options.charset.is_utf16() {
            options.charset = Charset::UTF_8;
        }
        Self {
            options,
            codec: factory::create_codec(&options),
            location: Place::START,
            searched_len: 0,
            needs_terminator: options.separator().is_none(),
            warning: None,
            has_warned: false,
            value_errors: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Converts a prefix of `input`, appends the result to `output`, and returns the length of that prefix. The caller
    /// must pass the remainder again at the start of the next `input`. If `is_last` is true, all of `input` is
    /// consumed.
    ///
    /// On an error, only the values before the invalid value are appended to `output`.
    pub fn feed(&mut self, input: &[u8], is_last: bool, output: &mut Vec<u8>) -> Result<usize, Fault> {
        let len = if is_last { input.len() } else { self.find_split_point(input) };
        self.searched_len = input.len() - len;
        self.feed_complete_chunk(&input[..len], is_last, output)?;
        // The remainder may be a value of the maximum length plus up to two deferred CRLFs.
        if input.len() - len > MAX_LEN + 4 {
            return Err(Fault { place: self.location, problem: Problem::Limit(Limit::Length) });
        }
        Ok(len)
    }

    /// Like [`Self::feed`], but consumes all of `chunk`, which must end at a split point.
    pub(crate) fn feed_complete_chunk(
        &mut self,
        chunk: &[u8],
        is_last: bool,
        output: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        let start = output.len();
        let first_line = self.location.line;
        self.convert_chunk(chunk, is_last, output).inspect_err(|error| {
            let valid_value_ends =
                find_separators(&output[start..], self.options.separator_bytes()).take(error.place.line - first_line);
            output.truncate(start + valid_value_ends.last().map_or(0, |end| end + 1));
        })
    }

    /// Returns the length of the prefix of `input` that another thread's converter can process. The length is 0 for a
    /// legacy charset, which may be stateful.
    pub(crate) fn find_parallel_split_point(&self, input: &[u8]) -> usize {
        if self.options.charset == Charset::UTF_8 { self.find_split_point(input) } else { 0 }
    }

    /// Converts `chunk` into `output` before its line number is known. Returns true if there was no error or warning.
    pub(crate) fn convert_chunk_speculatively(&mut self, chunk: &[u8], output: &mut Vec<u8>) -> bool {
        self.location = Place::START;
        let result = self.convert_chunk(chunk, false, output);
        self.take_warning().is_none() && result.is_ok() && self.value_errors.is_empty()
    }

    /// Advances past the chunk that `worker` converted with [`Self::convert_chunk_speculatively`].
    pub(crate) fn commit_speculation(&mut self, worker: &Self) {
        let Place { line, column } = worker.location;
        let column = if line == 1 { self.location.column + column - 1 } else { column };
        self.location = Place { line: self.location.line + line - 1, column };
        self.needs_terminator = worker.needs_terminator;
    }

    /// Removes and returns the stream's first warning. Later calls return `None`.
    pub fn take_warning(&mut self) -> Option<Fault> {
        self.warning.take()
    }

    /// Returns the errors of the latest [`feed`](Self::feed) that affect only their own value, and do not stop the
    /// stream: in mode `url`, each invalid or ambiguous host.
    pub fn value_errors(&self) -> &[Fault] {
        &self.value_errors
    }

    /// Returns the length of the longest prefix of `input` whose conversion does not depend on later input.
    fn find_split_point(&self, input: &[u8]) -> usize {
        if !self.options.requires_whole_values() {
            return split_point::find_split_point(input, &self.options);
        }
        // The last searched byte may be a CR, whose meaning depends on the byte after it.
        let searched_len = self.searched_len.min(input.len()).saturating_sub(1);
        let complete_len = match self.options.separator() {
            None => 0,
            Some(_) if self.options.is_line_based() => lines::find_complete_lines_end(&input[searched_len..]),
            Some(separator) => memrchr(separator, &input[searched_len..]).map_or(0, |end| end + 1),
        };
        if complete_len == 0 {
            0
        } else {
            split_point::find_end_before_deferred_terminator(&input[..searched_len + complete_len], &self.options)
        }
    }

    fn convert_chunk(&mut self, chunk: &[u8], is_last: bool, output: &mut Vec<u8>) -> Result<(), Fault> {
        let options = self.options;
        if let Some(&byte) = chunk.last() {
            let is_data = !options.is_decoding() && options.separator().is_none();
            self.needs_terminator = is_last || is_data || byte != options.terminator();
        }
        let preserves_cr = options.is_decoding() && options.is_line_based() && chunk.ends_with(b"\r");
        let terminator = if preserves_cr { b'\r' } else { options.terminator() };
        let chunk = if is_last && options.ending != Ending::Exact {
            split_point::strip_terminator(chunk, &options)
        } else {
            chunk
        };

        let mut scratch = std::mem::take(&mut self.scratch);
        let chunk = NormalizedChunk::new(chunk, &options, &mut scratch);
        let mut problems = self.run_codec(chunk.text, is_last, output);
        if let Some(offset) = chunk.first_nul {
            problems.report_error(offset, Problem::Nul);
        }
        let result = self.locate_problems(problems, &chunk);
        if !is_last {
            self.location = chunk.compute_end_location(self.location);
        } else if result.is_ok() && options.ending == Ending::Terminated && self.needs_terminator {
            output.push(terminator);
        }
        self.scratch = scratch;
        result
    }

    /// Converts `chunk` into `output`, and validates an encoder's input or a decoder's output as UTF-8.
    fn run_codec(&mut self, mut chunk: &[u8], is_last: bool, output: &mut Vec<u8>) -> ChunkProblems {
        let Options { binary, strict, charset, .. } = self.options;
        let is_decoding = self.options.is_decoding();
        let mut problems = ChunkProblems::new(strict && is_decoding);
        let is_utf8 = charset == Charset::UTF_8;
        if !is_decoding
            && (!binary || !is_utf8)
            && let Err(error) = simdutf8::compat::from_utf8(chunk)
        {
            chunk = &chunk[..error.valid_up_to()];
            problems.report_error(chunk.len(), Problem::NotText);
        }

        let start = output.len();
        self.codec.convert(chunk, is_last, output, &mut problems);
        // A legacy charset's decoder validates its own input.
        if is_decoding && is_utf8 && !binary && (strict || !self.has_warned) {
            not_utf8::check_utf8(chunk, &output[start..], &self.options, &mut problems);
        }
        problems
    }

    /// Converts the offsets of `problems` in `chunk` to locations in the stream, and returns the fatal error, if any.
    fn locate_problems(&mut self, problems: ChunkProblems, chunk: &NormalizedChunk) -> Result<(), Fault> {
        let NormalizedChunk { text, line_ends, .. } = *chunk;
        let ChunkProblems { error, warning, value_errors, .. } = problems;
        let error_offset = error.as_ref().map_or(text.len(), |(offset, _)| *offset);
        self.value_errors.clear();
        let mut location = self.location;
        let mut previous_offset = 0;
        for (offset, problem) in value_errors.into_iter().take_while(|(offset, _)| *offset < error_offset) {
            location = location.advance_over(&text[previous_offset..offset], line_ends);
            previous_offset = offset;
            self.value_errors.push(Fault { place: location, problem });
        }

        let locate =
            |(offset, problem)| Fault { place: self.location.advance_over(&text[..offset], line_ends), problem };
        if warning.is_some() && !self.has_warned {
            self.warning = warning.map(locate);
            self.has_warned = true;
        }
        error.map_or(Ok(()), |error| Err(locate(error)))
    }
}
