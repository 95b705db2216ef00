//! Finds the stretches in which something may have been cut into pieces.

use std::ops::Range;

use super::Disguise;
use crate::{
    bytes::{self, BLOCK, byte_at, is_alphanumeric, is_digit, is_letter, is_space, mask, run_end, run_start},
    edits::Sink,
};

/// Six separators at an even distance are rare in ordinary text. Five steps of 12 fit beside a block in 128 bits.
const SEPARATORS: usize = 6;
const LONGEST_PERIOD: usize = 12;
/// Changes between letters and digits, or to a capital, that make a block look like part of a key.
const NOISY_BLOCK: u32 = 7;

pub(super) fn find(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Disguise)> {
    spaced(text).chain(wrapped(text)).chain(scattered(text))
}

pub(super) fn drop_separators(text: &str, first: usize, period: usize, sink: Sink) {
    let separator = byte_at(text.as_bytes(), first);
    for at in (first..text.len()).step_by(period) {
        if text.as_bytes()[at] == separator && separator.is_ascii() {
            sink(at..at + 1, "");
        }
    }
}

pub(super) fn drop_white_space(text: &str, sink: Sink) {
    let mut at = 0;
    while let Some(start) = bytes::find(text.as_bytes(), at, is_space) {
        at = run_end(text.as_bytes(), start, is_space);
        sink(start..at, "");
    }
}

/// `s e c r e t`, `67:68:70`, `abcd efgh ijkl`: one separator at an even distance. The pieces may hold spaces too.
fn spaced(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Disguise)> {
    let masks = move |at: usize| {
        let words = mask(text, at, |byte| is_alphanumeric(byte) | (byte >= 0x80));
        (mask(text, at, is_space), words)
    };
    let (mut block, mut done) = (0, 0);
    let mut next = masks(0);
    let mut found = Vec::new();
    std::iter::from_fn(move || {
        while found.is_empty() && block < text.len() {
            let this = std::mem::replace(&mut next, masks(block + BLOCK));
            let spaces = u128::from(this.0) | u128::from(next.0) << BLOCK;
            let words = u128::from(this.1) | u128::from(next.1) << BLOCK;
            // Runs of spaces are indentation. Punctuation separates only single characters and pairs.
            let lone_spaces = spaces & !(spaces << 1 & spaces >> 1);
            let marks = lone_spaces | !words & words << 1 & words >> 1;
            for period in 2..=LONGEST_PERIOD {
                let separators = if period <= 3 { marks } else { lone_spaces };
                let pairs = separators & separators >> period;
                let mut starts = (pairs & pairs >> (2 * period) & pairs >> (4 * period)) as u64;
                while starts != 0 {
                    let at = block + starts.trailing_zeros() as usize;
                    starts &= starts - 1;
                    if let Some((range, disguise)) = evenly_spaced(text, at, period, done) {
                        done = range.end;
                        found.push((range, disguise));
                    }
                }
            }
            block += BLOCK;
        }
        found.pop()
    })
}

fn evenly_spaced(text: &[u8], at: usize, period: usize, done: usize) -> Option<(Range<usize>, Disguise)> {
    let separator = *text.get(at).filter(|_| at >= done)?;
    let count = text[at..].iter().step_by(period).take_while(|&&byte| byte == separator).count();
    if count < SEPARATORS {
        return None;
    }
    let earlier = text[done..=at].iter().rev().step_by(period).take_while(|&&byte| byte == separator).count() - 1;
    let (first, last) = (at - earlier * period, at + (count - 1) * period);
    // The words on either side say what the pieces are: a name before them, for one.
    let lead_in = first.saturating_sub(period + 32);
    let start = text[..=lead_in].iter().rposition(|byte| byte & 0xC0 != 0x80).unwrap_or(0);
    Some((start..text.len().min(last + period), Disguise::Spaced { first: first - start, period }))
}

/// Lines of one width without spaces, then a shorter one: base64 in mail, or a key cut by a terminal.
fn wrapped(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Disguise)> {
    let piece = move |from: usize| {
        let start = run_end(text, from, is_space);
        start..bytes::find(text, start, is_space).unwrap_or(text.len())
    };
    let ends_line = move |at: usize| matches!(text.get(at), Some(b'\r' | b'\n'));
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let line_end = bytes::find(text, at, |byte| (byte == b'\n') | (byte == b'\r'))?;
            let mut last = piece(line_end);
            at = last.start;
            let width = last.len();
            let tail = run_start(text, line_end, width + 1, |byte| !is_space(byte));
            if width < 8 || !ends_line(last.end) || line_end - tail < width {
                continue;
            }
            while last.len() == width && ends_line(last.end) {
                last = piece(last.end);
            }
            at = last.start;
            // A list of ids of one length has no shorter last line.
            if bytes::run_end(text, last.start, bytes::is_base64).min(last.end) - last.start < width {
                let start = run_start(text, tail, 64, |byte| !is_space(byte));
                return Some((start.saturating_sub(48)..last.end, Disguise::Wrapped));
            }
        }
    })
}

/// Stretches as noisy as a key, whatever white space is in them.
fn scattered(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Disguise)> {
    let noise = move |at: usize| {
        let (letters, digits) = (mask(text, at, is_letter), mask(text, at, is_digit));
        let capitals = mask(text, at, |byte| byte.wrapping_sub(b'A') < 26);
        (letters << 1 & digits | digits << 1 & letters | (letters & !capitals) << 1 & capitals).count_ones()
    };
    let mut block = 0;
    std::iter::from_fn(move || {
        let mut previous = 0;
        loop {
            (block < text.len()).then_some(())?;
            let this = noise(block);
            if this >= NOISY_BLOCK || this + previous >= NOISY_BLOCK + 3 {
                break;
            }
            (previous, block) = (this, block + BLOCK);
        }
        let start = block.saturating_sub(BLOCK + BLOCK / 2);
        while block < text.len() && noise(block) >= NOISY_BLOCK / 2 {
            block += BLOCK;
        }
        block += BLOCK;
        Some((start..text.len().min(block), Disguise::Scattered))
    })
}
