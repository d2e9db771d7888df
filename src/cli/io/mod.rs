//! Input from a file or standard input, and output to standard output and standard error.

pub mod chunks;
mod live;
pub mod messages;
pub mod ordered_writer;
pub mod output;
mod single_value;
mod source;
mod transcode;

pub use self::{
    single_value::{SingleValueArgs, read_text},
    source::{CHUNK_SIZE, Input, reject_compressed_input},
};
