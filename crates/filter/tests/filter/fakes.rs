//! Makes secrets at run time, so that the repository holds nothing that looks like one.

use std::cell::RefCell;

use fastrand::Rng;

thread_local!(static RANDOM: RefCell<Rng> = const { RefCell::new(Rng::with_seed(1)) });

/// Fills in `<a20>` and the like, as `data/formats.toml` describes. `<p12>` is a password.
pub fn fill(template: &str) -> String {
    let Some((before, rest)) = template.split_once('<') else { return template.to_owned() };
    let hole =
        rest.split_once('>').and_then(|(hole, after)| Some((hole.get(..1)?, hole.get(1..)?.parse().ok()?, after)));
    let Some((alphabet, length, after)) = hole else { return format!("{before}<{}", fill(rest)) };
    let filling = match alphabet {
        "p" => fill(&format!("Kx<a{}>7!q", length - 5)),
        _ => characters(alphabet, length),
    };
    format!("{before}{filling}{}", fill(after))
}

pub fn bytes(length: usize) -> Vec<u8> {
    RANDOM.with_borrow_mut(|random| (0..length).map(|_| random.u8(..)).collect())
}

pub fn seed_phrase(words: usize) -> String {
    bip39::Mnemonic::from_entropy(&bytes(words / 3 * 4)).unwrap().to_string()
}

/// `template` filled in, and a Luhn digit.
pub fn luhn(template: &str) -> String {
    let digits = fill(template);
    let values = digits.chars().rev().filter_map(|digit| digit.to_digit(10));
    let sum: u32 =
        values.zip([2, 1].iter().cycle()).map(|(digit, weight)| digit * weight / 10 + digit * weight % 10).sum();
    format!("{digits}{}", (10 - sum % 10) % 10)
}

pub fn private_key() -> String {
    let label = ["PRIVATE", "KEY"].join(" ");
    fill(&format!("-----BEGIN {label}-----\n<a64>\n<a64>\n<a22>==\n-----END {label}-----"))
}

pub fn tags(text: &str) -> String {
    text.chars().map(|c| if c == '\n' { c } else { char::from_u32(0xE0000 + c as u32).unwrap() }).collect()
}

fn characters(alphabet: &str, length: usize) -> String {
    let alphabet = match alphabet {
        "a" => &["AZ", "az", "09"][..],
        "u" => &["AZ", "az", "09", "--", "__"],
        "l" => &["az", "09"],
        "h" => &["af", "09"],
        "d" => &["09"],
        "B" => &["AZ", "27"],
        other => panic!("there is no alphabet {other}"),
    };
    let letters: Vec<u8> = alphabet.iter().flat_map(|range| range.as_bytes()[0]..=range.as_bytes()[1]).collect();
    RANDOM.with_borrow_mut(|random| (0..length).map(|_| char::from(*random.choice(&letters).unwrap())).collect())
}
