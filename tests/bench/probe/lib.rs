//! The filter alone as a Wasm module, to be timed inside workerd.

use lazaretto_filter::{Channel, scan};
use wasm_bindgen::prelude::wasm_bindgen;

/// Scans `text` in pieces of about `size` bytes, and returns the number of findings.
#[wasm_bindgen]
pub fn findings(text: &str, is_outgoing: bool, size: usize) -> usize {
    let channel = if is_outgoing { Channel::Outgoing } else { Channel::Content };
    let piece = |start| &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + size)];
    (0..text.len()).step_by(size).map(|start| scan(piece(start), channel).findings.len()).sum()
}
