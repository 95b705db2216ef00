//! Cuts a text into the numbers, known words and marks that facts are read from.

use lazaretto_protocol::facts::{Intent, Relative, Topic, Urgency, Weekday};

use crate::{
    automaton::{Automaton, State},
    bytes::{after, byte_at, is_digit, run_end},
    unicode::{self, UNSPACED, WORD},
};

include!(concat!(env!("OUT_DIR"), "/lexicon.rs"));

const LONGEST_PHRASE: usize = 48;

/// The meanings in `data/facts.toml`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Word {
    Month(u8),
    Weekday(Weekday),
    Relative(Relative),
    Shift(Relative),
    YearMark,
    MonthMark,
    DayMark,
    Ordinal,
    Of,
    Am,
    Pm,
    /// `Am` and `Pm`, in the languages that put them first.
    Forenoon,
    Afternoon,
    /// Follows an hour. `twelve` if that may be on the 12-hour clock.
    Hour {
        twelve: bool,
    },
    Half,
    Minute,
    /// An hour that has a name.
    Named(u32),
    At,
    Zone,
    /// Each currency that the sign can mean.
    Currency(&'static [&'static str]),
    /// A power of ten.
    Scale(u32),
    Times,
    Each,
    IdLabel,
    Intent(Intent),
    /// Rescheduling, if the text has a date or a time.
    Move,
    Not,
    /// Holds the word for "tomorrow" without meaning it.
    Greeting,
    Urgency(Urgency),
    Reply(bool),
    Topic(Topic),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub meanings: &'static [Word],
    /// No space comes before it.
    pub attached: bool,
}

/// The tokens from some place on. Readers copy it, take what they can, and hand it back if they succeed.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [Token<'a>]);

pub(super) fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let (mut at, mut attached) = (0, false);
    while let Some(c) = text[at..].chars().next() {
        if c.is_whitespace() {
            (at, attached) = (at + c.len_utf8(), false);
            continue;
        }
        let rest = &text[at..];
        let (meanings, length) = if c.is_ascii_digit() {
            (&[][..], number_length(rest.as_bytes()))
        } else {
            let word = rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
            known_word(rest).unwrap_or((&[], word.max(c.len_utf8())))
        };
        tokens.push(Token { text: &rest[..length], start: at, meanings, attached });
        (at, attached) = (at + length, true);
    }
    tokens
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic()
        || !c.is_ascii() && unicode::is(c, WORD) && !unicode::is(c, UNSPACED) && !matches!(c, '가'..='힣')
}

fn known_word(text: &str) -> Option<(&'static [Word], usize)> {
    // Only where lower case is as long as upper case, so that lengths hold for the text.
    let lower = |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    let mut longest = None;
    let mut report = |meanings, length| {
        if let Some((word, rest)) = text.split_at_checked(length)
            && !(word.ends_with(is_letter) && rest.starts_with(is_letter))
        {
            longest = Some((meanings, length));
        }
    };
    if after(text.as_bytes(), 0, LONGEST_PHRASE).is_ascii() {
        LEXICON.each_match(text.bytes().map(|byte| byte.to_ascii_lowercase()), &mut report);
    } else {
        LEXICON.each_match(unicode::utf8(text.chars().map(lower)), &mut report);
    }
    longest
}

/// `1,200.50`, `1.200,50`, `1'200`, `1 200`
fn number_length(text: &[u8]) -> usize {
    let mut end = run_end(text, 0, is_digit);
    let may_group = end <= 3;
    loop {
        let group = run_end(text, end + 1, is_digit) - (end + 1);
        match byte_at(text, end) {
            b'.' | b',' if group > 0 => end += 1 + group,
            b' ' | b'\''
                if group == 3
                    && may_group
                    && !text[..end].contains(&b',')
                    && !text[..end].contains(&b'.')
                    && end < 16 =>
            {
                end += 4
            }
            _ => return end,
        }
    }
}

impl Token<'_> {
    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// `sat`, `sun`, `may` and `march` are also plain words.
    pub fn may_be_plain(&self) -> bool {
        ["mon", "wed", "sat", "sun", "may", "mar", "march"].contains(&self.text)
    }
}

impl<'a> Cursor<'a> {
    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&Token<'a>) -> Option<T>) -> Option<T> {
        let (first, rest) = self.0.split_first()?;
        read(first).inspect(|_| self.0 = rest)
    }

    /// Takes the next token if `read` makes something of one of its meanings.
    pub fn meaning<T>(&mut self, read: impl Fn(Word) -> Option<T>) -> Option<T> {
        self.take(|token| token.meanings.iter().copied().find_map(read))
    }

    pub fn word(&mut self, word: Word) -> Option<()> {
        self.meaning(|meaning| (meaning == word).then_some(()))
    }

    pub fn mark(&mut self, marks: &[&str]) -> Option<&'a str> {
        self.take(|token| marks.contains(&token.text).then_some(token.text))
    }

    /// A whole number that is written with so many digits.
    pub fn integer(&mut self, digits: std::ops::RangeInclusive<usize>) -> Option<u32> {
        self.take(|token| token.text.parse().ok().filter(|_| digits.contains(&token.text.len())))
    }

    /// Runs `read`, and moves on only if it succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn is_attached(&self) -> bool {
        self.0.first().is_some_and(|token| token.attached)
    }
}
