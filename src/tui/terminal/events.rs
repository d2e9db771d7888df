//! The event loop's messages, and the threads that send them for keys and signals. The loop blocks while it is idle.

use std::{
    convert::Infallible,
    io,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use crossterm::{event::Event, terminal::disable_raw_mode};

use super::{bursts::BurstDetector, external_editor::ExternalEditor, tty::Tty};
use crate::{
    platform::{self, Keyboard, Signal},
    tui::state::{MAX_INPUT_LEN, Notice},
};

/// A burst of keys ends after this long without a packet.
const BURST_TIMEOUT: Duration = Duration::from_millis(20);
/// The maximum time that a blocked terminal may delay a termination signal.
const RESTORE_TIMEOUT: Duration = Duration::from_millis(500);

/// Blocks keyboard reads until dropped. A key may start an external editor, which must receive the following keys.
pub struct ReadGuard {
    _sender: Sender<Infallible>,
}

type EventPacket = io::Result<(Vec<Event>, ReadGuard)>;

pub enum LoopMessage {
    /// The events of one read, or of one burst.
    Events(Vec<Event>, Option<ReadGuard>),
    PipeText(String),
    PipeClosed,
    WorkerEnded,
    Notice(Notice),
    Repaint,
    Failed(io::Error),
}

/// Handles signals on their own thread, so that the terminal is restored even while the loop is busy.
pub fn watch_signals(tty: Tty, editor: ExternalEditor, sender: Sender<LoopMessage>) -> io::Result<()> {
    platform::watch_signals(move |signal| {
        match signal {
            Signal::Interrupt if editor.is_running() => return false,
            Signal::Suspend if editor.is_running() && !ExternalEditor::can_suspend() => return false,
            Signal::Terminate | Signal::Interrupt => {
                editor.shut_down();
                restore_with_timeout(tty.clone());
            }
            Signal::Suspend => tty.suspend(),
            Signal::Continue => {
                _ = sender.send(tty.resume().map_or_else(LoopMessage::Failed, |()| LoopMessage::Repaint));
            }
            Signal::Resize => _ = sender.send(LoopMessage::Repaint),
        }
        true
    })
}

fn restore_with_timeout(tty: Tty) {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        tty.restore();
        _ = sender.send(());
    });
    if receiver.recv_timeout(RESTORE_TIMEOUT).is_err() {
        _ = disable_raw_mode();
    }
}

pub fn watch_keyboard(sender: Sender<LoopMessage>) {
    let (packet_sender, packets) = mpsc::channel();
    thread::spawn(move || {
        let read_packets = || {
            let mut keyboard = Keyboard::open(MAX_INPUT_LEN + 1)?;
            loop {
                let (_sender, guard_dropped) = mpsc::channel();
                // Reading stops once the interface has closed, since later keys belong to another program.
                if packet_sender.send(Ok((keyboard.read_events()?, ReadGuard { _sender }))).is_err() {
                    return Ok(());
                }
                _ = guard_dropped.recv();
            }
        };
        if let Err(error) = read_packets() {
            _ = packet_sender.send(Err(error));
        }
    });
    thread::spawn(move || forward_packets(&packets, &sender));
}

/// Converts `packets` to messages for `sender`, until either channel closes.
fn forward_packets(packets: &Receiver<EventPacket>, sender: &Sender<LoopMessage>) -> Option<()> {
    let mut detector = BurstDetector::default();
    loop {
        let timeout = if detector.is_in_burst() { BURST_TIMEOUT } else { Duration::MAX };
        let (mut events, guard) = match packets.recv_timeout(timeout) {
            Ok(Ok((packet, guard))) => (detector.feed(packet), Some(guard)),
            Ok(Err(error)) => return sender.send(LoopMessage::Failed(error)).ok(),
            Err(RecvTimeoutError::Timeout) => (detector.finish(), None),
            Err(RecvTimeoutError::Disconnected) => return None,
        };
        if events.iter().any(Event::is_resize) {
            sender.send(LoopMessage::Repaint).ok()?;
        }
        events.retain(|event| !event.is_resize());
        if !events.is_empty() {
            sender.send(LoopMessage::Events(events, guard)).ok()?;
        }
    }
}
