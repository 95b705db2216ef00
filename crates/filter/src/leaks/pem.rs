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

/// The blocks seen so far, in order.
#[derive(Default)]
pub(super) struct Blocks(Vec<Range<usize>>);

impl Blocks {
    pub fn begin(&mut self, text: &[u8], header: Range<usize>, hits: &mut Hits) {
        let label = &text[header.clone()];
        let is_private = contains(label, b"PRIVATE") || contains(label, b"SECRET") || label.starts_with(b"PuTTY");
        let rest = after(text, header.end, LONGEST_BLOCK);
        let length = match memmem::find(rest, b"-----").filter(|&at| at > 0) {
            Some(at) if rest[at..].starts_with(b"-----END") => {
                let label_end =
                    run_end(rest, at + 5, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ');
                run_end(rest, label_end, |byte| byte == b'-')
            }
            // A key that was cut short is still a key.
            _ if is_private => {
                let body =
                    &rest[..run_end(rest, 0, |byte| is_base64(byte) || is_space(byte) || b"=:,".contains(&byte))];
                long_runs(body, is_base64).last().map_or(0, |line| run_end(body, line.end, |byte| byte == b'='))
            }
            _ => return,
        };
        // A header alone is talk about keys.
        let has_body = long_runs(&rest[..length], is_base64).any(|line| super::randomness::is_opaque(&rest[line]));
        let block = header.start..header.end + length;
        if is_private && has_body {
            hits.push(&PRIVATE_KEY, block.clone());
        }
        if has_body {
            self.0.push(block);
        }
    }

    pub fn contain(&self, at: usize) -> bool {
        let next = self.0.partition_point(|block| block.start <= at);
        self.0[..next].last().is_some_and(|block| block.contains(&at))
    }
}
