//! Heuristics that classify schemeless text as a host, a file name or a query.

use memchr::{memchr, memrchr};

use crate::codec::{
    set::{ALPHANUMERIC, UNRESERVED},
    units,
};

#[rustfmt::skip]
const FILE_EXTENSIONS: &[&str] = &[
    "htm", "html", "php", "asp", "aspx", "jsp", "js", "css", "json", "xml", "txt", "md", "csv", "pdf", "doc", "docx",
    "xls", "xlsx", "ppt", "pptx", "odt", "png", "jpg", "jpeg", "gif", "svg", "webp", "mp3", "mp4", "mov", "zip", "gz",
    "tar", "log", "py", "rs", "sh", "java", "map",
];
/// Top-level domains that are not in the Public Suffix List.
const RESERVED_SUFFIXES: &[&str] = &["example", "test", "invalid", "localhost", "local", "internal", "lan", "alt"];

#[inline]
pub(crate) fn is_one_of(word: &[u8], candidates: &[&str]) -> bool {
    candidates.iter().any(|known| word.len() == known.len() && word.eq_ignore_ascii_case(known.as_bytes()))
}

pub(crate) fn starts_with_port(text: &[u8]) -> bool {
    let digit_count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (1..=5).contains(&digit_count) && matches!(text.get(digit_count), None | Some(b'/' | b'\\' | b'?' | b'#'))
}

pub(crate) fn starts_as_query(text: &[u8]) -> bool {
    matches!(text.iter().find(|byte| matches!(byte, b'=' | b'&' | b'/' | b'?' | b'#')), Some(b'=' | b'&'))
}

pub(crate) fn has_file_extension(name: &[u8]) -> bool {
    memrchr(b'.', name).is_some_and(|dot| is_one_of(&name[dot + 1..], FILE_EXTENSIONS))
}

/// Returns whether `text` contains only host name characters. Only non-ASCII bytes may be escaped in a host name.
pub(super) fn is_host_name(text: &[u8]) -> bool {
    let is_allowed = |(offset, &byte): (usize, &u8)| {
        UNRESERVED.contains(byte) || !units::decode_escape_at(text, offset).unwrap_or(byte).is_ascii()
    };
    text.first().is_some_and(|&first| first != b'.') && text.iter().enumerate().all(is_allowed)
}

/// Returns whether the schemeless `text` is an authority, such as `example.com`, `localhost`, `db:5432` or `[::1]`.
/// `has_path` is true if a path follows `text`.
pub(crate) fn looks_like_authority(text: &[u8], has_path: bool) -> bool {
    if let Some(address) = text.strip_prefix(b"[") {
        let Some((address, rest)) = memchr(b']', address).map(|end| (&address[..end], &address[end + 1..])) else {
            return false;
        };
        let has_alphabet = address.iter().all(|&byte| const { UNRESERVED.with(b":%") }.contains(byte));
        let has_only_port = rest.strip_prefix(b":").map_or(rest.is_empty(), |port| port.iter().all(u8::is_ascii_digit));
        return has_alphabet && address.contains(&b':') && !address.ends_with(b"%") && has_only_port;
    }
    let host = memchr(b'@', text).map_or(text, |at_sign| &text[at_sign + 1..]);
    let port = memrchr(b':', host).filter(|&colon| starts_with_port(&host[colon + 1..]));
    let name = &host[..port.unwrap_or(host.len())];
    let is_dotted = name.contains(&b'.');
    is_host_name(name)
        && (port.is_some() || name == b"localhost" || is_dotted && (has_path || is_host_without_path(name)))
}

/// Returns whether the dotted `name` is a host. `name` is assumed to be a file name unless it ends in a known suffix.
fn is_host_without_path(name: &[u8]) -> bool {
    let name = name.trim_suffix(b".");
    let Some(dot) = memrchr(b'.', name) else { return false };
    let last_label = String::from_utf8_lossy(&name[dot + 1..]).to_lowercase();
    let is_public = || psl::suffix(last_label.as_bytes()).is_some_and(|suffix| suffix.is_known());
    // For some countries, such as `za`, only second-level domains are listed.
    let is_country = || psl::suffix(format!("co.{last_label}").as_bytes()).is_some_and(|suffix| suffix.is_known());
    let is_address = || str::from_utf8(name).is_ok_and(|name| name.parse::<std::net::Ipv4Addr>().is_ok());
    let is_suffix = || RESERVED_SUFFIXES.contains(&&*last_label) || is_public() || is_country();
    name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"www."))
        || is_address()
        || !has_file_extension(name) && is_suffix()
}

/// Returns whether `value` has the alphabet, length and case distribution of base64. Words joined by `+` do not.
pub(crate) fn is_base64(value: &[u8]) -> bool {
    let body = value.strip_suffix(b"==").or(value.strip_suffix(b"=")).unwrap_or(value);
    let has_alphabet = || body.iter().all(|&byte| const { ALPHANUMERIC.with(b"+/") }.contains(byte));
    if value.len() < 16 || !value.len().is_multiple_of(4) || !has_alphabet() {
        return false;
    }
    let is_case_transition = |pair: &&[u8]| matches!(pair, [b'a'..=b'z' | b'0'..=b'9', b'A'..=b'Z']);
    let transition_count = body.windows(2).filter(is_case_transition).count();
    let is_padded = body.len() < value.len();
    if is_padded {
        return transition_count > 0;
    }
    let word_count = body.split(|&byte| byte == b'+').count();
    transition_count * 10 >= body.len() && word_count * 8 <= body.len() && body.iter().any(u8::is_ascii_digit)
}
