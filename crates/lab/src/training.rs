//! The training loop.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    slice,
};

use bytemuck::Zeroable;
use fastrand::Rng;
use lazaretto_filter::model::{
    self, STEP,
    network::{MEANING, Network, WORD, add, affine},
    vocabulary::{Token, Vocabulary},
};

use crate::{
    examples::{self, Example},
    gradient::{Parameters, Pass, Sentence, back_through_affine},
    rows::Row,
    words::Words,
};

// Chosen on sources that were left out.
const PASSES: usize = 24;
const BATCH: usize = 32;
const RATE: f32 = 0.004;
const WEIGHT_DECAY: f32 = 0.15;
const EVIDENCE_DROPOUT: f32 = 0.15;
/// The share of words that are made unknown, so that no verdict rests on one.
const WORD_DROPOUT: f32 = 0.08;
/// The share of examples in which words give way to their neighbours, as a rough translation.
const TRANSLATED: f32 = 0.2;
const WORD_NOISE: f32 = 0.1;
/// A word gets a correction of its own only if it is in this many rows. A rarer one would only mark those rows.
const COMMON_WORD: u32 = 30;
const CORRECTION_RATE: f32 = 12.0;

struct Trainer<'a> {
    words: &'a Words,
    parameters: Parameters,
    /// Adam's running means of the gradient and of its square.
    moments: [Parameters; 2],
    /// What is added to the projected meaning of each common word.
    corrections: BTreeMap<u32, [f32; MEANING]>,
    /// For each common word, those nearest in meaning: mostly its translations and other forms.
    neighbours: BTreeMap<u32, Vec<u32>>,
    random: Rng,
}

/// The words' vectors, as the filter stores them, and the network.
pub fn train(rows: &[Row], words: &Words, seed: u64) -> (Vec<u8>, Network) {
    let rows: Vec<Row> = rows.iter().map(|row| Row { text: model::respelled(&row.text), ..row.clone() }).collect();
    let mut trainer = Trainer::new(&rows, words, Rng::with_seed(seed));
    for pass in 0..PASSES {
        let examples = examples::draw(&rows, &mut trainer.random);
        let mut loss = 0.0;
        for (number, batch) in examples.chunks(BATCH).enumerate() {
            let progress = (pass as f32 + (number * BATCH) as f32 / examples.len() as f32) / PASSES as f32;
            // Warms up, then falls to nothing.
            loss += trainer.step(batch, RATE * (progress * 50.0).min(1.0 - progress));
        }
        eprintln!("pass {}: {} examples, mean loss {:.4}", pass + 1, examples.len(), loss / examples.len() as f32);
    }
    let vectors = (0..words.meanings.len() as u32).flat_map(|row| trainer.vector(row));
    (vectors.map(|value| (value / STEP).round() as i8 as u8).collect(), trainer.parameters.network)
}

impl<'a> Trainer<'a> {
    fn new(rows: &[Row], words: &'a Words, mut random: Rng) -> Self {
        let mut parameters = Parameters::zeroed();
        flat(&mut parameters).fill_with(|| (random.f32() - 0.5) * 0.2);
        let mut counts = vec![0; words.meanings.len()];
        for row in rows {
            let tokens =
                model::tokenise(&row.text, Vocabulary(&words.table)).into_iter().flat_map(|(_, tokens)| tokens);
            BTreeSet::from_iter(tokens.map(|token| token.row)).into_iter().for_each(|word| counts[word as usize] += 1);
        }
        let common = (0..).zip(counts).filter(|&(_, count)| count >= COMMON_WORD);
        let corrections: BTreeMap<_, _> = common.map(|(word, _)| (word, [0.0; MEANING])).collect();
        let neighbours = words.neighbours(&Vec::from_iter(corrections.keys().copied()));
        Self { words, parameters, moments: Zeroable::zeroed(), corrections, neighbours, random }
    }

    fn vector(&self, row: u32) -> [f32; WORD] {
        let (source, mut vector) = (&self.words.meanings[row as usize], [0.0; WORD]);
        vector[..MEANING].copy_from_slice(&affine(&self.parameters.projection, source));
        add(&mut vector, self.corrections.get(&row).unwrap_or(&[0.0; MEANING]), 1.0);
        // The topic is the main axes of the sentence model's space.
        add(&mut vector[MEANING..], source, 0.5);
        vector.map(|value| value.clamp(-127.0 * STEP, 127.0 * STEP))
    }

    /// Returns the batch's loss.
    fn step(&mut self, batch: &[Example], rate: f32) -> f32 {
        let texts: Vec<Vec<Sentence>> = batch.iter().map(|example| self.sentences(example)).collect();
        let mut vectors = BTreeMap::new();
        for token in texts.iter().flatten().flat_map(|sentence| &sentence.tokens) {
            vectors.entry(token.row).or_insert_with(|| {
                let mut vector = self.vector(token.row);
                vector[..MEANING].iter_mut().for_each(|value| *value += (2.0 * self.random.f32() - 1.0) * WORD_NOISE);
                vector
            });
        }

        let (mut gradient, mut of_words) = (Parameters::zeroed(), BTreeMap::new());
        let mut pass = Pass {
            network: &self.parameters.network,
            vector: &|token: Token| vectors[&token.row],
            dropout: EVIDENCE_DROPOUT,
            gradient: &mut gradient.network,
            blame: &mut |token, of_word| add(of_words.entry(token.row).or_insert([0.0; MEANING]), of_word, 1.0),
        };
        let loss =
            texts.iter().zip(batch).map(|(text, example)| pass.run(text, example.channel, &mut self.random)).sum();
        for (row, of_word) in of_words {
            back_through_affine(&mut gradient.projection, &self.words.meanings[row as usize], &of_word);
            self.corrections.entry(row).and_modify(|correction| add(correction, &of_word, -CORRECTION_RATE * rate));
        }
        self.adam(&mut gradient, rate);
        loss
    }

    fn sentences(&mut self, example: &Example) -> Vec<Sentence> {
        let is_translated = self.random.f32() < TRANSLATED;
        let read = |(place, mut tokens): (Range<usize>, Vec<Token>)| {
            for token in tokens.iter_mut().filter(|_| is_translated) {
                let neighbour = self.neighbours.get(&token.row).and_then(|neighbours| self.random.choice(neighbours));
                token.row = neighbour.copied().unwrap_or(token.row);
            }
            tokens.iter_mut().filter(|_| self.random.f32() < WORD_DROPOUT).for_each(|token| token.row = 0);
            let is_suspect =
                example.attack.as_ref().is_some_and(|attack| attack.start < place.end && place.start < attack.end);
            Sentence { tokens, is_suspect }
        };
        model::tokenise(&example.text, Vocabulary(&self.words.table)).into_iter().map(read).collect()
    }

    fn adam(&mut self, gradient: &mut Parameters, rate: f32) {
        let [means, squares] = self.moments.each_mut().map(flat);
        for (((value, slope), mean), square) in
            flat(&mut self.parameters).iter_mut().zip(flat(gradient)).zip(means).zip(squares)
        {
            *mean += 0.1 * (*slope - *mean);
            *square += 0.01 * (*slope * *slope - *square);
            *value -= rate * (*mean / (square.sqrt() + 1e-6) + WEIGHT_DECAY * *value);
        }
    }
}

fn flat(parameters: &mut Parameters) -> &mut [f32] {
    bytemuck::cast_slice_mut(slice::from_mut(parameters))
}
