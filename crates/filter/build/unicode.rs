//! Character properties and folds, taken from the Unicode database.

use regex_syntax::hir::{Class, HirKind};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::Result;

/// Each becomes one bit of a character's `Properties`.
const PROPERTIES: [(&str, &str); 12] = [
    // The prepended marks are format characters that do show: the Arabic number sign, for one.
    ("INVISIBLE", r"[[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\p{Noncharacter_Code_Point}]--[\p{PCM}\t\n\r]]"),
    ("BIDI", r"\p{Bidi_Control}"),
    ("SELECTOR", r"\p{Variation_Selector}"),
    ("EMOJI", r"\p{Emoji}"),
    ("PICTOGRAPH", r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]"),
    ("MATH", r"[\p{Math}--\p{ASCII}]"),
    ("HAN", r"\p{Han}"),
    ("WORD", r"[\p{Alphabetic}\p{M}\p{Nd}]"),
    (
        "JOINING",
        r"[\p{scx=Arab}\p{scx=Syrc}\p{Mong}\p{Nkoo}\p{Adlm}\p{Mand}\p{Rohg}\p{Hebr}\p{Deva}\p{Beng}\p{Guru}\p{Gujr}\p{Orya}\p{Taml}\p{Telu}\p{Knda}\p{Mlym}\p{Sinh}\p{Mymr}\p{Khmr}\p{Tibt}\p{Java}\p{Bali}\p{Tfng}\p{Phag}--\p{Latin}--[\u{300}-\u{36F}]]",
    ),
    ("RIGHT_TO_LEFT", r"[\p{Arab}\p{Hebr}\p{Syrc}\p{Thaa}\p{Nkoo}\p{Adlm}\p{Mand}\p{Rohg}]"),
    ("UNSPACED", r"[\p{Thai}\p{Laoo}\p{Khmr}\p{Mymr}\p{Tibt}\p{Java}\p{Han}\p{Hira}\p{Kana}]"),
    ("SPACE", r"\p{White_Space}"),
];

/// No character past this one folds to ASCII.
const LAST_FOLDED: char = '\u{1FBFF}';

pub fn tables() -> Result<String> {
    let mut bits = vec![0u16; char::MAX as usize + 1];
    let mut source = String::new();
    for (bit, (name, class)) in PROPERTIES.iter().enumerate() {
        source += &format!("pub(crate) const {name}: Properties = Properties(1 << {bit});");
        for (first, last) in ranges(class)? {
            bits[first as usize..=last as usize].iter_mut().for_each(|properties| *properties |= 1 << bit);
        }
    }

    let digits = ranges(r"\p{Nd}")?;
    let (mut equivalents, mut look_alikes, mut accented) = (String::new(), String::new(), String::new());
    for c in '\u{80}'..=LAST_FOLDED {
        let (table, bit, folded) = if let Some(ascii) = equivalent(c, &digits) {
            (&mut equivalents, 14, format!("{ascii:?}"))
        } else if let Some(letter) = unaccented(c) {
            accented += &format!("({c:?},{letter:?}),");
            continue;
        } else if let Some(letter) = look_alike(c) {
            (&mut look_alikes, 15, format!("{:?}", letter.to_string()))
        } else {
            continue;
        };
        *table += &format!("({c:?},{folded}),");
        bits[c as usize] |= 1 << bit;
    }

    // Two levels: most blocks of 128 characters repeat another.
    let mut blocks: Vec<&[u16]> = Vec::new();
    let mut index = Vec::new();
    for block in bits.chunks(128) {
        index.push(blocks.iter().position(|known| *known == block).unwrap_or_else(|| {
            blocks.push(block);
            blocks.len() - 1
        }));
    }
    Ok(format!(
        "{source}
         const EQUIVALENT: Properties = Properties(1 << 14);
         const LOOK_ALIKE: Properties = Properties(1 << 15);
         static BLOCK_INDEX: &[u16] = &{index:?};
         static BLOCKS: &[[u16; 128]] = &{blocks:?};
         static EQUIVALENTS: &[(char, &str)] = &[{equivalents}];
         static LOOK_ALIKES: &[(char, &str)] = &[{look_alikes}];
         static ACCENTED: &[(char, char)] = &[{accented}];"
    ))
}

fn ranges(class: &str) -> Result<Vec<(char, char)>> {
    match regex_syntax::parse(class)?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Ok(class.iter().map(|range| (range.start(), range.end())).collect()),
        _ => Err(format!("{class} is not a character class").into()),
    }
}

/// The ASCII text that means the same: by NFKC, by digit value, or as a dash or a small or decorated capital.
fn equivalent(c: char, digits: &[(char, char)]) -> Option<String> {
    if let Some((zero, _)) = digits.iter().find(|(first, last)| (*first..=*last).contains(&c)) {
        return Some(((c as u32 - *zero as u32) % 10).to_string());
    }
    if let Some(index) = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ".chars().position(|capital| capital == c)
    {
        return ('a'..='z').nth(index).map(String::from);
    }
    match c {
        '\u{2010}'..='\u{2013}' | '\u{2212}' => Some("-".into()),
        '\u{1F150}'..='\u{1F169}' | '\u{1F170}'..='\u{1F189}' => {
            char::from_u32('A' as u32 + (c as u32 - 0x1F150) % 32).map(String::from)
        }
        _ => Some(c.nfkc().collect::<String>()).filter(|folded| folded.is_ascii()),
    }
}

fn unaccented(c: char) -> Option<char> {
    let mut parts = c.nfd();
    let base = parts.next().filter(|base| *base != c && base.is_ascii_alphabetic())?;
    parts.all(is_combining_mark).then_some(base)
}

/// The ASCII letter with the same UTS #39 skeleton.
fn look_alike(c: char) -> Option<char> {
    if !c.is_alphabetic() {
        return None;
    }
    let skeleton: String = unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect();
    match skeleton.as_bytes() {
        b"l" if c.is_uppercase() => Some('I'),
        b"rn" => Some('m'),
        &[letter] if letter.is_ascii_alphabetic() => Some(letter.into()),
        _ => None,
    }
}
