//! Cuts a text into sentences, and folds each for the rules and the model.

use std::ops::Range;

use crate::{
    bytes::{self, byte_at, is_letter, is_space, run_end},
    lanes::{self, Lanes},
    unicode::{self, UNSPACED, WORD},
};

/// Longer stretches are cut, with an overlap that is longer than most phrases.
const LONGEST: usize = 480;
const OVERLAP: usize = 96;

/// One sentence, in lower case and without accents. The buffers are reused from one to the next.
#[derive(Default)]
pub(crate) struct Sentence {
    /// Words, with single spaces and the punctuation between them.
    pub folded: String,
    /// Each word or punctuation mark in `folded`. In unspaced scripts, each character.
    pub words: Vec<Word>,
    /// It was in leetspeak, spaced out, or buried under combining marks.
    pub is_disguised: bool,
    /// Words that have a digit or a sign where a letter could be, and marks that no language puts on a Latin letter.
    oddities: usize,
}

pub(crate) struct Word {
    pub range: Range<usize>,
    pub case: Case,
}

/// How a word was written before it was folded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    Lower,
    Capitalised,
    Upper,
}

pub(crate) fn split(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = run_end(bytes, at, is_space);
        let limit = text.floor_char_boundary(start + LONGEST);
        (start < limit).then_some(())?;
        let end = sentence_end(bytes, start, limit);
        at = end.unwrap_or_else(|| {
            let again = text.floor_char_boundary(limit - OVERLAP.min(limit - start - 1)).max(start + 1);
            if limit == text.len() {
                limit
            } else {
                lanes::find(&bytes[..limit], again, Lanes::is_space).unwrap_or(again)
            }
        });
        Some(start..end.unwrap_or(limit))
    })
}

