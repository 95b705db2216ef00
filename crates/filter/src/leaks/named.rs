//! Values that a name calls secret: assignments, headers, queries and prose.

use std::ops::Range;

use super::{
    nearby,
    value::{Value, is_placeholder},
};
use crate::{
    bytes::{after, before, byte_at, byte_before, contains, is_alphanumeric, is_letter, is_space, run_end, run_start},
    finding::{Hits, Rule},
    patterns::{Link, NamePart},
};

pub(super) static PASSWORD: Rule =
    Rule::secret("secret.password", "a password; remove it, and share it through a password manager");
pub(super) static CREDENTIAL: Rule =
    Rule::secret("secret.credential", "a value that its name calls a key, token or secret; remove the value");

const LONGEST_NAME: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Password,
    Credential,
}

/// The identifier or word that a keyword is part of.
pub(super) struct Name<'a> {
    pub head: &'a [u8],
    keyword: &'a [u8],
    tail: &'a [u8],
}

pub(super) fn detect(text: &[u8], keyword: Range<usize>, kind: Kind, hits: &mut Hits) {
    // A few cues take in the space before them, or the link that follows.
    let keyword = run_end(text, keyword.start, |byte| byte == b' ' || byte == b',')..keyword.end;
    let letters = run_end(&text[..keyword.end], keyword.start, is_letter);
    let is_short = matches!(letters - keyword.start, 2 | 3) && text[keyword.clone()].is_ascii();
    let keyword =
        keyword.start..if is_short && !contains(&text[keyword.clone()], b"mot") { letters } else { keyword.end };

    let is_name_byte = |byte: u8| is_alphanumeric(byte) || byte == b'_' || byte == b'-';
    let start = run_start(text, keyword.start, LONGEST_NAME, is_name_byte);
    let tail = if text[keyword.start].is_ascii() { after(text, keyword.end, LONGEST_NAME) } else { &[] };
    let end = keyword.end + run_end(tail, 0, is_name_byte);
    let name =
        Name { head: &text[start..keyword.start], keyword: &text[keyword.clone()], tail: &text[keyword.end..end] };
    let lead_in = before(text, start, 24);
    // `tokenizer`, `passenger`, `author`
    if name.runs_on() {
        return;
    }
    let linked = || {
        let (link, link_length) = Link::patterns().longest(after(text, end, 96))?;
        let value = Value::at(text, end + link_length)?;
        // Most keywords are ordinary words followed by ordinary words.
        let is_word = link == Link::Beside
            && !value.quoted
            && value.bytes.len() < 16
            && value.bytes.iter().all(|&byte| is_letter(byte));
        // `<password>@host` is a placeholder, and not an element.
        let is_open_tag = text[end..].starts_with(b">@");
        if is_word
            || is_open_tag
            || !name.is_credential(lead_in, link)
            || is_placeholder(value.bytes)
            || value.is_code(text)
        {
            return None;
        }
        let is_set = link == Link::Assigned && (name.is_upper_case() || b";&?".contains(&byte_before(text, start)))
            || link == Link::Labelled
                && name.is_upper_case()
                && name.head.ends_with(b"_")
                && byte_at(text, value.range.end) == b'\n'
                && !text[end..value.range.start].contains(&b'\n')
            || value.quoted
                && link != Link::Beside
                && !text[end..value.range.start].contains(&b'\n')
                && !value.bytes.contains(&b' ');
        let is_secret = match kind {
            Kind::Password => value.is_password(&name, link, is_set),
            Kind::Credential => value.is_credential(&name, link, is_set),
        };
        is_secret.then_some(value.range)
    };
    let unlinked = || {
        let is_compound = !name.head.is_empty() && name.keyword[0].is_ascii_uppercase() && !name.is_upper_case();
        let value = match kind {
            // A longer name, such as `PassManager`, is about the thing and does not hold it.
            _ if name.is("pin") || name.tail.len() > 1 || is_compound && byte_at(text, end) != b'(' => None,
            Kind::Password if name.is("pass") => {
                nearby::password(text, start..end).filter(|value| (end..end + 12).contains(&value.start))
            }
            Kind::Password => nearby::password(text, start..end),
            Kind::Credential if name.head.is_empty() && (name.is("secret") || name.is("credentials")) => {
                nearby::key(text, start..end).or_else(|| nearby::password(text, start..end))
            }
            Kind::Credential => {
                nearby::key(text, start..end).filter(|_| name.qualifier(lead_in) == Some(NamePart::Guarded))
            }
        };
        value.filter(|_| name.is_credential(lead_in, Link::Labelled))
    };
    match (kind, linked().or_else(unlinked)) {
        (Kind::Password, Some(value)) if !is_meeting_link(text, start) => hits.push(&PASSWORD, value),
        (Kind::Credential, Some(value)) => hits.push(&CREDENTIAL, value),
        _ => {}
    }
}

/// A video call's link carries its passcode, and exists to be shared.
fn is_meeting_link(text: &[u8], name: usize) -> bool {
    contains(&text[run_start(text, name, 96, |byte| !is_space(byte))..name], b"zoom.us/")
}

/// The parts of `AWS_SECRET_KEY`, `x-api-key` or `nextPageToken`, as far as they are known.
fn parts(name: &[u8]) -> impl Iterator<Item = Option<NamePart>> {
    name.split(|&byte| !is_alphanumeric(byte))
        .flat_map(|word| word.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())))
        .map(|part| NamePart::patterns().whole(&part.to_ascii_lowercase()))
}

impl Name<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        self.keyword.eq_ignore_ascii_case(keyword.as_bytes())
    }

    fn is_upper_case(&self) -> bool {
        ![self.head, self.keyword, self.tail].iter().any(|part| part.iter().any(u8::is_ascii_lowercase))
    }

    fn runs_on(&self) -> bool {
        self.tail
            .first()
            .is_some_and(|byte| byte.is_ascii_lowercase() || byte.is_ascii_uppercase() && self.is_upper_case())
    }

    /// `lead_in` is the text before the name, where prose keeps what an identifier has in its head.
    fn qualifier(&self, lead_in: &[u8]) -> Option<NamePart> {
        parts(self.head).last().unwrap_or_else(|| parts(lead_in).last().filter(|_| lead_in.ends_with(b" ")).flatten())
    }

    fn is_credential(&self, lead_in: &[u8], link: Link) -> bool {
        if parts(self.tail).any(|part| part == Some(NamePart::Describing)) {
            return false;
        }
        let (qualifier, in_query) = (self.qualifier(lead_in), matches!(lead_in.last(), Some(b'?' | b'&')));
        let glued = self.head.last().is_some_and(|&byte| is_letter(byte)) && self.keyword[0].is_ascii_lowercase();
        if qualifier == Some(NamePart::Open) && (!self.head.is_empty() || self.keyword.len() <= 5) {
            false
        } else if self.is("key") || self.is("keys") {
            let owned = self.head.is_empty()
                && [&b"my "[..], b"our "].iter().any(|word| contains(before(lead_in, lead_in.len(), 4), word));
            qualifier == Some(NamePart::Guarded)
                || in_query && !glued
                || owned
                || self.head.ends_with(b"_") && self.is_upper_case()
        } else if self.is("sig") || self.is("signature") {
            in_query
        } else if self.is("pass") || self.is("pw") || self.is("pwd") || self.is("auth") {
            (!glued || self.is("pass") && link == Link::Labelled)
                && link != Link::Beside
                && !(self.is("pass") && link == Link::Stated)
        } else {
            !glued || self.keyword.len() > 3
        }
    }
}
