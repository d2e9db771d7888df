//! ANSI color sequences and OSC 8 links, which may occur anywhere in a text, even inside a URL.

use std::{mem, ops::Range, sync::Arc};

use memchr::{memchr, memchr_iter, memchr2};

use super::extent;
use crate::{
    codec::class::ByteClass,
    layer::{Child, ChildKind, ChildVisitor, Concatenation, Escaping, Layer, RawChunk},
    text::Limit,
};

pub(super) const ESC: u8 = 0x1B;

/// The first two bytes of each sequence that `parse_sequence` accepts.
pub(super) const SEQUENCE_PAIRS: [(&[u8], &[u8], ()); 1] = [(&[ESC], b"[(]", ())];

/// Visits `text` without its escape sequences as `layer`, and each link target. Returns whether there was any sequence.
pub(crate) fn visit_without_ansi(
    text: &[u8],
    layer: &'static dyn Layer,
    visit: &mut ChildVisitor,
) -> Result<bool, Limit> {
    if ![ESC].occurs_in(text) {
        return Ok(false);
    }
    let join_segments = |segments: Vec<RawChunk>| Child {
        layer: Some(layer),
        ..Child::from_mapped_text(ChildKind::Unnamed, Arc::new(Concatenation::new(text, segments, b"")))
    };
    let mut segments = Vec::new();
    let mut consumed_len = 0;
    for start in memchr_iter(ESC, text) {
        if start < consumed_len {
            continue;
        }
        let Some((end, target)) = parse_sequence(text, start) else { continue };
        if start > consumed_len || target.is_some() {
            segments.push(RawChunk::new(consumed_len..start, Escaping::Plain));
        }
        consumed_len = end;
        if let Some(target) = target {
            visit(&join_segments(mem::take(&mut segments)))?;
            if !target.is_empty() {
                visit(&extent::make_url(target, Escaping::Plain, None))?;
            }
        }
    }
    if consumed_len > 0 {
        segments.push(RawChunk::new(consumed_len..text.len(), Escaping::Plain));
        visit(&join_segments(segments))?;
    }
    Ok(consumed_len > 0)
}

/// Returns the end of the escape sequence at `start` in `text`, and the target's span if the sequence is a link.
pub(super) fn parse_sequence(text: &[u8], start: usize) -> Option<(usize, Option<Range<usize>>)> {
    match &text[start + 1..] {
        [b'[', code @ ..] => {
            let len = code.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b';' | b':'))?;
            // grep emits "erase in line" (`K`) after each color.
            b"mK".contains(&code[len]).then_some((start + len + 3, None))
        }
        [b'(', b'B', ..] => Some((start + 3, None)),
        [b']', b'8', b';', link @ ..] => {
            let len = memchr2(ESC, 0x07, link)?;
            let target = start + 4 + memchr(b';', &link[..len])? + 1..start + 4 + len;
            let terminator =
                [&b"\x07"[..], b"\x1B\\"].into_iter().find(|terminator| link[len..].starts_with(terminator))?;
            Some((target.end + terminator.len(), Some(target)))
        }
        _ => None,
    }
}
