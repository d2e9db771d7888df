//! Redirectors: links that only redirect to another URL.

use memchr::memmem;

use super::domains::is_within_domain;
use crate::{
    Mode,
    codec::class::ByteClass,
    formats::{base64, html},
    layer::{ChildKind, Edit, Escaping, KeyPattern, Step, translate_bytes},
    text::{Limit, word_index::PrefixIndex},
    uri::{Part, Parts, escape, host, is_absolute, scheme},
    walk::{
        EditBuffer, Selector, Value, Walk,
        change::{Change, change_selected_values},
    },
};

struct Redirector {
    /// Subdomains match too. `google.` matches Google's domain in each country.
    domain: &'static str,
    /// The paths, without their leading slash. A path with a trailing slash is a prefix.
    paths: &'static [&'static str],
    destination: DestinationSource,
}

enum DestinationSource {
    /// The first of these parameters that contains a URL.
    Parameter(&'static [&'static str]),
    /// A function that extracts the destination from `url`. `rest` is the text after the known path.
    Custom(fn(url: &[u8], rest: &[u8]) -> Option<Vec<u8>>),
}

const fn define_parameter_redirector(
    domain: &'static str,
    paths: &'static [&'static str],
    keys: &'static [&'static str],
) -> Redirector {
    Redirector { domain, paths, destination: DestinationSource::Parameter(keys) }
}

const fn define_custom_redirector(
    domain: &'static str,
    paths: &'static [&'static str],
    decode: fn(&[u8], &[u8]) -> Option<Vec<u8>>,
) -> Redirector {
    Redirector { domain, paths, destination: DestinationSource::Custom(decode) }
}

const PROOFPOINT_PATHS: &[&str] = &["v1/url", "v2/url", "v3/"];

const REDIRECTORS: &[Redirector] = &[
    define_parameter_redirector("safelinks.protection.outlook.com", &["", "ap/"], &["url"]),
    define_parameter_redirector("safelinks.protection.office365.us", &["", "ap/"], &["url"]),
    define_parameter_redirector("statics.teams.cdn.office.net", &["evergreen-assets/safelinks/"], &["url"]),
    define_parameter_redirector("teams.public.onecdn.static.microsoft", &["evergreen-assets/safelinks/"], &["url"]),
    define_custom_redirector("urldefense.proofpoint.com", PROOFPOINT_PATHS, decode_proofpoint),
    define_custom_redirector("urldefense.com", PROOFPOINT_PATHS, decode_proofpoint),
    define_custom_redirector("urldefense.us", PROOFPOINT_PATHS, decode_proofpoint),
    define_parameter_redirector("google.", &["url"], &["q", "url"]),
    define_custom_redirector("google.", &["amp/"], decode_amp_viewer),
    define_custom_redirector("cdn.ampproject.org", &["c/", "v/"], decode_amp),
    define_parameter_redirector("facebook.com", &["l.php"], &["u"]),
    define_parameter_redirector("messenger.com", &["l.php"], &["u"]),
    define_parameter_redirector("l.instagram.com", &[""], &["u"]),
    define_parameter_redirector("youtube.com", &["redirect"], &["q"]),
    define_parameter_redirector("linkedin.com", &["redir/redirect", "safety/go"], &["url"]),
    define_parameter_redirector("slack-redir.net", &["link"], &["url"]),
    define_parameter_redirector("steamcommunity.com", &["linkfilter"], &["url", "u"]),
    define_parameter_redirector("duckduckgo.com", &["l"], &["uddg"]),
];

static PATH_INDEX: PrefixIndex = {
    let mut index = PrefixIndex::EMPTY;
    let mut row = 0;
    while row < REDIRECTORS.len() {
        index.insert_row(row, REDIRECTORS[row].paths);
        row += 1;
    }
    index
};

/// Replaces the URL in `buffer` with its destination, through any number of redirectors.
pub(crate) fn unwrap_redirects(buffer: &mut EditBuffer) -> Result<(), Limit> {
    let mut redirect_count = 0;
    while let Some(destination) = find_destination(buffer.text()) {
        redirect_count += 1;
        Limit::check_length_and_depth(buffer.text(), redirect_count)?;
        let mut encoded = Vec::new();
        // An invalid host is still the destination, so the error is ignored.
        _ = escape::encode(&destination, &Mode::URL, &mut encoded);
        buffer.apply_edits_unchecked(vec![Edit::new(0..buffer.text().len(), encoded)]);
    }
    Ok(())
}

fn find_destination(url: &[u8]) -> Option<Vec<u8>> {
    let parts = Parts::of(url);
    let host = &url[parts.get(Part::Host).filter(|_| parts.is_browser_url())?];
    let path_start = parts.path().start + usize::from(!parts.path().is_empty());
    let path = &url[path_start..parts.path().end];
    let matches_path = |known_path: &&&str| match known_path.as_bytes() {
        prefix @ [.., b'/'] => path.starts_with(prefix),
        exact_path => path.trim_suffix(b"/") == exact_path,
    };
    for redirector in PATH_INDEX.find_candidate_rows(path).map(|row| &REDIRECTORS[row]) {
        let Some(known_path) = redirector.paths.iter().find(matches_path) else { continue };
        if !is_within_domain(&host::normalize_name(host)?, redirector.domain) {
            continue;
        }
        return match redirector.destination {
            DestinationSource::Parameter(keys) => keys.iter().find_map(|key| {
                find_parameter(url, key, |value| value.text().to_vec()).filter(|value| is_absolute(value))
            }),
            DestinationSource::Custom(decode) => {
                decode(url, &url[path_start + known_path.len()..]).filter(|value| is_absolute(value))
            }
        };
    }
    None
}

