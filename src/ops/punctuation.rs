//! The role of each ASCII punctuation character in or around a URL.

/// The character, its role, and the reason for escaping it.
pub(super) type Punctuation = (char, &'static str, &'static str);

#[rustfmt::skip]
pub(super) const PUNCTUATION: &[Punctuation] = &[
    (' ',  "ends a URL in prose",   "Would end the URL; forms write it as +"),
    ('!',  "expands in a shell",    "Reserved for separators; encodeURIComponent keeps it"),
    ('"',  "quotes a URL in text",  "Would close the quotes around the URL"),
    ('#',  "starts the fragment",   "Would start the fragment, which is never sent"),
    ('$',  "expands in a shell",    "Reserved for separators; shells start a variable with it"),
    ('%',  "starts an escape",      "Would start an escape"),
    ('&',  "splits parameters",     "Would start a new parameter"),
    ('\'', "quotes a URL in HTML",  "Would close the quotes in HTML or a shell"),
    ('(',  "opens Markdown links",  "Reserved for separators; Markdown puts links in them"),
    (')',  "ends Markdown links",   "Would end a link in Markdown"),
    ('*',  "a wildcard in shells",  "Reserved for separators; signatures such as OAuth's escape it"),
    ('+',  "a space in forms",      "Would be read as a space in a query"),
    (',',  "splits a list",         "Would split the value into a list on many servers"),
    ('-',  "always safe",           "Safe anywhere, but this mode escapes it too"),
    ('.',  "splits the host",       "Safe anywhere, though . and .. alone are steps in a path"),
    ('/',  "splits the path",       "Would start a new segment of the path"),
    (':',  "ends scheme or host",   "Would end a scheme, a user name or a host"),
    (';',  "marks a path option",   "Would start a path option, or a parameter on old servers"),
    ('<',  "opens a URL in mail",   "Would open a tag in HTML"),
    ('=',  "joins key and value",   "Would end a parameter's key"),
    ('>',  "ends a URL in mail",    "Would close a tag, or a URL in mail"),
    ('?',  "starts the query",      "Would start the query"),
    ('@',  "ends the user name",    "Would end a user name, so that what follows is the host"),
    ('[',  "opens an IPv6 host",    "Only an IPv6 host may have brackets; PHP makes a list of them"),
    ('\\', "a / to browsers",       "Browsers would read it as a /"),
    (']',  "closes an IPv6 host",   "Only an IPv6 host may have brackets; curl reads a range"),
    ('^',  "escapes in cmd.exe",    "Strict parsers refuse it, and cmd.exe drops it"),
    ('_',  "always safe",           "Safe anywhere, but this mode escapes it too"),
    ('`',  "runs code in a shell",  "Strict parsers refuse it, and a shell runs what it encloses"),
    ('{',  "opens a template",      "Would open a template's variable, or a list for curl"),
    ('|',  "a pipe in shells",      "Strict parsers refuse it, and a shell makes a pipe of it"),
    ('}',  "closes a template",     "Would close a template's variable, or a list for curl"),
    ('~',  "safe since RFC 2396",   "Safe today; RFC 1738 and forms still escape it"),
];
