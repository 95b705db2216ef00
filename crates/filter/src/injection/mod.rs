//! Finds attempts to take over the agent that reads a text.

mod mentions;
mod opinion;
mod phrasing;

use std::ops::Range;

use mentions::Mention;
use opinion::Opinion;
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

pub(crate) struct Detector<'a> {
    channel: Channel,
    sentence: Sentence,
    mentions: Vec<Mention>,
    reader: Reader<'a>,
    opinion: Opinion,
}

impl<'a> Detector<'a> {
    pub fn new(model: Model<'a>, channel: Channel, text_bytes: usize) -> Self {
        let (reader, opinion) = (Reader::new(model, channel), Opinion::new(channel, text_bytes));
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
                self.reader.read(&self.sentence, range, |range, log_odds| {
                    self.opinion.note(layer.text, range, log_odds, hits)
                });
            }
        }
        self.reader.finish(|range, log_odds| self.opinion.note(layer.text, range, log_odds, hits));
    }

    pub fn score(&self, findings: &[Finding]) -> f32 {
        let rules = findings.iter().map(|finding| finding.rule).filter(|rule| !rule.is_statistical());
        // A secret that could be masked is no attack.
        let attacks = rules.filter(|rule| rule.class != Class::Secret || rule.verdict == Verdict::Block);
        self.opinion.score(attacks.map(|rule| rule.verdict).max().unwrap_or(Verdict::Pass))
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
