//! Exit statuses, and the errors that end a command.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    Success = 0,
    InputError = 1,
    UsageOrIoError = 2,
    Cancelled = 130,
}

/// An error that ends a command.
pub enum CliError {
    /// The command stops without a message: the output pipe was closed, as by `head`, or no more input is needed.
    Closed,
    Failed(ExitStatus, String),
}

impl CliError {
    pub fn input(message: impl ToString) -> Self {
        Self::Failed(ExitStatus::InputError, message.to_string())
    }

    pub fn usage_or_io(message: impl ToString) -> Self {
        Self::Failed(ExitStatus::UsageOrIoError, message.to_string())
    }
}

pub type CliResult = Result<ExitStatus, CliError>;
