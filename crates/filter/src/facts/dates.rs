//! Reads dates. Nothing is resolved against a calendar: "Thursday" stays "Thursday".

use chrono::NaiveDate;
use lazaretto_protocol::facts::{Date, Reading};

use super::tokens::{Cursor, Word};

pub(super) fn read(cursor: &mut Cursor) -> Option<Reading<Date>> {
    let Some(named) = cursor.attempt(named_day) else { return Reading::of(calendar(cursor)?) };
    let dated = cursor.attempt(|cursor| {
        cursor.mark(&[","]);
        cursor.mark(&["the", "den", "le"]);
        calendar(cursor)
    });
    let dates = dated.unwrap_or_else(|| vec![Date::default()]);
    Reading::of(dates.into_iter().map(|date| Date { relative: named.relative, weekday: named.weekday, ..date }))
}

/// `tomorrow`, `Friday`, `next Friday`
fn named_day(cursor: &mut Cursor) -> Option<Date> {
    let relative = cursor.meaning(|word| if let Word::Relative(relative) = word { Some(relative) } else { None });
    if relative.is_some() {
        return Some(Date { relative, ..Date::default() });
    }
    let relative = cursor.meaning(|word| if let Word::Shift(shift) = word { Some(shift) } else { None });
    cursor.0.first().filter(|token| !token.may_be_plain())?;
    let weekday = cursor.meaning(|word| if let Word::Weekday(weekday) = word { Some(weekday) } else { None })?;
    Some(Date { relative, weekday: Some(weekday), ..Date::default() })
}

fn calendar(cursor: &mut Cursor) -> Option<Vec<Date>> {
    let readers = [figures, dotted, marked, day_first, month_first, ordinal];
    readers.into_iter().find_map(|read| cursor.attempt(|cursor| read(cursor).filter(|dates| !dates.is_empty())))
}

/// `2027-03-04`, `03/04`, `03/04/27`
fn figures(cursor: &mut Cursor) -> Option<Vec<Date>> {
    let width = cursor.0.first()?.text.len();
    let first = cursor.integer(1..=4)?;
    let separator = cursor.is_attached().then(|| cursor.mark(&["/", "-"]))??;
    let padded = width == 2 || cursor.0.first()?.text.len() == 2;
    let second = cursor.is_attached().then(|| cursor.integer(1..=2))??;
    let third = cursor.attempt(|cursor| cursor.mark(&[separator]).and_then(|_| cursor.integer(1..=4)));
    match (width, third) {
        (4, Some(day)) => Some(date(Some(first), second, day).into_iter().collect()),
        (1 | 2, Some(year)) => Some(either_order(first, second, Some(full_year(year)?))),
        // `3-4` is a range, `1/2` a fraction, and `24/7` neither.
        (1 | 2, None) if separator == "/" && (padded || first > second || second > 4) && (first, second) != (24, 7) => {
            Some(either_order(first, second, None))
        }
        _ => None,
    }
}

/// `04.03.2027`. Wherever dates have dots, the day comes first.
fn dotted(cursor: &mut Cursor) -> Option<Vec<Date>> {
    cursor.take(|token| match token.text.split('.').collect::<Vec<_>>()[..] {
        [day, month, year] if year.len() == 4 => {
            Some(vec![date(year.parse().ok(), month.parse().ok()?, day.parse().ok()?)?])
        }
        _ => None,
    })
}

/// `2027年3月4日`
fn marked(cursor: &mut Cursor) -> Option<Vec<Date>> {
    let mut part =
        |digits, mark| cursor.attempt(|cursor| cursor.integer(digits).filter(|_| cursor.word(mark).is_some()));
    let year = part(4..=4, Word::YearMark);
    Some(vec![date(year, part(1..=2, Word::MonthMark)?, part(1..=2, Word::DayMark)?)?])
}

/// `4 March 2027`, `4th of March`, `4. März`, `4 de marzo de 2027`
fn day_first(cursor: &mut Cursor) -> Option<Vec<Date>> {
    let day = cursor.integer(1..=2)?;
    let is_ordinal = cursor.word(Word::Ordinal).is_some();
    cursor.mark(&["."]);
    cursor.word(Word::Of);
    cursor.0.first().filter(|token| is_ordinal || !token.may_be_plain())?;
    let month = month(cursor)?;
    Some(vec![date(year(cursor), month, day)?])
}

/// `March 4th, 2027`, `March 2027`
fn month_first(cursor: &mut Cursor) -> Option<Vec<Date>> {
    let month = month(cursor)?;
    if let Some(year) = year(cursor) {
        return Some(vec![Date { day: None, ..date(Some(year), month, 1)? }]);
    }
    cursor.mark(&["."]);
    let day = cursor.integer(1..=2)?;
    cursor.word(Word::Ordinal);
    Some(vec![date(year(cursor), month, day)?])
}

/// `on the 14th`
fn ordinal(cursor: &mut Cursor) -> Option<Vec<Date>> {
    cursor.mark(&["on", "by", "until", "On", "By"])?;
    cursor.mark(&["the"])?;
    let day = cursor.integer(1..=2).filter(|day| (1..=31).contains(day))?;
    cursor.word(Word::Ordinal)?;
    // "On the 3rd floor" goes on with a noun, and "on the 3rd of May" is read from its number.
    let goes_on = |text: &str| {
        text.starts_with(char::is_alphabetic) && !["at", "or", "and", "please", "instead", "if"].contains(&text)
    };
    (!cursor.0.first().is_some_and(|next| goes_on(next.text)))
        .then(|| vec![Date { day: Some(day as u8), ..Date::default() }])
}

fn month(cursor: &mut Cursor) -> Option<u32> {
    cursor.meaning(|word| if let Word::Month(month) = word { Some(month.into()) } else { None })
}

fn year(cursor: &mut Cursor) -> Option<u32> {
    cursor.attempt(|cursor| {
        cursor.mark(&[",", "de"]);
        cursor.integer(4..=4).and_then(full_year)
    })
}

fn full_year(year: u32) -> Option<u32> {
    match year {
        10..=99 => Some(2000 + year),
        1900..=2199 => Some(year),
        _ => None,
    }
}

fn either_order(first: u32, second: u32, year: Option<u32>) -> Vec<Date> {
    [date(year, first, second), date(year, second, first)].into_iter().flatten().collect()
}

/// `None` if there is no such day. Without a year, 29 February is one.
fn date(year: Option<u32>, month: u32, day: u32) -> Option<Date> {
    NaiveDate::from_ymd_opt(full_year(year.unwrap_or(2000))? as i32, month, day)?;
    Some(Date { year: year.map(|year| year as u16), month: Some(month as u8), day: Some(day as u8), ..Date::default() })
}
