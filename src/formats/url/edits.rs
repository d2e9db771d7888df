//! How a URL's values are replaced, added and removed.

use std::ops::Range;

use memchr::memchr3;

use super::{cloudwatch, find_lists, list::ParameterList};
use crate::{
    codec::{
        class::ByteClass,
        mode::Mode,
        set::{AsciiSet, UNRESERVED},
    },
    layer::{Child, ChildKind, Edit, EditError, Escaping, KEY_LITERALS, NewValue, Step, escape_except, find_literals},
    uri::{Part, Parts, host, scheme::is_scheme},
};

const READ_ONLY: EditError = EditError::Invalid("the domain is read-only; change the host");

pub(super) fn replace_child(url: &[u8], child: &Child, value: NewValue) -> Result<Edit, EditError> {
    let mut raw = escape_value(url, child, value)?;
    let old = &url[child.value.clone()];
    let loses_settings = match child.kind {
        ChildKind::Part(Part::Host | Part::Port) => b";\\".occurs_in(old),
        ChildKind::Part(Part::Path) => old.starts_with(b";") && !raw.starts_with(b";"),
        _ => false,
    };
    if loses_settings {
        return Err(EditError::Invalid("this edit would delete the settings after a semicolon or a backslash"));
    }
    let is_rootless_path = child.kind == ChildKind::Part(Part::Path)
        && !old.starts_with(b";")
        && raw.first().is_some_and(|&first| first != b'/');
    if child.is_flag() {
        raw = [cloudwatch::find_equals(child).unwrap_or(b"="), &raw].concat();
    } else if is_rootless_path && Parts::of(url).requires_absolute_path() {
        raw.insert(0, b'/');
    }
    Ok(Edit::new(child.value.clone(), raw))
}

/// Escapes `value` as the replacement of `child`. A host is written in Punycode.
fn escape_value(url: &[u8], child: &Child, value: NewValue) -> Result<Vec<u8>, EditError> {
    let text = value.bytes();
    let literals = find_literals(url, child).union(value.literals());
    let raw = match child.kind {
        ChildKind::Keyword(_) => return Err(READ_ONLY),
        _ if value.is_raw() => text.to_vec(),
        ChildKind::Part(Part::Scheme) => text.to_vec(),
        ChildKind::Part(Part::Host) => {
            let mut punycode = Vec::new();
            host::encode(text, &Mode::URL, &mut punycode);
            punycode
        }
        ChildKind::Part(Part::Query) => {
            let pairs = text.split_inclusive(|&byte| byte == b'&');
            pairs.flat_map(|pair| escape_head_and_tail(pair, b'=', literals.union(KEY_LITERALS), literals)).collect()
        }
        // At the start of a relative URL, a reserved character could end a scheme, a user or a key.
        ChildKind::Part(Part::Path) | ChildKind::Segment(_) if child.value.start == 0 => {
            escape_head_and_tail(text, b'/', value.literals(), literals)
        }
        ChildKind::Parameter(_) => child.escaping.escape_except(text, &url[child.value.clone()], literals),
        _ => escape_except(text, literals),
    };
    validate_raw_value(child.kind, raw)
}

/// Escapes `text` with `head_literals` before its first `delimiter`, and with `tail_literals` from there on.
fn escape_head_and_tail(text: &[u8], delimiter: u8, head_literals: AsciiSet, tail_literals: AsciiSet) -> Vec<u8> {
    let (head, tail) = text.split_at([delimiter].find_from(text, 0));
    [escape_except(head, head_literals), escape_except(tail, tail_literals)].concat()
}

fn validate_raw_value(kind: ChildKind, raw: Vec<u8>) -> Result<Vec<u8>, EditError> {
    find_syntax_error(kind, &raw).map_or(Ok(raw), |message| Err(EditError::Invalid(message)))
}

