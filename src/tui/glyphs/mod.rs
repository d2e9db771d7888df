//! Splits text into the glyphs and rows that the screen shows.

pub mod glyph;
pub mod wrap;
