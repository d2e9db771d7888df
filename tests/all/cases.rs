//! The command lines in `tests/cases`, each with its expected output.

use std::process::Output;

use serde::Deserialize;

use crate::command::run_urlix;

#[derive(Deserialize)]
#[serde(untagged)]
enum ExpectedStatus {
    One(i32),
    Any(Vec<i32>),
}

/// One line of a case file. The substrings in the `_has` and `_lacks` fields are compared case-insensitively.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    about: String,
    args: Vec<String>,
    stdin: Option<String>,
    stdin_hex: Option<String>,
    stdout: Option<String>,
    stdout_hex: Option<String>,
    status: Option<ExpectedStatus>,
    stdout_has: Vec<String>,
    stdout_lacks: Vec<String>,
    stderr_has: Vec<String>,
    quiet: bool,
}

/// Returns the bytes of a field that is given either as `text` or as `hex`.
fn decode_field(text: &Option<String>, hex: &Option<String>) -> Option<Vec<u8>> {
    let Some(hex) = hex else { return text.clone().map(Vec::from) };
    Some((0..hex.len()).step_by(2).map(|offset| u8::from_str_radix(&hex[offset..offset + 2], 16).unwrap()).collect())
}

fn contains_ignoring_case(stream: &[u8], substring: &str) -> bool {
    String::from_utf8_lossy(stream).to_lowercase().contains(&substring.to_lowercase())
}

impl Case {
    fn accepts_status(&self, code: i32) -> bool {
        match &self.status {
            None => code == 0,
            Some(ExpectedStatus::One(expected)) => code == *expected,
            Some(ExpectedStatus::Any(expected)) => expected.contains(&code),
        }
    }

    /// Returns the name of the first field that `output` does not satisfy.
    fn find_mismatch(&self, output: &Output) -> Option<&'static str> {
        let expected_stdout = decode_field(&self.stdout, &self.stdout_hex);
        let is_in_stdout = |substring: &String| contains_ignoring_case(&output.stdout, substring);
        let checks = [
            ("status", output.status.code().is_some_and(|code| self.accepts_status(code))),
            ("stdout", expected_stdout.is_none_or(|expected| expected == output.stdout)),
            ("stdout_has", self.stdout_has.iter().all(is_in_stdout)),
            ("stdout_lacks", !self.stdout_lacks.iter().any(is_in_stdout)),
            ("stderr_has", self.stderr_has.iter().all(|substring| contains_ignoring_case(&output.stderr, substring))),
            ("quiet", !self.quiet || output.stderr.is_empty()),
        ];
        checks.into_iter().find(|(_, is_satisfied)| !is_satisfied).map(|(field, _)| field)
    }

    fn run(&self) -> Result<(), String> {
        let args: Vec<_> = self.args.iter().map(String::as_str).collect();
        let output = run_urlix(&args, decode_field(&self.stdin, &self.stdin_hex).unwrap_or_default());
        match self.find_mismatch(&output) {
            Some(field) => Err(format!("{}: `{field}` does not match for {args:?}\n    {output:?}", self.about)),
            None => Ok(()),
        }
    }
}

/// Runs each case of the JSON Lines text `cases`, and reports all failures together.
pub fn run_cases(cases: &str) {
    assert!(cases.lines().count() > 10, "the case file is truncated");
    let run_line = |line| serde_json::from_str::<Case>(line).expect(line).run();
    let failures: Vec<_> = cases.lines().map(run_line).filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn url_cases_pass() {
    run_cases(include_str!("../cases/urls.jsonl"));
}

#[test]
fn finding_cases_pass() {
    run_cases(include_str!("../cases/findings.jsonl"));
}

#[test]
fn semantic_cases_pass() {
    run_cases(include_str!("../cases/meaning.jsonl"));
}

#[test]
fn text_cases_pass() {
    run_cases(include_str!("../cases/text.jsonl"));
}

#[test]
fn workflow_cases_pass() {
    run_cases(include_str!("../cases/jobs.jsonl"));
}

#[test]
fn secret_cases_pass() {
    run_cases(include_str!("../cases/secrets.jsonl"));
}

#[test]
fn record_cases_pass() {
    run_cases(include_str!("../cases/records.jsonl"));
}

#[test]
fn detection_cases_pass() {
    run_cases(include_str!("../cases/detection.jsonl"));
}

#[test]
fn request_cases_pass() {
    run_cases(include_str!("../cases/requests.jsonl"));
}
