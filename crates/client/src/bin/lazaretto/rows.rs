//! Reads input: whole texts, and JSON Lines.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};

/// The largest text that the filter is asked to screen.
pub const MAX_TEXT_BYTES: usize = 8 * 1024 * 1024;
/// JSON can spend six bytes on one.
const MAX_LINE_BYTES: usize = 6 * MAX_TEXT_BYTES + 4096;
const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// One row of JSON Lines.
pub struct Line<'a> {
    pub number: usize,
    text: &'a str,
    /// No more input is ready, so whoever is at the other end may be waiting for an answer.
    pub is_last_ready: bool,
}

/// The given files or, for none, standard input.
pub fn or_standard_input(files: &[PathBuf]) -> Vec<&Path> {
    if files.is_empty() { vec![Path::new("-")] } else { files.iter().map(PathBuf::as_path).collect() }
}

pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn read_text(input: impl Read) -> Result<String> {
    // Untouched room costs nothing, and growing would copy.
    let mut bytes = Vec::with_capacity(MAX_TEXT_BYTES + 1);
    input.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    check_length(bytes.len())?;
    String::from_utf8(bytes).map_err(|error| not_utf8(error.utf8_error()))
}

pub fn check_length(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_TEXT_BYTES, "the text is over the limit of 8 MiB; give it in parts");
    Ok(())
}

/// Calls `each` for every line that is not blank, as it arrives. An error is given its line's number.
pub fn each_line(input: impl Read, mut each: impl FnMut(Line) -> Result<()>) -> Result<()> {
    let mut input = BufReader::with_capacity(64 * 1024, input);
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        if input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let mut read = || {
            ensure!(bytes.len() < MAX_LINE_BYTES, "the row is too long for a text within the limit of 8 MiB");
            let text = str::from_utf8(&bytes).map_err(not_utf8)?.trim_start_matches(BYTE_ORDER_MARK).trim_ascii_end();
            if text.is_empty() {
                Ok(())
            } else {
                each(Line { number, text, is_last_ready: input.buffer().trim_ascii().is_empty() })
            }
        };
        read().with_context(|| format!("line {number}"))?;
    }
    Ok(())
}

impl<'a> Line<'a> {
    /// serde's own message could quote a secret, so the error says what was `expected` instead.
    pub fn parse<Row: serde::Deserialize<'a>>(&self, expected: &str) -> Result<Row> {
        ensure!(self.text.trim_start().starts_with('{'), "expected {expected}, all on one line");
        serde_json::from_str(self.text).map_err(|error| match error.is_data() {
            true => anyhow!("expected {expected}"),
            false => anyhow!("not valid JSON at column {}; each row must be whole on its line", error.column()),
        })
    }
}

fn not_utf8(error: std::str::Utf8Error) -> anyhow::Error {
    anyhow!("not UTF-8 at byte {}; save it as UTF-8", error.valid_up_to())
}
