//! Platform-specific code. The `unix` and `windows` modules export the same names.

mod signal;
mod stdio;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;
pub use self::{
    signal::Signal,
    stdio::{duplicate_stdin, duplicate_stdout},
};
