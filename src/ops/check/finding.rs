//! The kinds of finding, with their severities and messages.

use std::{borrow::Cow, ops::Range};

use crate::{convert::Charset, text::unicode};

/// The severity of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The URL is invalid under RFC 3986, or in browsers.
    Error,
    /// The URL is valid, but probably differs from the intended URL.
    Warning,
    /// The URL may be correct, but is unusual.
    Note,
}

impl Severity {
    /// `error`, `warning` or `note`.
    pub fn name(self) -> &'static str {
        ["error", "warning", "note"][self as usize]
    }
}

/// The kind of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// A `%` that does not start an escape.
    StrayPercent,
    /// Characters that must be escaped in their component.
    Unescaped,
    /// Bytes that are not UTF-8.
    NotUtf8,
    /// Escapes that were escaped again.
    DoubleEncoded,
    /// `&amp;` between parameters.
    HtmlEntity,
    /// `%u20AC`.
    JsEscape,
    /// A control or invisible character that ordinary text does not need.
    Invisible,
    /// An unescaped `+` in base64 or in a time offset.
    Plus,
    /// A letter and its accent as two characters.
    Decomposed,
    /// A URL that no browser opens.
    Invalid,
    /// UTF-8 that was encoded twice, or CESU-8.
    Mojibake,
    /// A host that mixes scripts, and so can be confused with another.
    Confusable,
    /// More or fewer than two slashes before a web URL's host.
    Slashes,
    /// A value that was typed without encoding, and whose `+`, `&`, `#` or `%` a server would misread.
    Unencoded,
}

const KINDS: [(Kind, &str, Severity, &str); 14] = [
    (Kind::StrayPercent, "stray-percent", Severity::Error, "a % that is not followed by two hex digits"),
    (Kind::Unescaped, "unescaped", Severity::Error, "a character that must be escaped"),
    (Kind::NotUtf8, "not-utf8", Severity::Warning, "bytes that are not UTF-8"),
    (Kind::DoubleEncoded, "double-encoded", Severity::Warning, "escapes that were escaped again"),
    (Kind::HtmlEntity, "html-entity", Severity::Warning, "&amp; for &"),
    (Kind::JsEscape, "js-escape", Severity::Warning, "an escape such as %u20AC"),
    (Kind::Invisible, "invisible", Severity::Warning, "a control or an invisible character"),
    (Kind::Plus, "plus", Severity::Note, "an unescaped + in base64 or a time offset"),
    (Kind::Decomposed, "decomposed", Severity::Note, "a letter and its accent as two characters"),
    (Kind::Invalid, "invalid", Severity::Error, "a URL that no browser opens"),
    (Kind::Mojibake, "mojibake", Severity::Warning, "UTF-8 encoded twice, or CESU-8"),
    (Kind::Confusable, "confusable", Severity::Warning, "a host that mixes scripts"),
    (Kind::Slashes, "slashes", Severity::Warning, "more or fewer than two slashes before the host"),
    (Kind::Unencoded, "unencoded", Severity::Error, "a typed value whose +, &, # or % a server would misread"),
];

impl Kind {
    /// Iterates over all kinds.
    pub fn every() -> impl Iterator<Item = Self> {
        KINDS.into_iter().map(|(kind, ..)| kind)
    }

    pub(crate) fn iter_errors_and_warnings() -> impl Iterator<Item = Self> {
        Self::every().filter(|kind| kind.severity() != Severity::Note)
    }

    /// The name, such as `stray-percent`.
    pub fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    /// A short description.
    pub fn summary(self) -> &'static str {
        KINDS[self as usize].3
    }

    /// The severity of all findings of this kind.
    pub fn severity(self) -> Severity {
        KINDS[self as usize].2
    }
}

/// An error, a warning or a note about a range of a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The kind of the finding.
    pub kind: Kind,
    /// The byte range in the input.
    pub range: Range<usize>,
    /// The replacement for `range`, if there is one.
    pub fix: Option<String>,
    /// Whether `fix` changes the meaning of the URL to the probable intent.
    pub is_guess: bool,
    /// The decoded text that the message describes. Messages are formatted on demand, since guessing a charset is slow.
    pub(super) subject: Vec<u8>,
    /// The fix before the outer layers have escaped it.
    pub(super) unescaped_fix: Vec<u8>,
}

