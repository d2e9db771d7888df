//! Computes the edit that changes one value of a link and preserves all other bytes.

use super::{outline::Outline, state::CurrentLink};
use crate::{
    Charset, Mode,
    codec::{self, class::ByteClass},
    convert::{Options, convert},
    formats::request::keywords::{self, BODY, URL},
    layer::{BoundaryPolicy, ChildKind, Edit, EditError, Escaping, Layer, NewValue, Step, splice},
    text::find_differing_bytes,
    tui::{
        editor::diff::find_changes,
        state::{operations::NOT_UTF8_MESSAGE, signature},
    },
    uri::Part,
    walk::{
        EditBuffer, SearchTarget, Selector, Value, Walk,
        change::{Change, change_selected_values},
        search::{self, RewriteResult},
    },
};

/// The mode that escapes typed text in an [`EditTarget::Raw`]. It keeps delimiters and `%`.
const RAW_EDIT_MODE: Mode = Mode::RFC3986.keeping(b"!#$%&'()*+,/:;=?@[]");

/// An edit of the input that has not been applied yet.
#[derive(Clone)]
pub struct PendingEdit {
    pub edit: Edit,
    pub breaks_signature: bool,
}

/// The part of the link that the field's text replaces or adds.
pub enum EditTarget {
    Value(Selector, Charset),
    /// A value that is edited in raw form because decoding would lose information: a whole path, query or fragment, or
    /// bytes that are not text.
    Raw(Selector),
    Key(Selector, Charset),
    /// A new `key=value`: the steps to its parent layer, and its kind, such as a parameter or a header.
    New(Vec<Step>, ChildKind, Charset),
}

impl EditTarget {
    /// Returns the target for the value at `selector` in `outline`, and the field's initial text. The text is decoded
    /// from `charset` if that is lossless, and raw otherwise.
    pub fn for_value(outline: &Outline, selector: Selector, charset: Charset) -> Result<(Self, String), &'static str> {
        let kind = get_last_kind(&selector);
        let value_charset = choose_charset(kind, charset);
        let extract = |value: &Value| [value.to_display_text(), value.text().to_vec(), value.raw().to_vec()];
        let [displayed, text, raw] =
            map_selected_values((&outline.url, outline.layer), &selector, charset, extract).pop().unwrap_or_default();
        if !matches!(kind, ChildKind::Part(Part::Path | Part::Query | Part::Fragment))
            && let Ok(displayed) = String::from_utf8(displayed)
            && encode_in_charset(value_charset, &displayed).is_ok_and(|bytes| bytes == text)
        {
            return Ok((Self::Value(selector, value_charset), displayed));
        }
        let raw = String::from_utf8(raw).map_err(|_| "This value is not text. Edit the value that contains it.")?;
        Ok((Self::Raw(selector), raw))
    }

    pub fn for_key(selector: Selector, label: &[u8], charset: Charset) -> Result<(Self, String), &'static str> {
        let kind = get_last_kind(&selector);
        if !kind.has_key() {
            return Err("This value has no key to rename.");
        }
        // A member's label starts with a dot.
        let key = str::from_utf8(&label[usize::from(kind == ChildKind::Member)..]);
        let key = key.map_err(|_| "This key is not text. Edit the value that contains it.")?;
        Ok((Self::Key(selector, choose_charset(kind, charset)), key.into()))
    }

    /// Returns the target for a new value in the innermost URL or JSON object that contains `selected`.
    pub fn for_new_sibling(selected: Option<Selector>, charset: Charset) -> Result<Self, &'static str> {
        let mut steps = selected.map_or(vec![Step::new(ChildKind::Part(Part::Query))], |selector| selector.0);
        let kind = loop {
            match steps.pop().ok_or("Cannot add here. Select a header, or a value in a URL or JSON object.")?.kind {
                kind @ (ChildKind::Member
                | ChildKind::Cookie
                | ChildKind::Header
                | ChildKind::Parameter(Part::Path)) => break kind,
                ChildKind::Keyword(keyword) if *keyword == URL => {
                    steps.push(Step::new(ChildKind::Keyword(keyword)));
                    break ChildKind::Parameter(Part::Query);
                }
                kind if keywords::is_request_child(kind) && kind != ChildKind::Keyword(&BODY) => {
                    break ChildKind::Header;
                }
                kind if kind.part() == Some(Part::Fragment) => break ChildKind::Parameter(Part::Fragment),
                kind if kind.part().is_some() => break ChildKind::Parameter(Part::Query),
                _ => {}
            }
        };
        Ok(Self::New(steps, kind, choose_charset(kind, charset)))
    }

    /// Returns the edit of `link` in the input `text` that results from changing the field's text from `old` to `new`.
    pub fn compute_edit(&self, text: &[u8], link: &CurrentLink, old: &str, new: &str) -> Result<PendingEdit, String> {
        match self {
            _ if old == new => rewrite_link(text, link, |_| Ok(())),
            Self::Value(selector, charset) => {
                let bytes = encode_in_charset(*charset, new)?;
                let edits = if *charset == Charset::UTF_8 {
                    diff_into_edits(old, new, |typed| typed.into())
                } else {
                    let (before, after) = find_differing_bytes(&encode_in_charset(*charset, old)?, &bytes);
                    vec![Edit::new(before, &bytes[after])]
                };
                rewrite_link(text, link, |buffer| apply_typed_edits(buffer, selector, &edits, &bytes))
            }
            Self::Raw(selector) => {
                let edits =
                    diff_into_edits(old, new, |typed| codec::escape_to_string(typed.as_bytes(), &RAW_EDIT_MODE).into());
                let raw = splice(old.as_bytes(), &edits);
                let mut pending_edit = compute_change(text, link, selector, Change::Set(NewValue::Raw(&raw)))?;
                let offset = link.record.span.text.start;
                let replaced = pending_edit.edit.span.start - offset..pending_edit.edit.span.end - offset;
                let signed = signature::find_signed_span_in_record(&link.record.record(text), &replaced);
                pending_edit.breaks_signature |=
                    signed.is_some_and(|span| span.start < replaced.end && replaced.start < span.end);
                Ok(pending_edit)
            }
            Self::Key(selector, charset) => {
                compute_change(text, link, selector, Change::Rename(&encode_in_charset(*charset, new)?))
            }
            Self::New(steps, kind, charset) => {
                let (key, value) = new.split_once('=').unwrap_or((new, ""));
                let key = encode_in_charset(*charset, key)?;
                let value = encode_in_charset(*charset, value)?;
                let build_selector =
                    |occurrence| Selector([&steps[..], &[Step::with_key(*kind, &key[..], occurrence)]].concat());
                let root = (link.matched.text(text), link.matched.layer);
                let duplicate_count = map_selected_values(root, &build_selector(None), *charset, |_| ()).len();
                let selector = build_selector(Some(duplicate_count + 1));
                compute_change(text, link, &selector, Change::Set(NewValue::Text(&value)))
            }
        }
    }
}

