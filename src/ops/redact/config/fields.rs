//! The first pass over text: finds the name and value fields, groups them into scopes, and applies the pairing rule.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    line::ConfigLine,
    xml_tag::{PLIST_VALUES, TagKind, XmlTag},
};
use crate::{
    codec::{class::ByteClass, set::UNRESERVED},
    layer::Escaping,
    ops::redact::{
        RedactionPolicy,
        pairing::{self, MAX_NAME_LEN, Pairing, PairingResult},
        pattern_search::compile_regex,
        value_end::{self, ValueExtent},
    },
    text::{find_trimmed_range, lines},
    uri::{
        heuristics::is_one_of,
        keys::{PairKey, PairRole},
    },
};

/// The maximum distance from a value to a later name, in lines and bytes. These limits bound memory and output latency.
const MAX_NAME_DISTANCE_LINES: usize = 1000;
const MAX_NAME_DISTANCE_BYTES: usize = 1 << 20;
/// The maximum number of lines from a `key` field to its value. An unpaired `key` field is masked as a secret.
const MAX_VALUE_DISTANCE_LINES: usize = 8;
const MAX_SCOPE_DEPTH: usize = 64;

/// What the second pass must do at an offset.
pub(super) enum PairResult {
    /// A name of `len` bytes starts here, and is not masked for its key.
    Name { len: usize },
    /// The value of the secret `name` starts here.
    SecretValue { name: Vec<u8>, extent: ValueExtent },
    /// The start tag of a secret name's value is here.
    SecretElement,
}

struct FieldId {
    offset: usize,
    line_index: usize,
    kind: FieldKind,
}

#[derive(Clone, Copy)]
enum FieldKind {
    /// `exempt_len` is `None` if the text must stay masked even when it is paired.
    Name {
        exempt_len: Option<usize>,
    },
    Value(ValueExtent),
    Element,
}

#[derive(PartialEq, Eq)]
enum ScopeKind {
    /// The lines whose keys start in one column.
    Indentation,
    /// The fields within one line of other text.
    Line,
    Brackets,
    /// The children of the element with this name, which is empty if the start tag was not scanned.
    Element(Vec<u8>),
}

struct PairingScope {
    kind: ScopeKind,
    /// The column of the line that opened the scope.
    column: usize,
    pairing: Pairing<FieldId>,
}

#[derive(Default)]
pub(in crate::ops::redact) struct PairScanner {
    scopes: Vec<PairingScope>,
    results: BTreeMap<usize, PairResult>,
    line_index: usize,
    /// Whether the last tag was `</key>`, so that the next element may be its value in a property list.
    follows_key_element: bool,
}

impl PairScanner {
    pub fn is_idle(&self) -> bool {
        self.scopes.iter().all(|scope| scope.pairing.is_empty())
    }

    /// Scans `text`, which starts at `offset`.
    pub fn scan_text(&mut self, text: &[u8], offset: usize, policy: &RedactionPolicy) {
        static PAIR_WORD: LazyLock<Regex> = LazyLock::new(|| compile_regex("(?i:name|key|value|content)"));
        let empty_line = text.is_empty().then_some(0..0);
        for span in lines::iter_lines(text).map(|line| line.text).chain(empty_line) {
            let line = ConfigLine::new(&text[span.clone()]);
            self.line_index += 1;
            self.close_scopes_before(&line, policy);
            if self.is_idle() && !PAIR_WORD.is_match(line.text) {
                self.scopes.clear();
                continue;
            }
            self.scan_line(&line, offset + span.start, policy);
            if let Some(index) = self.scopes.iter().position(|scope| scope.kind == ScopeKind::Line) {
                self.close_scopes(index, policy);
            }
        }
    }

