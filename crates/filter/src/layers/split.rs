//! Finds the stretches in which something may have been cut into pieces.

use std::ops::Range;

use super::{Disguise, Disguised};
use crate::{
    bytes::{self, byte_at, byte_before, is_alphanumeric, is_letter, is_space, run_end, run_start},
    edits::Sink,
    lanes::{self, Lanes},
    survey::{Block, Survey},
};

/// Six separators at an even distance are rare in ordinary text. Five steps of 12 fit beside a block in 128 bits.
const SEPARATORS: usize = 6;
const LONGEST_PERIOD: usize = 12;
const LONGEST_PIECE: usize = 24;
const SHORTEST_LINE: usize = 8;
const SHORTEST_KEY: usize = 20;
/// Changes between letters and digits, or to a capital, that make 64 bytes look like part of a key.
const NOISY: u32 = 7;
const AROUND_GAP: usize = 64;

pub(super) fn find(text: &[u8], survey: &Survey, found: &mut Vec<Disguised>) {
    spaced(text, survey, found);
    wrapped(text, survey, found);
    chopped(text, survey, found);
    scattered(text, survey, found);
}

pub(super) fn drop_separators(text: &str, first: usize, period: usize, sink: Sink) {
    let separator = byte_at(text.as_bytes(), first);
    for at in (first..text.len()).step_by(period) {
        if text.as_bytes()[at] == separator && separator.is_ascii() {
            sink(at..at + 1, "");
        }
    }
}

pub(super) fn drop_runs(text: &str, is_dropped: impl Fn(u8) -> bool + Copy, sink: Sink) {
    let mut at = 0;
    while let Some(start) =
        Some(run_end(text.as_bytes(), at, |byte| !is_dropped(byte))).filter(|&start| start < text.len())
    {
        at = run_end(text.as_bytes(), start, is_dropped);
        sink(start..at, "");
    }
}

/// Each line break, with the white space around it.
pub(super) fn drop_line_ends(text: &str, sink: Sink) {
    drop_runs(text, is_space, &mut |run, nothing| {
        if text[run.clone()].bytes().any(is_line_break) {
            sink(run, nothing);
        }
    });
}

