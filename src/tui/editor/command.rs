//! Translates an action to a cursor movement or an edit, without applying it.

use std::ops::Range;

use memchr::{memchr, memrchr};
use tui_textarea::{CursorMove, TextArea};

use crate::tui::{glyphs::glyph::Glyph, keys::Action};

/// The initial number of bytes on each side of the cursor that the textarea receives. Its time is linear in its text.
const MIN_CONTEXT_LEN: usize = 64;

pub enum Command {
    Move(usize),
    /// Deletes the selection, or this range if nothing is selected.
    Delete(Range<usize>),
    Type(char),
}

impl Command {
    /// Returns the command for `action` at `cursor` in `text`, or `None` if `action` is neither a movement nor an edit.
    pub fn from_action(action: Action, text: &str, cursor: usize) -> Option<Self> {
        let before = Glyph::ending_at(text, cursor).map_or(cursor, |glyph| glyph.start);
        let after = Glyph::starting_at(text.as_bytes(), cursor).map_or(cursor, |glyph| glyph.end);
        let find_line_start = || memrchr(b'\n', &text.as_bytes()[..cursor]).map_or(0, |end| end + 1);
        let find_line_end = || memchr(b'\n', &text.as_bytes()[cursor..]).map_or(text.len(), |len| cursor + len);
        let run = |command| run_word_command(text, cursor, command);
        Some(match action {
            Action::Newline => Self::Type('\n'),
            Action::DeleteLeft => Self::Delete(before..cursor),
            Action::DeleteRight => Self::Delete(cursor..after),
            Action::DeleteWordLeft => Self::Delete(run(|area| _ = area.delete_word())),
            Action::DeleteWordRight => Self::Delete(run(|area| _ = area.delete_next_word())),
            // At the start or the end of a line, these delete the line break.
            Action::DeleteToStart => Self::Delete(find_line_start().min(cursor.saturating_sub(1))..cursor),
            Action::DeleteToEnd => Self::Delete(cursor..find_line_end().max(text.len().min(cursor + 1))),
            Action::Left => Self::Move(before),
            Action::Right => Self::Move(after),
            Action::WordLeft => Self::Move(run(|area| area.move_cursor(CursorMove::WordBack)).start),
            Action::WordRight => Self::Move(run(|area| area.move_cursor(CursorMove::WordForward)).start),
            Action::LineStart => Self::Move(find_line_start()),
            Action::LineEnd => Self::Move(find_line_end()),
            Action::Top => Self::Move(0),
            Action::Bottom => Self::Move(text.len()),
            _ => return None,
        })
    }
}

/// Runs `command` at `cursor` in a textarea, and returns the range of `text` that it deleted, or an empty range at the
/// new cursor. The textarea receives only the text around `cursor`, and more if the result reaches the end of that text.
fn run_word_command(text: &str, cursor: usize, command: fn(&mut TextArea)) -> Range<usize> {
    let mut context_len = MIN_CONTEXT_LEN;
    loop {
        let start = text.floor_char_boundary(cursor.saturating_sub(context_len));
        let end = text.ceil_char_boundary(cursor + context_len);
        let before = &text[start..cursor];
        let column = before.chars().rev().take_while(|&character| character != '\n').count();
        let mut area = TextArea::default();
        area.set_max_histories(0);
        area.set_lines(
            text[start..end].split('\n').map(String::from).collect(),
            (before.matches('\n').count(), column),
        );
        command(&mut area);
        let new_cursor = start + find_cursor_offset(&area);
        let removed_len = end - start + 1 - count_bytes_with_newlines(area.lines());
        let result = new_cursor..new_cursor + removed_len;
        if (start == 0 || start < result.start) && (end == text.len() || result.end < end) {
            return result;
        }
        context_len *= 8;
    }
}

fn find_cursor_offset(area: &TextArea) -> usize {
    let (row, column) = area.cursor();
    let lines = area.lines();
    count_bytes_with_newlines(&lines[..row])
        + lines[row].char_indices().nth(column).map_or(lines[row].len(), |(offset, _)| offset)
}

fn count_bytes_with_newlines(lines: &[String]) -> usize {
    lines.iter().map(|line| line.len() + 1).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::editor::Editor;

    #[test]
    fn word_and_line_commands_match_textarea() {
        type AreaCommand = fn(&mut TextArea);
        let commands: [(Action, AreaCommand); _] = [
            (Action::DeleteWordLeft, |area| _ = area.delete_word()),
            (Action::DeleteWordRight, |area| _ = area.delete_next_word()),
            (Action::DeleteToStart, |area| _ = area.delete_line_by_head()),
            (Action::DeleteToEnd, |area| _ = area.delete_line_by_end()),
            (Action::WordLeft, |area| area.move_cursor(CursorMove::WordBack)),
            (Action::WordRight, |area| area.move_cursor(CursorMove::WordForward)),
            (Action::LineStart, |area| area.move_cursor(CursorMove::Head)),
            (Action::LineEnd, |area| area.move_cursor(CursorMove::End)),
        ];
        let [long_word, long_gap] = ["猫", " "].map(|character| character.repeat(MIN_CONTEXT_LEN + 1));
        let text = &*format!("\ngrüner Tee\n\n\n  a=1&b \n猫\n{long_word}{long_gap}end\n");
        for (index, (cursor, _)) in text.char_indices().chain([(text.len(), ' ')]).enumerate() {
            for (action, command) in commands {
                let mut editor = Editor::new(text.into());
                let mut textarea = TextArea::from(text.split('\n'));
                editor.move_to(cursor);
                editor.perform_action(action);
                (0..index).for_each(|_| textarea.move_cursor(CursorMove::Forward));
                command(&mut textarea);
                assert_eq!(
                    (editor.text(), editor.cursor()),
                    (&*textarea.lines().join("\n"), find_cursor_offset(&textarea))
                );
            }
        }
    }
}
