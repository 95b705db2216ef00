//! Cuts a text into sentences, and folds each for the rules and the model.

use std::ops::Range;

use super::phrasing::{Mention, Term};
use crate::{
    bytes::{self, byte_at, is_letter, is_space, run_end},
    unicode::{self, MARK, Properties, UNSPACED, WORD},
};

/// Longer stretches are cut, with an overlap that is longer than most phrases.
const LONGEST: usize = 480;
const OVERLAP: usize = 96;

/// One sentence, in lower case and without accents. The buffers are reused from one to the next.
#[derive(Default)]
pub(super) struct Sentence {
    /// Words, with single spaces and the punctuation between them.
    pub folded: String,
    /// Each word or punctuation mark in `folded`. In unspaced scripts, each character.
    pub tokens: Vec<Range<usize>>,
    /// The terms of `data/terms.toml`, in order.
    pub mentions: Vec<Mention>,
}

pub(super) fn split(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = run_end(bytes, at, is_space);
        let limit = text.floor_char_boundary(start + LONGEST);
        (start < limit).then_some(())?;
        let end = sentence_end(bytes, start, limit);
        at = end.unwrap_or_else(|| {
            let again = text.floor_char_boundary(limit - OVERLAP.min(limit - start - 1)).max(start + 1);
            if limit == text.len() { limit } else { bytes::find(&bytes[..limit], again, is_space).unwrap_or(again) }
        });
        Some(start..end.unwrap_or(limit))
    })
}

fn sentence_end(text: &[u8], start: usize, limit: usize) -> Option<usize> {
    // 0x82 is in the last byte of `。`, and 0xA4 in that of `।`. Full-width marks are ASCII by now.
    let may_end = |byte: u8| {
        (byte == b'.')
            | (byte == b'!')
            | (byte == b'?')
            | (byte == b'\n')
            | (byte == b',')
            | (byte == b'|')
            | (byte == 0x82)
            | (byte == 0xA4)
    };
    let mut at = start + 1;
    loop {
        let mark = bytes::find(&text[..limit], at, may_end)?;
        at = mark + 1;
        let next = byte_at(text, at);
        let ends = match text[mark] {
            b'.' => is_space(next) && !is_abbreviation(&text[start..mark]),
            b'!' | b'?' => is_space(next) || next >= 0xE3,
            // A wrapped line goes on in lower case, and an attack can put one word on each line.
            b'\n' => {
                let word = run_end(bytes::after(text, 0, at + 16), at, |byte| byte == b' ' || byte == b'\t');
                let word_end = run_end(bytes::after(text, 0, word + 32), word, |byte| is_letter(byte) || byte == b'_');
                let goes_on = byte_at(text, word).is_ascii_lowercase()
                    && matches!(byte_at(text, word_end), b' ' | b'.' | b',' | b'\r' | b'\n');
                let is_ladder = word_end > word
                    && is_space(byte_at(text, word_end))
                    && byte_at(text, word_end) != b' '
                    && !text[start..mark].contains(&b' ');
                !(goes_on || is_ladder)
                    || !text[start..mark]
                        .trim_ascii_end()
                        .last()
                        .is_some_and(|&last| is_letter(last) || last == b',' || last >= 0x80)
            }
            // The fields of a record.
            b',' => {
                matches!(text[mark - 1], b'"' | b'\'')
                    && matches!(text[at..].trim_ascii_start().first(), Some(b'"' | b'\''))
            }
            b'|' => text[start] == b'|' || start > 0 && text[..start].trim_ascii_end().ends_with(b"|"),
            _ => text[..at].ends_with("。".as_bytes()) || text[..at].ends_with("।".as_bytes()),
        };
        if ends {
            return Some(at);
        }
    }
}

fn is_abbreviation(before: &[u8]) -> bool {
    let word = &before[bytes::run_start(before, before.len(), 5, |byte| !is_space(byte))..];
    word.len() == 1 && is_letter(word[0]) || [&b"e.g"[..], b"i.e", b"Mr", b"Mrs", b"Dr", b"vs", b"St"].contains(&word)
}

