//! Finds bytes and runs of bytes, 64 at a time.
//!
//! Predicates given to these functions should be free of branches, so that the compiler turns them into SIMD.

use std::ops::Range;

pub(crate) const BLOCK: usize = 64;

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

/// One bit for each of the 64 bytes from `at`, lowest first. Bytes past the end give 0.
#[inline(always)]
pub(crate) fn mask(text: &[u8], at: usize, wanted: impl Fn(u8) -> bool) -> u64 {
    let pack = |block: &[u8; BLOCK]| {
        let mut flags = [0u8; BLOCK];
        for (flag, &byte) in flags.iter_mut().zip(block) {
            *flag = u8::from(wanted(byte));
        }
        // The multiplication gathers the low bit of eight bytes into the top byte.
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
    };
    let rest = text.get(at..).unwrap_or_default();
    rest.first_chunk().map(pack).unwrap_or_else(|| {
        let mut padded = [0; BLOCK];
        padded[..rest.len()].copy_from_slice(rest);
        pack(&padded) & ((1 << rest.len()) - 1)
    })
}

/// The first wanted byte at or after `from`.
#[inline(always)]
pub(crate) fn find(text: &[u8], mut from: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
    while let Some(block) = text.get(from..)?.first_chunk::<16>() {
        let flags = u128::from_le_bytes(block.map(|byte| u8::from(wanted(byte))));
        if flags != 0 {
            return Some(from + flags.trailing_zeros() as usize / 8);
        }
        from += 16;
    }
    text[from..].iter().position(|&byte| wanted(byte)).map(|offset| from + offset)
}

/// Every whole run of at least 16 wanted bytes.
#[inline(always)]
pub(crate) fn long_runs(text: &[u8], wanted: impl Fn(u8) -> bool + Copy) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < text.len() {
            let starts = [1, 2, 4, 8].iter().fold(mask(text, at, wanted), |bits, shift| bits & bits >> shift);
            if starts != 0 {
                let start = at + starts.trailing_zeros() as usize;
                at = find(text, start + 16, |byte| !wanted(byte)).unwrap_or(text.len());
                return Some(start..at);
            }
            at += BLOCK - 15;
        }
        None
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

        #[test]
        fn find_agrees_with_position(text in "[a-z]{0,70}[0-9]?[a-z]{0,20}") {
            prop_assert_eq!(find(text.as_bytes(), 0, is_digit), text.bytes().position(is_digit));
        }
    }
}
