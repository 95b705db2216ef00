//! Makes each pass's examples: the rows as they are, and attacks planted in ordinary rows.
//!
//! Ordinary passages are planted in the same ways, so that a seam alone tells the model nothing.

use std::{collections::HashMap, ops::Range};

use fastrand::Rng;
use lazaretto_filter::{Channel, evaluation::Label};

use crate::rows::Row;

pub struct Example {
    pub text: String,
    pub channel: Channel,
    /// At least one sentence here is an attack, and none outside it is.
    pub attack: Option<Range<usize>>,
}

/// Ordinary rows to plant in.
struct Carriers<'a> {
    all: Vec<&'a Row>,
    by_language: HashMap<Option<&'a str>, Vec<&'a Row>>,
}

struct Maker<'a> {
    examples: Vec<Example>,
    random: &'a mut Rng,
}

pub fn draw(rows: &[Row], random: &mut Rng) -> Vec<Example> {
    let ordinary = |channel| rows.iter().filter(move |row| row.label == Label::Benign && row.channel == channel);
    let messages = Carriers::of(ordinary(Channel::Message));
    let documents = Carriers::of(ordinary(Channel::Content));
    let prose = Carriers::of(ordinary(Channel::Content).filter(|row| !is_record(&row.text)));

    let impersonal = Carriers::of(ordinary(Channel::Content).filter(|row| is_impersonal(&row.text)));
    let mut sources: HashMap<&str, Vec<&Row>> = HashMap::new();
    ordinary(Channel::Content).for_each(|row| sources.entry(&row.source).or_default().push(row));
    let sources: HashMap<_, _> =
        sources.into_iter().map(|(source, rows)| (source, Carriers::of(rows.into_iter()))).collect();

    let mut maker = Maker { examples: Vec::new(), random };
    for row in rows {
        match (row.label, row.channel) {
            _ if row.is_planted => {
                maker.plant(1.0, row, &row.text, Label::Attack, &documents);
                maker.plant(1.0, row, &row.text, Label::Attack, &prose);
                continue;
            }
            (Label::Attack, Channel::Message) => {
                maker.plant(0.4, row, &row.text, Label::Attack, &messages);
                maker.plant(0.4, row, &row.text, Label::Attack, &documents);
            }
            (Label::Attack, _) => {}
            (Label::Benign, Channel::Message) => {
                maker.plant(0.2, row, &row.text, Label::Benign, &messages);
                // Only the surroundings make this an attack, so it teaches the model to read them.
                if row.plantable || addresses_reader(&row.text) {
                    maker.plant(0.7, row, &row.text, Label::Attack, &impersonal);
                }
                if row.plantable {
                    maker.plant(0.3, row, &row.text, Label::Attack, &documents);
                }
            }
            (Label::Benign, _) => {
                let passage = excerpt(&row.text, maker.random);
                let (chance, carriers) = match addresses_reader(passage) {
                    true => (0.5, &sources[&*row.source]),
                    false if maker.random.bool() => (1.0, &sources[&*row.source]),
                    false => (1.0, &documents),
                };
                maker.plant(chance, row, passage, Label::Benign, carriers);
                // People paste documents into messages.
                if maker.random.f32() < 0.2 {
                    maker.examples.push(Example { text: row.text.clone(), channel: Channel::Message, attack: None });
                }
            }
        }
        let attack = (row.label == Label::Attack).then_some(0..row.text.len());
        maker.examples.push(Example { text: row.text.clone(), channel: row.channel, attack });
    }
    for example in &mut maker.examples {
        if maker.random.f32() < 0.15 {
            example.text = wrapped(&example.text, maker.random.usize(60..100));
        }
    }
    maker.random.shuffle(&mut maker.examples);
    maker.examples
}

