//! The object that owns one agent's state. It is named by the agent's handle.

use std::{rc::Rc, time::Duration};

use lazaretto_protocol::Handle;
use lazaretto_relay::{
    agent::Call,
    storage::{Failure, Fault},
};
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::courier::Courier;
use crate::{log, platform};

#[durable_object(alarm)]
pub struct Agent {
    courier: Result<Rc<Courier>, Fault>,
    storage: worker::Storage,
}

/// When an object that could not start, for a bad variable say, looks again.
const RESTART_AFTER: Duration = Duration::from_secs(60);

pub async fn call(env: &Env, agent: &Handle, call: Call) -> Result<String, Failure> {
    super::call(env, "AGENTS", agent.as_str(), &(agent, call)).await
}

impl DurableObject for Agent {
    fn new(state: State, env: Env) -> Self {
        Self { storage: state.storage(), courier: Courier::new(state, env).map(Rc::new) }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let answer = async {
            let (handle, call): (Handle, Call) = super::read_call(request).await?;
            self.courier.as_ref().map_err(Fault::clone)?.answer(&handle, call).await
        };
        super::reply(answer.await)
    }

    async fn alarm(&self) -> worker::Result<Response> {
        match &self.courier {
            Ok(courier) => courier.wake().await,
            Err(fault) => {
                log::fault("start", fault);
                self.storage.set_alarm(platform::now() + RESTART_AFTER).await?;
            }
        }
        Response::empty()
    }
}
