//! Parses and escapes the components of a single URL, without parsing nested values.

mod authority;
pub(crate) mod backslash;
pub(crate) mod escape;
pub(crate) mod heuristics;
pub(crate) mod host;
pub(crate) mod keys;
mod nested;
mod parts;
pub(crate) mod placeholder;
pub(crate) mod properties;
pub(crate) mod quotes;
pub(crate) mod request_line;
pub(crate) mod scheme;
pub(crate) mod unencoded;
pub(crate) mod url_line;

pub(crate) use authority::find_last_at_sign_outside_values;
pub(crate) use nested::{is_key, is_url};
pub use parts::{Pair, Part, Parts, pairs};
pub(crate) use scheme::{SchemeFamily, has_data_scheme, is_absolute, is_base64_data};
