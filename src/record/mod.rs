//! Detects an input's format, and splits the input into records.

mod detect;
mod format;
mod reader;
mod sample;
mod span;

#[cfg(feature = "app")]
pub(crate) use self::{
    detect::{Detection, detect_format},
    reader::InputState,
    sample::measure_sample,
};
pub(crate) use self::{
    format::{Format, FormatHints, FormatOverride},
    reader::{MAX_JSON_LEN, Reader},
    span::{Record, RecordError, RecordSpan, Syntax},
};
