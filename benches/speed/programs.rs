//! Timing a program that reads a file.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tempfile::TempDir;

use crate::{measure_min_time, print_heading};

pub const BINARY: &str = env!("CARGO_BIN_EXE_urlix");

/// Returns the minimum time of `run_count` runs of `program` with `arguments`, with the file `input` as stdin. Stdout
/// is /dev/zero, because grep stops at its first match when it writes to /dev/null.
pub fn time_program(run_count: usize, program: &str, arguments: &[&str], input: &Path) -> f64 {
    measure_min_time(run_count, || {
        let input = File::open(input).expect("the input was written");
        let sink = File::create("/dev/zero").expect("failed to open /dev/zero");
        let status = Command::new(program)
            .args(arguments)
            .env("LC_ALL", "C")
            .stdin(input)
            .stdout(sink)
            .stderr(Stdio::null())
            .status();
        assert!(status.is_ok_and(|status| matches!(status.code(), Some(0 | 1))), "{program} {arguments:?} failed");
    })
}

pub fn time_urlix(run_count: usize, arguments: &str, input: &Path) -> f64 {
    time_program(run_count, BINARY, &arguments.split(' ').collect::<Vec<_>>(), input)
}

pub fn write_input(directory: &TempDir, text: &str) -> PathBuf {
    let path = directory.path().join("input");
    fs::write(&path, text).expect("failed to write the input file");
    path
}

pub fn has_peers(peers: &[&str]) -> bool {
    let missing = peers.iter().find(|peer| Command::new(peer).arg("--version").output().is_err());
    missing.inspect(|peer| print_heading(&format!("Skipping a benchmark group: {peer} is not installed."))).is_none()
}

pub fn create_temp_directory() -> TempDir {
    TempDir::new().expect("failed to create a temporary directory")
}
