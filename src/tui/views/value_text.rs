//! Formats a tree's values for the TUI. Unlike `inspect`, preserves line breaks and summarizes containers.

use std::borrow::Cow;

use crate::{
    display::{self, TreeRow},
    formats::url,
    layer::{ChildKind, GroupLevel},
    text::unicode,
    tui::{glyphs::wrap::WrappedText, widgets::prose::sanitize_prefix},
    uri::Part,
    walk::Tree,
};

/// Returns the sanitized value of `row`, from at most `max_len` bytes. The only control character in it is LF.
pub fn format_value(tree: &Tree, row: &TreeRow, max_len: usize) -> String {
    if let Some(summary) = summarize_container(tree, row, max_len) {
        return summary;
    }
    let value = &tree.nodes[row.index].value;
    let prefix = &value[..unicode::floor_char_boundary(value, max_len)];
    if row.value.is_empty() || memchr::memchr2(b'\n', b'\t', prefix).is_none() {
        // Sanitizing expands each input byte to at most three bytes.
        return row.value[..row.value.floor_char_boundary(max_len.saturating_mul(3))].to_owned();
    }
    let sanitize_line = |line: &[u8]| {
        let columns: Vec<_> =
            line.trim_suffix(b"\r").split(|&byte| byte == b'\t').map(display::sanitize_line).collect();
        columns.join("⇥")
    };
    prefix.split(|&byte| byte == b'\n').map(sanitize_line).collect::<Vec<_>>().join("\n")
}

/// Returns a summary of `row` without the content of its child rows, or `None` if the node is not a container.
fn summarize_container(tree: &Tree, row: &TreeRow, max_len: usize) -> Option<String> {
    let node = &tree.nodes[row.index];
    let mut children = tree.iter_children(Some(row.index)).map(|child| &tree.nodes[child]);
    let remove_parameters = |segment: &[u8]| match memchr::memchr(b';', segment) {
        Some(name_len) => sanitize_prefix(&segment[..name_len], max_len) + ";…",
        None => sanitize_prefix(segment, max_len),
    };
    if node.level == GroupLevel::Subgroup {
        return Some(remove_parameters(&node.value));
    }
    match (node.step.kind, children.clone().next().filter(|_| row.has_child_rows)?.step.kind) {
        (_, ChildKind::Member) => Some(format!("{{{}}}", children.count())),
        (_, ChildKind::Item(_)) => Some(format!("[{}]", children.count())),
        (ChildKind::Part(Part::Path), _) if children.any(|child| child.level == GroupLevel::Subgroup) => {
            Some(node.value.split(|&byte| byte == b'/').map(remove_parameters).collect::<Vec<_>>().join("/"))
        }
        (ChildKind::Part(Part::Fragment), ChildKind::Parameter(Part::Fragment)) => {
            Some(sanitize_prefix(url::find_route(&node.value), max_len))
        }
        _ => None,
    }
}

/// Returns `value` with `↵` for each line break.
pub fn join_lines(value: &str) -> Cow<'_, str> {
    if value.contains('\n') { value.replace('\n', "↵").into() } else { value.into() }
}

/// Returns the rows that `value` takes at `width`, with XML indented. If there are more than `max_rows`, the last row
/// ends with `…`.
pub fn wrap_value(value: &str, width: usize, max_rows: usize) -> Vec<String> {
    let indented =
        display::indent_xml(value).filter(|_| !value.contains('\n') && display::measure_width(value) > width);
    let mut rows = Vec::new();
    for line in indented.as_deref().unwrap_or(value).split('\n') {
        let wrap = WrappedText::new(line.as_bytes(), width);
        let starts = wrap.iter_rows(0).take_while(|&start| start == 0 || start < line.len());
        for start in starts {
            if rows.len() == max_rows {
                if let Some(last) = rows.last_mut() {
                    *last = display::truncate_to_width(&format!("{last}…"), width).into_owned();
                }
                return rows;
            }
            rows.push(line[start..wrap.find_next_row(start).unwrap_or(line.len())].to_owned());
        }
    }
    rows
}
