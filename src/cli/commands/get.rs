//! `get`.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value as JsonValue, map::Entry};

use crate::{
    Charset,
    cli::{
        driver::{AtomicFlag, ErrorOutput, LocatedRecord},
        io::output::{Output, WarningKind, write_json_line},
        selector_args,
        status::{CliError, CliResult, ExitStatus},
    },
    codec::class::ByteClass,
    display::escape_invalid_utf8,
    layer::{Ambiguity, BoundaryPolicy, ChildKind, EditError, KeyPattern, Step},
    record::Syntax,
    text::Limit,
    uri::Part,
    walk::{SearchTarget, Selector, Value, Walk, parsed_parts::ParsedParts, search},
};

/// The bytes that each JSON string counts towards the memory limit, in addition to its length.
const JSON_STRING_OVERHEAD: usize = 112;

#[derive(clap::Args)]
#[command(override_usage = "urlix get [OPTIONS] <SELECTOR>... [URL]...", after_help = selector_args::format_help())]
pub struct Args {
    /// Print values without decoding them
    #[arg(long)]
    raw: bool,
    /// Print a line of JSON for each URL or request
    #[arg(long)]
    json: bool,
    /// End each value with NUL, and keep its line breaks
    #[arg(short = '0', long, conflicts_with = "json")]
    null: bool,
    /// The charset of the escaped bytes, such as latin1 or shift_jis
    #[arg(long, value_name = "LABEL", default_value = "utf-8")]
    charset: Charset,
    #[command(flatten)]
    selection: selector_args::SelectorArgs,
}

struct GetJob<'a> {
    args: &'a Args,
    selectors: Vec<Selector>,
    search_target: SearchTarget,
    /// The kinds of the request parts that `selectors` start with, if one parse of a request serves them all.
    shared_kinds: Option<Vec<ChildKind>>,
    /// The selectors as they were given.
    names: Vec<String>,
    has_matched: AtomicFlag,
}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    let parsed = args.selection.parse()?;
    let names = parsed.selectors.iter().map(Selector::to_string).collect();
    let search_target = parsed.selectors[0].search_target();
    let shared_kinds = ParsedParts::collect_kinds(&parsed.selectors);
    let selectors = parsed.selectors.into_iter().map(|selector| selector.with_charset(args.charset)).collect();
    let job = GetJob { args, selectors, search_target, shared_kinds, names, has_matched: AtomicFlag::default() };
    let driver = args.selection.source.to_record_driver(&parsed.urls, ErrorOutput::Nothing);
    let status = driver.par_for_each(output, |located, output| {
        let start = output.buffer().len();
        let ambiguity = job.print_record(located, BoundaryPolicy::WHOLE, output.buffer())?;
        if ambiguity == Some(Ambiguity::Space) && !output.has_warned(WarningKind::AmbiguousSpace) {
            let mut text_output = Vec::new();
            job.print_record(located, BoundaryPolicy::TEXT, &mut text_output)?;
            if text_output != output.buffer()[start..] {
                let message = format!("{}; all of the line was read, and --text stops at the space", Ambiguity::Space);
                located.warn_once(WarningKind::AmbiguousSpace, message, output)?;
            }
        }
        Ok(())
    })?;
    // As with `grep`, the command fails only if no URL has a match.
    if status == ExitStatus::Success && !job.has_matched.is_set() {
        return Err(CliError::input(EditError::NoMatch(job.names.join(" or "))));
    }
    Ok(status)
}

