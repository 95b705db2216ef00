//! The words and meanings that `distil.py` wrote.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use lazaretto_filter::model::vocabulary::Vocabulary;

pub const DIMENSIONS: usize = 128;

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
}
