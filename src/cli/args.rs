//! The command line.

use std::ffi::OsString;

use clap::{Args, CommandFactory, Parser, Subcommand};

use super::{
    commands::{
        build, check, compare, convert, diff, edit, get, init::Program, inspect, interface, links, redact, resolve,
        shell::Shell, table,
    },
    selector_args,
};

/// The top-level help: one screen, grouped by task. The details are in each command's help and in the manual page.
const HELP: &str = "\
Encode, decode, inspect and edit URLs, alone or in logs, commands and pages.

Usage: urlix [OPTIONS] [TEXT]   opens the live interface, where F1 shows help
       urlix COMMAND [--help]   reads arguments, -f FILE or a pipe

Convert  encode, decode  a value or a stream     urlix encode 'Tom & Jerry'
         build           a query from pairs      urlix build 'q=green tea'
         table, compare  characters and modes    urlix table euro
Read     inspect         a URL at every layer    urlix inspect \"$url\"
         get             one value               urlix get query:q \"$url\"
         extract         the URLs in a text      urlix extract -f access.log
Check    diff            compare two URLs        urlix diff \"$good\" \"$bad\"
         check           find problems           urlix check -f urls.txt
Change   set, remove     edit one value          urlix set query:page 2 \"$url\"
         redact          mask secrets            urlix redact -f access.log
         clean, unwrap   trackers and redirects  urlix clean \"$url\"
         resolve         make a link absolute    urlix resolve --base \"$url\" /a
Set up   init, completions, man

Options for the interface: -d, --decode  -e, --encode  -m, --mode MODE  --repeat
         -l, --lines  -f, --file FILE  --charset LABEL  --keep CHARS  --lower
         --escape CHARS  --view NAME  --bind KEY:ACTION  -V, --version
Status:  0 done, 1 faulty input or no match, 2 usage or I/O error, 130 cancelled";

/// Encode, decode, inspect and edit URLs. With no command, it opens the live interface.
#[derive(Parser)]
#[command(name = "urlix", version, args_conflicts_with_subcommands = true, override_help = HELP, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub interface_args: interface::Args,
}

// Building only the arguments of the chosen command reduces the startup time.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Percent-encode arguments, a file or standard input
    #[command(visible_alias = "e", after_help = convert::format_help())]
    Encode(convert::ConvertArgs),
    /// Decode arguments, a file or standard input
    #[command(visible_alias = "d", after_help = convert::format_help())]
    Decode(convert::DecodeArgs),
    /// Look up characters in the reference table
    Table(table::Args),
    /// Show what each mode and other languages' encoders write, with equal results grouped
    Compare(compare::Args),
    /// Make a query or a form's body from pairs or JSON
    Build(build::Args),
    /// Show URLs as trees, with nested URLs, JSON, base64 and JWTs unfolded
    Inspect(inspect::Args),
    /// Print values from each URL, decoded
    Get(get::Args),
    /// Print the URLs in a text
    Extract(links::ExtractArgs),
    /// Show which values differ between two URLs or requests, including nested values
    Diff(diff::Args),
    /// Find problems in URLs, and optionally fix them
    Check(check::Args),
    /// Change values in each URL, leaving every other byte as it is
    Set(edit::SetArgs),
    /// Remove values from each URL, leaving every other byte as it is
    Remove(edit::RemoveArgs),
    /// Replace secrets with REDACTED, in nested values too
    Redact(redact::Args),
    /// Unwrap links, and remove their tracking parameters
    Clean(links::UrlArgs),
    /// Replace known redirect links, such as Outlook's Safe Links, with their destinations
    Unwrap(links::UrlArgs),
    /// Print the URL that a browser would request
    Resolve(resolve::Args),
    /// Print a key binding: Ctrl+X % for a shell, or a popup of the pane's URLs for tmux
    Init {
        /// The program that will read it
        program: Program,
    },
    /// Print a completion script
    Completions {
        /// The shell that will run it
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
    /// What the shell key runs
    #[command(hide = true)]
    EditWord { shell: Shell },
    /// Serves copied text to the desktop
    #[command(hide = true)]
    HoldClipboard,
}

/// Returns the command line's definition without the positional text and the hidden commands, which completion scripts
/// must not offer.
pub fn build_listed_commands() -> clap::Command {
    let root = Cli::command();
    let listed = root.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    clap::Command::new("urlix")
        .version(env!("CARGO_PKG_VERSION"))
        .args(
            root.get_arguments()
                .filter(|argument| !argument.is_positional())
                .map(|argument| argument.clone().conflicts_with(clap::builder::Resettable::Reset)),
        )
        .subcommands(listed)
}

/// Returns the process's arguments, with the values of `set` that start with a dash escaped for clap.
pub fn collect_arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|command| command == "set") {
        let set = edit::SetArgs::augment_args(clap::Command::new("set"));
        let flags = set.get_arguments().flat_map(|flag| {
            [flag.get_long().map(|long| format!("--{long}")), flag.get_short().map(|short| format!("-{short}"))]
        });
        let flags: Vec<_> = flags.flatten().chain(["-h".into(), "--help".into()]).collect();
        selector_args::escape_dashed_values(&mut arguments, |text| flags.iter().any(|flag| flag == text));
    }
    arguments
}
