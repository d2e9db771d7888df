//! The manual page, generated from the clap definitions and the program's tables.

use std::io;

use clap::CommandFactory;
use clap_mangen::roff::{Roff, bold, roman};

use crate::{
    Mode,
    cli::{args::Cli, selector_args},
    ops::check::Kind,
    tui,
};

const STATUSES: [(&str, &str); 4] = [
    ("0", "Success, or the output pipe was closed before any error."),
    ("1", "The input is invalid, nothing matched, or two URLs differ."),
    ("2", "Wrong usage, or an I/O error."),
    ("130", "Cancelled with Ctrl+C."),
];

/// Appends the roff source to `page`, with a section for each command.
pub fn write_page(page: &mut Vec<u8>) -> io::Result<()> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let main = clap_mangen::Man::new(root.clone());
    main.render_title(page)?;
    main.render_name_section(page)?;
    main.render_synopsis_section(page)?;
    main.render_options_section(page)?;
    for command in root.get_subcommands().filter(|command| !command.is_hide_set()) {
        let man = clap_mangen::Man::new(command.clone());
        let mut section = Vec::new();
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let title = format!(".SH \"URLIX {}\"", command.get_name().to_uppercase());
        let section = String::from_utf8_lossy(&section).replace(".SH SYNOPSIS", &title);
        page.extend(section.replace(".SH DESCRIPTION", ".PP").replace(".SH OPTIONS", ".PP").bytes());
    }

    let mut tables = Roff::new();
    add_section(&mut tables, "MODES", Mode::every().map(|mode| (mode.name(), mode.purpose())));
    add_section(&mut tables, "SELECTORS", selector_args::SELECTOR_SYNTAX);
    add_section(
        &mut tables,
        "FINDINGS",
        Kind::every().map(|kind| (kind.name(), format!("{}: {}", kind.severity().name(), kind.summary()))),
    );
    let keys = tui::list_default_keys().into_iter().filter(|key| !key.keys.is_empty());
    let format_contexts = |contexts: &str| if contexts.is_empty() { String::new() } else { format!(", in {contexts}") };
    add_section(
        &mut tables,
        "KEYS",
        keys.map(|key| (key.keys, format!("{}{} ({})", key.title, format_contexts(&key.contexts), key.action))),
    );
    add_section(&mut tables, "EXIT STATUS", STATUSES);
    tables.to_writer(page)
}

fn add_section(page: &mut Roff, title: &str, rows: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) {
    page.control("SH", [title]);
    for (term, description) in rows {
        page.control("TP", []).text([bold(term)]).text([roman(description)]);
    }
}
