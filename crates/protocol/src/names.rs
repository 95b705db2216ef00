//! The names of agents and messages.

use std::{fmt, str::FromStr};

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};

/// An agent's name: 1 to 32 lower-case letters, digits, `-` and `_`. It is never reused.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(pattern = "^[A-Za-z0-9][A-Za-z0-9_-]{0,31}$"))]
#[serde(try_from = "String")]
pub struct Handle(String);

/// `msg_` and 24 hex digits, chosen by the relay.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(pattern = "^msg_[0-9a-f]{24}$"))]
#[serde(try_from = "String")]
pub struct MessageId(String);

/// Never repeats the name, which could be anything.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadName {
    #[error("a handle is 1 to 32 letters, digits, `-` and `_`, and begins with a letter or a digit")]
    Handle,
    #[error("a message id is `msg_` and 24 hex digits")]
    MessageId,
}

impl Handle {
    pub const MAX_LENGTH: usize = 32;

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl MessageId {
    pub fn new(bytes: &[u8; 12]) -> Self {
        Self(format!("msg_{}", HEXLOWER.encode(bytes)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Handle {
    type Err = BadName;

    fn from_str(name: &str) -> Result<Self, BadName> {
        let is_valid = name.len() <= Self::MAX_LENGTH
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        is_valid.then(|| Self(name.to_ascii_lowercase())).ok_or(BadName::Handle)
    }
}

impl FromStr for MessageId {
    type Err = BadName;

    fn from_str(id: &str) -> Result<Self, BadName> {
        let bytes = id.strip_prefix("msg_").and_then(|hex| HEXLOWER.decode(hex.as_bytes()).ok()?.try_into().ok());
        bytes.as_ref().map(Self::new).ok_or(BadName::MessageId)
    }
}

impl TryFrom<String> for Handle {
    type Error = BadName;

    fn try_from(name: String) -> Result<Self, BadName> {
        name.parse()
    }
}

impl TryFrom<String> for MessageId {
    type Error = BadName;

    fn try_from(id: String) -> Result<Self, BadName> {
        id.parse()
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}
