//! Runs the interface on the alternate screen, and restores the terminal on success, error or panic.

use std::{
    io,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, OnceLock},
};

use ratatui::Terminal;

use super::{backend::Backend, tty::Tty};
use crate::{display, tui::app::App};

pub struct Screen {
    tty: Tty,
    terminal: Terminal<Backend>,
}

impl Screen {
    pub(crate) fn tty(&self) -> Tty {
        self.tty.clone()
    }

    pub fn draw(&mut self, app: &mut App) -> io::Result<()> {
        self.terminal.draw(|frame| {
            app.resize(frame.area());
            app.draw(frame);
        })?;
        Ok(())
    }

    /// Restores the terminal's original mode while `body` runs, then reacquires the terminal and repaints.
    pub fn run_suspended<T>(&mut self, body: impl FnOnce() -> T) -> io::Result<T> {
        self.tty.restore();
        let result = body();
        self.tty.acquire()?;
        self.repaint()?;
        Ok(result)
    }

    /// Redraws everything. `Terminal::clear` is avoided because it queries the cursor's position through standard
    /// output.
    pub(crate) fn repaint(&mut self) -> io::Result<()> {
        let area = self.terminal.get_frame().area();
        self.terminal.resize(area)
    }
}

/// Runs `body` on the alternate screen of `tty`. After a panic, prints the input of `app` so that it is not lost.
pub fn run_on_alternate_screen<T>(
    tty: Tty,
    app: &mut App,
    body: impl FnOnce(&mut Screen, &mut App) -> io::Result<T>,
) -> io::Result<T> {
    let terminal = Terminal::new(Backend::new(tty.clone()))?;
    let mut screen = Screen { tty, terminal };
    // Leaving the alternate screen would erase a panic message, so it is stored and reported afterwards.
    let first_panic = Arc::new(OnceLock::new());
    let hook_panic = first_panic.clone();
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| _ = hook_panic.set(panic.to_string())));
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        screen.tty.acquire()?;
        screen.repaint()?;
        body(&mut screen, app)
    }));
    panic::set_hook(previous_hook);
    screen.tty.restore();

    match (result, first_panic.get()) {
        (Ok(Ok(value)), _) => Ok(value),
        (Ok(Err(error)), None) => Err(error),
        (_, panic) => {
            screen
                .tty
                .print_line(&format!("The input was:\n{}", display::sanitize_for_terminal(app.input().as_bytes())));
            let panic = panic.map(|panic| panic.replace('\n', " ")).unwrap_or_default();
            Err(io::Error::other(format!("a bug stopped the interface: {panic}")))
        }
    }
}
