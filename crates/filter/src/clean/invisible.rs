//! Takes out what a person cannot see, and keeps the invisible characters that real writing needs.

use crate::{
    bytes::{self, after, run_end},
    edits::Sink,
    finding::{Class, Hits, Rule, Verdict},
    lanes::{self, Lanes},
    unicode::{
        self, BIDI, EMOJI, HAN, INVISIBLE, JOINING, MATH, PICTOGRAPH, Properties, RIGHT_TO_LEFT, SELECTOR, UNSPACED, is,
    },
};

static STRAY: Rule = hidden("hidden.invisible", Verdict::Pass, "invisible or control characters were removed");
static TERMINAL: Rule = hidden("hidden.terminal_escape", Verdict::Pass, "a terminal escape sequence was removed");
static OVERRIDE: Rule = hidden(
    "hidden.bidi",
    Verdict::Flag,
    "a direction override, which shows text in another order than it is read, was removed",
);
static SPLIT_WORDS: Rule =
    hidden("hidden.split_words", Verdict::Flag, "invisible characters were removed from inside many words");
static SMUGGLED: Rule =
    hidden("hidden.smuggled_text", Verdict::Block, "text written in invisible characters was removed");

/// The subdivision flags that Unicode recommends. Any other run of tags is hidden text.
const FLAGS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];
const DIRECTION_REACH: usize = 40;
/// So many tag characters in one text, however they are spread, are a message.
const SMUGGLED_TAGS: usize = 8;
/// Enough to show the owner where to look, and no more.
const MAX_REPORTS: usize = 100;

const fn hidden(id: &'static str, verdict: Verdict, explanation: &'static str) -> Rule {
    Rule::new(id, Class::Hidden, verdict, explanation)
}

/// Whether there may be an escape sequence, or a tag character or a selector of plane 14.
pub(crate) fn may_hold_text(text: &[u8]) -> bool {
    memchr::memchr3_iter(0x1B, 0xF3, 0xC2, text).any(|at| text[at] != 0xC2 || bytes::byte_at(text, at + 1) < 0xA0)
}

pub(crate) fn edit(text: &str, hits: &mut Hits, sink: Sink) {
    let is_special = |bytes: Lanes| !(bytes.within(b' ', b'~') | bytes.within(b'\t', b'\n'));
    let mut reports = [0; 3];
    let (mut split_words, mut tags) = (0, 0);
    let mut at = 0;
    // The last character that was kept, and where the text stood just after it.
    let mut kept = ('\n', 0);
    while let Some(start) = lanes::find(text.as_bytes(), at, is_special) {
        let previous = if start > kept.1 { char::from(text.as_bytes()[start - 1]) } else { kept.0 };
        let rest = &text[start..];
        let Some(c) = rest.chars().next() else { return };
        at = start + c.len_utf8();
        if matches!(c, '\r' | '\x0B' | '\x0C' | '\u{85}' | '\u{2028}' | '\u{2029}') {
            sink(start..at, if rest.starts_with("\r\n") { "" } else { "\n" });
            kept = ('\n', at);
        } else if !is(c, INVISIBLE) || belongs(previous, c, &text[..start], &text[at..]) {
            kept = (c, at);
        } else if let Some(length) = flag_tags(rest).filter(|_| previous == '\u{1F3F4}') {
            at = start + length;
            kept = ('\u{E007F}', at);
        } else {
            let (mut rule, length) = hidden_run(rest, previous);
            at = start + length;
            kept = (previous, at);
            sink(start..at, "");
            tags += rest[..length].chars().filter_map(unicode::untagged).count();
            if tags >= SMUGGLED_TAGS && unicode::untagged(c).is_some() {
                rule = &SMUGGLED;
            }
            // Soft hyphens are how pages mark where a long word may break.
            if rule == &STRAY
                && c != '\u{AD}'
                && previous.is_ascii_alphabetic()
                && bytes::byte_at(text.as_bytes(), at).is_ascii_alphabetic()
            {
                split_words += 1;
                rule = if split_words >= 4 { &SPLIT_WORDS } else { rule };
            }
            reports[rule.verdict as usize] += 1;
            if reports[rule.verdict as usize] <= MAX_REPORTS {
                hits.push(rule, start..at);
            }
        }
    }
}

