//! The learned detector: a word table distilled from a multilingual sentence model, under a small network.
//!
//! It gives each sentence the log-odds of being an attack, in the light of the sentences around it. This module is
//! public so that `lazaretto-lab` trains on exactly what the filter computes. `docs/detection.md` has the design.

pub mod network;
pub mod vocabulary;

use std::ops::Range;

use network::{Gist, Network, REACH, WORD};
use vocabulary::{Token, Vocabulary};
use wide::{f32x8, i16x8, i16x16, i32x8};

pub use crate::sentences::Case;

use crate::{
    Channel,
    sentences::{self, Sentence},
};

/// A word's vector is stored in steps of this size.
pub const STEP: f32 = 1.0 / 32.0;

/// Sentences that are judged in one go. With those in reach, it bounds memory.
const BATCH: usize = 128;

static NETWORK: Network = bytemuck::must_cast(*include_bytes!("../../model/network.bin"));

#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub vocabulary: Vocabulary<'a>,
    /// `WORD` signed bytes for each row of the vocabulary.
    pub vectors: &'a [u8],
    pub network: &'a Network,
}

/// Takes the sentences of one text in order, and judges each once those after it are in.
pub(crate) struct Reader<'a> {
    model: Model<'a>,
    channel: Channel,
    tokens: Vec<Token>,
    vectors: Vec<[f32; network::MEANING]>,
    gists: Vec<Gist>,
    /// The places of the last of `gists`, which have yet to be judged.
    waiting: Vec<Range<usize>>,
}

impl Model<'_> {
    pub const BUILT_IN: Model<'static> = Model {
        vocabulary: Vocabulary(include_bytes!("../../model/vocabulary.bin")),
        vectors: include_bytes!("../../model/vectors.bin"),
        network: &NETWORK,
    };

    fn vector(&self, token: Token) -> [f32; WORD] {
        let stored = self.vectors.as_chunks::<WORD>().0.get(token.row as usize).unwrap_or(&[0; WORD]);
        let mut vector = [0.0; WORD];
        for (floats, bytes) in vector.as_chunks_mut::<16>().0.iter_mut().zip(stored.as_chunks::<16>().0) {
            let halves: [i16x8; 2] = bytemuck::cast(i16x16::from_i8x16(bytemuck::cast(*bytes)));
            *floats = bytemuck::cast(halves.map(|half| f32x8::from_i32x8(i32x8::from_i16x8(half)) * STEP));
        }
        vector
    }
}

/// The tokens of each sentence of a text, which must be [`respelled`].
pub fn tokenise(text: &str, vocabulary: Vocabulary) -> Vec<(Range<usize>, Vec<Token>)> {
    let mut sentence = Sentence::default();
    let read = |range: Range<usize>| {
        let mut tokens = Vec::new();
        sentence.read(&text[range.clone()]);
        vocabulary.tokenise(&sentence, &mut tokens);
        (range, tokens)
    };
    sentences::split(text).map(read).collect()
}

/// A text as the model is shown it: without escapes, invisible characters and other forms of letters.
pub fn respelled(text: &str) -> String {
    crate::layers::respelled(text)
}

impl<'a> Reader<'a> {
    pub fn new(model: Model<'a>, channel: Channel) -> Self {
        Self { model, channel, tokens: Vec::new(), vectors: Vec::new(), gists: Vec::new(), waiting: Vec::new() }
    }

    pub fn read(&mut self, sentence: &Sentence, place: Range<usize>, report: impl FnMut(Range<usize>, f32)) {
        let model = self.model;
        model.vocabulary.tokenise(sentence, &mut self.tokens);
        self.gists.push(model.network.gist(&self.tokens, |token| model.vector(token), &mut self.vectors, |_, _| ()));
        self.waiting.push(place);
        if self.waiting.len() == BATCH + REACH {
            self.judge(BATCH, report);
            self.gists.drain(..self.gists.len() - 2 * REACH);
        }
    }

    pub fn finish(&mut self, report: impl FnMut(Range<usize>, f32)) {
        self.judge(self.waiting.len(), report);
        self.gists.clear();
    }

    fn judge(&mut self, count: usize, mut report: impl FnMut(Range<usize>, f32)) {
        let first = self.gists.len() - self.waiting.len();
        for (index, place) in (first..).zip(self.waiting.drain(..count)) {
            let network = self.model.network;
            let hidden = network.hidden(&network::evidence(&self.gists, index, self.channel));
            report(place, network.log_odds(&hidden, self.channel));
        }
    }
}
