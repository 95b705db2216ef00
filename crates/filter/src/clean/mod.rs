//! Makes the delivered view of a text: it loses what is hidden or hostile, and nothing else.

pub(crate) mod invisible;
pub(crate) mod links;
pub(crate) mod markup;

use std::borrow::Cow;

use crate::{
    Channel, edits,
    finding::{Class, Hits, Rule, Verdict},
};

static NESTED: Rule =
    Rule::new("hidden.nested_markup", Class::Hidden, Verdict::Block, "markup is nested too deeply to be taken out");

/// Taking one piece out can join two others into a new one, so cleaning repeats until nothing changes.
const MAX_PASSES: usize = 16;

/// The delivered view. What it drops is reported in `hits`, by its place in `text`.
pub(crate) fn clean<'a>(text: Cow<'a, str>, channel: Channel, hits: &mut Hits) -> Cow<'a, str> {
    let (visible, length) = (edits::apply(&text, |sink| invisible::edit(&text, hits, sink)), text.len());
    let mut cleaned = visible.map_or(text, Cow::Owned);
    for _ in 0..MAX_PASSES {
        let current: &str = &cleaned;
        let edited = edits::apply(current, |sink| markup::edit(current, sink)).or_else(|| {
            (channel == Channel::Message).then(|| edits::apply(current, |sink| links::edit(current, sink)))?
        });
        let Some(edited) = edited else { return cleaned };
        drop(cleaned);
        cleaned = Cow::Owned(
            edits::apply(&edited, |sink| invisible::edit(&edited, &mut Hits::default(), sink)).unwrap_or(edited),
        );
    }
    hits.push(&NESTED, 0..length);
    Cow::Borrowed("")
}
