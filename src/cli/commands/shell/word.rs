//! Finding the word at the cursor in a command line.
//!
//! Quoting a result is safe only where the shell honours quotes. So only plain words are accepted, and any construct
//! that could change the quoting rules before the end of the word is an error.

use std::ops::Range;

use memchr::memmem;

use super::kind::Shell;
use crate::{
    codec::class::ByteClass,
    formats::shell::{
        lexer::{Dialect, Lexer, Token, Word},
        quoting::Quoting,
    },
    layer::{MappedText, RawChunk},
    text::MAX_LAYERS,
};

/// The reason why the word cannot be found or replaced safely.
type RejectionReason = &'static str;

const SUBSTITUTION: RejectionReason = "quoting would be unsafe in or after a substitution";
const ARITHMETIC: RejectionReason = "quoting would be unsafe in arithmetic or a subscript";
const HERE_DOCUMENT: RejectionReason = "quoting would be unsafe in a here-document";
const COMMENT: RejectionReason = "quoting would be unsafe in or after a comment";
const UNKNOWN_ESCAPE: RejectionReason = "the word has a backslash escape that shells read differently";
const NOT_UTF8: RejectionReason = "the word contains bytes that are not UTF-8";

#[derive(Debug, PartialEq, Eq)]
pub struct CursorWord {
    pub range: Range<usize>,
    /// The unquoted word. Nothing is expanded.
    pub text: String,
}

/// Returns the word of `line` that contains or is adjacent to the offset `cursor`. The word is empty if `cursor` is
/// between two words.
pub fn find_word_at(line: &str, cursor: usize, shell: Shell) -> Result<CursorWord, RejectionReason> {
    let dialect = match shell {
        Shell::Bash => Dialect::Bash,
        Shell::Zsh => Dialect::Zsh,
        Shell::Fish => Dialect::Fish,
    };
    find_word(line.as_bytes(), 0, cursor, dialect)
}

fn find_word(line: &[u8], start: usize, cursor: usize, dialect: Dialect) -> Result<CursorWord, RejectionReason> {
    let mut lexer = Lexer::new(line, start, dialect);
    let mut follows_heredoc_operator = false;
    let mut position = cursor;
    while let Some(token) = lexer.next().filter(|token| token.span().start <= position) {
        let span = token.span();
        match token {
            // Whether `#` starts a comment at a prompt is a shell option, so a comment is skipped only if the quoting
            // after it is the same under both settings.
            Token::Comment(_) if position <= span.end || b"'\"`\\$<([".occurs_in(&line[span.clone()]) => {
                return Err(COMMENT);
            }
            Token::HereDocument(_) if position > span.start => return Err(HERE_DOCUMENT),
            Token::Operator(_) if dialect != Dialect::Fish && line[span.start..].starts_with(b"((") => {
                return Err(ARITHMETIC);
            }
            Token::Word(word) => {
                if let Some(inner) = validate_word(line, &word, position, dialect)? {
                    return Ok(inner);
                }
                if span.end >= position {
                    return if follows_heredoc_operator {
                        Err(HERE_DOCUMENT)
                    } else {
                        unquote_word(line, &word, lexer.has_nonportable_escape)
                    };
                }
                lexer.has_nonportable_escape = false;
            }
            _ if position == span.start => break,
            _ => position = position.max(span.end),
        }
        follows_heredoc_operator = matches!(&line[span], b"<<" | b"<<-");
    }
    // Text must not be inserted between a backslash and the newline that it escapes.
    position += usize::from(line[..position].ends_with(b"\\") && line[position..].starts_with(b"\n"));
    if follows_heredoc_operator {
        Err(HERE_DOCUMENT)
    } else {
        Ok(CursorWord { range: position..position, text: String::new() })
    }
}

