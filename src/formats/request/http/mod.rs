//! An HTTP message as text: a request, a response, some headers alone, or an exchange as `curl -v` prints it.

mod chunked;
mod message;

use std::{ops::Range, sync::Arc};

use self::message::{HeadLine, LineKind, Message, split_direction};
use super::{
    RequestParser,
    keywords::{BODY, METHOD, STATUS},
    make_part,
};
use crate::{
    codec::class::ByteClass,
    formats::{ParseStatus, plain::TextKind},
    layer::{Child, ChildKind, ChildVisitor, Edit, EditError, Escapes, Escaping, KindFilter, Unescaped},
    text::{Limit, lines},
};

/// The value of a header that continues on indented lines. Each line break and its indentation decode to a space.
const FOLDED: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"\r\n",
    parse_escape: |text, offset| {
        let (_, continuation) = split_direction(&text[offset..]);
        Some((Unescaped::Byte(b' '), text.len() - continuation.trim_ascii_start().len()))
    },
    escape: |text, _| text.to_vec(),
});

/// Finds the end of the HTTP message at the start of `text`, whose first line is `line`.
pub(crate) fn find_message_end(line: &[u8], text: &[u8]) -> Option<ParseStatus> {
    // Most lines of a log start with a date.
    if line.first()?.is_ascii_digit() {
        return None;
    }
    let message = Message::parse(text)?;
    Some(if message.is_incomplete {
        ParseStatus::Incomplete(Some(message.len()))
    } else {
        ParseStatus::Complete(message.len())
    })
}

pub(crate) struct Http;

/// Returns the child for the header at the spans `name` and `value` of `text`. An HTTP/2 pseudo-header becomes the
/// method, status or URL, unless a selector requests headers in `kinds`.
fn make_header(text: &[u8], name: Range<usize>, value: Range<usize>, kinds: KindFilter) -> Child {
    let escaping = if b"\r\n".occurs_in(&text[value.clone()]) { FOLDED } else { Escaping::Plain };
    let is_header_selected = kinds.first() == Some(ChildKind::Header);
    match &text[name.clone()] {
        b":method" if !is_header_selected => make_part(&METHOD, value, escaping),
        b":status" if !is_header_selected => make_part(&STATUS, value, escaping),
        b":path" if !is_header_selected => super::make_target(text, value, escaping),
        _ => Child { key: name, ..Child::new(ChildKind::Header, value, escaping) },
    }
}

impl RequestParser for Http {
    fn visit_parts(&self, text: &[u8], kinds: KindFilter, visit: &mut ChildVisitor) -> Result<(), Limit> {
        let Some(message) = Message::parse(text) else { return Ok(()) };
        let make_text = |span| Child::from_region(span, &TextKind::Line);
        for HeadLine { kind, line, start, .. } in message.head {
            match kind {
                LineKind::Request { method, target } => {
                    let protocol = target.end..line.text.end;
                    visit(&make_part(&METHOD, method, Escaping::Plain))?;
                    visit(&super::make_target(text, target, Escaping::Plain))?;
                    visit(&make_text(protocol))?;
                }
                LineKind::Status(status) => {
                    visit(&make_text(start..status.start))?;
                    visit(&make_part(&STATUS, status.clone(), Escaping::Plain))?;
                    visit(&make_text(status.end..line.text.end))?;
                }
                LineKind::Header { name, value } => visit(&make_header(text, name, value, kinds))?,
                LineKind::CurlInfo => visit(&make_text(line.text))?,
                LineKind::Blank => {}
            }
        }
        match (message.body, message.chunks.as_deref()) {
            (None, _) => Ok(()),
            (_, Some(chunks @ [_, ..])) => {
                visit(&Child::from_mapped_text(ChildKind::Keyword(&BODY), Arc::new(chunked::join_chunks(text, chunks))))
            }
            (Some(body), _) => visit(&make_part(&BODY, body, Escaping::Plain)),
        }
    }

    /// Inserts the header after the request's last header, with the same indentation and line ending.
    fn add_header(&self, text: &[u8], name: &[u8], value: &[u8]) -> Result<Edit, EditError> {
        let head = Message::parse(text).map(|message| message.head).unwrap_or_default();
        let header_count = head.iter().skip(1).take_while(|line| matches!(line.kind, LineKind::Header { .. })).count();
        let last = head.get(header_count).ok_or(EditError::Invalid("this is not an HTTP message"))?;
        let first_ending = &text[head[0].line.text.end..head[0].line.end];
        let line_ending = if first_ending.is_empty() { b"\n" } else { first_ending };
        let end = last.line.text.end;
        Ok(Edit::new(end..end, [line_ending, &text[last.line.text.start..last.start], name, b": ", value].concat()))
    }

    fn remove_parts(&self, text: &[u8], parts: &[Child]) -> Result<Vec<Edit>, EditError> {
        let mut first_kept_offset = 0;
        let make_removal = |part: &Child| {
            let line = lines::find_line_containing(text, part.key.start).start
                ..lines::find_line_containing(text, part.value.end).end;
            if line.start > first_kept_offset {
                return Edit::removal(lines::find_line_containing(text, line.start - 1).end..line.end);
            }
            first_kept_offset = lines::find_line_at(text, line.end).map_or(line.end, |line| line.end);
            Edit::removal(line.start..first_kept_offset)
        };
        Ok(parts.iter().map(make_removal).collect())
    }

    fn validate_edits(&self, text: &[u8], edits: &[Edit]) -> Result<(), EditError> {
        let chunked_body = Message::parse(text).and_then(|message| message.chunks.and(message.body));
        if chunked_body.is_some_and(|body| edits.iter().any(|edit| edit.span.start >= body.start)) {
            return Err(EditError::Invalid("a body with Transfer-Encoding: chunked is not edited"));
        }
        Ok(())
    }

    /// Updates the chunk sizes, or a `Content-Length` that was correct with or without the body's final line ending.
    fn add_dependent_edits(&self, text: &[u8], edits: &mut Vec<Edit>) {
        let Some(message) = Message::parse(text) else { return };
        if let Some(chunks) = &message.chunks {
            return edits.extend(chunked::update_sizes(chunks, edits));
        }
        let Some((body, (span, declared_len))) = message.body.clone().zip(message.find_content_length(text)) else {
            return;
        };
        let len_delta: isize = edits.iter().filter(|edit| edit.span.start >= body.start).map(Edit::len_delta).sum();
        let is_length_edited = edits.iter().any(|edit| edit.span.start <= span.end && span.start <= edit.span.end);
        if len_delta != 0 && (body.len()..=body.len() + 2).contains(&declared_len) && !is_length_edited {
            edits.push(Edit::new(span, declared_len.saturating_add_signed(len_delta).to_string()));
        }
    }
}
