//! The flags of curl and wget. curl's flags are from `docs/cmdline-opts` in version 8.22.
//! wget's flags are from `wget --help` in version 1.21.3.

use self::FlagRole::*;
use crate::formats::shell::prompt::get_program_name;

/// The effect of a flag on the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlagRole {
    Url,
    Method,
    /// The method is `HEAD`.
    Head,
    /// The data is appended to the URL's query.
    Get,
    /// The method is `PUT`.
    Upload,
    /// `Name: value`
    Header,
    /// The flag's value is the value of the header with this name.
    NamedHeader(&'static str),
    /// `a=1; b=2`, or the name of a file.
    Cookies,
    /// A segment of the body, or `@file`.
    Data,
    RawData,
    Json,
    /// `name=value`, of which curl escapes the value.
    Field,
    /// Like `Field`, but for the URL's query.
    Query,
    /// A `Query` that started with `+`, which curl does not escape.
    RawQuery,
    /// `name=value` in a multipart form, where `@file`, quotes and `;type=` are special syntax.
    Part,
    RawPart,
    /// Another request follows.
    Next,
    /// Brackets and braces in the URL are not globs.
    NoGlobs,
    /// `user:password`
    Login,
    Secret,
    /// Any other flag that takes a value.
    Value,
    /// Any other flag that takes no value.
    Switch,
}

impl FlagRole {
    pub fn takes_value(self) -> bool {
        !matches!(self, Head | Get | Next | NoGlobs | Switch)
    }
}

/// Each flag's short name (empty if absent), long name and role. A flag that is not listed takes no value.
pub(crate) type Flags = &'static [(&'static str, &'static str, FlagRole)];

/// Returns the flag table of the program `word`, if that is curl or wget.
pub(crate) fn find_program_flags(word: &[u8]) -> Option<Flags> {
    match get_program_name(word) {
        // Each request after the first starts with this flag.
        b"curl" | b"--next" | b"-:" => Some(CURL),
        b"wget" => Some(WGET),
        _ => None,
    }
}

pub(super) fn is_wget(word: &[u8]) -> bool {
    get_program_name(word) == b"wget"
}

/// Returns the role of the curl or wget flag with this long `name`.
pub(crate) fn find_role(name: &[u8]) -> Option<FlagRole> {
    CURL.iter().chain(WGET).find(|(_, long, _)| long.as_bytes() == name).map(|&(.., role)| role)
}

