//! Which reserved characters an edit writes without percent-encoding them.

use super::{Child, ChildKind, Escaping};
use crate::{
    codec::{
        self,
        mode::Mode,
        set::{AsciiSet, PRINTABLE, QUERY},
    },
    uri::{Part, SchemeFamily, scheme::parse_scheme},
};

/// The characters that stay unescaped in any key. OData's keys, such as `$top`, are written this way.
pub(crate) const KEY_LITERALS: AsciiSet = AsciiSet::EMPTY.with(b"$");

/// The reserved characters of JSURL, which is designed to be written without percent-encoding.
pub(crate) const JSURL_LITERALS: AsciiSet = AsciiSet::EMPTY.with(b"*!'()");

const SEGMENT: AsciiSet = QUERY.without(b"/?");
/// <https://www.rfc-editor.org/rfc/rfc6265#section-4.1.1>, without the `%` that starts an escape.
const COOKIE: AsciiSet = PRINTABLE.without(b" \",;\\%");

/// Percent-encodes `text`, except for the unreserved characters and `literals`.
pub(crate) fn escape_except(text: &[u8], literals: AsciiSet) -> Vec<u8> {
    let mode = Mode::RFC3986.with_safe_set(Mode::RFC3986.safe_set.union(literals));
    // The copy drops the encoder's spare capacity, which would accumulate over millions of edits.
    codec::escape_to_string(text, &mode).as_bytes().to_vec()
}

/// Returns the characters that stay unescaped in new text of `child`. `layer_text` is the text of the child's layer.
///
/// A character qualifies if it is legal in the value, cannot terminate it, and is unescaped in the old value.
pub(crate) fn find_literals(layer_text: &[u8], child: &Child) -> AsciiSet {
    if child.escaping.mode().is_none() {
        return AsciiSet::EMPTY;
    }
    let old = &child.source(layer_text)[child.value.clone()];
    let old_literals = AsciiSet::EMPTY.with(old);
    let old_literals = if old.starts_with(b"~(") { old_literals.union(JSURL_LITERALS) } else { old_literals };
    let (legal, unconditional) = match child.kind {
        ChildKind::Part(Part::Fragment) => return QUERY,
        ChildKind::Part(Part::Path) => (SEGMENT, get_path_literals(layer_text).with(b"/")),
        ChildKind::Segment(_) => (SEGMENT, get_path_literals(layer_text)),
        ChildKind::Part(Part::Query) => (QUERY, AsciiSet::EMPTY.with(Part::Query.delimiters())),
        ChildKind::Parameter(Part::Path) => (SEGMENT.without(b";"), get_path_literals(layer_text)),
        ChildKind::Parameter(_) => (QUERY.without(b"&"), AsciiSet::EMPTY),
        ChildKind::Part(Part::User) => (SEGMENT.without(b":@"), AsciiSet::EMPTY),
        ChildKind::Part(Part::Password) => (SEGMENT.without(b"@"), AsciiSet::EMPTY),
        ChildKind::Cookie => (COOKIE, AsciiSet::EMPTY),
        ChildKind::Keyword(keyword) => (keyword.legal_bytes, AsciiSet::EMPTY),
        _ => return AsciiSet::EMPTY,
    };
    let legal = if matches!(child.escaping, Escaping::Form) { legal.without(b"+") } else { legal };
    legal.intersection(old_literals).union(unconditional)
}

/// A database client would parse an `@` in the path as the end of a password.
fn get_path_literals(url: &[u8]) -> AsciiSet {
    let is_database = matches!(parse_scheme(url), Some((_, SchemeFamily::Database | SchemeFamily::Libpq)));
    AsciiSet::EMPTY.with(if is_database { b":" } else { b":@" })
}
