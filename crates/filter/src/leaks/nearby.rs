//! Values that stand near the word for a password or a key, in any wording or language.
//!
//! With no link between the two to go by, the value's own shape has to say that it is one.

use std::ops::Range;

use super::{randomness, value::is_placeholder, wallets};
use crate::{
    bytes::{byte_at, byte_before, is_alphanumeric, is_digit, is_letter, run_end, run_start},
    context,
    patterns::{Context, Jargon, Public},
};

const REACH_BEFORE: usize = 28;
const REACH_AFTER: usize = 64;
const LONGEST_WORD: usize = 160;

/// The first word after `name`, or else the last before it, that only a password would be spelled like.
pub(super) fn password(text: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    let is_password = |word: &Range<usize>| is_chosen(&text[word.clone()]) && is_unexplained(text, &name, word);
    words_after(text, name.end).find(is_password).or_else(|| words_before(text, name.start).find(is_password))
}

/// The first long random word after `name`.
pub(super) fn key(text: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    words_after(text, name.end).find(|word| {
        let value = &text[word.clone()];
        // `fixed in 3f9a…`, or the next line of a log.
        let is_commit = value.len() == 40
            && value.iter().all(u8::is_ascii_hexdigit)
            && [&b" in "[..], b" at ", b" with ", b"\n", b"("].iter().any(|lead| text[..word.start].ends_with(lead));
        value.len() >= 20
            && !is_commit
            && value.iter().all(|&byte| is_alphanumeric(byte) || b"_-+/".contains(&byte))
            && value.iter().filter(|&&byte| !is_alphanumeric(byte)).count() * 10 <= value.len()
            && randomness::is_random(value)
            && !randomness::is_identifier(value)
            && !(value.len() == 42 && value.starts_with(b"0x") || wallets::is_address(value))
            && is_unexplained(text, &name, word)
    })
}

/// A wallet's key in hex, which looks like any hash but for the call that it is passed to.
pub(super) fn hex_key(text: &[u8], call: Range<usize>) -> Option<Range<usize>> {
    let is_key = |word: &Range<usize>| matches!(word.len(), 64 | 66) && randomness::is_opaque(&text[word.clone()]);
    words_after(text, call.end).next().filter(is_key)
}

/// The bare hex token that goes with an account id.
pub(super) fn token_of_account(text: &[u8], account: Range<usize>) -> Option<Range<usize>> {
    words_after(text, account.end)
        .next()
        .filter(|word| word.len() == 32 && text[word.clone()].iter().all(u8::is_ascii_hexdigit))
}

/// `Quartz2041!`, `ember2806`, `gK1ZiwE3xkDO`, `velvet-harbor-tundra-13`
fn is_chosen(word: &[u8]) -> bool {
    if !(8..=40).contains(&word.len()) || word.iter().any(|byte| b"/\\.".contains(byte)) || word[0] == b'@' {
        return false;
    }
    let count = |wanted: fn(u8) -> bool| word.iter().filter(|&&byte| wanted(byte)).count();
    let (digits, small, capitals) =
        (count(is_digit), count(|byte| byte.is_ascii_lowercase()), count(|byte| byte.is_ascii_uppercase()));
    // `Type&` and `Type*` are C.
    let unsuffixed = &word[1..run_start(word, word.len(), 2, |byte| digits == 0 && b"&*".contains(&byte))];
    let has_symbol = unsuffixed.iter().any(|byte| b"!@#$%^&*+?~".contains(byte));
    let parts = word.split(|&byte| byte == b'-' || byte == b'_');
    let last_digits = word.len() - run_start(word, word.len(), 8, is_digit);
    let is_shaped = if has_symbol {
        small + capitals >= 3 && (digits > 0 || small > 0 && capitals >= 3)
    } else if parts.clone().count() == 1 {
        let is_word_and_number = small >= 4 && last_digits == digits && digits >= 2 && (capitals > 0 || digits >= 3);
        let has_number_inside =
            small >= 4 && digits >= 3 && word[0].is_ascii_uppercase() && !word.iter().all(u8::is_ascii_hexdigit);
        let is_mixed = small >= 2
            && capitals >= 2
            && (digits > 0 || word.len() >= 12)
            && randomness::is_opaque(word)
            && !randomness::is_identifier(word);
        is_word_and_number || has_number_inside || is_mixed
    } else {
        let words = parts.filter(|part| part.len() >= 3 && part.iter().all(|&byte| is_letter(byte))).count();
        words >= 3 && digits > 0 && !word.contains(&b'_') && last_digits == digits
    };
    is_shaped && Jargon::patterns().whole(word).is_none()
}

