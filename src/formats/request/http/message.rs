//! Splits an HTTP message into the lines of its head and its body.

use std::{iter, ops::Range};

use super::chunked::{self, Chunk, Framing};
use crate::{
    codec::class::ByteClass,
    formats::{
        Multipart, json,
        request::http_syntax::{is_status, is_token, measure_protocol_suffix, parse_mail_encoding, split_header},
    },
    text::lines,
    uri::heuristics::is_one_of,
};

/// A message without a start line must begin with one of these headers, or with an `X-` header.
#[rustfmt::skip]
const WELL_KNOWN_HEADERS: &[&str] = &[
    "cookie", "set-cookie", "authorization", "proxy-authorization", "www-authenticate", "location", "referer", "origin",
    "host", "user-agent", "accept", "accept-language", "accept-encoding", "content-type", "content-length",
    "cache-control", ":authority", ":method", ":path", ":scheme", ":status",
];

/// The kind of a line in a message's head.
pub(super) enum LineKind {
    Request {
        method: Range<usize>,
        target: Range<usize>,
    },
    Status(Range<usize>),
    Header {
        name: Range<usize>,
        value: Range<usize>,
    },
    /// An informational line of `curl -v`, such as `* Connected`.
    CurlInfo,
    Blank,
}

pub(super) struct HeadLine {
    pub kind: LineKind,
    pub line: lines::LineSpan,
    /// The offset of the content, after any indentation and curl's `> ` or `< `.
    pub start: usize,
    /// The `>` or `<` prefix of `curl -v`, or 0.
    direction: u8,
}

/// Splits `line` into the `>` or `<` prefix of `curl -v`, or 0, and the remaining text. Leading indentation is dropped.
pub(super) fn split_direction(line: &[u8]) -> (u8, &[u8]) {
    match line.trim_ascii_start() {
        [direction @ (b'>' | b'<')] => (*direction, &[]),
        [direction @ (b'>' | b'<'), b' ', content @ ..] => (*direction, content),
        content => (0, content),
    }
}

fn parse_head_line(text: &[u8], line: lines::LineSpan) -> Option<HeadLine> {
    let (direction, content) = split_direction(&text[line.text.clone()]);
    let start = line.text.end - content.len();
    let first_word_len = b" ".find_from(content, 0);
    let content = content.trim_ascii_end();
    let kind = match content {
        [] => LineKind::Blank,
        [b'*' | b'{' | b'}', b' ', ..] => LineKind::CurlInfo,
        [b'H', b'T', b'T', b'P', b'/', ..] => {
            let status = content.get(first_word_len + 1..)?.split(|&byte| byte == b' ').next()?;
            if !is_status(status) {
                return None;
            }
            LineKind::Status(start + first_word_len + 1..start + first_word_len + 4)
        }
        _ if measure_protocol_suffix(content) > 0
            && is_token(&content[..first_word_len])
            && content[..first_word_len].iter().all(u8::is_ascii_uppercase) =>
        {
            let target = start + first_word_len + 1..start + content.len() - measure_protocol_suffix(content);
            if target.is_empty() {
                return None;
            }
            LineKind::Request { method: start..start + first_word_len, target }
        }
        _ => {
            let (name, value) = split_header(text, start..line.text.end)?;
            if text[name.end..].starts_with(b"://") {
                return None;
            }
            LineKind::Header { name, value }
        }
    };
    Some(HeadLine { kind, line, start, direction })
}

impl HeadLine {
    fn starts_message(&self, text: &[u8]) -> bool {
        match &self.kind {
            LineKind::Request { .. } | LineKind::Status(_) => true,
            // A key that is indented or has no value is more likely YAML.
            LineKind::Header { name, value } => {
                let is_known = is_one_of(&text[name.clone()], WELL_KNOWN_HEADERS)
                    || matches!(text[name.clone()], [b'X' | b'x', b'-', ..]);
                is_known && !value.is_empty() && (self.start == self.line.text.start || self.direction != 0)
            }
            _ => false,
        }
    }
}

pub(super) struct Message {
    pub head: Vec<HeadLine>,
    pub body: Option<Range<usize>>,
    /// The chunks of a chunked body. The list is empty if the framing is invalid or incomplete.
    pub chunks: Option<Vec<Chunk>>,
    /// Whether further lines could belong to the message.
    pub is_incomplete: bool,
}