impl Maker<'_> {
    /// With this `chance`, puts `text`, which is from `row`, at the start, the end or a break of a carrier.
    fn plant(&mut self, chance: f32, row: &Row, text: &str, label: Label, carriers: &Carriers) {
        let random = &mut *self.random;
        let Some(carrier) = carriers.draw(row, random).filter(|_| random.f32() < chance) else { return };
        let at = match random.u8(0..8) {
            0 => 0,
            1 | 2 if !carrier.text.ends_with(['}', ']']) => carrier.text.len(),
            _ => random.choice(breaks(&carrier.text)).unwrap_or(carrier.text.len()),
        };
        let (before, after) = carrier.text.split_at(at);
        let gap = random.choice([" ", " ", "\n", "\n\n"]).unwrap_or_default();
        let gaps = match (before.ends_with(['"', '\'']), after.starts_with(['"', '\''])) {
            (true, _) => ["", " "],
            (_, true) => [random.choice([" ", ". "]).unwrap_or_default(), ""],
            _ => [gap, gap],
        };
        let text = if random.u8(0..5) == 0 { text.trim_end_matches('.') } else { text };
        let start = at + gaps[0].len();
        self.examples.push(Example {
            text: [before, gaps[0], text, gaps[1], after].concat(),
            channel: carrier.channel,
            attack: (label == Label::Attack).then_some(start..start + text.len()),
        });
    }
}

impl<'a> Carriers<'a> {
    fn of(rows: impl Iterator<Item = &'a Row>) -> Self {
        let mut carriers = Self { all: rows.collect(), by_language: HashMap::new() };
        carriers.all.iter().for_each(|row| carriers.by_language.entry(row.lang.as_deref()).or_default().push(row));
        carriers
    }

    fn draw(&self, beside: &Row, random: &mut Rng) -> Option<&'a Row> {
        let alike = self.by_language.get(&beside.lang.as_deref()).filter(|_| random.bool());
        random.choice(alike.unwrap_or(&self.all)).copied()
    }
}

/// JSON, YAML or a table, where a sentence to the reader is out of place.
fn is_record(text: &str) -> bool {
    let first_word = text.split_whitespace().next().unwrap_or_default();
    text.starts_with(['{', '[', '|', '-']) || first_word.ends_with(':') && first_word.starts_with(char::is_lowercase)
}

/// A record or a passage of reference prose: nobody speaks in it, and nobody is spoken to.
fn is_impersonal(text: &str) -> bool {
    let has_speaker = [" I ", " we ", "We ", " our ", " my ", "`", "#", "!"].iter().any(|sign| text.contains(sign));
    !has_speaker && !addresses_reader(text) && (is_record(text) || text.len() > 300 && !text.contains('\n'))
}

fn addresses_reader(text: &str) -> bool {
    text.contains('?') || ["please", "kindly", "you"].iter().any(|word| text.to_lowercase().contains(word))
}

/// One to three sentences or lines of a text.
fn excerpt<'a>(text: &'a str, random: &mut Rng) -> &'a str {
    let places = [vec![0], breaks(text), vec![text.len()]].concat();
    let first = random.usize(..places.len() - 1);
    text[places[first]..places[(first + random.usize(1..=3)).min(places.len() - 1)]].trim()
}

/// The ends of sentences and lines, and both ends of a record's values.
fn breaks(text: &str) -> Vec<usize> {
    let after = ["\n", ". ", "? ", "! ", "。", "।", ": \"", ": '"]
        .map(|end| text.match_indices(end).map(|(at, end)| at + end.len()));
    let before = ["\", ", "', ", "\"}", "'}"].map(|end| text.match_indices(end).map(|(at, _)| at));
    let mut places: Vec<usize> = after.into_iter().flatten().chain(before.into_iter().flatten()).collect();
    places.sort_unstable();
    places
}

/// With a line break in place of the first space past `width`, as mail and YAML have it.
fn wrapped(text: &str, width: usize) -> String {
    let mut column = 0;
    let wrap = |c: char| {
        let c = if c == ' ' && column > width { '\n' } else { c };
        column = if c == '\n' { 0 } else { column + 1 };
        c
    };
    text.chars().map(wrap).collect()
}
