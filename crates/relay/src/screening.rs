//! The incoming pipeline: normalise, heuristics, quarantine, heuristics over the answer.
//!
//! The inbox takes only [`Screened`], and only this module can make one.

use lazaretto_filter::{self as filter, Channel, Scan, Verdict};
use lazaretto_protocol::{
    audit::Hold,
    envelope::{Extract, Level},
    facts::Facts,
};

use crate::quarantine::{Answer, Model, Risk, Unusable};

/// Letters and digits in a row, about 13 English words. A summary that copies so much has not summarised.
const LONGEST_COPY: usize = 64;

/// An extract that has been through every step. No `Deserialize`, no `From`, and a private field.
#[derive(Debug)]
pub struct Screened {
    extract: Extract,
    rules: Vec<String>,
}

/// A text that has passed the heuristics and awaits the quarantine.
#[derive(Debug)]
pub struct Inspected {
    normalised: String,
    facts: Facts,
    flagged: bool,
    rules: Vec<String>,
}

/// A hold that only the owner can lift.
#[derive(Debug, PartialEq)]
pub struct Detention {
    pub cause: Hold,
    pub rules: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Setback {
    Detained(Detention),
    /// Worth another try.
    Unusable(Unusable),
}

/// What is left to do with an inspected text.
pub enum Next {
    Deliver(Screened),
    AskModel(Inspected),
}

/// With a `model`, the only way on is its answer: there is no weaker path to fall back on.
pub fn inspect(text: &str, model: Option<&Model>) -> Result<Next, Detention> {
    let scan = filter::scan(text, Channel::Message);
    let rules = rules_of(&scan);
    if scan.verdict == Verdict::Block {
        return Err(Detention { cause: Hold::Risk, rules });
    }
    let (facts, flagged) = (filter::facts::read(text, &scan.findings), scan.verdict == Verdict::Flag);
    match model {
        None => {
            let extract = Extract { level: Level::Closed, flagged, facts, summary: None, requests: Vec::new() };
            Ok(Next::Deliver(Screened { extract, rules }))
        }
        Some(model) if !model.can_read(&scan.text) => Err(Detention { cause: Hold::TooLong, rules }),
        Some(_) => Ok(Next::AskModel(Inspected { normalised: scan.text.into_owned(), facts, flagged, rules })),
    }
}

impl Inspected {
    pub fn text(&self) -> &str {
        &self.normalised
    }

    /// The model's verdict can raise the result, and never lower it.
    pub fn conclude(mut self, answer: Answer) -> Result<Screened, Setback> {
        if answer.risk == Risk::Attack {
            return Err(Setback::Detained(Detention { cause: Hold::Risk, rules: self.rules }));
        }
        // Together, so that an order cannot be split between two fields.
        let whole = [answer.summary.as_str(), &answer.requests.join("\n")].join("\n");
        let scan = filter::scan(&whole, Channel::Message);
        let is_tainted =
            |finding: &filter::Finding| finding.rule.verdict > Verdict::Pass && !finding.rule.is_statistical();
        if scan.verdict == Verdict::Block || scan.findings.iter().any(is_tainted) {
            self.rules.extend(rules_of(&scan));
            return Err(Setback::Detained(Detention { cause: Hold::TaintedAnswer, rules: self.rules }));
        }
        if copies(&scan.text, &self.normalised) {
            return Err(Setback::Unusable(Unusable::Copied));
        }
        if !filter::link_domains(&scan.text).all(|domain| self.normalised.contains(&domain)) {
            return Err(Setback::Unusable(Unusable::InventedLink));
        }

        let one_line = |text: &String| {
            filter::normalise(&text.split_whitespace().collect::<Vec<_>>().join(" "), Channel::Message).into_owned()
        };
        let extract = Extract {
            level: Level::Extract,
            flagged: self.flagged || answer.risk == Risk::Suspicious || scan.verdict == Verdict::Flag,
            facts: Facts { intent: answer.intent, ..self.facts },
            summary: Some(one_line(&answer.summary)),
            requests: answer.requests.iter().map(one_line).collect(),
        };
        Ok(Screened { extract, rules: self.rules })
    }
}

impl Screened {
    /// The extract, and the rules that matched on the way.
    pub fn into_parts(self) -> (Extract, Vec<String>) {
        (self.extract, self.rules)
    }
}

fn rules_of(scan: &Scan) -> Vec<String> {
    let rules: std::collections::BTreeSet<_> = scan.findings.iter().map(|finding| finding.rule.id).collect();
    rules.into_iter().map(str::to_owned).collect()
}

fn copies(answer: &str, source: &str) -> bool {
    // A Chinese, Japanese or Korean character says as much as two letters, at the least.
    let letters = |text: &str| -> Vec<char> {
        let letters = text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
        letters.flat_map(|c| std::iter::repeat_n(c, if c >= '\u{3000}' { 2 } else { 1 })).collect()
    };
    let source = String::from_iter(letters(source));
    letters(answer).windows(LONGEST_COPY).any(|run| source.contains(&String::from_iter(run)))
}
