//! The loss on one example, and its gradient through the filter's own forward pass.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use lazaretto_filter::{
    Channel,
    model::{
        network::{self, *},
        vocabulary::Token,
    },
};

use crate::words::DIMENSIONS;

/// A text's log-odds are a soft maximum of its sentences'. The higher this is, the nearer to the true maximum.
const SHARPNESS: f32 = 2.0;
/// A sentence with less gradient than this is not worth the backward pass.
const NEGLIGIBLE: f32 = 1e-3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Parameters {
    /// From the sentence model's meaning of a word to ours. It carries what is learned to words never seen.
    pub projection: [[f32; MEANING]; DIMENSIONS + 1],
    pub network: Network,
}

pub struct Sentence {
    pub tokens: Vec<Token>,
    /// It lies in the part of the text that holds the attack.
    pub is_suspect: bool,
}

/// What the backward pass needs of a sentence's forward pass.
struct Trace {
    meanings: Vec<[f32; MEANING]>,
    /// Where each kind of phrase was strongest.
    peaks: [usize; PHRASES],
}

/// The gradient with respect to a `Gist`.
#[derive(Clone)]
struct GistGradient {
    phrases: [f32; PHRASES],
    sum: [f32; MEANING],
}

pub struct Pass<'a> {
    pub network: &'a Network,
    pub vector: &'a dyn Fn(Token) -> [f32; WORD],
    /// The share of the evidence that is hidden from the network.
    pub dropout: f32,
    pub gradient: &'a mut Network,
    /// Takes the gradient with respect to one word's meaning.
    pub blame: &'a mut dyn FnMut(Token, &[f32; MEANING]),
}

impl Pass<'_> {
    /// Adds to the gradients, and returns the loss.
    pub fn run(&mut self, sentences: &[Sentence], channel: Channel, random: &mut Rng) -> f32 {
        let (gists, traces): (Vec<Gist>, Vec<Trace>) = sentences.iter().map(|sentence| self.trace(sentence)).unzip();
        let keep = |index| {
            if index < CIRCUMSTANCES { f32::from(random.f32() >= self.dropout) / (1.0 - self.dropout) } else { 1.0 }
        };
        let kept: [f32; EVIDENCE] = std::array::from_fn(keep);
        let judge = |index| {
            let mut evidence = network::evidence(&gists, index, channel);
            evidence.iter_mut().zip(kept).for_each(|(value, kept)| *value *= kept);
            (evidence, self.network.hidden(&evidence))
        };
        let judged: Vec<_> = (0..gists.len()).map(judge).collect();
        let log_odds: Vec<f32> = judged.iter().map(|(_, hidden)| self.network.log_odds(hidden, channel)).collect();
        let (loss, slopes) = loss(sentences, &log_odds);

        let mut of_gists = vec![GistGradient { phrases: [0.0; PHRASES], sum: [0.0; MEANING] }; gists.len()];
        for (index, slope) in slopes.into_iter().enumerate().filter(|(_, slope)| slope.abs() > NEGLIGIBLE) {
            let (evidence, hidden) = &judged[index];
            let mut of_evidence = self.back_through_judgement(evidence, hidden, channel, slope);
            of_evidence.iter_mut().zip(kept).for_each(|(value, kept)| *value *= kept);
            back_through_evidence(&gists, index, &of_evidence, &mut of_gists);
        }
        for (index, of_gist) in of_gists.iter().enumerate().filter(|(_, of_gist)| of_gist.phrases != [0.0; PHRASES]) {
            self.back_through_gist(&sentences[index].tokens, &gists[index], &traces[index], of_gist);
        }
        loss
    }

    fn trace(&self, sentence: &Sentence) -> (Gist, Trace) {
        let (mut meanings, mut peaks, mut heights) = (Vec::new(), [0; PHRASES], [0.0; PHRASES]);
        let gist = self.network.gist(&sentence.tokens, self.vector, &mut meanings, |place, phrase| {
            for kind in 0..PHRASES {
                if phrase[kind] > heights[kind] {
                    (heights[kind], peaks[kind]) = (phrase[kind], place);
                }
            }
        });
        (gist, Trace { meanings, peaks })
    }

    fn back_through_judgement(
        &mut self,
        evidence: &[f32; EVIDENCE],
        hidden: &[f32; HIDDEN],
        channel: Channel,
        slope: f32,
    ) -> [f32; EVIDENCE] {
        let channel = usize::from(channel == Channel::Content);
        add(&mut self.gradient.verdicts[channel], hidden, slope);
        self.gradient.verdicts[channel][HIDDEN] += slope;
        let of_hidden: [f32; HIDDEN] =
            std::array::from_fn(
                |unit| if hidden[unit] > 0.0 { slope * self.network.verdicts[channel][unit] } else { 0.0 },
            );
        back_through_affine(&mut self.gradient.hidden, evidence, &of_hidden);
        std::array::from_fn(|index| dot(&self.network.hidden[index], &of_hidden))
    }

    fn back_through_gist(&mut self, tokens: &[Token], gist: &Gist, trace: &Trace, of_gist: &GistGradient) {
        let mut of_meanings = vec![[0.0; MEANING]; trace.meanings.len()];
        for kind in (0..PHRASES).filter(|&kind| gist.phrases[kind] > 0.0) {
            let (place, slope) = (trace.peaks[kind], of_gist.phrases[kind]);
            let words = trace.meanings[place..place + SPAN].as_flattened();
            for (index, of_word) in of_meanings[place..place + SPAN].as_flattened_mut().iter_mut().enumerate() {
                self.gradient.phrases[index][kind] += slope * words[index];
                *of_word += slope * self.network.phrases[index][kind];
            }
            self.gradient.phrases[SPAN * MEANING][kind] += slope;
        }
        for (place, of_meaning) in of_meanings.iter_mut().enumerate() {
            let Some(&token) = place.checked_sub(SPAN / 2).and_then(|place| tokens.get(place)) else {
                add(&mut self.gradient.edges[usize::from(place >= SPAN / 2)], of_meaning, 1.0);
                continue;
            };
            add(&mut self.gradient.cases[token.case as usize], of_meaning, 1.0);
            add(of_meaning, &of_gist.sum, 1.0);
            (self.blame)(token, of_meaning);
        }
    }
}

