//! The real binary in a pseudo-terminal.

use std::{
    io::{BufRead, BufReader},
    process::Command,
    thread,
    time::Duration,
};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::{
    command::BINARY,
    interface::pty::{Pty, poll_until_some, wait_until},
};

/// Starts urlix with `arguments` and writes its process ID to the file `pid`. After it exits, the script prints the
/// exit status if the terminal settings were restored.
fn spawn_monitored(arguments: &str) -> Pty {
    let mut pty = Pty::spawn(&format!(
        "before=$(stty -g); bash -c 'echo $$ >pid; exec urlix \"$@\"' - {arguments} >out; status=$?
         [ $before = $(stty -g) ] && echo \"restored, status $status\"; read"
    ));
    pty.wait_for_text("Input");
    pty
}

pub fn send_signal(pty: &Pty, name: &str) {
    assert!(
        Command::new("bash")
            .args(["-c", &format!("kill -{name} {}", pty.wait_for_file("pid"))])
            .status()
            .unwrap()
            .success()
    );
}

#[track_caller]
fn assert_terminal_restored(pty: &Pty) {
    let is_restored =
        |screen: vt100::Screen| !screen.alternate_screen() && !screen.bracketed_paste() && !screen.hide_cursor();
    assert!(wait_until(|| is_restored(pty.screen())));
}

#[test]
fn only_the_result_reaches_standard_output() {
    let mut pty = Pty::spawn("x=$(printf '\\xEF\\xBB\\xBFa b\\r\\n' | urlix -m form); echo \"[$x]\"; read");
    pty.wait_for_text("a+b")
        .send_keys("€")
        .wait_for_text("a+b%E2%82%AC")
        .send_keys("\x18")
        .wait_for_text("[a+b%E2%82%AC]");
}

#[test]
fn terminal_is_restored_after_each_exit_key() {
    for (key, status, expected) in [("\x11", 0, ""), ("\x03", 130, ""), ("\x18", 0, "a%20b\n")] {
        let mut pty = spawn_monitored("'a b'");
        assert_terminal_restored(pty.send_keys(key).wait_for_text(&format!("restored, status {status}")));
        assert_eq!(std::fs::read_to_string(pty.home.path().join("out")).unwrap(), expected);
    }
}

