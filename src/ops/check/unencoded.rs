//! The rule `unencoded`, as in `?q=Tom & Jerry`, whose value a server would end at the `&`.

use super::{
    finding::Kind,
    report::{FindingCollector, Fix},
};
use crate::{
    codec::{self, mode::Mode},
    uri::unencoded,
    walk::Value,
};

pub(super) fn check_unencoded_values(url: &Value, report: &mut FindingCollector) {
    for value in unencoded::find_values(url.text(), encoding_rs::UTF_8) {
        if let Some(character) = value.find_misinterpreted_character(url.text()) {
            let fix = codec::escape_to_string(&url.text()[value.range.clone()], &value.restrict_mode(&Mode::URL));
            report.add_finding(
                url,
                Kind::Unencoded,
                value.range,
                Fix::Guess(fix.into()),
                character.to_string().as_bytes(),
            );
        }
    }
}
