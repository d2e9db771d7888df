//! The rule `double-encoded`, as in `a%2520b`.

use std::sync::LazyLock;

use memchr::memmem;

use super::{
    finding::Kind,
    report::{FindingCollector, Fix},
};
use crate::{
    codec::{
        set::{ALPHANUMERIC, QUERY},
        units,
    },
    layer::{ChildKind, Escaping},
    text::{Limit, MAX_LAYERS, unicode},
    uri::{Part, is_url},
    walk::Value,
};

/// A percent sign that was encoded once more than the limit allows.
static TOO_MANY_LAYERS: LazyLock<memmem::Finder> =
    LazyLock::new(|| memmem::Finder::new(&format!("%{}", "25".repeat(MAX_LAYERS))).into_owned());

pub(super) fn check_double_encoding(value: &Value, report: &mut FindingCollector) -> Result<(), Limit> {
    let raw = value.raw();
    // A plain path counts as a nested URL too, although it is not parsed as a layer.
    if !value.text().contains(&b'%') || value.child.kind.has_key() && is_url(value.text()) {
        return Ok(());
    }
    // In an IPv6 address, `%25` introduces the zone id, so the digits after it are not an escape.
    if value.child.kind == ChildKind::Part(Part::Host) && raw.starts_with(b"[") {
        return Ok(());
    }
    if TOO_MANY_LAYERS.find(raw).is_some() {
        return Err(Limit::Layers);
    }
    let (Some(first), Some(last), Some(reduced)) =
        (memmem::find(raw, b"%25"), memmem::rfind(raw, b"%25"), remove_extra_encoding(raw))
    else {
        return Ok(());
    };
    // The range starts at the first `%25`. It includes the escape that the last `%25` starts, and any nested in that.
    let after_last = raw.len().saturating_sub(last + "%2520".len());
    let common_suffix = raw.iter().rev().zip(reduced[first + 3..].iter().rev()).take_while(|(old, new)| old == new);
    let suffix_len = common_suffix.count().min(after_last);
    let fix = reduced[first..reduced.len() - suffix_len].to_vec();
    report.add_raw_finding(value, Kind::DoubleEncoded, first..raw.len() - suffix_len, Fix::Guess(fix), b"");
    Ok(())
}

/// Returns `raw` without its extra layers of encoding, or `None` if there is no extra layer. A nested URL keeps one
/// layer.
fn remove_extra_encoding(raw: &[u8]) -> Option<Vec<u8>> {
    let mut reduced = remove_encoding_layer(raw)?;
    while !is_url(&Escaping::Percent.decode(&reduced))
        && let Some(next) = remove_encoding_layer(&reduced)
    {
        reduced = next;
    }
    Some(reduced)
}

/// Removes one layer of encoding from `raw`, if the result is plausible encoder output.
fn remove_encoding_layer(raw: &[u8]) -> Option<Vec<u8>> {
    let mut reduced = Vec::new();
    let mut percent_offsets = Vec::new();
    for unit in units::iter_units(raw) {
        match unit.as_char().filter(|_| unit.is_escaped) {
            Some('%') => {
                percent_offsets.push(reduced.len());
                reduced.push(b'%');
            }
            // The first encoder would have escaped this character.
            Some(character) if !const { QUERY.with(b"#") }.contains_char(character) => return None,
            _ => reduced.extend_from_slice(&raw[unit.range]),
        }
    }
    // RFC 8187 specifies percent-escapes inside a value: `filename*=UTF-8''a%20b`.
    let is_extended = memmem::find(&Escaping::Percent.decode(raw), b"''").is_some();
    (!percent_offsets.is_empty() && !is_extended && are_likely_escapes(&reduced, &percent_offsets)).then_some(reduced)
}

/// Whether each of the `percent_offsets` in `text` is in the escapes of a character that an encoder would escape.
fn are_likely_escapes(text: &[u8], percent_offsets: &[usize]) -> bool {
    let is_likely = |character| {
        !ALPHANUMERIC.contains_char(character) && !unicode::is_terminal_unsafe(character) || character == '\r'
    };
    let mut checked_end = 0;
    for &offset in percent_offsets {
        let Some(unit) = units::decode_unit_at(text, offset).filter(|unit| unit.is_escaped) else { return false };
        if offset >= checked_end && !unit.as_char().is_some_and(is_likely) {
            return false;
        }
        checked_end = checked_end.max(unit.range.end);
    }
    true
}
