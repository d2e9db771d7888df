//! The interface's state machine. It handles events, returns effects and draws into a buffer, without I/O.

use std::{rc::Rc, task::Waker};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::{Frame, layout::Rect, style::Color};

use super::{
    bars,
    editor::Editor,
    keys::{Action, Context, Key, KeyGroup},
    memo::Workers,
    state::{self, ActionResult, Effect, Exit, Notice, Reply, Session, StartupConfig},
    views::{self, HelpView, MenuView, SecretsView, TABS, Tab, View},
    widgets::{Canvas, Theme, layout},
};

/// The minimum length of an unbracketed paste. Fewer characters in one read may be typed over a slow connection.
const MIN_PASTE_CHAR_COUNT: usize = 3;

pub struct App {
    pub theme: Theme,
    pub(super) session: Session,
    tab: &'static Tab,
    /// The view stack: the tab's view, followed by any masked copy, Help or menu. The last view receives the keys.
    views: Vec<Box<dyn View>>,
    /// The view that Diff was opened from. Esc returns to it with its state intact.
    view_before_diff: Option<(&'static Tab, Box<dyn View>)>,
    screen: Rect,
    /// Whether the views have been updated since the session last changed.
    is_up_to_date: bool,
    /// The text of a copy that was rejected because it contains ESC. Repeating the same copy confirms it.
    unconfirmed_copy: Option<Rc<Vec<u8>>>,
    has_received_event: bool,
}

impl App {
    pub fn new(start: StartupConfig) -> Self {
        Self {
            theme: Theme::default(),
            session: Session::new(start),
            tab: &TABS[0],
            views: vec![(TABS[0].open)()],
            view_before_diff: None,
            screen: Rect::ZERO,
            is_up_to_date: false,
            unconfirmed_copy: None,
            has_received_event: false,
        }
    }

    pub fn input(&self) -> &str {
        self.session.text()
    }

    /// Opens the view for `action`. Does nothing if `action` is not in [`TABS`].
    pub fn open_view(&mut self, action: Action) {
        if let Some(tab) = TABS.iter().find(|tab| tab.action == action) {
            let mut view = std::mem::replace(&mut self.views, vec![(tab.open)()]).swap_remove(0);
            view.release_caches();
            self.view_before_diff = (action == Action::Diff && self.tab.action != action).then_some((self.tab, view));
            self.tab = tab;
            if action != Action::Convert && self.session.input.editor().is_read_only() {
                self.session.derived.drop_preview();
            }
            self.is_up_to_date = false;
        }
    }

    /// Opens the view for `action` at startup. Structure selects the first URL, even if the cursor was at the input's
    /// end.
    pub fn open_initial_view(&mut self, action: Action) {
        self.open_view(action);
        if action == Action::Structure {
            self.session.input.move_to(0);
        }
    }

    /// Appends `text` from a pipe. The views are updated only before a draw or a key, so several chunks need only one
    /// conversion.
    pub fn append_text(&mut self, text: &str) {
        self.session.append(text);
        self.is_up_to_date = false;
    }

    pub(super) fn close_pipe(&mut self) {
        self.session.input.is_growing = false;
        self.is_up_to_date = false;
        if !self.has_received_event {
            self.session.input.rewind_if_long();
            if self.tab.action == Action::Structure {
                self.session.input.move_to(0);
            }
        }
    }

    /// Enables worker threads. Each wakes `waker` once, after which the caller must call [`Self::handle_wake_up`].
    pub fn enable_workers(&mut self, waker: Waker) {
        self.session.workers = Some(Workers::new(waker));
    }

    /// Returns whether a worker's wake-up has not been handled yet.
    pub fn has_running_workers(&self) -> bool {
        self.session.workers.as_ref().is_some_and(|workers| workers.running_count() > 0)
    }

    /// Makes the next update collect a worker's result.
    pub fn handle_wake_up(&mut self) {
        self.session.workers.iter().for_each(Workers::record_wake_up);
        self.is_up_to_date = false;
    }

    /// Performs one slice of the pending incremental work. Returns whether work was pending.
    pub fn advance_pending_work(&mut self) -> bool {
        let is_busy = self.views[0].is_busy(&self.session);
        if is_busy {
            self.update_views();
        }
        is_busy
    }

    /// Returns whether `characters` from one read are a paste, in a context where letters are shortcuts. Any unbound
    /// character indicates a paste. Characters after a shortcut that opens a text field are ignored.
    pub fn is_paste(&self, characters: &str) -> bool {
        let context = self.context();
        if !context.intersects(Context::NAVIGATION) || characters.chars().nth(MIN_PASTE_CHAR_COUNT - 1).is_none() {
            return false;
        }
        let find_action = |character| {
            self.session.settings.keymap.find_action(KeyEvent::from(KeyCode::Char(character)).into(), context)
        };
        let opens_field =
            |action: &Option<Action>| matches!(action, Some(Action::Filter | Action::Add | Action::Rename));
        characters.chars().map(find_action).take_while(|action| !opens_field(action)).any(|action| action.is_none())
    }

