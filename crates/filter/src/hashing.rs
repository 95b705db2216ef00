//! Hashes that the build script and the filter must compute alike.

pub const SLOTS: usize = 1 << 16;

/// Ignores ASCII case.
#[inline]
pub fn opening_slot(opening: [u8; 4]) -> usize {
    ((u32::from_le_bytes(opening) | 0x2020_2020).wrapping_mul(0x9E37_79B1) >> 16) as usize
}

#[inline]
pub fn word_slot(packed: u64) -> usize {
    (packed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as usize
}

/// Up to eight letters, in lower case, as a number that sorts as they do.
#[inline]
pub fn pack(letters: impl Iterator<Item = u8>) -> u64 {
    letters.zip((0..8).rev()).fold(0, |packed, (letter, place)| packed | u64::from(letter | 0x20) << (8 * place))
}

#[inline]
pub fn rot13(byte: u8) -> u8 {
    match byte | 0x20 {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => byte,
    }
}
