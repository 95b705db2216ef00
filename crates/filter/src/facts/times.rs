//! Reads times of day.

use lazaretto_protocol::facts::{Reading, Time};

use super::tokens::{Cursor, Word};

/// A time as it was written.
#[derive(Clone, Copy)]
struct Clock {
    hour: u32,
    minute: u32,
    /// `Am` or `Pm`.
    half: Option<Word>,
    /// Written as only the 24-hour clock is: `09:30`, `9 Uhr`.
    full_day: bool,
    /// More than a bare number.
    marked: bool,
}

/// One time, or the two ends of a range such as `3-4pm`.
pub(super) fn read(cursor: &mut Cursor) -> Option<Vec<Reading<Time>>> {
    let after_at = cursor.word(Word::At).is_some();
    let mut first = clock(cursor, after_at)?;
    let second = cursor.attempt(|cursor| {
        cursor.mark(&["-", "to", "or", "and", "until"])?;
        clock(cursor, true).filter(|second| second.marked)
    });
    if let Some(second) = second.filter(|second| first.half.is_none() && second.half.is_some() && first.hour <= 12) {
        // `11-1pm` begins in the morning.
        first.half = if first.hour % 12 > second.hour % 12 { Some(Word::Am) } else { second.half };
        first.marked = true;
    }
    // "At 3" is a time where nothing is counted after it.
    let counts =
        |text: &str| !["on", "or", "and", "tomorrow", "today", "then", ".", ",", "?", "!", ";"].contains(&text);
    let is_time = first.marked
        || after_at
            && cursor.0.first().is_none_or(|next| {
                !counts(next.text) || next.meanings.iter().any(|word| matches!(word, Word::Weekday(_)))
            });
    let zone = is_time.then(|| cursor.attempt(zone))?;
    [Some(first), second].into_iter().flatten().map(|clock| clock.readings(&zone)).collect()
}

fn clock(cursor: &mut Cursor, is_expected: bool) -> Option<Clock> {
    if let Some(hour) = cursor.meaning(|word| if let Word::Named(hour) = word { Some(hour) } else { None }) {
        return Some(Clock { hour, minute: 0, half: None, full_day: true, marked: true });
    }
    let lead =
        cursor.word(Word::Forenoon).map(|()| Word::Am).or_else(|| cursor.word(Word::Afternoon).map(|()| Word::Pm));
    let (hour, dotted) = cursor.take(|token| {
        let (hour, minute) =
            token.text.split_once('.').map_or((token.text, None), |(hour, minute)| (hour, Some(minute)));
        (hour.len() <= 2 && token.is_number() && minute.is_none_or(|minute| minute.len() == 2))
            .then_some((hour, minute))
    })?;
    let minutes = |cursor: &mut Cursor| {
        cursor
            .is_attached()
            .then(|| cursor.mark(&[":"]))?
            .and_then(|_| cursor.is_attached().then(|| cursor.integer(2..=2))?)
    };
    let colon = cursor.attempt(minutes);
    let has_seconds = cursor.attempt(minutes).is_some();

    let letter_h = cursor.0.first().is_some_and(|token| token.text.starts_with('h'));
    let twelve = cursor.meaning(|word| if let Word::Hour { twelve } = word { Some(twelve) } else { None });
    let trailing = twelve
        .filter(|_| cursor.is_attached())
        .and_then(|_| cursor.integer(1..=2).or_else(|| cursor.word(Word::Half).map(|()| 30)));
    cursor.word(Word::Minute);
    // `24h` and `2 heures` are durations too.
    if letter_h && trailing.is_none() && colon.is_none() && !is_expected {
        return None;
    }
    // In German, "15 Uhr am Montag" has no a.m. in it.
    let may_have_half = twelve != Some(false);
    let half =
        lead.or_else(|| cursor.meaning(|word| (may_have_half && matches!(word, Word::Am | Word::Pm)).then_some(word)));
    let marked = colon.is_some() || twelve.is_some() || half.is_some();
    if dotted.is_some() && !marked {
        return None;
    }
    let minute = colon.or(trailing).or(dotted.and_then(|minute| minute.parse().ok())).unwrap_or(0);
    let full_day = hour.starts_with('0') || twelve == Some(false) || has_seconds;
    Some(Clock { hour: hour.parse().ok()?, minute, half, full_day, marked })
}

/// `CET`, `UTC+2`, `+05:30`, `Z`
fn zone(cursor: &mut Cursor) -> Option<String> {
    if cursor.is_attached() && cursor.mark(&["Z"]).is_some() {
        return Some("UTC".into());
    }
    let opened = cursor.mark(&["("]);
    let name = cursor.take(|token| {
        Some(token.text).filter(|name| {
            token.meanings.contains(&Word::Zone) && (name.starts_with(char::is_uppercase) || *name == "utc")
        })
    });
    let offset = cursor.attempt(|cursor| {
        let sign = cursor.is_attached().then(|| cursor.mark(&["+", "-"]))??;
        let hours = cursor.integer(1..=2).filter(|&hours| hours <= 14)?;
        let minutes = cursor.attempt(|cursor| cursor.mark(&[":"]).and_then(|_| cursor.integer(2..=2))).unwrap_or(0);
        (minutes < 60).then(|| format!("UTC{sign}{hours:02}:{minutes:02}"))
    });
    opened.and_then(|_| cursor.mark(&[")"]));
    offset.or(name.map(str::to_ascii_uppercase))
}

impl Clock {
    fn readings(self, zone: &Option<String>) -> Option<Reading<Time>> {
        let hours = match (self.hour, self.half) {
            (0..=12, Some(Word::Pm)) => vec![self.hour % 12 + 12],
            (0..=12, Some(_)) => vec![self.hour % 12],
            (1..=11, None) if !self.full_day => vec![self.hour, self.hour + 12],
            (0..=23, None | Some(Word::Pm)) => vec![self.hour],
            _ => return None,
        };
        let time = |hour| Time { time: format!("{hour:02}:{:02}", self.minute), zone: zone.clone() };
        Reading::of(hours.into_iter().filter(|_| self.minute < 60).map(time))
    }
}
