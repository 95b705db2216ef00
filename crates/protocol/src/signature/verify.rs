//! Checks a signature. Whether it is fresh, unused and by a current key is for the agent's own object to say.

use serde::{Deserialize, Serialize};
use sfv::{Dictionary, InnerList, ListEntry};
use sha2::{Digest, Sha256};

use super::{MAX_AGE_SECONDS, Message, base};
use crate::{Code, KeyId, Problem, PublicKey, Timestamp};

const MAX_NONCE_LENGTH: usize = 128;

/// What a request says about who signed it, before that is checked.
pub struct Claim {
    stamp: Stamp,
    base: String,
    signature: Vec<u8>,
}

/// Proof that the signature and the digest were checked. Only `Claim::verify` makes one.
#[derive(Debug)]
pub struct Verified(Stamp);

/// The parameters of a signature. Times are in Unix seconds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub keyid: KeyId,
    pub nonce: String,
    pub created: i64,
    pub expires: Option<i64>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadSignature {
    #[error("the request has no {0} header; sign it as RFC 9421 describes")]
    Missing(&'static str),
    #[error("the {0} header is not the structured field that RFC 9421 and RFC 9530 describe")]
    Malformed(&'static str),
    #[error("the signature must cover `{0}`")]
    Uncovered(&'static str),
    #[error("covered component {position} is absent from the request, repeated or not supported")]
    Component { position: usize },
    #[error("the signature needs the parameter {0}")]
    Parameter(&'static str),
    #[error("the signature does not match the request; sign the method and the full URL exactly as they are sent")]
    Mismatch,
    #[error("Content-Digest does not hold the `sha-256` of the body as it was sent")]
    Digest,
}

impl Claim {
    /// Of several signatures, as when a proxy adds its own, takes the first that has all that we require.
    pub fn of(message: &impl Message, body: &[u8]) -> Result<Self, BadSignature> {
        let header = |name: &'static str| message.header(&name.to_ascii_lowercase()).ok_or(BadSignature::Missing(name));
        let inputs = base::inputs(&header("Signature-Input")?)?;
        let signatures = base::dictionary(&header("Signature")?).unwrap_or_default();
        let claims = inputs.iter().take(4).map(|(label, input)| {
            let signature = bytes_of(&signatures, label.as_str()).ok_or(BadSignature::Malformed("Signature"))?;
            let stamp = stamp(input)?;
            let required = ["@method", "@target-uri"].into_iter().chain((!body.is_empty()).then_some("content-digest"));
            if let Some(missing) = required.into_iter().find(|name| !covers(input, name)) {
                return Err(BadSignature::Uncovered(missing));
            }
            // Also without a body: it may have been taken off a request that had one.
            if covers(input, "content-digest") {
                let digests =
                    base::dictionary(&header("Content-Digest")?).ok_or(BadSignature::Malformed("Content-Digest"))?;
                bytes_of(&digests, "sha-256")
                    .filter(|digest| **digest == *Sha256::digest(body))
                    .ok_or(BadSignature::Digest)?;
            }
            Ok(Self { stamp, base: base::build(message, input)?, signature: signature.to_vec() })
        });
        claims
            .reduce(|first, next| first.or_else(|error| next.or(Err(error))))
            .unwrap_or(Err(BadSignature::Missing("Signature")))
    }

    pub fn keyid(&self) -> &KeyId {
        &self.stamp.keyid
    }

    pub fn verify(self, key: &PublicKey) -> Result<Verified, BadSignature> {
        let is_valid = key.id() == self.stamp.keyid && key.signed(&self.base, &self.signature);
        is_valid.then_some(Verified(self.stamp)).ok_or(BadSignature::Mismatch)
    }
}

impl Stamp {
    /// Until this second, the nonce has to be remembered.
    pub fn last_second(&self) -> i64 {
        self.created.saturating_add(MAX_AGE_SECONDS)
    }

    pub fn check_time(&self, now: Timestamp) -> Result<(), Box<Problem>> {
        let now = now.timestamp();
        let fault = match now.saturating_sub(self.created) {
            age if age > MAX_AGE_SECONDS => format!("is {age} seconds old"),
            age if age < -MAX_AGE_SECONDS => format!("is dated {} seconds in the future", age.unsigned_abs()),
            _ if self.expires.is_some_and(|expires| expires < now) => "is past its `expires`".to_owned(),
            _ => return Ok(()),
        };
        let detail = format!(
            "the signature {fault}; set your clock to within {MAX_AGE_SECONDS} seconds of the relay's, which reads {now} \
             in Unix seconds, and sign again"
        );
        Err(Problem::new(Code::ClockSkew, detail).into())
    }

    pub fn replayed() -> Problem {
        Problem::new(Code::Replay, "this nonce was already used; sign each attempt anew")
    }
}

impl Verified {
    pub fn stamp(&self) -> &Stamp {
        &self.0
    }

    pub fn into_stamp(self) -> Stamp {
        self.0
    }
}

impl From<BadSignature> for Problem {
    fn from(error: BadSignature) -> Self {
        let code = if error == BadSignature::Digest { Code::BadDigest } else { Code::BadSignature };
        Self::new(code, error.to_string())
    }
}

fn covers(input: &InnerList, name: &str) -> bool {
    input
        .items
        .iter()
        .any(|item| item.params.is_empty() && item.bare_item.as_string().is_some_and(|item| item.as_str() == name))
}

fn bytes_of<'a>(dictionary: &'a Dictionary, key: &str) -> Option<&'a [u8]> {
    match dictionary.get(key)? {
        ListEntry::Item(item) => item.bare_item.as_byte_sequence(),
        ListEntry::InnerList(_) => None,
    }
}

fn stamp(input: &InnerList) -> Result<Stamp, BadSignature> {
    use BadSignature::Parameter;
    let text = |name: &str| Some(input.params.get(name)?.as_string()?.as_str());
    let seconds = |name: &str| input.params.get(name)?.as_integer().map(i64::from);
    if input.params.contains_key("alg") && text("alg") != Some("ed25519") {
        return Err(Parameter("`alg` to be \"ed25519\", or absent"));
    }
    if input.params.contains_key("expires") && seconds("expires").is_none() {
        return Err(Parameter("`expires` to be in Unix seconds, or absent"));
    }
    let nonce = text("nonce").filter(|nonce| (1..=MAX_NONCE_LENGTH).contains(&nonce.len()));
    Ok(Stamp {
        keyid: text("keyid").and_then(|id| id.parse().ok()).ok_or(Parameter("`keyid`, the key's JWK thumbprint"))?,
        nonce: nonce.ok_or(Parameter("`nonce`, a new random string of at most 128 characters"))?.to_owned(),
        created: seconds("created").ok_or(Parameter("`created`, in Unix seconds"))?,
        expires: seconds("expires"),
    })
}
