//! Pins the names that users' programs depend on. Clap and serde derive many of them from Rust identifiers, so a
//! rename could change them silently.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::command::run_urlix;

fn run_command(args: &[&str]) -> String {
    String::from_utf8(run_urlix(args, "").stdout).unwrap()
}

#[test]
fn commands_and_flags_are_unchanged() {
    let script = run_command(&["completions", "fish"]);
    let pattern = regex::Regex::new(r#"using_subcommand (\w+)"| -s (\w)| -l ([\w-]+)| -a "(\w+)""#).unwrap();
    let list_names = |line| pattern.find_iter(line).map(|name| name.as_str().trim()).collect::<Vec<_>>().join(" ");
    let lines: BTreeSet<_> = script.lines().filter(|line| line.starts_with("complete")).map(list_names).collect();
    insta::assert_snapshot!(Vec::from_iter(lines).join("\n"));
}

#[test]
fn bind_names_are_unchanged() {
    let error = "f9:unknown".parse::<urlix::tui::Binds>().err().unwrap();
    insta::assert_snapshot!(error.replace(", ", "\n"));
}

fn collect_keys(value: &Value, keys: &mut BTreeSet<String>) {
    match value {
        Value::Object(members) => members.iter().for_each(|(key, member)| {
            keys.insert(key.clone());
            collect_keys(member, keys);
        }),
        Value::Array(items) => items.iter().for_each(|item| collect_keys(item, keys)),
        _ => {}
    }
}

#[test]
fn json_keys_are_unchanged() {
    let commands: [&[&str]; _] = [
        &["inspect", "https://a.example/?exp=1700000000"],
        &["check", "https://a.example/%2520"],
        &["diff", "https://a.example/?a=1&b=2", "https://a.example/?a=2&c=3"],
        &["get", "host", "path", "https://a.example/"],
        &["table", "&"],
        &["compare", "-d", "%D6%D0%CE%C4"],
    ];
    let list_keys = |args: &[&str]| {
        let mut keys = BTreeSet::new();
        let output = run_command(&[&[args[0], "--json"], &args[1..]].concat());
        output.lines().for_each(|line| collect_keys(&serde_json::from_str(line).unwrap(), &mut keys));
        format!("{}: {}", args[0], Vec::from_iter(keys).join(" "))
    };
    insta::assert_snapshot!(commands.map(list_keys).join("\n"));
}

/// A missing name is a compile error.
#[test]
#[allow(unused_imports)]
#[allow(clippy::unneeded_wildcard_pattern, reason = "each `field: _` pins a public field name")]
#[rustfmt::skip]
fn library_names_are_unchanged() {
    use urlix::{
        Charset, Encoded, Mode, UnknownCharset, UnknownMode, decode, decode_into, decode_utf8, decode_utf8_lossy,
        display, encode, encode_into,
        convert::{
            Converted, Converter, Direction::{self, Decode, Encode}, Ending::{Exact, Terminated, Unterminated}, Fault,
            Framing::{Lines, Nul as _, Whole}, Options, Place, convert,
            Problem::{AmbiguousHost, BadHost, CutShort, Lacking, Limit as _, NotInCharset, NotText, Nul, StrayPercent as _, Surrogate},
        },
        findings::{
            Finding, Severity::{self, Error, Note, Warning}, apply, check, check_text, fix, fix_with,
            Kind::{
                self, Confusable, Decomposed, DoubleEncoded, HtmlEntity, Invalid, Invisible, JsEscape, Mojibake, NotUtf8,
                Plus, Slashes, StrayPercent, Unencoded, Unescaped,
            },
        },
        form::{Builder, Pairs, parse},
        url::{
            EditError::{Ambiguous, BrokenJson, Invalid as _, Limit as _, NoMatch, NoUrl, Unfit},
            Limit::{Findings, Inflated, Layers, Length, Size}, MAX_LAYERS, MAX_LEN, Node, Pair,
            Part::{self, Fragment, Host, Password, Path, Port, Query, Scheme, User}, Parts,
            ResolveError::{Base, Invalid as _, NoBase}, Selector, SelectorError::Step, Tree, clean, extract, get,
            get_raw, pairs, redact, remove, resolve, set, set_raw, unwrap,
        },
    };
    let _ = (Mode::name, Mode::purpose, Mode::keeping, Mode::escaping, Mode::lower_hex, Mode::every, Mode::MAIN, Mode::DIALECTS);
    let _ = [
        Mode::RFC3986, Mode::COMPONENT, Mode::URI, Mode::FORM, Mode::PATH, Mode::URL, Mode::ALL, Mode::JS_ESCAPE,
        Mode::PYTHON_QUOTE, Mode::PYTHON_QUOTE_PLUS, Mode::PHP_URLENCODE, Mode::PHP_RAWURLENCODE, Mode::JAVA_URLENCODER,
        Mode::GO_QUERY, Mode::GO_PATH, Mode::DOTNET_ESCAPEDATASTRING, Mode::DOTNET_WEBUTILITY, Mode::DOTNET_HTTPUTILITY,
        Mode::WHATWG_C0, Mode::WHATWG_FRAGMENT, Mode::WHATWG_QUERY, Mode::WHATWG_SPECIAL_QUERY, Mode::WHATWG_PATH,
        Mode::WHATWG_USERINFO,
    ];
    let _ = (Charset::UTF_8, Charset::every, Charset::name, Charset::readings, Direction::flipped);
    let _ = (Options::separator, Options::terminator, Converter::new, Converter::feed, Converter::take_warning, Converter::value_errors);
    let _ = |Options { direction: _, mode: _, charset: _, framing: _, ending: _, binary: _, repeat: _, strict: _ }| ();
    let _ = |Converted { output: _, error: _, warning: _ }, Fault { place: Place { line: _, column: _ }, problem: _ }| ();
    let _ = (Kind::every, Kind::name, Kind::summary, Kind::severity, Severity::name, Finding::is_fault, Finding::message);
    let _ = |Finding { kind: _, range: _, fix: _, is_guess: _, .. }, Pair { key: _, value: _ }| ();
    let _ = (Part::EVERY, Part::name, Parts::of, Parts::get, Parts::iter, Tree::of, Tree::selector, Tree::has_children, Node::label);
    let _ = |Tree { nodes: _ }, Node { depth: _, value: _, range: _, is_flag: _, .. }| ();
    let _ = (Pairs::into_owned, Pairs::bytes, Builder::new);
    assert_eq!(Builder::after("?").mode(Mode::FORM).pair("a", "1").pairs([("b", "2")]).key("c").finish(), "?a=1&b=2&c");
}
