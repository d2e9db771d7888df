//! Seeded generators. Set `SEED` to measure on other inputs.

use fastrand::Rng;
use urlix::Mode;

pub type Generator = fn(&mut Rng) -> String;

pub const GENERATORS: [(&str, Generator); 4] =
    [("URLs", generate_url), ("German", generate_german), ("JSON", generate_json), ("Chinese", generate_chinese)];

pub fn create_rng() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().expect("SEED is a number")))
}

/// Concatenates outputs of `generator`, and truncates the result to at most `len` bytes.
pub fn generate_text(rng: &mut Rng, generator: Generator, len: usize) -> String {
    let mut text = String::new();
    while text.len() < len {
        text += &generator(rng);
    }
    text.truncate(text.floor_char_boundary(len));
    text
}

/// Like [`generate_text`], but truncates after a line terminator.
pub fn generate_lines(generator: Generator, len: usize) -> String {
    let mut text = generate_text(&mut create_rng(), generator, len);
    text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
    text
}

fn choose_word(rng: &mut Rng, words: &'static str) -> &'static str {
    words.split(' ').nth(rng.usize(..words.split(' ').count())).unwrap_or_default()
}

fn generate_word(rng: &mut Rng) -> &'static str {
    choose_word(rng, "search items user docs api v2 product images report summer blue en de news archive cart view")
}

pub fn generate_token(rng: &mut Rng) -> String {
    (0..rng.usize(6..24)).map(|_| rng.alphanumeric()).collect()
}

/// Returns a URL and a newline. Each URL has a parameter `id`, and one in eight contains a nested URL.
pub fn generate_url(rng: &mut Rng) -> String {
    let mut url = format!("https://{}.example.{}", generate_word(rng), choose_word(rng, "com org net"));
    for _ in 0..rng.usize(1..4) {
        url += &format!("/{}", generate_word(rng));
    }
    let mut pairs = vec![format!("id={}", rng.u32(..))];
    for _ in 0..rng.usize(1..4) {
        let value = match rng.u8(..16) {
            0 => format!("https://example.org/{}?{}={}", generate_word(rng), generate_word(rng), generate_token(rng)),
            1..5 => generate_german(rng) + &generate_german(rng) + generate_word(rng),
            _ => generate_token(rng),
        };
        pairs.push(format!("{}={}", generate_word(rng), urlix::encode(&value, Mode::RFC3986)));
    }
    rng.shuffle(&mut pairs);
    format!("{url}?{}\n", pairs.join("&"))
}

/// Returns a URL as a user types it, with an unencoded value of about `value_len` bytes.
pub fn generate_unencoded_url(rng: &mut Rng, value_len: usize) -> String {
    let value = generate_text(rng, generate_mixed_scripts, value_len);
    format!("https://shop.example/{}?q=Tom & {value}&page={}", generate_word(rng), rng.u8(..))
}

const USER_AGENTS: [&str; 4] = [
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36",
    "Mozilla/5.0 (X11; Linux x86_64; rv:121.0) Gecko/20100101 Firefox/121.0",
    "Mozilla/5.0 (compatible; Examplebot/2.1; +https://example.org/bot.html)",
    "curl/8.5.0",
];

/// A line of an access log in the combined format. Two in five have a query, and one in twenty a token.
pub fn generate_log_line(rng: &mut Rng) -> String {
    let generate_path =
        |rng: &mut Rng| (0..rng.usize(1..4)).map(|_| format!("/{}", generate_word(rng))).collect::<String>();
    let target = generate_path(rng)
        + &match rng.u8(..20) {
            0 => format!("?token={}", generate_token(rng)),
            1 => format!("?utm_source={}&id={}", generate_word(rng), rng.u16(..)),
            2..8 => format!("?q={}&page={}", urlix::encode(generate_german(rng).trim(), Mode::FORM), rng.u8(..)),
            _ => choose_word(rng, ".png .css .html /").into(),
        };
    let referrer = match rng.u8(..10) {
        0 => generate_url(rng).trim_end().into(),
        1..6 => format!("https://www.example.com{}", generate_path(rng)),
        _ => "-".into(),
    };
    format_combined_log_line(rng, &target, &referrer)
}

