//! Runs `$VISUAL` or `$EDITOR` on a temporary file, which is the only file that urlix writes.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs,
    io::{self, IsTerminal, Read, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use tempfile::TempDir;

use crate::{
    platform,
    tui::state::{EditorRequest, MAX_INPUT_LEN},
};

/// The time for which a failed editor still counts as running, so that urlix ignores the SIGINT that terminated it.
const INTERRUPT_DELAY: Duration = Duration::from_millis(100);

/// A shared handle, so that the signal thread can remove the file while the loop waits for the editor.
#[derive(Clone, Default)]
pub struct ExternalEditor(Arc<Mutex<Option<RunningEditor>>>);

struct RunningEditor {
    /// Dropping the directory removes the temporary file and the editor's swap or backup files.
    _directory: TempDir,
    process_id: u32,
}

impl ExternalEditor {
    fn lock(&self) -> MutexGuard<'_, Option<RunningEditor>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether Ctrl+Z may suspend the editor and urlix. In `x=$(urlix)`, job control could not resume them.
    pub fn can_suspend() -> bool {
        io::stdout().is_terminal()
    }

    pub fn is_running(&self) -> bool {
        self.lock().is_some()
    }

    /// Terminates the editor and removes its file. The mutex stays locked, so the process must exit afterwards.
    pub fn shut_down(&self) {
        let mut running = self.lock();
        if let Some(editor) = running.take() {
            platform::terminate_process(editor.process_id);
        }
        std::mem::forget(running);
    }

    /// Runs the editor on `request.text`, and returns the saved text. The caller must first restore the terminal's
    /// original mode.
    pub fn edit_text(&self, request: &EditorRequest) -> Result<String, String> {
        let command = find_command();
        let result = self.run_command(&command, request);
        self.lock().take();
        let saved = result.map_err(|error| format!("Nothing was changed (`{}`: {error}).", command.display()))?;
        Ok(remove_editor_additions(saved, &request.text))
    }

    fn run_command(&self, command: &OsStr, request: &EditorRequest) -> io::Result<String> {
        // Holding the lock blocks the signal thread until the directory is registered for removal.
        let mut running = self.lock();
        let directory = platform::create_private_directory()?;
        let path = directory.path().join("value").with_extension(request.extension);
        writeln!(platform::create_private_file(&path)?, "{}", request.text)?;
        let mut child = platform::spawn_editor(command, &path, Self::can_suspend())?;
        *running = Some(RunningEditor { _directory: directory, process_id: child.id() });
        drop(running);

        let status = child.wait()?;
        if !status.success() {
            thread::sleep(INTERRUPT_DELAY);
            return Err(io::Error::other(status.to_string()));
        }
        // Reading one byte past the limit, plus the final newline, lets the caller reject an oversized text.
        io::read_to_string(fs::File::open(path)?.take(MAX_INPUT_LEN as u64 + 2))
    }
}

fn find_command() -> OsString {
    let commands = ["VISUAL", "EDITOR"].into_iter().filter_map(env::var_os);
    commands.into_iter().find(|command| !command.is_empty()).unwrap_or(platform::DEFAULT_EDITOR.into())
}

/// Removes the final newline from `saved`, and the CRs and the byte order mark that `original` does not have.
fn remove_editor_additions(mut saved: String, original: &str) -> String {
    if !original.contains('\r') {
        saved = saved.replace("\r\n", "\n");
    }
    let text = if original.starts_with('\u{FEFF}') { &saved } else { saved.trim_prefix('\u{FEFF}') };
    text.trim_suffix('\n').to_owned()
}
