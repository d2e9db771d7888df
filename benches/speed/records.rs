//! Benchmarks the commands on logs, tables and requests against mawk, grep, sed, jaq and Miller.

use crate::{
    inputs, print_heading, print_row,
    programs::{create_temp_directory, has_peers, time_program, time_urlix, write_input},
    samples,
};

/// A program and its arguments.
type Peer<'a> = (&'a str, &'a [&'a str]);

const ROUND_COUNT: usize = 5;

const SECRET_KEYS: &str = "password|passwd|passphrase|passcode|secret|token|credential|signature|session|sessid|\
    authoriz|cookie|apikey|api_key|accesskey|privatekey|authkey|authcode|bearer|assertion|verifier|csrf|xsrf|pwd|otp|\
    jwt|hmac";

/// Prints the heading `kind`, then times each urlix command line in `comparisons` and its peer on `text`.
fn compare_with_peers(kind: &str, text: &str, comparisons: &[(&[&str], Peer)]) {
    print_heading(&format!("{kind}, {:.1} kB", text.len() as f64 / 1e3));
    let directory = create_temp_directory();
    let input = write_input(&directory, text);
    let run_count = (20_000_000 / text.len()).clamp(1, 10);
    for (commands, (peer, peer_arguments)) in comparisons {
        // The programs take turns, so that a busy period of the host does not favour one of them.
        let mut peer_seconds = f64::INFINITY;
        let mut our_seconds = vec![f64::INFINITY; commands.len()];
        for _ in 0..ROUND_COUNT {
            peer_seconds = peer_seconds.min(time_program(run_count, peer, peer_arguments, &input));
            for (seconds, arguments) in our_seconds.iter_mut().zip(*commands) {
                *seconds = seconds.min(time_urlix(run_count, arguments, &input));
            }
        }
        for (seconds, arguments) in our_seconds.into_iter().zip(*commands) {
            print_row(arguments, seconds, peer, peer_seconds);
        }
    }
}

/// Each input is timed at three sizes: one line, the sample, and the sample repeated.
pub fn bench_logs() {
    if !has_peers(&["mawk", "grep", "sed", "jaq", "mlr"]) {
        return;
    }
    let sample = samples::load_log();
    let mask = format!("s/(({SECRET_KEYS})=)[^& \"]*/\\1REDACTED/g");
    let sed: Peer = ("sed", &["-E", &mask]);
    bench_system_logs(sed);
    bench_format_detection(&sample);
    for log in [sample.split_inclusive('\n').take(1).collect(), sample.clone(), samples::repeat_to_100_mb(&sample)] {
        let selectors = ["get status url", "get method", "get url/query:*", "get header:user-agent"];
        compare_with_peers(
            "An access log",
            &log,
            &[
                (&selectors, ("mawk", &["{print $9,$7}"])),
                (&["extract"], ("grep", &["-oP", "https?://[^ \"]+"])),
                (&["extract"], ("grep", &["-oP", "https?://[^ \"]+|\"[A-Z]+ \\K/[^ \"]*"])),
                (&["redact", "clean", "check"], sed),
            ],
        );
        compare_with_peers(
            "The log as JSON lines",
            &samples::convert_to_json_lines(&log),
            &[(&["get .status"], ("jaq", &[".status"])), (&["redact"], sed)],
        );
        let miller: Peer = ("mlr", &["--csv", "cut", "-f", "url,referrer"]);
        compare_with_peers(
            "The log as CSV",
            &samples::convert_to_csv(&log),
            &[(&["extract"], miller), (&["redact"], sed)],
        );
    }
}

/// Times `redact` against `sed` on each file once, since repeated lines would hit its cache.
fn bench_system_logs((sed, sed_arguments): Peer) {
    let Some(paths) = samples::list_system_logs() else {
        return print_heading("Skipping the system logs: SYSTEM_LOGS is not set.");
    };
    print_heading(&format!("{} system logs, in total", paths.len()));
    let (mut our_seconds, mut sed_seconds) = (0.0, 0.0);
    for path in &paths {
        our_seconds += time_urlix(20, "redact", path);
        sed_seconds += time_program(20, sed, sed_arguments, path);
    }
    print_row("redact", our_seconds, sed, sed_seconds);
}

/// Detection reads the first 100 lines, so its share of the time is largest on an input of that length.
fn bench_format_detection(log: &str) {
    print_heading("Format detection, 100 lines");
    let directory = create_temp_directory();
    let log: String = log.split_inclusive('\n').take(100).collect();
    let rng = &mut inputs::create_rng();
    let list: String = (0..100).map(|_| inputs::generate_url(rng)).collect();
    let table = samples::convert_to_csv(&log);
    for (name, text, flag) in [("log", &log, "--text"), ("table", &table, "--csv"), ("list", &list, "--whole")] {
        let input = write_input(&directory, text);
        let baseline = time_urlix(200, &format!("extract {flag}"), &input);
        print_row(&format!("extract, a {name}"), time_urlix(200, "extract", &input), flag, baseline);
    }
}

pub fn bench_requests() {
    if !has_peers(&["jaq", "grep"]) {
        return;
    }
    let parts = ["get method url", "get header:accept", "get cookie:*", "get body", "redact"];
    let har = samples::load_har();
    for har in [&har, &samples::repeat_har_entries(&har)] {
        let jaq: Peer = ("jaq", &[".log.entries[] | .request.method, .request.url"]);
        let edit = r#".log.entries[].request.headers += [{"name": "X-Debug", "value": "1"}]"#;
        let edits = ["set header:X-Debug 1", "set query:id 7", "remove cookie:*"];
        compare_with_peers("A HAR file", har, &[(&parts, jaq), (&edits, ("jaq", &[edit]))]);
    }

    // No common tool parses these formats, so grep is only a rough baseline.
    let grep: Peer = ("grep", &["-oP", "https?://[^ ']+"]);
    let other_commands = ["get body/.id", "set header:Accept text/csv", "remove cookie:sid"];
    for len in [0, 20_000_000] {
        let generate_input = |generator: inputs::Generator| {
            let rng = &mut inputs::create_rng();
            let first = generator(rng);
            (0..len / first.len()).fold(first, |text, _| text + &generator(rng))
        };
        let flags = ["get flag:max-time"];
        compare_with_peers(
            "curl commands",
            &generate_input(inputs::generate_curl_command),
            &[(&[&parts[..], &other_commands, &flags].concat(), grep)],
        );
        compare_with_peers(
            "HTTP messages",
            &generate_input(inputs::generate_http_message),
            &[(&[&parts[..], &other_commands].concat(), grep)],
        );
    }
}
