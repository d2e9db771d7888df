//! The body of a HAR entry that has only `postData.params`, presented as the form that was sent.

use std::ops::Range;

use super::{
    members::is_from_chrome,
    pair_list::{parse_items, parse_pairs, update_list},
};
use crate::{
    formats::Form,
    layer::{Edit, EditError, Escaping, MappedText, find_overlapping, splice},
};

pub(super) struct ParamsBody {
    form: Vec<u8>,
    /// Each field's span in `form`, and the span of its value in the entry.
    fields: Vec<(Range<usize>, Range<usize>)>,
    list: Vec<u8>,
    list_offset: usize,
    /// Whether the list stores its values percent-encoded.
    is_raw: bool,
}

impl ParamsBody {
    /// Returns `None` if `list`, a span of `entry`, has no fields.
    pub fn new(entry: &[u8], list: Range<usize>) -> Option<Self> {
        let is_raw = is_from_chrome(entry);
        let escaping = if is_raw { Escaping::Plain } else { Escaping::Form };
        let mut form = Vec::new();
        let mut fields = Vec::new();
        for item in parse_items(entry, list.start) {
            if !fields.is_empty() {
                form.push(b'&');
            }
            let start = form.len();
            form.extend(
                [&item.name, &item.value].map(|member| escaping.escape(&member.decode_value(entry), b"")).join(&b'='),
            );
            fields.push((start..form.len(), item.value.value));
        }
        (!fields.is_empty()).then(|| Self { form, fields, list_offset: list.start, list: entry[list].to_vec(), is_raw })
    }
}

impl MappedText for ParamsBody {
    fn text(&self) -> &[u8] {
        &self.form
    }

    fn map_span(&self, span: Range<usize>) -> Range<usize> {
        let fields = &self.fields[find_overlapping(&self.fields, |(in_form, _)| in_form, &span)];
        fields[0].1.start..fields[fields.len() - 1].1.end
    }

    fn map_edits(&self, edits: Vec<Edit>) -> Result<Vec<Edit>, EditError> {
        let old = parse_pairs(&Form, &self.form);
        let new = parse_pairs(&Form, &splice(&self.form, &edits));
        let list_edits = update_list(&self.list, &old, &new, self.is_raw);
        Ok(list_edits.into_iter().map(|edit| edit.shifted_by(self.list_offset)).collect())
    }

    fn has_shell_syntax(&self) -> bool {
        false
    }
}
