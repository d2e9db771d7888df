//! Masking the lines that belong to a secret key or section: nested values, and values that span several lines.

use memchr::memmem;

use super::line::{Assignment, ConfigLine, is_block_scalar_header};
use crate::{
    codec::class::ByteClass,
    layer::{Edit, Escaping},
    ops::redact::{
        RedactionPolicy, create_mask, labels, pairing,
        value_end::{self, ValueExtent},
    },
    uri::is_key,
};

/// Returns the secret name that is paired with the value at an offset of the line.
type GetSecretName<'a> = dyn Fn(usize) -> Option<&'a [u8]> + 'a;

#[derive(Default)]
pub(super) struct BlockMasker {
    is_in_secret_section: bool,
    block: Option<SecretBlock>,
    /// The delimiter of a secret string that is still open. It takes precedence over `block`.
    open_quote: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
struct SecretBlock {
    kind: BlockKind,
    /// The column of the key that opened the block.
    column: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockKind {
    /// Nested keys with values, or list items.
    Children,
    /// YAML's `|` and `>`.
    BlockScalar,
    /// The indented remainder of an unquoted value.
    Wrapped,
    /// The line after a backslash that ends an unquoted value.
    Continuation,
    Brackets {
        depth: usize,
    },
    /// The list item after a secret flag.
    FlagValue,
    /// A part of a multipart form, before and after its blank line.
    PartHeaders,
    PartBody,
    PrivateKey,
}

impl BlockMasker {
    pub fn is_idle(&self) -> bool {
        !self.is_in_secret_section && self.block.is_none() && self.open_quote.is_none()
    }

    /// Whether `text` continues a secret string.
    pub fn is_in_string(&self, text: &[u8]) -> bool {
        let is_in_block_scalar =
            |block: SecretBlock| block.kind == BlockKind::BlockScalar && ConfigLine::new(text).column > block.column;
        self.open_quote.is_some() || self.block.is_some_and(is_in_block_scalar)
    }

    /// Whether the document `json` is nested in the open block. Closes the block otherwise.
    pub fn contains_json(&mut self, json: &[u8]) -> bool {
        let is_nested = |block: &SecretBlock| {
            ConfigLine::new(json).column > block.column || matches!(block.kind, BlockKind::Brackets { .. })
        };
        self.block = self.block.filter(is_nested);
        self.block.is_some()
    }

    /// Returns the masks for the line `text` that result from its key or from earlier lines.
    pub fn mask_line<'a>(
        &mut self,
        text: &[u8],
        get_secret_name: &GetSecretName<'a>,
        policy: &RedactionPolicy,
    ) -> Vec<Edit> {
        let line = ConfigLine::new(text);
        let mut edits = Vec::new();
        if let Some(quote) = self.open_quote.take() {
            self.continue_string(&line, quote, &mut edits);
        } else if !self.continue_block(&line, policy, &mut edits) {
            let kind = self.open_block(&line, get_secret_name, policy, &mut edits);
            self.block = kind.map(|kind| SecretBlock { kind, column: line.column });
            if self.is_idle() {
                self.open_quote = find_open_variable_quote(line.text, policy);
            }
        }
        edits
    }

    fn continue_string(&mut self, line: &ConfigLine, quote: Vec<u8>, edits: &mut Vec<Edit>) {
        let start = line.text.len() - line.text.trim_ascii_start().len();
        let closing_offset = value_end::find_closing_quote(line.text, start, &quote);
        edits.push(create_mask(start..closing_offset.unwrap_or(line.text.len())));
        if closing_offset.is_none() {
            self.open_quote = Some(quote);
        }
    }

