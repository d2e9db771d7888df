//! What each argument of curl or wget contributes to the request, given the other arguments.

use std::{collections::HashSet, ops::Range};

use super::{
    arguments::{Argument, Arguments},
    flags::FlagRole,
    http_syntax,
};
use crate::layer::{Child, ChildKind, MappedText};

/// Where the data of an argument is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DataDestination {
    Query,
    Body,
}

/// Whether `argument` contains inline data, and not a file name.
fn contains_data(argument: &Argument) -> bool {
    let text = argument.text();
    match argument.role {
        FlagRole::Data | FlagRole::Json => !text.starts_with(b"@"),
        FlagRole::Field | FlagRole::Query => text.contains(&b'=') || !text.contains(&b'@'),
        role => matches!(role, FlagRole::RawData | FlagRole::RawQuery | FlagRole::Part | FlagRole::RawPart),
    }
}

/// Whether `argument` is one of the `-d` family, which `-G` moves into the query.
pub(super) fn is_post_data(argument: &Argument) -> bool {
    matches!(argument.role, FlagRole::Data | FlagRole::RawData | FlagRole::Json | FlagRole::Field)
        || argument.name == "post-file"
}

pub(super) fn is_multipart(arguments: &Arguments) -> bool {
    arguments.has_role(FlagRole::Part) || arguments.has_role(FlagRole::RawPart)
}

/// Returns the destination of each argument. It is `None` if the argument has no data or is ignored.
pub(super) fn find_destinations(arguments: &Arguments) -> Vec<Option<DataDestination>> {
    let items = &arguments.items;
    // curl appends the same query to every URL, so the query is parsed as part of a URL only if there is one URL.
    let has_one_url = items.iter().filter(|argument| argument.role == FlagRole::Url).count() == 1;
    let moves_data = arguments.has_role(FlagRole::Get) && items.iter().any(is_post_data);
    let last_data_index = items.iter().rposition(is_post_data);
    let find_destination = |(index, argument): (usize, &Argument)| match argument.role {
        _ if !contains_data(argument) => None,
        FlagRole::Part | FlagRole::RawPart => Some(DataDestination::Body),
        // The data of `-G` replaces the data of `--url-query`.
        FlagRole::Query | FlagRole::RawQuery => (has_one_url && !moves_data).then_some(DataDestination::Query),
        _ if moves_data => has_one_url.then_some(DataDestination::Query),
        _ => (!arguments.is_wget || Some(index) == last_data_index).then_some(DataDestination::Body),
    };
    items.iter().enumerate().map(find_destination).collect()
}

/// Returns the header that `argument` specifies, even if it is not sent. If `is_wget`, curl's extensions are not
/// parsed.
fn parse_header(argument: &Argument, is_wget: bool) -> Option<Child> {
    let child = argument.to_child(ChildKind::Header);
    let Range { start, end } = argument.value;
    match argument.role {
        // `;auto` makes curl update the header on each redirect.
        FlagRole::NamedHeader(implied_key @ "Referer") if !is_wget => Some(Child {
            value: start..start + argument.text().trim_suffix(b";auto").len(),
            ..child.with_implied_key(implied_key)
        }),
        FlagRole::NamedHeader(implied_key) => Some(child.with_implied_key(implied_key)),
        FlagRole::Cookies => argument.text().contains(&b'=').then_some(child.with_implied_key("Cookie")),
        FlagRole::Header if !is_wget && is_empty_header(argument) => {
            Some(Child { key: start..end - 1, value: end..end, ..child })
        }
        FlagRole::Header => http_syntax::split_header(argument.word.text(), start..end).map(|(key, value)| Child {
            key,
            value,
            ..child
        }),
        _ => None,
    }
}

/// curl sends an empty header for `-H 'Name;'`. `-H 'Name:'` removes the header.
fn is_empty_header(argument: &Argument) -> bool {
    argument.text().strip_suffix(b";").is_some_and(http_syntax::is_token)
}

/// Returns the header that each of the `arguments` of `command` sends, and the lowercase names of all specified
/// headers.
pub(super) fn find_headers(arguments: &Arguments, command: &[u8]) -> (Vec<Option<Child>>, HashSet<Vec<u8>>) {
    let mut headers: Vec<_> =
        arguments.items.iter().map(|argument| parse_header(argument, arguments.is_wget)).collect();
    let get_name = |header: &Child| header.decode_key(command).to_ascii_lowercase();
    let mut names: HashSet<_> =
        headers.iter().flatten().filter(|header| !header.has_implied_key()).map(get_name).collect();
    for (argument, header) in arguments.items.iter().zip(&mut headers).rev() {
        header.take_if(|header| match argument.role {
            // Only the last `-A` or `-e` applies, and `-H` overrides it.
            FlagRole::NamedHeader(_) => !names.insert(get_name(header)) || header.value.is_empty(),
            _ => header.value.is_empty() && !arguments.is_wget && !is_empty_header(argument),
        });
    }
    (headers, names)
}
