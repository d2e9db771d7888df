//! Streaming, memory use, size limits and I/O errors of the commands.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
};

use crate::command::{BINARY, run_bash, run_urlix, unpack_output};

fn spawn_urlix(args: &[&str]) -> Child {
    Command::new(BINARY).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
fn each_line_is_flushed_before_next_read() {
    for (args, line, result) in [
        (&["decode", "-l"][..], "a%20b\r\n", "a b\n"),
        (&["decode"], "a%20b\n", "a b\n"),
        (&["encode", "-m", "url"], "/a b\n", "/a%20b\n"),
        (&["get", "query:a"], "?a=1\n", "1\n"),
    ] {
        let mut child = spawn_urlix(args);
        let mut results = BufReader::new(child.stdout.take().unwrap());
        for _ in 0..2 {
            let mut actual = String::new();
            child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
            results.read_line(&mut actual).unwrap();
            assert_eq!(actual, result);
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn redacting_many_values_uses_bounded_memory() {
    let mut child = spawn_urlix(&["redact", "--all"]);
    writeln!(child.stdin.as_mut().unwrap(), "https://a.example/?{}", "a=1&".repeat(500_000)).unwrap();
    let mut stdout = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut stdout).unwrap();
    assert_eq!(stdout.matches("a=REDACTED&").count(), 500_000);
    assert!(crate::command::read_peak_memory(child.id()) < 120 << 20);
    assert!(child.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn unterminated_line_uses_bounded_memory() {
    for args in [&["encode", "-l"][..], &["decode"], &["decode", "--charset", "sjis"]] {
        let mut child = spawn_urlix(args);
        let mut results = child.stdout.take().unwrap();
        let reader = std::thread::spawn(move || std::io::copy(&mut results, &mut std::io::sink()).unwrap());
        let chunk = format!("{}%41 é", "x".repeat(200)).repeat(5000);
        (0..40).for_each(|_| child.stdin.as_mut().unwrap().write_all(chunk.as_bytes()).unwrap());
        assert!(crate::command::read_peak_memory(child.id()) < 16 << 20);
        assert!(child.wait().unwrap().success());
        assert!(reader.join().unwrap() > 40_000_000);
    }
}

#[test]
fn large_file_and_pipe_give_same_output() {
    let directory = tempfile::TempDir::new().unwrap();
    let path = directory.path().join("input");
    let lines = "https://a.example/gr%C3%BCn +é?a=%2541\r\n\n".repeat(30_000);
    let long_line = "%C3%BC é".repeat(150_000);
    for middle in [&b""[..], b"%FC", b"%", b"\xFF", b"\0", "//xn--é.example".as_bytes()] {
        let input = [lines.as_bytes(), long_line.as_bytes(), middle, b"\n", middle, b"\r", lines.as_bytes()].concat();
        std::fs::write(&path, &input).unwrap();
        for args in
            ["encode", "encode -ln", "encode -0", "encode -m url", "decode", "decode -l --strict", "decode -l --repeat"]
        {
            let args: Vec<_> = args.split(' ').collect();
            let piped = run_urlix(&args, &input);
            let from_file = run_urlix(&[&args, &["-f", path.to_str().unwrap()][..]].concat(), "");
            let context = format!("{args:?} with {}", middle.escape_ascii());
            // How much of an invalid value is printed depends on the chunk boundaries.
            let compared_len = if piped.status.success() { usize::MAX } else { lines.len() / 2 };
            assert!(from_file.stdout.iter().take(compared_len).eq(piped.stdout.iter().take(compared_len)), "{context}");
            assert_eq!((from_file.stderr, from_file.status), (piped.stderr, piped.status), "{context}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn large_file_converts_when_thread_spawn_fails() {
    let script = "f=$(mktemp); yes 'a b' | head -n 500000 >$f; RUST_MIN_STACK=99999999999999 urlix encode -lf $f | uniq -c; rm $f";
    assert_eq!(run_bash(script), (" 500000 a%20b\n".into(), String::new(), 0));
}

#[test]
fn broken_pipe_prints_no_error() {
    let script = "yes 'a b' | urlix encode -l | head -1; echo ${PIPESTATUS[1]}";
    assert_eq!(run_bash(script), ("a%20b\n0\n".into(), String::new(), 0));
}

#[test]
#[cfg(target_os = "linux")]
fn full_disk_exits_with_status_2() {
    for command in ["encode a", "table", "get host a.example", "man"] {
        let (_, message, status) = run_bash(&format!("urlix {command} >/dev/full"));
        assert!(message.contains("No space left") && status == 2, "{command}: {message}");
    }
}

#[test]
fn oversized_url_is_reported_and_copied_unchanged() {
    let long = format!("?a={}", "x".repeat(17 << 20));
    let (stdout, message, status) = unpack_output(run_urlix(&["set", "query:a", "2"], format!("?a=1\n{long}\n?a=3\n")));
    assert!(stdout == format!("?a=2\n{long}\n?a=2\n"));
    assert_eq!((message.as_str(), status), ("urlix: line 2: this line is longer than the limit of 16 MiB\n", 1));
}

#[test]
fn oversized_value_is_rejected_before_eof() {
    for args in [&["encode", "-m", "url"][..], &["decode", "--repeat"], &["compare"]] {
        let mut child = Command::new(BINARY).args(args).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let write_result = std::io::copy(&mut std::io::repeat(b'a').take(64 << 20), child.stdin.as_mut().unwrap());
        let (_, message, status) = unpack_output(child.wait_with_output().unwrap());
        assert!(write_result.is_err() && message.contains("16 MiB") && status == 1, "{args:?}: {message}");
    }
}

#[test]
fn commands_handle_100_000_parameters() {
    let url: String = (0..100_000).map(|n| format!("&k=%2F%3Fa%3D{n}")).collect();
    assert_eq!(unpack_output(run_urlix(&["get", "query:k@100000/query:a"], &url)).0, "99999\n");
    assert_eq!(unpack_output(run_urlix(&["remove", "query:k/query:a"], &url)).0, "&k=%2F".repeat(100_000) + "\n");
    assert_eq!(unpack_output(run_urlix(&["inspect"], &url)).0.lines().count(), 200_001);
    assert_eq!(unpack_output(run_urlix(&["check"], &url)), (String::new(), String::new(), 0));
}

#[test]
fn json_output_is_valid_for_control_and_non_utf8_bytes() {
    let url = "https://a.example/%1B%FC\"\\?k%00=%7B%22a%22%3A%5B1%5D%7D&f#%E2%80%AE";
    for args in [
        &["inspect", "--json", url][..],
        &["check", "--json", url],
        &["compare", "-d", "--json", url],
        &["table", "--json"],
    ] {
        let stdout = String::from_utf8(run_urlix(args, "").stdout).unwrap();
        assert!(!stdout.is_empty() && !stdout.contains(['\x1B', '\u{202E}', '\u{9B}']));
        assert!(stdout.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()), "{stdout}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn tui_without_terminal_suggests_encode() {
    let (stdout, message, status) = run_bash("setsid --wait urlix a");
    assert!(stdout.is_empty() && message.contains("urlix encode") && status == 2, "{message}");
}
