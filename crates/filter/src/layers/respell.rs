//! Undoes the ways of spelling ASCII otherwise: escapes, invisible characters, other forms and look-alike letters.

use std::ops::Range;

use crate::{
    bytes::{self, after, byte_at, byte_before, is_alphanumeric, is_letter, is_space, run_end, run_start},
    edits::Sink,
    lanes::{self, Lanes},
    unicode::{self, INVISIBLE, Properties, SELECTOR, SPACE},
};

/// So many letters spelled otherwise, with at most so many bytes from one to the next, are no accident.
const MASKED_LETTERS: usize = 6;
const MASK_GAP: usize = 24;

/// The named references that stand for ASCII or for nothing visible.
#[rustfmt::skip]
const ENTITIES: [(&str, char); 32] = [
    ("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''), ("nbsp", ' '), ("commat", '@'),
    ("period", '.'), ("colon", ':'), ("sol", '/'), ("bsol", '\\'), ("equals", '='), ("plus", '+'), ("lowbar", '_'),
    ("hyphen", '-'), ("dash", '-'), ("num", '#'), ("excl", '!'), ("percnt", '%'), ("comma", ','), ("semi", ';'),
    ("lpar", '('), ("rpar", ')'), ("vert", '|'), ("dollar", '$'), ("ast", '*'), ("NewLine", '\n'), ("Tab", '\t'),
    ("shy", '\u{AD}'), ("zwj", '\u{200D}'), ("zwnj", '\u{200C}'), ("ZeroWidthSpace", '\u{200B}'),
];

pub(super) fn edit(text: &str, sink: Sink) {
    let bytes = text.as_bytes();
    let is_special = |bytes: Lanes| !(bytes.within(b' ', b'~') | bytes.within(b'\t', b'\r')) | bytes.any_of(b"%\\&");
    let mut at = 0;
    // Where the last letter that was folded ended: a look-alike there continues a Latin word.
    let mut folded_to = usize::MAX;
    while let Some(start) = lanes::find(bytes, at, is_special) {
        let rest = &text[start..];
        let Some(c) = rest.chars().next() else { return };
        at = start + c.len_utf8();
        if !c.is_ascii() && !unicode::may_be_respelled(c) {
            // So that a text in another script is passed over a word at a time.
            at += text[at..].find(|c: char| c.is_ascii() || unicode::may_be_respelled(c)).unwrap_or(text.len() - at);
            continue;
        }
        let escape = match c {
            '%' => percent(bytes, start),
            '&' => entity(rest.as_bytes()),
            '\\' => {
                at = run_end(bytes, start, |byte| byte == b'\\');
                backslash(&bytes[at..]).map(|(c, length)| (c, at - start + length))
            }
            _ => None,
        };
        let in_latin_word = || folded_to == start || is_alphanumeric(byte_before(bytes, start)) || leads_to_latin(rest);
        if let Some((c, length)) = escape {
            at = start + length;
            sink(start..at, c.encode_utf8(&mut [0; 4]));
        } else if let Some(length) = colour_code(rest.as_bytes()) {
            at = start + length;
            sink(start..at, "");
        } else if let Some(c) = hidden_ascii(c) {
            sink(start..at, c.encode_utf8(&mut [0; 4]));
        } else if let Some(ascii) = plain_form(c).or_else(|| unicode::look_alike(c).filter(|_| in_latin_word())) {
            if !ascii.is_empty() && ascii.bytes().all(is_letter) || folded_to == start && ascii.is_empty() {
                folded_to = at;
            }
            sink(start..at, ascii);
        }
    }
}

/// Other escape sequences lose only their control characters, since they can swallow the start of a word.
fn colour_code(text: &[u8]) -> Option<usize> {
    let end = run_end(after(text, 0, 32), 2, |byte| byte.is_ascii_digit() || byte == b';');
    (text.starts_with(b"\x1B[") && byte_at(text, end) == b'm').then_some(end + 1)
}

/// The stretches of the respelled text in which several letters had been spelled otherwise.
pub(super) fn masked_stretches(text: &str) -> Vec<Range<usize>> {
    let mut stretches: Vec<(Range<usize>, usize)> = Vec::new();
    let (mut source_at, mut at) = (0, 0);
    edit(text, &mut |range, replacement| {
        at += range.start - source_at + replacement.len();
        source_at = range.end;
        if replacement.starts_with(|c: char| c.is_ascii_alphabetic()) {
            match stretches.last_mut() {
                Some((stretch, letters)) if at - stretch.end <= MASK_GAP => {
                    (stretch.end, *letters) = (at, *letters + 1)
                }
                Some(last) if last.1 < MASKED_LETTERS => *last = (at - 1..at, 1),
                _ => stretches.push((at - 1..at, 1)),
            }
        }
    });
    stretches.into_iter().filter(|&(_, letters)| letters >= MASKED_LETTERS).map(|(stretch, _)| stretch).collect()
}

/// Tag characters mirror ASCII; the supplementary variation selectors are used to carry a byte each.
fn hidden_ascii(c: char) -> Option<char> {
    let selected = (c > '\u{E00FF}' && unicode::is(c, SELECTOR)).then(|| char::from((c as u32 - 0xE0100 + 16) as u8));
    unicode::untagged(c).or(selected.filter(|c| matches!(c, ' '..='~')))
}

fn plain_form(c: char) -> Option<&'static str> {
    let properties = Properties::of(c);
    if properties.any(SPACE) {
        Some(" ")
    } else if properties.any(INVISIBLE) {
        Some("")
    } else {
        unicode::equivalent(c)
    }
}