#[test]
fn terminal_is_restored_after_signal() {
    for (name, status) in [("TERM", 143), ("INT", 130), ("HUP", 129)] {
        let mut pty = spawn_monitored("");
        send_signal(&pty, name);
        assert_terminal_restored(pty.wait_for_text(&format!("restored, status {status}")));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn sigtstp_restores_terminal_and_sigcont_resumes() {
    let mut pty = spawn_monitored("a");
    send_signal(&pty, "TSTP");
    assert_terminal_restored(&pty);
    let read_state = || std::fs::read_to_string(format!("/proc/{}/stat", pty.wait_for_file("pid"))).unwrap();
    assert!(wait_until(|| read_state().contains(") T")));
    send_signal(&pty, "CONT");
    pty.wait_for_text("Input")
        .send_keys(" b")
        .wait_for_text("a%20b")
        .send_keys("\x11")
        .wait_for_text("restored, status 0");
}

#[test]
fn hangup_terminates_process_even_if_sighup_is_ignored() {
    for trap in ["", "trap '' HUP;"] {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new("bash");
        command.args(["-c", &format!("{trap} TERM=xterm exec {BINARY:?}")]);
        let mut child = pair.slave.spawn_command(command).unwrap();
        let mut words = BufReader::new(pair.master.try_clone_reader().unwrap()).split(b' ');
        assert!(words.any(|word| word.unwrap().starts_with(b"Input")));
        drop((words, pair));
        let exit_status = poll_until_some(|| child.try_wait().unwrap());
        _ = child.kill();
        assert!(exit_status.is_some(), "{trap}");
    }
}

#[test]
fn panic_restores_terminal_and_prints_input() {
    use urlix::tui::{App, StartupConfig, Tty, run_on_alternate_screen};
    if std::env::var_os("URLIX_TEST_PANICS").is_some() {
        let mut app = App::new(StartupConfig { text: "precious \x1B".into(), ..StartupConfig::default() });
        let error = run_on_alternate_screen::<()>(Tty::open().unwrap(), &mut app, |screen, app| {
            screen.draw(app).map(|()| panic!("on purpose"))
        });
        return println!("{}", error.unwrap_err());
    }
    let test_binary = std::env::current_exe().unwrap();
    let mut pty = Pty::spawn(&format!(
        "URLIX_TEST_PANICS=1 {test_binary:?} --nocapture panic_restores_terminal; stty -a | grep -o ' icanon'; read"
    ));
    assert_terminal_restored(pty.wait_for_text("precious %1B").wait_for_text("on purpose").wait_for_text(" icanon"));
}

#[test]
fn bracketed_paste_is_inserted_literally() {
    let mut pty = spawn_monitored("");
    pty.send_keys("\x1B[200~a\tb\r\n\x11\x1B[Ac\x1B[201~\x18").wait_for_text("status 0");
    assert_eq!(pty.wait_for_file("out"), "a%09b%0A%11%1B%5BAc");
}

#[test]
fn unbracketed_paste_is_inserted_completely() {
    let mut pty = spawn_monitored("");
    pty.send_keys("a\tü b\r\n".repeat(12_500) + "end")
        .wait_for_text("75,003 chars")
        .send_keys("\x18")
        .wait_for_text("status 0");
    assert!(pty.wait_for_file("out") == "a%09%C3%BC%20b%0A".repeat(12_500) + "end");
}

#[test]
fn copy_uses_osc52_without_multiplexer() {
    let mut pty = spawn_monitored("'a ü'");
    assert_eq!(
        pty.send_keys("\x19").wait_for_text("Sent 10 bytes to the terminal's clipboard (OSC 52)").wait_for_clipboard(),
        "a%20%C3%BC"
    );
    pty.send_keys("\x16").wait_for_text("no local clipboard");
    pty.send_keys(format!("\x1B[200~{}\x1B[201~\x19", "x".repeat(80_000))).wait_for_text("some terminals drop");
}

#[test]
fn screen_is_redrawn_after_resize() {
    let mut pty = spawn_monitored("'a b'");
    for (cols, rows) in [(2, 2), (7, 3), (200, 50)] {
        pty.resize(cols, rows).send_keys("c");
        thread::sleep(Duration::from_millis(50));
    }
    pty.wait_for_text("││a%20bccc");
}

#[test]
fn keypress_writes_few_bytes_and_idle_writes_none() {
    let mut pty = spawn_monitored("'a b'");
    let mut measure_output_len = |keys, text| {
        pty.send_keys(keys).wait_for_text(text);
        thread::sleep(Duration::from_millis(200));
        pty.received_text().len()
    };
    let before = measure_output_len("", "a%20b");
    let after = measure_output_len("c", "a%20bc");
    let later = measure_output_len("", "");
    assert!(after - before < 300 && later == after, "{before}, {after}, {later}");
}

#[test]
fn no_color_and_term_variables_are_respected() {
    assert!(Pty::spawn("urlix 'a b'").wait_for_text("a%20b").received_text().contains("38;5;"));
    assert!(!Pty::spawn("NO_COLOR=1 urlix 'a b'").wait_for_text("a%20b").received_text().contains("38;5;"));
    assert!(
        !Pty::spawn("NO_COLOR=1 urlix inspect a.example; read").wait_for_text("host").received_text().contains('\x1B')
    );
    assert!(
        !Pty::spawn("TERM=linux urlix a")
            .wait_for_text("┌ Input")
            .send_keys("\x19")
            .wait_for_text("Not copied")
            .received_text()
            .contains("]52")
    );
    Pty::spawn("TERM=dumb urlix; echo status $?; read").wait_for_text("urlix encode").wait_for_text("status 2");
}

#[test]
fn commands_escape_control_characters_on_terminal() {
    let mut pty = Pty::spawn(
        r"export NO_COLOR=1; urlix decode 'a%1B[2J%C2%9B%E2%80%AE%FCb'; urlix get query:a '?a=%1B'; urlix inspect $'/\e'
          urlix check $'/a\eb'; urlix encode -m $'\e[2J'; urlix encode -f $'\e[2J'; echo end; read",
    );
    let received = pty.wait_for_text("end").received_text();
    assert!(received.contains("a%1B[2J%C2%9B%E2%80%AE%FCb") && received.contains("  /a%1Bb\r\n    ^^^"), "{received}");
    assert!(!received.contains(['\x1B', '\u{9B}', '\u{202E}', '\u{FFFD}']), "{received}");
}

#[test]
fn long_file_shows_progress() {
    let mut pty = Pty::spawn("head -c 3000000 /dev/zero >big; urlix encode -f big | (sleep 1; wc -c); read");
    assert!(pty.wait_for_text("9000001").received_text().contains("% of 3 MB"));
}

#[test]
fn invalid_or_oversized_input_is_rejected_with_reason() {
    Pty::spawn(r"printf 'a\nM\xFC' >bad; urlix <bad; echo status $?; read")
        .wait_for_text("line 2: the input is not UTF-8")
        .wait_for_text("status 1");
    Pty::spawn("dd of=big bs=1 seek=300000000 count=0 2>/dev/null; urlix -f big; read").wait_for_text("256 MiB");
}

#[test]
#[cfg(target_os = "linux")]
fn peak_memory_is_under_five_times_input_size() {
    let mut pty = Pty::spawn("yes '猫 ' | head -c 50000000 >big; echo $$ >pid; exec urlix -f big");
    pty.wait_for_text("read-only")
        .send_keys("\x0F\x1B[F\t")
        .wait_for_text("DECODE")
        .send_keys("\t")
        .wait_for_text("ENCODE");
    assert!(crate::command::read_peak_memory(pty.wait_for_file("pid").parse().unwrap()) < 250_000_000);
}

#[test]
#[ignore = "writes 256 MiB"]
#[cfg(target_os = "linux")]
fn largest_input_uses_under_one_gibibyte_and_prints_completely() {
    let mut pty =
        Pty::spawn("head -c 256M /dev/zero >big; sh -c 'echo $$ >pid; exec urlix -f big' | wc -c | tr -d ' ' >out");
    pty.wait_for_text("the first 256 MiB").send_keys("\x12").wait_for_text("would be longer than 256 MiB");
    assert!(crate::command::read_peak_memory(pty.wait_for_file("pid").parse().unwrap()) < 1 << 30);
    assert_eq!(pty.send_keys("\x18").wait_for_file("out"), (3 * (256 << 20) + 1).to_string());
}

#[test]
fn sigterm_exits_while_event_loop_is_blocked() {
    // A mock tmux that never responds blocks the event loop during a copy.
    let mut pty = Pty::spawn(
        "printf '#!/bin/sh\\necho >asked; read -r _ <fifo' >tmux; chmod +x tmux; mkfifo fifo
         PATH=$HOME:$PATH TMUX=mock bash -c 'echo $$ >pid; exec urlix a'; echo status $?; echo >fifo; read",
    );
    pty.wait_for_text("Input").send_keys("\x19").wait_for_file("asked");
    send_signal(&pty, "TERM");
    assert_terminal_restored(pty.wait_for_text("status 143"));
}

#[test]
fn ctrl_c_exits_during_unterminated_paste() {
    let mut pty = spawn_monitored("");
    pty.send_keys("\x1B[200~abc");
    let has_exited = wait_until(|| {
        thread::sleep(Duration::from_millis(300));
        let has_exited = pty.screen().contents().contains("restored, status 130");
        if !has_exited {
            pty.send_keys("\x03");
            thread::sleep(Duration::from_millis(300));
        }
        has_exited
    });
    assert!(has_exited);
}

#[test]
fn esc_and_key_in_one_read_are_both_handled() {
    let mut pty = spawn_monitored("'a b'");
    pty.send_keys("\x1BOR")
        .wait_for_text("characters")
        .send_keys("\x1B\x1BOS")
        .wait_for_text("Values")
        .send_keys("\x1B\x18")
        .wait_for_text("status 0");
    assert_eq!(pty.wait_for_file("out"), "a%20b");
}

#[test]
fn flags_choose_the_direction() {
    spawn_monitored("a%20b").wait_for_text("DECODE");
    spawn_monitored("-e a%20b").wait_for_text("a%2520b");
    spawn_monitored("-d a").wait_for_text("DECODE");
}

#[test]
fn bind_flag_overrides_environment_variable() {
    let mut pty = Pty::spawn("URLIX_BIND=ctrl-e:quit,f9:flip urlix --bind ctrl-e:print 'a b' >out; read");
    assert_eq!(
        pty.wait_for_text("F9 decode").wait_for_text("^E print").send_keys("\x05").wait_for_file("out"),
        "a%20b"
    );
    Pty::spawn("URLIX_BIND=x urlix; echo status $?; read")
        .wait_for_text("URLIX_BIND: 'x' is not")
        .wait_for_text("status 2");
}

/// Pipes `first` to urlix, then `second` once the file `go` exists.
fn spawn_with_pipe(first: &str, second: &str) -> Pty {
    Pty::spawn(&format!(
        "{{ printf '{first}'; until [ -e go ]; do sleep 0.05; done; printf '{second}'; }} | urlix >out; echo status $?; read"
    ))
}

#[test]
fn open_pipe_is_rendered_incrementally() {
    let mut pty = spawn_with_pipe(r"a%%20b\n\xE2\x82", r"\xAC\r\n");
    pty.wait_for_text("still arriving").wait_for_text("│a b");
    std::fs::write(pty.home.path().join("go"), "").unwrap();
    pty.wait_for_text("│€").wait_for_text("Input ─").send_keys("\x18").wait_for_text("status 0");
    assert_eq!(std::fs::read_to_string(pty.home.path().join("out")).unwrap(), "a b\n€\n");
}

#[test]
fn invalid_utf8_in_pipe_exits_with_status_1() {
    let mut pty = spawn_with_pipe(r"a\n", r"b\xFC");
    pty.wait_for_text("still arriving");
    std::fs::write(pty.home.path().join("go"), "").unwrap();
    pty.wait_for_text("Stopped reading the input: line 2").send_keys("\x18").wait_for_text("status 1");
}

#[test]
fn copy_uses_dcs_passthrough_when_term_is_screen() {
    let mut pty = Pty::spawn("TERM=screen.xterm-256color urlix a");
    assert!(
        pty.wait_for_text("Input")
            .send_keys("\x19")
            .wait_for_text("through GNU screen")
            .received_text()
            .contains("\x1BP\x1B]52;c;YQ==\x07")
    );
}
