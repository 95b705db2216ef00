//! Finds the words of a sentence in a hash table. An unknown word stands for its longest known beginning.

use crate::sentences::{Case, Sentence};

/// The table is this many little-endian `u32`s: a part of the word's hash above its row. An empty slot is 0.
const SLOTS: usize = 1 << 18;
const ROW_BITS: u32 = 17;
const LONGEST_WORD: usize = 36;
/// Six characters of a script that has no spaces.
const LONGEST_UNSPACED: usize = 18;
const SHORTEST_STEM: usize = 3;
/// The rest of a run of punctuation says nothing more.
const MARKS_IN_A_ROW: usize = 2;

#[derive(Clone, Copy)]
pub struct Vocabulary<'a>(pub &'a [u8]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    /// 0 for a word that is not known at all.
    pub row: u32,
    pub case: Case,
}

impl Vocabulary<'_> {
    /// The table in which the n-th word has row n + 1. Of words that fold alike, the first counts.
    /// `None` if there are too many.
    pub fn build<'w>(words: impl IntoIterator<Item = &'w str>) -> Option<Vec<u8>> {
        let mut table = vec![0; 4 * SLOTS];
        let mut sentence = Sentence::default();
        for (row, word) in (1..).zip(words) {
            (row < 1 << ROW_BITS).then_some(())?;
            sentence.read(word);
            let hash = hash(sentence.folded.as_bytes());
            if let Err(slot) = Vocabulary(&table).find(hash) {
                table[4 * slot..][..4].copy_from_slice(&(check(hash) << ROW_BITS | row).to_le_bytes());
            }
        }
        Some(table)
    }

    pub(crate) fn tokenise(self, sentence: &Sentence, tokens: &mut Vec<Token>) {
        tokens.clear();
        let text = sentence.folded.as_bytes();
        let (mut done, mut marks) = (0, 0);
        for word in &sentence.words {
            let (start, end) = (word.range.start, word.range.end);
            marks = if text[start].is_ascii_punctuation() { marks + 1 } else { 0 };
            if start < done || marks > MARKS_IN_A_ROW {
                continue;
            }
            let found = match &text[start..end] {
                [b'0'..=b'9', ..] => self.longest(b"0", 1),
                [0xE0..=0xEF, _, _] => self.longest(crate::bytes::after(text, start, LONGEST_UNSPACED), 3),
                letters => self.longest(&letters[..letters.len().min(LONGEST_WORD)], SHORTEST_STEM.min(letters.len())),
            };
            let (row, length) = found.unwrap_or_default();
            done = start + length.min(LONGEST_UNSPACED) * usize::from(end - start == 3);
            tokens.push(Token { row, case: word.case });
        }
    }

    /// The row and the length of the longest known beginning of `text`.
    fn longest(self, text: &[u8], shortest: usize) -> Option<(u32, usize)> {
        let ends_character = |&length: &usize| text.get(length).is_none_or(|byte| byte & 0xC0 != 0x80);
        let mut lengths = (shortest..=text.len()).rev().filter(ends_character);
        lengths.find_map(|length| Some((self.find(hash(&text[..length])).ok()?, length)))
    }

    /// The row of a word, or else the slot that it would take.
    fn find(self, hash: u64) -> Result<u32, usize> {
        let mut slot = (hash >> 46) as usize;
        loop {
            match self.0.as_chunks().0.get(slot).map_or(0, |&entry| u32::from_le_bytes(entry)) {
                0 => return Err(slot),
                entry if entry >> ROW_BITS == check(hash) => return Ok(entry & ((1 << ROW_BITS) - 1)),
                _ => slot = (slot + 1) % SLOTS,
            }
        }
    }
}

/// FNV-1a, then mixed so that the last byte reaches the top bits.
fn hash(word: &[u8]) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    word.iter().fold(0xCBF2_9CE4_8422_2325, step).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn check(hash: u64) -> u32 {
    (hash >> 24) as u32 >> ROW_BITS ^ (hash >> 8) as u32 >> ROW_BITS
}
