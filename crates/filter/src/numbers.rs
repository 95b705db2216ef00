//! Finds numbers with their grouping: the candidates for cards, telephones and house numbers.

use std::ops::Range;

use crate::bytes::{self, byte_at, is_digit, run_end};

/// Digits, joined by at most two of the characters that people put between groups.
pub(crate) fn find(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_gap = |byte: u8| matches!(byte, b' ' | b'-' | b'.' | b'/' | b'(' | b')');
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = bytes::find(text, at, is_digit)?;
        at = run_end(text, start, is_digit);
        loop {
            let gap = (0..3).take_while(|&offset| is_gap(byte_at(text, at + offset))).count();
            let ends_sentence = text[at..].starts_with(b". ");
            if gap == 0 || ends_sentence || !is_digit(byte_at(text, at + gap)) {
                return Some(start..at);
            }
            at = run_end(text, at + gap, is_digit);
        }
    })
}

/// The unbroken runs of digits in a number.
pub(crate) fn groups(text: &[u8], number: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut at = number.start;
    std::iter::from_fn(move || {
        let start = at + text.get(at..number.end)?.iter().position(u8::is_ascii_digit)?;
        at = run_end(text, start, is_digit);
        Some(start..at)
    })
}
