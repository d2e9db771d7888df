//! The commands `redact`, `clean`, `unwrap` and `check --fix`, applied to the whole input.

use super::{findings, signature};
use crate::{
    convert::Options,
    display::format_quantity,
    formats::plain::wrapped,
    layer::{BoundaryPolicy, EditError, splice},
    ops::{
        clean,
        redact::{self, RedactionPolicy},
        redirectors,
    },
    record::{Format, FormatHints, RecordSpan},
    walk::{Document, EditBuffer, LineError, SearchTarget, Value, search::RewriteResult},
};

pub const NOT_UTF8_MESSAGE: &str = "Not possible: the result would not be UTF-8.";

/// The new input, and a summary for the notice, such as "Cleaned 2 URLs".
pub struct OperationOutput {
    pub text: String,
    pub description: String,
    pub breaks_signature: bool,
}

pub fn redact_secrets(text: &[u8], hints: FormatHints) -> Result<OperationOutput, String> {
    let masks = redact::find_text_masks(text, hints, &RedactionPolicy::default());
    if masks.is_empty() {
        return Err("No secret was found.".into());
    }
    let document = Document::detect(text, hints).with_mail_as_text();
    let is_signed = |span: RecordSpan| {
        signature::find_signed_span_in_record(&document.get_record(&span), &(0..usize::MAX)).is_some()
    };
    Ok(OperationOutput {
        text: String::from_utf8(splice(text, &masks)).map_err(|_| NOT_UTF8_MESSAGE)?,
        description: format!("Masked {}", format_quantity(masks.len(), "secret")),
        breaks_signature: document.iter_records().flatten().any(is_signed),
    })
}

pub fn has_secrets(text: &[u8]) -> bool {
    !redact::find_text_masks(text, FormatHints::default(), &RedactionPolicy::default()).is_empty()
}

pub fn clean_urls(text: &[u8], hints: FormatHints) -> Result<OperationOutput, String> {
    let cleaned = rewrite_urls(text, &Format::detect(text, hints), BoundaryPolicy::TEXT, "Cleaned", |_, buffer| {
        clean::clean_url(buffer)
    })?;
    cleaned.ok_or("Found no tracking to remove. Signed URLs are never cleaned.".into())
}

pub fn unwrap_redirectors(text: &[u8], hints: FormatHints) -> Result<OperationOutput, String> {
    let unwrapped =
        rewrite_urls(text, &Format::detect(text, hints), BoundaryPolicy::TEXT, "Unwrapped", |_, buffer| {
            Ok(redirectors::unwrap_redirects(buffer)?)
        })?;
    unwrapped.ok_or("Nothing to unwrap: no URL is from a redirector that urlix knows.".into())
}

pub fn join_wrapped_urls(text: &[u8]) -> Result<OperationOutput, String> {
    let mut edits = wrapped::join_wrapped_urls(text, 0).edits;
    // Joining leaves padding where the moved fragments were, which is useless in the editor.
    edits.iter_mut().for_each(|edit| edit.text.truncate(edit.text.trim_ascii_end().len()));
    if edits.is_empty() {
        return Err("Nothing to join: no URL is wrapped over lines.".into());
    }
    let text = String::from_utf8(splice(text, &edits)).map_err(|_| NOT_UTF8_MESSAGE)?;
    Ok(OperationOutput { text, description: "Joined the wrapped URLs".into(), breaks_signature: false })
}

pub fn fix_findings(
    text: &[u8],
    hints: FormatHints,
    options: &Options,
    fix_key: &str,
) -> Result<OperationOutput, String> {
    let (search, format) = findings::choose_linter_and_format(text, Format::detect(text, hints), options);
    let fixed = rewrite_urls(text, &format, BoundaryPolicy::WHOLE, "Fixed", |url, buffer| {
        Ok(search.fix_url(url.walk, buffer, &[]).map(drop)?)
    })?;
    fixed.ok_or(format!("No finding has a safe fix. {fix_key} applies a guess, one finding at a time."))
}

fn rewrite_urls(
    text: &[u8],
    format: &Format,
    boundary_policy: BoundaryPolicy,
    verb: &str,
    change: impl Fn(&Value, &mut EditBuffer) -> Result<(), EditError>,
) -> Result<Option<OperationOutput>, String> {
    let RewriteResult { edits, changed_count, breaks_signature } = Document::new(text, format)
        .rewrite_matches(boundary_policy, SearchTarget::Urls, change)
        .map_err(|LineError { line_number, error }| format!("Nothing was changed. Line {line_number}: {error}."))?;
    let text = String::from_utf8(splice(text, &edits)).map_err(|_| NOT_UTF8_MESSAGE)?;
    Ok((changed_count > 0).then(|| OperationOutput {
        text,
        description: format!("{verb} {}", format_quantity(changed_count, "URL")),
        breaks_signature,
    }))
}