/// Returns an error message if `raw` is not valid for a child of this `kind`. Escaping cannot fix such a value.
fn find_syntax_error(kind: ChildKind, raw: &[u8]) -> Option<&'static str> {
    let is_address = raw.starts_with(b"[") && raw.ends_with(b"]");
    let is_name = || raw.iter().all(|&byte| UNRESERVED.contains(byte));
    match kind {
        ChildKind::Part(Part::Scheme) if !is_scheme(raw) => {
            Some("a scheme is a letter, then letters, digits, dots, + or -")
        }
        ChildKind::Part(Part::Port) if !is_port(raw) => Some("a port is digits, up to 65535"),
        ChildKind::Part(Part::Host) if !is_address && !is_name() => {
            Some("a host is a name, or an address such as [::1], with no port")
        }
        _ => memchr3(b'\t', b'\n', b'\r', raw)
            .map(|_| "a URL cannot contain an unescaped tab or line break; write %09 or %0A"),
    }
}

pub(super) fn add_child(url: &[u8], step: &Step, same_key_count: usize, value: NewValue) -> Result<Edit, EditError> {
    if matches!(step.kind, ChildKind::Keyword(_)) {
        return Err(READ_ONLY);
    }
    if let ChildKind::Parameter(part) = step.kind
        && step.is_next_occurrence(same_key_count)
        && let Some(list) = find_lists(url, &Parts::of(url), part).last()
    {
        return add_to_list(url, list, step, value);
    }
    let (offset, before, after) =
        find_insertion_point(url, step, same_key_count).ok_or_else(|| EditError::NoMatch(step.to_string()))?;
    let raw = if step.kind.has_key() {
        validate_raw_value(step.kind, step.format_pair(value))?
    } else {
        escape_value(url, &Child::new(step.kind, offset..offset, Escaping::Percent), value)?
    };
    Ok(Edit::new(offset..offset, [before.as_bytes(), &raw, after.as_bytes()].concat()))
}

fn add_to_list(url: &[u8], list: &ParameterList, step: &Step, value: NewValue) -> Result<Edit, EditError> {
    if list.syntax.part == Part::Fragment && cloudwatch::ROUTE_KEYS.contains(&&*step.key.prefix) {
        return Err(EditError::NoMatch(step.to_string()));
    }
    let Edit { span, mut text } = list.append_parameter(url, step, value);
    // A browser would parse the parameter as part of the host.
    let parts = Parts::of(url);
    if list.syntax.part == Part::Path && parts.path().is_empty() && parts.is_browser_url() {
        text.insert(0, b'/');
    }
    Ok(Edit::new(span, validate_raw_value(step.kind, text)?))
}

/// Returns the offset in `url` at which to insert the value of `step`, and the delimiters before and after it.
fn find_insertion_point(url: &[u8], step: &Step, same_key_count: usize) -> Option<(usize, &'static str, &'static str)> {
    let parts = Parts::of(url);
    let host = parts.get(Part::Host);
    let path = parts.path();
    if matches!(step.kind.part(), Some(Part::Query | Part::Fragment))
        && parts.has_sql_server_properties(url, path.start)
    {
        return None;
    }
    Some(match step.kind {
        ChildKind::Part(Part::Scheme) => host.map(|_| (0, "", if url.starts_with(b"//") { ":" } else { "://" }))?,
        ChildKind::Part(Part::User) => (host?.start, "", "@"),
        ChildKind::Part(Part::Password) => match parts.get(Part::User) {
            Some(user) => (user.end, ":", ""),
            None => (host?.start, ":", "@"),
        },
        ChildKind::Part(Part::Host) => (path.start, "//", ""),
        ChildKind::Part(Part::Port) => (host?.end, ":", ""),
        ChildKind::Part(Part::Query) => (path.end, "?", ""),
        ChildKind::Part(Part::Fragment) => (url.len(), "#", ""),
        ChildKind::Segment(index) if index == parts.iter_segments(url).count() + 1 => {
            (path.end, if url[path] == *b"/" { "" } else { "/" }, "")
        }
        ChildKind::Parameter(part @ (Part::Query | Part::Fragment)) if step.is_next_occurrence(same_key_count) => {
            match (parts.find_parameters(url, part), parts.get(part)) {
                (Some(list), _) => (list.end, if list.is_empty() || url[list].ends_with(b"&") { "" } else { "&" }, ""),
                (None, Some(fragment)) => (fragment.end, if fragment.is_empty() { "" } else { "?" }, ""),
                (None, None) if part == Part::Query => (path.end, "?", ""),
                (None, None) => (url.len(), "#", ""),
            }
        }
        _ => return None,
    })
}

