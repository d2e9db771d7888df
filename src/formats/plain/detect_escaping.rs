//! Detects the escaping of a URL from its own bytes, in text of unknown syntax.

use memchr::{memchr_iter, memmem};

use crate::{
    codec::class::ByteClass,
    formats::json_string,
    layer::{Escapes, Escaping, Unescaped, prefix_bytes, replace_byte},
};

/// `hxxps://example[.]com`, which security reports use to disable a link.
const DEFANGED: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"[({/xX",
    parse_escape: |raw, offset| unescape_defanged(raw, offset).map(Unescaped::from_parsed_char),
    escape: defang_url,
});
/// `https://example.com/\?a\=1`, as zsh quotes a pasted link.
const SHELL: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"\\",
    parse_escape: |raw, offset| unescape_shell(raw, offset).map(Unescaped::from_parsed_char),
    escape: escape_shell,
});
/// `https://example.com/a\_b`, where Markdown escapes what would be emphasis.
pub(super) const MARKDOWN: Escaping = Escaping::Escapes(&Escapes {
    start_bytes: b"\\",
    parse_escape: |raw, offset| unescape_shell(raw, offset).map(Unescaped::from_parsed_char),
    escape: |text, _| prefix_bytes(text, b'\\', b"_*()[]"),
});

/// `[://]` is parsed as two escapes, since each decodes to one character.
const DEFANGED_DELIMITERS: [(&[u8], char); 6] =
    [(b"[.]", '.'), (b"(.)", '.'), (b"{.}", '.'), (b"[dot]", '.'), (b"[:]", ':'), (b"[:", ':')];

/// Each detectable escape starts or ends with one of these bytes.
const ESCAPE_MARKERS: &[u8; 4] = b"\\[(;";

/// Detects the escaping of `url`, which was found inside other text.
pub(crate) fn detect_embedded_escaping(url: &[u8]) -> Escaping {
    if has_defanged_scheme(url) {
        return DEFANGED;
    }
    if !ESCAPE_MARKERS.occurs_in(url) {
        return Escaping::Plain;
    }
    let mut escaped = memchr_iter(b'\\', url).map(|offset| &url[offset + 1..]);
    let is_json = |after: &[u8]| after.starts_with(b"/") || after.starts_with(b"u00");
    let host_end = || url.iter().position(|&byte| byte == b'?' || byte == b'#').unwrap_or(url.len());
    let is_in_host = |escape: &&[u8]| memmem::find(&url[..host_end()], escape).is_some();
    if escaped.clone().any(|after| after.starts_with(b"=") || after.starts_with(b"&")) {
        SHELL
    } else if escaped.clone().any(is_json) {
        json_string::STRING
    } else if escaped.any(|after| matches!(after, [b'_' | b'*' | b'(' | b')' | b'[' | b']', ..])) {
        MARKDOWN
    } else if [&b"[.]"[..], b"(.)", b"[dot]", b"[:]", b"[://]"].iter().any(is_in_host) {
        DEFANGED
    } else {
        Escaping::Plain
    }
}

/// Like [`detect_embedded_escaping`], for a `url` with no surrounding text. A backslash is then literal, unless `url` is clearly
/// escaped throughout.
pub(crate) fn detect_standalone_escaping(url: &[u8]) -> Escaping {
    let escaping = detect_embedded_escaping(url);
    let contains = |needle: &[u8]| memmem::find(url, needle).is_some();
    let is_escaped = || {
        url.starts_with(b"\\/") || contains(b":\\/\\/") || contains(b"\\u0026") || contains(b"\\?") && contains(b"\\=")
    };
    if matches!(escaping, Escaping::Plain) || !contains(b"\\") || is_escaped() { escaping } else { Escaping::Plain }
}

#[inline]
fn has_defanged_scheme(url: &[u8]) -> bool {
    url.first_chunk().is_some_and(|start: &[u8; 4]| start.map(|letter| letter | 0x20) == *b"hxxp")
}

fn unescape_defanged(raw: &[u8], offset: usize) -> Option<(char, usize)> {
    let rest = &raw[offset..];
    match rest[0] {
        b'x' | b'X' => (offset < 3 && has_defanged_scheme(raw)).then_some(('t', offset + 1)),
        b'/' => (rest.starts_with(b"/]") && raw[..offset].ends_with(b"[:/")).then_some(('/', offset + 2)),
        _ if rest.starts_with(b"[:") && !rest.starts_with(b"[:]") && !rest.starts_with(b"[://]") => None,
        _ => DEFANGED_DELIMITERS
            .iter()
            .find(|(escape, _)| rest.starts_with(escape))
            .map(|&(escape, character)| (character, offset + escape.len())),
    }
}

fn defang_url(text: &[u8], _: &[u8]) -> Vec<u8> {
    let mut escaped = replace_byte(text, b'.', b"[.]");
    if text.starts_with(b"http://") || text.starts_with(b"https://") {
        escaped[1..3].copy_from_slice(b"xx");
    }
    escaped
}

fn unescape_shell(raw: &[u8], offset: usize) -> Option<(char, usize)> {
    raw.get(offset + 1).filter(|next| next.is_ascii_punctuation()).map(|&next| (next.into(), offset + 2))
}

fn escape_shell(text: &[u8], _: &[u8]) -> Vec<u8> {
    prefix_bytes(text, b'\\', b"?&=#;!*()[]{}")
}
