//! Finding the password in `user:password@host`, even in text that does not parse as a URL.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use crate::{
    codec::{
        class::{ByteClass, SetComplement},
        set::UNRESERVED,
    },
    uri::{find_last_at_sign_outside_values, heuristics::is_one_of},
};

/// The maximum distance from `:` to `@`. Only the URL parser finds a longer password.
const MAX_PASSWORD_LEN: usize = 1024;

/// URL schemes, and search operators as in `from:kim@example.com`.
#[rustfmt::skip]
const NON_USER_WORDS: &[&str] = &[
    "mailto", "sip", "sips", "xmpp", "acct", "https", "http", "from", "to", "cc", "bcc", "email", "author", "owner", "assignee",
];

/// Returns the spans of the passwords in `text`.
pub(super) fn find_passwords(text: &[u8]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut scanned_end = 0;
    while let Some(at_sign) = memchr(b'@', &text[scanned_end..]).map(|len| scanned_end + len) {
        let start = (scanned_end..at_sign)
            .rfind(|&offset| is_word_boundary(text, offset))
            .map_or(scanned_end, |boundary| boundary + 1);
        let end = (at_sign..text.len()).find(|&offset| is_word_boundary(text, offset)).unwrap_or(text.len());
        let word = &text[start..end];
        for colon in memchr_iter(b':', word) {
            let is_in_password = spans.last().is_some_and(|previous| start + colon < previous.end);
            let after = &word[colon + 1..word.len().min(colon + MAX_PASSWORD_LEN)];
            if !is_in_password && let Some(len) = find_password_len(&word[..colon], after) {
                let password_start = start + colon + 1;
                spans.push(password_start..password_start + len);
            }
        }
        scanned_end = end;
    }
    spans
}

/// Whether `text` has whitespace, an end tag, or a closing quote of JSON or markup at `offset`.
fn is_word_boundary(text: &[u8], offset: usize) -> bool {
    matches!(text[offset..], [b'"' | b'\'', b',' | b':' | b'}' | b']' | b'>', ..] | [b'<', b'/', ..] | [..=b' ', ..])
}

/// Returns the length of the password that starts `after`, if `before` ends with a user. A colon separates the two.
fn find_password_len(before: &[u8], after: &[u8]) -> Option<usize> {
    let is_user_byte = |byte: &&u8| UNRESERVED.with(b"%+@\\$").contains(**byte) || !byte.is_ascii();
    let user_len = before.iter().rev().take(256).take_while(is_user_byte).count();
    let (prefix, user) = before.split_at(before.len() - user_len);
    let follows_slashes = prefix.ends_with(b"//") || user.starts_with(b"\\/\\/") || prefix.ends_with(b"\\/\\/");
    // A time such as `10:00` and a scheme such as `mailto:` resemble `user:password`.
    let is_user = user.first().is_some_and(|first| !first.is_ascii_digit())
        && !is_one_of(user, NON_USER_WORDS)
        && !matches!(after, [b'/', b'/', ..] | [b'\\', b'/', ..] | [b'"', ..]);
    if !follows_slashes && !is_user {
        return None;
    }
    let first_at_sign = memchr(b'@', after)?;
    let last_at_sign = find_last_at_sign_outside_values(after).filter(|&offset| !after[..offset].ends_with(b"/"));
    let digit_count = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let could_be_port = digit_count > 0 && b"/\\?#".contains(&after[digit_count]);
    // In a path or a query, `a:b/@c` and `a:b&c=d@e` are two values.
    let is_single_value = follows_slashes
        || prefix.is_empty()
        || !after[..first_at_sign].contains(&b'&') && !after[..first_at_sign].ends_with(b"/");
    if !is_single_value || could_be_port && last_at_sign.is_none() {
        return None;
    }
    let len = last_at_sign.unwrap_or(first_at_sign);
    // Rison quotes a field such as `'@timestamp'`.
    (follows_slashes || starts_with_host(&after[len + 1..]) && !after[..len].ends_with(b"'")).then_some(len)
}

/// Whether `text`, which follows an `@`, starts with a host. False for a thread id (`@762`), a package version
/// (`@1.2.3`) and an image digest (`@sha256:`).
fn starts_with_host(text: &[u8]) -> bool {
    let name = &text[..const { SetComplement::new(UNRESERVED) }.find_from(text, 0)];
    let is_ipv4_address = name.iter().filter(|&&byte| byte == b'.').count() == 3;
    matches!(text, [b'[' | b'$' | b'{' | b'/' | b'(' | 0x80.., ..])
        || name.first().is_some_and(u8::is_ascii_alphabetic) && name != b"sha256"
        || is_ipv4_address
}
