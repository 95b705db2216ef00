//! Turns `data/` and the Unicode database into static tables, so that the filter has no start-up work.

mod automaton;
#[path = "../src/hashing.rs"]
mod hashing;
mod rules;
mod seed_words;
mod unicode;

use std::{env, fs, path::Path};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data");
    let out = env::var("OUT_DIR")?;
    for (file, source) in [
        ("patterns.rs", rules::patterns()?),
        ("lexicon.rs", rules::lexicon()?),
        ("formats.rs", rules::formats()?),
        ("injection.rs", rules::injection()?),
        ("seed_words.rs", seed_words::tables()),
        ("unicode.rs", unicode::tables()?),
    ] {
        fs::write(Path::new(&out).join(file), source)?;
    }
    Ok(())
}
