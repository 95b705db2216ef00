//! One agent's files on this machine.

use std::{env, path::PathBuf};

use lazaretto_protocol::{Code, Handle, Jwk, SecretKey, api};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Client, Error, Transport, private_files::PrivateDirectory};

const KEY: &str = "key.jwk";
/// The key that a rotation is moving to. It is on disk before the relay hears of it.
const NEXT_KEY: &str = "next-key.jwk";
const ACCOUNT: &str = "agent.json";

pub struct Profile(PrivateDirectory);

#[derive(PartialEq, Serialize, Deserialize)]
struct Account {
    handle: Handle,
    relay: Url,
}

impl Profile {
    /// In `LAZARETTO_HOME`, or else the platform's directory for application data. A profile is named like a handle.
    pub fn named(name: &Handle) -> Result<Self, Error> {
        let home = env::var_os("LAZARETTO_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = home.or_else(|| Some(dirs::data_local_dir()?.join("lazaretto"))).ok_or(Error::NoHome)?;
        Ok(Self::at(home.join(name.as_str())))
    }

    pub fn at(directory: PathBuf) -> Self {
        Self(PrivateDirectory(directory))
    }

    /// Makes a key and registers it. After a failure it can be run again, and keeps the key that it made.
    pub fn init(&self, handle: Handle, relay: Url) -> Result<api::Agent, Error> {
        let transport = Transport::new(relay.clone())?;
        let account = Account { handle, relay };
        match self.0.read::<Account>(ACCOUNT)? {
            Some(existing) if existing != account => Err(Error::ProfileExists(self.0.0.clone())),
            existing => {
                let client = Client::new(transport, self.key_or_new(KEY)?);
                let agent = match client.describe() {
                    Ok(agent) if agent.handle == account.handle => agent,
                    _ => client.register(account.handle.clone())?,
                };
                existing.map_or_else(|| self.0.create(ACCOUNT, &account), |_| Ok(()))?;
                Ok(agent)
            }
        }
    }

    pub fn client(&self) -> Result<Client, Error> {
        let missing = || Error::NoProfile(self.0.0.clone());
        let account: Account = self.0.read(ACCOUNT)?.ok_or_else(missing)?;
        Ok(Client::new(Transport::new(account.relay)?, self.key(KEY)?.ok_or_else(missing)?))
    }

    /// Replaces the key with a new one. If this is cut short at any step, running it again finishes the job.
    pub fn rotate_key(&self) -> Result<api::Agent, Error> {
        let (old, next) = (self.client()?, self.key_or_new(NEXT_KEY)?);
        let new = old.with_key(next.clone());
        let agent = match new.describe() {
            Err(error) if error.code() == Some(Code::UnknownKey) => old.add_key(&next)?,
            described => described?,
        };
        let is_current = agent.keys.iter().any(|key| key.keyid == old.keyid());
        let agent = if is_current { new.revoke_key(&old.keyid())? } else { agent };
        self.0.rename(NEXT_KEY, KEY)?;
        Ok(agent)
    }

    fn key(&self, name: &str) -> Result<Option<SecretKey>, Error> {
        let damaged =
            |_| Error::File { path: self.0.0.join(name), cause: std::io::Error::other("not a private Ed25519 JWK") };
        self.0.read::<Jwk>(name)?.map(|jwk| jwk.to_secret_key().map_err(damaged)).transpose()
    }

    fn key_or_new(&self, name: &str) -> Result<SecretKey, Error> {
        if let Some(key) = self.key(name)? {
            return Ok(key);
        }
        let key = new_key()?;
        self.0.create(name, &key.expose_jwk())?;
        Ok(key)
    }
}

pub fn new_key() -> Result<SecretKey, Error> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed)?;
    Ok(SecretKey::from_seed(seed))
}