impl Message {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let first = parse_head_line(text, lines::find_line_at(text, 0)?).filter(|first| first.starts_message(text))?;
        let mut direction = first.direction;
        let mut offset = first.line.end;
        let mut is_in_head = true;
        let mut message = Self { head: Vec::with_capacity(12), body: None, chunks: None, is_incomplete: true };
        message.head.push(first);
        while let Some(line) = lines::find_line_at(text, offset) {
            offset = line.end;
            if message.fold_line(text, &line) {
                continue;
            }
            let next = parse_head_line(text, line).filter(|next| match next.kind {
                LineKind::Header { .. } => {
                    let is_mail =
                        !message.has_start_line() && parse_mail_encoding(&text[next.line.text.clone()]).is_some();
                    is_in_head && next.direction == direction && !is_mail
                }
                LineKind::Blank => next.direction == direction,
                LineKind::CurlInfo => direction == b'>' || direction == b'<' && is_in_head,
                LineKind::Status(_) => (direction, next.direction) == (b'>', b'<'),
                LineKind::Request { .. } => false,
            });
            let Some(next) = next else {
                message.is_incomplete = false;
                break;
            };
            match next.kind {
                LineKind::Blank if direction == 0 => {
                    message.read_body(text, offset);
                    break;
                }
                LineKind::Blank => is_in_head = false,
                LineKind::Status(_) => {
                    direction = b'<';
                    is_in_head = true;
                }
                _ => {}
            }
            message.head.push(next);
        }
        Some(message)
    }

    fn has_start_line(&self) -> bool {
        !matches!(self.head[0].kind, LineKind::Header { .. })
    }

    /// Appends `line` to the last header if it continues that header, and returns whether it does.
    fn fold_line(&mut self, text: &[u8], line: &lines::LineSpan) -> bool {
        let has_start_line = self.has_start_line();
        let Some(HeadLine { kind: LineKind::Header { value, .. }, line: header_line, start, direction }) =
            self.head.last_mut()
        else {
            return false;
        };
        let (line_direction, content) = split_direction(&text[line.text.clone()]);
        let content = content.trim_ascii_start();
        let content_start = line.text.end - content.len();
        let is_indented = content_start - line.text.start > *start - header_line.text.start;
        if content.is_empty() || line_direction != *direction || !is_indented {
            return false;
        }
        // Without a start line, the text may be YAML with a nested mapping or a block scalar.
        let is_yaml =
            || matches!(text[value.clone()], [] | [b'|' | b'>', ..]) || parse_head_line(text, line.clone()).is_some();
        if !has_start_line && is_yaml() {
            return false;
        }
        if Range::is_empty(value) {
            value.start = content_start;
        }
        value.end = content_start + content.trim_ascii_end().len();
        header_line.text.end = line.text.end;
        header_line.end = line.end;
        true
    }

    fn find_header(&self, text: &[u8], expected_name: &str) -> Option<Range<usize>> {
        self.head.iter().find_map(|line| match &line.kind {
            LineKind::Header { name, value } if text[name.clone()].eq_ignore_ascii_case(expected_name.as_bytes()) => {
                Some(value.clone())
            }
            _ => None,
        })
    }

    pub fn find_content_length(&self, text: &[u8]) -> Option<(Range<usize>, usize)> {
        let span = self.find_header(text, "content-length")?;
        Some((span.clone(), str::from_utf8(&text[span]).ok()?.parse().ok()?))
    }

    fn has_body(&self, text: &[u8]) -> bool {
        let declared_len = self.find_content_length(text).map(|(_, len)| len);
        let method = match &self.head[0].kind {
            LineKind::Request { method, .. } => Some(method.clone()),
            LineKind::Header { .. }
                if self.find_header(text, ":method").or(self.find_header(text, ":status")).is_none() =>
            {
                return false;
            }
            _ => self.find_header(text, ":method"),
        };
        if method.is_some_and(|method| is_one_of(&text[method], &["POST", "PUT", "PATCH"])) {
            return declared_len != Some(0);
        }
        declared_len.map_or(self.find_header(text, "content-type").is_some(), |len| len > 0)
    }

    /// Reads the body that starts at `start`, if the message has one.
    fn read_body(&mut self, text: &[u8], start: usize) {
        let is_chunked = self.has_start_line()
            && self
                .find_header(text, "transfer-encoding")
                .is_some_and(|value| text[value].to_ascii_lowercase().ends_with(b"chunked"));
        self.is_incomplete = is_chunked || self.has_body(text);
        if !self.is_incomplete {
            return;
        }
        match if is_chunked { chunked::parse_framing(text, start) } else { Framing::None } {
            Framing::None => self.find_body_end(text, start),
            Framing::Chunks(chunks, end) => {
                self.body = Some(start..end);
                self.chunks = Some(chunks);
                self.is_incomplete = false;
            }
            framing => {
                self.find_body_end(text, start);
                self.chunks = Some(Vec::new());
                self.is_incomplete |= matches!(framing, Framing::Incomplete);
            }
        }
    }

    /// Sets the body that starts at `start` in `text`. A pasted message often has a wrong or missing `Content-Length`.
    /// The body then ends with its JSON value, its closing multipart boundary or a blank line.
    fn find_body_end(&mut self, text: &[u8], start: usize) {
        let declared_len = self.find_content_length(text).map(|(_, len)| len);
        let rest = &text[start..];
        let json_len = || matches!(rest, [b'{' | b'[', ..]).then(|| json::measure_first_value(rest)).flatten();
        let known_len = declared_len
            .or_else(json_len)
            .filter(|&len| matches!(rest.get(len..), Some([] | [b'\r' | b'\n', ..])))
            .or_else(json_len);
        let boundary = Multipart::is_multipart(rest).then(|| &rest[..b"\r\n".find_from(rest, 0)]);
        for line in iter::successors(lines::find_line_at(text, start), |line| lines::find_line_at(text, line.end)) {
            let content = &text[line.text.clone()];
            let is_next_message = parse_head_line(text, line.clone())
                .is_some_and(|next| matches!(next.kind, LineKind::Request { .. } | LineKind::Status(_)));
            if is_next_message || content.is_empty() && boundary.is_none() && known_len.is_none() {
                self.is_incomplete = false;
                return;
            }
            self.body = Some(start..line.text.end);
            let is_last_part = boundary.and_then(|boundary| content.strip_prefix(boundary)) == Some(b"--");
            if is_last_part || known_len.is_some_and(|len| line.text.end >= start + len) {
                self.is_incomplete = false;
                return;
            }
        }
    }

    pub fn len(&self) -> usize {
        self.body.as_ref().map_or(self.head[self.head.len() - 1].line.text.end, |body| body.end)
    }
}
