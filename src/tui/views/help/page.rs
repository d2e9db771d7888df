//! Formats the Help page.

use ratatui::text::{Line, Span};

use crate::{
    Mode,
    display::{self, Role, pad_to_width},
    encode,
    tui::{
        keys::{Action, Context, KeyGroup, Keymap},
        state::Session,
        widgets::{create_span, prose},
    },
};

const SAMPLE: &str = "a b/c?~!";
const NAME_WIDTH: usize = 11;
const PURPOSE_WIDTH: usize = 33;
/// The width of a key and its title together.
const COLUMN_WIDTH: usize = 39;

pub fn format_page(subject: Context, session: &Session, width: usize) -> Vec<Line<'static>> {
    let format_groups = |groups: &[KeyGroup]| format_bindings(groups, subject, &session.settings.keymap, width);
    let mut sections = vec![format_groups(&[KeyGroup::ViewSpecific, KeyGroup::Shared])];
    if subject.intersects(Context::CONVERTERS) {
        sections.push(format_modes(session.options().mode, width));
    }
    sections.push(format_groups(&[KeyGroup::Movement, KeyGroup::Editing]));
    if subject.intersects(Context::TEXT_INPUT) {
        sections.push(prose::format_paragraph(Role::Faint, "Hold Shift while moving the cursor to select.", width));
    }
    sections.join(&Line::default())
}

/// Lists the bindings of `groups` for the context `subject`, in as many columns as fit in `width`. An action's second
/// key in `keymap` is included if the titles still fit.
fn format_bindings(groups: &[KeyGroup], subject: Context, keymap: &Keymap, width: usize) -> Vec<Line<'static>> {
    let bindings = || groups.iter().flat_map(|group| group.iter_bindings(subject));
    let max_key_width = COLUMN_WIDTH - 2 - bindings().map(|binding| binding.title.len()).max().unwrap_or(0);
    let mut entries = Vec::new();
    // Help is already open, and Convert has no view to go back to.
    let is_redundant = |action| action == Action::Help || action == Action::Back && subject == Context::CONVERT;
    for binding in bindings().filter(|binding| !is_redundant(binding.action)) {
        let names = match keymap.find_keys(binding.action, subject)[..] {
            [] => continue,
            [first, second, ..] if format!("{first}, {second}").len() <= max_key_width => format!("{first}, {second}"),
            [first, ..] => first.to_string(),
        };
        entries.push((names, binding.title));
    }
    let key_width =
        entries.iter().map(|(names, _)| display::measure_width(names) + 1).max().unwrap_or(0).max(NAME_WIDTH);
    let height = entries.len().div_ceil((width / COLUMN_WIDTH).clamp(1, 3));
    let mut lines = vec![Line::default(); height];
    for (index, (names, title)) in entries.iter().enumerate() {
        let is_last_in_row = index + height >= entries.len();
        let title = pad_to_width(title, if is_last_in_row { 0 } else { (COLUMN_WIDTH - 1).saturating_sub(key_width) });
        lines[index % height]
            .extend([create_span(Role::Strong, format!(" {}", pad_to_width(names, key_width))), Span::raw(title)]);
    }
    lines
}

fn format_modes(current: Mode, width: usize) -> Vec<Line<'static>> {
    let has_samples = width >= 70;
    let format_row = |name: Span<'static>, purpose: Span<'static>, sample: Span<'static>| {
        let pad_span = |span: Span, width| Span::styled(pad_to_width(&span.content, width), span.style);
        let mut line = Line::from(vec![Span::raw(" "), pad_span(name, NAME_WIDTH)]);
        line.extend(if has_samples { vec![pad_span(purpose, PURPOSE_WIDTH), sample] } else { vec![purpose] });
        line
    };
    let mut lines = vec![format_row(
        create_span(Role::Faint, "mode"),
        create_span(Role::Faint, "is for"),
        create_span(Role::Faint, SAMPLE),
    )];
    for mode in Mode::MAIN {
        let name = create_span(if mode.has_same_id(current) { Role::Strong } else { Role::Label }, mode.name());
        lines.push(format_row(
            name,
            create_span(Role::Plain, mode.purpose()),
            create_span(Role::Escape, encode(SAMPLE, mode).to_string()),
        ));
    }
    lines
}
