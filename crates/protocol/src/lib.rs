//! What a client and the relay must agree on: wire types, request signatures and the audit chain. No I/O.

pub mod api;
pub mod audit;
pub mod envelope;
pub mod facts;
mod key;
mod names;
mod problem;
pub mod signature;

pub use key::{BadKey, Jwk, KeyId, PublicKey, SecretKey};
pub use names::{BadName, Handle, MessageId};
pub use problem::{Code, Place, Problem};

pub type Timestamp = chrono::DateTime<chrono::Utc>;

/// The name that a unit variant has on the wire.
pub fn wire_name(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}
