mod commands;
mod detection;
mod documents;
mod edits;
mod secrets;
mod streams;

/// Replacement values that contain metacharacters of the formats in which a URL can be embedded.
const METACHARACTER_VALUES: &[&str] = &[
    "a&b",
    "it's",
    "say \"hi\"",
    "a,b;c",
    "$(echo a) `echo b`",
    "C:\\temp\\",
    "ü 猫",
    "<i>|</i>",
    "50% #1",
    "{a,b}[1-2]",
];
