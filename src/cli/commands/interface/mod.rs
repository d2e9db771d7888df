//! Starting the full-screen interface, and printing its result.

mod pipe;

use std::{
    env,
    io::{self, IsTerminal},
};

use self::pipe::InitialInput;
use crate::{
    cli::{
        CliError, CliResult, ExitStatus,
        io::{Input, SingleValueArgs, output::Output, read_text},
        mode_args::ModeArgs,
    },
    convert::Options,
    tui::{self, Action, App, Binds, Exit, Keymap, Multiplexer, StartupConfig, Tty},
};

#[derive(clap::Args)]
pub struct Args {
    /// Start by decoding, whatever the input looks like
    #[arg(short, long)]
    decode: bool,
    /// Start by encoding, whatever the input looks like
    #[arg(short, long, conflicts_with = "decode")]
    encode: bool,
    #[command(flatten)]
    mode_args: ModeArgs,
    /// Convert line by line
    #[arg(short, long)]
    lines: bool,
    /// Decode until nothing changes
    #[arg(long)]
    repeat: bool,
    /// Open in this view
    #[arg(long, value_name = "NAME")]
    view: Option<ViewName>,
    /// Change keys, as in ctrl-e:print,f9:swap; URLIX_BIND is read first
    #[arg(long, value_name = "KEY:ACTION,…")]
    bind: Vec<Binds>,
    #[command(flatten)]
    input: SingleValueArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ViewName {
    Convert,
    Structure,
    Table,
    Encoders,
    Diff,
}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    let keymap = build_keymap(&args.bind)?;
    let tty = Tty::open().map_err(CliError::usage_or_io)?;
    let InitialInput { text, receiver, read_error } = open_input(&args.input)?;
    let config = StartupConfig {
        text,
        options: Options { repeat: args.repeat, ..args.mode_args.to_options(args.decode, args.lines) },
        overrides: args.mode_args.to_overrides(),
        has_mode: args.mode_args.has_mode(),
        has_direction: args.decode || args.encode,
        keymap,
        time: None,
        file: args.input.file.clone(),
    };
    let mut app = App::new(config);
    match args.view {
        None | Some(ViewName::Convert) => {}
        Some(ViewName::Structure) => app.open_initial_view(Action::Structure),
        Some(ViewName::Table) => app.open_initial_view(Action::Table),
        Some(ViewName::Encoders) => app.open_initial_view(Action::Encoders),
        Some(ViewName::Diff) => app.open_initial_view(Action::Diff),
    }
    match tui::run(tty, app, receiver).map_err(CliError::usage_or_io)? {
        Exit::Quit => {}
        Exit::Cancel => return Ok(ExitStatus::Cancelled),
        Exit::Print(printout) => {
            for chunk in printout.iter_chunks() {
                output.write_text(chunk);
                output.flush_if_full()?;
            }
            output.write_line("");
        }
    }
    // A read error fails the command even if the user has printed the partial input.
    read_error.get().map_or(Ok(ExitStatus::Success), Err)
}

/// Builds the keymap from the defaults, the keys that the terminal and multiplexers intercept, `URLIX_BIND` and
/// `binds`.
pub fn build_keymap(binds: &[Binds]) -> Result<Keymap, CliError> {
    let mut keymap = Keymap::default();
    for multiplexer in Multiplexer::ALL {
        if multiplexer.may_be_running() {
            keymap.add_intercepted_keys(multiplexer.intercepted_keys());
        }
    }
    for keys in tui::find_intercepted_keys() {
        keymap.add_intercepted_keys(keys);
    }
    let environment_binds = env::var_os("URLIX_BIND").unwrap_or_default();
    keymap.add_bindings(
        &environment_binds
            .to_string_lossy()
            .parse()
            .map_err(|message| CliError::usage_or_io(format!("URLIX_BIND: {message}")))?,
    );
    for binds in binds {
        keymap.add_bindings(binds);
    }
    Ok(keymap)
}

fn open_input(value: &SingleValueArgs) -> Result<InitialInput, CliError> {
    if value.text.is_some() {
        return read_text(value, tui::MAX_INPUT_LEN, pipe::TOO_LONG_MESSAGE).map(InitialInput::from_text);
    }
    if value.file.is_none() && io::stdin().is_terminal() {
        return Ok(InitialInput::from_text(String::new()));
    }
    InitialInput::read(Input::open(value.file.as_deref(), false)?)
}
