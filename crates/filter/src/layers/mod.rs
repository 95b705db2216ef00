//! Peels the disguises off a text, shows each layer to a detector, and traces its hits back to the original.
//!
//! Layers are only ever scanned, never shown. All of them draw on one budget.

pub(crate) mod blobs;
mod respell;
mod split;

use std::ops::Range;

use crate::{
    bytes::{self, is_space},
    edits,
    finding::{Hit, Hits},
    hashing::rot13,
    patterns::Turned,
};
use blobs::Radix;

/// A long text is taken a slab at a time, which keeps its copies small and in the cache.
const SLAB: usize = 256 * 1024;
/// What a slab sees of its neighbours: more than a certificate or a private key takes.
const MARGIN: usize = 8 * 1024;
/// How much around a reversed or rotated word is read the same way: a 24-word phrase fits.
const TURNED_CONTEXT: usize = 320;
const MAX_DEPTH: usize = 12;

/// One reading of a text or of a part of it.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub text: &'a str,
    pub peeled: Peeled,
}

/// The disguises that came off on the way to a layer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Peeled {
    depth: usize,
    /// Base64, base32 or hex.
    pub decoded: bool,
    pub reversed: bool,
    pub rotated: bool,
    /// Evenly spaced separators were taken out.
    pub rejoined: bool,
    /// All white space was taken out, so ordinary words run together here.
    pub squeezed: bool,
}

/// The text has more layers or findings than its size pays for. What was not read cannot be trusted.
#[derive(Debug)]
pub(crate) struct Exhausted;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Disguise {
    /// Escapes, invisible characters, and other forms of ASCII letters.
    Respelled,
    Encoded(Radix),
    /// A separator at `first`, and again every `period` bytes.
    Spaced {
        first: usize,
        period: usize,
    },
    Wrapped,
    Scattered,
    Reversed,
    Rot13,
}

struct Search<'a> {
    detect: &'a mut dyn FnMut(Layer, &mut Hits),
    hits: Hits,
    /// Bytes of layers that may still be made, which bounds time.
    work: usize,
    /// Bytes of layers that may exist at once, which bounds memory.
    room: usize,
}

/// Runs `detect` on every layer of `text`.
pub(crate) fn search(text: &str, detect: &mut dyn FnMut(Layer, &mut Hits)) -> Result<Vec<Hit>, Exhausted> {
    let mut search =
        Search { detect, hits: Hits::default(), work: 4 * SLAB + 12 * text.len(), room: 8 * SLAB + 2 * text.len() };
    let mut start = 0;
    while start < text.len() {
        let end = break_after(text, start + SLAB);
        let seen = break_before(text, start.saturating_sub(MARGIN))..break_after(text, end + MARGIN);
        let known = search.hits.list.len();
        search.walk(Layer { text: &text[seen.clone()], peeled: Peeled::default() })?;
        let mut fresh = search.hits.list.split_off(known);
        shift(&mut fresh, seen.start);
        search.hits.list.extend(fresh.into_iter().filter(|hit| hit.range.start < end && hit.range.end > start));
        start = end;
    }
    Ok(search.hits.list)
}

impl Search<'_> {
    fn walk(&mut self, layer: Layer) -> Result<(), Exhausted> {
        // The respelled text holds all that the original does, so it is read in its place.
        if self.descend(layer, 0..layer.text.len(), Disguise::Respelled)? {
            return Ok(());
        }
        (self.detect)(layer, &mut self.hits);
        if self.hits.overflowed {
            return Err(Exhausted);
        }

        let text = layer.text.as_bytes();
        for (range, radix) in blobs::find(text) {
            self.descend(layer, range, Disguise::Encoded(radix))?;
        }
        if layer.peeled.squeezed {
            return Ok(());
        }
        if !layer.peeled.rejoined {
            for (range, disguise) in split::find(text) {
                self.descend(layer, range, disguise)?;
            }
        }
        for (range, disguise) in turned(layer) {
            self.descend(layer, range, disguise)?;
        }
        Ok(())
    }

    /// Walks what `range` of a layer says under `disguise`. False if that is nothing new.
    fn descend(&mut self, layer: Layer, range: Range<usize>, disguise: Disguise) -> Result<bool, Exhausted> {
        let range = layer.text.floor_char_boundary(range.start)..layer.text.ceil_char_boundary(range.end);
        let source = &layer.text[range.clone()];
        let Some(revealed) = disguise.reveal(source) else { return Ok(false) };
        let peeled = layer.peeled.and(disguise).ok_or(Exhausted)?;
        self.work = self.work.checked_sub(source.len().max(bytes::BLOCK)).ok_or(Exhausted)?;
        self.room = self.room.checked_sub(revealed.len()).ok_or(Exhausted)?;

        let known = self.hits.list.len();
        self.walk(Layer { text: &revealed, peeled })?;
        self.room += revealed.len();
        disguise.trace(source, &mut self.hits.list[known..]);
        shift(&mut self.hits.list[known..], range.start);
        Ok(true)
    }
}

