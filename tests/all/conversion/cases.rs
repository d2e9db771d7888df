//! Command lines of `encode`, `decode` and `compare`, each with its expected output.

use std::process::Command;

use serde_json::Value;

use crate::{
    cases::run_cases,
    command::{run_urlix, run_with_stdin},
};

#[test]
fn mode_cases_pass() {
    run_cases(include_str!("../../cases/modes.jsonl"));
}

#[test]
fn pipe_cases_pass() {
    run_cases(include_str!("../../cases/pipes.jsonl"));
}

#[test]
fn charset_and_line_cases_pass() {
    run_cases(include_str!("../../cases/charsets_and_lines.jsonl"));
}

#[test]
#[ignore = "needs Java"]
fn legacy_charsets_match_java() {
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("Encode.java");
    let program = r#"class Encode { public static void main(String[] charset) throws Exception {
        for (String line : new String(System.in.readAllBytes(), "UTF-8").split("\n"))
            System.out.print(java.net.URLEncoder.encode(line, charset[0]) + "\n");
    } }"#;
    std::fs::write(&source, program).unwrap();
    let characters: Vec<char> = "aZ0 *-./%+=カメラう日本表猫".chars().collect();
    let mut rng = fastrand::Rng::with_seed(5);
    let mut format_line = || (0..12).map(|_| rng.choice(&characters).unwrap()).chain(&['\n']).collect::<String>();
    let text: String = (0..300).map(|_| format_line()).collect();
    for charset in ["Shift_JIS", "EUC-JP", "ISO-2022-JP", "GBK", "UTF-16BE"] {
        let expected = run_with_stdin(Command::new("java").arg(&source).arg(charset), text.as_bytes()).stdout;
        let run =
            |direction, input| run_urlix(&[direction, "-l", "-m", "java-urlencoder", "--charset", charset], input);
        assert!(run("encode", text.as_bytes()).stdout == expected, "{charset}");
        assert!(run("decode", &expected).stdout == text.as_bytes(), "{charset}");
    }
}

/// Buffering the results of all modes at once would take about 60 times the input size.
#[test]
#[cfg(target_os = "linux")]
fn compare_buffers_one_result_at_a_time() {
    use std::{
        io::{BufRead, BufReader, Read},
        process::Stdio,
    };

    let text = (' '..='~').chain(std::iter::repeat_n('猫', 1 << 20)).collect::<String>();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    for flags in [&["-f"][..], &["--json", "-f"]] {
        let mut command = Command::new(crate::command::BINARY);
        let mut child = command.arg("compare").args(flags).arg(file.path()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let prefix_len = 45 * text.len() as u64;
        assert_eq!(std::io::copy(&mut stdout.by_ref().take(prefix_len), &mut std::io::sink()).unwrap(), prefix_len);
        assert!(crate::command::read_peak_memory(child.id()) < 30 * text.len(), "{flags:?}");
        while stdout.skip_until(b'\n').unwrap() > 0 {}
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn dialects_match_recorded_output() {
    let measured: Value = serde_json::from_str(include_str!("../../cases/dialects.json")).unwrap();
    let printable: String = (' '..='~').collect();
    for (name, expected) in measured.as_object().unwrap() {
        let mode = name.parse().unwrap();
        assert_eq!(urlix::encode(&printable, mode), expected["printable_ascii"].as_str().unwrap());
        assert_eq!(urlix::decode(expected["printable_ascii"].as_str().unwrap(), mode), printable.as_bytes());
        assert_eq!(urlix::encode("é", mode), expected["e_acute"].as_str().unwrap());
    }
}
