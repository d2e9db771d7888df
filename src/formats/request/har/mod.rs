//! A HAR, in which browsers save requests as JSON: <https://w3c.github.io/web-performance/specs/HAR/Overview.html>

mod copies;
mod members;
mod pair_list;
mod params;

use std::{collections::HashSet, ops::Range, sync::Arc};

use memchr::memmem;

use self::{
    members::{MESSAGE_KEYS, find_container, list_children},
    pair_list::parse_items,
    params::ParamsBody,
};
use super::{
    Request, RequestParser, cookies,
    keywords::{BODY, METHOD, STATUS, URL},
    make_part,
};
use crate::{
    formats::{
        Url,
        json::{self, Json, JsonStrings},
    },
    layer::{Child, ChildKind, ChildVisitor, Edit, EditError, Keyword, KindFilter, Layer, LookupOptions},
    text::Limit,
};

/// A HAR file, or a single HAR entry. Its children are the requests.
pub(crate) struct Har;

/// The layer that a URL search uses for a HAR. It lists all strings, and those in an entry are children of that
/// request.
pub(crate) struct HarStrings;

impl Har {
    pub fn is_har(text: &[u8]) -> bool {
        let contains = |key: &[u8]| memmem::find(text, key).is_some();
        contains(b"\"request\"")
            && (contains(b"\"entries\"") && find_entries(text).is_some() || contains(b"\"response\"") && is_entry(text))
    }
}

/// Returns the offset of the container `log.entries`.
fn find_entries(text: &[u8]) -> Option<usize> {
    json::find_value_offset(text, 0, &["log", "entries"]).filter(|&offset| matches!(text[offset..], [b'[' | b'{', ..]))
}

fn is_entry(text: &[u8]) -> bool {
    let has_member = |path| json::find_value_offset(text, 0, path).is_some();
    has_member(&["request", "url"]) && has_member(&["request", "headers"]) && has_member(&["response", "status"])
}

fn visit_entries(text: &[u8], mut visit: impl FnMut(Range<usize>) -> Result<(), Limit>) -> Result<(), Limit> {
    let Some(entries) = find_entries(text) else { return visit(0..text.len()) };
    json::iter_children(text, entries).filter(|item| item.layer.is_some()).try_for_each(|entry| visit(entry.value))
}

impl Layer for Har {
    fn visit_children(&self, text: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        visit_entries(text, |entry| visit(&Child::from_region(entry, &Request(EntryParser::Parts))))?;
        Ok(true)
    }
}

impl Layer for HarStrings {
    fn visit_children(&self, text: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let mut offset = 0;
        visit_entries(text, |entry| {
            visit(&Child::from_region(offset..entry.start, &JsonStrings))?;
            offset = entry.end;
            visit(&Child::from_region(entry, &Request(EntryParser::Strings)))
        })?;
        visit(&Child::from_region(offset..text.len(), &JsonStrings))?;
        Ok(true)
    }
}

/// One HAR entry. The variants differ in the children that they list without a selector.
#[derive(PartialEq, Eq)]
enum EntryParser {
    Parts,
    Strings,
}

fn make_member_part(keyword: &'static Keyword, member: Child) -> Child {
    Child { layer: (*keyword == URL).then_some(&Url), ..make_part(keyword, member.value, member.escaping) }
}

/// The body is `postData.text`. If that is absent or empty, the body is the form that `postData.params` describes.
fn find_body(entry: &[u8], request_offset: usize) -> Option<Child> {
    let post_data = json::find_value_offset(entry, request_offset, &["postData"])?;
    let text = json::find_member(entry, post_data, &["text"]).map(|member| make_member_part(&BODY, member));
    if text.as_ref().is_some_and(|text| !text.value.is_empty()) {
        return text;
    }
    let params = find_container(entry, post_data, &["params"]).and_then(|list| ParamsBody::new(entry, list));
    params.map(|params| Child::from_mapped_text(ChildKind::Keyword(&BODY), Arc::new(params))).or(text)
}

