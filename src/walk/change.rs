//! Editing the values that a selector matches, at any depth, without changing any other byte.

use smallvec::SmallVec;

use super::{
    Value, Walk,
    edit_buffer::{EditBuffer, finalize_edits, splice_checked},
    selector::Selector,
};
use crate::{
    codec::{mode::Mode, set::AsciiSet},
    formats::{self, json},
    layer::{
        Child, ChildKind, Edit, EditError, GroupLevel, KEY_LITERALS, Layer, NewValue, Step, Validation, find_literals,
        splice,
    },
    uri::{Part, host},
};

#[derive(Clone, Copy)]
pub(crate) enum Change<'a> {
    Set(NewValue<'a>),
    /// Edits of the value's decoded text. The rest of the value keeps its escapes.
    EditText(&'a [Edit]),
    /// A new key.
    Rename(&'a [u8]),
    Remove,
}

/// Applies `change` to the values in `buffer` that `selector` matches, within the limits of `walk`. After an error,
/// `buffer` must be discarded.
pub(crate) fn change_selected_values(
    walk: &Walk,
    buffer: &mut EditBuffer,
    selector: &Selector,
    change: Change,
) -> Result<(), EditError> {
    let applies_to_all = matches!(change, Change::Remove) || selector.has_wildcards();
    let mut visitor = ChangeVisitor { selector, change, applies_to_all, match_count: 0, breaks_signature: false };
    let root = walk.create_root_with_layer(buffer.text(), buffer.layer());
    let edits = visitor.collect_edits(&root, 0)?;
    let first_kind = selector.0[0].kind;
    let known_layer = buffer.layer().filter(|layer| layer.accepts_step(first_kind));
    let layer = known_layer.unwrap_or_else(|| formats::detect_layer_for_step(buffer.text(), first_kind));
    if visitor.match_count == 0 {
        return Err(EditError::NoMatch(selector.to_string()));
    }
    if edits.is_empty() {
        return Ok(());
    }
    if buffer.splits_placeholder(&edits) {
        return Err(EditError::PLACEHOLDER);
    }
    buffer.apply_edits(layer, edits).map_err(|_| visitor.make_structure_error())?;
    buffer.breaks_signature |= visitor.breaks_signature;
    match change {
        // A value with escaped delimiters cannot affect the rest of a query, so it needs no verification.
        Change::Set(NewValue::Text(_))
            if matches!(selector.0[..], [Step { kind: ChildKind::Parameter(Part::Query), .. }]) =>
        {
            Ok(())
        }
        Change::Set(new_value) if !visitor.verify_round_trip(buffer, new_value) => Err(visitor.make_structure_error()),
        _ => Ok(()),
    }
}

/// Sorts `selectors` so that removing one value does not renumber a value that a later selector matches.
pub(crate) fn sort_selectors_for_removal(selectors: &mut Vec<Selector>) {
    let get_index = |step: &Step| match step.kind {
        ChildKind::Segment(index) | ChildKind::Item(index) => index,
        _ => step.occurrence.unwrap_or(0),
    };
    selectors.sort_by_cached_key(|selector| {
        std::cmp::Reverse((selector.0.iter().map(get_index).collect::<Vec<_>>(), selector.to_string()))
    });
    selectors.dedup();
}

struct ChangeVisitor<'a> {
    selector: &'a Selector,
    change: Change<'a>,
    /// Whether the change applies to every match. If so, multiple matches are allowed and a missing value is not added.
    applies_to_all: bool,
    match_count: usize,
    breaks_signature: bool,
}

impl ChangeVisitor<'_> {
    fn make_structure_error(&self) -> EditError {
        EditError::Unfit(self.selector.to_string())
    }

    /// Follows the selector's steps from `index` on, and returns the edits of the text of `value`.
    fn collect_edits(&mut self, value: &Value, index: usize) -> Result<Vec<Edit>, EditError> {
        let step = &self.selector.0[index];
        let text = value.text();
        let layer = value.resolve_layer(step.kind);
        let mut children = SmallVec::<_, 2>::new();
        let same_key_count = value.for_each_matching_child(step, &mut |child| {
            children.push(child.clone());
            value.walk.reserve_memory(2 * size_of::<Child>())
        })?;
        let is_last = index + 1 == self.selector.0.len();
        match (same_key_count, children.len()) {
            (None, _) | (_, 0) if self.applies_to_all => return Ok(Vec::new()),
            (None, _) if index > 0 => return Err(EditError::NoUrl(self.selector.0[index - 1].to_string())),
            (Some(same_key_count), 0) if is_last => return self.add_missing_value(layer, text, step, same_key_count),
            (_, 0) => return Err(EditError::NoMatch(step.to_string())),
            (_, count @ 2..) if !self.applies_to_all => return Err(EditError::Ambiguous(step.to_string(), count)),
            _ => {}
        }

        if is_last {
            self.match_count += children.len();
        }
        if is_last && matches!(self.change, Change::Remove) {
            let edits = layer.remove_children(text, &children)?;
            return finalize_edits(layer, text, edits, Validation::Strict);
        }
        let mut edits = Vec::new();
        for child in children {
            let child_value = value.enter_child(child);
            if is_last {
                edits.extend(self.change_value(layer, text, &child_value)?);
            } else {
                let child_edits = self.collect_verified_edits(&child_value, index + 1)?;
                edits.extend(self.reescape_edits(text, &child_value, child_edits)?);
            }
        }
        finalize_edits(layer, text, edits, Validation::Strict)
    }

    /// Maps `edits` of the decoded `value` to edits of its layer's `text`, escaping no more than the old value does.
    fn reescape_edits(&self, text: &[u8], value: &Value, edits: Vec<Edit>) -> Result<Vec<Edit>, EditError> {
        let literals = if let Change::Set(new_value) = self.change { new_value.literals() } else { AsciiSet::EMPTY };
        // In an enclosing value, these bytes would change or terminate the nested text.
        let literals = literals.without(b"%+&#");
        value.reescape_except(edits, find_literals(text, &value.child).union(literals))
    }

    fn collect_verified_edits(&mut self, value: &Value, index: usize) -> Result<Vec<Edit>, EditError> {
        let edits = self.collect_edits(value, index)?;
        if !edits.is_empty() {
            let layer = value.resolve_layer(self.selector.0[index].kind);
            splice_checked(layer, value.text(), &edits).map_err(|_| self.make_structure_error())?;
            self.breaks_signature |= layer.is_signed(value.text());
        }
        Ok(edits)
    }

    fn add_missing_value(
        &mut self,
        layer: &dyn Layer,
        text: &[u8],
        step: &Step,
        same_key_count: usize,
    ) -> Result<Vec<Edit>, EditError> {
        let Change::Set(new_value) = self.change else { return Err(EditError::NoMatch(step.to_string())) };
        self.match_count += 1;
        let edits = layer.add_child(text, step, same_key_count, new_value)?;
        finalize_edits(layer, text, edits, Validation::Strict)
    }

    /// Returns the edits of `text` that apply the change to `value`, a child of `layer`.
    fn change_value(&self, layer: &dyn Layer, text: &[u8], value: &Value) -> Result<Vec<Edit>, EditError> {
        let child = &value.child;
        let is_unchanged = |new: &[u8]| {
            if child.level == GroupLevel::Group { value.to_display_text() == new } else { value.text() == new }
        };
        let edits = match self.change {
            Change::Set(NewValue::Text(new)) if is_unchanged(new) => return Ok(Vec::new()),
            Change::Set(NewValue::Raw(new)) if value.raw() == new => return Ok(Vec::new()),
            Change::Set(new_value) => layer.replace_child(text, child, new_value)?,
            Change::EditText([]) | Change::Remove => return Ok(Vec::new()),
            Change::EditText(edits) if needs_layer_validation(child) => {
                layer.replace_child(text, child, NewValue::Text(&splice(value.text(), edits)))?
            }
            Change::EditText(edits) => self.reescape_edits(text, value, edits.to_vec())?,
            Change::Rename(_) if !child.kind.has_key() || child.has_implied_key() => {
                return Err(EditError::Invalid("this value has no key"));
            }
            Change::Rename(key) if *value.key() == *key => return Ok(Vec::new()),
            Change::Rename(key) => {
                let raw = child.key_escaping().escape_except(key, &child.source(text)[child.key.clone()], KEY_LITERALS);
                child.map_edits(vec![Edit::new(child.key.clone(), raw)])?
            }
        };
        value.walk.reserve_memory(edits.iter().map(|edit| edit.text.len()).sum())?;
        Ok(edits)
    }

    /// Whether the selector matches `new_value` in the `edited` text, which shows that no layer now parses differently.
    fn verify_round_trip(&self, edited: &EditBuffer, new_value: NewValue) -> bool {
        let mut count = 0;
        let mut all_equal = true;
        let walk = Walk::default();
        let result =
            walk.create_root_with_layer(edited.text(), edited.layer()).select_values(&self.selector.0, &mut |value| {
                count += 1;
                all_equal &= has_expected_value(value, new_value);
                Ok(())
            });
        result.is_ok() && all_equal && count == self.match_count
    }
}