fn is_unexplained(text: &[u8], name: &Range<usize>, word: &Range<usize>) -> bool {
    let reach = word.start.saturating_sub(name.end);
    let labels = [Context::Harmless, Context::Number, Context::Id, Context::Person];
    let is_in_link = || text[run_start(text, word.start, 200, |byte| byte > b' ')..word.start].contains(&b'/');
    // `hangs on iPhone15Pro`
    let is_product = text[word.clone()].iter().all(|&byte| is_alphanumeric(byte))
        && [&b" by "[..], b" on ", b" via ", b" from ", b" of ", b" for "]
            .iter()
            .any(|lead| text[..word.start].ends_with(lead));
    !is_product
        && context::nearest(text, word.start, reach, &labels).is_none()
        && byte_at(text, word.end) != b'('
        && !is_in_link()
        && !is_placeholder(&text[word.clone()])
        && Public::patterns().whole(&text[word.clone()]).is_none()
}

/// To the end of the sentence, or of the next line.
fn words_after(text: &[u8], from: usize) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut lines) = (from, 0);
    let is_table = text[from..].starts_with(b" |");
    let text = &text[..text.len().min(from + REACH_AFTER + LONGEST_WORD)];
    std::iter::from_fn(move || {
        let start = run_end(text, at, |byte| !is_word_byte(byte));
        lines += text[at..start].iter().filter(|&&byte| byte == b'\n').count();
        let has_ended = at > from && ends_sentence(text, at);
        at = run_end(text, start, is_word_byte);
        (start < at && start - from < REACH_AFTER && (lines <= 1 || is_table) && !has_ended)
            .then(|| trimmed(text, start..at))
    })
}

/// Backwards, to the start of the sentence or the line.
fn words_before(text: &[u8], to: usize) -> impl Iterator<Item = Range<usize>> {
    let mut at = to;
    std::iter::from_fn(move || {
        let end = run_start(text, at, REACH_BEFORE, |byte| !is_word_byte(byte) && byte != b'\n');
        at = run_start(text, end, LONGEST_WORD, is_word_byte);
        // `Xy7!abcd is the password`, and not `user Xy7abcde, password unknown`.
        let leads_on = text[end..].starts_with(b"@")
            || [&b" is "[..], b" as ", b" was ", b" for ", b" ist ", b" es ", b" est ", b" | ch"]
                .iter()
                .any(|link| text[run_end(text, end, |byte| b"\"'`*".contains(&byte))..].starts_with(link));
        (at < end && to - end < REACH_BEFORE && !ends_sentence(text, end))
            .then(|| trimmed(text, if leads_on { at..end } else { end..end }))
    })
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"\"'`()[]{}<>,;=|:".contains(&byte)
}

fn ends_sentence(text: &[u8], at: usize) -> bool {
    matches!(byte_before(text, at), b'.' | b'?')
}

fn trimmed(text: &[u8], word: Range<usize>) -> Range<usize> {
    // `**bold**`, `mysql -pSecret`
    let start = run_end(&text[..word.end], word.start, |byte| byte == b'*');
    let start = if text[start..word.end].starts_with(b"-p") { start + 2 } else { start };
    start..run_start(text, word.end, word.end - start, |byte| b".?".contains(&byte))
}
