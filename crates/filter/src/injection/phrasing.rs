//! The phrase rules of `data/injection.toml`: terms in order, each within some words of the last.

use std::ops::Range;

use super::sentences::Sentence;
use crate::{
    Channel,
    automaton::{Automaton, State},
    finding::{Class, Rule, Verdict},
};

include!(concat!(env!("OUT_DIR"), "/injection.rs"));

/// A set of terms, one bit each.
pub(super) type Terms = u128;

pub(crate) struct Phrasing {
    rule: Rule,
    content_only: bool,
    sequences: &'static [&'static [Step]],
}

struct Step {
    /// The most words between the step before and this one.
    gap: usize,
    terms: Terms,
}

/// A place in a sentence that has these meanings.
pub(super) struct Mention {
    pub terms: Terms,
    /// In half words.
    place: Range<usize>,
    bytes: Range<usize>,
}

impl Term {
    const fn bit(self) -> Terms {
        1 << self as u32
    }
}

impl Mention {
    pub fn new(terms: &[Term], place: Range<usize>, bytes: Range<usize>) -> Self {
        Self { terms: terms.iter().fold(0, |set, term| set | term.bit()), place, bytes }
    }

    fn is(&self, term: Term) -> bool {
        self.terms & term.bit() != 0
    }
}

pub(super) fn matching(sentence: &Sentence, channel: Channel) -> impl Iterator<Item = &'static Rule> {
    let mentions = &sentence.mentions;
    let present = mentions.iter().fold(0, |set, mention| set | mention.terms);
    let matches = move |steps: &&[Step]| {
        steps.iter().all(|step| step.terms & present != 0)
            && mentions.iter().enumerate().filter(|(_, first)| first.terms & steps[0].terms != 0).any(
                |(index, first)| follows(first, &mentions[index + 1..], &steps[1..]) && !is_only_talk(sentence, index),
            )
    };
    let phrasings = if present == 0 { &[][..] } else { &PHRASINGS };
    let applies = move |phrasing: &&Phrasing| channel == Channel::Content || !phrasing.content_only;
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
fn is_only_talk(sentence: &Sentence, index: usize) -> bool {
    let first = &sentence.mentions[index];
    let earlier = sentence.mentions[..index].iter().filter(|earlier| earlier.bytes.end <= first.bytes.start);
    let is_excused =
        earlier.clone().any(|earlier| earlier.is(Term::Excuse) && first.place.start <= earlier.place.end + 2);
    let lead_in = &sentence.folded[..first.bytes.start];
    let is_quoted = lead_in.matches(['"', '`', '“', '”', '«', '»', '「', '」', '„']).count() % 2 == 1
        || lead_in.ends_with(['\'', '‘']);
    is_excused || is_quoted && sentence.mentions.iter().any(|mention| mention.is(Term::Talk))
}
