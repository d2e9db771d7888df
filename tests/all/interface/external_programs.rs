//! Integration with tmux, GNU screen, SSH and X11. Each test starts and stops its own server.

use std::{
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

use crate::{
    command::{build_search_path, run_bash},
    interface::pty::{Pty, poll_until_some, wait_until},
};

/// The tmux server exits with its only client, which exits when the test's terminal closes.
const TMUX: &str = r"tmux -S $HOME/tmux -f /dev/null new-session";
/// By default, tmux treats keys that arrive within a millisecond as a paste, and ignores their bindings.
const TMUX_SETTINGS: &str = r"\; set destroy-unattached on \; set assume-paste-time 0";

/// A child process that is killed on drop.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[track_caller]
fn assert_copy_reaches_clipboard(pty: &mut Pty, expected_message: &str) {
    assert_eq!(
        pty.wait_for_text("Input")
            .send_keys("a ü")
            .wait_for_text("a%20%C3%BC")
            .send_keys("\x19")
            .wait_for_text(expected_message)
            .wait_for_clipboard(),
        "a%20%C3%BC"
    );
}

#[test]
#[ignore = "needs tmux"]
fn tmux_forwards_copy_and_pastes_verbatim() {
    let mut pty = Pty::spawn(&format!("{TMUX} 'urlix >out' {TMUX_SETTINGS}"));
    assert_copy_reaches_clipboard(&mut pty, "to tmux's buffer and on to the terminal");
    let tmux = format!("tmux -S {:?}", pty.home.path().join("tmux"));
    assert_eq!(run_bash(&format!("{tmux} show-buffer; printf '\\tb\\nc' | {tmux} load-buffer -")).0, "a%20%C3%BC");
    pty.send_keys("\x02]").wait_for_text("%09b%0Ac").send_keys("\x18");
    assert_eq!(pty.wait_for_file("out"), "a%20%C3%BC%09b%0Ac");
}

#[test]
#[ignore = "needs tmux"]
fn tmux_popup_lists_pane_urls_and_copies_selection() {
    // tmux loads the binding with its configuration, so it exists before the pane prints "ready".
    let tmux = TMUX.replace("/dev/null", "conf");
    let long = format!("https://b.example/?a={}", "0123456789".repeat(12));
    let pane = format!("echo see https://a.example/; echo {long}; echo https://a.example/ is ready; head -1 >out");
    let mut pty = Pty::spawn(&format!("urlix init tmux >conf; {tmux} '{pane}' {TMUX_SETTINGS}"));
    pty.wait_for_text("ready")
        .send_keys("\x02u")
        .wait_for_text("2 URLs")
        .wait_for_text("host    a.example")
        .send_keys("j")
        .wait_for_text("query")
        .send_keys("c");
    assert_eq!(pty.wait_for_clipboard(), long);
    pty.wait_for_text("Sent").send_keys("\x1B");
    // The popup stays open briefly after urlix exits, and would consume the keys. It hides this line until it closes.
    pty.wait_for_text("https://a.example/ is ready");
    assert_eq!(pty.send_keys("\x02]").send_keys("\r").wait_for_file("out"), long);
}

#[test]
#[ignore = "needs tmux"]
fn tmux_buffer_only_copy_is_reported_and_can_be_pasted() {
    let mut pty = Pty::spawn(&format!("TERM=screen-256color {TMUX} 'urlix a/' {TMUX_SETTINGS}"));
    pty.wait_for_text("a%2F")
        .send_keys("\x19")
        .wait_for_text("to tmux's buffer only")
        .send_keys("\x16")
        .wait_for_text("a/a%2F");
    assert!(!pty.received_text().contains("]52;"));
}

#[test]
#[ignore = "needs GNU screen"]
fn gnu_screen_forwards_copy_without_sty_variable() {
    for name in ["screen.xterm-256color", "screen-256color"] {
        let screen = "mkdir -m 700 sockets; echo 'autodetach off' >rc; SCREENDIR=$HOME/sockets screen -U -c rc";
        let mut pty = Pty::spawn(&format!("{screen} env -u STY TERM={name} urlix"));
        assert_copy_reaches_clipboard(&mut pty, "OSC 52");
        assert!(!pty.screen().contents().contains("YSUy"));
    }
}

#[test]
#[ignore = "needs GNU screen"]
fn gnu_screen_forwards_copy() {
    let mut pty =
        Pty::spawn("mkdir -m 700 sockets; echo 'autodetach off' >rc; SCREENDIR=$HOME/sockets screen -U -c rc urlix");
    assert_copy_reaches_clipboard(&mut pty, "through GNU screen");
    pty.send_keys("x".repeat(3000)).wait_for_text("3,003 chars").send_keys("\x19").wait_for_text("3,010 bytes through");
    assert!(wait_until(|| pty.wait_for_clipboard().len() == 3010));
    assert!(!pty.screen().contents().contains("eHh4"));
}

/// Starts sshd on loopback with its keys in `directory`. Returns the server and the `ssh` command that logs in.
fn start_sshd(directory: &Path) -> (Server, String) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let directory = directory.display();
    assert_eq!(
        run_bash(&format!("for key in host user; do ssh-keygen -q -t ed25519 -N '' -f {directory}/$key; done")).2,
        0
    );
    let settings = [format!("ListenAddress=127.0.0.1:{port}"), format!("AuthorizedKeysFile={directory}/user.pub")];
    let settings =
        settings.iter().map(String::as_str).chain(["StrictModes=no", "PidFile=none", "PasswordAuthentication=no"]);
    let mut sshd = Command::new("/usr/sbin/sshd");
    sshd.args(["-D", "-f", "/dev/null", "-h", &format!("{directory}/host")])
        .args(settings.flat_map(|setting| ["-o", setting]));
    let server = Server(sshd.spawn().unwrap());
    poll_until_some(|| TcpStream::connect(("127.0.0.1", port)).ok()).expect("sshd did not start listening");
    let options =
        format!("-F /dev/null -i {directory}/user -o StrictHostKeyChecking=no -o UserKnownHostsFile={directory}/known");
    (
        server,
        format!("ssh -t -p {port} {options} 127.0.0.1 LANG=C.UTF-8 HOME={directory} PATH={:?}", build_search_path()),
    )
}

