//! Helpers that run the urlix binary.

use std::{
    io::Write,
    path::Path,
    process::{Command, Output, Stdio},
    thread,
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_urlix");

/// Returns `PATH` with the binary's directory prepended.
pub fn build_search_path() -> String {
    format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap())
}

pub fn run_with_stdin(command: &mut Command, input: &[u8]) -> Output {
    let piped = Stdio::piped;
    let mut child = command.stdin(piped()).stdout(piped()).stderr(piped()).spawn().expect("the program is installed");
    let mut stdin = child.stdin.take().unwrap();
    thread::scope(|scope| {
        scope.spawn(move || _ = stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

pub fn run_urlix(args: &[&str], input: impl AsRef<[u8]>) -> Output {
    run_with_stdin(Command::new(BINARY).args(args), input.as_ref())
}

/// Returns stdout, stderr and the exit status.
pub fn unpack_output(output: Output) -> (String, String, i32) {
    let decode = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (decode(&output.stdout), decode(&output.stderr), output.status.code().unwrap())
}

/// Runs urlix with `args` on `input`, asserts status 0 and an empty stderr, and returns stdout.
#[track_caller]
pub fn run_successfully(args: &[&str], input: &str) -> String {
    let (stdout, stderr, status) = unpack_output(run_urlix(args, input));
    assert_eq!((stderr.as_str(), status), ("", 0), "{args:?} on {input}");
    stdout
}

pub fn run_bash(script: &str) -> (String, String, i32) {
    unpack_output(run_with_stdin(Command::new("bash").args(["-c", script]).env("PATH", build_search_path()), b""))
}

/// Returns the peak resident set size of the running process `pid`, in bytes.
#[cfg(target_os = "linux")]
pub fn read_peak_memory(pid: u32) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    kibibytes.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
}
