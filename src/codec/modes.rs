//! The table of predefined modes and dialects.

use std::{error::Error, fmt, str::FromStr};

#[cfg(feature = "url")]
use crate::codec::set::{CONTROLS, QUERY, RESERVED};
use crate::codec::{
    mode::Mode,
    set::{ALPHANUMERIC, AsciiSet, PRINTABLE, UNRESERVED},
};

#[derive(Clone, Copy)]
enum ModeId {
    Rfc3986,
    Component,
    Uri,
    Form,
    Path,
    Url,
    All,
    JsEscape,
    PythonQuote,
    PythonQuotePlus,
    PhpUrlencode,
    PhpRawurlencode,
    JavaUrlencoder,
    GoQuery,
    GoPath,
    DotnetEscapedatastring,
    DotnetWebutility,
    DotnetHttputility,
    WhatwgC0,
    WhatwgFragment,
    WhatwgQuery,
    WhatwgSpecialQuery,
    WhatwgPath,
    WhatwgUserinfo,
}

const URI_RESERVED: &[u8] = b";/?:@&=+$,#";
#[cfg(feature = "url")]
const URL_PRESERVED_ESCAPES: AsciiSet = RESERVED.union(CONTROLS).with(b"%\\");
const JS_UNESCAPED: AsciiSet = UNRESERVED.with(b"!*'()");
const FORM_SAFE: AsciiSet = ALPHANUMERIC.with(b"*-._");
const DOTNET_SAFE: AsciiSet = FORM_SAFE.with(b"!()");
// https://url.spec.whatwg.org/#percent-encoded-bytes
const WHATWG_QUERY_SAFE: AsciiSet = PRINTABLE.without(b" \"#<>");
const WHATWG_PATH_SAFE: AsciiSet = WHATWG_QUERY_SAFE.without(b"?^`{}");

impl Mode {
    /// A single value, escaped so that it is valid in any URL component. The default.
    pub const RFC3986: Self = define_mode(ModeId::Rfc3986, "rfc3986", "one value, safe anywhere", UNRESERVED);
    /// JavaScript's `encodeURIComponent`.
    pub const COMPONENT: Self =
        define_mode(ModeId::Component, "component", "JavaScript's encodeURIComponent", JS_UNESCAPED);
    /// JavaScript's `encodeURI` and `decodeURI`.
    pub const URI: Self = define_mode(ModeId::Uri, "uri", "JavaScript's encodeURI", JS_UNESCAPED).keeping(URI_RESERVED);
    /// `application/x-www-form-urlencoded`.
    pub const FORM: Self = define_mode(ModeId::Form, "form", "form data, with + for a space", FORM_SAFE)
        .with_plus_as_space()
        .with_char_references();
    /// A path, whose slashes are not escaped.
    pub const PATH: Self = define_mode(ModeId::Path, "path", "a path with its slashes", UNRESERVED).keeping(b"/");
    /// A whole URL per line, with separate rules for each component. This mode requires the feature `url`.
    #[cfg(feature = "url")]
    pub const URL: Self = define_mode(ModeId::Url, "url", "a whole URL, part by part", QUERY)
        .with_preserved_escapes(URL_PRESERVED_ESCAPES);
    /// Escapes every byte.
    pub const ALL: Self = define_mode(ModeId::All, "all", "every byte", AsciiSet::EMPTY);

    /// The general-purpose modes. This constant requires the feature `url`, since it includes [`Self::URL`].
    #[cfg(feature = "url")]
    pub const MAIN: [Self; 7] =
        [Self::RFC3986, Self::COMPONENT, Self::URI, Self::FORM, Self::PATH, Self::URL, Self::ALL];

