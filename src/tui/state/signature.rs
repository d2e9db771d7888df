//! Finds the signed URL or JWT around an offset, so that an edit can warn that it breaks the signature.

use std::ops::Range;

use super::{MAX_LEN_PER_KEYSTROKE, Session, index};
use crate::{
    formats::Url,
    layer::{BoundaryPolicy, Layer},
    record::{Record, Syntax},
    walk::{Value, Walk, search},
};

/// Returns the span of the signed URL or JWT that contains or adjoins `offset` in the input of `session`.
pub fn find_signed_span_at_offset(session: &mut Session, offset: usize) -> Option<Range<usize>> {
    let record = session
        .find_record(offset)
        .filter(|record| record.span.text.len() <= MAX_LEN_PER_KEYSTROKE || record.span.syntax != Syntax::Json)?;
    let record_start = record.span.text.start;
    let relative_offset = offset - record_start;
    let span =
        find_signed_span_in_record(&record.record(session.text().as_bytes()), &(relative_offset..relative_offset))?;
    Some(index::shift_range(span, record_start))
}

/// Returns the span of the first outermost signed value in `record` that overlaps or adjoins `span`. Values nested in a
/// URL longer than [`MAX_LEN_PER_KEYSTROKE`] are not searched.
pub fn find_signed_span_in_record(record: &Record, span: &Range<usize>) -> Option<Range<usize>> {
    let mut signed = None;
    search::visit_trees(&Walk::default().with_boundary_policy(BoundaryPolicy::TEXT), record, |value| {
        let check_long_url =
            || (overlaps_or_adjoins(&value.span(), span) && Url.is_signed(value.text())).then(|| value.span());
        signed = signed.take().or_else(|| {
            if value.text().len() > MAX_LEN_PER_KEYSTROKE {
                check_long_url()
            } else {
                find_signed_span_in_value(value, span)
            }
        });
    });
    signed
}

fn find_signed_span_in_value(value: &Value, span: &Range<usize>) -> Option<Range<usize>> {
    if !overlaps_or_adjoins(&value.span(), span) {
        return None;
    }
    if is_signed(value) {
        return Some(value.span());
    }
    let mut nested_span = None;
    // Values that exceed a limit are treated as unsigned.
    _ = value.for_each_child(|inner| {
        nested_span = nested_span.take().or_else(|| find_signed_span_in_value(inner, span));
        Ok(())
    });
    nested_span
}

/// Returns whether `value` itself is a signed URL or a JWT.
pub fn is_signed(value: &Value) -> bool {
    value.for_each_child(|_| Ok(())).is_ok_and(|layer| layer.is_some_and(|layer| layer.is_signed(value.text())))
}

fn overlaps_or_adjoins(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start <= right.end && right.start <= left.end
}
