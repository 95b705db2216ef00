//! Prints answers, for a person or as JSON. Strings from a relay were cleaned as they arrived.

use std::io::{self, Write};

use lazaretto_protocol::{
    api::{Acknowledged, Agent, Inbox, Receipt},
    audit::Row,
    envelope::Envelope,
    facts::{Amount, Date, Reading, Time},
    wire_name,
};
use serde::Serialize;
use serde_json::Value;

const TIME: &str = "%Y-%m-%d %H:%M:%S UTC";

pub struct Printer<W> {
    pub out: W,
    pub json: bool,
}

pub trait Render: Serialize {
    fn render(&self, out: &mut impl Write) -> io::Result<()>;
}

impl<W: Write> Printer<W> {
    pub fn print(&mut self, answer: &impl Render) -> io::Result<()> {
        if self.json { self.json_line(answer) } else { answer.render(&mut self.out) }
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, value)?;
        self.out.write_all(b"\n")
    }
}

pub fn warn(error: &anyhow::Error) {
    // There is nowhere left to report a failure to report.
    let _ = writeln!(io::stderr(), "lazaretto: {}", printable(&format!("{error:#}")));
}

/// For file names and the like, which a terminal must not act on.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

impl Render for Agent {
    fn render(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{} is {}", self.handle, if self.paused { "paused" } else { "active" })?;
        self.keys.iter().try_for_each(|key| writeln!(out, "  key {}, added {}", key.keyid, key.added_at.format(TIME)))
    }
}

impl Render for Receipt {
    fn render(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{} to {}: {}", self.id, self.to, wire_name(self.status))
    }
}

impl Render for Acknowledged {
    fn render(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "acknowledged {}", self.acknowledged)
    }
}

impl Render for Inbox {
    fn render(&self, out: &mut impl Write) -> io::Result<()> {
        if self.messages.is_empty() {
            return writeln!(out, "the inbox is empty");
        }
        self.messages.iter().try_for_each(|message| message.render(out))?;
        writeln!(out, "{}", Envelope::TRAILER)?;
        self.next.map_or(Ok(()), |next| writeln!(out, "There is more: lazaretto inbox --after {next}"))
    }
}

impl Render for Envelope {
    fn render(&self, out: &mut impl Write) -> io::Result<()> {
        let (extract, facts) = (&self.untrusted_peer_content, &self.untrusted_peer_content.facts);
        let flag = if extract.flagged { ", flagged as suspicious" } else { "" };
        writeln!(out, "{} from {}, {}{flag}", self.id, self.from, self.received_at.format(TIME))?;
        let reply = if facts.reply_wanted { "reply wanted" } else { "no reply wanted" };
        let fields = [
            ("intent", format!("{}, {} urgency, {reply}", words(facts.intent), words(facts.urgency))),
            ("summary", extract.summary.clone().unwrap_or_default()),
            ("requests", extract.requests.join("; ")),
            ("topics", list(&facts.topics, words)),
            ("dates", list(&facts.dates, |reading| either(reading, date))),
            ("times", list(&facts.times, |reading| either(reading, time))),
            ("amounts", list(&facts.amounts, |reading| either(reading, amount))),
            ("ids", facts.ids.join(", ")),
            ("links to", facts.link_domains.join(", ")),
            ("left out", list(&facts.left_out, words)),
        ];
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
            writeln!(out, "  | {name:<9}{value}")?;
        }
        writeln!(out)
    }
}

/// A JSON value as text, with no quotes around a string.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Render for Row {
    fn render(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{:>4}  {}  {:<12}", self.seq, self.at.format(TIME), plain(&self.event["type"]))?;
        for (name, value) in self.event.as_object().into_iter().flatten().filter(|(name, _)| *name != "type") {
            let value = value
                .as_array()
                .map_or_else(|| plain(value), |items| items.iter().map(plain).collect::<Vec<_>>().join(","));
            if !value.is_empty() {
                write!(out, " {name}={value}")?;
            }
        }
        writeln!(out)
    }
}

fn words(value: impl Serialize) -> String {
    wire_name(value).replace('_', " ")
}

fn list<'a, T>(items: &'a [T], show: impl Fn(&'a T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn either<T>(reading: &Reading<T>, show: fn(&T) -> String) -> String {
    let candidates = reading.candidates().iter().map(show).collect::<Vec<_>>().join(" or ");
    if matches!(reading, Reading::Exact(_)) { candidates } else { format!("{candidates} (ambiguous)") }
}

fn date(date: &Date) -> String {
    let month = date.month.and_then(|month| chrono::Month::try_from(month).ok()).map(|month| month.name().to_owned());
    let parts = [
        date.relative.map(words),
        date.weekday.map(words),
        date.day.map(|day| day.to_string()),
        month,
        date.year.map(|year| year.to_string()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn time(Time { time, zone }: &Time) -> String {
    zone.as_ref().map_or_else(|| time.clone(), |zone| format!("{time} {zone}"))
}

fn amount(Amount { value, currency, quantity }: &Amount) -> String {
    format!("{}{value} {currency}", quantity.map(|quantity| format!("{quantity} x ")).unwrap_or_default())
}
