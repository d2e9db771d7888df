//! Benchmarks the conversion and URL commands against PHP, Python, `true` and the library's kernels.

use std::{hint::black_box, path::Path};

use fastrand::Rng;
use urlix::Mode;

use crate::{
    inputs, measure_min_time, print_heading, print_row,
    programs::{BINARY, create_temp_directory, has_peers, time_program, time_urlix, write_input},
    samples,
};

const PYTHON_GET: &str = "import sys
from urllib.parse import urlsplit, parse_qsl
for line in sys.stdin:
    for key, value in parse_qsl(urlsplit(line.strip()).query):
        if key == 'id': print(value)";

const URL_COMMANDS: [&str; 13] = [
    "get query:id",
    "set query:id 7",
    "remove query:id",
    "check",
    "check --fix",
    "unwrap",
    "clean",
    "extract",
    "redact",
    "resolve",
    "encode -m url",
    "decode -m url",
    "inspect",
];

/// Times the PHP `function` on the file `input`, by line and in 64 KiB chunks, and returns the shorter time.
fn time_php(function: &str, input: &Path) -> f64 {
    let by_lines = format!("while (($l = fgets(STDIN)) !== false) echo {function}(rtrim($l, \"\\n\")), \"\\n\";");
    let converted = format!("{function}($p . fgets(STDIN))");
    let converted =
        if function == "rawurlencode" { format!("str_replace('%0A', \"\\n\", {converted})") } else { converted };
    let by_chunks =
        format!("stream_set_chunk_size(STDIN, 65536); while (($p = fread(STDIN, 65536)) !== '') echo {converted};");
    let times = [by_lines, by_chunks]
        .map(|script| time_program(3, "php", &["-r", &format!("ob_start(null, 65536); {script}")], input));
    times[0].min(times[1])
}

/// Estimates the time of `convert` for `text.len()` bytes, in chunks that stay in the CPU cache like a command's
/// buffer.
fn time_kernel(convert: fn(&[u8], Mode, &mut Vec<u8>), text: &str) -> f64 {
    let sample = &text.as_bytes()[..256 << 10];
    let mut output = Vec::new();
    let sample_time = measure_min_time(200, || {
        for chunk in sample.chunks(64 << 10) {
            output.clear();
            convert(black_box(chunk), Mode::RFC3986.keeping(b"\n"), &mut output);
        }
    });
    sample_time * text.len() as f64 / sample.len() as f64
}

pub fn bench_conversions() {
    if !has_peers(&["php"]) {
        return;
    }
    let directory = &create_temp_directory();
    let list = inputs::generate_lines(inputs::generate_url, 100_000_000);
    let encoded = urlix::encode(&list, Mode::RFC3986.keeping(b"\n"));
    for (direction, function, text) in [("encode", "rawurlencode", &*list), ("decode", "rawurldecode", &encoded)] {
        print_heading(&format!("{direction}, {} MB of URLs, a line each", text.len() / 1_000_000));
        let input = write_input(directory, text);
        let baseline = time_urlix(9, &format!("{direction} -l"), &input);
        print_row("-l", baseline, "PHP", time_php(function, &input));
        let convert = if direction == "encode" { urlix::encode_into } else { urlix::decode_into };
        print_row(
            "-l",
            baseline,
            "its kernel and cat, on one core",
            time_kernel(convert, text) + time_program(5, "cat", &[], &input),
        );
        let modes = Mode::every().skip(1).filter(|mode| *mode != Mode::URL).map(|mode| format!("-l -m {mode}"));
        let mut timed: Vec<_> =
            modes.map(|flags| (time_urlix(3, &format!("{direction} {flags}"), &input), flags)).collect();
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (seconds, flags) in &timed[..3] {
            print_row(&format!("{flags} (of the slowest)"), *seconds, "-l", baseline);
        }
        let decode_flags: &[&str] = if direction == "decode" { &["-l --strict", "-l --repeat"] } else { &[] };
        for flags in ["-n", "--binary", "-l --charset gb18030"].iter().chain(decode_flags) {
            print_row(flags, time_urlix(3, &format!("{direction} {flags}"), &input), "-l", baseline);
        }
        for (name, end, flag) in [("-l, CRLF", "\r\n", "-l"), ("-0", "\0", "-0")] {
            print_row(
                name,
                time_urlix(5, &format!("{direction} {flag}"), &write_input(directory, &text.replace('\n', end))),
                "-l",
                baseline,
            );
        }
    }
}

