//! Masking an input record by record. A record is buffered while its masks depend on a later record.

use std::collections::VecDeque;

use super::{
    FieldCache, MAX_INFLATION, RedactionPolicy,
    config::{self, TextMasker},
    create_mask, merge_edits,
    traversal::SecretScanner,
};
use crate::{
    layer::{Ambiguity, Boundary, BoundaryPolicy, Edit},
    record::{Format, Record, RecordError, Syntax},
    uri::is_absolute,
    walk::{Walk, add_dependent_edits},
};

/// Receives consecutive slices of the input, each with its sorted edits.
pub(crate) type EmitCallback<'a> = dyn FnMut(&[u8], Vec<Edit>) + 'a;

#[derive(Default)]
pub(crate) struct Redactor {
    masker: TextMasker,
    /// The offset of the next record, counted from the last reset.
    offset: usize,
    /// The number of consecutive standalone records that precede the next record.
    standalone_count: usize,
    buffer: VecDeque<BufferedRecord>,
    /// The policy of the records in `buffer`.
    buffer_policy: RedactionPolicy,
}

/// A record's position and edits, without its text.
struct ScannedRecord {
    offset: usize,
    syntax: Syntax,
    edits: Vec<Edit>,
}

struct BufferedRecord {
    scanned: ScannedRecord,
    text: Vec<u8>,
    line_ending: Vec<u8>,
}

impl Redactor {
    /// The state is reset after this many consecutive standalone records. So a chunk of an input that follows such a
    /// run gets the same masks from a new `Redactor`, and can be processed in parallel.
    pub const RESET_DISTANCE: usize = 32;

    /// Whether `record` is a log entry, a row, a URL or similar, which starts no structure that continues after it.
    pub fn is_standalone(record: &Record) -> bool {
        is_standalone_as_parsed(&record.as_plain_text().unwrap_or(*record))
    }

    /// Masks the next record, and emits every record whose masks are final. Returns true if a space may end a URL in
    /// `record`, and the two interpretations mask different bytes.
    pub fn feed_record(
        &mut self,
        record: &Record,
        line_ending: &[u8],
        policy: &RedactionPolicy,
        cache: &FieldCache,
        emit: &mut EmitCallback,
    ) -> bool {
        let plain_text = record.as_plain_text();
        let (mut edits, is_ambiguous) = scan_record(record, plain_text, policy, cache);
        let record = plain_text.as_ref().unwrap_or(record);
        let is_standalone = is_standalone_as_parsed(record);
        let is_plain_text = matches!(record.syntax, Syntax::Text | Syntax::ListLine);
        if is_standalone && record.syntax == Syntax::Text {
            config::mask_complete_text(record.text, policy, &mut edits);
        }
        if (is_standalone || !is_plain_text) && self.buffer.is_empty() && self.masker.is_idle() {
            emit_merged_edits(record, edits, line_ending, emit);
        } else {
            let scanned = ScannedRecord { offset: self.offset, syntax: record.syntax, edits };
            self.offset += record.text.len() + 1;
            if is_plain_text && !is_standalone {
                self.masker.pairs.scan_text(record.text, scanned.offset, policy);
            }
            self.masker.pairs.close_expired_scopes(self.offset, policy);
            self.enqueue_record(scanned, record.text, line_ending, policy, emit);
        }
        self.standalone_count = if is_standalone { self.standalone_count + 1 } else { 0 };
        if self.standalone_count == Self::RESET_DISTANCE {
            self.flush(emit);
            *self = Self::default();
        }
        is_ambiguous
    }

    /// Emits the buffered records. Call this at the end of the input, and before any output that bypasses
    /// [`Self::feed_record`].
    pub fn flush(&mut self, emit: &mut EmitCallback) {
        if !self.buffer.is_empty() {
            let policy = std::mem::take(&mut self.buffer_policy);
            self.masker.pairs.close_scopes(0, &policy);
            self.emit_buffered_records(usize::MAX, &policy, emit);
        }
    }

    fn enqueue_record(
        &mut self,
        scanned: ScannedRecord,
        text: &[u8],
        line_ending: &[u8],
        policy: &RedactionPolicy,
        emit: &mut EmitCallback,
    ) {
        let unresolved_offset = self.masker.pairs.find_unresolved_offset().unwrap_or(usize::MAX);
        self.emit_buffered_records(unresolved_offset, policy, emit);
        if unresolved_offset >= self.offset {
            return self.emit_record(scanned, text, line_ending, policy, emit);
        }
        if self.buffer.is_empty() {
            self.buffer_policy = policy.clone();
        }
        self.buffer.push_back(BufferedRecord { scanned, text: text.to_vec(), line_ending: line_ending.to_vec() });
    }

