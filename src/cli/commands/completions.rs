//! Completion scripts, including the possible modes, charsets, finding kinds and selectors.

use clap::{Arg, Command, builder::PossibleValuesParser};
use clap_complete::Shell;

use crate::{Charset, Mode, cli::args::build_listed_commands, formats, ops::check::Kind, uri::Part};

pub fn write_script(shell: Shell, script: &mut Vec<u8>) {
    let mut root = build_listed_commands();
    // Building adds each command's arguments, which are otherwise deferred until it runs.
    root.build();
    let mut root = add_possible_values(root).mut_subcommands(add_possible_values);
    clap_complete::generate(shell, &mut root, "urlix", script);
    if shell == Shell::Fish {
        // clap's script mistakes an unfinished `urlix -m` for a command, and does not complete positional arguments.
        let patched = String::from_utf8_lossy(script).replace("    or return\n", "    or return 0\n");
        let condition = "__fish_urlix_using_subcommand get set remove";
        *script =
            format!("{patched}complete -c urlix -n '{condition}' -f -a '{}'\n", list_selectors().join(" ")).into();
    }
}

fn add_possible_values(command: Command) -> Command {
    let mut command = command.mut_args(|argument| match list_possible_values(&argument) {
        Some(choices) => argument.value_parser(PossibleValuesParser::new(choices)),
        None => argument,
    });
    command.build();
    command
}

fn list_possible_values(argument: &Arg) -> Option<Vec<&'static str>> {
    Some(match argument.get_id().as_str() {
        "mode" => Mode::every().map(Mode::name).collect(),
        "charset" => Charset::every().map(Charset::name).chain(["latin1", "sjis"]).collect(),
        "allow" => Kind::every().map(Kind::name).collect(),
        "fix" => Kind::every().map(Kind::name).chain(["all"]).collect(),
        "selectors" => list_selectors(),
        _ => return None,
    })
}

fn list_selectors() -> Vec<&'static str> {
    let words = formats::iter_keywords().map(|word| word.step);
    Part::EVERY
        .into_iter()
        .map(Part::name)
        .chain(["path@1", "query:", "fragment:", "matrix:", "header:", "cookie:", "flag:"])
        .chain(words)
        .collect()
}
