//! Printing a tree for `inspect`. Each row has a label, a value, an optional annotation and a selector.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::{
    cli::{io::output::Output, status::CliError},
    display::{self, Role, TreeRow, measure_width},
    layer::ChildKind,
    ops::annotations::Annotation,
    walk::Tree,
};

/// A label or value that is wider than these limits does not widen its column.
const MAX_LABEL_WIDTH: usize = 28;
const MAX_VALUE_WIDTH: usize = 40;
/// A value with child rows is truncated so that its selector fits, but not below this width.
const MIN_TRUNCATED_WIDTH: usize = 16;
const COLUMN_GAP: usize = 2;

/// Prints `tree` with the `annotations` of its nodes. If the selector column does not fit in `terminal_width`,
/// selectors are right-aligned, and wrap to the next line where necessary.
pub fn print_tree(
    tree: &Tree,
    annotations: &[Option<Annotation>],
    terminal_width: Option<usize>,
    output: &mut Output,
) -> Result<(), CliError> {
    let mut rows = SmallVec::<_, 16>::new();
    display::iter_informative_rows(tree, annotations).for_each(|row| rows.push((measure_width(&row.value), row)));
    let value_column =
        display::compute_column_width(rows.iter().map(|(_, row)| row.label_end()), MAX_LABEL_WIDTH) + COLUMN_GAP;
    let selector_column = value_column
        + display::compute_column_width(rows.iter().map(|&(text_width, _)| text_width), MAX_VALUE_WIDTH)
        + COLUMN_GAP;
    let mut selector = String::with_capacity(64);
    let mut selector_len = |row: &TreeRow| {
        selector.clear();
        tree.write_selector(row.index, &mut selector);
        selector.len()
    };
    let is_too_narrow = terminal_width
        .is_some_and(|terminal_width| rows.iter().any(|(_, row)| selector_column + selector_len(row) > terminal_width));
    let terminal_width = terminal_width.unwrap_or(usize::MAX);

    for (value_width, row) in &rows {
        selector.clear();
        if row.depth > 0 || !matches!(tree.nodes[row.index].step.kind, ChildKind::Part(_)) {
            tree.write_selector(row.index, &mut selector);
        }
        if selector == row.label {
            selector.clear();
        }
        let mut writer = RowWriter { row, cursor_column: row.label_end(), terminal_width, value_column, output };
        writer.output.write_styled(Role::Faint, row.indent_guides());
        writer.output.write_styled(Role::Label, &row.label);
        match writer.truncate_value(selector.len()) {
            Cow::Borrowed(whole) => writer.write_text_at_column(Role::Plain, whole, *value_width, value_column),
            Cow::Owned(truncated) => {
                writer.write_text_at_column(Role::Plain, &truncated, measure_width(&truncated), value_column)
            }
        }
        if let Some(annotation) = &annotations[row.index] {
            let annotation = annotation.to_string();
            let annotation = display::sanitize_line(annotation.as_bytes());
            writer.write_text_at_column(Role::Escape, &annotation, measure_width(&annotation), 0);
        }
        for segment in
            wrap_selector_at_slashes(&selector, terminal_width.saturating_sub(value_column.max(2 * row.depth)))
        {
            writer.write_text_at_column(
                Role::Faint,
                segment,
                segment.len(),
                if is_too_narrow { terminal_width.saturating_sub(segment.len()) } else { selector_column },
            );
        }
        output.write_line("");
        output.flush_if_full()?;
    }
    Ok(())
}

struct RowWriter<'a> {
    row: &'a TreeRow<'a>,
    cursor_column: usize,
    terminal_width: usize,
    value_column: usize,
    output: &'a mut Output,
}

impl<'a> RowWriter<'a> {
    fn truncate_value(&self, selector_len: usize) -> Cow<'a, str> {
        let available_width =
            self.terminal_width.saturating_sub(self.value_column.max(self.cursor_column + COLUMN_GAP));
        let width_with_selector = available_width
            .checked_sub(selector_len + COLUMN_GAP)
            .filter(|&available_width| available_width >= MIN_TRUNCATED_WIDTH);
        if self.row.has_child_rows && self.terminal_width < usize::MAX {
            display::truncate_to_width(&self.row.value, width_with_selector.unwrap_or(available_width))
        } else {
            Cow::from(&*self.row.value)
        }
    }

    /// Writes `text`, whose display width is `text_width`, at `column` or the first free column after it. Starts a new
    /// line if it does not fit.
    #[inline]
    fn write_text_at_column(&mut self, role: Role, text: &str, text_width: usize, column: usize) {
        if text.is_empty() {
            return;
        }
        let mut start = column.max(self.cursor_column + COLUMN_GAP);
        if self.cursor_column > self.value_column && start + text_width > self.terminal_width {
            self.output.write_line("");
            self.output.write_styled(Role::Faint, self.row.indent_guides());
            self.cursor_column = 2 * self.row.depth;
            start = column.max(self.value_column).max(self.cursor_column);
        }
        self.output.write_spaces(start - self.cursor_column);
        self.output.write_styled(role, text);
        self.cursor_column = start + text_width;
    }
}

/// Splits `selector` after slashes, into segments that fit in `available_width` where possible.
fn wrap_selector_at_slashes(mut selector: &str, available_width: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let head = selector.get(..available_width).filter(|head| head.len() < selector.len());
        let slash = head.and_then(|head| head.rfind('/').or(selector.find('/')));
        let segment;
        (segment, selector) = selector.split_at(slash.map_or(selector.len(), |slash| slash + 1));
        Some(segment).filter(|segment| !segment.is_empty())
    })
}
