//! Detecting random tokens, and the ids and asset names that are exempt.

use std::ops::Range;

use memchr::memrchr;

use super::RedactionPolicy;
use crate::{
    codec::{
        class::{ByteClass, SetComplement, SplitRanges},
        set::{ALPHANUMERIC, AsciiSet, DIGITS, PRINTABLE},
    },
    uri::{heuristics::is_one_of, keys},
};

pub(super) const MIN_RANDOM_LEN: usize = 20;

/// Words that mark a value as an id when they are its key or its prefix, also in the plural.
#[rustfmt::skip]
pub(super) const ID_WORDS: &[&str] = &[
    "request", "req", "trace", "traceparent", "span", "correlation", "instance", "commit", "digest", "integrity", "etag",
    "sha", "checksum", "revision", "index", "boundary", "requestid", "traceid", "spanid",
];

/// Build tools put a hash into the names of these files.
const ASSET_EXTENSIONS: &[&str] =
    &["js", "mjs", "css", "map", "woff", "woff2", "ttf", "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico"];

/// Returns the first run of base64 or base64url characters from `offset` on in `text` that is long enough to be random,
/// with its padding.
pub(super) fn find_long_word(text: &[u8], offset: usize) -> Option<Range<usize>> {
    let mut words =
        SplitRanges::new(const { SetComplement::new(ALPHANUMERIC.with(b"+/-_")) }, text, offset..text.len());
    let word = words.find(|word| word.len() >= MIN_RANDOM_LEN)?;
    let padding_len = text[word.end..].iter().take(2).take_while(|&&byte| byte == b'=').count();
    Some(word.start..word.end + padding_len)
}

/// Whether `value` is random and not exempt under `policy`. `key` is its key, or the text before it.
pub(super) fn is_random_secret(value: &[u8], key: &[u8], policy: &RedactionPolicy) -> bool {
    let is_exempt =
        || is_id_key(key) || is_id_key(get_prefix(value)) || is_asset(value) || policy.keeps_ids && is_id(value);
    is_random(value) && !is_exempt()
}

/// Whether the value of `key` is an id. True for `X-Request-Id` and `commit`, and false for `request_body`.
fn is_id_key(key: &[u8]) -> bool {
    let last_word = keys::split_words(key).filter(|word| !is_one_of(word, &["id", "uuid", "hash"])).last();
    last_word.is_some_and(|word| {
        is_one_of(word, ID_WORDS) || word.strip_suffix(b"s").is_some_and(|singular| is_one_of(singular, ID_WORDS))
    })
}

/// Returns the prefix of `value`, such as the `req` of `req-0a1b…`, or an empty slice.
fn get_prefix(value: &[u8]) -> &[u8] {
    &value[..value.iter().take(16).position(|byte| b"-_:".contains(byte)).unwrap_or(0)]
}

pub(super) fn is_asset(name: &[u8]) -> bool {
    memrchr(b'.', name).is_some_and(|dot| is_one_of(&name[dot + 1..], ASSET_EXTENSIONS))
}

fn is_hex(word: &[u8]) -> bool {
    !const { SetComplement::new(DIGITS.with(b"abcdefABCDEF-")) }.occurs_in(word)
}

/// Whether `value` is a UUID or a hex hash, with an optional prefix.
fn is_id(value: &[u8]) -> bool {
    is_hex(value) || is_hex(&value[get_prefix(value).len() + 1..])
}

/// Whether `word` looks random, like `9f86d081884c7d659a2f` and unlike `how-to-brew-green-tea`.
pub(super) fn is_random(word: &[u8]) -> bool {
    if word.len() < MIN_RANDOM_LEN || const { SetComplement::new(PRINTABLE.without(b" ")) }.occurs_in(word) {
        return false;
    }
    let count_bytes = |is_counted: fn(&u8) -> bool| word.iter().filter(|byte| is_counted(byte)).count();
    if is_hex(word) {
        return count_bytes(u8::is_ascii_hexdigit) >= MIN_RANDOM_LEN;
    }
    let is_alphanumeric = !const { SetComplement::new(ALPHANUMERIC) }.occurs_in(word);
    let is_unusual = if is_alphanumeric && word.iter().any(u8::is_ascii_digit) {
        true
    } else if word.contains(&b'/') {
        // A path is classified segment by segment, unless it could be base64.
        !b".".occurs_in(word)
            && word.iter().any(u8::is_ascii_uppercase)
            && word.iter().any(u8::is_ascii_lowercase)
            && count_unusual_transitions(word) * 5 >= word.len()
    } else {
        // Without digits there are fewer transitions, so letters that are rare in real words count too.
        let rare_letter_count = if is_alphanumeric { count_bytes(|byte| b"jqxzJQXZ".contains(byte)) } else { 0 };
        (count_unusual_transitions(word) + rare_letter_count) * 6 >= word.len()
    };
    is_unusual && !is_camel_case_identifier(word)
}

fn is_vowel(letter: &u8) -> bool {
    const { AsciiSet::EMPTY.with(b"aeiouyAEIOUY") }.contains(*letter)
}

/// Counts the transitions in `word` that are rare in natural language: between a letter and a digit, from lower to
/// upper case, or to a fourth consecutive consonant.
fn count_unusual_transitions(word: &[u8]) -> usize {
    let mut transition_count = 0;
    let mut consonant_count = 0;
    let mut previous = b' ';
    for &byte in word {
        // The operators do not short-circuit, since branches on these bytes would be mispredicted.
        let is_transition = previous.is_ascii_lowercase() & byte.is_ascii_uppercase()
            | previous.is_ascii_alphabetic() & byte.is_ascii_digit()
            | previous.is_ascii_digit() & byte.is_ascii_alphabetic();
        let is_consonant = byte.is_ascii_alphabetic() & !is_vowel(&byte);
        consonant_count = consonant_count * usize::from(is_consonant & !is_transition) + usize::from(is_consonant);
        transition_count += usize::from(is_transition | (consonant_count >= 4));
        previous = byte;
    }
    transition_count
}

/// Whether `name` consists of words, like `NoRouteToHostException` or `Http2StreamChannelBootstrap`.
fn is_camel_case_identifier(name: &[u8]) -> bool {
    let is_word = |word: &&[u8]| {
        word.len() > 1
            && word[1..].iter().all(u8::is_ascii_lowercase)
            && word.iter().any(is_vowel)
            && !word.split(is_vowel).any(|consonants| consonants.len() > 4)
    };
    let mut word_count = 0;
    let mut total_word_len = 0;
    for word in keys::split_words(name).filter(is_word) {
        word_count += 1;
        total_word_len += word.len();
    }
    let number_count = name
        .chunk_by(|byte, next| byte.is_ascii_digit() == next.is_ascii_digit())
        .filter(|run| run[0].is_ascii_digit())
        .count();
    let letter_count = name.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    let count_letters =
        |letters: &[u8]| name.iter().filter(|byte| letters.contains(&byte.to_ascii_lowercase())).count();
    let has_english_frequencies =
        count_letters(b"etaoinsrlcd") * 5 >= letter_count * 3 && count_letters(b"jkqvwxz") * 6 <= letter_count;
    has_english_frequencies
        && word_count > 2
        && number_count <= 2
        && total_word_len * 2 >= word_count * 7
        && total_word_len * 4 >= letter_count * 3
        && name.iter().any(u8::is_ascii_uppercase)
}
