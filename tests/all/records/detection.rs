//! Invariants of format detection.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use fastrand::Rng;

use crate::{
    command::{BINARY, run_urlix, unpack_output},
    strategies::choose_one,
};

const DELIMITERS: [u8; 4] = *b",;|\t";
const SECRET_TITLES: &[&str] = &["password", "API Key (prod)", " Client Secret ", "Passphrase (required)"];
const URL_TITLES: &[&str] = &["url", "Landing page", "Referrer"];
const OTHER_TITLES: &[&str] = &["id", "Title", "Name, first", "a;b", "in|out", "Avg. pos.", "Größe (cm)"];
const OTHER_CELLS: &[&str] =
    &["7", "", "Tea | Shop", "a;b;c", "1,5", "Lee, Ann", "x|y", "a\tb", "say \"hi\"", "two\nlines"];

/// A header and rows. Column 0 has URLs and column 1 secrets, and the columns are then shuffled.
fn generate_table(rng: &mut Rng) -> Vec<Vec<String>> {
    let other_count = rng.usize(1..4);
    let mut header = vec![choose_one(rng, URL_TITLES).to_owned(), choose_one(rng, SECRET_TITLES).to_owned()];
    header.extend((0..other_count).map(|_| choose_one(rng, OTHER_TITLES).to_owned()));
    // A column of one repeated value gives a wrong delimiter the same count in every row.
    let repeated_cell = rng.bool().then(|| choose_one(rng, OTHER_CELLS));
    let mut rows = vec![header];
    for number in 0..rng.usize(1..12) {
        let value = choose_one(rng, &["1", "a,b", "a;b", "a|b"]);
        let password = format!("hunter{number}{}", choose_one(rng, &["", ",x", ";x", "|x"]));
        let mut row = vec![format!("https://a.example/?id={value}&utm_source=x"), password];
        row.extend((0..other_count).map(|_| repeated_cell.unwrap_or(choose_one(rng, OTHER_CELLS)).to_owned()));
        rows.push(row);
    }
    let mut order: Vec<_> = (0..other_count + 2).collect();
    rng.shuffle(&mut order);
    rows.iter().map(|row| order.iter().map(|&column| row[column].clone()).collect()).collect()
}

fn write_table(rows: &[Vec<String>], delimiter: u8) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn read_table(text: &str, delimiter: u8) -> Vec<Vec<String>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

fn map_cells(rows: &[Vec<String>], map: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    rows.iter().map(|row| row.iter().map(|cell| map(cell)).collect()).collect()
}

#[test]
fn edit_keeps_other_cells_and_redact_masks_secret_column() {
    let rng = &mut Rng::with_seed(1);
    let mut ambiguous_count = 0;
    for delimiter in DELIMITERS.repeat(60) {
        let rows = generate_table(rng);
        let text = write_table(&rows, delimiter);
        let (cleaned, message, status) = unpack_output(run_urlix(&["clean"], &text));
        let masked = unpack_output(run_urlix(&["redact"], &text)).0;
        assert!(!masked.contains("hunter"), "{text}");

        let remove_tracker = |cell: &str| cell.replace("&utm_source=x", "");
        let expected_cleaned = map_cells(&rows, remove_tracker);
        if status != 0 {
            assert!(message.contains("not clear"), "{text}");
            assert_eq!(map_cells(&read_table(&cleaned, delimiter), remove_tracker), expected_cleaned, "{text}");
            ambiguous_count += 1;
            continue;
        }
        assert_eq!(read_table(&cleaned, delimiter), expected_cleaned, "{text}");
        let expected_masked =
            map_cells(&rows, |cell| if cell.starts_with("hunter") { "REDACTED" } else { cell }.into());
        assert_eq!(read_table(&masked, delimiter), expected_masked, "{text}");
    }
    assert!(ambiguous_count <= 2, "{ambiguous_count} tables fit two delimiters");
}

#[test]
fn url_list_edit_matches_whole_flag_or_is_rejected() {
    const PATHS: &[&str] = &["", "css", "a;jsessionid=1", "maps/@1.5,2.5,15z", "w_300,h_200/a.png", "a|b"];
    const VALUES: &[&str] = &["1", "Roboto|Lato", "a;b", "1.5,2.5", "a;b=c", "(a:1,b:2)", "a|/b", "x,password"];
    let rng = &mut Rng::with_seed(2);
    let mut accepted_count = 0;
    for _ in 0..100 {
        let shared_value = rng.bool().then(|| choose_one(rng, VALUES));
        let mut text = String::new();
        for _ in 0..rng.usize(1..12) {
            let path = choose_one(rng, PATHS);
            let value = shared_value.unwrap_or(choose_one(rng, VALUES));
            let tracker = choose_one(rng, &["", "&utm_term=a", "&utm_term=a|b"]);
            text += &format!("https://a.example/{path}?t={value}{tracker}\n");
        }
        assert_eq!(unpack_output(run_urlix(&["extract"], &text)), (text.clone(), String::new(), 0));
        for args in [&["clean"][..], &["set", "query:t", "x"]] {
            let (edited, message, _) = unpack_output(run_urlix(args, &text));
            let expected = unpack_output(run_urlix(&[args, &["--whole"]].concat(), &text)).0;
            assert_eq!(edited.lines().count(), text.lines().count());
            for (index, (line, original)) in edited.lines().zip(text.lines()).enumerate() {
                let is_rejected = message.contains(&format!("line {}: it is not clear", index + 1));
                assert_eq!(
                    Some(line),
                    if is_rejected { Some(original) } else { expected.lines().nth(index) },
                    "{text}"
                );
                accepted_count += usize::from(!is_rejected);
            }
        }
    }
    assert!(accepted_count > 100);
}

