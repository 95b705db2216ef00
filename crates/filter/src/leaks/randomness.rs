//! Tells random strings from names, paths and filler.

use crate::{
    bytes::{is_digit, is_letter},
    patterns::Filler,
};

/// How many bytes belong to something like a word: four or more letters in one case, with vowels among them.
fn wordy_bytes(text: &[u8]) -> usize {
    let continues = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic() && b.is_ascii_lowercase() || a.is_ascii_uppercase() && b.is_ascii_uppercase()
    };
    let is_word = |letters: &[u8]| {
        let vowels = letters.iter().filter(|letter| b"aeiouy".contains(&(*letter | 0x20))).count();
        let capitals = letters.iter().filter(|letter| letter.is_ascii_uppercase()).count();
        letters.len() >= 4 && vowels * 5 >= letters.len() && (capitals <= 1 || capitals == letters.len())
    };
    let lengths = text.chunk_by(continues).map(|run| {
        // In `HTTPServer` the last capital begins the next word.
        let capitals = run.iter().take_while(|letter| letter.is_ascii_uppercase()).count();
        let (acronym, word) = run.split_at(if capitals < run.len() { capitals.saturating_sub(1) } else { 0 });
        [acronym, word].into_iter().filter(|part| is_word(part)).map(<[u8]>::len).sum::<usize>()
    });
    lengths.sum()
}

/// How often the text changes between small letters, capitals and digits.
fn changes(text: &[u8]) -> usize {
    let changed = |&[a, b]: &[u8; 2]| {
        is_digit(a) & is_letter(b) | is_letter(a) & is_digit(b) | a.is_ascii_lowercase() & b.is_ascii_uppercase()
    };
    text.array_windows().map(|pair| usize::from(changed(pair))).sum()
}

/// `xmlSecGetDefaultPwdCallback`, `NonZeroU32`: mostly syllables, each of which may begin with a capital.
pub(super) fn is_identifier(text: &[u8]) -> bool {
    let humps = text.chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_lowercase());
    let is_syllable = |hump: &&[u8]| hump.len() >= 3 && hump.iter().any(|letter| b"aeiouy".contains(&(letter | 0x20)));
    let (count, bytes) = humps.filter(is_syllable).fold((0, 0), |(count, bytes), hump| (count + 1, bytes + hump.len()));
    count >= 2 && text.iter().any(u8::is_ascii_uppercase) && bytes * 100 >= text.len() * 68
}

/// A quick test that nearly every key passes, and few names do.
pub(super) fn has_changes(text: &[u8]) -> bool {
    let mut capitals = text.iter().filter(|byte| byte.is_ascii_uppercase());
    changes(text) >= 4 || capitals.nth(11).is_some()
}

pub(super) fn distinct_bytes(text: &[u8]) -> usize {
    text.iter().fold(0u128, |seen, byte| seen | 1 << (byte & 0x7F)).count_ones() as usize
}

/// Random enough to be a key on no other evidence.
pub(super) fn is_random(text: &[u8]) -> bool {
    let sample = &text[..text.len().min(256)];
    changes(sample) * 5 >= sample.len()
        && wordy_bytes(sample) * 100 < sample.len() * 55
        && distinct_bytes(sample) * 2 >= sample.len().min(24)
}

/// Not made of words, which is enough when a prefix or a name already says "key".
pub(super) fn is_opaque(text: &[u8]) -> bool {
    let sample = &text[..text.len().min(256)];
    let letters = sample.iter().filter(|byte| byte.is_ascii_alphanumeric()).count();
    distinct_bytes(sample) * 3 >= sample.len().min(24)
        && (changes(sample) * 4 >= letters || changes(sample) >= 2 && wordy_bytes(sample) * 10 < letters * 7)
}

/// `sk-xxxxxxxx`, `YOUR_KEY_HERE`. A long random key can spell a short filler word by chance, so it is not one.
pub(super) fn is_filler(text: &[u8]) -> bool {
    let filler: usize = Filler::patterns().find(text).map(|(_, word)| word.len()).sum();
    filler >= 7 || filler > 0 && !(text.len() >= 24 && is_random(text))
}
