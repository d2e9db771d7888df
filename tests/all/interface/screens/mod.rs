//! Rendering tests, with one module per view or feature.

mod automatic_mode;
mod convert;
mod decoded;
mod diff;
mod direction;
mod editing;
mod encoders;
mod header_and_key_bar;
mod help;
mod keys;
mod limits;
mod list;
mod long_values;
mod menu;
mod parity;
mod random_events;
pub mod screen;
mod selection;
mod snapshots;
mod structure;
mod table;
mod workflows;