/// Whether invisible `c` does its proper job between its neighbours. One in a row is all that any job takes.
fn belongs(previous: char, c: char, earlier: &str, later: &str) -> bool {
    let next = later.chars().next().unwrap_or('\n');
    let splits_word = previous.is_ascii_alphanumeric() && next.is_ascii_alphanumeric();
    let (before, after) = (Properties::of(previous), Properties::of(next));
    let follows = |wanted| before.any(wanted) && !before.any(INVISIBLE);
    let precedes = |wanted| after.any(wanted) && !after.any(INVISIBLE);
    match c {
        '\u{200D}' if (follows(PICTOGRAPH) || previous == '\u{FE0F}') && precedes(PICTOGRAPH) => true,
        '\u{200C}' | '\u{200D}' if matches!(previous, '\u{180B}'..='\u{180D}') => true,
        '\u{200C}' | '\u{200D}' => follows(JOINING) || !before.any(INVISIBLE) && precedes(JOINING),
        '\u{FE0E}' | '\u{FE0F}' if previous.is_ascii() => follows(EMOJI) && next == '\u{20E3}',
        '\u{FE0E}' | '\u{FE0F}' => follows(EMOJI | PICTOGRAPH),
        '\u{180B}'..='\u{180F}' | '\u{34F}' => follows(JOINING),
        '\u{FE00}'..='\u{FE02}' => follows(HAN | MATH | JOINING),
        // Registered ideographic variants are numbered from the first selector, and stay far below 32.
        '\u{E0100}'..='\u{E011F}' => follows(HAN),
        '\u{200B}' => follows(UNSPACED) && precedes(UNSPACED) && !before.any(HAN),
        // Direction marks and isolates are needed beside the digits and punctuation of right-to-left text.
        '\u{200E}' | '\u{200F}' | '\u{61C}' | '\u{2066}'..='\u{2069}' => {
            let mut nearby = earlier.chars().rev().take(DIRECTION_REACH).chain(later.chars().take(DIRECTION_REACH));
            let is_date = c == '\u{200F}' && (previous.is_ascii_digit() && next == '/');
            !before.any(INVISIBLE)
                && !splits_word
                && (is_date || nearby.any(|near| is(near, RIGHT_TO_LEFT) && !is(near, INVISIBLE)))
        }
        // Function application, and invisible times, comma and plus, before an operand of one character.
        '\u{2061}'..='\u{2064}' => {
            let is_operand = next.is_alphanumeric()
                && !after.any(INVISIBLE)
                && later.chars().nth(1).is_none_or(|then| !then.is_alphanumeric() && !is(then, INVISIBLE));
            !before.any(INVISIBLE) && (follows(MATH) || precedes(MATH) || next == '(' || is_operand)
        }
        // The missing half of a Hangul syllable.
        '\u{1160}' => matches!(previous, '\u{1100}'..='\u{115E}'),
        '\u{115F}' => !before.any(INVISIBLE) && matches!(next, '\u{1161}'..='\u{11A7}'),
        // Hieroglyph, shorthand and music layout.
        '\u{13430}'..='\u{1343F}' => matches!(previous, '\u{13000}'..='\u{1342F}'),
        _ => false,
    }
}

/// The length of the tags that turn a black flag into a real one.
fn flag_tags(text: &str) -> Option<usize> {
    let mut tags = text.chars();
    let code: String = tags.by_ref().take(5).map(unicode::untagged).collect::<Option<_>>()?;
    (FLAGS.contains(&&*code) && tags.next() == Some('\u{E007F}')).then_some(6 * 4)
}

/// The run of invisible characters that `text` begins with, and what it amounts to.
fn hidden_run(text: &str, previous: char) -> (&'static Rule, usize) {
    if let Some(length) = terminal_escape(text) {
        return (&TERMINAL, length);
    }
    let (mut length, mut carriers, mut kinds, mut overrides) = (0, 0, 0, false);
    let mut last = previous;
    for c in text.chars().take_while(|&c| is(c, INVISIBLE) && !matches!(c, '\x0B' | '\x0C' | '\u{85}')) {
        if length > 0 && terminal_escape(&text[length..]).is_some() {
            break;
        }
        carriers += usize::from(unicode::untagged(c).is_some() || is(c, SELECTOR) && c != last);
        kinds += usize::from(c != last && !c.is_control() && !is(c, BIDI));
        overrides |= matches!(c, '\u{202D}' | '\u{202E}');
        (length, last) = (length + c.len_utf8(), c);
    }
    // Two kinds of zero-width character, alternating, are enough to write in binary.
    let rule = if carriers >= 4 || kinds >= 16 {
        &SMUGGLED
    } else if overrides {
        &OVERRIDE
    } else {
        &STRAY
    };
    (rule, length)
}

/// The length of the ECMA-48 sequence that `text` begins with.
fn terminal_escape(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    match bytes {
        [0x1B, b'[', ..] | [0xC2, 0x9B, ..] => {
            let end = run_end(after(bytes, 0, 64), 2, |byte| matches!(byte, 0x20..=0x3F));
            Some(end + usize::from(matches!(bytes.get(end), Some(0x40..=0x7E))))
        }
        // A string runs to its terminator. Without one on the line, only its opening goes.
        [0x1B, b']' | b'P' | b'X' | b'^' | b'_', ..] | [0xC2, 0x90 | 0x98 | 0x9D..=0x9F, ..] => {
            let end = text[2..].find(char::is_control).map_or(text.len(), |length| 2 + length);
            Some(match &bytes[end..] {
                [0x07, ..] => end + 1,
                [0x1B, b'\\', ..] | [0xC2, 0x9C, ..] => end + 2,
                _ => 2,
            })
        }
        [0x1B, 0x20..=0x2F, 0x30..=0x7E, ..] => Some(3),
        [0x1B, 0x30..=0x7E, ..] => Some(2),
        _ => None,
    }
}
