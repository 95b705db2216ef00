//! The object that owns one agent's state. It is named by the agent's handle.

use std::rc::Rc;

use lazaretto_protocol::Handle;
use lazaretto_relay::{
    agent::Call,
    storage::{Failure, Fault},
};
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::courier::Courier;

#[durable_object(alarm)]
pub struct Agent {
    courier: Result<Rc<Courier>, Fault>,
}

pub async fn call(env: &Env, agent: &Handle, call: Call) -> Result<String, Failure> {
    super::call(env, "AGENTS", agent.as_str(), &(agent, call)).await
}

impl DurableObject for Agent {
    fn new(state: State, env: Env) -> Self {
        Self { courier: Courier::new(state, env).map(Rc::new) }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let answer = async {
            let (handle, call): (Handle, Call) = super::read_call(request).await?;
            let courier = self.courier.as_ref().map_err(Fault::clone)?;
            let answer = courier.agent().answer(&handle, call);
            courier.dispatch().await;
            answer
        };
        super::reply(answer.await)
    }

    async fn alarm(&self) -> worker::Result<Response> {
        // An object that could not start has no courier to set the next alarm, and leaves that to the runtime's retries.
        self.courier.as_ref().map_err(|fault| fault.0.clone())?.wake().await;
        Response::empty()
    }
}