#[inline(always)]
pub(super) fn is_line_break(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

/// Without its spaces, a key runs on into the words after it. This is how much of `found` comes before them.
pub(super) fn length_before_prose(found: &[u8]) -> usize {
    let is_word = |piece: &[u8]| {
        piece.iter().skip(1).all(|&byte| byte.is_ascii_lowercase() || is_space(byte) || byte == b'.')
            && is_letter(piece[0])
    };
    let mut pieces = found.split_inclusive(|&byte| is_space(byte)).peekable();
    let mut length = pieces.next().map_or(0, <[u8]>::len);
    while let Some(piece) = pieces.next() {
        if length >= SHORTEST_KEY && is_word(piece) && pieces.peek().is_none_or(|next| is_word(next)) {
            break;
        }
        length += piece.len();
    }
    found[..length].trim_ascii_end().len()
}

/// `s e c r e t`, `67:68:70`, `abcd efgh ijkl`: one separator at an even distance. The pieces may hold spaces too.
fn spaced(text: &[u8], survey: &Survey, found: &mut Vec<Disguised>) {
    let mut done = 0;
    for (block, pair) in survey.pairs() {
        let (spaces, words) =
            (pair.bits(|block| block.spaces), pair.bits(|block| block.letters | block.digits | block.beyond_ascii));
        // Runs of spaces are indentation. Punctuation separates only single characters and pairs.
        let lone_spaces = spaces & !(spaces << 1 & spaces >> 1);
        let marks = lone_spaces | !words & words << 1 & words >> 1;
        let starts: [u64; LONGEST_PERIOD - 1] = std::array::from_fn(|index| {
            let period = index + 2;
            let separators = if period <= 3 { marks } else { lone_spaces };
            let pairs = separators & separators >> period;
            (pairs & pairs >> (2 * period) & pairs >> (4 * period)) as u64
        });
        if starts.iter().fold(0, |any, starts| any | starts) == 0 {
            continue;
        }
        for (period, mut starts) in (2..).zip(starts) {
            while starts != 0 {
                let at = block + starts.trailing_zeros() as usize;
                starts &= starts - 1;
                let Some((range, first)) = evenly_spaced(text, at, period, done) else { continue };
                done = range.end;
                // The word before the first piece may be as long as a piece by chance.
                let beginning = range.start..range.end.min(at + 256);
                if period >= 4 && (range.end - at >= 8 * period || text[at..range.end].iter().any(u8::is_ascii_digit)) {
                    found.extend([1, 2].map(|skipped| {
                        (beginning.clone(), Disguise::Spaced { first: first + skipped * period, period })
                    }));
                }
                found.push((range, Disguise::Spaced { first, period }));
            }
        }
    }
}

/// The stretch, and the place in it of the first separator.
fn evenly_spaced(text: &[u8], at: usize, period: usize, done: usize) -> Option<(Range<usize>, usize)> {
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
    Some((start..text.len().min(last + period), first - start))
}

/// Lines of one width without spaces, then a shorter one: base64 in mail, or a key cut by a terminal.
fn wrapped(text: &[u8], survey: &Survey, found: &mut Vec<Disguised>) {
    let piece = |from: usize| {
        let start = run_end(text, from, is_space);
        start..lanes::find(text, start, Lanes::is_space).unwrap_or(text.len())
    };
    let ends_line = |at: usize| text.get(at).is_some_and(|&byte| is_line_break(byte));
    let mut done = 0;
    for line_feed in survey.places(|block| block.line_feeds & !(block.line_feeds << 1)) {
        let line_end = line_feed - usize::from(byte_before(text, line_feed) == b'\r');
        if line_feed < done || bytes::before(text, line_end, SHORTEST_LINE).iter().any(|&byte| is_space(byte)) {
            continue;
        }
        let mut last = piece(line_end);
        let width = last.len();
        done = last.start;
        let is_statement = |end: usize| matches!(byte_before(text, end), b',' | b';');
        if width < SHORTEST_LINE
            || is_statement(line_end) && is_statement(last.end)
            || !ends_line(last.end)
            || line_end - run_start(text, line_end, width, |byte| !is_space(byte)) < width
        {
            continue;
        }
        while last.len() == width && ends_line(last.end) {
            last = piece(last.end);
        }
        done = last.start;
        // A list of ids has lines of any one width, and no shorter last one.
        let rest = &text[last.start..run_end(text, last.start, bytes::is_base64).min(last.end)];
        let is_word = rest.iter().skip(1).all(u8::is_ascii_lowercase);
        if rest.len() < width && (!is_word || width % 4 == 0 || width % 10 == 0) {
            let start = run_start(text, line_end - width, 64, |byte| !is_space(byte));
            // With the header of an armoured block, which says what the lines are.
            let header = memchr::memmem::rfind(bytes::before(text, start, 200), b"-----BEGIN");
            let start = header.map_or(start.saturating_sub(48), |header| start.saturating_sub(200) + header);
            found.push((start..last.end, Disguise::Wrapped));
        }
    }
}

/// Short lines in a row, with those on either side: a text that was cut up, spaces and all.
fn chopped(text: &[u8], survey: &Survey, found: &mut Vec<Disguised>) {
    let is_piece = |line: &[u8]| {
        (1..=LONGEST_PIECE).contains(&line.len())
            && !matches!(line, [b' ', b' ', ..] | [b'-' | b'*', b' ', ..] | [b' ', b'-' | b'*', b' ', ..])
            && line.iter().any(|&byte| is_alphanumeric(byte))
    };
    let mut breaks = survey.places(|block| block.line_feeds);
    let mut next = breaks.next();
    while let Some(first) = next {
        let (mut last, mut pieces) = (first, 0);
        next = breaks.next();
        while let Some(end) = next.filter(|&end| is_piece(&text[last + 1..end])) {
            (last, pieces, next) = (end, pieces + 1, breaks.next());
        }
        let cuts_word = |at: usize| is_alphanumeric(byte_before(text, at)) && is_alphanumeric(byte_at(text, at + 1));
        let is_code = || {
            text[first..=last]
                .windows(2)
                .filter(|end| matches!(end, [b',' | b';' | b'{', b'\n'] | [b'\n', b'#']))
                .count()
                * 2
                > pieces
        };
        if (pieces >= 2 || pieces == 1 && cuts_word(last) && (cuts_word(first) || last - first > SHORTEST_LINE))
            && !is_code()
        {
            let start = run_start(text, first, 64, |byte| byte != b'\n');
            found.push((start..next.unwrap_or(text.len()).min(last + 64), Disguise::Chopped));
        }
    }
}

/// Stretches as noisy as a key, with white space inside the noise.
fn scattered(text: &[u8], survey: &Survey, found: &mut Vec<Disguised>) {
    let mut stretch: Option<Range<usize>> = None;
    for (block, pair) in survey.pairs() {
        let noise = pair.bits(|&Block { letters, digits, capitals, .. }| {
            letters << 1 & digits | digits << 1 & letters | (letters & !capitals) << 1 & capitals
        });
        // Most text has none, and this is cheaper than counting.
        if (0..3).fold(noise, |bits, _| bits & bits.wrapping_sub(1)) == 0 {
            continue;
        }
        // Each gap is judged in the middle of one pair of blocks, and the first few in the first.
        let middle = u128::from(u64::MAX) << 32 | u128::from(if block == 0 { u32::MAX } else { 0 });
        let mut gaps = pair.bits(|block| block.spaces)
            & middle
            & [1, 2, 4].iter().fold(noise >> 1, |near, shift| near | near >> shift);
        while gaps != 0 {
            let gap = gaps.trailing_zeros() as usize;
            gaps &= gaps - 1;
            let (before, after) = (noise.unbounded_shl(128 - gap as u32) >> 96, noise >> gap & u128::from(u32::MAX));
            let is_inside = before >> 24 != 0
                || b"_-.".contains(&byte_before(text, block + gap)) && after.count_ones() >= NOISY - 1;
            if is_inside && (before << 32 | after).count_ones() >= NOISY {
                let around = (block + gap).saturating_sub(AROUND_GAP)..text.len().min(block + gap + 2 * AROUND_GAP);
                match &mut stretch {
                    Some(stretch) if stretch.end >= around.start => stretch.end = around.end,
                    _ => found.extend(stretch.replace(around).map(|done| (done, Disguise::Scattered))),
                }
            }
        }
    }
    found.extend(stretch.map(|done| (done, Disguise::Scattered)));
}