/// Whether nothing but look-alikes stands between here and a Latin letter. Russian and Greek words stay as they are.
fn leads_to_latin(text: &str) -> bool {
    let mut letters = text.chars().take(16).filter(|&c| !unicode::is(c, INVISIBLE));
    letters.find(|&c| unicode::look_alike(c).is_none()).is_some_and(|c| c.is_ascii_alphabetic())
}

fn percent(text: &[u8], start: usize) -> Option<(char, usize)> {
    let byte = |index: usize| match text.get(start + 3 * index..)? {
        [b'%', digits @ ..] => u8::try_from(number(digits.get(..2)?, 16)?).ok(),
        _ => None,
    };
    let width = (byte(0)?.leading_ones() as usize).max(1);
    let encoded: Vec<u8> = (0..width.min(4)).map(byte).collect::<Option<_>>()?;
    let c = str::from_utf8(&encoded).ok()?.chars().next()?;
    // A space would cut a link in two, and its second half would no longer be known as part of one.
    let in_link = || bytes::contains(&text[run_start(text, start, 200, |byte| !is_space(byte))..start], b"://");
    Some((if c == ' ' && in_link() { '+' } else { c }, 3 * width))
}

/// What follows one or more backslashes, in JSON and most programming languages.
fn backslash(text: &[u8]) -> Option<(char, usize)> {
    let hex = |range| number(text.get(range)?, 16);
    match text {
        [b'n' | b'r', ..] => Some(('\n', 1)),
        [b't', ..] => Some(('\t', 1)),
        [quoted @ (b'"' | b'/' | b'_'), ..] => Some((char::from(*quoted), 1)),
        [b'x', ..] => Some((char::from_u32(hex(1..3)?)?, 3)),
        [b'U', ..] => Some((char::from_u32(hex(1..9)?)?, 9)),
        [b'u', b'{', ..] => {
            let close = after(text, 0, 9).iter().position(|&byte| byte == b'}')?;
            Some((char::from_u32(hex(2..close)?)?, close + 1))
        }
        [b'u', ..] => char::from_u32(hex(1..5)?).map(|c| (c, 5)).or_else(|| {
            let low = hex(7..11).filter(|_| text[5..7] == *b"\\u")?;
            Some((char::decode_utf16([hex(1..5)? as u16, low as u16]).next()?.ok()?, 11))
        }),
        [b'0'..=b'1', ..] => Some((char::from_u32(number(text.get(..3)?, 8)?)?, 3)),
        _ => None,
    }
}

fn entity(text: &[u8]) -> Option<(char, usize)> {
    let (radix, digits_at) = match text {
        [_, b'#', b'x' | b'X', ..] => (16, 3),
        [_, b'#', ..] => (10, 2),
        _ => {
            let end = run_end(after(text, 0, 16), 1, is_letter);
            let name = Some(&text[1..end]).filter(|_| byte_at(text, end) == b';')?;
            return ENTITIES.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, c)| (c, end + 1));
        }
    };
    let end = run_end(text, digits_at, |byte| char::from(byte).is_digit(radix));
    let c = char::from_u32(number(&text[digits_at..end], radix)?)?;
    Some((c, end + usize::from(byte_at(text, end) == b';')))
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.first()?;
    digits
        .iter()
        .try_fold(0u32, |value, &digit| value.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?))
}
