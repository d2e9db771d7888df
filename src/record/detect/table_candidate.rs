//! The candidates for a table, one for each delimiter.

use super::detector::{Detector, FormatCandidate, Score, select_best_format};
use crate::{
    formats::{
        list,
        table::{DELIMITERS, Row, Table},
    },
    record::{
        format::{Format, FormatOverride},
        sample::IncompleteInput,
    },
    uri::keys,
};

/// A header that could also be prose or code is checked against this many rows.
const CONFIRMING_ROWS: usize = 8;

/// Competing delimiters are compared on this many rows.
const SCORED_ROWS: usize = 32;

/// A table that starts at the current line, and the matching rows that precede that line.
struct TableCandidate<'a> {
    table: Table,
    /// The rows directly above the current line that have its column count, nearest first.
    rows_above: Vec<Row<'a>>,
}

impl<'a> Detector<'a> {
    fn is_table_forced(&self) -> bool {
        self.hints.format_override == Some(FormatOverride::Table)
    }

    /// The current row, and the offset after it.
    fn read_current_row(&self, delimiter: u8) -> Result<(Row<'a>, usize), IncompleteInput> {
        let mut offset = self.reader.offset;
        let row = self.sample.read_row(&mut offset, delimiter)?.ok_or(IncompleteInput)?;
        Ok((row, offset))
    }

    pub(super) fn score_tables(&self) -> Result<Vec<FormatCandidate>, IncompleteInput> {
        let mut proposals = Vec::new();
        for delimiter in DELIMITERS {
            proposals.extend(self.find_table_candidate(delimiter)?);
        }
        self.score_table_candidates(proposals)
    }

    fn score_table_candidates(&self, proposals: Vec<TableCandidate>) -> Result<Vec<FormatCandidate>, IncompleteInput> {
        // A single candidate needs no score, so a pipe need not wait for more rows.
        let row_count = if proposals.len() > 1 { SCORED_ROWS } else { 0 };
        let score_proposal = |TableCandidate { table, rows_above }: TableCandidate| {
            let rows = self.sample.read_rows(self.reader.offset, table.delimiter, row_count)?;
            let top_rows = rows_above.iter().rev().chain(&rows).take(2);
            let score = Score {
                has_header: table.has_header(),
                matching_lines: rows_above.len()
                    + rows.iter().filter(|row| table.matches_column_count(row)).map(Row::count_lines).sum::<usize>(),
                recognized_cells: top_rows.map(Row::count_recognized_cells).sum(),
                is_unspaced: rows.first().is_some_and(|row| !row.is_spaced()),
                is_tab_delimited: table.delimiter == b'\t',
            };
            Ok(FormatCandidate { format: Format::from_table(table), score })
        };
        proposals.into_iter().map(score_proposal).collect()
    }

