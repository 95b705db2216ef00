//! Keys and tokens that are known by their shape, from `data/formats.toml`.

use std::ops::Range;

use super::{randomness, wallets};
use crate::{
    automaton::{Automaton, State},
    bytes::{is_alphanumeric, is_base64, is_digit, long_runs},
    finding::{Hits, Rule},
    hashing::rot13,
};

include!(concat!(env!("OUT_DIR"), "/formats.rs"));

/// No format needs more than this to be told, which keeps the work for each byte bounded.
const LONGEST_MATCH: usize = 4096;

struct Format {
    rule: Rule,
    shortest: usize,
}

impl Format {
    const fn new(id: &'static str, shortest: usize) -> Self {
        Self { rule: Rule::secret(id, "a key or token; remove it, and revoke it if it has been shared"), shortest }
    }
}

/// Looks for keys in `word`, also backwards and in rot13. True if nothing more needs to be asked of it.
pub(super) fn detect(text: &[u8], word: Range<usize>, hits: &mut Hits) -> bool {
    let bytes = &text[word.clone()];
    // Without a digit or a capital after a small letter, it is a name or a path.
    let is_noisy = bytes
        .windows(2)
        .fold(false, |noisy, pair| noisy | is_digit(pair[1]) | pair[1].is_ascii_uppercase() & is_alphanumeric(pair[0]));
    if !is_noisy {
        return true;
    }
    let known = hits.list.len();
    each_key(bytes, |rule, key| hits.push(rule, word.start + key.start..word.start + key.end));
    if hits.list.len() == known && bytes.len() <= LONGEST_MATCH {
        let is_candidate = |run: &Range<usize>| {
            !bytes[run.clone()].iter().all(u8::is_ascii_hexdigit) && randomness::has_changes(&bytes[run.clone()])
        };
        for run in long_runs(bytes, |byte| byte != b'/').filter(is_candidate) {
            let (start, end) = (word.start + run.start, word.start + run.end);
            let mut turned: Vec<u8> = text[start..end].iter().map(|&byte| rot13(byte)).collect();
            each_key(&turned, |rule, key| hits.push(rule, start + key.start..start + key.end));
            turned.copy_from_slice(&text[start..end]);
            turned.reverse();
            each_key(&turned, |rule, key| hits.push(rule, end - key.end..end - key.start));
        }
    }
    false
}

/// Tries every place, for text from which the spaces have been taken.
pub(super) fn detect_unbounded(text: &[u8], words: &[Range<usize>], hits: &mut Hits) {
    for word in words {
        let mut at = word.start;
        while at < word.end {
            let rest = &text[at..word.end.min(at + 256)];
            let key = SHAPES.longest(rest).filter(|&(format, length)| {
                let key = &rest[..format.shortest.min(length)];
                length >= format.shortest && is_unmistakable(key) && !randomness::is_filler(key)
            });
            if let Some((format, length)) = key {
                hits.push(&format.rule, at..at + length);
            }
            at += key.map_or(1, |(_, length)| length);
        }
    }
}

/// A short prefix turns up by chance among random letters and among words. One with punctuation does not.
fn is_unmistakable(key: &[u8]) -> bool {
    let body = &key[key.len() / 2..];
    let count = |wanted: &[u8]| body.iter().filter(|byte| wanted.contains(byte)).count();
    match key {
        [b'A', b'K', b'I', b'A', rest @ ..] => rest.iter().any(u8::is_ascii_digit) || count(b"AEIOU") <= 2,
        [b'x', ..] if count(b"0123456789") * 2 >= body.len() => true,
        _ => {
            (key.iter().take(12).any(|byte| b"_-.".contains(byte)) || key.starts_with(b"AIzaSy"))
                && randomness::is_random(body)
        }
    }
}

fn each_key(word: &[u8], mut report: impl FnMut(&'static Rule, Range<usize>)) {
    let mut at = 0;
    while at + 16 <= word.len() {
        let rest = &word[at..word.len().min(at + LONGEST_MATCH)];
        let mut next = at + 1;
        // Deep inside a long random run, a short prefix would turn up by chance.
        let inside_blob = at >= 64
            && word[at - 64..at].iter().all(|&byte| is_base64(byte))
            && randomness::is_random(&word[at - 64..at]);
        if inside_blob {
            next = crate::bytes::run_end(word, at, is_base64);
        } else if let Some((format, length)) = SHAPES.longest(rest) {
            let key = &rest[..length];
            let body = &key[length / 4..];
            if length >= format.shortest
                && (randomness::is_opaque(body) || is_patternless(body))
                && !randomness::is_filler(key)
            {
                let end = if length == LONGEST_MATCH { word.len() } else { at + length };
                next = word[..end].iter().rposition(|&byte| byte != b'.').map_or(end, |last| last + 1);
                report(&format.rule, at..next);
            }
        }
        if next == at + 1
            && let Some(length) = wallets::private_key(rest)
        {
            next = at + length;
            report(&wallets::WALLET_KEY, at..next);
        }
        at = crate::bytes::run_end(word, next - 1, is_alphanumeric).max(next - 1) + 1;
    }
}

/// A body in one case, or of digits, can be random without ever changing its kind of character.
fn is_patternless(body: &[u8]) -> bool {
    let body = body.rsplit(|&byte| byte == b'.').next().unwrap_or(body);
    randomness::distinct_bytes(body) >= 8
        && !body.contains(&b'_')
        && !body.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'-')
}
