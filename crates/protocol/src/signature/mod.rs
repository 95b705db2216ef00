//! HTTP Message Signatures (RFC 9421) with Ed25519, and body digests (RFC 9530).

mod base;
mod verify;

use data_encoding::BASE64;
use sha2::{Digest, Sha256};
use url::Url;
pub use verify::{BadSignature, Claim, Stamp, Verified};

use crate::{SecretKey, Timestamp};

/// How far a signature's `created` may be from the relay's clock, either way.
const MAX_AGE_SECONDS: i64 = 300;

/// As much of a request as a signature can cover.
pub trait Message {
    fn method(&self) -> &str;
    fn url(&self) -> &Url;
    /// The values of a header, joined with `, `. The name is in lower case.
    fn header(&self, name: &str) -> Option<String>;
}

/// A request to be signed. Every header in it is covered.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: &'static str,
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Request {
    /// Adds the digest and the signature. `nonce` must be random, and new for each attempt.
    pub fn sign(mut self, key: &SecretKey, now: Timestamp, nonce: u128) -> Result<Self, BadSignature> {
        if !self.body.is_empty() {
            self.headers.push(("content-digest", format!("sha-256=:{}:", BASE64.encode(&Sha256::digest(&self.body)))));
        }
        let covered: String = self.headers.iter().map(|(name, _)| format!(" \"{name}\"")).collect();
        let input = format!(
            r#"sig1=("@method" "@target-uri"{covered});created={};nonce="{nonce:032x}";keyid="{}";alg="ed25519""#,
            now.timestamp(),
            key.public().id(),
        );
        let signature = key.sign(&base::build(&self, &base::inputs(&input)?[0].1)?);
        self.headers
            .extend([("signature-input", input), ("signature", format!("sig1=:{}:", BASE64.encode(&signature)))]);
        Ok(self)
    }
}

impl Message for Request {
    fn method(&self) -> &str {
        self.method
    }

    fn url(&self) -> &Url {
        &self.url
    }

    fn header(&self, name: &str) -> Option<String> {
        self.headers.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
    }
}

#[cfg(test)]
mod tests;
