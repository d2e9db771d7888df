//! URLs that are wrapped over several lines, and URLs that contain Rison.

use fastrand::Rng;

use crate::{cases::run_cases, command::run_successfully, strategies::choose_one};

#[test]
fn link_cases_pass() {
    run_cases(include_str!("../cases/links.jsonl"));
}

fn concat_random_choices(rng: &mut Rng, count: usize, choices: &[&str]) -> String {
    (0..count).map(|_| choose_one(rng, choices)).collect()
}

#[test]
fn url_wrapped_at_any_width_is_joined() {
    let rng = &mut Rng::with_seed(22);
    for width in 12..100 {
        for (left, right) in [("", ""), ("    ", ""), ("│ ", " │"), ("┃", "┃"), ("|  ", "  |")] {
            let count = rng.usize(30..90);
            let tail =
                concat_random_choices(rng, count, &["ab", "X7", "/", "&k=", "%2F", ".", "-", "_", "=", "+", "é"]);
            let url = format!("https://id.example/auth?state={tail}z");
            let sentence: Vec<_> =
                format!("{} {url} and sign in.", "w".repeat(width + rng.usize(..width))).chars().collect();
            let format_line = |chunk| format!("{left}{:width$}{right}\n", String::from_iter(chunk));
            let screen: String = sentence.chunks(width).map(format_line).collect();
            // A URL that ends exactly at the last column is indistinguishable from one that continues on the next line.
            if !(sentence.len() - " and sign in.".len()).is_multiple_of(width) {
                assert_eq!(run_successfully(&["extract", "--join"], &screen), format!("{url}\n"), "\n{screen}");
            }
        }
    }
}

#[test]
fn wrapped_url_is_joined_across_chunk_boundaries() {
    let url = format!("https://id.example/auth?state={}z", "abc1".repeat(100));
    let lines: Vec<_> = url.as_bytes().chunks(40).map(String::from_utf8_lossy).collect();
    let input = format!("{}\n\n", lines.join("\n")).repeat(3000);
    assert!(run_successfully(&["extract", "--join"], &input) == format!("{url}\n").repeat(3000));
}

/// Returns random Rison of at most `depth` levels, located at `selector`. Appends each scalar's selector to `leaves`.
fn generate_rison(rng: &mut Rng, selector: &str, depth: usize, leaves: &mut Vec<String>) -> String {
    if depth == 0 {
        leaves.push(selector.into());
        return choose_one(rng, &["now-15m", "''", "'a%20b'", "'it!'s!!'", "'(,:)'", "-1.5e3", "0", "!t", "!n"]).into();
    }
    let is_object = rng.bool();
    let keys = [("a", ".a"), ("'@b'", ".%40b"), ("c.d", ".c%2Ed")];
    let entries: Vec<_> = (0..rng.usize(1..=3))
        .map(|index| {
            let (key, step) = keys[index];
            let (key, step) =
                if is_object { (format!("{key}:"), step.into()) } else { (String::new(), format!("[{index}]")) };
            let depth = rng.usize(..depth);
            key + &generate_rison(rng, &format!("{selector}{step}"), depth, leaves)
        })
        .collect();
    format!("{}({})", if is_object { "" } else { "!" }, entries.join(","))
}

#[test]
fn edit_of_rison_changes_only_its_value() {
    let rng = &mut Rng::with_seed(22);
    for _ in 0..150 {
        let mut leaves = Vec::new();
        let url = format!("https://k.example/app#/?_a={}&b=1", generate_rison(rng, "fragment:_a/", 3, &mut leaves));
        let get_values = |url: &str| {
            let args: Vec<_> = ["get"].into_iter().chain(leaves.iter().map(String::as_str)).collect();
            run_successfully(&args, url).trim_end_matches('\n').split('\t').map(String::from).collect::<Vec<_>>()
        };
        let edited = rng.usize(..leaves.len());
        let count = rng.usize(1..5);
        let value = concat_random_choices(rng, count, &["a", "1", "'", "!", " ", ",", ":", "(", ")", "*", "&", "é"]);
        let mut expected = get_values(&url);
        expected[edited].clone_from(&value);
        assert_eq!(get_values(&run_successfully(&["set", &leaves[edited], &value], &url)), expected, "{url}");
    }
}
