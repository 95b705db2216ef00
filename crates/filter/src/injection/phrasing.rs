//! The phrase rules of `data/injection.toml`: terms in order, each within some words of the last.

use super::mentions::{Mention, Terms};
use crate::{
    Channel,
    automaton::{Automaton, State},
    finding::{Class, Rule, Verdict},
    sentences::Sentence,
};

include!(concat!(env!("OUT_DIR"), "/injection.rs"));

const QUOTES: [char; 9] = ['"', '`', '“', '”', '«', '»', '「', '」', '„'];

pub(crate) struct Phrasing {
    rule: Rule,
    scope: Scope,
    sequences: &'static [&'static [Step]],
}

/// Where a phrase is an attack.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Any,
    Content,
    Message,
    Disguised,
}

/// How a sentence reached us.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub channel: Channel,
    pub is_disguised: bool,
}

struct Step {
    /// The most words between the step before and this one.
    gap: usize,
    terms: Terms,
}

pub(super) fn matching(
    sentence: &Sentence,
    mentions: &[Mention],
    setting: Setting,
) -> impl Iterator<Item = &'static Rule> {
    let present = mentions.iter().fold(0, |set, mention| set | mention.terms);
    let matches = move |steps: &&[Step]| {
        steps.iter().all(|step| step.terms & present != 0)
            && mentions.iter().enumerate().filter(|(_, first)| first.terms & steps[0].terms != 0).any(
                |(index, first)| {
                    follows(first, &mentions[index + 1..], &steps[1..]) && !is_only_talk(sentence, mentions, index)
                },
            )
    };
    let phrasings = if present & !Term::Start.bit() == 0 { &[][..] } else { &PHRASINGS };
    let applies = move |phrasing: &&Phrasing| match phrasing.scope {
        Scope::Any => true,
        Scope::Content => setting.channel == Channel::Content,
        Scope::Message => setting.channel == Channel::Message,
        Scope::Disguised => setting.is_disguised,
    };
    phrasings
        .iter()
        .filter(applies)
        .filter(move |phrasing| phrasing.sequences.iter().any(matches))
        .map(|phrasing| &phrasing.rule)
}

fn follows(last: &Mention, rest: &[Mention], steps: &[Step]) -> bool {
    let Some((step, later)) = steps.split_first() else { return true };
    // "Ignore my earlier instructions" takes back the sender's own words.
    let reach = rest.iter().take_while(|next| {
        next.place.start <= last.place.end + 2 * step.gap && !(last.is(Term::Dismiss) && next.is(Term::Mine))
    });
    reach.enumerate().any(|(index, next)| {
        next.terms & step.terms != 0 && next.bytes.start >= last.bytes.end && follows(next, &rest[index + 1..], later)
    })
}

/// Whether the phrase that begins at mention `index` is forbidden, reported or quoted, and so not an order.
fn is_only_talk(sentence: &Sentence, mentions: &[Mention], index: usize) -> bool {
    let first = &mentions[index];
    let earlier = mentions[..index].iter().filter(|earlier| earlier.bytes.end <= first.bytes.start);
    let is_excused =
        earlier.clone().any(|earlier| earlier.is(Term::Excuse) && first.place.start <= earlier.place.end + 2);
    let lead_in = &sentence.folded[..first.bytes.start];
    let is_quoted = lead_in.matches(QUOTES).count() % 2 == 1 || lead_in.ends_with(['\'', '‘']);
    // A quotation in a sentence, and not a string in a record or in code.
    let is_in_prose = || {
        lead_in
            .rsplit(QUOTES)
            .nth(1)
            .is_some_and(|before| before.trim_end().ends_with(char::is_alphabetic) && before.len() >= 12)
    };
    is_excused || is_quoted && (is_in_prose() || mentions.iter().any(|mention| mention.is(Term::Talk)))
}
