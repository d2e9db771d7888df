//! The request that a curl or wget command would send.

use std::{
    collections::{HashMap, HashSet},
    mem,
    ops::Range,
    sync::Arc,
};

use memchr::{memchr, memchr2_iter};

use super::{
    RequestParser,
    arguments::{Argument, Arguments, OtherToken},
    curl_field::CurlField,
    effects::{DataDestination, find_destinations, find_headers, is_multipart, is_post_data},
    flags::{self, FlagRole},
    joined::{GLOB_ESCAPING, JoinedArguments},
    keywords::{BODY, METHOD, URL},
};
use crate::{
    codec::class::ByteClass,
    formats::{
        Url,
        plain::TextKind,
        shell::lexer::{Dialect, Lexer},
    },
    layer::{
        Child, ChildKind, ChildVisitor, Edit, EditError, Escaping, KindFilter, MappedText, NewValue, replace_value,
        splice,
    },
    text::Limit,
};

const MAX_WORDS: usize = 100_000;

pub(crate) struct Curl;

impl Curl {
    /// Maps the long name of each known flag in `command` to the flag as written, such as `-H`.
    pub fn collect_flags(command: &[u8]) -> HashMap<&'static str, String> {
        let is_command = flags::find_program_flags(get_program(command)).is_some();
        let arguments = if is_command { Arguments::parse(command).items } else { Vec::new() };
        arguments.into_iter().map(|argument| (argument.name, argument.flag.escape_ascii().to_string())).collect()
    }

    pub fn expands_globs(part: &Child) -> bool {
        part.kind == ChildKind::Keyword(&URL)
            && part.mapped_text.is_some()
            && matches!(part.escaping, Escaping::Escapes(_))
    }

    /// Returns the spans of globs such as `[1-3]` and `{a,b}` in the raw `url`.
    pub fn find_globs(url: &[u8]) -> impl Iterator<Item = Range<usize>> {
        memchr2_iter(b'[', b'{', url).filter(|&start| !url[..start].ends_with(b"\\")).filter_map(|start| {
            let content = &url[start + 1..url.len().min(start + 256)];
            let len = memchr(url[start] + 2, content)?;
            let is_glob = url[start] == b'{' && len > 0 || content[..len].contains(&b'-');
            is_glob.then_some(start..start + len + 2)
        })
    }
}

fn get_program(command: &[u8]) -> &[u8] {
    &command[..b" \t".find_from(command, 0)]
}

fn make_implied_part(kind: ChildKind, implied_key: &'static str, value: &str) -> Child {
    Child { decoded: Some(value.into()), ..Child::new(kind, 0..0, Escaping::Plain) }.with_implied_key(implied_key)
}

fn find_method(arguments: &Arguments) -> Child {
    let kind = ChildKind::Keyword(&METHOD);
    match arguments.items.iter().rfind(|argument| argument.role == FlagRole::Method) {
        Some(argument) => argument.to_child(kind),
        None if arguments.has_role(FlagRole::Head) => make_implied_part(kind, "", "HEAD"),
        None if arguments.has_role(FlagRole::Upload) => make_implied_part(kind, "", "PUT"),
        None if is_multipart(arguments)
            || !arguments.has_role(FlagRole::Get) && arguments.items.iter().any(is_post_data) =>
        {
            make_implied_part(kind, "", "POST")
        }
        None => make_implied_part(kind, "", "GET"),
    }
}

/// Returns the index of the argument that contains `part`.
fn find_argument(arguments: &Arguments, part: &Child) -> Result<usize, EditError> {
    let end = part.map_span(part.value.clone()).end;
    let index = arguments.items.partition_point(|argument| argument.removal_span.end < end);
    if index < arguments.items.len() { Ok(index) } else { Err(EditError::Invalid("this flag cannot be changed")) }
}

/// Returns the argument that makes the program in `command` send the header `name` with `value`.
fn format_header(command: &[u8], name: &[u8], value: &[u8]) -> Vec<u8> {
    let is_wget = flags::is_wget(get_program(command));
    let separator: &[u8] = if value.is_empty() && !is_wget { b";" } else { b": " };
    [name, separator, value].concat()
}

fn make_flag(argument: &Argument) -> Child {
    let child = argument.to_child(ChildKind::Flag).with_implied_key(argument.name);
    let end = argument.value.end;
    if argument.role.takes_value() {
        return child;
    }
    // An unknown flag has a value only after `=`.
    let equals_offset = b"=".find_in_range(argument.word.text(), argument.value.clone());
    Child { key: argument.value.start..equals_offset, value: end.min(equals_offset + 1)..end, ..child }
}

