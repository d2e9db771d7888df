//! The lint rules for URLs. Each rule has a module, and [`Linter`] applies them at every layer.

mod authority;
mod characters;
mod checker;
mod double_encoding;
mod entity;
mod escapes;
mod finding;
mod mojibake;
mod plus;
mod report;
mod unencoded;

pub(crate) use self::checker::Linter;
pub use self::{
    characters::check_text,
    checker::apply,
    finding::{Finding, Kind, Severity},
};
