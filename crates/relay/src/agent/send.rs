//! The sender's side of a message.

use data_encoding::HEXLOWER;
use lazaretto_protocol::{
    Code, Handle, MessageId, Problem,
    api::{Receipt, Status},
    audit::Event,
    signature::Stamp,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Lane, Ledger};
use crate::{
    intake::Cleared,
    storage::{Failure, Storage},
};

/// A message on its way from one agent's object to another's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parcel {
    pub(super) id: MessageId,
    pub(super) from: Handle,
    pub(super) text: Cleared,
}

impl<S: Storage> Ledger<'_, S> {
    pub(super) fn send(
        &mut self,
        to: Handle,
        text: Cleared,
        idempotency_key: Option<String>,
        stamp: &Stamp,
    ) -> Result<Receipt, Failure> {
        // The id follows from the idempotency key, so a retry finds its first attempt with no index to keep.
        let (seed, fingerprint) = match idempotency_key {
            Some(key) => (self.salted(["key", &key]), HEXLOWER.encode(&self.salted([to.as_str(), text.as_str()]))),
            None => (self.salted([&stamp.created.to_string(), &stamp.nonce]), String::new()),
        };
        let id = MessageId::new(&seed);
        let insert = "INSERT INTO sent VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING 'true'";
        if self.storage.run(insert, &[id.as_str().into(), to.as_str().into(), fingerprint.as_str().into()])?.is_empty()
        {
            let first =
                self.storage.row("SELECT json_quote(fingerprint) FROM sent WHERE id = ?", &[id.as_str().into()])?;
            if first != Some(fingerprint) {
                let detail =
                    "this Idempotency-Key was used for another recipient or text; use a new key for a new message";
                return Err(Failure::refused(Code::IdempotencyConflict, detail));
            }
        } else {
            let seq = self.audit(Event::Sent { id: id.clone(), to: to.clone() })?;
            let parcel = Parcel { id: id.clone(), from: self.record.handle.clone(), text };
            self.enqueue(&Lane::Peer(to.clone()), seq, &parcel)?;
        }
        Ok(Receipt { id, to, status: Status::Queued })
    }

    /// As far as the sender knows. The recipient's object may know more.
    pub(super) fn receipt(&self, id: MessageId) -> Result<Receipt, Failure> {
        let to = self.storage.row("SELECT json_quote(recipient) FROM sent WHERE id = ?", &[id.as_str().into()])?;
        let to = to.ok_or_else(|| Failure::refused(Code::NotFound, "this agent sent no message with that id"))?;
        Ok(Receipt { id, to, status: Status::Queued })
    }

    /// What the outgoing scan stopped goes in the log, by its rules alone. Other bad input changes nothing.
    pub(super) fn refuse(&mut self, problem: Problem) -> Result<String, Failure> {
        if matches!(problem.code, Code::Secret | Code::Personal) {
            let rules: std::collections::BTreeSet<_> =
                problem.findings.iter().map(|place| place.rule.clone()).collect();
            self.audit(Event::Refused { code: problem.code, rules: rules.into_iter().collect() })?;
        }
        Err(problem.into())
    }

    /// The first part must not hold a NUL.
    fn salted(&self, parts: [&str; 2]) -> [u8; 12] {
        let digest = parts
            .iter()
            .fold(Sha256::new_with_prefix(&self.record.salt), |hash, part| hash.chain_update([0]).chain_update(part))
            .finalize();
        std::array::from_fn(|index| digest[index])
    }
}
