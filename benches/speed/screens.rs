//! Measures the latency from a key event to the frame's bytes, at 80×24, against a time budget.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    task::Wake,
    thread::{self, Thread},
    time::Instant,
};

use crossterm::event::{Event, KeyCode, KeyCode::*, KeyEvent, KeyModifiers};

use ratatui::{Terminal, TerminalOptions, Viewport, backend::CrosstermBackend, layout::Rect};
use urlix::{
    Mode,
    tui::{App, StartupConfig},
};

use crate::{
    compute_median,
    editing::{self, Key, SIZES},
    inputs, print_heading, print_row, samples,
};

const AREA: Rect = Rect::new(0, 0, 80, 24);

fn key_event(code: KeyCode) -> Event {
    Event::Key(code.into())
}

fn ctrl_event(code: KeyCode) -> Event {
    Event::Key(KeyEvent::new(code, KeyModifiers::CONTROL))
}

fn to_key_events(text: &str) -> Vec<Event> {
    text.chars().map(|letter| key_event(Char(letter))).collect()
}

fn to_event(key: &Key) -> Event {
    match key {
        Key::CtrlEnd => ctrl_event(End),
        Key::CtrlR => ctrl_event(Char('r')),
        Key::Down => key_event(Down),
        Key::End => key_event(End),
        Key::Enter => key_event(Enter),
        Key::F4 => key_event(F(4)),
        Key::PageUp => key_event(PageUp),
        Key::Right => key_event(Right),
    }
}

type SinkTerminal = Terminal<CrosstermBackend<io::Sink>>;

struct ThreadWaker(Thread);

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        WAKE_UP_COUNT.fetch_add(1, Ordering::Release);
        self.0.unpark();
    }
}

static WAKE_UP_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Finishes all work that a key has started, on this thread and on workers.
fn finish_work(app: &mut App) {
    loop {
        app.resize(AREA);
        while app.advance_pending_work() {}
        if !app.has_running_workers() {
            return;
        }
        thread::park();
        (0..WAKE_UP_COUNT.swap(0, Ordering::Acquire)).for_each(|_| app.handle_wake_up());
    }
}

fn start_app(text: &str, has_direction: bool) -> (App, SinkTerminal) {
    let options = TerminalOptions { viewport: Viewport::Fixed(AREA) };
    let terminal =
        Terminal::with_options(CrosstermBackend::new(io::sink()), options).expect("writing to a sink cannot fail");
    let mut app = App::new(StartupConfig { text: text.into(), has_direction, ..StartupConfig::default() });
    app.enable_workers(Arc::new(ThreadWaker(thread::current())).into());
    finish_work(&mut app);
    (app, terminal)
}

fn time_key_to_frame(app: &mut App, terminal: &mut SinkTerminal, event: &Event) -> f64 {
    let start = Instant::now();
    app.handle_event(event.clone());
    terminal.draw(|frame| app.draw(frame)).expect("writing to a sink cannot fail");
    start.elapsed().as_secs_f64()
}

/// Opens `text` for encoding, and calls [`time_slowest_key_in`].
fn time_slowest_key(text: &str, setup: &[Event], keys: &[Event]) -> f64 {
    time_slowest_key_in(start_app(text, true), setup, keys)
}

/// Sends `setup` to `app`, then repeats `keys`. Returns the highest of the keys' median latencies.
fn time_slowest_key_in((mut app, mut terminal): (App, SinkTerminal), setup: &[Event], keys: &[Event]) -> f64 {
    let mut press_key = |event: &Event| {
        let elapsed = time_key_to_frame(&mut app, &mut terminal, event);
        finish_work(&mut app);
        elapsed
    };
    for event in setup {
        press_key(event);
    }
    let rounds: Vec<Vec<_>> = (0..31).map(|_| keys.iter().map(&mut press_key).collect()).collect();
    (0..keys.len()).map(|index| compute_median(rounds.iter().map(|round| round[index]).collect())).fold(0.0, f64::max)
}

