//! Reads the words just before a string for what they say it is.

use std::ops::Range;

use crate::{
    bytes::{before, byte_before, is_letter},
    patterns::Context,
};

/// In `order number is 4111`, two. Further off, a word for a number or an id is about something else.
const WORDS_AFTER_LABEL: usize = 2;

/// Of the `wanted` kinds of word among the `reach` bytes before `at`, the nearest.
pub(crate) fn nearest(text: &[u8], at: usize, reach: usize, wanted: &[Context]) -> Option<Context> {
    let window = before(text, at, reach);
    let offset = at - window.len();
    let counts = |(context, word): &(Context, Range<usize>)| {
        let (previous, first) = (byte_before(text, offset + word.start), window[word.start]);
        let begins_word = !is_letter(previous) || previous.is_ascii_lowercase() && first.is_ascii_uppercase();
        let between = window[word.end..].split(u8::is_ascii_whitespace).skip(1);
        let farthest = match context {
            Context::Person => 0,
            Context::Number | Context::Id if window[word.end..].contains(&b'\n') => 0,
            Context::Number | Context::Id => WORDS_AFTER_LABEL,
            _ => reach,
        };
        wanted.contains(context)
            && (begins_word || word.len() >= 5)
            && between.filter(|word| word.iter().any(u8::is_ascii_alphabetic)).count() <= farthest
    };
    Context::patterns().find(window).filter(counts).last().map(|(context, _)| context)
}
