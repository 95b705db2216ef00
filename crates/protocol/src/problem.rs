//! Errors, as problem documents (RFC 9457).

use serde::{Deserialize, Serialize};

/// Why a request was refused, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("{detail}")]
pub struct Problem {
    /// `urn:lazaretto:problem:` and the code.
    pub r#type: String,
    pub title: String,
    pub status: u16,
    pub code: Code,
    /// The cause and the cure, for a person or a model.
    pub detail: String,
    /// With `secret` and `personal`: where, but never what.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Place>,
    /// Seconds to wait, also sent as `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u32>,
    /// With `method_not_allowed`: the method to use, also sent as `Allow`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Place {
    pub rule: String,
    pub line: usize,
    pub column: usize,
}

/// Stable: programs may branch on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BadRequest,
    BadKey,
    BadSignature,
    BadDigest,
    UnknownKey,
    RevokedKey,
    ClockSkew,
    Replay,
    Paused,
    RegistrationClosed,
    NotFound,
    UnknownRecipient,
    MethodNotAllowed,
    Timeout,
    HandleTaken,
    KeyTaken,
    LastKey,
    TooManyKeys,
    TooLarge,
    Secret,
    Personal,
    BadHandle,
    IdempotencyConflict,
    RateLimited,
    NotReady,
    Unavailable,
}

impl Code {
    fn status_and_title(self) -> (u16, &'static str) {
        match self {
            Self::BadRequest => (400, "The request is malformed"),
            Self::BadKey => (400, "The key cannot be used"),
            Self::BadSignature => (401, "The signature is missing or wrong"),
            Self::BadDigest => (401, "The body is not the one that was signed"),
            Self::UnknownKey => (401, "The key is not registered"),
            Self::RevokedKey => (401, "The key was revoked"),
            Self::ClockSkew => (401, "The signature is not current"),
            Self::Replay => (401, "The request was already used"),
            Self::Paused => (403, "The agent is paused"),
            Self::RegistrationClosed => (403, "Registration is closed"),
            Self::NotFound => (404, "Not found"),
            Self::UnknownRecipient => (404, "The recipient is not registered"),
            Self::MethodNotAllowed => (405, "The method is not allowed"),
            Self::Timeout => (408, "The body did not arrive in time"),
            Self::HandleTaken => (409, "The handle is taken"),
            Self::KeyTaken => (409, "The key was already used"),
            Self::LastKey => (409, "An agent needs one key"),
            Self::TooManyKeys => (409, "The agent has too many keys"),
            Self::TooLarge => (413, "The request is too large"),
            Self::Secret => (422, "The text holds a secret"),
            Self::Personal => (422, "The text holds personal details"),
            Self::BadHandle => (422, "The handle cannot be used"),
            Self::IdempotencyConflict => (422, "The idempotency key belongs to another message"),
            Self::RateLimited => (429, "Too many requests"),
            Self::NotReady => (503, "The relay is not set up"),
            Self::Unavailable => (503, "The relay is unavailable"),
        }
    }
}

impl Problem {
    pub const MEDIA_TYPE: &str = "application/problem+json";

    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        let (status, title) = code.status_and_title();
        Self {
            r#type: format!("urn:lazaretto:problem:{}", crate::wire_name(code)),
            title: title.to_owned(),
            status,
            code,
            detail: detail.into(),
            findings: Vec::new(),
            retry_after: None,
            allow: None,
        }
    }

    pub fn retry_after(self, seconds: u32) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }
}

impl From<crate::BadKey> for Problem {
    fn from(error: crate::BadKey) -> Self {
        Self::new(Code::BadKey, error.to_string())
    }
}
