//! `diff`.

use std::{borrow::Cow, ops::Range};

use serde::Serialize;

use super::links::UrlArgs;
use crate::{
    cli::{
        driver::{CommandError, ErrorOutput},
        io::output::Output,
        status::{CliError, CliResult, ExitStatus},
    },
    display::{self, DiffRow, Role, escape_invalid_utf8},
    ops::diff::{DiffSide, Difference, DifferenceKind, compare_sides},
    walk::{SearchTarget, Walk, search},
};

/// A selector that is wider than this does not widen the selector column.
const MAX_SELECTOR_WIDTH: usize = 40;

#[derive(clap::Args)]
#[command(override_usage = "urlix diff [OPTIONS] [URL URL]")]
pub struct Args {
    /// Also report differences in escaping, case and order
    #[arg(long)]
    exact: bool,
    /// Print one JSON object per line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: UrlArgs,
}

#[derive(Serialize)]
struct DifferenceJson<'a> {
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    container: Option<&'a str>,
    selector: &'a str,
    change: &'a str,
    old: Option<Cow<'a, str>>,
    new: Option<Cow<'a, str>>,
}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    let [old, new] = read_sides(&args.input, output)?;
    let mut differences = compare_sides(&old, &new).map_err(|limit| CliError::input(format!("a URL is {limit}")))?;
    let count = differences.len();
    differences.retain(|difference| args.exact || difference.kind != DifferenceKind::Reescaped);
    let equivalent_count = count - differences.len();
    if args.json {
        print_json(&differences, output)
    } else {
        print_rows(&differences, output)
    }
    if equivalent_count > 0 && !args.json {
        output.write_styled(
            Role::Faint,
            &format!("{}; --exact shows how.", display::format_equivalent_count(equivalent_count)),
        );
        output.write_line("");
    }
    Ok(if differences.is_empty() { ExitStatus::Success } else { ExitStatus::InputError })
}

/// Returns the sides to compare: two arguments, the first two records that contain a URL, or else the first two values
/// of the only such record.
fn read_sides(input: &UrlArgs, output: &mut Output) -> Result<[DiffSide; 2], CliError> {
    if input.urls.len() > 2 {
        return Err(CliError::usage_or_io("diff takes two URLs"));
    }
    let mut sides = Vec::new();
    let mut values = Vec::new();
    let driver = input.source.to_record_driver(&input.urls, ErrorOutput::Nothing);
    let result = driver.for_each(output, |located, _| {
        let record = located.to_searched_record(SearchTarget::Trees);
        if input.urls.len() == 2 {
            sides.resize_with(2, DiffSide::default);
            return Ok(sides[located.number - 1].add_record(&record)?);
        }
        let mut side = DiffSide::default();
        side.add_record(&record)?;
        if !side.is_empty() {
            sides.push(side);
        }
        search::for_each_tree(&Walk::default(), &record, |value| {
            if values.len() < 2 {
                values.push(DiffSide::from_value(&value.as_root())?);
            }
            Ok::<_, CommandError>(())
        })?;
        if sides.len() == 2 { Err(CliError::Closed.into()) } else { Ok(()) }
    });
    sides.retain(|side| !side.is_empty());
    let sides = if sides.len() == 1 && input.urls.len() < 2 { values } else { sides };
    match (result, sides.try_into()) {
        (Err(failed @ CliError::Failed(..)), _) => Err(failed),
        (Ok(ExitStatus::InputError), _) => Err(CliError::input("nothing was compared")),
        (_, Ok(both)) => Ok(both),
        (_, Err(fewer)) => Err(CliError::usage_or_io(format!("diff needs two URLs, and found {}", Vec::len(&fewer)))),
    }
}

fn print_json(differences: &[Difference], output: &mut Output) {
    for difference in differences {
        output.write_json(&DifferenceJson {
            container: difference.location.as_deref(),
            selector: &difference.selector,
            change: difference.kind.name(),
            old: difference.old.as_deref().map(escape_invalid_utf8),
            new: difference.new.as_deref().map(escape_invalid_utf8),
        });
    }
}

fn print_rows(differences: &[Difference], output: &mut Output) {
    let label_width = display::compute_column_width(
        differences.iter().map(|difference| display::format_diff_label(difference).len()),
        MAX_SELECTOR_WIDTH,
    );
    for difference in differences {
        output.write_styled(Role::Label, &display::pad_to_width(&display::format_diff_label(difference), label_width));
        output.write_text("  ");
        let DiffRow { text, highlights } = display::format_diff_row(difference, output.is_terminal);
        print_highlighted_text(&text, &highlights, output);
    }
}

fn print_highlighted_text(text: &str, highlights: &[(Range<usize>, Role)], output: &mut Output) {
    let mut printed_len = 0;
    for (span, role) in highlights {
        output.write_text(&text[printed_len..span.start]);
        output.write_styled(*role, &text[span.clone()]);
        printed_len = span.end;
    }
    output.write_line(&text[printed_len..]);
}
