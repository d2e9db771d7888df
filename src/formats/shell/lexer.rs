//! The lexer for command lines. It performs no expansion.

use std::{collections::VecDeque, mem, ops::Range};

use memchr::{memchr, memchr_iter, memchr2, memmem};
use smallvec::SmallVec;

use super::quoting::Quoting;
use crate::{
    codec::{
        class::{ByteClass, SetComplement},
        set::ALPHANUMERIC,
    },
    layer::{Concatenation, MappedText, RawChunk},
    text::{MAX_LAYERS, lines},
};

/// The bytes that are special in at least one dialect or quoting style.
const MAYBE_SPECIAL: SetComplement = SetComplement::new(ALPHANUMERIC.with(b"%+,-./:=?@_"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Bash,
    Zsh,
    Fish,
    /// Lenient bash: a line also continues after a backslash with trailing spaces, or after PowerShell's backtick.
    Pasted,
    Cmd,
}

impl Dialect {
    /// Detects the dialect of a pasted `command` from its first line.
    pub fn detect(command: &[u8]) -> Self {
        let line = lines::find_line_at(command, 0).map_or(command, |line| &command[line.text]);
        let unquoted = &line[..memchr(b'\'', line).unwrap_or(line.len())];
        let has_marker = |marker: &&str| memmem::find(unquoted, marker.as_bytes()).is_some();
        let is_cmd = line.trim_ascii_end().ends_with(b" ^") || [" ^\"", "^%", "^&", "{\"\""].iter().any(has_marker);
        if is_cmd { Self::Cmd } else { Self::Pasted }
    }

    pub fn quote_word(self, text: &[u8]) -> Vec<u8> {
        let (quote, quoting) =
            if self == Self::Cmd { (&b"^\""[..], Quoting::Carets) } else { (&b"'"[..], Quoting::Single) };
        [quote, &quoting.escaping().escape(text, b""), quote].concat()
    }
}

pub(crate) enum Token {
    Word(Word),
    /// A command terminator, such as `;`, `|`, `&&` or a parenthesis.
    Operator(Range<usize>),
    /// A redirection operator, such as `>`, `2>&1` or `<<`.
    Redirection(Range<usize>),
    Comment(Range<usize>),
    /// The span from the line ending before the document to its closing delimiter.
    HereDocument(Range<usize>),
    LineEnd(Range<usize>),
}

#[derive(Clone)]
pub(crate) struct Word {
    pub span: Range<usize>,
    /// The word's text, without its quotes.
    pub segments: SmallVec<(Quoting, RawChunk), 1>,
}

impl Token {
    /// Returns 1 if this token of `text` is an opening parenthesis, -1 for a closing parenthesis, and otherwise 0.
    pub fn get_depth_delta(&self, text: &[u8]) -> i32 {
        let Self::Operator(span) = self else { return 0 };
        i32::from(text[span.start] == b'(') - i32::from(text[span.start] == b')')
    }

    pub fn span(&self) -> Range<usize> {
        let (Self::Word(Word { span, .. })
        | Self::Operator(span)
        | Self::Redirection(span)
        | Self::Comment(span)
        | Self::HereDocument(span)
        | Self::LineEnd(span)) = self;
        span.clone()
    }
}

impl Word {
    pub fn unquote(&self, line: &[u8]) -> Concatenation {
        let content_len: usize = self.segments.iter().map(|(_, segment)| segment.span.len()).sum();
        let empty_replacement: &[u8] = match self.segments[0].0 {
            _ if content_len < self.span.len() => b"",
            Quoting::Carets => b"\"\"",
            _ => b"''",
        };
        let mut word =
            Concatenation::new(line, self.segments.iter().map(|(_, segment)| segment.clone()), empty_replacement);
        let has_ampersand = |bare: &[u8]| memchr_iter(b'&', bare).any(|offset| !bare[..offset].ends_with(b"\\"));
        word.has_shell_syntax = self.segments.iter().any(|(quoting, segment)| {
            segment.is_placeholder || *quoting == Quoting::Bare && has_ampersand(&line[segment.span.clone()])
        });
        word
    }

    /// Appends `span`, merging it into an adjacent segment with the same `quoting` unless either is a placeholder.
    fn push_segment(&mut self, quoting: Quoting, span: Range<usize>, is_placeholder: bool) {
        match self.segments.last_mut() {
            Some((last_quoting, last))
                if (*last_quoting, last.span.end) == (quoting, span.start)
                    && !last.is_placeholder
                    && !is_placeholder =>
            {
                last.span.end = span.end
            }
            _ => self.segments.push((quoting, RawChunk { span, escaping: quoting.escaping(), is_placeholder })),
        }
    }
}

pub(crate) struct Lexer<'a> {
    text: &'a [u8],
    offset: usize,
    dialect: Dialect,
    /// The nesting depth of command substitutions.
    depth: usize,
    /// The delimiters of the here-documents that start on the next line.
    delimiters: VecDeque<Vec<u8>>,
    expects_delimiter: bool,
    /// Whether the text has ended inside quotes, a substitution or a here-document.
    pub is_incomplete: bool,
    /// Whether the text so far contains an escape that shells interpret differently.
    pub has_nonportable_escape: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], offset: usize, dialect: Dialect) -> Self {
        Self {
            text,
            offset,
            dialect,
            depth: 0,
            delimiters: VecDeque::new(),
            expects_delimiter: false,
            is_incomplete: false,
            has_nonportable_escape: false,
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    fn consume_bytes(&mut self, len: usize) -> Range<usize> {
        self.offset += len;
        self.offset - len..self.offset
    }

    /// Returns the length of the line continuation at the current offset, including its line ending. If
    /// `is_between_words`, the lenient forms of `Pasted` and `Cmd` are accepted.
    fn measure_continuation(&self, is_between_words: bool) -> Option<usize> {
        let is_lenient = is_between_words && matches!(self.dialect, Dialect::Pasted | Dialect::Cmd);
        let after = match (self.dialect, self.rest()) {
            (Dialect::Cmd, [b'^', after @ ..]) if is_lenient => after,
            (Dialect::Cmd, _) => return None,
            (_, [b'\\', after @ ..]) => after,
            (_, [b'`', after @ ..]) if is_lenient => after,
            _ => return None,
        };
        let blank_count = if is_lenient { after.iter().take_while(|byte| b" \t".contains(byte)).count() } else { 0 };
        match after[blank_count..] {
            [b'\r', b'\n', ..] if self.dialect == Dialect::Pasted || is_lenient => Some(blank_count + 3),
            [b'\n', ..] => Some(blank_count + 2),
            [b'\r', ..] if is_lenient => Some(blank_count + 2),
            [] if is_lenient => Some(blank_count + 1),
            _ => None,
        }
    }

    /// Whether a word ends at the current offset. An `&` between two characters does not end a word, since users paste
    /// unquoted URLs.
    fn is_at_word_end(&self) -> bool {
        let is_separator = |byte: &u8| byte.is_ascii_whitespace() || b"|;<>".contains(byte);
        match self.rest() {
            [] | [b'&'] => true,
            [b'&', next, ..] => is_separator(next) || b"&)".contains(next),
            [first, ..] => is_separator(first),
        }
    }

    /// Reads a word. Balanced parentheses are part of the word, as they are in a URL.
    fn read_word(&mut self) -> Word {
        let mut word = Word { span: self.offset..self.offset, segments: SmallVec::new() };
        let mut paren_depth = 0;
        let (bare, single, double) = match self.dialect {
            Dialect::Cmd => (Quoting::Carets, Quoting::Carets, Quoting::CmdDouble),
            Dialect::Fish => (Quoting::FishBare, Quoting::FishSingle, Quoting::FishDouble),
            _ => (Quoting::Bare, Quoting::Single, Quoting::Double),
        };
        while !self.is_at_word_end() {
            match (self.dialect, self.rest()) {
                (_, [b')', ..]) if paren_depth == 0 => break,
                (_, [b'"', ..]) => self.read_quoted_string(&mut word, 1, double, b"\""),
                (Dialect::Cmd, [b'^', b'"', ..]) => self.read_quoted_string(&mut word, 2, Quoting::Carets, b"^\""),
                (Dialect::Cmd, _) if self.measure_continuation(true).is_some() => break,
                (Dialect::Bash | Dialect::Pasted, [b'$', b'"', ..]) => {
                    self.read_quoted_string(&mut word, 2, double, b"\"")
                }
                (Dialect::Bash | Dialect::Pasted | Dialect::Zsh, [b'$', b'\'', ..]) => {
                    self.read_quoted_string(&mut word, 2, Quoting::AnsiC, b"'")
                }
                (_, [b'\'', ..]) if self.dialect != Dialect::Cmd => self.read_quoted_string(&mut word, 1, single, b"'"),
                (_, rest) => {
                    paren_depth += i32::from(rest[0] == b'(') - i32::from(rest[0] == b')');
                    self.read_segment(&mut word, bare);
                }
            }
        }
        word.span.end = self.offset;
        word
    }

    fn read_quoted_string(&mut self, word: &mut Word, opener_len: usize, quoting: Quoting, closer: &[u8]) {
        self.offset += opener_len;
        word.push_segment(quoting, self.offset..self.offset, false);
        // On Windows, a doubled quote inside quotes is one literal quote.
        let is_cmd = self.dialect == Dialect::Cmd;
        while self.rest().strip_prefix(closer).is_none_or(|after| is_cmd && after.starts_with(closer)) {
            if self.rest().is_empty() {
                self.is_incomplete = true;
                return;
            }
            self.read_segment(word, quoting);
        }
        self.offset += closer.len();
    }

    /// Appends to `word` an expansion, or one byte or escape and the ordinary bytes after it.
    fn read_segment(&mut self, word: &mut Word, quoting: Quoting) {
        if quoting.expands_variables() {
            if let Some(len) = self.measure_continuation(false) {
                self.offset += len;
                return;
            }
            if let Some(len) = self.measure_expansion() {
                return word.push_segment(quoting, self.consume_bytes(len), true);
            }
        }
        let escapes = quoting.escapes();
        let may_escape = escapes.start_bytes.contains(&self.text[self.offset]);
        let end = may_escape.then(|| (escapes.parse_escape)(self.text, self.offset)).flatten().map(|(_, end)| end);
        self.has_nonportable_escape |=
            may_escape && end.is_none() && matches!(quoting, Quoting::AnsiC | Quoting::FishBare);
        let ordinary_start = end.unwrap_or(self.offset + 1);
        let end = match quoting {
            Quoting::Single => b"'".find_from(self.text, ordinary_start),
            _ => MAYBE_SPECIAL.find_from(self.text, ordinary_start),
        };
        word.push_segment(quoting, self.consume_bytes(end - self.offset), false);
    }

    /// Returns the length of the `$NAME`, `${…}`, `$(…)` or backtick substitution at the current offset.
    fn measure_expansion(&mut self) -> Option<usize> {
        let rest = self.rest();
        let len = match rest {
            [b'$', b'(', ..] => self.measure_substitution(),
            [b'$', b'{', ..] => memchr(b'}', rest).map(|brace| brace + 1),
            [b'`', command @ ..] if self.dialect != Dialect::Fish => memchr(b'`', command).map(|len| len + 2),
            [b'$', b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$', ..] => Some(2),
            [b'$', name @ ..] => {
                let len = name.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
                return (len > 0).then_some(len + 1);
            }
            _ => return None,
        };
        self.is_incomplete |= len.is_none();
        len.or(Some(rest.len()))
    }

    fn measure_substitution(&self) -> Option<usize> {
        if self.depth >= MAX_LAYERS {
            return None;
        }
        let mut paren_depth = 0;
        let mut inner_lexer = Self { depth: self.depth + 1, ..Self::new(self.text, self.offset + 1, self.dialect) };
        let closer = inner_lexer.find(|token| {
            paren_depth += token.get_depth_delta(self.text);
            paren_depth == 0
        });
        Some(closer?.span().end - self.offset)
    }

    fn read_here_document(&mut self, delimiter: &[u8]) -> Token {
        let mut following_lines = lines::iter_lines(self.rest()).skip(1);
        let last = following_lines.find(|line| self.rest()[line.text.clone()].trim_ascii() == delimiter);
        self.is_incomplete |= last.is_none();
        Token::HereDocument(self.consume_bytes(last.map_or(self.rest().len(), |line| line.text.end)))
    }

    fn measure_redirection(&self) -> Option<usize> {
        let rest = self.rest();
        let descriptor_len = usize::from(matches!(rest, [b'0'..=b'9' | b'&', ..]));
        let operator_len = rest[descriptor_len..].iter().take(3).take_while(|byte| b"<>".contains(byte)).count();
        let len = match rest[descriptor_len + operator_len..] {
            [b'&', b'0'..=b'9' | b'-', ..] => 2,
            [b'-', ..] if rest.starts_with(b"<<-") => 1,
            _ => 0,
        };
        (operator_len > 0).then_some(descriptor_len + operator_len + len)
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        while let Some(len) =
            self.measure_continuation(true).or(matches!(self.rest(), [b' ' | b'\t' | b'\x0C', ..]).then_some(1))
        {
            self.offset += len;
        }
        let rest = self.rest();
        if let Some(len) = self.measure_redirection() {
            self.expects_delimiter = matches!(&rest[usize::from(rest[0].is_ascii_digit())..len], b"<<" | b"<<-");
            return Some(Token::Redirection(self.consume_bytes(len)));
        }
        Some(match rest {
            [] => return None,
            [b'\n' | b'\r', ..] => match self.delimiters.pop_front() {
                Some(delimiter) => self.read_here_document(&delimiter),
                None => Token::LineEnd(self.consume_bytes(if rest.starts_with(b"\r\n") { 2 } else { 1 })),
            },
            [b'#', ..] => Token::Comment(self.consume_bytes(memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()))),
            [b'&', b'&', ..] | [b'|', b'|', ..] => Token::Operator(self.consume_bytes(2)),
            [b'&' | b'|' | b';' | b'(' | b')', ..] => Token::Operator(self.consume_bytes(1)),
            _ => {
                let word = self.read_word();
                if mem::take(&mut self.expects_delimiter) {
                    self.delimiters.push_back(word.unquote(self.text).text().to_vec());
                }
                Token::Word(word)
            }
        })
    }
}
