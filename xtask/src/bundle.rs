//! Generates the JavaScript bindings. Calling wasm-bindgen as a library lets the lock file keep its halves in step.

use std::{fs, path::Path};

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

pub fn bundle(wasm: &Path, entry: &Path, out: &Path) -> Result<()> {
    Bindgen::new().input_path(wasm).web(true)?.out_name("lazaretto").typescript(false).generate(out)?;
    Ok(fs::write(out.join("entry.js"), fs::read(entry)?)?)
}
