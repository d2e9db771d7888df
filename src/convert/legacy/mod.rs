//! Streaming codecs for escaped bytes in a legacy charset.

mod byte_decoder;
mod decoder;
mod encoder;

pub(super) use self::{
    decoder::CharsetDecoder,
    encoder::{CharsetEncoder, RunModes},
};
