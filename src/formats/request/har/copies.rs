//! A HAR entry stores many values twice. This module applies an edit of one copy to the other.

use std::ops::Range;

use super::{
    members::{MESSAGE_KEYS, is_from_chrome, list_children},
    pair_list::{Pair, detect_raw_values, parse_pairs, update_list},
};
use crate::{
    formats::{
        Url, json, json_string,
        request::{cookies, detect_body_layer},
    },
    layer::{Child, ChildKind, Edit, OffsetMap, compose_edits, splice},
    uri::{Part, Parts},
};

/// A `request` or a `response` object.
struct Message<'a> {
    text: &'a [u8],
    /// The top-level members of `text`. Searching `text` for each would rescan a response's large `content`.
    members: Vec<Child>,
    headers: Vec<Child>,
}

/// A range of the decoded value of a member or a header.
struct ValueLocation {
    child: Child,
    range: Range<usize>,
}

/// Returns the range of a member's decoded value that a header duplicates.
type FindRange = fn(&[u8]) -> Option<Range<usize>>;

/// Each row has a header, the member that it duplicates, and the duplicated range.
const DUPLICATED_HEADERS: [(&str, &str, FindRange); 7] = [
    (":method", "method", get_full_range),
    (":scheme", "url", |url| Parts::of(url).get(Part::Scheme)),
    (":authority", "url", find_authority),
    ("host", "url", find_authority),
    (":path", "url", find_target),
    (":status", "status", get_full_range),
    ("location", "redirectURL", get_full_range),
];

fn get_full_range(value: &[u8]) -> Option<Range<usize>> {
    Some(0..value.len())
}

fn find_authority(url: &[u8]) -> Option<Range<usize>> {
    let parts = Parts::of(url);
    Some(parts.get(Part::Host)?.start..parts.path().start)
}

fn find_target(url: &[u8]) -> Option<Range<usize>> {
    let parts = Parts::of(url);
    Some(parts.path().start..parts.get(Part::Query).unwrap_or(parts.path()).end)
}

impl<'a> Message<'a> {
    fn parse(text: &'a [u8]) -> Self {
        let mut message = Self { text, members: json::iter_children(text, 0).collect(), headers: Vec::new() };
        let list_offset = message.find_list(&["headers"]).map(|list| list.start);
        message.headers.extend(list_children(text, list_offset, ChildKind::Header));
        message
    }

    fn find_member(&self, path: &[&str]) -> Option<Child> {
        let (key, nested_path) = path.split_first()?;
        let member = self.members.iter().find(|member| *member.decode_key(self.text) == *key.as_bytes())?;
        match nested_path {
            [] => Some(member.clone()),
            _ => member.layer.and_then(|_| json::find_member(self.text, member.value.start, nested_path)),
        }
    }

    fn find_list(&self, path: &[&str]) -> Option<Range<usize>> {
        self.find_member(path).filter(|member| member.layer.is_some()).map(|member| member.value)
    }

    fn locate_header(&self, name: &str) -> Option<ValueLocation> {
        let header =
            self.headers.iter().find(|header| header.decode_key(self.text).eq_ignore_ascii_case(name.as_bytes()))?;
        Some(ValueLocation { range: 0..header.decode_value(self.text).len(), child: header.clone() })
    }

    fn locate_member(&self, path: &[&str], find_range: FindRange) -> Option<ValueLocation> {
        let child = self.find_member(path)?;
        Some(ValueLocation { range: find_range(&child.decode_value(self.text))?, child })
    }

    fn read_value(&self, location: Option<ValueLocation>) -> Option<Vec<u8>> {
        location.map(|location| location.child.decode_value(self.text)[location.range].to_vec())
    }

    fn read_member(&self, path: &[&str]) -> Vec<u8> {
        self.read_value(self.locate_member(path, get_full_range)).unwrap_or_default()
    }

    /// Returns the edits that write `value` at `location`, or no edits if `location` is `None`.
    fn write_value(&self, location: Option<ValueLocation>, value: &[u8]) -> Vec<Edit> {
        let Some(ValueLocation { child, range }) = location else { return Vec::new() };
        let raw = &self.text[child.value.clone()];
        let is_number = !json::is_string(&child);
        if is_number && !value.iter().all(u8::is_ascii_digit) {
            return Vec::new();
        }
        let span = OffsetMap::new(child.escaping, raw).to_raw_span(&range);
        vec![Edit::new(span, json_string::escape_text(value, raw)).shifted_by(child.value.start)]
    }

    fn parse_cookies(&self) -> Vec<Pair> {
        let headers = self.headers.iter().filter(|header| cookies::is_header(header, self.text));
        let cookies = headers.flat_map(|header| cookies::parse_header(header, self.text));
        cookies.map(|cookie| Pair::from_child(&cookie, self.text)).collect()
    }
}

/// Returns the edits that update the list at `path` in `new` from `old_pairs` to `new_pairs`. `is_raw_by_default`
/// decides whether values are percent-encoded, unless the list in `old` determines the encoding.
fn update_list_at(
    path: &[&str],
    old: &Message,
    new: &Message,
    [old_pairs, new_pairs]: [Vec<Pair>; 2],
    is_raw_by_default: impl Fn() -> bool,
) -> Vec<Edit> {
    let Some((old_list, new_list)) = old.find_list(path).zip(new.find_list(path)) else { return Vec::new() };
    // `redact` may have masked the values in the new list, so the encoding is detected from the old list.
    let is_raw = detect_raw_values(&old.text[old_list], &old_pairs).unwrap_or_else(is_raw_by_default);
    let edits = update_list(&new.text[new_list.clone()], &old_pairs, &new_pairs, is_raw);
    edits.into_iter().map(|edit| edit.shifted_by(new_list.start)).collect()
}