impl Disguise {
    fn reveal(self, source: &str) -> Option<String> {
        match self {
            Self::Encoded(radix) => Some(radix.decode_text(source.as_bytes())),
            Self::Reversed => Some(source.chars().rev().collect()),
            Self::Rot13 => String::from_utf8(source.bytes().map(rot13).collect()).ok(),
            _ => edits::apply(source, |sink| self.edit(source, sink)),
        }
    }

    fn trace(self, source: &str, hits: &mut [Hit]) {
        let length = source.len();
        match self {
            // Part of an encoded run can give away its neighbours' bits, so a hit covers all of it.
            Self::Encoded(_) => hits.iter_mut().for_each(|hit| hit.range = 0..length),
            Self::Reversed => {
                hits.iter_mut().for_each(|hit| hit.range = length - hit.range.end..length - hit.range.start)
            }
            _ => edits::trace(hits, |sink| self.edit(source, sink)),
        }
    }

    fn edit(self, source: &str, sink: edits::Sink) {
        match self {
            Self::Respelled => respell::edit(source, sink),
            Self::Spaced { first, period } => split::drop_separators(source, first, period, sink),
            Self::Wrapped | Self::Scattered => split::drop_white_space(source, sink),
            Self::Encoded(_) | Self::Reversed | Self::Rot13 => {}
        }
    }
}

impl Peeled {
    /// Whether the text was put beyond a person's reading.
    pub fn scrambled(self) -> bool {
        self.decoded || self.reversed || self.rotated
    }

    fn and(self, disguise: Disguise) -> Option<Self> {
        let mut next = Self { depth: self.depth + 1, ..self };
        match disguise {
            Disguise::Respelled => {}
            // Decoded text is a new text, which can wear any disguise again.
            Disguise::Encoded(_) => next = Self { depth: next.depth, decoded: true, ..Self::default() },
            Disguise::Spaced { .. } | Disguise::Wrapped => next.rejoined = true,
            Disguise::Scattered => next.squeezed = true,
            Disguise::Reversed => next.reversed = true,
            Disguise::Rot13 => next.rotated = true,
        }
        (next.depth <= MAX_DEPTH).then_some(next)
    }
}

/// The stretches around words that are backwards or in rot13.
fn turned(Layer { text, peeled }: Layer) -> Vec<(Range<usize>, Disguise)> {
    let mut stretches: Vec<(Range<usize>, Disguise)> = Vec::new();
    for (cue, word) in Turned::patterns().find(text.as_bytes()) {
        let disguise = match cue {
            Turned::Reversed if !peeled.reversed => Disguise::Reversed,
            Turned::Rot13 if !peeled.rotated => Disguise::Rot13,
            _ => continue,
        };
        let range = word.start.saturating_sub(TURNED_CONTEXT)..text.len().min(word.end + TURNED_CONTEXT);
        match stretches.iter_mut().rev().take(2).find(|(last, kind)| *kind == disguise && last.end >= range.start) {
            Some((last, _)) => last.end = range.end,
            None => stretches.push((range, disguise)),
        }
    }
    stretches
}

fn shift(hits: &mut [Hit], by: usize) {
    hits.iter_mut().for_each(|hit| hit.range = hit.range.start + by..hit.range.end + by);
}

fn is_break(byte: u8) -> bool {
    is_space(byte) | (byte == b'"')
}

fn break_after(text: &str, at: usize) -> usize {
    bytes::find(text.as_bytes(), at, is_break).unwrap_or(text.len())
}

fn break_before(text: &str, at: usize) -> usize {
    text.as_bytes()[..at].iter().rposition(|&byte| is_break(byte)).unwrap_or(0)
}
