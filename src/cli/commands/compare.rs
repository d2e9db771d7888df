//! `compare`.

use std::borrow::Cow;

use serde::Serialize;

use crate::{
    Mode,
    cli::{
        CliError, CliResult, ExitStatus,
        io::{self, SingleValueArgs, output::Output},
    },
    convert::{Direction, Options},
    display::{self, Role},
    ops::compare::{self, ModeComparison, ModeGroup},
    text::{Limit, MAX_LEN, unicode},
};

/// Differences are highlighted only in this many bytes at the start of a result.
const MAX_HIGHLIGHTED_LEN: usize = 64 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// Decode, and list which encoders could have written the input
    #[arg(short, long)]
    decode: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: SingleValueArgs,
}

pub fn run(&Args { decode, json, ref input }: &Args, output: &mut Output) -> CliResult {
    let text = io::read_text(input, MAX_LEN, &format!("the input is {}", Limit::Length))?;
    let direction = if decode { Direction::Decode } else { Direction::Encode };
    let options = Options { direction, ..Options::default() };
    let comparison = ModeComparison::without_groups(text.as_bytes(), options);
    let groups = compare::iter_groups(text.as_bytes(), options);
    if json {
        print_json(&text, &comparison, groups, output)?;
        return Ok(ExitStatus::Success);
    }

    for (charset, decoded) in &comparison.charset_candidates {
        output.write_line(display::sanitize_line(decoded.as_bytes()).as_bytes());
        print_names(&format!("--charset {charset}"), output)?;
    }
    let mut baseline = None;
    for ModeGroup { modes, output: result } in groups {
        print_highlighted_result(&result, baseline.get_or_insert_with(|| result.clone()), output);
        let note = if simdutf8::basic::from_utf8(&result).is_ok() { "" } else { "not UTF-8, shown as escapes: " };
        print_names(&format!("{note}{}", display::format_mode_names(&modes)), output)?;
    }
    if decode {
        output.write_line(format!("\n{}", display::describe_encoders(&comparison)));
    }
    Ok(ExitStatus::Success)
}

/// Prints `result`, and highlights where it differs from `baseline`.
fn print_highlighted_result(result: &[u8], baseline: &[u8], output: &mut Output) {
    let highlighted = &result[..unicode::floor_char_boundary(result, MAX_HIGHLIGHTED_LEN)];
    let mut printed_len = 0;
    for range in compare::find_differences(highlighted, baseline) {
        output.write_text(display::sanitize_line(&result[printed_len..range.start]).as_bytes());
        output.write_styled(Role::Difference, &display::sanitize_line(&result[range.clone()]));
        printed_len = range.end;
    }
    output.write_line(display::sanitize_line(&result[printed_len..]).as_bytes());
}

fn print_names(names: &str, output: &mut Output) -> Result<(), CliError> {
    output.write_styled(Role::Faint, &format!("    {names}"));
    output.write_line("");
    output.flush_if_full()
}

#[derive(Serialize)]
struct GroupJson<'a> {
    output: Cow<'a, str>,
    modes: Vec<&'static str>,
}

#[derive(Serialize)]
struct DecodingJson<'a> {
    charset: &'static str,
    text: &'a str,
}

/// The whole object could take a gigabyte, so its members and groups are written one by one.
fn print_json(
    text: &str,
    comparison: &ModeComparison,
    groups: impl Iterator<Item = ModeGroup>,
    output: &mut Output,
) -> Result<(), CliError> {
    let names = |modes: &[Mode]| modes.iter().map(|mode| mode.name()).collect::<Vec<_>>();
    print_json_with_prefix(r#"{"input":"#, &text, output)?;
    for (index, group) in groups.enumerate() {
        let group = GroupJson { output: display::escape_invalid_utf8(&group.output), modes: names(&group.modes) };
        print_json_with_prefix(if index == 0 { r#","groups":["# } else { "," }, &group, output)?;
    }
    print_json_with_prefix(r#"],"writers":"#, &names(&comparison.possible_encoders), output)?;
    let decodings =
        comparison.charset_candidates.iter().map(|(charset, text)| DecodingJson { charset: charset.name(), text });
    print_json_with_prefix(r#","readings":"#, &decodings.collect::<Vec<_>>(), output)?;
    output.write_line("}");
    Ok(())
}

/// Prints `prefix`, and then `value` as JSON without a newline.
fn print_json_with_prefix(prefix: &str, value: &impl Serialize, output: &mut Output) -> Result<(), CliError> {
    output.write_text(prefix);
    output.write_json(value);
    output.buffer().pop_if(|last| *last == b'\n');
    output.flush_if_full()
}
