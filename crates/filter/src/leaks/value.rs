//! The value that follows a credential's name: where it ends, and whether it is the real thing.

use std::ops::Range;

use super::{named::Name, randomness};
use crate::{
    bytes::{after, byte_at, contains, is_alphanumeric, is_letter, is_space, run_end},
    layers::blobs::Radix,
    patterns::{Cue, Link, Placeholder, Predicate, Public},
};

const LONGEST_VALUE: usize = 512;

pub(super) struct Value<'a> {
    pub bytes: &'a [u8],
    pub range: Range<usize>,
    pub quoted: bool,
    /// No more words follow it in the sentence.
    last: bool,
}

pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_constant = value.contains(&b'_') && value.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_');
    // The word for a password, in a translation file.
    let is_label = Cue::patterns().automaton.whole(value) == Some(Cue::Password);
    is_constant
        || is_label
        || randomness::distinct_bytes(value) <= 1
        || Placeholder::patterns().whole(value).is_some()
        || randomness::is_filler(value)
}

impl<'a> Value<'a> {
    pub fn at(text: &'a [u8], start: usize) -> Option<Self> {
        let quote = [&b"\""[..], b"'", b"`", "“".as_bytes(), "‘".as_bytes(), b"**"]
            .into_iter()
            .find(|quote| text[start..].starts_with(quote));
        let start = start + quote.map_or(0, <[u8]>::len);
        // `Authorization: Basic …`
        let scheme =
            ["basic ", "token "].iter().find(|scheme| after(text, start, 6).eq_ignore_ascii_case(scheme.as_bytes()));
        let start = start + scheme.map_or(0, |scheme| scheme.len());
        let rest = after(text, start, LONGEST_VALUE);

        // A quote with a letter after it was escaped.
        let closes =
            |at: &usize| quote.is_some_and(|quote| rest[*at] == quote[0]) && !is_alphanumeric(byte_at(rest, at + 1));
        let closing = quote.and_then(|_| (0..run_end(rest, 0, |byte| byte != b'\n')).find(closes));
        let length = closing.unwrap_or_else(|| unquoted_length(rest));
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
    pub fn is_code(&self, text: &[u8]) -> bool {
        let is_path_byte = |byte: u8| is_alphanumeric(byte) || b"_.:$&*".contains(&byte);
        let path = &self.bytes[..run_end(self.bytes, 0, is_path_byte)];
        let is_called =
            matches!(after(text, self.range.start + path.len(), 2), [b'(' | b'[', ..] | [b'<', b'A'..=b'z' | b'&']);
        let ends_in_number = path.last_chunk::<2>().is_some_and(|end| end.iter().all(u8::is_ascii_digit))
            && path[0].is_ascii_uppercase();
        let is_member =
            path.len() == self.bytes.len() && !ends_in_number && (path.contains(&b'.') || path.contains(&b':'));
        !self.quoted
            && (is_called || is_member)
            && !path.first().is_some_and(u8::is_ascii_digit)
            && !randomness::is_random(path)
    }

    pub fn is_password(&self, name: &Name, link: Link, is_set: bool) -> bool {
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
        let is_mixed = has(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
            && (has(u8::is_ascii_digit) || has_symbol)
            && !is_measure;
        let is_plain_word = bytes.iter().all(|&byte| is_letter(byte) || byte == b'!');
        let is_phrase = bytes.split(|&byte| byte == b'-' || byte == b' ').count() >= 3;
        match link {
            _ if is_set => Predicate::patterns().whole(bytes).is_none() || link == Link::Assigned,
            _ if bytes.contains(&b' ') => {
                link == Link::Stated
                    || is_mixed && bytes.len() < 24
                    || is_phrase
                        && bytes
                            .split(|&byte| byte == b' ')
                            .all(|word| word.len() >= 4 && word.iter().all(u8::is_ascii_lowercase))
            }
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

    pub fn is_credential(&self, name: &Name, link: Link, is_set: bool) -> bool {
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

/// Up to a space, a closing tag, or the next setting of a query or a connection string, less a sentence's punctuation.
fn unquoted_length(text: &[u8]) -> usize {
    let is_two_byte_letter = |byte: u8| matches!(byte, 0x80..=0xBF | 0xC3..=0xD4);
    let word = &text
        [..run_end(text, 0, |byte| byte.is_ascii_graphic() && !b"\"`".contains(&byte) || is_two_byte_letter(byte))];
    let is_setting =
        |at: usize| byte_at(text, run_end(text, at, |byte| is_alphanumeric(byte) || b"_- ".contains(&byte))) == b'=';
    let end =
        (1..word.len()).find(|&at| word[at..].starts_with(b"</") || b"&;".contains(&word[at]) && is_setting(at + 1));
    let word = &word[..end.unwrap_or(word.len())];
    word.strip_suffix(b"**")
        .unwrap_or(word)
        .iter()
        .rposition(|byte| !b".,:;?)]}'".contains(byte))
        .map_or(0, |last| last + 1)
}
