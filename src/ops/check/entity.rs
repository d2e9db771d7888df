//! The rule `html-entity`, as in `?a=1&amp;b=2`, which was copied from HTML source.

use super::{
    finding::Kind,
    report::{FindingCollector, Fix},
};
use crate::{
    codec::byte_pairs::BytePairMatcher,
    uri::{Parts, SchemeFamily},
    walk::Value,
};

const ENTITY_SUFFIXES: [&[u8]; 6] = [b"amp;", b"amp%3B", b"amp%3b", b"#38;", b"#038;", b"#x26;"];

pub(super) fn check_html_entities(value: &Value, parts: &Parts, report: &mut FindingCollector) {
    // A `data:` payload may itself be HTML.
    if parts.family == SchemeFamily::Data {
        return;
    }
    let url = value.text();
    static ENTITY_START: BytePairMatcher = BytePairMatcher::new(&[(b"&", b"a#", ())]);
    for (start, _) in ENTITY_START.find_iter(url, parts.path().start) {
        let mut end = start + 1;
        while let Some(suffix) = ENTITY_SUFFIXES.iter().find(|suffix| url[end..].starts_with(suffix)) {
            end += suffix.len();
        }
        if end > start + 1 {
            report.add_finding(value, Kind::HtmlEntity, start..end, Fix::Safe("&".into()), b"");
        }
    }
}
