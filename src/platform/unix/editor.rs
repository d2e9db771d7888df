//! The file and the process of an external editor.

use std::{
    ffi::{OsStr, OsString},
    fs::{File, Permissions},
    io,
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::Path,
    process::{Child, Command},
};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

pub const DEFAULT_EDITOR: &str = "vi";

pub fn create_private_directory() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("urlix-").permissions(Permissions::from_mode(0o700)).tempdir()
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// Starts `command` on the terminal device. As in git, `command` is shell code, and `path` is passed as an argument.
pub fn spawn_editor(command: &OsStr, path: &Path, can_suspend: bool) -> io::Result<Child> {
    let prelude = if can_suspend { "" } else { "trap '' TSTP; " };
    let script = OsString::from_iter([OsStr::new(prelude), command, OsStr::new(" \"$@\"")]);
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(script).arg("sh").arg(path);
    shell.stdin(super::open_terminal()?).stdout(super::open_terminal()?).stderr(super::open_terminal()?).spawn()
}

pub fn terminate_process(process_id: u32) {
    if let Some(process_id) = Pid::from_raw(process_id.cast_signed()) {
        _ = kill_process(process_id, Signal::TERM);
    }
}
