//! A URL, a path or a query: its parts, segments and parameters.
//!
//! `https://example.com/a?b=1` has the children `scheme`, `host`, `path`, `path@1`, `query` and `query:b`.

mod cloudwatch;
mod edits;
mod list;
mod matrix;
mod properties;

use std::ops::Range;

use crate::{
    codec::{byte_pairs::BytePairMatcher, class::ByteClass},
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escaping, GroupLevel, Keyword, Layer, LayerKind,
        LookupOptions, NewValue, Step,
    },
    text::Limit,
    uri::{Pair, Part, Parts, heuristics, host, is_url, pairs},
};

pub(super) use self::edits::remove_parameters;
use self::list::ParameterList;

pub(super) static DOMAIN: Keyword = Keyword::new_leaf("domain");

pub(crate) struct Url;

impl Layer for Url {
    fn accepts_step(&self, kind: ChildKind) -> bool {
        kind.part().is_some() || kind == ChildKind::Keyword(&DOMAIN)
    }

    fn kind(&self) -> LayerKind {
        LayerKind::Url
    }

    fn visit_children(&self, url: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        if !(lookup.is_known || is_url(url) && (lookup.kinds.first().is_some() || needs_url_parsing(url))) {
            return Ok(false);
        }
        let parts = Parts::of(url);

        match lookup.kinds.first() {
            None => {
                for (part, _) in parts.iter().filter(|(part, range)| *part != Part::Path || !range.is_empty()) {
                    visit_part(url, &parts, part, visit)?;
                    visit_part_items(url, &parts, part, visit)?;
                }
            }
            Some(ChildKind::Part(part)) => visit_part(url, &parts, part, visit)?,
            Some(ChildKind::Parameter(part)) => visit_parameters(url, &parts, part, visit)?,
            Some(ChildKind::Segment(_)) => visit_segments(url, &parts, visit)?,
            Some(_) => visit_domain(url, &parts, visit)?,
        }
        Ok(true)
    }

    fn replace_child(&self, url: &[u8], child: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        Ok(vec![edits::replace_child(url, child, value)?])
    }

    fn add_child(
        &self,
        url: &[u8],
        step: &Step,
        same_key_count: usize,
        value: NewValue,
    ) -> Result<Vec<Edit>, EditError> {
        Ok(vec![edits::add_child(url, step, same_key_count, value)?])
    }

    fn remove_children(&self, url: &[u8], children: &[Child]) -> Result<Vec<Edit>, EditError> {
        edits::remove_children(url, children)
    }

    fn preserves_structure(&self, old: &[u8], edits: &[Edit], new: &[u8]) -> bool {
        edits::preserves_structure(old, edits, new)
    }

    fn is_signed(&self, url: &[u8]) -> bool {
        let is_signature_key = |equals: usize| {
            let len = url[..equals].iter().rev().take(10).take_while(|byte| byte.is_ascii_alphanumeric()).count();
            let (before, last_word) = url[..equals].split_at(equals - len);
            heuristics::is_one_of(last_word, &["sig", "signature", "hmac"])
                && matches!(before, [] | [.., b'?' | b'&' | b'-' | b'_'])
        };
        static CANDIDATES: BytePairMatcher = BytePairMatcher::new(&[(b"gecGEC", b"=", ())]);
        CANDIDATES.find_iter(url, 0).any(|(last, _)| is_signature_key(last + 1))
    }
}

/// Returns false if `url` is a plain path: its segments add no information, and a value that starts with `/` may be
/// base64.
fn needs_url_parsing(url: &[u8]) -> bool {
    !url.starts_with(b"/") || b"?#%;".occurs_in(url)
}

#[inline]
fn get_parameter_escaping(url: &[u8], parts: &Parts, part: Part) -> Escaping {
    if parts.is_plus_space(url, part) { Escaping::Form } else { Escaping::Percent }
}

fn visit_part(url: &[u8], parts: &Parts, part: Part, visit: &mut ChildVisitor) -> Result<(), Limit> {
    let Some(range) = parts.get(part) else { return Ok(()) };
    let escaping = match part {
        Part::Query => get_parameter_escaping(url, parts, part),
        Part::Host if host::find_unescaped_zone(&url[range.clone()]).is_some() => Escaping::Plain,
        _ => Escaping::Percent,
    };
    let is_group =
        part == Part::Path || parts.find_parameters(url, part).is_some() || !find_lists(url, parts, part).is_empty();
    visit(&Child {
        level: if is_group { GroupLevel::Group } else { GroupLevel::Ungrouped },
        ..Child::new(ChildKind::Part(part), range, escaping)
    })
}

