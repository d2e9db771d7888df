//! Diff: the values in which two of the input's URLs differ.

mod differences;
mod pair;

use std::ops::Range;

use ratatui::{layout::Rect, text::Line};

use self::{differences::DifferenceList, pair::LinkPair};
use super::{
    input_box, link_row,
    url_prompt::UrlPrompt,
    view::{KeyHint, View},
};
use crate::{
    display::{self, Role},
    ops::diff::{Difference, DifferenceKind},
    text::Limit,
    tui::{
        keys::{Action, Context},
        memo::Memo,
        state::{ActionResult, Reply, Session},
        widgets::{Canvas, FrameTitles, layout, pane, prose},
    },
};

/// Below this height, the pane with the two URLs is hidden.
const MIN_HEIGHT_FOR_BOTH_PANES: u16 = 10;

#[derive(Default)]
pub struct DiffView {
    prompt: UrlPrompt,
    pair: Memo<PairKey, Option<LinkPair>>,
    list: DifferenceList,
    /// Whether differences in escaping and order are listed too.
    is_exact: bool,
    reescaped_count: usize,
    limit: Option<Limit>,
    urls_area: Rect,
    list_area: Rect,
    notes_area: Rect,
    /// Each new result is moved out of the memo, into `list`.
    new_differences: Memo<DiffKey, Option<Result<Vec<Difference>, Limit>>>,
}

#[derive(PartialEq)]
struct PairKey {
    revision: u64,
    link_count: usize,
    marked: Option<usize>,
    cursor: usize,
}

#[derive(PartialEq)]
struct DiffKey {
    edit_revision: u64,
    spans: Option<[Range<usize>; 2]>,
    is_exact: bool,
}

impl View for DiffView {
    fn context(&self) -> Context {
        if self.prompt.is_active() { Context::NEW_URL } else { Context::DIFF }
    }

    fn handle_action(&mut self, action: Action, session: &mut Session) -> ActionResult {
        match action {
            Action::Print => return session.print_input(),
            _ if self.prompt.is_active() => return self.prompt.handle_action(action, session),
            Action::Accept => self.is_exact = !self.is_exact,
            Action::Copy => {
                self.compare_pair(false, session);
                return Reply::copy(self.list.format_text().into_bytes());
            }
            _ => match action.row_delta(self.list.body.height.into()) {
                Some(row_delta) => self.list.scroll(row_delta),
                None => return Ok(Reply::Unhandled),
            },
        }
        Ok(Reply::Handled)
    }

    fn update(&mut self, session: &mut Session, area: Rect) {
        session.read_links();
        let editor = session.input.editor();
        let key = PairKey {
            revision: editor.revision(),
            link_count: session.index().links.len(),
            marked: session.index().marked,
            cursor: editor.cursor(),
        };
        self.pair.refresh(key, || LinkPair::from_session(session));
        self.prompt.is_needed = self.pair.value().is_none() && !session.input.editor().is_read_only();
        self.compare_pair(true, session);

        let input = session.text().as_bytes();
        let (main, notes) = layout::split_bottom_rows(area, layout::get_notes_height(area).min(2));
        let [input_area, ..] = pane::split_text_and_list(input, area);
        let height = match main.height {
            _ if self.prompt.is_active() => input_area.height,
            ..MIN_HEIGHT_FOR_BOTH_PANES => 0,
            _ => 4,
        };
        (self.urls_area, self.list_area) = layout::split_top_rows(main, height);
        self.notes_area = notes;
        self.list.lay_out(layout::get_inner_area(self.list_area));
        if self.prompt.is_active() {
            input_box::update_scroll(session, self.urls_area);
        }
    }

    fn is_busy(&self, session: &Session) -> bool {
        !session.index().is_complete()
    }

