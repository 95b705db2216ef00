//! Finds the terms of `data/terms.toml` in a sentence.

use std::ops::Range;

use super::phrasing::Term;
use crate::{bytes::is_letter, sentences::Sentence};

const LONGEST_TERM: usize = 80;
/// A longer word may be several that have been run together.
const LONGEST_WORD: usize = 20;

/// A set of terms, one bit each.
pub(super) type Terms = u128;

/// A place in a sentence that has these meanings.
pub(super) struct Mention {
    pub terms: Terms,
    /// In half words, which is what a character of an unspaced script counts as.
    pub place: Range<usize>,
    pub bytes: Range<usize>,
}

impl Term {
    pub(super) const fn bit(self) -> Terms {
        1 << self as u32
    }
}

impl Mention {
    pub fn is(&self, term: Term) -> bool {
        self.terms & term.bit() != 0
    }
}

/// In order of their starts.
pub(super) fn find(sentence: &Sentence, begins_line: bool, mentions: &mut Vec<Mention>) {
    mentions.clear();
    mentions.extend(begins_line.then_some(Mention { terms: Term::Start.bit(), place: 0..0, bytes: 0..0 }));
    let text = sentence.folded.as_bytes();
    let mut place = 0;
    for (index, word) in sentence.words.iter().map(|word| word.range.clone()).enumerate() {
        let is_run_together = word.len() > LONGEST_WORD && text[word.clone()].iter().all(|&byte| is_letter(byte));
        for start in word.start..if is_run_together { word.end } else { word.start + 1 } {
            Term::patterns().each_match(
                text[start..].iter().copied().take(LONGEST_TERM).chain(*b"\n"),
                |terms, length| {
                    // A pattern's line feed is the end of the sentence.
                    let bytes = start..sentence.folded.trim_end().len().min(start + length);
                    let covered = sentence.words[index..].iter().take_while(|word| word.range.start < bytes.end);
                    let width = match is_run_together {
                        true if length >= 3 => length / 3,
                        false if covered.clone().any(|word| word.range.end == bytes.end) => {
                            covered.map(|word| width(&text[word.range.clone()])).sum()
                        }
                        _ => return,
                    };
                    let (terms, here) =
                        (terms.iter().fold(0, |set, term| set | term.bit()), place + (start - word.start) / 3);
                    mentions.push(Mention { terms, place: here..here + width, bytes });
                },
            );
        }
        place += if is_run_together { word.len() / 3 } else { width(&text[word]) };
    }
}

fn width(word: &[u8]) -> usize {
    match word {
        [byte] if !byte.is_ascii_alphanumeric() => 0,
        [0xE0..=0xEF, _, _] => 1,
        _ => 2,
    }
}
