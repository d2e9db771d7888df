//! Streaming conversion with framing, charsets, repeated decoding and validation.

mod charset;
mod error;
mod factory;
mod legacy;
mod line_endings;
mod not_utf8;
mod options;
mod pass;
mod repeat;
mod split_point;
mod stream;
mod whole_url;

#[cfg(feature = "app")]
pub(crate) use self::not_utf8::find_last_host;
pub(crate) use self::whole_url::convert_urls;
pub use self::{
    charset::{Charset, UnknownCharset},
    error::{Fault, Place, Problem},
    options::{Direction, Ending, Framing, Options},
    stream::{Converted, Converter, convert},
};
