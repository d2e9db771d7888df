//! The event loop: it receives messages, passes them to the app, performs its effects and draws.

use std::{
    collections::VecDeque,
    io,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    task::Wake,
    thread,
    time::{Duration, Instant},
};

use crossterm::event::Event;

use super::{
    app::App,
    keys::{Action, Context, Key},
    state::{Effect, Exit, Notice},
    terminal::{ExternalEditor, LoopMessage, Screen, Tty, clipboard, events, run_on_alternate_screen},
    widgets::Theme,
};

/// The interval between redraws during incremental work.
const REDRAW_INTERVAL: Duration = Duration::from_millis(50);

/// Receives the remaining chunks of a piped input. An error ends the stream.
pub type PipeReceiver = Receiver<Result<String, String>>;

/// Wakes the loop when a worker ends.
struct ChannelWaker(Sender<LoopMessage>);

impl Wake for ChannelWaker {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(LoopMessage::WorkerEnded);
    }
}

/// Runs `app` on `tty` until the user exits. Text from `pipe` is appended to the input.
pub fn run(tty: Tty, mut app: App, pipe: Option<PipeReceiver>) -> io::Result<Exit> {
    app.theme = Theme::from_environment();
    let (sender, messages) = mpsc::channel();
    app.enable_workers(Arc::new(ChannelWaker(sender.clone())).into());
    let editor = ExternalEditor::default();
    events::watch_signals(tty.clone(), editor.clone(), sender.clone())?;
    if let Some(pipe) = pipe {
        app.session.input.is_growing = true;
        watch_pipe(pipe, sender.clone());
    }
    run_on_alternate_screen(tty, &mut app, |screen, app| {
        events::watch_keyboard(sender.clone());
        loop {
            screen.draw(app)?;
            let first = work_or_wait(app, &messages)?;
            for message in first.into_iter().chain(messages.try_iter()) {
                if let Some(exit) = handle_message(message, screen, app, &editor, &sender)? {
                    return Ok(exit);
                }
            }
        }
    })
}

/// Performs the pending work of `app` until one of `messages` arrives, and blocks if there is no work. Returns `None`
/// when a redraw is due.
fn work_or_wait(app: &mut App, messages: &Receiver<LoopMessage>) -> io::Result<Option<LoopMessage>> {
    let start = Instant::now();
    let mut has_worked = false;
    while start.elapsed() < REDRAW_INTERVAL || !has_worked {
        if let Ok(message) = messages.try_recv() {
            return Ok(Some(message));
        }
        if !app.advance_pending_work() {
            break;
        }
        has_worked = true;
    }
    if has_worked { Ok(None) } else { messages.recv().map(Some).map_err(io::Error::other) }
}

fn watch_pipe(pipe: PipeReceiver, sender: Sender<LoopMessage>) {
    thread::spawn(move || {
        for chunk in pipe {
            _ = sender.send(match chunk {
                Ok(text) => LoopMessage::PipeText(text),
                Err(error) => LoopMessage::Notice(Notice::error(format!("Stopped reading the input: {error}"))),
            });
        }
        _ = sender.send(LoopMessage::PipeClosed);
    });
}

fn handle_message(
    message: LoopMessage,
    screen: &mut Screen,
    app: &mut App,
    editor: &ExternalEditor,
    sender: &Sender<LoopMessage>,
) -> io::Result<Option<Exit>> {
    match message {
        LoopMessage::Events(events, _read_guard) => {
            let mut events = VecDeque::from(events);
            while let Some(event) = pop_event(&mut events, app) {
                match app.handle_event(event) {
                    Some(Effect::Exit(exit)) => return Ok(Some(exit)),
                    Some(Effect::Copy(text)) => copy_to_clipboard(&text, screen, app, sender),
                    Some(Effect::Paste) => clipboard::request_paste(sender.clone()),
                    Some(Effect::Edit(request)) => {
                        app.receive_saved_text(screen.run_suspended(|| editor.edit_text(&request))?);
                        // Discard the queued key events, which were intended for the external editor.
                        events.clear();
                    }
                    None => {}
                }
            }
        }
        LoopMessage::PipeText(text) => app.append_text(&text),
        LoopMessage::WorkerEnded => app.handle_wake_up(),
        LoopMessage::PipeClosed => app.close_pipe(),
        LoopMessage::Notice(notice) => app.session.notify(notice),
        LoopMessage::Repaint => screen.repaint()?,
        LoopMessage::Failed(error) => return Err(error),
    }
    Ok(None)
}

/// Removes the first of `events`. Keys that `app` classifies as an unbracketed paste are merged into one paste event,
/// so that they are not handled as shortcuts.
fn pop_event(events: &mut VecDeque<Event>, app: &App) -> Option<Event> {
    let characters: String = events.iter().map_while(|event| Key::from(event.as_key_event()?).character()).collect();
    if !app.is_paste(&characters) {
        return events.pop_front();
    }
    events.drain(..characters.chars().count());
    Some(Event::Paste(characters))
}

/// Copies `text`. The action's notice, such as "Masked 2 values.", becomes the prefix of the clipboard's notice.
fn copy_to_clipboard(text: &[u8], screen: &Screen, app: &mut App, sender: &Sender<LoopMessage>) {
    let print_key = app.session.settings.keymap.format_key_name(Action::Print, Context::CONVERT);
    let prefix = app.session.notice.take().map(|notice| notice.text + " ").unwrap_or_default();
    app.session.notify(clipboard::copy_text(text, screen.tty(), &print_key, &prefix, sender.clone()));
}
