//! Random strings that nothing explains.

use std::ops::Range;

use super::{randomness, wallets};
use crate::{
    bytes::{contains, is_base64, is_space, long_runs, run_start},
    context,
    finding::{Hits, Rule},
    layers::blobs,
    patterns::{Context, Public},
};

pub(super) static HIGH_ENTROPY: Rule = Rule::secret(
    "secret.high_entropy",
    "a random string that could be a key; remove it or, if it is an id or a hash, say so just before it",
);

/// Shorter random strings are mostly ids.
const SHORTEST: usize = 32;

pub(super) fn detect(text: &[u8], word: Range<usize>, hits: &mut Hits) {
    for run in long_runs(&text[word.clone()], is_base64).filter(|run| run.len() >= SHORTEST) {
        let run = word.start + run.start..word.start + run.end;
        if looks_like_key(&text[run.clone()]) && !is_explained(text, run.clone()) {
            hits.push(&HIGH_ENTROPY, run);
        }
    }
}

/// Hashes and ids are in one case, so only mixed case is evidence.
fn looks_like_key(run: &[u8]) -> bool {
    let count = |wanted: fn(&u8) -> bool| run.iter().filter(|byte| wanted(byte)).count();
    let past_hex = count(|byte| matches!(byte | 0x20, b'g'..=b'z'));
    let rarer_case = count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase));
    let separators = count(|byte| !byte.is_ascii_alphanumeric());
    rarer_case * 7 >= run.len()
        && past_hex * 4 >= run.len()
        && separators * 6 <= run.len()
        && !is_chess_position(run)
        && randomness::is_random(run)
        && !randomness::is_identifier(run)
        && !randomness::is_filler(&run[..run.len().min(64)])
}

fn is_chess_position(run: &[u8]) -> bool {
    run.iter().all(|byte| b"kqrbnpKQRBNP12345678/".contains(byte))
}

fn is_explained(text: &[u8], run: Range<usize>) -> bool {
    let string = &text[run.clone()];
    let lead_in = &text[run_start(text, run.start, 1024, |byte| !is_space(byte) && byte != b'"')..run.start];
    // Share links and ids in URLs. A credential in a query has a name, which `named` reads.
    let in_link = contains(lead_in, b"://")
        || lead_in.ends_with(b":") && string.starts_with(b"//")
        || lead_in.contains(&b'.') && (lead_in.contains(&b'/') || string[..6].contains(&b'/'));
    in_link
        || Public::patterns().whole(string).is_some()
        || context::nearest(text, run.start, 36, &[Context::Harmless, Context::Id]).is_some()
        || wallets::is_address(string)
        || blobs::holds_text(string)
}
