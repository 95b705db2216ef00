//! Tests sixteen bytes at once.

use std::ops::{BitAnd, BitOr, Not};

use wide::u8x16;

pub(crate) const WIDTH: usize = 16;

/// Sixteen bytes, or sixteen answers about them.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(u8x16);

/// The first byte at or after `from` that is `wanted`.
#[inline(always)]
pub(crate) fn find(text: &[u8], mut from: usize, wanted: impl Fn(Lanes) -> Lanes) -> Option<usize> {
    while let Some(bytes) = text.get(from..)?.first_chunk() {
        let found = wanted(Lanes::of(bytes)).bits();
        if found != 0 {
            return Some(from + found.trailing_zeros() as usize);
        }
        from += WIDTH;
    }
    let mut padded = [0; WIDTH];
    padded[..text.len() - from].copy_from_slice(&text[from..]);
    Some(from + wanted(Lanes::of(&padded)).bits().trailing_zeros() as usize).filter(|&at| at < text.len())
}

impl Lanes {
    #[inline(always)]
    pub fn of(bytes: &[u8; WIDTH]) -> Self {
        Self(u8x16::from_array(*bytes))
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> Self {
        Self(self.0.simd_eq(u8x16::splat(byte)))
    }

    #[inline(always)]
    pub fn any_of<const COUNT: usize>(self, bytes: &[u8; COUNT]) -> Self {
        bytes.iter().fold(Self(u8x16::splat(0)), |found, &byte| found | self.is(byte))
    }

    #[inline(always)]
    pub fn within(self, first: u8, last: u8) -> Self {
        let offset = self.0 - u8x16::splat(first);
        Self(offset.min(u8x16::splat(last - first)).simd_eq(offset))
    }

    #[inline(always)]
    pub fn has(self, bit: u8) -> Self {
        Self(self.0 & u8x16::splat(bit)).is(bit)
    }

    #[inline(always)]
    pub fn is_space(self) -> Self {
        self.is(b' ') | self.within(b'\t', b'\r')
    }

    /// The top bit of each lane, first lane lowest.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.to_bitmask().into()
    }
}

impl BitOr for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.is(0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn find_agrees_with_position(text in "[a-z]{0,70}[\\x00-9]?[a-z]{0,20}") {
            let found = super::find(text.as_bytes(), 0, |bytes| !bytes.within(b'a', b'z'));
            prop_assert_eq!(found, text.bytes().position(|byte| !byte.is_ascii_lowercase()));
        }
    }
}
