//! The signals that the TUI handles.

#[derive(Clone, Copy)]
#[cfg_attr(windows, expect(dead_code, reason = "Windows has no signals"))]
pub enum Signal {
    /// The process exits after the handler returns.
    Terminate,
    /// Like `Terminate`, but sent by a key press, so the target may be an external editor on the same terminal.
    Interrupt,
    /// The process is suspended after the handler returns.
    Suspend,
    Continue,
    Resize,
}