    /// Updates the views if they are stale or if the size of `screen` has changed.
    pub fn resize(&mut self, screen: Rect) {
        if !self.is_up_to_date || self.screen != screen {
            self.screen = screen;
            self.update_views();
        }
    }

    fn update_views(&mut self) {
        self.is_up_to_date = true;
        self.session.refresh_derived_state();
        let [_, area, _] = split_screen(self.screen);
        for view in &mut self.views {
            view.update(&mut self.session, area);
        }
    }

    /// Handles `event`, and returns the effect that the event loop must perform, if any.
    pub fn handle_event(&mut self, event: Event) -> Option<Effect> {
        self.resize(self.screen);
        self.is_up_to_date = false;
        self.has_received_event = true;
        self.session.notice.take();
        let result = match event {
            Event::Key(key) => self.handle_key(key),
            Event::Paste(text) => self.handle_paste(text),
            _ => return None,
        };
        let effect = match result.and_then(|reply| self.confirm_risky_copy(reply)) {
            Ok(Reply::Effect(Effect::Exit(exit))) => return Some(Effect::Exit(exit)),
            Ok(Reply::Effect(effect)) => Some(effect),
            Ok(_) => None,
            Err(message) => {
                self.session.notify(Notice::warning(message));
                None
            }
        };
        self.update_views();
        effect
    }

    /// Completes an [`Effect::Edit`] with the text that the editor saved, or with an error message.
    pub fn receive_saved_text(&mut self, saved: Result<String, String>) {
        let (view, session) = self.top_view_mut();
        if let Err(message) = view.receive_saved_text(saved, session) {
            self.session.notify(Notice::warning(message));
        }
        self.update_views();
    }

    pub fn draw(&self, frame: &mut Frame) {
        let [header, area, key_bar_area] = split_screen(frame.area());
        let canvas = &mut Canvas { buffer: frame.buffer_mut(), theme: self.theme, cursor: None };
        let session = &self.session;
        bars::draw_header(self.tab, self.views[0].context(), session, header, canvas);
        // Only the menu is an overlay. Any other view hides the views below it in the stack.
        let first_visible = self.views.iter().rposition(|view| view.context() != Context::MENU).unwrap_or(0);
        for view in &self.views[first_visible..] {
            view.draw(session, canvas);
        }
        if let Some(notice) = session.notice.as_ref() {
            bars::draw_notice(notice, area, canvas);
        }
        bars::draw_key_bar(self.top_view().key_hints(session), self.context(), session, key_bar_area, canvas);
        if !self.theme.has_color {
            canvas.buffer.set_style(canvas.buffer.area, Color::Reset);
        }
        if let Some(cursor) = canvas.cursor {
            frame.set_cursor_position(cursor);
        }
    }

    fn top_view(&self) -> &dyn View {
        &*self.views[self.views.len() - 1]
    }

    fn top_view_mut(&mut self) -> (&mut dyn View, &mut Session) {
        let last = self.views.len() - 1;
        (&mut *self.views[last], &mut self.session)
    }

    fn context(&self) -> Context {
        self.top_view().context()
    }

    /// Returns the editor that receives typed text.
    fn focused_editor_mut(&mut self) -> &mut Editor {
        let (view, session) = self.top_view_mut();
        view.focused_field_mut().unwrap_or(session.input.editor_mut())
    }

    fn handle_paste(&mut self, mut text: String) -> ActionResult {
        // tmux pastes CR for LF.
        if text.contains('\r') {
            text = text.replace("\r\n", "\n");
            text = text.replace('\r', "\n");
        }
        while self.context().intersects(Context::HELP | Context::SECRETS) {
            self.views.pop();
        }
        let (view, session) = self.top_view_mut();
        view.paste(text, session)
    }

    fn handle_key(&mut self, event: KeyEvent) -> ActionResult {
        let key = Key::from(event);
        if let Some(action) = self.session.settings.keymap.find_action(key, self.context()) {
            let is_selecting = event.modifiers.contains(KeyModifiers::SHIFT) && KeyGroup::Movement.contains(action);
            return if is_selecting && self.context().intersects(Context::TEXT_INPUT) {
                self.extend_selection(action)
            } else {
                self.handle_action(action)
            };
        }
        if may_be_esc_then_key(event) {
            self.handle_key(KeyCode::Esc.into())?;
            self.update_views();
            return self.handle_key(KeyEvent::new(event.code, event.modifiers - KeyModifiers::ALT));
        }
        if let Some(character) = key.character()
            && self.context().intersects(Context::TEXT_INPUT)
        {
            let (view, session) = self.top_view_mut();
            return view.type_character(character, session);
        }
        Ok(Reply::Handled)
    }

