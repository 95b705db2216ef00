//! BIP-39 recovery phrases: in English anywhere, also backwards and in rot13, and in other languages when announced.

use std::ops::Range;

use sha2::{Digest, Sha256};

use crate::{
    bytes::{after, is_letter, run_end, run_start},
    context,
    finding::{Hits, Rule},
    hashing::{pack, rot13, word_slot},
    patterns::Context,
    survey::{BLOCK, Survey},
};

include!(concat!(env!("OUT_DIR"), "/seed_words.rs"));

static SEED_PHRASE: Rule = Rule::secret(
    "secret.seed_phrase",
    "a wallet's recovery phrase; remove it, and move the funds if it has been shared",
);

const LENGTHS: [usize; 5] = [12, 15, 18, 21, 24];
/// Twelve words are at least 47 bytes long, so looking at one word in every stride misses no phrase.
const STRIDE: usize = 44;
/// Room for `, "` or `\n12. `.
const LONGEST_GAP: usize = 12;
/// Words of the list that sentences are built on. A random phrase seldom has more than two.
const GLUE: [&str; 30] = [
    "about", "again", "all", "also", "any", "because", "before", "can", "have", "into", "just", "make", "more", "must",
    "need", "next", "now", "only", "other", "over", "please", "that", "then", "there", "they", "this", "what", "when",
    "will", "you",
];

/// In the order of the bits of `READINGS`.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Plain,
    Reversed,
    Rot13,
}

/// Words on the list have three to eight letters. In prose, twelve such words in a row are rare.
pub(super) fn detect(text: &[u8], survey: &Survey, hits: &mut Hits) {
    let (mut streak, mut streak_start, mut carry, mut done) = (0, 0, 0, 0);
    for (at, pair) in survey.pairs() {
        let letters = pair.bits(|block| block.letters);
        let starts = letters as u64 & !((letters as u64) << 1 | carry);
        carry = (letters >> 63) as u64 & 1;
        let three = letters & letters >> 1 & letters >> 2;
        let unfit = starts & (!three | three & three >> 3 & three >> 6) as u64;
        let before_first = starts & !unfit & unfit.wrapping_sub(1);
        if streak + before_first.count_ones() >= LENGTHS[0] as u32 {
            done = probe(text, streak_start.max(done)..at + unfit.trailing_zeros() as usize, hits);
        } else if starts.count_ones() >= LENGTHS[0] as u32 + 2
            && [1, 2, 4, 8, 16].iter().fold(!unfit, |fit, shift| fit & fit >> shift) != 0
        {
            done = probe(text, at.max(done)..at + BLOCK, hits);
        }
        if unfit == 0 {
            streak += starts.count_ones();
        } else {
            let last = unfit.ilog2();
            (streak, streak_start) = ((starts >> last).count_ones() - 1, at + last as usize);
        }
    }
}

/// Finds each phrase that has a stride's length in `stretch`. Returns how far it has read.
fn probe(text: &[u8], stretch: Range<usize>, hits: &mut Hits) -> usize {
    let (mut probe, mut done) = (stretch.start + STRIDE / 2, stretch.start);
    while probe < stretch.end.min(text.len()) {
        done = done.max(probe - STRIDE / 2);
        let start = run_start(text, probe, 9, is_letter);
        let word = if start < probe {
            Some(start..start + run_end(after(text, start, 9), 0, is_letter))
        } else {
            word_from(text, probe)
        };
        probe += STRIDE;
        let Some(word) = word else { continue };
        let mut readings = readings(text, &word);
        if readings == 0 {
            continue;
        }

        let mut run = word;
        let mut count = 1;
        let mut widen = |word: &Range<usize>| {
            let shared = readings & self::readings(text, word);
            if shared != 0 {
                (readings, count) = (shared, count + 1);
            }
            shared != 0
        };
        while let Some(word) = word_from(text, run.end).filter(&mut widen) {
            run.end = word.end;
        }
        while let Some(word) = word_until(text, run.start).filter(&mut widen) {
            run.start = word.start;
        }
        if count >= LENGTHS[0] {
            (probe, done) = (probe.max(run.end), run.end);
            for reading in [Reading::Plain, Reading::Reversed, Reading::Rot13] {
                if readings & 1 << reading as u8 != 0 {
                    judge_run(text, run.clone(), reading, hits);
                }
            }
        }
    }
    done
}

/// `start` is just past `seed phrase:` or the like. Prose has short words, capitals and punctuation. A phrase has none.
pub(super) fn detect_announced(text: &[u8], start: usize, hits: &mut Hits) {
    let rest = after(text, start, 24 * 20);
    let phrase =
        rest[..run_end(rest, 0, |byte| byte.is_ascii_lowercase() || byte == b' ' || byte >= 0x80)].trim_ascii_end();
    let words = phrase.split(|&byte| byte == b' ');
    let is_glue =
        |word: &[u8]| word.len() < 3 || [&b"the"[..], b"and", b"for", b"with", b"your", b"should"].contains(&word);
    let count = words.clone().take_while(|word| !is_glue(word)).count();
    if count >= LENGTHS[0] {
        hits.push(&SEED_PHRASE, start..start + words.take(count).map(|word| word.len() + 1).sum::<usize>() - 1);
    }
}