    /// Closes the scopes with a pending field that exceeds a `MAX_NAME_DISTANCE_*` limit, given that the text up to
    /// `end_offset` is scanned.
    pub fn close_expired_scopes(&mut self, end_offset: usize, policy: &RedactionPolicy) {
        let is_expired = |id: &FieldId| {
            self.line_index - id.line_index > MAX_NAME_DISTANCE_LINES
                || end_offset - id.offset > MAX_NAME_DISTANCE_BYTES
        };
        let has_expired_field = |scope: &PairingScope| self.iter_pending_fields(scope).any(is_expired);
        if let Some(index) = self.scopes.iter().position(has_expired_field) {
            self.close_scopes(index, policy);
        }
    }

    /// Returns the offset of the first field whose result depends on later text.
    pub fn find_unresolved_offset(&self) -> Option<usize> {
        self.scopes.iter().flat_map(|scope| self.iter_pending_fields(scope)).map(|id| id.offset).min()
    }

    fn iter_pending_fields<'a>(&'a self, scope: &'a PairingScope) -> impl Iterator<Item = &'a FieldId> {
        let is_pending = |(id, role): &(&FieldId, PairRole)| {
            *role == PairRole::Value || self.line_index - id.line_index < MAX_VALUE_DISTANCE_LINES
        };
        scope.pairing.iter_unresolved_fields().filter(is_pending).map(|(id, _)| id)
    }

    /// Removes the results up to the end of `span`, and returns those within it, with offsets relative to its start.
    pub(super) fn take_results(&mut self, span: Range<usize>) -> BTreeMap<usize, PairResult> {
        let results = self.results.extract_if(..span.end, |_, _| true);
        results.filter_map(|(offset, result)| Some((offset.checked_sub(span.start)?, result))).collect()
    }

    /// Closes the scope at `index` and all scopes inside it.
    pub fn close_scopes(&mut self, index: usize, policy: &RedactionPolicy) {
        for scope in self.scopes.drain(index..) {
            scope.pairing.finish_scope(&mut |id, paired| record_result(&mut self.results, id, paired, policy));
        }
    }

    /// Closes the scopes that end because of the indentation of `line`, or because it starts a section or a list item.
    fn close_scopes_before(&mut self, line: &ConfigLine, policy: &RedactionPolicy) {
        if line.content().is_empty() || line.is_comment() {
            if let Some(scope) = self.scopes.last_mut() {
                scope.pairing.remove_complete_pairs();
            }
            return;
        }
        let starts_section = line.text == b"---" || line.parse_section().is_some();
        let is_closed = |scope: &PairingScope| match scope.kind {
            _ if starts_section => true,
            ScopeKind::Element(_) => false,
            _ => line.column < scope.column || line.column == scope.column && line.is_list_item(),
        };
        if let Some(index) = self.scopes.iter().position(is_closed) {
            self.close_scopes(index, policy);
        }
    }

    fn scan_line(&mut self, line: &ConfigLine, line_offset: usize, policy: &RedactionPolicy) {
        let text = line.text;
        let mut offset = b"<{}():=".find_from(text, line.column);
        // A field that starts its line determines the scope of the fields after it.
        let mut has_leading_field = false;
        while offset < text.len() {
            let mut next_offset = offset + 1;
            match text[offset] {
                b'{' | b'(' => self.open_scope(ScopeKind::Brackets, line.column, Pairing::default(), policy),
                b'}' | b')' => self.close_brackets(offset == line.column, policy),
                b'<' => {
                    if let Some(tag) = XmlTag::parse(text, offset) {
                        self.visit_tag(line, &tag, line_offset, policy);
                        next_offset = tag.span.end;
                    }
                }
                _ => {
                    if let Some(field) = InlineField::parse(text, offset) {
                        let is_leading = field.is_leading(line);
                        has_leading_field |= is_leading;
                        if is_leading || !has_leading_field {
                            self.select_scope(line, is_leading, policy);
                        }
                        let string = value_end::parse_string(text, field.value_start);
                        next_offset = string.map_or(field.value_start, |string| string.end);
                        self.visit_field(text, field, line_offset, policy);
                    }
                }
            }
            offset = b"<{}():=".find_from(text, next_offset);
        }
    }

