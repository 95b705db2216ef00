//! Values that a name calls secret: assignments, headers, queries and prose.

use std::ops::Range;

use super::{nearby, randomness};
use crate::{
    bytes::{after, before, byte_at, byte_before, contains, is_alphanumeric, is_letter, is_space, run_end, run_start},
    finding::{Hits, Rule},
    layers::blobs::Radix,
    patterns::{Link, NamePart, Placeholder, Predicate, Public},
};

pub(super) static PASSWORD: Rule =
    Rule::secret("secret.password", "a password; remove it, and share it through a password manager");
pub(super) static CREDENTIAL: Rule =
    Rule::secret("secret.credential", "a value that its name calls a key, token or secret; remove the value");

const LONGEST_NAME: usize = 48;
const LONGEST_VALUE: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Password,
    Credential,
}

/// The identifier or word that a keyword is part of.
struct Name<'a> {
    head: &'a [u8],
    keyword: &'a [u8],
    tail: &'a [u8],
}

struct Value<'a> {
    bytes: &'a [u8],
    range: Range<usize>,
    quoted: bool,
    /// No more words follow it in the sentence.
    last: bool,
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

pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_constant = value.contains(&b'_') && value.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_');
    is_constant
        || randomness::distinct_bytes(value) <= 1
        || Placeholder::patterns().whole(value).is_some()
        || randomness::is_filler(value)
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
    fn is(&self, keyword: &str) -> bool {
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

impl<'a> Value<'a> {
    fn at(text: &'a [u8], start: usize) -> Option<Self> {
        let quote = [&b"\""[..], b"'", b"`", "“".as_bytes(), "‘".as_bytes(), b"**"]
            .into_iter()
            .find(|quote| text[start..].starts_with(quote));
        let start = start + quote.map_or(0, <[u8]>::len);
        // `Authorization: Basic …`
        let scheme =
            ["basic ", "token "].iter().find(|scheme| after(text, start, 6).eq_ignore_ascii_case(scheme.as_bytes()));
        let start = start + scheme.map_or(0, |scheme| scheme.len());
        let rest = after(text, start, LONGEST_VALUE);

        let closing =
            quote.and_then(|quote| rest.iter().take_while(|&&byte| byte != b'\n').position(|&byte| byte == quote[0]));
        let length = closing.unwrap_or_else(|| {
            let in_query = matches!(byte_before(text, start), b'=');
            let word = run_end(rest, 0, |byte| byte.is_ascii_graphic() && !b"\"`;".contains(&byte));
            // The next parameter of a query, or a closing tag.
            let next = (1..word).find(|&at| {
                rest[at..].starts_with(b"</")
                    || in_query
                        && rest[at] == b'&'
                        && byte_at(rest, run_end(rest, at + 1, |byte| is_alphanumeric(byte) || b"_-".contains(&byte)))
                            == b'='
            });
            let word = &rest[..next.unwrap_or(word)];
            word.strip_suffix(b"**")
                .unwrap_or(word)
                .iter()
                .rposition(|byte| !b".,:?)]}'".contains(byte))
                .map_or(0, |last| last + 1)
        });
        let follows = &rest[length..];
        let last = !(follows.starts_with(b" ") && is_alphanumeric(byte_at(follows, 1)));
        let end = if length == LONGEST_VALUE {
            run_end(after(text, start, 16 * LONGEST_VALUE), 0, |byte| !is_space(byte))
        } else {
            length
        };
        (length >= 4).then(|| Self {
            bytes: &rest[..length],
            range: start..start + end,
            quoted: closing.is_some(),
            last,
        })
    }

    /// `settings.api_key`, `fetch_token(…)`, `os.environ[…]`, `Option<String>`.
    fn is_code(&self, text: &[u8]) -> bool {
        let is_path_byte = |byte: u8| is_alphanumeric(byte) || b"_.:$&*".contains(&byte);
        let path = &self.bytes[..run_end(self.bytes, 0, is_path_byte)];
        let is_called =
            matches!(after(text, self.range.start + path.len(), 2), [b'(' | b'[', ..] | [b'<', b'A'..=b'z' | b'&']);
        let is_member = path.len() == self.bytes.len() && (path.contains(&b'.') || path.contains(&b':'));
        !self.quoted
            && (is_called || is_member)
            && !path.first().is_some_and(u8::is_ascii_digit)
            && !randomness::is_random(path)
    }

    fn is_password(&self, name: &Name, link: Link, is_set: bool) -> bool {
        let bytes = self.bytes;
        let has = |wanted: fn(&u8) -> bool| bytes.iter().any(wanted);
        let is_number = bytes.iter().all(u8::is_ascii_digit);
        if name.is("pin") {
            return is_number && bytes.len() <= 8 && link != Link::Beside;
        }
        // Names of variables and fields: `db_password`, `newPassword`.
        if !has(u8::is_ascii_digit) && contains(bytes, b"passw") {
            return false;
        }
        let has_symbol = bytes[..bytes.len() - 1].iter().any(|byte| b"!@#$%^&*+=?~".contains(byte));
        if matches!(bytes, [b'*' | b'&', rest @ ..] if rest.iter().all(|&byte| is_letter(byte) || byte == b'_')) {
            return false;
        }
        let is_measure = bytes[0].is_ascii_digit() && bytes.contains(&b'-') && !has(u8::is_ascii_uppercase);
        let is_mixed = has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || has_symbol) && !is_measure;
        let is_plain_word = bytes.iter().all(|&byte| is_letter(byte) || byte == b'!');
        let is_phrase = bytes.split(|&byte| byte == b'-' || byte == b' ').count() >= 3;
        match link {
            _ if is_set => Predicate::patterns().whole(bytes).is_none() || link == Link::Assigned,
            _ if bytes.contains(&b' ') => link == Link::Stated || is_mixed && bytes.len() < 24,
            Link::Beside => is_mixed && bytes.len() >= 7 && !bytes.contains(&b'/'),
            _ if is_mixed || randomness::is_random(bytes) && bytes.len() >= 12 => bytes.len() >= 6,
            Link::Stated if is_number => self.last,
            Link::Stated => {
                // `Predicate` knows English only.
                let is_english = ["password", "passphrase", "passcode"].iter().any(|keyword| name.is(keyword));
                self.last
                    && (is_phrase || is_english && is_plain_word && bytes.len() >= 6)
                    && Predicate::patterns().whole(bytes).is_none()
            }
            Link::Assigned | Link::Labelled => self.last && (is_phrase || is_number && bytes.len() >= 6),
        }
    }

    fn is_credential(&self, name: &Name, link: Link, is_set: bool) -> bool {
        let bytes = self.bytes;
        if name.is("authorization")
            && Radix::Base64.decode(bytes).is_ascii()
            && Radix::Base64.decode(bytes).contains(&b':')
        {
            return !Radix::Base64.decode(bytes).rsplit(|&byte| byte == b':').next().is_some_and(is_placeholder);
        }
        let is_chain_address = bytes.len() == 42 && bytes.starts_with(b"0x")
            || name.is("token") && name.head.is_empty() && super::wallets::is_address(bytes);
        // The header that every JWT begins with.
        let is_jwt_header = bytes.starts_with(b"eyJhbGci") && bytes.len() < 40 && !bytes.contains(&b'.');
        let is_publishable = bytes.starts_with(b"pk_") && Public::patterns().whole(bytes).is_some();
        if bytes.contains(&b' ') || is_chain_address || is_publishable || is_jwt_header {
            return false;
        }
        let is_chosen = || is_set && name.is("secret") && bytes.len() >= 8 && bytes.iter().any(u8::is_ascii_digit);
        let shortest = if is_set {
            12
        } else if link == Link::Beside {
            20
        } else {
            16
        };
        let is_base32 = || {
            bytes.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7'))
                && randomness::distinct_bytes(bytes) >= 14
        };
        let is_time = matches!(bytes, [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, b'T', ..]);
        let is_named = randomness::is_identifier(bytes) && !(is_set && bytes.iter().any(u8::is_ascii_digit));
        bytes.len() >= shortest && !is_named && (randomness::is_opaque(bytes) || is_base32()) && !is_time || is_chosen()
    }
}
