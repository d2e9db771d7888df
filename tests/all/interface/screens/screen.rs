//! A headless TUI harness that sends events to `App` and asserts on the rendered rows.

use std::{
    sync::{Arc, mpsc},
    task::Wake,
    time::{Duration, SystemTime},
};

use crossterm::event::{Event, KeyCode, KeyCode::*, KeyEvent, KeyModifiers};
use ratatui::{
    Terminal,
    backend::TestBackend,
    buffer::{Buffer, CellWidth},
    layout::Rect,
    style::Modifier,
};
use urlix::tui::{App, Effect, Exit, StartupConfig};

/// 2023-11-14 23:13:20 UTC
const NOW: u64 = 1_700_003_600;

pub struct Screen {
    pub app: App,
    size: (u16, u16),
    pub effect: Option<Effect>,
    wake_ups: mpsc::Receiver<()>,
}

struct ChannelWaker(mpsc::Sender<()>);

impl Wake for ChannelWaker {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

impl Screen {
    pub fn new(width: u16, height: u16, text: &str) -> Self {
        Self::with_start(width, height, StartupConfig { text: text.into(), ..StartupConfig::default() })
    }

    pub fn with_start(width: u16, height: u16, start: StartupConfig) -> Self {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(NOW);
        let mut app = App::new(StartupConfig { time: Some(time), ..start });
        let (sender, wake_ups) = mpsc::channel();
        app.enable_workers(Arc::new(ChannelWaker(sender)).into());
        let mut screen = Self { app, size: (0, 0), effect: None, wake_ups };
        screen.resize(width, height);
        screen
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.size = (width, height);
        self.app.resize(Rect::new(0, 0, width, height));
        while self.app.advance_pending_work() {}
        if self.app.has_running_workers() {
            self.wake_ups.recv().unwrap();
            self.app.handle_wake_up();
            self.resize(width, height);
        }
    }

    pub fn send_event(&mut self, event: Event) -> &mut Self {
        self.effect = self.app.handle_event(event);
        self.resize(self.size.0, self.size.1);
        self
    }

    pub fn press_with_modifiers(&mut self, modifiers: KeyModifiers, code: KeyCode) -> &mut Self {
        self.send_event(Event::Key(KeyEvent::new(code, modifiers)))
    }

    pub fn press_keys(&mut self, codes: impl IntoIterator<Item = KeyCode>) -> &mut Self {
        codes.into_iter().fold(self, |screen, code| screen.press_with_modifiers(KeyModifiers::NONE, code))
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        self.press_keys(text.chars().map(Char))
    }

    pub fn paste_text(&mut self, text: &str) -> &mut Self {
        self.send_event(Event::Paste(text.into()))
    }

    pub fn press_ctrl(&mut self, letter: char) -> &mut Self {
        self.press_with_modifiers(KeyModifiers::CONTROL, Char(letter))
    }

    pub fn run_menu_entry(&mut self, filter: &str) -> &mut Self {
        self.press_keys([F(2)]).type_text(filter).press_keys([Enter])
    }

    pub fn render_buffer(&self) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        terminal.draw(|frame| self.app.draw(frame)).unwrap().buffer.clone()
    }

    pub fn render_rows(&self) -> Vec<String> {
        let format_row = |cells: &[ratatui::buffer::Cell]| {
            let starts = std::iter::successors(Some(0), |&x| {
                Some(x + usize::from(cells[x].cell_width()).max(1)).filter(|&x| x < cells.len())
            });
            starts.map(|x| cells[x].symbol()).collect::<String>().trim_end().to_owned()
        };
        self.render_buffer().content.chunks(self.size.0.into()).map(format_row).collect()
    }

    #[track_caller]
    pub fn assert_shows(&mut self, text: &str) -> &mut Self {
        assert!(
            self.render_rows().iter().any(|row| row.contains(text)),
            "no {text:?} in\n{}",
            self.render_rows().join("\n")
        );
        self
    }

    /// Asserts that the rows starting at `first_row` equal `expected`.
    #[track_caller]
    pub fn assert_rows(&mut self, first_row: usize, expected: &[&str]) -> &mut Self {
        let rows = self.render_rows();
        assert!(rows[first_row..first_row + expected.len()] == *expected, "the screen is\n{}", rows.join("\n"));
        self
    }

    pub fn render_key_bar(&self) -> String {
        self.render_rows().pop().unwrap()
    }

    #[track_caller]
    pub fn assert_not_shown(&mut self, text: &str) -> &mut Self {
        assert!(!self.render_rows().join("\n").contains(text), "{text:?} in\n{}", self.render_rows().join("\n"));
        self
    }

    #[track_caller]
    pub fn assert_input(&mut self, input: &str) -> &mut Self {
        assert_eq!(self.app.input(), input);
        self
    }

    /// Returns the text of the cells in `row` whose style includes `modifier`.
    pub fn collect_styled_text(&self, row: u16, modifier: Modifier) -> String {
        let buffer = self.render_buffer();
        let cells = (0..self.size.0).map(|x| &buffer[(x, row)]);
        cells.filter(|cell| cell.modifier.contains(modifier)).map(|cell| cell.symbol()).collect()
    }

    pub fn copy_bytes(&mut self) -> Vec<u8> {
        let Some(Effect::Copy(text)) = &self.press_ctrl('y').effect else { panic!("nothing was copied") };
        text.to_vec()
    }

    /// Returns the text that the last event copied.
    pub fn clipboard(&self) -> String {
        let Some(Effect::Copy(text)) = &self.effect else { panic!("no copy in\n{}", self.render_rows().join("\n")) };
        String::from_utf8(text.to_vec()).unwrap()
    }

    pub fn append_input(&mut self, text: &str) -> &mut Self {
        self.app.append_text(text);
        self.resize(self.size.0, self.size.1);
        self
    }

    pub fn print_output(&mut self) -> String {
        let Some(Effect::Exit(Exit::Print(printout))) = &self.press_ctrl('x').effect else {
            panic!("nothing was printed")
        };
        String::from_utf8(printout.iter_chunks().flatten().collect()).unwrap()
    }
}

pub const LOGIN_URL: &str = "https://id.example/auth?to=https%3a%2f%2fapp.example%2f%3fq%3dc%252B%252B&sig=a%2bb";
/// `{"sub":"ada","exp":1700000000}`
pub const JWT: &str = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEiLCJleHAiOjE3MDAwMDAwMDB9.c2lnbmVk";
