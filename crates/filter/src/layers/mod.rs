//! Peels the disguises off a text, shows each layer to a detector, and traces its hits back to the original.
//!
//! Layers are only ever scanned, never shown. All of them draw on one budget.

pub(crate) mod blobs;
mod respell;
mod split;

use std::ops::Range;

use crate::{
    bytes::is_space,
    clean::{invisible, markup},
    edits,
    finding::{Hit, Hits},
    hashing::rot13,
    lanes,
    patterns::Hint,
    survey::{BLOCK, Survey},
};
use blobs::Radix;

/// A long text is taken a slab at a time, which keeps its copies small and in the cache.
const SLAB: usize = 256 * 1024;
/// What a slab sees of its neighbours: more than a certificate or a private key takes.
const MARGIN: usize = 8 * 1024;
/// How much on each side of a hint is read in its light: a 24-word phrase fits.
const AROUND_HINT: usize = 320;
const MAX_DEPTH: usize = 12;

/// One reading of a text or of a part of it.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub text: &'a str,
    pub peeled: Peeled,
    /// The text that this one is a respelling of.
    respelled_from: Option<&'a str>,
}

/// The disguises that came off on the way to a layer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Peeled {
    depth: usize,
    /// Base64, base32 or hex.
    pub decoded: bool,
    pub reversed: bool,
    pub rotated: bool,
    /// Separators were taken out.
    pub rejoined: bool,
    /// Short lines were joined, which may only have been a list.
    pub unchopped: bool,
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
    /// What cleaning takes out, since the text on either side of it is then read as one.
    Invisible,
    Markup,
    Encoded(Radix),
    /// A separator at `first`, and again every `period` bytes.
    Spaced {
        first: usize,
        period: usize,
    },
    Wrapped,
    Chopped,
    Scattered,
    Reversed,
    Rot13,
}

/// A stretch of a layer, and what it may be wearing.
type Disguised = (Range<usize>, Disguise);

struct Search<'a> {
    detect: &'a mut dyn FnMut(Layer, &Survey, &mut Hits),
    hits: Hits,
    /// Bytes of layers that may still be made, which bounds time.
    work: usize,
    /// Bytes of layers that may exist at once, which bounds memory.
    room: usize,
}

/// Runs `detect` on every layer of `text`.
pub(crate) fn search(text: &str, detect: &mut dyn FnMut(Layer, &Survey, &mut Hits)) -> Result<Vec<Hit>, Exhausted> {
    let mut search =
        Search { detect, hits: Hits::default(), work: 4 * SLAB + 12 * text.len(), room: 8 * SLAB + 2 * text.len() };
    let mut start = 0;
    while start < text.len() {
        let end = break_after(text, start + SLAB);
        let seen = break_before(text, start.saturating_sub(MARGIN))..break_after(text, end + MARGIN);
        let known = search.hits.list.len();
        search.walk(Layer { text: &text[seen.clone()], peeled: Peeled::default(), respelled_from: None })?;
        let mut fresh = search.hits.list.split_off(known);
        shift(&mut fresh, seen.start);
        search.hits.list.extend(fresh.into_iter().filter(|hit| hit.range.start < end && hit.range.end > start));
        start = end;
    }
    Ok(search.hits.list)
}

/// The first layer that a detector is shown.
pub(crate) fn respelled(text: &str) -> String {
    let layers = std::iter::successors(Some(text.to_owned()), |text| Disguise::Respelled.reveal(text));
    layers.take(MAX_DEPTH).last().unwrap_or_default()
}

