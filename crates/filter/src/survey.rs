//! Classifies every byte of a layer in one pass. The detectors then look only where its bits point.

use std::ops::Range;

use crate::{
    hashing::opening_slot,
    lanes::{Lanes, WIDTH},
    patterns::{Cue, Hint, OPENINGS},
};

pub(crate) const BLOCK: usize = 64;
/// No key, and no encoded text worth reading, is shorter.
const SHORTEST_WORD: usize = 16;

pub(crate) struct Survey {
    /// With an empty one at the end, so that each real block has a next.
    pub blocks: Vec<Block>,
    /// The long runs of the characters that keys are made of.
    pub words: Vec<Range<usize>>,
}

/// One bit for each of 64 bytes, first byte lowest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Block {
    pub letters: u64,
    pub capitals: u64,
    pub digits: u64,
    pub spaces: u64,
    pub line_feeds: u64,
    pub beyond_ascii: u64,
    /// Where a `Cue`, or a `Hint`, may begin.
    pub cues: u64,
    pub hints: u64,
}

/// Finds the long runs of set bits in one block after another.
#[derive(Default)]
struct Runs {
    found: Vec<Range<usize>>,
    /// The length of the run that the last block ended in.
    open: usize,
}

impl Survey {
    pub fn of(text: &[u8]) -> Self {
        let (mut blocks, mut words) = (Vec::with_capacity(text.len() / BLOCK + 2), Runs::default());
        for at in (0..text.len()).step_by(BLOCK) {
            let (block, key_bytes) = text[at..].first_chunk().map(Block::of).unwrap_or_else(|| {
                // To an automaton, the end of a text is a line feed.
                let (mut padded, length) = ([b'\n'; BLOCK + 3], text.len() - at);
                padded[..length].copy_from_slice(&text[at..]);
                let (block, key_bytes) = Block::of(&padded);
                let real = u64::MAX >> BLOCK.saturating_sub(length);
                let (spaces, line_feeds) = (block.spaces & real, block.line_feeds & real);
                (Block { spaces, line_feeds, cues: block.cues & real, hints: block.hints & real, ..block }, key_bytes)
            });
            blocks.push(block);
            words.read(at, key_bytes);
        }
        words.read(blocks.len() * BLOCK, 0);
        blocks.push(Block::default());
        Self { blocks, words: words.found }
    }

    /// The places of the bits that `pick` takes from each block, in order.
    #[inline(always)]
    pub fn places(&self, pick: impl Fn(&Block) -> u64) -> impl Iterator<Item = usize> {
        let (mut next_block, mut bits) = (0, 0u64);
        std::iter::from_fn(move || {
            while bits == 0 {
                bits = pick(self.blocks.get(next_block)?);
                next_block += 1;
            }
            let place = (next_block - 1) * BLOCK + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(place)
        })
    }

    /// Each block's place, and what `pick` takes from it and from the next.
    #[inline(always)]
    pub fn pairs(&self) -> impl Iterator<Item = (usize, Pair<'_>)> {
        self.blocks.windows(2).enumerate().map(|(index, blocks)| (index * BLOCK, Pair(&blocks[0], &blocks[1])))
    }
}

/// A block and the one after it.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a>(&'a Block, &'a Block);

impl Pair<'_> {
    #[inline(always)]
    pub fn bits(self, pick: impl Fn(&Block) -> u64) -> u128 {
        u128::from(pick(self.0)) | u128::from(pick(self.1)) << BLOCK
    }
}

impl Block {
    /// Also returns the bits of the characters that keys are made of.
    #[inline(always)]
    fn of(bytes: &[u8; BLOCK + 3]) -> (Self, u64) {
        let mut openings = [0; BLOCK];
        for (opening, four) in openings.iter_mut().zip(bytes.array_windows()) {
            *opening = OPENINGS[opening_slot(*four)];
        }
        let (mut block, mut key_bytes) = (Self::default(), 0);
        for (part, (bytes, openings)) in bytes.as_chunks().0.iter().zip(openings.as_chunks().0).enumerate() {
            let (bytes, openings) = (Lanes::of(bytes), Lanes::of(openings));
            let bits = |answers: Lanes| answers.bits() << (part * WIDTH);
            let capitals = bytes.within(b'A', b'Z');
            let letters = capitals | bytes.within(b'a', b'z');
            block.letters |= bits(letters);
            block.capitals |= bits(capitals);
            block.digits |= bits(bytes.within(b'0', b'9'));
            block.spaces |= bits(bytes.is_space());
            block.line_feeds |= bits(bytes.is(b'\n'));
            block.beyond_ascii |= bits(bytes);
            block.cues |= bits(openings.has(Cue::patterns().bit));
            block.hints |= bits(openings.has(Hint::patterns().bit));
            key_bytes |= bits(letters | bytes.within(b'-', b':') | bytes.any_of(b"+_~=$!"));
        }
        (block, key_bytes)
    }
}

impl Runs {
    #[inline(always)]
    fn read(&mut self, at: usize, bits: u64) {
        let first = bits.trailing_ones() as usize;
        if first == BLOCK {
            self.open += BLOCK;
            return;
        }
        if self.open + first >= SHORTEST_WORD {
            self.found.push(at - self.open..at + first);
        }
        self.open = bits.leading_ones() as usize;
        let inner = bits >> first << first << self.open >> self.open;
        let mut starts = [1, 2, 4, 8].iter().fold(inner, |bits, shift| bits & bits >> shift);
        while starts != 0 {
            let start = starts.trailing_zeros() as usize;
            let end = start + (inner >> start).trailing_ones() as usize;
            self.found.push(at + start..at + end);
            starts = starts >> end << end;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn words_are_those_that_splitting_finds(text in "([a-z]{0,20} |[a-z]{60,140} ){0,12}[a-z]{0,70}") {
            let found: Vec<_> = Survey::of(text.as_bytes()).words.into_iter().map(|word| &text[word]).collect();
            prop_assert_eq!(found, text.split(' ').filter(|word| word.len() >= SHORTEST_WORD).collect::<Vec<_>>());
        }

        #[test]
        fn cues_are_those_that_a_plain_search_finds(text in "( |x{1,50}|pwd|key|token|://a){0,12}") {
            let (text, cues) = (text.as_bytes(), Cue::patterns());
            prop_assert!(cues.find_at(text, Survey::of(text).places(|block| block.cues)).eq(cues.find(text)));
        }
    }
}
