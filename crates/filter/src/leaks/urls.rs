//! Passwords in URLs, connection strings and `user:password` arguments.

use super::{randomness, value::is_placeholder};
use crate::{
    bytes::{after, is_digit, is_space, run_end},
    finding::{Hits, Rule},
};

static LOGIN: Rule = Rule::secret("secret.url_password", "a password in a URL or a command; remove it");

const LONGEST_LOGIN: usize = 256;

/// `authority` is just past the `://`.
pub(super) fn detect_login(text: &[u8], authority: usize, hits: &mut Hits) {
    let rest = after(text, authority, LONGEST_LOGIN);
    let colon = run_end(rest, 0, |byte| !ends_login(byte) && !b":/?#[@".contains(&byte));
    // A token in the user's place. One of 32 hex digits there is the public key of an error tracker.
    let is_token =
        colon > 32 && rest[..colon].iter().all(u8::is_ascii_alphanumeric) && randomness::is_opaque(&rest[..colon]);
    if is_token && rest[colon..run_end(rest, colon, |byte| !ends_login(byte) && byte != b'/')].contains(&b'@') {
        return hits.push(&LOGIN, authority..authority + colon);
    }
    // A user's name can be a mail address.
    let colon = run_end(rest, colon, |byte| !ends_login(byte) && !b":/?#[".contains(&byte));
    if rest.get(colon) != Some(&b':') {
        return;
    }
    // People leave `/`, `#` and `@` in passwords unescaped, so only a port rules one out.
    let rest = &rest[colon + 1..run_end(rest, colon, |byte| !ends_login(byte))];
    let port = run_end(rest, 0, is_digit);
    if (1..=5).contains(&port) && matches!(rest.get(port), Some(b'/' | b'?' | b',') | None) {
        return;
    }
    let Some(first_at) = rest.iter().position(|&byte| byte == b'@') else { return };
    let host_end = run_end(rest, first_at, |byte| !b"/?".contains(&byte));
    let length = rest[..host_end].iter().rposition(|&byte| byte == b'@').unwrap_or(first_at);
    report(text, authority + colon + 1, length, hits);
}

/// `start` is just past the colon of `-u user:`.
pub(super) fn detect_password(text: &[u8], start: usize, hits: &mut Hits) {
    let rest = after(text, start, LONGEST_LOGIN);
    let length = run_end(rest, 0, |byte| !ends_login(byte));
    // `docker run -u 1000:1000` names a user and a group.
    if length >= 6 && !rest.starts_with(b"//") && !rest[..length].iter().all(u8::is_ascii_digit) {
        report(text, start, length, hits);
    }
}

/// `start` is just past the slash of `jdbc:oracle:thin:user/`.
pub(super) fn detect_oracle(text: &[u8], start: usize, hits: &mut Hits) {
    let rest = after(text, start, LONGEST_LOGIN);
    if let Some(length) = rest[..run_end(rest, 0, |byte| !ends_login(byte))].iter().rposition(|&byte| byte == b'@') {
        report(text, start, length, hits);
    }
}

fn ends_login(byte: u8) -> bool {
    is_space(byte) || matches!(byte, b'"' | b'\'' | b'`')
}

fn report(text: &[u8], start: usize, length: usize, hits: &mut Hits) {
    if length >= 3 && !is_placeholder(&text[start..start + length]) {
        hits.push(&LOGIN, start..start + length);
    }
}