pub(super) fn remove_children(url: &[u8], children: &[Child]) -> Result<Vec<Edit>, EditError> {
    let Some(first) = children.first() else { return Ok(Vec::new()) };
    let parts = Parts::of(url);
    let Range { start, end } = first.value;
    let span = match first.kind {
        ChildKind::Parameter(part) => {
            let lists = find_lists(url, &parts, part);
            if lists.is_empty() {
                return Ok(remove_parameters(url, parts.find_parameters(url, part).unwrap_or_default(), children));
            }
            return Ok(lists.iter().flat_map(|list| list.remove_parameters(url, children)).collect());
        }
        ChildKind::Keyword(_) => return Err(READ_ONLY),
        ChildKind::Part(Part::Scheme) => start..end + 1,
        ChildKind::Part(Part::User) if parts.get(Part::Password).is_none() => start..end + 1,
        ChildKind::Part(Part::User | Part::Host | Part::Path) => start..end,
        ChildKind::Segment(1) => start..parts.path().end.min(end + 1),
        _ => start.saturating_sub(1)..end,
    };
    Ok(vec![Edit::removal(span)])
}

/// Returns the edits that remove `parameters` from the span `list` of `url`, each with the preceding `&`. Leading
/// parameters are removed with the following `&`, and an emptied query with its `?`.
pub(crate) fn remove_parameters(url: &[u8], list: Range<usize>, parameters: &[Child]) -> Vec<Edit> {
    let mut leading_end = list.start;
    let mut edits = Vec::new();
    for parameter in parameters {
        if parameter.key.start == leading_end {
            leading_end = list.end.min(parameter.value.end + 1);
        } else {
            edits.push(Edit::removal(parameter.key.start - 1..parameter.value.end));
        }
    }
    if leading_end > list.start {
        let removes_delimiter = leading_end == list.end && matches!(url[..list.start], [.., b'?' | b'#']);
        edits.insert(0, Edit::removal(list.start - usize::from(removes_delimiter)..leading_end));
    }
    edits
}

/// Whether each byte of `old` outside `edits` is in the same part of `new`, and each `+` in the query decodes the same.
pub(super) fn preserves_structure(old: &[u8], edits: &[Edit], new: &[u8]) -> bool {
    let (old_parts, new_parts) = (Parts::of(old), Parts::of(new));
    let mut len_delta = 0;
    let new_spans = edits.iter().map(move |edit| {
        let start = edit.span.start.wrapping_add_signed(len_delta);
        len_delta += edit.len_delta();
        start..start + edit.text.len()
    });
    let old_spans = edits.iter().map(|edit| edit.span.clone());
    let is_preserved = |part| {
        get_unedited_span(old_parts.get(part), old_spans.clone())
            == get_unedited_span(new_parts.get(part), new_spans.clone())
    };
    let has_plus = || new_parts.get(Part::Query).is_some_and(|query| new[query].contains(&b'+'));
    Part::EVERY.into_iter().all(is_preserved)
        && (old_parts.family.is_plus_space() == new_parts.family.is_plus_space() || !has_plus())
}

/// Returns the span of `part` in the text that remains after the `edited` spans are deleted.
fn get_unedited_span(part: Option<Range<usize>>, edited: impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
    let part = part?;
    let mut unedited = part.clone();
    for span in edited {
        unedited.start -= span.end.min(part.start).saturating_sub(span.start);
        unedited.end -= span.end.min(part.end).saturating_sub(span.start);
    }
    Some(unedited).filter(|unedited| !unedited.is_empty())
}

fn is_port(text: &[u8]) -> bool {
    let is_in_range = || String::from_utf8_lossy(text).parse::<u16>().is_ok();
    text.iter().all(u8::is_ascii_digit) && (text.is_empty() || is_in_range())
}
