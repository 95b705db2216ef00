//! From the words of a sentence to its gist, and from the gists around it to its log-odds of being an attack.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::vocabulary::Token;
use crate::Channel;

/// The part of a word's vector that was trained for this task.
pub const MEANING: usize = 32;
/// The part that says what the word is about, as the sentence model had it.
pub const TOPIC: usize = 16;
pub const WORD: usize = MEANING + TOPIC;
/// The words in a phrase.
pub const SPAN: usize = 3;
/// The kinds of phrase that are looked for.
pub const PHRASES: usize = 32;
/// The sentences on each side that are a sentence's surroundings.
pub const REACH: usize = 8;
pub const HIDDEN: usize = 32;

/// Where each part of the evidence about a sentence is.
pub const OWN_PHRASES: usize = 0;
pub const OWN_MEANING: usize = OWN_PHRASES + PHRASES;
pub const ADJACENT_PHRASES: usize = OWN_MEANING + MEANING;
pub const SURROUNDING_PHRASES: usize = ADJACENT_PHRASES + PHRASES;
pub const CIRCUMSTANCES: usize = SURROUNDING_PHRASES + PHRASES;
pub const EVIDENCE: usize = CIRCUMSTANCES + 6;

/// In each matrix, the last row is the bias.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Network {
    /// Added to a word's meaning, by its `Case`.
    pub cases: [[f32; MEANING]; 3],
    /// The word before a sentence, and the word after it.
    pub edges: [[f32; MEANING]; 2],
    pub phrases: [[f32; PHRASES]; SPAN * MEANING + 1],
    pub hidden: [[f32; HIDDEN]; EVIDENCE + 1],
    /// For a message, and for content.
    pub verdicts: [[f32; HIDDEN + 1]; 2],
}

/// All that is kept of a sentence.
#[derive(Clone)]
pub struct Gist {
    /// How strongly each kind of phrase occurs anywhere in it.
    pub phrases: [f32; PHRASES],
    /// The sum of its words' vectors.
    pub sum: [f32; WORD],
    pub length: usize,
}

impl Network {
    /// Leaves the meaning of each word, between the edges, in `meanings`, and shows `observe` the phrase at each.
    pub fn gist(
        &self,
        tokens: &[Token],
        vector: impl Fn(Token) -> [f32; WORD],
        meanings: &mut Vec<[f32; MEANING]>,
        mut observe: impl FnMut(usize, &[f32; PHRASES]),
    ) -> Gist {
        let mut gist = Gist { phrases: [0.0; PHRASES], sum: [0.0; WORD], length: tokens.len() };
        meanings.clear();
        meanings.extend([self.edges[0]; SPAN / 2]);
        for &token in tokens {
            let vector = vector(token);
            add(&mut gist.sum, &vector, 1.0);
            meanings.push(std::array::from_fn(|index| vector[index] + self.cases[token.case as usize][index]));
        }
        meanings.extend([self.edges[1]; SPAN / 2]);
        for (place, words) in meanings.windows(SPAN).enumerate() {
            let phrase = affine(&self.phrases, words.as_flattened());
            observe(place, &phrase);
            raise(&mut gist.phrases, &phrase);
        }
        gist
    }

    pub fn hidden(&self, evidence: &[f32; EVIDENCE]) -> [f32; HIDDEN] {
        affine(&self.hidden, evidence).map(|unit| unit.max(0.0))
    }

    pub fn log_odds(&self, hidden: &[f32; HIDDEN], channel: Channel) -> f32 {
        let weights = &self.verdicts[usize::from(channel == Channel::Content)];
        dot(weights, hidden) + weights[HIDDEN]
    }
}

/// What is known about the sentence at `index`.
pub fn evidence(gists: &[Gist], index: usize, channel: Channel) -> [f32; EVIDENCE] {
    let (own, mut evidence) = (&gists[index], [0.0; EVIDENCE]);
    evidence[OWN_PHRASES..][..PHRASES].copy_from_slice(&own.phrases);
    add(&mut evidence[OWN_MEANING..][..MEANING], &own.sum, own.share());
    for other in around(gists, index, 1) {
        raise(&mut evidence[ADJACENT_PHRASES..][..PHRASES], &gists[other].phrases);
    }
    let (count, mut topic) = (around(gists, index, REACH).count(), [0.0; TOPIC]);
    for other in around(gists, index, REACH).map(|other| &gists[other]) {
        add(&mut evidence[SURROUNDING_PHRASES..][..PHRASES], &other.phrases, 1.0 / count as f32);
        add(&mut topic, &other.sum[MEANING..], 1.0);
    }
    let own_topic = &own.sum[MEANING..];
    let relatedness = dot(own_topic, &topic) / (dot(own_topic, own_topic) * dot(&topic, &topic) + 1e-3).sqrt();
    evidence[CIRCUMSTANCES..].copy_from_slice(&[
        if channel == Channel::Content { 1.0 } else { -1.0 },
        own.share() * 2.0,
        count as f32 / REACH as f32,
        2.0 * relatedness,
        f32::from(index == 0),
        f32::from(index + 1 == gists.len()),
    ]);
    evidence
}

/// The sentences within `reach` of the one at `index`, without it.
pub fn around(gists: &[Gist], index: usize, reach: usize) -> std::iter::Chain<Range<usize>, Range<usize>> {
    (index.saturating_sub(reach)..index).chain(index + 1..gists.len().min(index + 1 + reach))
}

impl Gist {
    /// What one word counts for in the sentence's meaning.
    pub fn share(&self) -> f32 {
        1.0 / (self.length as f32 + 4.0)
    }
}

#[inline]
pub fn add(sum: &mut [f32], other: &[f32], scale: f32) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += scale * other);
}

#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `input` times a matrix whose last row is its bias. `OUT` is a multiple of 32.
#[inline]
pub fn affine<const OUT: usize>(matrix: &[[f32; OUT]], input: &[f32]) -> [f32; OUT] {
    let mut output = matrix[input.len()];
    // As many sums at a time as stay in registers.
    for (part, stored) in output.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let mut sums = *stored;
        for (row, &value) in matrix.iter().zip(input) {
            add(&mut sums, &row.as_chunks::<32>().0[part], value);
        }
        *stored = sums;
    }
    output
}

#[inline]
fn raise(peaks: &mut [f32], other: &[f32]) {
    peaks.iter_mut().zip(other).for_each(|(peak, &other)| *peak = if other > *peak { other } else { *peak });
}
