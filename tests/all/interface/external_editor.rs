//! `$EDITOR` on a pseudo-terminal: it gets the keys, and its file never outlives it.

use std::{fs, path::Path};

use super::{
    pty::{Pty, wait_until},
    terminal::send_signal,
};

const LINK: &str = "https://a.example/?keep=%7e&q=green%20tea";

/// Pipes [`LINK`] to urlix in a command substitution, and presses `e` on its last value. The editor is the shell script
/// `script`, whose second argument is the file. That file's path is recorded in `path`.
fn open_editor(script: &str) -> Pty {
    let mut pty = Pty::spawn(&format!(
        "cat >'my editor' <<'END'\necho \"$2\" >path\n{script}\nEND
         mkdir 'tmp $x'; export TMPDIR=$HOME/'tmp $x' VISUAL='sh my\\ editor --wait' EDITOR=false; trap : INT
         x=$(echo '{LINK}' | bash -c 'echo $$ >pid; exec urlix --view structure'); echo \"status $? [$x]\"; read"
    ));
    pty.wait_for_text("green tea").send_keys("G").wait_for_text("get query:q").send_keys("e");
    pty
}

#[track_caller]
fn assert_file_removed(pty: &Pty) {
    let path = pty.wait_for_file("path");
    assert!(wait_until(|| !Path::new(&path).parent().unwrap().exists()), "{path}");
}

#[test]
fn editor_gets_every_key_and_a_private_file() {
    let mut pty = open_editor(
        r#"{ ls -ld "$2" "${2%/*}" | cut -c1-10; cat "$2"; } >seen; echo prompt; read -r line; echo "$line" >"$2""#,
    );
    pty.wait_for_text("prompt").send_keys("black tea & milk\r").wait_for_text("Changed query:q");
    assert_eq!(pty.wait_for_file("seen"), "drwx------\n-rw-------\ngreen tea");
    assert_file_removed(&pty);
    pty.send_keys("\x18").wait_for_text("status 0 [https://a.example/?keep=%7e&q=black%20tea%20%26%20milk]");
}

#[test]
fn line_ends_and_byte_order_mark_of_the_editor_are_dropped() {
    let mut pty = open_editor(r#"printf '\357\273\277a\r\nb\r\n' >"$2""#);
    pty.wait_for_text("Changed query:q").send_keys("\x18").wait_for_text("&q=a%0Ab]");
}

#[test]
fn failing_editor_changes_nothing() {
    for script in [r#"echo new >"$2"; exit 3"#, r#"printf '\377' >"$2""#, r#"rm "$2""#] {
        let mut pty = open_editor(script);
        assert_file_removed(pty.wait_for_text("Nothing was changed"));
        pty.send_keys("\x18").wait_for_text(&format!("status 0 [{LINK}]"));
    }
}

#[test]
fn ctrl_c_ends_only_the_editor() {
    let mut pty = open_editor("echo prompt; read -r line");
    assert_file_removed(pty.wait_for_text("prompt").send_keys("\x03").wait_for_text("Nothing was changed"));
    pty.send_keys("\x18").wait_for_text(&format!("status 0 [{LINK}]"));
}

#[test]
fn ctrl_z_is_ignored_in_a_command_substitution() {
    let mut pty = open_editor(r#"echo prompt; read -r line; echo "$line" >"$2""#);
    pty.wait_for_text("prompt")
        .send_keys("\x1A")
        .wait_for_text("^Z")
        .send_keys("new\r")
        .wait_for_text("Changed query:q");
}

#[test]
fn signal_removes_the_file() {
    for (name, status) in [("TERM", 143), ("HUP", 129)] {
        let mut pty = open_editor(r#"cp "$2" "$2.swp"; echo prompt; read -r line"#);
        assert_eq!(fs::read_to_string(pty.wait_for_text("prompt").wait_for_file("path")).unwrap(), "green tea\n");
        send_signal(&pty, name);
        assert_file_removed(pty.wait_for_text(&format!("status {status}")));
    }
}

#[test]
#[ignore = "needs vim"]
fn vim_edits_a_value() {
    let mut pty = open_editor(r#"exec vim -u NONE -i NONE -N -c 'set laststatus=2' "$2""#);
    pty.wait_for_text("value.txt").send_keys("cwblack\x1B").wait_for_text("black tea").send_keys(":wq\r");
    assert_file_removed(pty.wait_for_text("Changed query:q"));
    pty.send_keys("\x18").wait_for_text("status 0 [https://a.example/?keep=%7e&q=black%20tea]");
}
