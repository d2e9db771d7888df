//! Classifies keys regardless of case and naming style: `requestUri` is a link key, and `API-Key` is a secret key.

use std::iter;

use super::heuristics::is_one_of;
use crate::text::word_index::PrefixIndex;

const LINK_SUFFIXES: &[&str] = &["url", "uri", "href", "link", "location", "referer", "referrer"];

pub(crate) fn is_link_key(key: &[u8]) -> bool {
    LINK_SUFFIXES.iter().any(|word| key.len() >= word.len() && starts_with_stem(&key[key.len() - word.len()..], word))
}

/// A key is secret if it contains one of these substrings.
#[rustfmt::skip]
pub(crate) const SECRET_STEMS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "signature", "session", "sessid",
    "authoriz", "authoris", "authentication", "cookie", "apikey", "accesskey", "privatekey", "authkey", "authcode",
    "accesscode", "access_code", "devicecode", "device_code", "bearer", "assertion", "samlresponse", "saml_response",
    "verifier", "csrf", "xsrf", "dbpass", "userpass", "userpwd", "adminpass", "rootpass", "requirepass",
];

/// These strings must match a whole word of a key, since they also occur inside `author`, `design` and `keyboard`.
pub(crate) const SECRET_WORDS: &[&str] =
    &["key", "keys", "pw", "pwd", "pass", "auth", "sig", "sid", "otp", "totp", "pin", "jwt", "hmac", "ticket", "psk"];

/// A key that ends in one of these words is metadata about a secret, such as `token_type`.
#[rustfmt::skip]
pub(crate) const METADATA_SUFFIXES: &[&str] = &[
    "type", "count", "name", "endpoint", "length", "size", "limit", "ttl", "timeout", "expiry", "method", "algorithm",
    "version", "helper", "file", "enabled", "required", "error", "exception",
];

/// Prefixes, and the last words with which they form a metadata key. `max_tokens` is a count, but `MAX_PASSWORD` is a
/// password.
#[rustfmt::skip]
pub(crate) const METADATA_PREFIXES: [(&[&str], &[&str]); 2] = [
    (
        &["max", "min", "num", "total"],
        &["tokens", "keys", "sessions", "cookies", "tickets", "age", "duration", "lifetime", "time", "attempts", "len"],
    ),
    (&["public", "sort", "foreign", "partition"], &["key", "keys"]),
];

/// A key that is one of these prefixes followed by a single word is a boolean flag, such as `has_password`.
const PREDICATE_PREFIXES: &[&str] = &["has", "is"];

/// After one of these words, `key` is a credential and never the name of a value.
#[rustfmt::skip]
pub(crate) const CREDENTIAL_QUALIFIERS: &[&str] =
    &["api", "access", "secret", "private", "auth", "client", "encryption", "signing", "master", "license", "ssh"];

/// Non-secret keys that the rules above would classify as secret.
#[rustfmt::skip]
const NON_SECRET_KEYS: &[&str] = &[
    "prompt_tokens", "completion_tokens", "input_tokens", "output_tokens", "access-control-allow-credentials",
    "publickeytoken",
];

pub(crate) fn is_secret_key(key: &[u8]) -> bool {
    has_secret_word(key) && !is_metadata_key(key)
}

/// Whether `key` contains one of `SECRET_STEMS`, or has one of `SECRET_WORDS` as a whole word.
pub(crate) fn has_secret_word(key: &[u8]) -> bool {
    static STEM_INDEX: PrefixIndex = PrefixIndex::from_words(SECRET_STEMS);
    static WORD_INDEX: PrefixIndex = PrefixIndex::from_words(SECRET_WORDS);
    let mut may_have_word = false;
    for offset in 0..key.len().saturating_sub(1) {
        let rest = &key[offset..];
        if STEM_INDEX.find_candidate_rows(rest).any(|row| starts_with_stem(rest, SECRET_STEMS[row])) {
            return true;
        }
        may_have_word |= WORD_INDEX.find_candidate_rows(rest).any(|row| starts_with_stem(rest, SECRET_WORDS[row]));
    }
    may_have_word && split_words(key).any(|word| is_one_of(word, SECRET_WORDS))
}

fn starts_with_stem(key: &[u8], stem: &str) -> bool {
    key.len() >= stem.len() && stem.bytes().zip(key).all(|(expected, byte)| expected == byte.to_ascii_lowercase())
}

