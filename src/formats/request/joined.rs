//! A body or a URL that curl joins from several arguments, as in `-d a=1 --data-urlencode 'b=x y'`.

use std::{mem, ops::Range};

use super::{arguments::Argument, curl_field::CurlField, flags::FlagRole};
use crate::{
    codec::class::ByteClass,
    formats::shell::{lexer::Dialect, quoting::unescape_one_of},
    layer::{Edit, EditError, Escapes, Escaping, MappedText, clamp_to_part, find_overlapping, prefix_bytes, splice},
    uri,
};

/// curl parses brackets and braces in a URL as globs, unless a backslash precedes them.
pub(super) const GLOB_ESCAPING: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"\\",
    parse_escape: |url, offset| unescape_one_of(b"[]{}", url, offset),
    // The brackets of an IPv6 address are not a glob.
    escape: |text, _| {
        if matches!(text, [b'[', .., b']']) && text.contains(&b':') {
            text.to_vec()
        } else {
            prefix_bytes(text, b'\\', b"[]{}")
        }
    },
});

pub(super) struct JoinedArguments {
    text: Vec<u8>,
    /// Each argument, with its span in `text`.
    segments: Vec<(Range<usize>, Argument)>,
    dialect: Dialect,
}

impl JoinedArguments {
    pub fn from_body(arguments: Vec<Argument>, dialect: Dialect) -> Self {
        let mut body = Self { text: Vec::new(), segments: Vec::new(), dialect };
        for argument in arguments {
            if !body.segments.is_empty() && argument.role != FlagRole::Json {
                body.text.push(b'&');
            }
            body.push_argument(argument);
        }
        body
    }

    /// Joins `url` and the `query` arguments, which are inserted before the fragment.
    pub fn from_url(url: &Argument, query: Vec<Argument>, dialect: Dialect) -> Self {
        let mut joined = Self { text: Vec::new(), segments: Vec::new(), dialect };
        if query.is_empty() {
            joined.push_argument(url.clone());
            return joined;
        }
        let fragment_start = url.value.start + b"#".find_from(url.text(), 0);
        joined.push_argument(Argument { value: url.value.start..fragment_start, ..url.clone() });
        for (index, argument) in query.into_iter().enumerate() {
            match joined.text.last() {
                _ if index == 0 && !joined.text.contains(&b'?') => joined.text.push(b'?'),
                Some(b'?' | b'&') if index == 0 => {}
                _ if index > 0 && argument.role == FlagRole::Json => {}
                _ => joined.text.push(b'&'),
            }
            joined.push_argument(argument);
        }
        joined.push_argument(Argument { value: fragment_start..url.value.end, ..url.clone() });
        joined
    }

    fn push_argument(&mut self, argument: Argument) {
        let start = self.text.len();
        match CurlField::parse(&argument) {
            Some(field) => field.encode(&mut self.text),
            None => self.text.extend_from_slice(argument.text()),
        }
        self.segments.push((start..self.text.len(), argument));
    }

    fn find_segments(&self, span: &Range<usize>) -> Range<usize> {
        find_overlapping(&self.segments, |(span, _)| span, span)
    }

    /// Distributes `edits` of the joined text among the segments.
    fn split_edits(&self, edits: Vec<Edit>) -> Vec<Vec<Edit>> {
        let mut by_segment = vec![Vec::new(); self.segments.len()];
        for Edit { span, mut text } in edits {
            // A new fragment belongs to the URL's own argument, which is the last segment.
            let adds_fragment = span.start == self.text.len() && text.starts_with(b"#");
            let indices =
                if adds_fragment { by_segment.len() - 1..by_segment.len() } else { self.find_segments(&span) };
            // curl expands globs before it appends the query, so the query needs no glob escapes.
            if self.segments[0].1.role == FlagRole::Url && self.segments[indices.start].1.role != FlagRole::Url {
                text = GLOB_ESCAPING.decode_to_vec(&text);
            }
            for index in indices {
                by_segment[index].push(Edit::new(clamp_to_part(&span, &self.segments[index].0), mem::take(&mut text)));
            }
        }
        by_segment
    }

    /// Rewrites `argument`, whose `field` sent `old`, so that it sends the pairs in `new`. Each additional pair gets
    /// its own flag.
    fn rewrite_field(
        &self,
        argument: &Argument,
        field: &CurlField,
        old: &[u8],
        new: &[u8],
    ) -> Result<Vec<Edit>, EditError> {
        let mut edits = Vec::new();
        for (index, pair) in uri::pairs(new, 0..new.len()).enumerate() {
            let pair_text = &new[pair.key.start..pair.value_or_end().end];
            let (key, value) = pair.value.map_or((&[][..], pair_text), |value| (&new[pair.key], &new[value]));
            let name = field.format_name(key);
            let value = Escaping::Form.decode(value);
            if index > 0 {
                let word = self.dialect.quote_word(&[name, field.format_content(&value)].join(&b'='));
                let end = argument.removal_span.end;
                edits.push(Edit::new(end..end, [b" ", &argument.flag[..], b" ", &word].concat()));
            } else if pair_text != old {
                let new_text = field.format_replacement(&name, &value);
                let map_edit = |edit: Edit| argument.word.map_edits(vec![edit.shifted_by(argument.value.start)]);
                // A minimal edit preserves adjacent shell variables, but fails if it would split a variable.
                let word_edits = map_edit(Edit::from_difference(argument.text(), &new_text));
                edits.extend(word_edits.or_else(|_| map_edit(Edit::new(0..argument.value.len(), new_text)))?);
            }
        }
        Ok(edits)
    }
}

impl MappedText for JoinedArguments {
    fn has_shell_syntax(&self) -> bool {
        self.segments.iter().any(|(_, argument)| argument.word.has_shell_syntax)
    }

    fn text(&self) -> &[u8] {
        &self.text
    }

    fn map_span(&self, span: Range<usize>) -> Range<usize> {
        let map_span = |(in_text, argument): &(Range<usize>, Argument)| {
            let is_verbatim = self.text[in_text.clone()] == *argument.text();
            let value_span = if is_verbatim { clamp_to_part(&span, in_text) } else { 0..argument.value.len() };
            argument.word.map_span(argument.value.start + value_span.start..argument.value.start + value_span.end)
        };
        let spans = self.segments[self.find_segments(&span)].iter().map(map_span);
        spans.reduce(|union, next| union.start.min(next.start)..union.end.max(next.end)).unwrap_or_default()
    }

    fn map_edits(&self, edits: Vec<Edit>) -> Result<Vec<Edit>, EditError> {
        let mut command_edits = Vec::new();
        let mut remaining_count = self.segments.len();
        let segments = self.segments.iter().zip(self.split_edits(edits));
        for ((span, argument), edits) in segments.rev().filter(|(_, edits)| !edits.is_empty()) {
            let old = &self.text[span.clone()];
            let new = splice(old, &edits);
            let field = CurlField::parse(argument);
            // The last `-d` is kept, since removing it would change the method.
            if new.is_empty() && argument.role != FlagRole::Url && (remaining_count > 1 || field.is_some()) {
                remaining_count -= 1;
                command_edits.push(Edit::removal(argument.removal_span.clone()));
            } else if let Some(field) = field {
                command_edits.extend(self.rewrite_field(argument, &field, old, &new)?);
            } else {
                let word_edits = edits.into_iter().map(|edit| edit.shifted_by(argument.value.start)).collect();
                command_edits.extend(argument.word.map_edits(word_edits)?);
            }
        }
        command_edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        Ok(command_edits)
    }
}
