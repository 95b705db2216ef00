//! Generates the JavaScript bindings. Calling wasm-bindgen as a library lets the lock file keep its halves in step.

use std::fs;

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

const COMPILED: &str = "target/wasm32-unknown-unknown/release/lazaretto_worker.wasm";

pub fn bundle() -> Result<()> {
    Bindgen::new().input_path(COMPILED).web(true)?.out_name("lazaretto").typescript(false).generate("build")?;
    Ok(fs::write("build/entry.js", fs::read("src/entry.js")?)?)
}
