//! The candidate for a list of URLs.

use memchr::memmem;

use super::detector::{Detector, FormatCandidate, Score};
use crate::{
    codec::class::ByteClass,
    formats::list::{self, Delimiters, ListLine},
    record::{
        format::{Format, FormatOverride},
        sample::IncompleteInput,
    },
    uri::{heuristics::starts_as_query, is_absolute},
};

/// This many consecutive URL lines confirm a list.
const CONFIRMING_LINES: usize = 8;

pub(super) fn is_comment(line: &[u8]) -> bool {
    line.trim_ascii().starts_with(b"#") && !list::starts_with_url(line)
}

/// Whether `line` is one `key=value` pair, as in a configuration file. An `&` in the query of its value is ignored.
fn is_single_pair(line: &[u8]) -> bool {
    starts_as_query(line) && !b"&".occurs_in(&line[..b"? ".find_from(line, 0)])
}

/// Whether `line` is unambiguously a URL that extends to the end of the line in any format.
fn is_bare_url(line: &[u8]) -> bool {
    let has_certain_end = !b" \t,;|\"<>`".occurs_in(line) && !b".:!?*')]}".occurs_in(&line[line.len() - 1..]);
    has_certain_end && list::detect_url_shape(line, line.len()).is_some() && !is_single_pair(line)
}

impl<'a> Detector<'a> {
    /// The lines before the current line, without blank lines and comments.
    fn iter_previous_entries(&self) -> impl Iterator<Item = &'a [u8]> {
        self.previous_records.iter().map(|line| line.trim_ascii()).filter(|line| !line.is_empty() && !is_comment(line))
    }

    /// Whether `line` continues the current list. Bare URLs alone do not confirm a list for lines of another shape.
    pub(super) fn continues_list(&self, line: &[u8]) -> bool {
        let is_bare_or_heading = |line: &[u8]| is_bare_url(line) || !list::starts_with_url(line);
        let line = line.trim_ascii();
        is_comment(line)
            || list::starts_with_url(line)
                && (is_bare_url(line) || !self.iter_previous_entries().all(is_bare_or_heading))
    }

    pub(super) fn score_list(&self, line: &'a [u8]) -> Result<Option<FormatCandidate>, IncompleteInput> {
        let line = line.trim_ascii();
        if self.hints.format_override == Some(FormatOverride::Table) || !list::starts_with_url(line) {
            return Ok(None);
        }
        let mut entries: Vec<_> = self.iter_previous_entries().collect();
        let heading = entries.first().copied().filter(|first| !list::starts_with_url(first));
        entries.drain(..usize::from(heading.is_some()));
        let is_in_list = matches!(self.current, Format::List { .. });
        if !entries.is_empty() && !is_in_list || heading.is_some_and(|heading| memmem::find(heading, b"://").is_some())
        {
            return Ok(None);
        }
        let create_candidate =
            |line| Some(FormatCandidate { format: Format::List { line, has_layout: false }, score: Score::default() });
        if is_bare_url(line) && (heading.is_none() || is_absolute(line)) {
            return Ok(create_candidate(ListLine::Url));
        }
        let Some(upcoming) = self.read_url_lines()? else { return Ok(None) };
        // Leading bare URLs lower a delimiter's frequency. The cap keeps `CONFIRMING_LINES` rows a majority.
        entries.truncate(CONFIRMING_LINES / 2);
        entries.extend(upcoming);
        let has_section_name = heading.is_some_and(|heading| heading.starts_with(b"["));
        if is_configuration(&entries, has_section_name) {
            return Ok(None);
        }
        Ok(create_candidate(match self.find_shared_delimiters(&entries) {
            Delimiters::NONE => ListLine::Url,
            delimiters => ListLine::UrlOrRow(delimiters),
        }))
    }

    /// The lines from the current line on, or `None` if any of them does not start with a URL.
    fn read_url_lines(&self) -> Result<Option<Vec<&'a [u8]>>, IncompleteInput> {
        let mut offset = self.reader.offset;
        let mut entries = Vec::new();
        // Single pairs do not confirm a format, since any later line may contain two.
        while (entries.len() < CONFIRMING_LINES || entries.iter().copied().all(is_single_pair))
            && let Some(line) = self.sample.read_line(offset)?
        {
            offset = line.end;
            let line = self.sample.text[line.text].trim_ascii();
            if list::starts_with_url(line) {
                entries.push(line);
            } else if !line.is_empty() && !is_comment(line) {
                return Ok(None);
            }
        }
        Ok(Some(entries))
    }

    /// Returns the delimiters that most of `entries` contain. At least two lines must match, or one for a comma in
    /// input that is not an argument.
    fn find_shared_delimiters(&self, entries: &[&[u8]]) -> Delimiters {
        Delimiters::from_predicate(|delimiter| {
            let contains_delimiter =
                |line: &&&[u8]| Delimiters::from_predicate(|other| other == delimiter).find_in(line).is_some();
            let line_count = entries.iter().filter(contains_delimiter).count();
            let min_line_count = if delimiter == b',' && !self.hints.is_argument { 1 } else { 2 };
            line_count >= min_line_count && 2 * line_count > entries.len()
        })
    }
}

/// Whether `entries` are settings: several `key=value` lines, and no form. If `has_section_name`, one line suffices.
fn is_configuration(entries: &[&[u8]], has_section_name: bool) -> bool {
    let pair_count = entries.iter().filter(|line| is_single_pair(line)).count();
    let has_form = entries.iter().any(|line| starts_as_query(line) && !is_single_pair(line));
    !has_form && pair_count + usize::from(has_section_name && pair_count > 0) > 1
}