pub fn run() {
    let rng = &mut inputs::create_rng();
    let sample = samples::load_log();
    let typing = [key_event(Char('x')), key_event(Backspace), key_event(Up), key_event(Down)];
    // Moves the cursor one page above the end, which maximizes the text before it.
    let with_cursor_setup = |first: &[Event]| [first, &[ctrl_event(End), key_event(PageUp)]].concat();
    for (size, len, budget) in SIZES {
        print_heading(&format!("Key to frame, {size}"));
        let bench_keys = |name: &str, text: &str, setup: &[Event], keys: &[Event]| {
            print_row(name, time_slowest_key(text, setup, keys), "allowed", budget)
        };
        for state in editing::generate_states(rng, len) {
            let setup: Vec<_> = state.setup.iter().map(to_event).collect();
            print_row(
                state.name,
                time_slowest_key_in(start_app(&state.text, false), &setup, &typing),
                "allowed",
                budget,
            );
        }
        let [list, german, chinese] = [inputs::generate_url, inputs::generate_german, inputs::generate_chinese]
            .map(|kind| inputs::generate_text(rng, kind, len));
        let escaped = urlix::encode(&german, Mode::RFC3986)[..len].to_owned();
        let one_url = list.replace("\nhttps://", "&to=");
        bench_keys("Convert, encoding German", &german, &with_cursor_setup(&[]), &typing);
        bench_keys("Convert, encoding Chinese", &chinese, &with_cursor_setup(&[]), &typing);
        bench_keys(
            "Convert, word moves and deletes",
            &german,
            &with_cursor_setup(&[]),
            &[ctrl_event(Left), ctrl_event(Char('w')), ctrl_event(Char('z'))],
        );
        bench_keys("Convert, decoding German", &escaped, &with_cursor_setup(&[key_event(Tab)]), &typing);
        bench_keys(
            "Convert, decoding many invalid escapes",
            &german.replace('e', "%"),
            &with_cursor_setup(&[key_event(Tab)]),
            &typing,
        );
        bench_keys("Convert, decoding URLs with findings", &list, &with_cursor_setup(&[key_event(Tab)]), &typing);
        bench_keys("Convert, URLs in mode url", &list, &with_cursor_setup(&vec![key_event(BackTab); 5]), &typing);
        bench_keys("Convert, one URL with its values", &one_url, &with_cursor_setup(&[key_event(Tab)]), &typing);
        bench_keys(
            "Structure, moving",
            &one_url,
            &[key_event(F(4)), key_event(End)],
            &[key_event(Up), key_event(Down)],
        );
        bench_keys("Structure, editing", &one_url, &[key_event(F(4)), key_event(End), key_event(Enter)], &typing[..2]);
        bench_keys(
            "Structure, rebuilding the tree",
            &one_url,
            &[key_event(F(4)), key_event(End)],
            &[key_event(Char('d')), ctrl_event(Char('z'))],
        );
        bench_keys(
            "Structure, browsing a list",
            &list,
            &[key_event(F(4))],
            &[key_event(Char('G')), key_event(Char('k')), key_event(Char('g'))],
        );
        bench_keys("Structure, filtering a list", &list, &[key_event(F(4)), key_event(Char('/'))], &typing[..2]);
        bench_keys("Structure, filtering values", &one_url, &[key_event(F(4)), key_event(Char('/'))], &typing[..2]);
        bench_keys(
            "Structure, editing in a list",
            &list,
            &[key_event(F(4)), key_event(Enter), key_event(End)],
            &[key_event(Char('d')), ctrl_event(Char('z'))],
        );
        let half = &one_url[..len / 2 - 1];
        let two_urls = format!("{half}\n{}", half.replace("id=1", "id=2"));
        bench_keys("Diff, opening", &two_urls, &[key_event(F(3))], &[key_event(F(9)), key_event(Esc)]);
        bench_keys(
            "Diff, scrolling",
            &two_urls,
            &[key_event(F(9))],
            &[key_event(End), key_event(PageUp), key_event(Home), key_event(Down)],
        );
        bench_keys("Encoders, encoding", &german, &[key_event(F(5))], &typing);
        bench_keys("Encoders, decoding", &escaped, &[key_event(Tab), key_event(F(5))], &typing);

        let log: String = sample.chars().take(len).collect();
        let commands = inputs::generate_text(rng, inputs::generate_curl_command, len);
        let browsing = [key_event(Char('G')), key_event(Char('k')), key_event(Char('g'))];
        bench_keys("Convert, typing in a log", &log, &with_cursor_setup(&[]), &typing);
        bench_keys("Convert, typing in curl commands", &commands, &with_cursor_setup(&[]), &typing);
        for (kind, text) in [("a log", &log), ("curl commands", &commands)] {
            bench_keys(&format!("Structure, browsing {kind}"), text, &[key_event(F(4))], &browsing);
            bench_keys(
                &format!("Structure, opening one of {kind}"),
                text,
                &[key_event(F(4))],
                &[key_event(Enter), key_event(Esc)],
            );
            let filter = [vec![key_event(F(4))], to_key_events("/method=G")].concat();
            bench_keys(
                &format!("Structure, filtering {kind}"),
                text,
                &filter,
                &[key_event(Char('*')), key_event(Backspace)],
            );
            bench_keys(
                &format!("Structure, counting {kind}"),
                text,
                &[key_event(F(4))],
                &[key_event(Char('#')), key_event(Esc)],
            );
            bench_keys(&format!("A masked copy of {kind}"), text, &[], &[key_event(F(12)), key_event(Esc)]);
            bench_keys(
                &format!("A masked copy of {kind}, toggling"),
                text,
                &[key_event(F(12))],
                &[key_event(Char(' ')), key_event(Down)],
            );
        }
    }

    print_heading("Other screens");
    urlix::prepare_search();
    for word in ["euro", "letter"] {
        let search = [to_key_events(word), vec![ctrl_event(Char('l')), key_event(PageDown)]].concat();
        print_row(
            &format!("Table, typing \"{word}\""),
            time_slowest_key("", &[key_event(F(3))], &search),
            "allowed",
            1e-3,
        );
    }
    print_row("Menu", time_slowest_key("", &[key_event(F(2))], &typing), "allowed", 1e-3);
    print_row("Help", time_slowest_key("", &[key_event(F(1))], &typing), "allowed", 1e-3);
    let huge = inputs::generate_text(rng, inputs::generate_chinese, 1 << 20).repeat(96);
    print_row(
        "scrolling one line of 100 MB",
        time_slowest_key(&huge, &[], &[key_event(End), key_event(PageUp), key_event(Up), key_event(Home)]),
        "allowed",
        16e-3,
    );

    let log = samples::repeat_to_100_mb(&sample);
    bench_long_list("A log of 100 MB", &log);
    bench_appending(&log);
    let har = samples::load_har();
    bench_long_list("A HAR file", &har);
    bench_long_list("A HAR file of 100 MB", &samples::repeat_har_entries(&har));
}

