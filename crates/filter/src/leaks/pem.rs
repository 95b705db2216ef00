//! Armoured blocks: private keys are secrets, and the rest only look like them.

use std::ops::Range;

use memchr::memmem;

use crate::{
    bytes::{after, contains, is_base64, is_space, long_runs, run_end},
    finding::{Hits, Rule},
};

pub(super) static PRIVATE_KEY: Rule =
    Rule::secret("secret.private_key", "a private key; remove it, and send the public key instead");

const LONGEST_BLOCK: usize = 16 * 1024;

#[derive(Default)]
pub(super) struct Blocks {
    /// In order.
    seen: Vec<Range<usize>>,
    /// How far the body of a private key has been read, so that a text of headers is not read once for each.
    read_to: usize,
}

impl Blocks {
    pub fn begin(&mut self, text: &[u8], header: Range<usize>, hits: &mut Hits) {
        if header.start < self.read_to {
            return;
        }
        let label = &text[header.clone()];
        let is_private = contains(label, b"PRIVATE") || contains(label, b"SECRET") || label.starts_with(b"PuTTY");
        let start = if label.ends_with(b"-") {
            header.end
        } else {
            run_end(after(text, 0, header.end + 5), header.end, |byte| byte == b'-')
        };
        let rest = after(text, start, LONGEST_BLOCK);
        let (body, footer) = rest.split_at(memmem::find(rest, b"-----").unwrap_or(rest.len()));
        let length = if footer.starts_with(b"-----END") {
            let label_end =
                run_end(footer, 5, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ');
            body.len() + run_end(footer, label_end, |byte| byte == b'-')
        } else {
            // A key that was cut short is still a key.
            let body = &body[..run_end(body, 0, |byte| is_base64(byte) || is_space(byte) || b"=:,".contains(&byte))];
            self.read_to = if is_private { start + body.len() } else { 0 };
            long_runs(body, is_base64).last().map_or(0, |line| run_end(body, line.end, |byte| byte == b'='))
        };
        // A header alone is talk about keys.
        if long_runs(&rest[..length], is_base64).any(|line| super::randomness::is_opaque(&rest[line])) {
            self.seen.push(header.start..start + length);
            hits.extend(&PRIVATE_KEY, is_private.then_some(header.start..start + length));
        }
    }

    pub fn contain(&self, at: usize) -> bool {
        let next = self.seen.partition_point(|block| block.start <= at);
        self.seen[..next].last().is_some_and(|block| block.contains(&at))
    }
}
