//! Encoders: the input under every mode, with equal results grouped.

mod choices;
mod draw;

use ratatui::layout::Rect;

use self::choices::EncoderChoices;
use super::{
    input_box,
    view::{KeyHint, View},
};
use crate::tui::{
    keys::{Action, Context},
    state::{ActionResult, Reply, Session},
    widgets::{Canvas, pane},
};

#[derive(Default)]
pub struct EncodersView {
    choices: EncoderChoices,
    input_area: Rect,
    list_area: Rect,
    notes_area: Rect,
}

impl View for EncodersView {
    fn context(&self) -> Context {
        Context::ENCODERS
    }

    fn handle_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        if let Some(row_delta) = action.row_delta(draw::get_page_size(self.list_area)) {
            self.choices.list.move_selection(row_delta);
            return Ok(Reply::Handled);
        }
        if action == Action::Flip {
            // This view displays the encoded text, so the flip applies to that text.
            session.end_decoded_edit();
        }
        let selected_options = self.choices.selected().map_or(session.options(), |choice| choice.options);
        match action {
            Action::Copy => session.copy_conversion(selected_options),
            Action::Print => session.print_conversion(selected_options),
            Action::Accept => {
                session.end_decoded_edit();
                session.change_setting(Action::SetCharset(selected_options.charset));
                session.change_setting(Action::SetMode(selected_options.mode));
                Ok(Reply::Run(Action::Convert))
            }
            _ => Ok(Reply::Unhandled),
        }
    }

    fn update(&mut self, session: &mut Session, area: Rect) {
        self.choices.refresh(session.text(), session.options());
        let input = session.text().as_bytes();
        [self.input_area, self.list_area, self.notes_area] = pane::split_text_and_list(input, area);
        self.choices.list.scroll_into_view(self.choices.rows.len(), draw::get_page_size(self.list_area));
        input_box::update_scroll(session, self.input_area);
    }

    fn draw(&self, session: &Session, canvas: &mut Canvas) {
        input_box::draw_input_box(session, self.input_area, canvas);
        draw::draw_results(&self.choices, !session.options().is_decoding(), self.list_area, canvas);
        canvas.draw_lines(self.notes_area, draw::format_note(&self.choices, self.notes_area.width.into()));
    }

    fn key_hints(&self, session: &Session) -> Vec<KeyHint> {
        let flip = (Action::Flip, input_box::get_flip_label(session));
        vec![(Action::Accept, "adopt"), flip, (Action::Copy, "copy"), (Action::Print, "print")]
    }
}
