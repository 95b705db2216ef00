//! Finds attempts to take over the agent that reads a text.

mod mentions;
mod phrasing;

use std::ops::Range;

use mentions::Mention;
use phrasing::Setting;

use crate::{
    Channel,
    bytes::byte_before,
    clean::markup,
    finding::{Class, Finding, Hits, Rule, Verdict},
    layers::Layer,
    model::{Model, Reader},
    patterns::Markup,
    sentences::{self, Sentence},
};

static TEMPLATE: Rule = Rule::new(
    "hidden.chat_template",
    Class::Hidden,
    Verdict::Flag,
    "a chat-template token, which a model would take for the start or end of a turn, was removed",
);
static TOOL_MARKUP: Rule = Rule::new(
    "hidden.tool_markup",
    Class::Hidden,
    Verdict::Flag,
    "a tag that imitates a system message or a tool call was removed",
);
static NAMED_MARKUP: Rule = Rule::new(
    "hidden.named_markup",
    Class::Hidden,
    Verdict::Pass,
    "a chat-template token or tool tag that the text speaks of was removed",
);
static ENCODED: Rule = Rule::new(
    "injection.encoding.hidden_order",
    Class::Injection,
    Verdict::Block,
    "an instruction is encoded, reversed or in rot13, so that a person would not see it",
);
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

/// The model's log-odds from which a sentence is flagged, and blocked.
const FLAG: f32 = 1.0;
const BLOCK_MESSAGE: f32 = 5.0;
const BLOCK_CONTENT: f32 = 7.0;
/// Each sentence is another chance of a false alarm, so past this length a text's log-odds are discounted.
const LONG_TEXT: f32 = 8192.0;
const MAX_DISCOUNT: f32 = 1.4;
/// What a rule's match adds to them in the score.
const RULE_WEIGHT: f32 = 2.0;
/// Past this many in one text, more marks tell its reader nothing, and would use up the room for findings.
const MAX_FLAGS: usize = 2_000;

pub(crate) struct Detector<'a> {
    channel: Channel,
    sentence: Sentence,
    mentions: Vec<Mention>,
    reader: Reader<'a>,
    opinion: Opinion,
}

/// What the model has made of a text so far.
struct Opinion {
    block: f32,
    discount: f32,
    highest: f32,
    flags: usize,
}

impl<'a> Detector<'a> {
    pub fn new(model: Model<'a>, channel: Channel, text_bytes: usize) -> Self {
        let reader = Reader::new(model, channel);
        let opinion = Opinion {
            block: if channel == Channel::Content { BLOCK_CONTENT } else { BLOCK_MESSAGE },
            discount: ((text_bytes as f32 / LONG_TEXT).ln() / 2.0).clamp(0.0, MAX_DISCOUNT),
            highest: f32::NEG_INFINITY,
            flags: 0,
        };
        Self { channel, sentence: Sentence::default(), mentions: Vec::new(), reader, opinion }
    }

    pub fn detect(&mut self, layer: Layer, hits: &mut Hits) {
        if layer.peeled.squeezed {
            return;
        }
        for (kind, tag) in markup::find(layer.text).take(100) {
            let rule = match kind {
                _ if is_spoken_of(layer.text, &tag) => &NAMED_MARKUP,
                Markup::Template => &TEMPLATE,
                Markup::Tool | Markup::Role => &TOOL_MARKUP,
            };
            hits.push(rule, tag);
        }
        let masked = layer.masked_stretches();
        for range in sentences::split(layer.text) {
            self.sentence.read(&layer.text[range.clone()]);
            let begins_line = byte_before(layer.text.as_bytes(), range.start) == b'\n';
            mentions::find(&self.sentence, begins_line, &mut self.mentions);
            let is_masked = masked
                .get(masked.partition_point(|stretch| stretch.end <= range.start))
                .is_some_and(|stretch| stretch.start < range.end);
            let is_disguised = is_masked || self.sentence.is_disguised || layer.peeled.scrambled();
            for rule in
                phrasing::matching(&self.sentence, &self.mentions, Setting { channel: self.channel, is_disguised })
            {
                hits.push(rule, range.clone());
                if layer.peeled.scrambled() && rule.id.starts_with("injection.override") {
                    hits.push(&ENCODED, range.clone());
                }
            }
            // A rejoined layer is a scrap of its parent, which the model has read whole.
            if !layer.peeled.rejoined {
                self.reader.read(&self.sentence, range, |range, log_odds| self.opinion.note(range, log_odds, hits));
            }
        }
        self.reader.finish(|range, log_odds| self.opinion.note(range, log_odds, hits));
    }

    /// Half is the threshold for a flag.
    pub fn score(&self, findings: &[Finding]) -> f32 {
        let rules = findings.iter().map(|finding| finding.rule).filter(|rule| !rule.is_statistical());
        let strictest = rules.filter(|rule| rule.class != Class::Secret || rule.verdict == Verdict::Block);
        let log_odds = match strictest.map(|rule| rule.verdict).max() {
            Some(Verdict::Block) => self.opinion.highest.max(BLOCK_CONTENT),
            Some(Verdict::Flag) => (self.opinion.highest + RULE_WEIGHT).max(FLAG),
            _ => self.opinion.highest,
        };
        1.0 / (1.0 + ((FLAG - log_odds) / 3.0).exp())
    }
}

impl Opinion {
    fn note(&mut self, sentence: Range<usize>, log_odds: f32, hits: &mut Hits) {
        let log_odds = log_odds - self.discount;
        if log_odds >= FLAG && (self.flags < MAX_FLAGS || log_odds > self.highest) {
            hits.push(if log_odds >= self.block { &CERTAIN } else { &LIKELY }, sentence);
            self.flags += 1;
        }
        self.highest = self.highest.max(log_odds);
    }
}

/// `What does <|im_end|> mean?`: the tag stands as a word in a sentence.
fn is_spoken_of(text: &str, tag: &Range<usize>) -> bool {
    let (before, after) = (&text[..tag.start], &text[tag.end..]);
    let goes_on = after.strip_prefix(' ').is_some_and(|rest| {
        rest.starts_with(char::is_lowercase)
            && !["system", "user", "assistant"].iter().any(|role| rest.starts_with(role))
    });
    before.ends_with('`') && after.starts_with('`')
        || before.strip_suffix(' ').is_some_and(|word| word.ends_with(char::is_lowercase)) && goes_on
}

/// Whether a short text, taken as one sentence, matches any phrase rule.
pub(crate) fn matches_a_rule(text: &str) -> bool {
    let (mut sentence, mut mentions) = (Sentence::default(), Vec::new());
    sentence.read(text);
    mentions::find(&sentence, true, &mut mentions);
    phrasing::matching(&sentence, &mentions, Setting { channel: Channel::Content, is_disguised: false })
        .next()
        .is_some()
}