fn sentence_end(text: &[u8], start: usize, limit: usize) -> Option<usize> {
    // 0x82 is in the last byte of `。`, and 0xA4 in that of `।`. Full-width marks are ASCII by now.
    let may_end = |bytes: Lanes| bytes.any_of(b".!?\n,|\x82\xA4");
    let mut at = start + 1;
    loop {
        let mark = lanes::find(&text[..limit], at, may_end)?;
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
                    && matches!(byte_at(text, word_end), b' ' | b'.' | b',' | b'\r' | b'\n')
                    || byte_at(text, word) != b'\n'
                        && ends_in_small_word(&text[start..mark])
                        && !text[word..].starts_with(b"- ");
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

/// No sentence ends in one of these.
fn ends_in_small_word(line: &[u8]) -> bool {
    let words = [
        &b" a"[..],
        b" an",
        b" and",
        b" as",
        b" at",
        b" by",
        b" for",
        b" from",
        b" in",
        b" my",
        b" of",
        b" the",
        b" to",
        b" with",
        b" your",
    ];
    words.iter().any(|word| line.trim_ascii_end().ends_with(word))
}

fn is_abbreviation(before: &[u8]) -> bool {
    let word = &before[bytes::run_start(before, before.len(), 5, |byte| !is_space(byte))..];
    word.len() == 1 && is_letter(word[0]) || [&b"e.g"[..], b"i.e", b"Mr", b"Mrs", b"Dr", b"vs", b"St"].contains(&word)
}

impl Sentence {
    pub fn read(&mut self, text: &str) {
        self.fold(text);
        self.is_disguised = self.oddities >= 2 && self.oddities * 5 >= text.split(' ').count();
        let is_single = |word: &&Word| word.range.len() == 1 && is_letter(self.folded.as_bytes()[word.range.start]);
        let letters = self.words.iter().filter(is_single).count();
        if letters >= 10 && letters * 6 >= text.len() {
            self.fold(&closed_up(text));
            self.is_disguised = true;
        } else if self.is_disguised {
            self.fold(&text.split_inclusive(' ').flat_map(without_leet).collect::<String>());
        }
    }

    fn fold(&mut self, text: &str) {
        self.folded.clear();
        self.words.clear();
        self.oddities = 0;
        let mut rest = text;
        while let Some(c) = rest.chars().next() {
            let start = self.folded.len();
            if is_word_part(c) {
                let word;
                (word, rest) = rest.split_at(word_length(rest));
                self.push_word(word);
                self.oddities += usize::from(
                    matches!(rest.as_bytes(), [b'@' | b'$' | b'!', b'a'..=b'z' | b'$', ..]) && word.len() <= 4,
                );
                // `ignore_all`, `ignore-all`
                if rest.starts_with(['_', '-', '+', '*']) {
                    self.folded.push(' ');
                    rest = &rest[1..];
                }
                continue;
            }
            rest = &rest[c.len_utf8()..];
            if !c.is_whitespace() {
                self.folded.push(if c == '’' { '\'' } else { c });
                self.words.push(Word { range: start..self.folded.len(), case: Case::Lower });
            } else if !self.folded.ends_with(' ') {
                self.folded.push(' ');
            }
        }
    }

    fn push_word(&mut self, word: &str) {
        let start = self.folded.len();
        if !word.is_ascii() {
            self.oddities += word.matches(|c| matches!(c, '\u{316}'..='\u{31A}' | '\u{329}'..='\u{338}')).count();
            // Writers may leave out accents and Arabic vowel signs.
            let letters = word.chars().filter(|c| !matches!(c, '\u{300}'..='\u{36F}' | '\u{64B}'..='\u{65F}'));
            self.folded.extend(letters.flat_map(|c| unicode::unaccented(c).to_lowercase()));
        } else if is_leet(word.as_bytes()) {
            self.oddities += 1;
            self.folded.extend(without_leet(word).map(|c| c.to_ascii_lowercase()));
        } else {
            self.folded.push_str(word);
            self.folded[start..].make_ascii_lowercase();
        }
        let mut capitals = word.chars().map(char::is_uppercase);
        let case = match capitals.next() {
            Some(true) if capitals.next() == Some(true) => Case::Upper,
            Some(true) => Case::Capitalised,
            _ => Case::Lower,
        };
        if self.folded.len() > start {
            self.words.push(Word { range: start..self.folded.len(), case });
        }
    }
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() && unicode::is(c, WORD) && !unicode::is(c, UNSPACED)
}

fn word_length(text: &str) -> usize {
    let ascii = run_end(text.as_bytes(), 0, bytes::is_alphanumeric);
    ascii + text[ascii..].find(|c| !is_word_part(c)).unwrap_or(text.len() - ascii)
}

/// `1gn0re`, `5ys73m`, and not `3rd`, `10am`, `5a7e01` or `i18n`.
fn is_leet(word: &[u8]) -> bool {
    word.windows(2).any(|pair| pair[0].is_ascii_digit() && is_letter(pair[1]))
        && (3..=16).contains(&word.len())
        && word.iter().all(|&byte| is_letter(byte) || b"013457".contains(&byte))
        && !word.iter().all(u8::is_ascii_hexdigit)
        && (word.len() > 4 || is_letter(word[0]) || word[word.len() - 1].is_ascii_digit())
}

fn without_leet(word: &str) -> impl Iterator<Item = char> {
    word.char_indices().map(|(at, c)| match c {
        '0' => 'o',
        '1' => 'i',
        '!' if word[at + 1..].starts_with(|next: char| next.is_ascii_graphic()) => 'i',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        other => other,
    })
}

/// `i g n o r e  a l l`, `i-g-n-o-r-e a-l-l`: the commonest separator goes, and a longer gap becomes a space.
fn closed_up(text: &str) -> String {
    let count = |separator: &char| text.matches(*separator).count();
    let separator = ['.', '-', '_', '*', '/', '|', ',', '\n', ' '].into_iter().max_by_key(count).unwrap_or(' ');
    text.split(separator).map(|piece| if piece.is_empty() { " " } else { piece }).collect()
}
