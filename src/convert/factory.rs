//! Creates the codec for a set of options.

use super::{
    Charset, Direction, Options, legacy,
    pass::{ChunkProblems, Codec, PerValueCodec},
    repeat::{BatchedDecoder, RepeatingCharsetDecoder, RepeatingDecoder},
    whole_url,
};
use crate::codec::{self, mode::Mode};

pub(super) fn create_codec(options: &Options) -> Box<dyn Codec> {
    match options.direction {
        Direction::Encode => create_encoder(options),
        Direction::Decode if options.repeat => create_repeating_decoder(options),
        Direction::Decode => create_decoder(options),
    }
}

fn create_encoder(options: &Options) -> Box<dyn Codec> {
    let Options { mode, charset, .. } = *options;
    if mode.is_whole_url() {
        Box::new(create_per_value_codec(whole_url::UrlEncoder::new(options), options))
    } else if charset == Charset::UTF_8 {
        Box::new(Escaper(options.framed_mode()))
    } else if charset.0.is_ascii_compatible() {
        Box::new(legacy::CharsetEncoder::new(charset, options.framed_mode()))
    } else {
        Box::new(create_per_value_codec(legacy::CharsetEncoder::new(charset, mode), options))
    }
}

fn create_decoder(options: &Options) -> Box<dyn Codec> {
    if options.mode.is_whole_url() {
        Box::new(create_per_value_codec(whole_url::UrlDecoder::new(options), options))
    } else if options.charset == Charset::UTF_8 {
        Box::new(Unescaper(options.framed_mode()))
    } else {
        Box::new(legacy::CharsetDecoder::new(options))
    }
}

fn create_repeating_decoder(options: &Options) -> Box<dyn Codec> {
    if options.charset != Charset::UTF_8 {
        let decoder = RepeatingCharsetDecoder { mode: options.framed_mode(), charset_decoder: create_decoder(options) };
        return Box::new(create_per_value_codec(decoder, options));
    }
    let mut inner_options = *options;
    inner_options.mode.is_plus_space = false;
    let decoder = RepeatingDecoder::new(create_decoder(options), create_decoder(&inner_options));
    Box::new(BatchedDecoder(create_per_value_codec(decoder, options)))
}

fn create_per_value_codec<C>(codec: C, options: &Options) -> PerValueCodec<C> {
    PerValueCodec { codec, separators: options.separator_bytes(), is_limited: options.requires_whole_values() }
}

struct Escaper(Mode);

impl Codec for Escaper {
    fn convert(&mut self, text: &[u8], _: bool, output: &mut Vec<u8>, _: &mut ChunkProblems) {
        codec::encode(text, &self.0, output);
    }
}

struct Unescaper(Mode);

impl Codec for Unescaper {
    fn convert(&mut self, text: &[u8], _: bool, output: &mut Vec<u8>, problems: &mut ChunkProblems) {
        if !problems.is_strict {
            codec::decode(text, &self.0, output);
        } else if codec::decode_and_detect_stray_percent(text, &self.0, output) {
            problems.check_stray_percents(text, &self.0);
        }
    }
}
