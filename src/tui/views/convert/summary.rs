//! Summarises the values of the URLs at the cursor.

use jiff::Timestamp;

use crate::{
    convert::convert,
    display::{self, TreeRow},
    formats::{jwt, request::keywords},
    layer::{ChildKind, LayerKind},
    ops::annotations::{self, Annotation},
    record::Syntax,
    text::{MAX_TOTAL_DECODED_LEN, lines},
    tui::{
        state::{MAX_LEN_PER_KEYSTROKE, Session, is_encoded, operations, record_ref::RecordRef},
        views::value_text,
        widgets::prose,
    },
    uri::{Part, is_absolute, request_line, unencoded},
    walk::{Node, Tree, Walk},
};

/// The maximum number of bytes that are displayed of a label or a URL, and of a value, which may take several rows.
const MAX_ROW_LEN: usize = 1024;
const MAX_VALUE_LEN: usize = 16 << 10;
/// The memory limit for decompressed values. Larger values would add input latency, so only Structure shows them.
const MAX_INFLATED_BYTES: usize = 4 << 20;
/// The maximum number of URLs whose values are listed.
const MAX_LINKS: usize = 8;

#[derive(Default)]
pub struct UrlSummary {
    /// Whether the input contains a URL or a JWT, as opposed to text that only resembles a URL component.
    pub has_url: bool,
    pub has_secrets: bool,
    pub is_command: bool,
    /// Whether the input is detected as already encoded while the direction is `Encode`.
    pub is_encoded: bool,
    /// Whether the input is two URLs.
    pub is_pair: bool,
    /// Label and text pairs for the first URL's host and, for a redirector, its destination.
    pub hosts: Vec<(&'static str, String)>,
    pub values: Vec<SummaryRow>,
}

/// One value of a URL. Control characters in `key` and `text` are already sanitized.
pub struct SummaryRow {
    /// `None` for a heading row, which shows the URL that the following rows belong to.
    pub key: Option<String>,
    pub depth: usize,
    /// The value, which may contain LF.
    pub text: String,
    pub has_child_rows: bool,
    pub note: Option<Annotation>,
}

impl UrlSummary {
    /// Summarises the values that a server would parse from `line` after it is encoded in mode `url`.
    pub fn from_typed_url(line: &[u8], session: &Session) -> Self {
        let mut summary = Self { has_url: !line.is_empty(), ..Self::default() };
        if line.len() > MAX_LEN_PER_KEYSTROKE {
            return summary;
        }
        let output = convert(line, session.options()).output;
        let url = &output[request_line::find_url(&output)];
        let walk = Walk::with_charset(session.options().charset);
        if walk.reserve_memory(MAX_TOTAL_DECODED_LEN - MAX_INFLATED_BYTES).is_ok()
            && let Ok(tree) = Tree::from_root(&walk.create_root(url))
        {
            summary.values = list_values(url, &tree, session.settings.now());
            summary.hosts = list_hosts(&tree, &mut summary.values);
            summary.has_secrets = operations::has_secrets(url);
        }
        summary
    }

    /// Summarises `record`. If `record` has no URL, summarises the input's first record that contains a link.
    pub fn from_input(record: Option<RecordRef>, session: &mut Session) -> Self {
        let mut summary = record.map(|record| Self::from_record(&record, session)).unwrap_or_default();
        let (first_record, url_count) = find_first_urls(session);
        if let Some(record) = first_record.filter(|_| !summary.has_url && summary.values.is_empty()) {
            summary = Self::from_record(&record, session);
        }
        let text = session.text().as_bytes();
        let prefix = &text[..text.len().min(MAX_LEN_PER_KEYSTROKE)];
        summary.has_url |= is_absolute(prefix);
        summary.is_pair = summary.has_url && url_count == 2 && text.len() <= MAX_LEN_PER_KEYSTROKE;
        if !session.options().is_decoding() && session.input.decoded_edit().is_none() {
            summary.is_encoded = is_encoded(prefix);
            // An unencoded URL would be parsed incorrectly, and the output encodes it as a single value.
            let first_line = &prefix[lines::find_line_containing(prefix, 0)];
            if !summary.values.is_empty()
                && url_count < 2
                && !summary.is_command
                && !unencoded::find_values(&first_line[request_line::find_url(first_line)], encoding_rs::UTF_8)
                    .is_empty()
            {
                summary.values.clear();
            }
        }
        summary
    }