fn spawn_piped(args: &[&str]) -> Child {
    let piped = Stdio::piped;
    Command::new(BINARY).args(args).stdin(piped()).stdout(piped()).stderr(piped()).spawn().unwrap()
}

/// Runs urlix on `text`, with a pause at each of the ascending `offsets`.
fn run_with_pauses(args: &[&str], text: &str, offsets: &[usize], pause: Duration) -> (String, String, i32) {
    let mut child = spawn_piped(args);
    let mut stdin = child.stdin.take().unwrap();
    let mut start = 0;
    for &offset in offsets {
        stdin.write_all(&text.as_bytes()[start..offset]).unwrap();
        thread::sleep(pause);
        start = offset;
    }
    stdin.write_all(&text.as_bytes()[start..]).unwrap();
    drop(stdin);
    unpack_output(child.wait_with_output().unwrap())
}

const FRAGMENTS: &[&str] = &[
    "user,password\nkim,hunter2\nsam,hunter3,\n",
    "Details,,Values\nuser,host,password\nkim,a,hunter2\n",
    "Page;Hits\nhttps://a.example/?id=1&gclid=2;7\n",
    "link,note\nhttps://a.example/?gclid=2,\"two\nlines\"\n",
    "| user | password | note |\n|---|---|---|\n| kim | hunter2 | a |\n",
    " id | token\n----+------\n  1 | abc\n(1 row)\n",
    "1,https://a.example/?gclid=2,a\n",
    "https://a.example/?id=1&gclid=2\n",
    "https://a.example/?id=1\r\n",
    "https://a.example/?gclid=2,a\n",
    "https://a.example/?gclid=2 is broken.\n",
    "[api]\nurl=https://a.example/\n",
    "id=1\n",
    "id=1&gclid=2\n",
    "# a comment\n",
    "Some text, and more\n",
    "\n",
    "{\n  \"token\": [\n    \"abc\"\n  ]\n}\n",
    "GET /?id=1 HTTP/1.1\nHost: a.example\nCookie: a=b\n\n",
    "curl \\\n  https://a.example/?id=1\n",
];

#[test]
fn pause_changes_no_result() {
    let rng = &mut Rng::with_seed(3);
    let mut runs = Vec::new();
    for index in 0..3 * FRAGMENTS.len() {
        let mut text = choose_one(rng, &["", "", "", "\u{FEFF}"]).to_owned() + FRAGMENTS[index % FRAGMENTS.len()];
        let first_line_end = text.find('\n').unwrap() + 1;
        (0..rng.usize(..4)).for_each(|_| text += choose_one(rng, FRAGMENTS));
        let args = [&["redact"][..], &["set", "query:id", "9"], &["clean"]][index / FRAGMENTS.len()];
        // Each line arrives on its own, or one pause exceeds the timeout of one second.
        let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset + 1).collect();
        runs.push((args, text.clone(), line_ends, Duration::from_millis(120)));
        runs.push((args, text, vec![first_line_end], Duration::from_millis(1400)));
    }
    thread::scope(|scope| {
        for (args, text, offsets, pause) in &runs {
            scope.spawn(move || {
                assert_eq!(
                    run_with_pauses(args, text, offsets, *pause),
                    unpack_output(run_urlix(args, text)),
                    "{args:?} {text:?}"
                );
            });
        }
    });
}

#[test]
fn table_is_printed_before_pipe_closes() {
    for (text, expected) in [
        ("user,password\nkim,hunter2\n", "user,password\nkim,REDACTED\n"),
        ("id | token\n---+------\n1 | abc\n", "id | token\n---+------\n1 | REDACTED\n"),
        ("10:00 started, token=abc\n", "10:00 started, token=REDACTED\n"),
    ] {
        let mut child = spawn_piped(&["redact"]);
        child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
        let printed_lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(printed_lines.take(expected.lines().count()).eq(expected.lines()), "{text}");
        assert!(child.wait().unwrap().success());
    }
}
