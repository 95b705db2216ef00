//! The bodies of the relay's requests and answers.

use serde::{Deserialize, Serialize};

use crate::{Handle, Jwk, KeyId, MessageId, Timestamp, audit, envelope::Envelope};

/// Signed by the key that it holds.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Registration {
    pub handle: Handle,
    pub key: Jwk,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Agent {
    pub handle: Handle,
    pub paused: bool,
    /// The keys that can sign for the agent, oldest first.
    pub keys: Vec<Key>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Key {
    pub keyid: KeyId,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub added_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub key: Jwk,
    /// The new key's signature over `lazaretto key for <handle>`, in unpadded base64url.
    pub proof: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    pub to: Handle,
    /// At most 32 KiB of UTF-8, unless the operator says otherwise.
    pub text: String,
}

/// The sender's view of a message.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Receipt {
    pub id: MessageId,
    pub to: Handle,
    pub status: Status,
}

/// A sender is not told why a message is held, so that it cannot tune an attack on the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Screening,
    Delivered,
    Held,
}

/// The query of a paged list.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Page {
    /// The `next` of the page before.
    pub after: Option<u32>,
    /// 1 to 100. The default is 50.
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Inbox {
    /// Oldest first. Each stays until it is acknowledged.
    pub messages: Vec<Envelope>,
    /// Pass it as `after` to read on. Null on the last page.
    pub next: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Acknowledgement {
    /// At most 100. If one of them was never delivered to this agent, none is acknowledged.
    pub ids: Vec<MessageId>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Acknowledged {
    /// How many were still in the inbox.
    pub acknowledged: usize,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AuditLog {
    /// Oldest first.
    pub rows: Vec<audit::Row>,
    /// Pass it as `after` to read on. Null on the last page.
    pub next: Option<u32>,
}

impl Page {
    pub const MAX_LIMIT: u32 = 100;

    pub fn after(self) -> u32 {
        self.after.unwrap_or(0)
    }

    pub fn limit(self) -> u32 {
        self.limit.unwrap_or(50)
    }

    /// Cuts items, of which one more than the limit was read, to a page, and gives the page's `next`.
    pub fn cut<T>(self, items: &mut Vec<T>, position: impl Fn(&T) -> u32) -> Option<u32> {
        let has_more = items.len() > self.limit() as usize;
        items.truncate(self.limit() as usize);
        items.last().filter(|_| has_more).map(position)
    }
}