/// Extends the sorted `edits` of `entry`, so that both copies of each changed value are equal.
pub(super) fn update_copies(entry: &[u8], edits: &mut Vec<Edit>) {
    for key in MESSAGE_KEYS {
        // Most edits precede the response, whose end takes long to find.
        let precedes_edit = |&start: &usize| edits.iter().any(|edit| start < edit.span.start);
        let start = json::find_value_offset(entry, 0, &[key]).filter(precedes_edit);
        let Some(span) = start.and_then(|start| json::find_container_span(entry, start)) else { continue };
        let is_inside = |edit: &mut Edit| span.start < edit.span.start && edit.span.end < span.end;
        let message_edits: Vec<_> = edits.extract_if(.., is_inside).map(|edit| edit.relative_to(span.start)).collect();
        if !message_edits.is_empty() {
            let message_edits = update_message(&entry[span.clone()], message_edits, || is_from_chrome(entry));
            edits.extend(message_edits.into_iter().map(|edit| edit.shifted_by(span.start)));
        }
    }
}

fn update_message(text: &[u8], mut edits: Vec<Edit>, is_raw: impl Fn() -> bool + Copy) -> Vec<Edit> {
    let old = Message::parse(text);
    // The members are updated first, since a new `:path` changes `url`, which in turn changes `queryString`.
    let edited = splice(text, &edits);
    let mut new = Message::parse(&edited);
    let member_edits = update_members(&old, &new);
    let edited_again;
    if !member_edits.is_empty() {
        edits = compose_edits(&edits, &edited, member_edits);
        edited_again = splice(text, &edits);
        new = Message::parse(&edited_again);
    }
    let mut copy_edits = update_headers(&old, &new);
    copy_edits.extend(update_query(&old, &new, is_raw));
    copy_edits.extend(update_body_copies(&old, &new, is_raw));
    copy_edits.extend(update_list_at(&["cookies"], &old, &new, [&old, &new].map(Message::parse_cookies), || true));
    copy_edits.sort_by_key(|edit| edit.span.start);
    compose_edits(&edits, new.text, copy_edits)
}

/// Copies each changed header to its member, unless the member has changed too.
fn update_members(old: &Message, new: &Message) -> Vec<Edit> {
    let mut edits = Vec::new();
    // A `Host` header may intentionally differ from the URL.
    for (header, member, find_range) in DUPLICATED_HEADERS.into_iter().filter(|(header, ..)| *header != "host") {
        let Some(old_value) = old.read_value(old.locate_header(header)) else { continue };
        // A removed `Location` empties `redirectURL`, but a removed pseudo-header leaves its member unchanged.
        let empty_value = (!header.starts_with(':')).then(Vec::new);
        let Some(new_value) = new.read_value(new.locate_header(header)).or(empty_value) else { continue };
        if new_value != old_value && old.read_member(&[member]) == new.read_member(&[member]) {
            edits.extend(new.write_value(new.locate_member(&[member], find_range), &new_value));
        }
    }
    edits.sort_by_key(|edit| edit.span.start);
    edits
}

/// Copies each changed member to its header.
fn update_headers(old: &Message, new: &Message) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (header, member, find_range) in DUPLICATED_HEADERS {
        let Some(header_value) = new.read_value(new.locate_header(header)) else { continue };
        let Some(old_value) = old.read_value(old.locate_member(&[member], find_range)) else { continue };
        let Some(new_value) = new.read_value(new.locate_member(&[member], find_range)) else { continue };
        // An ordinary header is a copy only if it equals the member's old value. `redirectURL` may be the resolved
        // `Location`.
        let is_copy = header.starts_with(':') || header_value == old_value;
        if is_copy && new_value != old_value && new_value != header_value {
            edits.extend(new.write_value(new.locate_header(header), &new_value));
        }
    }
    edits
}

fn update_query(old: &Message, new: &Message, is_raw: impl Fn() -> bool) -> Vec<Edit> {
    let [old_url, new_url] = [old, new].map(|message| message.read_member(&["url"]));
    if old_url == new_url {
        return Vec::new();
    }
    update_list_at(&["queryString"], old, new, [old_url, new_url].map(|url| parse_pairs(&Url, &url)), is_raw)
}

/// Updates `postData.params`, and each length that was correct.
fn update_body_copies(old: &Message, new: &Message, is_raw: impl Fn() -> bool) -> Vec<Edit> {
    let [old_body, new_body] = [old, new].map(|message| message.read_member(&["postData", "text"]));
    if old_body == new_body {
        return Vec::new();
    }
    let parse_fields = |body| detect_body_layer(body).map(|layer| parse_pairs(layer, body)).unwrap_or_default();
    let mut edits =
        update_list_at(&["postData", "params"], old, new, [&old_body[..], &new_body].map(parse_fields), is_raw);
    let old_len = old_body.len().to_string();
    for location in [new.locate_header("content-length"), new.locate_member(&["bodySize"], get_full_range)] {
        let correct = location.filter(|location| *location.child.decode_value(new.text) == *old_len.as_bytes());
        edits.extend(new.write_value(correct, new_body.len().to_string().as_bytes()));
    }
    edits
}
