//! The standard streams as `File`s, without the buffers and locks of `Stdin` and `Stdout`.

use std::{fs::File, io};

pub fn duplicate_stdin() -> io::Result<File> {
    duplicate_stream(io::stdin())
}

pub fn duplicate_stdout() -> io::Result<File> {
    duplicate_stream(io::stdout())
}

#[cfg(unix)]
fn duplicate_stream(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
fn duplicate_stream(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}
