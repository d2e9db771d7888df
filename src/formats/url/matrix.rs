//! Matrix parameters, which follow the name of a path segment: `/logs/query;query=a%3D1;timeRange=PT1H`.

use super::{
    list::{ListSyntax, ParameterList},
    properties,
};
use crate::{
    codec::class::ByteClass,
    layer::Escaping,
    uri::{Part, Parts, SchemeFamily},
};

pub(super) static SYNTAX: ListSyntax = ListSyntax {
    part: Part::Path,
    opener: b";",
    equals: b"=",
    separator: b";",
    escaping: Escaping::Percent,
    parse_parameter: ListSyntax::parse_pair,
};

/// Returns the lists in the path of `url`. A path without matrix parameters has an empty list at its end.
pub(super) fn find_lists(url: &[u8], parts: &Parts) -> Vec<ParameterList> {
    // The semicolons of a `data:` URI belong to its media type or its payload.
    if parts.family == SchemeFamily::Data {
        return Vec::new();
    }
    if let Some(list) = properties::find_list(url, parts) {
        return vec![list];
    }
    let spans = parts.iter_segments(url).map(|segment| b";".find_in_range(url, segment.clone())..segment.end);
    let mut lists: Vec<_> =
        spans.filter(|span| !span.is_empty()).map(|span| ParameterList { syntax: &SYNTAX, span }).collect();
    if lists.is_empty() {
        lists.push(ParameterList { syntax: &SYNTAX, span: parts.path().end..parts.path().end });
    }
    lists
}