    fn find_table_candidate(&self, delimiter: u8) -> Result<Option<TableCandidate<'a>>, IncompleteInput> {
        let (row, next_offset) = self.read_current_row(delimiter)?;
        if row.cells.len() < 2 || row.splits_entity() {
            return Ok(None);
        }
        let parse_row = |text: &&'a [u8]| Row::parse(text, delimiter);
        let rows_above: Vec<_> = self
            .previous_records
            .iter()
            .rev()
            .map(parse_row)
            .take_while(|above| row.matches_column_count(above))
            .collect();
        let is_under_names = rows_above.last().is_some_and(|top| top.has_only_names() && top.is_header_of(&row));
        let has_url = row.has_url() || is_under_names && row.contains_url();
        let table = if self.is_confirmed_header(&row, &rows_above, next_offset)? {
            Table::with_header(&row, self.sample.read_rows(next_offset, delimiter, 1)?.first())
        } else if !has_url && !self.is_table_forced() {
            return Ok(None);
        } else if let Some(header) = self.find_top_header(&row) {
            Table::with_header(&header, Some(&row))
        } else if !self.has_matching_neighbors(&row, &rows_above, next_offset)? {
            return Ok(None);
        } else if let Some(header) = rows_above.last().filter(|top| top.is_header_of(&row)) {
            Table::with_header(header, Some(&row))
        } else if self.is_table_forced() || !row.is_bordered() {
            Table::without_header(&row)
        } else {
            return Ok(None);
        };
        Ok(Some(TableCandidate { table, rows_above }))
    }

    /// The first line of the input, if it is the header of `row` and every line between them is a row.
    fn find_top_header(&self, row: &Row) -> Option<Row<'a>> {
        let parse_row = |text: &&'a [u8]| Row::parse(text, row.delimiter);
        let mut rows = self.previous_records.iter().map(parse_row).filter(|above| !above.is_blank());
        let top = rows.next().filter(|top| top.cells.len() > 1 && top.is_header_of(row))?;
        let is_same_width = row.matches_column_count(&top);
        if !is_same_width && row.cells.len() > top.cells.len() {
            // The line may be the heading of a list whose URLs contain the delimiter.
            return None;
        }
        // If the first line has another column count, a preceding line that matches `row` is the header.
        rows.all(|above| above.cells.len() > 1 && (is_same_width || !row.matches_column_count(&above))).then_some(top)
    }

    /// Whether `row`, below `rows_above`, is a header with a known title, and the rows from `next_offset` on confirm
    /// that header.
    fn is_confirmed_header(&self, row: &Row, rows_above: &[Row], next_offset: usize) -> Result<bool, IncompleteInput> {
        let is_candidate = match rows_above {
            [] => row.has_known_title() || self.is_table_forced(),
            [above] if row.is_second_header_under(above) => true,
            // A spreadsheet pads the title rows of a report with empty cells.
            _ => row.has_known_title() && rows_above.iter().any(Row::is_padding),
        };
        let is_plain = row.delimiter != b'\t' && !row.is_spaced() && row.has_only_names();
        let is_indented_code = matches!(row.text, [b' ' | b'\t', ..]) && !self.is_at_first_record() && !is_plain;
        if !is_candidate || is_indented_code || !row.is_header() {
            return Ok(false);
        }
        let first_rows = self.sample.read_rows(next_offset, row.delimiter, 1)?;
        let Some(first_row) = first_rows.first().filter(|first_row| first_row.cells.len() > 1) else {
            // Only an unambiguous header is confirmed by a row of one cell. `token,abc` may be a pair.
            let is_unambiguous = !row.is_spaced() && row.has_only_names() && !keys::is_secret_key(&row.cells[0]);
            return Ok(!first_rows.is_empty() && self.is_at_first_record() && is_unambiguous && row.has_known_title());
        };
        if row.is_spaced() && !row.is_bordered() && first_row.cells[0] == row.cells[0] {
            // The lines of a log share a prefix, such as `web | `.
            return Ok(false);
        }
        if !row.is_spaced()
            && (row.has_known_title() && self.is_at_first_record() || first_row.matches_column_count(row))
        {
            return Ok(true);
        }
        let rows = self.sample.read_rows(next_offset, row.delimiter, CONFIRMING_ROWS)?;
        if row.is_spaced() && !self.is_at_first_record() {
            // In a long text, two lines may have the same number of commas by coincidence.
            return Ok(rows.iter().all(|below| below.matches_column_count(row) && !below.is_sentence()));
        }
        let is_row = |below: &&Row| below.matches_column_count(row) || below.cells.len() > 1 && !below.is_sentence();
        Ok(2 * rows.iter().filter(is_row).count() > rows.len())
    }

    /// Whether an adjacent row has the column count of `row`, and at least 75% of `rows_above` and the rows from
    /// `next_offset` on have that count.
    fn has_matching_neighbors(
        &self,
        row: &Row,
        rows_above: &[Row],
        next_offset: usize,
    ) -> Result<bool, IncompleteInput> {
        let has_header = rows_above.last().is_some_and(|top| top.is_header_of(row));
        // Rows that start with a URL and have no header are a list.
        if !has_header && !self.is_table_forced() && list::starts_with_url(row.text) {
            return Ok(false);
        }
        let is_row =
            |other: &&Row| other.matches_column_count(row) && (has_header || other.has_url() || !other.is_prose());
        let above_count = rows_above.iter().filter(is_row).count();
        let next_rows = self.sample.read_rows(next_offset, row.delimiter, 1)?;
        if above_count == 0 && !next_rows.iter().any(|below| is_row(&below)) {
            return Ok(false);
        }
        let rows_below = self.sample.read_rows(next_offset, row.delimiter, CONFIRMING_ROWS)?;
        let matching_count = 1 + above_count + rows_below.iter().filter(is_row).count();
        Ok(4 * matching_count >= 3 * (1 + above_count + rows_below.len()))
    }

    /// Whether the current line belongs to `table`. Text or another table may follow a blank line.
    pub(super) fn continues_table(&self, table: &Table) -> Result<bool, IncompleteInput> {
        let (row, _) = self.read_current_row(table.delimiter)?;
        Ok(match table.column_count() {
            1 => false,
            _ if self.is_table_forced() => true,
            _ if table.matches_column_count(&row) => !self.is_below_blank_line() || !row.is_sentence(),
            _ if !self.is_below_blank_line() => table.has_header() || row.cells.len() > 1,
            _ => table.has_secret_title && row.cells.len() > 1 && !row.is_spaced(),
        })
    }

    /// The format of a line within `table`, which changes only if the line is the header of another table.
    pub(super) fn choose_format_within_table(&self, table: &Table) -> Result<Format, IncompleteInput> {
        let (row, _) = self.read_current_row(table.delimiter)?;
        let is_replaceable = self.is_below_blank_line() || !table.has_secret_title && !table.has_value_title();
        if !is_replaceable || row.has_url() || table.is_header_row(row.text) {
            return Ok(self.current.clone());
        }
        let mut proposals = Vec::new();
        for delimiter in
            DELIMITERS.into_iter().filter(|&other| other == table.delimiter || !table.matches_column_count(&row))
        {
            proposals.extend(
                self.find_table_candidate(delimiter)?.filter(|proposal| proposal.table.is_header_row(row.text)),
            );
        }
        let Some(mut format) = select_best_format(self.score_table_candidates(proposals)?) else {
            return Ok(self.current.clone());
        };
        // The line may also be a row whose password is `secret`.
        if table.has_secret_title && table.matches_column_count(&row) {
            format.push_alternative(self.current.clone());
        }
        Ok(format)
    }

    /// The format of a line that starts no candidate.
    pub(super) fn choose_fallback_format(&self, line: &'a [u8]) -> Result<Format, IncompleteInput> {
        // A table with a secret column resumes below a subtitle.
        if let Some((_, format @ Format::Table { table, .. })) = self.sections.last()
            && table.has_secret_title
            && table.column_count() > 1
            && table.matches_column_count(&self.read_current_row(table.delimiter)?.0)
            && !Row::parse(line, table.delimiter).is_spaced()
        {
            return Ok(format.clone());
        }
        if !self.is_table_forced() {
            return Ok(Format::TEXT);
        }
        if !self.is_at_first_record() {
            return Ok(self.current.clone());
        }
        let rows = DELIMITERS.map(|delimiter| Row::parse(line, delimiter));
        let widest = rows.iter().max_by_key(|row| row.cells.len()).unwrap_or(&rows[0]);
        let is_header = widest.has_known_title() && widest.is_header();
        Ok(Format::from_table(if is_header { Table::with_header(widest, None) } else { Table::without_header(widest) }))
    }
}
