//! The effective key bindings: the defaults and the user's bindings, and the keys that a multiplexer intercepts.

use std::str::FromStr;

use clap::ValueEnum;

use super::{
    action::Action,
    context::Context,
    key::Key,
    table::{Binding, iter_default_bindings},
};

#[derive(Clone, Copy)]
struct KeyBinding {
    key: Key,
    action: Action,
    contexts: Context,
}

/// The parsed value of `--bind`, such as `ctrl-e:print,f9:swap`.
#[derive(Clone, Default)]
pub struct Binds(Vec<KeyBinding>);

impl FromStr for Binds {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let pairs = list.split(',').map(str::trim).filter(|pair| !pair.is_empty());
        pairs.map(parse_pair).collect::<Result<_, _>>().map(Self)
    }
}

fn parse_pair(pair: &str) -> Result<KeyBinding, String> {
    let (key, name) = pair.rsplit_once(':').ok_or_else(|| format!("'{pair}' is not KEY:ACTION"))?;
    let key: Key = key.parse()?;
    let action = Action::from_str(name, false).map_err(|_| {
        let names: Vec<_> = Action::value_variants().iter().map(|action| action.name()).collect();
        format!("'{name}' is not an action; the actions are {}", names.join(", "))
    })?;
    let mut contexts: Context =
        iter_default_bindings().filter(|binding| binding.action == action).map(|binding| binding.contexts).collect();
    if key.character().is_some() {
        contexts -= Context::TEXT_INPUT;
    }
    if contexts.is_empty() {
        return Err(format!("'{key}' is typed as text wherever {name} applies; add ctrl- or alt-"));
    }
    Ok(KeyBinding { key, action, contexts })
}

pub struct Keymap {
    /// The first entry that matches a key and a context takes precedence.
    bindings: Vec<KeyBinding>,
    /// Keys that a multiplexer or the terminal intercepts. They stay bound, but are never displayed.
    intercepted_keys: Vec<Key>,
}

impl Default for Keymap {
    fn default() -> Self {
        let mut bindings = Vec::new();
        for &Binding { action, contexts, keys, .. } in iter_default_bindings() {
            bindings.extend(parse_keys(keys).map(|key| KeyBinding { key, action, contexts }));
        }
        Self { bindings, intercepted_keys: Vec::new() }
    }
}

impl Keymap {
    /// Omits `keys`, a space-separated list in `--bind` notation, from hints and messages.
    pub fn add_intercepted_keys(&mut self, keys: &str) {
        self.intercepted_keys.extend(parse_keys(keys));
    }

    /// Adds the user's `binds`, of which later ones take precedence. Their keys are assumed not to be intercepted.
    pub fn add_bindings(&mut self, binds: &Binds) {
        for binding in &binds.0 {
            self.intercepted_keys.retain(|key| *key != binding.key);
            self.bindings.insert(0, *binding);
        }
    }

    pub fn find_action(&self, key: Key, context: Context) -> Option<Action> {
        self.bindings
            .iter()
            .find(|binding| binding.key == key && binding.contexts.intersects(context))
            .map(|binding| binding.action)
    }

    /// Returns the usable keys for `action` in `context`, in order of preference.
    pub fn find_keys(&self, action: Action, context: Context) -> Vec<Key> {
        let mut keys = Vec::new();
        for KeyBinding { key, .. } in
            self.bindings.iter().filter(|binding| binding.action == action && binding.contexts.intersects(context))
        {
            if self.find_action(*key, context) == Some(action)
                && !self.intercepted_keys.contains(key)
                && !keys.contains(key)
            {
                keys.push(*key);
            }
        }
        keys
    }

    /// Returns the names of all keys for `action` in `context`, such as `F2, Ctrl+P`.
    pub fn format_key_names(&self, action: Action, context: Context) -> String {
        join_key_names(self.find_keys(action, context))
    }

    /// Returns the name of the preferred key for `action` in `context`, or "The menu" if no usable key is bound.
    pub fn format_key_name(&self, action: Action, context: Context) -> String {
        self.find_keys(action, context).first().map_or("The menu".into(), Key::to_string)
    }
}

fn parse_keys(notations: &str) -> impl Iterator<Item = Key> {
    notations.split_whitespace().map(|notation| notation.parse().expect("built-in key names are valid"))
}

fn join_key_names(keys: impl IntoIterator<Item = Key>) -> String {
    keys.into_iter().map(|key| key.to_string()).collect::<Vec<_>>().join(", ")
}

/// A default binding, formatted for the manual.
#[derive(Debug)]
pub struct ListedKey {
    /// `F2, Ctrl+P`, or empty if the action is only in the menu.
    pub keys: String,
    /// The action's name in `--bind`.
    pub action: String,
    /// The action's description.
    pub title: &'static str,
    /// `Convert, Table`, or empty if the binding applies in most contexts.
    pub contexts: String,
}

pub fn list_default_keys() -> Vec<ListedKey> {
    let describe_binding = |binding: &Binding| {
        let is_general = binding.contexts.bits().count_ones() >= Context::TEXT_INPUT.bits().count_ones();
        ListedKey {
            keys: join_key_names(parse_keys(binding.keys)),
            action: binding.action.name(),
            title: binding.title,
            contexts: if is_general { String::new() } else { binding.contexts.format_names() },
        }
    };
    iter_default_bindings().map(describe_binding).collect()
}