    /// Masks `line` and returns true if `line` belongs to the open block.
    fn continue_block(&mut self, line: &ConfigLine, policy: &RedactionPolicy, edits: &mut Vec<Edit>) -> bool {
        let Some(SecretBlock { kind, column }) = &mut self.block else { return false };
        let content = line.content();
        let whole_mask = || create_mask(line.column..line.text.len());
        // A shell trace starts its lines with `+ `, which is not indentation.
        let is_nested = line.column > *column && !(line.text.starts_with(b"+ ") && *column == 0);
        let is_unindented_item = matches!(line.text, [b'"' | b'\'' | b'{', ..]);
        match *kind {
            BlockKind::PartHeaders if content.is_empty() => *kind = BlockKind::PartBody,
            BlockKind::PartHeaders => return content.starts_with(b"Content-"),
            BlockKind::Continuation => {
                edits.push(whole_mask());
                self.block.take_if(|_| !content.ends_with(b"\\"));
            }
            _ if content.is_empty() => {}
            BlockKind::PartBody | BlockKind::PrivateKey if content.starts_with(b"--") => return false,
            BlockKind::PrivateKey if content.contains(&b' ') => return content.contains(&b':'),
            BlockKind::PartBody | BlockKind::PrivateKey => edits.push(whole_mask()),
            BlockKind::FlagValue => {
                if line.is_list_item() && !content.starts_with(b"--") {
                    edits.extend(value_end::mask_value(line.text, line.column, ValueExtent::Phrase));
                }
                return false;
            }
            BlockKind::Brackets { depth } if is_nested || is_unindented_item || b"]})".contains(&content[0]) => {
                match value_end::mask_bracket_contents(line.text, line.column, depth, edits) {
                    0 => self.block = None,
                    depth => *kind = BlockKind::Brackets { depth },
                }
            }
            BlockKind::BlockScalar if is_nested => edits.push(whole_mask()),
            _ if content.starts_with(b"#") || content == b"-" => {}
            _ if !is_nested => return false,
            BlockKind::Wrapped if line.is_list_item() || line.parse_assignment().is_some() => return false,
            BlockKind::Wrapped if !matches!(content, [b'"' | b'\'', ..]) => edits.push(whole_mask()),
            _ => self.mask_child(line, policy, edits),
        }
        true
    }

    /// Masks the value of a line that is nested under a secret key.
    fn mask_child(&mut self, line: &ConfigLine, policy: &RedactionPolicy, edits: &mut Vec<Edit>) {
        let assignment = line.parse_assignment().filter(|_| !matches!(line.content(), [b'{' | b'[', ..]));
        let Some(Assignment { key, value_start }) = assignment else {
            return self.mask_line_value(line, line.column, edits);
        };
        let (before, value) = line.text.split_at(value_start);
        let is_base64_padding = before.ends_with(b"=") && matches!(value, [] | [b'=']);
        if is_base64_padding {
            edits.push(create_mask(line.column..line.text.len()));
        } else if is_secret_child(key, policy) {
            self.mask_line_value(line, value_start, edits);
        }
    }

    /// Masks the value from `start` to the end of `line`, and sets `open_quote` if the value is an unclosed string.
    fn mask_line_value(&mut self, line: &ConfigLine, start: usize, edits: &mut Vec<Edit>) {
        if !is_block_scalar_header(&line.text[start..]) {
            edits.extend(value_end::mask_value(line.text, start, ValueExtent::RestOfLine));
            self.open_quote = value_end::find_open_quote(line.text, start);
        }
    }

    /// Returns the kind of block that `line` opens, and masks the value in `line` if it is secret.
    fn open_block<'a>(
        &mut self,
        line: &ConfigLine,
        get_secret_name: &GetSecretName<'a>,
        policy: &RedactionPolicy,
        edits: &mut Vec<Edit>,
    ) -> Option<BlockKind> {
        if let Some(section) = line.parse_section() {
            // The quoted part of git's `[branch "fix-token"]` is a user's label, and not a key.
            let path =
                section.split(|&byte| byte == b'"').find(|part| !part.is_empty()).filter(|part| part.ends_with(b" "));
            let mut keys = path.unwrap_or(section).split(|&byte| byte == b'.');
            self.is_in_secret_section = keys.any(|key| policy.is_secret_key(key));
            return None;
        }
        if let Some(kind) = detect_keyless_block(line, policy) {
            return Some(kind);
        }
        let Assignment { key, value_start } = line.parse_assignment().or_else(|| self.parse_section_entry(line))?;
        let paired_name = get_secret_name(value_start);
        let has_secret_parent = self.is_in_secret_section && is_secret_child(key, policy);
        // `stringData` is the map of plain values in a Kubernetes Secret.
        if !has_secret_parent && paired_name.is_none() && !policy.is_secret_key(key) && key != b"stringData" {
            return None;
        }
        if has_secret_parent
            || !labels::is_header(paired_name.unwrap_or(key)) && is_only_assignment(line, key, value_start)
        {
            self.mask_line_value(line, value_start, edits);
        } else {
            self.open_quote = value_end::find_open_quote(line.text, value_start);
        }
        // A key of several words may be a declaration in source code, whose indented lines are not part of a value.
        let may_be_code = !has_secret_parent && key.contains(&b' ') && line.text[..value_start].ends_with(b"= ");
        detect_value_block(line, value_start).filter(|kind| *kind != BlockKind::Wrapped || !may_be_code)
    }

