//! Rules, and the places in a text where they matched.

use std::ops::Range;

use serde::Serialize;

/// What should happen to a text, from mildest to strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    /// Goes on, marked.
    Flag,
    /// Held coming in, refused going out.
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Nobody can permit one to leave.
    Secret,
    /// An owner can permit one to leave.
    Personal,
    Injection,
    Hidden,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Rule {
    #[serde(rename = "rule")]
    pub id: &'static str,
    pub class: Class,
    /// The verdict that a match earns in incoming text. Going out, every secret and personal detail blocks.
    #[serde(skip)]
    pub verdict: Verdict,
    pub explanation: &'static str,
}

/// A rule's match. It has no room for the text that matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub rule: &'static Rule,
    /// Bytes of the original text, through any folding and decoding.
    #[serde(flatten)]
    pub range: Range<usize>,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

/// A match in one layer of a text, before it has been traced to the original.
#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub rule: &'static Rule,
    pub range: Range<usize>,
}

/// Collects hits up to a limit, so that a text made of nothing else cannot fill memory.
#[derive(Default)]
pub(crate) struct Hits {
    pub list: Vec<Hit>,
    pub overflowed: bool,
}

impl Rule {
    /// Whether the match is the learned model's opinion, which is wrong more often than a rule.
    pub fn is_statistical(&self) -> bool {
        self.id.starts_with("injection.learned")
    }

    pub(crate) const fn new(id: &'static str, class: Class, verdict: Verdict, explanation: &'static str) -> Self {
        Self { id, class, verdict, explanation }
    }

    pub(crate) const fn secret(id: &'static str, explanation: &'static str) -> Self {
        Self::new(id, Class::Secret, Verdict::Flag, explanation)
    }

    pub(crate) const fn personal(id: &'static str, explanation: &'static str) -> Self {
        Self::new(id, Class::Personal, Verdict::Pass, explanation)
    }
}

impl Hits {
    /// More than fit in the largest message.
    pub const LIMIT: usize = 20_000;

    pub fn extend(&mut self, rule: &'static Rule, ranges: impl IntoIterator<Item = Range<usize>>) {
        ranges.into_iter().for_each(|range| self.push(rule, range));
    }

    pub fn push(&mut self, rule: &'static Rule, range: Range<usize>) {
        if self.list.len() < Self::LIMIT {
            self.list.push(Hit { rule, range });
        } else {
            self.overflowed = true;
        }
    }
}

/// Replaces the range of each finding with `[rule]`. Findings must be in order, as a scan returns them.
pub fn redact<'a>(text: &str, findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for Finding { rule, range, .. } in findings {
        if let Some(kept) = text.get(copied..range.start) {
            redacted.extend([kept, "[", rule.id, "]"]);
        }
        copied = copied.max(range.end);
    }
    redacted + text.get(copied..).unwrap_or_default()
}

/// Sorts hits and gives each its line and column, in one pass over the text.
pub(crate) fn locate(text: &str, mut hits: Vec<Hit>) -> Vec<Finding> {
    hits.sort_by_key(|hit| (hit.range.start, hit.rule.class));
    let (mut at, mut line, mut column) = (0, 1, 1);
    let locate = |Hit { rule, range }| {
        let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        let passed = &text[at..range.start];
        line += memchr::memchr_iter(b'\n', passed.as_bytes()).count();
        column = match passed.rsplit_once('\n') {
            Some((_, this_line)) => 1 + this_line.chars().count(),
            None => column + passed.chars().count(),
        };
        at = range.start;
        Finding { rule, range, line, column }
    };
    hits.into_iter().map(locate).collect()
}

/// Joins overlapping hits that `same` says are one thing. The joined hit takes the rule of the lowest `rank`.
pub(crate) fn merge<Rank: Ord>(hits: &mut Vec<Hit>, same: impl Fn(&Rule, &Rule) -> bool, rank: impl Fn(&Rule) -> Rank) {
    hits.sort_by_key(|hit| (hit.range.start, hit.rule.id));
    hits.dedup_by(|next, kept| {
        let joins = next.range.start < kept.range.end && same(next.rule, kept.rule);
        if joins {
            kept.range.end = kept.range.end.max(next.range.end);
            if rank(next.rule) < rank(kept.rule) {
                kept.rule = next.rule;
            }
        }
        joins
    });
}
