//! Charset names, and detection of legacy charsets.

use std::{fmt, str::FromStr};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::text::unicode;

/// The charset of escaped bytes. It parses from any label of the Encoding Standard.
///
/// ```
/// let charset: urlix::Charset = "latin1".parse()?;
/// assert_eq!(charset.name(), "windows-1252");
/// # Ok::<(), urlix::UnknownCharset>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charset(pub(crate) &'static Encoding);

const NAMES: &str = "UTF-8 windows-1252 GBK Shift_JIS EUC-KR Big5 EUC-JP windows-1251 windows-1250 KOI8-R gb18030 \
    ISO-2022-JP IBM866 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 ISO-8859-8-I \
    ISO-8859-10 ISO-8859-13 ISO-8859-14 ISO-8859-15 ISO-8859-16 KOI8-U macintosh windows-874 windows-1253 \
    windows-1254 windows-1255 windows-1256 windows-1257 windows-1258 x-mac-cyrillic x-user-defined UTF-16LE UTF-16BE";
/// The number of legacy charsets at the start of [`NAMES`] that are always tried as candidates.
const COMMON_CHARSET_COUNT: usize = 7;
/// Detection is slow, and a sample of this length is sufficient.
const DETECTION_SAMPLE_LEN: usize = 1024;

impl Charset {
    /// The default.
    pub const UTF_8: Self = Self(&encoding_rs::UTF_8_INIT);

    /// Returns every charset, with the common charsets first.
    pub fn every() -> impl Iterator<Item = Self> {
        NAMES.split_whitespace().filter_map(|name| name.parse().ok())
    }

    /// Returns the charset's name in the Encoding Standard.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Returns the charsets in which `bytes` decode to plausible text, each with that text, the most likely first.
    ///
    /// ```
    /// let readings = urlix::Charset::readings(b"M\xFCnchen");
    /// assert_eq!(readings[0].1, "München");
    /// ```
    pub fn readings(bytes: &[u8]) -> Vec<(Self, String)> {
        Self::guess_decodings(bytes, None)
    }

    /// Like [`Self::readings`], with the top-level domain of `host`, such as `jp`, as a hint.
    pub(crate) fn guess_decodings(bytes: &[u8], host: Option<&[u8]>) -> Vec<(Self, String)> {
        let sample = &bytes[..bytes.len().min(DETECTION_SAMPLE_LEN)];
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, sample.len() == bytes.len());
        let guess = Self(detector.guess(host.and_then(extract_top_level_domain).as_deref(), Utf8Detection::Deny));

        let common = Self::every().skip(1).take(COMMON_CHARSET_COUNT);
        let mut decodings: Vec<_> = common.filter_map(|charset| Some((charset, charset.decode_text(bytes)?))).collect();
        // If a common charset gives the same text as the guess, the common charset is reported instead.
        if let Some(text) = guess.decode_text(bytes) {
            let equivalent =
                decodings.iter().position(|(_, other)| *other == text).map(|index| decodings.remove(index));
            decodings.insert(0, equivalent.unwrap_or((guess, text)));
        }
        decodings
    }

    pub(super) fn is_utf16(self) -> bool {
        self.0 == encoding_rs::UTF_16LE || self.0 == encoding_rs::UTF_16BE
    }

    fn decode_text(self, bytes: &[u8]) -> Option<String> {
        let text = self.0.decode_without_bom_handling_and_without_replacement(bytes)?;
        let is_implausible = |character: char| {
            !character.is_ascii() && unicode::is_terminal_unsafe(character)
                || matches!(character, '\u{E000}'..='\u{F8FF}')
        };
        (!text.chars().any(is_implausible)).then(|| text.into_owned())
    }
}

/// Returns the last label of `host` in the detector's required format: lowercase Punycode with no dot.
fn extract_top_level_domain(host: &[u8]) -> Option<Vec<u8>> {
    let ascii = idna::domain_to_ascii_cow(host, idna::AsciiDenyList::EMPTY).ok()?;
    Some(ascii.rsplit('.').find(|label| !label.is_empty())?.into())
}

impl Default for Charset {
    fn default() -> Self {
        Self::UTF_8
    }
}

impl fmt::Display for Charset {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The error for an unknown or unsupported charset label. Its message lists the valid names.
#[derive(Debug, thiserror::Error)]
#[error("this is not a known charset; use one of {}, or an alias such as latin1", NAMES.replace(' ', ", "))]
pub struct UnknownCharset;

impl FromStr for Charset {
    type Err = UnknownCharset;

    fn from_str(label: &str) -> Result<Self, UnknownCharset> {
        Encoding::for_label_no_replacement(label.as_bytes()).map(Self).ok_or(UnknownCharset)
    }
}
