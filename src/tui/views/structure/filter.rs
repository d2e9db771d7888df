//! The text filter for the rows of the list or the tree.

use memchr::memmem::Finder;
use ratatui::layout::Rect;

use crate::{
    Mode, codec,
    layer::{Escaping, KeyPattern},
    tui::{
        editor::Editor,
        widgets::{Canvas, pane},
    },
    walk::{Match, Selector, search},
};

/// Each word requires a pass over the input, so the number of words in a large paste must be limited.
const MAX_WORDS: usize = 8;
/// The maximum number of percent-decoding passes when searching for a word.
const MAX_ESCAPE_LAYERS: usize = 3;

#[derive(Default)]
pub struct RowFilter {
    pub editor: Editor,
    words: Vec<FilterWord>,
    is_ascii: bool,
    revision: u64,
    lowercase_text: Vec<u8>,
}

struct FilterWord {
    text: Finder<'static>,
    /// The selector and the value pattern, if the word has the form `SELECTOR=VALUE`.
    condition: Option<(Selector, KeyPattern)>,
    is_negated: bool,
}

impl FilterWord {
    fn parse(word: &str) -> Self {
        let negated = word.strip_prefix('-').filter(|rest| !rest.is_empty());
        let word = negated.unwrap_or(word);
        let condition =
            word.split_once('=').and_then(|(selector, value)| Some((selector.parse().ok()?, KeyPattern::parse(value))));
        Self { text: Finder::new(&word.to_lowercase()).into_owned(), condition, is_negated: negated.is_some() }
    }

    /// Evaluates a condition such as `status=500` on the link `matched` in `input`. Returns `None` if the word is not a
    /// condition, or if its selector selects nothing.
    fn matches_condition(&self, matched: &Match, input: &[u8]) -> Option<bool> {
        let (selector, expected) = self.condition.as_ref()?;
        let mut is_match = None;
        search::select_values_in_match(matched, input, selector, |value| {
            *is_match.get_or_insert(false) |= expected.matches_ignore_case(value.text())
        });
        is_match
    }
}

impl RowFilter {
    pub fn is_active(&self) -> bool {
        !self.words.is_empty()
    }

    /// Parses the editor's text into words. Returns whether the text has changed.
    pub fn refresh(&mut self) -> bool {
        if self.revision == self.editor.revision() {
            return false;
        }
        self.revision = self.editor.revision();
        self.is_ascii = self.editor.text().is_ascii();
        self.words = self.editor.text().split_whitespace().take(MAX_WORDS).map(FilterWord::parse).collect();
        true
    }

    /// Appends the word `selector=value` to the filter.
    pub fn add_condition(&mut self, selector: &Selector, value: &[u8]) {
        let value = codec::escape_to_string(value, &const { Mode::RFC3986.keeping(b"/:?&=@,;+") });
        let end = self.editor.text().len();
        let separator = if self.is_active() { " " } else { "" };
        self.editor.replace(end..end, format!("{separator}{selector}={value}"));
    }

    /// Returns whether `text` contains every plain word and no negated word, ignoring case.
    pub fn matches(&mut self, text: &[u8]) -> bool {
        self.load_lowercase_text(text, 0);
        self.words.iter().all(|word| word.text.find(&self.lowercase_text).is_some() != word.is_negated)
    }

    /// Like [`Self::matches`] for the link `matched` in `input`. Conditions are evaluated on the link. Other words are
    /// searched for in the surrounding text `context`, both encoded and decoded.
    pub fn matches_link(&mut self, matched: &Match, context: &[u8], input: &[u8]) -> bool {
        self.load_lowercase_text(context, MAX_ESCAPE_LAYERS);
        let is_match = |word: &FilterWord| {
            word.matches_condition(matched, input).unwrap_or_else(|| word.text.find(&self.lowercase_text).is_some())
        };
        self.words.iter().all(|word| is_match(word) != word.is_negated)
    }

    /// Fills `lowercase_text` with `text` in lower case, plus one line for each of up to `layer_count` decoding passes.
    fn load_lowercase_text(&mut self, text: &[u8], layer_count: usize) {
        let decoded = if layer_count > 0 { Escaping::Percent.decode(text) } else { text.into() };
        if decoded.len() < text.len() {
            self.load_lowercase_text(&decoded, layer_count - 1)
        } else {
            self.lowercase_text.clear()
        }
        if self.is_ascii || text.is_ascii() {
            self.lowercase_text.extend(text.iter().map(u8::to_ascii_lowercase));
        } else {
            self.lowercase_text.extend_from_slice(String::from_utf8_lossy(text).to_lowercase().as_bytes());
        }
        self.lowercase_text.push(b'\n');
    }

    pub fn draw(&self, example: &str, has_cursor: bool, row: Rect, canvas: &mut Canvas) {
        pane::draw_filter_row(&self.editor, " / ", example, row, canvas);
        canvas.cursor.take_if(|_| !has_cursor);
    }
}