fn unquote_word(line: &[u8], word: &Word, has_nonportable_escape: bool) -> Result<CursorWord, RejectionReason> {
    if word.segments.iter().any(|(_, chunk)| chunk.is_placeholder && line[chunk.span.clone()].starts_with(b"$(")) {
        return Err(SUBSTITUTION);
    }
    if has_nonportable_escape {
        return Err(UNKNOWN_ESCAPE);
    }
    let text = String::from_utf8(word.unquote(line).text().to_vec()).map_err(|_| NOT_UTF8)?;
    Ok(CursorWord { range: word.span.clone(), text })
}

/// Fails if `word` contains a construct with its own quoting rules. If `cursor` is inside a `$(…)`, returns the word at
/// `cursor`.
fn validate_word(
    line: &[u8],
    word: &Word,
    cursor: usize,
    dialect: Dialect,
) -> Result<Option<CursorWord>, RejectionReason> {
    let mut parenthesis_depth = 0;
    let mut bracket_depth = 0;
    for (quoting, RawChunk { span, is_placeholder, .. }) in
        word.segments.iter().filter(|(quoting, _)| quoting.expands_variables())
    {
        let is_bare = matches!(quoting, Quoting::Bare | Quoting::FishBare);
        let is_name = |name: &[u8]| name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match &line[span.clone()] {
            text if !is_placeholder => {
                let contains = |needle: &[u8]| memmem::find(text, needle).is_some();
                // `&` and parentheses end a word in the shell, so a `#` after any of them starts a comment.
                if is_bare
                    && (contains(b"&#") || contains(b"(#") || contains(b")#"))
                    && line[span.start..].contains(&b'\n')
                {
                    return Err(COMMENT);
                }
                if contains(b"$[") {
                    return Err(ARITHMETIC);
                }
                let unescaped = (0..text.len()).filter(|&offset| {
                    is_bare && text[..offset].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
                });
                for byte in unescaped.map(|offset| text[offset]) {
                    parenthesis_depth += i32::from(byte == b'(') - i32::from(byte == b')');
                    bracket_depth += i32::from(byte == b'[') - i32::from(byte == b']');
                }
            }
            [b'$', b'(', b'(', ..] => return Err(ARITHMETIC),
            // A command substitution is parsed recursively.
            [b'$', b'(', ..]
                if is_bare
                    && cursor > span.start + 1
                    && line[..span.start].iter().filter(|&&byte| byte == b'(').count() < MAX_LAYERS =>
            {
                let inside = &line[..span.end - usize::from(line[span.end - 1] == b')')];
                let inner = find_word(inside, span.start + 2, cursor.min(inside.len()), dialect);
                if cursor <= inside.len() {
                    return inner.map(Some);
                }
                inner?;
            }
            [b'$', b'{', name @ .., b'}'] if is_name(name) => {}
            [b'`', ..] | [b'$', b'(' | b'{', ..] => return Err(SUBSTITUTION),
            _ => {}
        }
    }
    // `a[ 1 ]=`, `a=( [1]= )` and `for((` continue after a space. `[` and `[[` alone are commands.
    let is_test = line[word.span.clone()].iter().all(|&byte| byte == b'[');
    let is_unclosed = bracket_depth > 0 && !is_test || parenthesis_depth > 0;
    if is_unclosed && dialect != Dialect::Fish { Err(ARITHMETIC) } else { Ok(None) }
}

#[cfg(test)]
mod tests {
    use super::{super::quote::quote_word, *};

    /// Returns the raw and the unquoted word at the cursor, which `‸` indicates in `marked`.
    fn parse_marked_line(marked: &str, shell: Shell) -> Result<(String, String), RejectionReason> {
        let line = marked.replace('‸', "");
        find_word_at(&line, marked.find('‸').unwrap(), shell).map(|word| (line[word.range].into(), word.text))
    }

