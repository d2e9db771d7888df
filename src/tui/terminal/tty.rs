//! The terminal device. The interface draws on it directly, so that standard output carries only the result.

use std::{
    fs::File,
    io::{self, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crossterm::{
    cursor::Show,
    event::{DisableBracketedPaste, EnableBracketedPaste},
    execute,
    terminal::{
        DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
    },
};

use crate::{display, platform};

/// A shared handle, so that the signal thread can restore the terminal while the loop is busy.
#[derive(Clone)]
pub struct Tty(Arc<Mutex<Device>>);

struct Device {
    file: File,
    ownership: Ownership,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ownership {
    Released,
    Acquired,
    /// Released while the process is stopped, and acquired again when it continues.
    Suspended,
}

impl Tty {
    pub fn open() -> Result<Self, &'static str> {
        let file = platform::open_terminal()
            .map_err(|_| "there is no terminal to draw on; use `urlix encode` or `urlix decode`")?;
        if display::is_dumb_terminal() {
            return Err("this terminal (TERM=dumb) cannot draw a screen; use `urlix encode` or `urlix decode`");
        }
        Ok(Self(Arc::new(Mutex::new(Device { file, ownership: Ownership::Released }))))
    }

    fn lock_device(&self) -> MutexGuard<'_, Device> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn acquire(&self) -> io::Result<()> {
        self.lock_device().acquire()
    }

    pub(super) fn restore(&self) {
        self.lock_device().release(Ownership::Released);
    }

    pub(super) fn suspend(&self) {
        self.lock_device().release(Ownership::Suspended);
    }

    /// Acquires the terminal again after a stop signal, unless the interface has closed since.
    pub(super) fn resume(&self) -> io::Result<()> {
        let mut device = self.lock_device();
        if device.ownership == Ownership::Released { Ok(()) } else { device.acquire() }
    }

    /// Prints a line on the normal screen, after the terminal has been restored.
    pub(super) fn print_line(&self, text: &str) {
        _ = writeln!(&self.lock_device().file, "{text}");
    }
}

impl Device {
    fn acquire(&mut self) -> io::Result<()> {
        self.ownership = Ownership::Acquired;
        // After a stop signal the shell has reset the terminal, but crossterm still records it as raw.
        disable_raw_mode()?;
        enable_raw_mode()?;
        // With line wrapping disabled, an unexpectedly wide symbol cannot overflow into the next row.
        execute!(&self.file, EnterAlternateScreen, DisableLineWrap, EnableBracketedPaste)
    }

    /// Restores the terminal and sets the ownership to `next`. Errors are ignored: they mean that the terminal is
    /// closed.
    fn release(&mut self, next: Ownership) {
        if self.ownership == Ownership::Acquired {
            _ = execute!(&self.file, DisableBracketedPaste, EnableLineWrap, LeaveAlternateScreen, Show);
            _ = disable_raw_mode();
        }
        if self.ownership != Ownership::Released {
            self.ownership = next;
        }
    }
}

/// Output is discarded once the terminal has been restored, so that a late frame cannot overwrite the shell's screen.
impl Write for Tty {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut device = self.lock_device();
        if device.ownership == Ownership::Acquired {
            device.file.write_all(bytes)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
