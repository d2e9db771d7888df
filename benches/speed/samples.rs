//! Files to time. Set `LOG` and `HAR` to the paths of a real access log and HAR file, or they are generated. Set
//! `SYSTEM_LOGS` to a directory of other logs.

use std::{env, fs, path::PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::inputs;

const COLUMNS: [&str; 8] = ["client", "time", "method", "url", "status", "size", "referrer", "agent"];

fn read_sample_file(variable: &str) -> Option<String> {
    env::var_os(variable).map(|path| fs::read_to_string(path).expect("the variable names a file of UTF-8"))
}

/// A log in the combined format.
pub fn load_log() -> String {
    read_sample_file("LOG").unwrap_or_else(|| inputs::generate_lines(inputs::generate_log_line, 2_500_000))
}

pub fn list_system_logs() -> Option<Vec<PathBuf>> {
    let entries = fs::read_dir(env::var_os("SYSTEM_LOGS")?).expect("SYSTEM_LOGS names a directory");
    Some(entries.flatten().map(|entry| entry.path()).collect())
}

/// Repeats `text` the whole number of times that is closest to 100 MB.
pub fn repeat_to_100_mb(text: &str) -> String {
    text.repeat((100e6 / text.len() as f64).round().max(1.0) as usize)
}

/// Returns the values for [`COLUMNS`], or `None` if `line` lacks one.
fn parse_log_fields(line: &str) -> Option<[&str; 8]> {
    let [start, request, result, referrer, _, agent, _] = line.split('"').collect::<Vec<_>>()[..] else { return None };
    let (method, target) = request.rsplit_once(' ')?.0.split_once(' ')?;
    let (status, size) = result.trim().split_once(' ')?;
    Some([start.split(' ').next()?, start.split(['[', ']']).nth(1)?, method, target, status, size, referrer, agent])
}

pub fn convert_to_json_lines(log: &str) -> String {
    let format_line = |fields: [&str; 8]| {
        let format_member = |(key, text): (&str, &str)| {
            format!("\"{key}\":{}", text.parse::<u64>().map_or_else(|_| json!(text), Value::from))
        };
        format!("{{{}}}\n", COLUMNS.into_iter().zip(fields).map(format_member).collect::<Vec<_>>().join(","))
    };
    log.lines().filter_map(parse_log_fields).map(format_line).collect()
}

pub fn convert_to_csv(log: &str) -> String {
    let mut table = csv::Writer::from_writer(Vec::new());
    for row in [COLUMNS].into_iter().chain(log.lines().filter_map(parse_log_fields)) {
        table.write_record(row).expect("writing to a Vec cannot fail");
    }
    String::from_utf8(table.into_inner().expect("writing to a Vec cannot fail")).expect("the log is UTF-8")
}

pub fn load_har() -> String {
    read_sample_file("HAR").unwrap_or_else(|| generate_har(&mut inputs::create_rng(), 300))
}

pub fn generate_har(rng: &mut Rng, entry_count: usize) -> String {
    let entries: Vec<_> = (0..entry_count).map(|_| inputs::generate_har_entry(rng)).collect();
    format!("{:#}\n", json!({ "log": { "version": "1.2", "entries": entries } }))
}

/// The HAR file with its entries repeated to about 100 MB.
pub fn repeat_har_entries(har: &str) -> String {
    let mut document: Value = serde_json::from_str(har).expect("a HAR file is JSON");
    let copies = 100_000_000 / format!("{document:#}").len();
    let entries = document["log"]["entries"].as_array_mut().expect("a HAR file has entries");
    *entries = entries.iter().cycle().take(entries.len() * copies.max(1)).cloned().collect();
    format!("{document:#}\n")
}