/// Calls `visit` for each segment or parameter of `part`. `parts` are those of `url`.
fn visit_part_items(url: &[u8], parts: &Parts, part: Part, visit: &mut ChildVisitor) -> Result<(), Limit> {
    match part {
        Part::Path if b";".occurs_in_range(url, parts.path()) => visit_segments_and_parameters(url, parts, visit),
        Part::Path => visit_segments(url, parts, visit),
        _ => visit_parameters(url, parts, part, visit),
    }
}

#[inline]
fn visit_segments(url: &[u8], parts: &Parts, visit: &mut ChildVisitor) -> Result<(), Limit> {
    (1..).zip(parts.iter_segments(url)).try_for_each(|(index, span)| visit(&make_segment(index, span)))
}

/// Calls `visit` for each segment. A segment with matrix parameters is followed by its name and its parameters.
#[cold]
fn visit_segments_and_parameters(url: &[u8], parts: &Parts, visit: &mut ChildVisitor) -> Result<(), Limit> {
    let lists = matrix::find_lists(url, parts);
    let mut parameters = lists.iter().flat_map(|list| list.iter_parameters(url)).peekable();
    for (index, span) in (1..).zip(parts.iter_segments(url)) {
        let next_list = lists.get(lists.partition_point(|list| list.span.end <= span.start));
        let Some(list) = next_list.filter(|list| list.span.start < span.end) else {
            visit(&make_segment(index, span))?;
            continue;
        };
        visit(&Child { level: GroupLevel::Subgroup, ..make_segment(index, span.clone()) })?;
        visit(&Child::new(ChildKind::Unnamed, span.start..span.start.max(list.span.start), Escaping::Percent))?;
        while let Some(parameter) = parameters.next_if(|parameter| parameter.key.start <= span.end) {
            visit(&parameter)?;
        }
    }
    Ok(())
}

/// Returns the parameter lists in `part` of `url` whose delimiters are not those of a query.
#[inline]
fn find_lists(url: &[u8], parts: &Parts, part: Part) -> Vec<ParameterList> {
    match (part, parts.get(part)) {
        (Part::Path, _) => matrix::find_lists(url, parts),
        (Part::Fragment, Some(fragment)) => cloudwatch::find_lists(url, fragment),
        _ => Vec::new(),
    }
}

#[inline]
fn visit_parameters(url: &[u8], parts: &Parts, part: Part, visit: &mut ChildVisitor) -> Result<(), Limit> {
    let lists = find_lists(url, parts, part);
    if !lists.is_empty() {
        return lists.iter().flat_map(|list| list.iter_parameters(url)).try_for_each(|parameter| visit(&parameter));
    }
    let Some(list) = parts.find_parameters(url, part) else { return Ok(()) };
    let escaping = get_parameter_escaping(url, parts, part);
    pairs(url, list).try_for_each(|pair| visit(&make_parameter(part, pair, escaping)))
}

/// Returns the text before the parameters of the raw `fragment`.
pub(crate) fn find_route(fragment: &[u8]) -> &[u8] {
    let end = match cloudwatch::find_lists(fragment, 0..fragment.len()).first() {
        Some(list) => list.span.start,
        None if heuristics::starts_as_query(fragment) => 0,
        None => b"?".find_from(fragment, 0),
    };
    &fragment[..end]
}

/// Whether the fragment of `url` already contains escapes that start with `$`.
pub(crate) fn has_dollar_escapes(url: &[u8]) -> bool {
    let fragment = &url[Parts::of(url).get(Part::Fragment).unwrap_or_default()];
    cloudwatch::is_logs_fragment(fragment) && b"$".occurs_in(fragment)
}

fn make_segment(index: usize, span: Range<usize>) -> Child {
    Child { level: GroupLevel::InGroup, ..Child::new(ChildKind::Segment(index), span, Escaping::Percent) }
}

pub(super) fn make_parameter(part: Part, pair: Pair, escaping: Escaping) -> Child {
    let child = Child::new(ChildKind::Parameter(part), pair.value_or_end(), escaping);
    Child { key: pair.key, level: GroupLevel::InGroup, ..child }
}

fn visit_domain(url: &[u8], parts: &Parts, visit: &mut ChildVisitor) -> Result<(), Limit> {
    let Some(host) = parts.get(Part::Host) else { return Ok(()) };
    let Some(domain) = host::find_registrable_domain(&url[host.clone()]) else { return Ok(()) };
    let span = host.start + domain.start..host.start + domain.end;
    visit(&Child::new(ChildKind::Keyword(&DOMAIN), span, Escaping::Percent))
}
