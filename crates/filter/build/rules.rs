//! Reads the pattern and rule tables in `data/`.

use std::{collections::BTreeMap, fs};

use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Result,
    automaton::{Compiled, compile},
    hashing::SLOTS,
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
    scope: Option<String>,
    sequences: Vec<String>,
}

/// For each set, an enum of its labels and a static that finds them. Those that are searched for share `OPENINGS`.
pub fn patterns() -> Result<String> {
    let Patterns { parts, at, anywhere } = read("patterns.toml")?;
    // Twice, since a part may use another.
    let expand = |pattern: &str| {
        let insert = |text: String, (name, part)| text.replace(&format!("{{{name}}}"), &format!("(?:{part})"));
        parts.iter().chain(&parts).fold(pattern.to_owned(), insert)
    };
    let (mut source, mut openings) = (String::new(), vec![0u8; SLOTS]);
    for (name, set) in &at {
        let (compiled, labels) = compile_set(name, set, expand)?;
        source += &declaration(name, set, "Automaton", &compiled.source(&labels));
    }
    for (bit, (name, set)) in anywhere.iter().enumerate() {
        let (compiled, labels) = compile_set(name, set, expand)?;
        let own = compiled.openings();
        if own.iter().filter(|&&slot| slot != 0).count() > SLOTS / 10 {
            return Err(format!(
                "{name} can begin in too many ways, which slows every search; lengthen its short patterns"
            )
            .into());
        }
        openings.iter_mut().zip(own).for_each(|(shared, own)| *shared |= own << bit);
        let searcher = format!("Searcher {{ automaton: {}, bit: 1 << {bit} }}", compiled.source(&labels));
        source += &declaration(name, set, "Searcher", &searcher);
    }
    Ok(format!("{source} pub(crate) static OPENINGS: [u8; SLOTS] = {openings:?};"))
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
    for (id, InjectionRule { verdict, explanation, scope, sequences }) in &rules {
        let sequences: String = sequences.iter().map(|sequence| format!("&[{}],", steps(sequence))).collect();
        entries += &format!(
            "Phrasing {{ rule: Rule::new(\"injection.{id}\", Class::Injection, Verdict::{verdict}, {explanation:?}), \
             scope: Scope::{}, sequences: &[{sequences}] }},",
            scope.as_deref().unwrap_or("Any")
        );
    }
    let (compiled, labels) = compile_set("Term", &terms, str::to_owned)?;
    let terms = declaration("Term", &terms, "Automaton", &compiled.source(&labels));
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

fn declaration(name: &str, set: &Labelled, kind: &str, value: &str) -> String {
    let variants = set.keys().cloned().collect::<Vec<_>>().join(",");
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq)] pub(crate) enum {name} {{ {variants} }}
         static {upper}: {kind}<{name}> = {value};
         impl {name} {{ pub(crate) fn patterns() -> &'static {kind}<Self> {{ &{upper} }} }}",
        upper = name.to_uppercase(),
    )
}

fn read<T: DeserializeOwned>(file: &str) -> Result<T> {
    Ok(toml::from_str(&fs::read_to_string(format!("data/{file}"))?).map_err(|error| format!("{file}: {error}"))?)
}
