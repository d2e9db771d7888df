//! The shell key binding: opens the word at the cursor in the interface, and replaces it with the result.

mod kind;
mod quote;
mod word;

use std::env;

pub use self::kind::Shell;
use self::word::CursorWord;
use super::interface;
use crate::{
    cli::{CliError, CliResult, ExitStatus, io::output::Output},
    tui::{self, Action, App, Exit, StartupConfig, Tty},
    uri::is_absolute,
};

/// Reads the text on each side of the cursor, and the command's previous lines, from environment variables, because
/// other users can read a process's arguments. Prints the two new sides, each terminated by NUL, unless the line is
/// unchanged.
pub fn edit_word(shell: Shell, output: &mut Output) -> CliResult {
    let read_variable = |name| env::var(name).map_err(|error| CliError::usage_or_io(format!("{name}: {error}")));
    let previous_lines = if shell == Shell::Zsh { read_variable("URLIX_BEFORE")? } else { String::new() };
    let left = read_variable("URLIX_LEFT")?;
    let command = format!("{previous_lines}{left}{}", read_variable("URLIX_RIGHT")?);
    let CursorWord { range, text } =
        word::find_word_at(&command, previous_lines.len() + left.len(), shell).map_err(to_unchanged_line_error)?;
    if range.start < previous_lines.len() {
        return Err(to_unchanged_line_error("the word starts on an earlier line"));
    }

    let mut app = App::new(StartupConfig {
        text: text.clone(),
        keymap: interface::build_keymap(&[])?,
        ..StartupConfig::default()
    });
    if is_absolute(text.as_bytes()) {
        app.open_view(Action::Structure);
    }
    let tty = Tty::open().map_err(CliError::usage_or_io)?;
    let Exit::Print(printout) = tui::run(tty, app, None).map_err(CliError::usage_or_io)? else {
        return Ok(ExitStatus::Cancelled);
    };
    // An unedited URL keeps its original quoting, so that its variables still expand.
    if printout.options.is_none() && printout.input == text.as_bytes() {
        return Ok(ExitStatus::Cancelled);
    }
    let result: Vec<u8> = printout.iter_chunks().flatten().collect();
    if result.contains(&0) {
        return Err(to_unchanged_line_error("the result contains a NUL, which no argument can"));
    }
    let before = &command[previous_lines.len()..range.start];
    output.write_text(format!("{before}{}\0{}\0", quote::quote_word(&result, shell), &command[range.end..]));
    Ok(ExitStatus::Success)
}

fn to_unchanged_line_error(message: &str) -> CliError {
    CliError::input(format!("the line was not changed: {message}"))
}
