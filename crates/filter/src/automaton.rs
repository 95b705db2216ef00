//! Runs the automata that the build script compiled from `data/`.

use std::ops::Range;

use crate::{
    bytes::after,
    hashing::{SLOTS, opening_slot},
};

/// A set of regular expressions, each with a label, matched from the first byte of a text.
pub(crate) struct Automaton<Label: 'static> {
    pub classes: [u8; 256],
    pub states: &'static [State],
    pub bands: &'static [u16],
    pub labels: &'static [&'static [Label]],
}

/// Successors are stored only for the band of byte classes in which they differ from `otherwise`.
pub(crate) struct State {
    band: u32,
    first: u8,
    width: u8,
    otherwise: u16,
    labels: u16,
}

/// An automaton that can also be searched for.
pub(crate) struct Searcher<Label: 'static> {
    pub automaton: Automaton<Label>,
    pub openings: Openings,
}

/// Non-zero for the hash of any four bytes that can begin a match.
pub(crate) struct Openings(pub [u8; SLOTS]);

/// Bounds the work at each place, which keeps a search linear whatever the patterns.
const LONGEST_MATCH: usize = 160;
const DEAD: usize = 0;
const START: usize = 1;

impl State {
    pub const fn new(band: u32, first: u8, width: u8, otherwise: u16, labels: u16) -> Self {
        Self { band, first, width, otherwise, labels }
    }
}

impl<Label: Copy> Automaton<Label> {
    /// Reports every match at the start of `text`, shortest first, with its length.
    #[inline]
    pub fn each_match(&self, mut text: impl Iterator<Item = u8>, mut report: impl FnMut(&'static [Label], usize)) {
        let mut state = &self.states[START];
        // A match shows one byte late, which is what lets a pattern end in `\b`.
        for length in 0.. {
            let byte = text.next();
            let column = self.classes[usize::from(byte.unwrap_or(b'\n'))].wrapping_sub(state.first);
            let next = if column < state.width {
                self.bands[state.band as usize + usize::from(column)]
            } else {
                state.otherwise
            };
            if usize::from(next) == DEAD {
                return;
            }
            state = &self.states[usize::from(next)];
            if state.labels != 0 {
                report(self.labels[usize::from(state.labels)], length);
            }
            if byte.is_none() {
                return;
            }
        }
    }

    /// The longest match at the start of `text`; of equals, the label that sorts first.
    #[inline]
    pub fn longest(&self, text: &[u8]) -> Option<(Label, usize)> {
        self.longest_of(text.iter().copied())
    }

    #[inline]
    pub fn longest_of(&self, text: impl Iterator<Item = u8>) -> Option<(Label, usize)> {
        let mut longest = None;
        self.each_match(text, |labels, length| longest = labels.first().map(|&label| (label, length)));
        longest
    }

    /// The label of the pattern that matches all of `text`.
    pub fn whole(&self, text: &[u8]) -> Option<Label> {
        self.longest(text).filter(|&(_, length)| length == text.len()).map(|(label, _)| label)
    }
}

impl<Label: Copy> Searcher<Label> {
    /// The longest match at each place where there is one, without overlaps.
    pub fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (Label, Range<usize>)> + 'a {
        let mut at = 0;
        std::iter::from_fn(move || {
            while at < text.len() {
                let start = self.next_opening(text, at);
                at = start + 1;
                if let Some((label, length)) = self.automaton.longest(after(text, start, LONGEST_MATCH)) {
                    at = at.max(start + length);
                    return Some((label, start..start + length));
                }
            }
            None
        })
    }

    /// The last three bytes of a text cannot be ruled out by their hash, so each counts as an opening.
    fn next_opening(&self, text: &[u8], mut at: usize) -> usize {
        let opens = |window: &[u8]| self.openings.0[opening_slot([window[0], window[1], window[2], window[3]])];
        // Eight places to one branch.
        while let Some(block) = text[at..].first_chunk::<11>() {
            let flags = u64::from_le_bytes(std::array::from_fn(|place| opens(&block[place..place + 4])));
            if flags != 0 {
                return at + flags.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        let rest = &text[at..];
        at + rest.windows(4).position(|window| opens(window) != 0).unwrap_or(rest.len().saturating_sub(3))
    }
}
