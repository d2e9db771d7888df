//! A masked copy: shows the text that was copied without its secrets, and lets the user mask or unmask each value.

mod values;

use std::ops::Range;

use ratatui::{layout::Rect, style::Style, text::Line};

use self::values::MaskableValue;
use super::view::{KeyHint, View};
use crate::{
    display::{self, Role, format_quantity, pad_to_width},
    tui::{
        editor::MAX_EDITABLE_LEN,
        keys::{Action, Context},
        state::{ActionResult, Notice, Reply, Session},
        widgets::{Canvas, FrameTitles, List, Pane, create_span, layout, pane, prose},
    },
};

const MAX_LABEL_WIDTH: usize = 24;

#[derive(Default)]
pub struct SecretsView {
    text: Vec<u8>,
    values: Vec<MaskableValue>,
    /// `text` with the current masks applied.
    masked: Vec<u8>,
    /// Whether the current `masked` has been copied.
    is_copied: bool,
    list: List,
    top: usize,
    text_area: Rect,
    list_area: Rect,
}

impl SecretsView {
    pub fn new(text: Vec<u8>) -> Result<Self, &'static str> {
        if text.len() > MAX_EDITABLE_LEN {
            return Err("Not copied: the text is over 1 MiB. Use `urlix redact` instead.");
        }
        let values = values::find_maskable_values(&text);
        Ok(Self { masked: values::apply_masks(&text, &values), text, values, ..Self::default() })
    }

    pub fn copy_masked_text(&mut self, session: &mut Session) -> ActionResult {
        self.is_copied = true;
        session.notify(match self.iter_masked_values().count() {
            0 => Notice::warning("Nothing is masked."),
            count => Notice::info(format!("Masked {}.", format_quantity(count, "value"))),
        });
        Reply::copy(self.masked.clone())
    }

    fn iter_masked_values(&self) -> impl Iterator<Item = &MaskableValue> {
        self.values.iter().filter(|value| value.is_masked)
    }

    /// Returns the selected value's span in `masked`.
    fn selected_span(&self) -> Option<Range<usize>> {
        let MaskableValue { mask, is_masked, .. } = self.values.get(self.list.selected)?;
        let before = self.iter_masked_values().filter(|other| other.mask.span.start < mask.span.start);
        let start = before.fold(mask.span.start, |start, other| start - other.mask.span.len() + other.mask.text.len());
        Some(start..start + if *is_masked { mask.text.len() } else { mask.span.len() })
    }
}

impl View for SecretsView {
    fn context(&self) -> Context {
        Context::SECRETS
    }

    fn handle_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        match action {
            Action::Accept | Action::Copy => return self.copy_masked_text(session),
            Action::ToggleMask => {
                self.values.get_mut(self.list.selected).ok_or("No value is selected.")?.is_masked ^= true;
                self.masked = values::apply_masks(&self.text, &self.values);
                self.is_copied = false;
            }
            _ => match action.row_delta(layout::count_inner_rows(self.list_area)) {
                Some(row_delta) => self.list.move_selection(row_delta),
                None => return Ok(Reply::Unhandled),
            },
        }
        Ok(Reply::Handled)
    }

    fn update(&mut self, _: &mut Session, area: Rect) {
        [self.text_area, self.list_area, _] = pane::split_text_and_list(&self.masked, area);
        self.list.scroll_into_view(self.values.len(), layout::count_inner_rows(self.list_area));
        self.top =
            pane::scroll_to_target(&self.masked, self.text_area, self.top, self.selected_span().map(|span| span.start));
    }

    fn draw(&self, _: &Session, canvas: &mut Canvas) {
        let title = if self.is_copied { "Copied" } else { "Not copied yet" };
        canvas.draw_frame(self.text_area, FrameTitles { title, ..FrameTitles::default() });
        let marks = Vec::from_iter(self.selected_span().map(|span| (span, Style::new().reversed())));
        Pane { text: &self.masked, top: self.top, is_encoded: true, marks, ..Pane::default() }
            .draw_in_box(self.text_area, canvas);

        let remark = format!("{} masked", self.iter_masked_values().count());
        let body = canvas.draw_frame(
            self.list_area,
            FrameTitles { title: "Values", remark: &remark, is_focused: true, ..FrameTitles::default() },
        );
        let visible = self.list.visible_range(self.values.len(), body.height.into());
        let format_text = |text: &[u8]| prose::sanitize_prefix(text, 4 * usize::from(body.width));
        let rows = &self.values[visible.clone()];
        let label_width = display::compute_column_width(
            rows.iter().map(|value| display::measure_width(&format_text(&value.label))),
            MAX_LABEL_WIDTH,
        );
        let format_row = |value: &MaskableValue| {
            Line::from(vec![
                if value.is_masked {
                    create_span(Role::Escape, " masked  ")
                } else {
                    create_span(Role::Faint, " shown   ")
                },
                create_span(Role::Label, pad_to_width(&format_text(&value.label), label_width) + "  "),
                create_span(
                    if value.is_masked { Role::Faint } else { Role::Plain },
                    format_text(&self.text[value.mask.span.clone()]),
                ),
            ])
        };
        canvas.draw_lines(body, rows.iter().map(format_row));
        if rows.is_empty() {
            canvas.draw_line(body, 0, prose::format_line(Role::Faint, "This text has no secrets and no values."));
        } else {
            canvas.highlight_row(body, self.list.selected - visible.start);
        }
        canvas.draw_scrollbar(self.list_area, visible, self.values.len());
    }

    fn key_hints(&self, _: &Session) -> Vec<KeyHint> {
        let is_masked = self.values.get(self.list.selected).is_some_and(|value| value.is_masked);
        vec![(Action::ToggleMask, if is_masked { "unmask" } else { "mask" }), (Action::Accept, "copy")]
    }
}