    /// In a secret section, any text before `=` or `: ` is a key.
    fn parse_section_entry<'a>(&self, line: &ConfigLine<'a>) -> Option<Assignment<'a>> {
        if !self.is_in_secret_section || line.is_comment() {
            return None;
        }
        let (key, rest) = line.content().split_at(b"=:".find_from(line.content(), 0));
        let value = rest.strip_prefix(b"=").or(rest.strip_prefix(b": "))?.trim_ascii_start();
        Some(Assignment { key: key.trim_ascii(), value_start: line.text.len() - value.len() })
    }
}

fn is_secret_child(key: &[u8], policy: &RedactionPolicy) -> bool {
    !labels::is_description(key) && !policy.is_kept_key(key)
}

/// Whether the value at `value_start` extends to the end of `line`, unlike a value in a command or a log entry.
fn is_only_assignment(line: &ConfigLine, key: &[u8], value_start: usize) -> bool {
    let (before, value) = line.text.split_at(value_start);
    if matches!(line.content(), [b'{' | b'[' | b'"' | b'\'', ..]) {
        return false;
    }
    let is_variable = !key.iter().any(u8::is_ascii_lowercase) && !b" \t;".occurs_in(value);
    before.ends_with(b" ") || is_variable
}

/// Returns the opening quote of a secret variable that continues after `line`, as in `docker run -e TOKEN="a`.
fn find_open_variable_quote(line: &[u8], policy: &RedactionPolicy) -> Option<Vec<u8>> {
    let mut offset = 0;
    loop {
        offset = b"\"'".find_from(line, offset);
        let string = value_end::parse_string(line, offset)?;
        if string.end == string.content.end {
            let key = line[..offset].strip_suffix(b"=")?.rsplit(u8::is_ascii_whitespace).next()?;
            return value_end::find_open_quote(line, offset).filter(|_| is_key(key) && policy.is_secret_key(key));
        }
        offset = string.end;
    }
}

/// Detects a private key, a secret flag in a list, or a secret part of a multipart form.
fn detect_keyless_block(line: &ConfigLine, policy: &RedactionPolicy) -> Option<BlockKind> {
    let content = line.content();
    if content.starts_with(b"-----BEGIN") || content.ends_with(b"-----") {
        let label = &content[memmem::rfind(content, b"-----BEGIN")?..];
        let is_open = memmem::find(label, b"PRIVATE KEY").is_some() && memmem::find(label, b"-----END").is_none();
        return is_open.then_some(BlockKind::PrivateKey);
    }
    if line.is_list_item() && content.starts_with(b"--") && is_key(content) {
        return policy.is_secret_key(content).then_some(BlockKind::FlagValue);
    }
    let parameters = content.strip_prefix(b"Content-Disposition")?;
    let name_start = memmem::find(parameters, b" name=")? + " name=".len();
    let name = Escaping::Percent.decode(&parameters[value_end::find_span(parameters, name_start, ValueExtent::Word)]);
    (pairing::is_secret_name(&name) && !policy.is_kept_key(&name)).then_some(BlockKind::PartHeaders)
}

/// Returns the kind of block in which the secret value at `value_start` continues.
fn detect_value_block(line: &ConfigLine, value_start: usize) -> Option<BlockKind> {
    let value = &line.text[value_start..];
    Some(match value {
        _ if is_block_scalar_header(value) => BlockKind::BlockScalar,
        [] | [b'#', ..] | [b'\\'] => BlockKind::Children,
        // A YAML anchor or tag may precede the children.
        [b'&' | b'!', ..] if !value.contains(&b' ') && line.text[..value_start].ends_with(b": ") => BlockKind::Children,
        [b'[' | b'{' | b'(', ..] => {
            match value_end::mask_bracket_contents(line.text, value_start, 0, &mut Vec::new()) {
                0 => return None,
                depth => BlockKind::Brackets { depth },
            }
        }
        [.., previous, b'\\'] if !b" \\\"'".contains(previous) => BlockKind::Continuation,
        _ => BlockKind::Wrapped,
    })
}