    fn extend_selection(&mut self, movement: Action) -> ActionResult {
        let anchor = self.focused_editor_mut().anchor();
        let reply = self.handle_action(movement)?;
        if !self.focused_editor_mut().is_read_only() {
            self.focused_editor_mut().select_from(anchor);
        }
        Ok(reply)
    }

    /// Dispatches `action` to the top view, then to the session, and finally to the global handlers.
    fn handle_action(&mut self, action: Action) -> ActionResult {
        let (view, session) = self.top_view_mut();
        match view.handle_action(action, session)? {
            Reply::Unhandled if session.change_setting(action) => Ok(Reply::Handled),
            Reply::Unhandled => self.handle_global_action(action),
            Reply::Run(next) => {
                if self.context() == Context::MENU {
                    self.views.pop();
                }
                self.handle_action(next)
            }
            Reply::Mask(text) => {
                let mut view = SecretsView::new(text)?;
                let reply = view.copy_masked_text(&mut self.session)?;
                self.views.push(Box::new(view));
                Ok(reply)
            }
            reply => Ok(reply),
        }
    }

    fn handle_global_action(&mut self, action: Action) -> ActionResult {
        match action {
            Action::Quit => return Reply::exit(Exit::Quit),
            Action::Cancel => return Reply::exit(Exit::Cancel),
            Action::Print => return self.session.print_output(),
            Action::CopyUrl => return self.session.copy_url(),
            Action::Paste => return Ok(Reply::Effect(Effect::Paste)),
            Action::Undo => self.undo_or_redo(false)?,
            Action::Redo => self.undo_or_redo(true)?,
            Action::Clear => {
                let (view, session) = self.top_view_mut();
                view.focused_field_mut().map_or_else(|| session.clear(), Editor::clear);
            }
            Action::Help if self.context() != Context::HELP => self.views.push(Box::new(HelpView::new(self.context()))),
            Action::Menu if self.context() != Context::MENU => self.views.push(Box::new(MenuView::new(self.context()))),
            // The key that opens a view also closes it.
            Action::Back | Action::Help | Action::Menu => self.close_top_view(),
            _ if action == self.tab.action => self.close_top_view(),
            _ if KeyGroup::Movement.contains(action) => {
                state::require_writable(self.focused_editor_mut())?.perform_action(action)
            }
            _ if KeyGroup::Editing.contains(action) => {
                let (view, session) = self.top_view_mut();
                return views::edit_field_or_input(view.focused_field_mut(), session, |editor| {
                    editor.perform_action(action)
                });
            }
            _ => self.open_view(action),
        }
        Ok(Reply::Handled)
    }

    fn close_top_view(&mut self) {
        if self.views.len() > 1 {
            self.views.pop();
        } else if let Some((tab, view)) = self.view_before_diff.take() {
            self.tab = tab;
            self.views = vec![view];
        } else if self.tab.action != TABS[0].action {
            self.open_view(TABS[0].action);
        }
    }

    fn undo_or_redo(&mut self, is_redo: bool) -> Result<(), &'static str> {
        let (view, session) = self.top_view_mut();
        let has_step = match view.focused_field_mut() {
            Some(field) => field.undo_or_redo(is_redo).is_some(),
            None => session.undo_or_redo(is_redo),
        };
        if !has_step {
            return Err(if is_redo { "Nothing to redo." } else { "Nothing to undo." });
        }
        Ok(())
    }

    /// Requires confirmation if `reply` copies text that contains ESC. When such text is pasted, the ESC can terminate
    /// the bracketed paste, and the rest is then interpreted as keystrokes.
    fn confirm_risky_copy(&mut self, reply: Reply) -> ActionResult {
        if let Reply::Effect(Effect::Copy(text)) = &reply
            && contains_escape(text)
            && self.unconfirmed_copy.take().as_ref() != Some(text)
        {
            self.unconfirmed_copy = Some(text.clone());
            return Err(
                "Not copied: the text contains ESC, so pasting it could run commands. Copy again to confirm.".into()
            );
        }
        Ok(reply)
    }
}

/// Returns whether `text` contains ESC, or U+009B, which terminals interpret as `ESC [`.
fn contains_escape(text: &[u8]) -> bool {
    text.contains(&0x1B) || memchr::memmem::find(text, "\u{9B}".as_bytes()).is_some()
}

/// A terminal sends Alt+X as Esc followed by X, so an unbound Alt key may be two separate key presses.
fn may_be_esc_then_key(event: KeyEvent) -> bool {
    event.modifiers.contains(KeyModifiers::ALT)
        && matches!(event.code, KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab | KeyCode::F(_))
}

/// Splits `screen` into the areas of the header, the view and the key bar.
fn split_screen(screen: Rect) -> [Rect; 3] {
    let bar_height = u16::from(screen.height > 2);
    let (header, rest) = layout::split_top_rows(screen, bar_height);
    let (view, key_bar_area) = layout::split_bottom_rows(rest, bar_height);
    [header, view, key_bar_area]
}
