//! The properties of a JDBC or SQL Server URL: `jdbc:sqlserver://db;user=kim;password={a;b c}`.
//!
//! They have the selectors of matrix parameters, but the driver does not percent-decode them, and only `;` is a
//! terminator. Braces quote a value, and `}}` is a `}` within them. The grammar is that of `Util.parseUrl` in
//! mssql-jdbc.

use std::ops::Range;

use super::{
    list::{ListSyntax, ParameterList},
    matrix,
};
use crate::{
    codec::class::ByteClass,
    layer::{Child, Escapes, Escaping, Unescaped, prefix_bytes},
    uri::{Parts, properties::find_closing_brace},
};

/// An unquoted value is rewritten entirely, since the edited value may need braces.
static SYNTAX: ListSyntax = ListSyntax {
    escaping: Escaping::Opaque(|text, _| format_value(text)),
    parse_parameter: parse_property,
    ..matrix::SYNTAX
};

static IN_BRACES: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"}",
    parse_escape: |raw, offset| raw[offset..].starts_with(b"}}").then_some((Unescaped::Byte(b'}'), offset + 2)),
    escape: |text, _| prefix_bytes(text, b'}', b"}"),
});

/// Returns the list of properties, if the scheme of `url` has properties.
pub(super) fn find_list(url: &[u8], parts: &Parts) -> Option<ParameterList> {
    parts.find_properties(url).map(|span| ParameterList { syntax: &SYNTAX, span })
}

/// Formats `text` as a property value, in braces only if necessary.
fn format_value(text: &[u8]) -> Vec<u8> {
    let needs_braces = b";{}".occurs_in(text) || text.trim_ascii() != text;
    if needs_braces { [b"{", &IN_BRACES.escape(text, b"")[..], b"}"].concat() } else { text.to_vec() }
}

fn parse_property(syntax: &ListSyntax, text: &[u8], start: usize) -> (Child, usize) {
    let key_end = b"=;".find_from(text, start);
    let key = trim_span(text, start..key_end);
    if text.get(key_end) != Some(&b'=') {
        return (syntax.make_child(key.clone(), key.end), key_end);
    }
    let value_start = text.len() - text[key_end + 1..].trim_ascii_start().len();
    let closing_brace = find_closing_brace(text, value_start);
    let end = b";".find_from(text, closing_brace.unwrap_or(value_start));
    let value = trim_span(text, value_start..end);
    let property = syntax.make_child(key, end);
    if closing_brace == Some(value.end - 1) {
        return (Child { value: value.start + 1..value.end - 1, escaping: IN_BRACES, ..property }, end);
    }
    (Child { value, ..property }, end)
}

fn trim_span(text: &[u8], span: Range<usize>) -> Range<usize> {
    let start = span.end - text[span.clone()].trim_ascii_start().len();
    start..start + text[span].trim_ascii().len()
}
