//! Keeps a view's findings up to date with the input.

use std::ops::Range;

use ratatui::text::Line;

use crate::{
    convert::Options,
    display::Role,
    findings::Severity,
    formats::plain::wrapped,
    tui::{
        keys::{Action, Context},
        memo::Memo,
        state::{Findings, MAX_LEN_PER_KEYSTROKE, Session, record_ref::RecordRef},
        widgets::prose,
    },
};

/// The part of the input to check.
#[derive(Clone, Default, PartialEq)]
pub enum CheckScope {
    #[default]
    Nothing,
    Input,
    /// Some lines of one record.
    Lines(RecordRef, Range<usize>),
}

impl CheckScope {
    fn start(&self) -> Option<usize> {
        if let Self::Lines(_, lines) = self { Some(lines.start) } else { None }
    }
}

#[derive(PartialEq)]
struct FindingsKey {
    revision: u64,
    options: Options,
    scope: CheckScope,
}

#[derive(Default)]
pub struct FindingsChecker {
    findings: Memo<FindingsKey, Findings>,
    /// Whether the input has a URL that is wrapped over lines, keyed by the editor's revision.
    has_wrapped_url: Memo<u64, bool>,
    scope: CheckScope,
    /// The input's length when the findings' offsets were last adjusted.
    input_len: usize,
}

impl FindingsChecker {
    /// Returns the findings. While a worker searches, returns the previous findings with adjusted offsets.
    pub fn findings(&self) -> &Findings {
        self.findings.value()
    }

    pub fn refresh(&mut self, scope: CheckScope, session: &Session) {
        let editor = session.input.editor();
        let text = editor.text().as_bytes();
        self.has_wrapped_url.refresh(editor.revision(), || {
            text.len() <= MAX_LEN_PER_KEYSTROKE && !wrapped::join_wrapped_urls(text, 0).edits.is_empty()
        });
        if scope.start() != self.scope.start() {
            self.findings.clear();
        }
        self.findings
            .value_mut()
            .shift_after_edit(editor.cursor(), text.len().cast_signed() - self.input_len.cast_signed());
        self.input_len = text.len();
        self.scope = scope;
        let checked_len = match &self.scope {
            CheckScope::Nothing => 0,
            CheckScope::Input => text.len(),
            CheckScope::Lines(record, _) => record.span.text.len(),
        };
        self.update_findings(checked_len, session);
    }

    pub fn get_wrapped_url_warning(&self, session: &Session) -> Option<Line<'static>> {
        self.has_wrapped_url.value().then(|| {
            let key = session.settings.keymap.format_key_name(Action::Join, Context::CONVERT);
            prose::format_line(
                Role::Alert(Severity::Warning),
                &format!("{key} joins a URL that is wrapped over lines."),
            )
        })
    }

    /// Returns the findings for the current input. Blocks if the search is still running.
    pub fn wait_for_findings(&mut self, session: &Session) -> &Findings {
        self.update_findings(0, session);
        self.findings()
    }

    /// Updates the findings, on a worker if checking `checked_len` bytes would add input latency.
    fn update_findings(&mut self, checked_len: usize, session: &Session) {
        let scope = self.scope.clone();
        let options = session.get_projection_options().unwrap_or(session.options());
        let format = session.index().format();
        let key = FindingsKey { revision: session.input.editor().revision(), options, scope: scope.clone() };
        self.findings.refresh_on_worker(
            session.get_workers(checked_len),
            key,
            session.text(),
            move |text| match scope {
                CheckScope::Nothing => Findings::default(),
                CheckScope::Input => Findings::check_input(text, &format, &options),
                CheckScope::Lines(record, lines) => Findings::check_lines(text.as_bytes(), &record, lines, &options),
            },
        );
    }
}
