//! The text field in which a value or a key is edited.

use std::ops::Range;

use ratatui::layout::Rect;

use super::{
    edit::{EditTarget, PendingEdit},
    json_layout::{self, SyntaxError},
    state::CurrentLink,
    tree_pane::MAX_BYTES_PER_CELL,
};
use crate::{
    codec::units,
    display::Role,
    findings::Severity,
    formats::json,
    layer::Edit,
    text::find_differing_bytes,
    tui::{
        editor::Editor,
        glyphs::wrap::WrappedText,
        state::{EditorRequest, READ_ONLY_MESSAGE, Session},
        widgets::{Canvas, Pane, get_style},
    },
};

pub struct EditField {
    pub editor: Editor,
    pub target: EditTarget,
    /// Whether the field replaces the tree, instead of being drawn in the value's row.
    pub is_full_height: bool,
    /// The edit that Enter would apply, or an error message.
    pub result: Result<PendingEdit, String>,
    /// The link's line after the edit, and the changed range in it. `None` until the text has been changed.
    pub preview: Option<(Vec<u8>, Range<usize>)>,
    /// The offset of the first visible row.
    pub top: usize,
    /// The value's text in the link, and the editor's initial text. The two differ if JSON was indented.
    original: String,
    initial_text: String,
    is_json: bool,
    syntax_error: Option<SyntaxError>,
    /// The cache key of `result` and `preview`.
    key: Option<FieldKey>,
}

#[derive(PartialEq)]
struct FieldKey {
    revision: u64,
    /// The range of the link's line, which may grow when a pipe appends text.
    line: Range<usize>,
}

impl EditField {
    pub fn new(target: EditTarget, original: String, is_full_height: bool) -> Self {
        let is_json = matches!(target, EditTarget::Value(..)) && json::is_document(original.as_bytes());
        let should_indent = is_json && is_full_height && !original.trim().contains('\n');
        let initial_text = if should_indent { json_layout::indent_json(&original) } else { original.clone() };
        let mut editor = Editor::new(initial_text.clone());
        if is_json && is_full_height {
            editor.move_to(0);
        }
        Self {
            editor,
            target,
            is_full_height,
            result: Err(String::new()),
            preview: None,
            top: 0,
            original,
            initial_text,
            is_json,
            syntax_error: None,
            key: None,
        }
    }

    pub fn is_new(&self) -> bool {
        matches!(self.target, EditTarget::New(..))
    }

    pub fn is_changed(&self) -> bool {
        self.editor.text() != self.initial_text
    }

    /// Returns the edit to apply. If the text is invalid JSON, moves the cursor to the error instead.
    pub fn get_pending_edit(&mut self) -> Result<PendingEdit, String> {
        if let Some(error) = &self.syntax_error {
            self.editor.move_to(error.offset);
        }
        self.result.clone()
    }

    pub fn create_editor_request(&self) -> EditorRequest {
        let extension = match self.editor.text().trim_start() {
            _ if self.is_json => "json",
            text if text.starts_with('<') => "xml",
            _ => "txt",
        };
        EditorRequest { text: self.editor.text().into(), extension }
    }

    pub fn refresh(&mut self, current: &CurrentLink, session: &Session) {
        let line = current.line.clone();
        let key = Some(FieldKey { revision: self.editor.revision(), line: line.clone() });
        if self.key == key {
            return;
        }
        self.key = key;
        let text = session.text().as_bytes();
        self.syntax_error = if self.is_json { json_layout::find_syntax_error(self.editor.text()) } else { None };
        self.result = match &self.syntax_error {
            _ if session.input.editor().is_read_only() => Err(READ_ONLY_MESSAGE.into()),
            Some(error) => Err(error.message.clone()),
            None => self.target.compute_edit(text, current, &self.original, &self.compute_value()),
        };
        self.preview = self.result.as_ref().ok().filter(|_| self.is_changed()).map(|edited| {
            let Edit { span, text: new } = &edited.edit;
            let edited =
                [&text[line.start.min(span.start)..span.start], new, &text[span.end..line.end.max(span.end)]].concat();
            let changed = find_changed_characters(&text[line], &edited);
            (edited, changed)
        });
    }

    /// Returns the editor's text without the indentation that [`Self::new`] added.
    fn compute_value(&self) -> String {
        let text = self.editor.text();
        if self.initial_text != self.original && json::has_brackets(text.as_bytes()) {
            json_layout::restore_white_space(&self.original, text)
        } else {
            text.into()
        }
    }

    pub fn wrap_text(&self, width: u16) -> WrappedText<'_> {
        WrappedText { text: self.editor.text().as_bytes(), width: width.into(), keeps_words: self.is_full_height }
    }

    /// Draws the text in `area`, and returns the range that is visible.
    pub fn draw(&self, area: Rect, canvas: &mut Canvas) -> Range<usize> {
        let text = self.editor.text();
        let mut pane = Pane { keeps_words: self.is_full_height, ..Pane::from_editor(&self.editor, self.top) };
        if self.is_json && self.is_full_height {
            let max_visible = self.top..self.top + MAX_BYTES_PER_CELL * area.area() as usize;
            pane.is_plain = true;
            pane.marks.splice(..0, json_layout::highlight_json(text, max_visible));
        }
        if let Some(error) = &self.syntax_error {
            // An error at the end of the text is marked on its last character.
            let offset = error.offset.min(text.len().saturating_sub(1));
            pane.marks.push((offset..offset + 1, get_style(Role::Alert(Severity::Error)).reversed()));
        }
        self.top..pane.draw(area, canvas)
    }
}

/// Returns the range of `new` that differs from `old`, without splitting the escapes of a character.
fn find_changed_characters(old: &[u8], new: &[u8]) -> Range<usize> {
    let (removed, inserted) = find_differing_bytes(old, new);
    if inserted.is_empty() {
        return inserted;
    }
    let find_unit = |offset| units::find_unit_containing(new, offset).map_or(offset..offset + 1, |unit| unit.range);
    let start = find_unit(inserted.start).start;
    // If `%20` is inserted before `%22`, the differing bytes are `0%2`, so the range moves back as a whole.
    let is_rotated = removed.is_empty() && new[..inserted.end].ends_with(&new[start..inserted.start]);
    start..find_unit(if is_rotated { start + inserted.len() } else { inserted.end } - 1).end
}
