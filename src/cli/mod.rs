//! The command-line front end: parses the arguments, runs a command and returns its exit status.

mod args;
mod commands;
mod driver;
mod io;
mod mode_args;
mod selector_args;
mod status;

use std::{io::Write, process::ExitCode};

use clap::Parser;

use self::{
    args::{Cli, Command},
    commands::{
        build, check, compare, completions, convert, diff, edit, get, inspect, interface, links, manual, redact,
        resolve, shell, table,
    },
    io::{messages::print_message, output::Output},
    status::{CliError, CliResult, ExitStatus},
};
use crate::{display, tui};

/// Runs the program.
pub fn main() -> ExitCode {
    let result = Output::open().and_then(|mut output| {
        let result = match Cli::try_parse_from(args::collect_arguments()) {
            Ok(cli) => run_command(cli, &mut output),
            Err(error) => Ok(print_usage(&find_misspelled_command().unwrap_or(error), &mut output)),
        };
        // A closed pipe does not change the exit status.
        match output.flush() {
            Ok(()) | Err(CliError::Closed) => result,
            Err(error) => Err(error),
        }
    });
    ExitCode::from(match result {
        Ok(status) => status,
        Err(CliError::Closed) => ExitStatus::Success,
        Err(CliError::Failed(status, message)) => {
            print_message(message);
            status
        }
    } as u8)
}

/// clap parses `urlix decod x` as a text and an extra argument. Returns an error that suggests `decode` instead.
fn find_misspelled_command() -> Option<clap::Error> {
    let error = args::build_listed_commands().try_get_matches().err()?;
    error.get(clap::error::ContextKind::SuggestedSubcommand).is_some().then_some(error)
}

/// clap quotes arguments unchanged, so its messages are sanitized too.
fn print_usage(error: &clap::Error, output: &mut Output) -> ExitStatus {
    let text = error.render().to_string();
    if error.use_stderr() {
        _ = std::io::stderr().write_all(display::sanitize_for_terminal(text.as_bytes()).as_bytes());
        return ExitStatus::UsageOrIoError;
    }
    output.write_text(text);
    ExitStatus::Success
}

fn run_command(cli: Cli, output: &mut Output) -> CliResult {
    let Some(command) = cli.command else { return interface::run(&cli.interface_args, output) };
    match command {
        Command::Encode(args) => return convert::run_encode(&args, output),
        Command::Decode(args) => return convert::run_decode(&args, output),
        Command::Table(args) => return table::run(&args, output),
        Command::Compare(args) => return compare::run(&args, output),
        Command::Inspect(args) => return inspect::run(&args, output),
        Command::Get(args) => return get::run(&args, output),
        Command::Extract(args) => return links::run_extract(&args, output),
        Command::Check(args) => return check::run(&args, output),
        Command::Diff(args) => return diff::run(&args, output),
        Command::Set(args) => return edit::run_set(&args, output),
        Command::Remove(args) => return edit::run_remove(&args, output),
        Command::Redact(args) => return redact::run(&args, output),
        Command::Clean(args) => return links::run_clean(&args, output),
        Command::Unwrap(args) => return links::run_unwrap(&args, output),
        Command::Resolve(args) => return resolve::run(&args, output),
        Command::Build(args) => return build::run(&args, output),
        Command::EditWord { shell } => return shell::edit_word(shell, output),
        Command::Init { program } => output.write_text(program.script()),
        Command::Completions { shell } => completions::write_script(shell, output.buffer()),
        Command::Man => manual::write_page(output.buffer()).map_err(CliError::usage_or_io)?,
        Command::HoldClipboard => tui::hold_clipboard().map_err(CliError::usage_or_io)?,
    }
    Ok(ExitStatus::Success)
}