/// Returns whether `key`, which contains a secret word, is only metadata about a secret.
fn is_metadata_key(key: &[u8]) -> bool {
    split_words(key).last().is_some_and(|word| is_one_of(word, METADATA_SUFFIXES))
        || has_metadata_prefix(key)
        || is_one_of(key, NON_SECRET_KEYS)
}

fn has_metadata_prefix(key: &[u8]) -> bool {
    let [(quantities, measures), (key_kinds, key_words)] = METADATA_PREFIXES;
    let mut words = split_words(key);
    let (Some(prefix), Some(second)) = (words.next(), words.next()) else { return false };
    if is_one_of(prefix, quantities) {
        // `MAX_API_KEYS` may be a list of keys.
        let last = words.last();
        is_one_of(last.unwrap_or(second), measures) && !(last.is_some() && is_one_of(second, CREDENTIAL_QUALIFIERS))
    } else if is_one_of(prefix, key_kinds) {
        is_one_of(second, key_words) && !words.any(is_secret_key)
    } else {
        is_one_of(prefix, PREDICATE_PREFIXES) && words.next().is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PairRole {
    Name,
    /// Like `Name`, but the word `key` is secret unless there is a corresponding value field.
    Key,
    Value,
}

/// The key of a name field or a value field, such as `name`, `ParameterKey` or `fields[0][value]`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PairKey {
    pub role: PairRole,
    /// The key without its last word and any trailing punctuation.
    pub qualifier: Vec<u8>,
}

impl PairKey {
    pub fn parse(key: &[u8]) -> Option<Self> {
        const ROLES: [(&str, PairRole); 3] =
            [("name", PairRole::Name), ("key", PairRole::Key), ("value", PairRole::Value)];
        // HTML's `<meta>` has its value in `content`.
        if key.eq_ignore_ascii_case(b"content") {
            return Some(Self { role: PairRole::Value, qualifier: Vec::new() });
        }
        let (stem, suffix) = key.split_at(key.iter().rposition(u8::is_ascii_alphabetic)? + 1);
        let ends_stem = |word: &str| starts_with_stem(&stem[stem.len().saturating_sub(word.len())..], word);
        let (word, role) = ROLES.into_iter().find(|(word, _)| ends_stem(word))?;
        if split_words(stem).last()?.len() != word.len() {
            return None;
        }
        let mut qualifier = [&stem[..stem.len() - word.len()], suffix].concat();
        qualifier.truncate(qualifier.iter().rposition(u8::is_ascii_alphanumeric).map_or(0, |last| last + 1));
        Some(Self { role, qualifier })
    }

    /// Whether a field with this key names a field with the key `value`. Their qualifiers must be equal, except that
    /// `name` and `key` name any value, and that `OptionName` names `Value`.
    pub fn is_name_for(&self, value: &Self) -> bool {
        let is_related = self.has_qualifier_of(value)
            || self.qualifier.is_empty()
            || self.role == PairRole::Name && value.qualifier.is_empty();
        self.role != PairRole::Value && value.role == PairRole::Value && is_related
    }

    pub fn has_qualifier_of(&self, other: &Self) -> bool {
        self.qualifier.eq_ignore_ascii_case(&other.qualifier)
    }

    /// Returns whether the qualifier makes the key secret regardless of its word `key`, as in `API_KEY`.
    pub fn is_credential(&self) -> bool {
        is_secret_key(&self.qualifier)
            || split_words(&self.qualifier).last().is_some_and(|word| is_one_of(word, CREDENTIAL_QUALIFIERS))
    }
}

/// Splits a `key` such as `api_key`, `apiKey`, `APIKey` or `key2` into its alphabetic words.
pub(crate) fn split_words(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = key;
    iter::from_fn(move || {
        rest = &rest[rest.iter().position(u8::is_ascii_alphabetic)?..];
        let ends_word = |&offset: &usize| match rest[offset - 1..] {
            [b'a'..=b'z', b'A'..=b'Z', ..] | [_, b'A'..=b'Z', b'a'..=b'z', ..] => true,
            _ => !rest[offset].is_ascii_alphabetic(),
        };
        rest.split_off(..(1..rest.len()).find(ends_word).unwrap_or(rest.len()))
    })
}
