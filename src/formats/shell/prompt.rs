//! Finds the start of a command in a line, after a prompt, `sudo`, assignments or a pipe.

use memchr::memchr;

use crate::{
    codec::{byte_pairs::BytePairMatcher, class::ByteClass},
    uri::{heuristics::looks_like_authority, is_absolute, request_line::is_method},
};

/// Programs whose name identifies a line as a command.
const PROGRAMS: &[&str] = &["curl", "wget", "http", "https", "xh"];

/// Two letters from each name in `PROGRAMS`, used as a prefilter.
pub(crate) const PROGRAM_PAIRS: [(&[u8], &[u8], ()); 4] =
    [(b"x", b"h", ()), (b"w", b"g", ()), (b"r", b"l", ()), (b"t", b"p", ())];

/// Words that may precede a program name.
#[rustfmt::skip]
const COMMAND_PREFIXES: &[&str] = &[
    // Prompts, besides any word that ends in $, %, # or >
    "PS", "❯", "➜", "λ", "+",
    // Programs and keywords that execute the rest of the line
    "sudo", "time", "env", "exec", "command", "watch", "xargs", "if", "then", "else", "do", "while", "until", "!", "{",
    // Dockerfiles and CI
    "RUN", "CMD", "-", "run:",
];

pub(crate) fn is_command_prefix(word: &[u8]) -> bool {
    matches!(word, [.., b'$' | b'%' | b'#' | b'>']) || COMMAND_PREFIXES.iter().any(|known| known.as_bytes() == word)
}

pub(super) fn is_assignment(word: &[u8]) -> bool {
    memchr(b'=', word)
        .is_some_and(|len| len > 0 && word[..len].iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// Strips the directory and the extension from `word`, so that `/usr/bin/curl` and `curl.exe` give `curl`.
pub(crate) fn get_program_name(word: &[u8]) -> &[u8] {
    let name =
        if matches!(word, [b'/' | b'.', ..]) { word.rsplit(|&byte| byte == b'/').next().unwrap_or(word) } else { word };
    name.trim_suffix(b".exe")
}

/// Returns the offset of the first known program name that is in command position in `line`.
pub(super) fn find_program(line: &[u8]) -> Option<usize> {
    static MATCHER: BytePairMatcher = BytePairMatcher::new(&PROGRAM_PAIRS);
    let mut offset = 0;
    loop {
        offset = b" \t".find_from(line, MATCHER.find_next_pair(line, offset)?.0);
        let is_known = |name: &[u8]| PROGRAMS.iter().any(|known| known.as_bytes() == name);
        let len = line[..offset].iter().rev().take(64).take_while(|byte| !b" \t|;&(".contains(byte)).count();
        let (before, word) = line[..offset].split_at(offset - len);
        if is_known(get_program_name(word)) && may_start_command(before) && has_arguments(&line[offset..]) {
            return Some(before.len());
        }
    }
}

fn may_start_command(before: &[u8]) -> bool {
    let before = before.trim_ascii_end();
    let last_word = before.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
    let is_tag = last_word.contains(&b'<') || last_word.ends_with(b"\">");
    matches!(before, [] | [.., b'|' | b';' | b'&'] | [b'('] | [.., b'$' | b'<', b'('])
        || is_command_prefix(last_word) && !is_tag
        || is_assignment(last_word)
}

/// Whether `rest`, the text after a program name, looks like arguments and not like prose such as "curl is a tool".
fn has_arguments(rest: &[u8]) -> bool {
    let mut words = rest.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    match words.find(|word| !is_method(word)).unwrap_or_default() {
        [b'-', _, ..] | [b'\'' | b'"' | b'$' | b'^' | b'\\' | b'`', ..] => true,
        word => looks_like_url(word),
    }
}

/// Whether the argument `word` looks like a URL, with or without a scheme.
pub(crate) fn looks_like_url(word: &[u8]) -> bool {
    let authority = &word[..b"/?#\\".find_from(word, 0)];
    is_absolute(word) || word.starts_with(b"/") || looks_like_authority(authority, authority.len() < word.len())
}
