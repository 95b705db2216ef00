//! Runs the automata that the build script compiled from `data/`.

use std::ops::Range;

use crate::{
    bytes::{after, byte_at},
    hashing::opening_slot,
    patterns::OPENINGS,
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
    /// Its bit in `OPENINGS`.
    pub bit: u8,
}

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
    pub fn find(&self, text: &[u8]) -> impl Iterator<Item = (Label, Range<usize>)> {
        let opens = |&at: &usize| {
            OPENINGS[opening_slot(std::array::from_fn(|offset| byte_at(text, at + offset)))] & self.bit != 0
        };
        self.find_at(text, (0..text.len()).filter(opens))
    }

    /// The same, where the `places` at which a match may begin are known.
    #[inline]
    pub fn find_at(
        &self,
        text: &[u8],
        places: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (Label, Range<usize>)> {
        let mut done = 0;
        places.filter_map(move |start| {
            let (label, length) =
                self.automaton.longest(after(text, start, LONGEST_MATCH)).filter(|_| start >= done)?;
            done = start + length;
            Some((label, start..done))
        })
    }
}