impl Finding {
    /// Whether the severity is an error or a warning.
    pub fn is_fault(&self) -> bool {
        self.kind.severity() != Severity::Note
    }

    pub(super) fn remove_fix(&mut self) {
        self.fix = None;
        self.unescaped_fix.clear();
        self.is_guess = false;
    }

    /// A sentence that explains the finding. It may quote the input, so sanitize it before printing to a terminal.
    pub fn message(&self) -> String {
        let first_character = unicode::decode_first_char(&self.subject);
        let subject = String::from_utf8_lossy(&self.subject);
        let fix =
            truncate_text(&self.fix.as_deref().map_or_else(|| String::from_utf8_lossy(&self.unescaped_fix), Cow::from));
        match (self.kind, first_character) {
            (Kind::StrayPercent, _) => {
                format!("this % is not followed by two hex digits; write {fix} for a percent sign")
            }
            (Kind::Unescaped, Some('\\')) if subject.ends_with('@') => {
                format!("browsers end the host at this backslash and curl does not; write {fix}")
            }
            (Kind::Unescaped, Some(' ')) => format!("a space must be escaped; write {fix}"),
            (Kind::Unescaped, Some(character)) if unicode::is_invisible(character) => {
                format!("{} must be escaped; write {fix}", unicode::describe_char(character))
            }
            (Kind::Unescaped, Some(_)) => format!("{} must be escaped here; write {fix}", truncate_text(&subject)),
            (Kind::Unescaped, None) => format!("this byte must be escaped; write {fix}"),
            (Kind::NotUtf8, _) => describe_invalid_utf8(&self.subject),
            (Kind::DoubleEncoded, _) => format!("this was encoded more than once; encoded once it is {fix}"),
            (Kind::HtmlEntity, _) => "this & is escaped for HTML, so a server reads the next key wrongly".into(),
            (Kind::JsEscape, _) => {
                format!("%u escapes come from JavaScript's escape(), and few servers read them; write {fix}")
            }
            (Kind::Invisible, _) => {
                format!("{} is invisible here", first_character.map(unicode::describe_char).unwrap_or_default())
            }
            (Kind::Plus, _) => format!("this looks like {subject}, whose + will be read as a space; write %2B"),
            (Kind::Unencoded, _) if fix.is_empty() => {
                format!("this value is not encoded, so a server misreads its {subject}")
            }
            (Kind::Unencoded, _) => {
                format!("this value is not encoded, so a server misreads its {subject}; write {fix}")
            }
            (Kind::Decomposed, _) => {
                format!(
                    "{subject} is a letter and a separate accent (NFD), so it will not match the usual single character"
                )
            }
            (Kind::Invalid, _) => format!("no browser opens this: {subject}"),
            (Kind::Mojibake, _) => {
                format!("this text was garbled by being encoded twice; it is likely {}", truncate_text(&subject))
            }
            (Kind::Confusable, _) => format!("this host mixes scripts, and can pass for another; it is {subject}"),
            (Kind::Slashes, _) => format!(
                "a browser takes {} for the host, but other programs may find none; write two slashes before it",
                truncate_text(&subject)
            ),
        }
    }
}

fn describe_invalid_utf8(subject: &[u8]) -> String {
    let slash = subject.iter().position(|&byte| byte == b'/').unwrap_or(0);
    let (top_level_domain, bytes) = (&subject[..slash], &subject[slash + 1..]);
    let truncation = str::from_utf8(bytes).err().filter(|error| error.error_len().is_none());
    if truncation.is_some_and(|truncation| bytes.len() - truncation.valid_up_to() > 1) {
        return "this is not UTF-8: a character is cut short".into();
    }
    let candidates = Charset::guess_decodings(bytes, Some(top_level_domain).filter(|label| !label.is_empty()));
    let quoted: Vec<_> =
        candidates.iter().take(3).map(|(charset, text)| format!("{} in {charset}", truncate_text(text))).collect();
    if quoted.is_empty() {
        "this is not UTF-8".into()
    } else {
        format!("this is not UTF-8; it reads {}", quoted.join(", "))
    }
}

fn truncate_text(text: &str) -> String {
    text.char_indices().nth(32).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