impl RequestParser for Curl {
    fn visit_parts(&self, command: &[u8], kinds: KindFilter, visit: &mut ChildVisitor) -> Result<(), Limit> {
        // A parsed word takes hundreds of bytes, so millions of words would exceed the memory limit.
        if command.len() > MAX_WORDS && Lexer::new(command, 0, Dialect::detect(command)).nth(MAX_WORDS).is_some() {
            return Err(Limit::Words);
        }
        let arguments = Arguments::parse(command);
        if kinds.includes_keyword(&METHOD) {
            visit(&find_method(&arguments))?;
        }
        let destinations = find_destinations(&arguments);
        let collect_data = |destination| {
            let pairs =
                arguments.items.iter().zip(&destinations).filter(|(_, candidate)| **candidate == Some(destination));
            pairs.map(|(argument, _)| argument.clone()).collect::<Vec<_>>()
        };
        let mut query = collect_data(DataDestination::Query);
        let mut body = if kinds.includes_keyword(&BODY) { collect_data(DataDestination::Body) } else { Vec::new() };
        let has_query_data = !query.is_empty();
        let needs_flags = kinds.includes_headers() || kinds.includes(ChildKind::Flag);
        let (headers, header_names) = if needs_flags { find_headers(&arguments, command) } else { Default::default() };
        let escaping =
            if arguments.has_role(FlagRole::NoGlobs) || arguments.is_wget { Escaping::Plain } else { GLOB_ESCAPING };

        let mut headers = headers.into_iter();
        for (argument, destination) in arguments.items.iter().zip(&destinations) {
            match (argument.role, headers.next().flatten(), destination) {
                (_, Some(header), _) => visit(&header)?,
                (FlagRole::Url, ..) if kinds.includes_keyword(&URL) => {
                    let url = JoinedArguments::from_url(argument, mem::take(&mut query), arguments.dialect);
                    let url = Child::from_mapped_text(ChildKind::Keyword(&URL), Arc::new(url));
                    visit(&Child { escaping, layer: Some(&Url), ..url })?;
                }
                (FlagRole::Url | FlagRole::Method, ..) => {}
                (FlagRole::Get, ..) if has_query_data => {}
                (.., None) if needs_flags => visit(&make_flag(argument))?,
                (.., Some(DataDestination::Body)) if !body.is_empty() => {
                    let body = JoinedArguments::from_body(mem::take(&mut body), arguments.dialect);
                    visit(&Child::from_mapped_text(ChildKind::Keyword(&BODY), Arc::new(body)))?;
                }
                _ => {}
            }
        }
        if !needs_flags {
            return Ok(());
        }
        let implied_headers: &[_] = if arguments.has_role(FlagRole::Json) {
            &[("Content-Type", "application/json"), ("Accept", "application/json")]
        } else if is_multipart(&arguments) {
            &[("Content-Type", "multipart/form-data")]
        } else {
            &[]
        };
        for (name, value) in implied_headers {
            if !header_names.contains(name.to_ascii_lowercase().as_bytes()) {
                visit(&make_implied_part(ChildKind::Header, name, value))?;
            }
        }
        // `redact` must also visit the text that curl ignores.
        for argument in &arguments.items {
            if let Some(field) = CurlField::parse(argument).filter(|field| !field.ignored.is_empty()) {
                let value = argument.value.start + field.ignored.start..argument.value.start + field.ignored.end;
                visit(&Argument { value, ..argument.clone() }.to_child(ChildKind::Unnamed))?;
            }
        }
        arguments.other_tokens.iter().try_for_each(|token| match token {
            OtherToken::Word(child) => visit(child),
            OtherToken::ShellSyntax(span) => visit(&Child::from_region(span.clone(), &TextKind::Line)),
        })
    }

    fn add_header(&self, command: &[u8], name: &[u8], value: &[u8]) -> Result<Edit, EditError> {
        Ok(add_flag(command, FlagRole::Header, &format_header(command, name, value)))
    }

