//! Removing tracking parameters, which identify the source of a visit and do not affect the page.

use std::{cell::LazyCell, sync::LazyLock};

use memchr::memmem;

use super::{domains::is_within_domain, redirectors::unwrap_redirects};
use crate::{
    codec::class::ByteClass,
    formats::Url,
    layer::{Child, ChildKind, Edit, EditError, KeyPattern, Layer, Step},
    text::word_index::PrefixIndex,
    uri::{Part, Parts, host},
    walk::{EditBuffer, Walk},
};

/// Trackers on any host. A name that ends in `_` is a prefix.
#[rustfmt::skip]
const GLOBAL_TRACKERS: &[&str] = &[
    // Google Analytics and Ads, Matomo
    "utm_", "gclid", "gclsrc", "gbraid", "wbraid", "dclid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
    "mtm_", "pk_campaign", "pk_kwd", "pk_keyword", "pk_source", "pk_medium", "pk_content", "pk_cid",
    // The click ids of Meta, Microsoft, X, TikTok, LinkedIn, Pinterest, Reddit, Snap, Yandex and Impact
    "fbclid", "igshid", "igsh", "mibextid", "msclkid", "twclid", "ttclid", "li_fat_id", "epik", "rdt_cid", "sccid",
    "yclid", "ysclid", "irclickid",
    // Mailchimp, HubSpot, Marketo, Klaviyo, Vero and Adobe
    "mc_cid", "mc_eid", "_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp", "hsctatracking", "hsa_", "mkt_tok", "_kx",
    "vero_id", "vero_conv", "s_kwcid", "ef_id",
];

/// Trackers on one domain only, since other domains may require the same key.
const DOMAIN_TRACKERS: &[(&str, &[&str])] = &[
    ("youtube.com", &["si", "feature", "pp"]),
    ("youtu.be", &["si", "feature"]),
    ("spotify.com", &["si"]),
    ("twitter.com", &["s", "t", "ref_src", "ref_url"]),
    ("x.com", &["s", "t", "ref_src", "ref_url"]),
    ("linkedin.com", &["trk", "trackingid", "lipi", "rcm"]),
    ("reddit.com", &["share_id"]),
    ("tiktok.com", &["_r", "_t", "is_from_webapp", "sender_device"]),
    ("amazon.", AMAZON_TRACKERS),
    ("google.", GOOGLE_TRACKERS),
];

const GOOGLE_TRACKERS: &[&str] = &["ved", "ei", "sxsrf", "gs_lcrp", "gs_lp", "sca_esv"];

#[rustfmt::skip]
const AMAZON_TRACKERS: &[&str] = &[
    // The referring page and the affiliate
    "ref", "ref_", "refrid", "pd_rd_", "pf_rd_", "content-id", "social_share", "_encoding", "th", "tag", "ascsubtag",
    "linkcode", "linkid", "camp", "creative", "creativeasin",
    // The referring search
    "crid", "qid", "sr", "sprefix", "keywords", "dib", "dib_tag", "dchild", "rnid", "cv_ct_", "__mk_",
];

/// URLs that require a key from the tables above, according to Brave and ClearURLs.
struct TrackerException {
    /// `None` matches any host.
    domain: Option<&'static str>,
    /// The URL must contain one of these substrings, ignoring case.
    substrings: &'static [&'static str],
    required_keys: &'static [&'static str],
}

const ANY_URL: &[&str] = &[""];
const ALL_KEYS: &[&str] = &[];

const fn define_exception(
    domain: &'static str,
    substrings: &'static [&'static str],
    required_keys: &'static [&'static str],
) -> TrackerException {
    TrackerException { domain: Some(domain), substrings, required_keys }
}

#[rustfmt::skip]
const EXCEPTIONS: &[TrackerException] = &[
    TrackerException { domain: None, substrings: &["unsubscribe", "emailwebview"], required_keys: &["mkt_tok"] },
    define_exception("amazon.", &["/s?", "/s/", "/gp/search"], &["keywords"]),
    define_exception("amazon.", &["/redirector.html", "/cart/ajax-update.html", "/video/api/", "/reviews-render/ajax/"], ALL_KEYS),
    define_exception("amazon.", &["/message-us?"], ALL_KEYS),
    define_exception("google.", &["//accounts.", "//myaccount."], ALL_KEYS),
    define_exception("google.", &["//docs.", "/mail/u/", "/drive/", "/videoplayback", "/aclk?"], GOOGLE_TRACKERS),
    define_exception("google.", &["/complete/search", "/setprefs", "/searchbyimage", "/s?tbm=map"], GOOGLE_TRACKERS),
    define_exception("youtube.com", &["/signin?"], &["feature"]),
    define_exception("twitter.com", &["/i/redirect?"], ALL_KEYS),
    define_exception("x.com", &["/i/redirect?"], ALL_KEYS),
    define_exception("urldefense.com", ANY_URL, ALL_KEYS),
    define_exception("firebaseappdistribution.googleapis.com", &["/app-binary-downloads/"], &["utm_"]),
    define_exception("sendgb.com", &["/upload/"], &["utm_"]),
    define_exception("onet.pl", &["utm_campaign="], &["utm_"]),
];

