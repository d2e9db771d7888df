//! `table`.

use serde::Serialize;

use crate::{
    cli::{CliError, CliResult, ExitStatus, io::output::Output, mode_args::ModeArgs},
    convert::Options,
    display::{self, REFERENCE_COLUMNS, Role},
    ops::reference::{self, CharacterRow},
};

#[derive(clap::Args)]
pub struct Args {
    /// A character, an escape, two hex digits, U+XXXX, words of a character's name, or a class such as reserved
    query: Option<String>,
    #[command(flatten)]
    mode_args: ModeArgs,
    /// Print one JSON object per line
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    let query = args.query.as_deref().unwrap_or_default();
    let options = args.mode_args.to_options(false, false);
    let rows = reference::search_characters(query);
    if rows.is_empty() {
        return Err(CliError::input(format!("no character matches {query}")));
    }
    if args.json {
        for row in rows {
            output.write_json(&JsonRow::from_row(row, options));
        }
        return Ok(ExitStatus::Success);
    }

    let titles = display::format_column_titles(&options);
    let lines: Vec<_> =
        [titles].into_iter().chain(rows.into_iter().map(|row| display::format_reference_cells(row, options))).collect();
    let width = |column: usize| lines.iter().map(|cells| display::measure_width(&cells[column])).max().unwrap_or(0);
    let widths: [usize; REFERENCE_COLUMNS.len()] = std::array::from_fn(width);
    for (line_index, cells) in lines.iter().enumerate() {
        let last_column = cells.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
        for (column, cell) in cells[..=last_column].iter().enumerate() {
            let role = if line_index == 0 { Role::Strong } else { REFERENCE_COLUMNS[column].1 };
            let padded_width = if column < last_column { widths[column] + 2 } else { 0 };
            output.write_styled(role, &display::pad_to_width(cell, padded_width));
        }
        output.write_line("");
    }
    Ok(ExitStatus::Success)
}

#[derive(Serialize)]
struct JsonRow {
    character: char,
    escape: String,
    code_point: String,
    name: String,
    class: &'static str,
    job: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoded: Option<String>,
}

impl JsonRow {
    fn from_row(row: CharacterRow, options: Options) -> Self {
        Self {
            character: row.0,
            escape: row.format_escapes(),
            code_point: row.format_code_point(),
            name: row.name(),
            class: row.class().name(),
            job: row.role(),
            encoded: row.encode(options),
        }
    }
}
