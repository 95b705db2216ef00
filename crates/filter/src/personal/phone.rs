//! Telephone numbers.

use std::ops::Range;

use crate::{
    bytes::{byte_at, byte_before, is_alphanumeric},
    context,
    finding::{Hits, Rule},
    patterns::{Context, Telephone},
};

static PHONE: Rule = Rule::personal("personal.phone", "a telephone number; remove it, or ask the owner to permit it");

/// True if `number` is one: by its country code, by its grouping, or by the words before it.
pub(super) fn detect(text: &[u8], number: Range<usize>, hits: &mut Hits) -> bool {
    let has_plus = byte_before(text, number.start) == b'+';
    let mut start = number.start - usize::from(has_plus);
    if byte_before(text, start) == b'(' && text[number.clone()].iter().take(6).any(|&byte| byte == b')') {
        start -= 1;
    }
    let (previous, next) = (byte_before(text, start), byte_at(text, number.end));
    let is_part = is_alphanumeric(previous)
        || b"-_/#$".contains(&previous) && is_alphanumeric(byte_before(text, start - 1))
        || b",.".contains(&previous) && byte_before(text, start - 1).is_ascii_digit()
        || is_alphanumeric(next) && next != b'x'
        || b"-_,:".contains(&next) && is_alphanumeric(byte_at(text, number.end + 1));
    if is_part {
        return false;
    }

    let written = &text[start..number.end];
    let digits = written.iter().filter(|byte| byte.is_ascii_digit()).count();
    let shape = Telephone::patterns().whole(written.strip_prefix(b"+").unwrap_or(written));
    let named = || context::nearest(text, start, 32, &[Context::Phone, Context::Number, Context::Id]);
    let is_phone = match shape {
        _ if !(7..=15).contains(&digits) => false,
        Some(Telephone::NotOne) => {
            has_plus && digits >= 11 && written.iter().position(|&byte| byte == b'.') == Some(2) && written[1] == b'1'
        }
        _ if has_plus => text[number.start] != b'0' && digits >= 9,
        Some(Telephone::Number) if digits >= 9 => matches!(named(), None | Some(Context::Phone)),
        _ => named() == Some(Context::Phone),
    };
    if is_phone {
        hits.push(&PHONE, start..number.end);
    }
    is_phone
}
