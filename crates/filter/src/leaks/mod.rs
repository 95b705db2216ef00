//! Finds secrets in one layer of a text.

mod cards;
mod formats;
mod named;
mod opaque;
mod pem;
mod randomness;
mod seed_phrase;
mod urls;
mod wallets;

use crate::{
    finding::{Class, Hits, Rule},
    layers::Layer,
    numbers,
    patterns::Cue,
    personal,
};

pub(crate) static UNSCANNABLE: Rule = Rule::new(
    "secret.unscannable",
    Class::Secret,
    crate::Verdict::Block,
    "the text has too many layers of encoding, or too many findings, to be checked; send it plainly or in parts",
);
pub(crate) static OWN: Rule = Rule::secret("secret.own_key", "this agent's own key; it never needs to be sent");

/// Whether personal details are looked for too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Secrets,
    SecretsAndPersonal,
}

pub(crate) fn detect(layer: Layer, wanted: Wanted, hits: &mut Hits) {
    let text = layer.text.as_bytes();
    if layer.peeled.squeezed {
        // Where words have run together, only a known shape with a random body means anything.
        return formats::detect_unbounded(text, hits);
    }
    let personal = wanted == Wanted::SecretsAndPersonal;

    let mut blocks = pem::Blocks::default();
    for (cue, at) in Cue::patterns().find(text) {
        match cue {
            Cue::Password => named::detect(text, at, named::Kind::Password, hits),
            Cue::Credential => named::detect(text, at, named::Kind::Credential, hits),
            Cue::JwkPrivate => hits.push(&pem::PRIVATE_KEY, at),
            Cue::PemBegin => blocks.begin(text, at, hits),
            Cue::Scheme => urls::detect_login(text, at.start + 3, hits),
            Cue::UserFlag => urls::detect_password(text, at.end, hits),
            Cue::Address if personal => personal::address_at_street(text, at, hits),
            Cue::SpelledAt if personal => personal::spelled_email(text, at, hits),
            Cue::Address | Cue::SpelledAt => {}
        }
    }
    for word in formats::words(text).filter(|word| !blocks.contain(word.start)) {
        if !formats::detect(text, word.clone(), hits) {
            opaque::detect(text, word, hits);
        }
    }
    for number in numbers::find(text) {
        wallets::detect_byte_array(text, number.start, hits);
        if !cards::detect(text, number.clone(), hits) && personal {
            personal::at_number(text, number, hits);
        }
    }
    seed_phrase::detect(text, hits);
    if personal {
        personal::emails(text, hits);
    }
}

/// When hits overlap, the one that says most about the secret names it.
pub(crate) fn rank(rule: &Rule) -> impl Ord + use<> {
    let vague = [&named::PASSWORD, &named::CREDENTIAL, &opaque::HIGH_ENTROPY];
    (rule.class, rule.id != OWN.id, vague.iter().position(|vague| vague.id == rule.id))
}
