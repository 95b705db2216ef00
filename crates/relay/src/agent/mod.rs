//! One agent's state, which one Durable Object owns.
//!
//! Every method is one synchronous transaction, so no two requests can interleave inside a decision.

mod authorize;
mod identity;
mod inbox;
mod outbox;
mod receive;
mod retention;
mod send;

use lazaretto_protocol::{
    Handle, KeyId, MessageId, Problem, Timestamp,
    api::{self, Page},
    audit::{self, Event},
    signature::Stamp,
};
pub use outbox::{Job, Lane};
pub use receive::Case;
pub use send::Parcel;
use serde::{Deserialize, Serialize};

use crate::{
    intake::Cleared,
    settings::Settings,
    storage::{Failure, Fault, Storage, to_json},
};

pub const SCHEMA: &str = include_str!("schema.sql");

/// What the Worker, or another agent's object, can ask.
#[derive(Serialize, Deserialize)]
pub enum Call {
    /// The Worker has verified the signature that `stamp` is from.
    Signed {
        stamp: Stamp,
        command: Command,
    },
    HandOver(Vec<Parcel>),
    StatusOf {
        id: MessageId,
        from: Handle,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    /// The directory has given the handle to the signing key. `salt` is random.
    Register {
        salt: String,
    },
    Describe,
    /// `is_listed` if the directory already has the key, for any agent.
    AddKey {
        keyid: KeyId,
        is_listed: bool,
    },
    RevokeKey(KeyId),
    Pause,
    Resume,
    Send {
        to: Handle,
        text: Cleared,
        idempotency_key: Option<String>,
    },
    Receipt(MessageId),
    Inbox(Page),
    Acknowledge(Vec<MessageId>),
    /// The audit rows that have yet to reach D1.
    PendingAudit(Page),
    /// The Worker has refused the request. Its nonce is spent all the same.
    Refuse(Box<Problem>),
}

pub struct Agent<'a, S> {
    pub storage: &'a S,
    pub settings: &'a Settings,
    pub now: Timestamp,
}

/// What is read in every transaction, kept in one row because rows are most of the bill.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Record {
    handle: Handle,
    /// Keeps message ids unguessable. Empty until registration.
    salt: String,
    keys: Vec<api::Key>,
    paused: bool,
    audit: audit::Head,
    outage: Option<receive::Outage>,
}

/// An open transaction.
struct Ledger<'a, S> {
    storage: &'a S,
    settings: &'a Settings,
    now: Timestamp,
    record: Record,
}

impl<S: Storage> Agent<'_, S> {
    /// Answers in JSON. `handle` is this agent's.
    pub fn answer(&self, handle: &Handle, call: Call) -> Result<String, Failure> {
        let outcome = self.transact(Some(handle), |ledger| {
            let outcome = match call {
                Call::Signed { stamp, command } => ledger.obey(&stamp, command),
                Call::HandOver(parcels) => json(parcels.into_iter().try_for_each(|parcel| ledger.receive(parcel))),
                Call::StatusOf { id, from } => json(ledger.status_of(&id, &from)),
            };
            // A refusal is committed, with the nonce that it spent. Every command refuses before it writes.
            match outcome {
                Err(Failure::Fault(fault)) => Err(fault.into()),
                outcome => Ok(outcome),
            }
        })?;
        outcome.ok_or_else(|| Fault("an agent has no record".into()))?
    }

    /// `None` if the agent has no record yet, and no `handle` is given to make one with.
    fn transact<T>(
        &self,
        handle: Option<&Handle>,
        work: impl FnOnce(&mut Ledger<S>) -> Result<T, Failure>,
    ) -> Result<Option<T>, Failure> {
        self.storage.transaction(|| {
            let Some(before) = self.record()?.or_else(|| handle.map(Record::new)) else { return Ok(None) };
            let mut ledger =
                Ledger { storage: self.storage, settings: self.settings, now: self.now, record: before.clone() };
            let outcome = work(&mut ledger)?;
            if ledger.record != before {
                self.storage.run("REPLACE INTO record VALUES (1, ?)", &[to_json(&ledger.record)?.as_str().into()])?;
            }
            Ok(Some(outcome))
        })
    }

    fn record(&self) -> Result<Option<Record>, Fault> {
        self.storage.row("SELECT json FROM record", &[])
    }
}

impl Record {
    fn new(handle: &Handle) -> Self {
        let audit = audit::Head::default();
        Self { handle: handle.clone(), salt: String::new(), keys: Vec::new(), paused: false, audit, outage: None }
    }
}

impl<S: Storage> Ledger<'_, S> {
    fn obey(&mut self, stamp: &Stamp, command: Command) -> Result<String, Failure> {
        self.admit(stamp, &command)?;
        authorize::authorize(&self.record, &command)?;
        match command {
            Command::Register { salt } => json(self.register(&stamp.keyid, salt)),
            Command::Describe => json(Ok(self.describe())),
            Command::AddKey { keyid, is_listed } => json(self.add_key(keyid, is_listed)),
            Command::RevokeKey(keyid) => json(self.revoke_key(keyid)),
            Command::Pause => json(self.set_paused(true)),
            Command::Resume => json(self.set_paused(false)),
            Command::Send { to, text, idempotency_key } => json(self.send(to, text, idempotency_key, stamp)),
            Command::Receipt(id) => json(self.receipt(id)),
            Command::Inbox(page) => json(self.inbox(page)),
            Command::Acknowledge(ids) => json(self.acknowledge(ids)),
            Command::PendingAudit(page) => json(self.pending_audit(page)),
            Command::Refuse(problem) => self.refuse(*problem),
        }
    }

    fn set_paused(&mut self, paused: bool) -> Result<api::Agent, Failure> {
        if self.record.paused != paused {
            self.record.paused = paused;
            self.audit(if paused { Event::Paused } else { Event::Resumed })?;
            if let Some(cause) = self.record.hold() {
                self.defer_screening(cause)?;
            }
        }
        Ok(self.describe())
    }

    /// Returns the row's number, which also orders whatever the event gives rise to.
    fn audit(&mut self, event: Event) -> Result<u32, Fault> {
        let row = self.record.audit.append(&self.record.handle, self.now, &event);
        self.enqueue(&Lane::Audit, row.seq, &row)?;
        Ok(row.seq)
    }
}

fn json(outcome: Result<impl Serialize, Failure>) -> Result<String, Failure> {
    Ok(to_json(&outcome?)?)
}
