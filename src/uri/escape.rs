//! Escapes and unescapes each part of a URL by its own rules.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::{Part, Parts, host, unencoded::UnencodedValue};
use crate::{
    codec::{
        self,
        class::ByteClass,
        mode::Mode,
        set::AsciiSet,
        units::{self, UnitValue},
    },
    text::unicode,
};

/// Converts a range of a URL outside its host. A legacy charset supplies its own function.
pub(crate) trait PartCodec: FnMut(Part, Range<usize>, &Mode, &mut Vec<u8>) {}
impl<F: FnMut(Part, Range<usize>, &Mode, &mut Vec<u8>)> PartCodec for F {}

/// The error for a host that has no valid encoding. The URL is still written, with the host percent-encoded.
#[derive(Debug)]
pub(crate) struct InvalidHost {
    pub offset: usize,
}

/// Returns the bytes that `part`, whose content is `text`, may contain unescaped. `query_set` is the safe set of a
/// query.
pub(crate) fn select_safe_set(part: Part, text: &[u8], query_set: AsciiSet) -> AsciiSet {
    match part {
        Part::User | Part::Password => query_set.without(b"@/?"),
        Part::Host => host::select_safe_set(text, query_set),
        _ => query_set,
    }
}

/// Appends `url` to `output`, escaping each character that is illegal in its component. Delimiters are preserved.
pub(crate) fn encode(url: &[u8], mode: &Mode, output: &mut Vec<u8>) -> Result<(), InvalidHost> {
    encode_with(url, &Parts::of(url), &[], mode, output, |_, range, mode, output| {
        codec::escape(&url[range], mode, output)
    })
}

/// Like [`encode`], for a `url` that is split into `parts`. The delimiters in `unencoded_values` are escaped too.
pub(super) fn encode_with(
    url: &[u8],
    parts: &Parts,
    mut unencoded_values: &[UnencodedValue],
    mode: &Mode,
    output: &mut Vec<u8>,
    mut escape: impl PartCodec,
) -> Result<(), InvalidHost> {
    let mut consumed_len = 0;
    // Building a mode takes as long as escaping a short part, so the parts share this one where they can.
    let query_mode = &mode.with_safe_set(mode.safe_set.with(b"%"));
    let mut stray_percents =
        units::find_stray_percents(if codec::has_stray_percent(url) { url } else { b"" }).peekable();
    let mut append = |part: Part, range: Range<usize>, part_mode: &Mode, output: &mut Vec<u8>| {
        let mut start = range.start;
        while start < range.end {
            // A value may also have ended in a delimiter, such as a `?` at the end of a `data:` URI's payload.
            while unencoded_values.first().is_some_and(|value| value.range.end <= start) {
                unencoded_values = &unencoded_values[1..];
            }
            let value = unencoded_values.first().filter(|value| value.range.start < range.end);
            let plain_end = value.map_or(range.end, |value| value.range.start.max(start));
            while let Some(stray) = stray_percents.next_if(|&stray| stray < plain_end) {
                if stray < start {
                    // The host or an unencoded value has already escaped it.
                    continue;
                }
                escape(part, start..stray, part_mode, output);
                output.extend_from_slice(b"%25");
                start = stray + 1;
            }
            escape(part, start..plain_end, part_mode, output);
            let Some(value) = value else { break };
            // The payload of a `data:` URI may continue past a `?`, in the next part.
            start = value.range.end.min(range.end);
            escape(part, plain_end..start, &value.restrict_mode(part_mode), output);
        }
    };
    for (part, mut range) in parts.iter() {
        append_delimiters(&url[consumed_len..range.start], output);
        consumed_len = range.end;
        let text = &url[range.clone()];
        match part {
            Part::Scheme => output.extend_from_slice(text),
            Part::Host => host::encode(text, mode, output),
            Part::User | Part::Password => {
                append(part, range, &mode.with_safe_set(select_safe_set(part, text, query_mode.safe_set)), output);
            }
            _ => {
                // A colon in the first segment of a relative path would end a scheme.
                if part == Part::Path && range.start == 0 {
                    range.start = memchr(b'/', text).unwrap_or(range.end);
                    append(part, 0..range.start, &mode.with_safe_set(query_mode.safe_set.without(b":")), output);
                }
                if part == Part::Path && parts.is_browser_url() && b"\\".occurs_in_range(url, range.clone()) {
                    for backslash in memchr_iter(b'\\', text).map(|index| consumed_len - text.len() + index) {
                        append(part, range.start..backslash, query_mode, output);
                        output.push(b'/');
                        range.start = backslash + 1;
                    }
                }
                append(part, range, query_mode, output);
            }
        }
    }
    match parts.get(Part::Host).map(|range| (range.start, &url[range])) {
        Some((offset, host))
            if !host::is_plain_ascii(host)
                && !host::is_encoded(host)
                && parts.is_browser_url()
                && !host::is_valid(host) =>
        {
            Err(InvalidHost { offset })
        }
        _ => Ok(()),
    }
}

/// Appends the delimiters between two parts. As in a browser, a backslash becomes `/`, and tabs and line breaks are
/// removed.
pub(crate) fn append_delimiters(delimiters: &[u8], output: &mut Vec<u8>) {
    for &byte in delimiters {
        match byte {
            b'\\' => output.push(b'/'),
            b'\t' | b'\n' | b'\r' => {}
            _ => output.push(byte),
        }
    }
}

/// Appends the decoded form of `url` to `output`. `unescape` converts each part except the host.
pub(super) fn decode_with(url: &[u8], mode: &Mode, output: &mut Vec<u8>, mut unescape: impl PartCodec) {
    let mut consumed_len = 0;
    for (part, range) in Parts::of(url).iter() {
        output.extend_from_slice(&url[consumed_len..range.start]);
        consumed_len = range.end;
        match part {
            Part::Host => decode_host(&url[range], mode, output),
            _ => unescape(part, range, mode, output),
        }
    }
}

fn decode_host(host: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    if host::is_plain_ascii(host) || host.starts_with(b"[") || host::is_confusable(host) {
        return output.extend_from_slice(host);
    }
    for (index, label) in host::split_labels(host).enumerate() {
        output.extend((index > 0).then_some(b'.'));
        match host::decode_punycode_label(label) {
            Some(readable) => output.extend_from_slice(readable.as_bytes()),
            None => unescape_readable(label, mode, output),
        }
    }
}

/// Appends `text` to `output`, decoding only the escapes of visible characters that do not change the URL's meaning.
pub(crate) fn unescape_readable(text: &[u8], mode: &Mode, output: &mut Vec<u8>) {
    let mut consumed_len = 0;
    let mut last_stray = None;
    for offset in memchr_iter(b'%', text) {
        if offset < consumed_len {
            continue;
        }
        let Some(unit) = units::decode_unit_at(text, offset) else { continue };
        let UnitValue::Char(character) = unit.value else {
            if unit.value == UnitValue::StrayPercent {
                last_stray = Some(offset);
            }
            continue;
        };
        let would_form_escape = character.is_ascii_hexdigit() && last_stray.is_some_and(|stray| offset - stray <= 2);
        let is_hidden = unicode::is_invisible(character) && {
            let (before, after) = units::find_adjacent_chars(text, &unit);
            !unicode::is_required_in_context(before, character, after)
        };
        if !(mode.preserved_escapes.contains_char(character) || is_hidden || would_form_escape) {
            output.extend_from_slice(&text[consumed_len..offset]);
            unicode::push_char(character, output);
            consumed_len = unit.range.end;
        }
    }
    output.extend_from_slice(&text[consumed_len..]);
}
