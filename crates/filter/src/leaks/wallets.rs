//! Wallet keys that have no telling prefix, and the addresses that look like them.

use sha2::{Digest, Sha256};

use crate::{
    bytes::{after, byte_before, is_alphanumeric, run_end, run_start},
    finding::{Hits, Rule},
};

pub(super) static WALLET_KEY: Rule =
    Rule::secret("secret.wallet_key", "a wallet's private key; remove it, and send the address instead");

/// The length of the Bitcoin key in wallet import format that `text` begins with.
pub(super) fn private_key(text: &[u8]) -> Option<usize> {
    matches!(text.first()?, b'5' | b'9' | b'K' | b'L' | b'c').then_some(())?;
    (text.len() >= 51).then_some(())?;
    let length = run_end(after(text, 0, 53), 0, is_alphanumeric);
    let payload = matches!(length, 51 | 52).then(|| base58_check(&text[..length]))??;
    matches!(payload.first(), Some(0x80 | 0xEF)).then_some(length)
}

/// Base58 with a valid checksum (Bitcoin, Tron, Litecoin), or of 32 bytes (Solana).
pub(super) fn is_address(word: &[u8]) -> bool {
    match word.len() {
        26..=36 => base58_check(word).is_some(),
        43 | 44 => bs58::decode(word).into_vec().is_ok_and(|key| key.len() == 32),
        _ => false,
    }
}

/// A Solana key file: a JSON array of 64 bytes, also backwards. `first` is where a number begins.
pub(super) fn detect_byte_array(text: &[u8], first: usize, hits: &mut Hits) {
    let open = run_start(text, first, 8, |byte| byte.is_ascii_whitespace());
    let (bracket, is_reversed) = match byte_before(text, open) {
        b'[' => (b']', false),
        b']' => (b'[', true),
        _ => return,
    };
    let is_inside = |byte: u8| byte.is_ascii_digit() || byte == b',' || byte.is_ascii_whitespace();
    let close = first + run_end(after(text, first, 64 * 10), 0, is_inside);
    if close - first < 128 || text.get(close) != Some(&bracket) {
        return;
    }
    let parse = |number: &[u8]| {
        let digits = str::from_utf8(number.trim_ascii()).ok()?;
        if is_reversed { String::from_iter(digits.chars().rev()).parse().ok() } else { digits.parse::<u8>().ok() }
    };
    let Some(key) = text[first..close].split(|&byte| byte == b',').map(parse).collect::<Option<Vec<u8>>>() else {
        return;
    };
    // Tables and samples are sorted, small or repetitive.
    let high = key.iter().filter(|&&byte| byte >= 128).count();
    if key.len() == 64 && (14..=50).contains(&high) && super::randomness::distinct_bytes(&key) >= 36 && !key.is_sorted()
    {
        hits.push(&WALLET_KEY, open - 1..close + 1);
    }
}

fn base58_check(word: &[u8]) -> Option<Vec<u8>> {
    let mut payload = bs58::decode(word).into_vec().ok()?;
    let checksum = payload.split_off(payload.len().checked_sub(4)?);
    Sha256::digest(Sha256::digest(&payload)).starts_with(&checksum).then_some(payload)
}
