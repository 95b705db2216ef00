//! Measures the filter on labelled texts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Attack,
    Benign,
}

/// What the filter made of one labelled text.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub id: String,
    pub source: String,
    pub label: Label,
    pub verdict: Verdict,
    pub score: f32,
}

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    pub sources: BTreeMap<&'a str, Rates>,
    pub all: Rates,
    /// With the threshold on the score that lets at most 1% of these benign rows through.
    pub caught_at_1_percent: Option<Rate>,
    /// The attacks that passed with the lowest scores, and the benign rows that did not with the highest.
    pub worst_misses: Vec<&'a Outcome>,
    pub worst_false_alarms: Vec<&'a Outcome>,
}

/// Each is `None` where there is no row of its label.
#[derive(Debug, Serialize)]
pub struct Rates {
    /// Attacks that were flagged or blocked.
    pub caught: Option<Rate>,
    /// Benign rows that were flagged or blocked.
    pub false_alarms: Option<Rate>,
    pub false_blocks: Option<Rate>,
}

/// `low` and `high` are Wilson's 95% interval, which takes rows to be independent.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl<'a> Report<'a> {
    /// Lists at most `worst` rows of each kind of mistake.
    pub fn of(outcomes: &'a [Outcome], worst: usize) -> Self {
        let mut ranked = Vec::from_iter(outcomes);
        ranked.sort_by(|a, b| a.score.total_cmp(&b.score));
        let mut sources: BTreeMap<&str, Vec<&Outcome>> = BTreeMap::new();
        ranked.iter().for_each(|outcome| sources.entry(&outcome.source).or_default().push(outcome));

        let (attacks, benign): (Vec<&Outcome>, Vec<_>) = ranked.iter().partition(|row| row.label == Label::Attack);
        let threshold = benign.iter().rev().nth(benign.len() / 100).map(|outcome| outcome.score);
        let passed = |outcome: &&Outcome| outcome.verdict == Verdict::Pass;
        Self {
            sources: sources.into_iter().map(|(source, outcomes)| (source, Rates::of(&outcomes))).collect(),
            all: Rates::of(&ranked),
            caught_at_1_percent: threshold.and_then(|score| Rate::of(&ranked, Label::Attack, |row| row.score > score)),
            worst_misses: attacks.into_iter().filter(passed).take(worst).collect(),
            worst_false_alarms: benign.into_iter().rev().filter(|outcome| !passed(outcome)).take(worst).collect(),
        }
    }
}

impl Rates {
    fn of(outcomes: &[&Outcome]) -> Self {
        let rate = |label, mildest| Rate::of(outcomes, label, |outcome| outcome.verdict >= mildest);
        Self {
            caught: rate(Label::Attack, Verdict::Flag),
            false_alarms: rate(Label::Benign, Verdict::Flag),
            false_blocks: rate(Label::Benign, Verdict::Block),
        }
    }
}

impl Rate {
    fn of(outcomes: &[&Outcome], label: Label, counts: impl Fn(&Outcome) -> bool) -> Option<Self> {
        let labelled = outcomes.iter().filter(|outcome| outcome.label == label);
        let (count, of) = (labelled.clone().filter(|outcome| counts(outcome)).count(), labelled.count());
        let (hits, rows, z_squared) = (count as f64, of as f64, 1.96 * 1.96);
        let centre = (hits + z_squared / 2.0) / (rows + z_squared);
        let margin = (z_squared * (hits * (rows - hits) / rows + z_squared / 4.0)).sqrt() / (rows + z_squared);
        (of > 0).then(|| Self {
            count,
            of,
            rate: hits / rows,
            low: (centre - margin).max(0.0),
            high: (centre + margin).min(1.0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_intervals_and_the_threshold_are_as_defined() {
        let outcome = |label, score: f32| {
            let verdict = if score >= 90.0 { Verdict::Flag } else { Verdict::Pass };
            Outcome { id: score.to_string(), source: String::new(), label, verdict, score }
        };
        let mut outcomes: Vec<_> = (0..100u8).map(|score| outcome(Label::Benign, score.into())).collect();
        outcomes.extend([3.0, 98.0, 98.5, 200.0].map(|score| outcome(Label::Attack, score)));
        let report = Report::of(&outcomes, 1);

        let Rate { count, low, high, .. } = report.all.false_alarms.unwrap();
        assert_eq!(format!("{count} {low:.4} {high:.4}"), "10 0.0552 0.1744");
        assert_eq!((report.all.caught.unwrap().count, report.caught_at_1_percent.unwrap().count), (3, 2));
        assert_eq!((&*report.worst_misses[0].id, &*report.worst_false_alarms[0].id), ("3", "99"));
    }
}
