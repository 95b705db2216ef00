//! Classes of bytes, and short runs of them.

use std::ops::Range;

#[inline(always)]
pub(crate) fn is_letter(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 26
}

#[inline(always)]
pub(crate) fn is_digit(byte: u8) -> bool {
    byte.wrapping_sub(b'0') < 10
}

#[inline(always)]
pub(crate) fn is_alphanumeric(byte: u8) -> bool {
    is_letter(byte) | is_digit(byte)
}

#[inline(always)]
pub(crate) fn is_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') < 5)
}

/// Both alphabets, without the padding.
#[inline(always)]
pub(crate) fn is_base64(byte: u8) -> bool {
    is_alphanumeric(byte) | (byte == b'+') | (byte == b'/') | (byte == b'-') | (byte == b'_')
}

/// Every whole run of at least 16 wanted bytes.
pub(crate) fn long_runs(text: &[u8], wanted: impl Fn(u8) -> bool + Copy) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            // From the far end, so that one unwanted byte rules out many starts.
            match text.get(at..at + 16)?.iter().rposition(|&byte| !wanted(byte)) {
                Some(unwanted) => at += unwanted + 1,
                None => {
                    let start = at;
                    at = run_end(text, at + 16, wanted);
                    return Some(start..at);
                }
            }
        }
    })
}

/// Where the wanted bytes that begin at `from` end.
#[inline]
pub(crate) fn run_end(text: &[u8], from: usize, wanted: impl Fn(u8) -> bool) -> usize {
    from + text.get(from..).unwrap_or_default().iter().take_while(|&&byte| wanted(byte)).count()
}

/// Where the wanted bytes that end at `to` begin, looking back at most `limit` bytes.
#[inline]
pub(crate) fn run_start(text: &[u8], to: usize, limit: usize, wanted: impl Fn(u8) -> bool) -> usize {
    to - text[..to].iter().rev().take(limit).take_while(|&&byte| wanted(byte)).count()
}

/// Up to `limit` bytes before `at`.
pub(crate) fn before(text: &[u8], at: usize, limit: usize) -> &[u8] {
    &text[at.saturating_sub(limit)..at]
}

/// Up to `limit` bytes from `at`.
pub(crate) fn after(text: &[u8], at: usize, limit: usize) -> &[u8] {
    text.get(at..text.len().min(at + limit)).unwrap_or_default()
}

/// The byte at `at`, or a line break past the end.
#[inline]
pub(crate) fn byte_at(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(b'\n')
}

/// The byte before `at`, or a line break at the start.
#[inline]
pub(crate) fn byte_before(text: &[u8], at: usize) -> u8 {
    byte_at(text, at.wrapping_sub(1))
}

pub(crate) fn contains(text: &[u8], needle: &[u8]) -> bool {
    text.windows(needle.len()).any(|window| window.eq_ignore_ascii_case(needle))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn long_runs_are_those_that_splitting_finds(text in "([a-z]{0,70} ){0,8}[a-z]{0,20}") {
        let found: Vec<_> = long_runs(text.as_bytes(), is_letter).map(|run| &text[run]).collect();
        let expected: Vec<_> = text.split(' ').filter(|word| word.len() >= 16).collect();
        prop_assert_eq!(found, expected);
    }

    }
}