fn visit_strings(entry: &[u8], visit: &mut ChildVisitor) -> Result<(), Limit> {
    let url = json::find_member(entry, 0, &["request", "url"]).map(|url| url.value);
    json::iter_strings(entry).try_for_each(|string| {
        if url.as_ref() == Some(&string.value) { visit(&make_member_part(&URL, string)) } else { visit(&string) }
    })
}

/// Visits the headers of a request or a response, and those items of its `cookies` that no header contains.
fn visit_headers(entry: &[u8], message_offset: usize, visit: &mut ChildVisitor) -> Result<(), Limit> {
    let find_list = |key| json::find_value_offset(entry, message_offset, &[key]);
    let mut cookie_names = HashSet::new();
    for header in list_children(entry, find_list("headers"), ChildKind::Header) {
        if cookies::is_header(&header, entry) {
            cookie_names
                .extend(cookies::parse_header(&header, entry).iter().map(|cookie| cookie.decode_key(entry).to_vec()));
        }
        visit(&header)?;
    }
    list_children(entry, find_list("cookies"), ChildKind::Cookie)
        .filter(|cookie| !cookie_names.contains(&*cookie.decode_key(entry)))
        .try_for_each(|cookie| visit(&cookie))
}

impl RequestParser for EntryParser {
    fn is_valid(&self, entry: &[u8]) -> bool {
        json::is_document(entry)
    }

    fn visit_parts(&self, entry: &[u8], kinds: KindFilter, visit: &mut ChildVisitor) -> Result<(), Limit> {
        if kinds.first().is_none() && *self == Self::Strings {
            return visit_strings(entry, visit);
        }
        let is_selected = |keyword| kinds.includes_keyword(keyword);
        let needs_headers = kinds.includes_headers();
        let keywords: [&[&'static Keyword]; 2] = [&[&METHOD, &URL, &BODY], &[&STATUS]];
        for (key, keywords) in MESSAGE_KEYS.into_iter().zip(keywords) {
            if !needs_headers && !keywords.iter().copied().any(is_selected) {
                continue;
            }
            let Some(message_offset) = json::find_value_offset(entry, 0, &[key]) else { continue };
            for &keyword in keywords.iter().filter(|keyword| is_selected(keyword)) {
                let child = if *keyword == BODY {
                    find_body(entry, message_offset)
                } else {
                    json::find_member(entry, message_offset, &[keyword.step])
                        .map(|member| make_member_part(keyword, member))
                };
                child.iter().try_for_each(&mut *visit)?;
            }
            if needs_headers {
                visit_headers(entry, message_offset, visit)?;
            }
        }
        Ok(())
    }

    fn add_header(&self, entry: &[u8], name: &[u8], value: &[u8]) -> Result<Edit, EditError> {
        let headers = find_container(entry, 0, &["request", "headers"])
            .ok_or(EditError::Invalid("this entry has no request.headers to add to"))?;
        Ok(pair_list::append_items(&entry[headers.clone()], [(name, value)]).shifted_by(headers.start))
    }

    fn remove_parts(&self, entry: &[u8], parts: &[Child]) -> Result<Vec<Edit>, EditError> {
        let value_offsets: HashSet<_> = parts.iter().map(|part| part.value.start).collect();
        let mut edits = Vec::new();
        for path in MESSAGE_KEYS.into_iter().flat_map(|key| [[key, "headers"], [key, "cookies"]]) {
            let Some(list) = json::find_value_offset(entry, 0, &path) else { continue };
            let items = parse_items(entry, list).filter(|item| value_offsets.contains(&item.value.value.start));
            edits.extend(Json.remove_children(entry, &items.map(|item| item.object).collect::<Vec<_>>())?);
        }
        Ok(edits)
    }

    fn add_dependent_edits(&self, entry: &[u8], edits: &mut Vec<Edit>) {
        // A URL in one of these lists is a nested value of the request, which the search does not reach in the
        // original.
        if *self == Self::Strings {
            for path in [&["request", "queryString"][..], &["request", "postData", "params"]] {
                let list = find_container(entry, 0, path).unwrap_or_default();
                edits.retain(|edit| !list.contains(&edit.span.start));
            }
        }
        copies::update_copies(entry, edits);
    }
}