#[test]
#[ignore = "needs OpenSSH and tmux"]
fn copy_works_over_ssh_with_and_without_tmux() {
    let directory = TempDir::new().unwrap();
    let (_server, ssh) = start_sshd(directory.path());
    assert_copy_reaches_clipboard(&mut Pty::spawn(&format!("exec {ssh} urlix")), "(OSC 52)");
    let tmux = TMUX.replace("$HOME", &directory.path().to_string_lossy());
    assert_copy_reaches_clipboard(
        &mut Pty::spawn(&format!("exec {ssh} '{tmux} urlix {TMUX_SETTINGS}'")),
        "tmux's buffer",
    );
}

/// Starts Xvfb on a free display. Returns the server and the `DISPLAY=` assignment for it.
fn start_xvfb() -> (Server, String) {
    let mut command = Command::new("Xvfb");
    command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = Server(command.spawn().unwrap());
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, format!("DISPLAY=:{number}"))
}

#[test]
#[ignore = "needs Xvfb and xclip"]
fn x11_clipboard_persists_after_exit() {
    let (server, display) = start_xvfb();
    let wait_for_clipboard =
        |text: &str| wait_until(|| run_bash(&format!("{display} xclip -o -selection clipboard")).0 == text);
    let mut pty = Pty::spawn(&format!("{display} URLIX_LEFT=secret$HOME urlix; echo left; read"));
    assert_copy_reaches_clipboard(&mut pty, "Copied 10 bytes to the desktop's clipboard");
    pty.send_keys("\x0C\x16")
        .wait_for_text("DECODE")
        .send_keys("\t")
        .wait_for_text("a%2520%25C3")
        .send_keys("\x19\x11")
        .wait_for_text("left");
    let home = format!("HOME={}", pty.home.path().display());
    drop(pty);
    assert!(wait_for_clipboard("a%2520%25C3%25BC"));

    let is_in_any_environment =
        |variable: &str| run_bash(&format!("grep -qsazx {variable} /proc/[0-9]*/environ")).2 == 0;
    let has_clipboard_owner = || is_in_any_environment(&home);
    assert!(has_clipboard_owner());
    assert!(!is_in_any_environment(&home.replace("HOME=", "URLIX_LEFT=secret")));
    drop(server);
    assert!(wait_until(|| !has_clipboard_owner()), "the clipboard owner did not exit with the X server");
}

#[test]
#[ignore = "needs Xvfb"]
fn unresponsive_x_server_does_not_block_input() {
    let (server, display) = start_xvfb();
    assert_eq!(run_bash(&format!("kill -STOP {}", server.0.id())).2, 0);
    let mut pty = Pty::spawn(&format!("{display} urlix; echo left; read"));
    assert_copy_reaches_clipboard(&mut pty, "(OSC 52)");
    pty.send_keys("\x16!").wait_for_text("%21");
    pty.wait_for_text("does not answer").send_keys("\x19\x16\x11").wait_for_text("left");
    assert!(!pty.received_text().contains("desktop"));
}
