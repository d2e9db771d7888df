//! Byte-exact percent-encoding, with SIMD instructions selected at run time.
//!
//! ```
//! use urlix::Mode;
//!
//! assert_eq!(urlix::encode("Preis: 5€ & mehr", Mode::RFC3986), "Preis%3A%205%E2%82%AC%20%26%20mehr");
//! assert_eq!(*urlix::decode("green+tea", Mode::FORM), *b"green tea");
//! ```
//!
//! The library does no I/O. Use it with `default-features = false`, and name the features that you need.
//!
//! | Feature | Provides |
//! |---|---|
//! | none | [`Mode`], [`encode`], [`decode`], [`decode_utf8`], [`display`] and [`form`]. It depends only on `fearless_simd` and `memchr`. |
//! | `url` | `Mode::URL`, `Charset`, and the modules for whole URLs, their findings and streams. |
//! | `app` (default) | The `urlix` program, with its terminal, clipboard and argument crates. |
#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Some helpers are only used with more features enabled. The `app` build still reports those that are never used.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

mod codec;
pub mod form;
mod value;

pub use codec::mode::Mode;
pub use codec::modes::UnknownMode;
pub use value::{Encoded, decode, decode_into, decode_utf8, decode_utf8_lossy, display, encode, encode_into};

#[cfg(feature = "url")]
pub mod convert;
#[cfg(feature = "url")]
pub mod findings;
#[cfg(feature = "url")]
mod formats;
#[cfg(feature = "url")]
mod layer;
#[cfg(feature = "url")]
mod ops;
#[cfg(feature = "url")]
mod record;
#[cfg(feature = "url")]
mod text;
#[cfg(feature = "url")]
mod uri;
#[cfg(feature = "url")]
pub mod url;
#[cfg(feature = "url")]
mod walk;

#[cfg(feature = "url")]
pub use convert::{Charset, UnknownCharset};

// The program's own modules. They are public only for its binary, tests and benchmarks.
#[cfg(feature = "app")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "app")]
mod display;
#[cfg(feature = "app")]
mod platform;

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod tui;

#[cfg(feature = "app")]
#[doc(hidden)]
pub use ops::reference::build_name_index as prepare_search;
