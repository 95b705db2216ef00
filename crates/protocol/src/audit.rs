//! An agent's audit log: rows that each hold the hash of the one before. No row holds message text.

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Code, Handle, KeyId, MessageId, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = AuditRow))]
pub struct Row {
    pub agent: Handle,
    /// From 1, without gaps.
    pub seq: u32,
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub at: Timestamp,
    /// Untyped, so that a client can verify the events of a newer relay.
    #[cfg_attr(feature = "openapi", schema(value_type = Event))]
    pub event: Value,
    /// The `hash` of the row before; empty in the first.
    pub prev: String,
    /// SHA-256, in hex, of the compact JSON `[agent, seq, at in Unix milliseconds, event with sorted keys, prev]`.
    pub hash: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Registered {
        keyid: KeyId,
    },
    KeyAdded {
        keyid: KeyId,
    },
    KeyRevoked {
        keyid: KeyId,
    },
    Paused,
    Resumed,
    Sent {
        id: MessageId,
        to: Handle,
    },
    /// A send that the outgoing scan stopped.
    Refused {
        code: Code,
        rules: Vec<String>,
    },
    Received {
        id: MessageId,
        from: Handle,
    },
    Delivered {
        id: MessageId,
        from: Handle,
        rules: Vec<String>,
    },
    Held {
        id: MessageId,
        from: Handle,
        cause: Hold,
        rules: Vec<String>,
    },
    Acknowledged {
        ids: Vec<MessageId>,
    },
}

/// Why a message is not in the inbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// Clears on resume.
    Paused,
    /// The model could not be reached, failed, or has no key. Clears by itself.
    ModelOutage,
    /// The day's budget cannot pay for the call. Clears by itself.
    SpendCap,
    /// The filter or the model took the text for an attack.
    Risk,
    /// The model's answer carried the attack on.
    TaintedAnswer,
    /// Three answers in a row were refused, cut off or malformed.
    UnusableAnswers,
    /// The text does not fit the model's context.
    TooLong,
    /// The text was forgotten, after 30 days, before it could be screened.
    Expired,
}

/// The end of a chain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub seq: u32,
    pub hash: String,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the audit chain is broken at row {seq}: that row was edited, removed or moved")]
pub struct Broken {
    pub seq: u32,
}

impl Head {
    /// Makes the next row, and moves on to it.
    pub fn append(&mut self, agent: &Handle, at: Timestamp, event: &Event) -> Row {
        let prev = std::mem::take(&mut self.hash);
        let mut row =
            Row { agent: agent.clone(), seq: self.seq + 1, at, event: json!(event), prev, hash: String::new() };
        row.hash = row.expected_hash();
        *self = Self { seq: row.seq, hash: row.hash.clone() };
        row
    }

    /// Checks that `row` comes next, and moves on to it.
    pub fn follow(&mut self, row: &Row) -> Result<(), Broken> {
        if row.seq != self.seq + 1 || row.prev != self.hash || row.hash != row.expected_hash() {
            return Err(Broken { seq: self.seq + 1 });
        }
        *self = Self { seq: row.seq, hash: row.hash.clone() };
        Ok(())
    }
}

impl Row {
    fn expected_hash(&self) -> String {
        let mut fields = json!([self.agent, self.seq, self.at.timestamp_millis(), self.event, self.prev]);
        fields.sort_all_objects();
        HEXLOWER.encode(&Sha256::digest(fields.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chain() -> Vec<Row> {
        let (mut head, agent) = (Head::default(), "alice".parse().unwrap());
        [Event::Paused, Event::Resumed, Event::Paused]
            .iter()
            .map(|event| head.append(&agent, Timestamp::UNIX_EPOCH, event))
            .collect()
    }

    fn verify(rows: &[Row]) -> Result<(), Broken> {
        let mut head = Head::default();
        rows.iter().try_for_each(|row| head.follow(row))
    }

    #[test]
    fn the_hash_is_of_the_documented_bytes() {
        assert_eq!(chain()[0].hash, HEXLOWER.encode(&Sha256::digest(r#"["alice",1,0,{"type":"paused"},""]"#)));
    }

    #[test]
    fn an_edit_a_gap_and_a_swap_are_named() {
        assert_eq!(verify(&chain()), Ok(()));
        let changes: [fn(&mut Vec<Row>); 3] =
            [|rows| rows[1].event = json!(Event::Paused), |rows| drop(rows.remove(1)), |rows| rows.swap(1, 2)];
        for change in changes {
            let mut rows = chain();
            change(&mut rows);
            assert_eq!(verify(&rows), Err(Broken { seq: 2 }));
        }
    }
}