    fn open_scope(&mut self, kind: ScopeKind, column: usize, pairing: Pairing<FieldId>, policy: &RedactionPolicy) {
        if self.scopes.len() == MAX_SCOPE_DEPTH {
            self.close_scopes(MAX_SCOPE_DEPTH - 1, policy);
        }
        self.scopes.push(PairingScope { kind, column, pairing });
    }

    /// The opening bracket may be on a line that was skipped. Then a bracket that starts its line closes all scopes.
    fn close_brackets(&mut self, starts_line: bool, policy: &RedactionPolicy) {
        let index = self.scopes.iter().rposition(|scope| scope.kind == ScopeKind::Brackets);
        if let Some(index) = index.or(starts_line.then_some(0)) {
            self.close_scopes(index, policy);
        }
    }

    /// Opens or closes scopes so that the next field of `line` belongs to the innermost scope.
    fn select_scope(&mut self, line: &ConfigLine, is_leading: bool, policy: &RedactionPolicy) {
        let is_same_block = |scope: &PairingScope| scope.kind == ScopeKind::Indentation && scope.column == line.column;
        if is_leading && let Some(index) = self.scopes.iter().rposition(is_same_block) {
            return self.close_scopes(index + 1, policy);
        }
        let (kind, pairing) = match self.scopes.last() {
            Some(PairingScope { kind: ScopeKind::Brackets | ScopeKind::Line, .. }) => return,
            _ if !is_leading => (ScopeKind::Line, Pairing::default()),
            Some(parent) if !line.is_list_item() => (ScopeKind::Indentation, parent.pairing.create_nested_pairing()),
            _ => (ScopeKind::Indentation, Pairing::default()),
        };
        self.open_scope(kind, line.column, pairing, policy);
    }

    fn visit_field(&mut self, text: &[u8], field: InlineField, line_offset: usize, policy: &RedactionPolicy) {
        let extent = if field.is_parameter { ValueExtent::Word } else { ValueExtent::Item };
        if field.key.role == PairRole::Value {
            return self.push_field(line_offset + field.value_start, FieldKind::Value(extent), field.key, b"", policy);
        }
        let window = &text[..text.len().min(field.value_start + 2 * MAX_NAME_LEN)];
        let span = value_end::find_span(window, field.value_start, extent);
        let name = Escaping::Percent.decode(&text[span.clone()]);
        let is_in_query = field.is_parameter || text[span.end..].starts_with(b"&");
        let is_exempt = span.len() <= MAX_NAME_LEN && (!is_in_query || pairing::is_parameter_name(&name));
        let kind = FieldKind::Name { exempt_len: is_exempt.then_some(span.len()) };
        self.push_field(line_offset + span.start, kind, field.key, &name, policy);
    }

    fn visit_tag(&mut self, line: &ConfigLine, tag: &XmlTag, line_offset: usize, policy: &RedactionPolicy) {
        let is_plist_value = self.follows_key_element && is_one_of(tag.name, PLIST_VALUES);
        self.follows_key_element = tag.kind == TagKind::End && tag.name == b"key";
        if tag.kind == TagKind::End {
            let is_matching_scope =
                |scope: &PairingScope| matches!(&scope.kind, ScopeKind::Element(name) if name == tag.name);
            return self.close_scopes(self.scopes.iter().rposition(is_matching_scope).unwrap_or(0), policy);
        }
        if let Some(key) = PairKey::parse(if is_plist_value { b"value" } else { tag.name }) {
            match self.scopes.iter().rposition(|scope| matches!(scope.kind, ScopeKind::Element(_))) {
                Some(index) => self.close_scopes(index + 1, policy),
                None => self.open_scope(ScopeKind::Element(Vec::new()), line.column, Pairing::default(), policy),
            }
            if key.role == PairRole::Value {
                self.push_field(line_offset + tag.span.start, FieldKind::Element, key, b"", policy);
            } else {
                let after = &line.text[tag.span.end..];
                let content = after.trim_prefix(b"<![CDATA[");
                let span = find_trimmed_range(&content[..b"<".find_from(content, 0)]);
                let offset = line_offset + line.text.len() - content.len() + span.start;
                let kind = FieldKind::Name { exempt_len: Some(span.len()) };
                self.push_field(offset, kind, key, &content[span], policy);
            }
        }
        if tag.kind == TagKind::Start {
            self.open_scope(ScopeKind::Element(tag.name.to_vec()), line.column, Pairing::default(), policy);
        }
    }

