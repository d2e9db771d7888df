//! A wrapper of crossterm's backend that tolerates terminals whose character widths differ from Unicode's.

use std::io::{self, BufWriter};

use ratatui::{
    backend::{self, ClearType, CrosstermBackend, WindowSize},
    buffer::Cell,
    layout::{Position, Size},
};

use super::tty::Tty;

pub struct Backend(CrosstermBackend<BufWriter<Tty>>);

impl Backend {
    pub fn new(tty: Tty) -> Self {
        Self(CrosstermBackend::new(BufWriter::with_capacity(64 << 10, tty)))
    }
}

/// Returns whether `symbol` has the same width in every terminal: Latin, Greek, Cyrillic and box-drawing characters.
fn has_unambiguous_width(symbol: &str) -> bool {
    symbol.chars().all(|character| matches!(character, ..'\u{300}' | '\u{390}'..'\u{480}' | '─'..='╿'))
}

impl backend::Backend for Backend {
    type Error = io::Error;

    /// Repositions the cursor after each symbol of ambiguous width. Otherwise a terminal that draws the symbol wider or
    /// narrower would shift the rest of the row, and leave cells that no later frame clears.
    fn draw<'a, I: Iterator<Item = (u16, u16, &'a Cell)>>(&mut self, content: I) -> io::Result<()> {
        let cells: Vec<_> = content.collect();
        let mut runs = cells.split_inclusive(|(.., cell)| !has_unambiguous_width(cell.symbol()));
        runs.try_for_each(|run| self.0.draw(run.iter().copied()))
    }

    fn hide_cursor(&mut self) -> io::Result<()> {
        self.0.hide_cursor()
    }

    fn show_cursor(&mut self) -> io::Result<()> {
        self.0.show_cursor()
    }

    fn get_cursor_position(&mut self) -> io::Result<Position> {
        self.0.get_cursor_position()
    }

    fn set_cursor_position<P: Into<Position>>(&mut self, position: P) -> io::Result<()> {
        self.0.set_cursor_position(position)
    }

    fn clear(&mut self) -> io::Result<()> {
        self.0.clear()
    }

    fn clear_region(&mut self, region: ClearType) -> io::Result<()> {
        self.0.clear_region(region)
    }

    fn size(&self) -> io::Result<Size> {
        self.0.size()
    }

    fn window_size(&mut self) -> io::Result<WindowSize> {
        self.0.window_size()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
