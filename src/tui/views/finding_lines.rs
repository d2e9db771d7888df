//! Formats findings as underlines and as message lines.

use std::ops::Range;

use ratatui::{style::Style, text::Line};

use crate::{
    display::{self, Role},
    findings::{Finding, Kind, Severity},
    tui::{
        keys::{Action, Context, Keymap},
        state::{Findings, findings::MAX_FINDINGS},
        widgets::{create_span, get_style, measure_line, prose},
    },
};

impl Findings {
    /// Returns the findings' underlines, for a pane whose text starts at `base_offset` in the input.
    pub fn iter_marks(&self, base_offset: usize) -> impl Iterator<Item = (Range<usize>, Style)> {
        self.all.iter().map(move |Finding { kind, range, .. }| {
            (
                range.start.saturating_sub(base_offset)..range.end.saturating_sub(base_offset),
                get_style(Role::Alert(kind.severity())).underlined(),
            )
        })
    }

    /// Returns up to `max_rows` lines of `width` cells, one per kind of finding. The finding at `cursor` comes first,
    /// includes its key hints from `keys`, and may use three lines.
    pub fn format_lines(
        &self,
        cursor: usize,
        keys: (&Keymap, Context),
        width: usize,
        max_rows: usize,
    ) -> Vec<Line<'static>> {
        if let Some(limit) = self.limit {
            return vec![prose::format_line(
                Role::Alert(Severity::Warning),
                &format!("Not checked: the text is {limit}."),
            )];
        }
        let Some(current) = self.find_current_index(cursor) else { return Vec::new() };
        let mut lines =
            format_finding(&self.all[current], &self.format_key_hints(current, keys), width, max_rows.min(3));
        let mut listed_kinds = vec![self.all[current].kind];
        for finding in self.all[current + 1..].iter().chain(&self.all[..current]) {
            if !listed_kinds.contains(&finding.kind) && lines.len() < max_rows {
                listed_kinds.push(finding.kind);
                let count = self.all.iter().filter(|other| other.kind == finding.kind).count();
                lines.extend(format_finding(
                    finding,
                    &if count > 1 { format!("  {count} times") } else { String::new() },
                    width,
                    1,
                ));
            }
        }
        lines.truncate(max_rows);
        lines
    }

    /// Returns the key hints for the finding at index `current`, such as `F7 fix  F6 2/5`.
    fn format_key_hints(&self, current: usize, (keymap, context): (&Keymap, Context)) -> String {
        let key = keymap.format_key_name(Action::Fix, context);
        let fix = match &self.all[current] {
            Finding { is_guess: true, .. } => format!("  {key} guess"),
            Finding { fix: Some(_), .. } => format!("  {key} fix"),
            Finding { kind: Kind::NotUtf8, .. } => format!("  {key} charsets"),
            _ => String::new(),
        };
        if self.all.len() == 1 {
            return fix;
        }
        let total = if self.all.len() > MAX_FINDINGS { format!("{MAX_FINDINGS}+") } else { self.all.len().to_string() };
        format!("{fix}  {} {}/{total}", keymap.format_key_name(Action::NextFinding, context), current + 1)
    }
}

fn format_finding(finding: &Finding, keys: &str, width: usize, max_rows: usize) -> Vec<Line<'static>> {
    let severity = finding.kind.severity();
    let mut line = prose::format_line(Role::Alert(severity), &format!("{}:", severity.name()));
    let remaining_width = |line: &Line| width.saturating_sub(measure_line(line) + 1);
    let message = prose::sanitize_text(&finding.message());
    let mut rest = message.as_str();
    let mut lines = Vec::new();
    while lines.len() + 1 < max_rows && display::measure_width(rest) + keys.len() > remaining_width(&line) {
        let first_row = prose::wrap_text(rest, remaining_width(&line)).swap_remove(0);
        rest = rest.strip_prefix(&first_row).unwrap_or_default().trim_start();
        line.extend(prose::format_line(Role::Plain, &first_row));
        lines.push(line);
        line = Line::from("  ");
    }
    line.extend(prose::format_line(
        Role::Plain,
        &display::truncate_to_width(rest, remaining_width(&line).saturating_sub(keys.len())),
    ));
    line.push_span(create_span(Role::Faint, keys.to_owned()));
    lines.push(line);
    lines
}
