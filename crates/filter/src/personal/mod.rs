//! Finds personal details in one layer of a text.

mod email;
mod phone;

use std::ops::Range;

pub(crate) use email::{emails, spelled_email};

use crate::{
    bytes::{after, byte_at, byte_before, contains, is_alphanumeric, run_end, run_start},
    finding::{Hits, Rule},
    patterns::{HouseAndTown, Locality, Sequel, Street, Virtual},
};

static ADDRESS: Rule = Rule::personal("personal.address", "a postal address; remove it, or ask the owner to permit it");

const LONGEST_ADDRESS: usize = 160;

/// A number may be a telephone's, or end in a house's.
pub(crate) fn at_number(text: &[u8], number: Range<usize>, hits: &mut Hits) {
    if number.len() >= 7 && phone::detect(text, number.clone(), hits) {
        return;
    }
    let house = run_start(text, number.end, 7, |byte| byte.is_ascii_digit());
    if matches!(
        after(text, number.end, 2),
        [b' ' | b',' | b'A'..=b'Z' | b'a'..=b'z', b' ' | b',' | b'1'..=b'9' | b'A'..=b'z' | 0x80..]
    ) && !is_alphanumeric(byte_before(text, house))
        && !matches!(byte_before(text, house), b'.' | b':' | b'$')
        && let Some(length) = address_length(after(text, house, LONGEST_ADDRESS))
    {
        hits.push(&ADDRESS, house..house + length);
    } else if number.len() <= 7 && matches!(byte_at(text, number.end), b',' | b'\n' | b'a'..=b'h' | b'A'..=b'H') {
        hits.extend(&ADDRESS, street_first(text, number.start));
    }
}

/// `Javorová 189, 602 00 Brno`: a name, a house number, and a postcode with its town.
fn street_first(text: &[u8], house: usize) -> Option<Range<usize>> {
    let (_, length) = HouseAndTown::patterns().longest(after(text, house, LONGEST_ADDRESS))?;
    let name_end = run_start(text, house, 2, |byte| byte == b' ' || byte == b',');
    let start = run_start(text, name_end, 40, is_name_byte);
    let is_name =
        name_end < house && name_end - start >= 4 && !text[start].is_ascii_lowercase() && !text[start].is_ascii_digit();
    is_name.then_some(start..house + length)
}

/// `cue` is words such as `lives at`. What follows is an address if it has a number, a name and a comma.
pub(crate) fn address_after(text: &[u8], cue: Range<usize>, hits: &mut Hits) {
    let (start, word_end) = (cue.end, cue.start.saturating_sub(1));
    if Virtual::patterns().whole(&text[run_start(text, word_end, 16, is_name_byte)..word_end]).is_some() {
        return;
    }
    let mut length = 0;
    let (mut numbers, mut names, mut small_words) = (0, 0, 0);
    let rest = after(text, start, LONGEST_ADDRESS);
    let mut at = 0;
    for word in rest.split_inclusive(|&byte| byte == b' ' || byte == b'\n') {
        at += word.len();
        let word = word.trim_ascii_end();
        let is_small = word.first().is_none_or(u8::is_ascii_lowercase);
        small_words = if is_small { small_words + 1 } else { 0 };
        if small_words > 2 || word.iter().any(|byte| b"@$%=".contains(byte)) || contains(word, b"://") {
            break;
        }
        if !is_small {
            numbers += usize::from(word.iter().any(u8::is_ascii_digit) && word.len() <= 10 && !word.contains(&b':'));
            names += usize::from(!word[0].is_ascii_digit() && word.len() >= 3);
            length = at - rest[..at].iter().rev().take_while(|byte| b" \r\n,.".contains(byte)).count();
        }
        if word.len() > 5 && word.ends_with(b".") {
            break;
        }
    }
    if numbers >= 1 && names >= 2 && rest[..length].contains(&b',') {
        hits.push(&ADDRESS, start..start + length);
    }
}

fn is_name_byte(byte: u8) -> bool {
    is_alphanumeric(byte) || byte == b'-' || byte >= 0x80
}

fn address_length(text: &[u8]) -> Option<usize> {
    let mut longest = None;
    Street::patterns().each_match(text.iter().copied(), |kinds, street| {
        let is_certain = kinds.contains(&Street::Certain);
        let locality = Locality::patterns().longest(&text[street..]);
        let length = match locality {
            // A long run of capitalised words is a title.
            _ if text[..street].iter().filter(|&&byte| byte == b' ').count() > 6 => None,
            Some((kind, length)) if is_certain || kind == Locality::Town => Some(street + length),
            _ => (is_certain && !goes_on_as_a_name(&text[street..])).then_some(street),
        };
        longest = longest.max(length);
    });
    longest
}

/// `3 Google Drive folders`
fn goes_on_as_a_name(rest: &[u8]) -> bool {
    let word = rest.strip_prefix(b" ").map(|rest| &rest[..run_end(rest, 0, |byte| byte.is_ascii_lowercase())]);
    word.is_some_and(|word| word.len() >= 5 && Sequel::patterns().whole(word).is_none())
}

/// `found` runs from the word for a street to the end of the address. The street's name may come before it.
pub(crate) fn address_at_street(text: &[u8], found: Range<usize>, hits: &mut Hits) {
    let mut start = run_start(text, found.start, 60, is_name_byte);
    if start == found.start && byte_before(text, start) == b' ' {
        let previous = run_start(text, start - 1, 40, is_name_byte);
        let is_name = byte_at(text, previous).is_ascii_uppercase() && text[previous..start].ends_with(b"er ");
        start = if is_name { previous } else { start };
    }
    hits.push(&ADDRESS, start..found.end);
}
