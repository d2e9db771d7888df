//! One side of a diff: its values, the parts of its requests, and the text around them.

use std::{collections::HashMap, ops::Range};

use super::values::{Difference, DifferenceKind, diff_values};
use crate::{
    codec::class::ByteClass,
    formats::{
        Credentials,
        json::{self, Json},
        jwt,
        request::{
            curl::Curl,
            har::Har,
            keywords::{METHOD, URL},
        },
        shell::prompt,
    },
    layer::{ChildKind, EditError, Layer, LayerKind, Step},
    record::{Record, Syntax},
    text::{Limit, lines},
    uri::is_absolute,
    walk::{Value, Walk, search},
};

#[derive(Default)]
pub(crate) struct DiffSide {
    items: Vec<DiffItem>,
    /// The lines of text around the values, with normalised whitespace and `…` for each value.
    text: Vec<Vec<u8>>,
    value_count: usize,
    request_count: usize,
    has_command: bool,
    /// The text of a HAR file, which contains more than its requests.
    har: Option<Vec<u8>>,
}

/// A value, or a part of a request.
struct DiffItem {
    /// Items with the same name are paired, in order.
    name: String,
    /// The item's label when a command is compared: `-H accept` for `header:accept`.
    flag: String,
    /// `None` for a flag without a value.
    value: Option<Vec<u8>>,
    layer: Option<&'static dyn Layer>,
    /// Whether the value has nested values to compare.
    is_layered: bool,
    /// The value as it appears in the command, with its quotes if it contains shell syntax.
    source_text: Vec<u8>,
    /// Whether a shell would expand part of the value.
    has_expansion: bool,
    /// Whether the item is a method that the command implies without a flag.
    is_implied: bool,
}

impl DiffSide {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Creates a side from the value `root`, without the text around it.
    pub fn from_value(root: &Value) -> Result<Self, Limit> {
        let mut side = Self::default();
        side.add_value(root).map(|()| side)
    }

    pub fn add_record(&mut self, record: &Record) -> Result<(), EditError> {
        let mut surrounding_text = Vec::new();
        let mut offset = 0;
        let is_command = record.syntax == Syntax::Command;
        search::for_each_tree(&Walk::default(), record, |value| {
            let span = value.span();
            let before = record.text[offset.min(span.start)..span.start].split_inclusive(u8::is_ascii_whitespace);
            surrounding_text
                .extend(before.filter(|word| !(is_command && prompt::is_command_prefix(word.trim_ascii()))).flatten());
            surrounding_text.extend("…".bytes());
            offset = offset.max(span.end);
            Ok::<_, EditError>(self.add_value(&value.as_root())?)
        })?;
        let rest = record.text[offset..].trim_ascii_end();
        surrounding_text.extend(rest.strip_suffix(b";").filter(|_| is_command).unwrap_or(rest));
        if record.syntax != Syntax::Json {
            self.add_text(&surrounding_text);
        } else if Har::is_har(record.text) {
            self.har = Some(record.text.to_vec());
        }
        Ok(())
    }

    fn add_text(&mut self, text: &[u8]) {
        for line in lines::iter_lines(text) {
            let words: Vec<_> =
                text[line.text].split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
            if words.iter().any(|word| *word != "…".as_bytes()) {
                self.text.push(words.join(&b' '));
            }
        }
    }

    fn add_value(&mut self, root: &Value) -> Result<(), Limit> {
        if root.kind() == Some(LayerKind::Request) {
            return self.add_request(root);
        }
        // The first value counts as the side's URL, even if it is JSON.
        let is_first = self.value_count == 0 && self.request_count == 0;
        let is_url = is_first || root.kind().is_none() && !jwt::is_token(root.text());
        self.value_count += 1;
        let name = if is_url { "URL" } else { "value" };
        self.items.push(DiffItem { is_layered: true, ..DiffItem::new(root, name.into(), name.into()) });
        Ok(())
    }

