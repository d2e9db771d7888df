//! Benchmarks the library against `percent-encoding`, `urlencoding`, `pct` and `form_urlencoded`.

use std::hint::black_box;

use form_urlencoded::Serializer;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use urlix::{Mode, form};

use crate::{inputs, measure_min_time, print_heading, print_row};

const RFC3986: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Converts one value. Implementations that can append to a buffer reuse the second argument.
type Convert = fn(&str, &mut Vec<u8>);

struct Implementations {
    urlix: Convert,
    peers: [(&'static str, Convert); 3],
}

const ENCODE: Implementations = Implementations {
    urlix: |text, output| urlix::encode_into(text.as_bytes(), black_box(Mode::RFC3986), output),
    peers: [
        ("percent-encoding", |text, output| {
            utf8_percent_encode(text, RFC3986).for_each(|chunk| output.extend_from_slice(chunk.as_bytes()));
        }),
        ("urlencoding", |text, output| urlencoding::Encoded(text).write(output).expect("writing to a Vec cannot fail")),
        ("pct", |text, _| drop(black_box(pct::PctString::encode_bytes(text, pct::UriReserved::Any)))),
    ],
};

const DECODE: Implementations = Implementations {
    urlix: |text, output| urlix::decode_into(text.as_bytes(), black_box(Mode::RFC3986), output),
    peers: [
        ("percent-encoding", |text, output| output.extend(percent_decode_str(text))),
        ("urlencoding", |text, _| drop(black_box(urlencoding::decode_binary(text.as_bytes())))),
        ("pct", |text, _| drop(black_box(pct::PctStr::new(text).map(pct::PctStr::decode)))),
    ],
};

/// Each entry is an operation's name, urlix's implementation and that of `form_urlencoded`.
const FORM_BENCHMARKS: [(&str, Convert, Convert); 2] = [
    (
        "parse",
        |query, _| form::parse(query).for_each(|pair| drop(black_box(pair))),
        |query, _| form_urlencoded::parse(query.as_bytes()).for_each(|pair| drop(black_box(pair))),
    ),
    (
        "build",
        |query, _| drop(black_box(form::Builder::new().pairs(split_pairs(query)).finish())),
        |query, _| drop(black_box(Serializer::new(String::new()).extend_pairs(split_pairs(query)).finish())),
    ),
];

fn split_pairs(query: &str) -> impl Iterator<Item = (&str, &str)> {
    query.split('&').filter_map(|pair| pair.split_once('='))
}

fn time_conversion(convert: Convert, values: &[String]) -> f64 {
    let mut output = Vec::new();
    measure_min_time(25, || {
        for value in values {
            output.clear();
            convert(black_box(value), &mut output);
            black_box(&output);
        }
    })
}

/// Times `implementations` on `values`, prints the row `name`, and returns urlix's speedup over the fastest peer.
fn compare_with_peers(name: &str, implementations: &Implementations, values: &[String]) -> f64 {
    let peers = implementations.peers.map(|(peer, convert)| (peer, time_conversion(convert, values)));
    let (peer, theirs) = peers.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are peers");
    let ours = time_conversion(implementations.urlix, values);
    print_row(name, ours / values.len() as f64, peer, theirs / values.len() as f64);
    theirs / ours
}

fn encode_all(values: &[String]) -> Vec<String> {
    values.iter().map(|value| urlix::encode(value, Mode::RFC3986).into_owned()).collect()
}

pub fn run() {
    let rng = &mut inputs::create_rng();
    print_heading("Library, 1 MiB of text");
    let mut products = (1.0, 1.0);
    for (name, generator) in inputs::GENERATORS {
        let text = [inputs::generate_text(rng, generator, 1 << 20)];
        products.0 *= compare_with_peers(&format!("encode {name}"), &ENCODE, &text);
        products.1 *= compare_with_peers(&format!("decode {name}"), &DECODE, &encode_all(&text));
    }
    println!("geometric mean: encode {:.1}×, decode {:.1}×", f64::powf(products.0, 0.25), f64::powf(products.1, 0.25));

    let mixed = [inputs::generate_text(rng, inputs::generate_mixed_scripts, 1 << 20)];
    compare_with_peers("encode mixed scripts", &ENCODE, &mixed);
    compare_with_peers("decode mixed scripts", &DECODE, &encode_all(&mixed));

    print_heading("Library, mode url on an unencoded value in mixed scripts");
    for (len, count) in [(40, 4000), (1 << 20, 1)] {
        let urls: Vec<_> = (0..count).map(|_| inputs::generate_unencoded_url(rng, len)).collect();
        let time_per_url = |convert| time_conversion(convert, &urls) / f64::from(count);
        let ours = time_per_url(|url, output| urlix::encode_into(url.as_bytes(), Mode::URL, output));
        let theirs = time_per_url(|url, _| drop(black_box(url::Url::parse(url))));
        print_row(&format!("a value of {len} bytes"), ours, "url", theirs);
    }

    print_heading("Library, 1 MiB with nothing to escape");
    let unreserved = [inputs::generate_text(rng, inputs::generate_token, 1 << 20)];
    let copy = time_conversion(|text, output| output.extend_from_slice(text.as_bytes()), &unreserved);
    print_row("encode", time_conversion(ENCODE.urlix, &unreserved), "a copy", copy);
    print_row("decode", time_conversion(DECODE.urlix, &unreserved), "a copy", copy);

    print_heading("Library, URLs");
    let urls: Vec<_> = (0..4000).map(|_| inputs::generate_url(rng).trim_end().to_owned()).collect();
    let split = time_conversion(|url, _| _ = black_box(urlix::url::Parts::of(url.as_bytes())), &urls);
    let parse = time_conversion(|url, _| drop(black_box(url::Url::parse(url))), &urls);
    print_row("splitting one", split / urls.len() as f64, "url", parse / urls.len() as f64);
    let log = [inputs::generate_text(rng, inputs::generate_log_line, 1 << 20)];
    let linkify = time_conversion(
        |log, _| _ = black_box(linkify::LinkFinder::new().kinds(&[linkify::LinkKind::Url]).links(log).count()),
        &log,
    );
    print_row(
        "extracting from 1 MiB of a log",
        time_conversion(|log, _| drop(black_box(urlix::url::extract(log.as_bytes()))), &log),
        "linkify",
        linkify,
    );

    print_heading("Library, one short value");
    for len in [16, 40, 200] {
        let values: Vec<_> = (0..4000).map(|n| inputs::generate_text(rng, inputs::GENERATORS[n % 4].1, len)).collect();
        compare_with_peers(&format!("encode {len} bytes"), &ENCODE, &values);
        compare_with_peers(&format!("decode {len} bytes"), &DECODE, &encode_all(&values));
    }

    print_heading("Library, the query of one URL");
    let queries: Vec<_> =
        (0..4000).filter_map(|_| Some(inputs::generate_url(rng).trim_end().split_once('?')?.1.into())).collect();
    for (name, ours, theirs) in FORM_BENCHMARKS {
        let time_per_query = |convert| time_conversion(convert, &queries) / queries.len() as f64;
        print_row(name, time_per_query(ours), "form_urlencoded", time_per_query(theirs));
    }
}
