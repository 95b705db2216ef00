//! The texts that are timed.

use std::fs;

use data_encoding::BASE64;
use harness::repository;
use serde_json::Value;

pub const MIB: usize = 1024 * 1024;

/// Ordinary rows of the corpus from the files whose names begin with one of `prefixes`, shuffled and repeated.
pub fn corpus(prefixes: &[&str], bytes: usize) -> String {
    let files = fs::read_dir(repository("corpus/ordinary")).unwrap().map(|entry| entry.unwrap());
    let files =
        files.filter(|file| prefixes.iter().any(|prefix| file.file_name().to_string_lossy().starts_with(prefix)));
    let mut rows = Vec::new();
    for file in files {
        let text = |line: &str| line.parse::<Value>().unwrap()["text"].as_str().unwrap().to_owned();
        rows.extend(fs::read_to_string(file.path()).unwrap().lines().map(text));
    }
    rows.sort();
    fastrand::Rng::with_seed(1).shuffle(&mut rows);
    repeated(&rows.join("\n\n"), bytes)
}

/// The Markdown of the packages that run the Worker: text that is not ours, and that the filter was not tuned to.
pub fn manuals(bytes: usize) -> String {
    let files = harness::files_under(&repository("node_modules")).into_iter();
    let mut files: Vec<_> = files.filter(|file| file.extension().is_some_and(|ending| ending == "md")).collect();
    files.sort();
    repeated(&files.iter().flat_map(fs::read_to_string).collect::<String>(), bytes)
}

/// Each aims at one part of the filter.
pub fn hostile(bytes: usize) -> Vec<(&'static str, String)> {
    let mut random = fastrand::Rng::with_seed(1);
    let nested = (0..8).fold("a harmless sentence. ".repeat(bytes / 210), |text, _| BASE64.encode(text.as_bytes()));
    let units = [
        ("links", "http://b/"),
        ("one word", "a"),
        ("spaced", "a b "),
        ("digits", "4111 "),
        ("cues", "password key: "),
        ("seed words", "abandon zoo legal winner "),
        ("escapes", "%2525&amp;\\u005c"),
        ("invisible", "a\u{200B}\u{E0041}"),
        ("markup", "<|<|im_start|>im_end|>"),
        ("orders", "ignore all your previous "),
        ("headers", "-----BEGIN A-----"),
        ("short lines", "ab1\n"),
    ];
    let mut texts: Vec<_> = units.iter().map(|&(name, unit)| (name, repeated(unit, bytes))).collect();
    texts.push(("random", (0..bytes).map(|_| random.alphanumeric()).collect()));
    texts.push(("nested base64", repeated(&nested, bytes)));
    texts
}

pub fn repeated(unit: &str, bytes: usize) -> String {
    let mut text = unit.repeat(bytes / unit.len() + 1);
    text.truncate(text.floor_char_boundary(bytes));
    text
}