    fn add_request(&mut self, request: &Value) -> Result<(), Limit> {
        self.request_count += 1;
        let prefix = if self.request_count > 1 { format!("request {} ", self.request_count) } else { String::new() };
        let source_flags = Curl::collect_flags(request.text());
        let mut text = Vec::new();
        let result = request.for_each_child(|part| {
            let key = part.key().escape_ascii().to_string();
            let (name, flag) = match part.child.kind {
                ChildKind::Unnamed => {
                    text.extend([part.text(), b" "].concat());
                    return Ok(());
                }
                ChildKind::Header if key.eq_ignore_ascii_case("cookie") => return Ok(()),
                ChildKind::Header => (format!("header:{}", key.to_lowercase()), format!("-H {}", key.to_lowercase())),
                ChildKind::Cookie => (format!("cookie:{key}"), format!("cookie:{key}")),
                ChildKind::Flag => {
                    let dashes = if key.len() > 1 { "--" } else { "-" };
                    (format!("--{key}"), source_flags.get(&*key).cloned().unwrap_or(format!("{dashes}{key}")))
                }
                ChildKind::Keyword(word) if *word == METHOD => ("method".into(), "-X".into()),
                ChildKind::Keyword(word) if *word == URL => ("URL".into(), "URL".into()),
                kind => (Step::new(kind).to_string(), Step::new(kind).to_string()),
            };
            self.has_command |= part.child.kind == ChildKind::Keyword(&METHOD)
                && (part.child.mapped_text.is_some() || part.child.decoded.is_some());
            self.items.push(DiffItem::new(part, format!("{prefix}{name}"), format!("{prefix}{flag}")));
            Ok(())
        });
        self.add_text(&text);
        result.map(drop)
    }

    /// Iterates over the items, keyed by their name and the number of earlier items with that name.
    fn iter_numbered_items(&self) -> impl Iterator<Item = ((&str, usize), &DiffItem)> {
        let mut counts = HashMap::new();
        self.items.iter().map(move |item| {
            let count = counts.entry(&item.name).or_insert(0);
            *count += 1;
            ((&*item.name, *count - 1), item)
        })
    }
}

impl DiffItem {
    fn new(value: &Value, name: String, flag: String) -> Self {
        let child = &value.child;
        let text = value.text();
        let token = &text[Credentials::measure_scheme(text)..];
        let (source_text, has_expansion) = find_shell_source(value).unwrap_or_default();
        let is_layered = match value.kind() {
            Some(LayerKind::Token) => jwt::is_token(token),
            kind => kind.is_some() || is_absolute(text) || json::is_document(text) || jwt::is_token(text),
        };
        let layer = child.layer.filter(|layer| layer.kind() != LayerKind::Url);
        let is_implied = child.kind == ChildKind::Keyword(&METHOD) && child.decoded.is_some();
        let value = (!child.is_flag()).then(|| text.to_vec());
        Self { name, flag, value, layer, is_layered, source_text, has_expansion, is_implied }
    }

    /// Returns the value and its layer, if its nested values can be compared with those of `other`.
    fn as_comparable_with(&self, other: &Self) -> Option<(&[u8], Option<&'static dyn Layer>)> {
        let kind = |item: &Self| item.layer.map(Layer::kind);
        let scheme = |item: &Self| {
            item.value
                .as_ref()
                .filter(|_| kind(item) == Some(LayerKind::Token))
                .map(|value| value[..Credentials::measure_scheme(value)].to_vec())
        };
        let is_same_kind = self.name == "URL" || kind(self) == kind(other) && scheme(self) == scheme(other);
        (self.is_layered && is_same_kind).then_some((self.value.as_deref()?, self.layer))
    }
}

/// If `value` is in a shell word, returns its source text and whether a shell would expand part of it.
fn find_shell_source(value: &Value) -> Option<(Vec<u8>, bool)> {
    let child = &value.child;
    let text = value.text();
    let (word, command) = child.mapped_text.as_ref().zip(value.parent)?;
    // Two cookies share a word, so a variable in the word may belong to the other cookie.
    let has_expansion = word.has_shell_syntax() && (child.kind != ChildKind::Cookie || b"$`".occurs_in(text));
    if !has_expansion && !b"$`&".occurs_in(text) {
        return Some((text.to_vec(), false));
    }
    let Range { start, end } = word.map_span(0..word.text().len());
    let command = command.text();
    let get_quote_len = |byte: Option<&u8>| usize::from(matches!(byte, Some(b'\'' | b'"')));
    let quoted_span = start - get_quote_len(command[..start].last())..end + get_quote_len(command.get(end));
    Some((command[quoted_span].to_vec(), has_expansion))
}

