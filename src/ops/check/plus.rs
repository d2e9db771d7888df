//! The rule `plus`: a `+` that a server decodes as a space, in base64 such as `?sig=q7+Lw/9+aGVsbG8gd29ybGQhIQ==` or in
//! a time offset such as `?date=2024-05-01T10:00:00+02:00`.

use jiff::fmt::temporal::Pieces;
use memchr::{memchr, memchr_iter, memrchr};

use super::{
    finding::Kind,
    report::{FindingCollector, Fix},
};
use crate::{
    layer::{ChildKind, Escaping},
    uri::heuristics::is_base64,
    walk::Value,
};

/// The longest timestamp that is recognised on either side of a `+`, with its colons escaped.
const MAX_TIMESTAMP_LEN: usize = 48;

pub(super) fn check_plus_signs(value: &Value, report: &mut FindingCollector) {
    let raw = value.raw();
    let is_form_value = matches!((value.child.kind, value.child.escaping), (ChildKind::Parameter(_), Escaping::Form));
    if !is_form_value {
        return;
    }
    let (Some(first), Some(last)) = (memchr(b'+', raw), memrchr(b'+', raw)) else { return };
    if is_base64(&Escaping::Percent.decode(raw)) {
        let fix = String::from_utf8_lossy(&raw[first..=last]).replace('+', "%2B");
        return report.add_raw_finding(value, Kind::Plus, first..last + 1, Fix::Guess(fix.into()), b"base64");
    }
    for offset in memchr_iter(b'+', raw).filter(|&offset| is_time_offset_sign(raw, offset)) {
        report.add_raw_finding(value, Kind::Plus, offset..offset + 1, Fix::Guess("%2B".into()), b"a time offset");
    }
}

/// Returns whether the `+` at `offset` in `raw` is between an ISO 8601 date with a time, and a UTC offset.
fn is_time_offset_sign(raw: &[u8], offset: usize) -> bool {
    if !raw.get(offset + 1).is_some_and(u8::is_ascii_digit) {
        return false;
    }
    let before = Escaping::Percent.decode(&raw[offset.saturating_sub(MAX_TIMESTAMP_LEN)..offset]);
    let after = Escaping::Percent.decode(&raw[offset + 1..raw.len().min(offset + MAX_TIMESTAMP_LEN)]);
    let is_delimiter = |byte: &u8| !matches!(byte, b'0'..=b'9' | b'T' | b':' | b'.' | b'-');
    let date_time = before.rsplit(is_delimiter).next().unwrap_or_default().trim_prefix(b":");
    let utc_offset = after.split(is_delimiter).next().unwrap_or_default();
    Pieces::parse(&[date_time, b"+", utc_offset].concat()).is_ok_and(|pieces| pieces.to_numeric_offset().is_some())
}
