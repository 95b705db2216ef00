//! Ed25519 keys, as JSON Web Keys (RFC 8037).

use std::{fmt, str::FromStr};

use data_encoding::{BASE64_NOPAD, BASE64URL_NOPAD, HEXLOWER, HEXUPPER};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Handle;

/// Public keys whose private halves are in print: RFC 9421, RFC 8032 (and RFC 8037), and the all-zero seed.
const PUBLISHED: [&str; 7] = [
    "26b40b8f93fff3d897112f7ebc582b232dbd72517d082fe83cfb30ddce43d1bb",
    "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
    "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
    "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025",
    "278117fc144c72340f67d0f2316e8386ceffbf2b2428c9c51fef7c597f1d426e",
    "ec172b93ad5e563bf4932c70e1245034c35467ef2efd4d64ebf819683467e2bf",
    "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29",
];

/// An Ed25519 key as it travels. Other members, such as `kid`, are ignored.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Jwk {
    /// `OKP`
    kty: String,
    /// `Ed25519`
    crv: String,
    /// The public key, in base64url.
    x: String,
    /// The private key. The relay refuses a key that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    d: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

/// Has neither `Debug` nor `Display`, and is wiped when dropped.
#[derive(Clone)]
pub struct SecretKey(SigningKey);

/// A key's JWK thumbprint (RFC 7638), in base64url.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(try_from = "String")]
pub struct KeyId(String);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadKey {
    #[error("the key must be a JWK with `kty` OKP, `crv` Ed25519, and 32 bytes of unpadded base64url in `x`")]
    Malformed,
    #[error(
        "the JWK holds its private part `d`; that key has now left your machine, so make a new one and send only `x`"
    )]
    Private,
    #[error("the key is weak, or its private half is published; make a new one from random bytes")]
    Weak,
    #[error("a key id is the key's JWK thumbprint (RFC 7638): 43 characters of base64url")]
    Id,
}

impl Jwk {
    /// The public key, if it is fit to be registered.
    pub fn to_strong_key(&self) -> Result<PublicKey, BadKey> {
        if self.d.is_some() {
            return Err(BadKey::Private);
        }
        let key = self.to_public_key()?;
        let point = key.0.to_edwards();
        let is_canonical = point.compress().as_bytes() == key.0.as_bytes();
        let is_published = PUBLISHED.contains(&&*HEXLOWER.encode(key.0.as_bytes()));
        if key.0.is_weak() || !point.is_torsion_free() || !is_canonical || is_published {
            return Err(BadKey::Weak);
        }
        Ok(key)
    }

    pub fn to_public_key(&self) -> Result<PublicKey, BadKey> {
        if self.kty != "OKP" || self.crv != "Ed25519" {
            return Err(BadKey::Malformed);
        }
        self.x.parse()
    }

    pub fn to_secret_key(&self) -> Result<SecretKey, BadKey> {
        let key = self.d.as_deref().and_then(decode).map(SecretKey::from_seed).ok_or(BadKey::Malformed)?;
        (key.public() == self.to_public_key()?).then_some(key).ok_or(BadKey::Malformed)
    }
}

impl PublicKey {
    pub fn id(&self) -> KeyId {
        let canonical = format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{self}"}}"#);
        KeyId(BASE64URL_NOPAD.encode(&Sha256::digest(canonical)))
    }

    pub fn to_jwk(&self) -> Jwk {
        Jwk { kty: "OKP".into(), crv: "Ed25519".into(), x: self.to_string(), d: None }
    }

    /// Whether `proof` is this key's consent to belong to `handle`.
    pub fn consents(&self, handle: &Handle, proof: &str) -> bool {
        BASE64URL_NOPAD.decode(proof.as_bytes()).is_ok_and(|proof| self.signed(&consent(handle), &proof))
    }

    pub(crate) fn signed(&self, message: &str, signature: &[u8]) -> bool {
        Signature::from_slice(signature)
            .and_then(|signature| self.0.verify_strict(message.as_bytes(), &signature))
            .is_ok()
    }
}

impl SecretKey {
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// Shows that the holder of this key wants it to belong to `handle`, so that nobody can claim another's key.
    pub fn consent_to(&self, handle: &Handle) -> String {
        BASE64URL_NOPAD.encode(&self.sign(&consent(handle)))
    }

    /// The whole key, private part included, for the key file.
    pub fn expose_jwk(&self) -> Jwk {
        Jwk { d: Some(BASE64URL_NOPAD.encode(self.0.as_bytes())), ..self.public().to_jwk() }
    }

    /// The private part in its usual spellings, for the scanner to stop.
    pub fn expose_spellings(&self) -> [String; 4] {
        [BASE64URL_NOPAD, BASE64_NOPAD, HEXLOWER, HEXUPPER].map(|encoding| encoding.encode(self.0.as_bytes()))
    }

    pub(crate) fn sign(&self, message: &str) -> [u8; 64] {
        self.0.sign(message.as_bytes()).to_bytes()
    }
}

impl KeyId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The `x` of the key's JWK.
impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&BASE64URL_NOPAD.encode(self.0.as_bytes()))
    }
}

impl FromStr for PublicKey {
    type Err = BadKey;

    fn from_str(x: &str) -> Result<Self, BadKey> {
        decode(x).and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok()).map(Self).ok_or(BadKey::Malformed)
    }
}

impl FromStr for KeyId {
    type Err = BadKey;

    fn from_str(id: &str) -> Result<Self, BadKey> {
        decode(id).map(|_| Self(id.to_owned())).ok_or(BadKey::Id)
    }
}

impl TryFrom<String> for KeyId {
    type Error = BadKey;

    fn try_from(id: String) -> Result<Self, BadKey> {
        id.parse()
    }
}

impl fmt::Display for KeyId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn decode(base64url: &str) -> Option<[u8; 32]> {
    BASE64URL_NOPAD.decode(base64url.as_bytes()).ok()?.try_into().ok()
}

/// A signature base begins with a quote, so neither can pass for the other.
fn consent(handle: &Handle) -> String {
    format!("lazaretto key for {handle}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jwk(bytes: [u8; 32]) -> Jwk {
        Jwk { kty: "OKP".into(), crv: "Ed25519".into(), x: BASE64URL_NOPAD.encode(&bytes), d: None }
    }

    #[test]
    fn weak_and_published_keys_are_refused() {
        let mut identity = [0; 32];
        identity[0] = 1;
        let order_four = jwk([0; 32]).to_public_key().unwrap().0.to_edwards();
        let mixed_order = SecretKey::from_seed([7; 32]).public().0.to_edwards() + order_four;
        let zero_seed = SecretKey::from_seed([0; 32]).public().0.to_bytes();
        for bytes in [identity, [0; 32], mixed_order.compress().to_bytes(), zero_seed] {
            assert_eq!(jwk(bytes).to_strong_key(), Err(BadKey::Weak));
        }
    }

    #[test]
    fn a_private_key_is_not_taken_for_a_public_one() {
        let key = SecretKey::from_seed([7; 32]);
        assert_eq!(key.expose_jwk().to_strong_key(), Err(BadKey::Private));
        assert_eq!(key.public().to_jwk().to_strong_key(), Ok(key.public()));
    }

    #[test]
    fn consent_is_for_one_handle() {
        let key = SecretKey::from_seed([7; 32]);
        let proof = key.consent_to(&"alice".parse().unwrap());
        assert!(key.public().consents(&"alice".parse().unwrap(), &proof));
        assert!(!key.public().consents(&"mallory".parse().unwrap(), &proof));
    }
}
