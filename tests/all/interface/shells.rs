//! The line editor widget from `urlix init`, in bash, zsh and fish.

use crate::interface::pty::{Pty, wait_until};

const WIDGET_KEY: &str = "\x18%";
/// Decodes to a command substitution that creates the file `bad` if the shell executes it.
const ENCODED_SUBSTITUTION: &str = "%24%28touch%20bad%29";

fn build_bash_script(program: &str) -> String {
    format!(r#"echo 'eval "$(urlix init bash)"; PS1="ready> "; PS2="more> "' >rc; exec {program} --rcfile rc"#)
}

fn build_zsh_script() -> String {
    r#"echo 'bindkey -e; PS1="ready> "; PS2="more> "; eval "$(urlix init zsh)"' >.zshrc; exec zsh -d"#.into()
}

fn build_fish_script() -> String {
    let setup = "function fish_prompt; echo 'ready> '; end; urlix init fish | source";
    format!("mkdir -p .local/share/fish/generated_completions; exec fish -C \"{setup}\"")
}

/// Starts `shell`, types `left` and `right`, and moves the cursor between them.
fn type_command_line(shell: &str, left: &str, right: &str) -> Pty {
    let mut pty = Pty::spawn(shell);
    pty.wait_for_text("ready>").send_keys(format!("{left}{right}{}", "\x02".repeat(right.chars().count())));
    pty.wait_for_text(right);
    pty
}

fn wait_for_command_line(pty: &mut Pty) -> &mut Pty {
    assert!(wait_until(|| !pty.screen().alternate_screen()));
    pty.wait_for_text(">out")
}

/// Decodes a word of shell metacharacters in the middle of a line, after cancelling once, and executes the line.
fn assert_result_is_quoted(shell: &str) {
    let mut pty = type_command_line(shell, r"printf '[%s]\n' ééééééé 'x%24(touch%20bad)%27%22%0A%5C%21%21'", " z >out");
    wait_for_command_line(pty.send_keys(WIDGET_KEY).wait_for_text("DECODE").send_keys("\x11"));
    wait_for_command_line(pty.send_keys(WIDGET_KEY).wait_for_text("DECODE").send_keys("\x18"))
        .wait_for_text("'x$(touch bad)");
    assert_eq!(pty.send_keys("y\r").wait_for_file("out"), "[ééééééé]\n[x$(touch bad)'\"\n\\!!y]\n[z]");
    assert!(!pty.home.path().join("bad").exists());
}

fn assert_operators_are_preserved(shell: &str) {
    let mut pty = type_command_line(shell, "true a%20b", "&&echo ran >out");
    wait_for_command_line(pty.send_keys(WIDGET_KEY).wait_for_text("DECODE").send_keys("\x18"))
        .wait_for_text("'a b'&&echo");
    assert_eq!(pty.send_keys("\r").wait_for_file("out"), "ran");
}

fn assert_url_opens_in_structure(shell: &str) {
    let mut pty = type_command_line(shell, r#"echo "https://a.example/$TERM?k=a%20b""#, " >out");
    wait_for_command_line(pty.send_keys(WIDGET_KEY).wait_for_text("Values").send_keys("\x18"));
    assert_eq!(pty.send_keys("\r").wait_for_file("out"), "https://a.example/xterm-256color?k=a%20b");

    let mut pty = type_command_line(shell, "echo 'https://a.example/?k=1'", " >out");
    wait_for_command_line(pty.send_keys(WIDGET_KEY).wait_for_text("Values").send_keys("\x1B[F\r2\x18"))
        .wait_for_text("k=12");
    assert_eq!(pty.send_keys("\r").wait_for_file("out"), "https://a.example/?k=12");
}

fn assert_substitution_is_unchanged(shell: &str) {
    let mut pty = type_command_line(shell, &format!(r#"echo "$(echo "{ENCODED_SUBSTITUTION}"#), r#"")" >out"#);
    assert_eq!(
        pty.send_keys(WIDGET_KEY).wait_for_text("the line was not changed").send_keys("\r").wait_for_file("out"),
        ENCODED_SUBSTITUTION
    );
}

fn assert_here_document_is_unchanged(shell: &str) {
    let mut pty = type_command_line(shell, "cat >out <<END\r", "");
    pty.wait_for_text("more>")
        .send_keys(ENCODED_SUBSTITUTION)
        .wait_for_text(ENCODED_SUBSTITUTION)
        .send_keys(WIDGET_KEY)
        .wait_for_text("the line was not changed");
    assert_eq!(pty.send_keys("\rEND\r").wait_for_file("out"), ENCODED_SUBSTITUTION);
    // The here-document does not affect the next command.
    pty.send_keys("echo a%20b").wait_for_text("echo a%20b").send_keys(WIDGET_KEY).wait_for_text("DECODE");
}

fn assert_widget_works(shell: &str) {
    assert_result_is_quoted(shell);
    assert_operators_are_preserved(shell);
    assert_url_opens_in_structure(shell);
    assert_substitution_is_unchanged(shell);
}

#[test]
#[ignore = "needs bash 5.1 or later"]
fn widget_works_in_bash() {
    assert_widget_works(&build_bash_script("bash"));
    assert_here_document_is_unchanged(&build_bash_script("bash"));
}

#[test]
#[ignore = "needs bash 4, at the path in URLIX_BASH4"]
fn widget_works_in_bash_4() {
    let shell = build_bash_script(&std::env::var("URLIX_BASH4").unwrap());
    assert_widget_works(&shell);
    assert_here_document_is_unchanged(&shell);
}

#[test]
#[ignore = "needs zsh"]
fn widget_works_in_zsh() {
    assert_widget_works(&build_zsh_script());
    assert_here_document_is_unchanged(&build_zsh_script());
}

#[test]
#[ignore = "needs fish"]
fn widget_works_in_fish() {
    assert_widget_works(&build_fish_script());
}

#[test]
#[ignore = "needs bash 5.1 or later, zsh and fish"]
fn widget_restores_bracketed_paste() {
    for shell in [build_bash_script("bash"), build_zsh_script(), build_fish_script()] {
        let mut pty = type_command_line(&shell, "echo a", " >out");
        wait_for_command_line(pty.send_keys(WIDGET_KEY).wait_for_text("ENCODE").send_keys("\x11"));
        assert!(wait_until(|| pty.screen().bracketed_paste()));
    }
}
