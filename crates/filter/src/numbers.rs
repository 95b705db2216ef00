//! Finds numbers with their grouping: the candidates for cards, telephones and house numbers.

use std::ops::Range;

use crate::{
    bytes::{byte_at, is_digit, run_end},
    survey::Survey,
};

/// The end of the number at `start`: digits, joined by at most three of the characters that people put between groups.
pub(crate) fn end(text: &[u8], start: usize) -> usize {
    let is_gap = |byte: u8| matches!(byte, b' ' | b'-' | b'.' | b'/' | b'(' | b')');
    let mut at = run_end(text, start, is_digit);
    loop {
        let gap = (0..3).take_while(|&offset| is_gap(byte_at(text, at + offset))).count();
        if !is_digit(byte_at(text, at + gap)) || text[at..].starts_with(b". ") {
            return at;
        }
        at = run_end(text, at + gap, is_digit);
    }
}

pub(crate) fn find(text: &[u8], survey: &Survey) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    survey.places(|block| block.digits & !(block.digits << 1)).filter_map(move |start| {
        done = end(text, Some(start).filter(|&start| start >= done)?);
        Some(start..done)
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