    /// Emits the buffered records that end before `end_offset`.
    fn emit_buffered_records(&mut self, end_offset: usize, policy: &RedactionPolicy, emit: &mut EmitCallback) {
        while let Some(record) =
            self.buffer.pop_front_if(|record| record.scanned.offset + record.text.len() < end_offset)
        {
            self.emit_record(record.scanned, &record.text, &record.line_ending, policy, emit);
        }
    }

    fn emit_record(
        &mut self,
        scanned: ScannedRecord,
        text: &[u8],
        line_ending: &[u8],
        policy: &RedactionPolicy,
        emit: &mut EmitCallback,
    ) {
        let ScannedRecord { offset, syntax, mut edits } = scanned;
        match syntax {
            Syntax::Row => {}
            Syntax::Json => self.masker.mask_json(text, offset, policy, &mut edits),
            _ => self.masker.mask_text(text, offset, policy, &mut edits),
        }
        // Only requests have dependent edits, and their parsers do not depend on the format.
        emit_merged_edits(
            &Record { text, syntax, error: None, format: const { &Format::TEXT } },
            edits,
            line_ending,
            emit,
        );
    }
}

/// Like [`Redactor::is_standalone`], for a `record` that has no other interpretation.
fn is_standalone_as_parsed(record: &Record) -> bool {
    match record.syntax {
        Syntax::Log | Syntax::Row => true,
        Syntax::Json => !matches!(record.text, [b' ' | b'\t', ..]),
        Syntax::ListLine if is_absolute(record.text) => true,
        _ => config::is_log_entry(record.text),
    }
}

/// Emits `record` with its merged masks, and with the edits that they require, such as a new `Content-Length`.
fn emit_merged_edits(record: &Record, edits: Vec<Edit>, line_ending: &[u8], emit: &mut EmitCallback) {
    emit(record.text, add_dependent_edits(record, merge_edits(record.text, edits)));
    emit(line_ending, Vec::new());
}

/// Returns the masks that depend on no other record, and whether they differ between two interpretations of a space.
/// `plain_text` is the interpretation of a row as text, if it has one.
fn scan_record(
    record: &Record,
    plain_text: Option<Record>,
    policy: &RedactionPolicy,
    cache: &FieldCache,
) -> (Vec<Edit>, bool) {
    let cache = matches!(record.syntax, Syntax::Log | Syntax::Json | Syntax::Row).then_some(cache);
    let scan = |record: &Record, boundary_policy: BoundaryPolicy| {
        let walk =
            Walk::default().with_boundary_policy(boundary_policy).with_inflate_limit(MAX_INFLATION * record.text.len());
        let edits = SecretScanner::new(policy, cache).scan_value(&walk.create_record_root(record), b"");
        (edits.unwrap_or_else(|_| vec![create_mask(0..record.text.len())]), walk.ambiguity.get())
    };
    let furthest = BoundaryPolicy::AMBIGUOUS_SPACES.with_boundary(Boundary::Furthest);
    let (mut edits, ambiguity) = scan(record, furthest);
    let mut is_ambiguous = false;
    match ambiguity.filter(|_| record.syntax == Syntax::ListLine) {
        Some(Ambiguity::Space) => {
            let (text_edits, _) = scan(record, BoundaryPolicy::TEXT.with_boundary(Boundary::Furthest));
            is_ambiguous = text_edits != edits;
            edits.extend(text_edits);
        }
        Some(Ambiguity::Delimiter(_)) => {
            edits.extend(scan(record, BoundaryPolicy::TEXT.with_boundary(Boundary::Nearest)).0)
        }
        _ => {}
    }
    for alternative in record.iter_alternatives().map(|(alternative, _)| alternative).chain(plain_text) {
        edits.extend(scan(&alternative, furthest).0);
    }
    edits.extend(mask_shifted_cells(record, policy));
    (edits, is_ambiguous)
}

/// Masks each cell of a malformed row that may belong to a secret column.
fn mask_shifted_cells(record: &Record, policy: &RedactionPolicy) -> Vec<Edit> {
    let Format::Table { table, .. } = record.format else { return Vec::new() };
    let is_unparsed = record.error == Some(RecordError::UnterminatedRow);
    let is_secret = |title: &[u8]| policy.is_secret_key(title);
    table.find_shifted_cells(record.text, is_unparsed, is_secret).into_iter().map(create_mask).collect()
}