#[rustfmt::skip]
const CURL: Flags = &[
    // Parts of the request, and credentials
    ("E", "cert", Login), ("b", "cookie", Cookies), ("", "data-ascii", Data), ("", "data-binary", Data),
    ("", "data-raw", RawData), ("", "data-urlencode", Field), ("d", "data", Data), ("", "form-string", RawPart),
    ("F", "form", Part), ("G", "get", Get), ("g", "globoff", NoGlobs), ("I", "head", Head), ("H", "header", Header),
    ("", "httpsig-key", Secret), ("", "json", Json), (":", "next", Next), ("", "oauth2-bearer", Secret),
    ("", "pass", Secret), ("", "proxy-cert", Login), ("", "proxy-pass", Secret), ("", "proxy-tlspassword", Secret),
    ("U", "proxy-user", Login), ("e", "referer", NamedHeader("Referer")), ("X", "request", Method),
    ("", "tlspassword", Secret), ("T", "upload-file", Upload), ("", "url-query", Query), ("", "url", Url),
    ("A", "user-agent", NamedHeader("User-Agent")), ("u", "user", Login),
    // Switches that have a short name
    ("a", "append", Switch), ("q", "disable", Switch), ("f", "fail", Switch), ("0", "http1.0", Switch),
    ("k", "insecure", Switch), ("4", "ipv4", Switch), ("6", "ipv6", Switch), ("j", "junk-session-cookies", Switch),
    ("l", "list-only", Switch), ("L", "location", Switch), ("M", "manual", Switch), ("n", "netrc", Switch),
    ("N", "no-buffer", Switch), ("Z", "parallel", Switch), ("#", "progress-bar", Switch),
    ("p", "proxytunnel", Switch), ("J", "remote-header-name", Switch), ("O", "remote-name", Switch),
    ("R", "remote-time", Switch), ("S", "show-error", Switch), ("i", "show-headers", Switch), ("s", "silent", Switch),
    ("2", "sslv2", Switch), ("3", "sslv3", Switch), ("1", "tlsv1", Switch), ("B", "use-ascii", Switch),
    ("v", "verbose", Switch), ("V", "version", Switch),
    // Other flags with a value
    ("", "abstract-unix-socket", Value), ("", "alt-svc", Value), ("", "aws-sigv4", Value), ("", "cacert", Value),
    ("", "capath", Value), ("", "cert-type", Value), ("", "ciphers", Value), ("K", "config", Value),
    ("", "connect-timeout", Value), ("", "connect-to", Value), ("C", "continue-at", Value),
    ("c", "cookie-jar", Value), ("", "create-file-mode", Value), ("", "crlfile", Value), ("", "curves", Value),
    ("", "delegation", Value), ("", "dns-interface", Value), ("", "dns-ipv4-addr", Value),
    ("", "dns-ipv6-addr", Value), ("", "dns-servers", Value), ("", "doh-url", Value), ("D", "dump-header", Value),
    ("", "ech", Value), ("", "egd-file", Value), ("", "engine", Value), ("", "etag-compare", Value),
    ("", "etag-save", Value), ("", "expect100-timeout", Value), ("", "ftp-account", Value),
    ("", "ftp-alternative-to-user", Value), ("", "ftp-method", Value), ("P", "ftp-port", Value),
    ("", "ftp-ssl-ccc-mode", Value), ("", "happy-eyeballs-timeout-ms", Value), ("", "haproxy-clientip", Value),
    ("h", "help", Value), ("", "hostpubmd5", Value), ("", "hostpubsha256", Value), ("", "hsts", Value),
    ("", "httpsig-algo", Value), ("", "httpsig-headers", Value), ("", "httpsig-keyid", Value),
    ("", "interface", Value), ("", "ip-tos", Value), ("", "ipfs-gateway", Value), ("", "keepalive-cnt", Value),
    ("", "keepalive-time", Value), ("", "key-type", Value), ("", "key", Value), ("", "knownhosts", Value),
    ("", "krb", Value), ("", "libcurl", Value), ("", "limit-rate", Value), ("", "local-port", Value),
    ("", "login-options", Value), ("", "mail-auth", Value), ("", "mail-from", Value), ("", "mail-rcpt", Value),
    ("", "max-filesize", Value), ("", "max-redirs", Value), ("m", "max-time", Value), ("", "netrc-file", Value),
    ("", "noproxy", Value), ("", "output-dir", Value), ("o", "output", Value), ("", "parallel-max-host", Value),
    ("", "parallel-max", Value), ("", "pinnedpubkey", Value), ("", "preproxy", Value), ("", "proto-default", Value),
    ("", "proto-redir", Value), ("", "proto", Value), ("", "proxy-cacert", Value), ("", "proxy-capath", Value),
    ("", "proxy-cert-type", Value), ("", "proxy-ciphers", Value), ("", "proxy-crlfile", Value),
    ("", "proxy-header", Value), ("", "proxy-key-type", Value), ("", "proxy-key", Value),
    ("", "proxy-pinnedpubkey", Value), ("", "proxy-service-name", Value), ("", "proxy-tls13-ciphers", Value),
    ("", "proxy-tlsauthtype", Value), ("", "proxy-tlsuser", Value), ("x", "proxy", Value), ("", "proxy1.0", Value),
    ("", "pubkey", Value), ("Q", "quote", Value), ("", "random-file", Value), ("r", "range", Value),
    ("", "rate", Value), ("", "request-target", Value), ("", "resolve", Value), ("", "retry-delay", Value),
    ("", "retry-max-time", Value), ("", "retry", Value), ("", "sasl-authzid", Value), ("", "service-name", Value),
    ("", "sigalgs", Value), ("", "socks4", Value), ("", "socks4a", Value), ("", "socks5-gssapi-service", Value),
    ("", "socks5-hostname", Value), ("", "socks5", Value), ("Y", "speed-limit", Value), ("y", "speed-time", Value),
    ("", "ssl-sessions", Value), ("", "stderr", Value), ("t", "telnet-option", Value), ("", "tftp-blksize", Value),
    ("z", "time-cond", Value), ("", "tls-max", Value), ("", "tls13-ciphers", Value), ("", "tlsauthtype", Value),
    ("", "tlsuser", Value), ("", "trace-ascii", Value), ("", "trace-config", Value), ("", "trace", Value),
    ("", "unix-socket", Value), ("", "upload-flags", Value), ("", "variable", Value), ("", "vlan-priority", Value),
    ("w", "write-out", Value),
];