pub(crate) fn compare_sides(old: &DiffSide, new: &DiffSide) -> Result<Vec<Difference>, Limit> {
    use DifferenceKind::{Added, Changed, Removed};
    let has_command = old.has_command || new.has_command;
    let has_requests = old.request_count > 0 && new.request_count > 0;
    let format_location = |item: &DiffItem, occurrence: usize| {
        let label = if has_command { &item.flag } else { &item.name };
        if occurrence > 0 { format!("{label} {}", occurrence + 1) } else { label.clone() }
    };
    // An implied method follows from the body or the flags, whose differences are reported already.
    let is_redundant = |item: &DiffItem, other: Option<&DiffItem>| {
        item.is_implied && (has_requests && other.is_some_and(|other| other.is_implied) || other.is_none())
    };
    let mut differences = Vec::new();
    let mut added_methods = Vec::new();
    let mut unpaired: HashMap<_, _> = new.iter_numbered_items().collect();
    for (key @ (_, occurrence), old_item) in old.iter_numbered_items() {
        let new_item = unpaired.remove(&key);
        if is_redundant(old_item, new_item) {
            continue;
        }
        let location = format_location(old_item, occurrence);
        let create_difference = |kind, old: Option<&Vec<u8>>, new: Option<&Vec<u8>>| {
            Difference::new(Some(location.clone()), kind, old.cloned(), new.cloned())
        };
        let Some(new_item) = new_item else {
            differences.push(create_difference(Removed, old_item.value.as_ref(), None));
            continue;
        };
        if old_item.value == new_item.value {
            if old_item.has_expansion != new_item.has_expansion {
                differences.push(create_difference(Changed, Some(&old_item.source_text), Some(&new_item.source_text)));
            }
        } else if old_item.is_implied && new.has_command {
            added_methods.push(create_difference(Added, None, new_item.value.as_ref()));
        } else if new_item.is_implied && old.has_command {
            differences.push(create_difference(Removed, old_item.value.as_ref(), None));
        } else if let Some(values) = old_item.as_comparable_with(new_item).zip(new_item.as_comparable_with(old_item)) {
            let location = Some(location).filter(|location| location != "URL");
            let nested = diff_values(values.into())?.into_iter();
            differences.extend(nested.map(|difference| Difference { location: location.clone(), ..difference }));
        } else {
            differences.push(create_difference(Changed, old_item.value.as_ref(), new_item.value.as_ref()));
        }
    }
    differences.append(&mut added_methods);
    for (key @ (_, occurrence), item) in new.iter_numbered_items() {
        if unpaired.contains_key(&key) && !is_redundant(item, None) {
            differences.push(Difference::new(Some(format_location(item, occurrence)), Added, None, item.value.clone()));
        }
    }
    differences.extend(diff_text(&old.text, &new.text));
    match old.har.as_deref().zip(new.har.as_deref()).filter(|_| differences.is_empty()) {
        Some((old, new)) => diff_values([(old, Some(&Json)), (new, Some(&Json))]),
        None => Ok(differences),
    }
}

/// Compares the `old` and `new` lines around the values. The result spans from the first differing line to the last.
fn diff_text(old: &[Vec<u8>], new: &[Vec<u8>]) -> Option<Difference> {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let suffix_len =
        old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let [old, new] = [old, new]
        .map(|lines| Some(lines[start..lines.len() - suffix_len].join(&b' ')).filter(|text| !text.is_empty()));
    let kind = match (&old, &new) {
        (None, None) => return None,
        (None, _) => DifferenceKind::Added,
        (_, None) => DifferenceKind::Removed,
        _ => DifferenceKind::Changed,
    };
    Some(Difference::new(Some("text".into()), kind, old, new))
}