/// Sends `keys` and finishes their work. Returns the total time and the longest time that the event loop was blocked.
fn time_until_idle(app: &mut App, terminal: &mut SinkTerminal, keys: &[Event]) -> (f64, f64) {
    let start = Instant::now();
    let mut max_latency = keys.iter().map(|event| time_key_to_frame(app, terminal, event)).fold(0.0, f64::max);
    let mut last = Instant::now();
    while app.advance_pending_work() {
        max_latency = max_latency.max(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64());
    }
    finish_work(app);
    (start.elapsed().as_secs_f64(), max_latency)
}

fn bench_long_list(title: &str, text: &str) {
    print_heading(title);
    let (mut app, mut terminal) = start_app(text, true);
    for (name, keys) in [
        ("listing", vec![key_event(F(4))]),
        ("counting statuses", to_key_events("#")),
        ("filtering by status=5*", [vec![key_event(Esc)], to_key_events("/status=5*")].concat()),
        ("filtering by a word", [vec![ctrl_event(Char('u'))], to_key_events("needle")].concat()),
    ] {
        let (total_time, max_latency) = time_until_idle(&mut app, &mut terminal, &keys);
        print_row(&format!("Structure, {name}"), total_time, "allowed", 0.5);
        print_row("  the longest wait for a key", max_latency, "allowed", 16e-3);
    }
}

fn bench_appending(log: &str) {
    let (mut app, mut terminal) = start_app(log, true);
    app.append_text("\n");
    app.resize(AREA);
    while app.advance_pending_work() {}
    let mut append_line = |_| {
        app.append_text("GET /a%20b HTTP/1.1\n");
        time_key_to_frame(&mut app, &mut terminal, &key_event(End))
    };
    print_row(
        "Convert, one more line from a pipe",
        compute_median((0..31).map(&mut append_line).collect()),
        "allowed",
        16e-3,
    );
}
