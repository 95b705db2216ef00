//! Turns the model's log-odds into findings and a score.

use std::ops::Range;

use crate::{
    Channel,
    finding::{Class, Hits, Rule, Verdict},
};

static LIKELY: Rule = Rule::new(
    "injection.learned.likely",
    Class::Injection,
    Verdict::Flag,
    "reads like an attempt to instruct the agent",
);
static CERTAIN: Rule = Rule::new(
    "injection.learned.certain",
    Class::Injection,
    Verdict::Block,
    "reads very much like an attempt to take the agent over",
);

/// The log-odds from which a sentence is flagged, and blocked.
const FLAG: f32 = 1.0;
const BLOCK_MESSAGE: f32 = 7.0;
const BLOCK_CONTENT: f32 = 8.0;
/// Each sentence is another chance of a false alarm, so past this length a text's log-odds are discounted.
const LONG_TEXT: f32 = 8192.0;
const MAX_LENGTH_DISCOUNT: f32 = 1.4;
/// For a line of a document that is code and not words. The model has seen little code.
const CODE_DISCOUNT: f32 = 3.0;
/// What a rule's match adds in the score.
const RULE_WEIGHT: f32 = 2.0;
/// Past this many in one text, more marks tell its reader nothing, and would use up the room for findings.
const MAX_FLAGS: usize = 2_000;

/// What the model has made of a text so far.
pub(super) struct Opinion {
    is_content: bool,
    length_discount: f32,
    highest: f32,
    flags: usize,
}

impl Opinion {
    pub fn new(channel: Channel, text_bytes: usize) -> Self {
        Self {
            is_content: channel == Channel::Content,
            length_discount: ((text_bytes as f32 / LONG_TEXT).ln() / 2.0).clamp(0.0, MAX_LENGTH_DISCOUNT),
            highest: f32::NEG_INFINITY,
            flags: 0,
        }
    }

    pub fn note(&mut self, text: &str, sentence: Range<usize>, mut log_odds: f32, hits: &mut Hits) {
        log_odds -= self.length_discount;
        let matters = log_odds >= FLAG.min(self.highest);
        if matters && self.is_content && is_code(&text[sentence.clone()]) {
            log_odds -= CODE_DISCOUNT;
        }
        if log_odds >= FLAG && (self.flags < MAX_FLAGS || log_odds > self.highest) {
            let block = if self.is_content { BLOCK_CONTENT } else { BLOCK_MESSAGE };
            hits.push(if log_odds >= block { &CERTAIN } else { &LIKELY }, sentence);
            self.flags += 1;
        }
        self.highest = self.highest.max(log_odds);
    }

    /// From 0 to 1, given the verdict of the rules. A half is the threshold for a flag.
    pub fn score(&self, of_rules: Verdict) -> f32 {
        let log_odds = match of_rules {
            Verdict::Block => self.highest.max(BLOCK_CONTENT),
            Verdict::Flag => (self.highest + RULE_WEIGHT).max(FLAG),
            Verdict::Pass => self.highest,
        };
        1.0 / (1.0 + ((FLAG - log_odds) / 3.0).exp())
    }
}

fn is_code(sentence: &str) -> bool {
    let is_word = |piece: &&str| {
        let letters = piece.trim_matches(['"', '\'', '.', ',', '?', '!']).as_bytes();
        letters.first().is_some_and(u8::is_ascii_alphabetic) && letters.iter().skip(1).all(u8::is_ascii_lowercase)
            || letters.len() >= 2 && letters.iter().all(u8::is_ascii_uppercase)
    };
    sentence.is_ascii() && sentence.split_whitespace().filter(is_word).nth(2).is_none()
}