/// Whether the layer of `child` must validate or convert a new value, in addition to escaping it.
fn needs_layer_validation(child: &Child) -> bool {
    match child.kind {
        ChildKind::Part(part) => matches!(part, Part::Scheme | Part::Host | Part::Port),
        ChildKind::Member | ChildKind::Item(_) => !json::is_string(child),
        ChildKind::Header | ChildKind::Keyword(_) if !child.escaping.is_opaque() => true,
        _ => child.is_flag(),
    }
}

/// Whether `value`, parsed from the edited text, equals `new_value`.
fn has_expected_value(value: &Value, new_value: NewValue) -> bool {
    let actual = if new_value.is_raw() { value.raw() } else { value.text() };
    let mut expected = new_value.bytes().to_vec();
    if value.child.kind == ChildKind::Part(Part::Host) && !new_value.is_raw() {
        expected.clear();
        host::encode(new_value.bytes(), &Mode::URL, &mut expected);
        return value.raw() == expected;
    }
    // A `+` or `%` that the caller has exempted from escaping is decoded when the value is parsed.
    if let NewValue::TextWithLiterals(text, literals) = new_value
        && value.child.escaping.mode().is_some()
    {
        expected = value.child.escaping.decode_to_vec(&value.child.escaping.escape_except(text, b"", literals));
    }
    actual == expected
        || value.child.kind == ChildKind::Part(Part::Path) && actual.strip_prefix(b"/") == Some(&expected)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn editing_one_word_changes_only_its_bytes() {
        // Each value has escapes that the encoder would not write, so rewriting all of it would fail the test.
        let cases = [
            ("/q;query=%61%3d%0aWORD+%7e;n=1", "matrix:query", "a%20b"),
            ("jdbc:sqlserver://db;v={a}};WORD};n=1", "matrix:v", "a b"),
            ("/?s=~(q~'*61**0062*0AWORD!)", "query:s/.q", "a*20b"),
            ("/#logsV2:x$3Fq$3D$2561+$2fWORD%7e$26n$3D1", "fragment:q", "a$2520b"),
            ("/#logsV2:x$3Fs$3D~(q~'*61*0AWORD*7E)", "fragment:s/.q", "a*20b"),
            ("/#logsV2:x$3Fs$3D$257E$2528q$257e$2527*61$252a0AWORD$2529", "fragment:s/.q", "a*20b"),
            ("/#logs-insights:s=~(q~%27*61WORD);tab=logs", "fragment:s/.q", "a*20b"),
        ];
        for (link, name, expected) in cases {
            let walk = Walk::default();
            let selector: Selector = name.parse().unwrap();
            let find_word = |value: &Value| memchr::memmem::find(value.text(), b"WORD").unwrap();
            let start = walk.create_root(link.as_bytes()).map_first_match(&selector.0, find_word).expect(link);
            let edits = [Edit::new(start..start + "WORD".len(), "a b")];
            let mut buffer = EditBuffer::new(link.as_bytes());
            change_selected_values(&walk, &mut buffer, &selector, Change::EditText(&edits)).unwrap();
            assert_eq!(str::from_utf8(buffer.text()).unwrap(), link.replace("WORD", expected));
        }
    }
}