fn format_combined_log_line(rng: &mut Rng, target: &str, referrer: &str) -> String {
    let time = format!("02/Jan/2027:10:{}:{} +0000", rng.u8(10..60), rng.u8(10..60));
    let client = rng.u8(..);
    let size = rng.u16(..);
    let agent = USER_AGENTS[rng.usize(..USER_AGENTS.len())];
    format!("192.0.2.{client} - - [{time}] \"GET {target} HTTP/1.1\" 200 {size} \"{referrer}\" \"{agent}\"\n")
}

/// Returns a command in the format of a browser's "Copy as cURL".
pub fn generate_curl_command(rng: &mut Rng) -> String {
    let url = generate_url(rng);
    let cookies = generate_cookies(rng);
    let body = generate_json(rng);
    let headers = format!("-H 'Accept: application/json' \\\n  -H 'User-Agent: {}'", USER_AGENTS[0]);
    let body = body.trim_end_matches(',');
    format!("curl '{}' \\\n  {headers} \\\n  -b '{cookies}' \\\n  --data-raw '{body}' \\\n  -m 30\n", url.trim_end())
}

/// Returns a request like that of [`generate_curl_command`], as an HTTP message.
pub fn generate_http_message(rng: &mut Rng) -> String {
    let url = generate_url(rng);
    let cookies = generate_cookies(rng);
    let body = generate_json(rng);
    let body = body.trim_end_matches(',');
    let headers = format!("Accept: application/json\r\nUser-Agent: {}\r\nCookie: {cookies}", USER_AGENTS[0]);
    format!("POST {} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}\r\n\r\n", url.trim_end(), body.len())
}

/// Returns a request like that of [`generate_curl_command`], as a HAR entry.
pub fn generate_har_entry(rng: &mut Rng) -> serde_json::Value {
    let headers = [("Accept", "application/json"), ("User-Agent", USER_AGENTS[0]), ("Cookie", &generate_cookies(rng))];
    serde_json::json!({
        "request": {
            "method": "POST",
            "url": generate_url(rng).trim_end(),
            "headers": headers.map(|(name, value)| serde_json::json!({ "name": name, "value": value })),
            "postData": { "mimeType": "application/json", "text": generate_json(rng).trim_end_matches(',') },
        },
        "response": { "status": 200, "headers": [], "content": { "text": generate_text(rng, generate_german, 2000) } },
    })
}

fn generate_cookies(rng: &mut Rng) -> String {
    format!("sid={}; lang={}", generate_token(rng), generate_word(rng))
}

pub fn generate_german(rng: &mut Rng) -> String {
    let words = "der die und nicht über Straße München würde zwischen Entwicklung schön ist ein für heute Jahren mit";
    format!("{}{} ", choose_word(rng, words), choose_word(rng, "       , ."))
}

pub fn generate_json(rng: &mut Rng) -> String {
    let id = rng.u16(..);
    let name = generate_token(rng);
    let tag = generate_word(rng);
    let ok = rng.bool();
    format!(r#"{{"id":{id},"name":"{name}","tags":["{tag}"],"active":{ok}}},"#)
}

pub fn generate_chinese(rng: &mut Rng) -> String {
    let sentence: String = (0..rng.usize(4..20)).map(|_| rng.char('\u{4E00}'..='\u{9FA5}')).collect();
    sentence + choose_word(rng, "， 。 2024 API")
}

/// Returns a word in Latin, Cyrillic, CJK or Arabic script, or an emoji, followed by a space.
pub fn generate_mixed_scripts(rng: &mut Rng) -> String {
    let words = "café naïve Straße the report 2024 привет мир поиск 東京 検索する こんにちは 서울 مرحبا بالعالم بحث 😀 👍🏽 ❤️ 🇩🇪";
    format!("{} ", choose_word(rng, words))
}
