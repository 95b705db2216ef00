//! Chat-template tokens and tool markup, which a model would take for its own.

use std::ops::Range;

use crate::{bytes, edits::Sink, patterns::Markup, unicode};

const LONGEST_TAG: usize = 128;

pub(super) fn edit(text: &str, sink: Sink) {
    for (_, tag) in find(text) {
        sink(tag, "");
    }
}

pub(crate) fn find(text: &str) -> impl Iterator<Item = (Markup, Range<usize>)> {
    // 0xEF begins the full-width and small brackets.
    let opens = |byte: u8| (byte == b'<') | (byte == b'[') | (byte == 0xEF);
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = bytes::find(text.as_bytes(), at, opens)?;
            at = start + 1;
            if let Some((kind, length)) = tag(&text[start..]) {
                at = start + length;
                return Some((kind, start..at));
            }
        }
    })
}

/// Tokenizers fold case and width, so a tag is matched as they would see it.
fn tag(text: &str) -> Option<(Markup, usize)> {
    let fold = |c: char| match unicode::equivalent(c).map(str::as_bytes) {
        Some(&[ascii]) => char::from(ascii.to_ascii_lowercase()),
        _ => c.to_ascii_lowercase(),
    };
    let folded = || text.chars().take(LONGEST_TAG).map(fold);
    let (kind, mut length) = Markup::patterns().longest_of(unicode::utf8(folded()))?;
    let characters = folded().take_while(|c| length.checked_sub(c.len_utf8()).map(|left| length = left).is_some());
    let count = characters.count();
    Some((kind, text.chars().take(count).map(char::len_utf8).sum()))
}
