//! The real binary in a pseudo-terminal of 80×24.

use std::{
    io::{Read, Write},
    path::Path,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};

use crate::{
    compute_median,
    editing::{self, Key, SIZES},
    inputs, print_heading, print_row,
    programs::{BINARY, create_temp_directory, write_input},
    samples,
};

/// A frame is considered complete after this long without output.
const IDLE_TIMEOUT: Duration = Duration::from_millis(40);
/// The benchmark fails if urlix takes longer to start, to answer a key or to become idle.
const TIMEOUT: Duration = Duration::from_secs(10);

struct PtyProcess {
    child: Box<dyn Child + Send + Sync>,
    writer: Box<dyn Write + Send>,
    output_chunks: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl PtyProcess {
    /// Opens the file `input` in `view`, and returns when the key bar of the first frame has been received.
    fn start(view: &str, input: &Path) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).expect("failed to open a PTY");
        let mut command = CommandBuilder::new(BINARY);
        command.args(["--view", view, "-f"]);
        command.arg(input);
        command.env("TERM", "xterm");
        let child = pair.slave.spawn_command(command).expect("failed to spawn urlix");
        let mut reader = pair.master.try_clone_reader().expect("failed to open the PTY reader");
        let (sender, output_chunks) = mpsc::channel();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(len @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..len].to_vec());
            }
        });
        let writer = pair.master.take_writer().expect("failed to open the PTY writer");
        let mut process = Self { child, writer, output_chunks, parser: vt100::Parser::default() };
        process.wait_for_text("F1 help");
        process
    }

    fn receive_chunk(&self, deadline: Instant) -> Vec<u8> {
        let chunk = self.output_chunks.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        chunk.unwrap_or_else(|error| panic!("no output from urlix: {error}\n{}", self.parser.screen().contents()))
    }

    fn wait_for_text(&mut self, text: &str) {
        let deadline = Instant::now() + TIMEOUT;
        while !self.parser.screen().contents().contains(text) {
            self.parser.process(&self.receive_chunk(deadline));
        }
    }

    fn wait_until_idle(&mut self) {
        let start = Instant::now();
        while let Ok(chunk) = self.output_chunks.recv_timeout(IDLE_TIMEOUT) {
            assert!(start.elapsed() < TIMEOUT, "urlix did not stop drawing");
            self.parser.process(&chunk);
        }
    }

    fn time_key_to_first_byte(&mut self, key: &[u8]) -> f64 {
        self.wait_until_idle();
        let start = Instant::now();
        self.writer.write_all(key).expect("failed to write to the PTY");
        let chunk = self.receive_chunk(start + TIMEOUT);
        let elapsed = start.elapsed().as_secs_f64();
        self.parser.process(&chunk);
        elapsed
    }
}

impl Drop for PtyProcess {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn to_sequence(key: Key) -> &'static [u8] {
    match key {
        Key::CtrlEnd => b"\x1B[1;5F",
        Key::CtrlR => b"\x12",
        Key::Down => b"\x1B[B",
        Key::End => b"\x1B[F",
        Key::Enter => b"\r",
        Key::F4 => b"\x1BOS",
        Key::PageUp => b"\x1B[5~",
        Key::Right => b"\x1B[C",
    }
}

fn time_first_frame(view: &str, text: &str) -> f64 {
    let directory = create_temp_directory();
    let input = write_input(&directory, text);
    let time_run = |_| {
        let start = Instant::now();
        let _process = PtyProcess::start(view, &input);
        start.elapsed().as_secs_f64()
    };
    compute_median((0..7).map(time_run).collect())
}

pub fn run() {
    print_heading("First frame");
    print_row("Convert, a few words", time_first_frame("convert", "a b"), "allowed", 10e-3);
    let har = samples::load_har();
    for (name, text) in [
        ("a log of 100 MB", &samples::repeat_to_100_mb(&samples::load_log())),
        ("a HAR file", &har),
        ("a HAR file of 100 MB", &samples::repeat_har_entries(&har)),
    ] {
        print_row(&format!("Structure, {name}"), time_first_frame("structure", text), "allowed", 150e-3);
    }

    let rng = &mut inputs::create_rng();
    let directory = &create_temp_directory();
    for (size, len, budget) in SIZES {
        print_heading(&format!("From a typed letter to the first byte of its frame, {size}"));
        for state in editing::generate_states(rng, len) {
            let mut process = PtyProcess::start("convert", &write_input(directory, &state.text));
            for &key in state.setup {
                process.time_key_to_first_byte(to_sequence(key));
            }
            process.wait_for_text(state.caption);
            let times = (0..25).map(|_| process.time_key_to_first_byte(b"x")).collect();
            print_row(state.name, compute_median(times), "allowed", budget);
        }
    }
}
