//! What the filter needs to know about a character.

use std::ops::BitOr;

include!(concat!(env!("OUT_DIR"), "/unicode.rs"));

/// A set of the properties that `build/unicode.rs` defines.
#[derive(Clone, Copy)]
pub(crate) struct Properties(u16);

impl Properties {
    #[inline]
    pub fn of(c: char) -> Self {
        Self(BLOCKS[usize::from(BLOCK_INDEX[c as usize / 128])][c as usize % 128])
    }

    #[inline]
    pub fn any(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }
}

impl BitOr for Properties {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[inline]
pub(crate) fn is(c: char, wanted: Properties) -> bool {
    Properties::of(c).any(wanted)
}

/// The ASCII that `c` is another form of: full-width, mathematical, a ligature, a digit of another script.
#[inline]
pub(crate) fn equivalent(c: char) -> Option<&'static str> {
    is(c, EQUIVALENT).then(|| look_up(EQUIVALENTS, c))?
}

#[inline]
pub(crate) fn may_be_respelled(c: char) -> bool {
    is(c, EQUIVALENT | LOOK_ALIKE | INVISIBLE | SPACE)
}

/// The ASCII letter that `c`, a different letter, can be mistaken for.
#[inline]
pub(crate) fn look_alike(c: char) -> Option<&'static str> {
    is(c, LOOK_ALIKE).then(|| look_up(LOOK_ALIKES, c))?
}

/// Latin letters without their accents; any other character as it is.
pub(crate) fn unaccented(c: char) -> char {
    if matches!(c, 'À'..='ɏ' | 'Ḁ'..='ỿ') { look_up(ACCENTED, c).unwrap_or(c) } else { c }
}

/// The ASCII character that an invisible tag character mirrors.
pub(crate) fn untagged(c: char) -> Option<char> {
    matches!(c, '\u{E0020}'..='\u{E007E}').then(|| char::from((c as u32 - 0xE0000) as u8))
}

pub(crate) fn utf8(chars: impl Iterator<Item = char>) -> impl Iterator<Item = u8> {
    chars.flat_map(|c| {
        let mut encoded = [0; 4];
        let length = c.encode_utf8(&mut encoded).len();
        encoded.into_iter().take(length)
    })
}

fn look_up<T: Copy>(table: &[(char, T)], c: char) -> Option<T> {
    table.binary_search_by_key(&c, |&(key, _)| key).ok().map(|index| table[index].1)
}
