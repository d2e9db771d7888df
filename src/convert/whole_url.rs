//! The codecs of mode `url`, which convert one URL at a time. As in a browser, the charset applies to the query.

use encoding_rs::ISO_2022_JP;

use super::{
    Charset, Direction, Options, Problem,
    legacy::{self, RunModes},
    not_utf8,
    pass::{ChunkProblems, Codec},
};
use crate::{
    codec::{self, mode::Mode, set::UNRESERVED, units},
    text::lines,
    uri::{
        Part, escape,
        url_line::{self, HostError},
    },
};

/// Converts each line of `input` into `output` without validation. Line endings become LF, except that decoding
/// preserves a lone CR.
pub(crate) fn convert_urls(input: &[u8], mode: &Mode, direction: Direction, output: &mut Vec<u8>) {
    for line in lines::iter_lines(input) {
        match direction {
            Direction::Encode => _ = url_line::encode(&input[line.text.clone()], mode, output),
            Direction::Decode => url_line::decode(&input[line.text.clone()], mode, output),
        }
        match (&input[line.text.end..line.end], direction) {
            (b"", _) => {}
            (b"\r", Direction::Decode) => output.push(b'\r'),
            _ => output.push(b'\n'),
        }
    }
}

pub(super) struct UrlEncoder {
    mode: Mode,
    charset: Charset,
    query_encoder: Option<legacy::CharsetEncoder>,
}

impl UrlEncoder {
    pub fn new(&Options { mode, charset, .. }: &Options) -> Self {
        Self {
            mode,
            charset,
            query_encoder: (charset != Charset::UTF_8).then(|| legacy::CharsetEncoder::new(charset, mode)),
        }
    }
}

impl Codec for UrlEncoder {
    fn convert(&mut self, url: &[u8], _: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        let result = match &mut self.query_encoder {
            None => url_line::encode(url, &self.mode, output),
            Some(encoder) => {
                url_line::encode_with(url, &self.mode, self.charset.0, output, |part, range, mode, output| {
                    let text = &url[range.clone()];
                    let (Part::Query, Ok(text)) = (part, str::from_utf8(text)) else {
                        return codec::escape(text, mode, output);
                    };
                    // A trail byte must not be mistaken for a delimiter or the start of an escape.
                    let modes = RunModes {
                        ascii_mode: *mode,
                        charset_mode: mode.with_safe_set(mode.safe_set.intersection(UNRESERVED)),
                    };
                    let is_ascii = |character: char| character.is_ascii();
                    if let Some((offset, character)) = encoder.encode_runs(text, is_ascii, modes, true, output) {
                        encoder.report_unmappable((range.start + offset, character), problems);
                    }
                })
            }
        };
        match result {
            Err(HostError::Invalid(offset)) => problems.report_value_error(offset, Problem::BadHost),
            Err(HostError::Ambiguous(offset)) => problems.report_value_error(offset, Problem::AmbiguousHost),
            Ok(()) => {}
        }
    }
}

pub(super) struct UrlDecoder {
    options: Options,
    charset_decoder: Option<legacy::CharsetDecoder>,
}

impl UrlDecoder {
    pub fn new(options: &Options) -> Self {
        let charset_decoder = (options.charset != Charset::UTF_8).then(|| legacy::CharsetDecoder::new(options));
        Self { options: Options { mode: options.framed_mode(), ..*options }, charset_decoder }
    }
}

impl Codec for UrlDecoder {
    fn convert(&mut self, url: &[u8], _: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        let Options { mode, charset, binary, .. } = self.options;
        problems.check_stray_percents(url, &mode);
        let Some(decoder) = &mut self.charset_decoder else {
            url_line::decode(url, &mode, output);
            // Escapes of invalid UTF-8 are preserved, so validating `output` would not detect them.
            if problems.is_strict && !binary {
                not_utf8::check_utf8(url, &codec::unescape_to_cow(url, &mode), &self.options, problems);
            }
            return;
        };
        let url_start = output.len();
        let mut is_valid = true;
        url_line::decode_with(url, &mode, charset.0, output, |part, range, mode, output| {
            let text = &url[range.clone()];
            if part != Part::Query && str::from_utf8(&codec::unescape_to_cow(text, mode)).is_ok() {
                return escape::unescape_readable(text, mode, output);
            }
            // After a stray `%`, a decoded hex digit could form an escape.
            let mode = if units::find_stray_percents(text).next().is_some() {
                mode.keeping(b"0123456789ABCDEFabcdef")
            } else {
                *mode
            };
            let start = output.len();
            if let Some(offset) = decoder.decode_url_component(text, &mode, output) {
                is_valid = false;
                problems.report_error_if_strict(range.start + offset, Problem::NotInCharset(charset, None));
                // The preserved escapes would change meaning without the shift sequences before them.
                if charset.0 == ISO_2022_JP {
                    output.truncate(start);
                    output.extend_from_slice(text);
                }
            }
        });
        // The charset does not apply to the host, so the output is also validated as UTF-8.
        if is_valid && !binary && str::from_utf8(&output[url_start..]).is_err() {
            problems.report_error_if_strict(0, Problem::NotInCharset(charset, None));
        }
    }
}
