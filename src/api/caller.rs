//! Who signed a request.

use lazaretto_protocol::{
    Code, Handle, Problem,
    signature::{Claim, Verified},
};
use lazaretto_relay::{
    agent::{Call, Command},
    storage::{Failure, Fault},
};
use serde::de::DeserializeOwned;
use worker::Env;

use super::Context;
use crate::{
    d1::{directory, schema},
    http::problem_of,
    objects,
};

/// An agent whose signature is valid. Its object has yet to check that the request is current and unused.
#[must_use = "a signed request must reach the object, to spend its nonce"]
pub struct Caller<'a> {
    pub handle: Handle,
    pub signature: Verified,
    pub env: &'a Env,
}

impl<'a> Caller<'a> {
    pub(super) async fn of(Context { request, env, .. }: &Context<'a>) -> Result<Self, Failure> {
        let claim = Claim::of(*request, &request.body).map_err(Problem::from)?;
        let unknown = || Failure::refused(Code::UnknownKey, "no agent has this key; register it with POST /v1/agents");
        let owner = directory::owner_of(env, claim.keyid()).await;
        if owner.is_err() {
            // A missing table is the likeliest cause, and one that the caller can be told.
            schema::check(env).await?;
        }
        let (handle, key) = owner?.ok_or_else(unknown)?;
        Ok(Self { handle, signature: claim.verify(&key).map_err(Problem::from)?, env })
    }

    /// Returns the object's answer, in JSON. A failure goes to the object too, so that it spends the nonce.
    pub async fn ask(self, command: Result<Command, Failure>) -> Result<String, Failure> {
        let command = command.unwrap_or_else(|failure| Command::Refuse(problem_of(failure)));
        objects::agent::call(self.env, &self.handle, Call::Signed { stamp: self.signature.into_stamp(), command }).await
    }

    pub async fn ask_for<T: DeserializeOwned>(self, command: Result<Command, Failure>) -> Result<T, Failure> {
        Ok(serde_json::from_str(&self.ask(command).await?).map_err(Fault::from)?)
    }
}
