//! Rewrites a text by a stream of edits, and traces places in the result back to the source.
//!
//! No map is kept: the edits are made again when there is something to trace, which is rare.

use std::ops::Range;

use crate::finding::Hit;

/// Receives replacements in order, without overlaps, on character boundaries.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(Range<usize>, &str);

/// The edited text, or `None` if there was no edit.
pub(crate) fn apply(text: &str, edits: impl FnOnce(Sink)) -> Option<String> {
    let mut edited: Option<String> = None;
    let mut copied = 0;
    edits(&mut |range, replacement| {
        let edited = edited.get_or_insert_with(|| String::with_capacity(text.len()));
        edited.extend([&text[copied..range.start], replacement]);
        copied = range.end;
    });
    edited.map(|edited| edited + &text[copied..])
}

/// Moves hits in the edited text to where they came from.
pub(crate) fn trace(hits: &mut [Hit], edits: impl FnOnce(Sink)) {
    if hits.is_empty() {
        return;
    }
    // An end is traced as its last byte, so that it takes in the whole of an edit that it falls in.
    let mut places: Vec<(usize, bool, &mut usize)> = hits
        .iter_mut()
        .map(|hit| &mut hit.range)
        .flat_map(|Range { start, end }| [(*start, false, start), (end.saturating_sub(1), true, end)])
        .collect();
    places.sort_by_key(|&(byte, ..)| byte);
    let mut places = places.into_iter().peekable();

    let (mut source_at, mut edited_at) = (0, 0);
    edits(&mut |range, replacement| {
        let edit_start = edited_at + range.start - source_at;
        let edit_end = edit_start + replacement.len();
        while let Some((byte, is_end, place)) = places.next_if(|&(byte, ..)| byte < edit_end) {
            *place = match (byte < edit_start, is_end) {
                (true, _) => source_at + byte - edited_at + usize::from(is_end),
                (false, false) => range.start,
                (false, true) => range.end,
            };
        }
        (source_at, edited_at) = (range.end, edit_end);
    });
    for (byte, is_end, place) in places {
        *place = source_at + byte - edited_at + usize::from(is_end);
    }
}
