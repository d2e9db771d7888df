//! A command line. Its children are the requests of curl and wget, and the words of any other program.

mod httpie;
pub(crate) mod lexer;
pub(crate) mod prompt;
pub(crate) mod quoting;

use std::{ops::Range, sync::Arc};

use self::{
    httpie::UrlSearch,
    lexer::{Dialect, Lexer, Token},
};
use super::{
    ParseStatus, Url,
    plain::TextKind,
    request::{Request, curl::Curl, flags, keywords::URL},
};
use crate::{
    codec::class::ByteClass,
    layer::{Child, ChildKind, ChildVisitor, Layer, LookupOptions, MappedText},
    text::{Limit, lines},
};

/// Returns the offset of the command in `line`. An unknown program is accepted if `line` ends in a backslash or starts
/// with `$ `.
fn find_command_start(line: &[u8]) -> Option<usize> {
    prompt::find_program(line).or((is_continued(line) || line.starts_with(b"$ ")).then_some(0))
}

fn is_continued(line: &[u8]) -> bool {
    matches!(line.trim_ascii_end(), [.., b' ' | b'=', b'\\'])
}

pub(crate) fn has_known_program(line: &[u8]) -> bool {
    prompt::find_program(line).is_some()
}

/// Finds the end of the command that starts in `line`, the first line of `text`.
pub(crate) fn find_command_end(line: &[u8], text: &[u8]) -> Option<ParseStatus> {
    let start = find_command_start(line)?;
    // If only a prompt marks the command, an unclosed quote is more likely an apostrophe.
    let is_certain = start > 0 || is_continued(line) || has_known_program(line);
    let text = if is_certain { text } else { line };
    let mut lexer = Lexer::new(text, start, Dialect::detect(&line[start..]));
    match lexer.find(create_terminator_check(text)) {
        Some(terminator) => Some(ParseStatus::Complete(terminator.span().start)),
        None if is_certain => {
            Some(ParseStatus::Incomplete((!lexer.is_incomplete).then(|| text.trim_ascii_end().len())))
        }
        None => (!lexer.is_incomplete).then_some(ParseStatus::Complete(line.len())),
    }
}

/// Returns a predicate, to be called for each token of `text`, for the token that ends the command: a line ending, or
/// the `)` of an enclosing `$(…)`.
fn create_terminator_check(text: &[u8]) -> impl FnMut(&Token) -> bool {
    let mut paren_depth = 0;
    move |token| {
        paren_depth += token.get_depth_delta(text);
        paren_depth < 0 || matches!(token, Token::LineEnd(_))
    }
}

/// Whether the entire `value` is one command of a known program.
pub(crate) fn is_command(value: &[u8]) -> bool {
    let head = &value[..b"\r\n".find_in_range(value, 0..value.len().min(256))];
    b" ".occurs_in(head)
        && has_known_program(head)
        && matches!(find_command_end(head, value), Some(ParseStatus::Incomplete(Some(_))))
}

pub(crate) struct CommandLine;

impl Layer for CommandLine {
    fn visit_children(&self, text: &[u8], _: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let first_line = lines::find_line_at(text, 0).map_or(text, |line| &text[line.text]);
        let start = find_command_start(first_line).unwrap_or(0);
        let dialect = Dialect::detect(&text[start..]);
        visit(&Child::from_region(0..start, &TextKind::Line))?;
        let mut request: Option<Range<usize>> = None;
        let mut is_command_position = true;
        let mut url_search = UrlSearch::Inactive;
        let mut is_terminator = create_terminator_check(text);
        let mut end = text.len();
        for token in Lexer::new(text, start, dialect) {
            let span = token.span();
            if is_terminator(&token) {
                end = span.start;
                break;
            }
            let word = &text[span.clone()];
            let is_next_flag = request.is_some() && matches!(word, b"--next" | b"-:");
            let continues_request = matches!(token, Token::Word(_) | Token::Redirection(_)) && !is_next_flag;
            if let Some(finished) = request.take_if(|_| !continues_request) {
                visit(&Child::from_region(finished, &Request(Curl)))?;
            }
            let is_request_program = || !word.starts_with(b"-") && flags::find_program_flags(word).is_some();
            match (&token, &mut request) {
                (_, Some(request)) => request.end = span.end,
                (Token::Word(_), _) if is_next_flag || is_command_position && is_request_program() => {
                    request = Some(span)
                }
                (Token::Word(word), _) => {
                    let word = Arc::new(word.unquote(text));
                    if is_command_position {
                        url_search = UrlSearch::from_program(word.text());
                    } else if url_search.feed_word(word.text()) {
                        visit(&Child { layer: Some(&Url), ..Child::from_mapped_text(ChildKind::Keyword(&URL), word) })?;
                        continue;
                    }
                    visit(&Child::from_mapped_text(ChildKind::Unnamed, word))?;
                }
                (Token::Comment(_) | Token::HereDocument(_), _) => visit(&Child::from_region(span, &TextKind::Line))?,
                _ => {}
            }
            is_command_position = matches!(token, Token::Operator(_))
                || is_command_position && (prompt::is_command_prefix(word) || prompt::is_assignment(word));
        }
        request.map_or(Ok(()), |request| visit(&Child::from_region(request, &Request(Curl))))?;
        visit(&Child::from_region(end..text.len(), &TextKind::Line)).map(|()| true)
    }
}