#[rustfmt::skip]
const WGET: Flags = &[
    // Parts of the request, and credentials
    ("", "spider", Head), ("", "password", Secret), ("", "http-password", Secret), ("", "header", Header),
    ("", "proxy-password", Secret), ("", "referer", NamedHeader("Referer")), ("U", "user-agent", NamedHeader("User-Agent")),
    ("", "post-data", RawData), ("", "method", Method), ("", "body-data", RawData), ("", "ftp-password", Secret),
    // Switches that have a short name, and `--hsts`, which is not an abbreviation of `--hsts-file`
    ("V", "version", Switch), ("h", "help", Switch), ("b", "background", Switch), ("d", "debug", Switch),
    ("q", "quiet", Switch), ("v", "verbose", Switch), ("nv", "no-verbose", Switch), ("F", "force-html", Switch),
    ("nc", "no-clobber", Switch), ("c", "continue", Switch), ("N", "timestamping", Switch),
    ("S", "server-response", Switch), ("4", "inet4-only", Switch), ("6", "inet6-only", Switch),
    ("nd", "no-directories", Switch), ("x", "force-directories", Switch), ("nH", "no-host-directories", Switch),
    ("E", "adjust-extension", Switch), ("r", "recursive", Switch), ("k", "convert-links", Switch),
    ("K", "backup-converted", Switch), ("m", "mirror", Switch), ("p", "page-requisites", Switch),
    ("H", "span-hosts", Switch), ("L", "relative", Switch), ("np", "no-parent", Switch), ("", "hsts", Switch),
    // Other flags with a value. `--max-redirect` and `--hsts-file` require a value; `--backups` does not.
    ("e", "execute", Value), ("o", "output-file", Value), ("a", "append-output", Value), ("", "report-speed", Value),
    ("i", "input-file", Value), ("B", "base", Value), ("", "config", Value), ("", "rejected-log", Value),
    ("t", "tries", Value), ("", "retry-on-http-error", Value), ("O", "output-document", Value),
    ("", "start-pos", Value), ("", "progress", Value), ("T", "timeout", Value), ("", "dns-timeout", Value),
    ("", "connect-timeout", Value), ("", "read-timeout", Value), ("w", "wait", Value), ("", "waitretry", Value),
    ("Q", "quota", Value), ("", "bind-address", Value), ("", "limit-rate", Value), ("", "restrict-file-names", Value),
    ("", "prefer-family", Value), ("", "user", Value), ("", "use-askpass", Value), ("", "local-encoding", Value),
    ("", "remote-encoding", Value), ("P", "directory-prefix", Value), ("", "cut-dirs", Value), ("", "http-user", Value),
    ("", "default-page", Value), ("", "compression", Value), ("", "max-redirect", Value), ("", "proxy-user", Value),
    ("", "load-cookies", Value), ("", "save-cookies", Value), ("", "post-file", Value), ("", "body-file", Value),
    ("", "secure-protocol", Value), ("", "certificate", Value), ("", "certificate-type", Value),
    ("", "private-key", Value), ("", "private-key-type", Value), ("", "ca-certificate", Value),
    ("", "ca-directory", Value), ("", "crl-file", Value), ("", "pinnedpubkey", Value), ("", "ciphers", Value),
    ("", "hsts-file", Value), ("", "ftp-user", Value), ("", "warc-file", Value), ("", "warc-header", Value),
    ("", "warc-max-size", Value), ("", "warc-dedup", Value), ("", "warc-tempdir", Value), ("l", "level", Value),
    ("A", "accept", Value), ("R", "reject", Value), ("", "accept-regex", Value), ("", "reject-regex", Value),
    ("", "regex-type", Value), ("D", "domains", Value), ("", "exclude-domains", Value), ("", "follow-tags", Value),
    ("", "ignore-tags", Value), ("I", "include-directories", Value), ("X", "exclude-directories", Value),
];
