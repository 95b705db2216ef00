//! Email addresses, also spelled out.

use std::ops::Range;

use crate::{
    bytes::{after, byte_at, byte_before, contains, is_alphanumeric, is_space, run_end, run_start},
    finding::{Hits, Rule},
    patterns::Placeholder,
};

static EMAIL: Rule = Rule::personal("personal.email", "an email address; remove it, or ask the owner to permit it");

/// RFC 5321's limits.
const LONGEST_MAILBOX: usize = 64;
const LONGEST_DOMAIN: usize = 255;
const DOTS: [&str; 7] = [".", "dot", "punto", "ponto", "punkt", "point", "period"];

pub(crate) fn emails(text: &[u8], hits: &mut Hits) {
    for at in memchr::memchr_iter(b'@', text) {
        let start = mailbox_start(text, at);
        let domain = after(text, at + 1, LONGEST_DOMAIN);
        let domain = &domain[..run_end(domain, 0, |byte| is_label_byte(byte) || matches!(byte, b'.' | 0x80..=0xBF))];
        let domain = &domain[..domain.iter().rposition(|&byte| is_alphanumeric(byte)).map_or(0, |last| last + 1)];
        let end = at + 1 + domain.len();
        // `git@host:path` and `ssh://user@host` name accounts on machines.
        let is_login = || {
            byte_at(text, end) == b':' && !is_space(byte_at(text, end + 1))
                || &text[start..at] == b"git"
                || matches!(byte_before(text, start), b'/' | b':')
                    && contains(&text[run_start(text, start, 96, |byte| !is_space(byte))..start], b"://")
        };
        let is_placeholder = Placeholder::patterns().whole(&text[start..end]) == Some(Placeholder::Email);
        if start < at && is_mail_domain(domain) && !is_login() && !is_placeholder {
            hits.push(&EMAIL, start..end);
        }
    }
}

/// `mira [at] post [dot] com`, `mira(at)post.com`, `mira at post dot com`. `cue` is a spelled `at` or `dot`.
pub(crate) fn spelled_email(text: &[u8], cue: Range<usize>, hits: &mut Hits) {
    let window = run_start(text, cue.start, LONGEST_MAILBOX, |byte| byte != b'\n')
        ..cue.start + run_end(after(text, cue.start, 96), 0, |byte| byte != b'\n');
    let mut words = Vec::new();
    let mut at = window.start;
    while at < window.end {
        let end = run_end(&text[..window.end], at, |byte| is_label_byte(byte) || b"._+".contains(&byte)).max(at + 1);
        if !is_space(text[at]) && !b"[](){}<>".contains(&text[at]) {
            words.push(at..end);
        }
        at = end;
    }
    let is = |index: usize, names: &[&str]| {
        words
            .get(index)
            .is_some_and(|word| names.iter().any(|name| text[word.clone()].eq_ignore_ascii_case(name.as_bytes())))
    };
    for sign in
        (1..words.len().saturating_sub(1)).filter(|&index| is(index, &["at", "@", "arroba", "arobase", "chiocciola"]))
    {
        let (mut first, mut last) = (sign - 1, sign + 1);
        let mut domain = text[words[last].clone()].to_vec();
        while is(last + 1, &DOTS) && last + 2 < words.len() {
            last += 2;
            domain.push(b'.');
            domain.extend(&text[words[last].clone()]);
        }
        while first >= 2 && is(first - 1, &DOTS) {
            first -= 2;
        }
        let stops = domain.iter().rev().take_while(|&&byte| byte == b'.').count();
        let address = words[first].start..words[last].end - stops.min(words[last].len());
        // "Look at example dot com" is not an address.
        let is_prose = is(
            first,
            &["look", "us", "me", "it", "is", "are", "available", "online", "found", "hosted", "site", "work", "works"],
        );
        if address.contains(&cue.start)
            && !is_prose
            && is_alphanumeric(text[address.start])
            && is_mail_domain(&domain[..domain.len() - stops])
        {
            hits.push(&EMAIL, address);
        }
    }
}

fn is_label_byte(byte: u8) -> bool {
    // Two-byte letters: accented Latin, Greek, Cyrillic. Unspaced scripts would run into the address.
    is_alphanumeric(byte) || byte == b'-' || matches!(byte, 0xC3..=0xD4)
}

fn mailbox_start(text: &[u8], at: usize) -> usize {
    let mut start = at;
    while at - start < LONGEST_MAILBOX {
        match byte_before(text, start) {
            byte if is_alphanumeric(byte) || b"._+-".contains(&byte) => start -= 1,
            0x80..=0xBF if matches!(byte_before(text, start - 1), 0xC3..=0xD4) => start -= 2,
            _ => break,
        }
    }
    start
}

/// `logo@2x.png` and `react@18.2.0` have no real ending.
fn is_mail_domain(domain: &[u8]) -> bool {
    let domain = domain.to_ascii_lowercase();
    psl::domain(&domain).is_some_and(|domain| domain.suffix().is_known())
        || domain.ends_with(b".example")
        || domain.ends_with(b".test")
}
