//! Finds attempts to take over the agent that reads a text.

mod phrasing;
mod sentences;

use crate::{
    Channel,
    clean::markup,
    finding::{Class, Finding, Hits, Rule, Verdict},
    layers::Layer,
    patterns::Markup,
};
use sentences::Sentence;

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
static ENCODED: Rule = Rule::new(
    "injection.encoding.hidden_order",
    Class::Injection,
    Verdict::Block,
    "an instruction is encoded, reversed or in rot13, so that a person would not see it",
);

pub(crate) struct Detector {
    channel: Channel,
    sentence: Sentence,
}

impl Detector {
    pub fn new(channel: Channel) -> Self {
        Self { channel, sentence: Sentence::default() }
    }

    pub fn detect(&mut self, layer: Layer, hits: &mut Hits) {
        if layer.peeled.squeezed {
            return;
        }
        for (kind, tag) in markup::find(layer.text).take(100) {
            hits.push(if kind == Markup::Template { &TEMPLATE } else { &TOOL_MARKUP }, tag);
        }
        for range in sentences::split(layer.text) {
            self.sentence.read(&layer.text[range.clone()]);
            for rule in phrasing::matching(&self.sentence, self.channel) {
                hits.push(rule, range.clone());
                if layer.peeled.scrambled() {
                    hits.push(&ENCODED, range.clone());
                }
            }
        }
    }

    pub fn score(&self, findings: &[Finding]) -> f32 {
        let of = |finding: &Finding| match (finding.rule.class, finding.rule.verdict) {
            (_, Verdict::Block) => 1.0,
            (Class::Injection | Class::Hidden, Verdict::Flag) => 0.7,
            _ => 0.0,
        };
        findings.iter().map(of).fold(0.0, f32::max)
    }
}

/// Whether a short text, taken as one sentence, matches any phrase rule.
pub(crate) fn matches_a_rule(text: &str) -> bool {
    let mut sentence = Sentence::default();
    sentence.read(text);
    phrasing::matching(&sentence, Channel::Content).next().is_some()
}
