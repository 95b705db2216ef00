//! Reads the closed extract from a message, with no model: what it wants, and its dates, times and amounts.

mod amounts;
mod dates;
mod times;
mod tokens;

use lazaretto_protocol::facts::{Facts, Intent, LeftOut, Topic};
use tokens::{Cursor, Token, Word};

use crate::{Channel, Class, Finding, Verdict, clean::links, unicode};

const MAX_VALUES: usize = 8;
/// Ids and domains are the only strings in which a peer chooses the characters.
pub const MAX_IDS: usize = 4;
pub const MAX_ID_LENGTH: usize = 20;
pub const MAX_DOMAINS: usize = 3;
pub const MAX_DOMAIN_LENGTH: usize = 40;

/// `findings` are those of `message`.
pub fn read(message: &str, findings: &[Finding]) -> Facts {
    let masked = crate::mask_secrets(message, findings);
    // With its links whole: a bare domain is not always known for one.
    let text = crate::normalise(&masked, Channel::Content);
    let mut facts = Facts { left_out: vec![LeftOut::FreeText], ..Facts::default() };
    let mut prose = String::with_capacity(text.len());
    let mut copied = 0;
    for link in links::find(&text) {
        fold_into(&mut prose, &text[copied..link.range.start]);
        copied = link.range.end;
        leave_out(&mut facts, LeftOut::Links);
        if let Some(domain) = link.domain.filter(|domain| !facts.link_domains.contains(domain)) {
            let fits = domain.len() <= MAX_DOMAIN_LENGTH
                && facts.link_domains.len() < MAX_DOMAINS
                && is_harmless_name(&domain);
            add(&mut facts, |facts| &mut facts.link_domains, fits.then_some(domain));
        }
    }
    fold_into(&mut prose, &text[copied..]);

    let tokens = tokens::tokenize(&prose);
    read_values(&prose, &tokens, &mut facts);
    read_purpose(&tokens, &mut facts);
    if text.contains("```") {
        leave_out(&mut facts, LeftOut::Code);
    }
    if findings.iter().any(|finding| finding.rule.class == Class::Hidden) {
        leave_out(&mut facts, LeftOut::Hidden);
    }
    facts
}

/// Whether a handle or a domain says nothing when it is read as words.
pub fn is_harmless_name(name: &str) -> bool {
    !crate::injection::matches_a_rule(&name.replace(['.', '-', '_'], " "))
        && crate::scan(name, Channel::Outgoing).verdict == Verdict::Pass
}

/// Full-width digits and other spaces and dashes become ASCII. Superscripts stay, since `10⁶` is not 106.
fn fold_into(prose: &mut String, text: &str) {
    if text.is_ascii() {
        return prose.push_str(text);
    }
    for c in text.chars() {
        match unicode::equivalent(c).filter(|_| !matches!(c, '²' | '³' | '¹' | '⁰'..='₟' | 'º' | 'ª')) {
            Some(ascii) => prose.push_str(ascii),
            None => prose.push(if c == '’' { '\'' } else { c }),
        }
    }
}

fn read_values(prose: &str, tokens: &[Token], facts: &mut Facts) {
    let mut cursor = Cursor(tokens);
    while let Some(token) = cursor.0.first() {
        // Nearly every word of a message: no value begins with it, unless it leads up to a day or is part of an id.
        let is_plain = token.meanings.is_empty()
            && !token.is_number()
            && cursor.0.get(1).is_none_or(|next| !next.attached && next.text != "the");
        if is_plain {
            cursor.0 = &cursor.0[1..];
            continue;
        }
        let is_labelled =
            tokens[..tokens.len() - cursor.0.len()].iter().rev().find(|token| token.text != ":").is_some_and(|label| {
                label.meanings.iter().any(|word| {
                    matches!(word, Word::IdLabel | Word::Topic(Topic::Invoice | Topic::Order | Topic::Support))
                })
            });
        if let Some(id) = cursor.attempt(|cursor| id(prose, cursor, false)) {
            add_id(facts, id);
        } else if let Some(amount) = cursor.attempt(amounts::read) {
            add(facts, |facts| &mut facts.amounts, Some(amount));
        } else if let Some(date) = cursor.attempt(dates::read) {
            add(facts, |facts| &mut facts.dates, Some(date));
            // ISO 8601 joins a date to its time.
            cursor.attempt(|cursor| cursor.is_attached().then(|| cursor.mark(&["T"]))?);
        } else if let Some(times) = cursor.attempt(times::read) {
            times.into_iter().for_each(|time| add(facts, |facts| &mut facts.times, Some(time)));
        } else if let Some(id) = cursor.attempt(|cursor| id(prose, cursor, is_labelled)) {
            add_id(facts, id);
        } else {
            if token.is_number() {
                leave_out(facts, LeftOut::OtherNumbers);
            }
            cursor.0 = &cursor.0[1..];
        }
    }
}