    /// JavaScript's `escape` and `unescape`.
    pub const JS_ESCAPE: Self =
        define_mode(ModeId::JsEscape, "js-escape", "JavaScript's escape", FORM_SAFE.with(b"+/@")).with_utf16_units();
    /// Python's `urllib.parse.quote`.
    pub const PYTHON_QUOTE: Self =
        define_mode(ModeId::PythonQuote, "python-quote", "Python's quote", UNRESERVED.with(b"/"));
    /// Python's `urllib.parse.quote_plus`.
    pub const PYTHON_QUOTE_PLUS: Self =
        define_mode(ModeId::PythonQuotePlus, "python-quote-plus", "Python's quote_plus", UNRESERVED)
            .with_plus_as_space();
    /// PHP's `urlencode`.
    pub const PHP_URLENCODE: Self =
        define_mode(ModeId::PhpUrlencode, "php-urlencode", "PHP's urlencode", UNRESERVED.without(b"~"))
            .with_plus_as_space();
    /// PHP's `rawurlencode`.
    pub const PHP_RAWURLENCODE: Self =
        define_mode(ModeId::PhpRawurlencode, "php-rawurlencode", "PHP's rawurlencode", UNRESERVED);
    /// Java's `java.net.URLEncoder`.
    pub const JAVA_URLENCODER: Self =
        define_mode(ModeId::JavaUrlencoder, "java-urlencoder", "Java's URLEncoder", FORM_SAFE)
            .with_plus_as_space()
            .with_whole_character_escapes();
    /// Go's `url.QueryEscape`.
    pub const GO_QUERY: Self =
        define_mode(ModeId::GoQuery, "go-query", "Go's QueryEscape", UNRESERVED).with_plus_as_space();
    /// Go's `url.PathEscape`.
    pub const GO_PATH: Self = define_mode(ModeId::GoPath, "go-path", "Go's PathEscape", UNRESERVED.with(b"$&+:=@"));
    /// .NET's `Uri.EscapeDataString`.
    pub const DOTNET_ESCAPEDATASTRING: Self = define_mode(
        ModeId::DotnetEscapedatastring,
        "dotnet-escapedatastring",
        ".NET's Uri.EscapeDataString",
        UNRESERVED,
    );
    /// .NET's `WebUtility.UrlEncode`.
    pub const DOTNET_WEBUTILITY: Self =
        define_mode(ModeId::DotnetWebutility, "dotnet-webutility", ".NET's WebUtility.UrlEncode", DOTNET_SAFE)
            .with_plus_as_space();
    /// .NET's `HttpUtility.UrlEncode` and `UrlDecode`.
    pub const DOTNET_HTTPUTILITY: Self =
        define_mode(ModeId::DotnetHttputility, "dotnet-httputility", ".NET's HttpUtility.UrlEncode", DOTNET_SAFE)
            .with_plus_as_space()
            .with_utf16_escapes()
            .lower_hex(true);
    /// The URL Standard's C0 control percent-encode set.
    pub const WHATWG_C0: Self =
        define_mode(ModeId::WhatwgC0, "whatwg-c0", "the URL Standard's C0 control set", PRINTABLE)
            .with_char_references();
    /// The URL Standard's fragment percent-encode set.
    pub const WHATWG_FRAGMENT: Self = define_mode(
        ModeId::WhatwgFragment,
        "whatwg-fragment",
        "the URL Standard's fragment set",
        PRINTABLE.without(b" \"<>`"),
    )
    .with_char_references();
    /// The URL Standard's query percent-encode set.
    pub const WHATWG_QUERY: Self =
        define_mode(ModeId::WhatwgQuery, "whatwg-query", "the URL Standard's query set", WHATWG_QUERY_SAFE)
            .with_char_references();
    /// The URL Standard's special-query percent-encode set.
    pub const WHATWG_SPECIAL_QUERY: Self = define_mode(
        ModeId::WhatwgSpecialQuery,
        "whatwg-special-query",
        "the URL Standard's special-query set",
        WHATWG_QUERY_SAFE.without(b"'"),
    )
    .with_char_references();
    /// The URL Standard's path percent-encode set.
    pub const WHATWG_PATH: Self =
        define_mode(ModeId::WhatwgPath, "whatwg-path", "the URL Standard's path set", WHATWG_PATH_SAFE)
            .with_char_references();
    /// The URL Standard's userinfo percent-encode set.
    pub const WHATWG_USERINFO: Self = define_mode(
        ModeId::WhatwgUserinfo,
        "whatwg-userinfo",
        "the URL Standard's userinfo set",
        WHATWG_PATH_SAFE.without(b"/:;=@[\\]|"),
    )
    .with_char_references();

    /// The encoders of programming languages, and the sets of the URL Standard.
    pub const DIALECTS: [Self; 17] = [
        Self::JS_ESCAPE,
        Self::PYTHON_QUOTE,
        Self::PYTHON_QUOTE_PLUS,
        Self::PHP_URLENCODE,
        Self::PHP_RAWURLENCODE,
        Self::JAVA_URLENCODER,
        Self::GO_QUERY,
        Self::GO_PATH,
        Self::DOTNET_ESCAPEDATASTRING,
        Self::DOTNET_WEBUTILITY,
        Self::DOTNET_HTTPUTILITY,
        Self::WHATWG_C0,
        Self::WHATWG_FRAGMENT,
        Self::WHATWG_QUERY,
        Self::WHATWG_SPECIAL_QUERY,
        Self::WHATWG_PATH,
        Self::WHATWG_USERINFO,
    ];

    /// Returns every mode and dialect.
    pub fn every() -> impl Iterator<Item = Self> {
        #[cfg(feature = "url")]
        let main = Self::MAIN;
        #[cfg(not(feature = "url"))]
        let main = [Self::RFC3986, Self::COMPONENT, Self::URI, Self::FORM, Self::PATH, Self::ALL];
        main.into_iter().chain(Self::DIALECTS)
    }

    /// Returns whether each value is a whole URL, whose components have separate rules.
    pub(crate) fn is_whole_url(self) -> bool {
        self.id == ModeId::Url as u8
    }

    /// Returns whether this is one of the URL Standard's percent-encode sets.
    pub(crate) fn is_whatwg(self) -> bool {
        (ModeId::WhatwgC0 as u8..=ModeId::WhatwgUserinfo as u8).contains(&self.id)
    }
}

const fn define_mode(id: ModeId, name: &'static str, purpose: &'static str, safe_set: AsciiSet) -> Mode {
    Mode::new(id as u8, name, purpose, safe_set)
}

impl Default for Mode {
    fn default() -> Self {
        Self::RFC3986
    }
}

/// The error for an unknown mode name. Its message lists the valid names.
#[derive(Debug)]
pub struct UnknownMode;

impl fmt::Display for UnknownMode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = Mode::every().map(Mode::name).collect();
        write!(formatter, "no such mode; the modes are {}", names.join(", "))
    }
}

impl Error for UnknownMode {}

impl FromStr for Mode {
    type Err = UnknownMode;

    fn from_str(name: &str) -> Result<Self, UnknownMode> {
        Self::every().find(|mode| mode.name().eq_ignore_ascii_case(name)).ok_or(UnknownMode)
    }
}