    fn from_record(record: &RecordRef, session: &Session) -> Self {
        let (text, mut summary) = (session.text().as_bytes(), Self::default());
        if record.span.text.len() > MAX_LEN_PER_KEYSTROKE {
            return summary;
        }
        let walk = Walk::with_charset(session.options().charset);
        let (mut is_within_limits, mut lists) =
            (walk.reserve_memory(MAX_TOTAL_DECODED_LEN - MAX_INFLATED_BYTES).is_ok(), Vec::new());
        record.for_each_tree(&walk, text, |root| {
            if lists.len() == MAX_LINKS {
                return;
            }
            let url = root.text();
            let tree = Tree::from_root(&root.as_root()).inspect_err(|_| is_within_limits = false).unwrap_or_default();
            let is_url = root.kind().is_some_and(|kind| kind != LayerKind::Json)
                && record.span.syntax != Syntax::ListLine
                || is_certainly_url(url, &tree);
            summary.has_url |= is_url;
            // Plain text that is being encoded is not treated as a query just because it contains a `=`.
            let mut values = if is_url || session.options().is_decoding() {
                list_values(url, &tree, session.settings.now())
            } else {
                vec![]
            };
            if !values.is_empty() {
                if lists.is_empty() {
                    summary.hosts = list_hosts(&tree, &mut values);
                }
                lists.push((
                    SummaryRow { key: None, depth: 0, text: truncate_value(url), has_child_rows: true, note: None },
                    values,
                ));
            }
        });
        summary.is_command = record.span.syntax == Syntax::Command;
        let has_several = lists.len() > 1;
        for (heading, values) in lists {
            summary.values.extend(has_several.then_some(heading));
            summary.values.extend(values);
        }
        summary.has_secrets = summary.has_url
            && is_within_limits
            && !session.input.editor().is_read_only()
            && operations::has_secrets(record.record(text).text);
        summary
    }
}

/// Returns the first record that has a link, and the number of URLs at the input's start. Counting stops at 3.
fn find_first_urls(session: &mut Session) -> (Option<RecordRef>, usize) {
    let mut first_record = None;
    let mut url_count = 0;
    let mut offset = 0;
    while offset < session.text().len().min(MAX_LEN_PER_KEYSTROKE) && url_count < 3 {
        let record = session.find_record(offset).filter(|record| record.span.text.start == offset);
        let text = session.text().as_bytes();
        let Some(record) = record else {
            offset = lines::find_line_at(text, offset).map_or(text.len(), |line| line.end);
            continue;
        };
        offset = record.span.end;
        if record.span.text.len() <= MAX_LEN_PER_KEYSTROKE {
            record.for_each_tree(&Walk::default(), text, |value| {
                url_count += usize::from(value.kind() == Some(LayerKind::Request) || is_absolute(value.text()));
                first_record.get_or_insert_with(|| record.clone());
            });
        }
    }
    (first_record, url_count)
}

/// Returns the host and, for a redirector, its destination. The host's own row is then removed from `values`.
fn list_hosts(tree: &Tree, values: &mut Vec<SummaryRow>) -> Vec<(&'static str, String)> {
    let is_host = |node: &&Node| node.step.kind == ChildKind::Part(Part::Host) && node.parent.is_none();
    let Some(host) = tree.nodes.iter().find(is_host).map(|host| truncate_value(&host.value)) else { return Vec::new() };
    let Some(index) = values.iter().position(|value| value.note.is_some() && value.text == host) else {
        return vec![("host", host)];
    };
    let Some(Annotation::Destination(destination)) = &values[index].note else { return Vec::new() };
    let destination = truncate_value(destination.as_bytes());
    values.remove(index);
    vec![("host", host), ("leads to", destination)]
}

fn is_certainly_url(url: &[u8], tree: &Tree) -> bool {
    is_absolute(url)
        || jwt::is_token(url)
        || tree.nodes.iter().any(|node| node.step.kind == ChildKind::Part(Part::Scheme) && node.parent.is_some())
}

/// Returns the parameters and the values nested in them. Redundant rows are omitted unless they have a note: a URL's own
/// parts, and encoded JSON whose members are listed anyway.
fn list_values(url: &[u8], tree: &Tree, now: Timestamp) -> Vec<SummaryRow> {
    let mut notes = annotations::annotate_tree(url, tree, now);
    let mut values = Vec::new();
    let mut depths_above: Vec<usize> = Vec::new();
    for row in display::iter_informative_rows(tree, &notes) {
        let TreeRow { index, depth, has_child_rows, .. } = row;
        depths_above.retain(|&above| above < depth);
        let note = notes[index].take();
        let is_redundant = match tree.nodes[index].step.kind {
            ChildKind::Part(_) | ChildKind::Segment(_) => true,
            name if keywords::is_request_child(name) => false,
            ChildKind::Keyword(word) => has_child_rows || word.step == "signature",
            _ => false,
        };
        if note.is_some() || !is_redundant {
            // A server never receives the parameters in a fragment, so they must not look like those in the query.
            let prefix = if tree.nodes[index].step.kind == ChildKind::Parameter(Part::Fragment) { "#" } else { "" };
            let key = Some(format!("{prefix}{}", truncate_value(row.label.as_bytes())));
            let text = value_text::format_value(tree, &row, MAX_VALUE_LEN);
            values.push(SummaryRow { key, depth: depths_above.len(), text, has_child_rows, note });
            depths_above.push(depth);
        }
    }
    values
}

fn truncate_value(text: &[u8]) -> String {
    prose::sanitize_prefix(text, MAX_ROW_LEN)
}