pub fn bench_url_commands() {
    if !has_peers(&["python3"]) {
        return;
    }
    let rng = &mut inputs::create_rng();
    let directory = &create_temp_directory();
    print_heading("A million URLs");
    let input = write_input(directory, &(0..1_000_000).map(|_| inputs::generate_url(rng)).collect::<String>());
    let get = time_urlix(7, URL_COMMANDS[0], &input);
    print_row(URL_COMMANDS[0], get, "Python", time_program(1, "python3", &["-c", PYTHON_GET], &input));
    for arguments in &URL_COMMANDS[1..] {
        print_row(arguments, time_urlix(3, arguments, &input), "get", get);
    }
    let objects: String = (0..1_000_000).map(|_| inputs::generate_json(rng).replace("},", "}\n")).collect();
    print_row("build --json", time_urlix(3, "build --json", &write_input(directory, &objects)), "get", get);

    let unencoded: String = (0..1_000_000).map(|_| inputs::generate_unencoded_url(rng, 40) + "\n").collect();
    let unencoded = write_input(directory, &unencoded);
    print_row("encode -m url, unencoded values", time_urlix(3, "encode -m url", &unencoded), "get", get);

    print_heading("Start to exit");
    let baseline = time_program(300, "/bin/true", &[], &input);
    let url = inputs::generate_url(rng);
    let url = url.trim_end();
    print_row("encode 'a b'", time_program(300, BINARY, &["encode", "a b"], &input), "/bin/true", baseline);
    for arguments in [
        &["get", "query:id", url][..],
        &["inspect", url],
        &["redact", url],
        &["diff", url, "/?id=1"],
        &["build", "a=b"],
    ] {
        print_row(arguments[0], time_program(300, BINARY, arguments, &input), "/bin/true", baseline);
    }
    print_row("table euro", time_urlix(20, "table euro", &input), "/bin/true", baseline);
}

/// Ten times the input should take ten times as long, so the ratio should be near 1.
pub fn bench_scaling() {
    let url_commands =
        [&URL_COMMANDS[..], &["diff", "encode", "decode --repeat", "inspect --json", "compare"]].concat();
    compare_sizes("Two URLs of 100,000 parameters", &url_commands, |rng, count| {
        let parameters = join_tokens(rng, count, |index, token| format!("&k{index}=%2F%3Fq%3D{token}"));
        format!("https://example.com/?id=1{parameters}\nhttps://example.com/?id=2{parameters}")
    });
    compare_sizes("An unencoded value of 10 MB", &["encode -m url"], |rng, count| {
        inputs::generate_unencoded_url(rng, 100 * count)
    });
    compare_sizes("100,000 matrix parameters", &["inspect", "set matrix:k1 x", "redact"], |rng, count| {
        format!("https://example.com/a{}", join_tokens(rng, count, |index, token| format!(";k{index}={token}")))
    });
    compare_sizes("100,000 JSURL members", &["inspect", "set query:q/.k1 x", "redact"], |rng, count| {
        let members = join_tokens(rng, count, |index, token| format!("k{index}~'{token}~"));
        format!("https://example.com/?q=~({members}end~1)")
    });
    compare_sizes("10,000 HAR entries", &["set query:id 7", "remove cookie:sid", "redact"], |rng, count| {
        samples::generate_har(rng, count / 10)
    });
}

fn join_tokens(rng: &mut Rng, count: usize, format_token: fn(usize, String) -> String) -> String {
    (0..count).map(|index| format_token(index, inputs::generate_token(rng))).collect()
}

/// Times `commands` on the inputs that `generate` returns for counts of 10,000 and 100,000.
fn compare_sizes(heading: &str, commands: &[&str], generate: fn(&mut Rng, usize) -> String) {
    let directory = &create_temp_directory();
    let [small, large] = [10_000, 100_000].map(|count| generate(&mut inputs::create_rng(), count));
    print_heading(heading);
    for arguments in commands {
        let tenth = time_urlix(3, arguments, &write_input(directory, &small));
        print_row(arguments, time_urlix(3, arguments, &write_input(directory, &large)), "ten of a tenth", 10.0 * tenth);
    }
}
