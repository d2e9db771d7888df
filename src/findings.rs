//! Finds and fixes problems in a URL.
//!
//! ```
//! use urlix::findings::{self, Kind};
//!
//! let results = findings::check(b"https://example.com/a%2520b")?;
//! assert_eq!((results[0].kind, results[0].range.clone()), (Kind::DoubleEncoded, 21..26));
//! assert_eq!(findings::fix(b"https://example.com/a%2520b/c d")?.0, b"https://example.com/a%2520b/c%20d");
//! assert_eq!(findings::fix_with(b"/a%2520b", &[Kind::DoubleEncoded])?.0, b"/a%20b");
//! # Ok::<(), urlix::url::Limit>(())
//! ```

pub use crate::ops::check::{Finding, Kind, Severity, apply, check_text};
use crate::{
    ops::check::Linter,
    text::Limit,
    walk::{EditBuffer, Walk},
};

/// Returns the findings in `url` and in the URLs nested in it, in order.
pub fn check(url: &[u8]) -> Result<Vec<Finding>, Limit> {
    Linter::default().check_url(&Walk::default(), url)
}

/// Returns `url` with its safe fixes applied, and the remaining findings.
pub fn fix(url: &[u8]) -> Result<(Vec<u8>, Vec<Finding>), Limit> {
    fix_with(url, &[])
}

/// Like [`fix`], but also applies the fixes for `kinds` that could change the meaning of `url`.
pub fn fix_with(url: &[u8], kinds: &[Kind]) -> Result<(Vec<u8>, Vec<Finding>), Limit> {
    let mut buffer = EditBuffer::new(url);
    let remaining = Linter::default().fix_url(&Walk::default(), &mut buffer, kinds)?;
    Ok((buffer.into_text().into_owned(), remaining))
}
