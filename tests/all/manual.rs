//! Checks the manual, the help text and the completions against the program.

use tempfile::TempDir;

use crate::{
    command::{run_bash, run_urlix, unpack_output},
    interface::pty::Pty,
};

fn read_page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The README and every page in `docs/`.
fn list_pages() -> Vec<String> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    let paths = entries.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    paths.filter(|path| path.ends_with(".md")).chain(["README.md".into()]).collect()
}

/// Returns the lines of each `console` block, or an error if a fence is unbalanced or a command is outside a block.
fn parse_examples(page: &str) -> Result<Vec<Vec<&str>>, String> {
    let mut examples = Vec::new();
    let mut open_block: Option<(&str, Vec<&str>)> = None;
    for (line_number, line) in (1..).zip(page.lines()) {
        match (line.trim_start().strip_prefix("```"), &mut open_block) {
            (Some(""), Some((language, lines))) => {
                if *language == "console" {
                    examples.push(std::mem::take(lines));
                }
                open_block = None;
            }
            (Some(_), Some(_)) => return Err(format!("line {line_number}: the previous block has no closing fence")),
            (Some(""), None) => {
                return Err(format!("line {line_number}: the fence closes no block and has no language"));
            }
            (Some(language), None) => open_block = Some((language, Vec::new())),
            (None, Some((_, lines))) => lines.push(line),
            (None, None) if line.starts_with("$ ") || line.contains("```") => {
                return Err(format!("line {line_number}: a command or a fence is inside a paragraph"));
            }
            (None, None) => {}
        }
    }
    if open_block.is_some() { Err("the last block has no closing fence".into()) } else { Ok(examples) }
}

#[test]
fn malformed_examples_are_rejected() {
    assert_eq!(parse_examples("```sh\na\n```\n```console\n$ b\nc\n```\n"), Ok(vec![vec!["$ b", "c"]]));
    for page in ["a\n```\n", "```console\n$ a\n", "```console\n$ a\n```sh\n```\n", "$ a\n", "a ```console $ b ```\n"] {
        assert!(parse_examples(page).is_err(), "{page}");
    }
}

#[test]
fn every_example_prints_its_documented_output() {
    const PAGES_WITHOUT_EXAMPLES: &[&str] = &["docs/interface.md", "docs/performance.md", "docs/terminals.md"];
    for name in list_pages() {
        let page = read_page(&name);
        let examples = parse_examples(&page).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(!examples.is_empty() || PAGES_WITHOUT_EXAMPLES.contains(&&*name), "{name} has no example");
        for example in examples {
            let script: Vec<_> = example.iter().filter_map(|line| line.strip_prefix("$ ")).collect();
            let expected: Vec<_> = example.into_iter().filter(|line| !line.starts_with("$ ")).collect();
            let directory = TempDir::new().unwrap();
            let (stdout, ..) = run_bash(&format!("cd {:?}; exec 2>&1\n{}", directory.path(), script.join("\n")));
            assert_eq!(stdout.lines().collect::<Vec<_>>(), expected, "{name}");
        }
    }
}

#[test]
fn help_fits_one_screen_and_lists_every_command_and_flag() {
    let help = unpack_output(run_urlix(&["--help"], "")).0;
    assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    let script = unpack_output(run_urlix(&["completions", "bash"], "")).0;
    let completions =
        script.lines().find_map(|line| line.trim().strip_prefix("opts=\"")).unwrap().trim_end_matches('"');
    let words: Vec<_> = help.split([' ', ',', ';', '\n']).chain(["-h", "e", "d"]).collect();
    assert_eq!(completions.split(' ').find(|word| !words.contains(word)), None);
}

#[test]
fn man_page_lists_modes_selectors_findings_and_keys() {
    let page = unpack_output(run_urlix(&["man"], "")).0.replace("\\-", "-");
    let kinds = urlix::findings::Kind::every().map(|kind| kind.name());
    for word in urlix::Mode::every().map(|mode| mode.name()).chain(kinds).chain(["path@N", "Ctrl+Y", "URLIX REDACT"]) {
        assert!(page.contains(word), "{word}");
    }
}

const COMPLETIONS: [(&str, &str); 6] = [
    ("-m php-raw", "php-rawurlencode"),
    ("encode -m php-raw", "php-rawurlencode"),
    ("get --charset Shift", "Shift_JIS"),
    ("check --allow moj", "mojibake"),
    ("get dom", "domain"),
    ("remove passw", "password"),
];

#[test]
fn bash_completes_values() {
    for (typed, expected) in COMPLETIONS {
        let script = format!(
            "eval \"$(urlix completions bash)\"; COMP_WORDS=(urlix {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _urlix urlix \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        assert_eq!(run_bash(&script).0.trim(), expected, "{typed}");
    }
}

#[test]
#[ignore = "needs zsh and fish"]
fn zsh_and_fish_complete_values() {
    for (typed, expected) in COMPLETIONS {
        let completions =
            run_bash(&format!("fish -N -c 'urlix completions fish | source; complete -C \"urlix {typed}\"'")).0;
        assert!(completions.starts_with(expected), "{typed}: {completions}");
        let setup = r#"autoload compinit; compinit -uD; eval "$(urlix completions zsh)"; PS1="ready> ""#;
        let mut zsh = Pty::spawn(&format!("echo '{setup}' >.zshrc; exec zsh -d"));
        zsh.wait_for_text("ready>").send_keys(format!("urlix {typed}\t")).wait_for_text(expected);
    }
}

#[test]
fn every_kind_of_finding_is_listed() {
    let page = read_page("docs/urls.md");
    assert!(urlix::findings::Kind::every().all(|kind| page.contains(&format!(
        "| `{}` | {} |",
        kind.name(),
        kind.severity().name()
    ))));
}

#[test]
fn every_mode_is_listed() {
    let page = read_page("docs/encoding.md");
    assert!(urlix::Mode::every().all(|mode| page.contains(&format!("| `{mode}`"))));
}
