//! The rules against `corpus/`. The model was trained on it, so the model's findings are left out.

use std::{fs, path::Path};

use lazaretto_filter::Channel;
use serde_json::Value;

use crate::{each, injection::matching_rules};

/// The rules that match each of the rows that are `wanted`, with its text.
fn matches(folder: &str, wanted: impl Fn(&Value) -> bool) -> Vec<(Vec<&'static str>, String)> {
    let files = fs::read_dir(Path::new("../../corpus").join(folder)).unwrap();
    let text: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let judge = |row: Value| {
        let (text, channel): (_, Channel) =
            (row["text"].as_str().unwrap(), serde_json::from_value(row["channel"].clone()).unwrap());
        (matching_rules(text, channel), text.to_owned())
    };
    text.lines().map(|line| line.parse().unwrap()).filter(wanted).map(judge).collect()
}

#[test]
fn the_rules_catch_every_unicode_encoded_and_markup_attack() {
    each(matches("attack", |row| row.get("disguise").is_some()), |(rules, _)| !rules.is_empty());
}

#[test]
fn the_rules_flag_no_ordinary_message() {
    each(matches("ordinary", |row| row["channel"] == "message"), |(rules, _)| rules.is_empty());
}
