//! Caches a derived value under a key, and computes slow values on worker threads.

use std::{
    cell::Cell,
    sync::mpsc::{self, Receiver, TryRecvError},
    task::Waker,
    thread,
};

/// A value, and the key that it was computed for. The key must contain everything that the value depends on.
pub struct Memo<K, V> {
    key: Option<K>,
    value: V,
    /// The key that a worker is computing a value for, and the receiver of that value.
    pending: Option<(K, Receiver<V>)>,
}

impl<K, V: Default> Default for Memo<K, V> {
    fn default() -> Self {
        Self { key: None, value: V::default(), pending: None }
    }
}

impl<K: PartialEq, V: Default> Memo<K, V> {
    /// The latest value. While a worker runs, this is the value for an earlier key.
    pub fn value(&self) -> &V {
        &self.value
    }

    pub fn value_mut(&mut self) -> &mut V {
        &mut self.value
    }

    pub fn is_current(&self, key: &K) -> bool {
        self.key.as_ref() == Some(key)
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Calls `compute` unless the value for `key` is cached. Returns whether the value was replaced.
    pub fn refresh(&mut self, key: K, compute: impl FnOnce() -> V) -> bool {
        let pending = self.pending.take().filter(|(pending_key, _)| *pending_key == key);
        if self.is_current(&key) {
            return false;
        }
        // The old value may be very large, so it is freed before the new one is computed.
        self.value = V::default();
        self.value = pending.and_then(|(_, receiver)| receiver.recv().ok()).unwrap_or_else(compute);
        self.key = Some(key);
        true
    }

    /// Like [`Self::refresh`], but if `workers` is `Some`, a worker thread calls `compute` with a copy of `text`, and a
    /// later call stores the result. At most one worker runs for this memo.
    pub fn refresh_on_worker(
        &mut self,
        workers: Option<&Workers>,
        key: K,
        text: &str,
        compute: impl FnOnce(&str) -> V + Send + 'static,
    ) -> bool
    where
        V: Send + 'static,
    {
        let Some(workers) = workers.filter(|_| !self.is_current(&key)) else {
            return self.refresh(key, || compute(text));
        };
        if let Some((pending_key, receiver)) = self.pending.take() {
            match receiver.try_recv() {
                Ok(value) if pending_key == key => return self.refresh(key, || value),
                Ok(_) => {}
                Err(TryRecvError::Empty) => {
                    self.pending = Some((pending_key, receiver));
                    return false;
                }
                // The worker panicked. Repeating its work raises the panic on this thread, where it is reported.
                Err(TryRecvError::Disconnected) => return self.refresh(key, || compute(text)),
            }
        }
        let text = text.to_owned();
        self.pending = Some((key, workers.spawn(move || compute(&text))));
        false
    }
}

/// Starts worker threads, each of which wakes the event loop exactly once, when it ends.
pub struct Workers {
    waker: Waker,
    running_count: Cell<usize>,
}

impl Workers {
    pub fn new(waker: Waker) -> Self {
        Self { waker, running_count: Cell::new(0) }
    }

    /// Returns the number of workers whose wake-up has not been recorded.
    pub fn running_count(&self) -> usize {
        self.running_count.get()
    }

    pub fn record_wake_up(&self) {
        self.running_count.update(|count| count - 1);
    }

    fn spawn<V: Send + 'static>(&self, compute: impl FnOnce() -> V + Send + 'static) -> Receiver<V> {
        let (sender, receiver) = mpsc::channel();
        let waker = WakeOnDrop(self.waker.clone());
        self.running_count.update(|count| count + 1);
        thread::spawn(move || {
            // Locals drop in reverse order, so after a panic the channel closes before the loop wakes.
            let _waker = waker;
            let sender = sender;
            _ = sender.send(compute());
        });
        receiver
    }
}

struct WakeOnDrop(Waker);

impl Drop for WakeOnDrop {
    fn drop(&mut self) {
        self.0.wake_by_ref();
    }
}
