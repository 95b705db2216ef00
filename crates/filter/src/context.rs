//! Reads the words just before a string for what they say it is.

use crate::{
    bytes::{before, byte_before, is_letter},
    patterns::Context,
};

/// The kinds of word among the `reach` bytes before `at`, in order.
pub(crate) fn words_before(text: &[u8], at: usize, reach: usize) -> impl Iterator<Item = Context> {
    let window = before(text, at, reach);
    let offset = at - window.len();
    Context::patterns().find(window).filter_map(move |(context, word)| {
        let (previous, first) = (byte_before(text, offset + word.start), window[word.start]);
        let begins_word = !is_letter(previous) || previous.is_ascii_lowercase() && first.is_ascii_uppercase();
        (begins_word || word.len() >= 5).then_some(context)
    })
}

/// Of the `wanted` kinds of word, the one that stands nearest before `at`.
pub(crate) fn nearest(text: &[u8], at: usize, reach: usize, wanted: &[Context]) -> Option<Context> {
    words_before(text, at, reach).filter(|context| wanted.contains(context)).last()
}