    #[test]
    fn finds_the_word_at_the_cursor() {
        for (marked, raw, text) in [
            (r#"curl 'a ‸b'"c\"d"\ e?x=1&y  z"#, r#"'a b'"c\"d"\ e?x=1&y"#, "a bc\"d e?x=1&y"),
            ("curl‸ a", "curl", "curl"),
            ("curl ‸a", "a", "a"),
            ("a ‸ b", "", ""),
            ("z‸|jq", "z", "z"),
            ("echo 'open‸", "'open", "open"),
            ("curl a%20b‸&&ls", "a%20b", "a%20b"),
            ("true&&a‸", "a", "a"),
            ("curl a‸& wait", "a", "a"),
            ("(curl /wiki/A_(b)‸)", "/wiki/A_(b)", "/wiki/A_(b)"),
            ("x=$(curl a‸)", "a", "a"),
            ("curl ${HOST}/a ?b[]=‸", "?b[]=", "?b[]="),
            ("[ -n a‸ ]", "a", "a"),
            ("curl \\\n  a‸\\\nb", "a\\\nb", "ab"),
            ("# plain\ncat <<<a‸", "a", "a"),
            ("cat <<END a‸", "a", "a"),
            (r"$'caf\303\251 \u00e9\U0001F600\a\x41'‸", r"$'caf\303\251 \u00e9\U0001F600\a\x41'", "café é😀\x07A"),
        ] {
            for shell in [Shell::Bash, Shell::Zsh] {
                assert_eq!(parse_marked_line(marked, shell), Ok((raw.into(), text.into())), "{marked}");
            }
        }
        assert_eq!(parse_marked_line(r"echo `caf\u00e9\ \%‸", Shell::Fish).unwrap().1, "`café %");
    }

    #[test]
    fn rejects_contexts_where_quoting_is_unsafe() {
        for (marked, expected_error) in [
            ("cat <<END\na‸\nEND", HERE_DOCUMENT),
            ("cat <<-E‸ND", HERE_DOCUMENT),
            ("echo `echo a‸`", SUBSTITUTION),
            (r#"echo "$(echo "a‸")""#, SUBSTITUTION),
            (r#"echo "${x:-" a‸ "}""#, SUBSTITUTION),
            ("echo a‸$(id)", SUBSTITUTION),
            ("# it's\necho ' a‸ '", COMMENT),
            ("echo # a‸", COMMENT),
            ("a&#'\necho ' a‸ '", COMMENT),
            ("echo ‸#; id", COMMENT),
            ("echo $(( a‸ ))", ARITHMETIC),
            ("(( a‸ ))", ARITHMETIC),
            ("x[ a‸ ]=1", ARITHMETIC),
            ("x=( [ a‸ ]=1 )", ARITHMETIC),
            (r"$'\q'‸", UNKNOWN_ESCAPE),
            (r"$'a\0b'‸", UNKNOWN_ESCAPE),
            (r"$'\374'‸", NOT_UTF8),
        ] {
            assert_eq!(parse_marked_line(marked, Shell::Bash), Err(expected_error), "{marked}");
        }
    }

    #[test]
    fn quoted_word_round_trips() {
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            for text in ["", "plain", "%41", "it's $(id) `id` \"a\" \\ !x", "a\nb\t\x1Bf\u{202E}é"] {
                let word = quote_word(text.as_bytes(), shell);
                assert!(!word.contains(char::is_control), "{word:?}");
                assert_eq!(find_word_at(&word, 0, shell), Ok(CursorWord { range: 0..word.len(), text: text.into() }));
            }
        }
    }

    #[test]
    fn random_line_returns_word_at_cursor_or_error() {
        let mut random = fastrand::Rng::with_seed(5);
        let alphabet: Vec<_> = "a é\n'\"`\\$(){}[]<>&|#;0u".chars().collect();
        for _ in 0..20_000 {
            let line: Vec<char> = (0..random.usize(..10)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let cursor = line[..random.usize(..=line.len())].iter().map(|character| character.len_utf8()).sum();
            let line = String::from_iter(line);
            for shell in [Shell::Bash, Shell::Fish] {
                assert!(find_word_at(&line, cursor, shell).iter().all(|word| word.range.end >= cursor), "{line:?}");
            }
        }
    }
}