/// Indexes the rows of `GLOBAL_TRACKERS`, followed by those of `DOMAIN_TRACKERS`.
static KEY_INDEX: PrefixIndex = {
    let mut index = PrefixIndex::EMPTY;
    let mut row = 0;
    while row < GLOBAL_TRACKERS.len() + DOMAIN_TRACKERS.len() {
        match row.checked_sub(GLOBAL_TRACKERS.len()) {
            None => index.insert_row(row, &[GLOBAL_TRACKERS[row]]),
            Some(domain_row) => index.insert_row(row, DOMAIN_TRACKERS[domain_row].1),
        }
        row += 1;
    }
    index
};

static REF_SEGMENT: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("/ref="));

/// Unwraps the URL in `buffer`, and then removes its tracking parameters unless it is signed.
pub(crate) fn clean_url(buffer: &mut EditBuffer) -> Result<(), EditError> {
    unwrap_redirects(buffer)?;
    let url = buffer.text();
    if !b"?=&".occurs_in(url) {
        return Ok(());
    }
    let host = LazyCell::new(|| Parts::of(url).get(Part::Host).and_then(|span| host::normalize_name(&url[span])));
    let is_on_domain = |domain: &str| host.as_ref().is_some_and(|host| is_within_domain(host, domain));
    let all_parameters = Step { key: KeyPattern::parse("*"), ..Step::new(ChildKind::Parameter(Part::Query)) };
    let walk = Walk::default();
    let mut trackers = Vec::new();
    walk.create_root(url).for_each_matching_child(&all_parameters, &mut |parameter| {
        if is_tracker(&parameter.decode_key(url), is_on_domain) {
            walk.reserve_memory(2 * size_of::<Child>())?;
            trackers.push(parameter.clone());
        }
        Ok(())
    })?;
    let mut edits =
        if REF_SEGMENT.find(url).is_some() && is_on_domain("amazon.") { remove_ref_segments(url) } else { Vec::new() };
    if trackers.is_empty() && edits.is_empty() || Url.is_signed(url) {
        return Ok(());
    }
    let lower_case = LazyCell::new(|| url.to_ascii_lowercase());
    for TrackerException { substrings, required_keys, .. } in
        EXCEPTIONS.iter().filter(|exception| exception.domain.is_none_or(is_on_domain))
    {
        let is_required =
            |tracker: &Child| required_keys.iter().any(|name| matches_tracker(&tracker.decode_key(url), name));
        let has_substring =
            || substrings.iter().any(|substring| memmem::find(&lower_case, substring.as_bytes()).is_some());
        if *required_keys == ALL_KEYS && has_substring() {
            return Ok(());
        }
        if trackers.iter().any(is_required) && has_substring() {
            trackers.retain(|tracker| !is_required(tracker));
        }
    }
    drop((host, lower_case));
    if !trackers.is_empty() {
        edits.extend(Url.remove_children(url, &trackers)?);
    }
    buffer.apply_edits(&Url, edits).map_err(|_| EditError::Unfit(all_parameters.to_string()))
}

/// Returns the edits that remove Amazon's path segments such as `/ref=sr_1_1` from `url`.
fn remove_ref_segments(url: &[u8]) -> Vec<Edit> {
    let segments = Parts::of(url).iter_segments(url).filter(|segment| url[segment.clone()].starts_with(b"ref="));
    segments.map(|segment| Edit::removal(segment.start - 1..segment.end)).collect()
}

fn is_tracker(key: &[u8], is_on_domain: impl Fn(&str) -> bool) -> bool {
    KEY_INDEX.find_candidate_rows(key).any(|row| {
        match row.checked_sub(GLOBAL_TRACKERS.len()).map(|row| DOMAIN_TRACKERS[row]) {
            None => matches_tracker(key, GLOBAL_TRACKERS[row]),
            Some((domain, names)) => names.iter().any(|name| matches_tracker(key, name)) && is_on_domain(domain),
        }
    })
}

#[inline]
fn matches_tracker(key: &[u8], name: &str) -> bool {
    let compared = if name.ends_with('_') { key.get(..name.len()).unwrap_or(key) } else { key };
    compared.eq_ignore_ascii_case(name.as_bytes())
}
