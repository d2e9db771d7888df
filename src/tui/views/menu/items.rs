//! The menu's items and their filtering.

use crate::{
    Charset, Mode,
    tui::keys::{Action, Context, KeyGroup, Keymap},
};

pub struct MenuItem {
    pub action: Action,
    pub title: String,
    pub keys: String,
}

/// Returns the items for `context` that contain every word of `filter`. Whole-word matches come first.
pub fn find_matching_items(filter: &str, context: Context, keymap: &Keymap) -> Vec<MenuItem> {
    let filter = filter.to_lowercase();
    let words: Vec<_> = filter.split_whitespace().collect();
    let mut items = list_all_items(context, keymap);
    items.retain(|item| words.iter().all(|word| item.contains_substring(word)));
    items.sort_by_cached_key(|item| !words.iter().all(|word| item.contains_word(word)));
    items
}

fn list_all_items(context: Context, keymap: &Keymap) -> Vec<MenuItem> {
    let mut items = Vec::new();
    let mut add =
        |action, title| items.push(MenuItem { action, title, keys: keymap.format_key_names(action, context) });
    for binding in KeyGroup::ViewSpecific.iter_bindings(context).chain(KeyGroup::Shared.iter_bindings(context)) {
        if binding.action != Action::Menu {
            add(binding.action, binding.title.into());
        }
    }
    add(Action::AutomaticMode, "mode automatic: chosen from the text".into());
    for (kind, modes) in [("mode", &Mode::MAIN[..]), ("dialect", &Mode::DIALECTS)] {
        for &mode in modes {
            add(Action::SetMode(mode), format!("{kind} {mode}: {}", mode.purpose()));
        }
    }
    for charset in Charset::every() {
        add(Action::SetCharset(charset), format!("charset {charset}"));
    }
    items
}

impl MenuItem {
    /// Returns whether the title contains `word`. A charset also matches its aliases, such as `latin1`.
    fn contains_substring(&self, word: &str) -> bool {
        self.title.to_lowercase().contains(word)
            || word.parse().is_ok_and(|label| self.action == Action::SetCharset(label))
    }

    fn contains_word(&self, word: &str) -> bool {
        self.title.to_lowercase().split([' ', ':', ',']).any(|title_word| title_word == word)
    }
}