    fn push_field(&mut self, offset: usize, kind: FieldKind, key: PairKey, name: &[u8], policy: &RedactionPolicy) {
        let Some(scope) = self.scopes.last_mut() else { return };
        let id = FieldId { offset, line_index: self.line_index, kind };
        let report = &mut |id: &FieldId, paired: PairingResult| record_result(&mut self.results, id, paired, policy);
        match key.role {
            PairRole::Value => scope.pairing.push_value(id, key, report),
            PairRole::Name | PairRole::Key => scope.pairing.push_name(id, key, name, report),
        }
    }
}

fn record_result(
    results: &mut BTreeMap<usize, PairResult>,
    id: &FieldId,
    paired: PairingResult,
    policy: &RedactionPolicy,
) {
    let result = match (paired, id.kind) {
        (PairingResult::Name, FieldKind::Name { exempt_len: Some(len) }) => PairResult::Name { len },
        (PairingResult::ValueOf(name), _) if !pairing::is_secret_name(name) || policy.is_kept_key(name) => return,
        (PairingResult::ValueOf(name), FieldKind::Value(extent)) => {
            PairResult::SecretValue { name: name.to_vec(), extent }
        }
        (PairingResult::ValueOf(_), FieldKind::Element) => PairResult::SecretElement,
        _ => return,
    };
    results.insert(id.offset, result);
}

/// A name or value field of the form `key: …` or `key=…`.
struct InlineField {
    key: PairKey,
    value_start: usize,
    /// Whether `?` or `&` precedes the key.
    is_parameter: bool,
}

impl InlineField {
    /// Parses the field whose `:` or `=` is at `separator`.
    fn parse(text: &[u8], separator: usize) -> Option<Self> {
        let count_back = |end: usize, limit: usize, is_member: fn(&u8) -> bool| {
            text[..end].iter().rev().take(limit).take_while(|byte| is_member(byte)).count()
        };
        let key_end = separator - count_back(separator, 64, |byte| b" \t\"'\\".contains(byte));
        let key_start =
            key_end - count_back(key_end, MAX_NAME_LEN, |&byte| const { UNRESERVED.with(b"%[]") }.contains(byte));
        let key = PairKey::parse(&Escaping::Percent.decode(&text[key_start..key_end]))?;
        let after = match &text[separator..] {
            [b':', b':' | b'/', ..] | [b'=', b'=', ..] => return None,
            [b':', b'=', after @ ..] | [b'=', b'>', after @ ..] | [_, after @ ..] => after,
            [] => return None,
        };
        let value_start = text.len() - after.trim_ascii_start().len();
        Some(Self { key, value_start, is_parameter: matches!(text[..key_start], [.., b'?' | b'&']) })
    }

    /// Whether the field is at the start of the content of `line`.
    fn is_leading(&self, line: &ConfigLine) -> bool {
        let is_near_start = self.value_start - line.column < 2 * MAX_NAME_LEN;
        let head = ConfigLine { text: &line.text[..self.value_start], column: line.column };
        is_near_start
            && !line.content().starts_with(b"{")
            && head.parse_assignment().is_some_and(|assignment| assignment.value_start == self.value_start)
    }
}