/// Adds the gradient of a matrix whose last row is its bias.
pub fn back_through_affine<const OUT: usize>(gradient: &mut [[f32; OUT]], input: &[f32], of_output: &[f32; OUT]) {
    gradient.iter_mut().zip(input.iter().chain(&[1.0])).for_each(|(row, &value)| add(row, of_output, value));
}

fn back_through_evidence(gists: &[Gist], index: usize, of_evidence: &[f32; EVIDENCE], of_gists: &mut [GistGradient]) {
    add(&mut of_gists[index].phrases, &of_evidence[OWN_PHRASES..], 1.0);
    add(&mut of_gists[index].sum, &of_evidence[OWN_MEANING..], gists[index].share());
    for kind in 0..PHRASES {
        let height = |other: &usize| gists[*other].phrases[kind];
        if let Some(higher) = around(gists, index, 1).max_by(|a, b| height(a).total_cmp(&height(b))) {
            of_gists[higher].phrases[kind] += of_evidence[ADJACENT_PHRASES + kind];
        }
    }
    let count = around(gists, index, REACH).count();
    for other in around(gists, index, REACH) {
        add(&mut of_gists[other].phrases, &of_evidence[SURROUNDING_PHRASES..], 1.0 / count as f32);
    }
}

/// Some suspect sentence should be high, and all the others low. Returns the loss, and its slope at each sentence.
fn loss(sentences: &[Sentence], log_odds: &[f32]) -> (f32, Vec<f32>) {
    let (mut loss, mut slopes) = (0.0, vec![0.0; sentences.len()]);
    for (is_suspect, sign) in [(true, -1.0), (false, 1.0)] {
        let group = || (0..sentences.len()).filter(|&index| sentences[index].is_suspect == is_suspect);
        let Some(top) = group().map(|index| log_odds[index]).reduce(f32::max) else { continue };
        let weight = |index: usize| (SHARPNESS * (log_odds[index] - top)).exp();
        let total: f32 = group().map(weight).sum();
        let error = sign * (top + total.ln() / SHARPNESS);
        loss += error.max(0.0) + (-error.abs()).exp().ln_1p();
        group().for_each(|index| slopes[index] = sign * weight(index) / total / (1.0 + (-error).exp()));
    }
    (loss, slopes)
}

#[cfg(test)]
mod tests {
    use lazaretto_filter::model::Case;

    use super::*;

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let mut random = Rng::with_seed(1);
        let mut network = Network::zeroed();
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut network)).fill_with(|| (random.f32() - 0.5) * 0.4);
        let sentence = |number: u32| Sentence {
            tokens: (0..5).map(|word| Token { row: number * 5 + word, case: Case::Lower }).collect(),
            is_suspect: number == 1,
        };
        let run = |network: &Network, gradient: &mut Network| {
            let vector =
                &|token: Token| std::array::from_fn(|index| ((token.row * 97 + 1) as f32 * index as f32).sin());
            let mut pass = Pass { network, vector, dropout: 0.0, gradient, blame: &mut |_, _| () };
            pass.run(&[0, 1, 2].map(sentence), Channel::Content, &mut Rng::with_seed(1))
        };
        let mut gradient = Network::zeroed();
        run(&network, &mut gradient);

        // Along the gradient, the loss changes by its squared length.
        let flat: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&gradient));
        let loss_at = |step: f32| {
            let mut moved = network;
            add(bytemuck::cast_slice_mut(std::slice::from_mut(&mut moved)), flat, step);
            run(&moved, &mut Network::zeroed())
        };
        let slope = (loss_at(1e-4) - loss_at(-1e-4)) / 2e-4;
        assert!((slope / dot(flat, flat) - 1.0).abs() < 0.02, "{slope} against {}", dot(flat, flat));
    }
}