impl Search<'_> {
    fn walk(&mut self, layer: Layer) -> Result<(), Exhausted> {
        // Respelling keeps what an escape sequence or a tag character says, and cleaning does not.
        if layer.peeled.depth == 0 && invisible::may_hold_text(layer.text.as_bytes()) {
            self.descend(layer, 0..layer.text.len(), Disguise::Invisible)?;
        }
        // The respelled text holds all that the original does, so it is read in its place.
        if self.descend(layer, 0..layer.text.len(), Disguise::Respelled)? {
            return Ok(());
        }
        let survey = Survey::of(layer.text.as_bytes());
        (self.detect)(layer, &survey, &mut self.hits);
        if self.hits.overflowed {
            return Err(Exhausted);
        }
        // The survey is as large as its layer, so it goes before the next is made.
        disguised(layer, survey)
            .into_iter()
            .try_for_each(|(range, disguise)| self.descend(layer, range, disguise).map(drop))
    }

    /// Walks what `range` of a layer says under `disguise`. False if that is nothing new.
    fn descend(&mut self, layer: Layer, range: Range<usize>, disguise: Disguise) -> Result<bool, Exhausted> {
        let range = layer.text.floor_char_boundary(range.start)..layer.text.ceil_char_boundary(range.end);
        let source = &layer.text[range.clone()];
        let Some(revealed) = disguise.reveal(source) else { return Ok(false) };
        let peeled = layer.peeled.and(disguise).ok_or(Exhausted)?;
        self.work = self.work.checked_sub(source.len().max(BLOCK)).ok_or(Exhausted)?;
        self.room = self.room.checked_sub(revealed.len()).ok_or(Exhausted)?;

        let known = self.hits.list.len();
        self.walk(Layer {
            text: &revealed,
            peeled,
            respelled_from: (disguise == Disguise::Respelled).then_some(source),
        })?;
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
        if self == Self::Scattered {
            hits.iter_mut().for_each(|hit| {
                hit.range.end = hit.range.start + split::length_before_prose(&source.as_bytes()[hit.range.clone()])
            });
        }
    }

    fn edit(self, source: &str, sink: edits::Sink) {
        match self {
            Self::Respelled => respell::edit(source, sink),
            Self::Spaced { first, period } => split::drop_separators(source, first, period, sink),
            Self::Invisible => invisible::edit(source, &mut Hits::default(), sink),
            Self::Markup => markup::edit(source, sink),
            Self::Wrapped => split::drop_line_ends(source, sink),
            Self::Scattered => split::drop_runs(source, is_space, sink),
            Self::Chopped => split::drop_runs(source, split::is_line_break, sink),
            Self::Encoded(_) | Self::Reversed | Self::Rot13 => {}
        }
    }
}

impl Layer<'_> {
    /// Where letters had been written as escapes, look-alikes or other forms of themselves. In order.
    pub fn masked_stretches(&self) -> Vec<Range<usize>> {
        self.respelled_from.map(respell::masked_stretches).unwrap_or_default()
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
            Disguise::Invisible | Disguise::Markup | Disguise::Spaced { .. } | Disguise::Wrapped => {
                next.rejoined = true
            }
            Disguise::Chopped => (next.rejoined, next.unchopped) = (true, true),
            Disguise::Scattered => next.squeezed = true,
            Disguise::Reversed => next.reversed = true,
            Disguise::Rot13 => next.rotated = true,
        }
        (next.depth <= MAX_DEPTH).then_some(next)
    }
}

fn disguised(layer: Layer, survey: Survey) -> Vec<Disguised> {
    let (text, peeled, mut found) = (layer.text.as_bytes(), layer.peeled, Vec::new());
    blobs::find(text, &survey.words, !peeled.reversed && !peeled.squeezed, &mut found);
    if !peeled.squeezed {
        if !peeled.rejoined {
            split::find(text, &survey, &mut found);
        }
        found.append(&mut hinted(layer, &survey));
    }
    found
}

/// The stretches around what gives a disguise away, such as a word that is backwards.
fn hinted(Layer { text, peeled, .. }: Layer, survey: &Survey) -> Vec<Disguised> {
    let words =
        Hint::patterns().find_at(text.as_bytes(), survey.places(|block| block.hints)).filter_map(|(hint, word)| {
            match hint {
                Hint::Reversed if !peeled.reversed => Some((word, Disguise::Reversed)),
                Hint::Rot13 if !peeled.rotated => Some((word, Disguise::Rot13)),
                Hint::QuietKey => Some((word, Disguise::Scattered)),
                _ => None,
            }
        });
    let mut stretches: Vec<Disguised> = Vec::new();
    for (place, disguise) in words.chain(markup::find(text).map(|(_, tag)| (tag, Disguise::Markup))) {
        let range = place.start.saturating_sub(AROUND_HINT)..text.len().min(place.end + AROUND_HINT);
        match stretches.iter_mut().rev().take(3).find(|(last, kind)| *kind == disguise && last.end >= range.start) {
            Some((last, _)) => last.end = range.end,
            None => stretches.push((range, disguise)),
        }
    }
    stretches
}

fn shift(hits: &mut [Hit], by: usize) {
    hits.iter_mut().for_each(|hit| hit.range = hit.range.start + by..hit.range.end + by);
}

fn break_after(text: &str, at: usize) -> usize {
    lanes::find(text.as_bytes(), at, |bytes| bytes.is_space() | bytes.is(b'"')).unwrap_or(text.len())
}

fn break_before(text: &str, at: usize) -> usize {
    text.as_bytes()[..at].iter().rposition(|&byte| is_space(byte) || byte == b'"').unwrap_or(0)
}