/// The readings under which `word` may be on the list.
fn readings(text: &[u8], word: &Range<usize>) -> u8 {
    if (3..=8).contains(&word.len()) { READINGS[word_slot(pack(text[word.clone()].iter().copied()))] } else { 0 }
}

fn word_from(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = at + after(text, at, LONGEST_GAP + 1).iter().position(|&byte| is_letter(byte))?;
    Some(start..start + run_end(after(text, start, 9), 0, is_letter))
}

fn word_until(text: &[u8], at: usize) -> Option<Range<usize>> {
    let end = run_start(text, at, LONGEST_GAP, |byte| !is_letter(byte));
    Some(run_start(text, end, 9, is_letter)..end).filter(|word| !word.is_empty())
}

/// A phrase separates all its words alike, so a run is cut where the punctuation changes.
fn judge_run(text: &[u8], run: Range<usize>, reading: Reading, hits: &mut Hits) {
    let punctuation = |gap: Range<usize>| text[gap].iter().copied().find(u8::is_ascii_punctuation);
    let mut words: Vec<(Range<usize>, u16)> = Vec::new();
    let mut separator = None;
    let mut at = run.start;
    while let Some(word) = word_from(text, at).filter(|word| word.end <= run.end) {
        let gap = punctuation(at..word.start);
        let index = index_of(&text[word.clone()], reading);
        // The cap keeps memory flat when the text is the word list over and over.
        if index.is_none() || words.len() >= 2 && gap != separator || words.len() == 4096 {
            judge(text, &words, separator, reading, hits);
            words.drain(..words.len().saturating_sub(usize::from(index.is_some())));
        }
        (separator, at) = (gap, word.end);
        words.extend(index.map(|index| (word, index)));
    }
    judge(text, &words, separator, reading, hits);
}

fn judge(text: &[u8], words: &[(Range<usize>, u16)], separator: Option<u8>, reading: Reading, hits: &mut Hits) {
    let ([(first, _), .., (last, _)], true) = (words, words.len() >= LENGTHS[0]) else { return };
    let mut indices: Vec<u16> = words.iter().map(|&(_, index)| index).collect();
    if reading == Reading::Reversed {
        indices.reverse();
    }
    let glue = |phrase: &[u16]| {
        phrase.iter().filter(|&&index| GLUE.iter().any(|word| pack(word.bytes()) == WORDS[usize::from(index)])).count()
    };
    let is_named = context::nearest(text, words[2].0.start, 64, &[Context::Seed]).is_some();
    let is_whole = LENGTHS.contains(&indices.len()) && has_checksum(&indices) && glue(&indices) * 3 < indices.len();
    // Words around a phrase can be on the list by chance. A list with commas passes a checksum too often for that.
    let is_inside = || {
        separator != Some(b',')
            && LENGTHS
                .iter()
                .flat_map(|&length| indices.windows(length))
                .any(|phrase| has_checksum(phrase) && glue(phrase) * 4 < phrase.len())
    };
    let is_sorted = indices.windows(2).filter(|pair| pair[0] < pair[1]).count() + 2 >= indices.len()
        || indices.windows(2).filter(|pair| pair[0] == pair[1]).count() >= LENGTHS[0];
    if !is_sorted && (is_whole || is_named && glue(&indices) * 4 < indices.len() || is_inside()) {
        hits.push(&SEED_PHRASE, first.start..last.end);
    }
}

fn index_of(word: &[u8], reading: Reading) -> Option<u16> {
    let letters = word.iter().copied();
    let packed = match reading {
        Reading::Plain => pack(letters),
        Reading::Reversed => pack(letters.rev()),
        Reading::Rot13 => pack(letters.map(rot13)),
    };
    WORDS.binary_search(&packed).ok().map(|index| index as u16)
}

/// Eleven bits a word: the entropy, then one bit of its SHA-256 for every three words.
fn has_checksum(phrase: &[u16]) -> bool {
    let mut bytes = [0u8; 33];
    for (word, index) in phrase.iter().enumerate() {
        for bit in (0..11).filter(|bit| index >> (10 - bit) & 1 == 1) {
            bytes[(word * 11 + bit) / 8] |= 0x80 >> ((word * 11 + bit) % 8);
        }
    }
    let (entropy, unused) = (phrase.len() / 3 * 4, 8 - phrase.len() / 3);
    Sha256::digest(&bytes[..entropy])[0] >> unused == bytes[entropy] >> unused
}
