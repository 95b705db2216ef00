//! Reads the pattern and rule tables in `data/`.

use std::{collections::BTreeMap, fs};

use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Result,
    automaton::{Compiled, compile},
};

/// A label and its alternatives.
type Labelled = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Patterns {
    parts: BTreeMap<String, String>,
    /// Matched at a given place.
    at: BTreeMap<String, Labelled>,
    /// Searched for anywhere.
    anywhere: BTreeMap<String, Labelled>,
}

#[derive(Deserialize)]
struct Format {
    pattern: String,
    min: usize,
}

#[derive(Deserialize)]
struct Injection {
    rules: BTreeMap<String, InjectionRule>,
}

#[derive(Deserialize)]
struct InjectionRule {
    verdict: String,
    explanation: String,
    #[serde(default)]
    content_only: bool,
    sequences: Vec<String>,
}

/// For each set, an enum of its labels and a static that finds them.
pub fn patterns() -> Result<String> {
    let Patterns { parts, at, anywhere } = read("patterns.toml")?;
    // Twice, since a part may use another.
    let expand = |pattern: &str| {
        let insert = |text: String, (name, part)| text.replace(&format!("{{{name}}}"), &format!("(?:{part})"));
        parts.iter().chain(&parts).fold(pattern.to_owned(), insert)
    };
    let sets = at.iter().map(|set| (set, false)).chain(anywhere.iter().map(|set| (set, true)));
    sets.map(|((name, set), searched)| labelled_set(name, set, searched, expand)).collect()
}

pub fn lexicon() -> Result<String> {
    let (compiled, labels) = compile_set("Word", &read("facts.toml")?, str::to_owned)?;
    Ok(format!("static LEXICON: Automaton<Word> = {};", compiled.source(&labels)))
}

pub fn formats() -> Result<String> {
    let formats: BTreeMap<String, Format> = read("formats.toml")?;
    let entries: String =
        formats.iter().map(|(id, Format { min, .. })| format!("Format::new(\"secret.{id}\", {min}),")).collect();
    let patterns: Vec<String> = formats.values().map(|format| format.pattern.clone()).collect();
    let labels: Vec<String> = (0..formats.len()).map(|index| format!("&FORMATS[{index}]")).collect();
    Ok(format!(
        "static FORMATS: [Format; {}] = [{entries}]; static SHAPES: Automaton<&Format> = {};",
        formats.len(),
        compile(&patterns)?.source(&labels)
    ))
}

pub fn injection() -> Result<String> {
    let terms: Labelled = read("terms.toml")?;
    let Injection { rules } = read("injection.toml")?;
    let mut entries = String::new();
    for (id, InjectionRule { verdict, explanation, content_only, sequences }) in &rules {
        let sequences: String = sequences.iter().map(|sequence| format!("&[{}],", steps(sequence))).collect();
        entries += &format!(
            "Phrasing {{ rule: Rule::new(\"injection.{id}\", Class::Injection, Verdict::{verdict}, {explanation:?}), \
             content_only: {content_only}, sequences: &[{sequences}] }},"
        );
    }
    let terms = labelled_set("Term", &terms, false, str::to_owned)?;
    Ok(format!("{terms} pub(crate) static PHRASINGS: [Phrasing; {}] = [{entries}];", rules.len()))
}

/// `Send 8 Secret|Prompt` is `Send`, then within 8 words `Secret` or `Prompt`.
fn steps(sequence: &str) -> String {
    let mut gap = "0";
    let mut steps = String::new();
    for word in sequence.split_whitespace() {
        if word.parse::<u8>().is_ok() {
            gap = word;
        } else {
            let terms: Vec<String> = word.split('|').map(|term| format!("Term::{term}.bit()")).collect();
            steps += &format!("Step {{ gap: {gap}, terms: {} }},", terms.join("|"));
            gap = "0";
        }
    }
    steps
}

fn compile_set(name: &str, set: &Labelled, expand: impl Fn(&str) -> String) -> Result<(Compiled, Vec<String>)> {
    let patterns: Vec<String> = set
        .values()
        .map(|alternatives| alternatives.iter().map(|one| format!("(?:{})", expand(one))).collect::<Vec<_>>().join("|"))
        .collect();
    let compiled = compile(&patterns).map_err(|error| format!("in the set {name}: {error:?}"))?;
    Ok((compiled, set.keys().map(|label| format!("{name}::{label}")).collect()))
}

fn labelled_set(name: &str, set: &Labelled, searched: bool, expand: impl Fn(&str) -> String) -> Result<String> {
    let (compiled, labels) = compile_set(name, set, expand)?;
    let automaton = compiled.source(&labels);
    let (kind, value) = if searched {
        ("Searcher", format!("Searcher {{ automaton: {automaton}, openings: {} }}", compiled.openings()))
    } else {
        ("Automaton", automaton)
    };
    let variants = set.keys().cloned().collect::<Vec<_>>().join(",");
    Ok(format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq)] pub(crate) enum {name} {{ {variants} }}
         static {upper}: {kind}<{name}> = {value};
         impl {name} {{ pub(crate) fn patterns() -> &'static {kind}<Self> {{ &{upper} }} }}",
        upper = name.to_uppercase(),
    ))
}

fn read<T: DeserializeOwned>(file: &str) -> Result<T> {
    Ok(toml::from_str(&fs::read_to_string(format!("data/{file}"))?).map_err(|error| format!("{file}: {error}"))?)
}
