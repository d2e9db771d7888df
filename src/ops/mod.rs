//! The operations behind the commands, built on `walk` and on data tables.

pub(crate) mod annotations;
pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod clean;
#[cfg(feature = "app")]
pub(crate) mod compare;
pub(crate) mod diff;
mod domains;
mod punctuation;
pub(crate) mod redact;
pub(crate) mod redirectors;
#[cfg(feature = "app")]
pub(crate) mod reference;
pub(crate) mod resolve;