pub fn compute_change(
    text: &[u8],
    link: &CurrentLink,
    selector: &Selector,
    requested_change: Change,
) -> Result<PendingEdit, String> {
    rewrite_link(text, link, |buffer| change_selected_values(&Walk::default(), buffer, selector, requested_change))
}

fn rewrite_link(
    text: &[u8],
    link: &CurrentLink,
    mutate: impl Fn(&mut EditBuffer) -> Result<(), EditError>,
) -> Result<PendingEdit, String> {
    let record = link.record.record(text);
    let offset = link.record.span.text.start;
    let search_target = if search::count_matches(&record, BoundaryPolicy::WHOLE, SearchTarget::Trees) > 0 {
        SearchTarget::Trees
    } else {
        SearchTarget::Whole
    };
    let rewritten = search::rewrite_record(&record, BoundaryPolicy::WHOLE, search_target, |value, buffer| {
        if offset + value.span().start == link.matched.span.start { mutate(buffer) } else { Ok(()) }
    });
    let RewriteResult { edits, breaks_signature, .. } = rewritten.map_err(|error| format!("Not possible: {error}."))?;
    // A line break would split the URL in two.
    if link.matched.layer.is_none() && edits.iter().any(|edit| b"\r\n".occurs_in(&edit.text)) {
        return Err("A URL cannot contain a line break; write it as %0A.".into());
    }
    let new = splice(record.text, &edits);
    simdutf8::basic::from_utf8(&new).map_err(|_| NOT_UTF8_MESSAGE)?;
    Ok(PendingEdit { edit: Edit::from_difference(record.text, &new).shifted_by(offset), breaks_signature })
}

/// Applies `edits` to the value at `selector` in `buffer`, preserving the escaping of its other bytes. If the result
/// does not decode to `expected`, as when digits after a stray `%` form an escape, the whole value is re-encoded.
fn apply_typed_edits(
    buffer: &mut EditBuffer,
    selector: &Selector,
    edits: &[Edit],
    expected: &[u8],
) -> Result<(), EditError> {
    let walk = Walk::default();
    buffer.breaks_signature |=
        map_selected_values((buffer.text(), buffer.layer()), selector, Charset::UTF_8, signature::is_signed) == [true];
    change_selected_values(&walk, buffer, selector, Change::EditText(edits))?;
    if map_selected_values((buffer.text(), buffer.layer()), selector, Charset::UTF_8, |value| value.text() == expected)
        == [true]
    {
        return Ok(());
    }
    change_selected_values(&walk, buffer, selector, Change::Set(NewValue::Text(expected)))
}

fn diff_into_edits(old: &str, new: &str, encode: impl Fn(&str) -> Vec<u8>) -> Vec<Edit> {
    find_changes(old, new).into_iter().map(|change| Edit::new(change.old, encode(&new[change.new]))).collect()
}

fn map_selected_values<T>(
    (text, layer): (&[u8], Option<&'static dyn Layer>),
    selector: &Selector,
    charset: Charset,
    extract: impl Fn(&Value) -> T,
) -> Vec<T> {
    let mut values = Vec::new();
    // No limit can be reached here, since the tree was built by the same walk.
    _ = Walk::with_charset(charset).create_root_with_layer(text, layer).select_values(&selector.0, &mut |value| {
        values.push(extract(value));
        Ok(())
    });
    values
}

fn get_last_kind(selector: &Selector) -> ChildKind {
    selector.0.last().map_or(ChildKind::Input, |step| step.kind)
}

/// Returns the charset for a value of `kind`. Browsers encode a query in `page_charset`, and other parts in UTF-8.
fn choose_charset(kind: ChildKind, page_charset: Charset) -> Charset {
    if kind == ChildKind::Parameter(Part::Query) { page_charset } else { Charset::UTF_8 }
}

fn encode_in_charset(charset: Charset, text: &str) -> Result<Vec<u8>, String> {
    if charset == Charset::UTF_8 {
        return Ok(text.into());
    }
    let converted = convert(text.as_bytes(), Options { charset, ..Options::default() });
    match converted.error {
        Some(error) => Err(format!("Not possible: {}.", error.problem)),
        None => Ok(Escaping::Percent.decode(&converted.output).into_owned()),
    }
}
