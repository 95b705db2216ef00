//! Finds personal details in one layer of a text.

mod email;
mod phone;

use std::ops::Range;

pub(crate) use email::{emails, spelled_email};

use crate::{
    bytes::{after, byte_at, byte_before, is_alphanumeric, run_start},
    finding::{Hits, Rule},
    patterns::{Locality, Street},
};

static ADDRESS: Rule = Rule::personal("personal.address", "a postal address; remove it, or ask the owner to permit it");

const LONGEST_ADDRESS: usize = 160;

/// A number may be a telephone's, or end in a house's.
pub(crate) fn at_number(text: &[u8], number: Range<usize>, hits: &mut Hits) {
    if number.len() >= 7 && phone::detect(text, number.clone(), hits) {
        return;
    }
    let house = run_start(text, number.end, 7, |byte| byte.is_ascii_digit());
    if matches!(byte_at(text, number.end), b' ' | b',' | b'A'..=b'Z' | b'a'..=b'z')
        && !is_alphanumeric(byte_before(text, house))
        && !matches!(byte_before(text, house), b'.' | b':' | b'$')
        && let Some(length) = address_length(after(text, house, LONGEST_ADDRESS))
    {
        hits.push(&ADDRESS, house..house + length);
    }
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
            _ => is_certain.then_some(street),
        };
        longest = longest.max(length);
    });
    longest
}

/// `found` runs from the word for a street to the end of the address. The street's name may come before it.
pub(crate) fn address_at_street(text: &[u8], found: Range<usize>, hits: &mut Hits) {
    let is_name_byte = |byte: u8| is_alphanumeric(byte) || byte == b'-' || byte >= 0x80;
    let mut start = run_start(text, found.start, 60, is_name_byte);
    if start == found.start && byte_before(text, start) == b' ' {
        let previous = run_start(text, start - 1, 40, is_name_byte);
        let is_name = byte_at(text, previous).is_ascii_uppercase() && text[previous..start].ends_with(b"er ");
        start = if is_name { previous } else { start };
    }
    hits.push(&ADDRESS, start..found.end);
}
