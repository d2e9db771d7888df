//! Additional escaping of new text in a URL or in JSON, which prevents injection into the enclosing text.

use std::mem;

use super::Value;
use crate::{
    codec::{
        self,
        mode::Mode,
        set::{AsciiSet, PRINTABLE},
    },
    formats::{
        request::keywords::{BODY, URL},
        url,
    },
    layer::{ChildKind, Edit, LayerKind},
    text::brackets,
};

/// Escapes the text of an `edit` of `value` for the layers that enclose `value`.
pub(crate) fn escape_for_container(value: &Value, edit: &mut Edit) {
    match value.kind() {
        Some(LayerKind::Url | LayerKind::Form) => escape_url_edit(value, edit),
        Some(LayerKind::Json) => escape_json_edit(value, edit),
        _ => {}
    }
}

/// Escapes the bytes of `edit` that would terminate the URL `value`, or run as code in an enclosing command.
fn escape_url_edit(value: &Value, edit: &mut Edit) {
    let unsafe_bytes = value
        .ancestors()
        .filter_map(|parent| parent.layer)
        .fold(AsciiSet::EMPTY, |all, layer| all.union(layer.unsafe_url_bytes()));
    if unsafe_bytes == AsciiSet::EMPTY {
        return;
    }
    // The request parsers escape a `$` wherever a shell would expand it.
    let is_request_part = value.child.kind == ChildKind::Keyword(&URL) || value.child.kind == ChildKind::Keyword(&BODY);
    // A `$` that is part of CloudWatch's escapes shows that no shell expands this URL.
    let allows_dollar = is_request_part || edit.text.contains(&b'$') && url::has_dollar_escapes(value.text());
    let unsafe_bytes = if allows_dollar { unsafe_bytes.without(b"$") } else { unsafe_bytes };
    let unsafe_bytes = if brackets::are_balanced(&edit.text) { unsafe_bytes } else { unsafe_bytes.with(b"()[]{}") };
    let literals = PRINTABLE.difference(unsafe_bytes);
    if !edit.text.iter().all(|&byte| literals.contains(byte)) {
        edit.text = codec::escape_to_string(&edit.text, &Mode::RFC3986.with_safe_set(literals)).into_bytes();
    }
}

/// Escapes the last byte of an `edit` at the end of `url`, if it would be parsed as sentence punctuation.
pub(super) fn escape_final_punctuation(url: &Value, edit: &mut Edit) {
    let is_in_prose = url.kind() == Some(LayerKind::Url)
        && url
            .parent
            .and_then(|parent| parent.layer)
            .is_some_and(|layer| layer.kind() == LayerKind::Container && layer.unsafe_url_bytes() != AsciiSet::EMPTY);
    if is_in_prose && let Some(last) = edit.text.pop_if(|last| b",;:!*".contains(last)) {
        codec::escape(&[last], &Mode::RFC3986, &mut edit.text);
    }
}

/// Converts quotes and shell metacharacters in an `edit` of `value` to `\u` escapes, which are safe in the string
/// literals of any language and in a here-document.
fn escape_json_edit(value: &Value, edit: &mut Edit) {
    let Some(record) = value.ancestors().last() else { return };
    let (unsafe_literals, unsafe_escapes): (&[u8], &[u8]) = match record.text()[..value.span().start] {
        // Windows halves the backslashes before a quote.
        [.., b'^', b'"'] => (b"", b"\"\\"),
        [.., b'\''] => (b"'", b""),
        _ if value.ancestors().all(|parent| parent.kind() == Some(LayerKind::Request)) => return,
        _ => (b"'$`!", b""),
    };
    let old = mem::take(&mut edit.text);
    let mut rest = &old[..];
    while let [first, after @ ..] = rest {
        let (len, last, unsafe_bytes) = match after {
            [second, ..] if *first == b'\\' => (2, second, unsafe_escapes),
            _ => (1, first, unsafe_literals),
        };
        if unsafe_bytes.contains(last) {
            edit.text.extend(format!("\\u{last:04x}").bytes());
        } else {
            edit.text.extend_from_slice(&rest[..len]);
        }
        rest = &rest[len..];
    }
}
