//! Finds secrets in one layer of a text.

mod cards;
mod formats;
mod named;
mod nearby;
mod opaque;
mod pem;
mod randomness;
mod seed_phrase;
mod urls;
mod value;
mod wallets;

use std::collections::BTreeMap;

use memchr::memmem;

use crate::{
    bytes::byte_at,
    finding::{Class, Hit, Hits, Rule},
    layers::Layer,
    numbers,
    patterns::Cue,
    personal,
    survey::Survey,
};

pub(crate) static UNSCANNABLE: Rule = Rule::new(
    "secret.unscannable",
    Class::Secret,
    crate::Verdict::Block,
    "the text has too many layers of encoding, or too many findings, to be checked; send it plainly or in parts",
);
pub(crate) static OWN: Rule = Rule::secret("secret.own_key", "this agent's own key; it never needs to be sent");

/// Each takes another pass over the text.
const MAX_COPIED_VALUES: usize = 32;

/// Whether personal details are looked for too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Secrets,
    SecretsAndPersonal,
}

pub(crate) fn detect(layer: Layer, survey: &Survey, wanted: Wanted, hits: &mut Hits) {
    let text = layer.text.as_bytes();
    if layer.peeled.squeezed {
        // Where words have run together, only a known shape with a random body means anything.
        return formats::detect_unbounded(text, &survey.words, hits);
    }
    let personal = wanted == Wanted::SecretsAndPersonal;

    let mut blocks = pem::Blocks::default();
    for (cue, at) in Cue::patterns().find_at(text, survey.places(|block| block.cues)) {
        match cue {
            Cue::Password => named::detect(text, at, named::Kind::Password, hits),
            Cue::Credential => named::detect(text, at, named::Kind::Credential, hits),
            Cue::Login => hits.extend(&named::PASSWORD, nearby::password(text, at)),
            Cue::TwilioAccount => hits.extend(&named::CREDENTIAL, nearby::token_of_account(text, at)),
            Cue::WalletCall => hits.extend(&wallets::WALLET_KEY, nearby::hex_key(text, at)),
            Cue::SeedPhrase => seed_phrase::detect_announced(text, at.end, hits),
            Cue::OracleLogin => urls::detect_oracle(text, at.end, hits),
            Cue::Residence if personal => personal::address_after(text, at, hits),
            Cue::JwkPrivate => hits.push(&pem::PRIVATE_KEY, at),
            Cue::PemBegin => blocks.begin(text, at, hits),
            Cue::Scheme => urls::detect_login(text, at.start + 3, hits),
            Cue::UserFlag => urls::detect_password(text, at.end, hits),
            Cue::Address if personal => personal::address_at_street(text, at, hits),
            Cue::SpelledAt if personal => personal::spelled_email(text, at, hits),
            Cue::Address | Cue::Residence | Cue::SpelledAt => {}
        }
    }
    // A list of ids looks random once its lines are joined, and turning a hash turns the words that explain it.
    let may_be_random = !(layer.peeled.unchopped || layer.peeled.reversed || layer.peeled.rotated);
    for word in survey.words.iter().cloned() {
        if !formats::detect(text, word.clone(), hits) && !blocks.contain(word.start) && may_be_random {
            opaque::detect(text, word, hits);
        }
    }
    for number in numbers::find(text, survey) {
        if number.len() <= 3 && byte_at(text, number.end) != b'.' {
            wallets::detect_byte_array(text, number.start, hits);
        }
        if !cards::detect(text, number.clone(), hits) && personal {
            personal::at_number(text, number, hits);
        }
    }
    seed_phrase::detect(text, survey, hits);
    if personal {
        personal::emails(text, hits);
    }
}

/// A value that its name gave away once is a secret wherever else it stands.
pub(crate) fn add_copies(text: &str, hits: &mut Vec<Hit>) {
    let is_named = |hit: &&Hit| hit.rule.class == Class::Secret && (6..=128).contains(&hit.range.len());
    let mut values: BTreeMap<&str, &Rule> = BTreeMap::new();
    for hit in hits.iter().filter(is_named).take(MAX_COPIED_VALUES) {
        // Not plain words, which may well mean something else elsewhere.
        values.extend(
            text.get(hit.range.clone())
                .filter(|value| !value.chars().all(char::is_lowercase))
                .map(|value| (value, hit.rule)),
        );
    }
    for (value, rule) in values {
        hits.extend(
            memmem::find_iter(text.as_bytes(), value)
                .take(Hits::LIMIT / MAX_COPIED_VALUES)
                .map(|at| Hit { rule, range: at..at + value.len() }),
        );
    }
}

/// When hits overlap, the one that says most about the secret names it.
pub(crate) fn rank(rule: &Rule) -> impl Ord + use<> {
    let vague = [&named::PASSWORD, &named::CREDENTIAL, &opaque::HIGH_ENTROPY];
    (rule.class, rule.id != OWN.id, vague.iter().position(|vague| vague.id == rule.id))
}
