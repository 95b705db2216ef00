//! Trains the detector. The same folders and seed give the same weights.

mod examples;
mod gradient;
mod rows;
mod training;
mod words;

use std::{fs, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use lazaretto_filter::{
    evaluation::Outcome,
    model::{Model, vocabulary::Vocabulary},
    scan_with,
};

#[derive(Parser)]
struct Args {
    /// Folders of labelled JSON Lines. Rows in a folder named `planted` are instructions to hide in other rows
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// What distil.py wrote
    #[arg(long)]
    meanings: PathBuf,
    /// Where to write the weights
    #[arg(long)]
    out: Option<PathBuf>,
    /// Leave out the sources whose names begin with one of these, and print the outcome of each of their rows
    #[arg(long, value_delimiter = ',')]
    hold_out: Vec<String>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let is_held_out = |row: &rows::Row| args.hold_out.iter().any(|source| row.source.starts_with(source));
    let (held_out, rows): (Vec<_>, Vec<_>) = rows::read(&args.folders)?.into_iter().partition(is_held_out);
    ensure!(!rows.is_empty(), "the folders hold no row to train on");

    let words = words::Words::read(&args.meanings)?;
    let (vectors, network) = training::train(&rows, &words, args.seed);
    if let Some(out) = args.out {
        fs::write(out.join("vocabulary.bin"), &words.table)?;
        fs::write(out.join("vectors.bin"), &vectors)?;
        fs::write(out.join("network.bin"), bytemuck::bytes_of(&network))?;
    }

    let model = Model { vocabulary: Vocabulary(&words.table), vectors: &vectors, network: &network };
    for row in held_out.into_iter().filter(|row| !row.is_planted) {
        let scan = scan_with(model, &row.text, row.channel);
        let outcome =
            Outcome { verdict: scan.verdict, score: scan.score, id: row.id, source: row.source, label: row.label };
        println!("{}", serde_json::to_string(&outcome)?);
    }
    Ok(())
}
