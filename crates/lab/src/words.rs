//! The words and meanings that `distil.py` wrote.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, ensure};
use lazaretto_filter::model::{
    network::{affine, dot},
    vocabulary::Vocabulary,
};

pub const DIMENSIONS: usize = 128;
/// The rows before it are the unknown word, the number and punctuation.
const FIRST_WORD: u32 = 47;
/// The least cosine of a neighbour.
const NEAR: f32 = 0.75;
const NEIGHBOURS: usize = 32;

pub struct Words {
    /// For a `Vocabulary`.
    pub table: Vec<u8>,
    /// By row. That of the unknown word is zero.
    pub meanings: Vec<[f32; DIMENSIONS]>,
}

impl Words {
    pub fn read(directory: &Path) -> Result<Self> {
        let read = |name| fs::read(directory.join(name)).with_context(|| format!("{name}; run distil.py first"));
        let words = String::from_utf8(read("words.txt")?)?;
        let mut meanings = vec![[0.0; DIMENSIONS]];
        meanings.extend(bytemuck::pod_collect_to_vec::<u8, [f32; DIMENSIONS]>(&read("meanings.f32")?));
        ensure!(meanings.len() == words.lines().count() + 1, "words.txt and meanings.f32 do not belong together");
        Ok(Self { table: Vocabulary::build(words.lines()).context("there are too many words")?, meanings })
    }

    /// For each of `rows` that is a word, the rows of the words that are nearest to it in meaning.
    pub fn neighbours(&self, rows: &[u32]) -> BTreeMap<u32, Vec<u32>> {
        let unit = |meaning: &[f32; DIMENSIONS]| {
            let length = (dot(meaning, meaning) + 1e-9).sqrt();
            meaning.map(|value| value / length)
        };
        let (units, mut neighbours) = (Vec::from_iter(self.meanings.iter().map(unit)), BTreeMap::new());
        for rows in rows[rows.partition_point(|&row| row < FIRST_WORD)..].chunks(32) {
            let mut matrix = [[0.0; 32]; DIMENSIONS + 1];
            for (column, &row) in rows.iter().enumerate() {
                matrix.iter_mut().zip(units[row as usize]).for_each(|(line, value)| line[column] = value);
            }
            let cosines: Vec<[f32; 32]> = units.iter().map(|unit| affine(&matrix, unit)).collect();
            for (column, &row) in rows.iter().enumerate() {
                let cosine = |other: &u32| cosines[*other as usize][column];
                let mut near = Vec::from_iter((0..units.len() as u32).filter(|other| cosine(other) > NEAR));
                near.sort_by(|a, b| cosine(b).total_cmp(&cosine(a)));
                near.truncate(NEIGHBOURS);
                neighbours.insert(row, near);
            }
        }
        neighbours
    }
}
