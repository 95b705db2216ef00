//! Chat-template tokens and tool markup, which a model would take for its own.

use std::ops::Range;

use crate::{edits::Sink, patterns::Markup, unicode};

const LONGEST_TAG: usize = 4096;

pub(crate) fn edit(text: &str, sink: Sink) {
    for (_, tag) in find(text) {
        sink(tag, "");
    }
}

pub(crate) fn find(text: &str) -> impl Iterator<Item = (Markup, Range<usize>)> {
    // 0xEF begins the full-width and small brackets.
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr::memchr3(b'<', b'[', 0xEF, &text.as_bytes()[at..])?;
            at = start + 1;
            // `List<Human>`
            let is_type = || {
                text[..start].ends_with(char::is_alphanumeric)
                    && matches!(text.as_bytes()[at..], [b'A'..=b'Z', b'a'..=b'z', ..])
            };
            if let Some((kind, length)) = tag(&text[start..]).filter(|&(kind, _)| kind != Markup::Role || !is_type()) {
                at = start + length;
                return Some((kind, start..at));
            }
        }
    })
}

/// Tokenizers fold case and width, so a tag is matched as they would see it.
fn tag(text: &str) -> Option<(Markup, usize)> {
    // Most brackets are ruled out by the few ASCII characters after them.
    let mut read = 0;
    let ascii = text.bytes().take(LONGEST_TAG).inspect(|_| read += 1).map(|byte| byte.to_ascii_lowercase());
    let plain = Markup::patterns().longest_of(ascii);
    if text.as_bytes()[..read].is_ascii() {
        return plain;
    }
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
