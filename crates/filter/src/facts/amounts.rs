//! Reads amounts of money, in the ways that different countries write figures.

use lazaretto_protocol::facts::{Amount, Reading};

use super::tokens::{Cursor, Word};

/// More would be no price, and could carry a message.
const MAX_DIGITS: usize = 15;
const MAX_PLACES: u32 = 6;
/// Currencies of countries that write `1.200,50`.
const DECIMAL_COMMA: [&str; 11] = ["EUR", "BRL", "RUB", "PLN", "CZK", "SEK", "NOK", "DKK", "TRY", "UAH", "ZAR"];

/// In millionths.
type Value = u128;

#[derive(Clone, Copy)]
struct Sign<'a> {
    text: &'a str,
    currencies: &'static [&'static str],
}

/// `$1,200`, `1.200,50 €`, `3万5千円`, `EUR 2.5m`, `3 x $40`, `3 seats at $40 each`
pub(super) fn read(cursor: &mut Cursor) -> Option<Reading<Amount>> {
    cursor.attempt(counted).or_else(|| Reading::of(amounts(cursor, None)?))
}

fn counted(cursor: &mut Cursor) -> Option<Reading<Amount>> {
    let quantity = cursor.integer(1..=6)?;
    let mut is_unit_price = cursor.word(Word::Times).is_some();
    let is_noun = |word: &Word| {
        !matches!(
            word,
            Word::At | Word::Times | Word::Currency(_) | Word::Month(_) | Word::Am | Word::Pm | Word::Scale(_)
        )
    };
    for _ in 0..3 {
        cursor.take(|token| {
            (token.text.starts_with(char::is_alphabetic) && token.text != "for" && token.meanings.iter().all(is_noun))
                .then_some(())
        });
    }
    is_unit_price |= cursor.mark(&["@", "à"]).is_some() || cursor.word(Word::Times).is_some();
    cursor.mark(&["at", "for", ","]);
    let amounts = amounts(cursor, Some(quantity))?;
    (cursor.word(Word::Each).is_some() || is_unit_price).then(|| Reading::of(amounts))?
}

fn amounts(cursor: &mut Cursor, quantity: Option<u32>) -> Option<Vec<Amount>> {
    let minus = |cursor: &mut Cursor| {
        cursor.take(|token| (token.text == "-" && !token.attached).then_some(())).filter(|()| cursor.is_attached())
    };
    let is_negative = cursor.attempt(minus).is_some();
    let before = sign(cursor);
    let number = cursor.take(|token| token.is_number().then_some(token.text))?;
    let scale = scale(cursor);
    let mut lower_parts = 0;
    // `3万5千`, `3万5000`
    while scale > 0
        && cursor.is_attached()
        && let Some(part) = cursor.integer(1..=4)
    {
        lower_parts += Value::from(part) * Value::pow(10, MAX_PLACES + self::scale(cursor));
    }
    // In `$5 €6` and `at 5 $6`, the second sign belongs to the next number.
    let after = cursor.attempt(|cursor| {
        let is_attached = cursor.is_attached();
        sign(cursor).filter(|_| is_attached && before.is_none() || !(cursor.is_attached() && cursor.0[0].is_number()))
    });
    let sign = after.or(before)?;

    let is_comma_country = sign.currencies.iter().all(|currency| DECIMAL_COMMA.contains(currency));
    // An English name, a code, or `€` in front, goes with English grouping.
    let is_english =
        sign.text.is_ascii() && !sign.text.eq_ignore_ascii_case("r$") || before.is_some() && sign.text == "€";
    let groups_by = |separator| match separator {
        ',' => !is_comma_country || is_english,
        _ => is_comma_country,
    };
    let values = values(number, |separator| scale == 0 && groups_by(separator))?;
    let amount = |value: Value, currency: &str| Amount {
        value: format(value * Value::pow(10, scale) + lower_parts, is_negative),
        currency: currency.to_owned(),
        quantity,
    };
    Some(sign.currencies.iter().flat_map(|currency| values.iter().map(|&value| amount(value, currency))).collect())
}

fn sign<'a>(cursor: &mut Cursor<'a>) -> Option<Sign<'a>> {
    let text = cursor.0.first()?.text;
    cursor.meaning(|word| if let Word::Currency(currencies) = word { Some(Sign { text, currencies }) } else { None })
}

fn scale(cursor: &mut Cursor) -> u32 {
    // `$5 b` is not five billion.
    let is_loose_letter = cursor.0.first().is_some_and(|token| token.text.len() == 1 && !token.attached);
    cursor
        .meaning(|word| if let (Word::Scale(power), false) = (word, is_loose_letter) { Some(power) } else { None })
        .unwrap_or(0)
}

/// What `number` can mean. One separator before three digits may group or divide, unless `groups_by` it.
fn values(number: &str, groups_by: impl Fn(char) -> bool) -> Option<Vec<Value>> {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let value = |whole: &str, fraction: &str| {
        let mut groups = whole.split(['.', ',', ' ', '\'']).skip(1);
        // Two-digit groups are Indian: `1,20,000`.
        let is_grouped = groups.clone().last().is_none_or(|last| last.len() == 3)
            && groups.all(|group| matches!(group.len(), 2 | 3));
        (is_grouped && digits(whole).len() <= MAX_DIGITS && fraction.len() <= MAX_PLACES as usize).then_some(())?;
        format!("{}{fraction:0<6}", digits(whole)).parse::<Value>().ok()
    };
    let Some(last) = number.rfind(['.', ',']) else { return Some(vec![value(number, "")?]) };
    let (whole, separator, tail) = (&number[..last], char::from(number.as_bytes()[last]), &number[last + 1..]);
    if whole.contains(separator) {
        Some(vec![value(number, "")?])
    } else if tail.len() != 3 || whole.len() > 3 || whole.starts_with('0') {
        Some(vec![value(whole, tail)?])
    } else if groups_by(separator) {
        Some(vec![value(number, "")?])
    } else {
        Some(vec![value(number, "")?, value(whole, tail)?])
    }
}

fn format(value: Value, is_negative: bool) -> String {
    let (whole, fraction) = (value / Value::pow(10, MAX_PLACES), value % Value::pow(10, MAX_PLACES));
    let sign = if is_negative { "-" } else { "" };
    match format!("{fraction:06}").trim_end_matches('0') {
        "" => format!("{sign}{whole}"),
        places => format!("{sign}{whole}.{places:0<2}"),
    }
}
