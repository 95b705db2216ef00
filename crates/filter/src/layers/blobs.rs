//! Finds the runs of base64, base32 and hex that hold text.

use std::{ops::Range, sync::LazyLock};

use data_encoding::{BASE32_NOPAD_NOCASE, Encoding, HEXLOWER_PERMISSIVE, Specification};

use crate::bytes::{is_base64, is_digit, long_runs, run_end};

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

/// Each stretch of `text` that decodes to readable text.
pub(super) fn find(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Radix)> {
    long_runs(text, is_base64).flat_map(|run| {
        let padding = run_end(text, run.end, |byte| byte == b'=').min(run.end + 6) - run.end;
        let stretches = readable_stretches(&text[run.clone()]);
        stretches.into_iter().map(move |(stretch, radix)| {
            let end = run.start + stretch.end;
            (run.start + stretch.start..if end == run.end { end + padding } else { end }, radix)
        })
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
        for part in long_runs(run, is_base32) {
            add_stretches(run, part, Radix::Base32, &mut stretches);
        }
    }
    stretches
}

/// Whether some 16 characters have more capitals and digits than the names in paths and code do.
fn looks_encoded(run: &[u8]) -> bool {
    run.windows(16)
        .step_by(4)
        .any(|window| window.iter().filter(|&&byte| byte.is_ascii_uppercase() | is_digit(byte)).count() >= 5)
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
