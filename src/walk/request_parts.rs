//! URL selectors for values that a request stores outside any URL: `host` and `port` in the `Host` header, and
//! `query:KEY` in a multipart form or the body of a HAR entry.

use memchr::memmem;

use super::{
    EditBuffer, Selector, Value, Walk,
    change::{Change, change_selected_values},
    targets::{has_form, is_only_in_form, is_request_message},
};
use crate::{
    formats::request::keywords::{BODY, METHOD, URL},
    layer::{ChildKind, EditError, NewValue, Step},
    record::{Record, Syntax},
    uri::Part,
};

/// Whether `selector` may match a value that a request in `record` stores outside its URL.
pub(crate) fn may_match_request_part(record: &Record, selector: &Selector) -> bool {
    let contains = |substring: &[u8]| memmem::find(record.text, substring).is_some();
    match (selector.0[0].kind, record.syntax) {
        (ChildKind::Part(Part::Host | Part::Port), Syntax::Http) => true,
        (ChildKind::Parameter(Part::Query), Syntax::Http | Syntax::Command) => contains(b"form-data;"),
        (ChildKind::Parameter(Part::Query), Syntax::Json) => contains(b"\"postData\""),
        _ => false,
    }
}

/// Applies `change` to the value of `request` that `selector` matches, by editing `buffer`. Returns whether there is a
/// match.
pub(crate) fn change_request_part(
    request: &Value,
    buffer: &mut EditBuffer,
    selector: &Selector,
    change: Change,
) -> Result<bool, EditError> {
    let step = &selector.0[0];
    if matches!(step.kind, ChildKind::Part(_)) {
        return Ok(is_request_message(request) && change_authorities(request, buffer, selector, change)?);
    }
    let is_target = if matches!(change, Change::Remove) { has_form(request) } else { is_only_in_form(request, step) };
    if !is_target {
        return Ok(false);
    }
    let body_selector = Selector([&[Step::new(ChildKind::Keyword(&BODY))], &selector.0[..]].concat());
    ignore_no_match(change_selected_values(request.walk, buffer, &body_selector, change))
}

/// Changes `Host`, `:authority`, and the target of `CONNECT`.
fn change_authorities(
    request: &Value,
    buffer: &mut EditBuffer,
    selector: &Selector,
    change: Change,
) -> Result<bool, EditError> {
    let is_connect =
        request.map_first_match(&[Step::new(ChildKind::Keyword(&METHOD))], |method| method.text() == b"CONNECT");
    let target = (is_connect == Some(true)).then(|| Step::new(ChildKind::Keyword(&URL)));
    let headers = ["host", ":authority"].map(|name| Step::with_key(ChildKind::Header, name, None));
    let mut has_match = false;
    for step in headers.into_iter().chain(target) {
        let authority_selector = Selector(vec![step]);
        let to_url = |authority: &Value| [b"//", authority.text()].concat();
        let walk = Walk::default();
        let root = walk.create_root_with_layer(buffer.text(), buffer.layer());
        let Some(url) = root.map_first_match(&authority_selector.0, to_url) else { continue };
        let mut url = EditBuffer::new(&url);
        if ignore_no_match(change_selected_values(request.walk, &mut url, selector, change))? {
            change_selected_values(
                request.walk,
                buffer,
                &authority_selector,
                Change::Set(NewValue::Text(&url.text()[2..])),
            )?;
            has_match = true;
        }
    }
    Ok(has_match)
}

/// Converts the result of a change to whether its selector matched.
pub(crate) fn ignore_no_match(result: Result<(), EditError>) -> Result<bool, EditError> {
    match result {
        Ok(()) => Ok(true),
        Err(EditError::NoMatch(_) | EditError::NoUrl(_)) => Ok(false),
        Err(error) => Err(error),
    }
}