/// Returns the result of `extract_value` for the first parameter of `url` that has `key`.
fn find_parameter(url: &[u8], key: &str, extract_value: fn(&Value) -> Vec<u8>) -> Option<Vec<u8>> {
    Walk::default()
        .create_root(url)
        .map_first_match(&[Step::with_key(ChildKind::Parameter(Part::Query), key, Some(1))], extract_value)
}

/// Decodes the `rest` of an AMP URL: `s/example.com/a` is `https://example.com/a`. Without `s/`, the scheme is HTTP.
fn decode_amp(_: &[u8], rest: &[u8]) -> Option<Vec<u8>> {
    let (scheme, address) = rest.strip_prefix(b"s/").map_or(("http://", rest), |address| ("https://", address));
    let host = address.split(|byte| b"/?#".contains(byte)).next()?;
    host.contains(&b'.').then(|| remove_viewer_parameters([scheme.as_bytes(), address].concat()))
}

/// Removes the parameters that an AMP viewer appends for the cache and for its own script.
fn remove_viewer_parameters(url: Vec<u8>) -> Vec<u8> {
    let query_keys = ["amp_js*", "amp_gsa", "amp_r", "amp_kit", "usqp"].map(|key| (Part::Query, key));
    let fragment_keys = ["amp_*", "ampshare", "aoh", "csi", "referrer"].map(|key| (Part::Fragment, key));
    let mut buffer = EditBuffer::new(&url);
    for (part, key) in query_keys.into_iter().chain(fragment_keys) {
        let step = Step { key: KeyPattern::parse(key), ..Step::new(ChildKind::Parameter(part)) };
        // A missing key is the only possible error, and leaves `buffer` unchanged.
        _ = change_selected_values(&Walk::default(), &mut buffer, &Selector(vec![step]), Change::Remove);
    }
    buffer.into_text().into_owned()
}

/// Like [`decode_amp`], for Google's viewer, which escapes the address again to make its query part of the path.
fn decode_amp_viewer(url: &[u8], rest: &[u8]) -> Option<Vec<u8>> {
    let (path, after) = rest.split_at(b"?#".find_from(rest, 0));
    let address = Escaping::Percent.decode(path);
    match after {
        [b'?', query @ ..] if address.contains(&b'?') => decode_amp(url, &[&address, &b"&"[..], query].concat()),
        _ => decode_amp(url, &[&address, after].concat()),
    }
}

/// Decodes Proofpoint's `url`, in which `rest` follows the known path. In v1 and v2 the link is HTML-escaped, and `+`
/// is not a space.
fn decode_proofpoint(url: &[u8], rest: &[u8]) -> Option<Vec<u8>> {
    if let Some(wrapped) = rest.strip_prefix(b"__") {
        let link = decode_proofpoint_v3(&unescape_asterisks(wrapped)).or_else(|| decode_proofpoint_v3(wrapped))?;
        return Some(restore_double_slash(link));
    }
    let raw = find_parameter(url, "u", |value| value.raw().to_vec())?;
    let is_v1 = is_absolute(&Escaping::Percent.decode(&raw));
    let escaped = if is_v1 { raw } else { translate_bytes(&raw, b"-_", b"%/") };
    Some(html::MARKUP.decode_to_vec(&Escaping::Percent.decode(&escaped)))
}

/// Mail clients may escape the asterisks of a v3 link.
fn unescape_asterisks(wrapped: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(wrapped).replace("%2A", "*").replace("%2a", "*").into_bytes()
}

/// A v3 link may have `https:/` instead of `https://`.
fn restore_double_slash(mut link: Vec<u8>) -> Vec<u8> {
    if let Some((colon, _)) = scheme::parse_scheme(&link)
        && matches!(link[colon..], [b':', b'/', next, ..] if next != b'/')
    {
        link.insert(colon + 1, b'/');
    }
    link
}

/// Decodes `URL__;BASE64!…`. In the URL, `*` is a placeholder for the next character of the decoded base64, and `**`
/// followed by a base64 digit of value N for the next N + 2 bytes.
fn decode_proofpoint_v3(wrapped: &[u8]) -> Option<Vec<u8>> {
    let end = memmem::rfind(wrapped, b"__;")?;
    let replacements = base64::decode(wrapped[end + 3..].split(|&byte| byte == b'!').next()?)?;
    let mut replacements = &replacements[..];
    let mut template = &wrapped[..end];
    let mut url = Vec::new();
    loop {
        let len;
        (len, template) = match template {
            [] => return replacements.is_empty().then_some(url),
            [b'*', b'*', digit, rest @ ..] => {
                (2 + base64::URL_SAFE_DIGITS.iter().position(|known| known == digit)?, rest)
            }
            [b'*', rest @ ..] => ((replacements.first()?.leading_ones() as usize).max(1), rest),
            [byte, rest @ ..] => {
                url.push(*byte);
                (0, rest)
            }
        };
        url.extend_from_slice(replacements.split_off(..len)?);
    }
}
