//! Keys, clocks and nonces: a signed request works once, and only with a current key.

use lazaretto_protocol::{
    Code, KeyId,
    api::{self, Key},
    audit::Event,
    signature::Stamp,
};

use super::{Command, Ledger};
use crate::storage::{Failure, Storage, Value};

const MAX_KEYS: usize = 8;

impl<S: Storage> Ledger<'_, S> {
    pub(super) fn admit(&mut self, stamp: &Stamp, command: &Command) -> Result<(), Failure> {
        if !self.record.keys.is_empty() && !self.has_key(&stamp.keyid) {
            return Err(Failure::refused(Code::RevokedKey, "this key was revoked; sign with the one that replaced it"));
        }
        // The nonce goes first: a request from the future would otherwise work when its time came.
        let spend = "INSERT INTO nonces VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 'true'";
        let row = [stamp.nonce.as_str().into(), Value::Integer(stamp.last_second())];
        if stamp.last_second() >= self.now.timestamp() && self.storage.run(spend, &row)?.is_empty() {
            return Err(Stamp::replayed().into());
        }
        if self.record.keys.is_empty() && !matches!(command, Command::Register { .. }) {
            return Err(Failure::refused(
                Code::UnknownKey,
                "the registration did not finish; register again with this key",
            ));
        }
        Ok(stamp.check_time(self.now)?)
    }

    /// Registering again, as after a lost answer, changes nothing.
    pub(super) fn register(&mut self, keyid: &KeyId, salt: String) -> Result<api::Agent, Failure> {
        if self.record.keys.is_empty() {
            self.record.salt = salt;
            self.record.keys.push(Key { keyid: keyid.clone(), added_at: self.now });
            self.audit(Event::Registered { keyid: keyid.clone() })?;
        }
        Ok(self.describe())
    }

    pub(super) fn add_key(&mut self, keyid: KeyId, is_listed: bool) -> Result<api::Agent, Failure> {
        if self.has_key(&keyid) {
            return Ok(self.describe());
        }
        if is_listed {
            return Err(Failure::refused(Code::KeyTaken, "this key was revoked or is another agent's; make a new one"));
        }
        if self.record.keys.len() >= MAX_KEYS {
            return Err(Failure::refused(
                Code::TooManyKeys,
                format!("an agent can have {MAX_KEYS} keys; revoke one first"),
            ));
        }
        self.record.keys.push(Key { keyid: keyid.clone(), added_at: self.now });
        self.audit(Event::KeyAdded { keyid })?;
        Ok(self.describe())
    }

    pub(super) fn revoke_key(&mut self, keyid: KeyId) -> Result<api::Agent, Failure> {
        if !self.has_key(&keyid) {
            return Err(Failure::refused(Code::NotFound, "this agent has no current key with that id; list its keys"));
        }
        if self.record.keys.len() == 1 {
            return Err(Failure::refused(
                Code::LastKey,
                "without its last key the agent would be lost; add another first",
            ));
        }
        self.record.keys.retain(|key| key.keyid != keyid);
        self.audit(Event::KeyRevoked { keyid })?;
        Ok(self.describe())
    }

    pub(super) fn describe(&self) -> api::Agent {
        api::Agent { handle: self.record.handle.clone(), paused: self.record.paused, keys: self.record.keys.clone() }
    }

    fn has_key(&self, keyid: &KeyId) -> bool {
        self.record.keys.iter().any(|key| key.keyid == *keyid)
    }
}
