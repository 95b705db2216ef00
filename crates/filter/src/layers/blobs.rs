//! Finds the runs of base64, base32 and hex that hold text.

use std::{ops::Range, sync::LazyLock};

use data_encoding::{BASE32_NOPAD_NOCASE, Encoding, HEXLOWER_PERMISSIVE, Specification};

use super::{Disguise, Disguised};
use crate::{
    bytes::{is_base64, is_digit, long_runs, run_end},
    lanes::Lanes,
};

/// Random bytes are readable for this long about once in ten billion places.
const SHORTEST_EMBEDDED_TEXT: usize = 24;
const SHORTEST_RUN: usize = 16;

/// Takes the standard and the URL-safe alphabet alike.
static BASE64: LazyLock<Encoding> = LazyLock::new(|| {
    let mut specification = Specification { check_trailing_bits: false, ..data_encoding::BASE64_NOPAD.specification() };
    (specification.translate.from, specification.translate.to) = ("-_".into(), "+/".into());
    specification.encoding().unwrap_or(data_encoding::BASE64_NOPAD)
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Radix {
    Hex,
    Base32,
    Base64,
}

/// Each stretch of the `words` that decodes to readable text, as it stands or backwards.
pub(super) fn find(text: &[u8], words: &[Range<usize>], may_reverse: bool, found: &mut Vec<Disguised>) {
    for word in words {
        for run in long_runs(&text[word.clone()], is_base64).map(|run| word.start + run.start..word.start + run.end) {
            let padding = run_end(text, run.end, |byte| byte == b'=').min(run.end + 6) - run.end;
            for (stretch, radix) in readable_stretches(&text[run.clone()]) {
                let end = run.start + stretch.end;
                found.push((
                    run.start + stretch.start..if end == run.end { end + padding } else { end },
                    Disguise::Encoded(radix),
                ));
            }
            if may_reverse && is_reversed(&text[run.clone()]) {
                found.push((run, Disguise::Reversed));
            }
        }
    }
}

fn is_reversed(run: &[u8]) -> bool {
    run.last_chunk::<24>().copied().is_some_and(|mut beginning| {
        beginning.reverse();
        readable_stretches(&beginning).iter().any(|(stretch, _)| stretch.len() == beginning.len())
    })
}

/// Whether most of `run` decodes to readable text, which then gets a scan of its own.
pub(crate) fn holds_text(run: &[u8]) -> bool {
    readable_stretches(run).iter().any(|(stretch, _)| stretch.len() + 12 >= run.len())
}

impl Radix {
    /// Decodes as much of `digits` as is whole.
    pub(crate) fn decode(self, digits: &[u8]) -> Vec<u8> {
        let encoding: &Encoding = match self {
            Self::Hex => &HEXLOWER_PERMISSIVE,
            Self::Base32 => &BASE32_NOPAD_NOCASE,
            Self::Base64 => &BASE64,
        };
        let digits = &digits[..run_end(digits, 0, |byte| byte != b'=')];
        let whole_groups = digits.len() - digits.len() % self.group().0;
        encoding.decode(digits).or_else(|_| encoding.decode(&digits[..whole_groups])).unwrap_or_default()
    }

    pub(super) fn decode_text(self, digits: &[u8]) -> String {
        self.decode(digits).utf8_chunks().map(|chunk| chunk.valid()).collect()
    }

    /// So many digits hold so many bytes.
    fn group(self) -> (usize, usize) {
        match self {
            Self::Hex => (2, 1),
            Self::Base32 => (8, 5),
            Self::Base64 => (4, 3),
        }
    }
}

fn readable_stretches(run: &[u8]) -> Vec<(Range<usize>, Radix)> {
    let is_hex = |byte: u8| is_digit(byte) | ((byte | 0x20).wrapping_sub(b'a') < 6);
    let is_base32 = |byte: u8| crate::bytes::is_letter(byte) | (byte.wrapping_sub(b'2') < 6);
    let mut stretches = Vec::new();
    for part in long_runs(run, is_hex) {
        add_stretches(run, part, Radix::Hex, &mut stretches);
    }
    if run.iter().any(u8::is_ascii_uppercase) && run.iter().any(u8::is_ascii_lowercase) {
        if looks_encoded(run) {
            add_stretches(run, 0..run.len(), Radix::Base64, &mut stretches);
        }
    } else {
        // Base32 of a text has digits, and a long word has none.
        for part in long_runs(run, is_base32)
            .filter(|part| part.len() >= 24 || run[part.clone()].iter().any(u8::is_ascii_digit))
        {
            add_stretches(run, part, Radix::Base32, &mut stretches);
        }
    }
    stretches
}

/// Whether some 16 characters have more capitals and digits than the names in paths and code do.
fn looks_encoded(run: &[u8]) -> bool {
    run.array_windows().step_by(4).map(Lanes::of).any(|window| {
        let (capitals, digits) = (window.within(b'A', b'Z'), window.within(b'0', b'9'));
        let past_hex = capitals | window.within(b'g', b'z');
        (capitals | digits).bits().count_ones() >= 5 && past_hex.bits().count_ones() >= 5
    })
}

/// Tries every alignment, since a path or a name may run straight into the encoded part.
fn add_stretches(run: &[u8], part: Range<usize>, radix: Radix, stretches: &mut Vec<(Range<usize>, Radix)>) {
    let (digits, bytes) = radix.group();
    for start in (part.start..part.start + digits).take_while(|start| start + SHORTEST_RUN <= part.end) {
        let decoded = radix.decode(&run[start..part.end]);
        for text in readable(&decoded) {
            let whole = text.len() == decoded.len();
            if whole || text.len() >= SHORTEST_EMBEDDED_TEXT {
                let end = part.end.min(start + text.end.div_ceil(bytes) * digits);
                stretches.push((start + text.start / bytes * digits..end, radix));
            }
            if whole {
                return;
            }
        }
    }
}

/// The stretches of valid UTF-8 without control characters. NUL counts as readable, for UTF-16.
fn readable(decoded: &[u8]) -> impl Iterator<Item = Range<usize>> {
    // Random bytes break UTF-8 at every other place, which is quicker to count than to walk through.
    let breaks =
        |pair: &[u8]| (pair[0] >= 0xC0) & (pair[1] & 0xC0 != 0x80) | (pair[0] < 0x80) & (pair[1] & 0xC0 == 0x80);
    let is_whole = |part: &[u8]| !part.windows(2).fold(false, |broken, pair| broken | breaks(pair));
    let has_text =
        decoded.chunks_exact(SHORTEST_EMBEDDED_TEXT / 2).any(is_whole) || decoded.len() < SHORTEST_EMBEDDED_TEXT / 2;
    let decoded = if has_text { decoded } else { &[] };
    let is_control = |byte: &u8| matches!(byte, 1..=8 | 11 | 12 | 14..=26 | 28..=31 | 127);
    let mut at = 0;
    decoded.utf8_chunks().flat_map(move |chunk| {
        let mut start = at;
        at += chunk.valid().len() + chunk.invalid().len();
        chunk.valid().as_bytes().split(is_control).filter_map(move |text| {
            let range = start..start + text.len();
            start = range.end + 1;
            (text.len() >= 8 && memchr::memmem::find(text, &[0; 3]).is_none()).then_some(range)
        })
    })
}
