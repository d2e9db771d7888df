//! URL-encoded and multipart request bodies. Their fields have the selectors of query parameters.

use std::{mem, ops::Range};

use memchr::memmem;

use super::url::{self, Url};
use crate::{
    codec::{
        class::ByteClass,
        set::{AsciiSet, QUERY},
    },
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escaping, GroupLevel, Layer, LayerKind, LookupOptions,
        NewValue, Step,
    },
    text::{Limit, lines},
    uri::{Part, pairs},
};

const FIELD: ChildKind = ChildKind::Parameter(Part::Query);

/// `user=kim&note=a+b`. Unlike a URL's query, it does not end at `#`.
pub(crate) struct Form;

impl Form {
    pub fn is_form(body: &[u8]) -> bool {
        const KEY_BYTES: AsciiSet = QUERY.with(b"[]%&").without(b"/?");
        let keys = &body[..b"=".find_from(body, 0)];
        let has_equals = keys.len() < body.len();
        body.is_empty() || has_equals && keys.iter().all(|&byte| KEY_BYTES.contains(byte) || !byte.is_ascii())
    }
}

impl Layer for Form {
    fn accepts_step(&self, kind: ChildKind) -> bool {
        kind.part().is_some()
    }

    fn kind(&self) -> LayerKind {
        LayerKind::Form
    }

    fn visit_children(&self, body: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        visit(&Child {
            level: GroupLevel::Group,
            ..Child::new(ChildKind::Part(Part::Query), 0..body.len(), Escaping::Form)
        })?;
        if lookup.kinds.first().is_none_or(|kind| kind == FIELD) {
            pairs(body, 0..body.len())
                .try_for_each(|pair| visit(&url::make_parameter(Part::Query, pair, Escaping::Form)))?;
        }
        Ok(true)
    }

    fn replace_child(&self, body: &[u8], child: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        Url.replace_child(body, child, value)
    }

    fn add_child(
        &self,
        body: &[u8],
        step: &Step,
        same_key_count: usize,
        value: NewValue,
    ) -> Result<Vec<Edit>, EditError> {
        if step.kind != FIELD || !step.is_next_occurrence(same_key_count) {
            return Err(EditError::NoMatch(step.to_string()));
        }
        let separator: &[u8] = if body.is_empty() || body.ends_with(b"&") { b"" } else { b"&" };
        Ok(vec![Edit::new(body.len()..body.len(), [separator, &step.format_pair(value)].concat())])
    }

    fn remove_children(&self, body: &[u8], children: &[Child]) -> Result<Vec<Edit>, EditError> {
        let is_whole = children.iter().any(|child| child.kind != FIELD);
        Ok(if is_whole {
            vec![Edit::removal(0..body.len())]
        } else {
            url::remove_parameters(body, 0..body.len(), children)
        })
    }
}

/// `multipart/form-data`: <https://www.rfc-editor.org/rfc/rfc7578>
pub(crate) struct Multipart;

impl Multipart {
    pub fn is_multipart(body: &[u8]) -> bool {
        let get_second_line = || lines::iter_lines(body).nth(1).map_or(&[][..], |line| &body[line.text]);
        body.starts_with(b"--")
            && get_second_line().get(..8).is_some_and(|start| start.eq_ignore_ascii_case(b"Content-"))
    }
}

impl Layer for Multipart {
    fn accepts_step(&self, kind: ChildKind) -> bool {
        kind == FIELD
    }

    fn visit_children(&self, body: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        const NAME_PREFIX: &[u8] = b" name=\"";
        let mut lines = lines::iter_lines(body);
        let Some(boundary) = lines.next().map(|line| &body[line.text]) else { return Ok(false) };
        let make_field = |key, value| Child { key, ..Child::new(FIELD, value, Escaping::Plain) };
        let mut key = 0..0;
        let mut content: Option<Range<usize>> = None;
        for line in lines {
            let text = &body[line.text.clone()];
            match &mut content {
                _ if text.starts_with(boundary) => {
                    let key = mem::take(&mut key);
                    if let Some(value) = content.take() {
                        visit(&make_field(key, value))?;
                    }
                }
                Some(content) => content.end = line.text.end,
                None if text.is_empty() => content = Some(line.end..line.end),
                None => {
                    if let Some(offset) = memmem::find(text, NAME_PREFIX) {
                        let start = line.text.start + offset + NAME_PREFIX.len();
                        key = start..b"\"".find_in_range(body, start..line.text.end);
                    }
                }
            }
        }
        if let Some(value) = content {
            visit(&make_field(key, value))?;
        }
        Ok(true)
    }

    /// Removes each field from the start of its boundary line to the start of the next boundary line.
    fn remove_children(&self, body: &[u8], fields: &[Child]) -> Result<Vec<Edit>, EditError> {
        let boundary = &body[..b"\r\n".find_from(body, 0)];
        let boundary_lines = lines::iter_lines(body).filter(|line| body[line.text.clone()].starts_with(boundary));
        let offsets: Vec<_> = boundary_lines.map(|line| line.text.start).chain([body.len()]).collect();
        let remove_field = |field: &Child| {
            let index = offsets.partition_point(|&offset| offset < field.value.start);
            Edit::removal(offsets[index - 1]..offsets[index])
        };
        Ok(fields.iter().map(remove_field).collect())
    }
}