    fn draw(&self, session: &Session, canvas: &mut Canvas) {
        if self.prompt.is_active() {
            input_box::draw_input_box(session, self.urls_area, canvas);
        } else {
            let inner_area = canvas.draw_frame(self.urls_area, FrameTitles { title: "URLs", ..FrameTitles::default() });
            let pair = self.pair.value().iter().flat_map(|pair| &pair.links);
            let digit_count = pair.clone().map(|&index| session.index().links[index].line.to_string().len()).max();
            for (row, &index) in pair.enumerate() {
                link_row::draw_link_row(
                    session,
                    index,
                    digit_count.unwrap_or(0),
                    layout::get_row(inner_area, row),
                    canvas,
                );
            }
        }
        let remark =
            if self.list.len() > 0 { display::format_quantity(self.list.len(), "value") } else { String::new() };
        let is_focused = !self.prompt.is_active();
        let titles = FrameTitles { title: "Differences", remark: &remark, is_focused, ..FrameTitles::default() };
        let body = canvas.draw_frame(self.list_area, titles);
        if self.list.len() == 0 {
            canvas.draw_lines(
                body,
                prose::format_paragraph(Role::Plain, &self.describe_empty_result(session), body.width.into()),
            );
        }
        self.list.draw(self.list_area, canvas);
        canvas.draw_lines(self.notes_area, self.format_notes(session));
    }

    fn key_hints(&self, _: &Session) -> Vec<KeyHint> {
        match self.context() {
            Context::NEW_URL => self.prompt.key_hints(),
            _ => vec![(Action::Copy, "copy"), (Action::Structure, "structure")],
        }
    }

    fn type_character(&mut self, character: char, session: &mut Session) -> ActionResult {
        self.prompt.type_character(character, session)
    }

    fn paste(&mut self, text: String, session: &mut Session) -> ActionResult {
        self.prompt.paste(text, session)
    }
}

impl DiffView {
    fn compare_pair(&mut self, in_background: bool, session: &Session) {
        let pair = self.pair.value().clone();
        let spans = pair.as_ref().map(LinkPair::spans);
        let workers = session.get_workers(spans.iter().flatten().map(Range::len).sum()).filter(|_| in_background);
        let key = DiffKey { edit_revision: session.input.editor().edit_revision(), spans, is_exact: self.is_exact };
        if workers.is_none() && !self.new_differences.is_current(&key) {
            // The old list may be very large, so it is freed before the new list is built.
            self.list = DifferenceList::default();
        }
        let compare = move |input: &str| Some(pair.map_or(Ok(Vec::new()), |pair| pair.compare(input.as_bytes())));
        self.new_differences.refresh_on_worker(workers, key, session.text(), compare);
        let Some(result) = self.new_differences.value_mut().take() else { return };
        self.limit = result.as_ref().err().copied();
        let mut differences = result.unwrap_or_default();
        self.reescaped_count =
            differences.iter().filter(|difference| difference.kind == DifferenceKind::Reescaped).count();
        differences.retain(|difference| self.is_exact || difference.kind != DifferenceKind::Reescaped);
        self.list = DifferenceList::new(differences);
    }

    fn describe_empty_result(&self, session: &Session) -> String {
        match (self.limit, session.index().links.len()) {
            _ if self.new_differences.is_pending() => "Comparing…".into(),
            (Some(limit), _) => format!("A URL is {limit}."),
            (_, 0 | 1) if !self.prompt.is_needed => "The input does not contain two URLs.".into(),
            (_, 0) => "Paste or type two URLs.".into(),
            (_, 1) => "Paste or type the other URL.".into(),
            _ if self.reescaped_count > 0 => "Both sides mean the same.".into(),
            _ => "Both sides are the same.".into(),
        }
    }

    fn format_notes(&self, session: &Session) -> Vec<Line<'static>> {
        let key_name = |action, context| session.settings.keymap.format_key_name(action, context);
        let mut notes = Vec::new();
        if self.reescaped_count > 0 && !self.prompt.is_active() {
            let verb = if self.is_exact { "hides how" } else { "shows how" };
            notes.push(format!(
                "{}; {} {verb}.",
                display::format_equivalent_count(self.reescaped_count),
                key_name(Action::Accept, Context::DIFF)
            ));
        }
        if session.index().links.len() > 2 && session.index().marked.is_none() {
            let mark = key_name(Action::Mark, Context::LIST);
            let diff = key_name(Action::Diff, Context::LIST);
            notes.push(format!("For another pair, press {mark} on one URL in Structure and {diff} on the other."));
        }
        notes.iter().map(|note| prose::format_line(Role::Faint, note)).collect()
    }
}