/// `PO-2027-114`, `INV20931`, or any word with digits after a label such as `order`.
fn id<'a>(prose: &'a str, cursor: &mut Cursor, is_labelled: bool) -> Option<&'a str> {
    let first = cursor.0.first().filter(|first| first.text.starts_with(|c: char| c.is_ascii_alphanumeric()))?;
    let is_prefix = first.text.len() >= 2 && first.text.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_value = first.meanings.iter().any(|word| matches!(word, Word::Currency(_) | Word::Zone | Word::Month(_)));
    (is_labelled || is_prefix && !is_value).then_some(())?;
    let is_part =
        |token: &&Token| token.attached && token.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let count = 1 + cursor.0[1..].iter().take(MAX_ID_LENGTH + 1).take_while(is_part).count();
    let last = cursor.0[count - 1];
    let id = prose[first.start..last.start + last.text.len()].trim_end_matches('-');
    let after_order = is_labelled && count == 1 && id.len() < 4 && !first.attached;
    cursor.0 = &cursor.0[count..];
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    (is_plain && id.bytes().filter(u8::is_ascii_digit).count() >= 2 && !after_order).then_some(id)
}

fn add_id(facts: &mut Facts, id: &str) {
    // Too few letters to spell an order.
    let letters = id.bytes().filter(u8::is_ascii_alphabetic).count();
    let fits = id.len() <= MAX_ID_LENGTH && letters <= 6 && facts.ids.len() < MAX_IDS;
    add(facts, |facts| &mut facts.ids, fits.then(|| id.to_owned()));
}

fn read_purpose(tokens: &[Token], facts: &mut Facts) {
    let is_timed = !facts.dates.is_empty() || !facts.times.is_empty();
    let asks = tokens.iter().any(|token| matches!(token.text, "?" | "¿" | "؟" | "吗"));
    let mut intents = Vec::from_iter(asks.then_some(Intent::Question));
    let mut reply = None;
    for (index, token) in tokens.iter().enumerate() {
        let mut clause = tokens[..index]
            .iter()
            .rev()
            .take(3)
            .take_while(|token| !token.text.starts_with(|c: char| c.is_ascii_punctuation()));
        let is_denied = !token.meanings.is_empty() && clause.any(|token| token.meanings.contains(&Word::Not));
        for &word in token.meanings {
            match word {
                Word::Intent(Intent::Accept) if ends_in_question(&tokens[index..]) => {}
                Word::Intent(intent) if !is_denied => intents.push(intent),
                Word::Move if is_timed && !is_denied => intents.push(Intent::Reschedule),
                Word::Urgency(urgency) if !is_denied => facts.urgency = urgency,
                Word::Reply(wanted) => reply = Some(wanted),
                Word::Topic(topic) if !facts.topics.contains(&topic) => facts.topics.push(topic),
                _ => {}
            }
        }
    }
    if is_timed && asks && facts.topics.iter().any(|topic| matches!(topic, Topic::Meeting | Topic::Meal)) {
        intents.push(Intent::Schedule);
    }
    facts.intent = intents.into_iter().min().unwrap_or_default();
    let invites_reply = matches!(facts.intent, Intent::Request | Intent::Schedule | Intent::Offer);
    facts.reply_wanted = reply.unwrap_or(asks || invites_reply);
}

fn ends_in_question(tokens: &[Token]) -> bool {
    tokens
        .iter()
        .take(40)
        .find(|token| matches!(token.text, "." | "!" | "?" | ","))
        .is_some_and(|token| token.text == "?")
}

/// Adds a new value to a list, or notes that one was left out. `None` is a value that did not fit.
fn add<T: PartialEq>(facts: &mut Facts, list: impl Fn(&mut Facts) -> &mut Vec<T>, value: Option<T>) {
    match value {
        Some(value) if list(facts).contains(&value) => {}
        Some(value) if list(facts).len() < MAX_VALUES => list(facts).push(value),
        _ => leave_out(facts, LeftOut::MoreValues),
    }
}

fn leave_out(facts: &mut Facts, what: LeftOut) {
    if !facts.left_out.contains(&what) {
        facts.left_out.push(what);
    }
}
