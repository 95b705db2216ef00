//! Payment card numbers.

use std::ops::Range;

use crate::{
    bytes::{after, byte_at, byte_before, contains, is_alphanumeric, run_end},
    context,
    finding::{Hits, Rule},
    numbers,
    patterns::Context,
};

static CARD: Rule = Rule::secret("secret.card", "a payment card number; remove it, or give only its last four digits");

/// The ways in which cards are printed.
const GROUPINGS: [&[usize]; 10] =
    [&[5, 6, 4], &[4, 4, 4, 4, 3], &[4, 4, 4, 4], &[4, 6, 5], &[4, 6, 4], &[4, 4, 4, 3], &[16], &[15], &[14], &[19]];

/// True if `number` holds a card.
pub(super) fn detect(text: &[u8], number: Range<usize>, hits: &mut Hits) -> bool {
    if number.len() < 9 {
        return false;
    }
    if let Some(card) = broken_card(text, number.clone()) {
        hits.push(&CARD, card);
        return true;
    }
    if number.len() < 14 {
        return false;
    }
    let mut found = false;
    let mut rest = numbers::groups(text, number.clone());
    let mut previous: Option<Range<usize>> = None;
    loop {
        let card = GROUPINGS.iter().find_map(|grouping| card_at(text, rest.clone(), grouping));
        // Groups of four that go on to the left are an IBAN or a tracking number.
        let is_continued =
            previous.is_some_and(|group| group.len() == 4 || group.len() == 2 && group.start == number.start);
        if let Some(card) = card.filter(|card| !is_continued && stands_alone(text, card)) {
            let named = context::nearest(text, card.start, 32, &[Context::Card, Context::Number, Context::Id]);
            if matches!(named, None | Some(Context::Card)) {
                hits.push(&CARD, card);
                found = true;
            }
        }
        previous = rest.next();
        if previous.is_none() {
            return found;
        }
    }
}

/// A card that a line break or stray spaces have taken out of its grouping.
fn broken_card(text: &[u8], number: Range<usize>) -> Option<Range<usize>> {
    let next_line = run_end(text, number.end, |byte| matches!(byte, b' ' | b'-' | b'\r' | b'\n'));
    let is_wrapped = text[number.end..next_line].contains(&b'\n') && byte_at(text, next_line).is_ascii_digit();
    let end = if is_wrapped { next_line + numbers::end(after(text, next_line, 16), 0) } else { number.end };
    let card = Some(number.start..end).filter(|card| card.len() <= 32 && card.len() >= 16)?;
    let written = &text[card.clone()];
    let digits: Vec<u8> = written.iter().filter(|byte| byte.is_ascii_digit()).map(|digit| digit - b'0').collect();
    let is_card = matches!(digits.len(), 15 | 16)
        && !written.iter().any(|byte| b"./()".contains(byte))
        && stands_alone(text, &card)
        && is_issued(&digits);
    is_card.then_some(())?;
    match context::nearest(text, card.start, 32, &[Context::Card, Context::Number, Context::Id, Context::Phone]) {
        Some(Context::Card) => Some(card),
        None if is_wrapped || contains(written, b"  ") || contains(written, b" -") || contains(written, b"- ") => {
            Some(card)
        }
        _ => None,
    }
}

fn card_at(text: &[u8], mut groups: impl Iterator<Item = Range<usize>>, grouping: &[usize]) -> Option<Range<usize>> {
    let card: Vec<Range<usize>> =
        grouping.iter().map(|&width| groups.next().filter(|group| group.len() == width)).collect::<Option<_>>()?;
    // An expiry date or a security code may follow, but not another group of four.
    if grouping.len() > 1 && groups.next().is_some_and(|group| group.len() == 4) {
        return None;
    }
    let mut digits: Vec<u8> = card.iter().flat_map(|group| &text[group.clone()]).map(|digit| digit - b'0').collect();
    // Read backwards too, when the grouping already says that it is a card.
    if !is_issued(&digits) && matches!(grouping, [4, 4, 4, 4] | [5, 6, 4]) {
        digits.reverse();
    }
    is_issued(&digits).then_some(card.first()?.start..card.last()?.end)
}

/// Not part of a word, a path or a decimal.
fn stands_alone(text: &[u8], card: &Range<usize>) -> bool {
    let (previous, next) = (byte_before(text, card.start), byte_at(text, card.end));
    let joins = |mark: u8, beyond: u8| is_alphanumeric(mark) || b"._-/".contains(&mark) && is_alphanumeric(beyond);
    !joins(previous, byte_before(text, card.start.saturating_sub(1))) && !joins(next, byte_at(text, card.end + 1))
}

fn is_issued(digits: &[u8]) -> bool {
    let prefix = digits.iter().take(4).fold(0, |prefix, &digit| prefix * 10 + u32::from(digit));
    let has_issuer = match digits.len() {
        14 => matches!(prefix, 3000..=3059 | 3600..=3699 | 3800..=3899),
        15 => matches!(prefix, 3400..=3499 | 3700..=3799),
        16 => {
            matches!(prefix, 2200..=2204 | 2221..=2720 | 3528..=3589 | 4000..=5599 | 6011 | 6200..=6299 | 6440..=6599)
        }
        _ => matches!(prefix, 4000..=4999 | 6200..=6299),
    };
    let luhn: u32 = digits
        .iter()
        .rev()
        .zip([1, 2].into_iter().cycle())
        .map(|(&digit, weight)| u32::from(digit * weight / 10 + digit * weight % 10))
        .sum();
    has_issuer && luhn.is_multiple_of(10)
}
