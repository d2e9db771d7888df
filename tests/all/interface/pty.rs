//! A pseudo-terminal that runs a child process under the test's control.

use std::{
    io::{Read, Write},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

#[derive(Default)]
struct TerminalOutput {
    bytes: Vec<u8>,
    parser: vt100::Parser,
}

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    writer: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    output: Arc<Mutex<TerminalOutput>>,
    /// The child's working directory and `HOME`.
    pub home: TempDir,
}

/// Polls until `probe` returns `Some`. Returns `None` after a timeout of 20 seconds.
pub fn poll_until_some<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(20);
    while Instant::now() < deadline {
        if let Some(value) = probe() {
            return Some(value);
        }
        thread::sleep(Duration::from_millis(10));
    }
    None
}

/// Polls until `condition` is true. Returns false after the timeout of [`poll_until_some`].
#[must_use]
pub fn wait_until(mut condition: impl FnMut() -> bool) -> bool {
    poll_until_some(|| condition().then_some(())).is_some()
}

impl Pty {
    /// Runs `script` in bash at 80×24, without inheriting the test runner's environment variables.
    pub fn spawn(script: &str) -> Self {
        let home = TempDir::new().unwrap();
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new("bash");
        command.args(["-c", script]);
        command.cwd(home.path());
        command.env_clear();
        command.env("HOME", home.path());
        for (name, value) in [
            ("PATH", &*crate::command::build_search_path()),
            ("TERM", "xterm-256color"),
            ("LANG", "C.UTF-8"),
            ("SHELL", "/bin/bash"),
        ] {
            command.env(name, value);
        }
        let child = pair.slave.spawn_command(command).unwrap();
        let output = Arc::new(Mutex::new(TerminalOutput::default()));
        let mut reader = pair.master.try_clone_reader().unwrap();
        let shared = output.clone();
        thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(len @ 1..) = reader.read(&mut buffer) {
                let mut output = shared.lock().unwrap();
                output.bytes.extend_from_slice(&buffer[..len]);
                output.parser.process(&buffer[..len]);
            }
        });
        Self { writer: pair.master.take_writer().unwrap(), master: pair.master, child, output, home }
    }

    pub fn send_keys(&mut self, keys: impl AsRef<[u8]>) -> &mut Self {
        self.writer.write_all(keys.as_ref()).unwrap();
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.output.lock().unwrap().parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    /// Returns all output of the child so far, including escape sequences.
    pub fn received_text(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap().bytes).into_owned()
    }

    pub fn screen(&self) -> vt100::Screen {
        self.output.lock().unwrap().parser.screen().clone()
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) -> &mut Self {
        let is_shown = wait_until(|| self.screen().contents().contains(text));
        assert!(is_shown, "no {text:?} in\n{}", self.screen().contents());
        self
    }

    /// Waits for a complete OSC 52 sequence, and returns its decoded payload.
    #[track_caller]
    pub fn wait_for_clipboard(&self) -> String {
        let copied = poll_until_some(|| {
            let received = self.received_text();
            let payload = received.rsplit_once("\x1B]52;")?.1.split_once(';')?.1;
            String::from_utf8(BASE64_STANDARD.decode(payload.split_once(['\x07', '\x1B'])?.0).ok()?).ok()
        });
        copied.unwrap_or_else(|| panic!("nothing was copied:\n{}", self.screen().contents()))
    }

    /// Waits until the file `name` in `home` ends with a newline, and returns its contents without the newline.
    #[track_caller]
    pub fn wait_for_file(&self, name: &str) -> String {
        let read_contents =
            || Some(std::fs::read_to_string(self.home.path().join(name)).ok()?.strip_suffix('\n')?.to_owned());
        poll_until_some(read_contents).unwrap_or_else(|| panic!("no {name}:\n{}", self.screen().contents()))
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