impl GetJob<'_> {
    /// Appends the selected values of `located` to `output`, and returns the last ambiguous URL boundary under
    /// `boundary_policy`.
    fn print_record(
        &self,
        located: &LocatedRecord,
        boundary_policy: BoundaryPolicy,
        output: &mut Vec<u8>,
    ) -> Result<Option<Ambiguity>, EditError> {
        let walk = Walk::with_charset(self.args.charset).with_boundary_policy(boundary_policy);
        search::for_each_match(
            &walk,
            &located.to_searched_record(self.search_target),
            self.search_target,
            |matched| {
                let mut parts = ParsedParts::default();
                let mut root = matched.as_root();
                // Parsing a log line again takes less time than storing its parts.
                if let Some(kinds) = self.shared_kinds.as_ref().filter(|_| located.record.syntax != Syntax::Log) {
                    parts.replace_layer(&mut root, kinds)?;
                }
                Ok::<_, EditError>(match &self.selectors[..] {
                    _ if self.args.json => self.print_json(&root, output),
                    _ if self.args.null => self.print_nul_terminated(&root, output),
                    [selector] => root.select_values(&selector.0, &mut |value| {
                        self.print_value(value, b"\n\r", output);
                        output.push(b'\n');
                        Ok(())
                    }),
                    _ => self.print_row(&root, output),
                }?)
            },
        )?;
        Ok(walk.ambiguity.get())
    }

    /// Appends `value` to `output`, and percent-encodes the `separators` in it.
    #[inline]
    fn print_value(&self, value: &Value, separators: &[u8], output: &mut Vec<u8>) {
        self.has_matched.set();
        let start = output.len();
        if self.args.raw {
            output.extend_from_slice(value.raw());
        } else {
            value.write_display_text(separators, output);
        }
        // A value from JSON or base64 can contain a separator that was never percent-encoded.
        if b"\n\r\t\0".occurs_in_range(output, start..output.len()) {
            for byte in output.split_off(start) {
                if separators.contains(&byte) {
                    output.extend(format!("%{byte:02X}").bytes())
                } else {
                    output.push(byte)
                }
            }
        }
    }

    /// Appends each selected value of `root` and a NUL. If there are several selectors, a selector without a match
    /// yields an empty value, so that later values keep their positions.
    fn print_nul_terminated(&self, root: &Value, output: &mut Vec<u8>) -> Result<(), Limit> {
        for selector in &self.selectors {
            let start = output.len();
            root.select_values(&selector.0, &mut |value| {
                self.print_value(value, b"\0", output);
                output.push(0);
                Ok(())
            })?;
            if output.len() == start && self.selectors.len() > 1 {
                output.push(0);
            }
        }
        Ok(())
    }

    fn print_row(&self, root: &Value, output: &mut Vec<u8>) -> Result<(), Limit> {
        for (column, selector) in self.selectors.iter().enumerate() {
            output.extend((column > 0).then_some(b'\t'));
            let mut separator = None;
            root.select_values(&selector.0, &mut |value| {
                output.extend(separator.replace(b','));
                self.print_value(value, b"\n\r\t", output);
                Ok(())
            })?;
        }
        output.push(b'\n');
        Ok(())
    }

    fn print_json(&self, root: &Value, output: &mut Vec<u8>) -> Result<(), Limit> {
        let mut members = Vec::new();
        for (selector, name) in self.selectors.iter().zip(&self.names) {
            let mut values = Vec::new();
            root.select_values(&selector.0, &mut |value| {
                self.has_matched.set();
                values.push(self.to_json_value(value)?);
                Ok(())
            })?;
            let value = if values.len() > 1 { JsonValue::Array(values) } else { values.pop().unwrap_or_default() };
            members.push((name.as_str(), value));
        }
        match &members[..] {
            [(_, only)] => write_json_line(only, output),
            _ => write_json_line(&SelectedMembers(members), output),
        }
        Ok(())
    }

    /// Converts a query to an object of its parameters, and any other `value` to a string.
    fn to_json_value(&self, value: &Value) -> Result<JsonValue, Limit> {
        let to_text = |value: &Value| {
            let bytes = if self.args.raw { Cow::from(value.raw()) } else { value.to_display_text().into() };
            value.walk.reserve_memory(bytes.len() + JSON_STRING_OVERHEAD)?;
            Ok(escape_invalid_utf8(&bytes).into_owned())
        };
        let Some(url) = value.parent.filter(|_| value.child.kind == ChildKind::Part(Part::Query)) else {
            return to_text(value).map(JsonValue::String);
        };
        let mut members = Map::new();
        let every_parameter = Step { key: KeyPattern::parse("*"), ..Step::new(ChildKind::Parameter(Part::Query)) };
        url.select_values(&[every_parameter], &mut |parameter| {
            let value =
                if parameter.child.is_flag() { JsonValue::Null } else { JsonValue::String(to_text(parameter)?) };
            add_member(&mut members, to_text(&parameter.key_as_value())?, value);
            Ok(())
        })?;
        Ok(JsonValue::Object(members))
    }
}

/// Adds `value`, which is not an array, to `members`. The values of a repeated `key` are collected into an array at the
/// position of the first.
fn add_member(members: &mut Map<String, JsonValue>, key: String, value: JsonValue) {
    match members.entry(key) {
        Entry::Vacant(entry) => _ = entry.insert(value),
        Entry::Occupied(entry) => match entry.into_mut() {
            JsonValue::Array(values) => values.push(value),
            first => *first = JsonValue::Array(vec![first.take(), value]),
        },
    }
}

/// A JSON object with a member for each selector. Unlike a `Map`, it repeats a selector that was given twice.
struct SelectedMembers<'a>(Vec<(&'a str, JsonValue)>);

impl Serialize for SelectedMembers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
