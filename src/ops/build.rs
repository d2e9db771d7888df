//! Building a query or a form body from pairs or from JSON.

use crate::{
    Mode,
    convert::{Options, Problem, convert},
    formats::json,
    layer::{Child, ChildKind},
    text::Limit,
    uri::{Part, Parts},
};

#[derive(Debug, thiserror::Error)]
pub(crate) enum BuildError {
    #[error("this JSON is not an object, or is not UTF-8")]
    NotAnObject,
    #[error("{0}")]
    Encoding(Problem),
    #[error("the query is {0}")]
    Limit(#[from] Limit),
}

pub(crate) struct QueryBuilder {
    options: Options,
    encoded: Vec<u8>,
}

impl QueryBuilder {
    /// The query delimiters are escaped in keys and values, regardless of `options.mode`.
    pub fn new(options: Options) -> Self {
        let mode =
            if options.mode.is_whole_url() { Mode::URI.lower_hex(options.mode.is_lower_hex) } else { options.mode };
        Self { options: Options { mode: mode.escaping(b"&=+#%"), ..options }, encoded: Vec::new() }
    }

    /// Adds `pair`, which is `key=value` or only a key.
    pub fn add_pair(&mut self, pair: &[u8]) -> Result<(), BuildError> {
        let mut parts = pair.splitn(2, |&byte| byte == b'=');
        self.add_parameter(parts.next().unwrap_or_default(), parts.next())
    }

    /// Adds the members of the JSON object `text`. A nested object becomes `a[b]`, and `null` a key without a value. An
    /// array repeats its key, or becomes `a[0]` if it has nested containers, whose members would otherwise be
    /// ambiguous.
    pub fn add_object(&mut self, text: &[u8]) -> Result<(), BuildError> {
        if !text.trim_ascii_start().starts_with(b"{") || !json::is_document(text) {
            return Err(BuildError::NotAnObject);
        }
        self.add_json(None, text, 0)
    }

    fn add_json(&mut self, parent_key: Option<&[u8]>, text: &[u8], depth: usize) -> Result<(), BuildError> {
        Limit::check_length_and_depth(text, depth)?;
        let is_container = |child: Child| !json::is_string(&child) && json::has_brackets(&text[child.value]);
        let needs_index = json::iter_children(text, 0).any(is_container);
        for child in json::iter_children(text, 0) {
            let key = match (parent_key, child.kind) {
                (None, _) => child.decode_key(text).into_owned(),
                (Some(parent), ChildKind::Item(index)) if needs_index => {
                    [parent, format!("[{index}]").as_bytes()].concat()
                }
                (Some(parent), ChildKind::Item(_)) => parent.to_vec(),
                (Some(parent), _) => [parent, b"[", &child.decode_key(text), b"]"].concat(),
            };
            self.add_child(&key, text, &child, depth)?;
        }
        Ok(())
    }

    fn add_child(&mut self, key: &[u8], text: &[u8], child: &Child, depth: usize) -> Result<(), BuildError> {
        match &*child.escaping.decode(&text[child.value.clone()]) {
            value if json::is_string(child) => self.add_parameter(key, Some(value)),
            b"null" => self.add_parameter(key, None),
            value @ [b'{' | b'[', ..] => self.add_json(Some(key), value, depth + 1),
            value => self.add_parameter(key, Some(value)),
        }
    }

    fn add_parameter(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<(), BuildError> {
        let encode = |text| {
            let converted = convert(text, self.options);
            converted.error.map_or(Ok(converted.output), |error| Err(BuildError::Encoding(error.problem)))
        };
        let key = encode(key)?;
        let value = value.map(encode).transpose()?;
        Limit::check_length_and_depth(&self.encoded, 0)?;
        if !self.encoded.is_empty() {
            self.encoded.push(b'&');
        }
        self.encoded.extend(key);
        if let Some(value) = value {
            self.encoded.push(b'=');
            self.encoded.extend(value);
        }
        Ok(())
    }

    /// Returns the query, or `base` with the query appended to its parameters.
    pub fn finish(self, base: Option<&[u8]>) -> Vec<u8> {
        let Some(base) = base else { return self.encoded };
        let parts = Parts::of(base);
        let (offset, separator): (_, &[u8]) = match parts.get(Part::Query) {
            _ if self.encoded.is_empty() => (0, b""),
            None => (parts.path().end, b"?"),
            Some(query) if query.is_empty() || base[..query.end].ends_with(b"&") => (query.end, b""),
            Some(query) => (query.end, b"&"),
        };
        [&base[..offset], separator, &self.encoded, &base[offset..]].concat()
    }
}
