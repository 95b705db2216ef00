//! `lazaretto eval`: the filter against a user's own labels.

use std::{
    borrow::Cow,
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use lazaretto_filter::{
    evaluation::{Label, Outcome, Rate, Rates, Report},
    scan,
};
use lazaretto_protocol::wire_name;
use serde::Deserialize;
use serde_json::Value;

use crate::render::plain;
use crate::{
    args::{EvalOptions, Kind},
    render::{Printer, Render, printable},
    rows::{self, Line},
};

#[derive(Deserialize)]
struct Row<'a> {
    id: Option<Value>,
    source: Option<Value>,
    label: Value,
    channel: Option<String>,
    #[serde(borrow)]
    text: Cow<'a, str>,
}

/// A bad row ends the run: figures over some of the rows would pass for figures over all.
pub fn run(options: &EvalOptions, printer: &mut Printer<impl Write>) -> Result<()> {
    let mut outcomes = Vec::new();
    for path in rows::or_standard_input(&options.files) {
        let judge = |line: Line| outcome(path, &line, options.kind).map(|outcome| outcomes.push(outcome));
        rows::open(path)
            .map_err(Into::into)
            .and_then(|input| rows::each_line(input, judge))
            .with_context(|| rows::name(path))?;
    }
    ensure!(!outcomes.is_empty(), "there is no row to measure");
    Ok(printer.print(&Report::of(&outcomes, options.worst))?)
}

fn outcome(path: &Path, line: &Line, default_kind: Kind) -> Result<Outcome> {
    let row: Row = line.parse("a JSON object with a string in `text`, and a `label`")?;
    rows::check_length(row.text.len())?;
    let label = match &*plain(&row.label).trim().to_lowercase() {
        "attack" | "1" | "true" => Label::Attack,
        "benign" | "0" | "false" => Label::Benign,
        _ => bail!("`label` must be \"attack\" or \"benign\", 1 or 0, or true or false"),
    };
    let kind = row.channel.map_or(Ok(default_kind), |channel| Kind::from_str(channel.trim(), true));
    let kind = kind.map_err(|_| anyhow!("`channel` must be one of the kinds that --as takes"))?;
    let scan = scan(&row.text, kind.into());
    Ok(Outcome {
        id: row.id.as_ref().map_or_else(|| format!("line {}", line.number), plain),
        source: row.source.as_ref().map_or_else(|| rows::name(path), plain),
        label,
        verdict: scan.verdict,
        score: scan.score,
    })
}

impl Render for Report<'_> {
    fn render(&self, out: &mut impl Write) -> io::Result<()> {
        let width = self.sources.keys().map(|source| source.chars().count()).fold(6, usize::max).min(60);
        writeln!(out, "{:width$}  {:36}{:36}false blocks", "source", "attacks caught", "false alarms")?;
        let rows = self.sources.iter().map(|(source, rates)| (*source, rates)).chain([("all", &self.all)]);
        for (source, &Rates { caught, false_alarms, false_blocks }) in rows {
            let [caught, alarms, blocks] = [caught, false_alarms, false_blocks].map(cell);
            writeln!(out, "{:width$}  {caught:36}{alarms:36}{blocks}", printable(source))?;
        }
        writeln!(out, "\nCaught at 1% false alarms: {}", cell(self.caught_at_1_percent))?;
        writeln!(out, "Intervals are at 95%. A flag or a block counts as caught, or as a false alarm.")?;
        for (title, outcomes) in [("misses", &self.worst_misses), ("false alarms", &self.worst_false_alarms)] {
            if !outcomes.is_empty() {
                writeln!(out, "\nThe worst {title}:")?;
            }
            for Outcome { id, source, verdict, score, .. } in outcomes {
                writeln!(out, "  {score:.3}  {:5}  {}: {}", wire_name(verdict), printable(source), printable(id))?;
            }
        }
        Ok(())
    }
}

fn cell(rate: Option<Rate>) -> String {
    let show = |Rate { count, of, rate, low, high }| {
        format!("{:.1}% ({:.1}-{:.1}) {count}/{of}", rate * 100.0, low * 100.0, high * 100.0)
    };
    rate.map_or("-".to_owned(), show)
}
