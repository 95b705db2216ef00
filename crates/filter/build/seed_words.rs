//! The English BIP-39 word list, packed.

use crate::hashing::{SLOTS, pack, rot13, word_slot};

pub fn tables() -> String {
    let words = bip39::Language::English.word_list();
    let mut readings = vec![0u8; SLOTS];
    for word in words {
        let spellings = [pack(word.bytes()), pack(word.bytes().rev()), pack(word.bytes().map(rot13))];
        for (bit, spelling) in spellings.into_iter().enumerate() {
            readings[word_slot(spelling)] |= 1 << bit;
        }
    }
    let packed: Vec<u64> = words.iter().map(|word| pack(word.bytes())).collect();
    format!("static WORDS: [u64; 2048] = {packed:?}; static READINGS: [u8; {SLOTS}] = {readings:?};")
}