    /// Updates a `Content-Length` that was correct. Commands copied from Safari have this header, which curl sends
    /// unchanged.
    fn add_dependent_edits(&self, command: &[u8], edits: &mut Vec<Edit>) {
        let is_length = |word: &[u8]| word.eq_ignore_ascii_case(b"-length");
        if !command.windows("-length".len()).any(is_length) {
            return;
        }
        let find_lengths = |command: &[u8]| {
            let mut header = None;
            let mut len = None;
            _ = self.visit_parts(command, KindFilter::ALL, &mut |part| {
                let text = part.decode_value(command).into_owned();
                if part.kind == ChildKind::Keyword(&BODY) {
                    len = Some(text.len().to_string().into_bytes());
                } else if part.kind == ChildKind::Header
                    && part.decode_key(command).eq_ignore_ascii_case(b"content-length")
                {
                    header = Some((part.clone(), text));
                }
                Ok(())
            });
            header.zip(len)
        };
        if let Some(((header, declared), old_len)) = find_lengths(command)
            && let Some(((_, new_declared), len)) = find_lengths(&splice(command, edits))
            && declared == old_len
            && declared == new_declared
            && len != old_len
        {
            edits.extend(replace_value(command, &header, NewValue::Text(&len)).unwrap_or_default());
        }
    }

    fn replace_part(&self, command: &[u8], part: &Child, value: NewValue) -> Result<Vec<Edit>, EditError> {
        let new_value = value.bytes();
        match part.kind {
            _ if part.is_flag() => Err(EditError::Invalid("this flag takes no value")),
            ChildKind::Header if part.decoded.is_some() => {
                Ok(vec![self.add_header(command, &part.decode_key(command), new_value)?])
            }
            _ if part.decoded.is_some() => Ok(vec![add_flag(command, FlagRole::Method, new_value)]),
            // The separator depends on whether the value is empty.
            ChildKind::Header if part.value.is_empty() || new_value.is_empty() => {
                if part.has_implied_key() {
                    return Err(EditError::Invalid("with an empty value, this flag sends no header; use remove"));
                }
                let word_end = part.source(command).len();
                part.map_edits(vec![Edit::new(part.key.end..word_end, format_header(command, b"", new_value))])
            }
            _ => replace_value(command, part, value),
        }
    }

    /// A header is removed together with the flags that it overrides, which would otherwise take effect.
    fn remove_parts(&self, command: &[u8], parts: &[Child]) -> Result<Vec<Edit>, EditError> {
        let arguments = Arguments::parse(command);
        let indices: HashSet<_> = parts.iter().map(|part| find_argument(&arguments, part)).collect::<Result<_, _>>()?;
        let headers = parts.iter().filter(|part| part.kind == ChildKind::Header);
        let names: HashSet<_> = headers.map(|header| header.decode_key(command).to_ascii_lowercase()).collect();
        let is_removed = |(index, argument): &(usize, &Argument)| match argument.role {
            FlagRole::NamedHeader(name) if names.contains(name.to_ascii_lowercase().as_bytes()) => true,
            _ => indices.contains(index),
        };
        let removed = arguments.items.iter().enumerate().filter(is_removed);
        Ok(removed.map(|(_, argument)| Edit::removal(argument.removal_span.clone())).collect())
    }
}

/// Returns the edit of `command` that inserts a flag with `role` and `value` after the last flag with that role, or
/// else at the end. The new flag starts a line if the preceding flag does.
fn add_flag(command: &[u8], role: FlagRole, value: &[u8]) -> Edit {
    let Arguments { dialect, items: arguments, .. } = Arguments::parse(command);
    let program = get_program(command);
    let known_flag =
        flags::find_program_flags(program).unwrap_or_default().iter().find(|&&(.., candidate)| candidate == role);
    let flag = match known_flag {
        Some(("", long, _)) => format!("--{long} "),
        Some((short, ..)) => format!("-{short} "),
        None => String::new(),
    };
    let previous = arguments.iter().rfind(|argument| argument.role == role).or(arguments.last());
    let last = previous.map_or(0..program.len(), |argument| argument.removal_span.clone());
    let separator_len = command[last.clone()].iter().take_while(|byte| b" \t\r\n\\^`".contains(byte)).count();
    let separator = &command[last.start..][..separator_len];
    let is_on_own_line = b"\r\n".occurs_in(separator) && separator.last().is_some_and(u8::is_ascii_whitespace);
    let separator = if is_on_own_line { separator } else { b" " };
    let value = if role == FlagRole::Method && value.iter().all(u8::is_ascii_alphanumeric) {
        value.to_vec()
    } else {
        dialect.quote_word(value)
    };
    Edit::new(last.end..last.end, [separator, flag.as_bytes(), &value].concat())
}
