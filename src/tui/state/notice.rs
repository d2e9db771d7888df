//! A message that stays on the screen until the next key.

use crate::{display::Role, findings::Severity};

pub struct Notice {
    pub role: Role,
    pub text: String,
}

impl Notice {
    pub fn info(text: impl Into<String>) -> Self {
        Self { role: Role::Label, text: text.into() }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { role: Role::Alert(Severity::Warning), text: text.into() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { role: Role::Alert(Severity::Error), text: text.into() }
    }
}
