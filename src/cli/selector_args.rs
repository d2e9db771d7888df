//! Separating the selectors in a command's arguments from its URLs.

use std::ffi::{OsStr, OsString};

use super::{driver::InputArgs, status::CliError};
use crate::walk::{SearchTarget, Selector};

pub const SELECTOR_SYNTAX: [(&str, &str); 13] = [
    ("scheme user password host port", "That part of a URL."),
    ("path query fragment", "That whole part. Escaped delimiters such as %26 are not decoded."),
    ("domain", "The host without its subdomains."),
    ("path@N", "Segment N, from 1."),
    ("query:KEY fragment:KEY", "A parameter. * in KEY is a wildcard, and KEY@N is the Nth match."),
    ("matrix:KEY", "A ;KEY=value parameter of the path, or a JDBC property."),
    (".KEY [N]", "A member or an item of JSON, Rison or JSURL, chained as in jq."),
    ("base64 data", "The content of base64, or of a data: URI."),
    ("header payload signature", "That part of a JWT."),
    ("method status url body", "That part of a command, HTTP message, log line or HAR entry."),
    ("header:NAME cookie:NAME", "A header, in any letter case, or a cookie."),
    ("flag:NAME", "The value of curl's --NAME."),
    ("A/B", "B inside the value A."),
];

pub fn format_help() -> String {
    let syntax_rows: String =
        SELECTOR_SYNTAX.map(|(syntax, description)| format!("  {syntax:<32}{description}\n")).concat();
    format!(
        "Selectors come first; put -- before a URL that looks like one:\n{syntax_rows}\nExamples:\n  \
         urlix get query:redirect_uri/host \"$url\"\n  urlix set query:state/base64/.next /cart \"$url\"\n  \
         urlix get status url/path -f access.log\n  urlix remove 'query:utm_*' query:gclid -f access.log"
    )
}

// The arguments of a command whose selectors take no values.
#[derive(clap::Args)]
pub struct SelectorArgs {
    #[command(flatten)]
    pub source: InputArgs,
    /// Selectors, followed by URLs or text; with no URL, standard input is read
    #[arg(value_name = "SELECTOR")]
    selectors: Vec<OsString>,
    #[arg(last = true, hide = true)]
    urls: Vec<OsString>,
}

impl SelectorArgs {
    pub fn parse(&self) -> Result<ParsedArgs, CliError> {
        parse_args(&self.selectors, &self.urls, false)
    }
}

/// Prepended to a value that starts with a dash. It is unambiguous, because an argument cannot contain NUL.
const DASHED_VALUE_PREFIX: &str = "\0";

/// A command's selectors, each with its value if it takes one, and its URLs.
pub struct ParsedArgs {
    pub selectors: Vec<Selector>,
    pub values: Vec<Vec<u8>>,
    pub urls: Vec<OsString>,
}

/// Parses the arguments `before` and `after` the `--` separator. Only the first selector may be in `after`. If
/// `takes_values`, each selector is followed by a value.
pub fn parse_args(before: &[OsString], after: &[OsString], takes_values: bool) -> Result<ParsedArgs, CliError> {
    let arguments = [before, after].concat();
    let mut selectors = Vec::<Selector>::new();
    let mut values = Vec::new();
    let mut index = 0;
    while index == 0 || index < before.len() {
        let argument = arguments
            .get(index)
            .ok_or_else(|| CliError::usage_or_io("a selector is needed, such as host or query:KEY"))?;
        let text = argument.to_string_lossy();
        // If a mistyped selector were treated as a URL, `remove` would silently keep the value.
        let must_be_selector = index == 0
            || ["query:", "fragment:", "matrix:", "header:", "cookie:"].iter().any(|prefix| text.starts_with(prefix));
        // `": "` indicates a literal header line, not a selector.
        if index > 0 && text.contains(": ") {
            break;
        }
        match text.parse() {
            Ok(selector) => selectors.push(selector),
            Err(_) if !must_be_selector => break,
            Err(error) => return Err(CliError::usage_or_io(error)),
        }
        index += 1;
        if takes_values {
            let value = arguments
                .get(index)
                .ok_or_else(|| CliError::usage_or_io(format!("{text} needs a value")))?
                .as_encoded_bytes();
            values.push(value.trim_prefix(DASHED_VALUE_PREFIX.as_bytes()).to_vec());
            index += 1;
        }
    }
    if let Some(other) = selectors.iter().find(|other| other.search_target() != selectors[0].search_target()) {
        let url_selector =
            [&selectors[0], other].into_iter().find(|selector| selector.search_target() == SearchTarget::Urls);
        let has_request = selectors.iter().any(|selector| selector.search_target() == SearchTarget::Requests);
        let hint = url_selector
            .filter(|_| has_request)
            .map(|selector| format!("; for the request's own URL, write url/{selector}"))
            .unwrap_or_default();
        return Err(CliError::usage_or_io(format!(
            "{} and {other} cannot be combined, since they apply to different kinds of input{hint}",
            selectors[0]
        )));
    }
    Ok(ParsedArgs { selectors, values, urls: arguments[index..].to_vec() })
}

/// Prevents clap from parsing the `-date` of `set query:sort -date` as flags. An argument for which `is_flag` returns
/// true is not escaped.
pub fn escape_dashed_values(arguments: &mut [OsString], is_flag: impl Fn(&str) -> bool) {
    let is_selector = |argument: &OsStr| argument.to_str().is_some_and(|text| text.parse::<Selector>().is_ok());
    for index in 1..arguments.len() {
        let text = arguments[index].to_string_lossy();
        if text == "--" {
            return;
        }
        if text.starts_with('-')
            && is_selector(&arguments[index - 1])
            && !is_flag(text.split('=').next().unwrap_or_default())
        {
            arguments[index] = [DASHED_VALUE_PREFIX.as_ref(), arguments[index].as_os_str()].into_iter().collect();
        }
    }
}