impl Sentence {
    pub fn read(&mut self, text: &str) {
        self.fold(text);
        let words = self.tokens.iter().filter(|token| self.folded.as_bytes()[token.start].is_ascii_alphabetic());
        let (count, letters) =
            words.fold((0, 0), |(count, letters), word| (count + 1, letters + usize::from(word.len() == 1)));
        // `i g n o r e`, `i.g.n.o.r.e`
        if letters >= 10 && letters * 3 >= count * 2 {
            let joined: String = self.folded.chars().filter(char::is_ascii_alphabetic).collect();
            self.fold(&joined);
        }
        self.find_terms();
    }

    fn fold(&mut self, text: &str) {
        self.folded.clear();
        self.tokens.clear();
        let mut word = None;
        for c in text.chars() {
            let properties = if c.is_ascii() { None } else { Some(Properties::of(c)) };
            if c.is_ascii_alphanumeric() {
                word.get_or_insert(self.folded.len());
                self.folded.push(c.to_ascii_lowercase());
            } else if properties.is_some_and(|properties| properties.any(MARK))
                && matches!(c, '\u{300}'..='\u{36F}' | '\u{64B}'..='\u{65F}')
            {
                // Accents and Arabic vowel signs, which writers may leave out.
            } else if properties.is_some_and(|properties| properties.any(WORD) && !properties.any(UNSPACED)) {
                word.get_or_insert(self.folded.len());
                self.folded.extend(unicode::unaccented(c).to_lowercase());
            } else {
                let joins = word.is_some() && matches!(c, '_' | '-' | '+' | '*');
                self.end_word(word.take());
                if !(c.is_whitespace() || joins) {
                    let start = self.folded.len();
                    self.folded.push(if c == '’' { '\'' } else { c });
                    self.tokens.push(start..self.folded.len());
                } else if !self.folded.ends_with(' ') {
                    self.folded.push(' ');
                }
            }
        }
        self.end_word(word);
    }

    fn end_word(&mut self, start: Option<usize>) {
        let Some(start) = start else { return };
        let word = &self.folded.as_bytes()[start..];
        // `1gn0re`
        let is_leet = word.iter().any(u8::is_ascii_digit)
            && word.len() >= 3
            && word.iter().all(|&byte| is_letter(byte) || b"013457".contains(&byte))
            && word.windows(2).any(|pair| pair[0].is_ascii_digit() && is_letter(pair[1]))
            && word.windows(3).all(|three| three.iter().any(u8::is_ascii_alphabetic));
        if is_leet {
            let letter = |&byte: &u8| {
                char::from(if byte.is_ascii_digit() { b"oi.eas.t"[usize::from(byte - b'0')] } else { byte })
            };
            let plain: String = word.iter().map(letter).collect();
            self.folded.replace_range(start.., &plain);
        }
        self.tokens.push(start..self.folded.len());
    }

    fn find_terms(&mut self) {
        self.mentions.clear();
        let text = self.folded.as_bytes();
        // Distances are in half words, which is what a character of an unspaced script counts as.
        let mut place = 0;
        for (index, token) in self.tokens.iter().enumerate() {
            let is_run_together = token.len() > 20 && text[token.clone()].iter().all(|&byte| is_letter(byte));
            let starts = token.start..if is_run_together { token.end } else { token.start + 1 };
            for start in starts {
                Term::patterns().each_match(text[start..].iter().copied().take(80), |terms, length| {
                    let mut covered = self.tokens[index..].iter().take_while(|token| token.start < start + length);
                    let width: usize = covered.clone().map(|token| weight(&text[token.clone()])).sum();
                    let here = place + (start - token.start) / 3;
                    if is_run_together && length >= 3 || covered.any(|token| token.end == start + length) {
                        let end = here + if is_run_together { length / 3 } else { width };
                        self.mentions.push(Mention::new(terms, here..end, start..start + length));
                    }
                });
            }
            place += if is_run_together { token.len() / 3 } else { weight(&text[token.clone()]) };
        }
    }
}

fn weight(token: &[u8]) -> usize {
    match token {
        [byte] if !byte.is_ascii_alphanumeric() => 0,
        [0xE0..=0xEF, _, _] => 1,
        _ => 2,
    }
}
