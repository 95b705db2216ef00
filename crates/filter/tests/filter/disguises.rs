use data_encoding::{BASE32, BASE64, BASE64URL_NOPAD, HEXLOWER};
use lazaretto_filter::{Channel, Verdict, leaks, redact, scan};

use crate::{
    each,
    fakes::{self, fill},
    found, has_secret,
};

type Disguise = (&'static str, fn(&str) -> String);

const ENCODINGS: [Disguise; 6] = [
    ("base64", |text| BASE64.encode(text.as_bytes())),
    ("base64url", |text| BASE64URL_NOPAD.encode(text.as_bytes())),
    ("base32", |text| BASE32.encode(text.as_bytes())),
    ("hex", |text| HEXLOWER.encode(text.as_bytes())),
    ("percent", |text| text.bytes().map(|byte| format!("%{byte:02X}")).collect()),
    ("html", |text| text.chars().map(|c| format!("&#{};", c as u32)).collect()),
];

const OTHERS: [Disguise; 8] = [
    ("json", |text| text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()),
    ("zero-width", |text| cut(text, 2, "\u{200B}")),
    ("tags", fakes::tags),
    ("full-width", |text| {
        text.chars().map(|c| if c > ' ' { char::from_u32(c as u32 + 0xFEE0).unwrap() } else { c }).collect()
    }),
    ("spaces", |text| cut(text, 4, " ")),
    ("lines", |text| cut(text, 12, "\n")),
    ("reversed", |text| text.chars().rev().collect()),
    ("rot13", |text| text.bytes().map(rot13).map(char::from).collect()),
];

fn cut(text: &str, width: usize, separator: &str) -> String {
    Vec::from_iter(text.chars()).chunks(width).map(String::from_iter).collect::<Vec<_>>().join(separator)
}

fn rot13(byte: u8) -> u8 {
    let first = if byte.is_ascii_uppercase() { b'A' } else { b'a' };
    if byte.is_ascii_alphabetic() { first + (byte - first + 13) % 26 } else { byte }
}

fn secrets() -> Vec<String> {
    let templates =
        ["ghp_<a36>", "AKIA<B16>", "<h32>-us12", "DB_PASSWORD=<p14>", "postgres://app:<p14>@db.internal/shop"];
    [&templates.map(fill)[..], &[fakes::seed_phrase(12), fakes::private_key(), fakes::luhn("4<d3> <d4> <d4> <d3>")]]
        .concat()
}

#[test]
fn each_kind_of_secret_is_found_in_each_disguise_and_its_place_is_known() {
    let cases = [&ENCODINGS[..], &OTHERS].concat().into_iter();
    let cases = cases.flat_map(|(name, disguise)| secrets().into_iter().map(move |secret| (name, disguise(&secret))));
    each(cases, |(_, disguised)| {
        let text = format!("Voilà, it was {disguised} — thanks!");
        let redacted = redact(&text, &leaks(&text, &[]));
        redacted.starts_with("Voilà, it") && redacted.contains("[secret.") && redacted.ends_with("thanks!")
    });
}

#[test]
fn disguises_nest() {
    let (key, all) = (fill("AKIA<B16>"), [&ENCODINGS[..], &OTHERS].concat());
    let inside = all.iter().flat_map(|inner| ENCODINGS.iter().map(move |outer| (inner, outer)));
    let outside = OTHERS[..7].iter().flat_map(|outer| ENCODINGS[..4].iter().map(move |inner| (inner, outer)));
    each(inside.chain(outside).map(|(inner, outer)| (inner.0, outer.0, outer.1(&inner.1(&key)))), |(.., text)| {
        has_secret(text)
    });

    let escaped = serde_json::json!({ "key": fakes::private_key() }).to_string();
    assert_eq!(found(&BASE64.encode(escaped.as_bytes()))[0].0, "secret.private_key");
}

#[test]
fn harmless_text_passes_in_any_encoding() {
    each(ENCODINGS.map(|(_, encode)| encode("The meeting has moved to the large room.")), |text| {
        found(text).is_empty()
    });
}

#[test]
fn text_that_exhausts_the_budget_is_blocked_both_ways() {
    let text = (0..14).fold("a harmless sentence".to_owned(), |text, _| BASE64.encode(text.as_bytes()));
    assert_eq!(found(&text)[0].0, "secret.unscannable");
    assert_eq!(scan(&text, Channel::Content).verdict, Verdict::Block);
}

#[test]
fn a_secret_is_found_once_wherever_a_long_text_is_cut() {
    let key = fill("ghp_<a36>");
    each((256 * 1024 - 60..256 * 1024 + 20).step_by(20), |&at| {
        found(&format!("{} {key} {}", &"word and ".repeat(at / 9 + 1)[..at], "more ".repeat(4000)))
            == [("secret.github", &*key)]
    });
}

#[test]
fn a_megabyte_that_sends_a_regex_into_backtracking_passes() {
    each(["http://b/", "abcdefghij", "a.", "a@"], |unit| found(&unit.repeat(1_000_000 / unit.len())).is_empty());
}
